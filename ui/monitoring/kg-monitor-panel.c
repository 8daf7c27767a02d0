#include "kg-label.h"
#include "kg-pushed.h"
#include "kg-reply-text.h"
#include "monitoring/kg-feed-panel.h"
#include "monitoring/kg-watch-panels.h"

#include <glib/gi18n.h>

enum
{
  COLUMN_TIME,
  COLUMN_DATABASE,
  COLUMN_CLIENT,
  COLUMN_COMMAND,
};

G_DECLARE_FINAL_TYPE (KgMonitorPanel, kg_monitor_panel, KG, MONITOR_PANEL, KgFeedPanel)

struct _KgMonitorPanel
{
  KgFeedPanel parent_instance;
};

G_DEFINE_FINAL_TYPE (KgMonitorPanel, kg_monitor_panel, KG_TYPE_FEED_PANEL)

static GPtrArray *
subscribe (gpointer self, GError **error)
{
  GPtrArray *requests = kg_pipeline_new ();

  g_ptr_array_add (requests, kg_request_new ("MONITOR", NULL));
  return requests;
}

static gboolean
read_line (gpointer self, const KgReply *message, KgTableRow *row)
{
  g_autoptr (KgRequest) request = NULL;
  KgMonitorLine line;

  if (!kg_monitor_line_read (message, &line)
      || (request = kg_request_parse (line.command, NULL)) == NULL)
    return FALSE;
  row->cells[COLUMN_TIME] = kg_panel_format_time (line.time);
  row->cells[COLUMN_DATABASE] = g_strdup_printf ("%d", line.database);
  row->numbers[COLUMN_DATABASE] = line.database;
  row->cells[COLUMN_CLIENT] = kg_label_new (line.client, line.client_size, KG_TABLE_CELL_LENGTH);
  kg_table_row_take_text (row, COLUMN_COMMAND, kg_command_to_text (request));
  return TRUE;
}

static void
kg_monitor_panel_set_up (KgPanel *self)
{
  KG_PANEL_CLASS (kg_monitor_panel_parent_class)->set_up (self);

  kg_panel_add_start (self, kg_feed_panel_get_button (self));
}

static void
kg_monitor_panel_class_init (KgMonitorPanelClass *klass)
{
  static const KgColumn columns[] = {
    { N_ ("Time"), 12 },
    { N_ ("DB"), 2, TRUE },
    { N_ ("Client"), 15 },
    { N_ ("Command") },
    { NULL },
  };
  KgPanelClass *panel_class = KG_PANEL_CLASS (klass);
  KgFeedPanelClass *feed_class = KG_FEED_PANEL_CLASS (klass);

  panel_class->columns = columns;
  panel_class->details = KG_DETAILS_TEXT;
  panel_class->icon_name = "view-reveal-symbolic";
  panel_class->set_up = kg_monitor_panel_set_up;
  feed_class->every_primary = TRUE;
  feed_class->start_label = N_ ("_Start");
  feed_class->idle_title = N_ ("Watch Every Command");
  feed_class->idle_text = N_ (
      "MONITOR shows what all clients send. It slows a busy server down, so stop it when you have seen enough.");
  feed_class->waiting_text = N_ ("Commands appear here as clients send them.");
  feed_class->subscribe = subscribe;
  feed_class->read = read_line;
}

static void
kg_monitor_panel_init (KgMonitorPanel *self)
{
}

GtkWidget *
kg_monitor_panel_new (KgDatabase *database)
{
  return kg_panel_new (kg_monitor_panel_get_type (), database);
}
