/* Collections are written element by element: the one encoding that every server since Redis 4
 * reads, and that needs no second pass. A small set of integers stays an array, which they read
 * too. */

#include "persist/rdb-write.h"

#include "persist/lzf-output.h"
#include "script/library.h"
#include "types/hash.h"
#include "types/integers.h"
#include "types/set.h"
#include "types/zset.h"

#define ELEMENTS_A_PART 32

/* Compressing saves too little on shorter strings, and takes too long in one go on longer ones. */
#define MIN_COMPRESSED 96
#define STRING_PART (256 * 1024)

static void
free_part (void *part)
{
  kge_buffer_clear (part);
  g_free (part);
}

void
kge_rdb_writer_clear (KgeRdbWriter *writer)
{
  g_queue_clear_full (&writer->trailer_parts, free_part);
  kge_buffer_clear (&writer->trailer);
  kge_buffer_clear (&writer->scratch);
  g_clear_pointer (&writer->stream, kge_stream_writer_free);
}

G_GNUC_NO_INLINE static gboolean
write_compressed (KgeRdbWriter *writer, KgeSlice string)
{
  char *room = kge_buffer_reserve (&writer->scratch, string.length);
  gsize worthwhile = string.length - string.length / 8;
  gsize size = room != NULL ? kge_lzf_compress (string, room, worthwhile) : 0;

  if (size == 0)
    return FALSE;
  kge_rdb_put_byte (writer->output, KGE_RDB_COMPRESSED);
  kge_rdb_put_length (writer->output, size);
  kge_rdb_put_length (writer->output, string.length);
  kge_buffer_append (writer->output, KGE_SLICE (room, size));
  return TRUE;
}

inline void
kge_rdb_write_string (KgeRdbWriter *writer, KgeSlice string)
{
  if (string.length < MIN_COMPRESSED || string.length > STRING_PART || !writer->compress
      || !write_compressed (writer, string))
    kge_rdb_put_string (writer->output, string);
}

static gboolean
write_string_part (KgeRdbWriter *writer)
{
  KgeSlice string = kge_entry_string (writer->entry);
  gsize size = MIN (string.length - writer->position, STRING_PART);

  if (G_LIKELY (size == string.length))
    {
      kge_rdb_write_string (writer, string);
      return TRUE;
    }
  if (writer->position == 0)
    kge_rdb_put_length (writer->output, string.length);
  kge_buffer_append (writer->output, KGE_SLICE (string.data + writer->position, size));
  writer->position += size;
  return writer->position == string.length;
}

static gboolean
write_list_part (KgeRdbWriter *writer, const KgeList *list)
{
  if (writer->position == 0)
    writer->list_cursor = kge_list_edge (list, KGE_LIST_HEAD);
  kge_rdb_write_string (writer, kge_list_next (&writer->list_cursor));
  return ++writer->position == kge_list_length (list);
}

static void
write_member (KgeSlice member, void *user_data)
{
  kge_rdb_write_string (user_data, member);
}

static void
write_integers (KgeBuffer *output, const KgeIntegers *integers)
{
  gsize count = kge_integers_count (integers);
  gsize width = (gsize) 1 << integers->shift;

  kge_rdb_put_length (output, 8 + count * width);
  kge_rdb_put_fixed (output, width, 4);
  kge_rdb_put_fixed (output, count, 4);
  for (gsize i = 0; i < count; i++)
    kge_rdb_put_fixed (output, kge_integers_get (integers, i), width);
}

static void
write_scored (KgeSlice member, double score, void *user_data)
{
  KgeRdbWriter *writer = user_data;

  kge_rdb_write_string (writer, member);
  kge_rdb_put_fixed (writer->output, kge_load_64 (&score), 8);
}

static gboolean
write_zset_part (KgeRdbWriter *writer, const KgeZset *zset)
{
  gsize left = kge_zset_length (zset) - writer->position;
  gsize count = MIN (left, 4 * ELEMENTS_A_PART);

  kge_zset_range (zset, writer->position, count, FALSE, write_scored, writer);
  writer->position += count;
  return count == left;
}

static void
write_field (const KgeField *field, void *user_data)
{
  KgeRdbWriter *writer = user_data;
  gboolean is_timed = field->deadline != KGE_NEVER;

  if (writer->type == KGE_RDB_TIMED_HASH)
    kge_rdb_put_length (writer->output, is_timed ? MIN (field->deadline, KGE_LAST_FIELD_DEADLINE)
                                                       - writer->earliest + 1
                                                 : 0);
  kge_rdb_write_string (writer, field->name);
  kge_rdb_write_string (writer, field->value);
  if (writer->type == KGE_RDB_VALKEY_TIMED_HASH)
    kge_rdb_put_fixed (writer->output, is_timed ? field->deadline : -1, 8);
  else if (writer->type == KGE_RDB_HASH && is_timed)
    {
      /* Growing one buffer would copy all of it in one go. */
      if (writer->trailer.length >= STRING_PART / 2)
        {
          g_queue_push_tail (&writer->trailer_parts,
                             g_memdup2 (&writer->trailer, sizeof (KgeBuffer)));
          writer->trailer = (KgeBuffer){ 0 };
        }
      kge_buffer_append (&writer->trailer, KGE_LITERAL (KGE_RDB_DEADLINE_PREFIX));
      kge_rdb_put_length (&writer->trailer, 8 + field->name.length);
      kge_rdb_put_fixed (&writer->trailer, field->deadline, 8);
      kge_buffer_append (&writer->trailer, field->name);
    }
}

