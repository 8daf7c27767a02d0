#include "keyspace/limits.h"
#include "persist/packed.h"
#include "persist/rdb-read.h"
#include "persist/rdb-stream.h"
#include "server/server.h"
#include "types/stream-group.h"

#include <stdlib.h>

typedef struct
{
  KgePackedReader packed;
  KgePackedReader names; /* At the first shared name. */
  gint64 name_count;
  KgeStreamId id;
  KgeBuffer elements; /* Of KgePackedElement, for the entry being read. */
  KgeBuffer strings;  /* Of KgeSlice, likewise. */
} Node;

/* A group lists its pending entries before the consumers that hold them. */
typedef struct
{
  KgeStreamId id;
  gint64 delivered_at;
  gint64 deliveries;
  gboolean assigned;
} Delivery;

static KgeStreamId
decode_id (KgeSlice bytes)
{
  if (bytes.length != KGE_RDB_ID_SIZE)
    return KGE_STREAM_ID_MIN;
  return (KgeStreamId){ GUINT64_FROM_BE (kge_load_64 (bytes.data)),
                        GUINT64_FROM_BE (kge_load_64 (bytes.data + 8)) };
}

static KgeStreamId
read_raw_id (KgeRdbInput *input)
{
  return decode_id (kge_rdb_read_bytes (input, KGE_RDB_ID_SIZE));
}

static KgeStreamId
read_id (KgeRdbInput *input)
{
  guint64 time = kge_rdb_read_length (input);

  return (KgeStreamId){ time, kge_rdb_read_length (input) };
}

/* Returns NULL, having marked the damage, if the node cannot hold @pairs. */
static KgeSlice *
read_pairs (Node *node, gint64 pairs, gboolean shares_names, gsize *size)
{
  KgePackedReader names = node->names;
  KgePackedElement *elements = NULL;
  KgeSlice *strings = NULL;

  if (pairs > 0 && pairs <= (node->packed.end - node->packed.at) / 2)
    {
      elements = (void *) kge_buffer_reserve (&node->elements, 2 * pairs * sizeof *elements);
      strings = (void *) kge_buffer_reserve (&node->strings, 2 * pairs * sizeof *strings);
    }
  if (elements == NULL || strings == NULL)
    kge_packed_damage (&node->packed);
  for (gint64 i = 0; !node->packed.damaged && i < 2 * pairs; i++)
    {
      strings[i] =
          kge_packed_next_text (shares_names && i % 2 == 0 ? &names : &node->packed, &elements[i]);
      *size += strings[i].length;
    }
  return node->packed.damaged ? NULL : strings;
}

static void
read_entry (KgeRdbReader *reader, Node *node)
{
  KgeStream *stream = reader->collection;
  gint64 flags = kge_packed_next_number (&node->packed);
  gboolean shares_names = (flags & KGE_RDB_ENTRY_SHARES_NAMES) != 0;
  KgeStreamId id = node->id;
  gsize size = 0;
  KgeSlice *strings;
  gint64 pairs;

  id.time += kge_packed_next_number (&node->packed);
  id.sequence += kge_packed_next_number (&node->packed);
  pairs = shares_names ? node->name_count : kge_packed_next_number (&node->packed);
  strings = read_pairs (node, pairs, shares_names, &size);
  kge_packed_next_number (&node->packed);
  if (node->packed.damaged || (flags & KGE_RDB_ENTRY_DELETED))
    return;

  if (stream->length > 0 && !kge_stream_id_before (stream->last_id, id))
    kge_rdb_damaged (&reader->input, "the entries of a stream are out of order");
  else if (size > KGE_STREAM_MAX_ENTRY_SIZE)
    kge_rdb_damaged (&reader->input, "an entry of a stream is too large");
  if (kge_rdb_check_room (reader, size))
    kge_stream_append (stream, reader->server->heap, kge_stream_limits (reader->server->config), id,
                       strings, pairs);
}

static void
read_node (KgeRdbReader *reader, Node *node)
{
  KgeRdbInput *input = &reader->input;
  KgeSlice id = kge_rdb_read_string (input);
  KgePackedElement element;
  guint64 left;

  if (id.length != KGE_RDB_ID_SIZE)
    kge_rdb_damaged (input, "a node of a stream has no valid id");
  node->id = decode_id (id);
  kge_packed_open (&node->packed, KGE_PACKED_LISTPACK, kge_rdb_read_string (input));
  kge_packed_next_number (&node->packed);
  kge_packed_next_number (&node->packed);
  node->name_count = kge_packed_next_number (&node->packed);
  node->names = node->packed;
  for (left = node->name_count; left > 0 && !node->packed.damaged; left--)
    kge_packed_next_text (&node->packed, &element);
  kge_packed_next_number (&node->packed);

  while (input->error == NULL && !node->packed.damaged && node->packed.at < node->packed.end)
    read_entry (reader, node);
  kge_packed_next (&node->packed, &element);
  if (node->packed.damaged)
    kge_rdb_damaged (input, "a node of a stream is malformed");
}

static void
read_counters (KgeRdbReader *reader, KgeRdbType type)
{
  KgeRdbInput *input = &reader->input;
  KgeStream *stream = reader->collection;
  KgeStreamId last_id;
  guint64 counted;

  /* Redis 5.0 miscounted after deletions, so the entries decide the length. */
  counted = kge_rdb_read_length (input);
  stream->entries_added = MAX (counted & G_MAXINT64, stream->length);
  last_id = read_id (input);
  if (kge_stream_id_before (last_id, stream->last_id))
    kge_rdb_damaged (input, "a stream has an entry after its last id");
  stream->last_id = last_id;
  if (type == KGE_RDB_STREAM)
    return;

  read_id (input); /* That of the first entry. */
  stream->max_deleted_id = read_id (input);
  stream->entries_added = kge_rdb_read_length (input);
  if (stream->entries_added < stream->length || stream->entries_added > G_MAXINT64)
    kge_rdb_damaged (input, "a stream's count of added entries is impossible");
}

