#include "kg-bytes.h"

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

static gboolean
equal_in_any_case (const char *a, const char *b, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if (a[i] != b[i] && !((a[i] ^ b[i]) == 0x20 && g_ascii_isalpha (a[i])))
      return FALSE;
  return TRUE;
}

static gssize
find_from_byte (const char *data, gsize n_starts, char first, const char *needle, gsize length)
{
  const char *end = data + n_starts;

  for (const char *at = data; (at = memchr (at, first, end - at)) != NULL; at++)
    if (equal_in_any_case (at, needle, length))
      return at - data;
  return -1;
}

gssize
kg_data_find (const void *data, gsize size, GBytes *needle)
{
  gsize length;
  const char *text = g_bytes_get_data (needle, &length);
  gssize lower, upper;

  if (length == 0 || length > size)
    return length == 0 ? 0 : -1;

  lower = find_from_byte (data, size - length + 1, g_ascii_tolower (text[0]), text, length);
  if (!g_ascii_isalpha (text[0]))
    return lower;

  upper = find_from_byte (data, lower >= 0 ? (gsize) lower : size - length + 1,
                          g_ascii_toupper (text[0]), text, length);
  return upper >= 0 ? upper : lower;
}

gboolean
kg_bytes_contain_text (GBytes *bytes, const char *text)
{
  g_autoptr (GBytes) needle = g_bytes_new_static (text, strlen (text));

  return bytes != NULL
         && kg_data_find (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), needle) >= 0;
}
