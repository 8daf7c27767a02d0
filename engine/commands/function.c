/* FCALL and FUNCTION. */

#include "script/function.h"

#include "base/glob.h"
#include "commands/arguments.h"
#include "commands/families.h"
#include "persist/payload.h"
#include "script/run.h"

#define LOAD_MILLISECONDS 500

static const KgeFunction *
function_of (const KgeCall *call)
{
  return kge_libraries_find_function (kge_libraries_of (call->server), call->argv[1]);
}

static void
cmd_fcall (KgeCall *call)
{
  const KgeFunction *function = function_of (call);
  KgeRun run = { call, .is_function = TRUE };

  if (function == NULL)
    {
      kge_reply_error (call, "ERR Function not found");
      return;
    }
  if (!kge_run_parse_key_count (&run, "ERR Bad number of keys provided"))
    return;
  run.vm = function->library->vm;
  run.reference = function->reference;
  run.name = function->name;
  run.flags = function->flags;
  run.read_only = (call->command->flags & KGE_CMD_READONLY) != 0;
  kge_run_perform (&run);
}

static guint
refine_fcall (KgeCall *call)
{
  const KgeFunction *function = function_of (call);

  return function != NULL ? kge_script_command_flags (call->command, function->flags)
                          : call->command->flags;
}

static int
load_time_of (const KgeCall *call)
{
  return call->client->flags & KGE_CLIENT_REPLAY ? KGE_STORED_LOAD_MILLISECONDS : LOAD_MILLISECONDS;
}

/* Libraries are data: they are saved and replicated. */
static void
note_change (KgeCall *call)
{
  call->server->changes++;
}

static void
cmd_load (KgeCall *call)
{
  g_autoptr (GError) error = NULL;
  const KgeLibrary *library;

  for (int i = 2; i < call->argc - 1; i++)
    if (!kge_argument_is (call, i, "replace"))
      {
        kge_reply_error (call, "ERR Unknown option given: %.*s", KGE_PRINT (call->argv[i]));
        return;
      }
  library = kge_libraries_add_one (kge_libraries_of (call->server), call->argv[call->argc - 1],
                                   call->argc > 3, load_time_of (call), &error);
  if (library == NULL)
    {
      kge_reply_error (call, "ERR %s", error->message);
      return;
    }
  note_change (call);
  kge_reply_text (call, library->name);
}

static void
cmd_delete (KgeCall *call)
{
  KgeSlice word = call->argv[2];
  g_autofree char *name = g_strndup (word.data, MIN (word.length, KGE_LONGEST_FUNCTION_NAME));

  if (strlen (name) != word.length || !kge_libraries_remove (kge_libraries_of (call->server), name))
    {
      kge_reply_error (call, "ERR Library not found");
      return;
    }
  note_change (call);
  kge_reply_ok (call);
}

static void
cmd_flush (KgeCall *call)
{
  if (call->argc > 3
          ? !kge_reply_subcommand_error (call)
          : !kge_script_parse_flush (call, "ERR FUNCTION FLUSH only supports SYNC|ASYNC option"))
    return;
  kge_libraries_install (kge_libraries_new (call->server));
  note_change (call);
  kge_reply_ok (call);
}

static void
cmd_dump (KgeCall *call)
{
  g_auto (KgeBuffer) payload = { 0 };

  kge_payload_of_functions (call->server, &payload);
  if (payload.failed)
    kge_reply_no_memory (call);
  else
    kge_reply_bulk (call, kge_buffer_slice (&payload));
}

static gboolean
restore (KgeCall *call, gboolean flush, gboolean replace, GError **error)
{
  g_autoptr (GPtrArray) sources = kge_payload_read_functions (call->argv[2], error);
  g_autoptr (KgeLibraries) fresh = flush ? kge_libraries_new (call->server) : NULL;

  if (sources == NULL
      || (sources->len > 0
          && kge_libraries_add_all (flush ? fresh : kge_libraries_of (call->server), sources,
                                    replace, load_time_of (call), error)
                 == NULL))
    return FALSE;
  if (flush)
    kge_libraries_install (g_steal_pointer (&fresh));
  note_change (call);
  return TRUE;
}

