#include "kg-record-csv.h"

#include "kg-record-json.h"

#include <glib/gi18n.h>

/* Tiny RDM gives a time where ARDM gives a TTL; no TTL is this long, and no time this early. */
#define EARLIEST_TIME G_GINT64_CONSTANT (1000000000000)

enum
{
  KEY,
  TYPE,
  EXPIRES_AT,
  FIELD,
  VALUE,
  ENCODING,
  N_COLUMNS
};

static const char *const column_names[] = { "key",   "type",  "expires_at",
                                            "field", "value", "encoding" };

/* Whether a spreadsheet would run the text, or it starts with the apostrophe that prevents that. */
static gboolean
needs_guard (const char *text)
{
  if (text[0] == '-' && text[1] != '\0' && text[1 + strspn (text + 1, "0123456789.")] == '\0')
    return FALSE;
  text += strspn (text, "' ");
  return text[0] != '\0' && strchr ("=+-@\t\r\n", text[0]) != NULL;
}

static void
append_cell (GString *text, const char *cell, char after)
{
  gboolean is_quoted = strpbrk (cell, ",;\t\"\r\n") != NULL;

  g_string_append (text, is_quoted ? "\"" : "");
  g_string_append (text, needs_guard (cell) ? "'" : "");
  for (const char *at = cell; *at != '\0'; at++)
    {
      if (*at == '"')
        g_string_append_c (text, '"');
      g_string_append_c (text, *at);
    }
  g_string_append (text, is_quoted ? "\"" : "");
  g_string_append_c (text, after);
}

static void
append_word (GString *text, GBytes *word, gboolean is_text)
{
  gsize size = 0;
  const char *data = word != NULL ? g_bytes_get_data (word, &size) : NULL;
  g_autofree char *cell = size == 0 ? g_strdup ("")
                          : is_text ? g_strndup (data, size)
                                    : g_base64_encode ((const guchar *) data, size);

  append_cell (text, cell, ',');
}

static void
append_row (GString *text, const KgRecord *self, GBytes *field, GBytes *value, const char *encoding)
{
  gboolean is_text = encoding != NULL
                     || (kg_bytes_are_text (self->key) && kg_bytes_are_text (value)
                         && (field == NULL || kg_bytes_are_text (field)));
  g_autoptr (GDateTime) time =
      self->deadline != 0 ? g_date_time_new_from_unix_utc (self->deadline / 1000) : NULL;
  g_autofree char *seconds = time != NULL ? g_date_time_format (time, "%FT%T") : NULL;

  append_word (text, self->key, is_text && kg_bytes_are_text (self->key));
  append_cell (text, kg_record_type_get_name (self->type), ',');
  if (seconds != NULL)
    g_string_append_printf (text, "%s.%03dZ", seconds, (int) (self->deadline % 1000));
  else if (self->deadline != 0)
    g_string_append_printf (text, "%" G_GINT64_FORMAT, self->deadline);
  g_string_append_c (text, ',');
  append_word (text, field, is_text);
  append_word (text, value, is_text);
  g_string_append (text, encoding != NULL ? encoding : is_text ? "" : "base64");
  g_string_append (text, "\r\n");
}

void
kg_record_append_csv (const KgRecord *self, GString *text)
{
  if (self->extras->len > 0)
    {
      GString *json = g_string_new (NULL);
      g_autoptr (GBytes) value = NULL;

      kg_record_append_json (self, json);
      value = g_string_free_to_bytes (json);
      append_row (text, self, NULL, value, "json");
      return;
    }
  for (guint i = 0; i < self->rows->len; i++)
    {
      GPtrArray *row = self->rows->pdata[i];

      append_row (text, self, row->len > 1 ? row->pdata[0] : NULL, row->pdata[row->len - 1], NULL);
    }
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, message);
  return FALSE;
}

/* Reads the row at @cursor, and moves that on. NULL if a quote is not closed. */
static GPtrArray *
read_row (const char **cursor, char separator)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  const char stops[] = { separator, '\r', '\n', '\0' };
  const char *at = *cursor;

  do
    {
      g_autoptr (GString) cell = g_string_new (NULL);

      for (gboolean is_first = TRUE; *at == '"'; is_first = FALSE)
        {
          const char *end = strchr (at + 1, '"');

          if (end == NULL)
            return NULL;
          g_string_append_len (cell, at + is_first, end - at - is_first);
          at = end + 1;
        }
      g_string_append_len (cell, at, strcspn (at, stops));
      at += strcspn (at, stops);
      g_ptr_array_add (cells, g_string_free (g_steal_pointer (&cell), FALSE));
    }
  while (*at == separator && at++ != NULL);
  at += *at == '\r';
  *cursor = at + (*at == '\n');
  return g_steal_pointer (&cells);
}

