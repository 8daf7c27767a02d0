/* Carries what connection threads report, commands sent and stages passed, to the signals
 * "command-sent" and "stage-passed" of an object on the main thread. */

#pragma once

#include "kg-error.h"
#include "kg-secrets.h"

typedef struct KgJournal KgJournal;

/* Holds no reference to @owner, which must call kg_journal_close() before it goes. With NULL,
 * nothing is recorded. */
KgJournal *kg_journal_new (GObject *owner);
void kg_journal_close (KgJournal *self);
KgJournal *kg_journal_ref (KgJournal *self);
void kg_journal_unref (KgJournal *self);

/* Emits what has been recorded now, instead of soon. */
void kg_journal_flush (KgJournal *self);

/* From any thread. Each stage is reported once, however many connections pass it. */
void kg_journal_record_command (KgJournal *self,
                                const char *address,
                                int database,
                                const KgRequest *request,
                                KgProfile *profile);
void kg_journal_record_omitted (KgJournal *self, const char *address, int database, guint count);
void kg_journal_record_stage (KgJournal *self, KgStage stage, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
