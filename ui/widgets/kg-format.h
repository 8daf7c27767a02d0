/* Numbers as the window shows them. Every result is freed with g_free(); for sizes in bytes, use
 * g_format_size(). */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* "1,234,567" */
char *kg_format_count (guint64 count);

/* "0:07", "54:11", "3:02:09", "12 d 4 h". Part of a second counts as a whole one. */
char *kg_format_ttl (gint64 milliseconds);

/* Markup that shows @text as it is. Bytes that are not UTF-8 become U+FFFD. */
char *kg_format_markup (const char *text);

G_END_DECLS
