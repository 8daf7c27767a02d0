/* A LuaJIT state that scripts cannot leave, exhaust or change for one another.
 *
 * A Lua error unwinds past C frames without running their clean-ups, so code that Lua calls owns no
 * memory: it works in the buffers here. Anything that can allocate runs under a protected call. */

#pragma once

#include "base/buffer.h"
#include "server/server.h"

#include <lauxlib.h>
#include <lua.h>

/* Strings and tables that every run needs, kept where they are quick to reach. */
typedef enum
{
  KGE_HELD_ERR,
  KGE_HELD_OK,
  KGE_HELD_DOUBLE,
  KGE_HELD_BIG_NUMBER,
  KGE_HELD_VERBATIM,
  KGE_HELD_MAP,
  KGE_HELD_SET,
  KGE_HELD_COUNTED,
  KGE_HELD_KEYS,
  KGE_HELD_ARGV,
  KGE_HELD_GLOBALS,  /* The real table behind the read-only _G. */
  KGE_HELD_SHIELDED, /* From each read-only view to its real table. */
  KGE_HELD_RUNNER,
  KGE_HELD_ERROR_HANDLER,
  KGE_HELD_COUNT,
} KgeHeld;

typedef struct KgeVm KgeVm;

/* Called every few thousand instructions; it may set `aborted`. */
typedef void (*KgeWatchFunc) (KgeVm *vm);

struct KgeVm
{
  lua_State *state;
  KgeServer *server;
  lua_Alloc allocate;
  void *allocator;
  gsize used;
  gsize granted; /* It may use this much without asking the heap for room. */
  gsize used_after_collection;
  const char *aborted; /* The error with which the running code must end, whatever it catches. */
  KgeWatchFunc watch;
  guint looks;
  gboolean is_hurried;
  guintptr stack_base;
  struct KgeLoading *loading; /* While a library registers its functions. */
  guint64 random_state;
  KgeBuffer text;  /* What an encoder is writing. */
  KgeBuffer marks; /* Of gsize: where in `text` each pair of the open maps starts. */
  KgeBuffer spare;
  int held[KGE_HELD_COUNT];
};

/* @furnish adds to the globals, which are its argument. Returns NULL if memory is short. */
KgeVm *kge_vm_new (KgeServer *server, lua_CFunction furnish);
void kge_vm_free (KgeVm *vm);

static inline KgeVm *
kge_vm_of (lua_State *state)
{
  void *vm;

  lua_getallocf (state, &vm);
  return vm;
}

static inline gsize
kge_vm_limit (const KgeVm *vm)
{
  return vm->server->config->script_max_memory;
}

static inline void
kge_vm_push (KgeVm *vm, lua_State *state, KgeHeld held)
{
  lua_rawgeti (state, LUA_REGISTRYINDEX, vm->held[held]);
}

/* Pops the value to hold. */
static inline void
kge_vm_hold (KgeVm *vm, KgeHeld held)
{
  vm->held[held] = luaL_ref (vm->state, LUA_REGISTRYINDEX);
}

/* Pushes the function that @source defines, or else an error message. Returns Lua's status. */
int kge_vm_load (lua_State *state, KgeSlice source, const char *chunk_name);

/* Returns a registry reference to the compiled function; or LUA_NOREF, with @error starting with
 * @context. */
int kge_vm_compile (KgeVm *vm,
                    KgeSlice source,
                    const char *chunk_name,
                    const char *context,
                    GError **error);

/* Before any script's code runs. */
static inline void
kge_vm_begin (KgeVm *vm, KgeWatchFunc watch)
{
  vm->watch = watch;
  vm->stack_base = (guintptr) __builtin_frame_address (0);
}

/* Raises an error if the code has been aborted, or has recursed too far through C functions. */
void kge_vm_check (KgeVm *vm, lua_State *state);

/* For a C function that runs long: calls `watch`, and then checks as the former does. */
void kge_vm_watch_now (lua_State *state);

/* After work that may have taken long: has `watch` called at the next instruction. */
void kge_vm_watch_soon (KgeVm *vm);

/* After a run: forgets an abort, and gives back what a greedy script took. */
void kge_vm_tidy (KgeVm *vm);

static inline KgeSlice
kge_lua_slice (lua_State *state, int index)
{
  KgeSlice slice;

  slice.data = lua_tolstring (state, index, &slice.length);
  return slice;
}

static inline KgeSlice
kge_lua_check_slice (lua_State *state, int index)
{
  KgeSlice slice;

  slice.data = luaL_checklstring (state, index, &slice.length);
  return slice;
}

static inline void
kge_lua_push_slice (lua_State *state, KgeSlice slice)
{
  lua_pushlstring (state, slice.length > 0 ? slice.data : "", slice.length);
}

/* Replaces the value on top by a table that holds it under @name. */
void kge_lua_wrap (KgeVm *vm, lua_State *state, KgeHeld name);

/* Raises the error @text, which starts with its code. */
int kge_lua_raise (lua_State *state, const char *text);

/* Cuts toward zero. What does not fit gives the lowest integer, as in Redis on x86. */
static inline gint64
kge_lua_integer (double number)
{
  return number >= -0x1p63 && number < 0x1p63 ? (gint64) number : G_MININT64;
}

/* Builds the globals from the standard libraries and ours, leaving their real table on top. */
void kge_sandbox_open (lua_State *state);

/* Makes the globals, which are on top, and each table in them read-only. */
void kge_sandbox_seal (lua_State *state);

/* Replaces the table on top by a read-only view. With @strict, a missing name is an error. */
void kge_sandbox_shield (lua_State *state, gboolean strict);

/* Pops a table, and makes it what all code sees as its globals. */
void kge_sandbox_show_globals (lua_State *state);

/* Each pushes its library. */
int kge_lua_open_json (lua_State *state);
int kge_lua_open_msgpack (lua_State *state);
int kge_lua_open_struct (lua_State *state);

/* Appends @source, rewritten so that LuaJIT takes it as Lua 5.1 does. */
void kge_source_adapt (KgeSlice source, KgeBuffer *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeVm, kge_vm_free)
