/* Times a key's page on large values. */

#include "editors/kg-key-page.h"
#include "editors/value/kg-value-view.h"
#include "kg-bytes.h"
#include "stopwatch.h"
#include "test-session.h"
#include "test-ui.h"

#define N_ELEMENTS 1000000
#define FILLED_AT_ONCE 50000

static KgDatabase *database;
static GtkWidget *holder, *page;

static void
wait_for_frame (void)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (holder);
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  gtk_widget_queue_draw (holder);
  test_ui_wait_until (gdk_frame_clock_get_frame_counter (clock) > frame);
}

static gboolean
shows_value (void)
{
  GtkWidget *view = test_ui_find_type (page, KG_TYPE_VALUE_VIEW);

  return view != NULL && !kg_value_view_get_busy (KG_VALUE_VIEW (view));
}

static double
open_key (const char *name)
{
  g_autoptr (GBytes) key = kg_bytes_from_text (name);
  g_autofree char *work = g_strconcat ("Open ", name, NULL);

  adw_bin_set_child (ADW_BIN (holder), NULL);
  wait_for_frame ();
  stopwatch_start ();
  adw_bin_set_child (ADW_BIN (holder), page = kg_key_page_new (database, key, KG_KIND_NONE));
  test_ui_wait_until (shows_value ());
  wait_for_frame ();
  return stopwatch_report (work);
}

static void
scroll (guint n_steps)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (
      GTK_SCROLLABLE (test_ui_find_type (page, GTK_TYPE_COLUMN_VIEW)));

  stopwatch_start ();
  for (guint i = 0; i < n_steps; i++)
    {
      gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
      wait_for_frame ();
    }
  stopwatch_report ("  jump to the end, again and again");
}

/* Waits on the one label, since searching the window would be part of the time. */
static double
search (const char *text)
{
  GtkLabel *status = GTK_LABEL (test_ui_wait_for (page, "*scroll for more*"));
  GtkWidget *entry = test_ui_type (page, "Filter", "");

  stopwatch_start ();
  gtk_editable_set_text (GTK_EDITABLE (entry), text);
  g_signal_emit_by_name (entry, "search-changed");
  while (strstr (gtk_label_get_text (status), "match") == NULL)
    g_main_context_iteration (NULL, TRUE);
  return stopwatch_report ("  search all of it");
}

static double
scan_bare (void)
{
  g_autofree char *cursor = g_strdup ("0");

  stopwatch_start ();
  do
    {
      g_autoptr (KgReply) reply = test_query (database, "HSCAN hash %s COUNT 8000", cursor);

      g_free (cursor);
      cursor = g_strdup (kg_reply_get_data (kg_reply_get_element (reply, 0), NULL));
    }
  while (!g_str_equal (cursor, "0"));
  return stopwatch_report ("  a bare HSCAN of it");
}

static void
fill (const char *call, guint count)
{
  for (guint first = 1; first <= count; first += FILLED_AT_ONCE)
    test_run (database, "EVAL \"for i = %u, %u do redis.call(%s) end\" 0", first,
              MIN (first + FILLED_AT_ONCE - 1, count), call);
}

static void
time_hash (const char *call)
{
  double ours;

  test_run (database, "FLUSHALL");
  fill (call, N_ELEMENTS);
  open_key ("hash");
  scroll (40);
  ours = search ("765432");
  stopwatch_judge ("times that", ours / scan_bare (), "", 1.5);
}

static void
time_collections (void)
{
  static const char *const others[][2] = { { "list", "'RPUSH', 'list', 'item ' .. i" },
                                           { "zset", "'ZADD', 'zset', i, 'member ' .. i" },
                                           { "stream", "'XADD', 'stream', '*', 'order', i" } };

  time_hash ("'HSET', 'hash', 'field:' .. i, 'value ' .. i");
  /* Tokens pass for Base64, and JSON may hide text in its escapes. */
  time_hash ("'HSET', 'hash', 'Token' .. redis.sha1hex(i), '{\\\"id\\\":' .. i .. '}'");
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    {
      test_run (database, "FLUSHALL");
      fill (others[i][1], N_ELEMENTS);
      open_key (others[i][0]);
      scroll (40);
      search ("nowhere");
    }

  test_run (database, "FLUSHALL");
  fill ("'HSET', '2 MB fields', i, string.rep('word ' .. i, 3e5)", 200);
  open_key ("2 MB fields");
  scroll (4); /* Many more would load them all, and leave nothing to search. */
  search ("nowhere");
}

static void
time_strings (void)
{
  test_run (database, "FLUSHALL");
  fill (
      "'SET', '10 MB of JSON', '[' .. string.rep('{\\\"id\\\":12345,\\\"on\\\":true},', 44e4) .. '1]'",
      1);
  stopwatch_judge ("opening", open_key ("10 MB of JSON"), "ms", 300);
  fill ("'APPEND', '512 MB', string.rep('some plain text ', 65536)", 512);
  open_key ("512 MB");
  stopwatch_start ();
  g_signal_emit_by_name (test_ui_type (page, "Find in whole value", "nowhere"), "activate");
  test_ui_wait_for (NULL, "Not found*");
  stopwatch_report ("  search all of it");
}

int
main (int argc, char **argv)
{
  g_autoptr (TestRedis) redis = NULL;

  test_ui_init (&argc, &argv);
  redis = test_redis_start (NULL);
  database = test_database_open (redis->port);
  test_ui_show (holder = adw_bin_new (), 750, 680);
  fill ("'HSET', 'the first key', i, i", 20);
  open_key ("the first key");
  time_collections ();
  time_strings ();
  test_ui_close_all ();
  g_object_unref (database);
  test_ui_end ();
  return 0;
}
