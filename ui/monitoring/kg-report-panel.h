/* A panel whose rows come from one command to one server, sent again while it is on screen. */

#pragma once

#include "monitoring/kg-panel.h"

G_BEGIN_DECLS

#define KG_TYPE_REPORT_PANEL (kg_report_panel_get_type ())
G_DECLARE_DERIVABLE_TYPE (KgReportPanel, kg_report_panel, KG, REPORT_PANEL, KgPanel)

struct _KgReportPanelClass
{
  KgPanelClass parent_class;

  const char *command;
  guint interval; /* seconds */
  const char *empty_title, *empty_text;

  /* Adds the rows that @reply gives. It runs on a worker. */
  void (*read) (const KgReply *reply, GPtrArray *rows);
};

void kg_report_panel_refresh (gpointer self);

/* The server that the user chose. */
const char *kg_report_panel_get_address (gpointer self);

G_END_DECLS
