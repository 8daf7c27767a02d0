#include "monitoring/kg-panel.h"

#include "editors/value/kg-value-view.h"
#include "widgets/kg-format.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-modifiers.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkBox *layout;
  GtkBox *start_box;
  GtkBox *end_box;
  GtkWidget *filter;
  GtkStack *states;
  AdwStatusPage *placeholder;
  KgTable *table;
  AdwBin *details;
  GtkTextView *details_text;
  GtkLabel *status;
  GtkLabel *count;

  KgDatabase *database;
  GPtrArray *buttons;
  GBytes *shown_details;
} KgPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (KgPanel, kg_panel, ADW_TYPE_BIN)

static KgPanelPrivate *
get_private (gpointer self)
{
  return kg_panel_get_instance_private (KG_PANEL (self));
}

KgDatabase *
kg_panel_get_database (gpointer self)
{
  return get_private (self)->database;
}

KgSession *
kg_panel_get_session (gpointer self)
{
  return kg_database_get_session (get_private (self)->database);
}

KgTable *
kg_panel_get_table (gpointer self)
{
  return get_private (self)->table;
}

void
kg_panel_add_start (gpointer self, GtkWidget *widget)
{
  gtk_box_append (get_private (self)->start_box, widget);
  gtk_widget_show (GTK_WIDGET (get_private (self)->start_box));
}

void
kg_panel_add_end (gpointer self, GtkWidget *widget)
{
  gtk_box_append (get_private (self)->end_box, widget);
}

void
kg_panel_add_bar (gpointer self, GtkWidget *bar, GtkPositionType side)
{
  KgPanelPrivate *priv = get_private (self);

  gtk_widget_add_css_class (bar, side == GTK_POS_TOP ? "watch-bar-top" : "watch-bar-bottom");
  gtk_box_insert_child_after (priv->layout, bar,
                              side == GTK_POS_TOP ? NULL : GTK_WIDGET (priv->states));
}

static KgButtonFlags
get_flags (gpointer button)
{
  return GPOINTER_TO_UINT (g_object_get_data (button, "flags"));
}

static void
update_buttons (KgPanel *self)
{
  KgPanelPrivate *priv = get_private (self);
  gboolean read_only = kg_session_get_read_only (kg_panel_get_session (self));

  for (guint i = 0; i < priv->buttons->len; i++)
    {
      GtkWidget *button = priv->buttons->pdata[i];
      gboolean is_locked = read_only && get_flags (button) & KG_BUTTON_WRITES;
      gboolean lacks_row =
          get_flags (button) & KG_BUTTON_NEEDS_ROW && kg_table_get_selected (priv->table) == NULL;

      gtk_widget_set_sensitive (button, !is_locked && !lacks_row);
      gtk_widget_set_tooltip_text (button, is_locked ? _ ("This connection is read-only") : NULL);
    }
}

GtkWidget *
kg_panel_new_button (gpointer self, const char *label, KgButtonFlags flags, KgPanelFunc clicked)
{
  GtkWidget *button = gtk_button_new_with_mnemonic (label);

  g_object_set_data (G_OBJECT (button), "flags", GUINT_TO_POINTER (flags));
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (clicked), self);
  g_ptr_array_add (get_private (self)->buttons, g_object_ref_sink (button));
  update_buttons (self);
  return button;
}

static void
activated_cb (KgPanel *self)
{
  GPtrArray *buttons = get_private (self)->buttons;

  for (guint i = 0; i < buttons->len; i++)
    if (get_flags (buttons->pdata[i]) & KG_BUTTON_ACTIVATES
        && gtk_widget_get_sensitive (buttons->pdata[i]))
      g_signal_emit_by_name (buttons->pdata[i], "clicked");
}

static void
update_details (KgPanel *self)
{
  KgPanelPrivate *priv = get_private (self);
  KgDetails details = KG_PANEL_GET_CLASS (self)->details;
  KgTableRow *row = kg_table_get_selected (priv->table);
  GBytes *data = row != NULL && details != KG_DETAILS_NONE ? row->data : NULL;
  g_autofree char *text = NULL;

  gtk_widget_set_visible (GTK_WIDGET (priv->details), data != NULL);
  if (data == NULL || (priv->shown_details != NULL && g_bytes_equal (data, priv->shown_details)))
    return;
  g_clear_pointer (&priv->shown_details, g_bytes_unref);
  priv->shown_details = g_bytes_ref (data);
  if (details == KG_DETAILS_VALUE)
    {
      kg_value_view_set_bytes (KG_VALUE_VIEW (adw_bin_get_child (priv->details)), data);
      return;
    }
  text = g_utf8_make_valid (g_bytes_get_size (data) > 0 ? g_bytes_get_data (data, NULL) : "",
                            g_bytes_get_size (data));
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (priv->details_text), text, -1);
}

static void
selection_changed_cb (KgPanel *self)
{
  if (get_private (self)->database == NULL)
    return;
  update_buttons (self);
  update_details (self);
}

