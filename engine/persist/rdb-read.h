/* Builds values from their RDB encodings, of every version. */

#pragma once

#include "keyspace/key.h"
#include "persist/rdb-input.h"
#include "types/pack-builder.h"

typedef struct
{
  KgeRdbInput input;
  KgeServer *server;
  KgeBuffer name;         /* The field or member whose value is being read. */
  KgePackBuilder builder; /* Has the rows so far, until `collection` is made. */

  /* The value that was read last. The reader owns `collection` until it is stored. */
  KgeType type;
  KgeSlice string;
  void *collection;
} KgeRdbReader;

void kge_rdb_reader_clear (KgeRdbReader *reader);

/* Reads a value of the encoding @type. Returns FALSE if the input has an error, or if the value is
 * an empty collection, which old servers sometimes wrote. */
gboolean kge_rdb_read_value (KgeRdbReader *reader, guint type);

/* Gives the value to @key, which is open for writing. */
void kge_rdb_store_value (KgeRdbReader *reader, KgeKey *key, gint64 deadline);
void kge_rdb_drop_value (KgeRdbReader *reader);

/* Sets the input's error unless @size more bytes can be stored. */
gboolean kge_rdb_check_room (KgeRdbReader *reader, gsize size);

/* How many items to make room for, given the input's word that @count follow. */
gsize kge_rdb_trust_count (KgeRdbReader *reader, guint64 count);

/* For persist/rdb-read.c. Fills `collection`. */
void kge_rdb_read_stream (KgeRdbReader *reader, KgeRdbType type);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgeRdbReader, kge_rdb_reader_clear)
