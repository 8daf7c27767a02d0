#include "script/function.h"
#include "script/run.h"

static guint
hash_any_case (const void *name)
{
  guint hash = 0;

  for (const char *at = name; *at != '\0'; at++)
    hash = hash * 31 + (*at | 0x20);
  return hash;
}

static gboolean
equal_any_case (const void *a, const void *b)
{
  return g_ascii_strcasecmp (a, b) == 0;
}

KgeLibraries *
kge_libraries_new (KgeServer *server)
{
  KgeLibraries *libraries = g_new0 (KgeLibraries, 1);

  libraries->server = server;
  libraries->by_name =
      g_tree_new_full ((GCompareDataFunc) strcmp, NULL, NULL, (GDestroyNotify) kge_library_free);
  libraries->functions = g_hash_table_new (hash_any_case, equal_any_case);
  return libraries;
}

void
kge_libraries_free (KgeLibraries *libraries)
{
  g_hash_table_unref (libraries->functions);
  g_tree_unref (libraries->by_name);
  g_clear_pointer (&libraries->vm, kge_vm_free);
  g_free (libraries);
}

KgeLibraries *
kge_libraries_of (KgeServer *server)
{
  return server->scripting->libraries;
}

void
kge_libraries_install (KgeLibraries *libraries)
{
  kge_libraries_free (libraries->server->scripting->libraries);
  libraries->server->scripting->libraries = libraries;
}

GPtrArray *
kge_libraries_get_sources (const KgeLibraries *libraries)
{
  GPtrArray *sources = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (GTreeNode *node = g_tree_node_first (libraries->by_name); node != NULL;
       node = g_tree_node_next (node))
    g_ptr_array_add (sources, g_bytes_ref (((KgeLibrary *) g_tree_node_value (node))->source));
  return sources;
}

const KgeFunction *
kge_libraries_find_function (const KgeLibraries *libraries, KgeSlice name)
{
  char text[KGE_LONGEST_FUNCTION_NAME + 1];

  if (name.length > KGE_LONGEST_FUNCTION_NAME || memchr (name.data, '\0', name.length) != NULL)
    return NULL;
  kge_copy (text, name.data, name.length);
  text[name.length] = '\0';
  return g_hash_table_lookup (libraries->functions, text);
}

gboolean
kge_libraries_remove (KgeLibraries *libraries, const char *name)
{
  KgeLibrary *library = g_tree_lookup (libraries->by_name, name);

  if (library == NULL)
    return FALSE;
  for (GTreeNode *node = g_tree_node_first (library->functions); node != NULL;
       node = g_tree_node_next (node))
    g_hash_table_remove (libraries->functions, g_tree_node_key (node));
  libraries->bytes -= g_bytes_get_size (library->source);
  return g_tree_remove (libraries->by_name, name);
}

static void
insert (KgeLibraries *libraries, KgeLibrary *library)
{
  g_tree_insert (libraries->by_name, library->name, library);
  for (GTreeNode *node = g_tree_node_first (library->functions); node != NULL;
       node = g_tree_node_next (node))
    g_hash_table_insert (libraries->functions, g_tree_node_key (node), g_tree_node_value (node));
  libraries->bytes += g_bytes_get_size (library->source);
}

/* A function may take the name of one whose library is being replaced. */
static gboolean
check_names (const KgeLibraries *libraries, GPtrArray *added, gboolean replace, GError **error)
{
  g_autoptr (GHashTable) library_names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) function_names = g_hash_table_new (hash_any_case, equal_any_case);

  for (guint i = 0; i < added->len; i++)
    {
      char *name = ((KgeLibrary *) added->pdata[i])->name;

      if (!g_hash_table_add (library_names, name)
          || (!replace && g_tree_lookup (libraries->by_name, name) != NULL))
        return kge_script_fail (error, "Library '%s' already exists", name);
    }
  for (guint i = 0; i < added->len; i++)
    for (GTreeNode *node = g_tree_node_first (((KgeLibrary *) added->pdata[i])->functions);
         node != NULL; node = g_tree_node_next (node))
      {
        char *name = g_tree_node_key (node);
        const KgeFunction *rival = g_hash_table_lookup (libraries->functions, name);

        if (!g_hash_table_add (function_names, name)
            || (rival != NULL && !g_hash_table_contains (library_names, rival->library->name)))
          return kge_script_fail (error, "Function %s already exists", name);
      }
  return TRUE;
}

const KgeLibrary *
kge_libraries_add_all (KgeLibraries *libraries,
                       GPtrArray *sources,
                       gboolean replace,
                       int milliseconds,
                       GError **error)
{
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func ((GDestroyNotify) kge_library_free);
  KgeLibrary *library = NULL;

  for (guint i = 0; i < sources->len; i++)
    {
      KgeSlice source;

      source.data = g_bytes_get_data (sources->pdata[i], &source.length);
      if ((library = kge_library_compile (libraries, source, milliseconds, error)) == NULL)
        return NULL;
      g_ptr_array_add (added, library);
    }
  if (!check_names (libraries, added, replace, error))
    return NULL;

  g_ptr_array_set_free_func (added, NULL);
  for (guint i = 0; i < added->len; i++)
    kge_libraries_remove (libraries, ((KgeLibrary *) added->pdata[i])->name);
  for (guint i = 0; i < added->len; i++)
    insert (libraries, added->pdata[i]);
  return library;
}

const KgeLibrary *
kge_libraries_add_one (KgeLibraries *libraries,
                       KgeSlice code,
                       gboolean replace,
                       int milliseconds,
                       GError **error)
{
  g_autoptr (GBytes) source = g_bytes_new_static (code.data, code.length);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();

  g_ptr_array_add (sources, source);
  return kge_libraries_add_all (libraries, sources, replace, milliseconds, error);
}

gboolean
kge_libraries_add (KgeLibraries *libraries, KgeSlice code, gboolean replace, GError **error)
{
  return kge_libraries_add_one (libraries, code, replace, KGE_STORED_LOAD_MILLISECONDS, error)
         != NULL;
}
