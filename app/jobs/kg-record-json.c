#include "kg-record-json.h"

#include "kg-json.h"

#include <glib/gi18n.h>

/* In 2001. An earlier time is one in seconds, or a TTL. */
#define EARLIEST_TIME G_GINT64_CONSTANT (1000000000000)

#define FORMAT_VERSION 1
#define MAX_DEPTH 64

gboolean
kg_word_is_text (const KgWord *word)
{
  return g_utf8_validate_len (word->data, word->size, NULL);
}

gboolean
kg_string_decode_base64 (GString *text)
{
  gsize size;
  g_autofree guchar *data = g_base64_decode (text->str, &size);
  g_autofree char *again = g_base64_encode (data, size);
  gboolean is_strict = strlen (again) == text->len && g_str_equal (text->str, again);

  g_string_append_len (g_string_truncate (text, 0), (char *) data, size);
  return is_strict;
}

/* The length of the start of @data that needs no escape, and is ASCII unless @is_text. */
static inline gsize
measure_plain (const char *data, gsize size, gboolean is_text)
{
  gsize at = 0;

  while (at < size && data[at] != '"' && data[at] != '\\'
         && (is_text ? (guchar) data[at] : (gint8) data[at]) >= ' ')
    at++;
  return at;
}

static void
append_escape (GString *text, char byte)
{
  g_string_append_c (text, '\\');
  if (byte < ' ')
    g_string_append_len (
        text, ((char[]){ 'u', '0', '0', '0' + byte / 16, "0123456789abcdef"[byte % 16] }), 5);
  else
    g_string_append_c (text, byte);
}

static void
append_word (GString *text, const KgWord *word)
{
  gsize at = 0, length = measure_plain (word->data, word->size, FALSE);

  if (length < word->size && !kg_word_is_text (word))
    {
      g_autofree char *encoded = g_base64_encode ((const guchar *) word->data, word->size);

      g_string_append (g_string_append (g_string_append (text, "{\"base64\":\""), encoded), "\"}");
      return;
    }
  g_string_append_c (text, '"');
  for (;;)
    {
      length += measure_plain (word->data + at + length, word->size - at - length, TRUE);
      g_string_append_len (text, word->data + at, length);
      if ((at += length) == word->size)
        break;
      append_escape (text, word->data[at++]);
      length = 0;
    }
  g_string_append_c (text, '"');
}

static void
append_rows (GString *text, const KgRows *rows)
{
  g_string_append_c (text, '[');
  for (KgRow row = { 0 }; kg_rows_next (rows, &row);)
    {
      if (row.words != rows->words)
        g_string_append_c (text, ',');
      for (guint i = 0; i < row.length; i++)
        {
          if (row.length > 1)
            g_string_append_c (text, i == 0 ? '[' : ',');
          append_word (text, &row.words[i]);
        }
      if (row.length > 1)
        g_string_append_c (text, ']');
    }
  g_string_append_c (text, ']');
}

void
kg_record_append_json (const KgRecord *self, GString *text)
{
  g_string_append (text, "{\"key\":");
  append_word (text, &self->key);
  g_string_append (text, ",\"type\":\"");
  g_string_append (text, kg_record_type_get_name (self->type));
  g_string_append_c (text, '"');
  if (self->deadline != 0)
    g_string_append_printf (text, ",\"expires_at\":%" G_GINT64_FORMAT, self->deadline);
  g_string_append (text, ",\"value\":");
  if (self->type == KG_RECORD_STRING || self->type == KG_RECORD_DUMP)
    append_word (text, &self->rows.words[0]);
  else
    append_rows (text, &self->rows);
  if (self->extras.length > 0)
    {
      g_string_append (text, ",\"extras\":");
      append_rows (text, &self->extras);
    }
  g_string_append_c (text, '}');
}

/* Reading builds no tree, which would cost more than the server's work on the key. One pass checks
 * the line and finds its members; a second takes their words. A function that skips returns what
 * follows, or NULL if that is not JSON. */

enum
{
  KEY,
  TYPE,
  VALUE,
  EXPIRES_AT,
  EXTRAS,
  TTL,
  VERSION,
  BASE64,
  N_MEMBERS
};

