/* Each of a stream's chunks becomes one node, and one part of the writing. Groups and consumers
 * follow, each with its pending entries, of which there may be millions. */

#include "persist/listpack-output.h"
#include "persist/rdb-stream.h"
#include "persist/rdb-write.h"
#include "types/stream-group.h"

#define PENDING_A_PART 256

/* For the numbers between one entry's last pair and the next one's first. */
#define ROOM_AHEAD (5 * KGE_LISTPACK_ELEMENT_ROOM)

typedef struct KgeStreamWriter KgeStreamWriter;

struct KgeStreamWriter
{
  KgeStreamCursor cursor;
  KgeBuffer pack;
  gsize groups_done;
  gsize
      owners_done; /* Of pending entries, in the present group: first itself, then its consumers. */
  gboolean is_in_pending;
  KgeIdPosition pending;
};

void
kge_stream_writer_free (KgeStreamWriter *stream)
{
  kge_buffer_clear (&stream->pack);
  g_free (stream);
}

static void
put_raw_id (KgeBuffer *output, KgeStreamId id)
{
  guint64 words[] = { GUINT64_TO_BE (id.time), GUINT64_TO_BE (id.sequence) };

  kge_buffer_append (output, KGE_SLICE (words, KGE_RDB_ID_SIZE));
}

static void
put_id (KgeBuffer *output, KgeStreamId id)
{
  kge_rdb_put_length (output, id.time);
  kge_rdb_put_length (output, id.sequence);
}

G_GNUC_NO_INLINE static gboolean
have_same_names (const KgeStreamEntry *one, const KgeStreamEntry *other)
{
  KgeStreamEntry a = *one;
  KgeStreamEntry b = *other;
  KgeSlice names[2];
  KgeSlice value;

  if (a.pairs != b.pairs)
    return FALSE;
  for (gsize left = a.pairs; left > 0; left--)
    {
      kge_stream_entry_read (&a, &names[0], &value);
      kge_stream_entry_read (&b, &names[1], &value);
      if (!kge_slice_equal (names[0], names[1]))
        return FALSE;
    }
  return TRUE;
}

/* These return the next place in @pack, with ROOM_AHEAD after it, or NULL if memory is short. */
G_ALWAYS_INLINE static inline char *
pack_pairs (KgeBuffer *pack, char *to, const KgeStreamEntry *whole, gboolean names, gboolean values)
{
  KgeStreamEntry entry = { .pairs = whole->pairs,
                           .names = whole->names,
                           .strings = whole->strings };
  KgeSlice name;
  KgeSlice value;

  if (names)
    to = kge_listpack_put_number (to, entry.pairs);
  for (gsize left = entry.pairs; left > 0; left--)
    {
      kge_stream_entry_read (&entry, &name, &value);
      to = kge_listpack_reserve (pack, to,
                                 (names ? name.length : 0) + (values ? value.length : 0)
                                     + 2 * KGE_LISTPACK_ELEMENT_ROOM + ROOM_AHEAD);
      if (to == NULL)
        return NULL;
      if (names)
        to = kge_listpack_put_text (to, name);
      if (values)
        to = kge_listpack_put_text (to, value);
    }
  return to;
}

static inline char *
pack_entry (KgeBuffer *pack,
            char *to,
            const KgeStreamEntry *entry,
            const KgeStreamEntry *first,
            gsize *elements)
{
  gboolean shares_names =
      (entry->names != NULL && entry->names == first->names) || have_same_names (entry, first);
  gsize count = shares_names ? 3 + entry->pairs : 4 + 2 * entry->pairs;

  *elements += count + 1;
  to = kge_listpack_put_number (to, shares_names ? KGE_RDB_ENTRY_SHARES_NAMES : 0);
  to = kge_listpack_put_number (to, entry->id.time - first->id.time);
  to = kge_listpack_put_number (to, entry->id.sequence - first->id.sequence);
  to = pack_pairs (pack, to, entry, !shares_names, TRUE);
  return to != NULL ? kge_listpack_put_number (to, count) : NULL;
}

static char *
pack_head (KgeBuffer *pack, gsize count, const KgeStreamEntry *first)
{
  char *to = kge_listpack_begin (pack, ROOM_AHEAD);

  if (to == NULL)
    return NULL;
  to = kge_listpack_put_number (kge_listpack_put_number (to, count), 0);
  to = pack_pairs (pack, to, first, TRUE, FALSE);
  return to != NULL ? kge_listpack_put_number (to, 0) : NULL;
}

