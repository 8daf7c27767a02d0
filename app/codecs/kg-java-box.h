/* The names that a RedisTemplate with Integer, Long or UUID keys stores. It needs no parser, so it
 * can be asked about every key of a database. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The text of a JDK-serialised Integer, Long or UUID, or NULL for any other bytes. @is_integer is
 * optional; the other two are told apart by their text. */
char *kg_java_box_decode (const void *data, gsize length, gboolean *is_integer);

/* The exact inverse, or NULL if @text is no such value. */
GBytes *kg_java_box_encode (const char *text, gboolean is_integer);

G_END_DECLS
