#include "editors/kg-key-actions.h"

#include "editors/kg-encoding-row.h"
#include "editors/kg-form.h"
#include "editors/kg-ttl-row.h"
#include "kg-history.h"
#include "kg-key-commands.h"
#include "kg-label.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

/* Spares the user a form that could not be written. */
static gboolean
may_write (GtkWidget *parent, KgDatabase *database)
{
  gboolean read_only = kg_session_get_read_only (kg_database_get_session (database));

  if (read_only)
    kg_toast (parent, "%s", _ ("This connection is read-only."));
  return !read_only;
}

static KgEdit *
make_rename (KgForm *form, char **description, GError **error)
{
  g_autoptr (GBytes) name = kg_encoding_row_dup_key_name (form, error);

  if (name == NULL)
    return NULL;

  *description = kg_sentence_about (_ ("Renamed to “%s”"), name);
  return kg_edit_new_rename (kg_form_get_database (form), kg_form_get_key (form), name,
                             kg_form_get_replace (form));
}

static KgEdit *
make_duplicate (KgForm *form, char **description, GError **error)
{
  g_autoptr (GBytes) name = kg_encoding_row_dup_key_name (form, error);

  if (name == NULL)
    return NULL;
  if (g_bytes_equal (name, kg_form_get_key (form)))
    return kg_refuse (error, _ ("The copy needs another name."));

  *description = kg_sentence_about (_ ("Duplicated as “%s”"), name);
  return kg_edit_new_duplicate (kg_form_get_key (form), name, kg_form_get_replace (form));
}

static void
present_naming (KgForm *form, KgKeyEventFunc func, const char *suffix)
{
  GtkWidget *row = kg_encoding_row_add_key_name (form, _ ("New Name"), kg_form_get_key (form));
  int end = -1;

  gtk_editable_insert_text (GTK_EDITABLE (row), suffix, -1, &end);
  kg_form_set_listener (form, func);
  kg_form_offer_replace (form);
  kg_form_present (form);
}

void
kg_key_action_rename (GtkWidget *parent, KgDatabase *database, GBytes *key, KgKeyEventFunc func)
{
  if (may_write (parent, database))
    present_naming (
        kg_form_new (parent, database, key, _ ("Rename Key"), _ ("_Rename"), make_rename), func,
        "");
}

void
kg_key_action_duplicate (GtkWidget *parent, KgDatabase *database, GBytes *key, KgKeyEventFunc func)
{
  if (may_write (parent, database))
    present_naming (
        kg_form_new (parent, database, key, _ ("Duplicate Key"), _ ("_Duplicate"), make_duplicate),
        func, "-copy");
}

static KgEdit *
make_ttl (KgForm *form, char **description, GError **error)
{
  gint64 ttl;

  if (!kg_ttl_row_read (form, &ttl, error))
    return NULL;

  *description = kg_sentence_about (ttl == KG_TTL_NONE ? _ ("Removed the TTL of “%s”")
                                                       : _ ("Set the TTL of “%s”"),
                                    kg_form_get_key (form));
  return kg_edit_new_ttl (kg_form_get_key (form), ttl);
}

typedef struct
{
  GtkWidget *parent;
  GBytes *key;
  KgKeyEventFunc func;
} TtlRequest;

static void
ttl_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree TtlRequest *request = data;
  g_autoptr (GtkWidget) parent = request->parent;
  g_autoptr (GBytes) key = request->key;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  KgForm *form;

  if (reply == NULL)
    kg_toast_error (parent, error);
  if (reply == NULL || gtk_widget_get_root (parent) == NULL)
    return;

  form = kg_form_new (parent, KG_DATABASE (source), key, _ ("Time to Live"), _ ("_Set"), make_ttl);
  kg_ttl_row_add (form, kg_reply_get_integer (reply), TRUE);
  kg_form_set_listener (form, request->func);
  kg_form_present (form);
}

void
kg_key_action_set_ttl (GtkWidget *parent, KgDatabase *database, GBytes *key, KgKeyEventFunc func)
{
  TtlRequest *request;

  if (!may_write (parent, database))
    return;

  request = g_new (TtlRequest, 1);
  *request = (TtlRequest){ g_object_ref (parent), g_bytes_ref (key), func };
  kg_database_send_async (database, kg_request_new ("PTTL", key, NULL), NULL, ttl_cb, request);
}

void
kg_key_action_delete (GtkWidget *parent, KgDatabase *database, GBytes *key, KgKeyEventFunc func)
{
  g_autoptr (KgEdit) edit = kg_edit_new_delete (key);
  g_autofree char *description = kg_sentence_about (_ ("Deleted “%s”"), key);

  if (may_write (parent, database))
    kg_commit (parent, &(KgCommit){ database, edit, description, func, parent });
}

static void
commands_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWidget) parent = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = kg_key_commands_finish (result, &error);

  if (text == NULL)
    {
      kg_toast_error (parent, error);
      return;
    }

  gdk_clipboard_set_text (gtk_widget_get_clipboard (parent), text);
  kg_toast (parent, "%s", _ ("Copied as commands"));
}

void
kg_key_action_copy_command (GtkWidget *parent, KgDatabase *database, GBytes *key)
{
  kg_key_commands_async (database, key, commands_cb, g_object_ref (parent));
}

void
kg_key_action_undo (GtkWidget *parent, KgDatabase *database, GBytes *key)
{
  KgHistoryEntry *entry = kg_history_find (kg_history_get (kg_database_get_session (database)),
                                           kg_database_get_number (database), key);

  if (may_write (parent, database))
    kg_commit_undo (parent, database, entry != NULL ? entry->id : 0);
}
