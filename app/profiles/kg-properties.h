/* Spring's view of a YAML or .properties file: documents of dotted names and their values. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether the file is .properties, by its name or its lines, and not YAML. */
gboolean kg_properties_detect (const char *path, const char *text);

/* An array with a table from string to string for each document. Names are canonical, and the
 * items of a list are joined with commas. */
GPtrArray *kg_properties_parse (const char *path, const char *text, GError **error);

GHashTable *kg_properties_new (void);

/* The value of @name with every ${name:default} in it replaced, or NULL. It is an error if a
 * placeholder has neither a value nor a default. The environment is never read: a file could use it
 * to send this user's secrets to a host of its choice. */
char *kg_properties_resolve (GHashTable *properties, const char *name, GError **error);

G_END_DECLS
