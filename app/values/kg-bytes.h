/* Small things that every editor does with GBytes. Any GBytes argument may be NULL. */

#pragma once

#include <glib.h>

GBytes *kg_bytes_from_text (const char *text);
GBytes *kg_bytes_from_integer (gint64 number);
gint64 kg_bytes_to_integer (GBytes *bytes);

GBytes *kg_bytes_ref (GBytes *bytes);

/* Makes *@slot a reference to @bytes. */
void kg_bytes_set (GBytes **slot, GBytes *bytes);

gboolean kg_bytes_equal (GBytes *a, GBytes *b);
gboolean kg_bytes_is_text (GBytes *bytes, const char *text);
gboolean kg_bytes_begin_with (GBytes *bytes, GBytes *start);
gsize kg_bytes_get_size (GBytes *bytes);

/* An array that owns the GBytes added to it. */
GPtrArray *kg_bytes_array_new (void);

/* In any ASCII letter case. */
gboolean kg_bytes_contain_text (GBytes *bytes, const char *text);
