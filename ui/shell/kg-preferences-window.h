#pragma once

#include "shell/kg-preferences.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void kg_preferences_window_present (GtkWindow *parent, KgPreferences *preferences);

/* Gives @window the actions "preferences", "style" and "zoom", and applies the stored style, fonts
 * and zoom for as long as it lives. */
void kg_preferences_attach (GtkApplicationWindow *window);

G_END_DECLS
