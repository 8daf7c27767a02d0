#include "kg-completion.h"

#include "kg-reply-text.h"
#include "kg-scan.h"
#include "kg-script.h"

#include <keyglass-engine.h>

#include <glib/gi18n.h>

#define SCAN_COUNT 1000
#define MAX_SCANS 20
#define MAX_SCANS_IN_PRODUCTION 2
#define MAX_KEY_SIZE 512

static GArray *
get_commands (void)
{
  static GArray *commands;

  if (g_once_init_enter (&commands))
    g_once_init_leave (&commands, kge_list_command_help ());
  return commands;
}

/* A subcommand wins over its container. */
static const KgeCommandHelp *
find_help (const KgRequest *words)
{
  GArray *commands = get_commands ();
  const KgeCommandHelp *found = NULL;

  for (guint i = 0; i < commands->len; i++)
    {
      const KgeCommandHelp *help = &g_array_index (commands, KgeCommandHelp, i);

      if (help->container == NULL && kg_request_has_word (words, 0, help->name))
        found = help;
      else if (help->container != NULL && kg_request_has_word (words, 0, help->container)
               && kg_request_has_word (words, 1, help->name))
        return help;
    }
  return found;
}

gboolean
kg_completion_knows (const KgRequest *request)
{
  return find_help (request) != NULL;
}

static void
offer (KgCompletion *self, const char *word, const char *typed)
{
  char *spelled;

  if (g_ascii_strncasecmp (word, typed, strlen (typed)) != 0)
    return;
  spelled = g_ascii_islower (*typed) ? g_ascii_strdown (word, -1) : g_ascii_strup (word, -1);
  if (g_ptr_array_find_with_equal_func (self->words, spelled, g_str_equal, NULL))
    g_free (spelled);
  else
    g_ptr_array_add (self->words, spelled);
}

static void
offer_commands (KgCompletion *self, const KgRequest *before, const char *typed)
{
  GArray *commands = get_commands ();

  for (guint i = 0; i < commands->len; i++)
    {
      const KgeCommandHelp *help = &g_array_index (commands, KgeCommandHelp, i);

      if (kg_request_get_length (before) == 0)
        offer (self, help->container != NULL ? help->container : help->name, typed);
      else if (help->container != NULL && kg_request_has_word (before, 0, help->container))
        offer (self, help->name, typed);
    }
}

/* A syntax writes options in capitals. */
static void
offer_options (KgCompletion *self, const char *typed)
{
  g_auto (GStrv) words = g_strsplit_set (self->syntax, " []<>|", -1);

  for (char **word = words; *word != NULL; word++)
    if (g_ascii_isupper (**word))
      offer (self, *word, typed);
}

static gboolean
takes_key (const KgeCommandHelp *help, const char *syntax, guint index)
{
  g_auto (GStrv) names = g_strsplit (syntax, " ", -1);
  guint argument = index - (help->container != NULL ? 2 : 1);

  return (int) index == help->first_key || strstr (syntax, "[key ...]") != NULL
         || (argument < g_strv_length (names)
             && g_regex_match_simple ("^(\\w*key|source|destination)$", names[argument], 0, 0));
}

static int
compare_words (gconstpointer a, gconstpointer b)
{
  const char *first = *(const char *const *) a, *second = *(const char *const *) b;

  return strlen (first) != strlen (second) ? (int) (strlen (first) - strlen (second))
                                           : strcmp (first, second);
}

/* The word may lack its closing quote. */
static GBytes *
unquote (const char *typed)
{
  g_autofree char *closed =
      g_strdup_printf ("x %s%.*s", typed, kg_script_is_unfinished (typed), typed);
  g_autoptr (KgRequest) request = kg_request_parse (closed, NULL);
  const char *data = "";
  gsize size = 0;

  if (request == NULL)
    return NULL;
  if (kg_request_get_length (request) > 1)
    data = kg_request_get_argument (request, 1, &size);
  return g_bytes_new (data, size);
}

static KgRequest *
parse_or_empty (const char *line, gsize length)
{
  g_autofree char *text = g_strndup (line, length);
  KgRequest *request = kg_request_parse (text, NULL);

  return request != NULL ? request : kg_request_new ("", NULL);
}

