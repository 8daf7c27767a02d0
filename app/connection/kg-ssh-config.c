#include "kg-ssh-config.h"

#include "kg-network.h"

#include <string.h>

#define MAX_INCLUDE_DEPTH 8
#define BLANKS " \t"

typedef struct
{
  char *alias;
  char *host_name;
  char *value; /* Of the first setting that applies. */
  gboolean is_command;
} Search;

static void read_file (Search *search, const char *path, int depth);

/* One pattern must fit, and none that starts with "!" may. */
static gboolean
fits_patterns (const char *name, const char *text)
{
  g_autofree char *lower_case = g_ascii_strdown (text, -1);
  g_auto (GStrv) patterns = g_strsplit_set (lower_case, BLANKS ",\"", -1);
  gboolean fits = FALSE;

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    {
      if (**pattern == '!' && g_pattern_match_simple (*pattern + 1, name))
        return FALSE;
      fits |= g_pattern_match_simple (*pattern, name);
    }
  return fits;
}

/* Criteria other than these three are taken not to hold. */
static gboolean
meets_criteria (Search *search, const char *text)
{
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (text, NULL, &words, NULL))
    return FALSE;
  for (char **word = words; *word != NULL; word++)
    {
      const char *name = g_ascii_strcasecmp (*word, "host") == 0           ? search->host_name
                         : g_ascii_strcasecmp (*word, "originalhost") == 0 ? search->alias
                                                                           : NULL;

      if (g_ascii_strcasecmp (*word, "all") != 0
          && (name == NULL || *++word == NULL || !fits_patterns (name, *word)))
        return FALSE;
    }
  return TRUE;
}

static int
compare_names (gconstpointer first, gconstpointer second)
{
  return strcmp (*(char *const *) first, *(char *const *) second);
}

/* Wildcards count in the last part of the path. */
static void
include (Search *search, const char *pattern, int depth)
{
  g_autofree char *base = g_build_filename (g_get_home_dir (), ".ssh", NULL);
  g_autofree char *expanded = kg_expand_home (pattern);
  g_autofree char *whole = g_canonicalize_filename (expanded, base);
  g_autofree char *folder_path = g_path_get_dirname (whole);
  g_autofree char *name_pattern = g_path_get_basename (whole);
  g_autoptr (GDir) folder = g_dir_open (folder_path, 0, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    if (g_pattern_match_simple (name_pattern, name))
      g_ptr_array_add (paths, g_build_filename (folder_path, name, NULL));
  g_ptr_array_sort (paths, compare_names);
  for (guint i = 0; i < paths->len; i++)
    read_file (search, paths->pdata[i], depth + 1);
}

static void
read_setting (Search *search, const char *keyword, const char *value, int depth)
{
  g_auto (GStrv) patterns = NULL;

  if (g_str_equal (keyword, "proxyjump") || g_str_equal (keyword, "proxycommand"))
    {
      search->is_command = g_str_equal (keyword, "proxycommand");
      search->value = g_strndup (value, strcspn (value, search->is_command ? "" : BLANKS "#"));
    }
  else if (g_str_equal (keyword, "include") && g_shell_parse_argv (value, NULL, &patterns, NULL))
    for (char **pattern = patterns; *pattern != NULL; pattern++)
      include (search, *pattern, depth);
}

static void
read_file (Search *search, const char *path, int depth)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  gboolean applies = TRUE;

  if (depth > MAX_INCLUDE_DEPTH || !g_file_get_contents (path, &text, NULL, NULL))
    return;
  lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL && search->value == NULL; line++)
    {
      gsize length = strcspn (g_strstrip (*line), BLANKS "=");
      g_autofree char *keyword = g_ascii_strdown (*line, length);
      const char *value = *line + length + strspn (*line + length, BLANKS "=");

      if (g_str_equal (keyword, "host"))
        applies = fits_patterns (search->alias, value);
      else if (g_str_equal (keyword, "match"))
        applies = meets_criteria (search, value);
      else if (applies && *value != '\0')
        read_setting (search, keyword, value, depth);
    }
}

void
kg_ssh_config_find_way (const char *alias, const char *host_name, char **jump_hosts, char **command)
{
  g_autofree char *path = g_build_filename (g_get_home_dir (), ".ssh", "config", NULL);
  Search search = { g_ascii_strdown (alias, -1), g_ascii_strdown (host_name, -1) };

  read_file (&search, path, 0);
  if (search.value != NULL && g_ascii_strcasecmp (search.value, "none") != 0)
    *(search.is_command ? command : jump_hosts) = g_steal_pointer (&search.value);
  g_free (search.value);
  g_free (search.alias);
  g_free (search.host_name);
}
