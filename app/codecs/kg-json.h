/* JSON is read in place and never rewritten, so that its numbers, order, escapes and spacing stay.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

static inline gboolean
kg_json_is_space (int c)
{
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* Appends what the escape at @p, inside a valid string, stands for. Returns its length. */
gsize kg_json_read_escape (GString *out, const guint8 *p, gsize length);

/* If @p starts with the \u escape of a visible character beyond ASCII, sets @c and returns the
 * escape's length; else returns 0. Many writers spell all Chinese text that way. */
gsize kg_json_peek_character (const guint8 *p, gsize length, gunichar *c);

/* Whether @bytes are one JSON value. */
gboolean kg_json_is_valid (GBytes *bytes);

G_END_DECLS
