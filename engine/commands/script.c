/* EVAL, its relatives and SCRIPT. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "script/run.h"

#define NOT_AN_INTEGER "ERR value is not an integer or out of range"
#define NO_SCRIPT_ERROR "NOSCRIPT No matching script. Please use EVAL."

static KgeScriptCache *
cache_of (const KgeCall *call)
{
  return &call->server->scripting->cache;
}

static void
run_script (KgeRun *run, KgeScript *script)
{
  KgeScriptCache *cache = cache_of (run->call);
  g_autoptr (GError) error = NULL;

  if (!kge_script_cache_compile (cache, script, &error))
    {
      kge_reply_error (run->call, "ERR %s", error->message);
      return;
    }
  run->vm = cache->vm;
  run->reference = script->reference;
  run->name = script->sha1;
  run->flags = script->flags;
  run->read_only = (run->call->command->flags & KGE_CMD_READONLY) != 0;
  kge_run_perform (run);
}

static void
cmd_eval (KgeCall *call)
{
  KgeRun run = { call };
  g_autoptr (GError) error = NULL;
  KgeScript *script;

  if (!kge_run_parse_key_count (&run, NOT_AN_INTEGER))
    return;
  script = kge_script_cache_add (cache_of (call), call->argv[1], &error);
  if (script != NULL)
    run_script (&run, script);
  else
    kge_reply_error (call, "ERR %s", error->message);
}

static void
cmd_evalsha (KgeCall *call)
{
  KgeScript *script = kge_script_cache_find (cache_of (call), call->argv[1]);
  KgeRun run = { call };

  if (call->argv[1].length == KGE_SHA1_LENGTH && !kge_run_parse_key_count (&run, NOT_AN_INTEGER))
    return;
  if (script != NULL)
    run_script (&run, script);
  else
    kge_reply_error (call, NO_SCRIPT_ERROR);
}

static guint
refine_eval (KgeCall *call)
{
  KgeScriptFlags flags;

  if (!kge_script_read_flags (call->argv[1], &flags, NULL))
    return call->command->flags;
  return kge_script_command_flags (call->command, flags);
}

static guint
refine_evalsha (KgeCall *call)
{
  const KgeScriptCache *cache = cache_of (call);
  const KgeScript *script =
      cache->has_shebangs ? kge_script_cache_find (cache, call->argv[1]) : NULL;

  return script != NULL ? kge_script_command_flags (call->command, script->flags)
                        : call->command->flags;
}

static void
cmd_load (KgeCall *call)
{
  g_autoptr (GError) error = NULL;
  const KgeScript *script = kge_script_cache_add (cache_of (call), call->argv[2], &error);

  if (script != NULL)
    kge_reply_text (call, script->sha1);
  else
    kge_reply_error (call, "ERR %s", error->message);
}

static void
cmd_exists (KgeCall *call)
{
  kge_reply_array (call, call->argc - 2);
  for (int i = 2; i < call->argc; i++)
    kge_reply_integer (call, kge_script_cache_find (cache_of (call), call->argv[i]) != NULL);
}

static void
cmd_flush (KgeCall *call)
{
  if (!kge_script_parse_flush (call, "ERR SCRIPT FLUSH only support SYNC|ASYNC option"))
    return;
  kge_script_cache_clear (cache_of (call));
  kge_script_cache_init (cache_of (call), call->server);
  kge_reply_ok (call);
}

static void
cmd_kill (KgeCall *call)
{
  kge_run_kill (call, FALSE);
}

static void
cmd_debug (KgeCall *call)
{
  if (kge_argument_is (call, 2, "no"))
    kge_reply_ok (call);
  else if (kge_argument_is (call, 2, "yes") || kge_argument_is (call, 2, "sync"))
    kge_reply_error (call, "ERR This server has no Lua debugger; use redis.log() and MONITOR");
  else
    kge_reply_error (call, "ERR Use SCRIPT DEBUG YES/SYNC/NO");
}

static const KgeCommand script_commands[] = {
  { "load", cmd_load, 3, KGE_CMD_NO_SCRIPT | KGE_CMD_STALE, KGE_ACL_SCRIPTING, .syntax = "script",
    .summary = "Compiles and keeps a script, and gives the digest that EVALSHA takes." },
  { "exists", cmd_exists, -3, KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING, .syntax = "sha1 [sha1 ...]",
    .summary = "Tells which of some digests the server has a script for." },
  { "flush", cmd_flush, -2, KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING, .syntax = "[ASYNC|SYNC]",
    .summary = "Forgets all scripts." },
  { "kill", cmd_kill, 2, KGE_CMD_NO_SCRIPT | KGE_CMD_ALLOW_BUSY, KGE_ACL_SCRIPTING,
    .summary = "Ends a script that has overrun, unless it has written." },
  { "debug", cmd_debug, 3, KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING, .syntax = "NO",
    .summary = "Accepts only NO, since this server has no Lua debugger." },
  { 0 }
};

const KgeCommand kge_script_commands[] = {
  { "eval",
    cmd_eval,
    -3,
    KGE_CMD_RUNS_SCRIPT | KGE_CMD_MAY_REPLICATE,
    KGE_ACL_SCRIPTING,
    { KGE_COUNTED_KEYS (2, KGE_MODIFIES) },
    .refine_flags = refine_eval,
    .syntax = "script numkeys [key [key ...]] [arg [arg ...]]",
    .summary = "Runs a Lua script, with no other command in between." },
  { "eval_ro",
    cmd_eval,
    -3,
    KGE_CMD_RUNS_SCRIPT | KGE_CMD_READONLY,
    KGE_ACL_SCRIPTING,
    { KGE_COUNTED_KEYS (2, KGE_READS) },
    .refine_flags = refine_eval,
    .syntax = "script numkeys [key [key ...]] [arg [arg ...]]",
    .summary = "Runs a Lua script that may only read." },
  { "evalsha",
    cmd_evalsha,
    -3,
    KGE_CMD_RUNS_SCRIPT | KGE_CMD_MAY_REPLICATE,
    KGE_ACL_SCRIPTING,
    { KGE_COUNTED_KEYS (2, KGE_MODIFIES) },
    .refine_flags = refine_evalsha,
    .syntax = "sha1 numkeys [key [key ...]] [arg [arg ...]]",
    .summary = "Runs a script that the server has seen, by its digest." },
  { "evalsha_ro",
    cmd_evalsha,
    -3,
    KGE_CMD_RUNS_SCRIPT | KGE_CMD_READONLY,
    KGE_ACL_SCRIPTING,
    { KGE_COUNTED_KEYS (2, KGE_READS) },
    .refine_flags = refine_evalsha,
    .syntax = "sha1 numkeys [key [key ...]] [arg [arg ...]]",
    .summary = "Runs a script by its digest, and lets it only read." },
  { "script", NULL, -2, .subcommands = script_commands,
    .summary = "Manages the scripts that the server keeps." },
  { 0 }
};
