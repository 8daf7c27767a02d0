#include "kg-job.h"

#include "kg-label.h"
#include "kg-pace.h"

#include <glib/gi18n.h>

#define PROGRESS_INTERVAL_MS 200
#define NOTE_CHARS 160

/* The main thread passes each request on, which sets the upper limit. */
#define SMALLEST_BATCH 2000
#define LARGEST_BATCH 10000

typedef struct
{
  KgDatabase *database;
  KgPace pace;
} Route;

struct _KgJob
{
  GObject parent_instance;

  KgJobFunc func;
  gpointer work;
  GDestroyNotify destroy;
  guint n_items;

  int counts[KG_N_OUTCOMES]; /* Atomic, as is the flag. */
  int is_cancelled;
  GString *notes[KG_N_OUTCOMES];

  GTask *task;
  GThread *thread;
  GError *error;
  guint progress_timer;
  GAsyncQueue *answers;

  /* The work's own. A copy has two routes, and the slower counts. */
  Route routes[2];
  guint batch_size;
};

/* What the work asks of the main thread, which hands it back through the queue. */
struct KgErrand
{
  KgJob *job;
  KgDatabase *database;
  GPtrArray *requests;
  const char *command;
  KgReply *replies;
  gint64 sent_at;
  gint64 arrived_at;
  GError *error;
  gboolean can;
  gboolean is_back; /* The work's thread has taken it from the queue. */
};

G_DEFINE_FINAL_TYPE (KgJob, kg_job, G_TYPE_OBJECT)

static guint progressed_signal;
static guint ended_signal;

static void
replied_cb (GObject *database, GAsyncResult *result, gpointer user_data)
{
  KgErrand *errand = user_data;

  errand->replies = kg_database_pipeline_finish (KG_DATABASE (database), result, &errand->error);
  errand->arrived_at = g_get_real_time ();
  g_async_queue_push (errand->job->answers, errand);
}

static gboolean
errand_cb (gpointer user_data)
{
  KgErrand *errand = user_data;

  if (errand->requests != NULL)
    kg_database_pipeline_async (errand->database, g_ptr_array_ref (errand->requests), NULL,
                                replied_cb, errand);
  else
    {
      errand->can = kg_session_can (kg_database_get_session (errand->database), errand->command);
      g_async_queue_push (errand->job->answers, errand);
    }
  return G_SOURCE_REMOVE;
}

static void
wait_for_errand (KgErrand *errand)
{
  while (!errand->is_back)
    ((KgErrand *) g_async_queue_pop (errand->job->answers))->is_back = TRUE;
}

KgErrand *
kg_job_send (KgJob *self, KgDatabase *database, GPtrArray *requests)
{
  KgErrand *errand = g_new (KgErrand, 1);

  *errand = (KgErrand){ .job = self, .database = database, .requests = requests };
  errand->sent_at = g_get_real_time ();
  g_idle_add_full (G_PRIORITY_DEFAULT, errand_cb, errand, NULL);
  return errand;
}

static void
note_pace (KgJob *self, const KgErrand *errand)
{
  Route *route = &self->routes[self->routes[0].database != NULL
                               && self->routes[0].database != errand->database];

  route->database = errand->database;
  if (errand->requests->len > 0)
    kg_pace_note (&route->pace, errand->arrived_at - errand->sent_at);
}

/* It grows by steps, so that one slow answer means little. */
guint
kg_job_size_batch (KgJob *self)
{
  self->batch_size =
      kg_pace_get_count (MAX (self->routes[0].pace, self->routes[1].pace), SMALLEST_BATCH,
                         CLAMP (2 * self->batch_size, SMALLEST_BATCH, LARGEST_BATCH));
  return self->batch_size;
}

KgReply *
kg_errand_await (KgErrand *errand, gint64 *arrived_at, GError **error)
{
  KgReply *replies;

  wait_for_errand (errand);
  note_pace (errand->job, errand);
  replies = errand->replies;
  if (arrived_at != NULL)
    *arrived_at = errand->arrived_at;
  if (replies == NULL)
    g_propagate_error (error, errand->error);

  /* Kept until now, so that this thread and not another is likely to be the one that frees them. */
  g_ptr_array_unref (errand->requests);
  g_free (errand);
  return replies;
}

KgReply *
kg_job_exchange (KgJob *self, KgDatabase *database, GPtrArray *requests, GError **error)
{
  return kg_errand_await (kg_job_send (self, database, requests), NULL, error);
}

