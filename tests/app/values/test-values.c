#include "test-values.h"

#include "test-node.h"

TestRedis *test_server;
KgDatabase *test_database, *test_other;

typedef struct
{
  GTestFunc func;
  guint server;
} Test;

static GStrv programs;
static guint n_servers, running_server;
static GPtrArray *kept_bytes, *kept_edits;

static void
stop_server (void)
{
  g_clear_object (&test_other);
  g_clear_pointer (&test_server, test_redis_free);
}

static void
run_test (gconstpointer data)
{
  const Test *test = data;

  if (test_server == NULL || test->server != running_server)
    {
      stop_server ();
      running_server = test->server;
      test_server = test_peer_start (programs[running_server], "save \"\"\nappendonly no");
      test_other = test_database_open (test_server->port);
      g_test_message ("%s", programs[running_server]);
    }
  kept_bytes = kg_bytes_array_new ();
  kept_edits = g_ptr_array_new_with_free_func ((GDestroyNotify) kg_edit_unref);
  test_database = test_database_open (test_server->port);
  test_run (test_other, "FLUSHALL");
  test->func ();
  g_clear_object (&test_database);
  g_ptr_array_unref (kept_bytes);
  g_ptr_array_unref (kept_edits);
}

void
test_values_add (const char *path, GTestFunc func)
{
  g_autofree char *full = g_strdup_printf ("/server-%u%s", n_servers, path);

  g_test_add_data_func_full (full, g_memdup2 (&(Test){ func, n_servers }, sizeof (Test)), run_test,
                             g_free);
}

void
test_restrict_user (const char *rules)
{
  g_autoptr (KgProfile) profile = test_profile_new (test_server->port);

  test_run (test_other, "ACL SETUSER limited reset on >secret ~* +@all %s", rules);
  profile->username = g_strdup ("limited");
  profile->secrets[KG_SECRET_PASSWORD] = g_strdup ("secret");
  g_object_unref (test_database);
  test_database = test_database_open_profile (profile);
}

GBytes *
test_bytes (const char *text)
{
  g_ptr_array_add (kept_bytes, kg_bytes_from_text (text));
  return kept_bytes->pdata[kept_bytes->len - 1];
}

KgKey *
test_load_key (const char *name)
{
  KgKey *key = kg_key_new (test_database, test_bytes (name));

  kg_key_load (key);
  test_wait_until (!kg_key_is_loading (key));
  return key;
}

KgElements *
test_load_rows (const char *name, const KgQuery *query)
{
  g_autoptr (KgKey) key = test_load_key (name);
  KgElements *rows = kg_elements_new (key);

  kg_elements_set_query (rows, query != NULL ? query : &(KgQuery){ 0 });
  kg_elements_want (rows, G_MAXUINT);
  test_wait_until (!kg_elements_is_busy (rows));
  g_assert_no_error ((GError *) kg_elements_get_error (rows));
  return rows;
}

gboolean
test_try_edit (KgEdit *edit, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  kg_edit_run_async (edit, test_database, test_store_result, &result);
  return kg_edit_run_finish (test_await (&result), error);
}

void
test_undo (KgEdit *inverse)
{
  g_autoptr (GError) error = NULL;

  test_try_edit (inverse, &error);
  g_assert_no_error (error);
}

KgEdit *
test_edit (KgEdit *edit)
{
  KgEdit *inverse;

  test_undo (edit);
  inverse = kg_edit_new_inverse (edit);
  if (inverse != NULL)
    g_ptr_array_add (kept_edits, inverse);
  kg_edit_unref (edit);
  return inverse;
}

void
test_assert_edit_fails (KgEdit *edit, KgEditError code)
{
  g_autoptr (GError) error = NULL;

  test_try_edit (edit, &error);
  g_assert_error (error, KG_EDIT_ERROR, (int) code);
}

static GStrv
list_programs (void)
{
  g_autofree char *engine = g_test_build_filename (G_TEST_BUILT, "..", "keyglass-server", NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) peers = test_list_peers ();

  g_strv_builder_addv (builder, (const char **) peers);
  g_strv_builder_add (builder, engine);
  return g_strv_builder_end (builder);
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  programs = list_programs ();
  test_add_typing_tests ();
  test_add_cluster_tests ();
  for (; programs[n_servers] != NULL; n_servers++)
    {
      test_add_edit_tests ();
      test_add_random_tests ();
      test_add_reading_tests ();
    }
  status = g_test_run ();
  stop_server ();
  g_strfreev (programs);
  return status;
}
