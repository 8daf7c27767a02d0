/* Reading strings, and changing parts of them. */

#include "commands/arguments.h"
#include "commands/expire.h"
#include "commands/families.h"
#include "server/client.h"

static inline void
reply_string (KgeCall *call, const KgeKey *key)
{
  if (key->entry == NULL || key->entry->type != KGE_TYPE_STRING)
    kge_reply_null (call);
  else if (G_UNLIKELY (kge_entry_string (key->entry).length >= KGE_LEAST_LOAN))
    kge_loan_reply (call, kge_entry_string (key->entry));
  else
    kge_reply_bulk (call, kge_entry_string (key->entry));
}

static void
cmd_get (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING))
    reply_string (call, &key);
}

static void
cmd_mget (KgeCall *call)
{
  KgeKey key;

  kge_reply_array (call, call->argc - 1);
  for (int i = 1; i < call->argc && !kge_reply_overflowed (call); i++)
    {
      kge_keys_prefetch (call, i, 1, 1);
      kge_key_open_read (&key, call, call->argv[i], KGE_TYPE_ANY);
      reply_string (call, &key);
    }
}

/* For a command that both reads and writes. */
static gboolean
open_counting (KgeKey *key, KgeCall *call)
{
  if (!kge_key_open_write (key, call, call->argv[1], KGE_TYPE_STRING))
    return FALSE;
  kge_key_count_read (key);
  return TRUE;
}

static void
cmd_getdel (KgeCall *call)
{
  KgeKey key;

  if (!open_counting (&key, call))
    return;
  reply_string (call, &key);
  if (kge_key_delete (&key))
    KGE_PROPAGATE (call, KGE_LITERAL ("DEL"), key.name);
}

static gboolean
parse_getex (KgeCall *call, KgeTimeForm *form, int *time_index, gboolean *persists)
{
  for (int i = 2; i < call->argc; i++)
    {
      KgeTimeForm next;

      if (kge_argument_is (call, i, "persist") && *time_index == 0)
        *persists = TRUE;
      else if (i + 1 < call->argc && !*persists && kge_parse_time_form (call->argv[i], &next)
               && (*time_index == 0 || next == *form))
        {
          *form = next;
          *time_index = ++i;
        }
      else
        return kge_reply_syntax_error (call);
    }
  return TRUE;
}

static void
cmd_getex (KgeCall *call)
{
  KgeTimeForm form = KGE_TIME_SECONDS;
  gboolean persists = FALSE;
  int time_index = 0;
  gint64 deadline = 0;
  KgeKey key;

  if (!parse_getex (call, &form, &time_index, &persists) || !open_counting (&key, call)
      || (key.entry != NULL && time_index > 0
          && !kge_argument_deadline (call, time_index, form, 1, &deadline)))
    return;
  reply_string (call, &key);
  if (key.entry != NULL && time_index > 0)
    kge_call_expire (call, &key, deadline);
  else if (persists)
    kge_call_persist (call, &key);
}

static void
cmd_strlen (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING))
    kge_reply_integer (call, kge_key_string (&key).length);
}

static void
cmd_getrange (KgeCall *call)
{
  gint64 start, stop, length;
  gsize first, count;
  KgeKey key;

  if (!kge_argument_integer (call, 2, &start) || !kge_argument_integer (call, 3, &stop)
      || !kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;

  /* Unlike a list's, an end before the beginning stands for the first byte. */
  length = kge_key_string (&key).length;
  count = kge_clamp_range (start, MAX (stop, -length), length, &first);
  if (start < 0 && stop < 0 && start > stop)
    count = 0;
  kge_reply_bulk (call, KGE_SLICE (kge_key_string (&key).data + first, count));
}

static void
write_at (KgeCall *call, KgeKey *key, gsize offset, KgeSlice bytes)
{
  char *string = kge_key_grow_string (key, call, offset + bytes.length);

  if (string == NULL)
    return;
  kge_copy (string + offset, bytes.data, bytes.length);
  kge_key_changed (key, KGE_EVENT_STRING, call->command->name);
  kge_reply_integer (call, kge_key_string (key).length);
}

static void
cmd_append (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STRING))
    write_at (call, &key, kge_key_string (&key).length, call->argv[2]);
}

static void
cmd_setrange (KgeCall *call)
{
  gint64 offset;
  KgeKey key;

  if (!kge_argument_integer (call, 2, &offset))
    return;
  if (offset < 0)
    kge_reply_error (call, "ERR offset is out of range");
  else if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;
  else if (call->argv[3].length == 0)
    kge_reply_integer (call, kge_key_string (&key).length);
  else
    write_at (call, &key, offset, call->argv[3]);
}

/* clang-format off */
const KgeCommand kge_string_commands[] = {
  { "get", cmd_get, 2, KGE_CMD_FAST_READ, KGE_ACL_STRING, { KGE_KEY (1, KGE_READS) },
    .syntax = "key", .summary = "Gives a string." },
  { "mget", cmd_mget, -2, KGE_CMD_FAST_READ, KGE_ACL_STRING, { KGE_KEYS (1, -1, 1, KGE_READS) },
    .syntax = "key [key ...]", .summary = "Gives several strings, with null for any other key." },
  { "getdel", cmd_getdel, 2, KGE_CMD_FAST_WRITE, KGE_ACL_STRING, { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key", .summary = "Gives a string and deletes its key." },
  { "getex", cmd_getex, -2, KGE_CMD_FAST_WRITE, KGE_ACL_STRING, { KGE_KEY (1, KGE_MODIFIES) },
    .syntax = "key [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds|PERSIST]",
    .summary = "Gives a string and sets or clears its time to live." },
  { "strlen", cmd_strlen, 2, KGE_CMD_FAST_READ, KGE_ACL_STRING, { KGE_KEY (1, KGE_PEEKS) },
    .syntax = "key", .summary = "Gives a string's length in bytes." },
  { "getrange", cmd_getrange, 4, KGE_CMD_READONLY, KGE_ACL_STRING, { KGE_KEY (1, KGE_READS) },
    .syntax = "key start end", .summary = "Gives part of a string, both ends included." },
  { "substr", cmd_getrange, 4, KGE_CMD_READONLY, KGE_ACL_STRING, { KGE_KEY (1, KGE_READS) },
    .syntax = "key start end", .summary = "An older name of GETRANGE." },
  { "append", cmd_append, 3, KGE_CMD_FAST_GROW, KGE_ACL_STRING, { KGE_KEY (1, KGE_INSERTS) },
    .syntax = "key value", .summary = "Adds to the end of a string, creating it if need be." },
  { "setrange", cmd_setrange, 4, KGE_CMD_GROW, KGE_ACL_STRING, { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key offset value",
    .summary = "Overwrites part of a string, padding it with zero bytes if need be." },
  { 0 }
};
/* clang-format on */
