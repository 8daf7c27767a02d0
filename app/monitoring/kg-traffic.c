#include "kg-traffic.h"

#include "kg-feed.h"
#include "kg-pushed.h"

#include <keyglass-engine.h>

#define MAX_KEYS 200000
#define MAX_KEY_SIZE 512
#define MAX_CANDIDATES 2000
#define MAX_FINDINGS 8

#define MIN_MISSES 10
#define MIN_HOT_READS 100
#define MIN_READS_PER_WRITE 10
#define HOT_TTL (2 * 60 * 1000)

/* Only a lookup can miss: for an idle queue or a block list, absence is a good answer. */
typedef enum
{
  USE_LOOKUP,
  USE_OTHER_READ,
  USE_WRITE,
} Use;

typedef struct
{
  GBytes *key;
  guint n_reads, n_lookups, n_writes;
} Tally;

typedef struct
{
  KgDatabase *database;
  KgFeed *feed;
  GSource *end; /* fires at the time limit, or when the user stops */
  KgTrafficProgress progress;
  gpointer user_data;
  gint64 start;
  GHashTable *key_commands; /* those whose first argument is a key, in lower case */
  GHashTable *tallies;
  GPtrArray *candidates;
  KgTraffic *traffic;
} Sample;

void
kg_traffic_free (KgTraffic *self)
{
  g_array_unref (self->missed);
  g_array_unref (self->hot);
  g_free (self);
}

static void
sample_free (Sample *sample)
{
  g_object_unref (sample->database);
  g_source_unref (sample->end);
  g_hash_table_unref (sample->key_commands);
  g_hash_table_unref (sample->tallies);
  g_ptr_array_unref (sample->candidates);
  g_clear_pointer (&sample->traffic, kg_traffic_free);
  g_free (sample);
}

static gboolean
is_rare (gpointer key, gpointer value, gpointer limit)
{
  const Tally *tally = value;

  return tally->n_reads + tally->n_writes <= GPOINTER_TO_UINT (limit);
}

/* On a busy server the table fills with keys that were seen once, and a key that turns hot later
 * must still find room. */
static void
forget_rare_keys (Sample *sample)
{
  for (guint limit = 1; g_hash_table_size (sample->tallies) > MAX_KEYS / 2; limit *= 2)
    g_hash_table_foreach_remove (sample->tallies, is_rare, GUINT_TO_POINTER (limit));
}

static void
count_key (Sample *sample, const KgRequest *request, guint index, Use use)
{
  gsize size;
  const char *name = kg_request_get_argument (request, index, &size);
  g_autoptr (GBytes) key = g_bytes_new_static (name, size);
  Tally *tally = g_hash_table_lookup (sample->tallies, key);

  sample->traffic->n_reads += use != USE_WRITE;
  if (tally == NULL && size <= MAX_KEY_SIZE)
    {
      if (g_hash_table_size (sample->tallies) >= MAX_KEYS)
        forget_rare_keys (sample);
      tally = g_new0 (Tally, 1);
      tally->key = g_bytes_new (name, size);
      g_hash_table_insert (sample->tallies, tally->key, tally);
    }
  if (tally == NULL)
    return;
  tally->n_reads += use != USE_WRITE;
  tally->n_lookups += use == USE_LOOKUP;
  tally->n_writes += use == USE_WRITE;
}

static Use
get_use (const KgRequest *request)
{
  static const char *const lookups[] = { "GET", "MGET", "HGET", "HMGET", "HGETALL", "JSON.GET" };

  for (gsize i = 0; i < G_N_ELEMENTS (lookups); i++)
    if (kg_request_has_word (request, 0, lookups[i]))
      return USE_LOOKUP;
  return kg_request_is_read_only (request) ? USE_OTHER_READ : USE_WRITE;
}

static void
count_command (Sample *sample, const KgRequest *request)
{
  guint length = kg_request_get_length (request);
  Use use = get_use (request);
  guint step = kg_request_has_word (request, 0, "MGET")   ? 1
               : kg_request_has_word (request, 0, "MSET") ? 2
                                                          : length;
  gsize size;
  const char *name = kg_request_get_argument (request, 0, &size);
  g_autofree char *command = g_ascii_strdown (name, size);

  if (use != USE_LOOKUP && !g_hash_table_contains (sample->key_commands, command))
    return;
  for (guint i = 1; i < length; i += step)
    count_key (sample, request, i, use);
}

static void
received_cb (Sample *sample, const char *address, KgReply *messages, guint64 n_dropped)
{
  sample->traffic->n_dropped += n_dropped;
  for (gsize i = 0; i < kg_reply_get_length (messages); i++)
    {
      g_autoptr (KgRequest) request = NULL;
      KgMonitorLine line;

      if (kg_monitor_line_read (kg_reply_get_element (messages, i), &line)
          && line.database == kg_database_get_number (sample->database)
          && (request = kg_request_parse (line.command, NULL)) != NULL)
        count_command (sample, request);
    }
  if (sample->start != 0)
    sample->progress (sample->user_data, sample->traffic->n_reads);
}

