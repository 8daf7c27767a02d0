/* What is done to a key as a whole. */

#include "editors/kg-new-key-dialog.h"
#include "kg-bytes.h"
#include "test-page.h"

static int n_emissions;

static void
count_cb (void)
{
  n_emissions++;
}

static void
count_emissions (KgKeyPage *page, const char *signal)
{
  n_emissions = 0;
  g_signal_connect (page, signal, count_cb, NULL);
}

static void
test_rename (void)
{
  KgKeyPage *page;

  test_run (test_other, "SET draft one EX 1000");
  test_run (test_other, "SET final two");
  page = test_page_open ("draft");
  count_emissions (page, "notify::title");
  test_page_choose ("Rename…");
  test_ui_type (NULL, "New Name", "final");
  test_ui_screenshot ("editors-rename");
  test_ui_click (NULL, "Rename");
  test_ui_wait_for (NULL, "Replace the Other Key?");
  test_assert_reply (test_other, "MGET draft final", "[one, two]");

  test_ui_click (NULL, "Replace");
  test_ui_wait_until (n_emissions == 1);
  g_assert_cmpstr (kg_key_page_get_title (page), ==, "final");
  test_assert_reply (test_other, "MGET draft final", "[(nil), one]");

  test_ui_click (NULL, "Undo");
  test_page_wait_for_reply ("MGET draft final", "[one, two]");
  test_ui_wait_until (n_emissions == 2);
  g_assert_cmpint (test_query_integer (test_other, "TTL draft"), >, 800);
  test_assert_reply (test_other, "TTL final", "-1");
}

static void
test_ttl (void)
{
  test_run (test_other, "SET k v");
  test_page_open ("k");
  test_ui_click (NULL, "No TTL");
  test_ui_type (NULL, "Expires In", "0");
  test_ui_click (NULL, "Set");
  test_ui_wait_for (NULL, "A TTL must be longer than zero.");
  test_ui_type (NULL, "Expires In", "2h 30m");
  test_ui_screenshot ("editors-ttl");
  test_ui_click (NULL, "Set");
  test_ui_click (NULL, "TTL 2:*");
  g_assert_cmpint (test_query_integer (test_other, "TTL k"), >, 8800);
  test_ui_click (NULL, "Never Expire");
  test_ui_wait_for (NULL, "No TTL");
  test_page_choose ("Undo Last Change");
  test_ui_wait_for (NULL, "TTL 2:*");
}

static void
test_delete_and_undo (void)
{

  test_run (test_other, "RPUSH t[12] a b");
  test_run (test_other, "SET t1 keep");
  count_emissions (test_page_open ("t[12]"), "deleted");
  test_page_choose ("Delete Key");
  test_ui_wait_for (NULL, "No Such Key");
  g_assert_cmpint (n_emissions, ==, 1);
  test_assert_reply (test_other, "KEYS *", "[t1]");
  test_ui_screenshot ("editors-deleted");
  test_ui_click (NULL, "Undo");
  test_ui_wait_for (NULL, "2 items*");
  test_assert_reply (test_other, "LRANGE t[12] 0 -1", "[a, b]");
}

static void
test_warns_when_too_large_for_undo (void)
{
  test_run (test_other, "SETRANGE big 40000000 x");
  test_page_open ("big");
  test_page_choose ("Delete Key");
  test_ui_wait_for (NULL, "This Cannot Be Undone");
  test_assert_reply (test_other, "EXISTS big", "1");
  test_ui_click (NULL, "Go Ahead");
  test_page_wait_for_reply ("EXISTS big", "0");
}

static void
test_duplicate_and_copy (void)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autofree char *text = NULL;
  KgKeyPage *page;

  test_run (test_other, "HSET h name \"a b\"");
  page = test_page_open ("h");
  count_emissions (page, "open-key");
  test_page_choose ("Copy as Command");
  test_ui_wait_for (NULL, "Copied as commands");
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (page)), NULL,
                                 test_store_result, &result);
  text = gdk_clipboard_read_text_finish (gtk_widget_get_clipboard (GTK_WIDGET (page)),
                                         test_await (&result), NULL);
  g_assert_cmpstr (text, ==, "HSET h name \"a b\"");

  test_page_choose ("Duplicate…");
  test_ui_click (NULL, "Duplicate");
  test_ui_wait_until (n_emissions == 1);
  test_assert_reply (test_other, "HGETALL h-copy", "[name, a b]");
}

