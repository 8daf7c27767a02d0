/* Writes RESP values into a buffer. Handlers use protocol/reply.h, which knows the protocol. */

#pragma once

#include "base/buffer.h"
#include "base/number.h"

#define KGE_HEADER_SIZE (KGE_NUMBER_SIZE + 3)

/* Writes such as "*12\r\n" at @to, and returns its end. */
static inline char *
kge_resp_put_header (char *to, char kind, gint64 number)
{
  *to++ = kind;
  if ((guint64) number < 10)
    *to++ = '0' + number;
  else if ((guint64) number < 100)
    {
      *to++ = '0' + (guint) number / 10;
      *to++ = '0' + (guint) number % 10;
    }
  else
    to += kge_format_integer (to, number).length;
  to[0] = '\r';
  to[1] = '\n';
  return to + 2;
}

static inline void
kge_resp_header (KgeBuffer *buffer, char kind, gint64 number)
{
  char *to = kge_buffer_reserve (buffer, KGE_HEADER_SIZE);

  if (G_LIKELY (to != NULL))
    buffer->length = kge_resp_put_header (to, kind, number) - buffer->data;
}

static inline void
kge_resp_bulk (KgeBuffer *buffer, KgeSlice bytes)
{
  char *to = kge_buffer_reserve (buffer, KGE_HEADER_SIZE + bytes.length + 2);

  if (G_UNLIKELY (to == NULL))
    return;
  to = kge_resp_put_header (to, '$', bytes.length);
  kge_copy (to, bytes.data, bytes.length);
  to += bytes.length;
  to[0] = '\r';
  to[1] = '\n';
  buffer->length = to + 2 - buffer->data;
}

static inline void
kge_resp_command (KgeBuffer *buffer, int argc, const KgeSlice *argv)
{
  kge_resp_header (buffer, '*', argc);
  for (int i = 0; i < argc; i++)
    kge_resp_bulk (buffer, argv[i]);
}
