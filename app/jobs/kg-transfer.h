/* Jobs that read the whole values of a list of keys: export, copy and search. */

#pragma once

#include "kg-job.h"
#include "kg-key-list.h"

typedef enum
{
  KG_KEY_FILE_JSON_LINES,
  KG_KEY_FILE_COMMANDS,
  KG_KEY_FILE_CSV,
  KG_KEY_FILE_DUMP, /* ARDM's or Tiny RDM's; for import only. */
} KgKeyFileFormat;

/* A job that fails or is cancelled leaves @file as it was. */
KgJob *
kg_export_job_new (KgDatabase *database, KgKeyList *keys, GFile *file, KgKeyFileFormat format);

/* By DUMP and RESTORE, or by plain commands where those fail. Unless @replaces, a key that @target
 * has is skipped. */
KgJob *kg_copy_job_new (KgDatabase *source, KgKeyList *keys, KgDatabase *target, gboolean replaces);

/* Adds to @found, in order, the keys with a value, field or member that holds @text, in either case
 * of the ASCII letters. Nothing else may touch @found until the job has ended. */
KgJob *
kg_search_job_new (KgDatabase *database, KgKeyList *keys, const char *text, KgKeyList *found);
