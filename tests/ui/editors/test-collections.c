/* Hashes, lists, sets and sorted sets. */

#include "editors/kg-element-table.h"
#include "kg-bytes.h"
#include "test-page.h"

#define JAVA_LETTER(letter) "\"\\xac\\xed\\x00\\x05t\\x00\\x01" letter "\""

static void
test_hash (void)
{
  KgKeyPage *page;

  test_run (test_other,
            "HSET order:1001 status PAID total 19.90 customer '{\"name\":\"张伟\",\"vip\":true}' "
            "note '<b>fragile</b>'");
  test_run (test_other, "EXPIRE order:1001 3251");
  page = test_page_open ("order:1001");
  test_ui_wait_for (page, "<b>fragile</b>");
  test_ui_screenshot ("editors-hash");
  test_ui_click (page, "status");
  test_page_wait_for_value ("PAID");
  test_page_type_value ("SENT");
  test_ui_type (page, "Name or Score", "state");
  test_page_save (page);
  test_assert_reply (test_other, "HMGET order:1001 status state", "[(nil), SENT]");
  test_ui_wait_for (page, "SENT");

  test_ui_click (page, "Add Row");
  test_ui_type (NULL, "Field", "carrier");
  test_page_type_value ("SF");
  test_ui_click (NULL, "Add");
  test_ui_click (page, "carrier");
  test_ui_click (page, "Delete Selected Rows");
  test_ui_wait_for_none (page, "carrier");
  test_page_choose ("Undo Last Change");
  test_ui_wait_for (page, "carrier");
  g_assert_cmpint (test_query_integer (test_other, "TTL order:1001"), >, 3000);
}

static void
test_renamed_field_spares_another (void)
{
  KgKeyPage *page;

  test_run (test_other, "HSET h a 1 b 2");
  page = test_page_open ("h");
  test_page_wait_for_value ("1");
  test_ui_type (page, "Name or Score", "b");
  test_ui_click (page, "Save");
  test_ui_wait_for (NULL, "The server already has one with this name*");
  test_ui_click (NULL, "Cancel");
  test_ui_click (page, "Revert");

  test_ui_click (page, "Add Row");
  test_ui_type (NULL, "Field", "b");
  test_ui_click (NULL, "Add");
  test_ui_click (NULL, "Keep the Server’s");
  test_ui_wait_for_none (NULL, "Add");
  test_assert_reply (test_other, "HMGET h a b", "[1, 2]");
}

static void
test_new_field_follows_java (void)
{
  KgKeyPage *page;

  test_run (test_other, "HSET h " JAVA_LETTER ("a") " " JAVA_LETTER ("1"));
  page = test_page_open ("h");
  test_ui_wait_for (page, "a  ‹Java›");
  test_ui_click (page, "Add Row");
  test_ui_type (NULL, "Field", "b");
  test_page_type_value ("2");
  test_ui_click (NULL, "Add");
  test_page_wait_for_reply ("HSTRLEN h " JAVA_LETTER ("b"), "8");
}

static void
test_new_field_follows_kryo (void)
{
  KgKeyPage *page;

  test_run (test_other, "HSET h \"\\x03on\\xe5\" \"\\x03te\\xe1\"");
  page = test_page_open ("h");
  test_ui_wait_for (page, "Kryo String");
  test_page_type_value ("oolong");
  test_page_save (page);
  test_ui_wait_for (NULL, "Saved “one”");
  test_ui_click (page, "Add Row");
  test_ui_type (NULL, "Field", "two");
  test_page_type_value ("milk");
  test_ui_click (NULL, "Add");
  test_page_wait_for_reply ("HSTRLEN h \"\\x03tw\\xef\"", "5");
}

#define JAVA_LONG(last_byte)                                                                         \
  "\"\\xac\\xed\\x00\\x05sr\\x00\\x0ejava.lang.Long;\\x8b\\xe4\\x90\\xcc\\x8f#\\xdf\\x02\\x00\\x01J" \
  "\\x00\\x05valuexr\\x00\\x10java.lang.Number\\x86\\xac\\x95\\x1d\\x0b\\x94\\xe0\\x8b\\x02\\x00"    \
  "\\x00xp\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x" last_byte "\""

