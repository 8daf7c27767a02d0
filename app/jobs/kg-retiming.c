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
  return self->spread > 0 ? (gint64) (g_random_double () * (double) self->spread) : 0;
}

static gboolean
ask_spread (gpointer work, KgItem *item, GPtrArray *pipeline)
{
  KgRetiming *self = work;
  KgRequest *request = kg_request_new_words ("EVAL", LENGTHEN_SCRIPT, "1", NULL);

  item->memo = draw_extra_time (self);
  kg_batch_add_key (request, self->keys, item->index);
  kg_request_add_integer (request, kg_deadline_get_time_left (self->spike_end) + TOLERANCE_MS);
  kg_request_add_integer (request, item->memo);
  g_ptr_array_add (pipeline, request);
  return TRUE;
}

static void
take_spread (gpointer work, const KgItem *item)
{
  KgRetiming *self = work;
  const KgReply *before = kg_item_get_reply (item, 0);
  gint64 old_deadline = kg_deadline_from_pttl (before);
  Change change = { item->index, old_deadline, old_deadline + item->memo };

  if (!kg_batch_check (item->job, before, self->keys, item->index))
    return;
  if (kg_reply_get_integer (before) == 0)
    kg_batch_skip (item->job, self->keys, item->index,
                   _ ("It is gone, or its TTL has been changed"));
  else
    {
      kg_job_count_done (item->job, 1);
      g_array_append_val (self->changes, change);
    }
}

static gboolean
ask_change (gpointer work, KgItem *item, GPtrArray *pipeline)
{
  KgRetiming *self = work;

  if (self->ttl > 0)
    item->memo = g_get_real_time () / 1000 + self->ttl + draw_extra_time (self);
  kg_batch_add (pipeline, "PTTL", self->keys, item->index);
  add_change (self, pipeline, item->index, item->memo);
  return TRUE;
}

static void
take_change (gpointer work, const KgItem *item)
{
  KgRetiming *self = work;
  const KgReply *before = kg_item_get_reply (item, 1);
  Change change = { item->index, kg_deadline_from_pttl (before), item->memo };

  if (kg_reply_get_integer (before) == -2)
    kg_batch_skip (item->job, self->keys, item->index, _ ("It no longer exists"));
  else if (kg_batch_check (item->job, kg_item_get_reply (item, 0), self->keys, item->index))
    {
      kg_job_count_done (item->job, 1);
      if (kg_reply_check (before, NULL))
        g_array_append_val (self->changes, change);
    }
}

static gboolean
retime (KgJob *job, gpointer work, GError **error)
{
  static const KgWalker spreader = { ask_spread, take_spread };
  static const KgWalker changer = { ask_change, take_change };
  KgRetiming *self = work;

  return kg_batch_walk (job, self->database, self->keys->length,
                        self->spike_end != 0 ? &spreader : &changer, self, error);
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

  /* No batch is sent ahead, so that each change follows its check as closely as it can. */
  for (guint first = 0, end; first < self->changes->len; first = end)
    {
      end = kg_batch_find_end (job, first, self->changes->len);
      if (kg_job_check_cancelled (job, error)
          || !undo_batch (self, job, &g_array_index (self->changes, Change, first), end - first,
                          error))
        return FALSE;
    }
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
