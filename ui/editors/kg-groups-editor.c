#include "editors/kg-groups-editor.h"

#include "editors/kg-columns.h"
#include "editors/kg-group-forms.h"
#include "editors/kg-ticker.h"
#include "kg-bytes.h"
#include "kg-cancellable.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

struct _KgGroupsEditor
{
  KgEditor parent_instance;

  KgElementTable *group_table;
  GtkWidget *details;
  KgElementTable *pending_table;
  KgElementTable *consumer_table;

  GListStore *groups;
  GListStore *consumers;
  KgElements *pending;
  GtkColumnViewColumn *idle_column;
  GBytes *group; /* The one whose details are shown. */
  GCancellable *listing_groups;
  GCancellable *listing_consumers;
};

G_DEFINE_FINAL_TYPE (KgGroupsEditor, kg_groups_editor, KG_TYPE_EDITOR)

static KgKey *
get_key (KgGroupsEditor *self)
{
  return kg_editor_get_key (KG_EDITOR (self));
}

/* Fills @store from the reply to XINFO, and keeps the selection on the row of the same name. */
static gboolean
list_records (KgElementTable *table, GListStore *store, const KgReply *reply, GBytes *selected)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_object_unref);
  guint position = GTK_INVALID_LIST_POSITION;

  for (gsize i = 0; reply != NULL && i < kg_reply_get_length (reply); i++)
    {
      KgElement *row = kg_element_new_record (kg_reply_get_element (reply, i));

      if (kg_bytes_equal (row->name, selected))
        position = i;
      g_ptr_array_add (rows, row);
    }
  g_list_store_splice (store, 0, g_list_model_get_n_items (G_LIST_MODEL (store)), rows->pdata,
                       rows->len);
  kg_element_table_select (table, position);
  return position != GTK_INVALID_LIST_POSITION;
}

static void
consumers_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  KgGroupsEditor *self = data;
  KgElement *selected;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->listing_consumers);
  selected = kg_element_table_get_selected (self->consumer_table);
  list_records (self->consumer_table, self->consumers, reply,
                selected != NULL ? selected->name : NULL);
  kg_element_table_set_placeholder (self->consumer_table,
                                    error != NULL ? error->message : _ ("No consumers"));
  kg_editor_update (KG_EDITOR (self));
}

static void
count_idle_time (gpointer widget)
{
  KgGroupsEditor *self = widget;

  kg_element_table_redraw (self->pending_table, self->idle_column);
}

static void
pending_changed_cb (KgGroupsEditor *self)
{
  const GError *error = kg_elements_get_error (self->pending);

  kg_element_table_set_placeholder (self->pending_table,
                                    error != NULL ? error->message
                                    : kg_elements_is_complete (self->pending)
                                        ? _ ("Every delivered entry is acknowledged")
                                        : NULL);
  kg_ticker_set (self, count_idle_time, kg_elements_get (self->pending, 0) != NULL ? 1000 : 0);
  kg_editor_update (KG_EDITOR (self));
}

static void
group_selected_cb (KgGroupsEditor *self)
{
  KgElement *row = kg_element_table_get_selected (self->group_table);
  gboolean is_same = row != NULL && kg_bytes_equal (row->name, self->group);

  kg_bytes_set (&self->group, row != NULL ? row->name : NULL);
  gtk_widget_set_visible (self->details, row != NULL);
  if (!is_same)
    g_list_store_remove_all (self->consumers);
  kg_editor_update (KG_EDITOR (self));
  if (row == NULL)
    return;

  if (is_same)
    kg_elements_reload (self->pending);
  else
    kg_elements_set_query (self->pending, &(KgQuery){ .group = self->group });
  kg_element_table_fill (self->pending_table);
  kg_database_send_async (
      kg_key_get_database (get_key (self)),
      kg_request_new ("XINFO CONSUMERS", kg_key_get_name (get_key (self)), self->group, NULL),
      kg_cancellable_renew (&self->listing_consumers), consumers_cb, self);
}

static void
groups_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  KgGroupsEditor *self = data;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->listing_groups);
  if (!list_records (self->group_table, self->groups, reply, self->group) && reply != NULL
      && kg_reply_get_length (reply) > 0)
    kg_element_table_select (self->group_table, 0);
  kg_element_table_set_placeholder (self->group_table,
                                    error != NULL ? error->message : _ ("No consumer groups"));
  group_selected_cb (self);
}

