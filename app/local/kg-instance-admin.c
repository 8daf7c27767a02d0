#include "kg-instance-admin.h"

#include "kg-database.h"
#include "kg-private-file.h"

#include <glib/gi18n.h>

#define PATIENCE_SECONDS 3600

static void
sent_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  KgReply *reply = kg_database_send_finish (KG_DATABASE (source), result, &error);

  kg_session_close (kg_database_get_session (KG_DATABASE (source)));
  if (reply != NULL)
    g_task_return_pointer (task, reply, (GDestroyNotify) kg_reply_unref);
  else
    g_task_return_error (task, error);
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (KgDatabase) database = NULL;
  GError *error = NULL;

  if (!kg_session_open_finish (KG_SESSION (source), result, &error))
    {
      g_task_return_error (task, error);
      return;
    }
  database = kg_database_new (KG_SESSION (source), 0);
  kg_database_send_async (database, kg_request_ref (g_task_get_task_data (task)), NULL, sent_cb,
                          g_object_ref (task));
}

void
kg_instance_send_async (KgInstance *self,
                        KgRequest *request,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);
  g_autoptr (KgProfile) profile = NULL;
  g_autoptr (KgSession) session = NULL;

  g_task_set_task_data (task, request, (GDestroyNotify) kg_request_unref);
  if (kg_instance_get_profile (self) == NULL)
    {
      g_task_return_new_error (task, KG_ERROR, KG_ERROR_LOST, _ ("The server is not running"));
      return;
    }

  profile = kg_profile_copy (kg_instance_get_profile (self));
  profile->timeout = PATIENCE_SECONDS;
  profile->read_only = FALSE;
  session = kg_session_new (profile);
  kg_session_open_async (session, NULL, opened_cb, g_steal_pointer (&task));
}

KgReply *
kg_instance_send_finish (KgInstance *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gboolean
copy_contents (GOutputStream *output, gpointer source, GError **error)
{
  g_autoptr (GFileInputStream) input = g_file_read (source, NULL, error);

  return input != NULL
         && g_output_stream_splice (output, G_INPUT_STREAM (input), 0, NULL, error) >= 0;
}

static void
deliver_thread (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  GPtrArray *files = data;
  GError *error = NULL;
  /* A move across disks would not leave an old file whole until the new one is complete. */
  gboolean is_delivered =
      kg_private_file_fill (files->pdata[0], copy_contents, files->pdata[1], &error);

  g_file_delete (files->pdata[1], NULL, NULL);
  if (is_delivered)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
exported_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  g_autoptr (KgReply) path = kg_instance_send_finish (KG_INSTANCE (source), result, &error);

  if (path == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  g_ptr_array_add (g_task_get_task_data (task),
                   g_file_new_for_path (kg_reply_get_data (path, NULL)));
  g_task_run_in_thread (task, deliver_thread);
}

void
kg_instance_export_async (KgInstance *self,
                          const char *target,
                          GFile *file,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);
  GPtrArray *files = g_ptr_array_new_with_free_func (g_object_unref);

  g_ptr_array_add (files, g_object_ref (file));
  g_task_set_task_data (task, files, (GDestroyNotify) g_ptr_array_unref);
  kg_instance_send_async (self, kg_request_new_words ("KEYGLASS", "EXPORT", target, NULL),
                          exported_cb, task);
}

gboolean
kg_instance_export_finish (KgInstance *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

/* The manager's connections have their name only once they have signed in. */
static gboolean
is_signing_in (const char *line)
{
  return g_regex_match_simple (" name= age=[01] .* cmd=(NULL|auth|ping) ", line, 0, 0);
}

guint
kg_count_applications (const KgReply *client_list)
{
  g_auto (GStrv) lines = g_strsplit (kg_reply_get_data (client_list, NULL), "\n", -1);
  guint count = 0;

  for (char **line = lines; *line != NULL; line++)
    count += **line != '\0' && strstr (*line, " name=keyglass ") == NULL && !is_signing_in (*line);
  return count;
}

static const char *
choose_password (KgProfile *profile, const char *stand_in)
{
  const char *password = profile->secrets[KG_SECRET_PASSWORD];

  return password != NULL && stand_in != NULL ? stand_in : password;
}

char *
kg_instance_dup_cli_command (KgInstance *self, const char *password)
{
  KgProfile *profile = kg_instance_get_profile (self);
  const char *shown = choose_password (profile, password);
  g_autofree char *quoted = shown != NULL ? g_shell_quote (shown) : NULL;

  return g_strdup_printf ("redis-cli -h %s -p %d%s%s", profile->host, profile->port,
                          quoted != NULL ? " -a " : "", quoted != NULL ? quoted : "");
}

char *
kg_instance_dup_spring_config (KgInstance *self, const char *password)
{
  KgProfile *profile = kg_instance_get_profile (self);
  const char *shown = choose_password (profile, password);
  const char *quote = strchr (profile->host, ':') != NULL ? "'" : "";
  GString *text = g_string_new ("spring:\n  data:\n    redis:\n");

  g_string_append_printf (text, "      host: %s%s%s\n      port: %d", quote, profile->host, quote,
                          profile->port);
  if (shown != NULL)
    {
      g_autoptr (GString) escaped = g_string_new (shown);

      g_string_replace (escaped, "'", "''", 0);
      g_string_append_printf (text, "\n      password: '%s'", escaped->str);
    }
  return g_string_free (text, FALSE);
}
