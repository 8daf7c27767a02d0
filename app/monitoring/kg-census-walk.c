/* Filling a census from a server: SCAN, then one pipeline of PTTL and MEMORY USAGE for each page.
 */

#include "kg-census.h"
#include "kg-scan.h"

#define KEYS_PER_PAGE 1000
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
  KgReply *page;
  gboolean asks_sizes;
  gboolean has_gaps;
  gint64 reported_at;
} Walk;

static void next_page (GTask *task);

static void
walk_free (Walk *walk)
{
  g_object_unref (walk->database);
  g_object_unref (walk->scan);
  g_object_unref (walk->stop);
  g_clear_pointer (&walk->census, kg_census_free);
  g_clear_pointer (&walk->page, kg_reply_unref);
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

  g_task_return_pointer (task, g_steal_pointer (&walk->census), (GDestroyNotify) kg_census_free);
}

/* Takes @task and @error, which may be NULL. The conclusion has a task of its own, so that the
 * session is never let go of on the worker. */
static void
end_walk (GTask *task, GError *error)
{
  Walk *walk = g_task_get_task_data (task);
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
take_page (Walk *walk, const KgReply *replies, GError **error)
{
  gint64 now = g_get_real_time () / 1000;
  gsize stride = walk->asks_sizes ? 2 : 1, n_refused = 0;
  gsize n_keys = kg_reply_get_length (walk->page);

  for (gsize i = 0; i < n_keys; i++)
    {
      const KgReply *pttl = kg_reply_get_element (replies, i * stride);
      gint64 ttl = kg_reply_get_integer (pttl), size = 0;
      gsize length;
      const char *name = kg_reply_get_data (kg_reply_get_element (walk->page, i), &length);

      if (walk->asks_sizes)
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
measured_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  Walk *walk = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (walk->database, result, &error);

  if (replies == NULL || !take_page (walk, replies, &error))
    {
      end_walk (task, error);
      return;
    }
  if (g_get_monotonic_time () - walk->reported_at >= PROGRESS_INTERVAL)
    {
      walk->reported_at = g_get_monotonic_time ();
      walk->progress (walk->user_data, walk->census->keys->len);
    }
  next_page (task);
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
scanned_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  Walk *walk = g_task_get_task_data (task);
  GError *error = NULL;
  GPtrArray *requests;

  g_clear_pointer (&walk->page, kg_reply_unref);
  walk->page = kg_scan_next_finish (walk->scan, result, &error);
  if (walk->page == NULL)
    {
      end_walk (task, error);
      return;
    }
  if (kg_reply_get_length (walk->page) == 0)
    {
      next_page (task);
      return;
    }
  walk->asks_sizes = kg_session_can (kg_database_get_session (walk->database), "MEMORY USAGE");
  requests = kg_pipeline_new ();
  for (gsize i = 0; i < kg_reply_get_length (walk->page); i++)
    {
      add_request (requests, "PTTL", kg_reply_get_element (walk->page, i));
      if (walk->asks_sizes)
        add_request (requests, "MEMORY USAGE", kg_reply_get_element (walk->page, i));
    }
  kg_database_pipeline_async (walk->database, requests, walk->stop, measured_cb, task);
}

static void
next_page (GTask *task)
{
  Walk *walk = g_task_get_task_data (task);

  if (kg_scan_is_done (walk->scan) || kg_census_is_full (walk->census))
    end_walk (task, NULL);
  else
    kg_scan_next_async (walk->scan, KEYS_PER_PAGE, walk->stop, scanned_cb, task);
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
  next_page (task);
}

KgCensus *
kg_census_take_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