static void
test_names_follow_java_longs (void)
{
  KgKeyPage *page;

  test_run (test_other, "HSET h " JAVA_LONG ("01") " " JAVA_LETTER ("a"));
  page = test_page_open ("h");
  test_ui_wait_for (page, "1  ‹Java Long›");
  test_page_enter ("Name or Score", "3");
  test_page_wait_for_reply ("HEXISTS h " JAVA_LONG ("03"), "1");
  test_ui_wait_for (page, "3  ‹Java Long›");

  test_ui_click (page, "Add Row");
  test_ui_type (NULL, "Field", "two");
  test_page_type_value ("b");
  test_ui_click (NULL, "Add");
  test_ui_wait_for (NULL, "*whole number*");
  test_ui_screenshot ("editors-add-java-long");
  test_ui_type (NULL, "Field", "2");
  test_ui_click (NULL, "Add");
  test_page_wait_for_reply ("HSTRLEN h " JAVA_LONG ("02"), "8");

  test_ui_type (page, "Filter", "2");
  test_ui_wait_for (page, "1 of 2 fields*");
}

static void
test_member_follows_java_longs (void)
{
  KgKeyPage *page;

  test_run (test_other, "SADD s " JAVA_LONG ("01"));
  page = test_page_open ("s");
  test_ui_wait_for (page, "1");
  test_ui_click (page, "Add Row");
  test_page_type_value ("7");
  test_ui_click (NULL, "Add");
  test_page_wait_for_reply ("SISMEMBER s " JAVA_LONG ("07"), "1");

  test_ui_wait_for_none (NULL, "Store As");
  test_ui_click (page, "Add Row");
  test_page_pick ("Store As", 1);
  test_page_type_value ("8");
  test_ui_click (NULL, "Add");
  test_page_wait_for_reply ("SISMEMBER s 8", "1");
}

static void
test_entry_follows_java (void)
{
  KgKeyPage *page;

  test_run (test_other, "XADD x 1-1 " JAVA_LETTER ("a") " " JAVA_LONG ("01"));
  page = test_page_open ("x");
  test_ui_wait_for (page, "a: 1");
  test_ui_click (page, "Add Row");
  test_ui_type (NULL, "ID (* for the next one)", "2-1");
  test_ui_type (NULL, "Value 1", "5");
  test_ui_screenshot ("editors-add-java-entry");
  test_ui_click (NULL, "Add");
  test_ui_wait_for (page, "a: 5");
  test_assert_reply (test_other,
                     "EVAL \"local pair = redis.call('XRANGE', KEYS[1], '2', '2')[1][2] "
                     "return pair[1] == ARGV[1] and pair[2] == ARGV[2]\" 1 x " JAVA_LETTER (
                         "a") " " JAVA_LONG ("05"),
                     "1");
}

static void
test_divider_covers_nothing (void)
{
  GtkWidget *paned, *child;
  graphene_rect_t bounds;

  test_run (test_other, "HSET h a one");
  test_page_open ("h");
  test_page_wait_for_value ("one");
  paned = test_ui_find_type (NULL, GTK_TYPE_PANED);
  child = gtk_widget_get_first_child (paned);
  while (!g_str_equal (gtk_widget_get_css_name (child), "separator"))
    child = gtk_widget_get_next_sibling (child);
  test_ui_wait_until (gtk_widget_compute_bounds (child, paned, &bounds) && bounds.size.height > 0);
  g_assert_cmpfloat (bounds.size.height, ==, 1);
}

static void
test_leaving_a_row_asks (void)
{
  KgKeyPage *page;

  test_run (test_other, "HSET h a one b two");
  page = test_page_open ("h");
  test_page_wait_for_value ("one");
  test_page_type_value ("changed");
  test_ui_click (page, "two");
  test_ui_click (NULL, "Cancel");
  test_ui_wait_for_none (NULL, "Save Changes?");
  test_ui_type (page, "Filter", "two");
  test_ui_wait_for (page, "1 of 2 fields*");
  test_page_wait_for_value ("changed");

  test_ui_click (page, "two");
  test_ui_wait_for (NULL, "Save Changes?");
  test_ui_click (NULL, "Save");
  test_page_wait_for_value ("two");
  test_assert_reply (test_other, "HMGET h a b", "[changed, two]");
}

static void
test_list_edits_the_chosen_twin (void)
{
  KgKeyPage *page;

  test_run (test_other, "RPUSH l A B A C A");
  page = test_page_open ("l");
  test_ui_click (page, "2");
  test_page_type_value ("X");
  test_ui_screenshot ("editors-list");
  test_page_save (page);
  test_assert_reply (test_other, "LRANGE l 0 -1", "[A, B, X, C, A]");
  test_ui_wait_for (page, "X");

  test_ui_click (page, "4");
  test_ui_click (page, "Delete Selected Rows");
  test_page_wait_for_reply ("LRANGE l 0 -1", "[A, B, X, C]");
  test_ui_click (page, "Add Row");
  test_page_pick ("Add at the", 1);
  test_page_type_value ("first");
  test_ui_click (NULL, "Add");
  test_page_wait_for_reply ("LRANGE l 0 -1", "[first, A, B, X, C]");
}