static void
kg_groups_editor_reload (KgEditor *editor, gboolean after_write)
{
  KgGroupsEditor *self = KG_GROUPS_EDITOR (editor);

  if (self->pending == NULL)
    {
      self->pending = kg_elements_new (get_key (self));
      g_signal_connect_object (self->pending, "changed", G_CALLBACK (pending_changed_cb), self,
                               G_CONNECT_SWAPPED);
      kg_element_table_set_rows (self->pending_table, G_LIST_MODEL (self->pending));
    }
  kg_database_send_async (kg_key_get_database (get_key (self)),
                          kg_request_new ("XINFO GROUPS", kg_key_get_name (get_key (self)), NULL),
                          kg_cancellable_renew (&self->listing_groups), groups_cb, self);
}

static void
new_action (KgGroupsEditor *self)
{
  kg_group_form_present_new (GTK_WIDGET (self), get_key (self));
}

static void
move_action (KgGroupsEditor *self)
{
  kg_group_form_present_position (GTK_WIDGET (self), get_key (self), self->group);
}

static void
remove_part (KgGroupsEditor *self, const char *command, GBytes *consumer, char *description)
{
  GBytes *key = kg_key_get_name (get_key (self));
  KgEdit *edit = kg_edit_new (key, "stream");

  kg_edit_add_command (edit, kg_request_new (command, key, self->group, consumer, NULL));
  kg_editor_commit (KG_EDITOR (self), edit, description);
}

static void
delete_action (KgGroupsEditor *self)
{
  remove_part (self, "XGROUP DESTROY", NULL,
               kg_sentence_about (_ ("Deleted the group “%s”"), self->group));
}

static void
delete_consumer_action (KgGroupsEditor *self)
{
  GBytes *consumer = kg_element_table_get_selected (self->consumer_table)->name;

  remove_part (self, "XGROUP DELCONSUMER", consumer,
               kg_sentence_about (_ ("Deleted “%s” and its pending entries"), consumer));
}

static void
acknowledge_action (KgGroupsEditor *self)
{
  g_autoptr (GPtrArray) rows = kg_element_table_dup_selected (self->pending_table);
  g_autofree char *count = kg_kind_format_length (KG_KIND_STREAM, rows->len);

  kg_editor_commit (KG_EDITOR (self),
                    kg_pending_new_edit (kg_key_get_name (get_key (self)), self->group, rows, NULL),
                    /* Translators: the placeholder is a count such as “3 entries”. */
                    g_strdup_printf (_ ("Acknowledged %s"), count));
}

static void
claim_action (KgGroupsEditor *self)
{
  kg_group_form_present_claim (GTK_WIDGET (self), get_key (self), self->group,
                               kg_element_table_dup_selected (self->pending_table));
}

static void
kg_groups_editor_update (KgEditor *editor)
{
  KgGroupsEditor *self = KG_GROUPS_EDITOR (editor);
  GtkWidget *widget = GTK_WIDGET (self);
  gboolean has_group = kg_editor_is_writable (editor) && self->group != NULL;
  gboolean has_pending = has_group && kg_element_table_count_selected (self->pending_table) > 0;

  gtk_widget_action_set_enabled (widget, "groups.new", kg_editor_is_writable (editor));
  gtk_widget_action_set_enabled (widget, "groups.move", has_group);
  gtk_widget_action_set_enabled (widget, "groups.delete", has_group);
  gtk_widget_action_set_enabled (widget, "groups.acknowledge", has_pending);
  gtk_widget_action_set_enabled (widget, "groups.claim", has_pending);
  gtk_widget_action_set_enabled (
      widget, "groups.delete-consumer",
      has_group && kg_element_table_get_selected (self->consumer_table) != NULL);
}

static gboolean
kg_groups_editor_is_busy (KgEditor *editor)
{
  KgGroupsEditor *self = KG_GROUPS_EDITOR (editor);

  return self->listing_groups != NULL
         || (self->pending != NULL && kg_elements_is_busy (self->pending));
}

/* Servers before 7.0 do not tell the lag, and later ones cannot after some deletions. */
static char *
count_cell (KgElement *row, gpointer property)
{
  GBytes *value = kg_element_lookup (row, property);

  return value != NULL ? kg_format_count (kg_bytes_to_integer (value)) : g_strdup (_ ("Unknown"));
}

