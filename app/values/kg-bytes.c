#include "kg-bytes.h"

#include "kg-search.h"

#include <string.h>

GBytes *
kg_bytes_from_text (const char *text)
{
  return g_bytes_new_take (g_strdup (text), strlen (text));
}

GBytes *
kg_bytes_from_integer (gint64 number)
{
  char text[24];

  g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, number);
  return kg_bytes_from_text (text);
}

gint64
kg_bytes_to_integer (GBytes *bytes)
{
  char text[24] = "";
  gsize size = kg_bytes_get_size (bytes);

  if (size > 0 && size < sizeof text)
    memcpy (text, g_bytes_get_data (bytes, NULL), size);
  return g_ascii_strtoll (text, NULL, 10);
}

GBytes *
kg_bytes_ref (GBytes *bytes)
{
  return bytes != NULL ? g_bytes_ref (bytes) : NULL;
}

void
kg_bytes_set (GBytes **slot, GBytes *bytes)
{
  GBytes *old = *slot;

  *slot = kg_bytes_ref (bytes);
  g_bytes_unref (old);
}

gboolean
kg_bytes_equal (GBytes *a, GBytes *b)
{
  return a == b || (kg_bytes_get_size (a) == kg_bytes_get_size (b) && kg_bytes_begin_with (a, b));
}

gboolean
kg_bytes_is_text (GBytes *bytes, const char *text)
{
  g_autoptr (GBytes) other = g_bytes_new_static (text, strlen (text));

  return kg_bytes_equal (bytes, other);
}

gboolean
kg_bytes_begin_with (GBytes *bytes, GBytes *start)
{
  gsize size = kg_bytes_get_size (start);

  if (bytes == NULL || start == NULL || g_bytes_get_size (bytes) < size)
    return FALSE;
  return size == 0
         || memcmp (g_bytes_get_data (bytes, NULL), g_bytes_get_data (start, NULL), size) == 0;
}

gsize
kg_bytes_get_size (GBytes *bytes)
{
  return bytes != NULL ? g_bytes_get_size (bytes) : 0;
}

GPtrArray *
kg_bytes_array_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
}

gboolean
kg_bytes_contain_text (GBytes *bytes, const char *text)
{
  g_autoptr (GBytes) needle = g_bytes_new_static (text, strlen (text));

  return bytes != NULL
         && kg_data_find (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), needle) >= 0;
}
