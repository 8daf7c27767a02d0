/* Encodes a value for an RDB file or DUMP, a part at a time, so that a huge one need not stall the
 * server. The value must not change between the parts. */

#pragma once

#include "keyspace/store.h"
#include "persist/packed.h"
#include "persist/rdb-output.h"
#include "types/list.h"

typedef struct
{
  KgeBuffer *output;
  KgeRdbFormat format;
  gboolean compress;

  const KgeEntry *entry;
  KgeRdbType type;
  guint64 position;
  KgeListCursor list_cursor;
  gint64 earliest;
  KgeBuffer trailer;    /* Records that follow the value. */
  GQueue trailer_parts; /* Of KgeBuffer: earlier such records. */
  gboolean is_in_trailer;
  KgeBuffer scratch;
  struct KgeStreamWriter *stream;
} KgeRdbWriter;

void kge_rdb_writer_clear (KgeRdbWriter *writer);

/* Chooses the encoding for @entry, and returns it. The caller writes it, and the key if need be. */
KgeRdbType kge_rdb_writer_begin (KgeRdbWriter *writer, const KgeEntry *entry);

/* Writes until the output is @until bytes long, and at least a little. Returns TRUE, and forgets
 * `entry`, once the value is complete. */
gboolean kge_rdb_writer_continue (KgeRdbWriter *writer, gsize until);

/* Compressed, if the writer may and that pays. */
void kge_rdb_write_string (KgeRdbWriter *writer, KgeSlice string);

/* A record for each of the server's function libraries. */
void kge_rdb_write_libraries (KgeServer *server, KgeBuffer *output);

/* For persist/rdb-write.c. Writes a part of a stream; returns TRUE after the last. */
gboolean kge_rdb_write_stream (KgeRdbWriter *writer);
void kge_stream_writer_free (struct KgeStreamWriter *stream);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgeRdbWriter, kge_rdb_writer_clear)
