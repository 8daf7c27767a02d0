#include "kg-formatter.h"

#include "kg-codecs-private.h"

#include <errno.h>
#include <json-glib/json-glib.h>

#define FILE_VERSION 1

static const char *const placeholders[] = {
  "{KEY}", "{FIELD}", "{FILE}", "{HEX}", "{BASE64}", NULL
};

/* Inside a longer argument, stored data could become part of a script or an option. */
static gboolean
check_command (const char *const *arguments, GError **error)
{
  for (guint i = 0; arguments[i] != NULL; i++)
    for (const char *const *placeholder = placeholders; *placeholder != NULL; placeholder++)
      if (strstr (arguments[i], *placeholder) != NULL
          && (i == 0 || !g_str_equal (arguments[i], *placeholder)))
        return kg_codec_fail (error, _ ("%s must be an argument of its own, after the program."),
                              *placeholder);
  return TRUE;
}

KgFormatter *
kg_formatter_new (const char *name,
                  const char *const *decode,
                  const char *const *encode,
                  guint seconds,
                  GError **error)
{
  KgFormatter *self;

  if (encode != NULL && encode[0] == NULL)
    encode = NULL;
  if (name[0] == '\0')
    kg_codec_fail (error, _ ("The formatter needs a name."));
  else if (decode == NULL || decode[0] == NULL)
    kg_codec_fail (error, _ ("The formatter needs a command that decodes."));
  else if (seconds < 1 || seconds > KG_FORMATTER_MAX_SECONDS)
    kg_codec_fail (error, _ ("The time limit must be from 1 to %d seconds."),
                   KG_FORMATTER_MAX_SECONDS);
  else if (check_command (decode, error) && (encode == NULL || check_command (encode, error)))
    {
      self = g_atomic_rc_box_new0 (KgFormatter);
      *self = (KgFormatter){ g_strdup (name), g_strdupv ((GStrv) decode),
                             g_strdupv ((GStrv) encode), seconds };
      return self;
    }
  return NULL;
}

KgFormatter *
kg_formatter_ref (KgFormatter *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_formatter (gpointer data)
{
  KgFormatter *self = data;

  g_free (self->name);
  g_strfreev (self->decode);
  g_strfreev (self->encode);
}

void
kg_formatter_unref (KgFormatter *self)
{
  g_atomic_rc_box_release_full (self, clear_formatter);
}

GStrv
kg_formatter_split_command (const char *command, GError **error)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  for (const char *p = command + strspn (command, " \t"); *p != '\0'; p += strspn (p, " \t"))
    {
      g_autoptr (GString) argument = g_string_new (NULL);
      char quote = '\0';

      for (; *p != '\0' && (quote != '\0' || (*p != ' ' && *p != '\t')); p++)
        if (*p == quote)
          quote = '\0';
        else if (quote == '\0' && (*p == '"' || *p == '\''))
          quote = *p;
        else
          g_string_append_c (argument, *p);
      if (quote != '\0')
        {
          kg_codec_fail (error, _ ("A quote in the command is not closed."));
          return NULL;
        }
      g_strv_builder_add (arguments, argument->str);
    }
  return g_strv_builder_end (arguments);
}

char *
kg_formatter_join_command (const char *const *arguments)
{
  GString *command = g_string_new (NULL);

  for (guint i = 0; arguments != NULL && arguments[i] != NULL; i++)
    {
      g_autoptr (GString) argument = g_string_new (arguments[i]);
      const char *quote =
          argument->len == 0 || strpbrk (argument->str, " \t\"'") != NULL ? "\"" : "";

      g_string_replace (argument, "\"", "\"'\"'\"", 0);
      g_string_append_printf (command, "%s%s%s%s", i > 0 ? " " : "", quote, argument->str, quote);
    }
  return g_string_free (command, FALSE);
}

/* The file */

char *
kg_formatters_dup_default_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "keyglass", "formatters.json", NULL);
}

static JsonNode *
find_member (JsonNode *object, const char *name, GType type)
{
  JsonNode *member = object != NULL && JSON_NODE_HOLDS_OBJECT (object)
                         ? json_object_get_member (json_node_get_object (object), name)
                         : NULL;

  return member != NULL && json_node_get_value_type (member) == type ? member : NULL;
}

