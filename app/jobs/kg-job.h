/* Long work on a database, done as one pipeline after another, with progress and a way to stop.
 *
 * Signals:
 *   progressed ()
 *   ended ()   just before the callback of kg_job_run_async() */

#pragma once

#include "kg-database.h"

#define KG_TYPE_JOB (kg_job_get_type ())
G_DECLARE_FINAL_TYPE (KgJob, kg_job, KG, JOB, GObject)

typedef struct
{
  /* The next pipeline, or NULL when the work is done. */
  GPtrArray *(*next) (gpointer work);

  /* Takes in the replies, and returns how many items are now done; or -1, which ends the job. */
  gint64 (*take) (gpointer work, const KgReply *replies, GError **error);
} KgJobSteps;

/* @work must last until the job has ended. */
KgJob *kg_job_new (KgDatabase *database, const KgJobSteps *steps, gpointer work, guint64 n_items);

void kg_job_run_async (KgJob *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean kg_job_run_finish (KgJob *self, GAsyncResult *result, GError **error);

/* The pipeline under way is still taken in, so the work knows exactly how far it came. The job then
 * fails with G_IO_ERROR_CANCELLED. */
void kg_job_cancel (KgJob *self);

guint64 kg_job_get_n_done (KgJob *self);
guint64 kg_job_get_n_items (KgJob *self);
