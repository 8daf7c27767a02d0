#include "script/vm.h"

#include "script/vm-text.h"

#include <luajit.h>

#define KEPT_BUFFER_SIZE (64 << 10)
#define GRANT_SIZE (1 << 20)
#define KEPT_GARBAGE_SIZE (8 << 20)

/* LuaJIT does not limit recursion through C functions such as gsub(), whose frame takes 9 KB. Looks
 * are so frequent that a script cannot get much further than this between two. */
#define MOST_STACK (1 << 20)
#define INSTRUCTIONS_PER_LOOK 256
#define LOOKS_PER_WATCH 16

G_GNUC_NO_INLINE static gboolean
ask_for_room (KgeVm *vm, gsize size)
{
  if (!kge_heap_has_room (vm->server->heap, size + GRANT_SIZE))
    return FALSE;
  vm->granted = vm->used + size + GRANT_SIZE;
  return TRUE;
}

/* Counts and limits what passes on to LuaJIT's own allocator, which is faster than malloc here. */
static void *
allocate (void *user_data, void *block, size_t old_size, size_t size)
{
  KgeVm *vm = user_data;

  if (G_UNLIKELY (size > old_size && vm->used + (size - old_size) > kge_vm_limit (vm)))
    return NULL;
  if (G_UNLIKELY (size > old_size && vm->used + (size - old_size) > vm->granted)
      && !ask_for_room (vm, size - old_size))
    return NULL;
  block = vm->allocate (vm->allocator, block, old_size, size);
  if (G_LIKELY (block != NULL || size == 0))
    vm->used += size - old_size;
  return block;
}

void
kge_lua_wrap (KgeVm *vm, lua_State *state, KgeHeld name)
{
  lua_createtable (state, 0, 1);
  kge_vm_push (vm, state, name);
  lua_pushvalue (state, -3);
  lua_rawset (state, -3);
  lua_replace (state, -2);
}

int
kge_lua_raise (lua_State *state, const char *text)
{
  lua_pushstring (state, text);
  kge_lua_wrap (kge_vm_of (state), state, KGE_HELD_ERR);
  return lua_error (state);
}

static void
look (lua_State *state, lua_Debug *event)
{
  KgeVm *vm = kge_vm_of (state);

  /* With large strings or tables, one instruction can take long. */
  if (++vm->looks % LOOKS_PER_WATCH != 0 && !vm->is_hurried && vm->used < KEPT_GARBAGE_SIZE)
    {
      kge_vm_check (vm, state);
      return;
    }
  if (vm->is_hurried)
    lua_sethook (state, look, LUA_MASKCOUNT, INSTRUCTIONS_PER_LOOK);
  vm->is_hurried = FALSE;
  kge_vm_watch_now (state);
}

void
kge_vm_watch_now (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);

  if (vm->aborted == NULL)
    vm->watch (vm);
  kge_vm_check (vm, state);
}

void
kge_vm_watch_soon (KgeVm *vm)
{
  vm->is_hurried = TRUE;
  lua_sethook (vm->state, look, LUA_MASKCOUNT, 1);
}

void
kge_vm_check (KgeVm *vm, lua_State *state)
{
  if (vm->stack_base - (guintptr) __builtin_frame_address (0) > MOST_STACK)
    vm->aborted = "ERR C stack overflow";
  if (G_LIKELY (vm->aborted == NULL))
    return;
  /* From now on every instruction raises the error again, so no pcall() can hold the script. */
  lua_sethook (state, look, LUA_MASKCOUNT, 1);
  kge_lua_raise (state, vm->aborted);
}

static int
set_up (lua_State *state)
{
  static const char *const names[] = {
    [KGE_HELD_ERR] = "err",
    [KGE_HELD_OK] = "ok",
    [KGE_HELD_DOUBLE] = "double",
    [KGE_HELD_BIG_NUMBER] = "big_number",
    [KGE_HELD_VERBATIM] = "verbatim_string",
    [KGE_HELD_MAP] = "map",
    [KGE_HELD_SET] = "set",
    [KGE_HELD_COUNTED] = "ignore_error_stats_update",
    [KGE_HELD_KEYS] = "KEYS",
    [KGE_HELD_ARGV] = "ARGV",
  };
  lua_CFunction *furnish = lua_touserdata (state, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      lua_pushstring (state, names[i]);
      kge_vm_hold (kge_vm_of (state), i);
    }
  kge_sandbox_open (state);
  lua_pushcfunction (state, *furnish);
  lua_pushvalue (state, -2);
  lua_call (state, 1, 0);
  kge_sandbox_seal (state);
  return 0;
}

