/* What the browser remembers about one connection: favourite keys, recent searches and how keys are
 * grouped. Each change is written at once; docs/browsing.md describes the file. */

#pragma once

#include "kg-profile.h"

#define KG_TYPE_KEY_PREFS (kg_key_prefs_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyPrefs, kg_key_prefs, KG, KEY_PREFS, GObject)

/* Unless @is_saved, nothing is read or written. Nor is a file written that cannot be understood. */
KgKeyPrefs *kg_key_prefs_new (KgProfile *profile, gboolean is_saved);

/* An array of GBytes. */
GPtrArray *kg_key_prefs_dup_favourites (KgKeyPrefs *self, int database);
gboolean kg_key_prefs_is_favourite (KgKeyPrefs *self, int database, GBytes *key);
void kg_key_prefs_set_favourite (KgKeyPrefs *self, int database, GBytes *key, gboolean favourite);

/* The newest first. Each starts with "t" for plain text or "g" for a glob. */
GStrv kg_key_prefs_dup_searches (KgKeyPrefs *self);
void kg_key_prefs_add_search (KgKeyPrefs *self, const char *text, gboolean is_glob);
void kg_key_prefs_clear_searches (KgKeyPrefs *self);

gboolean kg_key_prefs_get_flat (KgKeyPrefs *self);
void kg_key_prefs_set_flat (KgKeyPrefs *self, gboolean flat);

/* The profile's separator, or the one set here if the profile's has not changed since. */
char *kg_key_prefs_dup_separator (KgKeyPrefs *self);
void kg_key_prefs_set_separator (KgKeyPrefs *self, const char *separator);
