#include "script/cache.h"

#include "script/run.h"

static KgeSlice
sha1_of (const void *script)
{
  return KGE_SLICE (((const KgeScript *) script)->sha1, KGE_SHA1_LENGTH);
}

static KgeSlice
source_of (const void *item)
{
  const KgeScript *script = item;

  return KGE_SLICE (script->source, script->length);
}

static KgeScript *
find_in (const KgeTable *table, KgeSlice key)
{
  return kge_table_find (table, kge_table_hash (table, key), key, table->key_of);
}

static void
add_to (KgeTable *table, KgeHeap *heap, KgeScript *script)
{
  kge_table_insert (table, heap, kge_table_hash (table, table->key_of (script)), script);
}

static void
free_script (void *script, void *heap)
{
  kge_heap_free (heap, script, sizeof (KgeScript) + source_of (script).length);
}

void
kge_script_cache_init (KgeScriptCache *cache, KgeServer *server)
{
  *cache = (KgeScriptCache){ server };
  kge_table_init (&cache->by_sha1, server->heap, sha1_of);
  kge_table_init (&cache->by_source, server->heap, source_of);
}

void
kge_script_cache_clear (KgeScriptCache *cache)
{
  KgeHeap *heap = cache->server->heap;

  g_clear_pointer (&cache->vm, kge_vm_free);
  g_queue_clear (&cache->compiled);
  kge_table_destroy (&cache->by_source, heap, G_MAXSIZE, NULL, NULL);
  kge_table_destroy (&cache->by_sha1, heap, G_MAXSIZE, free_script, heap);
}

KgeScript *
kge_script_cache_find (const KgeScriptCache *cache, KgeSlice sha1)
{
  char lower[KGE_SHA1_LENGTH];

  if (sha1.length != KGE_SHA1_LENGTH)
    return NULL;
  for (gsize i = 0; i < KGE_SHA1_LENGTH; i++)
    lower[i] = sha1.data[i] | (sha1.data[i] >> 1 & 0x20);
  return find_in (&cache->by_sha1, KGE_SLICE (lower, KGE_SHA1_LENGTH));
}

/* It is compiled again when it is next run. */
static void
forget_oldest_compiled (KgeScriptCache *cache)
{
  KgeScript *script = g_queue_pop_head (&cache->compiled);

  luaL_unref (cache->vm->state, LUA_REGISTRYINDEX, script->reference);
  script->reference = LUA_NOREF;
}

gboolean
kge_script_cache_compile (KgeScriptCache *cache, KgeScript *script, GError **error)
{
  if (G_LIKELY (script->reference != LUA_NOREF))
    return TRUE;
  if (cache->compiled.length == KGE_MOST_COMPILED_SCRIPTS)
    forget_oldest_compiled (cache);
  /* Fewer than that can fill Lua's memory, if they are long. */
  if (cache->vm != NULL && cache->vm->used_after_collection > kge_vm_limit (cache->vm) / 4)
    {
      while (cache->compiled.length > 0)
        forget_oldest_compiled (cache);
      g_clear_pointer (&cache->vm, kge_vm_free);
    }
  if (cache->vm == NULL && (cache->vm = kge_run_new_vm (cache->server, FALSE, error)) == NULL)
    return FALSE;
  script->reference =
      kge_vm_compile (cache->vm, kge_skip_shebang (source_of (script)), "@user_script",
                      "Error compiling script (new function)", error);
  if (script->reference == LUA_NOREF)
    return FALSE;
  g_queue_push_tail (&cache->compiled, script);
  return TRUE;
}

KgeScript *
kge_script_cache_add (KgeScriptCache *cache, KgeSlice source, GError **error)
{
  KgeHeap *heap = cache->server->heap;
  KgeScript *script = find_in (&cache->by_source, source);

  if (G_LIKELY (script != NULL))
    return script;
  if (!kge_heap_has_room (heap, source.length)
      || (script = kge_heap_try_alloc (heap, sizeof (KgeScript) + source.length)) == NULL)
    {
      kge_script_fail (error, "not enough memory");
      return NULL;
    }
  script->reference = LUA_NOREF;
  script->length = source.length;
  kge_copy (script->source, source.data, source.length);
  if (!kge_script_read_flags (source, &script->flags, error)
      || !kge_script_cache_compile (cache, script, error))
    {
      free_script (script, heap);
      return NULL;
    }
  kge_sha1_text (source, script->sha1);
  add_to (&cache->by_sha1, heap, script);
  add_to (&cache->by_source, heap, script);
  cache->has_shebangs |= kge_has_shebang (source);
  cache->bytes += sizeof (KgeScript) + source.length;
  return script;
}

void
kge_sha1_text (KgeSlice bytes, char text[KGE_SHA1_LENGTH + 1])
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);

  g_checksum_update (checksum, (const guchar *) bytes.data, bytes.length);
  g_strlcpy (text, g_checksum_get_string (checksum), KGE_SHA1_LENGTH + 1);
}
