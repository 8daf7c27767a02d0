#include "editors/kg-commit.h"

#include "connections/kg-confirm.h"
#include "editors/kg-conflict-dialog.h"
#include "kg-history.h"
#include "kg-label.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

typedef struct
{
  KgDatabase *database;
  KgEdit *edit;
  char *description;
  KgKeyEventFunc func;
  GtkWidget *listener;
  GtkWidget *overlay; /* Outlives a page that is closed while its write is under way. */
  guint64 undone_id;  /* The history entry whose inverse this runs, or 0. */
} Job;

/* Waits for the Undo of one edit. A toast's holds the database weakly, so that it keeps no closed
 * session alive. */
typedef struct
{
  GWeakRef session;
  int database;
  guint64 id;
  KgKeyEventFunc func;
  GtkWidget *listener;
} Undo;

static void run (GTask *task);

static void
job_free (Job *job)
{
  g_object_unref (job->database);
  kg_edit_unref (job->edit);
  g_free (job->description);
  g_clear_object (&job->listener);
  g_clear_object (&job->overlay);
  g_free (job);
}

static Undo *
undo_new (Job *job, guint64 id)
{
  Undo *undo = g_new (Undo, 1);

  *undo = (Undo){ { { 0 } }, kg_database_get_number (job->database), id, job->func, job->listener };
  g_weak_ref_init (&undo->session, kg_database_get_session (job->database));
  return undo;
}

static void
undo_free (Undo *undo)
{
  g_weak_ref_clear (&undo->session);
  g_free (undo);
}

static KgDatabase *
undo_dup_database (Undo *undo)
{
  g_autoptr (KgSession) session = g_weak_ref_get (&undo->session);

  return session != NULL ? kg_database_new (session, undo->database) : NULL;
}

char *
kg_sentence_about (const char *format, GBytes *name)
{
  g_autofree char *label = kg_label_for_key (g_bytes_get_data (name, NULL), g_bytes_get_size (name),
                                             KG_QUOTED_LENGTH, NULL);

  return g_strdup_printf (format, label);
}

char *
kg_sentence_about_field (const char *format, GBytes *field)
{
  g_autofree char *label = kg_label_preview (g_bytes_get_data (field, NULL),
                                             g_bytes_get_size (field), KG_QUOTED_LENGTH, NULL);

  return g_strdup_printf (format, label);
}

gpointer
kg_refuse (GError **error, const char *message)
{
  g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID, message);
  return NULL;
}

static GtkWidget *
get_anchor (GTask *task)
{
  GtkWidget *parent = g_task_get_source_object (task);
  Job *job = g_task_get_task_data (task);

  return gtk_widget_get_root (parent) != NULL || job->overlay == NULL ? parent : job->overlay;
}

static void
tell_listener (KgKeyEventFunc func, GtkWidget *listener, KgDatabase *database, KgEdit *edit)
{
  GBytes *key = kg_edit_get_key (edit), *new_key = kg_edit_get_new_key (edit);

  if (func == NULL || gtk_widget_get_root (listener) == NULL)
    return;

  if (kg_edit_is_rename (edit))
    func (listener, database, KG_KEY_RENAMED, key, new_key);
  else if (new_key != NULL || !kg_edit_key_existed (edit))
    func (listener, database, KG_KEY_CREATED, new_key != NULL ? new_key : key, NULL);
  else
    func (listener, database, kg_edit_key_exists (edit) ? KG_KEY_CHANGED : KG_KEY_DELETED, key,
          NULL);
}

static void
written_cb (KgHistory *history, int number, KgEdit *edit, Undo *undo)
{
  const KgHistoryEntry *entry = kg_history_lookup (history, undo->id);
  g_autoptr (KgDatabase) database = undo_dup_database (undo);

  if (entry != NULL && entry->inverse == edit)
    tell_listener (undo->func, undo->listener, database, edit);
  if (entry == NULL)
    g_signal_handlers_disconnect_by_data (history, undo);
}

static void
undo_clicked_cb (GtkWidget *overlay, gpointer data)
{
  g_autoptr (KgDatabase) database = undo_dup_database (data);

  if (database != NULL)
    kg_commit_undo (overlay, database, ((Undo *) data)->id);
}

