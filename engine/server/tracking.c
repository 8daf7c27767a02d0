#include "server/tracking.h"

#include "protocol/resp.h"
#include "server/info.h"
#include "server/pubsub.h"
#include "server/readers.h"

#define FORGOTTEN_PER_TICK 1024

typedef struct KgeTracking
{
  KgeReaders readers; /* Of names in any database. */
  GPtrArray *prefixes;
  gboolean has_broadcasts;
} KgeTracking;

static void
free_prefix (KgePrefix *prefix)
{
  g_free (prefix->text);
  g_ptr_array_unref (prefix->clients);
  g_hash_table_unref (prefix->changed);
  g_free (prefix);
}

gboolean
kge_tracking_start (KgeServer *server, GError **error)
{
  server->tracking = g_new0 (KgeTracking, 1);
  server->tracking->readers.heap = server->heap;
  server->tracking->prefixes = g_ptr_array_new_with_free_func ((GDestroyNotify) free_prefix);
  return TRUE;
}

void
kge_tracking_stop (KgeServer *server)
{
  kge_readers_forget (&server->tracking->readers);
  while (kge_readers_free_some (&server->tracking->readers))
    ;
  g_ptr_array_unref (server->tracking->prefixes);
  g_clear_pointer (&server->tracking, g_free);
}

void
kge_tracking_enable (KgeClient *client, KgeTrackFlags flags, guint64 redirect)
{
  if (client->tracker == NULL)
    {
      client->tracker = g_new0 (KgeTracker, 1);
      client->tracker->prefixes = g_ptr_array_new ();
      client->server->tracker_count++;
    }
  client->tracker->flags = flags;
  client->tracker->redirect = redirect;
}

static KgePrefix *
ensure_prefix (GPtrArray *prefixes, KgeSlice text)
{
  KgePrefix *prefix;

  for (guint i = 0; i < prefixes->len; i++)
    if (kge_slice_equal (*((KgePrefix *) prefixes->pdata[i])->text, text))
      return prefixes->pdata[i];
  prefix = g_new (KgePrefix, 1);
  *prefix = (KgePrefix){ kge_slices_copy (&text, 1), g_ptr_array_new (),
                         kge_slice_map_new (g_free, NULL) };
  g_ptr_array_add (prefixes, prefix);
  return prefix;
}

void
kge_tracking_add_prefix (KgeClient *client, KgeSlice text)
{
  KgePrefix *prefix = ensure_prefix (client->server->tracking->prefixes, text);

  if (g_ptr_array_find (prefix->clients, client, NULL))
    return;
  g_ptr_array_add (prefix->clients, client);
  g_ptr_array_add (client->tracker->prefixes, prefix);
}

static void
forget_readers (KgeServer *server)
{
  kge_readers_forget (&server->tracking->readers);
  kge_server_wake_at (server, server->now);
}

