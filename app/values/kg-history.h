/* The edits of a session that can still be undone. The oldest are dropped beyond 200 edits or
 * 256 MB of values. */

#pragma once

#include "kg-edit.h"

typedef struct
{
  guint64 id;
  int database;
  KgEdit *inverse;
  char *description; /* Of the edit, such as "Deleted 3 fields". */
  gboolean running;  /* Set by whoever runs the inverse, so that it runs only once. */
} KgHistoryEntry;

#define KG_TYPE_HISTORY (kg_history_get_type ())
G_DECLARE_FINAL_TYPE (KgHistory, kg_history, KG, HISTORY, GObject)

/* Lives as long as @session.
 *
 * Signals:
 *   changed ()
 *   written (int database, KgEdit *edit)   see kg_history_announce() */
KgHistory *kg_history_get (KgSession *session);

/* Records an edit that has run, and returns its entry's id; 0 if it has no inverse. */
guint64 kg_history_add (KgHistory *self, int database, KgEdit *edit, const char *description);
void kg_history_remove (KgHistory *self, guint64 id);

/* Tells everything that shows keys of this session that an edit or an inverse has run. */
void kg_history_announce (KgHistory *self, int database, KgEdit *edit);

/* Entries are borrowed until the history next changes; NULL if there is none. */
KgHistoryEntry *kg_history_lookup (KgHistory *self, guint64 id);

/* The newest edit of the key that is now named @key, or of any key for NULL. */
KgHistoryEntry *kg_history_find (KgHistory *self, int database, GBytes *key);
