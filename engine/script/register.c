/* Loading one library: its shebang, and the run in which it calls redis.register_function(). */

#include "script/convert.h"
#include "script/function.h"
#include "script/run.h"

#define NAME_ERROR                                                                                 \
  "Library names can only contain letters, numbers, or underscores(_) and must be at least one "   \
  "character long"

typedef struct KgeLoading
{
  KgeLibrary *library;
  int chunk;
  gint64 give_up_at;
} KgeLoading;

/* The places on the stack of what register_function() was given. */
enum
{
  NAME = 1,
  CALLBACK,
  DESCRIPTION,
  FLAGS,
};

static gboolean
is_valid_name (KgeSlice name)
{
  for (gsize i = 0; i < name.length; i++)
    if (!g_ascii_isalnum (name.data[i]) && name.data[i] != '_')
      return FALSE;
  return name.length > 0 && name.length <= KGE_LONGEST_FUNCTION_NAME;
}

static void
require (lua_State *state, gboolean met, const char *complaint)
{
  if (!met)
    kge_lua_raise (state, lua_pushfstring (state, "ERR %s", complaint));
}

/* Moves the named argument on top into its place. */
static void
place_argument (lua_State *state)
{
  static const struct
  {
    const char *name;
    int type;
    const char *complaint;
  } arguments[] = {
    [NAME] = { "function_name", LUA_TSTRING,
               "function_name argument given to redis.register_function must be a string" },
    [CALLBACK] = { "callback", LUA_TFUNCTION,
                   "callback argument given to redis.register_function must be a function" },
    [DESCRIPTION] = { "description", LUA_TSTRING,
                      "description argument given to redis.register_function must be a string" },
    [FLAGS] = { "flags", LUA_TTABLE,
                "flags argument to redis.register_function must be a table representing function flags" },
  };
  int place = NAME;

  require (state, lua_type (state, -2) == LUA_TSTRING,
           "named argument key given to redis.register_function is not a string");
  while (place <= FLAGS && !kge_slice_is (kge_lua_slice (state, -2), arguments[place].name))
    place++;
  require (state, place <= FLAGS, "unknown argument given to redis.register_function");
  require (state,
           lua_type (state, -1) == arguments[place].type
               || (arguments[place].type == LUA_TSTRING && lua_isstring (state, -1)),
           arguments[place].complaint);
  lua_replace (state, place);
}

static void
spread_named_arguments (lua_State *state)
{
  require (state, lua_istable (state, 1),
           "calling redis.register_function with a single argument is only applicable to Lua table "
           "(representing named arguments).");
  for (int i = NAME; i <= FLAGS; i++)
    {
      lua_pushnil (state);
      lua_insert (state, 1);
    }
  for (lua_pushnil (state); lua_next (state, FLAGS + 1) != 0;)
    place_argument (state);
  require (state, !lua_isnil (state, NAME),
           "redis.register_function must get a function name argument");
  require (state, !lua_isnil (state, CALLBACK),
           "redis.register_function must get a callback argument");
}

static KgeScriptFlags
read_flags (lua_State *state)
{
  KgeScriptFlags flags = 0;

  for (int i = 1; lua_istable (state, FLAGS); i++, lua_pop (state, 1))
    {
      KgeScriptFlags flag;

      lua_rawgeti (state, FLAGS, i);
      if (lua_isnil (state, -1))
        break;
      flag = lua_isstring (state, -1) ? kge_script_flag_from_name (kge_lua_slice (state, -1)) : 0;
      require (state, flag != 0, "unknown flag given");
      flags |= flag;
    }
  return flags;
}

static int
register_function (lua_State *state)
{
  KgeLoading *loading = kge_vm_of (state)->loading;
  KgeFunction function = { 0 };
  const char *description;
  KgeFunction *kept;

  require (state, loading != NULL,
           "redis.register_function can only be called on FUNCTION LOAD command");
  require (state, lua_gettop (state) == 1 || lua_gettop (state) == 2,
           "wrong number of arguments to redis.register_function");
  if (lua_gettop (state) == 1)
    spread_named_arguments (state);
  lua_settop (state, FLAGS);
  require (state, lua_isstring (state, NAME),
           "first argument to redis.register_function must be a string");
  require (state, lua_isfunction (state, CALLBACK),
           "second argument to redis.register_function must be a function");
  function.flags = read_flags (state);
  require (state, is_valid_name (kge_lua_slice (state, NAME)), NAME_ERROR);
  require (state, g_tree_lookup (loading->library->functions, lua_tostring (state, NAME)) == NULL,
           "Function already exists in the library");
  description = lua_tostring (state, DESCRIPTION);
  lua_pushvalue (state, CALLBACK);
  function.reference = luaL_ref (state, LUA_REGISTRYINDEX);

  /* Lua can raise no more errors, so memory may be taken. */
  function.name = g_strdup (lua_tostring (state, NAME));
  function.description = g_strdup (description);
  function.library = loading->library;
  kept = g_memdup2 (&function, sizeof function);
  g_tree_insert (loading->library->functions, kept->name, kept);
  return 0;
}

