/* Reading redis.conf and redis-server's command line. */

#include "base/glob.h"
#include "base/words.h"
#include "server/directives.h"
#include "server/text-file.h"
#include "server/user.h"

#define MOST_INCLUDE_DEPTH 16
#define PLACE_DIRECTIVES "dir logfile pidfile unixsocket"

typedef struct
{
  KgeConfig *config;
  int depth;
  gboolean is_borrowed;
  gboolean has_save; /* The first `save` replaces the rules, and later ones add to them. */

  /* Those of the file being read, or NULL. Another file or a flag may define one again, as the main
   * file does after CONFIG REWRITE. */
  GHashTable *user_names;
} Reader;

static gboolean read_file (Reader *reader, const char *path, GError **error);

static gboolean
refuse (GError **error, const char *reason)
{
  g_set_error_literal (error, KGE_ERROR, KGE_ERROR_CONFIG, reason);
  return FALSE;
}

static int
compare_texts (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static gboolean
include (Reader *reader, const char *path, GError **error)
{
  g_autoptr (GPtrArray) matches = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder_path = g_path_get_dirname (path);
  g_autofree char *pattern = g_path_get_basename (path);
  g_autoptr (GDir) folder = NULL;
  gboolean succeeded = TRUE;
  const char *name;

  if (reader->depth == MOST_INCLUDE_DEPTH)
    return refuse (error, "files include one another more than 16 deep");
  if (kge_glob_is_literal (kge_slice_of (pattern)))
    g_ptr_array_add (matches, g_strdup (path));
  else if ((folder = g_dir_open (folder_path, 0, NULL)) != NULL)
    while ((name = g_dir_read_name (folder)) != NULL)
      if (kge_glob_match (kge_slice_of (pattern), kge_slice_of (name)))
        g_ptr_array_add (matches, g_build_filename (folder_path, name, NULL));
  g_ptr_array_sort (matches, compare_texts);

  reader->depth++;
  for (guint i = 0; i < matches->len && succeeded; i++)
    succeeded = read_file (reader, matches->pdata[i], error);
  reader->depth--;
  return succeeded;
}

static gboolean
add_user (Reader *reader, char **words, GError **error)
{
  g_autoptr (KgeUser) user = NULL;

  if (words[0] == NULL)
    return refuse (error, "it needs a name");
  if (words[0][0] == '\0' || strpbrk (words[0], " \t\r\n") != NULL)
    return refuse (error, "a name cannot be empty or hold spaces");
  if (reader->user_names != NULL && !g_hash_table_add (reader->user_names, g_strdup (words[0])))
    return refuse (error, "this user is defined twice");
  user = kge_user_new (words[0], FALSE);
  if (!kge_user_apply_words (user, NULL, (const char *const *) words + 1, error))
    return FALSE;
  g_ptr_array_add (reader->config->users, g_strdupv (words));
  return TRUE;
}

static gboolean
assign (Reader *reader, const KgeDirective *directive, char **words, GError **error)
{
  g_autofree char *value = g_strjoinv (" ", words);

  if (words[0] == NULL && !(directive->flags & KGE_DIRECTIVE_WORDS))
    return refuse (error, "it needs a value");
  if (g_strv_length (words) > 1 && !(directive->flags & KGE_DIRECTIVE_WORDS))
    return refuse (error, words[1][0] == '#' ? "a comment must stand on a line of its own"
                                             : "it takes one value; quote a value that has spaces");
  if (directive->parse == kge_setting_save_rules)
    {
      g_autofree char *added = g_steal_pointer (&value);

      value = g_strconcat (
          reader->has_save && added[0] != '\0' ? kge_config_text (reader->config, directive) : "",
          " ", added, NULL);
      reader->has_save = TRUE;
    }
  return kge_config_assign (reader->config, directive, value, error);
}

static gboolean
apply_unlisted (Reader *reader, KgeSlice name, char **words, GError **error)
{
  KgeConfig *config = reader->config;
  guint count = g_strv_length (words);

  if (kge_slice_is (name, "include"))
    return count == 1 ? include (reader, words[0], error) : refuse (error, "it takes one path");
  if (kge_slice_is (name, "user"))
    return add_user (reader, words, error);
  if (kge_slice_is (name, "loadmodule"))
    return refuse (error, "this server cannot load modules");
  if (kge_slice_is (name, "rename-command"))
    {
      if (count != 2)
        return refuse (error, "it takes a command and its new name");
      g_ptr_array_add (config->renames, g_strdupv (words));
      return TRUE;
    }
  if (!kge_directive_is_foreign (name))
    return refuse (error, "there is no such directive");
  if (!g_ptr_array_find_with_equal_func (config->foreign, name.data, g_str_equal, NULL))
    g_ptr_array_add (config->foreign, g_strdup (name.data));
  return TRUE;
}

/* @words starts with the directive's name. */
static gboolean
apply (Reader *reader, char **words, GError **error)
{
  const KgeDirective *directive = kge_directive_find (kge_slice_of (words[0]));

  if (reader->is_borrowed && kge_choice_index (PLACE_DIRECTIVES, kge_slice_of (words[0])) >= 0)
    return TRUE;
  if (directive != NULL ? assign (reader, directive, words + 1, error)
                        : apply_unlisted (reader, kge_slice_of (words[0]), words + 1, error))
    return TRUE;
  if (g_ascii_strcasecmp (words[0], "include") != 0 || reader->depth == 0)
    g_prefix_error (error, "%.80s: ", words[0]);
  return FALSE;
}

static gboolean
read_line (Reader *reader, char *line, GError **error)
{
  g_autofree KgeSlice *slices = NULL;
  g_autofree char **words = NULL;
  gsize count;

  if (*g_strchug (line) == '#' || *line == '\0')
    return TRUE;
  if ((slices = kge_split_words (kge_slice_of (line), &count)) == NULL)
    return refuse (error, "a quote is not closed, or is not followed by a space");
  if (count == 0)
    return TRUE;
  words = g_new0 (char *, count + 1);
  for (gsize i = 0; i < count; i++)
    if (strlen (words[i] = (char *) slices[i].data) != slices[i].length)
      return refuse (error, "a value cannot hold a NUL byte");
  return apply (reader, words, error);
}

static gboolean
read_file (Reader *reader, const char *path, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) lines = kge_read_lines (path, &cause);
  g_autoptr (GHashTable) user_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (lines == NULL)
    return refuse (error, cause->message);
  for (guint i = 0; lines[i] != NULL; i++)
    {
      reader->user_names = user_names;
      if (read_line (reader, lines[i], error))
        continue;
      if (reader->depth < 2 || reader->depth == MOST_INCLUDE_DEPTH || error == NULL
          || strstr ((*error)->message, ", line ") == NULL)
        g_prefix_error (error, "%s, line %u: ", path, i + 1);
      return FALSE;
    }
  return TRUE;
}

