#include "shell/kg-palette.h"

#include "shell/kg-commands.h"
#include "shell/kg-tools.h"
#include "widgets/kg-accessible.h"

#include <adwaita.h>
#include <glib/gi18n.h>

typedef struct
{
  GtkWindow *window;
  GtkEditable *entry;
  GtkListBox *rows;
  GtkAdjustment *adjustment;
  GtkListBoxRow *key_row; /* The last one, which takes the text as a key's name; may be NULL. */
} Palette;

static GtkListBoxRow *
add_row (Palette *self, const char *title, const char *note, const char *action, GVariant *target)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  GObject *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "focusable", FALSE, NULL);

  gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "hexpand", TRUE,
                                     "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "label", note, "css-classes",
                                     (const char *[]){ "dim-label", "caption", NULL }, NULL));
  g_object_set_data_full (row, "kg-words", g_utf8_casefold (title, -1), g_free);
  g_object_set_data_full (row, "kg-action", g_strdup (action), g_free);
  if (target != NULL)
    g_object_set_data_full (row, "kg-target", g_variant_ref_sink (target),
                            (GDestroyNotify) g_variant_unref);
  gtk_list_box_append (self->rows, GTK_WIDGET (row));
  return GTK_LIST_BOX_ROW (row);
}

/* The English title finds it too: the manual uses that, and it needs no input method. */
static void
add_translated_row (Palette *self,
                    const char *english,
                    const char *note,
                    const char *action,
                    GVariant *target)
{
  GObject *row = G_OBJECT (add_row (self, _ (english), note, action, target));
  g_autofree char *words = g_strjoin (" ", _ (english), english, NULL);

  g_object_set_data_full (row, "kg-words", g_utf8_casefold (words, -1), g_free);
}

static void
add_commands (Palette *self, GActionGroup *actions)
{
  for (const KgCommand *command = kg_commands; command->title != NULL; command++)
    {
      g_autoptr (GVariant) target = NULL;
      g_autofree char *name = NULL;
      g_autofree char *keys = NULL;
      GdkModifierType modifiers;
      guint key;

      if (command->action == NULL
          || !g_action_parse_detailed_name (command->action, &name, &target, NULL)
          || g_str_equal (name, "win.palette") || g_str_equal (name, "win.tool")
          || !g_action_group_get_action_enabled (actions, name + strlen ("win.")))
        continue;
      if (command->accelerator != NULL
          && gtk_accelerator_parse (command->accelerator, &key, &modifiers))
        keys = gtk_accelerator_get_label (key, modifiers);
      add_translated_row (self, command->title, keys, name, target);
    }
}

static void
add_servers (Palette *self, KgProfileStore *profiles, KgInstanceStore *instances)
{
  KgInstance *instance;

  for (guint i = 0; (instance = kg_instance_store_get (instances, i)) != NULL; i++)
    add_row (self, kg_instance_get_settings (instance)->name, _ ("Local server"),
             "win.show-instance", g_variant_new_string (kg_instance_get_id (instance)));
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (profiles)); i++)
    {
      g_autoptr (KgProfile) profile = g_list_model_get_item (G_LIST_MODEL (profiles), i);
      g_autofree char *title = kg_profile_dup_title (profile);

      add_row (self, title, profile->production ? _ ("Production") : _ ("Connection"),
               "win.show-connection", g_variant_new_string (profile->id));
    }
}

static gboolean
has_words (const char *title, GStrv words)
{
  for (; *words != NULL; words++)
    if (strstr (title, *words) == NULL)
      return FALSE;
  return TRUE;
}

/* Selects the next visible row from @index on, going by @step. */
static void
select_from (Palette *self, int index, int step)
{
  GtkListBoxRow *row;
  graphene_rect_t bounds;

  while ((row = gtk_list_box_get_row_at_index (self->rows, index)) != NULL
         && !gtk_widget_get_visible (GTK_WIDGET (row)))
    index += step;
  if (row == NULL)
    return;
  gtk_list_box_select_row (self->rows, row);
  if (gtk_widget_compute_bounds (GTK_WIDGET (row), GTK_WIDGET (self->rows), &bounds))
    gtk_adjustment_clamp_page (self->adjustment, bounds.origin.y,
                               bounds.origin.y + bounds.size.height + 12);
}

