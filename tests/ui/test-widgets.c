#include "test-ui.h"

#include "test-process.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-type-badge.h"
#include "widgets/kg-typing.h"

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

static void
note_answer_cb (KgAnswer answer, gpointer answers)
{
  g_string_append_c (answers, answer == KG_ANSWER_ACCEPT ? 'A' : 'C');
}

static void
prompt (GtkWidget *parent, GString *answers, const char *typed)
{
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "text", "first", "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, "Name",
                                  -1);
  kg_typing_mark_kept (entry);
  kg_ask (parent,
          &(KgQuestion){ .heading = "Name It", .child = entry, .accept = "Save", .typing = entry },
          note_answer_cb, answers);
  test_ui_type (NULL, "Name", typed);
}

static void
wait_for_answers (GString *answers, const char *expected)
{
  test_ui_wait_until (answers->len >= strlen (expected));
  g_assert_cmpstr (answers->str, ==, expected);
  g_assert_null (test_ui_find (NULL, "Name It"));
  g_assert_null (test_ui_find (NULL, "Discard"));
}

static void
test_prompt_keeps_typing (void)
{
  g_autoptr (GString) answers = g_string_new (NULL);
  GtkWidget *parent = adw_bin_new ();

  test_ui_show (parent, 600, 400);
  prompt (parent, answers, "first");
  test_ui_click (NULL, "Cancel");
  wait_for_answers (answers, "C");

  prompt (parent, answers, "second");
  test_ui_click (NULL, "Cancel");
  test_ui_wait_for (NULL, "Discard the Changes?");
  test_ui_screenshot ("prompt-discard");
  test_ui_click (NULL, "Cancel");
  test_ui_wait_for_none (NULL, "Discard");
  g_assert_cmpstr (answers->str, ==, "C");
  test_ui_click (NULL, "Save");
  wait_for_answers (answers, "CA");

  prompt (parent, answers, "third");
  test_ui_press ("Escape");
  test_ui_click (NULL, "Discard");
  wait_for_answers (answers, "CAC");

  prompt (parent, answers, "fourth");
  test_ui_press ("Return");
  wait_for_answers (answers, "CACA");

  prompt (parent, answers, "fifth");
  test_ui_press ("Escape");
  test_ui_wait_for (NULL, "Discard");
  test_ui_close_all ();
  wait_for_answers (answers, "CACAC");
}

static char *
dup_faults_of_late_button (gboolean is_focusable)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *late = g_object_new (GTK_TYPE_BUTTON, "label", "Late", "visible", FALSE, "focusable",
                                  is_focusable, NULL);
  char *faults;

  gtk_box_append (GTK_BOX (box), gtk_button_new_with_label ("Early"));
  gtk_box_append (GTK_BOX (box), late);
  test_ui_show (box, 300, 200);
  test_ui_wait_for_layout (box);
  g_signal_connect_object (gtk_widget_get_frame_clock (box), "after-paint",
                           G_CALLBACK (gtk_widget_show), late, G_CONNECT_SWAPPED);
  faults = test_ui_dup_access_faults ();
  g_assert_true (gtk_widget_get_mapped (late));
  test_ui_close_all ();
  return faults;
}

static void
test_tab_check_judges_late_controls (void)
{
  g_autofree char *faults = dup_faults_of_late_button (FALSE);

  g_assert_nonnull (strstr (faults, "Tab does not lead here"));
  assert_text (dup_faults_of_late_button (TRUE), "");
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  g_test_add_func ("/widgets/formats", test_formats);
  g_test_add_func ("/widgets/badges-and-toasts", test_badges_and_toasts);
  g_test_add_func ("/widgets/question-is-answered-once", test_question_is_answered_once);
  g_test_add_func ("/widgets/prompt-keeps-typing", test_prompt_keeps_typing);
  g_test_add_func ("/widgets/tab-check-judges-late-controls", test_tab_check_judges_late_controls);
  g_test_add_func ("/widgets/icons-exist", test_icons_exist);
  g_test_add_func ("/widgets/file-chooser", test_file_chooser);
  return test_ui_run ();
}
