#include "monitoring/kg-report-panel.h"

#include "kg-cancellable.h"
#include "monitoring/kg-node-picker.h"

#include <glib/gi18n.h>

typedef struct
{
  KgNodePicker *nodes;
  GCancellable *cancellable; /* of the reading under way */
  guint timer;
} KgReportPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (KgReportPanel, kg_report_panel, KG_TYPE_PANEL)

static KgReportPanelPrivate *
get_private (gpointer self)
{
  return kg_report_panel_get_instance_private (KG_REPORT_PANEL (self));
}

const char *
kg_report_panel_get_address (gpointer self)
{
  return kg_node_picker_get_address (get_private (self)->nodes);
}

static void
stop_reading (gpointer self)
{
  kg_cancellable_end (&get_private (self)->cancellable);
  g_clear_handle_id (&get_private (self)->timer, g_source_remove);
}

static void
timer_cb (gpointer self)
{
  get_private (self)->timer = 0;
  kg_report_panel_refresh (self);
}

static void
read_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  KgReportPanelClass *klass = KG_REPORT_PANEL_GET_CLASS (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) rows = g_task_propagate_pointer (G_TASK (result), &error);
  g_autofree char *status = g_strdup_printf (
      ngettext ("Refreshed every %u second", "Refreshed every %u seconds", klass->interval),
      klass->interval);

  if (kg_error_is_cancelled (error))
    return;
  if (error != NULL && error->domain == KG_ERROR && error->code >= KG_ERROR_READ_ONLY)
    {
      kg_panel_show_refusal (self, error);
      kg_panel_set_status (self, "", FALSE);
      return;
    }
  kg_panel_set_status (self, error != NULL ? error->message : status, error != NULL);
  if (rows != NULL)
    {
      kg_panel_set_placeholder (self, _ (klass->empty_title), _ (klass->empty_text), NULL);
      kg_table_set_rows (kg_panel_get_table (self), rows);
      kg_panel_rows_changed (self);
    }
  get_private (self)->timer = g_timeout_add_once (klass->interval * 1000, timer_cb, self);
}

typedef struct
{
  void (*read) (const KgReply *reply, GPtrArray *rows);
  KgReply *reply;
  GTask *outer; /* holds the widget, whose last reference must not be dropped on the worker */
} Reading;

static void
read_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Reading *reading = data;
  GPtrArray *rows = kg_table_rows_new ();

  reading->read (reading->reply, rows);
  g_task_return_pointer (task, rows, (GDestroyNotify) g_ptr_array_unref);
}

static void
rows_made_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Reading *reading = user_data;

  g_task_return_pointer (reading->outer, g_task_propagate_pointer (G_TASK (result), NULL),
                         (GDestroyNotify) g_ptr_array_unref);
  g_object_unref (reading->outer);
  kg_reply_unref (reading->reply);
}

static void
answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) outer = user_data;
  g_autoptr (GTask) task = NULL;
  GError *error = NULL;
  KgReply *reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  Reading *reading;

  if (reply == NULL)
    {
      g_task_return_error (outer, error);
      return;
    }
  reading = g_new (Reading, 1);
  *reading = (Reading){ KG_REPORT_PANEL_GET_CLASS (g_task_get_source_object (outer))->read, reply,
                        g_object_ref (outer) };
  task = g_task_new (NULL, NULL, rows_made_cb, reading);
  g_task_set_task_data (task, reading, NULL);
  g_task_run_in_thread (task, read_in_thread);
}

void
kg_report_panel_refresh (gpointer self)
{
  KgReportPanelPrivate *priv = get_private (self);

  stop_reading (self);
  if (!gtk_widget_get_mapped (self))
    return;
  priv->cancellable = g_cancellable_new ();
  kg_database_send_to_async (kg_panel_get_database (self), kg_report_panel_get_address (self),
                             kg_request_new (KG_REPORT_PANEL_GET_CLASS (self)->command, NULL),
                             priv->cancellable, answered_cb,
                             g_task_new (self, priv->cancellable, read_cb, NULL));
}

/* The old rows go at once, so that no button acts on one server with another's row. */
static void
node_changed_cb (KgReportPanel *self)
{
  kg_panel_set_placeholder (self, _ ("Loading…"), "", NULL);
  kg_table_clear (kg_panel_get_table (self));
  kg_panel_rows_changed (self);
  kg_report_panel_refresh (self);
}

static void
kg_report_panel_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (kg_report_panel_parent_class)->map (widget);

  kg_report_panel_refresh (widget);
}

static void
kg_report_panel_unmap (GtkWidget *widget)
{
  stop_reading (widget);

  GTK_WIDGET_CLASS (kg_report_panel_parent_class)->unmap (widget);
}

static void
kg_report_panel_set_up (KgPanel *self)
{
  KgReportPanelPrivate *priv = get_private (self);

  priv->nodes = g_object_new (KG_TYPE_NODE_PICKER, NULL);
  kg_panel_add_end (self, GTK_WIDGET (priv->nodes));
  kg_node_picker_set_session (priv->nodes, kg_panel_get_session (self));
  g_signal_connect_swapped (priv->nodes, "changed", G_CALLBACK (node_changed_cb), self);
  g_signal_connect_object (kg_panel_get_session (self), "notify::read-only",
                           G_CALLBACK (kg_report_panel_refresh), self, G_CONNECT_SWAPPED);
  node_changed_cb (KG_REPORT_PANEL (self));
}

static void
kg_report_panel_class_init (KgReportPanelClass *klass)
{
  GTK_WIDGET_CLASS (klass)->map = kg_report_panel_map;
  GTK_WIDGET_CLASS (klass)->unmap = kg_report_panel_unmap;
  KG_PANEL_CLASS (klass)->set_up = kg_report_panel_set_up;
}

static void
kg_report_panel_init (KgReportPanel *self)
{
}
