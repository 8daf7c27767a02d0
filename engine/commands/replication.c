#include "commands/arguments.h"
#include "commands/families.h"
#include "replication/failover.h"
#include "replication/replica.h"
#include "replication/report.h"
#include "replication/state.h"
#include "replication/upstream.h"
#include "replication/wait.h"

#define MAX_HOST_LENGTH 255
#define FIRST_VALKEY_WITH_DEADLINES 9

/* INFO repeats it, in lines that other programs parse. */
static char *
read_host (KgeCall *call, int index)
{
  KgeSlice host = call->argv[index];
  gboolean is_valid = host.length > 0 && host.length <= MAX_HOST_LENGTH;

  for (gsize i = 0; i < host.length && is_valid; i++)
    is_valid = g_ascii_isalnum (host.data[i]) || memchr (".:-_%", host.data[i], 5) != NULL;
  if (is_valid)
    return g_strndup (host.data, host.length);
  kge_reply_error (call, "ERR Invalid host name");
  return NULL;
}

static void
cmd_replicaof (KgeCall *call)
{
  KgeServer *server = call->server;
  const KgeUpstream *upstream = server->replication->upstream;
  gboolean is_none = kge_argument_is (call, 1, "no") && kge_argument_is (call, 2, "one");
  g_autoptr (GError) error = NULL;
  g_autofree char *host = NULL;
  gint64 port = 0;

  if (server->config->cluster_enabled)
    kge_reply_error (call, "ERR REPLICAOF not allowed in cluster mode.");
  else if (server->replication->failover != NULL)
    kge_reply_error (call, "ERR REPLICAOF not allowed while failing over.");
  else if (call->client->flags & (KGE_CLIENT_REPLICA | KGE_CLIENT_PRIMARY))
    kge_reply_error (call, "ERR Command is not valid when client is a replica.");
  else if (!is_none
           && (!kge_argument_range (call, 2, 0, G_MAXUINT16, "ERR Invalid master port", &port)
               || (host = read_host (call, 1)) == NULL))
    return;
  else if (host != NULL && upstream != NULL && kge_upstream_is_at (upstream, host, port))
    kge_reply_status (call, "OK Already connected to specified master");
  else if (!kge_replication_follow (server, host, port, &error))
    kge_reply_error (call, "ERR %s", error->message);
  else
    kge_reply_ok (call);
}

/* A replica that is asked with FAILOVER becomes the primary of the server that asks. */
static gboolean
take_over (KgeCall *call)
{
  KgeServer *server = call->server;

  if (call->argc < 4 || !kge_argument_is (call, 3, "failover"))
    return TRUE;
  if (!server->is_replica)
    return kge_reply_error (call, "ERR PSYNC FAILOVER can't be sent to a master.");
  if (!kge_argument_is (call, 1, server->replication->id))
    return kge_reply_error (call, "ERR PSYNC FAILOVER replid must match my replid.");
  return kge_replication_follow (server, NULL, 0, NULL);
}

static gboolean
can_serve_replica (KgeCall *call)
{
  KgeServer *server = call->server;

  if (call->client->flags
      & (KGE_CLIENT_REPLICA | KGE_CLIENT_REPLAY | KGE_CLIENT_MONITOR | KGE_CLIENT_SUBSCRIBED))
    return kge_reply_error (call, "ERR This connection cannot become a replica");
  if (!take_over (call))
    return FALSE;
  if (server->replication->failover != NULL)
    return kge_reply_error (call, "NOMASTERLINK Can't SYNC while failing over");
  return !server->is_stale
         || kge_reply_error (call, "NOMASTERLINK Can't SYNC while not connected with my master");
}

static void
cmd_sync (KgeCall *call)
{
  if (!can_serve_replica (call))
    return;
  kge_replica_of (call->client)->is_old = TRUE;
  kge_replica_restart (kge_replica_of (call->client));
}

static void
cmd_psync (KgeCall *call)
{
  KgeReplication *replication = call->server->replication;
  gint64 next;

  if (!kge_argument_integer (call, 2, &next) || !can_serve_replica (call))
    return;
  kge_replication_flush (call->server);
  if (kge_history_holds (replication, call->argv[1], next))
    kge_replica_resume (kge_replica_of (call->client), next);
  else
    {
      call->server->stats.refused_partial_syncs += !kge_argument_is (call, 1, "?");
      kge_replica_restart (kge_replica_of (call->client));
    }
}