static char
find_separator (const char *line)
{
  char found = line[strcspn (line, ",;\t\r\n")];

  return found == ';' || found == '\t' ? found : ',';
}

static gboolean
names_column (const char *cell, const char *name)
{
  g_autofree char *words = g_strdelimit (g_strstrip (g_strdup (cell)), " -", '_');

  return g_ascii_strcasecmp (words, name) == 0;
}

/* Returns -1 if there is none. */
static int
find_column (GPtrArray *header, const char *name)
{
  for (guint i = 0; header != NULL && i < header->len; i++)
    if (names_column (header->pdata[i], name))
      return (int) i;
  return -1;
}

gboolean
kg_csv_is_table_header (const char *line)
{
  g_autoptr (GPtrArray) header = read_row (&line, find_separator (line));

  return find_column (header, column_names[KEY]) >= 0
         && find_column (header, column_names[VALUE]) >= 0;
}

gboolean
kg_csv_is_dump_row (const char *line)
{
  gsize length = strspn (line, "0123456789abcdefABCDEF\",;- ");

  return strchr ("\r\n", line[length]) != NULL && strcspn (line, ",;") < length;
}

static gboolean
is_blank_from (GPtrArray *cells, guint first)
{
  for (guint i = first; i < cells->len; i++)
    if (((char *) cells->pdata[i])[strspn (cells->pdata[i], " ")] != '\0')
      return FALSE;
  return TRUE;
}

typedef struct
{
  GPtrArray *records;
  GHashTable *by_key;
  int columns[N_COLUMNS]; /* where each is, or -1 */
  guint width;
} Table;

static gboolean
read_header (Table *table, const char **cursor, GError **error)
{
  g_autoptr (GPtrArray) header = read_row (cursor, find_separator (*cursor));

  for (int column = 0; column < N_COLUMNS; column++)
    table->columns[column] = find_column (header, column_names[column]);
  table->width = header != NULL ? header->len : 0;

  /* Its unit is anyone's guess, and without it the keys would never expire. */
  return find_column (header, "ttl") < 0 || table->columns[EXPIRES_AT] >= 0
         || refuse (error,
                    _ ("The column “ttl” is not read. Give times in “expires_at”, or remove it."));
}

static char *
cell_at (Table *table, GPtrArray *cells, int column)
{
  static char blank[1];
  char *cell =
      (guint) table->columns[column] < cells->len ? cells->pdata[table->columns[column]] : blank;

  return cell + (cell[0] == '\'' && needs_guard (cell + 1));
}

static gboolean
cell_is (Table *table, GPtrArray *cells, int column, const char *word)
{
  g_autofree char *cell = g_strstrip (g_strdup (cell_at (table, cells, column)));

  return g_ascii_strcasecmp (cell, word) == 0;
}

static GBytes *
dup_word (Table *table, GPtrArray *cells, int column)
{
  const char *cell = cell_at (table, cells, column);

  return cell_is (table, cells, ENCODING, "base64") ? kg_bytes_from_base64 (cell)
                                                    : g_bytes_new (cell, strlen (cell));
}

static gboolean
parse_time (const char *cell, gint64 *deadline)
{
  g_autofree char *text = g_strstrip (g_strdup (cell));
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  g_autoptr (GDateTime) time = text[0] != '\0' ? g_date_time_new_from_iso8601 (text, zone) : NULL;

  if (time != NULL)
    *deadline = MAX (
        g_date_time_to_unix (time) * 1000 + (g_date_time_get_microsecond (time) + 500) / 1000, 1);
  return time != NULL || text[0] == '\0'
         || g_ascii_string_to_signed (text, 10, EARLIEST_TIME, G_MAXINT64, deadline, NULL);
}