void
kge_tracking_disable (KgeClient *client)
{
  KgeServer *server = client->server;

  if (client->tracker == NULL)
    return;
  for (guint i = 0; i < client->tracker->prefixes->len; i++)
    {
      KgePrefix *prefix = client->tracker->prefixes->pdata[i];

      g_ptr_array_remove (prefix->clients, client);
      if (prefix->clients->len == 0)
        g_ptr_array_remove (server->tracking->prefixes, prefix);
    }
  g_ptr_array_unref (client->tracker->prefixes);
  g_clear_pointer (&client->tracker, g_free);
  if (--server->tracker_count == 0)
    forget_readers (server);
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

/* Returns where to write the @count names, or NULL if nobody would hear. With a @count of 0, all
 * that the client has cached is void. */
static KgeBuffer *
begin_invalidation (KgeClient *client, gsize count)
{
  guint64 redirect = client->tracker->redirect;
  KgeClient *target = redirect != 0 ? kge_clients_find (client->server, redirect) : client;
  KgeBuffer *buffer;

  if (target == NULL)
    report_broken_redirect (client);
  if (target == NULL
      || (target->protocol == 2 && (redirect == 0 || !(target->flags & KGE_CLIENT_SUBSCRIBED))))
    return NULL;

  buffer = kge_client_push_buffer (target);
  kge_buffer_append (buffer,
                     target->protocol == 3
                         ? KGE_LITERAL (">2\r\n$10\r\ninvalidate\r\n")
                         : KGE_LITERAL ("*3\r\n$7\r\nmessage\r\n$20\r\n__redis__:invalidate\r\n"));
  if (count == 0)
    kge_buffer_append (buffer,
                       target->protocol == 3 ? KGE_LITERAL ("_\r\n") : KGE_LITERAL ("$-1\r\n"));
  else
    kge_resp_header (buffer, '*', count);
  return buffer;
}

static void
invalidate (KgeClient *client, KgeSlice name)
{
  KgeBuffer *buffer = begin_invalidation (client, 1);

  if (buffer != NULL)
    kge_resp_bulk (buffer, name);
}

static void
remember_key (int index, KgeKeyUse use, void *user_data)
{
  KgeCall *call = user_data;
  KgeClient *client = call->server->current;

  /* A client must not cache what the server has no room to remember. */
  if (!kge_readers_add (&call->server->tracking->readers, call->argv[index], client->id))
    invalidate (client, call->argv[index]);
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
  if (most > 0 && call->server->tracking->readers.table.count > (gsize) most)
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

/* The id of the client that makes a change, or 0 if the server does. */
static guint64
author_of_change (const KgeServer *server)
{
  return server->current != NULL && !server->announces_own ? server->current->id : 0;
}

static guint64
ignored_author (const KgeClient *client)
{
  return client->tracker->flags & KGE_TRACK_NO_LOOP ? client->id : G_MAXUINT64;
}

static void
tell_reader (guint64 id, KgeSlice name, void *server)
{
  KgeClient *client = kge_clients_find (server, id);

  if (client != NULL && client->tracker != NULL
      && author_of_change (server) != ignored_author (client)
      && !(client->tracker->flags & KGE_TRACK_BROADCAST))
    invalidate (client, name);
}

static void
note_for_broadcast (KgeServer *server, KgePrefix *prefix, KgeSlice name)
{
  void *author = GSIZE_TO_POINTER (author_of_change (server));
  void *earlier;

  if (!g_hash_table_lookup_extended (prefix->changed, &name, NULL, &earlier))
    g_hash_table_insert (prefix->changed, kge_slices_copy (&name, 1), author);
  else if (earlier != author && earlier != NULL)
    g_hash_table_insert (prefix->changed, kge_slices_copy (&name, 1), NULL);
  server->tracking->has_broadcasts = TRUE;
  kge_server_wake_at (server, server->now);
}

void
kge_tracking_key_changed (KgeServer *server, KgeSlice name)
{
  GPtrArray *prefixes = server->tracking->prefixes;

  for (guint i = 0; i < prefixes->len; i++)
    if (kge_slice_has_prefix (name, *((KgePrefix *) prefixes->pdata[i])->text))
      note_for_broadcast (server, prefixes->pdata[i], name);
  kge_readers_take (&server->tracking->readers, name, tell_reader, server);
}

void
kge_tracking_flush (KgeServer *server)
{
  if (server->tracker_count == 0)
    return;
  for (GList *node = server->clients.head; node != NULL; node = node->next)
    if (((KgeClient *) node->data)->tracker != NULL)
      begin_invalidation (node->data, 0);
  forget_readers (server);
}

static int
compare_names (const void *a, const void *b)
{
  return kge_slice_compare (**(KgeSlice *const *) a, **(KgeSlice *const *) b);
}

/* Writes the @names that are not the work of @ignored alone, and returns how many. */
static gsize
write_names (KgeBuffer *buffer, const KgePrefix *prefix, KgeSlice *const *names, guint64 ignored)
{
  gsize count = 0;

  for (; *names != NULL; names++)
    if (ignored == G_MAXUINT64
        || GPOINTER_TO_SIZE (g_hash_table_lookup (prefix->changed, *names)) != ignored)
      {
        kge_resp_bulk (buffer, **names);
        count++;
      }
  return count;
}

static void
send_names (KgeClient *client, gsize count, const KgeBuffer *names)
{
  KgeBuffer *buffer = count > 0 ? begin_invalidation (client, count) : NULL;

  if (buffer == NULL)
    return;
  kge_buffer_append (buffer, kge_buffer_slice (names));
  buffer->failed |= names->failed;
}

/* The names are written once for all but the authors who asked not to hear of their own. */
static void
broadcast (KgePrefix *prefix)
{
  guint count;
  g_autofree KgeSlice **names =
      (KgeSlice **) g_hash_table_get_keys_as_array (prefix->changed, &count);
  g_autoptr (GHashTable) authors = g_hash_table_new (NULL, NULL);
  g_auto (KgeBuffer) all = { 0 };

  qsort (names, count, sizeof *names, compare_names);
  write_names (&all, prefix, names, G_MAXUINT64);
  for (guint i = 0; i < count; i++)
    g_hash_table_add (authors, g_hash_table_lookup (prefix->changed, names[i]));
  for (guint i = 0; i < prefix->clients->len; i++)
    {
      KgeClient *client = prefix->clients->pdata[i];
      g_auto (KgeBuffer) others = { 0 };

      if (g_hash_table_contains (authors, GSIZE_TO_POINTER (ignored_author (client))))
        send_names (client, write_names (&others, prefix, names, client->id), &others);
      else
        send_names (client, count, &all);
    }
  g_hash_table_remove_all (prefix->changed);
}

gint64
kge_tracking_tick (KgeServer *server)
{
  KgeTracking *tracking = server->tracking;
  gint64 most = server->config->tracking_table_max_keys;
  gint64 excess = most > 0 ? (gint64) tracking->readers.table.count - most : 0;

  for (guint i = 0; tracking->has_broadcasts && i < tracking->prefixes->len; i++)
    if (g_hash_table_size (((KgePrefix *) tracking->prefixes->pdata[i])->changed) > 0)
      broadcast (tracking->prefixes->pdata[i]);
  tracking->has_broadcasts = FALSE;

  for (int i = 0; i < MIN (excess, FORGOTTEN_PER_TICK); i++)
    kge_readers_take_random (&tracking->readers, tell_reader, server);
  return kge_readers_free_some (&tracking->readers) || excess > FORGOTTEN_PER_TICK ? server->now
                                                                                   : KGE_NEVER;
}

void
kge_tracking_info (KgeServer *server, GString *text)
{
  KgeTracking *tracking = server->tracking;

  kge_info_integer (text, "tracking_total_keys", tracking->readers.table.count);
  kge_info_integer (text, "tracking_total_items", tracking->readers.read_count);
  kge_info_integer (text, "tracking_total_prefixes", tracking->prefixes->len);
}
