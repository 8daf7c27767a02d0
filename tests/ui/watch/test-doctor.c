#include "monitoring/kg-doctor.h"
#include "test-watch.h"

#define PLANT                                                                                      \
  "EVAL \"for i = 1, ARGV[2] + 0 do "                                                              \
  "redis.call('SET', ARGV[1] .. i, string.rep('x', ARGV[3]), 'EX', ARGV[4] + i * ARGV[5]) end\" 0 "

static void
linked_cb (GSimpleAction *action, GVariant *target, gpointer links)
{
  g_autofree char *text = g_strndup (g_variant_get_data (target), g_variant_get_size (target));

  g_string_append_printf (links, "%s %s;", g_action_get_name (G_ACTION (action)), text);
}

static void
show_doctor (Watch *watch, GString *links)
{
  static const GActionEntry entries[] = { { "open-key", linked_cb, "ay" },
                                          { "show-prefix", linked_cb, "s" } };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  GtkWidget *doctor = kg_doctor_new (watch->database);

  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), links);
  gtk_widget_insert_action_group (doctor, "workspace", G_ACTION_GROUP (actions));
  test_ui_show (doctor, 720, 880);
}

static void
test_keys (Watch *watch)
{
  g_autoptr (GString) links = g_string_new (NULL);

  test_run (watch->other, PLANT "shop:user: 3000 100 600 3");
  test_run (watch->other, PLANT "shop:product: 500 900 3600 0");
  test_run (watch->other, "SETRANGE report:<all> 200000 x");
  test_fill (watch->other, "counter:", 1000);
  show_doctor (watch, links);
  test_ui_click (NULL, "Examine");
  test_ui_wait_for (NULL, "Examined all keys (4,501)*");
  test_ui_wait_for (NULL, "Exact");
  test_watch_screenshot (watch, "doctor");

  test_ui_click (NULL, "shop:*\n*");
  test_ui_wait_for (NULL, "shop:product:*\n*");
  test_ui_click (NULL, "Show Keys");
  test_ui_click (NULL, "report:<all>");
  test_ui_click (NULL, "counter:**");
  g_assert_cmpstr (links->str, ==, "show-prefix shop:;open-key report:<all>;show-prefix counter:;");

  /* Keys that changed after the census are left as they are. */
  test_run (watch->other, "PERSIST shop:product:1");
  test_run (watch->other, "EXPIRE shop:product:2 90000");
  test_ui_click (NULL, "Spread These TTLs…");
  test_ui_wait_for (NULL, "Spread the TTLs of 50*");
  test_watch_screenshot (watch, "doctor-spread");
  test_ui_click (NULL, "Spread");
  test_ui_wait_for (NULL, "No spike of expiries is coming");
  test_assert_reply (watch->other, "TTL shop:product:1", "-1");
  g_assert_cmpint (test_query_integer (watch->other, "TTL shop:product:2"), <=, 90000);
  g_assert_cmpint (test_query_integer (watch->other, "TTL shop:product:2"), >, 89000);
  g_assert_cmpint (test_query_integer (watch->other, "TTL shop:product:3"), >, 3400);
  test_assert_reply (watch->other, "DBSIZE", "4501");

  test_run (watch->other, "EXPIRE shop:product:4 80000");
  test_ui_click (NULL, "Undo");
  test_ui_wait_for (NULL, "Restored*");
  test_ui_wait_for (NULL, "Spread These TTLs…");
  test_assert_reply (
      watch->other,
      "EVAL \"local n = 0 for i = 5, 500 do local ttl = redis.call('TTL', ARGV[1] .. i) "
      "if ttl > 3400 and ttl <= 3605 then n = n + 1 end end return n\" 0 shop:product:",
      "496");
  test_assert_reply (watch->other, "TTL shop:product:1", "-1");
  g_assert_cmpint (test_query_integer (watch->other, "TTL shop:product:4"), >, 79000);
}

/* On a slow machine the sample may end by itself. */
static void
stop_sample_at (const char *progress)
{
  test_ui_wait_until (test_ui_find (NULL, progress) != NULL || test_ui_find (NULL, "Stop") == NULL);
  if (test_ui_find (NULL, "Stop") != NULL)
    test_ui_click (NULL, "Stop");
}

static void
test_traffic (Watch *watch)
{
  g_autoptr (GString) links = g_string_new (NULL);

  show_doctor (watch, links);
  test_ui_click (NULL, "Sample");
  test_ui_wait_for (NULL, "Listening for*");
  test_run (watch->other,
            "EVAL \"redis.call('SET', 'home:feed', 1, 'EX', 110) "
            "redis.call('SET', 'healthy', 1, 'EX', 9000) "
            "for i = 1, 120 do redis.call('MGET', 'home:feed', 'user:-1', 'healthy', 'once:' .. i) "
            "redis.call('LRANGE', 'idle-queue', 0, 0) "
            "redis.call('GET', 'limit') redis.call('SET', 'limit', i, 'EX', 100) end\" 0");
  stop_sample_at ("*Reads so far: 720*");
  test_ui_wait_for (NULL, "120 misses");
  test_ui_wait_for (NULL, "120 reads · expires in*");
  test_ui_click (NULL, "user:-1");
  test_ui_click (NULL, "home:feed");
  g_assert_cmpstr (links->str, ==, "open-key user:-1;open-key home:feed;");
  g_assert_null (test_ui_find (NULL, "healthy"));
  g_assert_null (test_ui_find (NULL, "idle-queue"));
  g_assert_null (test_ui_find (NULL, "limit"));
  test_ui_wait_until (!test_watch_says (watch->other, "CLIENT LIST", "cmd=monitor"));
  test_watch_screenshot (watch, "doctor-traffic");

  test_ui_click (NULL, "Sample");
  test_ui_wait_for (NULL, "Listening for*");
  test_run (watch->other, "GET healthy");
  stop_sample_at ("*Reads so far: 1*");
  test_ui_wait_for (NULL, "No key was missed again and again");
  test_ui_wait_for (NULL, "No hot key is about to expire");
}

static void
test_restricted_user (Watch *watch)
{
  g_autoptr (KgProfile) profile = test_profile_new (watch->port);
  g_autoptr (GString) links = g_string_new (NULL);

  test_fill (watch->other, "mine:", 30);
  test_run (watch->other, "ACL SETUSER reader on >secret ~* +scan +pttl +ping");
  profile->username = g_strdup ("reader");
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "secret");
  test_watch_use_profile (watch, profile);
  show_doctor (watch, links);
  test_ui_click (NULL, "Examine");
  test_ui_wait_for (NULL, "Keys by Prefix");
  test_ui_wait_for (NULL, "mine:*\n30 keys");
  test_ui_click (NULL, "Sample");
  test_ui_wait_for (NULL, "NOPERM*");
}

/* GTK warns, and so ends the test, if it mismeasures the name. */
static void
test_narrow_name (Watch *watch)
{
  g_autoptr (GString) links = g_string_new (NULL);

  test_run (watch->other, "SET i 1");
  show_doctor (watch, links);
  test_ui_click (NULL, "Examine");
  test_ui_wait_for_layout (test_ui_wait_for (NULL, "i"));
  test_ui_click (NULL, "i");
  g_assert_cmpstr (links->str, ==, "open-key i;");
}

void
test_add_doctor_tests (void)
{
  test_watch_add ("doctor/keys", test_keys);
  test_watch_add ("doctor/narrow-name", test_narrow_name);
  test_watch_add ("doctor/traffic", test_traffic);
  test_watch_add ("doctor/restricted-user", test_restricted_user);
}
