#include "kg-record.h"

#include <glib/gi18n.h>

#define ROWS_PER_COMMAND 500
#define BYTES_PER_COMMAND (4 * 1000 * 1000)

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

KgRecord *
kg_record_new (GBytes *key, KgRecordType type)
{
  KgRecord *self = g_new (KgRecord, 1);

  *self =
      (KgRecord){ .key = key,
                  .type = type,
                  .rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref),
                  .extras = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref) };
  return self;
}

void
kg_record_free (KgRecord *self)
{
  g_bytes_unref (self->key);
  g_ptr_array_unref (self->rows);
  g_ptr_array_unref (self->extras);
  g_free (self);
}

GPtrArray *
kg_records_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) kg_record_free);
}

static GPtrArray *
add_row (GPtrArray *rows)
{
  GPtrArray *row = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  g_ptr_array_add (rows, row);
  return row;
}

GPtrArray *
kg_record_add_row (KgRecord *self)
{
  return add_row (self->rows);
}

GPtrArray *
kg_record_add_extra (KgRecord *self, const char *tag)
{
  GPtrArray *row = add_row (self->extras);

  if (tag != NULL)
    g_ptr_array_add (row, g_bytes_new (tag, strlen (tag)));
  return row;
}

static const char *
find_extra_command (const KgRecord *self, GPtrArray *row)
{
  for (gsize i = 0; i < G_N_ELEMENTS (extras); i++)
    if (extras[i].type == self->type && extras[i].width == row->len
        && g_bytes_get_size (row->pdata[0]) == strlen (extras[i].tag)
        && memcmp (g_bytes_get_data (row->pdata[0], NULL), extras[i].tag, strlen (extras[i].tag))
               == 0)
      return extras[i].command;
  return NULL;
}

static gboolean
has_right_shape (const KgRecord *self)
{
  gboolean is_single = self->type == KG_RECORD_STRING || self->type == KG_RECORD_DUMP;

  if (is_single ? self->rows->len != 1 : self->rows->len == 0 && self->type != KG_RECORD_STREAM)
    return FALSE;
  for (guint i = 0; i < self->rows->len; i++)
    {
      guint width = ((GPtrArray *) self->rows->pdata[i])->len;

      if (types[self->type].width != 0 ? width != types[self->type].width
                                       : width < 3 || width % 2 == 0)
        return FALSE;
    }
  for (guint i = 0; i < self->extras->len; i++)
    if (find_extra_command (self, self->extras->pdata[i]) == NULL)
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

static gsize
measure_row (GPtrArray *row)
{
  gsize size = 0;

  for (guint i = 0; i < row->len; i++)
    size += g_bytes_get_size (row->pdata[i]);
  return size;
}

gsize
kg_record_get_size (const KgRecord *self)
{
  gsize size = g_bytes_get_size (self->key);

  for (guint i = 0; i < self->rows->len; i++)
    size += measure_row (self->rows->pdata[i]);
  return size;
}

static KgRequest *
fill_in (const char *command, GBytes *key, GPtrArray *row)
{
  g_auto (GStrv) words = g_strsplit (command, " ", -1);
  KgRequest *request = kg_request_new (words[0], NULL);

  for (char **word = words + 1; *word != NULL; word++)
    if (g_str_equal (*word, "K"))
      kg_request_add_bytes (request, key);
    else if (**word == '$')
      kg_request_add_bytes (request, row->pdata[(*word)[1] - '0']);
    else
      kg_request_add_text (request, *word);
  return request;
}

void
kg_record_add_commands (const KgRecord *self, GBytes *key, GPtrArray *pipeline)
{
  KgRequest *request = NULL;
  gsize size = 0;

  if (self->type == KG_RECORD_STREAM && self->rows->len == 0)
    g_ptr_array_add (pipeline, fill_in ("XADD K MAXLEN 0 0-1 none none", key, NULL));

  for (guint i = 0; i < self->rows->len; i++)
    {
      GPtrArray *row = self->rows->pdata[i];

      if (i % ROWS_PER_COMMAND == 0 || size > BYTES_PER_COMMAND || self->type == KG_RECORD_STREAM)
        {
          request = kg_request_new (types[self->type].command, key, NULL);
          g_ptr_array_add (pipeline, request);
          size = 0;
        }
      if (self->type == KG_RECORD_DUMP)
        kg_request_add_integer (request, 0);
      for (guint j = 0; j < row->len; j++)
        kg_request_add_bytes (request, row->pdata[self->type == KG_RECORD_ZSET ? 1 - j : j]);
      size += measure_row (row);
    }

  for (guint i = 0; i < self->extras->len; i++)
    g_ptr_array_add (pipeline, fill_in (find_extra_command (self, self->extras->pdata[i]), key,
                                        self->extras->pdata[i]));
}
