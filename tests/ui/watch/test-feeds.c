#include "kg-sent-log.h"
#include "monitoring/kg-panel.h"
#include "monitoring/kg-watch-panels.h"
#include "test-watch.h"

static guint
count_rows (GtkWidget *panel)
{
  return kg_table_get_n_rows (kg_panel_get_table (panel));
}

static void
test_pubsub (Watch *watch)
{
  GtkWidget *panel = test_watch_show (kg_pubsub_panel_new (watch->database));

  test_watch_screenshot (watch, "pubsub-idle");
  test_ui_type (NULL, "Channels or patterns*", "news orders.*");
  test_ui_click (NULL, "Subscribe");
  test_ui_wait_until (test_watch_says (watch->other, "PUBSUB NUMPAT", "1"));
  test_run (watch->other, "PUBLISH other unwanted");
  test_run (watch->other, "PUBLISH orders.paid '{\"id\":1001,\"note\":\"<b>已付</b>\"}'");
  test_run (watch->other, "PUBLISH news \"\\xac\\xed\\x00\\x05t\\x00\\x09from Java\"");
  test_ui_wait_for (NULL, "*from Java*");
  g_assert_null (test_ui_find (NULL, "*\\xAC*"));

  test_ui_type (NULL, "Channel to publish on", "news");
  test_ui_type (NULL, "Message to publish", "it's \"on\"");
  test_ui_click (NULL, "Publish");
  test_ui_wait_for (NULL, "1 received it");
  test_ui_wait_for (NULL, "it's \"on\"");
  g_assert_cmpuint (count_rows (panel), ==, 3);
  test_ui_click (NULL, "orders.paid");
  test_watch_screenshot (watch, "pubsub");

  kg_session_set_read_only (kg_database_get_session (watch->database), TRUE);
  g_assert_false (gtk_widget_is_sensitive (test_ui_find (NULL, "Publish")));
  test_ui_close_all ();
  test_ui_wait_until (test_watch_says (watch->other, "PUBSUB NUMPAT", "0"));
}

static void
test_subscription_returns (Watch *watch)
{
  test_watch_show (kg_pubsub_panel_new (watch->database));
  test_ui_click (NULL, "Subscribe");
  test_ui_wait_for (NULL, "Listening");
  test_assert_reply (watch->other, "CLIENT KILL TYPE pubsub", "1");
  test_ui_wait_until (test_watch_says (watch->other, "PUBLISH news again", "1"));
  test_ui_wait_for (NULL, "again");
}

static void
test_key_events (Watch *watch)
{
  GtkWidget *panel;

  test_run (watch->other, "CONFIG SET notify-keyspace-events K");
  panel = test_watch_show (kg_key_events_panel_new (watch->database));
  test_ui_wait_for (NULL, "This server announces no events.");
  test_watch_screenshot (watch, "events-off");
  test_ui_click (NULL, "Turn On…");
  test_ui_click (NULL, "Turn On");
  test_ui_wait_for_none (NULL, "This server announces*");
  test_ui_wait_for (NULL, "Listening");
  test_assert_reply (watch->other, "CONFIG GET notify-keyspace-events",
                     "[notify-keyspace-events, AKE]");

  test_run (watch->other, "HSET cart:7 pears 2");
  test_run (watch->other, "PEXPIRE cart:7 20");
  test_ui_wait_for (NULL, "expired");
  test_ui_wait_for (NULL, "cart:7");
  g_assert_cmpuint (count_rows (panel), ==, 3);
  test_watch_screenshot (watch, "events");
}

