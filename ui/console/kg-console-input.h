/* Where commands are typed: several lines, with history, completion and the syntax of the command.
 *
 * Signals:
 *   entered (const char *text)   Enter was pressed; the text stays until it is accepted */

#pragma once

#include "kg-command-history.h"
#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CONSOLE_INPUT (kg_console_input_get_type ())
G_DECLARE_FINAL_TYPE (KgConsoleInput, kg_console_input, KG, CONSOLE_INPUT, AdwBin)

/* @database is the one whose keys are completed. @history stays the caller's, and must last. */
void
kg_console_input_set_source (KgConsoleInput *self, KgDatabase *database, KgCommandHistory *history);

void kg_console_input_set_prompt (KgConsoleInput *self, const char *prompt);
void kg_console_input_set_text (KgConsoleInput *self, const char *text);
char *kg_console_input_dup_text (KgConsoleInput *self);

G_END_DECLS
