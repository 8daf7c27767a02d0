/* What every job that walks a list of keys needs. */

#pragma once

#include "kg-job.h"
#include "kg-key-list.h"

/* Keys to a round trip: few enough that the server's other clients hardly wait. */
#define KG_BATCH_KEYS 2000

/* The most data that one round trip should carry, unless a single value is larger. */
#define KG_BATCH_BYTES (16 * 1000 * 1000)

static inline guint
kg_batch_end (const KgKeyList *keys, guint first)
{
  return first + MIN (KG_BATCH_KEYS, keys->length - first);
}

void kg_batch_add_key (KgRequest *request, const KgKeyList *keys, guint index);

/* Adds "@command key" to @pipeline, and returns it for further arguments. */
KgRequest *
kg_batch_add (GPtrArray *pipeline, const char *command, const KgKeyList *keys, guint index);

/* Returns FALSE, and notes key @index as failed, if @reply is an error. */
gboolean kg_batch_check (KgJob *job, const KgReply *reply, const KgKeyList *keys, guint index);
void kg_batch_skip (KgJob *job, const KgKeyList *keys, guint index, const char *reason);

/* Deadlines are kept by this computer's clock, in milliseconds since 1970, and travel as time left,
 * so the servers' clocks need not be right. 0 stands for none. */
gint64 kg_deadline_from_pttl (const KgReply *reply);
gint64 kg_deadline_get_time_left (gint64 deadline);