static void
changed_cb (Palette *self)
{
  const char *text = gtk_editable_get_text (self->entry);
  g_autofree char *folded = g_utf8_casefold (text, -1);
  g_auto (GStrv) words = g_strsplit (folded, " ", -1);
  GtkListBoxRow *row;

  gtk_list_box_unselect_all (self->rows);
  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->rows, i)) != NULL; i++)
    gtk_widget_set_visible (
        GTK_WIDGET (row), row == self->key_row
                              ? text[0] != '\0'
                              : has_words (g_object_get_data (G_OBJECT (row), "kg-words"), words));
  select_from (self, 0, 1);
  gtk_adjustment_set_value (self->adjustment, 0);
}

static void
run_row (Palette *self, GtkListBoxRow *row)
{
  GtkWidget *parent = GTK_WIDGET (gtk_window_get_transient_for (self->window));
  g_autofree char *action = g_object_steal_data (G_OBJECT (row), "kg-action");
  g_autoptr (GVariant) target =
      row == self->key_row
          ? g_variant_ref_sink (g_variant_new_string (gtk_editable_get_text (self->entry)))
          : g_object_steal_data (G_OBJECT (row), "kg-target");

  gtk_window_destroy (self->window);
  gtk_widget_activate_action_variant (parent, action, target);
}

static void
activated_cb (Palette *self)
{
  if (gtk_list_box_get_selected_row (self->rows) != NULL)
    run_row (self, gtk_list_box_get_selected_row (self->rows));
}

static gboolean
key_pressed_cb (Palette *self, guint key)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->rows);
  int step = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);

  if (step != 0 && row != NULL)
    select_from (self, gtk_list_box_row_get_index (row) + step, step);
  return step != 0;
}

static Palette *
palette_new (GtkWindow *parent)
{
  Palette *self = g_new0 (Palette, 1);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkScrolledWindow *scroller;

  self->entry = g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text",
                              _ ("Command, server or key name"), NULL);
  kg_accessible_set_name (self->entry, _ ("Command, server or key name"));
  self->rows = GTK_LIST_BOX (gtk_list_box_new ());
  gtk_widget_add_css_class (GTK_WIDGET (self->rows), "navigation-sidebar");
  scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->rows, "vexpand", TRUE,
                           "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
  self->adjustment = gtk_scrolled_window_get_vadjustment (scroller);
  gtk_box_append (box, GTK_WIDGET (self->entry));
  gtk_box_append (box, GTK_WIDGET (scroller));
  self->window = g_object_new (ADW_TYPE_WINDOW, "title", _ ("Command Palette"), "content", box,
                               "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE,
                               "default-width", 520, "default-height", 400, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->window), "palette");
  g_object_set_data_full (G_OBJECT (self->window), "kg-palette", self, g_free);

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self->entry), keys);
  g_object_connect (self->entry, "swapped-signal::changed", changed_cb, self,
                    "swapped-signal::activate", activated_cb, self, "swapped-signal::stop-search",
                    gtk_window_destroy, self->window, NULL);
  g_signal_connect_swapped (self->rows, "row-activated", G_CALLBACK (run_row), self);
  return self;
}

void
kg_palette_present (GtkWindow *window,
                    KgProfileStore *profiles,
                    KgInstanceStore *instances,
                    KgSession *session)
{
  Palette *self = palette_new (window);

  for (const KgTool *tool = kg_tools; session != NULL && tool->id != NULL; tool++)
    if (kg_tool_suits (tool, session))
      add_translated_row (self, tool->title, _ ("Tool"), "win.tool",
                          g_variant_new_string (tool->id));
  add_servers (self, profiles, instances);
  add_commands (self, G_ACTION_GROUP (window));
  if (session != NULL)
    self->key_row = add_row (self, _ ("Open the Key of This Name"), NULL, "win.open-key", NULL);
  changed_cb (self);
  gtk_window_present (self->window);
}