/* Redis 8 is known by a capability that came with it. */
static void
note_capability (KgeReplica *replica, KgeSlice name)
{
  if (kge_slice_is (name, "psync2"))
    replica->knows_renaming = TRUE;
  else if (kge_slice_is (name, "rdb-channel-repl") && replica->format == KGE_RDB_PORTABLE)
    replica->format = KGE_RDB_REDIS;
}

/* Only Valkey, and Keyglass, announce a version. */
static void
note_version (KgeReplica *replica, KgeSlice version)
{
  g_autofree char *text = g_strndup (version.data, version.length);

  if (g_ascii_strtoull (text, NULL, 10) >= FIRST_VALKEY_WITH_DEADLINES)
    replica->format = KGE_RDB_VALKEY;
}

static gboolean
set_replica_option (KgeCall *call, KgeReplica *replica, int index)
{
  gint64 number = 0;
  char *host;

  if (kge_argument_is (call, index, "capa"))
    note_capability (replica, call->argv[index + 1]);
  else if (kge_argument_is (call, index, "version"))
    note_version (replica, call->argv[index + 1]);
  else if (kge_argument_is (call, index, "listening-port"))
    {
      if (kge_argument_range (call, index + 1, 0, G_MAXUINT16, NULL, &number))
        replica->port = number;
    }
  else if (kge_argument_is (call, index, "rdb-only"))
    {
      if (kge_argument_range (call, index + 1, 0, 1, NULL, &number))
        replica->wants_snapshot_only = number;
    }
  else if (!kge_argument_is (call, index, "ip-address"))
    kge_reply_error (call, "ERR Unrecognized REPLCONF option: %.*s", KGE_PRINT (call->argv[index]));
  else if ((host = read_host (call, index + 1)) != NULL)
    {
      g_free (replica->host);
      replica->host = host;
    }
  return !call->failed;
}

static void
note_acknowledgement (KgeCall *call)
{
  gint64 offset;
  gint64 synced = -1;

  if (!(call->client->flags & KGE_CLIENT_REPLICA) || call->client->peer == NULL
      || !kge_parse_integer (call->argv[2], &offset))
    return;
  if (call->argc >= 5 && kge_argument_is (call, 3, "fack"))
    kge_parse_integer (call->argv[4], &synced);
  kge_replica_acknowledge (call->client->peer, offset, synced);
}

/* Neither ACK nor GETACK has a reply. */
static void
cmd_replconf (KgeCall *call)
{
  KgeUpstream *upstream = call->server->replication->upstream;

  if (call->argc % 2 == 0)
    kge_reply_syntax_error (call);
  else if (call->argc > 1 && kge_argument_is (call, 1, "ack"))
    note_acknowledgement (call);
  else if (call->argc > 1 && kge_argument_is (call, 1, "getack"))
    {
      if (upstream != NULL && upstream->client != NULL)
        kge_follower_acknowledge (upstream);
    }
  else if (!(call->client->flags & (KGE_CLIENT_REPLAY | KGE_CLIENT_REPLICA)))
    {
      for (int i = 1; i < call->argc; i += 2)
        if (!set_replica_option (call, kge_replica_of (call->client), i))
          return;
      kge_reply_ok (call);
    }
}

static void
cmd_wait (KgeCall *call)
{
  gint64 replicas;
  gint64 deadline;

  if (call->server->is_replica)
    kge_reply_error (call, "ERR WAIT cannot be used with replica instances.");
  else if (kge_argument_integer (call, 1, &replicas)
           && kge_argument_timeout (call, 2, KGE_TIME_MILLISECONDS, &deadline))
    kge_wait_for_replicas (call, replicas, deadline);
}

static void
cmd_waitaof (KgeCall *call)
{
  gint64 local;
  gint64 replicas;
  gint64 deadline;

  if (!kge_argument_range (call, 1, 0, 1, NULL, &local) || !kge_argument_count (call, 2, &replicas)
      || !kge_argument_timeout (call, 3, KGE_TIME_MILLISECONDS, &deadline))
    return;
  if (call->server->is_replica)
    kge_reply_error (call, "ERR WAITAOF cannot be used with replica instances.");
  else if (local && !call->server->config->appendonly)
    kge_reply_error (call, KGE_NO_AOF_ERROR);
  else
    kge_wait_for_sync (call, local, replicas, deadline);
}

typedef struct
{
  char *host;
  gint64 port;
  gint64 timeout;
  gboolean force;
} FailoverOptions;