static void
test_new_keys (void)
{
  static const struct
  {
    const char *row, *text, *value, *read, *expected;
  } types[] = {
    { NULL, NULL, "v", "GET new", "v" },
    { "Field", "f", "v", "HGETALL new", "[f, v]" },
    { NULL, NULL, "v", "LRANGE new 0 -1", "[v]" },
    { NULL, NULL, "v", "SMEMBERS new", "[v]" },
    { "Score", "1.5", "v", "ZSCORE new v", "1.5" },
    { "Field 1", "f", NULL, "XLEN new", "1" },
    { "Longitude, Latitude", "13.361389, 38.115556", "v", "ZSCORE new v", "3479099956230698" },
    { "Offset of the Bit to Set", "9", NULL, "BITPOS new 1", "9" },
    { NULL, NULL, "v", "PFCOUNT new", "1" },
  };
  GtkWidget *parent = adw_bin_new ();

  test_ui_show (parent, 600, 600);
  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    {
      g_autofree char *shot = g_strdup_printf ("editors-new-key-%u", i);

      kg_new_key_dialog_present (parent, test_database, NULL, NULL);
      test_ui_type (NULL, "Name", "new");
      test_ui_type (NULL, "TTL, such as*", "1h");
      test_page_pick ("Type", i);
      if (types[i].row != NULL)
        test_ui_type (NULL, types[i].row, types[i].text);
      if (types[i].value != NULL)
        test_page_type_value (types[i].value);
      if (i == 1 || i == 5)
        test_ui_screenshot (shot);
      test_ui_click (NULL, "Create");
      test_ui_wait_for_none (NULL, "Create");
      test_assert_reply (test_other, types[i].read, types[i].expected);
      g_assert_cmpint (test_query_integer (test_other, "TTL new"), >, 3000);
      test_run (test_other, "DEL new");
    }
}

static void
test_new_key_spares_existing (void)
{
  g_autoptr (GBytes) prefix = kg_bytes_from_text ("taken");
  GtkWidget *parent = adw_bin_new ();

  test_run (test_other, "SET taken old");
  test_ui_show (parent, 600, 600);
  kg_new_key_dialog_present (parent, test_database, prefix, NULL);
  test_page_type_value ("new");
  test_ui_click (NULL, "Create");
  test_ui_wait_for (NULL, "A key with this name already exists.");
  test_assert_reply (test_other, "GET taken", "old");
  test_ui_screenshot ("editors-new-key-taken");
  test_ui_click (NULL, "Cancel");
  test_ui_click (NULL, "Discard");
  test_ui_wait_for_none (NULL, "Create");
}

static void
test_leaving_a_form_asks (void)
{
  test_run (test_other, "SET draft one");
  test_page_open ("draft");
  test_page_choose ("Duplicate…");
  test_ui_wait_for (NULL, "New Name");
  test_ui_click (NULL, "Cancel");
  test_ui_wait_for_none (NULL, "Cancel");

  test_page_choose ("Rename…");
  test_ui_type (NULL, "New Name", "final");
  test_ui_press ("Escape");
  test_ui_wait_for (NULL, "Discard the Changes?");
  test_ui_click (NULL, "Cancel");
  test_ui_click (NULL, "Rename");
  test_page_wait_for_reply ("GET final", "one");
  test_ui_wait_for_none (NULL, "Cancel");
}

static void
assert_fits_small_screen (const char *text)
{
  GtkWidget *form = GTK_WIDGET (gtk_widget_get_root (test_ui_wait_for (NULL, text)));
  GtkWidget *value = test_ui_find_type (form, KG_TYPE_VALUE_VIEW);
  graphene_rect_t bounds;
  int height;

  test_ui_wait_for_layout (form);
  gtk_widget_measure (form, GTK_ORIENTATION_VERTICAL, gtk_widget_get_width (form), NULL, &height,
                      NULL, NULL);
  g_assert_cmpint (height, <=, 640);
  test_ui_wait_until (gtk_widget_get_height (form) <= 640
                      && gtk_widget_compute_bounds (value, form, &bounds)
                      && bounds.size.height >= 100
                      && bounds.origin.y + bounds.size.height <= gtk_widget_get_height (form));
}

