/* A database's `waiters` maps each awaited name to a line of clients, oldest first. A change marks
 * the line ready, and ready lines are served when the unit ends. */

#include "server/blocking.h"

#include "keyspace/key.h"
#include "protocol/reply.h"
#include "server/dispatch.h"

typedef struct
{
  KgeSlice *name;
  KgeDb *db;
  GQueue places;
  guint on_delete_count;
  gboolean is_ready; /* It is then kept, even if it empties, until it has been served. */
} Line;

typedef struct
{
  GList node; /* Its data is the client. */
  Line *line;
} Place;

struct KgeBlock
{
  KgeClient *client;
  KgeCommandSlot *slot;
  gint64 deadline;
  GSequenceIter *timeout;

  KgeReleaseFunc reply; /* For a held client, with the next. */
  void *user_data;

  KgeSlice *argv;
  int argc;
  KgeType type;
  gboolean on_delete;
  int place_count;
  Place places[];
};

typedef struct KgeWaiting
{
  GSequence *timeouts; /* Of KgeBlock, by deadline. */
  GQueue ready;
  gboolean is_serving;
} KgeWaiting;

static gboolean
may_wait (const KgeCall *call)
{
  return !(call->client->flags
           & (KGE_CLIENT_NO_WAITING | KGE_CLIENT_INTERNAL | KGE_CLIENT_SCRIPT | KGE_CLIENT_REPLAY));
}

static int
compare_deadlines (gconstpointer a, gconstpointer b, void *user_data)
{
  const KgeBlock *first = a, *second = b;

  return (first->deadline > second->deadline) - (first->deadline < second->deadline);
}

static KgeBlock *
park (KgeCall *call, gint64 deadline, int most_places)
{
  KgeBlock *block = g_malloc0 (sizeof *block + most_places * sizeof (Place));
  KgeClient *client = call->client;

  block->client = client;
  block->slot = client->last_command;
  block->deadline = deadline;
  if (deadline != KGE_NEVER)
    block->timeout =
        g_sequence_insert_sorted (call->server->waiting->timeouts, block, compare_deadlines, NULL);
  kge_server_wake_at (call->server, deadline);
  client->flags |= KGE_CLIENT_BLOCKED;
  return client->block = block;
}

static void
join_line (KgeBlock *block, KgeDb *db, KgeSlice name)
{
  Place *place = &block->places[block->place_count];
  Line *line;

  if (db->waiters == NULL)
    db->waiters = kge_slice_map_new (g_free, g_free);
  if ((line = g_hash_table_lookup (db->waiters, &name)) == NULL)
    {
      line = g_new (Line, 1);
      *line = (Line){ kge_slices_copy (&name, 1), db };
      g_hash_table_insert (db->waiters, line->name, line);
    }
  if (g_queue_peek_tail (&line->places) == block->client)
    return;
  *place = (Place){ { block->client }, line };
  g_queue_push_tail_link (&line->places, &place->node);
  line->on_delete_count += block->on_delete;
  block->place_count++;
}

gboolean
kge_call_block (KgeCall *call, const KgeWait *wait)
{
  KgeBlock *block;

  if (!may_wait (call))
    return FALSE;
  if (call->client->block != NULL)
    {
      call->client->flags |= KGE_CLIENT_BLOCKED;
      return TRUE;
    }
  block = park (call, wait->deadline, wait->key_count);
  block->argc = wait->argv != NULL ? wait->argc : call->argc;
  block->argv = kge_slices_copy (wait->argv != NULL ? wait->argv : call->argv, block->argc);
  block->type = wait->type;
  block->on_delete = wait->on_delete;
  for (int i = 0; i < wait->key_count; i++)
    join_line (block, call->client->db, wait->keys[i]);
  return TRUE;
}

gboolean
kge_call_hold (KgeCall *call, gint64 deadline, KgeReleaseFunc reply, void *user_data)
{
  KgeBlock *block;

  if (!may_wait (call))
    {
      g_free (user_data);
      return FALSE;
    }
  block = park (call, deadline, 0);
  block->reply = reply;
  block->user_data = user_data;
  return TRUE;
}

void *
kge_client_held_for (KgeClient *client, KgeReleaseFunc reply)
{
  return client->block != NULL && client->block->reply == reply ? client->block->user_data : NULL;
}

static void
drop_if_unused (Line *line)
{
  if (line->places.length == 0 && !line->is_ready)
    g_hash_table_remove (line->db->waiters, line->name);
}

void
kge_blocking_forget (KgeClient *client)
{
  g_autofree KgeBlock *block = g_steal_pointer (&client->block);

  if (block == NULL)
    return;
  client->flags &= ~KGE_CLIENT_BLOCKED;
  for (Place *place = block->places; place < block->places + block->place_count; place++)
    {
      g_queue_unlink (&place->line->places, &place->node);
      place->line->on_delete_count -= block->on_delete;
      drop_if_unused (place->line);
    }
  g_clear_pointer (&block->timeout, g_sequence_remove);
  g_free (block->argv);
  g_free (block->user_data);
}

