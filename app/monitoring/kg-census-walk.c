/* Filling a census from a server: SCAN, then one pipeline of PTTL and MEMORY USAGE for each page.
 * The next page is asked for ahead of that pipeline, so the server never waits for us. */

#include "kg-census.h"
#include "kg-pace.h"
#include "kg-scan.h"

#define PROGRESS_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

/* A deadline further off than this would overflow, and is as good as this one. */
#define MAX_TTL (G_MAXINT64 / 4)

typedef struct
{
  KgDatabase *database;
  KgScan *scan;
  GCancellable *stop;
  KgCensusProgress progress;
  gpointer user_data;
  KgCensus *census;
  KgPace pace;
  gint64 asked_at;
  guint n_pages; /* Being measured. */
  gboolean is_scanning;
  GError *error;
  gboolean has_gaps;
  gint64 reported_at;
} Walk;

typedef struct
{
  GTask *task;
  KgReply *names;
  gboolean has_sizes;
} Page;

/* A Cluster's next server can be scanned while the last still measures; this bounds that. */
#define MAX_PAGES 3

static void go_on (GTask *task);

static void
walk_free (Walk *walk)
{
  g_object_unref (walk->database);
  g_object_unref (walk->scan);
  g_object_unref (walk->stop);
  g_clear_pointer (&walk->census, kg_census_unref);
  g_free (walk);
}

static void
conclude_in_thread (GTask *task, gpointer source, gpointer census, GCancellable *cancellable)
{
  kg_census_conclude (census, g_get_real_time () / 1000);
  g_task_return_boolean (task, TRUE);
}

static void
concluded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Walk *walk = g_task_get_task_data (task);

  g_task_return_pointer (task, g_steal_pointer (&walk->census), (GDestroyNotify) kg_census_unref);
}

/* Takes @task. The conclusion has a task of its own, so that the
 * session is never let go of on the worker. */
static void
end_walk (GTask *task)
{
  Walk *walk = g_task_get_task_data (task);
  GError *error = g_steal_pointer (&walk->error);
  g_autoptr (GTask) conclusion = NULL;

  if (error != NULL && !g_cancellable_is_cancelled (walk->stop))
    {
      g_task_return_error (task, error);
      g_object_unref (task);
      return;
    }
  walk->census->is_complete = error == NULL && !walk->has_gaps && kg_scan_is_done (walk->scan);
  g_clear_error (&error);
  conclusion = g_task_new (NULL, NULL, concluded_cb, task);
  g_task_set_task_data (conclusion, walk->census, NULL);
  g_task_run_in_thread (conclusion, conclude_in_thread);
}

static gboolean
take_page (Walk *walk, const Page *page, const KgReply *replies, GError **error)
{
  gint64 now = g_get_real_time () / 1000;
  gsize stride = page->has_sizes ? 2 : 1, n_refused = 0;
  gsize n_keys = kg_reply_get_length (page->names);

  for (gsize i = 0; i < n_keys; i++)
    {
      const KgReply *pttl = kg_reply_get_element (replies, i * stride);
      gint64 ttl = kg_reply_get_integer (pttl), size = 0;
      gsize length;
      const char *name = kg_reply_get_data (kg_reply_get_element (page->names, i), &length);

      if (page->has_sizes)
        size = kg_reply_get_integer (kg_reply_get_element (replies, i * stride + 1));
      /* SCAN also lists the keys that this user may not read. */
      if (kg_reply_get_kind (pttl) == KG_REPLY_ERROR)
        n_refused++;
      else if (ttl >= -1)
        kg_census_add (walk->census, name, length, MAX (size, 0),
                       ttl >= 0 ? now + MIN (ttl, MAX_TTL) : 0);
    }
  walk->has_gaps |= n_refused > 0;
  return n_refused < n_keys || kg_session_can (kg_database_get_session (walk->database), "PTTL")
         || kg_reply_check (kg_reply_get_element (replies, 0), error);
}

static void
measured_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Page *page = user_data;
  Walk *walk = g_task_get_task_data (page->task);
  GError **error = walk->error == NULL ? &walk->error : NULL;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (walk->database, result, error);

  if (replies != NULL && take_page (walk, page, replies, error)
      && g_get_monotonic_time () - walk->reported_at >= PROGRESS_INTERVAL)
    {
      walk->reported_at = g_get_monotonic_time ();
      walk->progress (walk->user_data, walk->census->keys->len);
    }
  kg_reply_unref (page->names);
  walk->n_pages--;
  go_on (page->task);
}

static void
add_request (GPtrArray *requests, const char *command, const KgReply *key)
{
  KgRequest *request = kg_request_new (command, NULL);
  gsize size;
  const char *name = kg_reply_get_data (key, &size);

  kg_request_add_data (request, name, size);
  g_ptr_array_add (requests, request);
}

static void
measure (GTask *task, KgReply *names)
{
  Walk *walk = g_task_get_task_data (task);
  Page page = { task, kg_reply_ref (names),
                kg_session_can (kg_database_get_session (walk->database), "MEMORY USAGE") };
  GPtrArray *requests = kg_pipeline_new ();

  for (gsize i = 0; i < kg_reply_get_length (names); i++)
    {
      add_request (requests, "PTTL", kg_reply_get_element (names, i));
      if (page.has_sizes)
        add_request (requests, "MEMORY USAGE", kg_reply_get_element (names, i));
    }
  kg_database_pipeline_async (walk->database, requests, walk->stop, measured_cb,
                              g_memdup2 (&page, sizeof page));
}

static void
scanned_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  Walk *walk = g_task_get_task_data (task);
  g_autoptr (KgReply) names =
      kg_scan_next_finish (walk->scan, result, walk->error == NULL ? &walk->error : NULL);
  gboolean has_names = names != NULL && kg_reply_get_length (names) > 0;

  kg_pace_note (&walk->pace, g_get_monotonic_time () - walk->asked_at);
  walk->is_scanning = FALSE;
  walk->n_pages += has_names;
  go_on (task);
  if (has_names)
    measure (task, names);
}

static void
go_on (GTask *task)
{
  Walk *walk = g_task_get_task_data (task);
  gboolean is_over =
      walk->error != NULL || kg_scan_is_done (walk->scan) || kg_census_is_full (walk->census);

  if (walk->is_scanning || walk->n_pages >= (is_over ? 1 : MAX_PAGES))
    return;
  if (is_over)
    {
      end_walk (task);
      return;
    }
  walk->is_scanning = TRUE;
  walk->asked_at = g_get_monotonic_time ();
  kg_scan_next_async (walk->scan,
                      kg_pace_get_count (walk->pace, KG_PACE_LEAST_SCAN, KG_PACE_MOST_SCAN),
                      walk->stop, scanned_cb, task);
}

void
kg_census_take_async (KgDatabase *database,
                      GCancellable *stop,
                      KgCensusProgress progress,
                      GAsyncReadyCallback callback,
                      gpointer user_data)
{
  GTask *task = g_task_new (NULL, NULL, callback, user_data);
  KgProfile *profile = kg_session_get_profile (kg_database_get_session (database));
  Walk *walk = g_new (Walk, 1);

  *walk = (Walk){ g_object_ref (database),
                  kg_scan_new (database, NULL, NULL),
                  g_object_ref (stop),
                  progress,
                  user_data,
                  kg_census_new (profile->separator) };
  g_task_set_task_data (task, walk, (GDestroyNotify) walk_free);
  go_on (task);
}

KgCensus *
kg_census_take_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
