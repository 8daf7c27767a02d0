#include "server/tracking.h"

#include "protocol/resp.h"
#include "server/info.h"
#include "server/pubsub.h"

#define ROOM_PER_KEY 160

#define FORGOTTEN_PER_TICK 1024

typedef struct KgeTracking
{
  GHashTable *readers; /* From a name, in any database, to a GArray of client ids. */
  GPtrArray *broadcasters;
  gsize reader_count;
  gboolean has_broadcasts;
} KgeTracking;

gboolean
kge_tracking_start (KgeServer *server, GError **error)
{
  server->tracking = g_new0 (KgeTracking, 1);
  server->tracking->readers = kge_slice_map_new (g_free, (GDestroyNotify) g_array_unref);
  server->tracking->broadcasters = g_ptr_array_new ();
  return TRUE;
}

void
kge_tracking_stop (KgeServer *server)
{
  g_hash_table_unref (server->tracking->readers);
  g_ptr_array_unref (server->tracking->broadcasters);
  g_clear_pointer (&server->tracking, g_free);
}

static void
clear_prefix (KgePrefix *prefix)
{
  g_free (prefix->text);
  g_hash_table_unref (prefix->changed);
}

void
kge_tracking_enable (KgeClient *client, KgeTrackFlags flags, guint64 redirect)
{
  if (client->tracker == NULL)
    {
      client->tracker = g_new0 (KgeTracker, 1);
      client->tracker->prefixes = g_array_new (FALSE, FALSE, sizeof (KgePrefix));
      g_array_set_clear_func (client->tracker->prefixes, (GDestroyNotify) clear_prefix);
      client->server->tracker_count++;
      if (flags & KGE_TRACK_BROADCAST)
        g_ptr_array_add (client->server->tracking->broadcasters, client);
    }
  client->tracker->flags = flags;
  client->tracker->redirect = redirect;
}

void
kge_tracking_add_prefix (KgeClient *client, KgeSlice prefix)
{
  GArray *prefixes = client->tracker->prefixes;

  for (guint i = 0; i < prefixes->len; i++)
    if (kge_slice_equal (*g_array_index (prefixes, KgePrefix, i).text, prefix))
      return;
  g_array_append_vals (
      prefixes, &(KgePrefix){ kge_slices_copy (&prefix, 1), kge_slice_map_new (g_free, NULL) }, 1);
}

static void
forget_readers (KgeTracking *tracking)
{
  g_hash_table_remove_all (tracking->readers);
  tracking->reader_count = 0;
}

void
kge_tracking_disable (KgeClient *client)
{
  KgeServer *server = client->server;

  if (client->tracker == NULL)
    return;
  g_ptr_array_remove (server->tracking->broadcasters, client);
  g_array_unref (client->tracker->prefixes);
  g_clear_pointer (&client->tracker, g_free);
  if (--server->tracker_count == 0)
    forget_readers (server->tracking);
}

static void
report_broken_redirect (KgeClient *client)
{
  KgeBuffer *buffer;

  client->tracker->flags |= KGE_TRACK_BROKEN_REDIRECT;
  if (client->protocol != 3)
    return;
  buffer = kge_client_push_buffer (client);
  kge_pubsub_begin_push (buffer, client, 2);
  kge_resp_bulk (buffer, KGE_LITERAL ("tracking-redir-broken"));
  kge_resp_header (buffer, ':', client->tracker->redirect);
}

/* With no @names, all that the client has cached is void. */
static void
invalidate (KgeClient *client, gsize count, KgeSlice *const *names)
{
  guint64 redirect = client->tracker->redirect;
  KgeClient *target = redirect != 0 ? kge_clients_find (client->server, redirect) : client;
  KgeBuffer *buffer;

  if (target == NULL)
    report_broken_redirect (client);
  if (target == NULL
      || (target->protocol == 2 && (redirect == 0 || !(target->flags & KGE_CLIENT_SUBSCRIBED))))
    return;

  buffer = kge_client_push_buffer (target);
  kge_buffer_append (buffer,
                     target->protocol == 3
                         ? KGE_LITERAL (">2\r\n$10\r\ninvalidate\r\n")
                         : KGE_LITERAL ("*3\r\n$7\r\nmessage\r\n$20\r\n__redis__:invalidate\r\n"));
  if (names == NULL)
    kge_buffer_append (buffer,
                       target->protocol == 3 ? KGE_LITERAL ("_\r\n") : KGE_LITERAL ("$-1\r\n"));
  else
    kge_resp_header (buffer, '*', count);
  for (gsize i = 0; i < count; i++)
    kge_resp_bulk (buffer, *names[i]);
}

static void
remember_key (int index, KgeKeyUse use, void *user_data)
{
  KgeCall *call = user_data;
  KgeTracking *tracking = call->server->tracking;
  GArray *ids = g_hash_table_lookup (tracking->readers, &call->argv[index]);
  guint64 id = call->server->current->id;

  /* A client must not cache what the server has no room to remember. */
  if (ids == NULL && !kge_heap_has_room (call->heap, call->argv[index].length + ROOM_PER_KEY))
    {
      invalidate (call->server->current, 1, &(KgeSlice *){ (KgeSlice *) &call->argv[index] });
      return;
    }
  if (ids == NULL)
    g_hash_table_insert (tracking->readers, kge_slices_copy (&call->argv[index], 1),
                         ids = g_array_new (FALSE, FALSE, sizeof id));
  for (guint i = 0; i < ids->len; i++)
    if (g_array_index (ids, guint64, i) == id)
      return;
  g_array_append_val (ids, id);
  tracking->reader_count++;
}

