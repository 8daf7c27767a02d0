#include "kg-import-private.h"

#include "kg-profile-json.h"
#include "kg-profile-private.h"
#include "kg-properties.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n.h>

#define BASE64_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/= \t\r\n"

static gpointer
fail (GError **error, const char *message)
{
  g_set_error_literal (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED, message);
  return NULL;
}

/* Like the reading of a file, it takes one byte more than the limit, to notice an excess. */
static gboolean
unzip (char **data, gsize *size, GError **error)
{
  g_autofree char *zip = *data;
  struct archive *archive = archive_read_new ();
  struct archive_entry *entry;
  la_ssize_t length = -1;

  *data = g_malloc (KG_IMPORT_MAX_SIZE + 1);
  archive_read_support_format_zip (archive);
  if (archive_read_open_memory (archive, zip, *size) == ARCHIVE_OK)
    while (length < 0 && archive_read_next_header (archive, &entry) >= ARCHIVE_WARN)
      {
        g_autofree char *name = g_path_get_basename (
            archive_entry_pathname (entry) != NULL ? archive_entry_pathname (entry) : "");

        if (g_ascii_strcasecmp (name, "connections.yaml") == 0)
          length = archive_read_data (archive, *data, KG_IMPORT_MAX_SIZE + 1);
      }
  archive_read_free (archive);
  if (length < 0)
    fail (error, _ ("The ZIP file is damaged, or holds no connections.yaml"));
  *size = MAX (length, 0);
  return length >= 0;
}

