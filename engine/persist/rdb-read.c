#include "persist/rdb-read.h"

#include "keyspace/limits.h"
#include "persist/packed.h"
#include "server/server.h"
#include "types/hash.h"
#include "types/integers.h"
#include "types/list.h"
#include "types/set.h"
#include "types/zset.h"

#include <math.h>

/* In a file, and in a table. */
#define LEAST_ITEM_SIZE 3
#define ITEM_OVERHEAD 16

#define PLAIN_LIST_NODE 1
#define PACKED_LIST_NODE 2

typedef struct Encoding Encoding;

struct Encoding
{
  KgeType type;
  void (*read) (KgeRdbReader *reader, const Encoding *encoding);
  KgePackedKind packing;
  gboolean has_text_scores;
  gboolean has_deadlines;
  gboolean has_earliest; /* The earliest deadline comes first, and plain rows count from it. */
};

void
kge_rdb_reader_clear (KgeRdbReader *reader)
{
  kge_rdb_drop_value (reader);
  kge_rdb_input_clear (&reader->input);
  kge_buffer_clear (&reader->name);
  kge_pack_builder_clear (&reader->builder);
}

void
kge_rdb_drop_value (KgeRdbReader *reader)
{
  if (reader->collection != NULL)
    kge_type_info (reader->type)->destroy (reader->server->heap, reader->collection, G_MAXSIZE);
  reader->collection = NULL;
}

void
kge_rdb_store_value (KgeRdbReader *reader, KgeKey *key, gint64 deadline)
{
  if (reader->type == KGE_TYPE_STRING)
    kge_key_set_string (key, reader->string, deadline);
  else
    kge_key_set_value (key, reader->type, g_steal_pointer (&reader->collection), deadline);
}

gboolean
kge_rdb_check_room (KgeRdbReader *reader, gsize size)
{
  if (G_UNLIKELY (!kge_heap_has_room (reader->server->heap, size)))
    kge_rdb_fail (&reader->input, KGE_ERROR_IO, "there is not enough memory");
  return reader->input.error == NULL;
}

gsize
kge_rdb_trust_count (KgeRdbReader *reader, guint64 count)
{
  gboolean is_credible = count <= kge_rdb_input_left (&reader->input) / LEAST_ITEM_SIZE
                         && kge_heap_has_room (reader->server->heap, count * ITEM_OVERHEAD);

  return is_credible ? count : 0;
}

static KgePackLimits
limits_of (const KgeRdbReader *reader)
{
  const KgeConfig *config = reader->server->config;

  return reader->type == KGE_TYPE_SET    ? kge_set_limits (config)
         : reader->type == KGE_TYPE_ZSET ? kge_zset_limits (config)
                                         : kge_hash_limits (config);
}

static void *
new_collection (KgeRdbReader *reader, gsize expected)
{
  KgeHeap *heap = reader->server->heap;

  if (reader->type == KGE_TYPE_LIST)
    return kge_list_new (heap);
  if (reader->type == KGE_TYPE_SET)
    return kge_set_new_for (heap, limits_of (reader), expected);
  if (reader->type == KGE_TYPE_ZSET)
    return kge_zset_new_for (heap, limits_of (reader), expected);
  return kge_hash_new_for (heap, limits_of (reader), expected);
}

/* What may end as a pack starts in the builder. */
static void
begin_collection (KgeRdbReader *reader, gsize expected)
{
  if (reader->type == KGE_TYPE_LIST || expected > limits_of (reader).rows
      || !kge_pack_builder_begin (&reader->builder, limits_of (reader)))
    reader->collection = new_collection (reader, expected);
}

static void
report_twins (KgeRdbReader *reader)
{
  kge_rdb_damaged (&reader->input, "a %s has the same %s twice",
                   reader->type == KGE_TYPE_ZSET ? "sorted set" : kge_type_name (reader->type),
                   reader->type == KGE_TYPE_HASH ? "field" : "member");
}

