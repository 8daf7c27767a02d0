#include "shell/kg-window-private.h"

#include "connections/kg-connection-dialog.h"
#include "connections/kg-profile-transfer.h"
#include "shell/kg-commands.h"
#include "shell/kg-palette.h"
#include "shell/kg-preferences-window.h"
#include "widgets/kg-dialogs.h"

#include <glib/gi18n.h>

static KgTabs *
tabs_of (gpointer self)
{
  return kg_workspace_get_tabs (kg_window_get_workspace (self));
}

static KgBrowser *
browser_of (gpointer self)
{
  return kg_workspace_get_browser (kg_window_get_workspace (self));
}

static void
add_connection_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  KgConnectionDialog *dialog =
      kg_connection_dialog_present (self, KG_WINDOW (self)->profiles, NULL);

  g_signal_connect_object (dialog, "saved", G_CALLBACK (kg_window_show_profile), self,
                           G_CONNECT_SWAPPED);
}

static void
import_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_profile_transfer_import (self, KG_WINDOW (self)->profiles);
}

static void
export_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_profile_transfer_export (self, KG_WINDOW (self)->profiles);
}

static void
sidebar_cb (GSimpleAction *action, GVariant *state, gpointer self)
{
  g_simple_action_set_state (action, state);
  gtk_widget_set_visible (KG_WINDOW (self)->sidebar, g_variant_get_boolean (state));
}

static void
palette_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  KgWindow *self = user_data;
  KgWorkspace *workspace = kg_window_get_workspace (self);

  kg_palette_present (GTK_WINDOW (self), self->profiles, self->instances,
                      workspace != NULL ? kg_workspace_get_session (workspace) : NULL);
}

static void
shortcuts_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_commands_present_shortcuts (self);
}

static void
about_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_show_about (self);
}

static void
quit_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_window_quit (self);
}

static void
show_connection_cb (GSimpleAction *action, GVariant *id, gpointer self)
{
  KgProfile *profile =
      kg_profile_store_lookup (KG_WINDOW (self)->profiles, g_variant_get_string (id, NULL));

  if (profile != NULL)
    kg_window_show_profile (self, profile);
}

static void
database_cb (GSimpleAction *action, GVariant *number, gpointer self)
{
  kg_workspace_select_database (kg_window_get_workspace (self), g_variant_get_int32 (number));
  kg_window_update_header (self);
}

static void
choose_database_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (gtk_widget_get_visible (GTK_WIDGET (KG_WINDOW (self)->picker)))
    kg_database_picker_popup (KG_WINDOW (self)->picker);
}

static void
unlock_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (KgSession) session = user_data;

  if (answer == KG_ANSWER_ACCEPT)
    kg_session_set_read_only (session, FALSE);
}

static void
lock_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  KgSession *session = kg_workspace_get_session (kg_window_get_workspace (self));
  g_autofree char *title = kg_profile_dup_title (kg_session_get_profile (session));
  g_autofree char *body = g_strdup_printf (
      _ ("“%s” is a production connection. Writes stay allowed until you lock or close it."),
      title);

  if (kg_session_get_read_only (session) && kg_session_get_profile (session)->production)
    kg_ask (self,
            &(KgQuestion){ .heading = _ ("Allow Writes to Production?"),
                           .body = body,
                           .accept = _ ("_Unlock"),
                           .destructive = TRUE },
            unlock_answered_cb, g_object_ref (session));
  else
    kg_session_set_read_only (session, !kg_session_get_read_only (session));
}

static void
tool_cb (GSimpleAction *action, GVariant *id, gpointer self)
{
  const KgTool *tool = kg_tool_find (g_variant_get_string (id, NULL));

  if (tool != NULL)
    kg_tabs_open_tool (tabs_of (self), tool);
}

static void
close_tab_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_tabs_close_selected (tabs_of (self));
}

static void
save_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_tabs_activate_key_action (tabs_of (self), "key.save");
}

static void
refresh_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_workspace_reload (kg_window_get_workspace (self));
}

static void
find_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_browser_focus_filter (browser_of (self));
}

static void
keys_cb (GSimpleAction *action, GVariant *name, gpointer self)
{
  g_autofree char *full_name = g_strconcat ("browser.", g_variant_get_string (name, NULL), NULL);

  gtk_widget_activate_action (GTK_WIDGET (browser_of (self)), full_name, NULL);
}

static void
open_key_cb (GSimpleAction *action, GVariant *name, gpointer self)
{
  kg_window_open_named_key (self, g_variant_get_string (name, NULL));
}

static void
disconnect_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_place_leave (KG_WINDOW (self)->place, kg_window_remove_place);
}

static const GActionEntry window_entries[] = {
  { "add-connection", add_connection_cb },
  { "import-connections", import_cb },
  { "export-connections", export_cb },
  { "show-connection", show_connection_cb, "s" },
  { "sidebar", NULL, NULL, "true", sidebar_cb },
  { "palette", palette_cb },
  { "shortcuts", shortcuts_cb },
  { "about", about_cb },
  { "quit", quit_cb },
};

/* These need a workspace. */
static const GActionEntry workspace_entries[] = {
  { "database", database_cb, "i" },
  { "choose-database", choose_database_cb },
  { "lock", lock_cb },
  { "tool", tool_cb, "s" },
  { "close-tab", close_tab_cb },
  { "save", save_cb },
  { "refresh", refresh_cb },
  { "find", find_cb },
  { "keys", keys_cb, "s" },
  { "open-key", open_key_cb, "s" },
  { "disconnect", disconnect_cb },
};

static void
set_enabled (KgWindow *self, const char *name, gboolean is_enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name)), is_enabled);
}

void
kg_window_update_actions (KgWindow *self)
{
  KgInstance *instance = self->place != NULL ? kg_place_get_instance (self->place) : NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (workspace_entries); i++)
    set_enabled (self, workspace_entries[i].name, kg_window_get_workspace (self) != NULL);
  if (instance != NULL)
    set_enabled (self, "disconnect", FALSE);

  /* Changes to the copy of a file would be lost without a word. */
  if (instance != NULL && kg_instance_get_snapshot (instance) != NULL)
    set_enabled (self, "lock", FALSE);
}

void
kg_window_add_actions (KgWindow *self)
{
  kg_preferences_attach (GTK_APPLICATION_WINDOW (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), window_entries,
                                   G_N_ELEMENTS (window_entries), self);
  g_action_map_add_action_entries (G_ACTION_MAP (self), workspace_entries,
                                   G_N_ELEMENTS (workspace_entries), self);
}
