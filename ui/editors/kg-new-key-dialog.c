#include "editors/kg-new-key-dialog.h"

#include "editors/kg-element-form.h"
#include "editors/kg-encoding-row.h"
#include "editors/kg-ttl-row.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

static KgEdit *
make_key (KgForm *form, char **description, GError **error)
{
  g_autoptr (GBytes) key = kg_encoding_row_dup_key_name (form, error);
  g_autoptr (KgEdit) edit = NULL;
  gint64 ttl;

  if (key == NULL || !kg_ttl_row_read (form, &ttl, error))
    return NULL;

  edit = kg_edit_new (key, "none");
  kg_edit_set_ttl (edit, ttl);
  *description = kg_sentence_about (_ ("Created “%s”"), key);
  return kg_element_form_fill (form, edit, error) ? g_steal_pointer (&edit) : NULL;
}

static void
type_changed_cb (KgForm *form)
{
  kg_element_form_set_shape (form, kg_form_get_choice (form, "type"));
}

void
kg_new_key_dialog_present (GtkWidget *parent,
                           KgDatabase *database,
                           GBytes *prefix,
                           KgKeyEventFunc func)
{
  KgSession *session = kg_database_get_session (database);
  const char *const types[] = {
    [KG_SHAPE_STRING] = _ ("String"),
    [KG_SHAPE_HASH] = _ ("Hash"),
    [KG_SHAPE_LIST] = _ ("List"),
    [KG_SHAPE_SET] = _ ("Set"),
    [KG_SHAPE_ZSET] = _ ("Sorted Set"),
    [KG_SHAPE_STREAM] = _ ("Stream"),
    [KG_SHAPE_GEO] = _ ("Geo Set"),
    [KG_SHAPE_BITMAP] = _ ("Bitmap"),
    [KG_SHAPE_HYPERLOGLOG] = _ ("HyperLogLog"),
    [KG_SHAPE_JSON] = kg_session_can (session, "JSON.SET") ? _ ("RedisJSON") : NULL,
    NULL,
  };
  KgForm *form;

  if (kg_session_get_read_only (session))
    {
      kg_toast (parent, "%s", _ ("This connection is read-only."));
      return;
    }

  form = kg_form_new (parent, database, NULL, _ ("New Key"), _ ("C_reate"), make_key);
  kg_encoding_row_add_key_name (form, _ ("Name"), prefix);
  g_signal_connect_object (kg_form_add_choice (form, "type", _ ("Type"), types), "notify::selected",
                           G_CALLBACK (type_changed_cb), form, G_CONNECT_SWAPPED);
  kg_ttl_row_add (form, KG_TTL_NONE, FALSE);
  kg_element_form_add_rows (form);
  kg_element_form_set_shape (form, KG_SHAPE_STRING);
  kg_form_set_listener (form, func);
  kg_form_present (form);
  gtk_editable_set_position (kg_form_get_row (form, "name"), -1);
}