static const char *const member_names[] = { "key",    "type", "value",    "expires_at",
                                            "extras", "ttl",  "keyglass", "base64" };

/* Where each member's value starts; NULL if it is absent or null. */
typedef const char *Members[N_MEMBERS];

static const char *skip_value (const char *at, guint depth);

static inline const char *
skip_space (const char *at)
{
  while (kg_json_is_space (*at))
    at++;
  return at;
}

static const char *
skip_string (const char *at)
{
  for (at++; *(at += strcspn (at, "\"\\")) == '\\'; at += 2)
    if (at[1] == '\0' || strchr ("\"\\/bfnrtu", at[1]) == NULL
        || (at[1] == 'u' && strspn (at + 2, "0123456789abcdefABCDEF") < 4))
      return NULL;
  return *at == '"' ? skip_space (at + 1) : NULL;
}

/* @at is a string that has been checked. */
static void
read_string (const char *at, GString *text)
{
  g_string_truncate (text, 0);
  for (at++;; at += kg_json_read_escape (text, (const guint8 *) at, strnlen (at, 12)))
    {
      gsize length = strcspn (at, "\"\\");

      g_string_append_len (text, at, length);
      if (*(at += length) == '"')
        return;
    }
}

static void
note_member (Members members, const char *name, const char *value, GString *scratch)
{
  read_string (name, scratch);
  for (int i = 0; i < N_MEMBERS; i++)
    if (scratch->str[0] == member_names[i][0] && g_str_equal (scratch->str, member_names[i]))
      members[i] = *value != 'n' ? value : NULL;
}

/* Fills @members, unless that is NULL. */
static const char *
skip_container (const char *at, guint depth, Members members, GString *scratch)
{
  char closer = *at == '{' ? '}' : ']';

  if (*skip_space (at + 1) == closer)
    return skip_space (skip_space (at + 1) + 1);
  do
    {
      const char *name = at = skip_space (at + 1);

      if (closer == '}')
        {
          if (*name != '"' || (at = skip_string (name)) == NULL || *at != ':')
            return NULL;
          at = skip_space (at + 1);
          if (members != NULL)
            note_member (members, name, at, scratch);
        }
      if ((at = skip_value (at, depth + 1)) == NULL)
        return NULL;
    }
  while (*at == ',');
  return *at == closer ? skip_space (at + 1) : NULL;
}

static const char *
skip_value (const char *at, guint depth)
{
  char *end;

  if (*at == '"')
    return skip_string (at);
  if (*at == '{' || *at == '[')
    return depth < MAX_DEPTH ? skip_container (at, depth, NULL, NULL) : NULL;
  if (*at == '-' || g_ascii_isdigit (*at))
    {
      g_ascii_strtod (at, &end);
      return end > at ? skip_space (end) : NULL;
    }
  if (g_str_has_prefix (at, "null") || g_str_has_prefix (at, "true"))
    return skip_space (at + 4);
  return g_str_has_prefix (at, "false") ? skip_space (at + 5) : NULL;
}

/* A bare number is no word: other programs would not keep its spelling. */
static gboolean
read_word (const char *at, GString *word)
{
  Members members = { NULL };

  if (at != NULL && *at == '{')
    {
      skip_container (at, 0, members, word);
      at = members[BASE64];
    }
  if (at == NULL || *at != '"')
    return FALSE;
  read_string (at, word);
  return members[BASE64] == NULL || kg_string_decode_base64 (word);
}

static gboolean
add_word (KgRecord *record, const char *at, GString *scratch)
{
  gsize length = at != NULL && *at == '"' ? strcspn (at + 1, "\"\\") : 0;

  /* Most words have no escape, and some are too long to copy twice. */
  if (length > 0 && at[1 + length] == '"')
    kg_record_add_word (record, at + 1, length);
  else if (read_word (at, scratch))
    kg_record_add_word (record, scratch->str, scratch->len);
  else
    return FALSE;
  return TRUE;
}

/* @at is the bracket or comma before an element. Returns the element, or NULL at the end. */
static const char *
enter_element (const char *at)
{
  return *at != ']' && *skip_space (at + 1) != ']' ? skip_space (at + 1) : NULL;
}

