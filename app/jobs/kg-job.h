/* Long work on keys, with progress, a way to stop, and a report of what became of each key.
 *
 * The work is a plain function on a thread of its own, so building requests, reading replies and
 * using files never hold up the window. It reaches a database only through the last functions here,
 * which have the main thread do that for it.
 *
 * Signals:
 *   progressed ()   a few times a second
 *   ended ()        just before the callback of kg_job_run_async() */

#pragma once

#include "kg-database.h"

#define KG_JOB_MAX_NOTES 10000

#define KG_TYPE_JOB (kg_job_get_type ())
G_DECLARE_FINAL_TYPE (KgJob, kg_job, KG, JOB, GObject)

typedef enum
{
  KG_OUTCOME_DONE,
  KG_OUTCOME_SKIPPED,
  KG_OUTCOME_FAILED,
  KG_N_OUTCOMES,
} KgOutcome;

typedef gboolean (*KgJobFunc) (KgJob *job, gpointer work, GError **error);

/* @destroy, which may be NULL, frees @work with the job. @n_items is 0 if it is not known. */
KgJob *kg_job_new (KgJobFunc func, gpointer work, GDestroyNotify destroy, guint n_items);

void kg_job_run_async (KgJob *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean kg_job_run_finish (KgJob *self, GAsyncResult *result, GError **error);

/* The batch under way is finished, so the report is exact. The job then fails as cancelled. */
void kg_job_cancel (KgJob *self);

guint kg_job_get_n_items (KgJob *self);
guint kg_job_get_count (KgJob *self, KgOutcome outcome);
guint kg_job_get_n_handled (KgJob *self);

/* Once the job has ended: a line "name: reason" for each of the first keys with this outcome. */
const char *kg_job_get_notes (KgJob *self, KgOutcome outcome);

/* The rest is for the work's own thread. */

/* As kg_database_pipeline_async(), and takes @requests, which may be empty. */
KgReply *kg_job_exchange (KgJob *self, KgDatabase *database, GPtrArray *requests, GError **error);

/* The same in two halves, so that the server and the job work at once. Exchanges with one database
 * run in the order of sending. Each must be awaited, which frees it, before the work returns.
 * @arrived_at, which may be NULL, is set to g_get_real_time() as of the replies. */
typedef struct KgErrand KgErrand;
KgErrand *kg_job_send (KgJob *self, KgDatabase *database, GPtrArray *requests);
KgReply *kg_errand_await (KgErrand *errand, gint64 *arrived_at, GError **error);

/* The number of keys for the next round trip. It grows where a server proves to be far away. */
guint kg_job_size_batch (KgJob *self);

gboolean kg_job_can (KgJob *self, KgDatabase *database, const char *command);

/* Call it between batches. */
gboolean kg_job_check_cancelled (KgJob *self, GError **error);

void kg_job_count_done (KgJob *self, guint count);

/* Counts one item that was skipped or has failed. @key is NULL if the reason says which. */
void kg_job_note (KgJob *self, KgOutcome outcome, GBytes *key, const char *reason);
