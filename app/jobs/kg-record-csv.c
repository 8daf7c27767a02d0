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

  if (is_quoted)
    g_string_append_c (text, '"');
  if (needs_guard (cell))
    g_string_append_c (text, '\'');
  for (const char *quote; (quote = strchr (cell, '"')) != NULL; cell = quote + 1)
    g_string_append_c (g_string_append_len (text, cell, quote + 1 - cell), '"');
  g_string_append (text, cell);
  if (is_quoted)
    g_string_append_c (text, '"');
  g_string_append_c (text, after);
}

static void
append_word (GString *text, const KgWord *word, gboolean is_text)
{
  g_autofree char *encoded =
      is_text ? NULL : g_base64_encode ((const guchar *) word->data, word->size);

  append_cell (text, is_text ? word->data : encoded, ',');
}

/* NULL if the key does not expire. */
static char *
format_deadline (gint64 deadline)
{
  g_autoptr (GDateTime) time =
      deadline != 0 ? g_date_time_new_from_unix_utc (deadline / 1000) : NULL;
  int year, month, day;

  if (time == NULL)
    return deadline != 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, deadline) : NULL;
  g_date_time_get_ymd (time, &year, &month, &day);
  return g_strdup_printf ("%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", year, month, day,
                          g_date_time_get_hour (time), g_date_time_get_minute (time),
                          g_date_time_get_second (time), (int) (deadline % 1000));
}

static void
append_row (GString *text, const KgRecord *self, const char *time, KgRow row, const char *encoding)
{
  const KgWord *field = row.length > 1 ? &row.words[0] : &(KgWord){ "" };
  const KgWord *value = &row.words[row.length - 1];
  gboolean has_text_key = kg_word_is_text (&self->key);
  gboolean is_text =
      encoding != NULL || (has_text_key && kg_word_is_text (value) && kg_word_is_text (field));

  append_word (text, &self->key, is_text && has_text_key);
  append_cell (text, kg_record_type_get_name (self->type), ',');
  append_cell (text, time != NULL ? time : "", ',');
  append_word (text, field, is_text);
  append_word (text, value, is_text);
  g_string_append (text, encoding != NULL ? encoding : is_text ? "" : "base64");
  g_string_append (text, "\r\n");
}

void
kg_record_append_csv (const KgRecord *self, GString *text)
{
  g_autofree char *time = format_deadline (self->deadline);

  if (self->extras.length > 0)
    {
      g_autoptr (GString) json = g_string_new (NULL);

      kg_record_append_json (self, json);
      append_row (text, self, time, (KgRow){ &(KgWord){ json->str, json->len }, 1 }, "json");
      return;
    }
  for (KgRow row = { 0 }; kg_rows_next (&self->rows, &row);)
    append_row (text, self, time, row, NULL);
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, message);
  return FALSE;
}

/* Reads the row at @cursor into @cells, which point into @text, and moves on. Returns FALSE if a
 * quote is not closed. */
static gboolean
read_row (const char **cursor, char separator, GString *text, GPtrArray *cells)
{
  const char stops[] = { separator, '\r', '\n', '\0' };
  const char *at = *cursor;

  g_string_truncate (text, 0);
  g_ptr_array_set_size (cells, 0);
  do
    {
      gsize length;

      for (gboolean is_first = TRUE; *at == '"'; is_first = FALSE)
        {
          const char *end = strchr (at + 1, '"');

          if (end == NULL)
            return FALSE;
          g_string_append_len (text, at + is_first, end - at - is_first);
          at = end + 1;
        }
      length = strcspn (at, stops);
      g_string_append_c (g_string_append_len (text, at, length), '\0');
      at += length;
    }
  while (*at == separator && at++ != NULL);
  at += *at == '\r';
  *cursor = at + (*at == '\n');

  for (char *cell = text->str; cell < text->str + text->len; cell += strlen (cell) + 1)
    g_ptr_array_add (cells, cell);
  return TRUE;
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
  for (guint i = 0; i < header->len; i++)
    if (names_column (header->pdata[i], name))
      return (int) i;
  return -1;
}

gboolean
kg_csv_is_table_header (const char *line)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GPtrArray) header = g_ptr_array_new ();

  read_row (&line, find_separator (line), text, header);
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
  GString *word; /* The cell that was read last. */
  GTimeZone *zone;
} Table;

static guint
hash_word (gconstpointer data)
{
  const KgWord *word = data;

  return g_string_hash (&(GString){ (char *) word->data, word->size });
}

static gboolean
words_are_equal (gconstpointer first, gconstpointer second)
{
  const KgWord *a = first, *b = second;

  return a->size == b->size && memcmp (a->data, b->data, a->size) == 0;
}

