#include "script/scripting.h"

#include "script/function.h"
#include "script/run.h"
#include "server/info.h"

void
kge_scripting_start (KgeServer *server)
{
  server->scripting = g_new0 (KgeScripting, 1);
  server->scripting->libraries = kge_libraries_new (server);
  kge_script_cache_init (&server->scripting->cache, server);
}

void
kge_scripting_stop (KgeServer *server)
{
  g_autofree KgeScripting *scripting = g_steal_pointer (&server->scripting);

  if (scripting == NULL)
    return;
  g_clear_pointer (&scripting->client, kge_client_free);
  kge_buffer_clear (&scripting->words);
  kge_script_cache_clear (&scripting->cache);
  kge_libraries_free (scripting->libraries);
}

gint64
kge_scripting_hold_time (KgeServer *server, gint64 microseconds)
{
  KgeRun *run = server->scripting->run;

  if (run == NULL)
    return microseconds;
  if (run->time == 0)
    run->time = microseconds;
  return run->time;
}

static gsize
used_by (const KgeVm *vm)
{
  return vm != NULL ? vm->used : 0;
}

void
kge_scripting_describe (KgeServer *server, GString *text)
{
  const KgeScriptCache *cache = &server->scripting->cache;
  const KgeLibraries *libraries = server->scripting->libraries;

  kge_info_integer (text, "used_memory_lua", used_by (cache->vm));
  kge_info_integer (text, "used_memory_vm_eval", used_by (cache->vm));
  kge_info_integer (text, "used_memory_scripts_eval", cache->bytes);
  kge_info_integer (text, "number_of_cached_scripts", cache->by_sha1.count);
  kge_info_integer (text, "number_of_functions", g_hash_table_size (libraries->functions));
  kge_info_integer (text, "number_of_libraries", g_tree_nnodes (libraries->by_name));
  kge_info_integer (text, "used_memory_vm_functions", used_by (libraries->vm));
  kge_info_integer (text, "used_memory_vm_total", used_by (cache->vm) + used_by (libraries->vm));
  kge_info_integer (text, "used_memory_functions", libraries->bytes);
  kge_info_integer (text, "used_memory_scripts", cache->bytes + libraries->bytes);
}
