#include "protocol/request.h"

#include "base/number.h"

static KgeRequestStatus
refuse (KgeRequest *request, const char *reason)
{
  g_strlcpy (request->error, reason, sizeof request->error);
  return KGE_REQUEST_INVALID;
}

/* Reads the number after the type byte at *@at, and moves past its line. A line that holds no
 * number gives G_MININT64. */
G_GNUC_NO_INLINE static KgeRequestStatus
read_any_length (const char **at, const char *end, gint64 *length)
{
  const char *digits = *at + 1;
  const char *line_end = memchr (digits, '\r', MIN (end - digits, KGE_MAX_INLINE_LENGTH));

  if (line_end == NULL || line_end + 1 == end)
    return end - digits > KGE_MAX_INLINE_LENGTH ? KGE_REQUEST_INVALID : KGE_REQUEST_PARTIAL;
  if (!kge_parse_integer (KGE_SLICE (digits, line_end - digits), length))
    *length = G_MININT64;
  *at = line_end + 2;
  return KGE_REQUEST_COMPLETE;
}

static inline KgeRequestStatus
read_length (const char **at, const char *end, gint64 *length)
{
  const char *p = *at;

  if (G_LIKELY (end - p >= 5))
    {
      guint first = (guchar) p[1] - '0';
      guint second = (guchar) p[2] - '0';

      if (first <= 9 && p[2] == '\r')
        {
          *length = first;
          *at = p + 4;
          return KGE_REQUEST_COMPLETE;
        }
      if (first - 1 < 9 && second <= 9 && p[3] == '\r')
        {
          *length = first * 10 + second;
          *at = p + 5;
          return KGE_REQUEST_COMPLETE;
        }
    }

  /* Copies keep the caller's variables in registers on the path above. */
  gint64 slow_length = 0;
  KgeRequestStatus status = read_any_length (&p, end, &slow_length);

  *at = p;
  *length = slow_length;
  return status;
}

/* Reads @count words from @offset on, storing them if @argv is given. */
static inline KgeRequestStatus
read_words (KgeRequest *request,
            KgeSlice input,
            gsize offset,
            gsize count,
            const KgeRequestLimits *limits,
            KgeSlice *argv,
            KgeProgress *progress)
{
  const char *end = input.data + input.length;
  const char *at = input.data + offset;
  gsize most = limits->max_word_length;

  for (; count > 0; count--)
    {
      const char *start = at;
      KgeRequestStatus status = KGE_REQUEST_PARTIAL;
      gint64 length = 0;

      if (G_LIKELY (at < end))
        {
          if (G_UNLIKELY (*at != '$'))
            {
              g_snprintf (request->error, sizeof request->error, "expected '$', got '%c'", *at);
              return KGE_REQUEST_INVALID;
            }
          status = read_length (&at, end, &length);
        }
      if (G_UNLIKELY (status == KGE_REQUEST_INVALID))
        return refuse (request, "too big bulk count string");
      if (G_UNLIKELY ((guint64) length > most))
        return refuse (request, limits->unauthenticated && length > 0
                                    ? "unauthenticated bulk length"
                                    : "invalid bulk length");
      if (G_UNLIKELY (status == KGE_REQUEST_PARTIAL || end - at < length + 2))
        {
          *progress = (KgeProgress){ start - input.data, count, at - input.data + length + 2 };
          return KGE_REQUEST_PARTIAL;
        }
      if (argv != NULL)
        *argv++ = KGE_SLICE (at, length);
      at += length + 2;
    }
  request->length = at - input.data;
  return KGE_REQUEST_COMPLETE;
}

G_GNUC_NO_INLINE static KgeRequestStatus
skip_words (KgeRequest *request,
            KgeSlice input,
            gsize offset,
            gsize count,
            const KgeRequestLimits *limits,
            KgeProgress *progress)
{
  return read_words (request, input, offset, count, limits, NULL, progress);
}

static KgeRequestStatus
find_line (KgeRequest *request, KgeSlice input)
{
  const char *line_end = memchr (input.data, '\n', MIN (input.length, KGE_MAX_INLINE_LENGTH));

  if (line_end == NULL)
    return input.length > KGE_MAX_INLINE_LENGTH ? refuse (request, "too big inline request")
                                                : KGE_REQUEST_PARTIAL;
  request->length = line_end + 1 - input.data;
  return KGE_REQUEST_INLINE;
}

KgeRequestStatus
kge_request_parse (KgeRequest *request,
                   KgeSlice input,
                   const KgeRequestLimits *limits,
                   KgeProgress *progress)
{
  const char *at = input.data;
  KgeRequestStatus status;
  gint64 count = 0;

  if (G_UNLIKELY (progress->words_left > 0))
    {
      status =
          skip_words (request, input, progress->checked, progress->words_left, limits, progress);
      if (status != KGE_REQUEST_COMPLETE)
        return status;
      *progress = (KgeProgress){ 0 };
    }
  if (G_UNLIKELY (*at != '*'))
    return find_line (request, input);

  status = read_length (&at, input.data + input.length, &count);
  if (G_UNLIKELY (status != KGE_REQUEST_COMPLETE))
    return status == KGE_REQUEST_INVALID ? refuse (request, "too big mbulk count string") : status;
  if (G_UNLIKELY (count == G_MININT64 || count > G_MAXINT))
    return refuse (request, "invalid multibulk length");
  if (G_UNLIKELY (count > (gint64) limits->max_words))
    return refuse (request, limits->unauthenticated ? "unauthenticated multibulk length"
                                                    : "invalid multibulk length");

  request->argc = MAX (count, 0);
  if (G_LIKELY ((gsize) request->argc <= request->room))
    return read_words (request, input, at - input.data, request->argc, limits, request->argv,
                       progress);
  status = skip_words (request, input, at - input.data, count, limits, progress);
  return status == KGE_REQUEST_COMPLETE ? KGE_REQUEST_NO_ROOM : status;
}