static gboolean
read_header (Table *table, const char **cursor, GError **error)
{
  g_autoptr (GPtrArray) header = g_ptr_array_new ();

  read_row (cursor, find_separator (*cursor), table->word, header);
  for (int column = 0; column < N_COLUMNS; column++)
    table->columns[column] = find_column (header, column_names[column]);
  table->width = header->len;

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

static const char *
read_trimmed (Table *table, GPtrArray *cells, int column)
{
  const char *cell = cell_at (table, cells, column);

  return cell[0] != '\0' ? g_strstrip (g_string_assign (table->word, cell)->str) : "";
}

static gboolean
read_word (Table *table, GPtrArray *cells, int column, gboolean is_base64)
{
  g_string_assign (table->word, cell_at (table, cells, column));
  return !is_base64 || kg_string_decode_base64 (table->word);
}

static gboolean
parse_time (const char *text, GTimeZone *zone, gint64 *deadline)
{
  g_autoptr (GDateTime) time = text[0] != '\0' ? g_date_time_new_from_iso8601 (text, zone) : NULL;

  if (time != NULL)
    *deadline = MAX (
        g_date_time_to_unix (time) * 1000 + (g_date_time_get_microsecond (time) + 500) / 1000, 1);
  return time != NULL || text[0] == '\0'
         || g_ascii_string_to_signed (text, 10, EARLIEST_TIME, G_MAXINT64, deadline, NULL);
}

static gboolean
add_table_row (Table *table, GPtrArray *cells, gboolean is_base64, GError **error)
{
  const char *name = read_trimmed (table, cells, TYPE);
  KgRecordType type = cell_at (table, cells, FIELD)[0] != '\0' ? KG_RECORD_HASH : KG_RECORD_STRING;
  GString *word = table->word;
  KgRecord *record;

  if (name[0] != '\0' && (!kg_record_type_parse (name, &type) || type == KG_RECORD_STREAM))
    return refuse (error, _ ("The type is not string, list, set, hash or zset"));
  if (!read_word (table, cells, KEY, is_base64))
    return refuse (error, _ ("A cell is not Base64"));
  if ((record = g_hash_table_lookup (table->by_key, &(KgWord){ word->str, word->len })) == NULL)
    {
      record = kg_record_new (word->str, word->len, type);
      g_ptr_array_add (table->records, record);
      g_hash_table_insert (table->by_key, &record->key, record);
    }
  else if (record->type != type || type == KG_RECORD_STRING || type == KG_RECORD_DUMP)
    return refuse (error, _ ("An earlier row gives this key another value"));

  kg_record_begin_row (record);
  for (int column = FIELD; column <= VALUE; column++)
    if (!read_word (table, cells, column, is_base64))
      return refuse (error, _ ("A cell is not Base64"));
    else if (column == VALUE || type == KG_RECORD_HASH || type == KG_RECORD_ZSET)
      kg_record_add_word (record, word->str, word->len);
  return parse_time (read_trimmed (table, cells, EXPIRES_AT), table->zone, &record->deadline)
         || refuse (error, _ ("“expires_at” is not a time such as 2030-01-31T12:00:00Z"));
}

static gboolean
add_any_table_row (Table *table, GPtrArray *cells, GError **error)
{
  const char *encoding = read_trimmed (table, cells, ENCODING);
  KgRecord *record;

  if (!is_blank_from (cells, table->width))
    return refuse (
        error, _ ("It has more cells than the header. Quote a value that holds the separator."));
  if (g_ascii_strcasecmp (encoding, "json") != 0)
    return add_table_row (table, cells, g_ascii_strcasecmp (encoding, "base64") == 0, error);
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
  record = kg_record_new (g_bytes_get_data (key, NULL), g_bytes_get_size (key), KG_RECORD_DUMP);
  record->deadline = ttl <= 0 ? 0 : ttl >= EARLIEST_TIME ? ttl : g_get_real_time () / 1000 + ttl;
  kg_record_begin_row (record);
  kg_record_add_word (record, g_bytes_get_data (payload, NULL), g_bytes_get_size (payload));
  g_ptr_array_add (table->records, record);
  return TRUE;
}

static GPtrArray *
parse (const char *text, gboolean is_table, GError **error)
{
  g_autoptr (GPtrArray) records = kg_records_new ();
  g_autoptr (GHashTable) by_key = g_hash_table_new (hash_word, words_are_equal);
  g_autoptr (GPtrArray) cells = g_ptr_array_new ();
  g_autoptr (GString) row = g_string_new (NULL);
  g_autoptr (GString) word = g_string_new (NULL);
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  Table table = { records, by_key, .word = word, .zone = zone };
  char separator = find_separator (text);

  if (is_table && !read_header (&table, &text, error))
    return NULL;
  for (guint number = 1 + is_table; *text != '\0'; number++)
    {
      if (!read_row (&text, separator, row, cells)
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
