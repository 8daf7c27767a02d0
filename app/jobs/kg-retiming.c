#include "kg-retiming.h"

#include "kg-batch.h"

#include <glib/gi18n.h>

/* A deadline is known only as well as the time that a batch takes. */
#define TOLERANCE_MS 5000

/* The check and the change must be one step, and PEXPIRE has no such option on older servers. It
 * returns the old TTL, or 0 if it changed nothing. */
#define LENGTHEN_SCRIPT                                                                            \
  "local left = redis.call('PTTL', KEYS[1]) "                                                      \
  "if left <= 0 or left > tonumber(ARGV[1]) then return 0 end "                                    \
  "redis.call('PEXPIRE', KEYS[1], string.format('%.0f', left + ARGV[2])) return left"

typedef struct
{
  guint index;
  gint64 old_deadline;
  gint64 deadline;
} Change;

struct KgRetiming
{
  KgDatabase *database;
  KgKeyList *keys;
  gint64 ttl;
  gint64 spread;
  gint64 spike_end; /* 0 unless the TTLs are being spread */
  GArray *changes;
};

static void
add_change (KgRetiming *self, GPtrArray *pipeline, guint index, gint64 deadline)
{
  if (deadline == 0)
    kg_batch_add (pipeline, "PERSIST", self->keys, index);
  else
    kg_request_add_integer (kg_batch_add (pipeline, "PEXPIRE", self->keys, index),
                            MAX (kg_deadline_get_time_left (deadline), 1));
}

static gint64
draw_extra_time (KgRetiming *self)
{
  return (gint64) (g_random_double () * (double) self->spread);
}