static void
cmd_restore (KgeCall *call)
{
  KgeSlice policy = call->argc > 3 ? call->argv[3] : KGE_LITERAL ("append");
  gboolean flush = kge_slice_is (policy, "flush");
  gboolean replace = kge_slice_is (policy, "replace");
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) message = NULL;

  if (call->argc > 4)
    kge_reply_subcommand_error (call);
  else if (!flush && !replace && !kge_slice_is (policy, "append"))
    kge_reply_error (call, "ERR Wrong restore policy given, value should be either FLUSH, APPEND "
                           "or REPLACE.");
  else if (restore (call, flush, replace, &error))
    kge_reply_ok (call);
  else
    {
      /* Here, unlike in LOAD, Redis does not quote the name of a library that exists. */
      message = g_string_new (error->message);
      if (g_str_has_prefix (message->str, "Library '"))
        g_string_replace (message, "'", "", 0);
      kge_reply_error (call, "ERR %s", message->str);
    }
}

static void
reply_library (KgeCall *call, const KgeLibrary *library, gboolean with_code)
{
  kge_reply_map (call, with_code ? 4 : 3);
  kge_reply_text_field (call, "library_name", library->name);
  kge_reply_text_field (call, "engine", "LUA");
  kge_reply_text (call, "functions");
  kge_reply_array (call, g_tree_nnodes (library->functions));
  for (GTreeNode *node = g_tree_node_first (library->functions); node != NULL;
       node = g_tree_node_next (node))
    {
      const KgeFunction *function = g_tree_node_value (node);

      kge_reply_map (call, 3);
      kge_reply_text_field (call, "name", function->name);
      kge_reply_text_field (call, "description", function->description);
      kge_reply_text (call, "flags");
      kge_reply_script_flags (call, function->flags);
    }
  if (!with_code)
    return;
  kge_reply_text (call, "library_code");
  kge_reply_bulk (call, KGE_SLICE (g_bytes_get_data (library->source, NULL),
                                   g_bytes_get_size (library->source)));
}

static gboolean
parse_list (KgeCall *call, gboolean *with_code, KgeSlice *pattern)
{
  for (int i = 2; i < call->argc; i++)
    if (!*with_code && kge_argument_is (call, i, "withcode"))
      *with_code = TRUE;
    else if (pattern->data != NULL || !kge_argument_is (call, i, "libraryname"))
      return kge_reply_error (call, "ERR Unknown argument %.*s", KGE_PRINT (call->argv[i]));
    else if (++i == call->argc)
      return kge_reply_error (call, "ERR library name argument was not given");
    else
      *pattern = call->argv[i];
  return TRUE;
}

static void
cmd_list (KgeCall *call)
{
  gsize mark = kge_reply_mark (call);
  gboolean with_code = FALSE;
  KgeSlice pattern = { 0 };
  gsize count = 0;

  if (!parse_list (call, &with_code, &pattern))
    return;
  for (GTreeNode *node = g_tree_node_first (kge_libraries_of (call->server)->by_name); node != NULL;
       node = g_tree_node_next (node))
    if (pattern.data == NULL
        || kge_glob_match_any_case (pattern, kge_slice_of (g_tree_node_key (node))))
      {
        reply_library (call, g_tree_node_value (node), with_code);
        count++;
      }
  kge_reply_array_at (call, mark, count);
}

static void
reply_running (KgeCall *call, const KgeRun *run)
{
  kge_reply_map (call, 3);
  kge_reply_text_field (call, "name", run->name);
  kge_reply_text (call, "command");
  kge_reply_array (call, run->call->argc);
  for (int i = 0; i < run->call->argc; i++)
    kge_reply_bulk (call, run->call->argv[i]);
  kge_reply_integer_field (call, "duration_ms", kge_run_duration (run));
}

