/* Gathers what deletes have left scattered over partly used pages, so that whole pages can go back
 * to the system. */

#pragma once

#include "keyspace/store.h"

/* All zeroes is at rest. */
typedef struct
{
  gboolean is_running;
  int db;
  guint64 cursor;
  gboolean has_walked; /* Through the last database. */
  GQueue postponed;    /* The values that did not fit in the slice that met them. */
  gsize most_used;     /* During the pass. */
  gsize lasting_slack; /* What the last pass could not gather. */
} KgeCompaction;

/* Starts a pass if enough would be gained; it takes less if the server @is_idle. */
void kge_compaction_consider (KgeCompaction *compaction, KgeServer *server, gboolean is_idle);

/* Does a short slice of a running pass. No entry may be held meanwhile. */
void kge_compaction_step (KgeCompaction *compaction, KgeServer *server);

void kge_compaction_clear (KgeCompaction *compaction);
