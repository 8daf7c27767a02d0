/* Commands on keys of any type. */

#include "keyspace/key.h"

#include "commands/arguments.h"
#include "commands/families.h"
#include "server/client.h"
#include "server/server.h"

#define SAME_OBJECT_ERROR "ERR source and destination objects are the same"

static void
cmd_del (KgeCall *call)
{
  gint64 count = 0;
  KgeKey key;

  for (int i = 1; i < call->argc; i++)
    {
      kge_keys_prefetch (call, i, 1, 1);
      kge_key_open_write (&key, call, call->argv[i], KGE_TYPE_ANY);
      count += kge_key_delete (&key);
    }
  kge_reply_integer (call, count);
}

static void
count_existing (KgeCall *call, KgeOpenFlags flags)
{
  gint64 count = 0;
  KgeKey key;

  for (int i = 1; i < call->argc; i++)
    {
      kge_keys_prefetch (call, i, 1, 1);
      kge_key_open_as (&key, call, call->argv[i], flags);
      count += key.entry != NULL;
    }
  kge_reply_integer (call, count);
}

static void
cmd_exists (KgeCall *call)
{
  count_existing (call, KGE_OPEN_NO_TOUCH);
}

static void
cmd_touch (KgeCall *call)
{
  count_existing (call, KGE_OPEN_READ);
}

static void
cmd_type (KgeCall *call)
{
  KgeKey key;

  kge_key_open_as (&key, call, call->argv[1], KGE_OPEN_NO_TOUCH);
  kge_reply_status (call, key.entry != NULL ? kge_type_name (key.entry->type) : "none");
}

/* Returns whether the key moved. */
static gboolean
rename_key (KgeCall *call, gboolean may_replace)
{
  KgeKey from, to;

  kge_key_open_write (&from, call, call->argv[1], KGE_TYPE_ANY);
  if (from.entry == NULL)
    return kge_reply_error (call, "ERR no such key");
  if (kge_slice_equal (call->argv[1], call->argv[2]))
    return FALSE;
  kge_key_open_write (&to, call, call->argv[2], KGE_TYPE_ANY);
  if (to.entry != NULL && !may_replace)
    return FALSE;
  kge_key_move (&to, &from);
  kge_key_changed (&from, KGE_EVENT_GENERIC, "rename_from");
  kge_key_changed (&to, KGE_EVENT_GENERIC, "rename_to");
  return TRUE;
}

static void
cmd_rename (KgeCall *call)
{
  rename_key (call, TRUE);
  if (!call->failed)
    kge_reply_ok (call);
}

static void
cmd_renamenx (KgeCall *call)
{
  gboolean moved = rename_key (call, FALSE);

  if (!call->failed)
    kge_reply_integer (call, moved);
}

static void
cmd_move (KgeCall *call)
{
  KgeKey from, to;
  KgeDb *db;

  if (call->server->config->cluster_enabled)
    kge_reply_error (call, "ERR MOVE is not allowed in cluster mode");
  else if (kge_argument_db (call, 2, &db) && db == call->client->db)
    kge_reply_error (call, SAME_OBJECT_ERROR);
  if (call->failed)
    return;

  kge_key_open_write (&from, call, call->argv[1], KGE_TYPE_ANY);
  kge_key_open (&to, call->server, db, call->argv[1], KGE_OPEN_WRITE);
  kge_reply_integer (call, from.entry != NULL && to.entry == NULL);
  if (from.entry == NULL || to.entry != NULL)
    return;
  kge_key_move (&to, &from);
  kge_key_changed (&from, KGE_EVENT_GENERIC, "move_from");
  kge_key_changed (&to, KGE_EVENT_GENERIC, "move_to");
}

static gboolean
parse_copy (KgeCall *call, KgeDb **db, gboolean *may_replace)
{
  for (int i = 3; i < call->argc; i++)
    if (kge_argument_is (call, i, "replace"))
      *may_replace = TRUE;
    else if (!kge_argument_is (call, i, "db") || i + 1 == call->argc)
      return kge_reply_syntax_error (call);
    else if (!kge_argument_db (call, ++i, db))
      return FALSE;
  return *db != call->client->db || !kge_slice_equal (call->argv[1], call->argv[2])
         || kge_reply_error (call, SAME_OBJECT_ERROR);
}