void
kge_tracking_remember (KgeCall *call)
{
  const KgeClient *client = call->server->current;
  gint64 most = call->server->config->tracking_table_max_keys;
  guint flags;

  if (client == NULL || client->tracker == NULL || !(call->command->flags & KGE_CMD_READONLY)
      || call->command->acl & KGE_ACL_SCRIPTING)
    return;
  flags = client->tracker->flags;
  if (flags & KGE_TRACK_BROADCAST
      || flags & (flags & KGE_TRACK_CACHING ? KGE_TRACK_OPT_OUT : KGE_TRACK_OPT_IN))
    return;
  kge_command_find_keys (call->command, call->argc, call->argv, remember_key, call);
  if (most > 0 && g_hash_table_size (call->server->tracking->readers) > most)
    kge_server_wake_at (call->server, call->server->now);
}

void
kge_tracking_end_command (KgeCall *call)
{
  KgeTracker *tracker = call->client->tracker;

  if (tracker != NULL && tracker->flags & KGE_TRACK_JUST_SET)
    tracker->flags &= ~KGE_TRACK_JUST_SET;
  else if (tracker != NULL && call->client->transaction == NULL)
    tracker->flags &= ~KGE_TRACK_CACHING;
}

static gboolean
wants_to_hear (const KgeClient *client)
{
  return client != client->server->current || client->server->announces_own
         || !(client->tracker->flags & KGE_TRACK_NO_LOOP);
}

static void
tell_readers (KgeServer *server, KgeSlice *name, const GArray *ids)
{
  for (guint i = 0; i < ids->len; i++)
    {
      KgeClient *client = kge_clients_find (server, g_array_index (ids, guint64, i));

      if (client != NULL && client->tracker != NULL && wants_to_hear (client)
          && !(client->tracker->flags & KGE_TRACK_BROADCAST))
        invalidate (client, 1, &name);
    }
  server->tracking->reader_count -= ids->len;
}

static void
note_for_broadcast (KgeClient *client, KgeSlice name)
{
  GArray *prefixes = client->tracker->prefixes;

  for (guint i = 0; i < prefixes->len && wants_to_hear (client); i++)
    if (kge_slice_has_prefix (name, *g_array_index (prefixes, KgePrefix, i).text))
      {
        g_hash_table_add (g_array_index (prefixes, KgePrefix, i).changed,
                          kge_slices_copy (&name, 1));
        client->server->tracking->has_broadcasts = TRUE;
        kge_server_wake_at (client->server, client->server->now);
      }
}

void
kge_tracking_key_changed (KgeServer *server, KgeSlice name)
{
  KgeTracking *tracking = server->tracking;
  GArray *ids = g_hash_table_lookup (tracking->readers, &name);

  for (guint i = 0; i < tracking->broadcasters->len; i++)
    note_for_broadcast (tracking->broadcasters->pdata[i], name);
  if (ids == NULL)
    return;
  tell_readers (server, &name, ids);
  g_hash_table_remove (tracking->readers, &name);
}

void
kge_tracking_flush (KgeServer *server)
{
  if (server->tracker_count == 0)
    return;
  for (GList *node = server->clients.head; node != NULL; node = node->next)
    if (((KgeClient *) node->data)->tracker != NULL)
      invalidate (node->data, 0, NULL);
  forget_readers (server->tracking);
}

static int
compare_names (const void *a, const void *b)
{
  return kge_slice_compare (**(KgeSlice *const *) a, **(KgeSlice *const *) b);
}

static void
broadcast (KgeClient *client)
{
  for (guint i = 0; i < client->tracker->prefixes->len; i++)
    {
      GHashTable *changed = g_array_index (client->tracker->prefixes, KgePrefix, i).changed;
      guint count;
      g_autofree KgeSlice **names = (KgeSlice **) g_hash_table_get_keys_as_array (changed, &count);

      qsort (names, count, sizeof *names, compare_names);
      if (count > 0)
        invalidate (client, count, names);
      g_hash_table_remove_all (changed);
    }
}

gint64
kge_tracking_tick (KgeServer *server)
{
  KgeTracking *tracking = server->tracking;
  gint64 most = server->config->tracking_table_max_keys;
  gint64 excess = most > 0 ? g_hash_table_size (tracking->readers) - most : 0;
  GHashTableIter iter;
  void *name, *ids;

  for (guint i = 0; tracking->has_broadcasts && i < tracking->broadcasters->len; i++)
    broadcast (tracking->broadcasters->pdata[i]);
  tracking->has_broadcasts = FALSE;

  g_hash_table_iter_init (&iter, tracking->readers);
  for (int i = 0;
       i < MIN (excess, FORGOTTEN_PER_TICK) && g_hash_table_iter_next (&iter, &name, &ids); i++)
    {
      tell_readers (server, name, ids);
      g_hash_table_iter_remove (&iter);
    }
  return excess > FORGOTTEN_PER_TICK ? server->now : KGE_NEVER;
}

void
kge_tracking_info (KgeServer *server, GString *text)
{
  KgeTracking *tracking = server->tracking;
  g_autoptr (GHashTable) prefixes = kge_slice_map_new (NULL, NULL);

  for (guint i = 0; i < tracking->broadcasters->len; i++)
    {
      GArray *own = ((KgeClient *) tracking->broadcasters->pdata[i])->tracker->prefixes;

      for (guint j = 0; j < own->len; j++)
        g_hash_table_add (prefixes, g_array_index (own, KgePrefix, j).text);
    }
  kge_info_integer (text, "tracking_total_keys", g_hash_table_size (tracking->readers));
  kge_info_integer (text, "tracking_total_items", tracking->reader_count);
  kge_info_integer (text, "tracking_total_prefixes", g_hash_table_size (prefixes));
}