static gboolean
parse_failover_options (KgeCall *call, FailoverOptions *options)
{
  for (int i = 1; i < call->argc && !call->failed; i++)
    if (kge_argument_is (call, i, "timeout") && i + 1 < call->argc && options->timeout == 0)
      kge_argument_range (call, ++i, 1, G_MAXINT64 / 2,
                          "ERR FAILOVER timeout must be greater than 0", &options->timeout);
    else if (kge_argument_is (call, i, "to") && i + 2 < call->argc && options->host == NULL)
      {
        if (kge_argument_range (call, i + 2, 0, G_MAXUINT16, NULL, &options->port))
          options->host = read_host (call, i + 1);
        i += 2;
      }
    else if (kge_argument_is (call, i, "force") && !options->force)
      options->force = TRUE;
    else
      kge_reply_syntax_error (call);
  return !call->failed;
}

static const char *
check_failover (KgeServer *server, const FailoverOptions *options)
{
  const KgeReplica *target;

  if (server->replication->failover != NULL)
    return "FAILOVER already in progress.";
  if (server->is_replica)
    return "FAILOVER is not valid when server is a replica.";
  if (server->replication->replicas->len == 0)
    return "FAILOVER requires connected replicas.";
  if (options->force && (options->timeout == 0 || options->host == NULL))
    return "FAILOVER with force option requires both a timeout and target HOST and IP.";
  if (options->host == NULL)
    return NULL;
  if ((target = kge_failover_find_replica (server, options->host, options->port)) == NULL)
    return "FAILOVER target HOST and PORT is not a replica.";
  return target->state != KGE_REPLICA_ONLINE ? "FAILOVER target replica is not online." : NULL;
}

static void
abort_failover (KgeCall *call)
{
  if (call->server->replication->failover == NULL)
    {
      kge_reply_error (call, "ERR No failover in progress.");
      return;
    }
  kge_failover_abort (call->server, "a client asked for that");
  kge_reply_ok (call);
}

static void
cmd_failover (KgeCall *call)
{
  KgeServer *server = call->server;
  FailoverOptions options = { 0 };

  if (server->config->cluster_enabled)
    kge_reply_error (call, "ERR FAILOVER not allowed in cluster mode.");
  else if (call->argc == 2 && kge_argument_is (call, 1, "abort"))
    abort_failover (call);
  else if (parse_failover_options (call, &options))
    {
      const char *refusal = check_failover (server, &options);

      if (refusal != NULL)
        kge_reply_error (call, "ERR %s", refusal);
      else
        {
          kge_failover_begin (server, options.host, options.port,
                              options.timeout > 0 ? server->now + options.timeout : KGE_NEVER,
                              options.force);
          kge_reply_ok (call);
        }
    }
  g_free (options.host);
}

#define STEERS (KGE_CMD_ADMIN | KGE_CMD_NO_SCRIPT | KGE_CMD_STALE)
#define SYNCS (KGE_CMD_ADMIN | KGE_CMD_NO_SCRIPT | KGE_CMD_NO_MULTI)

/* clang-format off */
const KgeCommand kge_replication_commands[] = {
  { "failover", cmd_failover, -1, STEERS,
    .syntax = "[TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]",
    .summary = "Swaps roles with a replica, losing no write." },
  { "psync", cmd_psync, -3, SYNCS,
    .syntax = "id offset", .summary = "Makes this connection a replica's, continuing if it can." },
  { "replconf", cmd_replconf, -1, KGE_CMD_OPERATOR | KGE_CMD_ALLOW_BUSY,
    .syntax = "[option value ...]", .summary = "Carries a replica's details and acknowledgements." },
  { "replicaof", cmd_replicaof, 3, STEERS,
    .syntax = "host port|NO ONE", .summary = "Follows a primary, taking its data, or stops." },
  { "role", kge_replication_reply_role, 1, KGE_CMD_NO_SCRIPT | KGE_CMD_ANY_TIME | KGE_CMD_FAST,
    KGE_ACL_ADMIN | KGE_ACL_DANGEROUS,
    .syntax = "", .summary = "Tells whether this server is a primary or a replica." },
  { "slaveof", cmd_replicaof, 3, STEERS,
    .syntax = "host port|NO ONE", .summary = "The older name of REPLICAOF." },
  { "sync", cmd_sync, 1, SYNCS,
    .syntax = "", .summary = "Makes this connection a replica's, starting with all data." },
  { "wait", cmd_wait, 3, 0, KGE_ACL_CONNECTION,
    .syntax = "replicas timeout", .summary = "Waits until replicas have the writes so far." },
  { "waitaof", cmd_waitaof, 4, KGE_CMD_NO_SCRIPT, KGE_ACL_CONNECTION,
    .syntax = "local replicas timeout", .summary = "Waits until the writes so far are on disk." },
  { 0 }
};
/* clang-format on */
