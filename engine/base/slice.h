/* Bytes that someone else owns. Keys and values are always slices, never C strings. */

#pragma once

#include <glib.h>
#include <string.h>

typedef struct
{
  const char *data;
  gsize length;
} KgeSlice;

#define KGE_SLICE(data, length) ((KgeSlice){ (const char *) (data), (length) })
#define KGE_LITERAL(text) KGE_SLICE ("" text, sizeof text - 1)

/* The two arguments of "%.*s", cut so that an error never repeats a huge input. */
#define KGE_PRINT(slice) (int) MIN ((slice).length, 128), (slice).data

static inline KgeSlice
kge_slice_of (const char *text)
{
  return KGE_SLICE (text, strlen (text));
}

static inline guint64
kge_load_64 (const void *from)
{
  guint64 word;

  memcpy (&word, from, sizeof word);
  return word;
}

static inline guint32
kge_load_32 (const void *from)
{
  guint32 word;

  memcpy (&word, from, sizeof word);
  return word;
}

/* memcpy(), without the call for the short lengths that most keys and values have. */
static inline void
kge_copy (char *to, const char *from, gsize length)
{
  if (length >= 16 && length <= 32)
    {
      memcpy (to, from, 16);
      memcpy (to + length - 16, from + length - 16, 16);
    }
  else if (length >= 8 && length < 16)
    {
      memcpy (to, from, 8);
      memcpy (to + length - 8, from + length - 8, 8);
    }
  else if (length > 32)
    memcpy (to, from, length);
  else if (length >= 4)
    {
      memcpy (to, from, 4);
      memcpy (to + length - 4, from + length - 4, 4);
    }
  else if (length > 0)
    {
      to[0] = from[0];
      to[length / 2] = from[length / 2];
      to[length - 1] = from[length - 1];
    }
}

static inline gboolean
kge_slice_equal (KgeSlice a, KgeSlice b)
{
  if (a.length != b.length)
    return FALSE;
  if (a.length >= 8 && a.length <= 16)
    return kge_load_64 (a.data) == kge_load_64 (b.data)
           && kge_load_64 (a.data + a.length - 8) == kge_load_64 (b.data + a.length - 8);
  return a.length == 0 || memcmp (a.data, b.data, a.length) == 0;
}

/* Byte order; a prefix sorts first. */
static inline int
kge_slice_compare (KgeSlice a, KgeSlice b)
{
  gsize shared = MIN (a.length, b.length);
  int order = shared > 0 ? memcmp (a.data, b.data, shared) : 0;

  return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

/* Whether @slice is the keyword @word, given in lower case, in any letter case. */
static inline gboolean
kge_slice_is (KgeSlice slice, const char *word)
{
  if (slice.length != strlen (word))
    return FALSE;
  for (gsize i = 0; i < slice.length; i++)
    if ((g_ascii_isupper (slice.data[i]) ? slice.data[i] | 0x20 : slice.data[i]) != word[i])
      return FALSE;
  return TRUE;
}

static inline gboolean
kge_slice_has_prefix (KgeSlice slice, KgeSlice prefix)
{
  return slice.length >= prefix.length
         && kge_slice_equal (KGE_SLICE (slice.data, prefix.length), prefix);
}

/* The index of @word among @choices, which spaces part, in any letter case; or -1. */
int kge_choice_index (const char *choices, KgeSlice word);

/* Copies @count slices and their bytes, each followed by a NUL, into one block for g_free(). */
KgeSlice *kge_slices_copy (const KgeSlice *slices, gsize count);

/* A GHashTable keyed by KgeSlice pointers, for bookkeeping off the data path. */
GHashTable *kge_slice_map_new (GDestroyNotify free_key, GDestroyNotify free_value);
