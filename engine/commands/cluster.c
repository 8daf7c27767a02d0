/* CLUSTER, for one shard that owns every slot. */

#include "server/cluster.h"

#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/key.h"
#include "net/link.h"
#include "server/client.h"
#include "server/info.h"

#define BUS_PORT_OFFSET 10000

typedef struct
{
  KgeCall *call;
  gint64 slot;
  gint64 wanted; /* Names still to reply. */
  gsize count;
} Census;

static gboolean
is_enabled (KgeCall *call)
{
  return call->server->config->cluster_enabled
         || kge_reply_error (call, "ERR This instance has cluster support disabled");
}

/* The address that the client has already reached is one that it can reach again. */
static KgeEndpoint
own_endpoint (const KgeCall *call)
{
  const KgeConfig *config = call->server->config;
  const KgeClient *client = call->server->current;
  KgeEndpoint endpoint = { 0 };

  if (client != NULL && client->link != NULL)
    endpoint = kge_socket_local_endpoint (client->link->socket);
  if (config->cluster_announce_ip[0] != '\0' || endpoint.host[0] == '\0')
    g_strlcpy (endpoint.host,
               config->cluster_announce_ip[0] != '\0' ? config->cluster_announce_ip : "127.0.0.1",
               sizeof endpoint.host);
  endpoint.port =
      config->cluster_announce_port > 0 ? config->cluster_announce_port : call->server->port;
  return endpoint;
}

static void
cmd_info (KgeCall *call)
{
  if (is_enabled (call))
    kge_reply_verbatim (call, KGE_LITERAL ("cluster_state:ok\r\n"
                                           "cluster_slots_assigned:16384\r\n"
                                           "cluster_slots_ok:16384\r\n"
                                           "cluster_slots_pfail:0\r\n"
                                           "cluster_slots_fail:0\r\n"
                                           "cluster_known_nodes:1\r\n"
                                           "cluster_size:1\r\n"
                                           "cluster_current_epoch:1\r\n"
                                           "cluster_my_epoch:1\r\n"
                                           "cluster_stats_messages_sent:0\r\n"
                                           "cluster_stats_messages_received:0\r\n"));
}

static void
cmd_myid (KgeCall *call)
{
  if (is_enabled (call))
    kge_reply_text (call, call->server->run_id);
}

static void
cmd_nodes (KgeCall *call)
{
  KgeEndpoint endpoint = own_endpoint (call);
  g_autofree char *line = g_strdup_printf ("%s %s:%u@%u myself,master - 0 0 1 connected 0-%d\n",
                                           call->server->run_id, endpoint.host, endpoint.port,
                                           endpoint.port + BUS_PORT_OFFSET, KGE_SLOT_COUNT - 1);

  if (is_enabled (call))
    kge_reply_verbatim (call, kge_slice_of (line));
}

static void
cmd_slots (KgeCall *call)
{
  KgeEndpoint endpoint = own_endpoint (call);

  if (!is_enabled (call))
    return;
  kge_reply_array (call, 1);
  kge_reply_array (call, 3);
  kge_reply_integer (call, 0);
  kge_reply_integer (call, KGE_SLOT_COUNT - 1);
  kge_reply_array (call, 4);
  kge_reply_text (call, endpoint.host);
  kge_reply_integer (call, endpoint.port);
  kge_reply_text (call, call->server->run_id);
  kge_reply_map (call, 0);
}

static void
cmd_shards (KgeCall *call)
{
  KgeEndpoint endpoint = own_endpoint (call);

  if (!is_enabled (call))
    return;
  kge_reply_array (call, 1);
  kge_reply_map (call, 2);
  kge_reply_text (call, "slots");
  kge_reply_array (call, 2);
  kge_reply_integer (call, 0);
  kge_reply_integer (call, KGE_SLOT_COUNT - 1);
  kge_reply_text (call, "nodes");
  kge_reply_array (call, 1);
  kge_reply_map (call, 7);
  kge_reply_text_field (call, "id", call->server->run_id);
  kge_reply_integer_field (call, "port", endpoint.port);
  kge_reply_text_field (call, "ip", endpoint.host);
  kge_reply_text_field (call, "endpoint", endpoint.host);
  kge_reply_text_field (call, "role", "master");
  kge_reply_integer_field (call, "replication-offset", 0);
  kge_reply_text_field (call, "health", "online");
}

static void
cmd_keyslot (KgeCall *call)
{
  if (is_enabled (call))
    kge_reply_integer (call, kge_key_slot (call->argv[2]));
}

static void
count_key (void *entry, void *user_data)
{
  Census *census = user_data;

  if (kge_key_slot (kge_entry_key (entry)) != census->slot
      || kge_entry_is_expired (census->call->server, entry))
    return;
  if ((gint64) census->count++ < census->wanted)
    kge_reply_bulk (census->call, kge_entry_key (entry));
}