static void
cmd_stats (KgeCall *call)
{
  const KgeLibraries *libraries = kge_libraries_of (call->server);
  const KgeRun *run = call->server->scripting->run;

  if (run != NULL && !run->is_function)
    {
      kge_reply_error (call, "%s", call->server->busy_error);
      return;
    }
  kge_reply_map (call, 2);
  kge_reply_text (call, "running_script");
  if (run != NULL)
    reply_running (call, run);
  else
    kge_reply_null (call);
  kge_reply_text (call, "engines");
  kge_reply_map (call, 1);
  kge_reply_text (call, "LUA");
  kge_reply_map (call, 2);
  kge_reply_integer_field (call, "libraries_count", g_tree_nnodes (libraries->by_name));
  kge_reply_integer_field (call, "functions_count", g_hash_table_size (libraries->functions));
}

static void
cmd_kill (KgeCall *call)
{
  kge_run_kill (call, TRUE);
}

static const KgeCommand function_commands[] = {
  { "load", cmd_load, -3, KGE_CMD_GROW | KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING,
    .syntax = "[REPLACE] function-code", .summary = "Adds a library of Lua functions." },
  { "delete", cmd_delete, 3, KGE_CMD_WRITE | KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING,
    .syntax = "library-name", .summary = "Removes a library with its functions." },
  { "flush", cmd_flush, -2, KGE_CMD_WRITE | KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING,
    .syntax = "[ASYNC|SYNC]", .summary = "Removes all libraries." },
  { "dump", cmd_dump, 2, KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING,
    .summary = "Packs all libraries into a value that FUNCTION RESTORE takes." },
  { "restore", cmd_restore, -3, KGE_CMD_GROW | KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING,
    .syntax = "serialized-value [FLUSH|APPEND|REPLACE]",
    .summary = "Adds the libraries of a dump: all of them, or none." },
  { "list", cmd_list, -2, KGE_CMD_NO_SCRIPT, KGE_ACL_SCRIPTING,
    .syntax = "[LIBRARYNAME library-name-pattern] [WITHCODE]",
    .summary = "Lists the libraries and their functions." },
  { "stats", cmd_stats, 2, KGE_CMD_NO_SCRIPT | KGE_CMD_ALLOW_BUSY, KGE_ACL_SCRIPTING,
    .summary = "Names the running function, and counts the libraries and functions." },
  { "kill", cmd_kill, 2, KGE_CMD_NO_SCRIPT | KGE_CMD_ALLOW_BUSY, KGE_ACL_SCRIPTING,
    .summary = "Ends a function that has overrun, unless it has written." },
  { 0 }
};

const KgeCommand kge_function_commands[] = {
  { "fcall",
    cmd_fcall,
    -3,
    KGE_CMD_RUNS_SCRIPT | KGE_CMD_MAY_REPLICATE,
    KGE_ACL_SCRIPTING,
    { KGE_COUNTED_KEYS (2, KGE_MODIFIES) },
    .refine_flags = refine_fcall,
    .syntax = "function numkeys [key [key ...]] [arg [arg ...]]",
    .summary = "Runs a library's function, with no other command in between." },
  { "fcall_ro",
    cmd_fcall,
    -3,
    KGE_CMD_RUNS_SCRIPT | KGE_CMD_READONLY,
    KGE_ACL_SCRIPTING,
    { KGE_COUNTED_KEYS (2, KGE_READS) },
    .refine_flags = refine_fcall,
    .syntax = "function numkeys [key [key ...]] [arg [arg ...]]",
    .summary = "Runs a function that has declared that it does not write." },
  { "function", NULL, -2, .subcommands = function_commands,
    .summary = "Manages the libraries of Lua functions." },
  { 0 }
};