static char *
text_cell (KgElement *row, gpointer property)
{
  GBytes *value = property != NULL ? kg_element_lookup (row, property) : row->value;

  return value != NULL ? kg_cell_preview (value) : NULL;
}

static char *
idle_cell (KgElement *row, gpointer property)
{
  return kg_format_ttl (property != NULL ? kg_bytes_to_integer (kg_element_lookup (row, property))
                                         : MAX (g_get_real_time () / 1000 - row->deadline, 0));
}

static void
add_columns (KgGroupsEditor *self)
{
  KgElementTable *table = self->group_table;

  kg_element_table_add_column (
      table, &(KgElementColumn){ C_ ("of consumers", "Group"), kg_cell_name }, NULL);
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("Consumers"), count_cell, 92, TRUE },
                               "consumers");
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("Pending"), count_cell, 76, TRUE },
                               "pending");
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("Lag"), count_cell, 84, TRUE }, "lag");
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("Last Delivered"), text_cell, 160 },
                               "last-delivered-id");

  table = self->pending_table;
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("ID"), kg_cell_name, 160 }, NULL);
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("Consumer"), text_cell }, NULL);
  self->idle_column = kg_element_table_add_column (
      table, &(KgElementColumn){ _ ("Idle"), idle_cell, 90, TRUE }, NULL);
  kg_element_table_add_column (
      table, &(KgElementColumn){ _ ("Deliveries"), kg_cell_index, 90, TRUE }, NULL);

  table = self->consumer_table;
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("Consumer"), kg_cell_name }, NULL);
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("Pending"), count_cell, 90, TRUE },
                               "pending");
  kg_element_table_add_column (table, &(KgElementColumn){ _ ("Idle"), idle_cell, 90, TRUE },
                               "idle");
}

static void
kg_groups_editor_dispose (GObject *object)
{
  KgGroupsEditor *self = KG_GROUPS_EDITOR (object);

  kg_cancellable_end (&self->listing_groups);
  kg_cancellable_end (&self->listing_consumers);
  G_OBJECT_CLASS (kg_groups_editor_parent_class)->dispose (object);
  g_clear_object (&self->groups);
  g_clear_object (&self->consumers);
  g_clear_object (&self->pending);
  g_clear_pointer (&self->group, g_bytes_unref);
}

static void
kg_groups_editor_class_init (KgGroupsEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_groups_editor_dispose;
  KG_EDITOR_CLASS (klass)->reload = kg_groups_editor_reload;
  KG_EDITOR_CLASS (klass)->update = kg_groups_editor_update;
  KG_EDITOR_CLASS (klass)->is_busy = kg_groups_editor_is_busy;

  g_type_ensure (KG_TYPE_ELEMENT_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-groups-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, KgGroupsEditor, group_table);
  gtk_widget_class_bind_template_child (widget_class, KgGroupsEditor, details);
  gtk_widget_class_bind_template_child (widget_class, KgGroupsEditor, pending_table);
  gtk_widget_class_bind_template_child (widget_class, KgGroupsEditor, consumer_table);
  gtk_widget_class_bind_template_callback (widget_class, group_selected_cb);
  gtk_widget_class_bind_template_callback (widget_class, kg_editor_update);
  KG_INSTALL_ACTION (widget_class, "groups.new", new_action);
  KG_INSTALL_ACTION (widget_class, "groups.move", move_action);
  KG_INSTALL_ACTION (widget_class, "groups.delete", delete_action);
  KG_INSTALL_ACTION (widget_class, "groups.acknowledge", acknowledge_action);
  KG_INSTALL_ACTION (widget_class, "groups.claim", claim_action);
  KG_INSTALL_ACTION (widget_class, "groups.delete-consumer", delete_consumer_action);
}

static void
kg_groups_editor_init (KgGroupsEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->groups = g_list_store_new (KG_TYPE_ELEMENT);
  self->consumers = g_list_store_new (KG_TYPE_ELEMENT);
  add_columns (self);
  kg_element_table_set_rows (self->group_table, G_LIST_MODEL (self->groups));
  kg_element_table_set_rows (self->consumer_table, G_LIST_MODEL (self->consumers));
  kg_editor_set_title (KG_EDITOR (self), _ ("Groups"));
}
