#include "commands/dump.h"

#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/access.h"
#include "persist/payload.h"
#include "persist/rdb-skip.h"
#include "server/client.h"

typedef struct
{
  gboolean replace;
  gboolean is_absolute;
  gint64 idle_seconds; /* -1 if not given, as is the next. */
  gint64 frequency;
} RestoreOptions;

static void
cmd_dump (KgeCall *call)
{
  KgeBuffer payload = { .heap = call->heap };
  KgeKey key;

  kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ANY);
  if (key.entry == NULL)
    {
      kge_reply_null (call);
      return;
    }
  kge_buffer_borrow (&payload, &call->server->outputs);
  kge_payload_of_entry (call->server, key.entry, &payload);
  if (payload.failed)
    kge_reply_no_memory (call);
  else
    kge_reply_bulk (call, kge_buffer_slice (&payload));
  kge_buffer_return (&payload, &call->server->outputs);
}

static gboolean
parse_bounded (KgeCall *call, int index, gint64 most, const char *error, gint64 *value)
{
  return kge_argument_integer (call, index, value)
         && kge_argument_range (call, index, 0, most, error, value);
}

static gboolean
parse_restore_options (KgeCall *call, RestoreOptions *options)
{
  gboolean is_valid = TRUE;

  *options = (RestoreOptions){ .idle_seconds = -1, .frequency = -1 };
  for (int i = 4; is_valid && i < call->argc; i++)
    {
      gboolean has_value = i + 1 < call->argc;

      if (kge_argument_is (call, i, "replace"))
        options->replace = TRUE;
      else if (kge_argument_is (call, i, "absttl"))
        options->is_absolute = TRUE;
      else if (kge_argument_is (call, i, "idletime") && has_value && options->frequency < 0)
        is_valid = parse_bounded (call, ++i, G_MAXINT64, "ERR Invalid IDLETIME value, must be >= 0",
                                  &options->idle_seconds);
      else if (kge_argument_is (call, i, "freq") && has_value && options->idle_seconds < 0)
        is_valid = parse_bounded (call, ++i, 255, "ERR Invalid FREQ value, must be >= 0 and <= 255",
                                  &options->frequency);
      else
        is_valid = kge_reply_syntax_error (call);
    }
  return is_valid;
}

static gboolean
parse_deadline (KgeCall *call, const RestoreOptions *options, gint64 *deadline)
{
  gint64 start = options->is_absolute ? 0 : call->server->now;
  gint64 time;

  if (!parse_bounded (call, 2, G_MAXINT64, "ERR Invalid TTL value, must be >= 0", &time))
    return FALSE;
  if (time > KGE_NEVER - start)
    return kge_reply_error (call, "ERR invalid expire time in 'restore' command");
  *deadline = time == 0 ? KGE_NEVER : start + time;
  return TRUE;
}

static gboolean
read_payload (KgeCall *call, KgeRdbReader *reader)
{
  const char *unsupported;
  guint type;

  if (!kge_payload_open (&reader->input, call->argv[3]))
    return kge_reply_error (call, "ERR " KGE_PAYLOAD_ERROR);
  type = kge_rdb_read_byte (&reader->input);
  unsupported = kge_rdb_describe_unsupported (&reader->input, type);
  if (unsupported != NULL)
    return kge_reply_error (call, "ERR Bad data format: Keyglass cannot hold %s", unsupported);
  if (kge_rdb_read_value (reader, type))
    return TRUE;
  return g_error_matches (reader->input.error, KGE_ERROR, KGE_ERROR_IO)
             ? kge_reply_no_memory (call)
             : kge_reply_error (call, "ERR Bad data format");
}

static void
restore_access (KgeServer *server, KgeEntry *entry, const RestoreOptions *options)
{
  gboolean counts = kge_config_counts_accesses (server->config);

  if (counts && options->frequency >= 0)
    entry->access = kge_access_with_frequency (server, options->frequency);
  else if (!counts && options->idle_seconds >= 0)
    entry->access = kge_access_second (server) - MIN (options->idle_seconds, KGE_ACCESS_MASK / 2);
}

static void
propagate_payload (KgeCall *call, const KgeKey *key, KgeSlice payload)
{
  gint64 deadline = kge_key_deadline (key);

  KGE_PROPAGATE (call, KGE_LITERAL ("RESTORE"), key->name,
                 KGE_INTEGER_TEXT (deadline == KGE_NEVER ? 0 : deadline), payload,
                 KGE_LITERAL ("REPLACE"), KGE_LITERAL ("ABSTTL"));
}

void
kge_call_propagate_key (KgeCall *call, KgeSlice name)
{
  g_auto (KgeBuffer) payload = { 0 };
  KgeKey key;

  if (!kge_call_is_propagating (call))
    return;
  kge_key_open (&key, call->server, call->client->db, name, KGE_OPEN_NO_TOUCH | KGE_OPEN_NO_COUNT);
  if (key.entry == NULL)
    {
      KGE_PROPAGATE (call, KGE_LITERAL ("DEL"), name);
      return;
    }
  kge_payload_of_entry (call->server, key.entry, &payload);
  if (!payload.failed)
    propagate_payload (call, &key, kge_buffer_slice (&payload));
}

static void
cmd_restore (KgeCall *call)
{
  g_auto (KgeRdbReader) reader = { .server = call->server };
  RestoreOptions options;
  gint64 deadline = 0;
  KgeKey key;

  if (!parse_restore_options (call, &options))
    return;
  kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_ANY);
  if (key.entry != NULL && !options.replace)
    {
      kge_reply_error (call, "BUSYKEY Target key name already exists.");
      return;
    }
  if (!parse_deadline (call, &options, &deadline) || !read_payload (call, &reader))
    return;

  kge_reply_ok (call);
  if (kge_deadline_has_passed (call->server, deadline))
    {
      if (kge_key_delete (&key))
        KGE_PROPAGATE (call, KGE_LITERAL ("DEL"), key.name);
      return;
    }
  kge_rdb_store_value (&reader, &key, deadline);
  restore_access (call->server, key.entry, &options);
  kge_key_changed (&key, KGE_EVENT_GENERIC, "restore");
  if (reader.input.version > KGE_RDB_PORTABLE_VERSION)
    kge_call_propagate_key (call, key.name);
  if (!call->propagated)
    propagate_payload (call, &key, call->argv[3]);
}

const KgeCommand kge_dump_commands[] = {
  { "dump",
    cmd_dump,
    2,
    KGE_CMD_READONLY,
    KGE_ACL_KEYSPACE,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key",
    .summary = "Returns a key's value in the form that RESTORE takes." },
  { "restore",
    cmd_restore,
    -4,
    KGE_CMD_GROW,
    KGE_ACL_KEYSPACE | KGE_ACL_DANGEROUS,
    { KGE_KEY (1, KGE_OVERWRITES) },
    .syntax = "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]",
    .summary = "Creates a key from what DUMP returned." },
  { "restore-asking",
    cmd_restore,
    -4,
    KGE_CMD_GROW,
    KGE_ACL_KEYSPACE | KGE_ACL_DANGEROUS,
    { KGE_KEY (1, KGE_OVERWRITES) },
    .syntax = "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]",
    .summary = "RESTORE, as MIGRATE on a cluster's node sends it." },
  { 0 },
};
