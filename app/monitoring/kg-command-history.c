#include "kg-command-history.h"

#include "kg-private-file.h"
#include "kg-script.h"

#define FILE_HEADING "# keyglass-history 1"

struct KgCommandHistory
{
  char *path;
  GPtrArray *entries;
  guint position; /* entries->len while no old entry is shown */
  char *draft;
};

typedef struct
{
  char *path;
  char *entry; /* NULL empties the file */
} Change;

static void
append_entry (GPtrArray *entries, const char *text)
{
  if (entries->len > 0 && g_str_equal (entries->pdata[entries->len - 1], text))
    return;
  if (entries->len == KG_COMMAND_HISTORY_MAX_ENTRIES)
    g_ptr_array_remove_index (entries, 0);
  g_ptr_array_add (entries, g_strdup (text));
}

static GPtrArray *
read_entries (const char *path)
{
  GPtrArray *entries = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *contents = NULL;
  g_auto (GStrv) lines = NULL;

  if (!g_file_get_contents (path, &contents, NULL, NULL)
      || !g_str_has_prefix (contents, FILE_HEADING "\n"))
    return entries;
  lines = g_strsplit (contents, "\n", -1);
  for (char **line = lines + 1; *line != NULL; line++)
    {
      g_autofree char *text = g_strcompress (*line);

      if (*text != '\0' && g_utf8_validate (text, -1, NULL))
        append_entry (entries, text);
    }
  return entries;
}

/* The file is read again, so that two consoles on one server keep each other's entries. */
static void
apply_change (gpointer data, gpointer user_data)
{
  g_autofree Change *change = data;
  g_autofree char *path = change->path;
  g_autofree char *entry = change->entry;
  g_autoptr (GPtrArray) entries = entry != NULL ? read_entries (path) : g_ptr_array_new ();
  g_autoptr (GString) contents = g_string_new (FILE_HEADING "\n");

  if (entry != NULL)
    append_entry (entries, entry);
  for (guint i = 0; i < entries->len; i++)
    {
      g_autofree char *line = g_strescape (entries->pdata[i], "\"");

      g_string_append_printf (contents, "%s\n", line);
    }
  /* A history that cannot be written is not worth interrupting anyone for. */
  kg_private_file_write (path, contents->str, NULL);
}

static void
queue_change (KgCommandHistory *self, const char *entry)
{
  static GThreadPool *pool;
  Change change = { g_strdup (self->path), g_strdup (entry) };

  if (g_once_init_enter (&pool))
    g_once_init_leave (&pool, g_thread_pool_new (apply_change, NULL, 1, FALSE, NULL));
  g_thread_pool_push (pool, g_memdup2 (&change, sizeof change), NULL);
}

KgCommandHistory *
kg_command_history_new (KgProfile *profile)
{
  KgCommandHistory *self = g_new0 (KgCommandHistory, 1);
  g_autofree char *address = kg_profile_dup_address (profile);
  g_autofree char *route = g_strjoin (" ", address, profile->ssh_host, NULL);
  g_autofree char *name = g_compute_checksum_for_string (G_CHECKSUM_SHA1, route, -1);

  self->path = g_build_filename (g_get_user_state_dir (), "keyglass", "history", name, NULL);
  self->entries = read_entries (self->path);
  self->position = self->entries->len;
  return self;
}

void
kg_command_history_free (KgCommandHistory *self)
{
  g_free (self->path);
  g_ptr_array_unref (self->entries);
  g_free (self->draft);
  g_free (self);
}

void
kg_command_history_add (KgCommandHistory *self, const char *text)
{
  append_entry (self->entries, text);
  self->position = self->entries->len;
}

void
kg_command_history_keep (KgCommandHistory *self, const char *text)
{
  g_autoptr (GPtrArray) requests = NULL;

  /* A comment may be a command with a password, set aside. */
  if (strlen (text) > KG_COMMAND_HISTORY_MAX_ENTRY_SIZE
      || g_regex_match_simple ("^\\s*#", text, G_REGEX_MULTILINE, 0))
    return;
  requests = kg_script_parse (text, NULL);
  if (requests == NULL)
    return;
  for (guint i = 0; i < requests->len; i++)
    if (kg_request_has_secret (requests->pdata[i]))
      return;
  queue_change (self, text);
}

const char *
kg_command_history_step (KgCommandHistory *self, gboolean older, const char *typed)
{
  if (self->position == (older ? 0 : self->entries->len))
    return NULL;
  if (self->position == self->entries->len)
    {
      g_free (self->draft);
      self->draft = g_strdup (typed);
    }
  self->position += older ? -1 : 1;
  return self->position < self->entries->len ? self->entries->pdata[self->position] : self->draft;
}

void
kg_command_history_clear (KgCommandHistory *self)
{
  g_ptr_array_set_size (self->entries, 0);
  self->position = 0;
  queue_change (self, NULL);
}
