/* Databases, and the stores of entries behind them.
 *
 * Clients, watchers and waiters belong to a database, which has a number. Its entries are a store,
 * which SWAPDB exchanges and FLUSHDB replaces, and which a running snapshot may keep alive. */

#pragma once

#include "keyspace/entry.h"

typedef struct KgeServer KgeServer;

typedef struct
{
  KgeTable table;
  gsize deadline_count;
  gsize field_deadline_count; /* Of the hashes that have any. */
  __int128 deadline_sum;
  gint64 earliest;       /* Nothing here falls due before this. */
  gint64 sweep_earliest; /* The same, for what the running sweep has passed or was added since. */
  guint64 sweep_cursor;
  guint references;
  int snapshot_db; /* For the running snapshot: the database's number when it began. */
} KgeStore;

typedef struct
{
  KgeStore *store;
  GHashTable *watchers; /* See keyspace/watch.h; NULL until needed, as is the next. */
  GHashTable *waiters;  /* See server/blocking.h. */
  int number;
} KgeDb;

KgeStore *kge_store_new (KgeServer *server);
KgeStore *kge_store_ref (KgeStore *store);

/* The last reference hands the entries to the collector, which frees them in slices. */
void kge_store_unref (KgeServer *server, KgeStore *store);

/* Gives @db the caller's reference to @store and returns its old store, having told watchers and
 * waiters. */
KgeStore *kge_db_exchange_store (KgeServer *server, KgeDb *db, KgeStore *store);

/* Empties @db, or every database if it is NULL. With @later the memory is freed in slices. */
void kge_db_flush (KgeServer *server, KgeDb *db, gboolean later);

gboolean kge_databases_start (KgeServer *server, GError **error);
void kge_databases_stop (KgeServer *server);
