/* The user's choices of language and looks, as the properties "language", "style", "font",
 * "data-font" and "zoom". An empty language or font means the system's.
 *
 * Each change is stored at once; the signal "not-saved" gives the reason if it cannot be. */

#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

/* In percent. */
#define KG_ZOOM_MIN 70
#define KG_ZOOM_NORMAL 100
#define KG_ZOOM_MAX 200
#define KG_ZOOM_STEP 10

#define KG_TYPE_PREFERENCES (kg_preferences_get_type ())
G_DECLARE_FINAL_TYPE (KgPreferences, kg_preferences, KG, PREFERENCES, GObject)

KgPreferences *kg_preferences_new (void);

/* Sets the process's locale and language. Call it first in main(), with argv[0]. */
void kg_preferences_start_language (const char *program, const char *installed_catalogues);

G_END_DECLS
