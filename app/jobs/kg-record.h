/* One whole key on its way between servers and files.
 *
 * Its contents are rows, each a GPtrArray of GBytes:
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

typedef struct
{
  GBytes *key;
  KgRecordType type;
  gint64 deadline; /* As in kg-batch.h. */
  GPtrArray *rows;
  GPtrArray *extras;
} KgRecord;

const char *kg_record_type_get_name (KgRecordType type);
gboolean kg_record_type_parse (const char *name, KgRecordType *type);

/* Takes @key. */
KgRecord *kg_record_new (GBytes *key, KgRecordType type);
void kg_record_free (KgRecord *self);
GPtrArray *kg_records_new (void);

/* Each returns the new row. A row takes the GBytes that are added to it. */
GPtrArray *kg_record_add_row (KgRecord *self);
GPtrArray *kg_record_add_extra (KgRecord *self, const char *tag);

/* Whether the rows have the shapes above. One from a file must pass before it is used. */
gboolean kg_record_check (const KgRecord *self, GError **error);

gsize kg_record_get_size (const KgRecord *self);

/* Adds the commands that build the contents, without the deadline, in the absent key @key. The
 * first of them creates it. */
void kg_record_add_commands (const KgRecord *self, GBytes *key, GPtrArray *pipeline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgRecord, kg_record_free)
