/* The real program, as a child on the test's display. */

#include "test-main.h"

#include "kg-launch.h"
#include "shell/kg-invocation.h"
#include "test-node.h"

#include <signal.h>

static char *
dup_program (void)
{
  return g_test_build_filename (G_TEST_BUILT, "..", "keyglass", NULL);
}

static void
assert_refused (const char *arguments, const char *words)
{
  g_autofree char *program = dup_program ();
  g_autofree char *output =
      test_shell ("/", "timeout 60 '%s' %s 2>&1 || echo \" $?\"", program, arguments);

  g_assert_nonnull (strstr (output, words));
  g_assert_true (g_str_has_suffix (output, " 2"));
  g_assert_null (strstr (output, "hunter2"));
}

static void
test_bad_arguments (void)
{
  assert_refused ("--port 7000", "--port needs");
  assert_refused ("--local --port 70000", "from 1 to 65535");
  assert_refused ("--local --port 0", "from 1 to 65535");
  assert_refused ("--local --port 80x", "from 1 to 65535");
  assert_refused ("--password=hunter2", "Unknown option --password");
  assert_refused ("--host 127.0.0.1 --readonly true --port 0", "from 1 to 65535");
  assert_refused ("-ahunter2", "Unknown option -a");
  assert_refused ("--host '' --ssh-host '' --ssh-password hunter2", "needs --ssh-host");
  assert_refused ("--host '' --sentinel-node-password hunter2", "needs --sentinel-master-name");
  assert_refused ("--key a", "--key needs");
  assert_refused ("--local redis://127.0.0.1:1", "only one");
  assert_refused ("redis:/:hunter2@127.0.0.1", "neither a file nor a URL");
}

static void
assert_tidied (const char *given, const char *expected)
{
  g_auto (GStrv) words = g_strsplit (given, " ", -1);
  g_autofree char *line = NULL;

  kg_invocation_tidy (&words);
  line = g_strjoinv (" ", words);
  g_assert_cmpstr (line, ==, expected);
}

static void
test_values_like_options (void)
{
  assert_tidied ("keyglass --auth --a=b --name=c=d --what=e",
                 "keyglass --auth --a=b --name=c=d --what");
  assert_tidied ("keyglass --readonly true --ssl=1 --cluster False --save=no --auth false",
                 "keyglass --readonly --ssl --auth false");
  assert_tidied ("keyglass --readonly=sure --save redis://host -- --ssl no",
                 "keyglass --readonly --save redis://host -- --ssl no");
}

static void
test_read_only_beats_saved (void)
{
  g_autoptr (KgProfile) saved = kg_profile_new ();
  g_autoptr (KgProfile) asked = kg_profile_new ();
  KgInvocation invocation = { asked, .save = TRUE };

  kg_invocation_heed_saved (&invocation, saved);
  g_assert_true (invocation.save);
  asked->read_only = TRUE;
  kg_invocation_heed_saved (&invocation, saved);
  g_assert_true (!invocation.save && asked->read_only);
}

static void
test_marks_of_the_same_server (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (KgProfile) plain = kg_profile_new_from_url ("redis://cache.invalid:1/9", NULL);
  g_autoptr (KgProfile) marked = kg_profile_new_from_url ("redis://a:@Cache.invalid:1", NULL);
  g_autoptr (KgProfile) same = kg_profile_new_from_url ("redis://cache.invalid:1/9", NULL);
  g_autoptr (KgProfile) other = kg_profile_new_from_url ("redis://cache.invalid:2/9", NULL);

  marked->production = TRUE;
  g_assert_true (kg_profile_store_save (window->profiles, plain, NULL));
  g_assert_true (kg_profile_store_save (window->profiles, marked, NULL));
  kg_profile_store_lend_marks (window->profiles, same);
  kg_profile_store_lend_marks (window->profiles, other);
  g_assert_true (same->production && !same->read_only);
  g_assert_false (other->production);
}

