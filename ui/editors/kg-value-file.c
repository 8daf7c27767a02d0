#include "editors/kg-value-file.h"

#include "kg-label.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

#define LARGEST_VALUE (512 * 1024 * 1024)

typedef struct
{
  GtkWidget *view;
  KgDatabase *database;
  KgRequest *download;
  GFile *file;
} Export;

/* Takes @error, which may be NULL. */
static void
end_export (Export *export, GError *error)
{
  if (error != NULL)
    kg_tell (export->view, _ ("Could Not Save the File"), error->message);

  g_clear_error (&error);
  g_object_unref (export->view);
  g_object_unref (export->database);
  g_clear_pointer (&export->download, kg_request_unref);
  g_clear_object (&export->file);
  g_free (export);
}

static void
written_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Export *export = data;
  g_autofree char *name = g_file_get_parse_name (export->file);
  GError *error = NULL;

  if (g_file_replace_contents_finish (export->file, result, NULL, &error))
    kg_toast (export->view, _ ("Saved to %s"), name);
  end_export (export, error);
}

static void
write_file (Export *export, GBytes *bytes, GError *error)
{
  if (bytes == NULL)
    end_export (export, error);
  else
    g_file_replace_contents_bytes_async (export->file, bytes, NULL, FALSE, G_FILE_CREATE_PRIVATE,
                                         NULL, written_cb, export);
}

static void
downloaded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  GError *error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  g_autoptr (GBytes) bytes = reply != NULL ? kg_reply_dup_bytes (reply) : NULL;

  if (reply != NULL && bytes == NULL)
    error =
        g_error_new_literal (KG_ERROR, KG_ERROR_FAILED, _ ("The key has expired or been deleted."));
  write_file (data, bytes, error);
}

static void
encoded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  GError *error = NULL;
  g_autoptr (GBytes) bytes =
      kg_value_view_dup_bytes_finish (KG_VALUE_VIEW (source), result, &error);

  write_file (data, bytes, error);
}

static void
target_chosen_cb (GFile *file, gpointer data)
{
  Export *export = data;

  g_set_object (&export->file, file);
  if (file == NULL)
    end_export (export, NULL);
  else if (export->download != NULL)
    kg_database_send_async (export->database, g_steal_pointer (&export->download), NULL,
                            downloaded_cb, export);
  else
    kg_value_view_dup_bytes_async (KG_VALUE_VIEW (export->view), NULL, encoded_cb, export);
}

void
kg_value_file_save (KgValueView *view, KgKey *key, KgRequest *download)
{
  GBytes *name = kg_key_get_name (key);
  g_autofree char *label =
      kg_label_for_key (g_bytes_get_data (name, NULL), g_bytes_get_size (name), 60, NULL);
  Export *export = g_new (Export, 1);

  *export = (Export){ g_object_ref (GTK_WIDGET (view)), g_object_ref (kg_key_get_database (key)),
                      download };
  kg_choose_file_to_save (export->view, _ ("Save Value"), g_strdelimit (label, "/\\:*?\"<>|", '_'),
                          target_chosen_cb, export);
}

static void
read_file (GTask *task, gpointer source, gpointer file, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, "standard::size,standard::type", 0, NULL, &error);
  GBytes *bytes = NULL;

  if (info != NULL && g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR)
    error = g_error_new_literal (KG_ERROR, KG_ERROR_INVALID, _ ("That is not a regular file."));
  else if (info != NULL && g_file_info_get_size (info) > LARGEST_VALUE)
    error = g_error_new_literal (KG_ERROR, KG_ERROR_INVALID, _ ("A value can be at most 512 MB."));
  else if (info != NULL)
    bytes = g_file_load_bytes (file, NULL, NULL, &error);

  if (bytes != NULL)
    g_task_return_pointer (task, bytes, (GDestroyNotify) g_bytes_unref);
  else
    g_task_return_error (task, error);
}

static void
source_chosen_cb (GFile *file, gpointer data)
{
  g_autoptr (GTask) task = data;

  if (file == NULL)
    {
      g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "No file was chosen");
      return;
    }

  g_task_set_task_data (task, g_object_ref (file), g_object_unref);
  g_task_run_in_thread (task, read_file);
}

void
kg_value_file_load_async (GtkWidget *parent, GAsyncReadyCallback callback, gpointer user_data)
{
  kg_choose_file_to_open (parent, _ ("Replace Value with File"), NULL, source_chosen_cb,
                          g_task_new (NULL, NULL, callback, user_data));
}

GBytes *
kg_value_file_load_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
