/* What the window's process must arrange with the system; each system has a file of its own. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Call it first in main(), since libraries read the environment only once. */
void kg_platform_start (void);

/* The folder of translations in a package that carries its own, and otherwise NULL. */
char *kg_platform_dup_locale_folder (void);

/* Has the system's ways of ending a program stop the local servers cleanly. */
void kg_platform_attach (GtkApplication *application);

G_END_DECLS
