/* Opening keys and announcing their changes. keyspace/key-value.c changes what they hold. */

#include "keyspace/key.h"

#include "keyspace/access.h"
#include "keyspace/prefetch.h"
#include "keyspace/watch.h"
#include "protocol/reply.h"
#include "server/blocking.h"
#include "server/history.h"
#include "server/tracking.h"
#include "types/hash.h"

#define FIELDS_PER_HDEL 1024
#define UNNAMED_FIELDS_PER_COMMAND 64

static gboolean
is_replaying (const KgeServer *server)
{
  return server->loading || (server->current != NULL && server->current->flags & KGE_CLIENT_REPLAY);
}

gboolean
kge_deadline_has_passed (const KgeServer *server, gint64 deadline)
{
  return deadline <= server->now && !is_replaying (server);
}

gboolean
kge_entry_is_expired (const KgeServer *server, const KgeEntry *entry)
{
  return kge_entry_deadline (entry) < server->now && !is_replaying (server);
}

/* A replica waits for its primary's DEL, and a pause promises that the data stands still. */
static gboolean
reading_expires (const KgeServer *server)
{
  return !server->is_replica && server->paused_until == 0;
}

gint64
kge_fields_hidden_before (const KgeServer *server)
{
  return reading_expires (server) && !is_replaying (server) ? server->now : G_MININT64;
}

static inline void
pass_barrier (const KgeKey *key)
{
  KgeServer *server = key->server;

  if (G_LIKELY (key->entry->epoch == server->epoch))
    return;
  if (server->save_entry != NULL)
    server->save_entry (server, key->db->store, key->entry);
  key->entry->epoch = server->epoch;
}

G_GNUC_NO_INLINE static void
tell_watchers (KgeKey *key)
{
  kge_watch_key_changed (key->db, key->name);
  kge_blocking_key_changed (key->server, key->db, key->name);
  if (key->server->tracker_count > 0)
    kge_tracking_key_changed (key->server, key->name);
}

static inline void
notify (KgeKey *key, KgeEventClass class, const char *event)
{
  if (G_UNLIKELY (key->server->config->notify_keyspace_events & class) && event != NULL)
    kge_notify (key->server, key->db, key->name, class, event);
}

/* Tells of a change, unlike a miss. */
static inline void
report (KgeKey *key, KgeEventClass class, const char *event)
{
  if (G_UNLIKELY (key->server->history != NULL))
    kge_changes_record (key->server, key->db, &key->name, event);
  notify (key, class, event);
}

static inline void
announce (KgeKey *key, KgeEventClass class, const char *event)
{
  if (G_UNLIKELY (key->db->watchers != NULL || key->db->waiters != NULL
                  || key->server->tracker_count > 0))
    tell_watchers (key);
  report (key, class, event);
}

static inline void
tidy_collection (KgeKey *key)
{
  KgeEntry *entry = key->entry;

  if (entry == NULL || entry->type == KGE_TYPE_STRING || entry->type == KGE_TYPE_STREAM)
    return;
  if (G_UNLIKELY (entry->has_field_deadlines)
      && kge_hash_earliest_deadline (kge_entry_value (entry)) == KGE_NEVER)
    {
      entry->has_field_deadlines = FALSE;
      key->db->store->field_deadline_count--;
    }
  if (kge_type_info (entry->type)->length (kge_entry_value (entry)) > 0)
    return;
  report (key, KGE_EVENT_GENERIC, "del");
  kge_key_remove (key);
}

void
kge_key_changed (KgeKey *key, KgeEventClass class, const char *event)
{
  key->server->changes++;
  announce (key, class, event);
  tidy_collection (key);
}

void
kge_key_changed_quietly (KgeKey *key, KgeEventClass class, const char *event)
{
  key->server->changes++;
  report (key, class, event);
}

gboolean
kge_key_delete (KgeKey *key)
{
  if (key->entry == NULL)
    return FALSE;
  key->server->changes++;
  announce (key, KGE_EVENT_GENERIC, "del");
  kge_key_remove (key);
  return TRUE;
}

