#include "script/run.h"

#include "script/convert.h"
#include "server/cluster.h"
#include "server/dispatch.h"
#include "server/host.h"

#define MICROSECONDS_PER_PUMP 500
#define OWNER_PATIENCE_MILLISECONDS 2000
#define KEPT_BUFFER_SIZE (64 << 10)
#define FIRST_KEY 3

#define BUSY_ERROR(family)                                                                         \
  "BUSY Redis is busy running a script. You can only call " family " KILL or SHUTDOWN NOSAVE."

#define KILLED_ERROR "ERR Script killed by user with SCRIPT KILL..."

/* Lets other clients hear BUSY and ask for a kill. Returns FALSE if the server is stopping. */
static gboolean
serve_others (KgeServer *server, const KgeRun *run)
{
  if (server->busy_error == NULL)
    {
      kge_log (server, KGE_LOG_WARNING,
               "The script %s has run for %" G_GINT64_FORMAT " ms; other clients now get BUSY",
               run->name, kge_run_duration (run));
      server->busy_error = run->is_function ? BUSY_ERROR ("FUNCTION") : BUSY_ERROR ("SCRIPT");
    }
  return kge_server_pump (server);
}

/* Whatever the threshold, the server's owner must be able to stop it. */
static gboolean
has_overrun (KgeServer *server, gint64 milliseconds)
{
  gint64 threshold = server->config->busy_reply_threshold;

  return server->busy_error != NULL || (threshold > 0 && milliseconds >= threshold)
         || (milliseconds >= OWNER_PATIENCE_MILLISECONDS && kge_host_has_request (server));
}

static void
watch (KgeVm *vm)
{
  KgeRun *run = vm->server->scripting->run;
  gint64 now = g_get_monotonic_time ();

  if (run->started_at == 0)
    run->started_at = now;
  if (!has_overrun (vm->server, (now - run->started_at) / 1000)
      || now - run->pumped_at < MICROSECONDS_PER_PUMP)
    return;
  run->pumped_at = now;
  if (serve_others (vm->server, run))
    return;
  /* Nothing more will be stored, so the caller must not hear that a later command succeeded. */
  vm->aborted = KILLED_ERROR;
  run->call->client->flags |= KGE_CLIENT_CLOSED;
  kge_client_schedule (run->call->client);
}

gint64
kge_run_duration (const KgeRun *run)
{
  return run->started_at != 0 ? (g_get_monotonic_time () - run->started_at) / 1000 : 0;
}

void
kge_run_kill (KgeCall *call, gboolean functions)
{
  KgeRun *run = call->server->scripting->run;

  if (run == NULL)
    kge_reply_error (call, "NOTBUSY No scripts in execution right now.");
  else if (run->call->client->flags & KGE_CLIENT_REPLAY)
    kge_reply_error (call, "UNKILLABLE The busy script was sent by a master instance in the "
                           "context of replication and cannot be killed.");
  else if (run->wrote)
    kge_reply_error (call, "UNKILLABLE Sorry the script already executed write commands against "
                           "the dataset. You can either wait the script termination or kill the "
                           "server in a hard way using the SHUTDOWN NOSAVE command.");
  else if (run->is_function != functions)
    kge_reply_error (call, "%s", call->server->busy_error);
  else
    {
      run->vm->aborted = KILLED_ERROR;
      kge_reply_ok (call);
    }
}

static inline void
push_words (lua_State *state, const KgeSlice *words, int count)
{
  lua_createtable (state, count, 0);
  for (int i = 0; i < count; i++)
    {
      kge_lua_push_slice (state, words[i]);
      lua_rawseti (state, -2, i + 1);
    }
}

/* All that may raise an error, under one protected call. */
static int
run_protected (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);
  KgeScripting *scripting = vm->server->scripting;
  KgeRun *run = scripting->run;
  const KgeSlice *keys = run->call->argv + FIRST_KEY;
  int argument_count = run->call->argc - FIRST_KEY - run->key_count;

  if (run->is_function)
    {
      lua_rawgeti (state, LUA_REGISTRYINDEX, run->reference);
      push_words (state, keys, run->key_count);
      push_words (state, keys + run->key_count, argument_count);
      lua_call (state, 2, 1);
    }
  else
    {
      kge_vm_push (vm, state, KGE_HELD_GLOBALS);
      kge_vm_push (vm, state, KGE_HELD_KEYS);
      push_words (state, keys, run->key_count);
      lua_rawset (state, 1);
      kge_vm_push (vm, state, KGE_HELD_ARGV);
      push_words (state, keys + run->key_count, argument_count);
      lua_rawset (state, 1);
      lua_rawgeti (state, LUA_REGISTRYINDEX, run->reference);
      lua_call (state, 0, 1);
    }
  run->reply_start = kge_reply_mark (run->call);
  kge_reply_lua_value (run->call, vm, scripting->client->protocol);
  return 0;
}

/* The error handler: notes the script's line while its frames are still there. */
static int
locate_error (lua_State *state)
{
  KgeRun *run = kge_vm_of (state)->server->scripting->run;
  lua_Debug frame;

  for (int level = 1; lua_getstack (state, level, &frame); level++)
    if (lua_getinfo (state, "Sl", &frame) && frame.currentline > 0)
      {
        g_strlcpy (run->error_source, frame.source, sizeof run->error_source);
        run->error_line = frame.currentline;
        break;
      }
  return 1;
}

