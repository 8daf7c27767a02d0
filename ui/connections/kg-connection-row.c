#include "connections/kg-connection-row.h"

#include "widgets/kg-accessible.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

struct _KgConnectionRow
{
  GtkListBoxRow parent_instance;

  GtkWidget *dot;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkWidget *production_tag;
  GtkWidget *lock;
  GtkMenuButton *menu_button;

  KgProfile *profile;
};

G_DEFINE_FINAL_TYPE (KgConnectionRow, kg_connection_row, GTK_TYPE_LIST_BOX_ROW)

char *
kg_connection_describe (KgProfile *profile)
{
  g_autofree char *address = kg_profile_dup_address (profile);
  GString *text = g_string_new (NULL);

  if (profile->sentinel_master != NULL)
    g_string_append_printf (text, "%s @ ", profile->sentinel_master);
  g_string_append (text, address);
  if (profile->database != 0)
    g_string_append_printf (text, "/%d", profile->database);
  if (profile->ssh_host != NULL)
    g_string_append_printf (text, _ (" via %s"), profile->ssh_host);
  return g_string_free (text, FALSE);
}

static void
show_state (KgConnectionRow *self, GParamSpec *property, KgSession *session)
{
  KgSessionState state = session != NULL ? kg_session_get_state (session) : KG_SESSION_CLOSED;
  g_autofree char *color =
      g_strconcat ("profile-color-", kg_color_get_name (self->profile->color), NULL);
  const char *style = state == KG_SESSION_CONNECTED ? "connected"
                      : state == KG_SESSION_CLOSED  ? NULL
                                                    : "reconnecting";
  const char *name = state == KG_SESSION_CONNECTED ? _ ("Connected")
                     : state == KG_SESSION_CLOSED  ? _ ("Not connected")
                                                   : _ ("Reconnecting");

  gtk_widget_set_css_classes (self->dot, (const char *[]){ "connection-dot", color, style, NULL });
  gtk_widget_set_tooltip_text (self->dot, name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, name,
                                  -1);
  gtk_widget_set_visible (self->lock, session != NULL
                                          ? kg_session_get_read_only (session)
                                          : self->profile->read_only || self->profile->production);
}

static void
show_menu_cb (KgConnectionRow *self)
{
  gtk_menu_button_popup (self->menu_button);
}

static gboolean
menu_key_cb (GtkWidget *widget, GVariant *argument, gpointer unused)
{
  show_menu_cb (KG_CONNECTION_ROW (widget));
  return TRUE;
}

static GdkContentProvider *
prepare_drag_cb (KgConnectionRow *self, double x, double y, GtkDragSource *source)
{
  g_autoptr (GdkPaintable) icon = gtk_widget_paintable_new (GTK_WIDGET (self));

  gtk_drag_source_set_icon (source, icon, x, y);
  return gdk_content_provider_new_typed (KG_TYPE_PROFILE, self->profile);
}

static gboolean
drop_cb (KgConnectionRow *self, const GValue *value)
{
  KgProfile *dragged = g_value_get_object (value);

  return gtk_widget_activate_action (GTK_WIDGET (self), "connection.move", "(ss)", dragged->id,
                                     self->profile->id);
}

static void
kg_connection_row_dispose (GObject *object)
{
  g_clear_object (&KG_CONNECTION_ROW (object)->profile);

  G_OBJECT_CLASS (kg_connection_row_parent_class)->dispose (object);
}

static void
kg_connection_row_class_init (KgConnectionRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_connection_row_dispose;
  kg_keyboard_bind_menu (widget_class, menu_key_cb);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/kg-connection-row.ui");
  gtk_widget_class_bind_template_child (widget_class, KgConnectionRow, dot);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionRow, title);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionRow, subtitle);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionRow, production_tag);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionRow, lock);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionRow, menu_button);
  gtk_widget_class_bind_template_callback (widget_class, show_menu_cb);
  gtk_widget_class_bind_template_callback (widget_class, prepare_drag_cb);
}

static void
kg_connection_row_init (KgConnectionRow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (KG_TYPE_PROFILE, GDK_ACTION_MOVE);

  gtk_widget_init_template (GTK_WIDGET (self));
  kg_accessible_set_keys (self, "Shift+F10");
  g_signal_connect_swapped (target, "drop", G_CALLBACK (drop_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));
}

/* A popover is costly, and most rows' menus are never opened. */
static void
create_menu (GtkMenuButton *button, gpointer menu)
{
  if (gtk_menu_button_get_menu_model (button) == NULL)
    gtk_menu_button_set_menu_model (button, menu);
}

GtkWidget *
kg_connection_row_new (KgProfile *profile, KgSession *session, GMenuModel *menu)
{
  KgConnectionRow *self = g_object_new (KG_TYPE_CONNECTION_ROW, NULL);
  g_autofree char *title = kg_profile_dup_title (profile);
  g_autofree char *subtitle = kg_connection_describe (profile);

  self->profile = g_object_ref (profile);
  gtk_label_set_text (self->title, title);
  gtk_label_set_text (self->subtitle, subtitle);
  gtk_widget_set_visible (GTK_WIDGET (self->subtitle), !g_str_equal (title, subtitle));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->subtitle), subtitle);
  gtk_widget_set_visible (self->production_tag, profile->production);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  gtk_menu_button_set_create_popup_func (self->menu_button, create_menu, g_object_ref (menu),
                                         g_object_unref);
  if (session != NULL)
    g_signal_connect_object (session, "notify", G_CALLBACK (show_state), self, G_CONNECT_SWAPPED);
  show_state (self, NULL, session);
  return GTK_WIDGET (self);
}

KgProfile *
kg_connection_row_get_profile (KgConnectionRow *self)
{
  return self->profile;
}
