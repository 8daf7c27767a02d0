#include "server/feed.h"

#include "protocol/resp.h"
#include "server/server.h"

/* While the server is busy: the pages of a new buffer cost more than filling them. */
#define KEPT_SIZE (16 << 20)

void
kge_feed_append (KgeFeed *feed, int db, int argc, const KgeSlice *argv, KgeSlice raw)
{
  if (feed->unit_commands == 0)
    feed->unit_start = feed->buffer.length;
  else if (feed->unit_commands == 1)
    kge_buffer_insert (&feed->buffer, feed->unit_start, KGE_LITERAL ("*1\r\n$5\r\nMULTI\r\n"));
  feed->unit_commands++;

  if (G_UNLIKELY (db != feed->selected_db && db >= 0))
    {
      KgeSlice select[] = { KGE_LITERAL ("SELECT"), KGE_INTEGER_TEXT (db) };

      kge_resp_command (&feed->buffer, 2, select);
      feed->selected_db = db;
    }
  if (raw.length > 0)
    kge_buffer_append (&feed->buffer, raw);
  else
    kge_resp_command (&feed->buffer, argc, argv);
}

void
kge_feed_end_unit (KgeFeed *feed)
{
  if (feed->unit_commands > 1)
    kge_buffer_append (&feed->buffer, KGE_LITERAL ("*1\r\n$4\r\nEXEC\r\n"));
  feed->unit_commands = 0;
}

void
kge_feed_drop (KgeFeed *feed)
{
  if (feed->unit_commands > 0 && !feed->buffer.failed)
    kge_buffer_consume (&feed->buffer, feed->unit_start);
  else
    kge_buffer_reset (&feed->buffer, KEPT_SIZE);
  feed->unit_start = 0;
}

void
kge_feed_abandon (KgeFeed *feed)
{
  if (feed->unit_commands > 0)
    feed->buffer.length = feed->unit_start;
  feed->unit_commands = 0;
  feed->selected_db = -1;
  feed->active = FALSE;
}

void
kge_feeds_append (KgeServer *server, int db, int argc, const KgeSlice *argv, KgeSlice raw)
{
  if (server->aof_feed.active)
    kge_feed_append (&server->aof_feed, db, argc, argv, raw);
  if (server->replica_feed.active)
    kge_feed_append (&server->replica_feed, db, argc, argv, raw);
}

void
kge_feeds_rest (KgeServer *server)
{
  if (server->aof_feed.buffer.length == 0 && !server->aof_feed.buffer.failed)
    kge_buffer_clear (&server->aof_feed.buffer);
  if (server->replica_feed.buffer.length == 0 && !server->replica_feed.buffer.failed)
    kge_buffer_clear (&server->replica_feed.buffer);
}

void
kge_feeds_end_unit (KgeServer *server)
{
  kge_feed_end_unit (&server->aof_feed);
  kge_feed_end_unit (&server->replica_feed);
}
