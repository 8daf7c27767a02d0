#include "kg-info.h"
#include "monitoring/kg-report-panel.h"
#include "monitoring/kg-server-change.h"
#include "monitoring/kg-watch-panels.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

enum
{
  COLUMN_ID,
  COLUMN_ADDRESS,
  COLUMN_NAME,
  COLUMN_COMMAND,
  COLUMN_IDLE,
  COLUMN_USER,
  COLUMN_DATABASE,
  N_COLUMNS,
};

G_DECLARE_FINAL_TYPE (KgClientsPanel, kg_clients_panel, KG, CLIENTS_PANEL, KgReportPanel)

struct _KgClientsPanel
{
  KgReportPanel parent_instance;
};

G_DEFINE_FINAL_TYPE (KgClientsPanel, kg_clients_panel, KG_TYPE_REPORT_PANEL)

static void
read_client (const char *line, KgTableRow *row)
{
  static const char *const attributes[N_COLUMNS] = { "id",   "addr", "name", "cmd",
                                                     "idle", "user", "db" };

  for (int i = 0; i < N_COLUMNS; i++)
    {
      row->cells[i] = kg_info_dup_attribute (line, ' ', attributes[i]);
      row->numbers[i] = g_ascii_strtoull (row->cells[i], NULL, 10);
    }
  if (*row->cells[COLUMN_NAME] == '\0')
    {
      g_free (row->cells[COLUMN_NAME]);
      row->cells[COLUMN_NAME] = kg_info_dup_attribute (line, ' ', "lib-name");
    }
  g_free (row->cells[COLUMN_IDLE]);
  row->cells[COLUMN_IDLE] = kg_format_ttl (MIN (row->numbers[COLUMN_IDLE], G_MAXINT32) * 1000);
  row->data = g_bytes_new (line, strlen (line));
}

static void
read_clients (const KgReply *reply, GPtrArray *rows)
{
  g_autofree char *text = g_utf8_make_valid (kg_reply_get_data (reply, NULL), -1);
  g_auto (GStrv) lines = g_strsplit_set (text, "\r\n", -1);

  for (char **line = lines; *line != NULL; line++)
    if (**line != '\0')
      read_client (*line, kg_table_rows_add (rows));
}

/* Ids start again after a restart, so the address must match too. */
static KgRequest *
build_kill (gpointer self, GStrv texts, const char *line, GError **error)
{
  g_autofree char *id = kg_info_dup_attribute (line, ' ', "id");
  g_autofree char *address = kg_info_dup_attribute (line, ' ', "addr");

  return kg_request_new_words ("CLIENT", "KILL", "ID", id, "ADDR", address, "SKIPME", "no", NULL);
}

static void
kill_clicked_cb (gpointer self)
{
  KgTableRow *row = kg_table_get_selected (kg_panel_get_table (self));
  g_autofree char *line =
      g_strndup (g_bytes_get_data (row->data, NULL), kg_table_row_get_size (row));
  g_autofree char *heading = g_strdup_printf (_ ("Kill Client %s?"), row->cells[COLUMN_ID]);
  g_autofree char *body =
      g_strdup_printf (_ ("The server closes the connection from %s. Most programs connect again."),
                       row->cells[COLUMN_ADDRESS]);
  KgServerChange change = {
    .heading = heading,
    .body = body,
    .verb = _ ("_Kill"),
    .destructive = TRUE,
    .address = kg_report_panel_get_address (self),
    .build = build_kill,
    .subject = line,
    .success = _ ("The client is disconnected"),
    .done = kg_report_panel_refresh,
  };

  kg_server_change_ask (self, kg_panel_get_database (self), &change);
}

static void
kg_clients_panel_set_up (KgPanel *self)
{
  KG_PANEL_CLASS (kg_clients_panel_parent_class)->set_up (self);

  kg_panel_add_end (self,
                    kg_panel_new_button (self, _ ("_Kill…"), KG_BUTTON_WRITES | KG_BUTTON_NEEDS_ROW,
                                         kill_clicked_cb));
}

static void
kg_clients_panel_class_init (KgClientsPanelClass *klass)
{
  static const KgColumn columns[] = {
    { N_ ("ID"), 4, TRUE },   { N_ ("Address"), 16 },
    { N_ ("Name") },          { N_ ("Last Command"), 12 },
    { N_ ("Idle"), 6, TRUE }, { N_ ("User"), 7 },
    { N_ ("DB"), 2, TRUE },   { NULL },
  };
  KgPanelClass *panel_class = KG_PANEL_CLASS (klass);
  KgReportPanelClass *report_class = KG_REPORT_PANEL_CLASS (klass);

  panel_class->columns = columns;
  panel_class->details = KG_DETAILS_TEXT;
  panel_class->icon_name = "network-workgroup-symbolic";
  panel_class->set_up = kg_clients_panel_set_up;
  report_class->command = "CLIENT LIST";
  report_class->interval = 2;
  report_class->read = read_clients;
  report_class->empty_title = N_ ("No Clients");
  report_class->empty_text = N_ ("The server lists no connections.");
}

static void
kg_clients_panel_init (KgClientsPanel *self)
{
}

GtkWidget *
kg_clients_panel_new (KgDatabase *database)
{
  return kg_panel_new (kg_clients_panel_get_type (), database);
}
