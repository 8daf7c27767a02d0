#include "cage.h"

#include "persist/loader.h"
#include "persist/state.h"
#include "persist/task.h"
#include "protocol/resp.h"

#include <uv.h>

/* 2027-01-01, 00:00 UTC. */
#define START_MICROSECONDS (G_GINT64_CONSTANT (1798761600) * G_USEC_PER_SEC)

/* Small limits keep each run short, and are reached often. The bytes of a HyperLogLog depend
 * on its limit, as in Redis, so a restart must meet the same one. */
#define COMMON_SETTINGS                                                                            \
  "--appendonly no --save '' --proto-max-bulk-len 1mb --script-max-memory 8mb "                    \
  "--client-output-buffer-limit normal 256kb 0 0 pubsub 256kb 0 0 --hll-sparse-max-bytes 60 "

/* `dir` must name a real folder, though the simulated disk takes every operation in it. */
#define ROOT g_get_tmp_dir ()

SimulatedDisk *
cage_disk_new (void)
{
  return simulated_disk_new (ROOT);
}

static void
create (SimulatedDisk *disk, const char *name, KgeFile *file)
{
  g_autofree char *path = g_build_filename (ROOT, name, NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_true (kge_disk_ensure_folder (&disk->disk, folder, NULL));
  g_assert_true (kge_file_open (file, &disk->disk, path, KGE_FILE_CREATE, NULL));
}

void
cage_disk_put (SimulatedDisk *disk, const char *name, KgeSlice bytes)
{
  g_auto (KgeFile) file = { 0 };

  create (disk, name, &file);
  g_assert_true (kge_file_append (&file, bytes, NULL));
}

static gint64
read_clock (void *cage)
{
  return ((Cage *) cage)->microseconds;
}

static Cage *
start (SimulatedDisk *disk, const char *settings, gint64 microseconds, GError **error)
{
  g_autofree char *line = g_strconcat (COMMON_SETTINGS, settings, NULL);
  Cage *cage = g_new0 (Cage, 1);
  KgeEnvironment environment = { read_clock, cage, 1, &disk->disk, .is_offline = TRUE };
  KgeConfig *config = kge_config_new ();
  g_auto (GStrv) arguments = NULL;

  g_assert_true (g_shell_parse_argv (line, NULL, &arguments, NULL));
  g_assert_true (kge_config_load_arguments (config, (const char *const *) arguments, NULL));
  g_assert_true (kge_config_set (config, "dir", ROOT, NULL));
  cage->disk = disk;
  cage->microseconds = microseconds;
  if ((cage->server = kge_server_new (config, NULL, &environment, FALSE, error)) == NULL)
    g_clear_pointer (&cage, cage_free);
  return cage;
}

Cage *
cage_try_new (SimulatedDisk *disk, const char *settings)
{
  g_autoptr (GError) error = NULL;
  Cage *cage = start (disk, settings, START_MICROSECONDS, &error);

  /* The window shows the message. */
  g_assert_true (cage != NULL || g_utf8_validate (error->message, -1, NULL));
  return cage;
}

Cage *
cage_new (const char *settings)
{
  Cage *cage = cage_try_new (cage_disk_new (), settings);

  g_assert_nonnull (cage);
  return cage;
}

void
cage_free (Cage *cage)
{
  g_clear_pointer (&cage->server, kge_server_destroy);
  simulated_disk_free (cage->disk);
  g_free (cage);
}

KgeClient *
cage_client (Cage *cage, guint index)
{
  KgeClient *client = kge_clients_find (cage->server, cage->client_ids[index]);

  if (client != NULL && !(client->flags & KGE_CLIENT_HALTED))
    return client;
  client = test_engine_connect (&(TestEngine){ cage->server });
  client->unheard.limit = 256 * 1024;
  cage->client_ids[index] = client->id;
  return client;
}

GString *
cage_ask (Cage *cage, int count, const KgeSlice *words)
{
  g_auto (KgeBuffer) request = { 0 };

  kge_resp_command (&request, count, words);
  return test_client_exchange (cage_client (cage, 0), kge_buffer_slice (&request));
}

void
cage_advance_ms (Cage *cage, gint64 milliseconds)
{
  TestEngine engine = { cage->server };

  cage->microseconds += milliseconds * 1000;
  test_engine_advance_ms (&engine, 0);
}

static void
assert_same_digest (Cage *cage, const char *expected)
{
  g_autofree char *actual = cage_digest (cage);

  g_assert_cmpstr (actual, ==, expected);
}

static void
write_snapshot (KgeServer *server, KgeFile *file)
{
  KgeSnapshot *snapshot;

  kge_tasks_cancel (server);
  snapshot = kge_snapshot_begin (server, &(KgeSnapshotPlan){ file });
  while (kge_snapshot_continue (snapshot) != KGE_SNAPSHOT_ENDED)
    kge_worker_collect (server->persistence->worker);
  g_assert_true (kge_snapshot_finish (snapshot, NULL));
}

void
cage_check_snapshot (Cage *cage)
{
  g_auto (KgeFile) file = { 0 };
  g_autoptr (KgeLoader) loader = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *before = NULL;
  KgeLoadReport report;

  create (cage->disk, "checked.rdb", &file);
  write_snapshot (cage->server, &file);
  before = cage_digest (cage);
  loader = kge_loader_new (cage->server, &file, FALSE);
  kge_loader_finish (loader, &report, &error);
  g_assert_no_error (error);
  kge_loader_install (loader);
  assert_same_digest (cage, before);
}

void
cage_check_restart (Cage *cage)
{
  g_autofree char *before = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (Cage) next = NULL;

  cage_advance_ms (cage, 0);
  before = cage_digest (cage);
  next = start (simulated_disk_after_kill (cage->disk), "--appendonly yes", cage->microseconds,
                &error);
  g_assert_no_error (error);
  assert_same_digest (next, before);
}