void
kg_panel_rows_changed (gpointer self)
{
  KgPanelPrivate *priv = get_private (self);
  guint n_rows = kg_table_get_n_rows (priv->table), n_shown = kg_table_get_n_shown (priv->table);
  g_autofree char *rows = kg_format_count (n_rows), *shown = kg_format_count (n_shown);
  g_autofree char *count =
      n_shown < n_rows
          ? g_strdup_printf (ngettext ("%s of %s row", "%s of %s rows", n_rows), shown, rows)
          : g_strdup_printf (ngettext ("%s row", "%s rows", n_rows), rows);

  gtk_label_set_text (priv->count, n_rows > 0 ? count : "");
  gtk_stack_set_visible_child_name (priv->states, n_rows == 0    ? "placeholder"
                                                  : n_shown == 0 ? "no-match"
                                                                 : "table");
  update_details (self);
}

static void
filter_changed_cb (KgPanel *self, GtkEditable *entry)
{
  kg_table_set_filter (get_private (self)->table, gtk_editable_get_text (entry));
  kg_panel_rows_changed (self);
}

void
kg_panel_set_placeholder (gpointer self, const char *title, const char *text, GtkWidget *child)
{
  g_autofree char *markup = kg_format_markup (text);

  g_object_set (get_private (self)->placeholder, "icon-name", KG_PANEL_GET_CLASS (self)->icon_name,
                "title", title, "description", markup, "child", child, NULL);
}

void
kg_panel_show_refusal (gpointer self, const GError *error)
{
  kg_panel_set_placeholder (self,
                            g_error_matches (error, KG_ERROR, KG_ERROR_READ_ONLY)
                                ? _ ("Not Available While Read-Only")
                                : _ ("Not Allowed by This Server"),
                            error->message, NULL);
  adw_status_page_set_icon_name (get_private (self)->placeholder, "action-unavailable-symbolic");
  kg_table_clear (get_private (self)->table);
  kg_panel_rows_changed (self);
}

void
kg_panel_set_status (gpointer self, const char *text, gboolean is_error)
{
  GtkLabel *status = get_private (self)->status;
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  gtk_label_set_text (status, valid);
  gtk_widget_set_css_classes (GTK_WIDGET (status),
                              (const char *[]){ is_error ? "error" : "dim-label", NULL });
}

char *
kg_panel_format_time (gint64 time)
{
  g_autoptr (GDateTime) moment = g_date_time_new_from_unix_local (time / G_USEC_PER_SEC);

  if (moment == NULL)
    return g_strdup ("");
  return g_strdup_printf ("%02d:%02d:%02d.%03d", g_date_time_get_hour (moment),
                          g_date_time_get_minute (moment), g_date_time_get_second (moment),
                          (int) (time % G_USEC_PER_SEC / 1000));
}

static gboolean
focus_filter (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  return gtk_widget_grab_focus (get_private (widget)->filter);
}

static gboolean
kg_panel_grab_focus (GtkWidget *widget)
{
  return focus_filter (widget, NULL, NULL);
}

static void
kg_panel_dispose (GObject *object)
{
  KgPanelPrivate *priv = get_private (object);

  g_clear_object (&priv->database);
  g_clear_pointer (&priv->buttons, g_ptr_array_unref);
  g_clear_pointer (&priv->shown_details, g_bytes_unref);

  G_OBJECT_CLASS (kg_panel_parent_class)->dispose (object);
}

static void
kg_panel_class_init (KgPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_panel_dispose;
  kg_keyboard_set_grab_focus (klass, kg_panel_grab_focus);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_f, KG_PRIMARY_MASK, focus_filter, NULL);

  g_type_ensure (KG_TYPE_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-panel.ui");
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, layout);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, start_box);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, end_box);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, filter);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, states);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, placeholder);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, table);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, details);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, details_text);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, status);
  gtk_widget_class_bind_template_child_private (widget_class, KgPanel, count);
  gtk_widget_class_bind_template_callback (widget_class, filter_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, selection_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, activated_cb);
}

static void
kg_panel_init (KgPanel *self)
{
  get_private (self)->buttons = g_ptr_array_new_with_free_func (g_object_unref);
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
kg_panel_new (GType type, KgDatabase *database)
{
  KgPanel *self = g_object_new (type, NULL);
  KgPanelClass *klass = KG_PANEL_GET_CLASS (self);
  KgPanelPrivate *priv = get_private (self);

  priv->database = g_object_ref (database);
  kg_table_set_columns (priv->table, klass->columns);
  if (klass->details == KG_DETAILS_VALUE)
    {
      GtkWidget *view = kg_value_view_new ();

      kg_value_view_set_editable (KG_VALUE_VIEW (view), FALSE);
      gtk_widget_set_size_request (view, -1, 200);
      adw_bin_set_child (priv->details, view);
    }
  g_signal_connect_object (kg_database_get_session (database), "notify::read-only",
                           G_CALLBACK (update_buttons), self, G_CONNECT_SWAPPED);
  klass->set_up (self);
  return GTK_WIDGET (self);
}
