/* Runs numbered writes through saves and rewrites on a simulated disk. At every file operation the
 * process is killed, the power is cut, or the operation fails; a new server then starts on what is
 * left. `-m thorough` tries every fault under every policy. */

#include "persist/increment.h"
#include "server/client.h"
#include "server/server.h"
#include "simulated-disk.h"
#include "test-process.h"

#define STEP_MS 150
#define SYNCED_AFTER_STEPS (1500 / STEP_MS)

/* w: a write; m: a transaction; e: a script; a: WAITAOF; s: BGSAVE; r: BGREWRITEAOF. */
#define SCRIPT "wmeswmewarwmewmewmewsrwaw"

typedef struct
{
  KgeServer *server;
  guint64 client_id;
  gint64 microseconds;
} Instance;

typedef struct
{
  const char *policy;
  SimulatedDisk *disk;
  Instance instance;
  GRand *random;
  guint crash_odds; /* One in how many operations is a crash. */

  GString *executed; /* A letter for each unit that ran, or may be running. */
  gsize acknowledged;
  gsize synced; /* Of those, how many must survive a power cut. */
} Run;

static const char *const policies[] = { "always", "everysec", "no" };
static TestFolder *folder;

static gint64
read_clock (void *clock)
{
  return *(gint64 *) clock;
}

static gboolean
start (Instance *instance,
       SimulatedDisk *disk,
       const char *appendonly,
       const char *policy,
       GError **error)
{
  KgeEnvironment environment = { read_clock, &instance->microseconds, 1, &disk->disk };
  KgeConfig *config = kge_config_new ();

  *instance = (Instance){ .microseconds = G_GINT64_CONSTANT (1800000000) * G_USEC_PER_SEC };
  g_assert_true (kge_config_set (config, "dir", folder, NULL));
  g_assert_true (kge_config_set (config, "databases", "2", NULL));
  g_assert_true (kge_config_set (config, "appendonly", appendonly, NULL));
  g_assert_true (kge_config_set (config, "appendfsync", policy, NULL));
  instance->server = kge_server_new (config, NULL, &environment, FALSE, error);
  return instance->server != NULL;
}

/* Returns the replies that would go out now, or NULL if the server closed the connection. */
static char *
ask (Instance *instance, const char *commands)
{
  KgeClient *client = kge_clients_find (instance->server, instance->client_id);
  char *replies;

  if (client == NULL)
    instance->client_id = (client = kge_client_new (instance->server, 0))->id;
  kge_client_receive (client, kge_slice_of (commands));
  kge_server_settle (instance->server);
  if ((client = kge_clients_find (instance->server, instance->client_id)) == NULL)
    return NULL;
  replies = g_strndup (client->output.length > 0 ? client->output.data : "", client->output.length);
  client->output.length = 0;
  return replies;
}

static char *
read_string (Instance *instance, int db)
{
  g_autofree char *command = g_strdup_printf ("SELECT %d\r\nGETRANGE log 0 -1\r\nSELECT 0\r\n", db);
  g_autofree char *replies = ask (instance, command);
  g_auto (GStrv) lines = g_strsplit (replies, "\r\n", -1);

  g_assert_true (g_str_has_prefix (lines[1], "$"));
  return g_strdup (lines[2]);
}

/* Every unit appends its letter to `log`, and those of two commands also to that of database 1. */
static void
check_image (const Run *run, SimulatedDisk *image, const char *appendonly, gsize least)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) expected_twins = NULL;
  g_autofree char *log = NULL;
  g_autofree char *twins = NULL;
  Instance instance;

  start (&instance, image, appendonly, run->policy, &error);
  g_assert_no_error (error);
  log = read_string (&instance, 0);
  twins = read_string (&instance, 1);
  kge_server_destroy (instance.server);

  expected_twins = g_string_new (log);
  g_string_replace (expected_twins, "w", "", 0);
  g_assert_cmpstr (twins, ==, expected_twins->str);
  g_assert_true (g_str_has_prefix (run->executed->str, log));
  g_assert_cmpuint (strlen (log), >=, least);
}

static void
crash (Run *run)
{
  g_autoptr (SimulatedDisk) killed = simulated_disk_after_kill (run->disk);
  g_autoptr (SimulatedDisk) cut = simulated_disk_after_power_cut (run->disk, run->random);

  check_image (run, killed, "yes", run->acknowledged);
  if (g_rand_int_range (run->random, 0, 4) == 0)
    check_image (run, cut, "no", 0);
  check_image (run, cut, "yes", run->synced);
}

static void
maybe_crash (void *user_data)
{
  Run *run = user_data;

  if (g_rand_int_range (run->random, 0, run->crash_odds) == 0)
    crash (run);
}