gboolean
kg_job_can (KgJob *self, KgDatabase *database, const char *command)
{
  KgErrand errand = { .job = self, .database = database, .command = command };

  g_idle_add_full (G_PRIORITY_DEFAULT, errand_cb, &errand, NULL);
  wait_for_errand (&errand);
  return errand.can;
}

gboolean
kg_job_check_cancelled (KgJob *self, GError **error)
{
  if (!g_atomic_int_get (&self->is_cancelled))
    return FALSE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Cancelled"));
  return TRUE;
}

void
kg_job_count_done (KgJob *self, guint count)
{
  g_atomic_int_add (&self->counts[KG_OUTCOME_DONE], (int) count);
}

void
kg_job_note (KgJob *self, KgOutcome outcome, GBytes *key, const char *reason)
{
  g_autofree char *name = NULL;
  g_autofree char *text = NULL;

  if (g_atomic_int_add (&self->counts[outcome], 1) >= KG_JOB_MAX_NOTES)
    return;
  if (key != NULL)
    name =
        kg_label_for_key (g_bytes_get_data (key, NULL), g_bytes_get_size (key), NOTE_CHARS, NULL);
  text = kg_label_new (reason, strlen (reason), 2 * NOTE_CHARS);
  g_string_append_printf (self->notes[outcome], "%s%s%s\n", name != NULL ? name : "",
                          name != NULL ? ": " : "", text);
}

static gboolean
progress_cb (gpointer self)
{
  g_signal_emit (self, progressed_signal, 0);
  return G_SOURCE_CONTINUE;
}

static gboolean
ended_cb (gpointer user_data)
{
  KgJob *self = user_data;
  g_autoptr (GTask) task = g_steal_pointer (&self->task);

  g_thread_join (self->thread);
  g_clear_handle_id (&self->progress_timer, g_source_remove);
  g_signal_emit (self, ended_signal, 0);
  if (self->error != NULL)
    g_task_return_error (task, g_steal_pointer (&self->error));
  else
    g_task_return_boolean (task, TRUE);
  return G_SOURCE_REMOVE;
}

static gpointer
work_thread (gpointer data)
{
  KgJob *self = data;

  self->func (self, self->work, &self->error);
  g_idle_add_full (G_PRIORITY_DEFAULT, ended_cb, self, NULL);
  return NULL;
}

void
kg_job_run_async (KgJob *self, GAsyncReadyCallback callback, gpointer user_data)
{
  self->task = g_task_new (self, NULL, callback, user_data);
  self->progress_timer = g_timeout_add (PROGRESS_INTERVAL_MS, progress_cb, self);
  self->thread = g_thread_new ("kg-job", work_thread, self);
}

gboolean
kg_job_run_finish (KgJob *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
kg_job_cancel (KgJob *self)
{
  g_atomic_int_set (&self->is_cancelled, TRUE);
}

guint
kg_job_get_n_items (KgJob *self)
{
  return self->n_items;
}

guint
kg_job_get_count (KgJob *self, KgOutcome outcome)
{
  return g_atomic_int_get (&self->counts[outcome]);
}

guint
kg_job_get_n_handled (KgJob *self)
{
  return kg_job_get_count (self, KG_OUTCOME_DONE) + kg_job_get_count (self, KG_OUTCOME_SKIPPED)
         + kg_job_get_count (self, KG_OUTCOME_FAILED);
}

const char *
kg_job_get_notes (KgJob *self, KgOutcome outcome)
{
  return self->notes[outcome]->str;
}

static void
kg_job_finalize (GObject *object)
{
  KgJob *self = KG_JOB (object);

  if (self->destroy != NULL)
    self->destroy (self->work);
  for (int i = 0; i < KG_N_OUTCOMES; i++)
    g_string_free (self->notes[i], TRUE);
  g_async_queue_unref (self->answers);
  G_OBJECT_CLASS (kg_job_parent_class)->finalize (object);
}

static void
kg_job_class_init (KgJobClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_job_finalize;
  progressed_signal = g_signal_new ("progressed", KG_TYPE_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 0);
  ended_signal =
      g_signal_new ("ended", KG_TYPE_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
kg_job_init (KgJob *self)
{
  for (int i = 0; i < KG_N_OUTCOMES; i++)
    self->notes[i] = g_string_new (NULL);
  self->answers = g_async_queue_new ();
}

KgJob *
kg_job_new (KgJobFunc func, gpointer work, GDestroyNotify destroy, guint n_items)
{
  KgJob *self = g_object_new (KG_TYPE_JOB, NULL);

  self->func = func;
  self->work = work;
  self->destroy = destroy;
  self->n_items = n_items;
  return self;
}
