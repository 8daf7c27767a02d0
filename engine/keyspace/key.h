/* The one way to a key. It owns expiry, WRONGTYPE, the snapshot barrier, hit counts, WATCH,
 * tracking, notifications and waking blocked clients, so that no handler can forget one.
 *
 * Open a key, change it, and call kge_key_changed() once for each event. A KgeKey needs no
 * closing. It is good until the command ends or another KgeKey of the same name changes it. */

#pragma once

#include "commands/command.h"
#include "keyspace/store.h"
#include "server/notify.h"

typedef struct
{
  KgeEntry *entry; /* NULL if the key does not exist. */
  KgeServer *server;
  KgeDb *db;
  KgeSlice name;
  guint64 hash;
} KgeKey;

typedef enum
{
  KGE_OPEN_READ = 0,
  KGE_OPEN_WRITE = 1 << 0,
  KGE_OPEN_NO_TOUCH = 1 << 1, /* Leave the idle time and the access count alone. */
  KGE_OPEN_NO_COUNT = 1 << 2, /* Neither a hit nor a miss. */
} KgeOpenFlags;

/* Both return FALSE, having replied WRONGTYPE, if the key holds another type than @type. */
gboolean kge_key_open_read (KgeKey *key, KgeCall *call, KgeSlice name, KgeType type);
gboolean kge_key_open_write (KgeKey *key, KgeCall *call, KgeSlice name, KgeType type);

/* Opens a key of any type in the caller's database, exactly as @flags say. */
void kge_key_open_as (KgeKey *key, KgeCall *call, KgeSlice name, KgeOpenFlags flags);

/* Counts a hit or a miss for a key that was opened for writing, and whose value is replied. */
void kge_key_count_read (KgeKey *key);

/* For a loop over many keys, at every @step from the argument @first on: called with each @index,
 * it fetches the coming ones into the cache a group at a time. */
void kge_keys_prefetch_group (KgeCall *call, int index, int step);

#define KGE_PREFETCH_GROUP 16

static inline void
kge_keys_prefetch (KgeCall *call, int index, int first, int step)
{
  if ((index - first) % (KGE_PREFETCH_GROUP * step) == 0 && index + 2 * step < call->argc)
    kge_keys_prefetch_group (call, index, step);
}

/* Opens a key of any type in any database, with or without a running command. */
void kge_key_open (KgeKey *key, KgeServer *server, KgeDb *db, KgeSlice name, KgeOpenFlags flags);

/* For an entry that a walk over @db's table has met. Nothing is expired, counted or touched. */
void kge_key_open_entry (KgeKey *key, KgeServer *server, KgeDb *db, KgeEntry *entry);

/* Whether commands must treat @entry as gone. */
gboolean kge_entry_is_expired (const KgeServer *server, const KgeEntry *entry);

/* Opening a hash removes the overdue fields that the command could see. Of very many, one that
 * counts or scans the fields must itself leave out those whose deadline is before this. */
gint64 kge_fields_hidden_before (const KgeServer *server);

/* The collection, or NULL if the key does not exist. */
static inline void *
kge_key_value (const KgeKey *key)
{
  return key->entry != NULL ? kge_entry_value (key->entry) : NULL;
}

/* Where an existing key keeps its collection, for functions that may move a packed one. */
static inline void *
kge_key_value_address (const KgeKey *key)
{
  return kge_entry_pointer (key->entry);
}

/* The string, which is empty if the key does not exist. */
static inline KgeSlice
kge_key_string (const KgeKey *key)
{
  return key->entry != NULL ? kge_entry_string (key->entry) : KGE_LITERAL ("");
}

static inline gint64
kge_key_deadline (const KgeKey *key)
{
  return key->entry != NULL ? kge_entry_deadline (key->entry) : KGE_NEVER;
}

/* The rest need a key opened for writing. */

/* These two create the key or replace whatever it held. The second takes @value. */
void kge_key_set_string (KgeKey *key, KgeSlice string, gint64 deadline);
void kge_key_set_value (KgeKey *key, KgeType type, void *value, gint64 deadline);

/* As kge_key_set_string(), for an argument of @call. The key may take the memory of all the
 * arguments, so the command must not go on to replace or delete its value. */
void kge_key_set_argument (KgeKey *key, KgeCall *call, KgeSlice string, gint64 deadline);

/* Makes the string at least @length long, creating it or adding zero bytes, and returns it for
 * changing in place. Returns NULL, having replied, if it would be too long or memory is short. */
char *kge_key_grow_string (KgeKey *key, KgeCall *call, gsize length);

/* KGE_NEVER clears it. */
void kge_key_set_deadline (KgeKey *key, gint64 deadline);

/* Tells the sweep that a field of this hash falls due at @deadline. kge_key_set_value() does so
 * itself. */
void kge_key_note_field_deadline (KgeKey *key, gint64 deadline);

/* For the sweep, which forgets the deadlines of an entry that was due. */
void kge_key_note_next_deadline (KgeKey *key);

/* Removes up to @most overdue fields of a hash, on the server's own account; or else the key, if it
 * has no others. */
void kge_key_expire_fields (KgeKey *key, gsize most);

/* Moves the value and the deadline of @from, which is removed, onto @to. */
void kge_key_move (KgeKey *to, KgeKey *from);

/* Removes the key with no event; kge_key_changed() must follow. */
void kge_key_remove (KgeKey *key);

/* Announces a change, which makes the command propagate. @event may be NULL. A list, set, sorted
 * set or hash that has become empty is then deleted, with a `del` event. */
void kge_key_changed (KgeKey *key, KgeEventClass class, const char *event);

/* For a change that must be stored and replicated but that WATCH, tracking and waiters do not see,
 * such as one to a consumer group. @event may be NULL. */
void kge_key_changed_quietly (KgeKey *key, KgeEventClass class, const char *event);

/* Removes the key with a `del` event. Returns FALSE if it did not exist. */
gboolean kge_key_delete (KgeKey *key);

/* Removes an existing key on the server's own account (expiry, eviction), and propagates a DEL. */
void kge_key_drop (KgeKey *key, KgeEventClass class, const char *event);

/* Whether a command that sets @deadline should delete instead. Never so for a replayed command:
 * its DEL follows in the stream. */
gboolean kge_deadline_has_passed (const KgeServer *server, gint64 deadline);
