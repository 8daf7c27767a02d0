#include "server/history.h"

#include "server/user.h"

typedef struct KgeChangeRing
{
  guint64 seed;
  gsize capacity;
  guint64 count; /* Of all records so far; the ring holds the last ones. */
  KgeChange changes[];
} KgeChangeRing;

static void
clear_author (KgeAuthor *author)
{
  g_free (author->address);
  g_free (author->name);
  g_free (author->user);
  g_free (author->library);
}

void
kge_author_unref (KgeAuthor *author)
{
  g_rc_box_release_full (author, (GDestroyNotify) clear_author);
}

static KgeAuthor *
author_of (KgeClient *client)
{
  const char *user = client->user != NULL ? client->user->name : NULL;
  const KgeAuthor *known = client->author;

  if (known == NULL || g_strcmp0 (known->name, client->name) != 0
      || g_strcmp0 (known->user, user) != 0
      || g_strcmp0 (known->library, client->library_name) != 0)
    {
      g_clear_pointer (&client->author, kge_author_unref);
      client->author = g_rc_box_new (KgeAuthor);
      *client->author =
          (KgeAuthor){ client->id, g_strdup (client->address), g_strdup (client->name),
                       g_strdup (user), g_strdup (client->library_name) };
    }
  return g_rc_box_acquire (client->author);
}

void
kge_changes_stop (KgeServer *server)
{
  g_autofree KgeChangeRing *ring = g_steal_pointer (&server->history);

  for (gsize i = 0; ring != NULL && i < MIN (ring->count, ring->capacity); i++)
    g_clear_pointer (&ring->changes[i].author, kge_author_unref);
}

gboolean
kge_changes_apply (KgeServer *server, GError **error)
{
  gsize capacity = server->config->key_history;
  KgeChangeRing *ring = NULL;

  if (server->history != NULL && server->history->capacity == capacity)
    return TRUE;
  if (capacity > 0
      && (!kge_heap_has_room (server->heap, capacity * sizeof (KgeChange))
          || (ring = g_try_malloc0 (sizeof *ring + capacity * sizeof (KgeChange))) == NULL))
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG, "there is no memory for such a key-history");
      return FALSE;
    }
  kge_changes_stop (server);
  if ((server->history = ring) != NULL)
    *ring = (KgeChangeRing){ kge_random_next (kge_heap_random (server->heap)), capacity };
  return TRUE;
}

void
kge_changes_record (KgeServer *server, const KgeDb *db, const KgeSlice *name, const char *event)
{
  KgeChangeRing *ring = server->history;
  const KgeCall *call = server->current != NULL && !server->announces_own ? server->running : NULL;
  KgeChange *change = &ring->changes[ring->count % ring->capacity];

  if (server->loading)
    return;
  ring->count++;
  g_clear_pointer (&change->author, kge_author_unref);
  *change = (KgeChange){ .hash = name != NULL ? kge_hash_bytes (*name, ring->seed) : 0,
                         .time = server->now,
                         .event = event,
                         .db = db->number,
                         .is_whole_db = name == NULL };
  if (call == NULL)
    return;
  change->event = event != NULL ? event : call->command->name;
  change->command = call->command->name;
  change->author = author_of (server->current);
  change->is_in_script = (call->client->flags & KGE_CLIENT_SCRIPT) != 0;
}

static gboolean
is_removal (const KgeChange *change)
{
  return kge_choice_index ("del expired evicted rename_from move_from flush",
                           kge_slice_of (change->event))
         >= 0;
}

GPtrArray *
kge_changes_of (KgeServer *server, const KgeDb *db, KgeSlice name)
{
  KgeChangeRing *ring = server->history;
  guint64 hash = kge_hash_bytes (name, ring->seed);
  GPtrArray *found = g_ptr_array_new ();
  gboolean is_gone = FALSE;

  for (guint64 i = ring->count - MIN (ring->count, ring->capacity); i < ring->count; i++)
    {
      KgeChange *change = &ring->changes[i % ring->capacity];

      /* A flush is no news about a key that had gone before. */
      if (change->db != db->number || change->event == NULL
          || (change->is_whole_db ? is_gone && is_removal (change) : change->hash != hash))
        continue;
      g_ptr_array_add (found, change);
      is_gone = is_removal (change);
    }
  return found;
}