static void
watch_load (KgeVm *vm)
{
  if (g_get_monotonic_time () > vm->loading->give_up_at)
    vm->aborted = "ERR FUNCTION LOAD timeout";
}

/* The library sees only `redis`, and of that only what needs no data. */
static int
run_chunk (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);

  lua_newtable (state);
  kge_lua_push_basic_api (state);
  lua_pushcfunction (state, register_function);
  lua_setfield (state, -2, "register_function");
  kge_sandbox_shield (state, TRUE);
  lua_setfield (state, -2, "redis");
  kge_sandbox_shield (state, TRUE);
  kge_sandbox_show_globals (state);

  lua_rawgeti (state, LUA_REGISTRYINDEX, vm->loading->chunk);
  lua_call (state, 0, 0);
  return 0;
}

static gboolean
register_all (KgeVm *vm, KgeLoading *loading, GError **error)
{
  gboolean ran;

  vm->loading = loading;
  kge_vm_begin (vm, watch_load);
  ran = lua_cpcall (vm->state, run_chunk, NULL) == 0;
  vm->loading = NULL;
  if (!ran)
    {
      gboolean has_code = lua_istable (vm->state, -1);

      if (has_code)
        {
          kge_vm_push (vm, vm->state, KGE_HELD_ERR);
          lua_rawget (vm->state, -2);
        }
      kge_script_fail (error, "Error registering functions: %s%.*s", has_code ? "" : "ERR ",
                       KGE_LONGEST_SCRIPT_ERROR,
                       lua_type (vm->state, -1) == LUA_TSTRING ? lua_tostring (vm->state, -1)
                                                               : "unknown error");
    }
  lua_settop (vm->state, 0);
  kge_vm_push (vm, vm->state, KGE_HELD_GLOBALS);
  kge_sandbox_show_globals (vm->state);
  luaL_unref (vm->state, LUA_REGISTRYINDEX, loading->chunk);
  kge_vm_tidy (vm);
  return ran
         && (g_tree_nnodes (loading->library->functions) > 0
             || kge_script_fail (error, "No functions registered"));
}

static gboolean
read_name (KgeSlice source, KgeLibrary *library, GError **error)
{
  g_autofree KgeSlice *words = NULL;
  KgeSlice name = { 0 };
  gsize count;

  if (!kge_has_shebang (source))
    return kge_script_fail (error, "Missing library metadata");
  if ((words = kge_shebang_words (source, &count)) == NULL)
    return kge_script_fail (error, "Invalid library metadata");
  for (gsize i = 1; i < count; i++)
    {
      if (g_ascii_strncasecmp (words[i].data, "name=", strlen ("name=")) != 0)
        return kge_script_fail (error, "Invalid metadata value given: %.*s", KGE_PRINT (words[i]));
      if (name.data != NULL)
        return kge_script_fail (error,
                                "Invalid metadata value, name argument was given multiple times");
      name = KGE_SLICE (words[i].data + strlen ("name="), words[i].length - strlen ("name="));
    }
  if (name.data == NULL)
    return kge_script_fail (error, "Library name was not given");
  if (!is_valid_name (name))
    return kge_script_fail (error, NAME_ERROR);
  if (!kge_slice_is (words[0], "#!lua"))
    return kge_script_fail (error, "Engine '%.128s' not found", words[0].data + strlen ("#!"));
  library->name = g_strdup (name.data);
  return TRUE;
}

static void
free_function (void *data)
{
  KgeFunction *function = data;

  luaL_unref (function->library->vm->state, LUA_REGISTRYINDEX, function->reference);
  g_free (function->name);
  g_free (function->description);
  g_free (function);
}

KgeLibrary *
kge_library_compile (KgeLibraries *libraries, KgeSlice source, int milliseconds, GError **error)
{
  g_autoptr (KgeLibrary) library = g_new0 (KgeLibrary, 1);
  KgeLoading loading = { library };

  library->functions = g_tree_new_full ((GCompareDataFunc) strcmp, NULL, NULL, free_function);
  if (!read_name (source, library, error))
    return NULL;
  if (libraries->vm == NULL)
    libraries->vm = kge_run_new_vm (libraries->server, TRUE, error);
  if ((library->vm = libraries->vm) == NULL)
    return NULL;
  loading.chunk = kge_vm_compile (library->vm, kge_skip_shebang (source), "@user_function",
                                  "Error compiling function", error);
  loading.give_up_at = g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND;
  if (loading.chunk == LUA_NOREF || !register_all (library->vm, &loading, error))
    return NULL;
  library->source = g_bytes_new (source.data, source.length);
  return g_steal_pointer (&library);
}

void
kge_library_free (KgeLibrary *library)
{
  g_tree_unref (library->functions);
  g_bytes_unref (library->source);
  g_free (library->name);
  g_free (library);
}
