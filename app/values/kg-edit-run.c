/* Runs an edit's steps in turn, each on a connection of its own and in two round trips:
 *
 *   WATCH, the reads, MULTI      then, if all is as expected,      the writes, EXEC
 *
 * An EXEC that WATCH aborts has written nothing, so the step starts over with its checks. If a
 * later step fails, the earlier ones are taken back. */

#include "kg-edit-private.h"

#include <glib/gi18n.h>

#define ATTEMPTS_BEFORE_SCRIPT 3
#define MAX_ATTEMPTS 40

typedef struct
{
  KgEdit *edit;
  KgDatabase *database;
  KgConnection *connection;
  guint position;
  guint n_attempts;
  gboolean in_script;
  gboolean lacks_transactions;
  gboolean lacks_scripts;
  GPtrArray *reads;
  guint n_firm_reads;
  GError *failure; /* While earlier steps are being taken back. */
} Run;

static void begin_step (GTask *task);
static void attempt (GTask *task);

static void
run_free (Run *run)
{
  kg_edit_unref (run->edit);
  g_object_unref (run->database);
  g_clear_object (&run->connection);
  g_clear_pointer (&run->reads, g_ptr_array_unref);
  g_clear_error (&run->failure);
  g_free (run);
}

static KgStep *
current_step (Run *run)
{
  return run->edit->steps->pdata[run->position];
}

static void
release (Run *run)
{
  if (run->connection != NULL)
    kg_database_release (run->database, g_steal_pointer (&run->connection));
}

static void
taken_back_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  g_autoptr (GError) error = NULL;
  Run *run = g_task_get_task_data (task);

  if (kg_edit_run_finish (result, &error))
    g_task_return_error (task, g_steal_pointer (&run->failure));
  else
    g_task_return_new_error (task, KG_ERROR, KG_ERROR_FAILED,
                             _ ("%s The key now exists under both names."), run->failure->message);
}

/* Takes @error. */
static void
fail (GTask *task, GError *error)
{
  Run *run = g_task_get_task_data (task);
  g_autoptr (KgEdit) inverse = kg_edit_invert_steps (run->edit, run->position);

  release (run);

  /* If the source may have been deleted, its copy must stay. So must a copy that replaced a key
   * which was not kept, and what a failed attempt to take something back has left. */
  if (inverse->steps->len == 0 || g_error_matches (error, KG_ERROR, KG_ERROR_UNKNOWN_OUTCOME)
      || run->edit->forgoes_undo || run->edit->is_rollback)
    {
      g_task_return_error (task, error);
      return;
    }

  run->failure = error;
  inverse->is_rollback = TRUE;
  kg_edit_run_async (inverse, run->database, taken_back_cb, g_object_ref (task));
}

static void
rerouted_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);

  if (reply == NULL)
    fail (task, error);
  else
    attempt (task);
}

static gboolean
is_redirection (const GError *error)
{
  return error->domain == KG_ERROR
         && (g_str_has_prefix (error->message, "MOVED ")
             || g_str_has_prefix (error->message, "ASK ")
             || g_str_has_prefix (error->message, "TRYAGAIN"));
}

/* Takes @error, after which nothing has been written, and tries again if that may help. */
static void
recover (GTask *task, GError *error)
{
  Run *run = g_task_get_task_data (task);

  if (run->n_attempts >= MAX_ATTEMPTS)
    fail (task, error);
  else if (g_error_matches (error, KG_EDIT_ERROR, KG_EDIT_ERROR_BUSY))
    {
      g_error_free (error);
      attempt (task);
    }
  else if (is_redirection (error)
           || (g_error_matches (error, KG_ERROR, KG_ERROR_LOST) && run->n_attempts == 1))
    {
      /* A routed request finds the key's present server, or waits for the connection to return. */
      g_error_free (error);
      g_clear_object (&run->connection);
      kg_database_send_async (run->database, kg_request_new ("TYPE", current_step (run)->key, NULL),
                              NULL, rerouted_cb, g_object_ref (task));
    }
  else
    fail (task, error);
}

static GError *
new_busy_error (void)
{
  return g_error_new_literal (KG_EDIT_ERROR, KG_EDIT_ERROR_BUSY,
                              _ ("Others write to this key without pause, so the change could not "
                                 "be checked. Nothing was written."));
}

/* Why the server refused the transaction as a whole, or NULL. */
static GError *
find_refusal (Run *run, const KgReply *replies)
{
  gsize n_replies = kg_reply_get_length (replies);
  const KgReply *results = kg_reply_get_element (replies, n_replies - 1);
  GError *error = NULL;

  if (kg_reply_get_kind (results) == KG_REPLY_ARRAY)
    return NULL;

  for (gsize i = 0; i < n_replies && error == NULL; i++)
    kg_reply_check (kg_reply_get_element (replies, i), &error);

  if (run->in_script && !run->lacks_transactions
      && g_error_matches (error, KG_ERROR, KG_ERROR_UNAVAILABLE))
    {
      run->lacks_scripts = TRUE;
      g_clear_error (&error);
    }
  else if (run->lacks_transactions && g_error_matches (error, KG_ERROR, KG_ERROR_UNAVAILABLE))
    g_prefix_error (&error, "%s ", _ ("A safe edit needs WATCH and MULTI, or else EVAL."));
  return error != NULL ? error : new_busy_error ();
}

