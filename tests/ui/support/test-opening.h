/* Keys of every type, small and large, and what it costs to open their pages on a far server. */

#pragma once

#include "kg-type.h"
#include "test-session.h"

#define TEST_MOST_ROUND_TRIPS 3

typedef struct
{
  const char *name;
  KgKind kind;
  const char *call; /* The arguments of redis.call(), in which k is the key and i counts from 1. */
  guint count;
  const char *last_text; /* What the page shows last, beside its value; it may be NULL. */
} TestOpening;

/* It ends with a NULL name. */
extern const TestOpening test_openings[];

/* The fields of a hash get TTLs, if the server has them. */
void test_opening_fill (const TestOpening *self, KgDatabase *database);

typedef struct
{
  guint n_trips; /* Until the page asks no more. */
  double milliseconds;
} TestOpeningCost;

/* Opens the key of 127.0.0.1:@port through a proxy that adds @delay milliseconds. @is_foreseen
 * tells the page the type, as the tree does. */
TestOpeningCost
test_opening_measure (const TestOpening *self, guint16 port, guint delay, gboolean is_foreseen);
