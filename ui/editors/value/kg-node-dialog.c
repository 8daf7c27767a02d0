/* A short leaf is edited in an entry. A long or binary one is a value in its own right, such as
 * JSON in a Java field, and gets a value view. */

#include "editors/value/kg-node-dialog.h"

#include "editors/value/kg-value-view.h"
#include "kg-label.h"
#include "kg-tree-text.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

#define MAX_ENTRY_BYTES 60
#define MAX_PATH_CHARS 120

/* An entry silently cuts what is pasted beyond about this. */
#define FULL_ENTRY_BYTES (G_MAXUINT16 - 8)

typedef struct
{
  KgDecodedValue *value;
  KgChain *chain;
  const KgNode *node;
  GtkWidget *parent;
  gboolean editable;
  GtkWidget *dialog;
  GtkWidget *content;
  GtkWidget *editor;
  GtkWidget *complaint;
} Edit;

static gboolean
edits_source (Edit *edit)
{
  return kg_chain_get_last (edit->chain)->codec->edits_source;
}

static char *
dup_text (Edit *edit, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  if (GTK_IS_ENTRY (edit->editor))
    {
      const char *text = gtk_editable_get_text (GTK_EDITABLE (edit->editor));

      if (strlen (text) < FULL_ENTRY_BYTES)
        return g_strdup (text);
      g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_LIMIT,
                   _ ("The text is too long for this field."));
      return NULL;
    }
  bytes = kg_value_view_dup_bytes (KG_VALUE_VIEW (edit->editor), error);
  if (bytes == NULL)
    return NULL;
  if (edits_source (edit) && g_bytes_get_size (bytes) > 0)
    return g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return kg_escape (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static void
validate (Edit *edit)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = dup_text (edit, &error);
  g_autoptr (GBytes) bytes =
      text != NULL ? kg_chain_edit_node (edit->chain, edit->node, text, &error) : NULL;

  kg_ask_set_can_accept (edit->dialog, bytes != NULL);
  gtk_label_set_text (GTK_LABEL (edit->complaint), error != NULL ? error->message : NULL);
  gtk_widget_set_visible (edit->complaint, error != NULL);
}

static void
edit_free (Edit *edit)
{
  g_object_unref (edit->content);
  g_object_unref (edit->parent);
  g_object_unref (edit->value);
  kg_chain_unref (edit->chain);
  g_free (edit);
}

static void
answered_cb (KgAnswer answer, gpointer data)
{
  Edit *edit = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = answer == KG_ANSWER_ACCEPT ? dup_text (edit, &error) : NULL;

  g_signal_handlers_disconnect_by_data (edit->editor, edit);
  if (text != NULL)
    kg_decoded_value_edit_node (edit->value, edit->chain, edit->node, text, &error);
  if (error != NULL)
    kg_toast_error (edit->parent, error);
  edit_free (edit);
}

static void
present (Edit *edit)
{
  g_autofree char *path = kg_node_dup_path (edit->node);
  g_autofree char *body = kg_label_new (path, strlen (path), MAX_PATH_CHARS);
  KgQuestion question = {
    .heading = edit->editable ? _ ("Edit Value") : _ ("Read-Only Value"),
    .body = body,
    .child = edit->content,
    .accept = edit->editable ? _ ("_Apply") : NULL,
    .typing = edit->editor,
  };

  kg_typing_mark_kept (edit->editor);
  edit->dialog = kg_ask (edit->parent, &question, answered_cb, edit);
  gtk_widget_grab_focus (edit->editor);
  if (edit->editable)
    g_signal_connect_swapped (edit->editor, "changed", G_CALLBACK (validate), edit);
}

static GtkWidget *
new_editor (Edit *edit, gboolean editable)
{
  const KgNode *node = edit->node;
  GBytes *source = kg_chain_get_last (edit->chain)->output;
  g_autoptr (GBytes) bytes =
      edits_source (edit) ? g_bytes_new_from_bytes (source, node->start, node->end - node->start)
                          : g_bytes_new (node->text, node->text_length);
  GtkWidget *editor;

  if (g_bytes_get_size (bytes) <= MAX_ENTRY_BYTES && node->kind != KG_NODE_BYTES)
    {
      g_autofree char *text = kg_chain_dup_node_text (edit->chain, node);

      /* Of JSON that is not UTF-8, only the value view can show every byte. */
      if (g_utf8_validate (text, -1, NULL))
        {
          editor = g_object_new (GTK_TYPE_ENTRY, "text", text, "editable", editable,
                                 "activates-default", TRUE, "width-chars", 32, NULL);
          gtk_accessible_update_property (GTK_ACCESSIBLE (editor), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                          _ ("Value"), -1);
          return editor;
        }
    }
  editor = g_object_new (KG_TYPE_VALUE_VIEW, "editable", editable, "width-request", 480,
                         "height-request", 280, NULL);
  gtk_widget_add_css_class (editor, "frame");
  kg_value_view_set_bytes (KG_VALUE_VIEW (editor), bytes);
  return editor;
}

void
kg_node_dialog_show (GtkWidget *parent, KgDecodedValue *value, const KgNode *node)
{
  Edit *edit = g_new (Edit, 1);
  KgChain *chain = kg_decoded_value_get_chain (value);
  g_autoptr (GError) refusal = NULL;
  gboolean editable =
      kg_chain_check_node (chain, node, &refusal) && kg_decoded_value_is_writable (value);

  *edit =
      (Edit){ g_object_ref (value), kg_chain_ref (chain), node, g_object_ref (parent), editable };
  edit->content = g_object_ref_sink (gtk_box_new (GTK_ORIENTATION_VERTICAL, 9));
  edit->editor = new_editor (edit, editable);
  edit->complaint =
      g_object_new (GTK_TYPE_LABEL, "label", refusal != NULL ? refusal->message : "", "visible",
                    refusal != NULL, "wrap", TRUE, "max-width-chars", 40, "xalign", 0.0, NULL);
  gtk_widget_add_css_class (edit->complaint, editable ? "error" : "dim-label");
  gtk_box_append (GTK_BOX (edit->content), edit->editor);
  gtk_box_append (GTK_BOX (edit->content), edit->complaint);
  present (edit);
}
