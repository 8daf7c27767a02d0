/* Runs an edit for a user: asks what a production profile, a conflict or a key too large for Undo
 * call for, then records the edit, announces it and offers Undo in a toast. */

#pragma once

#include "editors/kg-key-actions.h"
#include "kg-edit.h"

/* How much of a name a sentence quotes. */
#define KG_QUOTED_LENGTH 40

typedef struct
{
  KgDatabase *database;
  KgEdit *edit;
  const char *description; /* In the past tense: "Deleted “cart”". */
  KgKeyEventFunc func;     /* Optional. */
  GtkWidget *listener;     /* What @func is called with. */
} KgCommit;

typedef enum
{
  KG_COMMIT_DONE,
  KG_COMMIT_FAILED, /* With an error, which is not yet shown. */
  KG_COMMIT_CANCELLED,
  KG_COMMIT_DISCARDED, /* After a conflict, the user prefers the server's version. */
} KgCommitResult;

/* The result's source object is @parent. */
void kg_commit_async (GtkWidget *parent,
                      const KgCommit *commit,
                      GAsyncReadyCallback callback,
                      gpointer user_data);
KgCommitResult kg_commit_finish (GAsyncResult *result, GError **error);

/* The same, but it also shows a failure, even if @parent has been closed by then. */
KgCommitResult kg_commit_finish_and_report (GAsyncResult *result);

/* For callers that need no result. */
void kg_commit (GtkWidget *parent, const KgCommit *commit);

void kg_commit_undo (GtkWidget *parent, KgDatabase *database, guint64 history_id);

/* @format with its one %s replaced by the label of a key, field or member. */
char *kg_sentence_about (const char *format, GBytes *name);
/* The same for a field, whose name may be in any format. */
char *kg_sentence_about_field (const char *format, GBytes *field);

/* Sets @error to @message, and returns NULL. */
gpointer kg_refuse (GError **error, const char *message);
