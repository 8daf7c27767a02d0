/* A key's name in an entry: escaped, and as its plain name if it is JDK-serialised. */

#pragma once

#include <glib.h>

char *kg_name_to_text (GBytes *name, gboolean *serialised);
