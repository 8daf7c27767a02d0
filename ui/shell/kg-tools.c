#include "shell/kg-tools.h"

#include "console/kg-console.h"
#include "console/kg-lua-editor.h"
#include "monitoring/kg-doctor.h"
#include "monitoring/kg-overview.h"
#include "monitoring/kg-rehearsal.h"
#include "monitoring/kg-topology-page.h"
#include "monitoring/kg-watch-panels.h"

#include <glib/gi18n.h>

static void
set_console_database (GtkWidget *tool, KgDatabase *database)
{
  kg_console_set_database (KG_CONSOLE (tool), database);
}

static void
set_lua_database (GtkWidget *tool, KgDatabase *database)
{
  kg_lua_editor_set_database (KG_LUA_EDITOR (tool), database);
}

static void
set_doctor_database (GtkWidget *tool, KgDatabase *database)
{
  kg_doctor_set_database (KG_DOCTOR (tool), database);
}

/* clang-format off */
const KgTool kg_tools[] = {
  { "overview", N_("Overview"), "kg-overview-symbolic", kg_overview_new, .is_pinned = TRUE },
  { "console", N_("Console"), "utilities-terminal-symbolic", kg_console_new, .is_pinned = TRUE,
    .set_database = set_console_database },
  { "topology", N_("Topology"), "network-server-symbolic", kg_topology_page_new,
    .suits = kg_topology_page_suits },
  { "doctor", N_("Cache Doctor"), "kg-doctor-symbolic", kg_doctor_new,
    .set_database = set_doctor_database },
  { "rehearsal", N_("Rehearsal"), "media-seek-forward-symbolic", kg_rehearsal_new,
    .suits = kg_rehearsal_suits },
  { "lua", N_("Lua Editor"), "text-x-generic-symbolic", kg_lua_editor_new,
    .set_database = set_lua_database },
  { "pubsub", N_("Pub/Sub"), "network-transmit-receive-symbolic", kg_pubsub_panel_new },
  { "events", N_("Keyspace Events"), "preferences-system-notifications-symbolic",
    kg_key_events_panel_new, .listens_at_once = TRUE },
  { "monitor", N_("Monitor"), "view-reveal-symbolic", kg_monitor_panel_new },
  { "slow-log", N_("Slow Log"), "alarm-symbolic", kg_slow_log_panel_new },
  { "clients", N_("Clients"), "network-workgroup-symbolic", kg_clients_panel_new },
  { "config", N_("Configuration"), "emblem-system-symbolic", kg_config_panel_new },
  { "users", N_("Users"), "system-users-symbolic", kg_users_panel_new },
  { "sent", N_("Sent Commands"), "document-send-symbolic", kg_sent_panel_new },
  { NULL },
};
/* clang-format on */

const KgTool *
kg_tool_find (const char *id)
{
  for (const KgTool *tool = kg_tools; tool->id != NULL; tool++)
    if (g_str_equal (tool->id, id))
      return tool;
  return NULL;
}

gboolean
kg_tool_suits (const KgTool *tool, KgSession *session)
{
  return tool->suits == NULL || tool->suits (session);
}