static void *
end_pack (KgeRdbReader *reader)
{
  KgeHeap *heap = reader->server->heap;
  KgePack *pack = kge_pack_builder_end (&reader->builder, heap);

  if (pack == NULL)
    report_twins (reader);
  else if (reader->type == KGE_TYPE_SET)
    return kge_set_from_pack (heap, limits_of (reader), pack);
  return pack;
}

/* Returns the address of the collection, to which any further rows go one by one. */
static void *
leave_builder (KgeRdbReader *reader)
{
  if (reader->collection == NULL && reader->builder.rows > 0)
    reader->collection = end_pack (reader);
  if (reader->collection == NULL)
    reader->collection = new_collection (reader, 0);
  return &reader->collection;
}

static void
add_element (KgeRdbReader *reader, KgeSlice element)
{
  KgeHeap *heap = reader->server->heap;

  if (!kge_rdb_check_room (reader, element.length)
      || (reader->collection == NULL && kge_set_pack_next (&reader->builder, element)))
    return;
  if (reader->type == KGE_TYPE_LIST)
    kge_list_push (heap, reader->collection, KGE_LIST_TAIL, element);
  else if (!kge_set_add (heap, leave_builder (reader), limits_of (reader), element))
    report_twins (reader);
}

static void
add_scored (KgeRdbReader *reader, KgeSlice member, double score)
{
  KgeScored scored = { member, score };

  if (isnan (score))
    kge_rdb_damaged (&reader->input, "a sorted set has a score that is not a number");
  if (!kge_rdb_check_room (reader, member.length)
      || (reader->collection == NULL && kge_zset_pack_next (&reader->builder, scored)))
    return;
  if (!kge_zset_add (reader->server->heap, leave_builder (reader), limits_of (reader), scored))
    report_twins (reader);
}

static void
add_field (KgeRdbReader *reader, const KgeField *field)
{
  if (field->deadline < 0)
    kge_rdb_damaged (&reader->input, "a hash field has an impossible deadline");
  if (!kge_rdb_check_room (reader, field->name.length + field->value.length)
      || (reader->collection == NULL && kge_hash_pack_next (&reader->builder, field)))
    return;
  if (!kge_hash_set (reader->server->heap, leave_builder (reader), limits_of (reader), field))
    report_twins (reader);
}

static double
parse_score (KgeSlice text)
{
  double score;

  return kge_parse_double (text, &score) ? score : NAN;
}

static double
read_score (KgeRdbInput *input, const Encoding *encoding)
{
  static const double specials[] = { NAN, INFINITY, -INFINITY };
  guint64 bits;
  double score;

  if (encoding->has_text_scores)
    {
      guint length = kge_rdb_read_byte (input);

      return length >= 253 ? specials[length - 253]
                           : parse_score (kge_rdb_read_bytes (input, length));
    }
  bits = kge_rdb_read_fixed (input, 8);
  memcpy (&score, &bits, sizeof score);
  return score;
}

static void
read_plain_field (KgeRdbReader *reader, const Encoding *encoding, guint64 earliest)
{
  KgeRdbInput *input = &reader->input;
  gboolean is_valkey = encoding->has_deadlines && input->version == KGE_RDB_VALKEY_VERSION;
  guint64 time = encoding->has_deadlines && !is_valkey ? kge_rdb_read_length (input) : 0;
  KgeField field = { .deadline = time == 0 ? KGE_NEVER : (gint64) (time + earliest - 1) };
  KgeHash **hash;

  field.name = kge_rdb_keep_string (input, &reader->name);
  field.value = kge_rdb_read_string (input);
  add_field (reader, &field);
  if (!is_valkey)
    return;

  field.deadline = kge_rdb_read_fixed (input, 8);
  if (field.deadline < -1)
    kge_rdb_damaged (input, "a hash field has an impossible deadline");
  if (field.deadline == -1)
    return;
  hash = leave_builder (reader);
  if (input->error == NULL)
    kge_hash_set_deadline (reader->server->heap, hash, field.name, field.deadline);
}

