/* The scripts that EVAL and SCRIPT LOAD have seen. They are found by their text as well as by its
 * SHA-1, so EVAL computes a digest only for a script that is new. */

#pragma once

#include "script/flags.h"
#include "script/vm.h"

#define KGE_SHA1_LENGTH 40

/* An application that never repeats a script would make each of Lua's collections a longer pause.
 */
#define KGE_MOST_COMPILED_SCRIPTS 2048

typedef struct
{
  char sha1[KGE_SHA1_LENGTH + 1];
  KgeScriptFlags flags;
  int reference; /* LUA_NOREF while it is not compiled. */
  gsize length;
  char source[];
} KgeScript;

typedef struct
{
  KgeServer *server;
  KgeVm *vm; /* NULL until needed. */
  KgeTable by_sha1;
  KgeTable by_source;
  GQueue compiled; /* The oldest first. */
  gsize bytes;
  gboolean has_shebangs;
} KgeScriptCache;

void kge_script_cache_init (KgeScriptCache *cache, KgeServer *server);
void kge_script_cache_clear (KgeScriptCache *cache);

/* @sha1 may be in any letter case. */
KgeScript *kge_script_cache_find (const KgeScriptCache *cache, KgeSlice sha1);

/* Finds the script, or compiles and adds it. */
KgeScript *kge_script_cache_add (KgeScriptCache *cache, KgeSlice source, GError **error);

/* Gives @script a `reference` in the cache's `vm`. */
gboolean kge_script_cache_compile (KgeScriptCache *cache, KgeScript *script, GError **error);

/* Writes the digest in lower case, with a NUL. */
void kge_sha1_text (KgeSlice bytes, char text[KGE_SHA1_LENGTH + 1]);
