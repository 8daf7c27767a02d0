/* The console's transcript. It keeps a bounded tail, and follows the end unless scrolled away. */

#pragma once

#include "kg-reply-text.h"

#include <adwaita.h>

G_BEGIN_DECLS

typedef enum
{
  KG_OUTPUT_COMMAND,
  KG_OUTPUT_REPLY,
  KG_OUTPUT_ERROR,
  KG_OUTPUT_NOTE,
} KgOutputStyle;

#define KG_TYPE_CONSOLE_OUTPUT (kg_console_output_get_type ())
G_DECLARE_FINAL_TYPE (KgConsoleOutput, kg_console_output, KG, CONSOLE_OUTPUT, AdwBin)

/* Adds @text on a new line. */
void kg_console_output_add (KgConsoleOutput *self, KgOutputStyle style, const char *text);
void kg_console_output_add_error (KgConsoleOutput *self, const GError *error);

/* @request may be NULL. */
void
kg_console_output_add_reply (KgConsoleOutput *self, const KgReply *reply, const KgRequest *request);

void kg_console_output_follow (KgConsoleOutput *self);
void kg_console_output_clear (KgConsoleOutput *self);

G_END_DECLS
