/* The `redis` table. */

#include "script/convert.h"
#include "script/run.h"
#include "script/vm-text.h"
#include "server/acl.h"
#include "server/dispatch.h"

#include <stdlib.h>

/* Pushes the table that stands for an error; @text starts with its code. */
static int
push_error (lua_State *state, const char *text)
{
  lua_pushstring (state, text);
  kge_lua_wrap (kge_vm_of (state), state, KGE_HELD_ERR);
  return 1;
}

static inline KgeRun *
run_of (KgeVm *vm, lua_State *state)
{
  KgeRun *run = vm->server->scripting->run;

  if (G_UNLIKELY (run == NULL || vm->aborted != NULL))
    kge_lua_raise (state, run != NULL ? vm->aborted : "ERR No script is running");
  return run;
}

/* The arguments as a command's words; or NULL, having pushed the error. Numbers keep every digit.
 */
static inline const KgeSlice *
read_words (KgeVm *vm, lua_State *state, int count)
{
  KgeBuffer *buffer = &vm->server->scripting->words;
  KgeSlice *words =
      (KgeSlice *) kge_buffer_reserve (buffer, count * (sizeof (KgeSlice) + KGE_NUMBER_SIZE));

  if (G_UNLIKELY (count == 0 || words == NULL))
    {
      push_error (state, count > 0
                             ? "ERR not enough memory"
                             : "ERR Please specify at least one argument for this redis lib call");
      return NULL;
    }
  for (int i = 0; i < count; i++)
    {
      int type = lua_type (state, i + 1);

      if (G_LIKELY (type == LUA_TSTRING))
        words[i] = kge_lua_slice (state, i + 1);
      else if (type == LUA_TNUMBER)
        words[i] = kge_format_double ((char *) (words + count) + i * KGE_NUMBER_SIZE,
                                      lua_tonumber (state, i + 1) + 0.0);
      else
        {
          push_error (state, "ERR Lua redis lib command arguments must be strings or integers");
          return NULL;
        }
    }
  return words;
}

/* Pushes the reply, and returns whether it is not an error. */
static inline gboolean
run_command (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);
  KgeRun *run = run_of (vm, state);
  const KgeBuffer *reply = &vm->server->scripting->client->output;
  int count = lua_gettop (state);
  const KgeSlice *words = read_words (vm, state, count);

  if (words == NULL)
    return FALSE;
  kge_run_command (run, count, words);
  if (G_UNLIKELY (reply->failed))
    luaL_error (state, "not enough memory");
  if (G_UNLIKELY (reply->length == 0))
    return !push_error (state, "ERR This Redis command is not allowed from script");
  kge_lua_push_reply (vm, state, reply->data);
  return reply->data[0] != '-';
}

static int
call (lua_State *state)
{
  return run_command (state) ? 1 : lua_error (state);
}

static int
protected_call (lua_State *state)
{
  run_command (state);
  return 1;
}

static int
check_acl (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);
  int count = lua_gettop (state);
  const KgeSlice *words;
  KgeCommandSlot *slot;
  char *denial;
  KgeCall probe;

  run_of (vm, state);
  if ((words = read_words (vm, state, count)) == NULL)
    return lua_error (state);
  if ((slot = kge_registry_find (vm->server->registry, count, words)) == NULL)
    return kge_lua_raise (state, "ERR Invalid command passed to redis.acl_check_cmd()");
  if (!kge_command_takes (slot->command, count))
    return kge_lua_raise (state, "ERR Wrong number of args for redis.acl_check_cmd()");
  kge_call_init (&probe, vm->server->scripting->client, count, words);
  probe.command = slot->command;
  denial = kge_acl_check (&probe, slot, FALSE);
  lua_pushboolean (state, denial == NULL);
  g_free (denial);
  return 1;
}

static gboolean
has_one_string (lua_State *state)
{
  return lua_gettop (state) == 1 && lua_type (state, 1) == LUA_TSTRING;
}

/* A message of one word gets the code ERR. */
static int
error_reply (lua_State *state)
{
  const char *text;
  gsize length;

  if (!has_one_string (state))
    return push_error (state, "ERR wrong number or type of arguments");
  text = lua_tostring (state, 1);
  text += *text == '-';
  for (length = strlen (text); length > 0 && strchr ("\r\n", text[length - 1]) != NULL;)
    length--;
  lua_pushstring (state, strchr (text, ' ') == NULL ? "ERR " : "");
  lua_pushlstring (state, text, length);
  lua_concat (state, 2);
  kge_lua_wrap (kge_vm_of (state), state, KGE_HELD_ERR);
  return 1;
}

static int
status_reply (lua_State *state)
{
  if (!has_one_string (state))
    return push_error (state, "ERR wrong number or type of arguments");
  kge_lua_wrap (kge_vm_of (state), state, KGE_HELD_OK);
  return 1;
}

static int
sha1_hex (lua_State *state)
{
  char text[KGE_SHA1_LENGTH + 1];

  if (lua_gettop (state) != 1)
    return kge_lua_raise (state, "ERR wrong number of arguments");
  kge_sha1_text (lua_isstring (state, 1) ? kge_lua_slice (state, 1) : KGE_LITERAL (""), text);
  lua_pushstring (state, text);
  return 1;
}

