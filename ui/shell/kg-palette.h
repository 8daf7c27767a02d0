/* The command palette: commands, tools, servers and a key, all found by typing. */

#pragma once

#include "kg-instance-store.h"
#include "kg-profile-store.h"
#include "kg-session.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* It runs actions of @window, a GActionGroup. @session is that of what is shown, or NULL. */
void kg_palette_present (GtkWindow *window,
                         KgProfileStore *profiles,
                         KgInstanceStore *instances,
                         KgSession *session);

G_END_DECLS