static void
test_monitor (Watch *watch)
{
  test_watch_show (kg_monitor_panel_new (watch->database));
  test_ui_click (NULL, "Start");
  test_ui_wait_for (NULL, "Listening");
  test_run (watch->other, "SET 用户:1 'a b'");
  test_run (watch->other, "EVAL \"return redis.call('INCR', 'visits')\" 0");
  test_ui_wait_for (NULL, "SET 用户:1 \"a b\"");
  test_ui_click (NULL, "lua");
  test_wait_for_text ("Details", "INCR visits");
  test_watch_screenshot (watch, "monitor");

  test_ui_click (NULL, "Pause");
  test_run (watch->other, "GET later");
  test_ui_wait_for_none (NULL, "Paused, with 0 waiting");
  g_assert_null (test_ui_find (NULL, "GET later"));
  test_ui_click (NULL, "Pause");
  test_ui_wait_for (NULL, "GET later");
  test_ui_click (NULL, "Stop");
  test_ui_wait_until (!test_watch_says (watch->other, "CLIENT LIST", "cmd=monitor"));
}

/* The needle comes after as many messages as an unfiltered table takes at once. */
static gboolean
finds_needle (Watch *watch, KgTable *table)
{
  test_run (watch->other, "EVAL \"for i = 1, 1020 do redis.call('PUBLISH', 'hay', i) end "
                          "redis.call('PUBLISH', 'hay', 'needle')\" 0");
  return kg_table_get_n_shown (table) > 0;
}

static void
test_flood (Watch *watch)
{
  GtkWidget *panel = test_watch_show (kg_pubsub_panel_new (watch->database));
  KgTable *table = kg_panel_get_table (panel);

  test_ui_click (NULL, "Subscribe");
  test_ui_wait_for (NULL, "Listening");
  test_run (watch->other, "EVAL \"for i = 1, 20000 do redis.call('PUBLISH', 'hay', i) end\" 0");
  test_ui_wait_for (NULL, "*came too fast to show*");
  g_assert_cmpuint (count_rows (panel), <=, KG_TABLE_LOG_ROWS);

  test_ui_type (NULL, "Filter rows", "NEEDLE");
  test_ui_wait_until (kg_table_is_filtered (table));
  test_ui_wait_until (finds_needle (watch, table));
  test_ui_wait_for (NULL, "needle");
}

static void
test_refusals (Watch *watch)
{
  g_autoptr (KgProfile) profile = test_profile_new (watch->port);

  test_run (watch->other, "ACL SETUSER reader on >secret ~* +@read +ping");
  profile->username = g_strdup ("reader");
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "secret");
  test_watch_use_profile (watch, profile);
  test_watch_show (kg_monitor_panel_new (watch->database));
  test_ui_click (NULL, "Start");
  test_ui_wait_for (NULL, "Not Allowed by This Server");
  test_ui_close_all ();
  test_watch_show (kg_key_events_panel_new (watch->database));
  test_ui_wait_for (NULL, "Not Allowed by This Server");
  test_watch_screenshot (watch, "events-refused");
}

static void
test_sent (Watch *watch)
{
  kg_sent_log_get (kg_database_get_session (watch->database));
  test_run (watch->database, "SET earlier 1");
  test_watch_show (kg_sent_panel_new (watch->database));
  test_ui_wait_for (NULL, "SET earlier 1");
  test_run (watch->other, "SET foreign 1");
  test_run (watch->database, "CONFIG SET masterauth hunter2");
  test_ui_wait_for (NULL, "CONFIG SET*");
  g_assert_null (test_ui_find (NULL, "*hunter2*"));
  g_assert_null (test_ui_find (NULL, "*foreign*"));
  test_watch_screenshot (watch, "sent");
}

void
test_add_feed_tests (void)
{
  test_watch_add ("feeds/pubsub", test_pubsub);
  test_watch_add ("feeds/subscription-returns", test_subscription_returns);
  test_watch_add ("feeds/key-events", test_key_events);
  test_watch_add ("feeds/monitor", test_monitor);
  test_watch_add ("feeds/flood", test_flood);
  test_watch_add ("feeds/refusals", test_refusals);
  test_watch_add ("feeds/sent", test_sent);
}
