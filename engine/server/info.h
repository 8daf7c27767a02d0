/* INFO. A module that has a section writes it with these, and is listed in server/info.c. */

#pragma once

#include "server/server.h"

void kge_info_integer (GString *text, const char *name, gint64 value);

/* Backslashes become slashes: Spring reads INFO as a properties file, and throws on them. */
void kge_info_text (GString *text, const char *name, const char *value);

/* The sections that @names select; with none, the default ones. */
GString *kge_info_build (KgeServer *server, int count, const KgeSlice *names);