void
kge_client_release (KgeClient *client, const char *error)
{
  KgeBlock *block = client->block;
  KgeCall call;

  kge_call_init (&call, client, block->argc, block->argv);
  call.command = block->slot->command;
  if (error != NULL)
    kge_reply_error (&call, "%s", error);
  else if (block->reply != NULL)
    block->reply (&call, block->user_data);
  else
    kge_reply_null_array (&call);
  client->flags &= ~KGE_CLIENT_SKIP_REPLY;
  block->slot->calls++;
  block->slot->failed_calls += call.failed;
  client->server->stats.commands++;
  kge_blocking_forget (client);
  kge_client_resume (client);
}

static void
mark_ready (KgeServer *server, Line *line)
{
  if (line->is_ready)
    return;
  line->is_ready = TRUE;
  g_queue_push_tail (&server->waiting->ready, line);
  server->unit_has_sequel = TRUE;
}

void
kge_blocking_key_changed (KgeServer *server, KgeDb *db, KgeSlice name)
{
  Line *line;

  if (db->waiters != NULL && g_hash_table_size (db->waiters) > 0
      && (line = g_hash_table_lookup (db->waiters, &name)) != NULL)
    mark_ready (server, line);
}

void
kge_blocking_db_changed (KgeServer *server, KgeDb *db)
{
  GHashTableIter iter;
  Line *line;

  if (db->waiters == NULL)
    return;
  g_hash_table_iter_init (&iter, db->waiters);
  while (g_hash_table_iter_next (&iter, NULL, (void **) &line))
    mark_ready (server, line);
}

static void
run_again (KgeClient *client)
{
  KgeBlock *block = client->block;
  KgeCall call;

  client->flags &= ~KGE_CLIENT_BLOCKED;
  kge_call_init (&call, client, block->argc, block->argv);
  if (!kge_dispatch (&call, block->slot))
    client->flags ^= KGE_CLIENT_PAUSED | KGE_CLIENT_BLOCKED;
  if (client->flags & KGE_CLIENT_BLOCKED)
    return;
  kge_blocking_forget (client);
  kge_client_resume (client);
}

static void
serve_line (KgeServer *server, Line *line)
{
  for (GList *node = line->places.head, *next; node != NULL; node = next)
    {
      KgeClient *client = node->data;
      KgeKey key;

      next = node->next;
      kge_key_open (&key, server, line->db, *line->name, KGE_OPEN_NO_TOUCH | KGE_OPEN_NO_COUNT);
      if (key.entry == NULL && line->on_delete_count == 0)
        break;

      /* What a closed client took would be lost. */
      if (client->flags & (KGE_CLIENT_CLOSED | KGE_CLIENT_CLOSE_AFTER_REPLY))
        continue;
      if (client->block->on_delete || (key.entry != NULL && key.entry->type == client->block->type))
        run_again (client);
    }
}

void
kge_blocking_serve (KgeServer *server)
{
  KgeWaiting *waiting = server->waiting;
  Line *line;

  if (waiting->is_serving)
    return;
  waiting->is_serving = TRUE;
  while ((line = g_queue_pop_head (&waiting->ready)) != NULL)
    {
      serve_line (server, line);
      kge_feeds_end_unit (server);
      line->is_ready = FALSE;
      drop_if_unused (line);
    }
  waiting->is_serving = FALSE;
}

gint64
kge_blocking_tick (KgeServer *server)
{
  GSequence *timeouts = server->waiting->timeouts;

  while (!g_sequence_is_empty (timeouts))
    {
      KgeBlock *block = g_sequence_get (g_sequence_get_begin_iter (timeouts));

      /* The deadline was counted from the start of a millisecond, so it needs that one whole. */
      if (block->deadline >= server->now)
        return block->deadline + 1;
      kge_client_release (block->client, NULL);
    }
  return KGE_NEVER;
}

void
kge_blocking_count_keys (KgeServer *server, gsize *keys, gsize *keys_on_delete)
{
  *keys = *keys_on_delete = 0;
  for (int i = 0; i < server->config->databases; i++)
    {
      GHashTableIter iter;
      Line *line;

      if (server->dbs[i].waiters == NULL)
        continue;
      *keys += g_hash_table_size (server->dbs[i].waiters);
      g_hash_table_iter_init (&iter, server->dbs[i].waiters);
      while (g_hash_table_iter_next (&iter, NULL, (void **) &line))
        *keys_on_delete += line->on_delete_count > 0;
    }
}

gsize
kge_blocking_count_timeouts (KgeServer *server)
{
  return g_sequence_get_length (server->waiting->timeouts);
}

gboolean
kge_blocking_start (KgeServer *server, GError **error)
{
  server->waiting = g_new0 (KgeWaiting, 1);
  server->waiting->timeouts = g_sequence_new (NULL);
  return TRUE;
}

void
kge_blocking_stop (KgeServer *server)
{
  g_sequence_free (server->waiting->timeouts);
  g_queue_clear (&server->waiting->ready);
  g_clear_pointer (&server->waiting, g_free);
}
