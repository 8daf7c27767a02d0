/* A stream's entries, in chunks of about a hundred. A chunk starts with the field names of its
 * first entry, which later entries with the same names leave out:
 *
 *   chunk: pair count | names | entries
 *   entry: size | time since the chunk's first | sequence | pair count, or 0 | strings | size
 *
 * Numbers are base-128, and each string follows its length. The second size is written backwards,
 * for walking in reverse. Consumer groups are in types/stream-group.h. */

#pragma once

#include "types/stream-index.h"
#include "types/type.h"

/* The most that one entry's fields and values may add up to. */
#define KGE_STREAM_MAX_ENTRY_SIZE (1 << 30)

typedef struct KgeStreamChunk KgeStreamChunk;

/* Groups or consumers, in the byte order of their names. */
typedef struct
{
  void **items;
  gsize count;
} KgeNameList;

typedef struct
{
  KgeStreamChunk *tail;
  gsize length;
  KgeStreamId last_id;
  guint64 entries_added;
  gsize head_length; /* Of the first chunk, so that most trims need not visit it. */
  KgeIdIndex chunks;
  KgeStreamId max_deleted_id;
  KgeNameList groups; /* Of KgeStreamGroup. */
} KgeStream;

/* A chunk is closed at either of these; 0 stands for the largest that the layout allows. */
typedef struct
{
  gsize entries;
  gsize bytes;
} KgeStreamLimits;

/* Good until the stream changes. */
typedef struct
{
  KgeStreamId id;
  gsize pairs;
  const guint8 *names; /* NULL if each name stands before its value. */
  const guint8 *strings;
} KgeStreamEntry;

/* A place between entries. Good until the stream changes. */
typedef struct
{
  const KgeStream *stream;
  KgeIdPosition position;
  const KgeStreamChunk *chunk; /* NULL in an empty stream. */
  gsize offset;
} KgeStreamCursor;

typedef struct
{
  gsize keep;        /* Entries go from the start while more than this are left... */
  KgeStreamId below; /* ...and their ids are below this. */
  gboolean by_id;    /* Whether `below` applies. */
  gboolean whole_chunks;
  gsize limit; /* With `whole_chunks`, the most entries to remove; 0 for any number. */
} KgeStreamTrim;

extern const KgeTypeInfo kge_stream_info;

KgeStream *kge_stream_new (KgeHeap *heap);

/* Adds an entry of @pairs (at least one) fields, each followed in @strings by its value. @id must
 * be above every entry's. It becomes `last_id`, and `entries_added` grows. */
void kge_stream_append (KgeStream *stream,
                        KgeHeap *heap,
                        KgeStreamLimits limits,
                        KgeStreamId id,
                        const KgeSlice *strings,
                        gsize pairs);

/* Returns whether the entry was there. */
gboolean kge_stream_delete (KgeStream *stream, KgeHeap *heap, KgeStreamId id);

/* Returns the number of entries removed. */
gsize kge_stream_trim (KgeStream *stream, KgeHeap *heap, const KgeStreamTrim *trim);

/* Before the first entry whose id is at least @id, and after the last whose id is at most @id. */
KgeStreamCursor kge_stream_seek (const KgeStream *stream, KgeStreamId id);
KgeStreamCursor kge_stream_seek_after (const KgeStream *stream, KgeStreamId id);

/* Each steps over one entry, or returns FALSE at that end of the stream. */
gboolean kge_stream_next (KgeStreamCursor *cursor, KgeStreamEntry *entry);
gboolean kge_stream_previous (KgeStreamCursor *cursor, KgeStreamEntry *entry);

/* Its entries, of which there is at least one. */
gsize kge_stream_chunk_length (const KgeStreamChunk *chunk);

gboolean kge_stream_find (const KgeStream *stream, KgeStreamId id, KgeStreamEntry *entry);

/* The first entry's id, or 0-0 in an empty stream. */
KgeStreamId kge_stream_first_id (const KgeStream *stream);

static inline guint64
kge_stream_read_number (const guint8 **from)
{
  guint64 number = *(*from)++;

  if (G_LIKELY (number < 0x80))
    return number;
  number &= 0x7F;
  for (guint shift = 7;; shift += 7)
    {
      guint64 byte = *(*from)++;

      number |= (byte & 0x7F) << shift;
      if (byte < 0x80)
        return number;
    }
}

static inline KgeSlice
kge_stream_read_string (const guint8 **from)
{
  gsize length = kge_stream_read_number (from);

  *from += length;
  return KGE_SLICE (*from - length, length);
}

/* Takes the next of @entry's `pairs`. */
static inline void
kge_stream_entry_read (KgeStreamEntry *entry, KgeSlice *field, KgeSlice *value)
{
  if (entry->names != NULL)
    *field = kge_stream_read_string (&entry->names);
  else
    *field = kge_stream_read_string (&entry->strings);
  *value = kge_stream_read_string (&entry->strings);
}
