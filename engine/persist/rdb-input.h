/* Reads RDB's numbers and strings from a file or from memory. The input is untrusted: nothing is
 * allocated for a length that the rest of it could not hold.
 *
 * The first error sticks, and later reads give zeroes and empty strings, so a caller checks `error`
 * in its loops and before it uses what it has read. */

#pragma once

#include "base/buffer.h"
#include "base/number.h"
#include "keyglass-engine.h"
#include "persist/file.h"
#include "persist/rdb.h"

typedef struct
{
  const char *at;
  const char *end;
  GError *error;
  guint version;

  KgeFile *file; /* NULL if all of the input is in memory. */
  KgeBuffer window;
  guint64 end_offset; /* Where `end` is in the input. */
  guint64 crc;        /* Of all that came before the window. */
  KgeBuffer inflated;
  char digits[KGE_NUMBER_SIZE];
} KgeRdbInput;

void kge_rdb_input_init_file (KgeRdbInput *input, KgeFile *file);
void kge_rdb_input_init_memory (KgeRdbInput *input, KgeSlice bytes, guint version);
void kge_rdb_input_clear (KgeRdbInput *input);

static inline guint64
kge_rdb_input_offset (const KgeRdbInput *input)
{
  return input->end_offset - (input->end - input->at);
}

guint64 kge_rdb_input_left (const KgeRdbInput *input);

/* The checksum of all that has been read from the file. */
guint64 kge_rdb_input_crc (const KgeRdbInput *input);

/* Sets the error, unless there is one, adding the file and the offset. */
void kge_rdb_fail (KgeRdbInput *input, KgeError code, const char *format, ...) G_GNUC_PRINTF (3, 4);
#define kge_rdb_damaged(input, ...) kge_rdb_fail (input, KGE_ERROR_DAMAGED_DATA, __VA_ARGS__)

/* A slice that these return is good until the next read. */
KgeSlice kge_rdb_read_bytes (KgeRdbInput *input, guint64 size);
KgeSlice kge_rdb_read_string (KgeRdbInput *input);

/* Reads a string into @room, so that it outlasts further reads. */
KgeSlice kge_rdb_keep_string (KgeRdbInput *input, KgeBuffer *room);

guint kge_rdb_read_byte (KgeRdbInput *input);
guint64 kge_rdb_read_length (KgeRdbInput *input);
void kge_rdb_skip_lengths (KgeRdbInput *input, guint count);

/* A little-endian number of @size bytes. */
guint64 kge_rdb_read_fixed (KgeRdbInput *input, gsize size);

/* Reads @bytes if they come next. */
gboolean kge_rdb_read_if (KgeRdbInput *input, KgeSlice bytes);

/* For `for (guint64 left = count; kge_rdb_has_more (input, &left);)`. */
static inline gboolean
kge_rdb_has_more (const KgeRdbInput *input, guint64 *left)
{
  if (input->error != NULL || *left == 0)
    return FALSE;
  --*left;
  return TRUE;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgeRdbInput, kge_rdb_input_clear)