static void
test_new_hash_fits_small_screen (void)
{
  GtkWidget *parent = adw_bin_new ();

  test_ui_show (parent, 1024, 640);
  kg_new_key_dialog_present (parent, test_database, NULL, NULL);
  test_page_pick ("Type", 1);
  assert_fits_small_screen ("Store Field As");
  test_ui_screenshot ("editors-new-hash");
  test_ui_click (NULL, "Create");
  assert_fits_small_screen ("The key needs a name.");
  test_ui_screenshot ("editors-new-hash-error");
}

static void
test_java_name (void)
{
  test_run (test_other, "SET \"\\xac\\xed\\x00\\x05t\\x00\\x06user:1\" v");
  test_page_open ("\\xac\\xed\\x00\\x05t\\x00\\x06user:1");
  test_ui_wait_for (NULL, "user:1");
  test_ui_wait_for (NULL, "Java");
  test_page_choose ("Rename…");
  test_ui_type (NULL, "New Name", "user:22");
  test_ui_click (NULL, "Rename");
  test_page_wait_for_reply ("GET \"\\xac\\xed\\x00\\x05t\\x00\\x07user:22\"", "v");
}

static void
test_new_java_names (void)
{
  GtkWidget *parent = adw_bin_new ();

  test_ui_show (parent, 600, 600);
  kg_new_key_dialog_present (parent, test_database, NULL, NULL);
  g_assert_null (test_ui_find (NULL, "Store Field As"));
  test_page_pick ("Type", 1);
  test_page_pick ("Store Name As", 1);
  test_page_pick ("Store Field As", 1);
  test_ui_type (NULL, "Name", "\\xff");
  test_ui_type (NULL, "Field", "f");
  test_page_type_value ("v");
  test_ui_click (NULL, "Create");
  test_ui_wait_for (NULL, "Java String: *");
  test_ui_screenshot ("editors-new-key-java");
  test_ui_type (NULL, "Name", "h");
  test_ui_click (NULL, "Create");
  test_page_wait_for_reply (
      "HGET \"\\xac\\xed\\x00\\x05t\\x00\\x01h\" \"\\xac\\xed\\x00\\x05t\\x00\\x01f\"", "v");
}

/* The four characters \x41 in a name must not become the one byte that they would escape. */
static void
test_backslash_in_name (void)
{
  GtkWidget *entry;
  int end = -1;

  test_run (test_other, "SET \"a\\\\x41\\xff\" v");
  test_page_open ("a\\\\x41\\xff");
  test_page_choose ("Rename…");
  entry = gtk_widget_get_ancestor (test_ui_wait_for (NULL, "New Name"), ADW_TYPE_ENTRY_ROW);
  gtk_editable_insert_text (GTK_EDITABLE (entry), "!", -1, &end);
  test_ui_click (NULL, "Rename");
  test_page_wait_for_reply ("GET \"a\\\\x41\\xff!\"", "v");
}

static void
test_follows_the_server (void)
{
  KgKeyPage *page;

  test_run (test_other, "SET k one");
  page = test_page_open ("k");
  test_page_wait_for_value ("one");
  test_run (test_other, "SET k two");
  gtk_widget_activate_action (GTK_WIDGET (page), "key.refresh", NULL);
  test_page_wait_for_value ("two");

  gtk_widget_activate_action (GTK_WIDGET (page), "key.auto-refresh", "i", 1);
  test_run (test_other, "DEL k");
  test_run (test_other, "SADD k member");
  test_ui_wait_for (page, "1 member*");
}

static void
test_notices_expiry (void)
{
  KgKeyPage *page;

  test_run (test_other, "SET k v");
  page = test_page_open ("k");
  test_page_wait_for_value ("v");
  test_run (test_other, "PEXPIRE k 300");
  kg_key_page_refresh (page);
  test_ui_wait_for (page, "No Such Key");
}