static gboolean
spread_batch (KgRetiming *self, KgJob *job, guint first, guint end, GError **error)
{
  g_autofree gint64 *extras = g_new (gint64, end - first);
  GPtrArray *pipeline = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;

  for (guint i = first; i < end; i++)
    {
      KgRequest *request = kg_request_new_words ("EVAL", LENGTHEN_SCRIPT, "1", NULL);

      extras[i - first] = draw_extra_time (self);
      kg_batch_add_key (request, self->keys, i);
      kg_request_add_integer (request, kg_deadline_get_time_left (self->spike_end) + TOLERANCE_MS);
      kg_request_add_integer (request, extras[i - first]);
      g_ptr_array_add (pipeline, request);
    }
  if ((replies = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;

  for (guint i = first; i < end; i++)
    {
      const KgReply *before = kg_reply_get_element (replies, i - first);
      gint64 old_deadline = kg_deadline_from_pttl (before);
      Change change = { i, old_deadline, old_deadline + extras[i - first] };

      if (!kg_batch_check (job, before, self->keys, i))
        continue;
      if (kg_reply_get_integer (before) == 0)
        kg_batch_skip (job, self->keys, i, _ ("It is gone, or its TTL has been changed"));
      else
        {
          kg_job_count_done (job, 1);
          g_array_append_val (self->changes, change);
        }
    }
  return TRUE;
}

static gboolean
retime_batch (KgRetiming *self, KgJob *job, guint first, guint end, GError **error)
{
  g_autofree gint64 *deadlines = g_new0 (gint64, end - first);
  GPtrArray *pipeline = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;

  for (guint i = first; i < end; i++)
    {
      if (self->ttl > 0)
        deadlines[i - first] = g_get_real_time () / 1000 + self->ttl + draw_extra_time (self);
      kg_batch_add (pipeline, "PTTL", self->keys, i);
      add_change (self, pipeline, i, deadlines[i - first]);
    }
  if ((replies = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;

  for (guint i = first; i < end; i++)
    {
      const KgReply *before = kg_reply_get_element (replies, 2 * (i - first));
      Change change = { i, kg_deadline_from_pttl (before), deadlines[i - first] };

      if (kg_reply_get_integer (before) == -2)
        kg_batch_skip (job, self->keys, i, _ ("It no longer exists"));
      else if (kg_batch_check (job, kg_reply_get_element (replies, 2 * (i - first) + 1), self->keys,
                               i))
        {
          kg_job_count_done (job, 1);
          if (kg_reply_check (before, NULL))
            g_array_append_val (self->changes, change);
        }
    }
  return TRUE;
}

static gboolean
retime (KgJob *job, gpointer work, GError **error)
{
  KgRetiming *self = work;

  for (guint first = 0; first < self->keys->length; first += KG_BATCH_KEYS)
    if (kg_job_check_cancelled (job, error)
        || !(self->spike_end != 0 ? spread_batch : retime_batch) (
            self, job, first, kg_batch_end (self->keys, first), error))
      return FALSE;
  return TRUE;
}

static const char *
find_obstacle (const Change *change, const KgReply *pttl)
{
  if (kg_reply_get_integer (pttl) == -2)
    return _ ("It no longer exists");
  if (ABS (kg_deadline_from_pttl (pttl) - change->deadline) > TOLERANCE_MS)
    return _ ("Its TTL has been changed again");
  if (change->old_deadline != 0 && kg_deadline_get_time_left (change->old_deadline) <= 0)
    return _ ("Its old TTL has run out");
  return NULL;
}

static gboolean
undo_batch (KgRetiming *self, KgJob *job, const Change *changes, guint count, GError **error)
{
  g_autoptr (GArray) sent = g_array_new (FALSE, FALSE, sizeof (guint));
  GPtrArray *pipeline = kg_pipeline_new ();
  g_autoptr (KgReply) ttls = NULL;
  g_autoptr (KgReply) replies = NULL;

  for (guint i = 0; i < count; i++)
    kg_batch_add (pipeline, "PTTL", self->keys, changes[i].index);
  if ((ttls = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;

  pipeline = kg_pipeline_new ();
  for (guint i = 0; i < count; i++)
    {
      const char *obstacle = find_obstacle (changes + i, kg_reply_get_element (ttls, i));

      if (obstacle != NULL)
        {
          kg_batch_skip (job, self->keys, changes[i].index, obstacle);
          continue;
        }
      add_change (self, pipeline, changes[i].index, changes[i].old_deadline);
      g_array_append_val (sent, changes[i].index);
    }
  if ((replies = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < sent->len; i++)
    kg_job_count_done (job, kg_batch_check (job, kg_reply_get_element (replies, i), self->keys,
                                            g_array_index (sent, guint, i)));
  return TRUE;
}

static gboolean
undo (KgJob *job, gpointer work, GError **error)
{
  KgRetiming *self = work;

  for (guint first = 0; first < self->changes->len; first += KG_BATCH_KEYS)
    if (kg_job_check_cancelled (job, error)
        || !undo_batch (self, job, &g_array_index (self->changes, Change, first),
                        MIN (KG_BATCH_KEYS, self->changes->len - first), error))
      return FALSE;
  return TRUE;
}

KgJob *
kg_retiming_new_job (KgRetiming *self)
{
  return kg_job_new (retime, self, NULL, self->keys->length);
}

KgJob *
kg_retiming_new_undo_job (KgRetiming *self)
{
  return kg_job_new (undo, self, NULL, self->changes->len);
}

KgRetiming *
kg_retiming_new (KgDatabase *database, KgKeyList *keys, gint64 ttl, gint64 spread)
{
  KgRetiming *self = g_new (KgRetiming, 1);

  *self = (KgRetiming){ g_object_ref (database),
                        kg_key_list_ref (keys),
                        ttl,
                        spread,
                        0,
                        g_array_new (FALSE, FALSE, sizeof (Change)) };
  return self;
}

KgRetiming *
kg_retiming_new_spreading (KgDatabase *database, KgKeyList *keys, gint64 deadline, gint64 spread)
{
  KgRetiming *self = kg_retiming_new (database, keys, 0, spread);

  self->spike_end = deadline;
  return self;
}

void
kg_retiming_free (KgRetiming *self)
{
  g_array_unref (self->changes);
  kg_key_list_unref (self->keys);
  g_object_unref (self->database);
  g_free (self);
}