static void
test_shifted_list_shows_both (void)
{
  g_autoptr (GBytes) shown = NULL;
  KgKeyPage *page;
  GtkWidget *theirs;

  test_run (test_other, "RPUSH l A B C");
  page = test_page_open ("l");
  test_page_wait_for_value ("A");
  test_page_type_value ("mine");
  test_run (test_other, "LPUSH l theirs");
  test_ui_click (page, "Save");
  test_ui_wait_for (NULL, "The list has shifted*");
  test_page_wait_for_value ("mine");
  theirs = test_ui_find_type (gtk_widget_get_parent (test_ui_wait_for (NULL, "On the Server")),
                              KG_TYPE_VALUE_VIEW);
  shown = kg_value_view_dup_bytes (KG_VALUE_VIEW (theirs), NULL);
  g_assert_true (kg_bytes_is_text (shown, "theirs"));
  test_ui_screenshot ("editors-shifted");
  g_assert_null (test_ui_find (NULL, "Overwrite with Yours"));
  test_ui_click (NULL, "Cancel");
  test_ui_wait_for_none (NULL, "The list has shifted*");
  test_page_wait_for_value ("mine");
  test_assert_reply (test_other, "LRANGE l 0 -1", "[theirs, A, B, C]");

  test_run (test_other, "LSET l 0 A");
  test_ui_click (page, "Save");
  test_ui_click (NULL, "Overwrite with Yours");
  test_page_wait_for_reply ("LRANGE l 0 -1", "[mine, A, B, C]");
}

static void
focus_row (KgKeyPage *page, const char *text)
{
  GtkWidget *cell = gtk_widget_get_parent (test_ui_wait_for (page, text));

  gtk_widget_grab_focus (gtk_widget_get_parent (cell));
}

static void
test_set (void)
{
  KgKeyPage *page;

  test_run (test_other, "SADD s pear apple");
  page = test_page_open ("s");
  test_page_wait_for_value ("apple");
  test_page_type_value ("quince");
  test_page_save (page);
  test_assert_reply (test_other, "SMISMEMBER s apple pear quince", "[0, 1, 1]");
  test_ui_wait_for (page, "quince");
  test_ui_click (page, "pear");
  focus_row (page, "pear");
  test_ui_press ("Delete");
  test_page_wait_for_reply ("SMEMBERS s", "[quince]");
  test_ui_wait_for_none (page, "pear");
  focus_row (page, "quince");
  test_ui_press ("ctrl+z");
  test_page_wait_for_reply ("SISMEMBER s pear", "1");
}

static void
test_stale_undo_is_withdrawn (void)
{
  KgKeyPage *page;
  GtkWidget *toast;

  test_run (test_other, "HSET h a 1");
  page = test_page_open ("h");
  test_page_wait_for_value ("1");
  test_page_enter ("Name or Score", "b");
  test_ui_wait_for (page, "b");
  test_ui_wait_for (NULL, "Saved “b”");
  test_ui_wait_until (!kg_key_page_get_modified (page));
  test_page_enter ("Name or Score", "c");
  test_ui_wait_for (NULL, "Saved “c”");
  test_page_choose ("Undo Last Change");
  toast = test_ui_wait_for (NULL, "Undone: Saved “c”");

  /* Toasts that wait their turn would show now. */
  while (!g_str_equal (gtk_widget_get_css_name (toast), "toast"))
    toast = gtk_widget_get_parent (toast);
  g_signal_emit_by_name (test_ui_find_type (toast, GTK_TYPE_BUTTON), "clicked");
  test_ui_wait_for_none (NULL, "Undone: Saved “c”");
  g_assert_null (test_ui_find (NULL, "Saved*"));
}

static void
test_menu_leaves_no_row_pressed (void)
{
  KgKeyPage *page;
  GtkWidget *cell;

  test_run (test_other, "HSET h a one b two");
  page = test_page_open ("h");
  test_page_wait_for_value ("one");
  cell = test_ui_wait_for (page, "two");
  test_ui_right_click (cell);
  test_ui_wait_for (NULL, "Copy Value");
  test_page_wait_for_value ("two");
  test_ui_wait_until (!test_ui_looks_pressed (cell));
  test_ui_click (NULL, "Copy Value");
  test_ui_wait_for (NULL, "Copied");
}

