#include "kg-label.h"
#include "kg-reply-text.h"
#include "monitoring/kg-report-panel.h"
#include "monitoring/kg-server-change.h"
#include "monitoring/kg-watch-panels.h"

#include <glib/gi18n.h>

enum
{
  COLUMN_ID,
  COLUMN_TIME,
  COLUMN_DURATION,
  COLUMN_COMMAND,
  COLUMN_CLIENT,
};

G_DECLARE_FINAL_TYPE (KgSlowLogPanel, kg_slow_log_panel, KG, SLOW_LOG_PANEL, KgReportPanel)

struct _KgSlowLogPanel
{
  KgReportPanel parent_instance;
};

G_DEFINE_FINAL_TYPE (KgSlowLogPanel, kg_slow_log_panel, KG_TYPE_REPORT_PANEL)

static char *
format_duration (gint64 microseconds)
{
  if (microseconds < 1000)
    return g_strdup_printf (_ ("%d µs"), (int) microseconds);
  if (microseconds < G_USEC_PER_SEC)
    return g_strdup_printf (_ ("%.1f ms"), microseconds / 1e3);
  return g_strdup_printf (_ ("%.2f s"), microseconds / 1e6);
}

static char *
format_command (const KgReply *words)
{
  g_autoptr (KgRequest) request = kg_request_new ("", NULL);

  for (gsize i = 0; i < kg_reply_get_length (words); i++)
    {
      gsize size;
      const char *word = kg_reply_get_data (kg_reply_get_element (words, i), &size);

      kg_request_add_data (request, word, size);
    }
  return kg_command_to_text (request);
}

static void
read_entry (const KgReply *entry, KgTableRow *row)
{
  gint64 id = kg_reply_get_integer (kg_reply_get_element (entry, 0));
  gint64 seconds = kg_reply_get_integer (kg_reply_get_element (entry, 1));
  gint64 duration = kg_reply_get_integer (kg_reply_get_element (entry, 2));
  const char *address = kg_reply_get_data (kg_reply_get_element (entry, 4), NULL);
  const char *name = kg_reply_get_data (kg_reply_get_element (entry, 5), NULL);
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (seconds);
  g_autofree char *client = g_strjoin (*name != '\0' ? " " : "", name, address, NULL);

  row->numbers[COLUMN_ID] = id;
  row->numbers[COLUMN_DURATION] = duration;
  row->cells[COLUMN_ID] = g_strdup_printf ("%" G_GINT64_FORMAT, id);
  row->cells[COLUMN_TIME] = time != NULL ? g_date_time_format (time, "%m-%d %T") : NULL;
  row->cells[COLUMN_DURATION] = format_duration (duration);
  row->cells[COLUMN_CLIENT] = kg_label_new (client, strlen (client), KG_TABLE_CELL_LENGTH);
  kg_table_row_take_text (row, COLUMN_COMMAND, format_command (kg_reply_get_element (entry, 3)));
}

static void
read_entries (const KgReply *reply, GPtrArray *rows)
{
  for (gsize i = 0; i < kg_reply_get_length (reply); i++)
    read_entry (kg_reply_get_element (reply, i), kg_table_rows_add (rows));
}

static void
reset_clicked_cb (gpointer self)
{
  KgServerChange change = {
    .heading = _ ("Clear the Slow Log?"),
    .body = _ ("The server forgets these entries, for everyone who reads them."),
    .verb = _ ("C_lear"),
    .destructive = TRUE,
    .address = kg_report_panel_get_address (self),
    .build = kg_server_change_parse,
    .subject = "SLOWLOG RESET",
    .success = _ ("The slow log is cleared"),
    .done = kg_report_panel_refresh,
  };

  kg_server_change_ask (self, kg_panel_get_database (self), &change);
}

static void
kg_slow_log_panel_set_up (KgPanel *self)
{
  KG_PANEL_CLASS (kg_slow_log_panel_parent_class)->set_up (self);

  kg_panel_add_end (self,
                    kg_panel_new_button (self, _ ("C_lear…"), KG_BUTTON_WRITES, reset_clicked_cb));
}

static void
kg_slow_log_panel_class_init (KgSlowLogPanelClass *klass)
{
  static const KgColumn columns[] = {
    { N_ ("ID"), 4, TRUE }, { N_ ("Time"), 14 },   { N_ ("Duration"), 8, TRUE },
    { N_ ("Command") },     { N_ ("Client"), 15 }, { NULL },
  };
  KgPanelClass *panel_class = KG_PANEL_CLASS (klass);
  KgReportPanelClass *report_class = KG_REPORT_PANEL_CLASS (klass);

  panel_class->columns = columns;
  panel_class->details = KG_DETAILS_TEXT;
  panel_class->icon_name = "alarm-symbolic";
  panel_class->set_up = kg_slow_log_panel_set_up;
  report_class->command = "SLOWLOG GET 1000";
  report_class->interval = 2;
  report_class->read = read_entries;
  report_class->empty_title = N_ ("No Slow Commands");
  report_class->empty_text = N_ (
      "Commands appear here when they run for longer than the server’s setting slowlog-log-slower-than.");
}

static void
kg_slow_log_panel_init (KgSlowLogPanel *self)
{
}

GtkWidget *
kg_slow_log_panel_new (KgDatabase *database)
{
  return kg_panel_new (kg_slow_log_panel_get_type (), database);
}
