/* Writes records to a database. A key appears whole and with its TTL, or not at all: a collection
 * is built under a spare name, which expires by itself, and then renamed. */

#pragma once

#include "kg-batch.h"
#include "kg-record.h"

typedef struct
{
  KgJob *job;
  KgDatabase *database;
  gboolean is_cluster;
  gboolean replaces; /* Otherwise a key that exists is skipped. */

  /* Optional: gets, unnoted, the keys whose DUMP payloads the server will not take. */
  KgKeyList *refused;

  /* Private: the write under way. */
  KgErrand *errand;
  GPtrArray *records;
  GArray *parts;
} KgRecordWriter;

/* For the main thread. The caller sets `job`, and keeps the database alive. */
KgRecordWriter kg_record_writer_for (KgDatabase *database, gboolean replaces);

/* Notes the outcome of each of @records, an array of KgRecord. */
gboolean kg_record_writer_write (KgRecordWriter *self, GPtrArray *records, GError **error);

/* The same in two halves, with one write under way at most. Beginning keeps a reference to
 * @records. Finishing does nothing if no write is under way. */
void kg_record_writer_begin (KgRecordWriter *self, GPtrArray *records);
gboolean kg_record_writer_finish (KgRecordWriter *self, GError **error);
