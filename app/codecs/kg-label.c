#include "kg-label.h"

#include "kg-escape.h"
#include "kg-java-box.h"

#include <string.h>

char *
kg_label_new (const void *data, gsize length, gsize max_chars)
{
  GString *out = g_string_sized_new (MIN (length, max_chars));
  const char *p = data;
  gsize chars = 0;
  gsize cut = 0; /* the end of the last piece that leaves room for the ellipsis */

  for (gsize i = 0; i < length && chars <= max_chars;)
    {
      gsize visible = kg_escape_visible_length (p + i, length - i);
      gsize before = out->len;

      if (visible > 0)
        g_string_append_len (out, p + i, visible);
      else
        kg_escape_append_byte (out, p[i]);
      chars += visible > 0 ? 1 : out->len - before;
      i += MAX (visible, 1);
      if (chars < max_chars)
        cut = out->len;
    }

  if (chars > max_chars)
    g_string_append (g_string_truncate (out, cut), max_chars > 0 ? "…" : "");
  return g_string_free (out, FALSE);
}

char *
kg_label_from_bytes (GBytes *bytes, gsize max_chars)
{
  return kg_label_new (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), max_chars);
}

char *
kg_label_for_key (const void *data, gsize length, gsize max_chars, gboolean *serialised)
{
  g_autoptr (GBytes) name = kg_java_name_decode (data, length);
  g_autofree char *boxed = kg_java_box_decode (data, length, NULL);

  if (serialised != NULL)
    *serialised = name != NULL || boxed != NULL;
  if (boxed != NULL)
    return kg_label_new (boxed, strlen (boxed), max_chars);
  if (name != NULL)
    return kg_label_from_bytes (name, max_chars);
  return kg_label_new (data, length, max_chars);
}