/* The offer ends with its connection, once the edit is undone by other means, and once a later edit
 * of the key stands in its way. */
static void
withdraw_stale_offer (AdwToast *toast)
{
  Undo *undo = g_object_get_data (G_OBJECT (toast), "undo");
  g_autoptr (KgSession) session = undo != NULL ? g_weak_ref_get (&undo->session) : NULL;
  KgHistoryEntry *entry = NULL;

  if (undo == NULL)
    return;
  if (session != NULL && kg_session_get_state (session) != KG_SESSION_CLOSED)
    entry = kg_history_lookup (kg_history_get (session), undo->id);
  if (entry == NULL
      || kg_history_find (kg_history_get (session), undo->database,
                          kg_edit_get_key (entry->inverse))
             != entry)
    adw_toast_dismiss (toast);
}

/* A toast outlives its dismissal while it fades, and must not be dismissed twice. */
static void
offer_ended_cb (GObject *toast)
{
  g_object_set_data (toast, "undo", NULL);
}

static void
offer_undo (GTask *task, guint64 id)
{
  Job *job = g_task_get_task_data (task);
  KgSession *session = kg_database_get_session (job->database);
  Undo *undo = undo_new (job, id);
  AdwToast *toast = kg_toast_with_action (get_anchor (task), job->description, _ ("_Undo"),
                                          undo_clicked_cb, undo, (GDestroyNotify) undo_free);

  if (toast == NULL)
    return;
  g_object_set_data (G_OBJECT (toast), "undo", undo);
  g_signal_connect_object (kg_history_get (session), "changed", G_CALLBACK (withdraw_stale_offer),
                           toast, G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "notify::state", G_CALLBACK (withdraw_stale_offer), toast,
                           G_CONNECT_SWAPPED);
  g_signal_connect (toast, "dismissed", G_CALLBACK (offer_ended_cb), NULL);
}

static void
record (GTask *task)
{
  Job *job = g_task_get_task_data (task);
  KgHistory *history = kg_history_get (kg_database_get_session (job->database));
  int number = kg_database_get_number (job->database);
  guint64 id =
      job->undone_id == 0 ? kg_history_add (history, number, job->edit, job->description) : 0;

  if (id != 0)
    offer_undo (task, id);
  else
    kg_toast (get_anchor (task), "%s", job->description);

  if (id != 0 && job->func != NULL)
    {
      GClosure *closure =
          g_cclosure_new (G_CALLBACK (written_cb), undo_new (job, id), (GClosureNotify) undo_free);

      g_object_watch_closure (G_OBJECT (job->listener), closure);
      g_signal_connect_closure (history, "written", closure, FALSE);
    }

  kg_history_announce (history, number, job->edit);
  kg_history_remove (history, job->undone_id);
  tell_listener (job->func, job->listener, job->database, job->edit);
}

static void
conflict_answered_cb (KgAnswer answer, gpointer data)
{
  g_autoptr (GTask) task = data;
  Job *job = g_task_get_task_data (task);

  if (answer != KG_ANSWER_ACCEPT)
    {
      g_task_return_int (task,
                         answer == KG_ANSWER_CANCEL ? KG_COMMIT_CANCELLED : KG_COMMIT_DISCARDED);
      return;
    }

  kg_edit_accept_conflict (job->edit);
  run (task);
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;

  if (kg_confirm_destructive_finish (result))
    run (task);
  else
    g_task_return_int (task, KG_COMMIT_CANCELLED);
}

static void
confirm (GTask *task, const char *heading, const char *body)
{
  Job *job = g_task_get_task_data (task);

  kg_confirm_destructive_async (get_anchor (task), kg_database_get_session (job->database), heading,
                                body, _ ("_Go Ahead"), confirmed_cb, g_object_ref (task));
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Job *job = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;

  if (kg_edit_run_finish (result, &error))
    {
      if (kg_edit_has_run (job->edit))
        record (task);
      g_task_return_int (task, KG_COMMIT_DONE);
    }
  else if (g_error_matches (error, KG_EDIT_ERROR, KG_EDIT_ERROR_CONFLICT))
    kg_conflict_dialog_present (get_anchor (task), kg_edit_get_conflict (job->edit),
                                conflict_answered_cb, g_object_ref (task));
  else if (g_error_matches (error, KG_EDIT_ERROR, KG_EDIT_ERROR_NO_UNDO))
    {
      kg_edit_forgo_undo (job->edit);
      confirm (task, _ ("This Cannot Be Undone"), error->message);
    }
  else
    g_task_return_error (task, g_steal_pointer (&error));
}

