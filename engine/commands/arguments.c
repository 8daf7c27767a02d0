#include "commands/arguments.h"

#include "base/glob.h"
#include "server/server.h"

#include <math.h>

#define LONGEST_PATTERN_TAIL 2048
#define ROOM_PER_KEPT_ARGUMENT 256

gboolean
kge_argument_integer (KgeCall *call, int index, gint64 *value)
{
  return kge_parse_integer (call->argv[index], value)
         || kge_reply_error (call, "ERR value is not an integer or out of range");
}

gboolean
kge_argument_range (KgeCall *call,
                    int index,
                    gint64 least,
                    gint64 most,
                    const char *error,
                    gint64 *value)
{
  if (kge_parse_integer (call->argv[index], value) && *value >= least && *value <= most)
    return TRUE;
  if (error != NULL)
    return kge_reply_error (call, "%s", error);
  return kge_argument_integer (call, index, value)
         && kge_reply_error (call,
                             "ERR value is out of range, value must between %" G_GINT64_FORMAT
                             " and %" G_GINT64_FORMAT,
                             least, most);
}

gboolean
kge_argument_count (KgeCall *call, int index, gint64 *value)
{
  return kge_argument_range (call, index, 0, G_MAXINT64,
                             "ERR value is out of range, must be positive", value);
}

gboolean
kge_argument_pattern (KgeCall *call, int index)
{
  return kge_glob_measure_tail (call->argv[index]) <= LONGEST_PATTERN_TAIL
         || kge_reply_error (call,
                             "ERR pattern is too long: the limit is %d bytes from its first * or [",
                             LONGEST_PATTERN_TAIL);
}

gboolean
kge_arguments_can_be_kept (KgeCall *call)
{
  gsize size = 0;

  for (int i = 1; i < call->argc; i++)
    size += call->argv[i].length + ROOM_PER_KEPT_ARGUMENT;
  return kge_call_claim_room (call, size);
}

gboolean
kge_argument_double (KgeCall *call, int index, double *value)
{
  return kge_parse_double (call->argv[index], value)
         || kge_reply_error (call, "ERR value is not a valid float");
}

gboolean
kge_argument_db (KgeCall *call, int index, KgeDb **db)
{
  gint64 number;

  if (!kge_argument_range (call, index, G_MININT, G_MAXINT, NULL, &number))
    return FALSE;
  if (number < 0 || number >= call->server->config->databases)
    return kge_reply_error (call, "ERR DB index is out of range");
  *db = &call->server->dbs[number];
  return TRUE;
}

gboolean
kge_parse_time_form (KgeSlice word, KgeTimeForm *form)
{
  if (kge_slice_is (word, "ex"))
    *form = KGE_TIME_SECONDS;
  else if (kge_slice_is (word, "px"))
    *form = KGE_TIME_MILLISECONDS;
  else if (kge_slice_is (word, "exat"))
    *form = KGE_TIME_SECONDS | KGE_TIME_ABSOLUTE;
  else if (kge_slice_is (word, "pxat"))
    *form = KGE_TIME_MILLISECONDS | KGE_TIME_ABSOLUTE;
  else
    return FALSE;
  return TRUE;
}

gboolean
kge_argument_deadline (KgeCall *call, int index, KgeTimeForm form, gint64 least, gint64 *deadline)
{
  gint64 base = form & KGE_TIME_ABSOLUTE ? 0 : call->server->now;
  gint64 number;

  if (!kge_argument_integer (call, index, &number))
    return FALSE;
  if (number < least
      || __builtin_mul_overflow (number, form & KGE_TIME_MILLISECONDS ? 1 : 1000, &number)
      || __builtin_add_overflow (number, base, &number))
    return kge_reply_error (call, "ERR invalid expire time in '%s' command", call->command->name);

  /* The largest number means "no deadline" here, yet the key must have one. */
  *deadline = MIN (number, KGE_NEVER - 1);
  return TRUE;
}

gboolean
kge_argument_timeout (KgeCall *call, int index, KgeTimeForm form, gint64 *deadline)
{
  long double seconds;
  gint64 timeout;

  if (form & KGE_TIME_MILLISECONDS)
    {
      if (!kge_parse_integer (call->argv[index], &timeout))
        return kge_reply_error (call, "ERR timeout is not an integer or out of range");
    }
  else if (!kge_parse_long_double (call->argv[index], &seconds))
    return kge_reply_error (call, "ERR timeout is not a float or out of range");
  else if (seconds * 1000 >= (long double) G_MAXINT64)
    return kge_reply_error (call, "ERR timeout is out of range");
  else
    timeout = ceill (MAX (seconds, -1) * 1000);

  if (timeout < 0)
    return kge_reply_error (call, "ERR timeout is negative");
  if (timeout >= G_MAXINT64 - call->server->now)
    return kge_reply_error (call, "ERR timeout is out of range");
  *deadline = timeout > 0 ? call->server->now + timeout : KGE_NEVER;
  return TRUE;
}

gboolean
kge_add_integers (KgeCall *call, gint64 a, gint64 b, gint64 *sum)
{
  return !__builtin_add_overflow (a, b, sum)
         || kge_reply_error (call, "ERR increment or decrement would overflow");
}

gboolean
kge_add_floats (KgeCall *call, long double a, long double b, long double *sum)
{
  *sum = a + b;
  return isfinite (*sum) || kge_reply_error (call, "ERR increment would produce NaN or Infinity");
}

gsize
kge_clamp_range (gint64 start, gint64 stop, gsize length, gsize *first)
{
  gint64 end = length;

  start = start < 0 ? MAX (start + end, 0) : start;
  stop = stop < 0 ? stop + end : MIN (stop, end - 1);
  *first = MIN (start, end);
  return start <= stop ? stop - start + 1 : 0;
}