static void
describe (KgCompletion *self, const KgeCommandHelp *help)
{
  g_autofree char *name = help->container != NULL
                              ? g_strjoin (" ", help->container, help->name, NULL)
                              : g_strdup (help->name);

  self->command = g_ascii_strup (name, -1);
  self->syntax = help->syntax != NULL ? help->syntax : "";
  self->summary = help->summary != NULL ? _ (help->summary) : "";
}

KgCompletion *
kg_completion_new (const char *line)
{
  KgCompletion *self = g_new0 (KgCompletion, 1);
  const char *typed = kg_script_find_last_word (line);
  g_autoptr (KgRequest) before = parse_or_empty (line, typed - line);
  g_autoptr (KgRequest) whole = parse_or_empty (line, strlen (line));
  guint index = kg_request_get_length (before);
  const KgeCommandHelp *help =
      find_help (index < 2 && kg_request_get_length (whole) > 0 ? whole : before);

  self->start = typed - line;
  self->words = g_ptr_array_new_with_free_func (g_free);
  if (help != NULL)
    describe (self, help);
  if (index == 1 || (index == 0 && *typed != '\0'))
    offer_commands (self, before, typed);
  if (help != NULL && index > (help->container != NULL) && self->words->len == 0)
    {
      if (takes_key (help, self->syntax, index))
        self->key = unquote (typed);
      if (*typed != '\0' && (int) index != help->first_key)
        offer_options (self, typed);
    }
  g_ptr_array_sort (self->words, compare_words);
  g_ptr_array_set_size (self->words, MIN (self->words->len, KG_COMPLETION_MAX_WORDS));
  return self;
}

void
kg_completion_free (KgCompletion *self)
{
  g_ptr_array_unref (self->words);
  g_clear_pointer (&self->key, g_bytes_unref);
  g_free (self->command);
  g_free (self);
}

typedef struct
{
  GPtrArray *names;
  guint n_scans_left;
} Search;

static void
search_free (Search *search)
{
  g_ptr_array_unref (search->names);
  g_free (search);
}

static void
scanned_cb (GObject *scan, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Search *search = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (KgReply) keys = kg_scan_next_finish (KG_SCAN (scan), result, &error);

  if (keys == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  for (gsize i = 0; i < kg_reply_get_length (keys); i++)
    {
      gsize size;
      const char *key = kg_reply_get_data (kg_reply_get_element (keys, i), &size);

      if (size <= MAX_KEY_SIZE)
        g_ptr_array_add (search->names, kg_argument_to_text (key, size));
    }
  if (!kg_scan_is_done (KG_SCAN (scan)) && --search->n_scans_left > 0
      && search->names->len < KG_COMPLETION_MAX_WORDS)
    {
      kg_scan_next_async (KG_SCAN (scan), SCAN_COUNT, g_task_get_cancellable (task), scanned_cb,
                          g_object_ref (task));
      return;
    }
  g_ptr_array_sort (search->names, compare_words);
  g_ptr_array_set_size (search->names, MIN (search->names->len, KG_COMPLETION_MAX_WORDS));
  g_task_return_pointer (task, g_ptr_array_ref (search->names), (GDestroyNotify) g_ptr_array_unref);
}

static GBytes *
new_pattern (GBytes *prefix)
{
  GString *pattern = g_string_new (NULL);
  gsize size;
  const char *data = g_bytes_get_data (prefix, &size);

  for (gsize i = 0; i < size; i++)
    {
      if (g_ascii_ispunct (data[i]) && strchr ("*?[]\\", data[i]) != NULL)
        g_string_append_c (pattern, '\\');
      g_string_append_c (pattern, data[i]);
    }
  return g_string_free_to_bytes (g_string_append_c (pattern, '*'));
}

void
kg_completion_find_keys_async (KgDatabase *database,
                               GBytes *prefix,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  g_autoptr (GBytes) pattern = new_pattern (prefix);
  g_autoptr (KgScan) scan = kg_scan_new (database, pattern, NULL);
  GTask *task = g_task_new (scan, cancellable, callback, user_data);
  Search *search = g_new (Search, 1);
  KgProfile *profile = kg_session_get_profile (kg_database_get_session (database));

  *search = (Search){ g_ptr_array_new_with_free_func (g_free),
                      profile->production ? MAX_SCANS_IN_PRODUCTION : MAX_SCANS };
  g_task_set_task_data (task, search, (GDestroyNotify) search_free);
  kg_scan_next_async (scan, SCAN_COUNT, cancellable, scanned_cb, task);
}

GPtrArray *
kg_completion_find_keys_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
