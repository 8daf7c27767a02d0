/* Reads keys into records, many to a round trip and large collections a page at a time. */

#pragma once

#include "kg-batch.h"
#include "kg-record.h"

typedef struct KgRecordReader KgRecordReader;

struct KgRecordReader
{
  KgJob *job;
  KgDatabase *database;

  /* Whether to read every type by DUMP. It may be turned off on the way. */
  gboolean wants_dumps;

  /* Gets each batch, an array of KgRecord. Keys that are gone or unreadable are already noted. */
  gboolean (*take) (KgRecordReader *reader, GPtrArray *records, GError **error);
  gpointer data;
};

gboolean kg_record_reader_run (KgRecordReader *self, KgKeyList *keys, GError **error);