static GStrv
read_command (JsonNode *entry, const char *name)
{
  JsonNode *member = find_member (entry, name, JSON_TYPE_ARRAY);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  for (guint i = 0; member != NULL && i < json_array_get_length (json_node_get_array (member)); i++)
    {
      JsonNode *argument = json_array_get_element (json_node_get_array (member), i);

      if (json_node_get_value_type (argument) != G_TYPE_STRING)
        return NULL;
      g_strv_builder_add (arguments, json_node_get_string (argument));
    }
  return g_strv_builder_end (arguments);
}

static KgFormatter *
read_formatter (JsonNode *entry, GError **error)
{
  JsonNode *name = find_member (entry, "name", G_TYPE_STRING);
  JsonNode *seconds = find_member (entry, "seconds", G_TYPE_INT64);
  g_auto (GStrv) decode = read_command (entry, "decode");
  g_auto (GStrv) encode = read_command (entry, "encode");

  return kg_formatter_new (name != NULL ? json_node_get_string (name) : "",
                           (const char *const *) decode, (const char *const *) encode,
                           seconds != NULL ? CLAMP (json_node_get_int (seconds), 0, G_MAXINT)
                                           : KG_FORMATTER_DEFAULT_SECONDS,
                           error);
}

static gboolean
read_file (GPtrArray *formatters, const char *text, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  JsonNode *version;
  JsonNode *list;

  if (!json_parser_load_from_data (parser, text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0),
                                   -1, error))
    return FALSE;
  version = find_member (json_parser_get_root (parser), "version", G_TYPE_INT64);
  list = find_member (json_parser_get_root (parser), "formatters", JSON_TYPE_ARRAY);
  if (version != NULL && json_node_get_int (version) > FILE_VERSION)
    return kg_codec_fail (error, _ ("It was written by a newer version of Keyglass."));
  if (version == NULL || list == NULL)
    return kg_codec_fail (error, _ ("It lacks a version or a list of formatters."));

  for (guint i = 0; i < json_array_get_length (json_node_get_array (list)); i++)
    {
      KgFormatter *formatter =
          read_formatter (json_array_get_element (json_node_get_array (list), i), error);

      if (formatter == NULL)
        return FALSE;
      g_ptr_array_add (formatters, formatter);
    }
  return TRUE;
}

GPtrArray *
kg_formatters_load (const char *path, GError **error)
{
  g_autoptr (GPtrArray) formatters =
      g_ptr_array_new_with_free_func ((GDestroyNotify) kg_formatter_unref);
  g_autoptr (GError) failure = NULL;
  g_autofree char *text = NULL;
  g_autofree char *name = NULL;

  if ((g_file_get_contents (path, &text, NULL, &failure) && read_file (formatters, text, &failure))
      || g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return g_steal_pointer (&formatters);
  name = g_filename_display_name (path);
  kg_codec_fail (error, _ ("Could not read %s. %s"), name, failure->message);
  return NULL;
}

static void
write_command (JsonObject *entry, const char *name, GStrv arguments)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; arguments != NULL && arguments[i] != NULL; i++)
    json_array_add_string_element (array, arguments[i]);
  json_object_set_array_member (entry, name, array);
}

gboolean
kg_formatters_save (GPtrArray *formatters, const char *path, GError **error)
{
  g_autoptr (JsonNode) root = json_node_new (JSON_NODE_OBJECT);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *text = NULL;
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < formatters->len; i++)
    {
      const KgFormatter *formatter = formatters->pdata[i];
      JsonObject *entry = json_object_new ();

      json_object_set_string_member (entry, "name", formatter->name);
      write_command (entry, "decode", formatter->decode);
      write_command (entry, "encode", formatter->encode);
      json_object_set_int_member (entry, "seconds", formatter->seconds);
      json_array_add_object_element (list, entry);
    }
  json_node_take_object (root, json_object_new ());
  json_object_set_int_member (json_node_get_object (root), "version", FILE_VERSION);
  json_object_set_array_member (json_node_get_object (root), "formatters", list);
  text = json_to_string (root, TRUE);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return kg_codec_fail (error, _ ("Could not make the folder for the formatters. %s"),
                          g_strerror (errno));
  return g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}
