/* Streams, geo sets, and the objects of Redisson and Spring. */

#include "test-page.h"

static void
add_entries (void)
{
  for (int i = 1; i <= 3; i++)
    test_run (test_other, "XADD orders 179891696100%d-0 order 100%d state PAID", i, i);
}

static void
test_stream_entries (void)
{
  KgKeyPage *page;

  add_entries ();
  page = test_page_open ("orders");
  test_page_wait_for_value ("order: 1003\nstate: PAID\n");
  test_ui_screenshot ("editors-stream");
  test_page_pick ("Field to Show", 1);
  test_page_wait_for_value ("1003");

  test_ui_click (page, "1798916961002-0");
  test_page_wait_for_value ("1002");
  test_ui_click (page, "Delete Selected Rows");
  test_ui_wait_for (page, "2 entries*");
  test_ui_click (NULL, "Undo");
  test_ui_wait_for (page, "1798916961002-0");

  test_ui_click (page, "Add Row");
  test_ui_type (NULL, "Value 1", "1004");
  test_ui_type (NULL, "Value 2", "NEW");
  test_ui_click (NULL, "Add");
  test_ui_wait_for (page, "order: 1004,  state: NEW");
  test_ui_click (page, "Trim Stream");
  test_ui_type (NULL, "How Many", "1");
  test_ui_click (NULL, "Trim");
  test_page_wait_for_reply ("XLEN orders", "1");
}

static void
test_stream_tail (void)
{
  KgKeyPage *page;

  add_entries ();
  page = test_page_open ("orders");
  test_ui_click (page, "Live");
  test_run (test_other, "XADD orders * order late");
  test_ui_wait_for (page, "order: late");
  test_ui_wait_for (page, "4 entries*");
  test_ui_wait_for (page, "1798916961001-0");
}

static void
test_stream_groups (void)
{
  KgKeyPage *page;

  add_entries ();
  page = test_page_open ("orders");
  test_ui_click (page, "Groups");
  test_ui_wait_for (page, "No consumer groups");
  test_ui_click (page, "New Consumer Group");
  test_ui_type (NULL, "Name", "billing");
  test_page_pick ("Deliver", 1);
  test_ui_click (NULL, "Create");
  test_ui_wait_for (page, "Every delivered entry is acknowledged");

  test_run (test_other, "XREADGROUP GROUP billing worker-1 COUNT 2 STREAMS orders >");
  kg_key_page_refresh (page);
  test_ui_click (page, "1798916961001-0");
  test_ui_screenshot ("editors-groups");
  test_ui_click (page, "Claim…");
  test_ui_type (NULL, "For the Consumer", "worker-2");
  test_ui_click (NULL, "Claim");
  test_ui_click (page, "worker-2");
  test_ui_click (page, "Acknowledge");
  test_page_wait_for_reply ("XPENDING orders billing",
                            "[1, 1798916961002-0, 1798916961002-0, [[worker-1, 1]]]");
  test_page_choose ("Undo Last Change");
  test_ui_wait_for (page, "worker-2");

  test_ui_click (page, "Delete Group");
  test_page_wait_for_reply ("XINFO GROUPS orders", "[]");
}

static void
test_geo (void)
{
  KgKeyPage *page;

  test_run (test_other, "GEOADD shops 116.397 39.908 天安门 116.407 39.914 Wangfujing "
                        "116.273 39.999 'Summer Palace' 116.603 40.080 Airport");
  page = test_page_open ("shops");
  test_ui_wait_for (page, "116.39*");
  test_ui_screenshot ("editors-geo");
  test_ui_click (page, "Plot");
  test_ui_wait_for (page, "Click the plot*");
  test_ui_screenshot ("editors-plot");
  test_ui_type (page, "Radius", "2km");
  test_page_enter ("Centre", "116.4，39.91");
  test_ui_wait_for (page, "2 places within the radius");
  test_ui_click (page, "Wangfujing");
  test_ui_click (page, "Zoom Out");
  test_ui_screenshot ("editors-radius");
  g_assert_null (test_ui_find (page, "Airport"));
}

