/* How many keys to handle in one round trip. Few are kindest to a server's other clients; but where
 * even the quickest exchange is slow, the time goes to the network, and only more keys make up for
 * it. */

#pragma once

#include <glib.h>

#define KG_PACE_KEYS_PER_MS 200

/* One SCAN of the least size holds a server for about a millisecond. */
#define KG_PACE_LEAST_SCAN 1000
#define KG_PACE_MOST_SCAN 5000

/* The microseconds of the quickest exchange so far; 0 before the first. */
typedef gint64 KgPace;

static inline void
kg_pace_note (KgPace *self, gint64 elapsed)
{
  *self = *self != 0 ? MIN (*self, elapsed) : elapsed;
}

static inline guint
kg_pace_get_count (KgPace self, guint least, guint most)
{
  return CLAMP (self / G_TIME_SPAN_MILLISECOND * KG_PACE_KEYS_PER_MS, least, most);
}
