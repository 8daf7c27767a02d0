#include "test-main.h"

#include "kg-private-file.h"
#include "shell/kg-preferences-window.h"
#include "test-node.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <locale.h>

static char *
dup_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "keyglass", "preferences.ini", NULL);
}

/* NULL removes the file. */
static void
store (const char *text)
{
  g_autofree char *path = dup_path ();

  g_unlink (path);
  g_assert_true (text == NULL || kg_private_file_write (path, text, NULL));
}

static GtkWidget *
show_window (void)
{
  GtkWidget *window =
      g_object_new (GTK_TYPE_APPLICATION_WINDOW, "child", gtk_label_new ("Sample"), NULL);

  kg_preferences_attach (GTK_APPLICATION_WINDOW (window));
  gtk_window_present (GTK_WINDOW (window));
  return window;
}

static void
choose (const char *title, guint position)
{
  GtkWidget *row = gtk_widget_get_ancestor (test_ui_wait_for (NULL, title), ADW_TYPE_COMBO_ROW);

  adw_combo_row_set_selected (ADW_COMBO_ROW (row), position);
}

static int
measure_sample (GtkWidget *window)
{
  int width;

  gtk_widget_measure (gtk_window_get_child (GTK_WINDOW (window)), GTK_ORIENTATION_HORIZONTAL, -1,
                      &width, NULL, NULL, NULL);
  return width;
}

static void
reset (void)
{
  test_ui_close_all ();
  store (NULL);
  show_window ();
  test_ui_close_all ();
}

static void
test_choices_apply_and_stay (void)
{
  GtkWidget *window = show_window ();
  int normal = measure_sample (window);

  gtk_widget_activate_action (window, "win.zoom", "i", 50);
  test_ui_wait_until (measure_sample (window) > normal * 3 / 2);
  gtk_widget_activate_action (window, "win.preferences", NULL);
  choose ("Style", 2);
  test_ui_close_all ();
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), ADW_COLOR_SCHEME_DEFAULT);

  window = show_window ();
  g_assert_true (adw_style_manager_get_dark (adw_style_manager_get_default ()));
  g_assert_cmpint (measure_sample (window), >, normal * 3 / 2);
  gtk_widget_activate_action (window, "win.zoom", "i", 0);
  test_ui_wait_until (measure_sample (window) == normal);
  reset ();
}

static void
test_font_name_stays_text (void)
{
  GtkWidget *label;
  const char *family;

  store ("[Preferences]\r\nversion=1\r\nzoom=big\r\nfont=宋体\"; } x {\r\n");
  label = test_ui_wait_for (show_window (), "Sample");
  family = pango_font_description_get_family (
      pango_context_get_font_description (gtk_widget_get_pango_context (label)));
  g_assert_true (g_str_has_prefix (family, "宋体\"; } x {"));
  reset ();
}

static void
test_newer_file_is_left_alone (void)
{
  const char *newer = "[Preferences]\nversion=2\nzoom=large\n";
  g_autofree char *path = dup_path ();
  g_autofree char *text = NULL;

  store (newer);
  gtk_widget_activate_action (show_window (), "win.zoom", "i", 1);
  test_ui_wait_for (NULL, "*written by a newer Keyglass*");
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, newer);
  reset ();
}

static void
assert_program_says (const char *environment, const char *words)
{
  g_autofree char *program = g_test_build_filename (G_TEST_BUILT, "..", "keyglass", NULL);
  g_autoptr (TestFolder) locales = test_folder_new ();
  /* From glibc 2.39 on, nothing is translated unless a locale has a name other than C. */
  g_autofree char *output =
      test_shell (locales,
                  "cp -r /usr/lib/locale/C.utf8 en_US.utf8 && "
                  "LOCPATH=$PWD %s timeout 60 '%s' --local --port 70000 2>&1 || true",
                  environment, program);

  g_assert_nonnull (strstr (output, words));
}

static void
test_language (void)
{
  gtk_widget_activate_action (show_window (), "win.preferences", NULL);
  choose ("Language", 2);
  assert_program_says ("LANGUAGE=en", "必须在");
  choose ("Language", 1);
  assert_program_says ("LANGUAGE=zh_CN", "must be from");
  reset ();
}

static void
test_palette_in_chinese (void)
{
  g_autofree char *catalogues = g_test_build_filename (G_TEST_BUILT, "..", "resources", "po", NULL);
  g_autofree char *domain = g_strdup (textdomain (NULL));
  g_autoptr (TestFolder) locales = test_folder_new ();
  g_autoptr (TestWindow) window = test_window_new ();

  g_free (test_shell (locales, "cp -r /usr/lib/locale/C.utf8 zh_CN.utf8"));
  g_setenv ("LOCPATH", locales, TRUE);
  g_unsetenv ("LANGUAGE");
  g_assert_nonnull (setlocale (LC_MESSAGES, "zh_CN.utf8"));
  g_unsetenv ("LOCPATH");
  bindtextdomain (GETTEXT_PACKAGE, catalogues);
  textdomain (GETTEXT_PACKAGE);
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.palette", NULL);
  textdomain (domain);
  setlocale (LC_MESSAGES, "C.UTF-8");

  for (const char *const *words = (const char *[]){ "rdb 打开", "open rdb", NULL }; *words; words++)
    {
      test_ui_type (NULL, "命令、服务器或键名", *words);
      g_assert_nonnull (test_ui_find (NULL, "打开 RDB 文件"));
      g_assert_null (test_ui_find (NULL, "首选项"));
    }
}

void
add_preferences_tests (void)
{
  g_test_add_func ("/preferences/choices-apply-and-stay", test_choices_apply_and_stay);
  g_test_add_func ("/preferences/font-name-stays-text", test_font_name_stays_text);
  g_test_add_func ("/preferences/newer-file-is-left-alone", test_newer_file_is_left_alone);
  g_test_add_func ("/preferences/palette-in-chinese", test_palette_in_chinese);
  g_test_add_func ("/preferences/language", test_language);
}
