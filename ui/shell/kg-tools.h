/* The panels that a connection can show in a tab beside its keys. */

#pragma once

#include "kg-database.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef struct
{
  const char *id;
  const char *title; /* Marked for translation. */
  const char *icon;
  GtkWidget *(*create) (KgDatabase *database);

  gboolean is_pinned;       /* Its tab is always there. Any other is destroyed when it is closed. */
  gboolean listens_at_once; /* It loads the server, so only the user brings it into sight. */
  void (*set_database) (GtkWidget *tool, KgDatabase *database); /* Optional: follows the picker. */
  gboolean (*suits) (KgSession *session);                       /* Optional: else it always does. */
} KgTool;

/* Ends with an entry whose id is NULL. */
extern const KgTool kg_tools[];

const KgTool *kg_tool_find (const char *id);
gboolean kg_tool_suits (const KgTool *tool, KgSession *session);

G_END_DECLS
