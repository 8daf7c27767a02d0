#include "kg-record.h"

#include <glib/gi18n.h>

#define ROWS_PER_COMMAND 500
#define BYTES_PER_COMMAND (4 * 1000 * 1000)

#define SMALLEST_BLOCK 512
#define LARGEST_BLOCK (64 * 1024)

static const struct
{
  const char *name;
  const char *command;
  guint width; /* 0 if it varies. */
} types[] = {
  [KG_RECORD_STRING] = { "string", "SET", 1 }, [KG_RECORD_LIST] = { "list", "RPUSH", 1 },
  [KG_RECORD_SET] = { "set", "SADD", 1 },      [KG_RECORD_HASH] = { "hash", "HSET", 2 },
  [KG_RECORD_ZSET] = { "zset", "ZADD", 2 },    [KG_RECORD_STREAM] = { "stream", "XADD", 0 },
  [KG_RECORD_DUMP] = { "dump", "RESTORE", 1 },
};

/* In a command, K stands for the key and $N for word N of the row. */
static const struct
{
  const char *tag;
  KgRecordType type;
  guint width;
  const char *command;
} extras[] = {
  { "field-expiry", KG_RECORD_HASH, 3, "HPEXPIREAT K $2 FIELDS 1 $1" },
  { "last-id", KG_RECORD_STREAM, 2, "XSETID K $1" },
  { "last-id", KG_RECORD_STREAM, 4, "XSETID K $1 ENTRIESADDED $2 MAXDELETEDID $3" },
  { "group", KG_RECORD_STREAM, 3, "XGROUP CREATE K $1 $2" },
  { "group", KG_RECORD_STREAM, 4, "XGROUP CREATE K $1 $2 ENTRIESREAD $3" },
  { "consumer", KG_RECORD_STREAM, 3, "XGROUP CREATECONSUMER K $1 $2" },
  { "pending", KG_RECORD_STREAM, 6, "XCLAIM K $1 $3 0 $2 TIME $4 RETRYCOUNT $5 FORCE JUSTID" },
};

const char *
kg_record_type_get_name (KgRecordType type)
{
  return types[type].name;
}

gboolean
kg_record_type_parse (const char *name, KgRecordType *type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_ascii_strcasecmp (name, types[i].name) == 0)
      {
        *type = i;
        return TRUE;
      }
  return FALSE;
}

static KgWord
keep (KgRecord *self, const void *data, gsize size)
{
  char *copy;

  if (size >= self->n_spare)
    {
      self->n_spare = MAX (size + 1, CLAMP (self->size, SMALLEST_BLOCK, LARGEST_BLOCK));
      self->spare = g_malloc (self->n_spare);
      self->blocks = g_slist_prepend (self->blocks, self->spare);
    }
  copy = self->spare;
  if (size > 0)
    memcpy (copy, data, size);
  copy[size] = '\0';
  self->spare += size + 1;
  self->n_spare -= size + 1;
  self->size += size;
  return (KgWord){ copy, size, self->starts_row };
}

KgRecord *
kg_record_new (const void *key, gsize size, KgRecordType type)
{
  KgRecord *self = g_new (KgRecord, 1);

  memset (self, 0, offsetof (KgRecord, first_words));
  self->type = type;
  self->rows = (KgRows){ self->first_words, .capacity = G_N_ELEMENTS (self->first_words) };
  self->spare = self->first_space;
  self->n_spare = sizeof self->first_space;
  self->key = keep (self, key, size);
  return self;
}

void
kg_record_free (KgRecord *self)
{
  if (self->rows.words != self->first_words)
    g_free (self->rows.words);
  g_free (self->extras.words);
  g_slist_free_full (self->blocks, g_free);
  g_free (self);
}

GPtrArray *
kg_records_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) kg_record_free);
}

void
kg_record_begin_row (KgRecord *self)
{
  self->filling = &self->rows;
  self->starts_row = TRUE;
}

void
kg_record_begin_extra (KgRecord *self, const char *tag)
{
  self->filling = &self->extras;
  self->starts_row = TRUE;
  if (tag != NULL)
    kg_record_add_word (self, tag, strlen (tag));
}