static void
run (GTask *task)
{
  Job *job = g_task_get_task_data (task);

  kg_edit_run_async (job->edit, job->database, ran_cb, g_object_ref (task));
}

static GTask *
new_task (GtkWidget *parent, const KgCommit *commit, GAsyncReadyCallback callback, gpointer data)
{
  GTask *task = g_task_new (parent, NULL, callback, data);
  Job *job = g_new0 (Job, 1);

  job->database = g_object_ref (commit->database);
  job->edit = kg_edit_ref (commit->edit);
  job->description = g_strdup (commit->description);
  job->func = commit->func;
  g_set_object (&job->listener, commit->listener);
  g_set_object (&job->overlay, gtk_widget_get_ancestor (parent, ADW_TYPE_TOAST_OVERLAY));
  g_task_set_task_data (task, job, (GDestroyNotify) job_free);
  return task;
}

void
kg_commit_async (GtkWidget *parent,
                 const KgCommit *commit,
                 GAsyncReadyCallback callback,
                 gpointer user_data)
{
  g_autoptr (GTask) task = new_task (parent, commit, callback, user_data);
  KgSession *session = kg_database_get_session (commit->database);
  GBytes *new_key = kg_edit_get_new_key (commit->edit);
  g_autofree char *body = NULL;

  if (!kg_session_get_profile (session)->production || kg_session_get_read_only (session)
      || !kg_edit_is_destructive (commit->edit))
    {
      run (task);
      return;
    }

  body = kg_sentence_about (_ ("This removes data from “%s”, or makes it expire."),
                            new_key != NULL ? new_key : kg_edit_get_key (commit->edit));
  confirm (task, _ ("Change Production Data?"), body);
}

KgCommitResult
kg_commit_finish (GAsyncResult *result, GError **error)
{
  gssize outcome = g_task_propagate_int (G_TASK (result), error);

  return outcome < 0 ? KG_COMMIT_FAILED : outcome;
}

KgCommitResult
kg_commit_finish_and_report (GAsyncResult *result)
{
  g_autoptr (GError) error = NULL;
  KgCommitResult outcome = kg_commit_finish (result, &error);
  Job *job = g_task_get_task_data (G_TASK (result));
  GtkWidget *anchor = get_anchor (G_TASK (result));

  if (error != NULL && gtk_widget_get_root (anchor) != NULL)
    kg_tell (anchor,
             g_error_matches (error, KG_ERROR, KG_ERROR_UNKNOWN_OUTCOME)
                 ? _ ("The Outcome Is Unknown")
             : job->undone_id != 0 ? _ ("Could Not Undo")
                                   : _ ("Could Not Write"),
             error->message);
  return outcome;
}

static void
report_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  kg_commit_finish_and_report (result);
}

void
kg_commit (GtkWidget *parent, const KgCommit *commit)
{
  kg_commit_async (parent, commit, report_cb, NULL);
}

static void
undone_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  Job *job = g_task_get_task_data (G_TASK (result));
  KgHistory *history = kg_history_get (kg_database_get_session (job->database));
  KgHistoryEntry *entry = kg_history_lookup (history, job->undone_id);

  if (entry != NULL)
    entry->running = FALSE;
  kg_commit_finish_and_report (result);
}

void
kg_commit_undo (GtkWidget *parent, KgDatabase *database, guint64 history_id)
{
  KgHistoryEntry *entry =
      kg_history_lookup (kg_history_get (kg_database_get_session (database)), history_id);
  g_autofree char *description = NULL;
  g_autoptr (GTask) task = NULL;

  if (entry == NULL)
    kg_toast (parent, "%s", _ ("There is nothing to undo"));
  if (entry == NULL || entry->running)
    return;

  entry->running = TRUE;
  description = g_strdup_printf (_ ("Undone: %s"), entry->description);
  task = new_task (parent, &(KgCommit){ database, entry->inverse, description }, undone_cb, NULL);
  ((Job *) g_task_get_task_data (task))->undone_id = history_id;
  run (task);
}
