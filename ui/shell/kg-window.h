/* The main window: a sidebar of local instances and connections, and the place of the chosen one.
 */

#pragma once

#include "kg-instance-store.h"
#include "kg-profile-store.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_WINDOW (kg_window_get_type ())
G_DECLARE_FINAL_TYPE (KgWindow, kg_window, KG, WINDOW, AdwApplicationWindow)

/* @application may be NULL. Closing the window stops every instance. */
KgWindow *
kg_window_new (GtkApplication *application, KgProfileStore *profiles, KgInstanceStore *instances);

/* Takes the size and each server's tabs from the last run, and saves them at the end of this one.
 * Call it before anything is shown. */
void kg_window_remember (KgWindow *self);

/* Shows the server that the last run ended on, if that is still saved. It starts no instance. */
gboolean kg_window_resume (KgWindow *self);

void kg_window_show_profile (KgWindow *self, KgProfile *profile);
void kg_window_show_instance (KgWindow *self, KgInstance *instance);

/* The profile of an open connection to the same place with the same protection, or else @profile.
 */
KgProfile *kg_window_find_open_twin (KgWindow *self, KgProfile *profile);

/* Starts and shows the default instance; on @port for this time, unless that is 0. */
void kg_window_start_local (KgWindow *self, int port);

/* Shows the keys of an RDB file, which stays as it is. */
void kg_window_open_snapshot (KgWindow *self, GFile *file);

/* Opens a key of what is shown, as soon as that is connected. */
void kg_window_open_named_key (KgWindow *self, const char *name);

G_END_DECLS