/* A client that asked not to hear of its own changes must still hear of the server's. */
static void
announce_own (KgeKey *key, KgeEventClass class, const char *event)
{
  key->server->announces_own = TRUE;
  announce (key, class, event);
  key->server->announces_own = FALSE;
}

void
kge_key_drop (KgeKey *key, KgeEventClass class, const char *event)
{
  KgeSlice words[] = { KGE_LITERAL ("DEL"), key->name };

  /* The name may lie in the entry, so that goes last. */
  pass_barrier (key);
  announce_own (key, class, event);
  kge_feeds_append (key->server, key->db->number, 2, words, KGE_SLICE (NULL, 0));
  kge_key_remove (key);
}

static void
append_field (KgeSlice field, void *fields)
{
  kge_resp_bulk (fields, field);
}

static void
remove_overdue_fields (KgeKey *key, gsize most)
{
  KgeServer *server = key->server;
  gsize count;

  do
    {
      g_auto (KgeBuffer) fields = { 0 };
      g_auto (KgeBuffer) command = { 0 };

      count = kge_hash_remove_overdue (server->heap, kge_key_value_address (key), server->now,
                                       MIN (most, FIELDS_PER_HDEL), append_field, &fields);
      if (count == 0)
        break;
      kge_resp_header (&command, '*', count + 2);
      kge_resp_bulk (&command, KGE_LITERAL ("HDEL"));
      kge_resp_bulk (&command, key->name);
      kge_buffer_append (&command, kge_buffer_slice (&fields));
      kge_feeds_append (server, key->db->number, 0, NULL, kge_buffer_slice (&command));
      server->stats.expired_fields += count;
      most -= count;
    }
  while (count == FIELDS_PER_HDEL && most > 0);
}

void
kge_key_expire_fields (KgeKey *key, gsize most)
{
  KgeServer *server = key->server;
  gsize length = kge_hash_length (kge_key_value (key));

  pass_barrier (key);
  if (length > MIN (most, FIELDS_PER_HDEL)
      && kge_hash_is_overdue (kge_key_value (key), server->now))
    {
      server->stats.expired_fields += length;
      announce_own (key, KGE_EVENT_HASH, "hexpired");
      kge_key_drop (key, KGE_EVENT_GENERIC, "del");
      return;
    }
  remove_overdue_fields (key, most);
  announce_own (key, KGE_EVENT_HASH, "hexpired");

  /* A hash that has lost its last field was not deleted by whoever happened to read it. */
  server->announces_own = TRUE;
  tidy_collection (key);
  server->announces_own = FALSE;
}

/* Quick commands see no field that is not among their arguments, and those of strings see none. */
static gboolean
may_see_any_field (const KgeCall *call)
{
  return call == NULL
         || !(call->command->flags & (KGE_CMD_FAST | KGE_CMD_BRIEF | KGE_CMD_SKIPS_OVERDUE)
              || call->command->acl & KGE_ACL_STRING);
}

/* When very many fall due together, those that the command cannot see are left to the sweep. */
static void
expire_visible_fields (KgeKey *key)
{
  const KgeCall *call = key->server->running;
  KgeField field;
  int end;

  if (may_see_any_field (call))
    {
      kge_key_expire_fields (key, G_MAXSIZE);
      return;
    }

  /* Fields expire in the order of their deadlines, so this puts the named ones first. */
  pass_barrier (key);
  end = call->command->acl & KGE_ACL_HASH ? call->argc : 0;
  for (int i = 2; i < end; i++)
    if (kge_hash_get (kge_key_value (key), call->argv[i], &field)
        && field.deadline < key->server->now)
      kge_hash_set_deadline (key->server->heap, kge_key_value_address (key), field.name,
                             G_MININT64 + 1);
  kge_key_expire_fields (key, end + UNNAMED_FIELDS_PER_COMMAND);
}