static void
read_plain (KgeRdbReader *reader, const Encoding *encoding)
{
  KgeRdbInput *input = &reader->input;
  guint64 earliest = encoding->has_earliest ? kge_rdb_read_fixed (input, 8) : 1;
  guint64 left = kge_rdb_read_length (input);

  begin_collection (reader, kge_rdb_trust_count (reader, left));
  while (kge_rdb_has_more (input, &left))
    if (encoding->type == KGE_TYPE_HASH)
      read_plain_field (reader, encoding, earliest);
    else if (encoding->type == KGE_TYPE_ZSET)
      {
        KgeSlice member = kge_rdb_keep_string (input, &reader->name);

        add_scored (reader, member, read_score (input, encoding));
      }
    else
      add_element (reader, kge_rdb_read_string (input));
}

static void
read_packed_row (KgeRdbReader *reader,
                 const Encoding *encoding,
                 KgePackedReader *packed,
                 KgeSlice first)
{
  KgePackedElement second;
  KgeField field = { .name = first };

  if (encoding->type != KGE_TYPE_HASH && encoding->type != KGE_TYPE_ZSET)
    add_element (reader, first);
  else if (!kge_packed_next (packed, &second))
    kge_packed_damage (packed);
  else if (encoding->type == KGE_TYPE_ZSET)
    add_scored (reader, first,
                second.text.data == NULL ? second.number : parse_score (second.text));
  else
    {
      field.value = kge_packed_text (&second);
      field.deadline = encoding->has_deadlines ? kge_packed_next_number (packed) : 0;
      if (field.deadline == 0)
        field.deadline = KGE_NEVER;
      add_field (reader, &field);
    }
}

/* An intset that is in order and within the limit is already laid out as a small set. */
static gboolean
adopt_integers (KgeRdbReader *reader, const KgePackedReader *packed)
{
  KgeSlice bytes = KGE_SLICE (packed->at, packed->end - packed->at);

  if (G_BYTE_ORDER != G_LITTLE_ENDIAN || packed->kind != KGE_PACKED_INTSET || packed->damaged
      || reader->collection != NULL || packed->expected > limits_of (reader).integers
      || bytes.length != (gsize) packed->expected * packed->width
      || !kge_rdb_check_room (reader, bytes.length))
    return FALSE;
  reader->collection =
      kge_integers_new_from (reader->server->heap, bytes, g_bit_storage (packed->width) - 1);
  return reader->collection != NULL;
}

static void
read_packed (KgeRdbReader *reader, const Encoding *encoding)
{
  KgeRdbInput *input = &reader->input;
  KgePackedReader packed;
  KgePackedElement first;

  if (encoding->has_earliest)
    kge_rdb_read_fixed (input, 8);
  kge_packed_open (&packed, encoding->packing, kge_rdb_read_string (input));
  if (adopt_integers (reader, &packed))
    return;
  while (input->error == NULL && kge_packed_next (&packed, &first))
    read_packed_row (reader, encoding, &packed, kge_packed_text (&first));
  if (packed.damaged)
    kge_rdb_damaged (input, "the packed elements of a %s are malformed",
                     kge_type_name (encoding->type));
}

static void
read_list_nodes (KgeRdbReader *reader, const Encoding *encoding)
{
  KgeRdbInput *input = &reader->input;

  for (guint64 left = kge_rdb_read_length (input); kge_rdb_has_more (input, &left);)
    {
      guint64 kind =
          encoding->packing == KGE_PACKED_ZIPLIST ? PACKED_LIST_NODE : kge_rdb_read_length (input);

      if (kind == PACKED_LIST_NODE)
        read_packed (reader, encoding);
      else if (kind == PLAIN_LIST_NODE)
        add_element (reader, kge_rdb_read_string (input));
      else
        kge_rdb_damaged (input, "a list has a node of an unknown kind");
    }
}

