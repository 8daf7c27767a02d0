/* Two lines above the console's input: the syntax of the command, and words that could be typed.
 *
 * Signals:
 *   chosen (const char *line)   the line up to the cursor should become this */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CONSOLE_HINTS (kg_console_hints_get_type ())
G_DECLARE_FINAL_TYPE (KgConsoleHints, kg_console_hints, KG, CONSOLE_HINTS, AdwBin)

/* @line is the input's line up to the cursor; keys come from @database. */
void kg_console_hints_update (KgConsoleHints *self, const char *line, KgDatabase *database);

/* Chooses the next or the previous word; if keys are still being looked for, once they come. */
void kg_console_hints_step (KgConsoleHints *self, gboolean backwards);

G_END_DECLS
