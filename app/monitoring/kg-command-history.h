/* What was entered in the console of one server, newest last. */

#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

#define KG_COMMAND_HISTORY_MAX_ENTRIES 500
#define KG_COMMAND_HISTORY_MAX_ENTRY_SIZE 8192

typedef struct KgCommandHistory KgCommandHistory;

KgCommandHistory *kg_command_history_new (KgProfile *profile);
void kg_command_history_free (KgCommandHistory *self);

/* Adds an entry in memory, and goes back to the end. */
void kg_command_history_add (KgCommandHistory *self, const char *text);

/* Also keeps @text for later runs, unless it holds a secret or is too long. The file is written on
 * another thread. */
void kg_command_history_keep (KgCommandHistory *self, const char *text);

/* Steps to an older or newer entry and returns it, or NULL at the end. @typed, what the input holds
 * now, comes back after the newest. */
const char *kg_command_history_step (KgCommandHistory *self, gboolean older, const char *typed);

/* Forgets everything, in the file too. */
void kg_command_history_clear (KgCommandHistory *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgCommandHistory, kg_command_history_free)

G_END_DECLS
