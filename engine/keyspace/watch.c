#include "keyspace/watch.h"

#include "keyspace/key.h"
#include "server/server.h"

typedef struct
{
  KgeSlice *name;
  KgeDb *db;
  GQueue watches;
} Watched;

typedef struct
{
  GList node; /* Its data is the client. */
  Watched *watched;
  gboolean existed;
} Watch;

static gboolean
store_holds (const KgeStore *store, KgeSlice name)
{
  return kge_table_find (&store->table, kge_table_hash (&store->table, name), name, kge_entry_key)
         != NULL;
}

static gboolean
key_exists (KgeServer *server, KgeDb *db, KgeSlice name)
{
  KgeKey key;

  /* Opening could expire the key under a script that overruns. */
  if (server->busy_error != NULL)
    return store_holds (db->store, name);
  kge_key_open (&key, server, db, name, KGE_OPEN_NO_TOUCH | KGE_OPEN_NO_COUNT);
  return key.entry != NULL;
}

void
kge_watch_add (KgeClient *client, KgeSlice name)
{
  KgeDb *db = client->db;
  gboolean existed = key_exists (client->server, db, name);
  Watched *watched;
  Watch *watch;

  if (db->watchers == NULL)
    db->watchers = kge_slice_map_new (g_free, g_free);
  if ((watched = g_hash_table_lookup (db->watchers, &name)) == NULL)
    {
      watched = g_new (Watched, 1);
      *watched = (Watched){ kge_slices_copy (&name, 1), db };
      g_hash_table_insert (db->watchers, watched->name, watched);
    }
  else if (g_queue_find (&watched->watches, client) != NULL)
    return;

  watch = g_new (Watch, 1);
  *watch = (Watch){ { client }, watched, existed };
  g_queue_push_tail_link (&watched->watches, &watch->node);
  if (client->watches == NULL)
    client->watches = g_ptr_array_new ();
  g_ptr_array_add (client->watches, watch);
}

void
kge_watch_clear (KgeClient *client)
{
  client->flags &= ~KGE_CLIENT_WATCH_BROKEN;
  if (client->watches == NULL)
    return;
  for (guint i = 0; i < client->watches->len; i++)
    {
      g_autofree Watch *watch = client->watches->pdata[i];
      Watched *watched = watch->watched;

      g_queue_unlink (&watched->watches, &watch->node);
      if (watched->watches.length == 0)
        g_hash_table_remove (watched->db->watchers, watched->name);
    }
  g_clear_pointer (&client->watches, g_ptr_array_unref);
}

gboolean
kge_watch_holds (KgeClient *client)
{
  for (guint i = 0; client->watches != NULL && i < client->watches->len; i++)
    {
      const Watch *watch = client->watches->pdata[i];

      if (watch->existed && !key_exists (client->server, watch->watched->db, *watch->watched->name))
        return FALSE;
    }
  return !(client->flags & KGE_CLIENT_WATCH_BROKEN);
}

static void
break_watches (const Watched *watched)
{
  for (GList *node = watched->watches.head; node != NULL; node = node->next)
    ((KgeClient *) node->data)->flags |= KGE_CLIENT_WATCH_BROKEN;
}

void
kge_watch_key_changed (KgeDb *db, KgeSlice name)
{
  Watched *watched;

  if (db->watchers != NULL && g_hash_table_size (db->watchers) > 0
      && (watched = g_hash_table_lookup (db->watchers, &name)) != NULL)
    break_watches (watched);
}

void
kge_watch_store_changed (KgeDb *db, const KgeStore *next)
{
  GHashTableIter iter;
  Watched *watched;

  if (db->watchers == NULL)
    return;
  g_hash_table_iter_init (&iter, db->watchers);
  while (g_hash_table_iter_next (&iter, NULL, (void **) &watched))
    if (store_holds (db->store, *watched->name) || store_holds (next, *watched->name))
      break_watches (watched);
}
