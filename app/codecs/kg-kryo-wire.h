/* Kryo's numbers and strings. */

#pragma once

#include "kg-scanner.h"

G_BEGIN_DECLS

#define KG_KRYO_CLASS_STRING 3

guint64 kg_kryo_read_unsigned (KgScanner *scanner);
gint64 kg_kryo_read_zigzag (KgScanner *scanner);
void kg_kryo_write_zigzag (GString *out, gint64 value);
guint64 kg_kryo_read_flagged (KgScanner *scanner, gboolean *flag);

/* Returns FALSE if the string is null. */
gboolean kg_kryo_append_string (KgScanner *scanner, GString *out);

/* The length of what looks like a string at @data, which is put into @text; or 0. */
gsize kg_kryo_find_string (const guint8 *data, gsize length, GString *text);

G_END_DECLS