/* Keys are not indexed by slot, so this reads them all. */
static void
cmd_keys_in_slot (KgeCall *call)
{
  gboolean lists = call->argc == 4;
  const char *error = lists ? "ERR Invalid slot or number of keys" : "ERR Invalid slot";
  gsize mark = kge_reply_mark (call);
  Census census = { call };

  if (!is_enabled (call)
      || !kge_argument_range (call, 2, 0, KGE_SLOT_COUNT - 1, error, &census.slot)
      || (lists && !kge_argument_range (call, 3, 0, G_MAXINT64, error, &census.wanted)))
    return;
  kge_table_foreach (&call->client->db->store->table, count_key, &census);
  if (lists)
    kge_reply_array_at (call, mark, MIN (census.count, (gsize) census.wanted));
  else
    kge_reply_integer (call, census.count);
}

static void
cmd_no_peers (KgeCall *call)
{
  if (is_enabled (call))
    kge_reply_array (call, 0);
}

static void
cmd_refuse (KgeCall *call)
{
  if (is_enabled (call))
    kge_reply_error (call, "ERR this server is Keyglass, whose cluster is one node that owns every "
                           "slot and cannot be changed");
}

static void
cmd_read_mode (KgeCall *call)
{
  if (!is_enabled (call))
    return;
  if (g_str_equal (call->command->name, "readonly"))
    call->client->flags |= KGE_CLIENT_READONLY;
  else if (g_str_equal (call->command->name, "readwrite"))
    call->client->flags &= ~KGE_CLIENT_READONLY;
  kge_reply_ok (call);
}

#define REFUSED(name)                                                                              \
  {                                                                                                \
    name, cmd_refuse, -2, KGE_CMD_ADMIN | KGE_CMD_STALE | KGE_CMD_NO_SCRIPT,                       \
        .syntax = "", .summary = "Is refused: there is one node."                                  \
  }

/* clang-format off */
static const KgeCommand subcommands[] = {
  { "countkeysinslot", cmd_keys_in_slot, 3, KGE_CMD_STALE,
    .syntax = "slot", .summary = "Counts the keys of a slot." },
  { "getkeysinslot", cmd_keys_in_slot, 4, KGE_CMD_STALE,
    .syntax = "slot count", .summary = "Lists keys of a slot." },
  { "info", cmd_info, 2, KGE_CMD_STALE, .syntax = "", .summary = "Gives the cluster's state." },
  { "keyslot", cmd_keyslot, 3, KGE_CMD_STALE, .syntax = "key", .summary = "Gives a key's slot." },
  { "links", cmd_no_peers, 2, KGE_CMD_STALE,
    .syntax = "", .summary = "Lists the links to other nodes." },
  { "myid", cmd_myid, 2, KGE_CMD_STALE, .syntax = "", .summary = "Gives the node's id." },
  { "myshardid", cmd_myid, 2, KGE_CMD_STALE, .syntax = "", .summary = "Gives the shard's id." },
  { "nodes", cmd_nodes, 2, KGE_CMD_STALE, .syntax = "", .summary = "Gives a line for each node." },
  { "replicas", cmd_no_peers, 3, KGE_CMD_ADMIN | KGE_CMD_STALE,
    .syntax = "node-id", .summary = "Lists a node's replicas." },
  { "slaves", cmd_no_peers, 3, KGE_CMD_ADMIN | KGE_CMD_STALE,
    .syntax = "node-id", .summary = "An older name of CLUSTER REPLICAS." },
  { "shards", cmd_shards, 2, KGE_CMD_ANY_TIME,
    .syntax = "", .summary = "Lists the shards with their slots and nodes." },
  { "slots", cmd_slots, 2, KGE_CMD_ANY_TIME,
    .syntax = "", .summary = "Lists the ranges of slots with their nodes." },
  REFUSED ("addslots"), REFUSED ("addslotsrange"), REFUSED ("bumpepoch"),
  REFUSED ("count-failure-reports"), REFUSED ("delslots"), REFUSED ("delslotsrange"),
  REFUSED ("failover"), REFUSED ("flushslots"), REFUSED ("forget"), REFUSED ("meet"),
  REFUSED ("replicate"), REFUSED ("reset"), REFUSED ("saveconfig"), REFUSED ("set-config-epoch"),
  REFUSED ("setslot"),
  { 0 }
};

const KgeCommand kge_cluster_commands[] = {
  { "cluster", NULL, -2, .subcommands = subcommands,
    .syntax = "subcommand [argument ...]", .summary = "Describes the cluster." },
  { "asking", cmd_read_mode, 1, KGE_CMD_FAST, KGE_ACL_CONNECTION,
    .syntax = "", .summary = "Says that the next command follows an ASK redirection." },
  { "readonly", cmd_read_mode, 1, KGE_CMD_ANY_TIME | KGE_CMD_FAST, KGE_ACL_CONNECTION,
    .syntax = "", .summary = "Lets the connection read from a cluster's replica." },
  { "readwrite", cmd_read_mode, 1, KGE_CMD_ANY_TIME | KGE_CMD_FAST, KGE_ACL_CONNECTION,
    .syntax = "", .summary = "Undoes READONLY." },
  { 0 }
};
/* clang-format on */
