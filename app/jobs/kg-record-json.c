#include "kg-record-json.h"

#include "kg-document.h"

#include <glib/gi18n.h>

/* In 2001. An earlier time is one in seconds, or a TTL. */
#define EARLIEST_TIME G_GINT64_CONSTANT (1000000000000)

#define FORMAT_VERSION 1

gboolean
kg_bytes_are_text (GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  return size == 0 || g_utf8_validate_len (data, size, NULL);
}

GBytes *
kg_bytes_from_base64 (const char *text)
{
  gsize size;
  g_autofree guchar *data = g_base64_decode (text, &size);
  g_autofree char *again = g_base64_encode (data, size);

  return g_str_equal (text, again) ? g_bytes_new_take (g_steal_pointer (&data), size) : NULL;
}

static void
append_word (GString *text, GBytes *word)
{
  gsize size, done = 0;
  const guchar *data = g_bytes_get_data (word, &size);

  if (!kg_bytes_are_text (word))
    {
      g_autofree char *encoded = g_base64_encode (data, size);

      g_string_append_printf (text, "{\"base64\":\"%s\"}", encoded);
      return;
    }
  g_string_append_c (text, '"');
  for (gsize i = 0; i < size; i++)
    if (data[i] < ' ' || data[i] == '"' || data[i] == '\\')
      {
        g_string_append_len (text, (const char *) data + done, i - done);
        done = i + (data[i] < ' ');
        if (data[i] < ' ')
          g_string_append_printf (text, "\\u%04x", data[i]);
        else
          g_string_append_c (text, '\\');
      }
  if (size > 0)
    g_string_append_len (text, (const char *) data + done, size - done);
  g_string_append_c (text, '"');
}

static void
append_rows (GString *text, GPtrArray *rows)
{
  g_string_append_c (text, '[');
  for (guint i = 0; i < rows->len; i++)
    {
      GPtrArray *row = rows->pdata[i];

      g_string_append (text, i > 0 ? "," : "");
      for (guint j = 0; j < row->len; j++)
        {
          g_string_append (text, row->len == 1 ? "" : j == 0 ? "[" : ",");
          append_word (text, row->pdata[j]);
        }
      g_string_append (text, row->len == 1 ? "" : "]");
    }
  g_string_append_c (text, ']');
}

void
kg_record_append_json (const KgRecord *self, GString *text)
{
  g_string_append (text, "{\"key\":");
  append_word (text, self->key);
  g_string_append (text, ",\"type\":\"");
  g_string_append (text, kg_record_type_get_name (self->type));
  g_string_append_c (text, '"');
  if (self->deadline != 0)
    g_string_append_printf (text, ",\"expires_at\":%" G_GINT64_FORMAT, self->deadline);
  g_string_append (text, ",\"value\":");
  if (self->type == KG_RECORD_STRING || self->type == KG_RECORD_DUMP)
    append_word (text, ((GPtrArray *) self->rows->pdata[0])->pdata[0]);
  else
    append_rows (text, self->rows);
  if (self->extras->len > 0)
    {
      g_string_append (text, ",\"extras\":");
      append_rows (text, self->extras);
    }
  g_string_append_c (text, '}');
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

/* A bare number is no word: the parser would not keep its spelling. */
static GBytes *
parse_word (JsonNode *node)
{
  JsonNode *encoded = holds (node, G_TYPE_STRING) ? NULL : kg_document_find (node, "base64");

  if (holds (node, G_TYPE_STRING))
    return g_bytes_new (json_node_get_string (node), strlen (json_node_get_string (node)));
  return holds (encoded, G_TYPE_STRING) ? kg_bytes_from_base64 (json_node_get_string (encoded))
                                        : NULL;
}

static gboolean
add_word (GPtrArray *row, JsonNode *node)
{
  GBytes *word = parse_word (node);

  if (word != NULL)
    g_ptr_array_add (row, word);
  return word != NULL;
}

static gboolean
parse_rows (KgRecord *record, JsonNode *node, gboolean are_extras)
{
  g_autoptr (GList) rows = kg_document_list (node);

  for (GList *link = rows; link != NULL; link = link->next)
    {
      GPtrArray *row = are_extras ? kg_record_add_extra (record, NULL) : kg_record_add_row (record);
      g_autoptr (GList) words = kg_document_list (link->data);

      if (words == NULL && !add_word (row, link->data))
        return FALSE;
      for (GList *word = words; word != NULL; word = word->next)
        if (!add_word (row, word->data))
          return FALSE;
    }
  return node != NULL ? JSON_NODE_HOLDS_ARRAY (node) : are_extras;
}

static KgRecord *
refuse (GError **error, GIOErrorEnum code, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, code, message);
  return NULL;
}

