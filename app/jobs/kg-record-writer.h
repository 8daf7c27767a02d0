/* Writes records to a database. A key appears whole and with its TTL, or not at all: a collection
 * is built under a spare name, which expires by itself, and renamed once that has succeeded. If one
 * command builds it, the rename follows at once, since a failure leaves nothing to rename. */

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

  /* Private. */
  guint32 mark; /* A spare name has this, which is random, and a number. */
  guint32 n_spares;
  gboolean may_persist; /* The server has taken a PERSIST. */
  gboolean may_hurry;   /* It has taken a PEXPIRE and a rename. */
  KgErrand *errand;
  GPtrArray *records;
  GArray *parts;
} KgRecordWriter;

/* For the main thread. The caller sets `job`, and keeps the database alive. */
KgRecordWriter kg_record_writer_for (KgDatabase *database, gboolean replaces);

/* Sends @records, an array of KgRecord to which it keeps a reference, and finishes the write
 * before. So the server takes each batch while the caller makes the next. */
gboolean kg_record_writer_begin (KgRecordWriter *self, GPtrArray *records, GError **error);

/* Notes the outcome of each record of the write under way, if there is one. It must be called at
 * the end, after a failure or a cancel too. */
gboolean kg_record_writer_finish (KgRecordWriter *self, GError **error);
