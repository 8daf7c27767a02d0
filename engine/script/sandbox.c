/* What scripts see of Lua: the names that Redis offers, and no others.
 *
 * A read-only table is an empty one whose metatable reads from the real table and refuses writes.
 * The functions that ignore metatables are replaced by ones that know these views. */

#include "script/pattern.h"
#include "script/vm.h"

#include <lualib.h>
#include <math.h>

#define READ_ONLY_ERROR "Attempt to modify a readonly table"

static int
refuse_write (lua_State *state)
{
  return luaL_error (state, READ_ONLY_ERROR);
}

static int
refuse_read (lua_State *state)
{
  return luaL_error (state, "Script attempted to access nonexistent global variable '%s'",
                     lua_isstring (state, 2) ? lua_tostring (state, 2) : luaL_typename (state, 2));
}

/* If the first argument is a view, puts the real table in its place. */
static gboolean
unshield (lua_State *state)
{
  luaL_checktype (state, 1, LUA_TTABLE);
  if (!lua_getmetatable (state, 1))
    return FALSE;
  kge_vm_push (kge_vm_of (state), state, KGE_HELD_SHIELDED);
  lua_pushvalue (state, 1);
  lua_rawget (state, -2);
  if (lua_isnil (state, -1))
    {
      lua_pop (state, 3);
      return FALSE;
    }
  lua_replace (state, 1);
  lua_pop (state, 2);
  return TRUE;
}

static void
check_writable (lua_State *state)
{
  if (unshield (state))
    {
      lua_pushliteral (state, READ_ONLY_ERROR);
      lua_error (state);
    }
}

/* Calls the function that the running one stands in for. */
static int
call_original (lua_State *state)
{
  lua_pushvalue (state, lua_upvalueindex (1));
  lua_insert (state, 1);
  lua_call (state, lua_gettop (state) - 1, LUA_MULTRET);
  return lua_gettop (state);
}

static int
guarded_write (lua_State *state)
{
  check_writable (state);
  return call_original (state);
}

static int
guarded_read (lua_State *state)
{
  unshield (state);
  return call_original (state);
}

static int
guarded_next (lua_State *state)
{
  unshield (state);
  lua_settop (state, 2);
  if (lua_next (state, 1))
    return 2;
  lua_pushnil (state);
  return 1;
}

/* Ordinary tables get LuaJIT's own iterator, which its interpreter runs much faster. */
static int
guarded_pairs (lua_State *state)
{
  lua_settop (state, 1);
  lua_pushvalue (state, 1);
  if (!unshield (state))
    {
      lua_settop (state, 1);
      return call_original (state);
    }
  lua_pushcfunction (state, guarded_next);
  lua_pushvalue (state, 2);
  lua_pushnil (state);
  return 3;
}

static int
guarded_insert (lua_State *state)
{
  check_writable (state);
  if (lua_gettop (state) != 2)
    return call_original (state);
  lua_rawseti (state, 1, lua_objlen (state, 1) + 1);
  return 0;
}

/* As in Redis, a command's error is caught as its text. */
static int
catch_as_text (lua_State *state)
{
  luaL_checkany (state, 1);
  kge_vm_check (kge_vm_of (state), state);
  lua_pushboolean (state, lua_pcall (state, lua_gettop (state) - 1, LUA_MULTRET, 0) == 0);
  lua_insert (state, 1);
  if (!lua_toboolean (state, 1) && lua_istable (state, 2))
    {
      kge_vm_push (kge_vm_of (state), state, KGE_HELD_ERR);
      lua_rawget (state, 2);
      if (lua_isstring (state, -1))
        lua_insert (state, 2);
      lua_settop (state, 2);
    }
  return lua_gettop (state);
}

/* A handler of the error that ends a script would run inside the hook, where nothing can stop it.
 */
static int
handle_unless_aborted (lua_State *state)
{
  return kge_vm_of (state)->aborted != NULL ? 1 : call_original (state);
}

static int
guarded_xpcall (lua_State *state)
{
  luaL_checkany (state, 2);
  lua_settop (state, 2);
  lua_pushcclosure (state, handle_unless_aborted, 1);
  return call_original (state);
}

/* As in Lua 5.1. A chain of coroutines that ran no Lua code could not be stopped. */
static int
guarded_coroutine (lua_State *state)
{
  luaL_argcheck (state, lua_isfunction (state, 1) && !lua_iscfunction (state, 1), 1,
                 "Lua function expected");
  return call_original (state);
}

static int
open_coroutines (lua_State *state)
{
  lua_getglobal (state, "coroutine");
  return 1;
}

/* Stopping or tuning the collector would outlast the script. */
static int
guarded_collect (lua_State *state)
{
  const char *option = luaL_optstring (state, 1, "collect");

  if (!g_str_equal (option, "stop") && !g_str_has_prefix (option, "set"))
    return call_original (state);
  lua_pushinteger (state, 0);
  return 1;
}

