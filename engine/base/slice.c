#include "base/slice.h"

#include "base/table.h"

KgeSlice *
kge_slices_copy (const KgeSlice *slices, gsize count)
{
  gsize size = count * (sizeof (KgeSlice) + 1);
  KgeSlice *copies;
  char *bytes;

  for (gsize i = 0; i < count; i++)
    size += slices[i].length;
  copies = g_malloc (size);
  bytes = (char *) (copies + count);
  for (gsize i = 0; i < count; i++)
    {
      copies[i] = KGE_SLICE (bytes, slices[i].length);
      kge_copy (bytes, slices[i].data, slices[i].length);
      bytes += slices[i].length;
      *bytes++ = '\0';
    }
  return copies;
}

static guint
hash_slice (gconstpointer slice)
{
  /* Address-space randomisation makes this a seed that clients cannot know. */
  return kge_hash_bytes (*(const KgeSlice *) slice, (guintptr) hash_slice);
}

static gboolean
equal_slices (gconstpointer a, gconstpointer b)
{
  return kge_slice_equal (*(const KgeSlice *) a, *(const KgeSlice *) b);
}

GHashTable *
kge_slice_map_new (GDestroyNotify free_key, GDestroyNotify free_value)
{
  return g_hash_table_new_full (hash_slice, equal_slices, free_key, free_value);
}

int
kge_choice_index (const char *choices, KgeSlice word)
{
  for (int index = 0; choices != NULL && *choices != '\0'; index++)
    {
      gsize length = strcspn (choices, " ");

      if (length == word.length && g_ascii_strncasecmp (choices, word.data, length) == 0)
        return index;
      choices += length + (choices[length] == ' ');
    }
  return -1;
}