static KgRecord *
parse_record (JsonNode *root, GError **error)
{
  g_autoptr (GBytes) key = parse_word (kg_document_find (root, "key"));
  g_autofree char *name = kg_document_dup_text (kg_document_find (root, "type"));
  JsonNode *deadline = kg_document_find (root, "expires_at");
  JsonNode *value = kg_document_find (root, "value");
  g_autoptr (KgRecord) record = NULL;
  KgRecordType type = KG_RECORD_STRING;

  if (key == NULL)
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("“key” is missing or not a string"));
  if (name != NULL && !kg_record_type_parse (name, &type))
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("The type is unknown"));
  if (deadline != NULL && (!holds (deadline, G_TYPE_INT64) || json_node_get_int (deadline) <= 0))
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("“expires_at” is not a time"));

  if (deadline != NULL ? json_node_get_int (deadline) < EARLIEST_TIME
                       : kg_document_find (root, "ttl") != NULL)
    return refuse (error, G_IO_ERROR_INVALID_DATA,
                   _ ("An expiry must be “expires_at”, in milliseconds since 1970"));

  record = kg_record_new (g_steal_pointer (&key), type);
  record->deadline = deadline != NULL ? json_node_get_int (deadline) : 0;
  if (!(type == KG_RECORD_STRING || type == KG_RECORD_DUMP
            ? add_word (kg_record_add_row (record), value)
            : parse_rows (record, value, FALSE))
      || !parse_rows (record, kg_document_find (root, "extras"), TRUE))
    return refuse (error, G_IO_ERROR_INVALID_DATA,
                   _ ("“value” must be a string, or for a collection an array of them; numbers too "
                      "need quotes"));
  return kg_record_check (record, error) ? g_steal_pointer (&record) : NULL;
}

/* The parser would cut a string off there. */
static gboolean
has_escaped_nul (const char *line)
{
  for (const char *at = line; (at = strchr (at, '\\')) != NULL && at[1] != '\0'; at += 2)
    if (g_str_has_prefix (at + 1, "u0000"))
      return TRUE;
  return FALSE;
}

KgRecord *
kg_record_parse_json (const char *line, GError **error)
{
  /* Outside an array, the parser takes several values in a row and keeps only one. */
  g_autofree char *text = g_strconcat ("[", line, "]", NULL);
  g_autoptr (JsonNode) array = kg_document_parse_json (text, NULL);
  g_autoptr (GList) values = kg_document_list (array);
  JsonNode *root = values != NULL && values->next == NULL ? values->data : NULL;
  JsonNode *version = kg_document_find (root, "keyglass");

  if (root == NULL)
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("It is not one whole JSON object"));
  if (has_escaped_nul (line))
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("Text with a NUL must be given as Base64"));
  if (version == NULL)
    return parse_record (root, error);
  if (!holds (version, G_TYPE_INT64) || json_node_get_int (version) > FORMAT_VERSION)
    return refuse (error, G_IO_ERROR_NOT_SUPPORTED, _ ("The file was written by a newer Keyglass"));
  return NULL;
}