/* Takes only source text, since bytecode is not checked and can reach any memory. */
static int
load_string (lua_State *state)
{
  KgeSlice source = kge_lua_check_slice (state, 1);

  if (kge_vm_load (state, source, luaL_optstring (state, 2, source.data)) == 0)
    return 1;
  lua_pushnil (state);
  lua_insert (state, -2);
  return 2;
}

static int
load_pieces (lua_State *state)
{
  luaL_Buffer source;

  luaL_checktype (state, 1, LUA_TFUNCTION);
  lua_pushstring (state, luaL_optstring (state, 2, "=(load)"));
  lua_insert (state, 2);
  lua_settop (state, 2);
  luaL_buffinit (state, &source);
  for (;;)
    {
      lua_pushvalue (state, 1);
      lua_call (state, 0, 1);
      if (!lua_isstring (state, -1) || lua_objlen (state, -1) == 0)
        break;
      luaL_addvalue (&source);
    }
  lua_pop (state, 1);
  luaL_pushresult (&source);
  lua_replace (state, 1);
  return load_string (state);
}

/* POSIX's 48-bit generator, so that a seeded script draws the numbers that it does in Redis. */
static int
draw_random (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);
  int count = lua_gettop (state);
  double fraction, least, most;

  vm->random_state = (vm->random_state * 0x5DEECE66D + 11) & ((G_GUINT64_CONSTANT (1) << 48) - 1);
  fraction = (double) ((vm->random_state >> 17) % G_MAXINT32) / G_MAXINT32;
  if (count > 2)
    return luaL_error (state, "wrong number of arguments");
  if (count > 0)
    {
      least = count == 2 ? trunc (luaL_checknumber (state, 1)) : 1;
      most = trunc (luaL_checknumber (state, count));
      luaL_argcheck (state, least <= most, count, "interval is empty");
      fraction = floor (fraction * (most - least + 1)) + least;
    }
  lua_pushnumber (state, fraction);
  return 1;
}

static int
seed_random (lua_State *state)
{
  guint32 seed = kge_lua_integer (luaL_checknumber (state, 1));

  kge_vm_of (state)->random_state = (guint64) seed << 16 | 0x330E;
  return 0;
}

/* LuaJIT's own takes up to 254 digits. */
static int
format_hex (lua_State *state)
{
  double digits = luaL_optnumber (state, 2, 8);

  luaL_checknumber (state, 1);
  lua_settop (state, 1);
  lua_pushnumber (state, CLAMP (digits, -8, 8));
  return call_original (state);
}

static const struct
{
  const char *name; /* NULL for the base library. */
  lua_CFunction open;
  const char *kept; /* NULL for all. */
  luaL_Reg replaced[12];
} libraries[] = {
  { NULL,
    luaopen_base,
    "_VERSION assert collectgarbage error gcinfo getmetatable ipairs next pairs rawequal "
    "rawget rawset select setmetatable tonumber tostring type unpack xpcall",
    { { "collectgarbage", guarded_collect },
      { "load", load_pieces },
      { "loadstring", load_string },
      { "next", guarded_next },
      { "pairs", guarded_pairs },
      { "pcall", catch_as_text },
      { "rawget", guarded_read },
      { "rawset", guarded_write },
      { "setmetatable", guarded_write },
      { "xpcall", guarded_xpcall } } },
  { "coroutine",
    open_coroutines,
    "create resume running status wrap yield",
    { { "create", guarded_coroutine }, { "wrap", guarded_coroutine } } },
  { "string",
    luaopen_string,
    "byte char dump format len lower rep reverse sub upper",
    { { "find", kge_lua_string_find },
      { "gfind", kge_lua_string_gmatch },
      { "gmatch", kge_lua_string_gmatch },
      { "gsub", kge_lua_string_gsub },
      { "match", kge_lua_string_match } } },
  { "table",
    luaopen_table,
    "concat foreach foreachi getn insert maxn remove sort",
    { { "insert", guarded_insert } } },
  { "math",
    luaopen_math,
    "abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp huge ldexp log log10 max min "
    "mod=fmod modf pi pow rad sin sinh sqrt tan tanh",
    { { "random", draw_random }, { "randomseed", seed_random } } },
  { "bit", luaopen_bit, NULL, { { "tohex", format_hex } } },
  { "cjson", kge_lua_open_json },
  { "cmsgpack", kge_lua_open_msgpack },
  { "struct", kge_lua_open_struct },
};

