/* The files that users write themselves: redis.conf and the aclfile. */

#pragma once

#include <glib.h>

/* Reads a text file as editors save it, without its byte-order mark, and splits it into lines. */
GStrv kge_read_lines (const char *path, GError **error);

/* Replaces the file's contents durably and in one step. It keeps its mode, a link to it stays a
 * link, and a new file is private. */
gboolean kge_replace_text (const char *path, const char *text, GError **error);

/* For an error that may quote a file's bytes, and that a window will show. Returns FALSE. */
gboolean kge_error_make_valid (GError **error);
