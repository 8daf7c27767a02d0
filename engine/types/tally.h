/* Distinct strings with scores, for the length of one command. Unlike a sorted set it never grows,
 * removes or sorts, and leaves long strings where they are, which makes it several times quicker.
 */

#pragma once

#include "types/zset.h"

typedef struct
{
  KgeScored *rows; /* In the order that they came. */
  gsize count;
  guint64 *slots; /* A hash's top bits above a row's number, counted from 1. */
  gsize mask;
  guint64 seed;
  GStringChunk *copies;
} KgeTally;

/* For up to @most strings. */
KgeTally *kge_tally_new (gsize most, guint64 seed);
void kge_tally_free (KgeTally *tally);

/* Finds or adds the row of @member, which must outlive the tally unless it spells a number. */
KgeScored *kge_tally_add (KgeTally *tally, KgeSlice member, gboolean *is_new);

gboolean kge_tally_has (const KgeTally *tally, KgeSlice member);