static void
add_finding (GArray *findings, const Tally *tally, gint64 ttl)
{
  if (findings->len < MAX_FINDINGS)
    g_array_append_vals (findings, &(KgBusyKey){ g_bytes_ref (tally->key), tally->n_reads, ttl },
                         1);
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Sample *sample = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (KgReply) ttls = kg_database_pipeline_finish (sample->database, result, &error);

  if (ttls == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  for (guint i = 0; i < sample->candidates->len; i++)
    {
      const Tally *tally = sample->candidates->pdata[i];
      gint64 ttl = kg_reply_get_integer (kg_reply_get_element (ttls, i));

      if (ttl == -2 && tally->n_writes == 0 && tally->n_lookups >= MIN_MISSES)
        add_finding (sample->traffic->missed, tally, ttl);
      else if (ttl > 0 && ttl <= HOT_TTL && tally->n_reads >= MIN_HOT_READS)
        add_finding (sample->traffic->hot, tally, ttl);
    }
  g_task_return_pointer (task, g_steal_pointer (&sample->traffic),
                         (GDestroyNotify) kg_traffic_free);
}

static int
compare_reads (gconstpointer a, gconstpointer b)
{
  guint first = (*(Tally *const *) a)->n_reads, second = (*(Tally *const *) b)->n_reads;

  return (first < second) - (first > second);
}

static void
stop_listening (Sample *sample)
{
  g_clear_pointer (&sample->feed, kg_feed_stop);
  g_source_destroy (sample->end);
}

/* MONITOR does not show replies, so the server is asked afterwards which keys it has. */
static gboolean
end_cb (gpointer task)
{
  Sample *sample = g_task_get_task_data (task);
  GPtrArray *requests = kg_pipeline_new ();
  GHashTableIter iter;
  Tally *tally;

  stop_listening (sample);
  if (sample->start != 0)
    sample->traffic->seconds = (double) (g_get_monotonic_time () - sample->start) / G_USEC_PER_SEC;
  g_hash_table_iter_init (&iter, sample->tallies);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &tally))
    if (tally->n_reads >= MIN_MISSES && tally->n_reads / MIN_READS_PER_WRITE >= tally->n_writes)
      g_ptr_array_add (sample->candidates, tally);
  g_ptr_array_sort (sample->candidates, compare_reads);
  g_ptr_array_set_size (sample->candidates, MIN (sample->candidates->len, MAX_CANDIDATES));
  for (guint i = 0; i < sample->candidates->len; i++)
    g_ptr_array_add (requests,
                     kg_request_new ("PTTL", ((Tally *) sample->candidates->pdata[i])->key, NULL));
  kg_database_pipeline_async (sample->database, requests, NULL, checked_cb, task);
  return G_SOURCE_REMOVE;
}

static void
changed_cb (GTask *task, KgFeed *feed)
{
  Sample *sample = g_task_get_task_data (task);

  if (kg_feed_get_error (feed) != NULL)
    {
      GError *error = g_error_copy (kg_feed_get_error (feed));

      stop_listening (sample);
      g_task_return_error (task, error);
      g_object_unref (task);
    }
  else if (sample->start == 0)
    sample->start = g_get_monotonic_time ();
}

static void
busy_key_clear (KgBusyKey *busy)
{
  g_bytes_unref (busy->key);
}

static GArray *
new_findings (void)
{
  GArray *findings = g_array_new (FALSE, FALSE, sizeof (KgBusyKey));

  g_array_set_clear_func (findings, (GDestroyNotify) busy_key_clear);
  return findings;
}

static GHashTable *
list_key_commands (void)
{
  GHashTable *names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) commands = kge_list_command_help ();

  for (guint i = 0; i < commands->len; i++)
    if (g_array_index (commands, KgeCommandHelp, i).first_key == 1)
      g_hash_table_add (names, (gpointer) g_array_index (commands, KgeCommandHelp, i).name);
  return names;
}

void
kg_traffic_sample_async (KgDatabase *database,
                         GCancellable *stop,
                         guint seconds,
                         KgTrafficProgress progress,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  GTask *task = g_task_new (NULL, NULL, callback, user_data);
  g_autoptr (GSource) stopped = g_cancellable_source_new (stop);
  GPtrArray *requests = kg_pipeline_new ();
  Sample *sample = g_new (Sample, 1);

  g_ptr_array_add (requests, kg_request_new ("MONITOR", NULL));
  *sample = (Sample){
    .database = g_object_ref (database),
    .feed = kg_feed_start (database, requests, TRUE),
    .end = g_timeout_source_new (seconds * 1000),
    .progress = progress,
    .user_data = user_data,
    .key_commands = list_key_commands (),
    .tallies =
        g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, g_free),
    .candidates = g_ptr_array_new (),
    .traffic = g_new (KgTraffic, 1),
  };
  *sample->traffic = (KgTraffic){ .missed = new_findings (), .hot = new_findings () };
  g_task_set_task_data (task, sample, (GDestroyNotify) sample_free);
  g_signal_connect_swapped (sample->feed, "received", G_CALLBACK (received_cb), sample);
  g_signal_connect_swapped (sample->feed, "changed", G_CALLBACK (changed_cb), task);

  g_source_set_dummy_callback (stopped);
  g_source_add_child_source (sample->end, stopped);
  g_source_set_callback (sample->end, end_cb, task, NULL);
  g_source_attach (sample->end, g_main_context_get_thread_default ());
}

KgTraffic *
kg_traffic_sample_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
