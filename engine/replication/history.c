#include "replication/replica.h"
#include "replication/state.h"

void
kge_history_record (KgeServer *server)
{
  KgeReplication *replication = server->replication;

  replication->has_history = TRUE;
  kge_backlog_resize (&replication->backlog, server->config->repl_backlog_size);
  server->replica_feed.active = !server->is_replica;
  server->replica_feed.selected_db = -1;
}

void
kge_history_extend (KgeServer *server, KgeSlice bytes)
{
  KgeReplication *replication = server->replication;

  replication->offset += bytes.length;
  kge_backlog_append (&replication->backlog, bytes);
  for (guint i = replication->replicas->len; i-- > 0;)
    kge_replica_feed (replication->replicas->pdata[i], bytes);
}

static void
set_id (KgeServer *server, const char *id)
{
  if (id != NULL)
    g_strlcpy (server->replication->id, id, KGE_ID_LENGTH + 1);
  else
    kge_random_hex (kge_heap_random (server->heap), server->replication->id, KGE_ID_LENGTH);

  /* They learn the new id when they come back. */
  kge_replicas_drop (server);
}

void
kge_history_rename (KgeServer *server, const char *id)
{
  KgeReplication *replication = server->replication;

  memcpy (replication->former_id, replication->id, KGE_ID_LENGTH);
  replication->former_end = replication->offset + 1;
  set_id (server, id);
}

void
kge_history_replace (KgeServer *server, const char *id, gint64 offset)
{
  KgeReplication *replication = server->replication;

  memset (replication->former_id, '0', KGE_ID_LENGTH);
  replication->former_end = -1;
  replication->offset = offset;
  replication->write_offset = offset;
  replication->backlog.length = 0;
  set_id (server, id);
}

gboolean
kge_history_holds (const KgeReplication *replication, KgeSlice id, gint64 next)
{
  gboolean is_shared =
      kge_slice_is (id, replication->id)
      || (kge_slice_is (id, replication->former_id) && next <= replication->former_end);

  return replication->has_history && is_shared && next <= replication->offset + 1
         && next > replication->offset - (gint64) replication->backlog.length;
}
