#include "kg-key-prefs.h"

#include "kg-private-file.h"

#define FORMAT_VERSION 1
#define MAX_SEARCHES 12
#define BROWSER "Browser"
#define FAVOURITES "Favourites"

struct _KgKeyPrefs
{
  GObject parent_instance;

  GKeyFile *file;
  char *path;
  gboolean is_ahead; /* Of the file, since the last write failed. */
  char *profile_separator;
};

G_DEFINE_FINAL_TYPE (KgKeyPrefs, kg_key_prefs, G_TYPE_OBJECT)

/* Comes before each change, so that saving keeps what another window has saved. */
static void
reload (KgKeyPrefs *self)
{
  GKeyFile *file;

  if (self->path == NULL || self->is_ahead)
    return;
  if ((file = kg_private_file_load_keys (self->path, BROWSER, FORMAT_VERSION)) == NULL)
    {
      g_clear_pointer (&self->path, g_free);
      return;
    }
  g_key_file_unref (self->file);
  self->file = file;
}

static void
save (KgKeyPrefs *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  g_key_file_set_integer (self->file, BROWSER, "version", FORMAT_VERSION);
  text = g_key_file_to_data (self->file, NULL, NULL);
  self->is_ahead = self->path != NULL && !kg_private_file_write (self->path, text, &error);
  if (self->is_ahead)
    g_message ("%s", error->message);
}

static GStrv
dup_list (KgKeyPrefs *self, const char *group, const char *name)
{
  GStrv list = g_key_file_get_string_list (self->file, group, name, NULL, NULL);

  return list != NULL ? list : g_new0 (char *, 1);
}

/* Takes @item out of a list and, if @present, puts it first. */
static void
change_list (KgKeyPrefs *self,
             const char *group,
             const char *name,
             const char *item,
             gboolean present,
             guint limit)
{
  g_auto (GStrv) before = NULL;
  g_autoptr (GPtrArray) after = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  reload (self);
  before = dup_list (self, group, name);
  if (present)
    g_ptr_array_add (after, (char *) item);
  for (char **other = before; *other != NULL && after->len < limit; other++)
    if (!g_str_equal (*other, item))
      g_ptr_array_add (after, *other);
  g_key_file_set_string_list (self->file, group, name, (const char *const *) after->pdata,
                              after->len);
  save (self);
}

static GStrv
dup_encoded_favourites (KgKeyPrefs *self, int database)
{
  g_autofree char *name = g_strdup_printf ("db%d", database);

  return dup_list (self, FAVOURITES, name);
}

static char *
encode_key (GBytes *key)
{
  return g_base64_encode (g_bytes_get_data (key, NULL), g_bytes_get_size (key));
}

GPtrArray *
kg_key_prefs_dup_favourites (KgKeyPrefs *self, int database)
{
  g_auto (GStrv) encoded = dup_encoded_favourites (self, database);
  GPtrArray *keys = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (char **text = encoded; *text != NULL; text++)
    {
      gsize size;
      guchar *data = g_base64_decode (*text, &size);

      g_ptr_array_add (keys, g_bytes_new_take (data, size));
    }
  return keys;
}

gboolean
kg_key_prefs_is_favourite (KgKeyPrefs *self, int database, GBytes *key)
{
  g_auto (GStrv) encoded = dup_encoded_favourites (self, database);
  g_autofree char *text = encode_key (key);

  return g_strv_contains ((const char *const *) encoded, text);
}

void
kg_key_prefs_set_favourite (KgKeyPrefs *self, int database, GBytes *key, gboolean favourite)
{
  g_autofree char *name = g_strdup_printf ("db%d", database);
  g_autofree char *text = encode_key (key);

  change_list (self, FAVOURITES, name, text, favourite, G_MAXUINT);
}

GStrv
kg_key_prefs_dup_searches (KgKeyPrefs *self)
{
  return dup_list (self, BROWSER, "searches");
}

void
kg_key_prefs_add_search (KgKeyPrefs *self, const char *text, gboolean is_glob)
{
  g_autofree char *search = g_strconcat (is_glob ? "g" : "t", text, NULL);
  g_auto (GStrv) before = kg_key_prefs_dup_searches (self);

  if (text[0] != '\0' && g_strcmp0 (before[0], search) != 0)
    change_list (self, BROWSER, "searches", search, TRUE, MAX_SEARCHES);
}

void
kg_key_prefs_clear_searches (KgKeyPrefs *self)
{
  reload (self);
  g_key_file_remove_key (self->file, BROWSER, "searches", NULL);
  save (self);
}

gboolean
kg_key_prefs_get_flat (KgKeyPrefs *self)
{
  return g_key_file_get_boolean (self->file, BROWSER, "flat", NULL);
}

void
kg_key_prefs_set_flat (KgKeyPrefs *self, gboolean flat)
{
  reload (self);
  g_key_file_set_boolean (self->file, BROWSER, "flat", flat);
  save (self);
}

char *
kg_key_prefs_dup_separator (KgKeyPrefs *self)
{
  g_autofree char *replaced = g_key_file_get_string (self->file, BROWSER, "replaces", NULL);
  g_autofree char *separator = g_key_file_get_string (self->file, BROWSER, "separator", NULL);

  if (separator != NULL && g_strcmp0 (replaced, self->profile_separator) == 0)
    return g_steal_pointer (&separator);
  return g_strdup (self->profile_separator);
}

void
kg_key_prefs_set_separator (KgKeyPrefs *self, const char *separator)
{
  reload (self);
  g_key_file_set_string (self->file, BROWSER, "separator", separator);
  g_key_file_set_string (self->file, BROWSER, "replaces", self->profile_separator);
  save (self);
}

static void
kg_key_prefs_finalize (GObject *object)
{
  KgKeyPrefs *self = KG_KEY_PREFS (object);

  g_key_file_unref (self->file);
  g_free (self->path);
  g_free (self->profile_separator);
  G_OBJECT_CLASS (kg_key_prefs_parent_class)->finalize (object);
}

static void
kg_key_prefs_class_init (KgKeyPrefsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_key_prefs_finalize;
}

static void
kg_key_prefs_init (KgKeyPrefs *self)
{
}

KgKeyPrefs *
kg_key_prefs_new (KgProfile *profile, gboolean is_saved)
{
  KgKeyPrefs *self = g_object_new (KG_TYPE_KEY_PREFS, NULL);
  g_autofree char *id = g_uri_escape_string (profile->id, NULL, FALSE);
  g_autofree char *name = g_strconcat (id, ".ini", NULL);

  self->profile_separator = g_strdup (profile->separator);
  self->file = g_key_file_new ();
  if (is_saved)
    self->path = g_build_filename (g_get_user_data_dir (), "keyglass", "browser", name, NULL);
  reload (self);
  return self;
}
