/* The stream of effects, as RESP commands: one for the AOF and one for the replicas.
 *
 * A unit is one top-level command with all that it caused. A unit of several commands is wrapped in
 * MULTI and EXEC, so a reader never sees half of a transaction or script. The owner sets `active`,
 * and takes bytes from `buffer` between units. */

#pragma once

#include "base/buffer.h"

typedef struct KgeServer KgeServer;

typedef struct
{
  gboolean active;
  KgeBuffer buffer;
  int selected_db; /* The owner sets -1 to force a SELECT, as a new reader needs. */
  gsize unit_start;
  guint unit_commands;
} KgeFeed;

/* @db is -1 for a command that belongs to none. @raw, unless empty, is the command in RESP. */
void kge_feed_append (KgeFeed *feed, int db, int argc, const KgeSlice *argv, KgeSlice raw);
void kge_feed_end_unit (KgeFeed *feed);

/* The finished units, and how the owner drops them. Failed memory loses the open unit too. */
static inline KgeSlice
kge_feed_peek (const KgeFeed *feed)
{
  return KGE_SLICE (feed->buffer.data,
                    feed->unit_commands > 0 ? feed->unit_start : feed->buffer.length);
}

void kge_feed_drop (KgeFeed *feed);

/* Forgets the open unit and takes no more, for a script that will never finish. */
void kge_feed_abandon (KgeFeed *feed);

/* Appends to both of the server's feeds, where active. */
void kge_feeds_append (KgeServer *server, int db, int argc, const KgeSlice *argv, KgeSlice raw);
void kge_feeds_end_unit (KgeServer *server);

/* Frees the buffers that are empty. */
void kge_feeds_rest (KgeServer *server);
