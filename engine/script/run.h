/* One run of a script or function, and what scripting keeps between runs. */

#pragma once

#include "script/cache.h"
#include "script/flags.h"
#include "script/library.h"
#include "server/client.h"

typedef enum
{
  KGE_SEND_TO_AOF = 1 << 0,
  KGE_SEND_TO_REPLICAS = 1 << 1,
  KGE_SEND_TO_ALL = KGE_SEND_TO_AOF | KGE_SEND_TO_REPLICAS,
} KgeEffectTargets;

typedef struct
{
  /* Given by the command. */
  KgeCall *call;
  KgeVm *vm;
  int reference;    /* Of the Lua function, in the registry. */
  const char *name; /* A function's name, or a script's SHA-1. */
  gboolean is_function;
  KgeScriptFlags flags;
  gboolean read_only; /* Called through an _RO command. */
  int key_count;

  gboolean wrote;
  KgeEffectTargets withheld; /* By redis.set_repl(). */
  int slot;                  /* In cluster mode, that of the keys so far. */
  gint64 started_at;         /* Monotonic microseconds; 0 while the run is too short to time. */
  gint64 pumped_at;
  gint64 time;       /* What TIME answers; 0 until it is asked. */
  gsize reply_start; /* In the caller's output; G_MAXSIZE until the script has returned. */
  int error_line;    /* 0 if unknown. */
  char error_source[LUA_IDSIZE];
} KgeRun;

typedef struct KgeScripting
{
  KgeRun *run;       /* NULL between runs. */
  KgeClient *client; /* What scripts' commands run on; NULL before the first. */
  KgeBuffer words;   /* The arguments of the command that a script is calling. */
  KgeScriptCache cache;
  KgeLibraries *libraries;
} KgeScripting;

/* A Lua state that can run scripts, or NULL with an error. */
KgeVm *kge_run_new_vm (KgeServer *server, gboolean for_functions, GError **error);

/* Reads the count of keys in argument 2, or replies with the error. */
gboolean kge_run_parse_key_count (KgeRun *run, const char *not_a_number);

/* Runs the script if its flags allow that now, and replies. */
void kge_run_perform (KgeRun *run);

/* Milliseconds. */
gint64 kge_run_duration (const KgeRun *run);

/* SCRIPT KILL and FUNCTION KILL. */
void kge_run_kill (KgeCall *call, gboolean functions);

/* Runs a script's command on the scripting client, which then holds its reply or refusal. */
void kge_run_command (KgeRun *run, int argc, const KgeSlice *argv);

/* Each adds `redis` to the globals, which are its argument. */
int kge_lua_furnish_scripts (lua_State *state);
int kge_lua_furnish_functions (lua_State *state);

/* Pushes the part of `redis` that a library sees while it loads, less register_function(). */
void kge_lua_push_basic_api (lua_State *state);
