#include "keyspace/store.h"

#include "keyspace/collector.h"
#include "keyspace/watch.h"
#include "server/blocking.h"
#include "server/history.h"
#include "server/tracking.h"

KgeStore *
kge_store_new (KgeServer *server)
{
  KgeStore *store = g_new0 (KgeStore, 1);

  kge_table_init (&store->table, server->heap, kge_entry_key);
  store->earliest = KGE_NEVER;
  store->sweep_earliest = KGE_NEVER;
  store->references = 1;
  return store;
}

KgeStore *
kge_store_ref (KgeStore *store)
{
  store->references++;
  return store;
}

void
kge_store_unref (KgeServer *server, KgeStore *store)
{
  if (--store->references == 0)
    kge_collect_store (server, store);
}

KgeStore *
kge_db_exchange_store (KgeServer *server, KgeDb *db, KgeStore *store)
{
  KgeStore *old = db->store;

  kge_watch_store_changed (db, store);
  if (server->history != NULL)
    kge_changes_record (server, db, NULL, store->table.count == 0 ? "flush" : "swap");
  db->store = store;
  kge_blocking_db_changed (server, db);
  kge_server_wake_at (server, store->earliest);
  return old;
}

void
kge_db_flush (KgeServer *server, KgeDb *db, gboolean later)
{
  KgeDb *end = db != NULL ? db + 1 : server->dbs + server->config->databases;

  for (db = db != NULL ? db : server->dbs; db < end; db++)
    if (db->store->table.count > 0)
      {
        server->changes += db->store->table.count;
        kge_store_unref (server, kge_db_exchange_store (server, db, kge_store_new (server)));
      }
  kge_tracking_flush (server);
  while (!later && kge_collector_step (server))
    ;
}

gboolean
kge_databases_start (KgeServer *server, GError **error)
{
  server->dbs = g_new0 (KgeDb, server->config->databases);
  for (int i = 0; i < server->config->databases; i++)
    server->dbs[i] = (KgeDb){ .store = kge_store_new (server), .number = i };
  return TRUE;
}

void
kge_databases_stop (KgeServer *server)
{
  for (int i = 0; i < server->config->databases; i++)
    {
      kge_store_unref (server, server->dbs[i].store);
      g_clear_pointer (&server->dbs[i].watchers, g_hash_table_unref);
      g_clear_pointer (&server->dbs[i].waiters, g_hash_table_unref);
    }
  g_clear_pointer (&server->dbs, g_free);
}