G_GNUC_NO_INLINE static void
expire (KgeKey *key, KgeOpenFlags flags)
{
  KgeServer *server = key->server;
  gboolean may_delete = flags & KGE_OPEN_WRITE || reading_expires (server);

  if (is_replaying (server))
    return;
  if (kge_entry_deadline (key->entry) >= server->now)
    {
      if (may_delete && kge_entry_next_deadline (key->entry) < server->now)
        expire_visible_fields (key);
    }
  else if (may_delete)
    {
      server->stats.expired_keys++;
      kge_key_drop (key, KGE_EVENT_EXPIRED, "expired");
    }
  else
    key->entry = NULL;
}

void
kge_key_count_read (KgeKey *key)
{
  if (key->entry != NULL)
    key->server->stats.hits++;
  else
    {
      key->server->stats.misses++;
      notify (key, KGE_EVENT_MISS, "keymiss");
    }
}

__attribute__ ((always_inline)) static inline void
open_key (KgeKey *key,
          KgeServer *server,
          KgeDb *db,
          KgeSlice name,
          const KgeLookahead *ahead,
          guint flags)
{
  guint64 hash;
  KgeEntry *entry = kge_lookahead_find (ahead, &db->store->table, name, &hash);

  *key = (KgeKey){ entry, server, db, name, hash };
  if (entry != NULL
      && G_UNLIKELY (kge_entry_deadline (entry) < server->now || entry->has_field_deadlines))
    expire (key, flags);

  if (key->entry != NULL && flags & KGE_OPEN_WRITE)
    pass_barrier (key);
  if (key->entry != NULL && !(flags & KGE_OPEN_NO_TOUCH))
    kge_access_touch (server, key->entry);

  if (!(flags & (KGE_OPEN_WRITE | KGE_OPEN_NO_COUNT)))
    kge_key_count_read (key);
}

void
kge_key_open (KgeKey *key, KgeServer *server, KgeDb *db, KgeSlice name, KgeOpenFlags flags)
{
  open_key (key, server, db, name, NULL, flags);
}

void
kge_key_open_entry (KgeKey *key, KgeServer *server, KgeDb *db, KgeEntry *entry)
{
  KgeSlice name = kge_entry_key (entry);

  *key = (KgeKey){ entry, server, db, name, kge_table_hash (&db->store->table, name) };
}

void
kge_key_open_as (KgeKey *key, KgeCall *call, KgeSlice name, KgeOpenFlags flags)
{
  open_key (key, call->server, call->client->db, name, call->ahead, flags);
}

__attribute__ ((always_inline)) static inline gboolean
open_typed (KgeKey *key, KgeCall *call, KgeSlice name, KgeType type, guint flags)
{
  if (G_UNLIKELY (call->client->flags & KGE_CLIENT_NO_TOUCH))
    flags |= KGE_OPEN_NO_TOUCH;
  open_key (key, call->server, call->client->db, name, call->ahead, flags);
  return key->entry == NULL || key->entry->type == type || type == KGE_TYPE_ANY
         || kge_reply_wrong_type (call);
}

gboolean
kge_key_open_read (KgeKey *key, KgeCall *call, KgeSlice name, KgeType type)
{
  return open_typed (key, call, name, type, KGE_OPEN_READ);
}

gboolean
kge_key_open_write (KgeKey *key, KgeCall *call, KgeSlice name, KgeType type)
{
  return open_typed (key, call, name, type, KGE_OPEN_WRITE);
}

void
kge_keys_prefetch_group (KgeCall *call, int index, int step)
{
  const KgeTable *table = &call->client->db->store->table;
  guint64 hashes[KGE_PREFETCH_GROUP];
  int count = 0;

  for (; count < KGE_PREFETCH_GROUP && index < call->argc; index += step)
    hashes[count++] = kge_table_hash (table, call->argv[index]);
  kge_table_prefetch_group (table, hashes, count);
}
