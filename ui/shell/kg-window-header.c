/* The header bar, which says whose data is on screen and whether it can be written. */

#include "shell/kg-window-private.h"

#include "widgets/kg-accessible.h"

#include <glib/gi18n.h>

static char *
dup_title (KgPlace *place)
{
  if (kg_place_get_instance (place) != NULL)
    return g_strdup (kg_instance_get_settings (kg_place_get_instance (place))->name);
  return kg_profile_dup_title (kg_place_get_profile (place));
}

static char *
dup_subtitle (KgProfile *profile, KgSession *session, const char *title)
{
  g_autofree char *address = kg_profile_dup_address (profile);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  KgTopology topology = session != NULL ? kg_session_get_topology (session) : KG_TOPOLOGY_SINGLE;
  g_auto (GStrv) parts = NULL;

  if (!g_str_equal (address, title))
    g_strv_builder_add (builder, address);
  if (topology != KG_TOPOLOGY_SINGLE)
    g_strv_builder_add (builder, topology == KG_TOPOLOGY_CLUSTER ? _ ("Cluster") : _ ("Sentinel"));
  if (session != NULL && kg_session_get_read_only (session))
    g_strv_builder_add (builder, _ ("Read-only"));
  parts = g_strv_builder_end (builder);
  return g_strjoinv (" · ", parts);
}

static void
update_title (KgWindow *self, KgProfile *profile, KgSession *session)
{
  g_autofree char *title = self->place != NULL ? dup_title (self->place) : NULL;
  g_autofree char *subtitle = profile != NULL ? dup_subtitle (profile, session, title) : NULL;
  g_autofree char *full = title != NULL ? g_strconcat (title, " — Keyglass", NULL) : NULL;

  adw_window_title_set_title (self->title, title != NULL ? title : "");
  adw_window_title_set_subtitle (self->title, subtitle != NULL ? subtitle : "");
  gtk_window_set_title (GTK_WINDOW (self), full != NULL ? full : "Keyglass");
}

static void
update_style (KgWindow *self, KgProfile *profile)
{
  gboolean is_production = profile != NULL && profile->production;
  g_autofree char *tint =
      g_strconcat ("tint-", kg_color_get_name (profile != NULL ? profile->color : 0), NULL);
  const char *classes[] = { "main-header", is_production ? "production" : tint,
                            self->place == NULL ? "flat" : NULL, NULL };

  gtk_widget_set_css_classes (self->header, classes);
  gtk_widget_set_visible (self->production_tag, is_production);
}

static void
update_lock (KgWindow *self, KgSession *session)
{
  gboolean is_locked = session != NULL && kg_session_get_read_only (session);
  const char *label = is_locked ? _ ("Allow Writes") : _ ("Make Read-Only");

  gtk_widget_set_visible (GTK_WIDGET (self->lock_button), session != NULL);
  gtk_button_set_icon_name (self->lock_button,
                            is_locked ? "changes-prevent-symbolic" : "changes-allow-symbolic");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->lock_button), label);
  kg_accessible_set_name (self->lock_button, label);
}

static void
fill_tools_menu (GtkMenuButton *button, gpointer user_data)
{
  KgSession *session = kg_workspace_get_session (kg_window_get_workspace (user_data));
  g_autoptr (GMenu) menu = g_menu_new ();

  for (const KgTool *tool = kg_tools; tool->id != NULL; tool++)
    if (kg_tool_suits (tool, session))
      {
        g_autofree char *action = g_strconcat ("win.tool::", tool->id, NULL);

        g_menu_append (menu, _ (tool->title), action);
      }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

void
kg_window_update_header (KgWindow *self)
{
  KgWorkspace *workspace = kg_window_get_workspace (self);
  KgProfile *profile = self->place != NULL ? kg_place_get_profile (self->place) : NULL;
  KgSession *session = workspace != NULL ? kg_workspace_get_session (workspace) : NULL;
  gboolean has_databases = session != NULL && profile != NULL
                           && kg_session_get_topology (session) != KG_TOPOLOGY_CLUSTER;

  update_title (self, profile, session);
  update_style (self, profile);
  update_lock (self, session);
  kg_database_picker_show (self->picker, profile,
                           has_databases ? kg_workspace_get_database (workspace) : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->tools_button), session != NULL);
  gtk_menu_button_set_create_popup_func (self->tools_button, fill_tools_menu, self, NULL);
}