static void
cmd_copy (KgeCall *call)
{
  KgeDb *db = call->client->db;
  gboolean may_replace = FALSE;
  KgeKey from, to;
  KgeType type;

  if (!parse_copy (call, &db, &may_replace))
    return;
  kge_key_open_read (&from, call, call->argv[1], KGE_TYPE_ANY);
  kge_key_open (&to, call->server, db, call->argv[2], KGE_OPEN_WRITE);
  if (from.entry == NULL || (to.entry != NULL && !may_replace))
    {
      kge_reply_integer (call, 0);
      return;
    }
  if (!kge_heap_has_room (call->heap, kge_entry_memory (from.entry, 16)))
    {
      kge_reply_no_memory (call);
      return;
    }

  kge_key_remove (&to);
  if ((type = from.entry->type) == KGE_TYPE_STRING)
    kge_key_set_string (&to, kge_key_string (&from), kge_key_deadline (&from));
  else
    kge_key_set_value (&to, type, kge_type_info (type)->copy (call->heap, kge_key_value (&from)),
                       kge_key_deadline (&from));
  kge_key_changed (&to, KGE_EVENT_GENERIC, "copy_to");
  kge_reply_integer (call, 1);
}

/* clang-format off */
const KgeCommand kge_key_commands[] = {
  { "del", cmd_del, -2, KGE_CMD_WRITE | KGE_CMD_BRIEF, KGE_ACL_KEYSPACE,
    { KGE_KEYS (1, -1, 1, KGE_REMOVES) },
    .syntax = "key [key ...]", .summary = "Deletes keys, and counts those that existed." },
  { "unlink", cmd_del, -2, KGE_CMD_FAST_WRITE, KGE_ACL_KEYSPACE,
    { KGE_KEYS (1, -1, 1, KGE_REMOVES) },
    .syntax = "key [key ...]", .summary = "Deletes keys; large values are freed afterwards." },
  { "exists", cmd_exists, -2, KGE_CMD_FAST_READ, KGE_ACL_KEYSPACE,
    { KGE_KEYS (1, -1, 1, KGE_PEEKS) },
    .syntax = "key [key ...]", .summary = "Counts the keys that exist." },
  { "touch", cmd_touch, -2, KGE_CMD_FAST_READ, KGE_ACL_KEYSPACE, { KGE_KEYS (1, -1, 1, KGE_PEEKS) },
    .syntax = "key [key ...]", .summary = "Marks keys as used, and counts those that exist." },
  { "type", cmd_type, 2, KGE_CMD_FAST_READ, KGE_ACL_KEYSPACE, { KGE_KEY (1, KGE_PEEKS) },
    .syntax = "key", .summary = "Names the type of a key's value." },
  { "rename", cmd_rename, 3, KGE_CMD_WRITE | KGE_CMD_BRIEF, KGE_ACL_KEYSPACE,
    { KGE_KEY (1, KGE_TAKES), KGE_KEY (2, KGE_OVERWRITES) },
    .syntax = "key newkey", .summary = "Renames a key, replacing any key of the new name." },
  { "renamenx", cmd_renamenx, 3, KGE_CMD_FAST_WRITE, KGE_ACL_KEYSPACE,
    { KGE_KEY (1, KGE_TAKES), KGE_KEY (2, KGE_USE_OW | KGE_USE_INSERT) },
    .syntax = "key newkey", .summary = "Renames a key unless the new name is taken." },
  { "move", cmd_move, 3, KGE_CMD_FAST_WRITE, KGE_ACL_KEYSPACE, { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key db", .summary = "Moves a key to another database, unless it is there already." },
  { "copy", cmd_copy, -3, KGE_CMD_GROW, KGE_ACL_KEYSPACE,
    { KGE_KEY (1, KGE_READS), KGE_KEY (2, KGE_OVERWRITES) },
    .syntax = "source destination [DB db] [REPLACE]",
    .summary = "Copies a key with its time to live." },
  { 0 }
};
/* clang-format on */
