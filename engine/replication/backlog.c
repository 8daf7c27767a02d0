#include "replication/backlog.h"

/* The last @length bytes, which may wrap, as two runs. */
static void
locate (const KgeBacklog *backlog, gsize length, KgeSlice runs[2])
{
  gsize recent = MIN (length, backlog->end);

  runs[0] = KGE_SLICE (backlog->data + backlog->capacity - (length - recent), length - recent);
  runs[1] = KGE_SLICE (backlog->data + backlog->end - recent, recent);
}

void
kge_backlog_resize (KgeBacklog *backlog, gsize capacity)
{
  KgeBacklog resized = { .capacity = capacity };
  KgeSlice runs[2];

  if (capacity == backlog->capacity || (resized.data = g_try_malloc (capacity)) == NULL)
    return;
  if (backlog->length > 0)
    {
      locate (backlog, backlog->length, runs);
      kge_backlog_append (&resized, runs[0]);
      kge_backlog_append (&resized, runs[1]);
    }
  g_free (backlog->data);
  *backlog = resized;
}

void
kge_backlog_append (KgeBacklog *backlog, KgeSlice bytes)
{
  gsize done = bytes.length - MIN (bytes.length, backlog->capacity);

  while (done < bytes.length)
    {
      gsize size = MIN (bytes.length - done, backlog->capacity - backlog->end);

      kge_copy (backlog->data + backlog->end, bytes.data + done, size);
      backlog->end = backlog->end + size < backlog->capacity ? backlog->end + size : 0;
      done += size;
    }
  backlog->length = MIN (backlog->length + bytes.length, backlog->capacity);
}

void
kge_backlog_read (const KgeBacklog *backlog, gsize length, KgeBuffer *output)
{
  KgeSlice runs[2];

  if (length == 0)
    return;
  locate (backlog, length, runs);
  kge_buffer_append (output, runs[0]);
  kge_buffer_append (output, runs[1]);
}
