/* Keys that have been read, and wait briefly while their places in the table come into the cache.
 */

#pragma once

#include "persist/rdb-read.h"

#define KGE_MOST_ARRIVALS 24

typedef struct
{
  guint64 hash;
  gint64 deadline;
  gsize name_length;
  KgeType type;
  void *collection;
  gsize string_length;
} KgeArrival;

typedef struct
{
  KgeArrival keys[KGE_MOST_ARRIVALS];
  guint count;
  KgeBuffer bytes; /* Each key's name and then its string, if it has one. */
  gsize length;    /* Of those that are complete. */
} KgeArrivals;

/* Reads the name of the next key. It is good until the next call of any of these. */
KgeSlice kge_arrivals_read_name (KgeArrivals *arrivals, KgeRdbInput *input);

/* Takes the value that @reader has read for that key. All keys between two calls of
 * kge_arrivals_store() must be for one database. */
void kge_arrivals_add (KgeArrivals *arrivals, KgeRdbReader *reader, KgeDb *db, gint64 deadline);

void kge_arrivals_store (KgeArrivals *arrivals, KgeRdbReader *reader, KgeDb *db);
