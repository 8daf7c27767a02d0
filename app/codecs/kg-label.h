/* Bytes as people read them. A label is for the eye and never an identity; escaped text is the one
 * spelling that gives the bytes back. Every function here may be called on any thread. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* One line of valid UTF-8 (not markup) of at most @max_chars characters, ending in "…" if it was
 * cut. Controls, invisible characters and invalid bytes read \n or \xNN. The cost depends on
 * @max_chars, not on @length. */
char *kg_label_new (const void *data, gsize length, gsize max_chars);
char *kg_label_from_bytes (GBytes *bytes, gsize max_chars);

/* The label of a key's name: the plain name if it is a JDK-serialised string, Integer, Long or
 * UUID, which sets @serialised (optional) so that the caller can mark it. */
char *kg_label_for_key (const void *data, gsize length, gsize max_chars, gboolean *serialised);

/* The label of a field, member, value or message, seen through the codecs that are detected in it.
 * Its cost is bounded, so it suits a visible cell; @data may be only the start of the value.
 * @chain (optional) receives "gzip › JSON" or the like, or NULL if the label shows the bytes as
 * they are. */
char *kg_label_preview (const void *data, gsize length, gsize max_chars, char **chain);

/* One line that kg_unescape() turns into exactly these bytes. A backslash is doubled. */
char *kg_escape (const void *data, gsize length);

/* Reads \\ \n \r \t \" and \xNN; any other use of a backslash is an error that gives its place. */
GBytes *kg_unescape (const char *text, GError **error);

/* "AC ED 00 05", and back: the spaces are optional, and any other text gives NULL. */
char *kg_format_hex (const void *data, gsize length);
GBytes *kg_parse_hex (const char *text);

/* Spring's default RedisTemplate stores key and field names as JDK-serialised strings. */

/* Where the name lies inside such a string, or NULL for any other bytes. It allocates nothing. The
 * slice is Java's modified UTF-8, which differs from UTF-8 only for NUL and beyond U+FFFF. */
const char *kg_java_name_peek (const void *data, gsize length, gsize *name_length);

/* The name in UTF-8, or NULL for any other bytes. */
GBytes *kg_java_name_decode (const void *data, gsize length);

/* The inverse, or NULL if @name is not UTF-8. */
GBytes *kg_java_name_encode (const void *name, gsize length);

G_END_DECLS
