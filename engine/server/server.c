/* An instance's modules, from start to stop. */

#include "server/server.h"

#include "keyspace/collector.h"
#include "keyspace/eviction.h"
#include "keyspace/sweep.h"
#include "net/listeners.h"
#include "persist/persistence.h"
#include "replication/replication.h"
#include "script/scripting.h"
#include "server/acl.h"
#include "server/admission.h"
#include "server/blocking.h"
#include "server/diagnostics.h"
#include "server/directives.h"
#include "server/fault.h"
#include "server/history.h"
#include "server/loop.h"
#include "server/pubsub.h"
#include "server/text-file.h"
#include "server/tracking.h"

/* clang-format off */
G_DEFINE_QUARK (kge-error-quark, kge_error)
/* clang-format on */

typedef struct
{
  gboolean (*start) (KgeServer *server, GError **error);
  void (*stop) (KgeServer *server); /* Also after a start that failed. */
  gint64 (*tick) (KgeServer *server);
} Module;

static gboolean
start_scripting (KgeServer *server, GError **error)
{
  kge_scripting_start (server);
  return TRUE;
}

/* They start in this order and stop in the reverse; listed clients are freed before any stops. */
static const Module modules[] = {
  { kge_collector_start, kge_collector_stop, kge_collector_tick },
  { kge_databases_start, kge_databases_stop },
  { kge_diagnostics_start, kge_diagnostics_stop },
  { kge_acl_start, kge_acl_stop },
  { kge_pubsub_start, kge_pubsub_stop },
  { kge_tracking_start, kge_tracking_stop, kge_tracking_tick },
  { kge_blocking_start, kge_blocking_stop, kge_blocking_tick },
  { start_scripting, kge_scripting_stop },
  { kge_persistence_start, kge_persistence_stop, kge_persistence_tick },
  { kge_replication_start, kge_replication_stop, kge_replication_tick },
  { kge_changes_apply, kge_changes_stop },
  { NULL, kge_fault_stop, kge_fault_tick },
  { kge_admission_apply, NULL, kge_admission_tick },
  { .tick = kge_sweep_tick },
  { kge_eviction_start, kge_eviction_stop, kge_eviction_tick },
  { .tick = kge_clients_tick },
  { .tick = kge_listeners_tick },
};

gint64
kge_server_read_clock (KgeServer *server)
{
  const KgeEnvironment *environment = &server->environment;
  gint64 microseconds =
      environment->now != NULL ? environment->now (environment->clock) : g_get_real_time ();

  server->now = microseconds / 1000;
  return microseconds;
}

void
kge_log (KgeServer *server, KgeLogLevel level, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  if (server->observer.log == NULL || level < server->config->loglevel)
    return;
  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  server->observer.log (level, message, server->observer.user_data);
}