/* Returns what follows the row. */
static const char *
read_row (KgRecord *record, const char *at, GString *scratch)
{
  if (*at != '[')
    return add_word (record, at, scratch) ? skip_value (at, 0) : NULL;
  do
    {
      at = skip_space (at + 1);
      if (!add_word (record, at, scratch))
        return NULL;
    }
  while (*(at = skip_value (at, 0)) == ',');
  return skip_space (at + 1);
}

static gboolean
read_rows (KgRecord *record, const char *at, gboolean are_extras, GString *scratch)
{
  if (at == NULL || *at != '[')
    return at == NULL && are_extras;
  while ((at = enter_element (at)) != NULL)
    {
      if (are_extras)
        kg_record_begin_extra (record, NULL);
      else
        kg_record_begin_row (record);
      if ((at = read_row (record, at, scratch)) == NULL)
        return FALSE;
    }
  return TRUE;
}

/* Returns 0 unless @at is a positive whole number. */
static gint64
read_count (const char *at)
{
  char *end;
  gint64 number = g_ascii_strtoll (at, &end, 10);

  return number > 0 && strchr (",}", *skip_space (end)) != NULL ? number : 0;
}

static KgRecord *
refuse (GError **error, GIOErrorEnum code, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, code, message);
  return NULL;
}

static KgRecord *
parse_record (Members members, GString *word, GError **error)
{
  gint64 deadline = members[EXPIRES_AT] != NULL ? read_count (members[EXPIRES_AT]) : 0;
  g_autoptr (KgRecord) record = NULL;
  KgRecordType type = KG_RECORD_STRING;

  if (!read_word (members[KEY], word))
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("“key” is missing or not a string"));
  record = kg_record_new (word->str, word->len, type);
  if (members[TYPE] != NULL
      && !(read_word (members[TYPE], word) && kg_record_type_parse (word->str, &type)))
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("The type is unknown"));
  if (members[EXPIRES_AT] != NULL && deadline == 0)
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("“expires_at” is not a time"));
  if (deadline != 0 ? deadline < EARLIEST_TIME : members[TTL] != NULL)
    return refuse (error, G_IO_ERROR_INVALID_DATA,
                   _ ("An expiry must be “expires_at”, in milliseconds since 1970"));

  record->type = type;
  record->deadline = deadline;
  kg_record_begin_row (record);
  if (!(type == KG_RECORD_STRING || type == KG_RECORD_DUMP
            ? add_word (record, members[VALUE], word)
            : read_rows (record, members[VALUE], FALSE, word))
      || !read_rows (record, members[EXTRAS], TRUE, word))
    return refuse (error, G_IO_ERROR_INVALID_DATA,
                   _ ("“value” must be a string, or for a collection an array of them; numbers too "
                      "need quotes"));
  return kg_record_check (record, error) ? g_steal_pointer (&record) : NULL;
}

/* Half of a surrogate pair stands for no character, so nobody can say which bytes were meant. */
static gboolean
has_half_a_character (const char *line, GString *scratch)
{
  g_string_truncate (scratch, 0);
  for (const char *at = line; (at = strchr (at, '\\')) != NULL;)
    at += at[1] == 'u' && g_ascii_tolower (at[2]) == 'd'
              ? kg_json_read_escape (scratch, (const guint8 *) at, strnlen (at, 12))
              : 2;
  return !g_utf8_validate_len (scratch->str, scratch->len, NULL);
}

KgRecord *
kg_record_parse_json (const char *line, GError **error)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  Members members = { NULL };
  const char *end;

  line = skip_space (line);
  end = *line == '{' ? skip_container (line, 0, members, scratch) : NULL;
  if (end == NULL || *end != '\0' || has_half_a_character (line, scratch))
    return refuse (error, G_IO_ERROR_INVALID_DATA, _ ("It is not one whole JSON object"));
  if (members[VERSION] == NULL)
    return parse_record (members, scratch, error);
  if (read_count (members[VERSION]) != FORMAT_VERSION)
    return refuse (error, G_IO_ERROR_NOT_SUPPORTED, _ ("The file was written by a newer Keyglass"));
  return NULL;
}
