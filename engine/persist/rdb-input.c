#include "persist/rdb-input.h"

#include "persist/crc64.h"
#include "persist/packed.h"

#include <lzf.h>

#define WINDOW_SIZE (128 * 1024)

/* Three bytes of LZF stand for at most 264. */
#define MAX_INFLATION 88

void
kge_rdb_input_init_memory (KgeRdbInput *input, KgeSlice bytes, guint version)
{
  *input = (KgeRdbInput){
    .at = bytes.data,
    .end = bytes.data + bytes.length,
    .end_offset = bytes.length,
    .version = version,
  };
}

void
kge_rdb_input_init_file (KgeRdbInput *input, KgeFile *file)
{
  *input = (KgeRdbInput){ .file = file };
}

void
kge_rdb_input_clear (KgeRdbInput *input)
{
  g_clear_error (&input->error);
  kge_buffer_clear (&input->window);
  kge_buffer_clear (&input->inflated);
}

guint64
kge_rdb_input_crc (const KgeRdbInput *input)
{
  return kge_crc64 (input->crc, KGE_SLICE (input->window.data, input->at - input->window.data));
}

void
kge_rdb_fail (KgeRdbInput *input, KgeError code, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  if (input->error != NULL)
    return;
  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (input->file != NULL)
    kge_file_set_error (input->file, kge_rdb_input_offset (input), code, cause, &input->error);
  else
    g_set_error_literal (&input->error, KGE_ERROR, code, cause);
  input->at = input->end;
}

guint64
kge_rdb_input_left (const KgeRdbInput *input)
{
  return (input->file != NULL ? input->file->size : input->end_offset)
         - kge_rdb_input_offset (input);
}

/* Makes @size bytes lie together from `at` on. */
static gboolean
refill (KgeRdbInput *input, guint64 size)
{
  KgeBuffer *window = &input->window;
  gsize wanted;

  if (input->error == NULL && size > kge_rdb_input_left (input))
    kge_rdb_damaged (input, "the data ends before the next %" G_GUINT64_FORMAT " bytes", size);
  if (input->error != NULL)
    return FALSE;

  input->crc = kge_rdb_input_crc (input);
  kge_buffer_consume (window, input->at - window->data);
  wanted = MIN (MAX (size, WINDOW_SIZE) - window->length, input->file->size - input->end_offset);
  if (kge_buffer_reserve (window, wanted) == NULL)
    kge_rdb_fail (input, KGE_ERROR_IO, "there is not enough memory");
  else if (kge_file_read (input->file, input->end_offset, window->data + window->length, wanted,
                          &input->error))
    {
      window->length += wanted;
      input->end_offset += wanted;
    }
  input->end = window->data + window->length;
  input->at = input->error == NULL ? window->data : input->end;
  return input->error == NULL;
}

KgeSlice
kge_rdb_read_bytes (KgeRdbInput *input, guint64 size)
{
  if (G_UNLIKELY (size == 0 || (size > (gsize) (input->end - input->at) && !refill (input, size))))
    return KGE_LITERAL ("");
  input->at += size;
  return KGE_SLICE (input->at - size, size);
}

gboolean
kge_rdb_read_if (KgeRdbInput *input, KgeSlice bytes)
{
  if (bytes.length > (gsize) (input->end - input->at)
      && (bytes.length > kge_rdb_input_left (input) || !refill (input, bytes.length)))
    return FALSE;
  if (*input->at != *bytes.data || memcmp (input->at, bytes.data, bytes.length) != 0)
    return FALSE;
  input->at += bytes.length;
  return TRUE;
}

guint
kge_rdb_read_byte (KgeRdbInput *input)
{
  return G_LIKELY (input->at < input->end) || refill (input, 1) ? (guint8) *input->at++ : 0;
}

guint64
kge_rdb_read_fixed (KgeRdbInput *input, gsize size)
{
  KgeSlice bytes = kge_rdb_read_bytes (input, size);

  return G_LIKELY (bytes.length == 8) ? kge_little_endian (bytes.data, 8)
                                      : kge_little_endian (bytes.data, bytes.length);
}

static guint64
finish_length (KgeRdbInput *input, guint first)
{
  guint64 swapped;

  if (first < KGE_RDB_LENGTH_14)
    return first;
  if (first < KGE_RDB_LENGTH_32)
    return (first & 0x3F) << 8 | kge_rdb_read_byte (input);
  if (first > KGE_RDB_LENGTH_64)
    kge_rdb_damaged (input, "a length starts with the unknown code %u", first);
  swapped = first == KGE_RDB_LENGTH_32 ? kge_rdb_read_fixed (input, 4) << 32
                                       : kge_rdb_read_fixed (input, 8);
  return GUINT64_SWAP_LE_BE (swapped);
}

guint64
kge_rdb_read_length (KgeRdbInput *input)
{
  return finish_length (input, kge_rdb_read_byte (input));
}

void
kge_rdb_skip_lengths (KgeRdbInput *input, guint count)
{
  while (count-- > 0)
    kge_rdb_read_length (input);
}

static KgeSlice
read_compressed (KgeRdbInput *input)
{
  guint64 packed_size = kge_rdb_read_length (input);
  guint64 size = kge_rdb_read_length (input);
  KgeSlice packed = kge_rdb_read_bytes (input, packed_size);
  char *room = NULL;

  kge_buffer_reset (&input->inflated, WINDOW_SIZE);
  if (size == 0 || size > G_MAXUINT32 || packed.length > G_MAXUINT32
      || size > (guint64) packed.length * MAX_INFLATION)
    kge_rdb_damaged (input, "a compressed string has an impossible length");
  else if ((room = kge_buffer_reserve (&input->inflated, size)) == NULL)
    kge_rdb_fail (input, KGE_ERROR_IO, "there is not enough memory");
  else if (lzf_decompress (packed.data, packed.length, room, size) != size)
    kge_rdb_damaged (input, "a compressed string does not expand to its length");
  return input->error == NULL ? KGE_SLICE (room, size) : KGE_LITERAL ("");
}

KgeSlice
kge_rdb_read_string (KgeRdbInput *input)
{
  guint first = kge_rdb_read_byte (input);
  guint64 length;

  if (G_LIKELY (first < KGE_RDB_LENGTH_14))
    return kge_rdb_read_bytes (input, first);
  if (first == KGE_RDB_COMPRESSED)
    return read_compressed (input);
  if (first >= KGE_RDB_INTEGER_8 && first <= KGE_RDB_INTEGER_32)
    {
      gsize size = 1 << (first - KGE_RDB_INTEGER_8);

      return kge_format_integer (input->digits,
                                 kge_extend_sign (kge_rdb_read_fixed (input, size), 8 * size));
    }
  length = finish_length (input, first);
  if (length >= G_MAXUINT32)
    kge_rdb_damaged (input, "a string claims to be longer than 4 GiB");
  return kge_rdb_read_bytes (input, length);
}

KgeSlice
kge_rdb_keep_string (KgeRdbInput *input, KgeBuffer *room)
{
  room->length = 0;
  kge_buffer_append (room, kge_rdb_read_string (input));
  if (G_LIKELY (!room->failed))
    return kge_buffer_slice (room);
  kge_rdb_fail (input, KGE_ERROR_IO, "there is not enough memory");
  return KGE_LITERAL ("");
}