static gboolean
rename_commands (KgeServer *server, GError **error)
{
  for (guint i = 0; i < server->config->renames->len; i++)
    {
      char **names = server->config->renames->pdata[i];

      if (!kge_registry_rename (server->registry, names[0], names[1]))
        {
          g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG,
                       "rename-command %s: there is no such command, or its new name is taken",
                       names[0]);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
start_modules (KgeServer *server, GError **error)
{
  while (server->started_modules < G_N_ELEMENTS (modules))
    {
      const Module *module = &modules[server->started_modules++];

      if (module->start != NULL && !module->start (server, error))
        return FALSE;
    }
  return TRUE;
}

static guint64
draw_seed (const KgeEnvironment *environment)
{
  guint64 seed = environment->seed;

  if (seed == 0 && uv_random (NULL, NULL, &seed, sizeof seed, 0, NULL) < 0)
    g_error ("The system has no source of randomness");
  return seed;
}

KgeServer *
kge_server_new (KgeConfig *config,
                const KgeObserver *observer,
                const KgeEnvironment *environment,
                gboolean listen,
                GError **error)
{
  KgeServer *server = g_new0 (KgeServer, 1);
  g_autofree char *ignored = kge_config_list_ignored (config);

  server->config = config;
  server->observer = observer != NULL ? *observer : (KgeObserver){ 0 };
  server->environment = environment != NULL ? *environment : (KgeEnvironment){ 0 };
  server->heap = kge_heap_new (draw_seed (&server->environment));
  server->registry = kge_registry_new ();
  server->aof_feed.selected_db = server->replica_feed.selected_db = -1;
  server->pending_clients = g_ptr_array_new ();
  server->monitors = g_ptr_array_new ();
  server->clients_by_id = g_hash_table_new (g_int64_hash, g_int64_equal);
  server->error_counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  server->started_at = kge_server_read_clock (server) / 1000;
  server->system_memory = uv_get_total_memory ();
  kge_random_hex (kge_heap_random (server->heap), server->run_id, KGE_ID_LENGTH);

  /* Redis has only one database in a cluster, and clients rely on that. */
  if (config->cluster_enabled)
    kge_config_set (config, "databases", "1", NULL);
  if (ignored != NULL)
    kge_log (server, KGE_LOG_NOTICE, "These settings have no effect here: %s", ignored);

  /* A busy port is found out before any file is touched. */
  if (kge_loop_start (server, error) && rename_commands (server, error)
      && (!listen || kge_listeners_start (server, error)) && start_modules (server, error))
    return server;
  kge_error_make_valid (error);
  kge_server_destroy (server);
  return NULL;
}

void
kge_server_close (KgeServer *server)
{
  server->stopping = TRUE;
  kge_listeners_stop (server);
  while (server->clients.head != NULL)
    kge_client_free (server->clients.head->data);
  while (server->started_modules > 0)
    if (modules[--server->started_modules].stop != NULL)
      modules[server->started_modules].stop (server);
  kge_loop_stop (server);

  kge_buffer_pool_clear (&server->outputs);
  kge_buffer_pool_clear (&server->inputs);
  kge_buffer_clear (&server->aof_feed.buffer);
  kge_buffer_clear (&server->replica_feed.buffer);
  g_hash_table_unref (server->error_counts);
  g_hash_table_unref (server->clients_by_id);
  g_ptr_array_unref (server->monitors);
  g_ptr_array_unref (server->pending_clients);
  kge_registry_free (server->registry);
  kge_heap_destroy (server->heap);
  kge_config_free (server->config);
}

void
kge_server_destroy (KgeServer *server)
{
  kge_server_close (server);
  g_free (server);
}

void
kge_server_commit (KgeServer *server)
{
  kge_persistence_flush (server);
  kge_replication_flush (server);
}

void
kge_server_settle (KgeServer *server)
{
  kge_server_read_clock (server);
  if ((kge_loop_take_wake (server) || server->now >= server->wake_at) && !server->stopping)
    {
      server->wake_at = KGE_NEVER;
      for (gsize i = 0; i < G_N_ELEMENTS (modules); i++)
        if (modules[i].tick != NULL)
          kge_server_wake_at (server, modules[i].tick (server));
    }
  kge_clients_attend (server);
  kge_diagnostics_sample (server);
}

gboolean
kge_server_shut_down (KgeServer *server, KgeShutdownFlags flags, GError **error)
{
  /* Half of a script must reach neither the disk nor a replica. */
  if (server->busy_error != NULL)
    {
      kge_server_commit (server);
      kge_feed_abandon (&server->aof_feed);
      kge_feed_abandon (&server->replica_feed);
      flags = KGE_SHUTDOWN_NO_SAVE | KGE_SHUTDOWN_FORCE;
    }
  kge_log (server, KGE_LOG_NOTICE, "Stopping%s",
           flags & KGE_SHUTDOWN_NO_SAVE ? " without a final snapshot" : "");
  if (!kge_persistence_shut_down (server, flags, error))
    return FALSE;
  server->stopping = TRUE;
  uv_stop (server->loop);
  return TRUE;
}
