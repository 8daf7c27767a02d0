/* What may follow the text in the console, from the built-in server's table of commands, so that it
 * needs no COMMAND DOCS of the server at hand. */

#pragma once

#include "kg-database.h"

G_BEGIN_DECLS

#define KG_COMPLETION_MAX_WORDS 50

typedef struct
{
  gsize start;      /* where the unfinished word begins in the line */
  GPtrArray *words; /* commands or options that could replace it, shortest first */
  GBytes *key;      /* its bytes, if a key's name belongs here; else NULL */

  /* The command that the line names, or NULL. */
  char *command;
  const char *syntax;
  const char *summary;
} KgCompletion;

/* @line is a command up to the cursor. */
KgCompletion *kg_completion_new (const char *line);
void kg_completion_free (KgCompletion *self);

/* Whether the built-in server has the command that @request names. */
gboolean kg_completion_knows (const KgRequest *request);

/* Some names that start with @prefix, sorted, as they must be typed. It looks at a bounded number
 * of keys, so in a large database it may miss some. */
void kg_completion_find_keys_async (KgDatabase *database,
                                    GBytes *prefix,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data);
GPtrArray *kg_completion_find_keys_finish (GAsyncResult *result, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgCompletion, kg_completion_free)

G_END_DECLS
