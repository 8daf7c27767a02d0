#include "kg-job.h"

#include <glib/gi18n.h>

struct _KgJob
{
  GObject parent_instance;

  KgDatabase *database;
  const KgJobSteps *steps;
  gpointer work;
  guint64 n_done;
  guint64 n_items;
  gboolean is_cancelled;
};

G_DEFINE_FINAL_TYPE (KgJob, kg_job, G_TYPE_OBJECT)

static guint progressed_signal;
static guint ended_signal;

static void step (GTask *task);

/* Takes both arguments. */
static void
end (GTask *task, GError *error)
{
  g_signal_emit (g_task_get_source_object (task), ended_signal, 0);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
  g_object_unref (task);
}

static void
replied_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  KgJob *self = g_task_get_source_object (task);
  GError *error = NULL;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (self->database, result, &error);
  gint64 n_done = replies != NULL ? self->steps->take (self->work, replies, &error) : -1;

  if (n_done < 0)
    {
      end (task, error);
      return;
    }
  self->n_done = n_done;
  g_signal_emit (self, progressed_signal, 0);
  step (task);
}

static void
step (GTask *task)
{
  KgJob *self = g_task_get_source_object (task);
  GPtrArray *requests;

  if (self->is_cancelled && self->n_done < self->n_items)
    end (task, g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, _("Cancelled")));
  else if ((requests = self->steps->next (self->work)) == NULL)
    end (task, NULL);
  else
    kg_database_pipeline_async (self->database, requests, NULL, replied_cb, task);
}

void
kg_job_run_async (KgJob *self, GAsyncReadyCallback callback, gpointer user_data)
{
  step (g_task_new (self, NULL, callback, user_data));
}

gboolean
kg_job_run_finish (KgJob *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
kg_job_cancel (KgJob *self)
{
  self->is_cancelled = TRUE;
}

guint64
kg_job_get_n_done (KgJob *self)
{
  return self->n_done;
}

guint64
kg_job_get_n_items (KgJob *self)
{
  return self->n_items;
}

static void
kg_job_finalize (GObject *object)
{
  g_object_unref (KG_JOB (object)->database);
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
}

KgJob *
kg_job_new (KgDatabase *database, const KgJobSteps *steps, gpointer work, guint64 n_items)
{
  KgJob *self = g_object_new (KG_TYPE_JOB, NULL);

  self->database = g_object_ref (database);
  self->steps = steps;
  self->work = work;
  self->n_items = n_items;
  return self;
}
