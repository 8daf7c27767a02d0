/* Commands on whole databases. */

#include "base/glob.h"
#include "commands/families.h"
#include "commands/scan.h"
#include "keyspace/key.h"
#include "server/blocking.h"
#include "server/client.h"
#include "server/server.h"

#define RANDOM_KEY_TRIES 100

static void
cmd_dbsize (KgeCall *call)
{
  kge_reply_integer (call, call->client->db->store->table.count);
}

static void
cmd_select (KgeCall *call)
{
  gint64 number;

  if (call->server->config->cluster_enabled && kge_parse_integer (call->argv[1], &number)
      && number != 0)
    kge_reply_error (call, "ERR SELECT is not allowed in cluster mode");
  else if (kge_argument_db (call, 1, &call->client->db))
    kge_reply_ok (call);
}

static void
cmd_swapdb (KgeCall *call)
{
  KgeServer *server = call->server;
  KgeDb *first, *second;
  gint64 number;

  if (server->config->cluster_enabled)
    kge_reply_error (call, "ERR SWAPDB is not allowed in cluster mode");
  else if (kge_argument_range (call, 1, G_MININT, G_MAXINT, "ERR invalid first DB index", &number)
           && kge_argument_range (call, 2, G_MININT, G_MAXINT, "ERR invalid second DB index",
                                  &number)
           && kge_argument_db (call, 1, &first) && kge_argument_db (call, 2, &second))
    {
      if (first != second)
        kge_db_exchange_store (server, second,
                               kge_db_exchange_store (server, first, second->store));
      server->changes++;
      kge_reply_ok (call);
    }
}

static void
flush (KgeCall *call, KgeDb *db)
{
  gboolean at_once = call->argc == 2 && kge_argument_is (call, 1, "sync");

  if (call->argc > 2 || (call->argc == 2 && !at_once && !kge_argument_is (call, 1, "async")))
    {
      kge_reply_syntax_error (call);
      return;
    }
  kge_db_flush (call->server, db, !at_once);
  call->server->changes++;
  kge_reply_ok (call);
}

static void
cmd_flushdb (KgeCall *call)
{
  flush (call, call->client->db);
}

static void
cmd_flushall (KgeCall *call)
{
  flush (call, NULL);
}

static void
cmd_randomkey (KgeCall *call)
{
  KgeDb *db = call->client->db;
  KgeEntry *entry;

  /* Where expired keys cannot be removed, all may be expired, and one of them has to do. */
  for (int tries = 0;
       (entry = kge_table_random (&db->store->table, kge_heap_random (call->heap))) != NULL
       && kge_entry_is_expired (call->server, entry) && tries < RANDOM_KEY_TRIES;)
    {
      gsize count = db->store->table.count;
      KgeKey key;

      kge_key_open (&key, call->server, db, kge_entry_key (entry),
                    KGE_OPEN_NO_TOUCH | KGE_OPEN_NO_COUNT);
      tries += db->store->table.count == count;
    }
  if (entry != NULL)
    kge_reply_bulk (call, kge_entry_key (entry));
  else
    kge_reply_null (call);
}

static void
list_key (void *item, void *user_data)
{
  const KgeEntry *entry = item;
  KgeScan *scan = user_data;

  if (!kge_scan_matches (scan, kge_entry_key (entry))
      || (scan->type.data != NULL && !kge_slice_is (scan->type, kge_type_name (entry->type)))
      || (entry->has_deadline && kge_entry_is_expired (scan->call->server, entry)))
    return;
  kge_reply_bulk (scan->call, kge_entry_key (entry));
  scan->replied++;
}

static void
cmd_keys (KgeCall *call)
{
  const KgeTable *table = &call->client->db->store->table;
  KgeScan scan = { call, .pattern = call->argv[1], .mark = kge_reply_mark (call) };
  KgeEntry *entry;

  if (!kge_argument_pattern (call, 1))
    return;
  if (kge_slice_equal (scan.pattern, KGE_LITERAL ("*")))
    scan.pattern.data = NULL;
  if (!kge_glob_is_literal (call->argv[1]))
    kge_table_foreach (table, list_key, &scan);
  else if ((entry = kge_table_find (table, kge_table_hash (table, scan.pattern), scan.pattern,
                                    kge_entry_key))
           != NULL)
    list_key (entry, &scan);
  kge_reply_array_at (call, scan.mark, scan.replied);
}

static void
cmd_scan (KgeCall *call)
{
  KgeScan scan;

  if (kge_scan_parse_cursor (&scan, call, 1) && kge_scan_parse_options (&scan, 2, KGE_SCAN_TYPE))
    kge_scan_finish (&scan, kge_table_scan (&call->client->db->store->table, scan.cursor,
                                            scan.count, list_key, &scan));
}

#define RISKY (KGE_ACL_KEYSPACE | KGE_ACL_DANGEROUS)

/* clang-format off */
const KgeCommand kge_database_commands[] = {
  { "dbsize", cmd_dbsize, 1, KGE_CMD_FAST_READ, KGE_ACL_KEYSPACE,
    .syntax = "", .summary = "Counts the keys of the database." },
  { "select", cmd_select, 2, KGE_CMD_ANY_TIME | KGE_CMD_FAST, KGE_ACL_CONNECTION,
    .syntax = "index", .summary = "Turns the connection to another database." },
  { "swapdb", cmd_swapdb, 3, KGE_CMD_FAST_WRITE, RISKY,
    .syntax = "index1 index2", .summary = "Exchanges the contents of two databases." },
  { "flushdb", cmd_flushdb, -1, KGE_CMD_WRITE, RISKY,
    .syntax = "[ASYNC|SYNC]", .summary = "Deletes every key of the database." },
  { "flushall", cmd_flushall, -1, KGE_CMD_WRITE, RISKY,
    .syntax = "[ASYNC|SYNC]", .summary = "Deletes every key of every database." },
  { "randomkey", cmd_randomkey, 1, KGE_CMD_READONLY, KGE_ACL_KEYSPACE,
    .syntax = "", .summary = "Names a key, drawn at random." },
  { "keys", cmd_keys, 2, KGE_CMD_READONLY, RISKY,
    .syntax = "pattern", .summary = "Lists all keys that match, holding up other clients meanwhile." },
  { "scan", cmd_scan, -2, KGE_CMD_READONLY, KGE_ACL_KEYSPACE,
    .syntax = "cursor [MATCH pattern] [COUNT count] [TYPE type]",
    .summary = "Lists the next few keys; start with cursor 0, and go on until it is 0 again." },
  { 0 }
};
/* clang-format on */
