#include "shell/kg-preferences-window.h"

#include "widgets/kg-accessible.h"

#include <adwaita.h>
#include <glib/gi18n.h>

/* A row that chooses the value of one text property. */
typedef struct
{
  KgPreferences *preferences;
  const char *property;
  GStrv values;
} Choice;

static void
free_choice (gpointer data, GClosure *closure)
{
  Choice *choice = data;

  g_object_unref (choice->preferences);
  g_strfreev (choice->values);
  g_free (choice);
}

static void
chosen_cb (AdwComboRow *row, GParamSpec *spec, Choice *choice)
{
  guint selected = adw_combo_row_get_selected (row);

  if (selected < g_strv_length (choice->values))
    g_object_set (choice->preferences, choice->property, choice->values[selected], NULL);
}

static GtkWidget *
new_choice_row (KgPreferences *preferences,
                const char *property,
                const char *title,
                const char *const *values,
                const char *const *labels)
{
  g_autoptr (GtkStringList) model = gtk_string_list_new (labels);
  GtkWidget *row = g_object_new (ADW_TYPE_COMBO_ROW, "title", title, "model", model, NULL);
  Choice *choice = g_new (Choice, 1);
  g_autofree char *current = NULL;

  *choice = (Choice){ g_object_ref (preferences), property, g_strdupv ((GStrv) values) };
  g_object_get (preferences, property, &current, NULL);
  for (guint i = 0; values[i] != NULL; i++)
    if (g_str_equal (values[i], current))
      adw_combo_row_set_selected (ADW_COMBO_ROW (row), i);
  g_signal_connect_data (row, "notify::selected", G_CALLBACK (chosen_cb), choice, free_choice, 0);
  return row;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return g_utf8_collate (*(const char *const *) a, *(const char *const *) b);
}

static GtkWidget *
new_font_row (KgPreferences *preferences,
              const char *property,
              const char *title,
              gboolean only_monospace)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  g_autofree PangoFontFamily **families = NULL;
  g_autofree const char **labels = NULL;
  int n_families;

  pango_font_map_list_families (pango_cairo_font_map_get_default (), &families, &n_families);
  for (int i = 0; i < n_families; i++)
    if (!only_monospace || pango_font_family_is_monospace (families[i]))
      g_ptr_array_add (values, (char *) pango_font_family_get_name (families[i]));
  g_ptr_array_sort (values, compare_names);
  g_ptr_array_insert (values, 0, (char *) "");
  labels = g_memdup2 (values->pdata, (values->len + 1) * sizeof (char *));
  labels[0] = _ ("System Default");
  return new_choice_row (preferences, property, title, (const char *const *) values->pdata, labels);
}

static GtkWidget *
new_zoom_row (KgPreferences *preferences)
{
  GtkWidget *spin = gtk_spin_button_new_with_range (KG_ZOOM_MIN, KG_ZOOM_MAX, KG_ZOOM_STEP);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", _ ("Zoom in Percent"), NULL);

  gtk_widget_set_valign (spin, GTK_ALIGN_CENTER);
  gtk_spin_button_set_update_policy (GTK_SPIN_BUTTON (spin), GTK_UPDATE_IF_VALID);
  kg_accessible_set_name (spin, _ ("Zoom"));
  g_object_bind_property (preferences, "zoom", spin, "value",
                          G_BINDING_SYNC_CREATE | G_BINDING_BIDIRECTIONAL);
  adw_action_row_add_suffix (row, spin);
  adw_action_row_set_activatable_widget (row, spin);
  return GTK_WIDGET (row);
}

static AdwPreferencesGroup *
new_language_group (KgPreferences *preferences)
{
  const char *const values[] = { "", "en", "zh_CN", NULL };
  /* Each is in its own language, for someone who cannot read the present one. */
  const char *const labels[] = { _ ("System Default"), "English", "简体中文（机器翻译）", NULL };
  AdwPreferencesGroup *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, NULL);
  GtkWidget *row = new_choice_row (preferences, "language", _ ("Language"), values, labels);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (row), _ ("Applies when Keyglass next starts"));
  adw_preferences_group_add (group, row);
  return group;
}

static AdwPreferencesGroup *
new_looks_group (KgPreferences *preferences)
{
  const char *const values[] = { "system", "light", "dark", NULL };
  const char *const labels[] = { _ ("System Default"), _ ("Light"), _ ("Dark"), NULL };
  AdwPreferencesGroup *group =
      g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", _ ("Appearance"), NULL);

  adw_preferences_group_add (group,
                             new_choice_row (preferences, "style", _ ("Style"), values, labels));
  adw_preferences_group_add (group, new_font_row (preferences, "font", _ ("Font"), FALSE));
  adw_preferences_group_add (
      group, new_font_row (preferences, "data-font", _ ("Font for Values and the Console"), TRUE));
  adw_preferences_group_add (group, new_zoom_row (preferences));
  return group;
}

void
kg_preferences_window_present (GtkWindow *parent, KgPreferences *preferences)
{
  AdwPreferencesPage *page = g_object_new (ADW_TYPE_PREFERENCES_PAGE, NULL);
  AdwPreferencesWindow *window =
      g_object_new (ADW_TYPE_PREFERENCES_WINDOW, "title", _ ("Preferences"), "transient-for",
                    parent, "modal", TRUE, "destroy-with-parent", TRUE, "search-enabled", FALSE,
                    "default-width", 560, "default-height", 480, NULL);

  adw_preferences_page_add (page, new_language_group (preferences));
  adw_preferences_page_add (page, new_looks_group (preferences));
  adw_preferences_window_add (window, page);
  gtk_window_present (GTK_WINDOW (window));
}