char *
kg_import_load_text (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  g_autofree char *data = g_malloc (KG_IMPORT_MAX_SIZE + 1);
  gsize size, start;

  if (stream == NULL
      || !g_input_stream_read_all (G_INPUT_STREAM (stream), data, KG_IMPORT_MAX_SIZE + 1, &size,
                                   NULL, error))
    return NULL;
  if (size >= 4 && size <= KG_IMPORT_MAX_SIZE && memcmp (data, "PK\3\4", 4) == 0
      && !unzip (&data, &size, error))
    return NULL;
  if (size > KG_IMPORT_MAX_SIZE)
    return fail (error, _ ("The file is larger than 10 MiB"));
  if (memchr (data, '\0', size) != NULL)
    return fail (error, _ ("The file is not UTF-8 text. If it is UTF-16, save it as UTF-8."));
  start = size >= 3 && memcmp (data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  return g_utf8_make_valid (data + start, size - start);
}

void
kg_import_note (KgImport *self, KgProfile *profile, const char *text)
{
  g_autofree char *title = kg_profile_dup_title (profile);

  g_ptr_array_add (self->notes, g_strdup_printf ("%s: %s", title, text));
}

static gboolean
check_encoding (KgProfile *profile, GError **error)
{
  g_autoptr (GPtrArray) one = g_ptr_array_new ();
  g_autofree char *json = NULL;

  g_ptr_array_add (one, profile);
  json = kg_profiles_to_json (one, TRUE);
  return strstr (json, "\xef\xbf\xbd") == NULL
         || fail (error, _ ("A setting is not UTF-8 text; save the file as UTF-8"));
}

/* The space may be meant, so it stays; but nobody would see it in a hidden password. */
static void
note_padded_password (KgImport *self, KgProfile *profile)
{
  const char *password = profile->secrets[KG_SECRET_PASSWORD];
  g_autofree char *trimmed = password != NULL ? kg_trim (password) : NULL;

  if (g_strcmp0 (trimmed, password) != 0)
    kg_import_note (self, profile, _ ("The password starts or ends with a space, which is kept"));
}

void
kg_import_add (KgImport *self, KgProfile *profile, const GError *problem)
{
  g_autoptr (GError) invalid = NULL;
  g_autofree char *text = NULL;

  if (self->profiles->len + self->notes->len > KG_IMPORT_MAX_PROFILES * 2)
    return;
  if (problem == NULL && kg_profile_validate (profile, &invalid)
      && check_encoding (profile, &invalid))
    {
      g_ptr_array_add (self->profiles, g_object_ref (profile));
      note_padded_password (self, profile);
      return;
    }
  text = g_strdup_printf (_ ("Left out. %s"), (problem != NULL ? problem : invalid)->message);
  kg_import_note (self, profile, text);
}

static gboolean
read_own_export (KgImport *self, const char *text, GError **error)
{
  g_autoptr (GPtrArray) profiles = g_ptr_array_new_with_free_func (g_object_unref);

  self->source = "Keyglass";
  if (!kg_profiles_from_json (text, profiles, error))
    return FALSE;
  for (guint i = 0; i < profiles->len; i++)
    {
      KgProfile *profile = profiles->pdata[i];

      g_free (profile->id);
      profile->id = g_uuid_string_random ();
      kg_import_add (self, profile, NULL);
    }
  return TRUE;
}

static gboolean
is_redis_insight (JsonNode *root)
{
  static const char *const marks[] = { "connectionType", "password", "tls", "ssh", "id" };
  g_autoptr (GList) entries = kg_document_list (root);

  for (GList *entry = entries; entry != NULL; entry = entry->next)
    for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
      if (kg_document_find (entry->data, marks[i]) != NULL)
        return TRUE;
  return FALSE;
}

static gboolean
read_json (KgImport *self, const char *text, GError **error)
{
  g_autoptr (JsonNode) root = kg_document_parse_json (text, error);
  g_autofree char *format = kg_document_dup_text (kg_document_find (root, "format"));

  if (root == NULL)
    return FALSE;
  if (g_strcmp0 (format, KG_PROFILE_FORMAT) == 0)
    return read_own_export (self, text, error);
  if (is_redis_insight (root))
    kg_import_redis_insight (self, root);
  else
    kg_import_ardm (self, root);
  return TRUE;
}

static gboolean
starts_like_json (const char *text)
{
  char first = text[strspn (text, " \t\r\n")];

  return first == '[' || first == '{';
}

static gboolean
read_text (KgImport *self, const char *path, const char *text, GError **error)
{
  g_autoptr (JsonNode) documents = NULL;
  g_autoptr (GList) roots = NULL;

  if (starts_like_json (text))
    return read_json (self, text, error);
  if (text[strspn (text, BASE64_CHARACTERS)] == '\0')
    {
      gsize size;
      g_autofree guchar *bytes = g_base64_decode (text, &size);
      g_autofree char *decoded = g_utf8_make_valid ((const char *) bytes, size);

      return !starts_like_json (decoded) || read_json (self, decoded, error);
    }
  /* Bad YAML is left for the Spring reader to report, since it accepts a little more. */
  if (!kg_properties_detect (path, text))
    documents = kg_document_parse_yaml (text, NULL);
  roots = kg_document_list (documents);
  if (roots == NULL || !JSON_NODE_HOLDS_ARRAY (roots->data))
    return kg_import_spring (self, path, text, error);
  kg_import_tiny_rdm (self, roots->data);
  return TRUE;
}

KgImport *
kg_import_read (const char *path, GError **error)
{
  g_autoptr (KgImport) self = g_new0 (KgImport, 1);
  g_autofree char *text = kg_import_load_text (path, error);

  self->profiles = g_ptr_array_new_with_free_func (g_object_unref);
  self->notes = g_ptr_array_new_with_free_func (g_free);
  if (text == NULL || !read_text (self, path, text, error))
    return NULL;
  if (self->profiles->len > KG_IMPORT_MAX_PROFILES)
    return fail (error, _ ("The file has more than 1,000 connections"));
  if (self->profiles->len == 0 && self->notes->len > 0)
    return fail (error, self->notes->pdata[0]);
  if (self->profiles->len == 0)
    return fail (
        error,
        _ ("The file holds no connections. Keyglass reads its own exports, those of Another Redis Desktop Manager, Tiny RDM and RedisInsight, and Spring’s application.yml or application.properties."));
  return g_steal_pointer (&self);
}

void
kg_import_free (KgImport *self)
{
  g_ptr_array_unref (self->profiles);
  g_ptr_array_unref (self->notes);
  g_free (self);
}
