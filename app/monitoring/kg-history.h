/* What was entered in the console of one server, newest last. */

#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

#define KG_HISTORY_MAX_ENTRIES 500
#define KG_HISTORY_MAX_ENTRY_SIZE 8192

typedef struct KgHistory KgHistory;

KgHistory *kg_history_new (KgProfile *profile);
void kg_history_free (KgHistory *self);

/* Adds an entry in memory, and goes back to the end. */
void kg_history_add (KgHistory *self, const char *text);

/* Also keeps @text for later runs, unless it holds a secret or is too long. The file is written on
 * another thread. */
void kg_history_keep (KgHistory *self, const char *text);

/* Steps to an older or newer entry and returns it, or NULL at the end. @typed, what the input holds
 * now, comes back after the newest. */
const char *kg_history_step (KgHistory *self, gboolean older, const char *typed);

/* Forgets everything, in the file too. */
void kg_history_clear (KgHistory *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgHistory, kg_history_free)

G_END_DECLS