/* Only the engine records who changed a key. */
static void
test_timeline (void)
{
  g_autoptr (KgReply) enabled = test_try (test_other, NULL, "CONFIG SET key-history 100");
  KgKeyPage *page;

  test_run (test_other, "SET token abc EX 100");
  test_run (test_other, "EVAL \"redis.call('UNLINK', KEYS[1])\" 1 token");
  page = test_page_open ("token");
  test_ui_wait_for (page, "No Such Key");
  if (enabled == NULL)
    {
      g_assert_null (test_ui_find (page, "History of Changes"));
      return;
    }

  test_ui_click (page, "History of Changes");
  test_ui_wait_for (page, "Deleted by UNLINK in a script");
  test_ui_wait_for (page, "Written by SET");
  test_run (test_other, "SET token def EX 100");
  test_run (test_other, "KEYGLASS FASTFORWARD 200000");
  kg_key_page_refresh (page);
  test_ui_wait_for (page, "Expired*");
  test_ui_screenshot ("editors-timeline");
  test_ui_click (page, "History of Changes");
  test_ui_wait_for (page, "No Such Key");
}

static gboolean
is_drawn_faded (GtkWidget *widget)
{
  g_autoptr (GdkPaintable) picture = gtk_widget_paintable_new (widget);
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  g_autoptr (GskRenderNode) node = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *text = NULL;

  gdk_paintable_snapshot (picture, snapshot, gtk_widget_get_width (widget),
                          gtk_widget_get_height (widget));
  node = gtk_snapshot_free_to_node (snapshot);
  bytes = gsk_render_node_serialize (node);
  text = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return strstr (text, "opacity") != NULL || strstr (text, "color-matrix") != NULL;
}

static void
test_read_only (void)
{
  KgKeyPage *page;

  test_run (test_other, "HSET h f v");
  page = test_page_open ("h");
  test_page_wait_for_value ("v");
  kg_session_set_read_only (kg_database_get_session (test_database), TRUE);
  g_assert_false (gtk_widget_is_sensitive (test_ui_find (page, "Add Row")));
  g_assert_false (gtk_widget_is_sensitive (test_ui_find (page, "Delete Selected Rows")));
  g_assert_false (gtk_widget_is_sensitive (test_ui_find (page, "No TTL")));
  test_ui_wait_for_layout (GTK_WIDGET (page));
  g_assert_true (is_drawn_faded (test_ui_find (page, "Add Row")));
  g_assert_false (is_drawn_faded (test_ui_find (page, "Set Time to Live")));
  g_assert_false (gtk_editable_get_editable (GTK_EDITABLE (test_ui_find (page, "Name or Score"))));
  g_assert_false (
      gtk_text_view_get_editable (GTK_TEXT_VIEW (test_ui_find_type (page, GTK_TYPE_TEXT_VIEW))));
}

static void
test_production_asks (void)
{
  KgSession *session = kg_database_get_session (test_database);

  kg_session_get_profile (session)->production = TRUE;
  test_run (test_other, "SET k v");
  test_page_open ("k");
  test_page_choose ("Delete Key");
  test_ui_wait_for (NULL, "Change Production Data?");
  test_ui_click (NULL, "Cancel");
  test_ui_wait_for_none (NULL, "Cancel");
  test_assert_reply (test_other, "GET k", "v");
}

void
test_add_key_tests (void)
{
  test_page_add ("/key/rename", test_rename);
  test_page_add ("/key/ttl", test_ttl);
  test_page_add ("/key/delete-and-undo", test_delete_and_undo);
  test_page_add ("/key/too-large-for-undo", test_warns_when_too_large_for_undo);
  test_page_add ("/key/duplicate-and-copy", test_duplicate_and_copy);
  test_page_add ("/key/new", test_new_keys);
  test_page_add ("/key/new-spares-existing", test_new_key_spares_existing);
  test_page_add ("/key/new-hash-fits-small-screen", test_new_hash_fits_small_screen);
  test_page_add ("/key/leaving-a-form-asks", test_leaving_a_form_asks);
  test_page_add ("/key/java-name", test_java_name);
  test_page_add ("/key/new-java-names", test_new_java_names);
  test_page_add ("/key/backslash-in-name", test_backslash_in_name);
  test_page_add ("/key/follows-the-server", test_follows_the_server);
  test_page_add ("/key/notices-expiry", test_notices_expiry);
  test_page_add ("/key/timeline", test_timeline);
  test_page_add ("/key/read-only", test_read_only);
  test_page_add ("/key/production-asks", test_production_asks);
}