static void
test_marks_of_this_machine (void)
{
  static const char *const hosts[] = { "localhost", "LOCALHOST.", "127.0.0.1",
                                       "[::1]",     "[0:0::1]",   "0.0.0.0" };
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (KgProfile) marked = kg_profile_new_from_url ("redis://127.0.0.1:1", NULL);

  marked->production = TRUE;
  g_assert_true (kg_profile_store_save (window->profiles, marked, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (hosts); i++)
    {
      g_autofree char *url = g_strdup_printf ("redis://%s:1", hosts[i]);
      g_autoptr (KgProfile) same = kg_profile_new_from_url (url, NULL);
      g_autoptr (KgProfile) tunnelled = kg_profile_new_from_url (url, NULL);

      tunnelled->ssh_host = g_strdup ("bastion.invalid");
      kg_profile_store_lend_marks (window->profiles, same);
      kg_profile_store_lend_marks (window->profiles, tunnelled);
      g_assert_true (same->production);
      g_assert_false (tunnelled->production);
    }
}

static void
test_given_password_updates_saved (void)
{
  g_autoptr (KgProfile) saved = kg_profile_new ();
  g_autoptr (KgProfile) asked = kg_profile_new ();
  g_autoptr (KgProfile) updated = NULL;
  KgInvocation invocation = { asked, .save = TRUE };

  g_assert_null (kg_invocation_update_saved (&invocation, saved));
  kg_profile_set_secret (asked, KG_SECRET_PASSWORD, "new");
  updated = kg_invocation_update_saved (&invocation, saved);
  g_assert_cmpstr (updated->id, ==, saved->id);
  g_assert_cmpstr (updated->secrets[KG_SECRET_PASSWORD], ==, "new");
}

static void
end_cleanly (GSubprocess *process)
{
  g_subprocess_send_signal (process, SIGTERM);
  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
  g_object_unref (process);
}

static void
test_local_server_keeps_its_data (void)
{
  g_autofree char *program = dup_program ();
  guint16 port = test_free_port ();
  g_autofree char *number = g_strdup_printf ("%u", port);

  for (int run = 1; run <= 2; run++)
    {
      GSubprocess *process =
          test_process_start ((const char *[]){ program, "--local", "--port", number, NULL });
      g_autofree char *count = NULL;

      g_assert_true (test_process_wait_for_port (process, port));
      count = test_node_ask (port, NULL, "INCR runs");
      g_assert_cmpint (g_ascii_strtoll (count, NULL, 10), ==, run);
      end_cleanly (process);
    }
}

static void
test_url_and_key (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autofree char *program = dup_program ();
  g_autofree char *url = g_strdup_printf ("redis://127.0.0.1:%u", redis->port);
  g_autofree char *saved =
      g_build_filename (g_get_user_config_dir (), "keyglass", "connections.json", NULL);
  g_autofree char *state =
      g_build_filename (g_get_user_state_dir (), "keyglass", "window.ini", NULL);
  GSubprocess *process;

  test_node_tell (redis->port, NULL, "HSET wanted a 1");
  /* Some desktops turn accessibility off, and widgets then have no names to read. */
  g_setenv ("GTK_A11Y", "none", TRUE);
  process = test_process_start ((const char *[]){ program, url, "--key", "wanted", NULL });
  g_setenv ("GTK_A11Y", "test", TRUE);
  test_ui_wait_until (test_node_says (redis->port, NULL, "INFO commandstats", "cmdstat_hscan"));
  end_cleanly (process);
  g_assert_false (g_file_test (saved, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_test (state, G_FILE_TEST_EXISTS));
}

static void
test_start_with_app_after_a_kill (void)
{
  g_autofree char *program = dup_program ();
  g_autofree char *folder =
      g_build_filename (g_get_user_data_dir (), "keyglass", "instances", "shop", NULL);
  guint16 port = test_free_port ();
  GSubprocess *process;

  g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);
  test_write_file (folder, "instance.ini",
                   "[Instance]\nversion=1\nname=Shop\nport=%u\ncreated=1798761600000000\n"
                   "start-with-app=true\nhas-password=false\nmax-memory-mb=0\n"
                   "memory-policy=noeviction\npersistence=every-write\n",
                   port);
  process = test_process_start ((const char *[]){ program, NULL });
  g_assert_true (test_process_wait_for_port (process, port));
  test_node_tell (port, NULL, "SET order paid");
  g_subprocess_force_exit (process);
  g_assert_true (g_subprocess_wait (process, NULL, NULL));
  g_object_unref (process);

  process = test_process_start ((const char *[]){ program, NULL });
  g_assert_true (test_process_wait_for_port (process, port));
  g_assert_true (test_node_says (port, NULL, "GET order", "paid"));
  end_cleanly (process);
  g_assert_true (kg_folder_remove (folder, NULL));
}

void
add_program_tests (void)
{
  g_test_add_func ("/program/bad-arguments", test_bad_arguments);
  g_test_add_func ("/program/values-like-options", test_values_like_options);
  g_test_add_func ("/program/read-only-beats-saved", test_read_only_beats_saved);
  g_test_add_func ("/program/marks-of-the-same-server", test_marks_of_the_same_server);
  g_test_add_func ("/program/marks-of-this-machine", test_marks_of_this_machine);
  g_test_add_func ("/program/given-password-updates-saved", test_given_password_updates_saved);
  g_test_add_func ("/program/local-server-keeps-its-data", test_local_server_keeps_its_data);
  g_test_add_func ("/program/start-with-app-after-a-kill", test_start_with_app_after_a_kill);
  g_test_add_func ("/program/url-and-key", test_url_and_key);
}
