/* A panel whose rows are pushed by the server, the newest on top. It has Start, Pause and Clear,
 * listens while its tab is hidden, and stops when the tab is closed. */

#pragma once

#include "monitoring/kg-panel.h"

G_BEGIN_DECLS

#define KG_TYPE_FEED_PANEL (kg_feed_panel_get_type ())
G_DECLARE_DERIVABLE_TYPE (KgFeedPanel, kg_feed_panel, KG, FEED_PANEL, KgPanel)

struct _KgFeedPanelClass
{
  KgPanelClass parent_class;

  gboolean every_primary;
  const char *start_label;
  const char *idle_title, *idle_text;
  const char *waiting_text;

  /* The pipeline that starts the feed. */
  GPtrArray *(*subscribe) (gpointer self, GError **error);

  /* Fills in @row, or returns FALSE if the message makes none. */
  gboolean (*read) (gpointer self, const KgReply *message, KgTableRow *row);
};

/* Starts, or starts again. */
void kg_feed_panel_start (gpointer self);

/* The Start and Stop button, for the subclass to place. */
GtkWidget *kg_feed_panel_get_button (gpointer self);

G_END_DECLS
