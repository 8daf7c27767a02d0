/* The parts of escaping that labels and editors share. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The length of the character at @data if it may be shown as itself, or 0 for a control, an
 * invalid byte, or a character that is invisible or rearranges its neighbours. */
gsize kg_escape_visible_length (const char *data, gsize length);

/* Appends \n, \r, \t or \xNN. */
void kg_escape_append_byte (GString *out, guint8 byte);

/* Appends the bytes that the escaped @text stands for. */
gboolean kg_unescape_append (GString *out, const char *text, gsize length, GError **error);

G_END_DECLS