/* The number of entries in the chunk that follows @cursor, and the first of them. */
static gsize
measure_chunk (KgeStreamCursor cursor, KgeStreamEntry *first)
{
  kge_stream_next (&cursor, first);
  return kge_stream_chunk_length (cursor.chunk);
}

static void
write_node (KgeRdbWriter *writer)
{
  KgeBuffer *pack = &writer->stream->pack;
  KgeStreamEntry first;
  KgeStreamEntry entry;
  gsize count = measure_chunk (writer->stream->cursor, &first);
  gsize elements = 4 + first.pairs;
  char *to = pack_head (pack, count, &first);

  while (count-- > 0 && kge_stream_next (&writer->stream->cursor, &entry))
    if (to != NULL)
      to = pack_entry (pack, to, &entry, &first, &elements);
  if (to == NULL)
    {
      writer->output->failed = TRUE;
      return;
    }
  kge_rdb_put_length (writer->output, KGE_RDB_ID_SIZE);
  put_raw_id (writer->output, first.id);
  kge_rdb_write_string (writer, kge_listpack_end (pack, to, elements));
}

/* Returns TRUE after the last. */
static gboolean
write_pending_part (KgeRdbWriter *writer, const KgeIdIndex *index, gboolean with_deliveries)
{
  KgeBuffer *output = writer->output;

  for (int i = 0; i < PENDING_A_PART; i++)
    {
      const KgeIdSlot *slot = kge_id_index_next (index, &writer->stream->pending);
      const KgeStreamPending *pending;

      if (slot == NULL)
        return TRUE;
      pending = slot->item;
      put_raw_id (output, slot->id);
      if (with_deliveries)
        {
          kge_rdb_put_fixed (output, pending->delivered_at, 8);
          kge_rdb_put_length (output, pending->deliveries);
        }
    }
  return FALSE;
}

static void
write_owner (KgeRdbWriter *writer, const KgeStreamGroup *group, const KgeStreamConsumer *consumer)
{
  KgeBuffer *output = writer->output;

  kge_rdb_put_string (output, consumer != NULL ? consumer->name : group->name);
  if (consumer == NULL)
    {
      put_id (output, group->last_id);
      kge_rdb_put_length (output, group->entries_read);
      return;
    }
  kge_rdb_put_fixed (output, consumer->seen_at, 8);
  if (writer->type == KGE_RDB_STREAM_WITH_ACTIVITY)
    kge_rdb_put_fixed (output, consumer->active_at, 8);
}

static void
write_group_part (KgeRdbWriter *writer, const KgeStreamGroup *group)
{
  KgeStreamWriter *self = writer->stream;
  const KgeStreamConsumer *consumer =
      self->owners_done > 0 ? group->consumers.items[self->owners_done - 1] : NULL;
  const KgeIdIndex *pending = consumer != NULL ? &consumer->pending : &group->pending;

  if (!self->is_in_pending)
    {
      write_owner (writer, group, consumer);
      kge_rdb_put_length (writer->output, pending->count);
      self->pending = KGE_ID_START;
    }
  self->is_in_pending = !write_pending_part (writer, pending, consumer == NULL);
  if (self->is_in_pending)
    return;
  if (consumer == NULL)
    kge_rdb_put_length (writer->output, group->consumers.count);
  if (self->owners_done++ == group->consumers.count)
    {
      self->owners_done = 0;
      self->groups_done++;
    }
}

static void
write_counters (KgeBuffer *output, const KgeStream *stream)
{
  kge_rdb_put_length (output, stream->length);
  put_id (output, stream->last_id);
  put_id (output, kge_stream_first_id (stream));
  put_id (output, stream->max_deleted_id);
  kge_rdb_put_length (output, stream->entries_added);
  kge_rdb_put_length (output, stream->groups.count);
}

gboolean
kge_rdb_write_stream (KgeRdbWriter *writer)
{
  const KgeStream *stream = kge_entry_value (writer->entry);
  gsize nodes = stream->chunks.count;
  gsize part = writer->position++;

  if (writer->stream == NULL)
    writer->stream = g_new0 (KgeStreamWriter, 1);
  if (part == 0)
    {
      writer->stream->cursor = kge_stream_seek (stream, KGE_STREAM_ID_MIN);
      writer->stream->groups_done = 0;
      kge_rdb_put_length (writer->output, nodes);
    }

  if (part < nodes)
    write_node (writer);
  else if (part == nodes)
    write_counters (writer->output, stream);
  else
    write_group_part (writer, stream->groups.items[writer->stream->groups_done]);
  return part >= nodes && writer->stream->groups_done == stream->groups.count;
}