static void
written_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Run *run = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (KgReply) replies =
      kg_connection_pipeline_finish (KG_CONNECTION (source), result, &error);

  if (replies == NULL)
    fail (task, error);
  else if ((error = find_refusal (run, replies)) != NULL)
    recover (task, error);
  else if (!kg_step_record (current_step (run),
                            kg_reply_get_element (replies, kg_reply_get_length (replies) - 1),
                            &error))
    fail (task, error);
  else
    {
      release (run);
      run->position++;
      begin_step (task);
    }
}

static void
send_writes (GTask *task, const KgReply *replies)
{
  Run *run = g_task_get_task_data (task);
  GPtrArray *requests = kg_pipeline_new ();

  if (run->in_script)
    {
      g_autoptr (GPtrArray) writes = kg_pipeline_new ();

      kg_step_write (current_step (run), TRUE, writes);
      g_ptr_array_add (requests, kg_step_new_script (current_step (run), run->reads,
                                                     run->n_firm_reads, replies, writes));
    }
  else
    {
      kg_step_write (current_step (run), FALSE, requests);
      g_ptr_array_add (requests, kg_request_new ("EXEC", NULL));
    }
  kg_connection_pipeline_async (run->connection, requests, NULL, written_cb, g_object_ref (task));
}

/* The writes are sent only once WATCH and MULTI are known to have worked. */
static gboolean
check_transaction (Run *run, const KgReply *replies, GError **error)
{
  if (kg_reply_check (kg_reply_get_element (replies, 0), error)
      && kg_reply_check (kg_reply_get_element (replies, kg_reply_get_length (replies) - 1), error))
    return TRUE;

  if (g_error_matches (*error, KG_ERROR, KG_ERROR_UNAVAILABLE) && !run->lacks_scripts)
    {
      run->lacks_transactions = TRUE;
      g_error_free (*error);
      *error = new_busy_error ();
    }
  return FALSE;
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Run *run = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (KgReply) replies =
      kg_connection_pipeline_finish (KG_CONNECTION (source), result, &error);

  if (replies != NULL && (run->in_script || check_transaction (run, replies, &error))
      && kg_step_check (current_step (run), (KgReplies){ replies, run->in_script ? 0 : 1 }, &error))
    {
      send_writes (task, replies);
      return;
    }

  /* The probe of RESTORE counts as a write, but it changes nothing. */
  if (g_error_matches (error, KG_ERROR, KG_ERROR_UNKNOWN_OUTCOME))
    {
      g_error_free (error);
      error = g_error_new_literal (KG_ERROR, KG_ERROR_LOST,
                                   _ ("The connection was lost. Nothing was written."));
    }
  release (run);
  recover (task, error);
}

static void
send_reads (GTask *task)
{
  Run *run = g_task_get_task_data (task);
  KgSession *session = kg_database_get_session (run->database);
  GPtrArray *requests = kg_pipeline_new ();

  run->in_script =
      run->lacks_transactions || (run->n_attempts > ATTEMPTS_BEFORE_SCRIPT && !run->lacks_scripts);

  g_clear_pointer (&run->reads, g_ptr_array_unref);
  run->reads = kg_pipeline_new ();
  run->n_firm_reads = kg_step_read (current_step (run), session, run->reads);

  if (!run->in_script)
    {
      g_ptr_array_add (requests, kg_request_new ("WATCH", NULL));
      kg_step_add_keys (current_step (run), requests->pdata[0], FALSE);
    }
  g_ptr_array_extend (requests, run->reads, (GCopyFunc) kg_request_ref, NULL);
  if (!run->in_script)
    g_ptr_array_add (requests, kg_request_new ("MULTI", NULL));
  kg_connection_pipeline_async (run->connection, requests, NULL, read_cb, g_object_ref (task));
}

static void
leased_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Run *run = g_task_get_task_data (task);
  GError *error = NULL;

  run->connection = kg_database_lease_finish (KG_DATABASE (source), result, &error);
  if (run->connection == NULL)
    fail (task, error);
  else
    send_reads (task);
}

static void
attempt (GTask *task)
{
  Run *run = g_task_get_task_data (task);

  run->n_attempts++;
  if (run->connection != NULL)
    send_reads (task);
  else
    kg_database_lease_async (run->database, current_step (run)->key, NULL, leased_cb,
                             g_object_ref (task));
}

static void
begin_step (GTask *task)
{
  Run *run = g_task_get_task_data (task);

  if (run->position == run->edit->steps->len)
    {
      g_task_return_boolean (task, TRUE);
      return;
    }

  run->n_attempts = 0;
  kg_step_prepare (current_step (run));
  attempt (task);
}

void
kg_edit_run_async (KgEdit *self,
                   KgDatabase *database,
                   GAsyncReadyCallback callback,
                   gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);
  Run *run = g_new0 (Run, 1);

  run->edit = kg_edit_ref (self);
  run->database = g_object_ref (database);
  g_task_set_task_data (task, run, (GDestroyNotify) run_free);

  if (kg_edit_is_empty (self))
    g_task_return_boolean (task, TRUE);
  else if (kg_session_get_read_only (kg_database_get_session (database)))
    g_task_return_new_error (task, KG_ERROR, KG_ERROR_READ_ONLY,
                             _ ("This connection is read-only."));
  else
    begin_step (task);
}

gboolean
kg_edit_run_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
