/* Each of a stream's chunks becomes one node, and one part of the writing. Groups and consumers
 * follow, each with its pending entries, of which there may be millions. */

#include "persist/rdb-stream.h"
#include "persist/rdb-write.h"
#include "types/stream-group.h"

#define PENDING_A_PART 256

typedef struct KgeStreamWriter KgeStreamWriter;

struct KgeStreamWriter
{
  KgeStreamCursor cursor;
  KgeListpack pack;
  gsize groups_done;
  gsize
      owners_done; /* Of pending entries, in the present group: first itself, then its consumers. */
  gboolean is_in_pending;
  KgeIdPosition pending;
};

void
kge_stream_writer_free (KgeStreamWriter *stream)
{
  kge_buffer_clear (&stream->pack.bytes);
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

static gboolean
have_same_names (KgeStreamEntry a, KgeStreamEntry b)
{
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

static inline void
pack_pairs (KgeListpack *pack, KgeStreamEntry *entry, gboolean names, gboolean values)
{
  KgeSlice name;
  KgeSlice value;

  if (names)
    kge_listpack_add_number (pack, entry->pairs);
  for (gsize left = entry->pairs; left > 0; left--)
    {
      kge_stream_entry_read (entry, &name, &value);
      if (names)
        kge_listpack_add_text (pack, name);
      if (values)
        kge_listpack_add_text (pack, value);
    }
}

static void
pack_entry (KgeListpack *pack, KgeStreamEntry *entry, const KgeStreamEntry *first)
{
  gboolean shares_names =
      (entry->names != NULL && entry->names == first->names) || have_same_names (*entry, *first);
  gsize start = pack->count;

  kge_listpack_add_number (pack, shares_names ? KGE_RDB_ENTRY_SHARES_NAMES : 0);
  kge_listpack_add_number (pack, entry->id.time - first->id.time);
  kge_listpack_add_number (pack, entry->id.sequence - first->id.sequence);
  pack_pairs (pack, entry, !shares_names, TRUE);
  kge_listpack_add_number (pack, pack->count - start);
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
  KgeListpack *pack = &writer->stream->pack;
  KgeStreamEntry first;
  KgeStreamEntry entry;
  gsize count = measure_chunk (writer->stream->cursor, &first);

  kge_listpack_begin (pack);
  kge_listpack_add_number (pack, count);
  kge_listpack_add_number (pack, 0);
  entry = first;
  pack_pairs (pack, &entry, TRUE, FALSE);
  kge_listpack_add_number (pack, 0);
  while (count-- > 0 && kge_stream_next (&writer->stream->cursor, &entry))
    pack_entry (pack, &entry, &first);

  kge_rdb_put_length (writer->output, KGE_RDB_ID_SIZE);
  put_raw_id (writer->output, first.id);
  kge_rdb_write_string (writer, kge_listpack_end (pack));
  writer->output->failed |= pack->bytes.failed;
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
