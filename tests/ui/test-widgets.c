#include "test-ui.h"

#include "test-process.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-type-badge.h"

static void
assert_text (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_formats (void)
{
  assert_text (kg_format_count (0), "0");
  assert_text (kg_format_count (999), "999");
  assert_text (kg_format_count (1000000), "1,000,000");
  assert_text (kg_format_markup ("<b>\xff"), "&lt;b&gt;\uFFFD");
  assert_text (kg_format_ttl (1), "0:01");
  assert_text (kg_format_ttl (3251000), "54:11");
  assert_text (kg_format_ttl (3600000), "1:00:00");
  assert_text (kg_format_ttl (90000000), "1 d 1 h");
}

static void
count_cb (GtkWidget *overlay, gpointer count)
{
  ++*(int *) count;
}

static void
test_badges_and_toasts (void)
{
  const char *types[] = { "string", "hash", "list", "set", "zset", "stream", "ReJSON-RL", "TSDB" };
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  int undone = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      GtkWidget *badge = kg_type_badge_new ();

      kg_type_badge_set_key_type (KG_TYPE_BADGE (badge), types[i]);
      gtk_box_append (GTK_BOX (box), badge);
    }
  test_ui_show (box, 600, 200);
  test_ui_wait_for (box, "JSON");
  kg_toast (box, "%s", "first");
  kg_toast_with_action (box, "<b> & co", "Undo", count_cb, &undone, NULL);
  test_ui_wait_for (NULL, "<b> & co");
  test_ui_screenshot ("badges");
  test_ui_click (NULL, "Undo");
  g_assert_cmpint (undone, ==, 1);
  test_ui_close_all ();
}

static void
answer_cb (KgAnswer answer, gpointer result)
{
  g_assert_cmpint (*(int *) result, ==, -1);
  *(int *) result = answer;
}

static void
test_question_is_answered_once (void)
{
  const KgQuestion question = { .heading = "Sure?", .accept = "_Delete", .destructive = TRUE };
  GtkWidget *parent = GTK_WIDGET (test_ui_show (gtk_label_new (""), 600, 400));
  int answer = -1;

  kg_ask (parent, &question, answer_cb, &answer);
  test_ui_click (NULL, "Delete");
  g_assert_cmpint (answer, ==, KG_ANSWER_ACCEPT);

  answer = -1;
  kg_ask (parent, &question, answer_cb, &answer);
  test_ui_wait_for (NULL, "Sure?");
  test_ui_press ("Return");
  test_ui_wait_until (answer == KG_ANSWER_CANCEL);

  answer = -1;
  kg_ask (parent, &question, answer_cb, &answer);
  test_ui_close_all ();
  g_assert_cmpint (answer, ==, KG_ANSWER_CANCEL);
}

static void
file_cb (GFile *file, gpointer path)
{
  *(char **) path = g_file_get_path (file);
}

static void
test_file_chooser (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, "a.rdb", NULL);
  GtkWidget *parent = GTK_WIDGET (test_ui_show (gtk_label_new (""), 600, 400));
  char *chosen = NULL;

  kg_choose_file_to_save (parent, "Save", "dump.rdb", file_cb, &chosen);
  test_ui_choose_file (path);
  test_ui_wait_until (g_atomic_pointer_get (&chosen) != NULL);
  assert_text (g_steal_pointer (&chosen), path);

  g_assert_true (g_file_set_contents (path, "", 0, NULL));
  kg_choose_file_to_open (parent, "Open", "rdb", file_cb, &chosen);
  test_ui_choose_file (path);
  test_ui_wait_until (g_atomic_pointer_get (&chosen) != NULL);
  assert_text (g_steal_pointer (&chosen), path);
  test_ui_close_all ();
}

static guint
check_icons_named_in (const char *path)
{
  GtkIconTheme *theme = gtk_icon_theme_get_for_display (gdk_display_get_default ());
  g_autoptr (GRegex) pattern = g_regex_new ("(?<=[\">])[a-z-]+-symbolic", 0, 0, NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *text = NULL;
  guint count = 0;

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      count += check_icons_named_in (child);
    }
  if (folder != NULL)
    return count;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  for (g_regex_match (pattern, text, 0, &match); g_match_info_matches (match); count++)
    {
      g_autofree char *icon = g_match_info_fetch (match, 0);

      if (!gtk_icon_theme_has_icon (theme, icon))
        g_test_fail_printf ("%s names %s, which the icon theme lacks", path, icon);
      g_match_info_next (match, NULL);
    }
  return count;
}

/* Adwaita drops icons from one release to the next. */
static void
test_icons_exist (void)
{
  g_assert_cmpuint (check_icons_named_in (g_test_get_filename (G_TEST_DIST, "../ui", NULL)), >, 0);
  g_assert_cmpuint (
      check_icons_named_in (g_test_get_filename (G_TEST_DIST, "../resources/ui", NULL)), >, 0);
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  g_test_add_func ("/widgets/formats", test_formats);
  g_test_add_func ("/widgets/badges-and-toasts", test_badges_and_toasts);
  g_test_add_func ("/widgets/question-is-answered-once", test_question_is_answered_once);
  g_test_add_func ("/widgets/icons-exist", test_icons_exist);
  g_test_add_func ("/widgets/file-chooser", test_file_chooser);
  return test_ui_run ();
}