static void
apply_range (gboolean by_rank, const char *from, const char *to)
{
  test_ui_click (NULL, "Range");
  test_page_pick ("range_by", by_rank);
  test_ui_type (NULL, "From", from);
  test_ui_type (NULL, "To", to);
  test_ui_screenshot ("editors-range");
  test_ui_click (NULL, "Apply");
}

static void
test_sorted_set (void)
{
  KgKeyPage *page;

  test_run (test_other, "ZADD z 0.1 ann 20 bob 30 cy 40 dee");
  page = test_page_open ("z");
  test_ui_wait_for (page, "0.1");
  test_ui_screenshot ("editors-zset");
  test_page_enter ("Name or Score", "35");
  test_page_wait_for_reply ("ZRANGE z 0 -1", "[bob, cy, ann, dee]");
  test_ui_wait_until (!kg_key_page_get_modified (page));

  apply_range (FALSE, "25", "36");
  test_ui_wait_for (page, "2 of 4 members*");
  g_assert_null (test_ui_find (page, "dee"));
  apply_range (FALSE, "(30", "(40");
  test_ui_wait_for (page, "1 of 4 members*");
  test_ui_wait_for (page, "ann");
  apply_range (TRUE, "0", "0");
  test_ui_wait_for (page, "bob");
  test_ui_click (page, "Reverse Order");
  test_page_wait_for_value ("dee");
}

static void
select_row (GtkWidget *table, guint position)
{
  kg_element_table_select (KG_ELEMENT_TABLE (table), position);
  g_signal_emit_by_name (table, "selected");
}

/* So late in a frame that the text is first measured while the pane is laid out. */
static gboolean
reopen_cb (GtkWidget *table, GdkFrameClock *clock, gpointer text_view)
{
  select_row (table, 1);
  gtk_widget_queue_resize (table);
  gtk_widget_queue_allocate (text_view);
  return G_SOURCE_REMOVE;
}

/* A frame that lacks the pane is a warning. */
static void
test_pane_is_drawn_when_it_opens (void)
{
  GtkWidget *page, *table, *text_view;

  test_run (test_other, "ZADD z 1 ann 2 bob");
  page = GTK_WIDGET (test_page_open ("z"));
  test_page_wait_for_value ("ann");
  table = test_ui_find_type (page, KG_TYPE_ELEMENT_TABLE);
  text_view = test_ui_find_type (page, GTK_TYPE_TEXT_VIEW);
  test_ui_wait_for_layout (page);
  select_row (table, GTK_INVALID_LIST_POSITION);
  test_ui_wait_for (page, "Select a row*");
  test_ui_wait_for_layout (page);
  gtk_widget_add_tick_callback (table, reopen_cb, text_view, NULL);
  test_page_wait_for_value ("bob");
  test_ui_wait_for_layout (page);
}

static void
test_scores_as_dates (void)
{
  g_autoptr (GDateTime) time = g_date_time_new_local (2030, 1, 31, 18, 0, 0);
  gint64 seconds = g_date_time_to_unix (time);
  KgKeyPage *page;

  test_run (test_other, "ZADD due %" G_GINT64_FORMAT " job", seconds);
  page = test_page_open ("due");
  test_ui_wait_for (page, "2030-01-31 18:00:00");
  test_ui_type (page, "Name or Score", "2030-01-31 18:01");
  test_page_save (page);
  g_assert_cmpint (test_query_integer (test_other, "ZSCORE due job"), ==, seconds + 60);
}

static void
test_pages_and_searches (void)
{
  GtkAdjustment *scroll;
  KgKeyPage *page;

  test_run (test_other,
            "EVAL \"for i = 0, 29999 do redis.call('RPUSH', KEYS[1], 'item ' .. i) end\" 1 l");
  page = test_page_open ("l");
  test_ui_wait_for (page, "*of 30,000 items; scroll*");
  scroll = gtk_scrollable_get_vadjustment (
      GTK_SCROLLABLE (test_ui_find_type (page, GTK_TYPE_COLUMN_VIEW)));
  test_ui_wait_until ((gtk_adjustment_set_value (scroll, gtk_adjustment_get_upper (scroll)),
                       gtk_adjustment_get_upper (scroll) > 500 * 28));

  test_ui_type (page, "Filter", "ITEM 29998");
  test_ui_wait_for (page, "1 of 30,000 items*");
  test_ui_wait_for (page, "29,998");
  test_ui_screenshot ("editors-search");
  test_ui_type (page, "Filter", "nowhere");
  test_ui_wait_for (page, "Nothing matches");
}