gboolean
kge_config_load_file (KgeConfig *config, const char *path, GError **error)
{
  g_free (config->file);
  config->file = g_canonicalize_filename (path, NULL);
  return read_file (&(Reader){ config }, path, error) || kge_error_make_valid (error);
}

gboolean
kge_config_borrow_file (KgeConfig *config, const char *path, GError **error)
{
  return read_file (&(Reader){ config, .is_borrowed = TRUE }, path, error)
         || kge_error_make_valid (error);
}

static gboolean
is_flag (const char *argument)
{
  return g_str_has_prefix (argument, "--");
}

static gboolean
is_known_flag (const char *argument)
{
  return is_flag (argument)
         && kge_directive_find (KGE_SLICE (argument + 2, strcspn (argument + 2, " "))) != NULL;
}

/* Applies the flag at *@cursor, and moves past its values. */
static gboolean
read_flag (Reader *reader, const char *const **cursor, GError **error)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_null_terminated (2, NULL, TRUE);
  const char *const *args = *cursor;
  gsize count;

  /* Compose files often give a flag and its value as one argument. */
  g_autofree KgeSlice *own = kge_split_words (kge_slice_of (*args++ + 2), &count);

  if (own == NULL || count == 0)
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG,
                   "%s: a quote is not closed, or the name is missing", **cursor + 2);
      return FALSE;
    }
  for (gsize i = 0; i < count; i++)
    g_ptr_array_add (words, (char *) own[i].data);

  /* A password may start with dashes, so the first value is taken even if it has them. */
  if (count == 1 && *args != NULL && !is_known_flag (*args))
    g_ptr_array_add (words, (char *) *args++);
  while (*args != NULL && !is_flag (*args))
    g_ptr_array_add (words, (char *) *args++);
  *cursor = args;
  return apply (reader, (char **) words->pdata, error);
}

gboolean
kge_config_load_arguments (KgeConfig *config, const char *const *args, GError **error)
{
  Reader reader = { config };

  if (*args != NULL && !is_flag (*args) && !kge_config_load_file (config, *args++, error))
    return FALSE;
  if (*args != NULL && !is_flag (*args))
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG,
                   "%s: after the file, each setting is written --directive value", *args);
      return FALSE;
    }
  while (*args != NULL)
    {
      reader.user_names = NULL;
      if (!read_flag (&reader, &args, error))
        {
          g_prefix_error (error, "--");
          return FALSE;
        }
    }
  return TRUE;
}
