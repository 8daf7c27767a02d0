/* What every job that walks a list of keys needs. */

#pragma once

#include "kg-job.h"
#include "kg-key-list.h"
#include "kg-record.h"

/* The most data that one round trip should carry, unless a single value is larger. */
#define KG_BATCH_BYTES (16 * 1000 * 1000)

/* Where the batch that starts at @first, of @count items, should end. */
guint kg_batch_find_end (KgJob *job, guint first, guint count);

/* One item of a walk. */
typedef struct
{
  KgJob *job;
  guint index;
  gint64 memo; /* Kept from the asking to the taking. */

  /* Private. */
  const KgReply *replies;
  guint last;
} KgItem;

typedef struct
{
  /* Adds the item's requests, or its key to the last request. Returns FALSE to pass it over. */
  gboolean (*ask) (gpointer work, KgItem *item, GPtrArray *pipeline);
  void (*take) (gpointer work, const KgItem *item);
} KgWalker;

/* Asks and takes @count items in order, with the next batch on its way while the last is taken.
 * Whatever was answered is taken, after a failure or a cancel too. */
gboolean kg_batch_walk (KgJob *job,
                        KgDatabase *database,
                        guint count,
                        const KgWalker *walker,
                        gpointer work,
                        GError **error);

/* The reply to the item's last request, or to the one @back before that. */
const KgReply *kg_item_get_reply (const KgItem *self, guint back);

void kg_batch_add_key (KgRequest *request, const KgKeyList *keys, guint index);

/* Adds "@command key" to @pipeline, and returns it for further arguments. */
KgRequest *
kg_batch_add (GPtrArray *pipeline, const char *command, const KgKeyList *keys, guint index);

/* Returns FALSE, and notes key @index as failed, if @reply is an error. */
gboolean kg_batch_check (KgJob *job, const KgReply *reply, const KgKeyList *keys, guint index);
void kg_batch_skip (KgJob *job, const KgKeyList *keys, guint index, const char *reason);
void kg_batch_note (KgJob *job, KgOutcome outcome, const KgRecord *record, const char *reason);

/* Deadlines are kept by this computer's clock, in milliseconds since 1970, and travel as time left,
 * so the servers' clocks need not be right. 0 stands for none. */
gint64 kg_deadline_from_pttl (const KgReply *reply);
gint64 kg_deadline_get_time_left (gint64 deadline);