static void
test_large_field_is_saved_whole (void)
{
  g_autofree char *value = g_strnfill (20000, 'x');
  g_autofree char *longer = g_strconcat (value, "y", NULL);
  KgKeyPage *page;

  test_run (test_other, "HSET h a first");
  test_run (test_other, "HSET h f %s", value);
  page = test_page_open ("h");
  test_page_wait_for_value ("first");
  test_ui_click (page, "f");
  test_page_wait_for_value (value);
  test_run (test_other, "HSET h f %s", longer);
  kg_key_page_refresh (page);
  test_page_wait_for_value (longer);
  test_ui_type (page, "Name or Score", "g");
  test_page_save (page);
  test_assert_reply (test_other, "HSTRLEN h g", "20001");
}

/* Redis has field TTLs from 7.4 on; an older one must not be offered them. */
static void
test_field_ttl (void)
{
  KgKeyPage *page;

  test_run (test_other, "HSET h code 1234 user ann");
  page = test_page_open ("h");
  test_page_wait_for_value ("1234");
  if (!kg_session_can (kg_database_get_session (test_database), "HPEXPIRE"))
    {
      g_assert_null (test_ui_find (page, "Set Field’s TTL"));
      return;
    }

  test_ui_click (page, "Set Field’s TTL");
  test_ui_type (NULL, "Expires In", "2h 30m");
  test_ui_click (NULL, "Set");
  test_ui_wait_for (page, "2:*");
  test_ui_screenshot ("editors-field-ttl");
  test_page_type_value ("5678");
  test_page_save (page);
  test_assert_reply (test_other, "HPERSIST h FIELDS 2 code user", "[1, -1]");
}

static void
test_long_field_ttl (void)
{
  g_autoptr (PangoLayout) text = NULL;
  GtkWidget *cell;
  int width;

  if (!kg_session_can (kg_database_get_session (test_database), "HPEXPIRE"))
    return;
  test_run (test_other, "HSET h code 1234");
  test_run (test_other, "HEXPIRE h 31535000 FIELDS 1 code");
  cell = test_ui_wait_for (test_page_open ("h"), "364 d 23 h");
  test_ui_wait_for_layout (cell);
  text = gtk_widget_create_pango_layout (cell, "364 d 23 h");
  pango_layout_get_pixel_size (text, &width, NULL);
  g_assert_cmpint (width, <=, gtk_widget_get_width (cell));
}

static void
test_length_is_forbidden (void)
{
  test_run (test_other, "EVAL \"for i = 1, 3000 do redis.call('HSET', KEYS[1], i, i) end\" 1 h");
  test_run (test_other, "ACL SETUSER default -hlen -memory");
  test_ui_wait_for (test_page_open ("h"), "* fields so far*");
  test_run (test_other, "ACL SETUSER default +@all");
}

void
test_add_collection_tests (void)
{
  test_page_add ("/hash/edit", test_hash);
  test_page_add ("/hash/rename-spares-another", test_renamed_field_spares_another);
  test_page_add ("/hash/long-field-ttl", test_long_field_ttl);
  test_page_add ("/hash/follows-java", test_new_field_follows_java);
  test_page_add ("/hash/follows-kryo", test_new_field_follows_kryo);
  test_page_add ("/hash/follows-java-longs", test_names_follow_java_longs);
  test_page_add ("/set/follows-java-longs", test_member_follows_java_longs);
  test_page_add ("/stream/follows-java", test_entry_follows_java);
  test_page_add ("/list/shifted", test_shifted_list_shows_both);
  test_page_add ("/hash/stale-undo", test_stale_undo_is_withdrawn);
  test_page_add ("/hash/menu", test_menu_leaves_no_row_pressed);
  test_page_add ("/hash/divider-covers-nothing", test_divider_covers_nothing);
  test_page_add ("/hash/leaving-a-row-asks", test_leaving_a_row_asks);
  test_page_add ("/hash/large-field", test_large_field_is_saved_whole);
  test_page_add ("/hash/length-is-forbidden", test_length_is_forbidden);
  test_page_add ("/hash/field-ttl", test_field_ttl);
  test_page_add ("/list/chosen-twin", test_list_edits_the_chosen_twin);
  test_page_add ("/list/pages-and-searches", test_pages_and_searches);
  test_page_add ("/set/edit", test_set);
  test_page_add ("/zset/edit", test_sorted_set);
  test_page_add ("/zset/pane-is-drawn", test_pane_is_drawn_when_it_opens);
  test_page_add ("/zset/dates", test_scores_as_dates);
}
