#include "shell/kg-tools.h"

#include "console/kg-console.h"
#include "monitoring/kg-overview.h"

#include <glib/gi18n.h>

static void
set_console_database (GtkWidget *tool, KgDatabase *database)
{
  kg_console_set_database (KG_CONSOLE (tool), database);
}

/* clang-format off */
const KgTool kg_tools[] = {
  { "overview", N_("Overview"), "kg-overview-symbolic", kg_overview_new, .is_pinned = TRUE },
  { "console", N_("Console"), "utilities-terminal-symbolic", kg_console_new, .is_pinned = TRUE,
    .set_database = set_console_database },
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