/* Reads the error without calling Lua, which may have no memory left. */
static void
reply_failure (KgeRun *run)
{
  lua_State *state = run->vm->state;
  g_autofree char *place = NULL;
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  const char *text = "unknown error";

  if (run->reply_start != G_MAXSIZE && !kge_reply_overflowed (run->call))
    run->call->output->length = run->reply_start;
  place = run->error_line == 0 ? g_strdup ("")
                               : g_strdup_printf (" script: %s, on %s:%d.", run->name,
                                                  run->error_source, run->error_line);
  if (kge_reply_lua_error (run->call, run->vm, place))
    return;
  if (lua_type (state, -1) == LUA_TSTRING)
    text = lua_tostring (state, -1);
  else if (lua_type (state, -1) == LUA_TNUMBER)
    text = g_ascii_formatd (number, sizeof number, "%.14g", lua_tonumber (state, -1));
  else if (lua_isboolean (state, -1))
    text = lua_toboolean (state, -1) ? "true" : "false";
  else if (lua_isnil (state, -1))
    text = "nil";
  kge_reply_error (run->call, "ERR %.*s%s", KGE_LONGEST_SCRIPT_ERROR, text, place);
}

static int
hold_entry_points (lua_State *state)
{
  lua_pushcfunction (state, run_protected);
  kge_vm_hold (kge_vm_of (state), KGE_HELD_RUNNER);
  lua_pushcfunction (state, locate_error);
  kge_vm_hold (kge_vm_of (state), KGE_HELD_ERROR_HANDLER);
  return 0;
}

KgeVm *
kge_run_new_vm (KgeServer *server, gboolean for_functions, GError **error)
{
  g_autoptr (KgeVm) vm =
      kge_vm_new (server, for_functions ? kge_lua_furnish_functions : kge_lua_furnish_scripts);

  if (vm == NULL || lua_cpcall (vm->state, hold_entry_points, NULL) != 0)
    {
      kge_script_fail (error, "not enough memory");
      return NULL;
    }
  return g_steal_pointer (&vm);
}

gboolean
kge_run_parse_key_count (KgeRun *run, const char *not_a_number)
{
  KgeCall *call = run->call;
  gint64 count;

  if (!kge_parse_integer (call->argv[FIRST_KEY - 1], &count))
    return kge_reply_error (call, "%s", not_a_number);
  if (count > call->argc - FIRST_KEY)
    return kge_reply_error (call, "ERR Number of keys can't be greater than number of args");
  if (count < 0)
    return kge_reply_error (call, "ERR Number of keys can't be negative");
  run->key_count = count;
  return TRUE;
}

/* The dispatcher has judged the flags, but a transaction may since have changed the server. */
static const char *
find_refusal (const KgeRun *run)
{
  KgeServer *server = run->call->server;
  gboolean stale = server->is_stale && !server->config->replica_serve_stale_data;
  const char *refusal;

  if (run->call->client->flags & KGE_CLIENT_REPLAY)
    return NULL;
  if (stale && !(run->flags & KGE_SCRIPT_ALLOW_STALE))
    return "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";
  if ((run->flags & KGE_SCRIPT_NO_CLUSTER) && server->config->cluster_enabled)
    return "ERR Can not run script on cluster, 'no-cluster' flag is set.";
  if (run->flags & (KGE_SCRIPT_UNDECLARED | KGE_SCRIPT_NO_WRITES))
    return NULL;
  if (run->read_only)
    return "ERR Can not execute a script with write flag using *_ro command.";
  if ((refusal = kge_write_refusal (server)) != NULL)
    return refusal;
  return server->over_memory && !(run->flags & KGE_SCRIPT_ALLOW_OOM) ? KGE_OOM_ERROR : NULL;
}

static void
begin (KgeScripting *scripting, KgeRun *run)
{
  KgeCall *call = run->call;
  KgeClient *client = scripting->client;

  if (G_UNLIKELY (client == NULL))
    client = scripting->client = kge_client_new (
        call->server, KGE_CLIENT_INTERNAL | KGE_CLIENT_SCRIPT | KGE_CLIENT_NO_WAITING);
  client->flags = KGE_CLIENT_INTERNAL | KGE_CLIENT_SCRIPT | KGE_CLIENT_NO_WAITING
                  | (call->client->flags & (KGE_CLIENT_REPLAY | KGE_CLIENT_NO_TOUCH));
  client->db = call->client->db;
  client->user = call->client->user;
  client->protocol = 2;
  client->output.limit = scripting->words.limit = kge_vm_limit (run->vm);
  run->reply_start = G_MAXSIZE;
  run->slot = KGE_NO_SLOT;
  if (call->server->config->cluster_enabled && run->key_count > 0)
    run->slot = kge_key_slot (call->argv[FIRST_KEY]);
  scripting->run = run;
}

static void
finish (KgeScripting *scripting, KgeRun *run)
{
  scripting->run = NULL;
  scripting->client->user = NULL;
  run->call->server->busy_error = NULL;
  kge_buffer_reset (&scripting->client->output, KEPT_BUFFER_SIZE);
  kge_buffer_reset (&scripting->words, KEPT_BUFFER_SIZE);
  kge_vm_tidy (run->vm);
}

void
kge_run_perform (KgeRun *run)
{
  KgeScripting *scripting = run->call->server->scripting;
  lua_State *state = run->vm->state;
  const char *refusal = find_refusal (run);

  if (refusal != NULL)
    {
      kge_reply_error (run->call, "%s", refusal);
      return;
    }
  /* The script's commands go to the AOF and the replicas in its place. */
  run->call->propagated = TRUE;
  begin (scripting, run);
  kge_vm_begin (run->vm, watch);
  kge_vm_push (run->vm, state, KGE_HELD_ERROR_HANDLER);
  kge_vm_push (run->vm, state, KGE_HELD_RUNNER);
  if (lua_pcall (state, 0, 0, 1) != 0)
    reply_failure (run);
  lua_settop (state, 0);
  finish (scripting, run);
}