static void
test_lock (void)
{
  test_run (test_other, "HSET lock:stock 8743c9c0-0795-4907-87fd-6c719a6b4586:41 2");
  test_run (test_other, "EXPIRE lock:stock 600");
  test_page_open ("lock:stock");
  test_ui_wait_for (NULL, "Redisson lock");
  test_ui_wait_for (NULL, "Thread 41 of client 8743c9c0");
  test_ui_wait_for (NULL, "Lease Ends, in *");
}

static void
test_map_cache_keeps_its_header (void)
{
  KgKeyPage *page;

  test_run (
      test_other,
      "EVAL \"redis.call('HSET', KEYS[1], 'k', struct.pack('dLc0', 5000, 3, 'tea'))\" 1 cache");
  test_run (test_other, "ZADD redisson__timeout__set:{cache} 1 k");
  page = test_page_open ("cache");
  test_ui_wait_for (page, "Redisson map cache");
  test_ui_wait_for (page, "Expired");
  test_page_wait_for_value ("tea");
  test_page_type_value ("coffee");
  test_page_save (page);
  test_assert_reply (
      test_other,
      "EVAL \"return {struct.unpack('dLc0', redis.call('HGET', KEYS[1], 'k'))}\" 1 cache",
      "[5000, coffee, 23]");

  page = test_page_open ("redisson__timeout__set:{cache}");
  test_page_wait_for_value ("k");
  g_assert_false (
      gtk_text_view_get_editable (GTK_TEXT_VIEW (test_ui_find_type (page, GTK_TYPE_TEXT_VIEW))));
}

static void
test_delayed_queue (void)
{
  const char *keys = "redisson_delay_queue_timeout:{cancel} redisson_delay_queue:{cancel}";
  g_autofree char *count = g_strconcat ("EXISTS ", keys, NULL);

  test_run (test_other, "EVAL \"redis.call('ZADD', KEYS[1], '1896112800000', "
                        "struct.pack('Bc0Lc0', 8, '12345678', 10, 'order:1001'))\" 1 "
                        "redisson_delay_queue_timeout:{cancel}");
  test_page_open ("redisson_delay_queue_timeout:{cancel}");
  test_ui_wait_for (NULL, "Redisson delayed queue");
  test_ui_wait_for (NULL, "order:1001");
  test_ui_wait_for (NULL, "2030-0*");

  test_run (test_other,
            "EVAL \"redis.call('RPUSH', KEYS[2], redis.call('ZRANGE', KEYS[1], 0, 0)[1])\" 2 %s",
            keys);
  for (int is_list = 0; is_list < 2; is_list++)
    {
      if (is_list)
        test_page_open ("redisson_delay_queue:{cancel}");
      test_page_wait_for_value ("order:1001");
      test_ui_click (NULL, "Delete Selected Rows");
      test_page_wait_for_reply (count, "0");
      test_ui_click (NULL, "Undo");
      test_page_wait_for_reply (count, "2");
    }
}

static void
test_session (void)
{
  test_run (test_other,
            "HSET spring:session:sessions:1 creationTime 1896112800000 lastAccessedTime "
            "1896112800000 maxInactiveInterval 1800 sessionAttr:cart 3");
  test_page_open ("spring:session:sessions:1");
  test_ui_wait_for (NULL, "Spring session");
  test_ui_wait_for (NULL, "Expires*");
}

void
test_add_special_tests (void)
{
  test_page_add ("/stream/entries", test_stream_entries);
  test_page_add ("/stream/tail", test_stream_tail);
  test_page_add ("/stream/groups", test_stream_groups);
  test_page_add ("/geo/plot-and-search", test_geo);
  test_page_add ("/role/lock", test_lock);
  test_page_add ("/role/map-cache", test_map_cache_keeps_its_header);
  test_page_add ("/role/delayed-queue", test_delayed_queue);
  test_page_add ("/role/session", test_session);
}
