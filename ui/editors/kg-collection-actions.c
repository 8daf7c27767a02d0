/* What a user does to the rows of a collection, other than editing the open one. */

#include "editors/kg-collection-editor-private.h"
#include "editors/kg-element-form.h"
#include "editors/kg-ttl-row.h"
#include "kg-bytes.h"
#include "kg-label.h"
#include "widgets/kg-modifiers.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

#define SAMPLED_ROWS 20

static KgKey *
get_key (KgCollectionEditor *self)
{
  return kg_editor_get_key (KG_EDITOR (self));
}

static KgForm *
new_form (KgCollectionEditor *self, const char *title, const char *verb, KgFormFunc func)
{
  return kg_form_new (GTK_WIDGET (self), kg_key_get_database (get_key (self)),
                      kg_key_get_name (get_key (self)), title, verb, func);
}

/* The open element is whole, while a row may hold too little of its value to be decoded. */
static GPtrArray *
dup_samples (KgCollectionEditor *self)
{
  GPtrArray *samples = g_ptr_array_new ();
  KgElement *open = kg_element_pane_get_element (self->pane);
  KgElement *row;

  if (open != NULL)
    g_ptr_array_add (samples, open);
  for (guint i = 0; i < SAMPLED_ROWS && (row = kg_elements_get (self->rows, i)) != NULL; i++)
    if (open == NULL || !(kg_element_is_same (row, open) || kg_element_is_cut (row)))
      g_ptr_array_add (samples, row);
  return samples;
}

static void
add_action (KgCollectionEditor *self)
{
  static const KgShape shapes[] = { [KG_KIND_HASH] = KG_SHAPE_HASH,
                                    [KG_KIND_LIST] = KG_SHAPE_LIST,
                                    [KG_KIND_SET] = KG_SHAPE_SET,
                                    [KG_KIND_ZSET] = KG_SHAPE_ZSET,
                                    [KG_KIND_STREAM] = KG_SHAPE_STREAM };
  g_autoptr (GPtrArray) samples = dup_samples (self);

  kg_element_form_present (GTK_WIDGET (self), get_key (self),
                           self->reading.scores == KG_SCORE_POSITION ? KG_SHAPE_GEO
                                                                     : shapes[self->reading.kind],
                           self->reading.role, samples);
}

static KgEdit *
new_removal (KgCollectionEditor *self, GPtrArray *rows)
{
  GBytes *key = kg_key_get_name (get_key (self));
  g_autoptr (GBytes) twin = kg_role_dup_twin_key (self->reading.role, self->reading.kind, key);

  /* Redisson's own scripts need both in one slot. */
  if (twin != NULL
      && !kg_database_keys_share_slot (kg_key_get_database (get_key (self)), key, twin))
    g_clear_pointer (&twin, g_bytes_unref);
  return kg_element_new_removal (rows, key, self->reading.kind, twin);
}

static void
delete_settled_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  KgCollectionEditor *self = KG_COLLECTION_EDITOR (source);
  g_autoptr (GPtrArray) rows = data;
  g_autofree char *count = kg_kind_format_length (self->reading.kind, rows->len);

  if (kg_editor_settle_finish (result) && self->rows != NULL)
    kg_editor_commit (KG_EDITOR (self), new_removal (self, rows),
                      /* Translators: the placeholder is a count such as “3 fields”. */
                      g_strdup_printf (_ ("Deleted %s"), count));
}

static void
delete_action (KgCollectionEditor *self)
{
  kg_editor_settle_async (KG_EDITOR (self), delete_settled_cb,
                          kg_element_table_dup_selected (self->table));
}

/* Text is copied as it is, and anything else escaped. */
static void
copy_bytes (KgCollectionEditor *self, GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  g_autofree char *text = size > 0 && g_utf8_validate_len (data, size, NULL)
                              ? g_strndup (data, size)
                              : kg_escape (data, size);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text);
  kg_toast (GTK_WIDGET (self), "%s", _ ("Copied"));
}

static void
copy_name_action (KgCollectionEditor *self)
{
  copy_bytes (self, kg_element_pane_get_element (self->pane)->name);
}

static void
copy_value_action (KgCollectionEditor *self)
{
  copy_bytes (self, kg_element_pane_get_element (self->pane)->value);
}

static KgEdit *
make_field_ttl (KgForm *form, char **description, GError **error)
{
  GBytes *field = g_object_get_data (G_OBJECT (form), "field");
  KgEdit *edit;
  gint64 ttl;

  if (!kg_ttl_row_read (form, &ttl, error))
    return NULL;

  edit = kg_edit_new (kg_form_get_key (form), "hash");
  kg_edit_change_field_ttl (edit, field, ttl);
  *description = kg_sentence_about_field (
      ttl == KG_TTL_NONE ? _ ("Removed the TTL of “%s”") : _ ("Set the TTL of “%s”"), field);
  return edit;
}