/* Returns whether the write was acknowledged. */
static gboolean
write_unit (Run *run, char kind)
{
  const char *commands =
      kind == 'w'   ? "APPEND log w\r\n"
      : kind == 'm' ? "MULTI\r\nAPPEND log m\r\nSELECT 1\r\nAPPEND log m\r\nSELECT 0\r\nEXEC\r\n"
                    : "EVAL \"for db = 0, 1 do redis.call('SELECT', db) "
                      "redis.call('APPEND', 'log', 'e') end\" 0\r\n";
  g_autofree char *replies = NULL;

  g_string_append_c (run->executed, kind);
  replies = ask (&run->instance, commands);
  if (replies == NULL)
    return FALSE;
  if (strstr (replies, "MISCONF") != NULL)
    {
      g_string_truncate (run->executed, run->executed->len - 1);
      return FALSE;
    }
  g_assert_null (strstr (replies, "-ERR"));
  run->acknowledged = run->executed->len;
  if (g_str_equal (run->policy, "always"))
    run->synced = run->acknowledged;
  return TRUE;
}

static void
wait_for_sync (Run *run)
{
  char *reply = ask (&run->instance, "WAITAOF 1 0 1000\r\n");

  while (reply != NULL && *reply == '\0')
    {
      g_free (reply);
      run->instance.microseconds += 50000;
      reply = ask (&run->instance, "");
    }
  if (g_strcmp0 (reply, "*2\r\n:1\r\n:0\r\n") == 0)
    run->synced = run->executed->len;
  else
    g_assert_cmpuint (run->disk->fault, !=, FAULT_NONE);
  g_free (reply);
}

static void
take_step (Run *run, char step)
{
  run->instance.microseconds += (gint64) STEP_MS * 1000;
  if (step == 'a')
    wait_for_sync (run);
  else if (step == 's' || step == 'r')
    g_free (ask (&run->instance, step == 's' ? "BGSAVE\r\n" : "BGREWRITEAOF\r\n"));
  else if (!write_unit (run, step))
    g_assert_cmpuint (run->disk->fault, !=, FAULT_NONE);
  if (g_rand_boolean (run->random))
    kge_server_settle (run->instance.server);
}

static void
play (Run *run)
{
  gsize acknowledged[sizeof SCRIPT];

  for (gsize i = 0; SCRIPT[i] != '\0'; i++)
    {
      take_step (run, SCRIPT[i]);
      acknowledged[i] = run->acknowledged;
      if (i >= SYNCED_AFTER_STEPS && run->disk->fault == FAULT_NONE
          && g_str_equal (run->policy, "everysec"))
        run->synced = MAX (run->synced, acknowledged[i - SYNCED_AFTER_STEPS]);
    }
}

/* Once the disk works again, so does the server, unasked. */
static void
recover (Run *run)
{
  g_autoptr (GError) error = NULL;

  run->disk->fault = FAULT_NONE;
  for (guint i = 0; i < 100; i++)
    {
      run->instance.microseconds += G_USEC_PER_SEC / 2;
      kge_server_settle (run->instance.server);
    }
  g_assert_true (write_unit (run, 'm'));
  kge_server_shut_down (run->instance.server, 0, &error);
  g_assert_no_error (error);
  run->synced = run->executed->len;
}

/* Returns how many operations the script took. */
static guint
run_once (const char *policy, Fault fault, guint fault_at, guint crash_odds)
{
  g_autoptr (SimulatedDisk) disk = simulated_disk_new (folder);
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_rand_int ());
  g_autoptr (GString) executed = g_string_new (NULL);
  Run run = { policy, disk, .random = random, .crash_odds = crash_odds, .executed = executed };
  guint operations = 0;

  disk->fault = fault;
  disk->fault_at = fault_at;
  disk->before_operation = maybe_crash;
  disk->user_data = &run;
  if (start (&run.instance, disk, "yes", policy, NULL))
    {
      play (&run);
      operations = disk->operations;
      crash (&run);
      recover (&run);
      kge_server_destroy (run.instance.server);
    }
  else
    g_assert_cmpuint (fault, !=, FAULT_NONE);
  crash (&run);
  return operations;
}

static void
test_crashes (gconstpointer policy)
{
  for (guint round = 0; round < (g_test_thorough () ? 20 : 1); round++)
    run_once (policy, FAULT_NONE, 0, 1);
}

static void
test_fault (gconstpointer data)
{
  guint operations = run_once ("always", FAULT_NONE, 0, G_MAXINT);

  for (guint at = 1; at <= operations; at++)
    {
      guint chosen = g_test_rand_int_range (0, G_N_ELEMENTS (policies));

      for (guint i = 0; i < G_N_ELEMENTS (policies); i++)
        if (g_test_thorough () || i == chosen)
          run_once (policies[i], GPOINTER_TO_UINT (data), at, g_test_thorough () ? 4 : 100);
    }
}

