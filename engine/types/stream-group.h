/* A stream's consumer groups. An entry that was delivered and not yet acknowledged is pending: it
 * is in the index of its group and in that of its consumer, even after the stream has lost it. */

#pragma once

#include "types/stream.h"

#define KGE_STREAM_UNKNOWN (-1)

typedef struct
{
  KgeSlice name;
  KgeStreamId last_id;
  gint64 entries_read;   /* Or KGE_STREAM_UNKNOWN. */
  KgeIdIndex pending;    /* Of KgeStreamPending. */
  KgeNameList consumers; /* Of KgeStreamConsumer. */
} KgeStreamGroup;

typedef struct
{
  KgeSlice name;
  gint64 seen_at;   /* Unix milliseconds. */
  gint64 active_at; /* -1 until it has been given an entry. */
  KgeIdIndex pending;
} KgeStreamConsumer;

typedef struct
{
  KgeStreamConsumer *consumer;
  gint64 delivered_at;
  gint64 deliveries;
} KgeStreamPending;

KgeStreamGroup *kge_stream_find_group (const KgeStream *stream, KgeSlice name);
KgeStreamConsumer *kge_stream_find_consumer (const KgeStreamGroup *group, KgeSlice name);

/* These two return NULL if the name is taken. */
KgeStreamGroup *kge_stream_add_group (KgeStream *stream,
                                      KgeHeap *heap,
                                      KgeSlice name,
                                      KgeStreamId last_id,
                                      gint64 entries_read);
KgeStreamConsumer *
kge_stream_add_consumer (KgeStreamGroup *group, KgeHeap *heap, KgeSlice name, gint64 seen_at);

/* Moves @group to a new stream without entries, which can then be destroyed in slices. */
KgeStream *kge_stream_detach_group (KgeStream *stream, KgeHeap *heap, KgeStreamGroup *group);

/* Its pending entries go with it. */
void kge_stream_remove_consumer (KgeStreamGroup *group, KgeHeap *heap, KgeStreamConsumer *consumer);

/* Makes @id pending for @consumer, taking it from any other. A new one counts one delivery, at
 * time 0. */
KgeStreamPending *kge_stream_assign (KgeStreamGroup *group,
                                     KgeHeap *heap,
                                     KgeStreamId id,
                                     KgeStreamConsumer *consumer);

/* Returns whether @id was pending. */
gboolean kge_stream_acknowledge (KgeStreamGroup *group, KgeHeap *heap, KgeStreamId id);

/* Moves @group on to the entry @id, which is the next after its `last_id`. */
void kge_stream_advance_group (const KgeStream *stream, KgeStreamGroup *group, KgeStreamId id);

/* How many entries were ever added up to @id; KGE_STREAM_UNKNOWN where deletions hide that. */
gint64 kge_stream_entries_up_to (const KgeStream *stream, KgeStreamId id);

/* How many entries @group has yet to read. Returns FALSE where deletions hide that. */
gboolean kge_stream_lag (const KgeStream *stream, const KgeStreamGroup *group, gint64 *lag);

/* For kge_stream_info. */
gboolean kge_stream_destroy_groups (KgeStream *stream, KgeHeap *heap, gsize budget);
void kge_stream_copy_groups (KgeStream *copy, KgeHeap *heap, const KgeStream *stream);
gsize kge_stream_groups_memory (const KgeStream *stream);

/* Gathers a part of the groups. *@cursor starts at KGE_GROUPS_CURSOR, which no page of an index
 * reaches, and is 0 after the last part. */
#define KGE_GROUPS_CURSOR ((guint64) 1 << 63)
void kge_stream_gather_groups (KgeStream *stream, KgeGathering *gathering, guint64 *cursor);