static int
set_protocol (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);
  gint64 version = kge_lua_integer (lua_tonumber (state, -1));

  run_of (vm, state);
  if (lua_gettop (state) != 1)
    return kge_lua_raise (state, "ERR redis.setresp() requires one argument.");
  if (version != 2 && version != 3)
    return kge_lua_raise (state, "ERR RESP version must be 2 or 3.");
  vm->server->scripting->client->protocol = version;
  return 0;
}

static int
set_targets (lua_State *state)
{
  KgeRun *run = run_of (kge_vm_of (state), state);
  gint64 targets = kge_lua_integer (lua_tonumber (state, 1));

  if (lua_gettop (state) != 1)
    return kge_lua_raise (state, "ERR redis.set_repl() requires one argument.");
  if (targets < 0 || targets > KGE_SEND_TO_ALL)
    return kge_lua_raise (state, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, "
                                 "REPL_ALL or REPL_NONE.");
  run->withheld = KGE_SEND_TO_ALL & ~targets;
  return 0;
}

static int
write_log (lua_State *state)
{
  KgeVm *vm = kge_vm_begin_text (state);
  gint64 level = kge_lua_integer (lua_tonumber (state, 1));

  if (lua_gettop (state) < 2)
    return kge_lua_raise (state, "ERR redis.log() requires two arguments or more.");
  if (!lua_isnumber (state, 1))
    return kge_lua_raise (state, "ERR First argument must be a number (log level).");
  if (level < KGE_LOG_DEBUG || level > KGE_LOG_WARNING)
    return kge_lua_raise (state, "ERR Invalid debug level.");
  for (int i = 2; i <= lua_gettop (state); i++)
    if (lua_isstring (state, i))
      {
        kge_buffer_append (&vm->text, KGE_SLICE (" ", i > 2));
        kge_buffer_append (&vm->text, kge_lua_slice (state, i));
      }
  kge_buffer_append (&vm->text, KGE_SLICE ("", 1));
  kge_vm_check_buffers (vm, state);
  kge_log (vm->server, level, "%.4096s", vm->text.data);
  return 0;
}

/* Effects are always what is replicated. */
static int
replicate_commands (lua_State *state)
{
  lua_pushboolean (state, TRUE);
  return 1;
}

/* What the debugger's functions do while none is attached. */
static int
no_breakpoint (lua_State *state)
{
  lua_pushboolean (state, FALSE);
  return 1;
}

static int
no_debug_output (lua_State *state)
{
  return 0;
}

static void
set_number (lua_State *state, const char *name, int value)
{
  lua_pushinteger (state, value);
  lua_setfield (state, -2, name);
}

static int
version_number (void)
{
  char *rest = KGE_REDIS_VERSION;
  int number = 0;

  for (int i = 0; i < 3; i++)
    number = number << 8 | (int) strtol (rest + (i > 0), &rest, 10);
  return number;
}

void
kge_lua_push_basic_api (lua_State *state)
{
  lua_newtable (state);
  lua_pushcfunction (state, write_log);
  lua_setfield (state, -2, "log");
  set_number (state, "LOG_DEBUG", KGE_LOG_DEBUG);
  set_number (state, "LOG_VERBOSE", KGE_LOG_VERBOSE);
  set_number (state, "LOG_NOTICE", KGE_LOG_NOTICE);
  set_number (state, "LOG_WARNING", KGE_LOG_WARNING);
  set_number (state, "REDIS_VERSION_NUM", version_number ());
  lua_pushliteral (state, KGE_REDIS_VERSION);
  lua_setfield (state, -2, "REDIS_VERSION");
}

int
kge_lua_furnish_functions (lua_State *state)
{
  static const luaL_Reg functions[] = {
    { "call", call },
    { "pcall", protected_call },
    { "acl_check_cmd", check_acl },
    { "error_reply", error_reply },
    { "status_reply", status_reply },
    { "sha1hex", sha1_hex },
    { "setresp", set_protocol },
    { "set_repl", set_targets },
    { NULL },
  };

  kge_lua_push_basic_api (state);
  luaL_setfuncs (state, functions, 0);
  set_number (state, "REPL_NONE", 0);
  set_number (state, "REPL_AOF", KGE_SEND_TO_AOF);
  set_number (state, "REPL_SLAVE", KGE_SEND_TO_REPLICAS);
  set_number (state, "REPL_REPLICA", KGE_SEND_TO_REPLICAS);
  set_number (state, "REPL_ALL", KGE_SEND_TO_ALL);
  lua_setfield (state, 1, "redis");
  return 0;
}

int
kge_lua_furnish_scripts (lua_State *state)
{
  static const luaL_Reg functions[] = {
    { "replicate_commands", replicate_commands },
    { "breakpoint", no_breakpoint },
    { "debug", no_debug_output },
    { NULL },
  };

  kge_lua_furnish_functions (state);
  lua_getfield (state, 1, "redis");
  luaL_setfuncs (state, functions, 0);
  return 0;
}
