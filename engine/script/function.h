/* Function libraries as the FUNCTION commands see them. */

#pragma once

#include "script/flags.h"
#include "script/library.h"
#include "script/vm.h"

typedef struct
{
  char *name;
  GBytes *source;
  GTree *functions; /* Of KgeFunction, by name. */
  KgeVm *vm;
} KgeLibrary;

typedef struct
{
  char *name;
  char *description; /* May be NULL. */
  KgeScriptFlags flags;
  int reference;
  KgeLibrary *library;
} KgeFunction;

struct KgeLibraries
{
  KgeServer *server;
  KgeVm *vm; /* NULL until needed. */
  GTree *by_name;
  GHashTable *functions; /* By name, in any letter case. */
  gsize bytes;
};

#define KGE_LONGEST_FUNCTION_NAME 1024

/* A stored or replicated library has loaded before, so only a damaged one takes this long. */
#define KGE_STORED_LOAD_MILLISECONDS 30000

/* Runs a library's code, which must register its functions within @milliseconds. The result is in
 * no set yet. */
KgeLibrary *
kge_library_compile (KgeLibraries *libraries, KgeSlice source, int milliseconds, GError **error);
void kge_library_free (KgeLibrary *library);

/* Adds the libraries of all @sources (GBytes), or none. Returns the last, if any, or sets @error.
 */
const KgeLibrary *kge_libraries_add_all (KgeLibraries *libraries,
                                         GPtrArray *sources,
                                         gboolean replace,
                                         int milliseconds,
                                         GError **error);

const KgeLibrary *kge_libraries_add_one (KgeLibraries *libraries,
                                         KgeSlice code,
                                         gboolean replace,
                                         int milliseconds,
                                         GError **error);

/* Returns whether the library was there. */
gboolean kge_libraries_remove (KgeLibraries *libraries, const char *name);

const KgeFunction *kge_libraries_find_function (const KgeLibraries *libraries, KgeSlice name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeLibrary, kge_library_free)
