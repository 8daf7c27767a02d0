#include "shell/kg-preferences.h"

#include "kg-private-file.h"

#include <glib/gi18n.h>

#define FORMAT_VERSION 1
#define GROUP "Preferences"

enum
{
  PROP_LANGUAGE = 1,
  PROP_STYLE,
  PROP_FONT,
  PROP_DATA_FONT,
  PROP_ZOOM,
  N_PROPS,
};

struct _KgPreferences
{
  GObject parent_instance;

  char *path;
  GKeyFile *file;
};

G_DEFINE_FINAL_TYPE (KgPreferences, kg_preferences, G_TYPE_OBJECT)

/* Changes one line of the file as it is now, since another Keyglass may have changed others. */
static gboolean
save (KgPreferences *self, const char *name, GError **error)
{
  g_autofree char *value = g_key_file_get_value (self->file, GROUP, name, NULL);
  g_autoptr (GKeyFile) file = kg_private_file_load_keys (self->path, GROUP, FORMAT_VERSION);
  g_autofree char *text = NULL;

  if (file == NULL)
    {
      g_set_error (error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE,
                   _ ("%s is damaged, or was written by a newer Keyglass"), self->path);
      return FALSE;
    }
  g_key_file_set_integer (file, GROUP, "version", FORMAT_VERSION);
  g_key_file_set_value (file, GROUP, name, value);
  text = g_key_file_to_data (file, NULL, NULL);
  return kg_private_file_write (self->path, text, error);
}

static void
kg_preferences_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GKeyFile *file = KG_PREFERENCES (object)->file;
  char *text = g_key_file_get_string (file, GROUP, spec->name, NULL);

  g_param_value_set_default (spec, value);
  if (text != NULL && id != PROP_ZOOM)
    g_value_set_string (value, g_strstrip (text));
  else if (text != NULL && g_ascii_isdigit (text[0]))
    g_value_set_int (value,
                     (int) CLAMP (g_ascii_strtoll (text, NULL, 10), KG_ZOOM_MIN, KG_ZOOM_MAX));
  g_free (text);
}

static void
kg_preferences_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  KgPreferences *self = KG_PREFERENCES (object);
  g_autoptr (GError) error = NULL;

  if (id == PROP_ZOOM)
    g_key_file_set_integer (self->file, GROUP, spec->name, g_value_get_int (value));
  else
    g_key_file_set_string (self->file, GROUP, spec->name, g_value_get_string (value));
  if (!save (self, spec->name, &error))
    g_signal_emit_by_name (self, "not-saved", error->message);
}

static void
kg_preferences_finalize (GObject *object)
{
  KgPreferences *self = KG_PREFERENCES (object);

  g_key_file_unref (self->file);
  g_free (self->path);
  G_OBJECT_CLASS (kg_preferences_parent_class)->finalize (object);
}

static void
kg_preferences_class_init (KgPreferencesClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *properties[N_PROPS] = {
    [PROP_LANGUAGE] = g_param_spec_string ("language", NULL, NULL, "", flags),
    [PROP_STYLE] = g_param_spec_string ("style", NULL, NULL, "system", flags),
    [PROP_FONT] = g_param_spec_string ("font", NULL, NULL, "", flags),
    [PROP_DATA_FONT] = g_param_spec_string ("data-font", NULL, NULL, "", flags),
    [PROP_ZOOM] =
        g_param_spec_int ("zoom", NULL, NULL, KG_ZOOM_MIN, KG_ZOOM_MAX, KG_ZOOM_NORMAL, flags),
  };

  object_class->get_property = kg_preferences_get_property;
  object_class->set_property = kg_preferences_set_property;
  object_class->finalize = kg_preferences_finalize;
  for (guint id = 1; id < N_PROPS; id++)
    g_object_class_install_property (object_class, id, properties[id]);
  g_signal_new ("not-saved", KG_TYPE_PREFERENCES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
kg_preferences_init (KgPreferences *self)
{
  self->path = g_build_filename (g_get_user_config_dir (), "keyglass", "preferences.ini", NULL);
  self->file = kg_private_file_load_keys (self->path, GROUP, FORMAT_VERSION);
  if (self->file == NULL)
    self->file = g_key_file_new ();
}

KgPreferences *
kg_preferences_new (void)
{
  return g_object_new (KG_TYPE_PREFERENCES, NULL);
}