static int
compare_deliveries (const void *a, const void *b)
{
  KgeStreamId first = ((const Delivery *) a)->id;
  KgeStreamId second = ((const Delivery *) b)->id;

  return kge_stream_id_before (second, first) - kge_stream_id_before (first, second);
}

static void
read_deliveries (KgeRdbInput *input, GArray *deliveries)
{
  for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
    {
      Delivery delivery = { .id = read_raw_id (input) };

      /* Commands subtract from and add to these two, which must not overflow. */
      delivery.delivered_at = kge_rdb_read_fixed (input, 8) & G_MAXINT64;
      delivery.deliveries = kge_rdb_read_length (input) & G_MAXINT64;
      if (deliveries->len > 0
          && compare_deliveries (&g_array_index (deliveries, Delivery, deliveries->len - 1),
                                 &delivery)
                 >= 0)
        kge_rdb_damaged (input, "the pending entries of a group are out of order");
      g_array_append_val (deliveries, delivery);
    }
}

static void
assign (KgeHeap *heap, KgeStreamGroup *group, KgeStreamConsumer *consumer, Delivery *delivery)
{
  KgeStreamPending *pending = kge_stream_assign (group, heap, delivery->id, consumer);

  pending->delivered_at = delivery->delivered_at;
  pending->deliveries = delivery->deliveries;
  delivery->assigned = TRUE;
}

static void
read_consumer (KgeRdbReader *reader, KgeRdbType type, KgeStreamGroup *group, GArray *deliveries)
{
  KgeRdbInput *input = &reader->input;
  KgeSlice name = kge_rdb_keep_string (input, &reader->name);
  gint64 seen_at = kge_rdb_read_fixed (input, 8) & G_MAXINT64;
  gint64 active_at =
      type >= KGE_RDB_STREAM_WITH_ACTIVITY ? (gint64) kge_rdb_read_fixed (input, 8) : seen_at;
  KgeStreamConsumer *consumer =
      kge_stream_add_consumer (group, reader->server->heap, name, seen_at);

  if (consumer == NULL)
    {
      kge_rdb_damaged (input, "a group has the same consumer twice");
      return;
    }
  consumer->active_at = MAX (active_at, -1);
  for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
    {
      Delivery wanted = { .id = read_raw_id (input) };
      Delivery *delivery = deliveries->len == 0
                               ? NULL
                               : bsearch (&wanted, deliveries->data, deliveries->len, sizeof wanted,
                                          compare_deliveries);

      if (delivery == NULL || delivery->assigned)
        kge_rdb_damaged (input, "a consumer holds an entry that is not pending for it");
      else
        assign (reader->server->heap, group, consumer, delivery);
    }
}

/* Entries that XNACK gave back belong to nobody, which XPENDING shows as the empty name. */
static void
assign_returned (KgeHeap *heap, KgeStreamGroup *group, GArray *deliveries)
{
  for (guint i = 0; i < deliveries->len; i++)
    if (!g_array_index (deliveries, Delivery, i).assigned)
      {
        kge_stream_add_consumer (group, heap, KGE_LITERAL (""), 0);
        assign (heap, group, kge_stream_find_consumer (group, KGE_LITERAL ("")),
                &g_array_index (deliveries, Delivery, i));
      }
}

static void
read_group (KgeRdbReader *reader, KgeRdbType type)
{
  KgeRdbInput *input = &reader->input;
  KgeStream *stream = reader->collection;
  g_autoptr (GArray) deliveries = g_array_new (FALSE, FALSE, sizeof (Delivery));
  KgeSlice name = kge_rdb_keep_string (input, &reader->name);
  KgeStreamId last_id = read_id (input);
  gint64 entries_read = type == KGE_RDB_STREAM ? kge_stream_entries_up_to (stream, last_id)
                                               : (gint64) kge_rdb_read_length (input);
  KgeStreamGroup *group = kge_stream_add_group (stream, reader->server->heap, name, last_id,
                                                MAX (entries_read, KGE_STREAM_UNKNOWN));

  if (group == NULL)
    kge_rdb_damaged (input, "a stream has the same group twice");
  read_deliveries (input, deliveries);
  for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
    read_consumer (reader, type, group, deliveries);

  if (type >= KGE_RDB_STREAM_WITH_RETURNS)
    for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
      read_raw_id (input);
  if (input->error == NULL)
    assign_returned (reader->server->heap, group, deliveries);
}

/* What Redis 8.6 remembers for a short while to refuse a repeated XADD IDMP. */
static void
skip_producers (KgeRdbInput *input)
{
  kge_rdb_skip_lengths (input, 2);
  for (guint64 producers = kge_rdb_read_length (input); kge_rdb_has_more (input, &producers);)
    {
      kge_rdb_read_string (input);
      for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
        {
          kge_rdb_read_string (input);
          read_id (input);
        }
    }
  kge_rdb_skip_lengths (input, 2);
}

void
kge_rdb_read_stream (KgeRdbReader *reader, KgeRdbType type)
{
  KgeRdbInput *input = &reader->input;
  Node node = { 0 };

  reader->collection = kge_stream_new (reader->server->heap);
  for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
    read_node (reader, &node);
  kge_buffer_clear (&node.elements);
  kge_buffer_clear (&node.strings);

  read_counters (reader, type);
  for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
    read_group (reader, type);
  if (type >= KGE_RDB_STREAM_WITH_PRODUCERS)
    skip_producers (input);
}