KgeVm *
kge_vm_new (KgeServer *server, lua_CFunction furnish)
{
  lua_State *state = luaL_newstate ();
  g_autoptr (KgeVm) vm = NULL;

  if (state == NULL)
    return NULL;
  vm = g_new0 (KgeVm, 1);
  vm->state = state;
  vm->server = server;
  vm->granted = KEPT_GARBAGE_SIZE;
  vm->text.heap = vm->marks.heap = vm->spare.heap = server->heap;
  vm->random_state = kge_random_next (kge_heap_random (server->heap));
  vm->allocate = lua_getallocf (state, &vm->allocator);
  vm->used = ((gsize) lua_gc (state, LUA_GCCOUNT, 0) << 10) + lua_gc (state, LUA_GCCOUNTB, 0);
  lua_setallocf (state, allocate, vm);
  /* Compiled code never calls the hook that stops a runaway script. */
  luaJIT_setmode (state, 0, LUAJIT_MODE_ENGINE | LUAJIT_MODE_OFF);
  if (lua_cpcall (state, set_up, &furnish) != 0)
    return NULL;
  lua_sethook (state, look, LUA_MASKCOUNT, INSTRUCTIONS_PER_LOOK);
  return g_steal_pointer (&vm);
}

void
kge_vm_free (KgeVm *vm)
{
  /* LuaJIT unmaps its arena only if it finds its own allocator in place. */
  lua_setallocf (vm->state, vm->allocate, vm->allocator);
  lua_close (vm->state);
  kge_buffer_clear (&vm->text);
  kge_buffer_clear (&vm->marks);
  kge_buffer_clear (&vm->spare);
  g_free (vm);
}

int
kge_vm_load (lua_State *state, KgeSlice source, const char *chunk_name)
{
  KgeVm *vm = kge_vm_begin_text (state);

  kge_source_adapt (source, &vm->text);
  kge_vm_check_buffers (vm, state);
  return luaL_loadbufferx (state, vm->text.data, vm->text.length, chunk_name, "t");
}

typedef struct
{
  KgeSlice source;
  const char *chunk_name;
  int reference;
} Compilation;

static int
compile (lua_State *state)
{
  Compilation *compilation = lua_touserdata (state, 1);

  if (kge_vm_load (state, compilation->source, compilation->chunk_name) != 0)
    return lua_error (state);
  compilation->reference = luaL_ref (state, LUA_REGISTRYINDEX);
  return 0;
}

int
kge_vm_compile (KgeVm *vm,
                KgeSlice source,
                const char *chunk_name,
                const char *context,
                GError **error)
{
  Compilation compilation = { source, chunk_name, LUA_NOREF };

  if (lua_cpcall (vm->state, compile, &compilation) != 0)
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_SCRIPT, "%s: %s", context,
                   lua_tostring (vm->state, -1));
      lua_pop (vm->state, 1);
    }
  kge_vm_tidy (vm);
  return compilation.reference;
}

static int
collect (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);

  kge_vm_push (vm, state, KGE_HELD_GLOBALS);
  for (KgeHeld name = KGE_HELD_KEYS; name <= KGE_HELD_ARGV; name++)
    {
      kge_vm_push (vm, state, name);
      lua_pushnil (state);
      lua_rawset (state, -3);
    }
  /* Each cycle only halves LuaJIT's string table, stack and scratch buffer. */
  for (gsize before = G_MAXSIZE; vm->used < before - before / 8;)
    {
      before = vm->used;
      lua_gc (state, LUA_GCCOLLECT, 0);
    }
  return 0;
}

void
kge_vm_tidy (KgeVm *vm)
{
  if (G_UNLIKELY (vm->aborted != NULL))
    {
      vm->aborted = NULL;
      lua_sethook (vm->state, look, LUA_MASKCOUNT, INSTRUCTIONS_PER_LOOK);
    }
  if (G_UNLIKELY (vm->text.capacity + vm->marks.capacity + vm->spare.capacity > KEPT_BUFFER_SIZE))
    {
      kge_buffer_clear (&vm->text);
      kge_buffer_clear (&vm->marks);
      kge_buffer_clear (&vm->spare);
    }
  if (G_UNLIKELY (vm->used > MIN (vm->used_after_collection * 2 + KEPT_GARBAGE_SIZE,
                                  (vm->used_after_collection + kge_vm_limit (vm)) / 2)))
    {
      /* Entering a protected call allocates, so room must first be made without one. */
      lua_gc (vm->state, LUA_GCCOLLECT, 0);
      if (lua_cpcall (vm->state, collect, NULL) != 0)
        lua_pop (vm->state, 1);
      vm->used_after_collection = vm->used;
      vm->granted = vm->used + KEPT_GARBAGE_SIZE;
    }
}
