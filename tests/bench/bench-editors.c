/* Times a key's page on large values, and counts the round trips of opening a key. */

#include "editors/kg-key-page.h"
#include "editors/value/kg-value-view.h"
#include "kg-bytes.h"
#include "stopwatch.h"
#include "test-session.h"
#include "test-ui.h"

#define N_ELEMENTS 1000000
#define DELAY_MS 1000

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
open_key (KgDatabase *through, const char *name)
{
  g_autoptr (GBytes) key = kg_bytes_from_text (name);
  g_autofree char *work = g_strconcat ("Open ", name, NULL);

  adw_bin_set_child (ADW_BIN (holder), NULL);
  wait_for_frame ();
  stopwatch_start ();
  adw_bin_set_child (ADW_BIN (holder), page = kg_key_page_new (through, key));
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
  GtkWidget *entry;

  stopwatch_start ();
  entry = test_ui_type (page, "Filter", text);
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
  test_run (database, "EVAL \"for i = 1, %u do redis.call(%s) end\" 0", count, call);
}

static void
time_collections (void)
{
  static const char *const others[][2] = { { "list", "'RPUSH', 'list', 'item ' .. i" },
                                           { "zset", "'ZADD', 'zset', i, 'member ' .. i" },
                                           { "stream", "'XADD', 'stream', '*', 'order', i" } };
  double ours;

  fill ("'HSET', 'hash', 'field:' .. i, 'value ' .. i", N_ELEMENTS);
  open_key (database, "hash");
  scroll (40);
  ours = search ("value 765432");
  g_print ("  %.2f times that\n", ours / scan_bare ());
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    {
      test_run (database, "FLUSHALL");
      fill (others[i][1], N_ELEMENTS);
      open_key (database, others[i][0]);
      scroll (40);
      search ("nowhere");
    }

  test_run (database, "FLUSHALL");
  fill ("'HSET', '2 MB fields', i, string.rep('word ' .. i, 3e5)", 200);
  open_key (database, "2 MB fields");
  scroll (40);
  search ("nowhere");
}

static void
time_strings (void)
{
  test_run (database, "FLUSHALL");
  fill (
      "'SET', '10 MB of JSON', '[' .. string.rep('{\\\"id\\\":12345,\\\"on\\\":true},', 44e4) .. '1]'",
      1);
  open_key (database, "10 MB of JSON");
  fill ("'APPEND', '512 MB', string.rep('some plain text ', 65536)", 512);
  open_key (database, "512 MB");
  stopwatch_start ();
  g_signal_emit_by_name (test_ui_type (page, "Find in whole value", "nowhere"), "activate");
  test_ui_wait_for (NULL, "Not found*");
  stopwatch_report ("  search all of it");
}

typedef struct
{
  GIOStream *server;
  GBytes *bytes;
} Delivery;

static void
deliver_cb (gpointer data)
{
  g_autofree Delivery *delivery = data;

  g_output_stream_write_bytes (g_io_stream_get_output_stream (delivery->server), delivery->bytes,
                               NULL, NULL);
  g_bytes_unref (delivery->bytes);
}

static void
received_cb (GObject *source, GAsyncResult *result, gpointer server)
{
  GBytes *bytes = g_input_stream_read_bytes_finish (G_INPUT_STREAM (source), result, NULL);

  if (kg_bytes_get_size (bytes) == 0)
    return;
  g_timeout_add_once (DELAY_MS, deliver_cb,
                      g_memdup2 (&(Delivery){ server, bytes }, sizeof (Delivery)));
  g_input_stream_read_bytes_async (G_INPUT_STREAM (source), 65536, 0, NULL, received_cb, server);
}

/* A proxy that holds each request back. Its connections last as long as the program. */
static gboolean
incoming_cb (GSocketService *service, GIOStream *client, GObject *source, TestRedis *redis)
{
  g_autoptr (GSocketClient) dialer = g_socket_client_new ();
  GIOStream *server =
      G_IO_STREAM (g_socket_client_connect_to_host (dialer, "127.0.0.1", redis->port, NULL, NULL));

  g_input_stream_read_bytes_async (g_io_stream_get_input_stream (g_object_ref (client)), 65536, 0,
                                   NULL, received_cb, server);
  g_output_stream_splice_async (g_io_stream_get_output_stream (client),
                                g_io_stream_get_input_stream (server), 0, 0, NULL, NULL, NULL);
  return TRUE;
}

static void
count_round_trips (TestRedis *redis)
{
  static const char *const keys[] = { "small string", "small hash", "large list" };
  g_autoptr (GSocketService) proxy = g_socket_service_new ();
  guint16 port = test_free_port ();
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", port);
  g_autoptr (KgDatabase) far = NULL;

  g_assert_true (g_socket_listener_add_address (G_SOCKET_LISTENER (proxy), address,
                                                G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL,
                                                NULL, NULL));
  g_signal_connect (proxy, "incoming", G_CALLBACK (incoming_cb), redis);
  fill ("'SET', 'small string', i", 1);
  fill ("'HSET', 'small hash', i, i", 50);
  fill ("'RPUSH', 'large list', i", N_ELEMENTS);
  far = test_database_open (port);
  test_run (far, "PING");
  g_print ("With %d ms of delay:\n", DELAY_MS);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    g_print ("  %d round trips\n", (int) open_key (far, keys[i]) / DELAY_MS);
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
  open_key (database, "the first key");
  time_collections ();
  time_strings ();
  count_round_trips (redis);
  test_ui_close_all ();
  g_object_unref (database);
  test_ui_end ();
  return 0;
}
