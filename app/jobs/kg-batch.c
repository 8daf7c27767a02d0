#include "kg-batch.h"

typedef struct
{
  GArray *items;
  KgErrand *errand; /* NULL if none is under way. */
} Flight;

guint
kg_batch_find_end (KgJob *job, guint first, guint count)
{
  guint size = kg_job_size_batch (job);

  return first + MIN (size, count - first);
}

const KgReply *
kg_item_get_reply (const KgItem *self, guint back)
{
  return kg_reply_get_element (self->replies, self->last - back);
}

static gboolean
land (Flight flight, const KgWalker *walker, gpointer work, GError **error)
{
  g_autoptr (GArray) items = flight.items;
  g_autoptr (KgReply) replies = NULL;

  if (flight.errand == NULL)
    return TRUE;
  if ((replies = kg_errand_await (flight.errand, NULL, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < items->len; i++)
    {
      g_array_index (items, KgItem, i).replies = replies;
      walker->take (work, &g_array_index (items, KgItem, i));
    }
  return TRUE;
}

gboolean
kg_batch_walk (KgJob *job,
               KgDatabase *database,
               guint count,
               const KgWalker *walker,
               gpointer work,
               GError **error)
{
  Flight flight = { NULL };
  gboolean is_well = TRUE;

  for (guint next = 0; next < count && is_well && (is_well = !kg_job_check_cancelled (job, error));)
    {
      GPtrArray *pipeline = kg_pipeline_new ();
      Flight earlier = flight;

      flight.items = g_array_new (FALSE, FALSE, sizeof (KgItem));
      for (guint end = kg_batch_find_end (job, next, count); next < end; next++)
        {
          KgItem item = { job, next };

          if (!walker->ask (work, &item, pipeline))
            continue;
          item.last = pipeline->len - 1;
          g_array_append_val (flight.items, item);
        }
      flight.errand = kg_job_send (job, database, pipeline);
      is_well = land (earlier, walker, work, error);
    }
  return land (flight, walker, work, is_well ? error : NULL) && is_well;
}

void
kg_batch_add_key (KgRequest *request, const KgKeyList *keys, guint index)
{
  const KgKeyName *name = keys->names[index];
  g_autoptr (GBytes) key = name->serialised ? kg_key_name_dup_bytes (name) : NULL;

  kg_key_list_prefetch (keys, index);
  if (key != NULL)
    kg_request_add_bytes (request, key);
  else
    kg_request_add_data (request, name->text, name->length);
}

KgRequest *
kg_batch_add (GPtrArray *pipeline, const char *command, const KgKeyList *keys, guint index)
{
  KgRequest *request = kg_request_new (command, NULL);

  kg_batch_add_key (request, keys, index);
  g_ptr_array_add (pipeline, request);
  return request;
}

static void
note (KgJob *job, KgOutcome outcome, const KgKeyName *name, const char *reason)
{
  g_autoptr (GBytes) key = kg_key_name_dup_bytes (name);

  kg_job_note (job, outcome, key, reason);
}

gboolean
kg_batch_check (KgJob *job, const KgReply *reply, const KgKeyList *keys, guint index)
{
  if (kg_reply_get_kind (reply) != KG_REPLY_ERROR)
    return TRUE;
  note (job, KG_OUTCOME_FAILED, keys->names[index], kg_reply_get_data (reply, NULL));
  return FALSE;
}

void
kg_batch_skip (KgJob *job, const KgKeyList *keys, guint index, const char *reason)
{
  note (job, KG_OUTCOME_SKIPPED, keys->names[index], reason);
}

void
kg_batch_note (KgJob *job, KgOutcome outcome, const KgRecord *record, const char *reason)
{
  g_autoptr (GBytes) key = g_bytes_new_static (record->key.data, record->key.size);

  kg_job_note (job, outcome, key, reason);
}

gint64
kg_deadline_from_pttl (const KgReply *reply)
{
  gint64 left =
      kg_reply_get_kind (reply) == KG_REPLY_INTEGER ? kg_reply_get_exact_integer (reply) : -1;

  return left >= 0 ? g_get_real_time () / 1000 + MIN (left, G_MAXINT64 / 2) : 0;
}

gint64
kg_deadline_get_time_left (gint64 deadline)
{
  return deadline - g_get_real_time () / 1000;
}