static gboolean
add_table_row (Table *table, GPtrArray *cells, GError **error)
{
  g_autoptr (GBytes) key = dup_word (table, cells, KEY);
  g_autoptr (GBytes) field = dup_word (table, cells, FIELD);
  g_autoptr (GBytes) value = dup_word (table, cells, VALUE);
  g_autofree char *name = g_strstrip (g_strdup (cell_at (table, cells, TYPE)));
  KgRecordType type = cell_at (table, cells, FIELD)[0] != '\0' ? KG_RECORD_HASH : KG_RECORD_STRING;
  KgRecord *record;
  GPtrArray *row;

  if (key == NULL || field == NULL || value == NULL)
    return refuse (error, _ ("A cell is not Base64"));
  if (name[0] != '\0' && (!kg_record_type_parse (name, &type) || type == KG_RECORD_STREAM))
    return refuse (error, _ ("The type is not string, list, set, hash or zset"));
  if ((record = g_hash_table_lookup (table->by_key, key)) == NULL)
    {
      record = kg_record_new (g_steal_pointer (&key), type);
      g_ptr_array_add (table->records, record);
      g_hash_table_insert (table->by_key, record->key, record);
    }
  else if (record->type != type || type == KG_RECORD_STRING || type == KG_RECORD_DUMP)
    return refuse (error, _ ("An earlier row gives this key another value"));

  row = kg_record_add_row (record);
  if (type == KG_RECORD_HASH || type == KG_RECORD_ZSET)
    g_ptr_array_add (row, g_steal_pointer (&field));
  g_ptr_array_add (row, g_steal_pointer (&value));
  return parse_time (cell_at (table, cells, EXPIRES_AT), &record->deadline)
         || refuse (error, _ ("“expires_at” is not a time such as 2030-01-31T12:00:00Z"));
}

static gboolean
add_any_table_row (Table *table, GPtrArray *cells, GError **error)
{
  KgRecord *record;

  if (!is_blank_from (cells, table->width))
    return refuse (
        error, _ ("It has more cells than the header. Quote a value that holds the separator."));
  if (!cell_is (table, cells, ENCODING, "json"))
    return add_table_row (table, cells, error);
  if ((record = kg_record_parse_json (cell_at (table, cells, VALUE), NULL)) == NULL)
    return refuse (error, _ ("The value is not a key in JSON"));
  g_ptr_array_add (table->records, record);
  return TRUE;
}

static GBytes *
parse_hex (char *text)
{
  gsize size = strlen (g_strstrip (text)) / 2;

  if (strspn (text, "0123456789abcdefABCDEF") != 2 * size || text[2 * size] != '\0')
    return NULL;
  for (gsize i = 0; i < size; i++)
    text[i] = g_ascii_xdigit_value (text[2 * i]) << 4 | g_ascii_xdigit_value (text[2 * i + 1]);
  return g_bytes_new (text, size);
}

static gboolean
add_dump_row (Table *table, GPtrArray *cells, GError **error)
{
  g_autoptr (GBytes) key = parse_hex (cells->pdata[0]);
  g_autoptr (GBytes) payload = cells->len > 1 ? parse_hex (cells->pdata[1]) : NULL;
  const char *time = cells->len > 2 ? g_strstrip (cells->pdata[2]) : "";
  gint64 ttl = -1;
  KgRecord *record;

  if (key == NULL || payload == NULL
      || (time[0] != '\0' && !g_ascii_string_to_signed (time, 10, -2, G_MAXINT64, &ttl, NULL)))
    return refuse (error, _ ("It is not a key and a value in hexadecimal, and a TTL"));
  record = kg_record_new (g_steal_pointer (&key), KG_RECORD_DUMP);
  record->deadline = ttl <= 0 ? 0 : ttl >= EARLIEST_TIME ? ttl : g_get_real_time () / 1000 + ttl;
  g_ptr_array_add (kg_record_add_row (record), g_steal_pointer (&payload));
  g_ptr_array_add (table->records, record);
  return TRUE;
}

static GPtrArray *
parse (const char *text, gboolean is_table, GError **error)
{
  g_autoptr (GPtrArray) records = kg_records_new ();
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_bytes_hash, g_bytes_equal);
  Table table = { records, by_key };
  char separator = find_separator (text);

  if (is_table && !read_header (&table, &text, error))
    return NULL;
  for (guint number = 1 + is_table; *text != '\0'; number++)
    {
      g_autoptr (GPtrArray) cells = read_row (&text, separator);

      if (cells == NULL
              ? refuse (error, _ ("A quote is not closed"))
              : is_blank_from (cells, 0)
                    || (is_table ? add_any_table_row : add_dump_row) (&table, cells, error))
        continue;
      g_prefix_error (error, _ ("Row %u: "), number);
      return NULL;
    }
  return g_steal_pointer (&records);
}

GPtrArray *
kg_records_parse_table (const char *text, GError **error)
{
  return parse (text, TRUE, error);
}

GPtrArray *
kg_records_parse_dump (const char *text, GError **error)
{
  return parse (text, FALSE, error);
}
