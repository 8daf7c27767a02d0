/* An entry's `access` bits: the second of its last use or, under an LFU policy, the minute of its
 * last use above an 8-bit logarithmic count. Both clocks wrap, after 24 and 5 days. */

#pragma once

#include "server/server.h"

#define KGE_ACCESS_MASK ((1u << KGE_ACCESS_BITS) - 1)

/* A new key outranks those that have long been idle, so that it gets a chance to be used. */
#define KGE_FIRST_FREQUENCY 5

static inline guint
kge_access_second (const KgeServer *server)
{
  return ((guint64) server->now / 1000) & KGE_ACCESS_MASK;
}

static inline guint
kge_access_with_frequency (const KgeServer *server, guint frequency)
{
  return (((guint64) server->now / 60000) << 8 | frequency) & KGE_ACCESS_MASK;
}

static inline guint
kge_access_idle_seconds (const KgeServer *server, const KgeEntry *entry)
{
  return (kge_access_second (server) - entry->access) & KGE_ACCESS_MASK;
}

static inline guint
kge_access_frequency (const KgeServer *server, const KgeEntry *entry)
{
  guint count = entry->access & 0xFF;
  guint minutes =
      ((kge_access_with_frequency (server, count) - entry->access) & KGE_ACCESS_MASK) >> 8;
  guint decay = server->config->lfu_decay_time > 0 ? minutes / server->config->lfu_decay_time : 0;

  return count - MIN (decay, count);
}

static inline guint
kge_access_of_new_key (const KgeServer *server)
{
  return G_UNLIKELY (kge_config_counts_accesses (server->config))
             ? kge_access_with_frequency (server, KGE_FIRST_FREQUENCY)
             : kge_access_second (server);
}

static inline void
kge_access_touch (KgeServer *server, KgeEntry *entry)
{
  guint64 odds;
  guint count;

  if (G_LIKELY (!kge_config_counts_accesses (server->config)))
    {
      entry->access = kge_access_second (server);
      return;
    }
  count = kge_access_frequency (server, entry);
  odds = (count - MIN (count, KGE_FIRST_FREQUENCY)) * server->config->lfu_log_factor + 1;
  count += count < 255 && kge_random_below (kge_heap_random (server->heap), odds) == 0;
  entry->access = kge_access_with_frequency (server, count);
}