typedef struct
{
  SimulatedDisk *disk;
  GRand *random;
  const char *outcomes[3]; /* What `log` may hold after a crash. */
} Rollback;

static void
crash_rollback (void *user_data)
{
  Rollback *rollback = user_data;
  g_autoptr (SimulatedDisk) image =
      simulated_disk_after_power_cut (rollback->disk, rollback->random);
  g_autofree char *log = NULL;
  Instance instance;

  g_assert_true (start (&instance, image, "yes", "always", NULL));
  log = read_string (&instance, 0);
  kge_server_destroy (instance.server);
  g_assert_true (g_strv_contains (rollback->outcomes, log));
}

static gboolean
succeeds (Instance *instance, const char *command)
{
  char *reply = ask (instance, command);
  gboolean is_ok;

  for (; g_strcmp0 (reply, "") == 0; reply = ask (instance, ""))
    g_free (reply);
  is_ok = g_strcmp0 (reply, "+OK\r\n") == 0;
  g_free (reply);
  return is_ok;
}

/* Returns whether the operation numbered @fault_at was reached. */
static gboolean
roll_back (guint fault_at)
{
  g_autoptr (SimulatedDisk) disk = simulated_disk_new (folder);
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_rand_int ());
  Rollback rollback = { disk, random, { "late", "early" } };
  g_autofree char *log = NULL;
  Instance instance;
  gboolean is_reached;

  g_assert_true (start (&instance, disk, "yes", "always", NULL));
  g_assert_true (succeeds (&instance, "SET log early\r\n"));
  g_assert_true (succeeds (&instance, "KEYGLASS CHECKPOINT SAVE a\r\n"));
  g_assert_true (succeeds (&instance, "SET log late\r\n"));
  disk->fault = FAULT_ERROR;
  disk->fault_at = disk->operations + fault_at;
  disk->before_operation = crash_rollback;
  disk->user_data = &rollback;

  rollback.outcomes[0] =
      succeeds (&instance, "KEYGLASS CHECKPOINT RESTORE a\r\n") ? "early" : "late";
  rollback.outcomes[1] = instance.server->disk_error != NULL ? "late" : NULL;
  is_reached = disk->operations >= disk->fault_at;
  disk->fault = FAULT_NONE;
  log = read_string (&instance, 0);
  g_assert_cmpstr (log, ==, rollback.outcomes[0]);

  for (guint i = 0; i < 30; i++)
    kge_server_settle (instance.server);
  rollback.outcomes[1] = "last";
  g_assert_true (succeeds (&instance, "SET log last\r\n"));
  rollback.outcomes[0] = "last";
  crash_rollback (&rollback);
  kge_server_destroy (instance.server);
  return is_reached;
}

static void
test_rollback (void)
{
  for (guint at = 1; roll_back (at); at++)
    continue;
}

/* Clients wait while room is set aside. */
static void
test_room_is_set_aside_in_small_steps (void)
{
  g_autoptr (SimulatedDisk) disk = simulated_disk_new ("/data");
  g_autofree char *bytes = g_malloc0 (1 << 19);
  KgeIncrement *increment;
  KgeFile file;

  g_assert_true (kge_file_open (&file, &disk->disk, "/data/log", KGE_FILE_CREATE, NULL));
  increment = kge_increment_new (&file);
  while (increment->file.size < 12 << 20)
    {
      g_assert_true (kge_increment_append (increment, KGE_SLICE (bytes, 1 << 19)));
      g_assert_cmpuint (increment->reserved, >=, increment->file.size + (1 << 20));
      g_assert_cmpuint (increment->reserved, <=, increment->file.size + (2 << 20));
    }
  kge_increment_free (increment);
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  folder = test_folder_new ();
  for (guint i = 0; i < G_N_ELEMENTS (policies); i++)
    {
      g_autofree char *path = g_strconcat ("/faults/crash/", policies[i], NULL);

      g_test_add_data_func (path, policies[i], test_crashes);
    }
  g_test_add_data_func ("/faults/error", GUINT_TO_POINTER (FAULT_ERROR), test_fault);
  g_test_add_data_func ("/faults/short-write", GUINT_TO_POINTER (FAULT_SHORT_WRITE), test_fault);
  g_test_add_data_func ("/faults/full", GUINT_TO_POINTER (FAULT_FULL), test_fault);
  g_test_add_data_func ("/faults/full-at-once", GUINT_TO_POINTER (FAULT_FULL_AT_ONCE), test_fault);
  g_test_add_func ("/faults/rollback", test_rollback);
  g_test_add_func ("/faults/room-in-small-steps", test_room_is_set_aside_in_small_steps);
  status = g_test_run ();
  test_folder_free (folder);
  return status;
}