/* Replaces the table on top by one with only the listed names, where "a=b" gives b the name a. */
static void
keep_only (lua_State *state, const char *names)
{
  lua_newtable (state);
  while (*names != '\0')
    {
      gsize length = strcspn (names, " =");

      lua_pushlstring (state, names, length);
      if (names[length] == '=')
        length = strcspn (names += length + 1, " ");
      lua_pushlstring (state, names, length);
      lua_rawget (state, -4);
      lua_rawset (state, -3);
      names += length + (names[length] == ' ');
    }
  lua_remove (state, -2);
}

static void
open_library (lua_State *state, gsize index)
{
  lua_pushcfunction (state, libraries[index].open);
  lua_call (state, 0, 1);
  if (libraries[index].kept != NULL)
    keep_only (state, libraries[index].kept);
  for (const luaL_Reg *function = libraries[index].replaced; function->name != NULL; function++)
    {
      lua_getfield (state, -1, function->name);
      lua_pushcclosure (state, function->func, 1);
      lua_setfield (state, -2, function->name);
    }
}

void
kge_sandbox_open (lua_State *state)
{
  /* Weak, since each library that loads is given views of its own. */
  lua_newtable (state);
  lua_newtable (state);
  lua_pushliteral (state, "kv");
  lua_setfield (state, -2, "__mode");
  lua_setmetatable (state, -2);
  kge_vm_hold (kge_vm_of (state), KGE_HELD_SHIELDED);
  open_library (state, 0);
  for (gsize i = 1; i < G_N_ELEMENTS (libraries); i++)
    {
      open_library (state, i);
      lua_setfield (state, -2, libraries[i].name);
    }
}

/* Makes the empty table on top a view of the one below it, which is removed. */
static void
make_view (lua_State *state)
{
  kge_vm_push (kge_vm_of (state), state, KGE_HELD_SHIELDED);
  lua_pushvalue (state, -2);
  lua_pushvalue (state, -4);
  lua_rawset (state, -3);
  lua_pop (state, 1);

  lua_createtable (state, 0, 3);
  lua_pushvalue (state, -3);
  lua_setfield (state, -2, "__index");
  lua_pushcfunction (state, refuse_write);
  lua_setfield (state, -2, "__newindex");
  lua_pushboolean (state, FALSE);
  lua_setfield (state, -2, "__metatable");
  lua_setmetatable (state, -2);
  lua_remove (state, -2);
}

static void
make_strict (lua_State *state)
{
  lua_createtable (state, 0, 1);
  lua_pushcfunction (state, refuse_read);
  lua_setfield (state, -2, "__index");
  lua_setmetatable (state, -2);
}

void
kge_sandbox_shield (lua_State *state, gboolean strict)
{
  if (strict)
    make_strict (state);
  lua_newtable (state);
  make_view (state);
}

/* Pops a view and then a value, for which getmetatable() will give a read-only {__index = view}. */
static void
disguise_metatable (lua_State *state)
{
  lua_getmetatable (state, -2);
  lua_createtable (state, 0, 1);
  lua_pushvalue (state, -3);
  lua_setfield (state, -2, "__index");
  kge_sandbox_shield (state, FALSE);
  lua_setfield (state, -2, "__metatable");
  lua_pop (state, 3);
}

/* The state's first table of globals becomes the view, since every function already points to it.
 */
void
kge_sandbox_seal (lua_State *state)
{
  int globals = lua_gettop (state);

  for (lua_pushnil (state); lua_next (state, LUA_GLOBALSINDEX) != 0; lua_pop (state, 1))
    {
      lua_pushvalue (state, -2);
      lua_pushnil (state);
      lua_rawset (state, LUA_GLOBALSINDEX);
    }
  lua_pushliteral (state, "");
  lua_getmetatable (state, -1);
  lua_getfield (state, globals, "string");
  lua_setfield (state, -2, "__index");
  lua_settop (state, globals);

  for (lua_pushnil (state); lua_next (state, globals) != 0; lua_settop (state, globals + 1))
    if (lua_istable (state, -1))
      {
        kge_sandbox_shield (state, FALSE);
        lua_pushvalue (state, -2);
        lua_insert (state, -2);
        lua_rawset (state, globals);
      }
  lua_pushliteral (state, "");
  lua_getfield (state, globals, "string");
  disguise_metatable (state);

  lua_pushvalue (state, LUA_GLOBALSINDEX);
  lua_setfield (state, globals, "_G");
  make_strict (state);
  lua_pushvalue (state, globals);
  kge_vm_hold (kge_vm_of (state), KGE_HELD_GLOBALS);
  lua_pushvalue (state, LUA_GLOBALSINDEX);
  make_view (state);
  lua_pushvalue (state, LUA_GLOBALSINDEX);
  disguise_metatable (state);
}

void
kge_sandbox_show_globals (lua_State *state)
{
  lua_getmetatable (state, LUA_GLOBALSINDEX);
  lua_insert (state, -2);
  lua_setfield (state, -2, "__index");
  lua_pop (state, 1);
}