void
kg_record_add_word (KgRecord *self, const void *data, gsize size)
{
  KgRows *rows = self->filling;

  if (rows->n_words == rows->capacity)
    {
      rows->capacity = MAX (2 * rows->capacity, 16);
      if (rows->words == self->first_words)
        rows->words =
            memcpy (g_new (KgWord, rows->capacity), self->first_words, sizeof self->first_words);
      else
        rows->words = g_renew (KgWord, rows->words, rows->capacity);
    }
  rows->words[rows->n_words++] = keep (self, data, size);
  rows->length += self->starts_row;
  self->starts_row = FALSE;
}

gboolean
kg_rows_next (const KgRows *self, KgRow *row)
{
  guint first = row->words != NULL ? row->words - self->words + row->length : 0;
  guint end = first + 1;

  if (first == self->n_words)
    return FALSE;
  while (end < self->n_words && !self->words[end].starts_row)
    end++;
  *row = (KgRow){ self->words + first, end - first };
  return TRUE;
}

static const char *
find_extra_command (const KgRecord *self, KgRow row)
{
  for (gsize i = 0; i < G_N_ELEMENTS (extras); i++)
    if (extras[i].type == self->type && extras[i].width == row.length
        && row.words[0].size == strlen (extras[i].tag)
        && g_str_equal (row.words[0].data, extras[i].tag))
      return extras[i].command;
  return NULL;
}

static gboolean
has_right_shape (const KgRecord *self)
{
  gboolean is_single = self->type == KG_RECORD_STRING || self->type == KG_RECORD_DUMP;
  guint width = types[self->type].width;

  if (is_single ? self->rows.length != 1 : self->rows.length == 0 && self->type != KG_RECORD_STREAM)
    return FALSE;
  for (KgRow row = { 0 }; kg_rows_next (&self->rows, &row);)
    if (width != 0 ? row.length != width : row.length < 3 || row.length % 2 == 0)
      return FALSE;
  for (KgRow row = { 0 }; kg_rows_next (&self->extras, &row);)
    if (find_extra_command (self, row) == NULL)
      return FALSE;
  return TRUE;
}

gboolean
kg_record_check (const KgRecord *self, GError **error)
{
  if (has_right_shape (self))
    return TRUE;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("The value does not fit the type “%s”"), types[self->type].name);
  return FALSE;
}

static void
add_argument (KgRequest *request, const KgWord *word)
{
  kg_request_add_data (request, word->data, word->size);
}

KgRequest *
kg_word_new_request (const char *command, const KgWord *key)
{
  KgRequest *request = kg_request_new (command, NULL);

  add_argument (request, key);
  return request;
}

static KgRequest *
fill_in (const char *command, const KgWord *key, const KgWord *row)
{
  g_auto (GStrv) words = g_strsplit (command, " ", -1);
  KgRequest *request = kg_request_new (words[0], NULL);

  for (char **word = words + 1; *word != NULL; word++)
    if (g_str_equal (*word, "K"))
      add_argument (request, key);
    else if (**word == '$')
      add_argument (request, &row[(*word)[1] - '0']);
    else
      kg_request_add_text (request, *word);
  return request;
}

void
kg_record_add_commands (const KgRecord *self, const KgWord *key, GPtrArray *pipeline)
{
  KgRequest *request = NULL;
  guint n_rows = 0;
  gsize size = 0;

  if (self->type == KG_RECORD_STREAM && self->rows.length == 0)
    g_ptr_array_add (pipeline, fill_in ("XADD K MAXLEN 0 0-1 none none", key, key));

  for (KgRow row = { 0 }; kg_rows_next (&self->rows, &row); n_rows++)
    {
      if (n_rows % ROWS_PER_COMMAND == 0 || size > BYTES_PER_COMMAND
          || self->type == KG_RECORD_STREAM)
        {
          request = kg_word_new_request (types[self->type].command, key);
          g_ptr_array_add (pipeline, request);
          size = 0;
        }
      if (self->type == KG_RECORD_DUMP)
        kg_request_add_integer (request, 0);
      for (guint i = 0; i < row.length; i++)
        {
          add_argument (request, &row.words[self->type == KG_RECORD_ZSET ? 1 - i : i]);
          size += row.words[i].size;
        }
    }

  for (KgRow row = { 0 }; kg_rows_next (&self->extras, &row);)
    g_ptr_array_add (pipeline, fill_in (find_extra_command (self, row), key, row.words));
}
