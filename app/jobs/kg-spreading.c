#include "kg-spreading.h"

#include "kg-batch.h"

#include <glib/gi18n.h>

/* A deadline is known only as well as the time that a batch takes. */
#define TOLERANCE_MS 5000

/* The check and the change must be one step, and PEXPIRE has no such option on older servers. */
#define SCRIPT                                                                                     \
  "local left = redis.call('PTTL', KEYS[1]) "                                                      \
  "if left <= 0 or left > tonumber(ARGV[1]) then return 0 end "                                    \
  "return redis.call('PEXPIRE', KEYS[1], string.format('%.0f', left + ARGV[2]))"

typedef struct
{
  KgDatabase *database;
  KgKeyList *keys;
  gint64 deadline;
  gint64 spread;
} Spreading;

static void
spreading_free (Spreading *self)
{
  g_object_unref (self->database);
  kg_key_list_unref (self->keys);
  g_free (self);
}

static gboolean
spread_batch (Spreading *self, KgJob *job, guint first, guint end, GError **error)
{
  GPtrArray *pipeline = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;

  for (guint i = first; i < end; i++)
    {
      KgRequest *request = kg_request_new_words ("EVAL", SCRIPT, "1", NULL);

      kg_batch_add_key (request, self->keys, i);
      kg_request_add_integer (request, kg_deadline_get_time_left (self->deadline) + TOLERANCE_MS);
      kg_request_add_integer (request, (gint64) (g_random_double () * (double) self->spread));
      g_ptr_array_add (pipeline, request);
    }
  if ((replies = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;
  for (guint i = first; i < end; i++)
    {
      const KgReply *reply = kg_reply_get_element (replies, i - first);

      if (!kg_batch_check (job, reply, self->keys, i))
        continue;
      if (kg_reply_get_integer (reply) == 1)
        kg_job_count_done (job, 1);
      else
        kg_batch_skip (job, self->keys, i, _ ("It is gone, or its TTL has been changed"));
    }
  return TRUE;
}

static gboolean
spread_all (KgJob *job, gpointer work, GError **error)
{
  Spreading *self = work;

  for (guint first = 0; first < self->keys->length; first += KG_BATCH_KEYS)
    if (kg_job_check_cancelled (job, error)
        || !spread_batch (self, job, first, kg_batch_end (self->keys, first), error))
      return FALSE;
  return TRUE;
}

KgJob *
kg_spreading_new_job (KgDatabase *database, KgKeyList *keys, gint64 deadline, gint64 spread)
{
  Spreading *self = g_new (Spreading, 1);

  *self = (Spreading){ g_object_ref (database), kg_key_list_ref (keys), deadline, spread };
  return kg_job_new (spread_all, self, (GDestroyNotify) spreading_free, keys->length);
}
