#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Replaces the file at @path in one step, readable by its owner alone. */
gboolean kg_private_file_write (const char *path, const char *text, GError **error);

G_END_DECLS