static void
write_head (KgeRdbWriter *writer, const void *value)
{
  if (writer->type == KGE_RDB_TIMED_HASH)
    kge_rdb_put_fixed (writer->output, writer->earliest, 8);
  kge_rdb_put_length (writer->output, kge_type_info (writer->entry->type)->length (value));
}

static gboolean
write_part (KgeRdbWriter *writer)
{
  KgeType type = writer->entry->type;
  const void *value;

  if (G_LIKELY (type == KGE_TYPE_STRING))
    return write_string_part (writer);
  if (type == KGE_TYPE_STREAM)
    return kge_rdb_write_stream (writer);

  value = kge_entry_value (writer->entry);
  if (writer->type == KGE_RDB_SET_INTSET)
    {
      write_integers (writer->output, value);
      return TRUE;
    }
  if (writer->position == 0)
    write_head (writer, value);
  if (type == KGE_TYPE_LIST)
    return write_list_part (writer, value);
  if (type == KGE_TYPE_ZSET)
    return write_zset_part (writer, value);
  writer->position =
      type == KGE_TYPE_SET
          ? kge_set_scan (value, writer->position, ELEMENTS_A_PART, write_member, writer)
          : kge_hash_scan (value, writer->position, ELEMENTS_A_PART, write_field, writer);
  return writer->position == 0;
}

KgeRdbType
kge_rdb_writer_begin (KgeRdbWriter *writer, const KgeEntry *entry)
{
  static const KgeRdbType plain_types[] = {
    [KGE_TYPE_STRING] = KGE_RDB_STRING, [KGE_TYPE_LIST] = KGE_RDB_LIST,
    [KGE_TYPE_SET] = KGE_RDB_SET,       [KGE_TYPE_ZSET] = KGE_RDB_ZSET,
    [KGE_TYPE_HASH] = KGE_RDB_HASH,     [KGE_TYPE_STREAM] = KGE_RDB_STREAM_WITH_COUNTS,
  };

  writer->entry = entry;
  writer->position = 0;
  writer->type = plain_types[entry->type];
  if (entry->type == KGE_TYPE_SET && kge_layout_of (kge_entry_value (entry)) == KGE_LAYOUT_INTEGERS)
    writer->type = KGE_RDB_SET_INTSET;
  if (writer->format == KGE_RDB_PORTABLE)
    return writer->type;

  if (entry->type == KGE_TYPE_STREAM)
    writer->type = KGE_RDB_STREAM_WITH_ACTIVITY;
  else if (entry->type == KGE_TYPE_HASH
           && (writer->earliest = kge_hash_earliest_deadline (kge_entry_value (entry)))
                  != KGE_NEVER)
    writer->type = writer->format == KGE_RDB_REDIS ? KGE_RDB_TIMED_HASH : KGE_RDB_VALKEY_TIMED_HASH;
  writer->earliest = MIN (writer->earliest, KGE_LAST_FIELD_DEADLINE);
  return writer->type;
}

static void
move_bytes (KgeBuffer *from, KgeBuffer *to)
{
  kge_buffer_append (to, kge_buffer_slice (from));
  to->failed |= from->failed;
  kge_buffer_reset (from, STRING_PART);
}

static gboolean
write_trailer (KgeRdbWriter *writer, gsize until)
{
  for (KgeBuffer *part; (part = g_queue_pop_head (&writer->trailer_parts)) != NULL;)
    {
      move_bytes (part, writer->output);
      free_part (part);
      if ((writer->is_in_trailer = writer->output->length >= until))
        return FALSE;
    }
  writer->is_in_trailer = FALSE;
  move_bytes (&writer->trailer, writer->output);
  return TRUE;
}

gboolean
kge_rdb_writer_continue (KgeRdbWriter *writer, gsize until)
{
  while (!writer->is_in_trailer && !write_part (writer))
    if (writer->output->length >= until)
      return FALSE;

  if (G_UNLIKELY (writer->trailer.length > 0 || writer->trailer.failed)
      && !write_trailer (writer, until))
    return FALSE;
  writer->entry = NULL;
  return TRUE;
}

void
kge_rdb_write_libraries (KgeServer *server, KgeBuffer *output)
{
  g_autoptr (GPtrArray) sources = kge_libraries_get_sources (kge_libraries_of (server));

  for (guint i = 0; i < sources->len; i++)
    {
      gsize size;
      const char *source = g_bytes_get_data (sources->pdata[i], &size);

      kge_rdb_put_byte (output, KGE_RDB_LIBRARY);
      kge_rdb_put_string (output, KGE_SLICE (source, size));
    }
}
