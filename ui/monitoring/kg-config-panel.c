#include "kg-label.h"
#include "monitoring/kg-report-panel.h"
#include "monitoring/kg-server-change.h"
#include "monitoring/kg-watch-panels.h"

#include <glib/gi18n.h>

enum
{
  COLUMN_NAME,
  COLUMN_VALUE,
};

G_DECLARE_FINAL_TYPE (KgConfigPanel, kg_config_panel, KG, CONFIG_PANEL, KgReportPanel)

struct _KgConfigPanel
{
  KgReportPanel parent_instance;
};

G_DEFINE_FINAL_TYPE (KgConfigPanel, kg_config_panel, KG_TYPE_REPORT_PANEL)

static gboolean
is_secret (const char *name)
{
  g_autoptr (KgRequest) request = kg_request_new_words ("CONFIG", "SET", name, "value", NULL);

  return kg_request_has_secret (request);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(KgTableRow *const *) a)->cells[COLUMN_NAME],
                 (*(KgTableRow *const *) b)->cells[COLUMN_NAME]);
}

static void
read_settings (const KgReply *reply, GPtrArray *rows)
{
  for (gsize i = 0; i + 1 < kg_reply_get_length (reply); i += 2)
    {
      KgTableRow *row = kg_table_rows_add (rows);
      const char *name = kg_reply_get_data (kg_reply_get_element (reply, i), NULL);
      gsize size;
      const char *value = kg_reply_get_data (kg_reply_get_element (reply, i + 1), &size);

      row->cells[COLUMN_NAME] = g_utf8_make_valid (name, -1);
      row->cells[COLUMN_VALUE] = size > 0 && is_secret (name)
                                     ? g_strdup ("••••••••")
                                     : kg_label_new (value, size, KG_TABLE_CELL_LENGTH);
      row->data = g_bytes_new (value, size + 1);
    }
  g_ptr_array_sort (rows, compare_names);
}

static KgRequest *
build_set (gpointer self, GStrv texts, const char *name, GError **error)
{
  return kg_request_new_words ("CONFIG", "SET", name, texts[0], NULL);
}

static void
edit_clicked_cb (gpointer self)
{
  KgTableRow *row = kg_table_get_selected (kg_panel_get_table (self));
  const char *name = row->cells[COLUMN_NAME];
  g_autofree char *value = g_utf8_make_valid (g_bytes_get_data (row->data, NULL), -1);
  g_autofree char *success = g_strdup_printf (_ ("%s is set"), name);
  KgServerChange change = {
    .heading = name,
    .body = _ (
        "The change takes effect at once, and lasts until the server restarts unless you save it to the server’s file."),
    .verb = _ ("_Set"),
    .fields = { { _ ("Value"), is_secret (name) ? KG_FIELD_SECRET : KG_FIELD_TEXT, value } },
    .address = kg_report_panel_get_address (self),
    .offer_cluster = TRUE,
    .build = build_set,
    .subject = name,
    .success = success,
    .done = kg_report_panel_refresh,
  };

  kg_server_change_ask (self, kg_panel_get_database (self), &change);
}

static void
rewrite_clicked_cb (gpointer self)
{
  KgServerChange change = {
    .heading = _ ("Save to the Server’s File?"),
    .body = _ (
        "The server writes its present settings into the configuration file that it started with."),
    .verb = _ ("_Save"),
    .address = kg_report_panel_get_address (self),
    .offer_cluster = TRUE,
    .build = kg_server_change_parse,
    .subject = "CONFIG REWRITE",
    .success = _ ("The settings are saved"),
  };

  kg_server_change_ask (self, kg_panel_get_database (self), &change);
}

static void
kg_config_panel_set_up (KgPanel *self)
{
  KgButtonFlags edits = KG_BUTTON_WRITES | KG_BUTTON_NEEDS_ROW | KG_BUTTON_ACTIVATES;

  KG_PANEL_CLASS (kg_config_panel_parent_class)->set_up (self);

  kg_panel_add_end (self, kg_panel_new_button (self, _ ("_Edit…"), edits, edit_clicked_cb));
  kg_panel_add_end (
      self, kg_panel_new_button (self, _ ("_Save to File…"), KG_BUTTON_WRITES, rewrite_clicked_cb));
}

static void
kg_config_panel_class_init (KgConfigPanelClass *klass)
{
  static const KgColumn columns[] = { { N_ ("Setting"), 32 }, { N_ ("Value") }, { NULL } };
  KgPanelClass *panel_class = KG_PANEL_CLASS (klass);
  KgReportPanelClass *report_class = KG_REPORT_PANEL_CLASS (klass);

  panel_class->columns = columns;
  panel_class->icon_name = "emblem-system-symbolic";
  panel_class->set_up = kg_config_panel_set_up;
  report_class->command = "CONFIG GET *";
  report_class->interval = 5;
  report_class->read = read_settings;
  report_class->empty_title = N_ ("No Settings");
  report_class->empty_text = N_ ("The server does not show its settings.");
}

static void
kg_config_panel_init (KgConfigPanel *self)
{
}

GtkWidget *
kg_config_panel_new (KgDatabase *database)
{
  return kg_panel_new (kg_config_panel_get_type (), database);
}
