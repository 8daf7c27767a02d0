/* What servers push after SUBSCRIBE or MONITOR, on connections of its own. It follows the primaries
 * through failovers and restarts.
 *
 * Signals:
 *   received (const char *address, KgReply *messages, guint64 n_dropped)   a connection's "pushed"
 *   changed ()   the state has changed */

#pragma once

#include "kg-database.h"

G_BEGIN_DECLS

typedef enum
{
  KG_FEED_CONNECTING, /* also after a loss, which kg_feed_get_error() then tells of */
  KG_FEED_LIVE,       /* every server has confirmed */
  KG_FEED_ENDED,      /* stopped, or refused with kg_feed_get_error() */
} KgFeedState;

#define KG_TYPE_FEED (kg_feed_get_type ())
G_DECLARE_FINAL_TYPE (KgFeed, kg_feed, KG, FEED, GObject)

/* Takes @requests, from kg_pipeline_new(), and sends them to every primary, or to just one. */
KgFeed *kg_feed_start (KgDatabase *database, GPtrArray *requests, gboolean every_primary);

/* Closes the connections and drops the reference. No signal follows. */
void kg_feed_stop (KgFeed *self);

KgFeedState kg_feed_get_state (KgFeed *self);
const GError *kg_feed_get_error (KgFeed *self);

G_END_DECLS