static void
ttl_action (KgCollectionEditor *self)
{
  KgForm *form = new_form (self, _ ("Field’s Time to Live"), _ ("_Set"), make_field_ttl);

  g_object_set_data_full (G_OBJECT (form), "field", g_bytes_ref (self->row->name),
                          (GDestroyNotify) g_bytes_unref);
  kg_ttl_row_add (form, self->row->deadline - g_get_real_time () / 1000, TRUE);
  kg_form_present (form);
}

static KgEdit *
make_trim (KgForm *form, char **description, GError **error)
{
  gboolean by_count = kg_form_get_choice (form, "by") == 0;
  const char *text = kg_form_get_text (form, "limit");
  g_autoptr (KgRequest) request = kg_request_new ("XTRIM", kg_form_get_key (form), NULL);
  g_autofree char *id = NULL;
  KgEdit *edit;
  gint64 count;

  if (by_count ? !kg_integer_parse (text, &count, error)
               : (id = kg_entry_id_parse (text, FALSE, error)) == NULL)
    return NULL;

  kg_request_add_text (request, by_count ? "MAXLEN" : "MINID");
  if (by_count)
    kg_request_add_integer (request, count);
  else
    kg_request_add_text (request, id);
  edit = kg_edit_new (kg_form_get_key (form), "stream");
  kg_edit_add_command (edit, g_steal_pointer (&request));
  *description = g_strdup (_ ("Trimmed the stream"));
  return edit;
}

static void
trim_by_changed_cb (KgForm *form)
{
  adw_preferences_row_set_title (kg_form_get_row (form, "limit"),
                                 kg_form_get_choice (form, "by") == 0 ? _ ("How Many")
                                                                      : _ ("From ID or Time"));
}

static void
trim_action (KgCollectionEditor *self)
{
  const char *const choices[] = { _ ("The newest entries"), _ ("Entries since"), NULL };
  KgForm *form = new_form (self, _ ("Trim Stream"), _ ("_Trim"), make_trim);

  g_signal_connect_object (kg_form_add_choice (form, "by", _ ("Keep"), choices), "notify::selected",
                           G_CALLBACK (trim_by_changed_cb), form, G_CONNECT_SWAPPED);
  kg_form_add_text (form, "limit", _ ("How Many"), NULL);
  kg_form_set_hint (form, _ ("Older entries are deleted, even if a group has not read them."));
  kg_form_present (form);
}

static void
pause_action (KgCollectionEditor *self)
{
  kg_elements_set_paused (self->rows, !kg_elements_get_paused (self->rows));
}

static void
find_action (KgCollectionEditor *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->query_bar));
}

void
kg_collection_actions_update (KgCollectionEditor *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  gboolean writable = kg_editor_is_writable (KG_EDITOR (self));
  KgElement *open = kg_element_pane_get_element (self->pane);
  gboolean is_hash = self->reading.kind == KG_KIND_HASH;
  gboolean is_linked = self->reading.role != NULL && self->reading.role->fixed_names;

  gtk_widget_action_set_enabled (widget, "rows.add", writable && (is_hash || !is_linked));
  gtk_widget_action_set_enabled (widget, "rows.trim", writable);
  gtk_widget_action_set_enabled (widget, "rows.delete",
                                 writable && kg_element_table_count_selected (self->table) > 0);
  gtk_widget_action_set_enabled (widget, "rows.ttl", writable && is_hash && open != NULL);
  gtk_widget_action_set_enabled (widget, "rows.copy-name", open != NULL && open->name != NULL);
  gtk_widget_action_set_enabled (widget, "rows.copy-value", open != NULL && open->value != NULL);
}

void
kg_collection_actions_install (GtkWidgetClass *widget_class)
{
  KG_INSTALL_ACTION (widget_class, "rows.add", add_action);
  KG_INSTALL_ACTION (widget_class, "rows.delete", delete_action);
  KG_INSTALL_ACTION (widget_class, "rows.copy-name", copy_name_action);
  KG_INSTALL_ACTION (widget_class, "rows.copy-value", copy_value_action);
  KG_INSTALL_ACTION (widget_class, "rows.ttl", ttl_action);
  KG_INSTALL_ACTION (widget_class, "rows.trim", trim_action);
  KG_INSTALL_ACTION (widget_class, "rows.pause", pause_action);
  KG_INSTALL_ACTION (widget_class, "rows.find", find_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, KG_PRIMARY_MASK, "rows.find", NULL);
}