static const Encoding encodings[] = {
  [KGE_RDB_LIST] = { KGE_TYPE_LIST, read_plain },
  [KGE_RDB_LIST_ZIPLIST] = { KGE_TYPE_LIST, read_packed, KGE_PACKED_ZIPLIST },
  [KGE_RDB_LIST_OF_ZIPLISTS] = { KGE_TYPE_LIST, read_list_nodes, KGE_PACKED_ZIPLIST },
  [KGE_RDB_LIST_OF_LISTPACKS] = { KGE_TYPE_LIST, read_list_nodes, KGE_PACKED_LISTPACK },
  [KGE_RDB_SET] = { KGE_TYPE_SET, read_plain },
  [KGE_RDB_SET_INTSET] = { KGE_TYPE_SET, read_packed, KGE_PACKED_INTSET },
  [KGE_RDB_SET_LISTPACK] = { KGE_TYPE_SET, read_packed, KGE_PACKED_LISTPACK },
  [KGE_RDB_ZSET] = { KGE_TYPE_ZSET, read_plain },
  [KGE_RDB_ZSET_TEXT_SCORES] = { KGE_TYPE_ZSET, read_plain, .has_text_scores = TRUE },
  [KGE_RDB_ZSET_ZIPLIST] = { KGE_TYPE_ZSET, read_packed, KGE_PACKED_ZIPLIST },
  [KGE_RDB_ZSET_LISTPACK] = { KGE_TYPE_ZSET, read_packed, KGE_PACKED_LISTPACK },
  [KGE_RDB_HASH] = { KGE_TYPE_HASH, read_plain },
  [KGE_RDB_HASH_ZIPMAP] = { KGE_TYPE_HASH, read_packed, KGE_PACKED_ZIPMAP },
  [KGE_RDB_HASH_ZIPLIST] = { KGE_TYPE_HASH, read_packed, KGE_PACKED_ZIPLIST },
  [KGE_RDB_HASH_LISTPACK] = { KGE_TYPE_HASH, read_packed, KGE_PACKED_LISTPACK },
  [KGE_RDB_EARLY_TIMED_HASH] = { KGE_TYPE_HASH, read_plain, .has_deadlines = TRUE },
  [KGE_RDB_EARLY_TIMED_HASH_LISTPACK] = { KGE_TYPE_HASH, read_packed, .has_deadlines = TRUE },
  [KGE_RDB_TIMED_HASH] = { KGE_TYPE_HASH, read_plain, .has_deadlines = TRUE, .has_earliest = TRUE },
  [KGE_RDB_TIMED_HASH_LISTPACK] = { KGE_TYPE_HASH, read_packed, .has_deadlines = TRUE,
                                    .has_earliest = TRUE },
  [KGE_RDB_STREAM] = { KGE_TYPE_STREAM },
  [KGE_RDB_STREAM_WITH_COUNTS] = { KGE_TYPE_STREAM },
  [KGE_RDB_STREAM_WITH_ACTIVITY] = { KGE_TYPE_STREAM },
  [KGE_RDB_STREAM_WITH_PRODUCERS] = { KGE_TYPE_STREAM },
  [KGE_RDB_STREAM_WITH_RETURNS] = { KGE_TYPE_STREAM },
};

gboolean
kge_rdb_read_value (KgeRdbReader *reader, guint type)
{
  KgeRdbInput *input = &reader->input;
  guint known = input->version == KGE_RDB_VALKEY_VERSION ? KGE_RDB_VALKEY_TIMED_HASH + 1
                                                         : G_N_ELEMENTS (encodings);

  reader->type = type < known ? encodings[type].type : KGE_TYPE_STRING;
  if (type == KGE_RDB_STRING)
    {
      reader->string = kge_rdb_read_string (input);
      return kge_rdb_check_room (reader, reader->string.length);
    }

  if (reader->type == KGE_TYPE_STRING)
    kge_rdb_damaged (input, "a value has the unknown type %u", type);
  else if (reader->type == KGE_TYPE_STREAM)
    kge_rdb_read_stream (reader, type);
  else
    {
      if (encodings[type].read != read_plain)
        begin_collection (reader, 0);
      encodings[type].read (reader, &encodings[type]);
      leave_builder (reader);
    }

  if (input->error != NULL
      || (reader->type != KGE_TYPE_STREAM
          && kge_type_info (reader->type)->length (reader->collection) == 0))
    kge_rdb_drop_value (reader);
  return reader->collection != NULL;
}
