/* What the window can be told to do, listed once for its shortcuts, the window that shows them and
 * the command palette. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef struct
{
  const char *group; /* Both are marked for translation. */
  const char *title;
  const char *action; /* A detailed name; NULL for a key that some widget handles itself. */
  const char *accelerator;
} KgCommand;

/* Ends with an entry whose title is NULL. */
extern const KgCommand kg_commands[];

void kg_commands_add_shortcuts (GtkWidgetClass *window_class);
void kg_commands_present_shortcuts (GtkWindow *parent);

G_END_DECLS
