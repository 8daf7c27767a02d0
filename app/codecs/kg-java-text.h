/* Java's strings on the wire: UTF-16 units, each written as UTF-8. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define KG_JAVA_STREAM_HEADER "\xac\xed\x00\x05"

/* Appends @data as UTF-8, joining surrogate pairs. Bytes that fit neither form pass unchanged. */
void kg_java_text_decode (GString *out, const void *data, gsize length);

/* Whether Java could read this text once it is encoded. */
gboolean kg_java_text_check (const void *data, gsize length, GError **error);

/* The inverse of decoding. DataOutput writes NUL in two bytes (@long_nul) and Kryo in one. */
void kg_java_text_encode (GString *out, const void *data, gsize length, gboolean long_nul);

/* Appends the record of a string in a serialisation stream: tag, length and text. */
void kg_java_text_write_record (GString *out, const void *data, gsize length);

G_END_DECLS
