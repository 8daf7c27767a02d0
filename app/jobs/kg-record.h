/* One whole key on its way between servers and files.
 *
 * Its contents are rows of words:
 *
 *   string, list, set   [value]
 *   hash                [field, value]
 *   zset                [member, score]
 *   stream              [id, field, value, …]
 *   dump                [payload]   any type, as DUMP gives it
 *
 * and what else there is to know is in rows that start with a tag:
 *
 *   ["field-expiry", field, time]
 *   ["last-id", id, entries added, greatest deleted id]   the last two are optional
 *   ["group", name, last delivered id, entries read]      the last is optional
 *   ["consumer", group, name]
 *   ["pending", group, id, consumer, delivery time, delivery count] */

#pragma once

#include "kg-request.h"

#include <gio/gio.h>

typedef enum
{
  KG_RECORD_STRING,
  KG_RECORD_LIST,
  KG_RECORD_SET,
  KG_RECORD_HASH,
  KG_RECORD_ZSET,
  KG_RECORD_STREAM,
  KG_RECORD_DUMP,
} KgRecordType;

/* Bytes that a record owns. A NUL follows them. */
typedef struct
{
  const char *data;
  gsize size;
  gboolean starts_row;
} KgWord;

typedef struct
{
  KgWord *words;
  guint n_words;
  guint length; /* In rows. */
  guint capacity;
} KgRows;

typedef struct
{
  const KgWord *words;
  guint length;
} KgRow;

typedef struct
{
  KgWord key;
  KgRecordType type;
  gint64 deadline; /* As in kg-batch.h. */
  KgRows rows;
  KgRows extras;
  gsize size; /* Of all its words together. */

  /* Private. Jobs make millions of records, so a small one is a single allocation. */
  KgRows *filling;
  gboolean starts_row;
  GSList *blocks;
  char *spare;
  gsize n_spare;
  KgWord first_words[2];
  char first_space[128];
} KgRecord;

/* Moves @row, which starts as zeros, to the next row. Returns FALSE if there is none. */
gboolean kg_rows_next (const KgRows *self, KgRow *row);

const char *kg_record_type_get_name (KgRecordType type);
gboolean kg_record_type_parse (const char *name, KgRecordType *type);

KgRecord *kg_record_new (const void *key, gsize size, KgRecordType type);
void kg_record_free (KgRecord *self);
GPtrArray *kg_records_new (void);

/* Each starts a row, to which the next words go. @tag may be NULL. */
void kg_record_begin_row (KgRecord *self);
void kg_record_begin_extra (KgRecord *self, const char *tag);
void kg_record_add_word (KgRecord *self, const void *data, gsize size);

/* Whether the rows have the shapes above. One from a file must pass before it is used. */
gboolean kg_record_check (const KgRecord *self, GError **error);

/* The request "@command @key". */
KgRequest *kg_word_new_request (const char *command, const KgWord *key);

/* Adds the commands that build the contents, without the deadline, in the absent key @key. The
 * first of them creates it. */
void kg_record_add_commands (const KgRecord *self, const KgWord *key, GPtrArray *pipeline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgRecord, kg_record_free)
