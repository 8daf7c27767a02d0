#include "kg-sent-log.h"
#include "monitoring/kg-panel.h"
#include "monitoring/kg-watch-panels.h"

#include <glib/gi18n.h>

#define TICK_MS 500

enum
{
  COLUMN_TIME,
  COLUMN_DATABASE,
  COLUMN_SERVER,
  COLUMN_COMMAND,
};

G_DECLARE_FINAL_TYPE (KgSentPanel, kg_sent_panel, KG, SENT_PANEL, KgPanel)

struct _KgSentPanel
{
  KgPanel parent_instance;

  guint64 next; /* the number of the first command not yet shown */
  guint timer;
};

G_DEFINE_FINAL_TYPE (KgSentPanel, kg_sent_panel, KG_TYPE_PANEL)

static gboolean
catch_up (gpointer user_data)
{
  KgSentPanel *self = user_data;
  KgSentLog *log = kg_sent_log_get (kg_panel_get_session (self));
  guint64 count = kg_sent_log_get_count (log);
  g_autoptr (GPtrArray) rows = kg_table_rows_new ();

  self->next = MAX (self->next, count - MIN (count, KG_SENT_LOG_LENGTH));
  for (; self->next < count; self->next++)
    {
      const KgSentCommand *command = kg_sent_log_get_command (log, self->next);
      KgTableRow *row = kg_table_rows_add (rows);

      row->cells[COLUMN_TIME] = kg_panel_format_time (command->time);
      row->cells[COLUMN_DATABASE] = g_strdup_printf ("%d", command->database);
      row->numbers[COLUMN_DATABASE] = command->database;
      row->cells[COLUMN_SERVER] = g_utf8_make_valid (command->address, -1);
      kg_table_row_take_text (row, COLUMN_COMMAND, g_strdup (command->line));
    }
  if (rows->len > 0)
    {
      kg_table_add_rows (kg_panel_get_table (self), rows);
      kg_panel_rows_changed (self);
    }
  return G_SOURCE_CONTINUE;
}

static void
clear_clicked_cb (gpointer self)
{
  catch_up (self);
  kg_table_clear (kg_panel_get_table (self));
  kg_panel_rows_changed (self);
}

static void
kg_sent_panel_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (kg_sent_panel_parent_class)->map (widget);

  catch_up (widget);
  KG_SENT_PANEL (widget)->timer = g_timeout_add (TICK_MS, catch_up, widget);
}

static void
kg_sent_panel_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&KG_SENT_PANEL (widget)->timer, g_source_remove);

  GTK_WIDGET_CLASS (kg_sent_panel_parent_class)->unmap (widget);
}

static void
kg_sent_panel_set_up (KgPanel *self)
{
  kg_panel_add_end (self,
                    kg_panel_new_button (self, _ ("C_lear"), KG_BUTTON_PLAIN, clear_clicked_cb));
  kg_panel_set_placeholder (self, _ ("Nothing Sent"),
                            _ ("Every command that Keyglass sends to this server appears here."),
                            NULL);
  kg_panel_set_status (self, _ ("Passwords are hidden, and long commands are cut"), FALSE);
}

static void
kg_sent_panel_class_init (KgSentPanelClass *klass)
{
  static const KgColumn columns[] = {
    { N_ ("Time"), 12 },
    { N_ ("DB"), 2, TRUE },
    { N_ ("Server"), 15 },
    { N_ ("Command") },
    { NULL },
  };
  KgPanelClass *panel_class = KG_PANEL_CLASS (klass);

  GTK_WIDGET_CLASS (klass)->map = kg_sent_panel_map;
  GTK_WIDGET_CLASS (klass)->unmap = kg_sent_panel_unmap;
  panel_class->columns = columns;
  panel_class->details = KG_DETAILS_TEXT;
  panel_class->icon_name = "document-send-symbolic";
  panel_class->set_up = kg_sent_panel_set_up;
}

static void
kg_sent_panel_init (KgSentPanel *self)
{
}

GtkWidget *
kg_sent_panel_new (KgDatabase *database)
{
  return kg_panel_new (kg_sent_panel_get_type (), database);
}
