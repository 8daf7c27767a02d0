/* Reading a call's arguments. A function that returns FALSE has replied with the error. */

#pragma once

#include "keyspace/store.h"
#include "protocol/reply.h"

static inline gboolean
kge_argument_is (const KgeCall *call, int index, const char *word)
{
  return kge_slice_is (call->argv[index], word);
}

gboolean kge_argument_integer (KgeCall *call, int index, gint64 *value);

/* @error is the whole error text for any failure, or NULL for Redis's usual ones. */
gboolean kge_argument_range (KgeCall *call,
                             int index,
                             gint64 least,
                             gint64 most,
                             const char *error,
                             gint64 *value);

/* Zero or more: "value is out of range, must be positive". */
gboolean kge_argument_count (KgeCall *call, int index, gint64 *value);

/* A glob pattern must not make each name costly to match. */
gboolean kge_argument_pattern (KgeCall *call, int index);

/* For a command that keeps its arguments beyond the call, outside the data. */
gboolean kge_arguments_can_be_kept (KgeCall *call);

gboolean kge_argument_double (KgeCall *call, int index, double *value);
gboolean kge_argument_db (KgeCall *call, int index, KgeDb **db);

typedef enum
{
  KGE_TIME_SECONDS = 0,           /* EX */
  KGE_TIME_MILLISECONDS = 1 << 0, /* PX */
  KGE_TIME_ABSOLUTE = 1 << 1,     /* EXAT; with the former, PXAT. */
} KgeTimeForm;

/* Whether @word is EX, PX, EXAT or PXAT, and which. */
gboolean kge_parse_time_form (KgeSlice word, KgeTimeForm *form);

/* A deadline in Unix milliseconds, from a number that must be at least @least. */
gboolean
kge_argument_deadline (KgeCall *call, int index, KgeTimeForm form, gint64 least, gint64 *deadline);

/* A blocking command's timeout as a deadline, KGE_NEVER for 0. Seconds may have a fraction. */
gboolean kge_argument_timeout (KgeCall *call, int index, KgeTimeForm form, gint64 *deadline);

/* Adds as INCRBY and INCRBYFLOAT do, replying on overflow or a result that is not finite. */
gboolean kge_add_integers (KgeCall *call, gint64 a, gint64 b, gint64 *sum);
gboolean kge_add_floats (KgeCall *call, long double a, long double b, long double *sum);

/* Turns Redis's inclusive, possibly negative indexes into a start and a count within @length. */
gsize kge_clamp_range (gint64 start, gint64 stop, gsize length, gsize *first);
