#include "model.h"
#include "types/bits.h"

/* Long stretches of one bit, with a few stray bytes. */
static char *
pick_bytes (gsize length)
{
  char *bytes = memset (g_malloc (length + 1), chance (50) ? 0 : 0xFF, length);

  for (gsize left = chance (30) ? length : pick (4); left > 0 && length > 0; left--)
    bytes[pick (length)] = pick (256);
  return bytes;
}

static gboolean
bit_at (const char *bytes, gsize offset)
{
  return bytes[offset / 8] >> (7 - offset % 8) & 1;
}

static void
test_count_and_find (void)
{
  for (int round = 0; round < 1000; round++)
    {
      gsize length = 1 + pick (chance (20) ? 2000 : 20);
      g_autofree char *bytes = pick_bytes (length);
      gsize first = pick (length * 8);
      gsize last = first + pick (length * 8 - first);
      gint64 positions[2] = { -1, -1 };
      guint64 count = 0;

      for (gsize i = last + 1; i-- > first;)
        {
          count += bit_at (bytes, i);
          positions[bit_at (bytes, i)] = i;
        }
      g_assert_cmpuint (kge_bits_count (bytes, first, last), ==, count);
      g_assert_cmpint (kge_bits_find (bytes, first, last, 0), ==, positions[0]);
      g_assert_cmpint (kge_bits_find (bytes, first, last, 1), ==, positions[1]);
    }
}

static void
test_field_changes_only_its_bits (void)
{
  for (int round = 0; round < 2000; round++)
    {
      g_autofree char *before = pick_bytes (12);
      g_autofree char *after = g_memdup2 (before, 12);
      guint width = 1 + pick (64);
      gsize offset = pick (96 - width + 1);
      guint64 value = kge_random_next (&(KgeRandom){ round }) >> (64 - width);

      kge_bits_set (after, offset, width, value);
      g_assert_cmpuint (kge_bits_get (KGE_SLICE (after, 12), offset, width), ==, value);
      for (gsize i = 0; i < 96; i++)
        g_assert_cmpint (bit_at (after, i), ==,
                         i - offset < width ? value >> (offset + width - 1 - i) & 1
                                            : (guint) bit_at (before, i));
    }
}

static char
combined_byte (KgeBitOperation operation, const KgeSlice *sources, int count, gsize index)
{
  char result = operation == KGE_BITS_OR || operation == KGE_BITS_XOR ? 0 : ~0;

  for (int i = 0; i < count; i++)
    {
      char byte = index < sources[i].length ? sources[i].data[index] : 0;

      result = operation == KGE_BITS_AND  ? result & byte
               : operation == KGE_BITS_OR ? result | byte
                                          : result ^ byte;
    }
  return result;
}

static void
test_combine_unequal_lengths (void)
{
  for (int round = 0; round < 100; round++)
    {
      KgeBitOperation operation = pick (4);
      int count = operation == KGE_BITS_NOT ? 1 : 1 + pick (3);
      g_autofree char *result = NULL;
      KgeSlice sources[3];
      gsize length = 0;

      for (int i = 0; i < count; i++)
        {
          sources[i].length = pick (chance (60) ? 20000 : 3);
          sources[i].data = pick_bytes (sources[i].length);
          length = MAX (length, sources[i].length);
        }
      result = pick_bytes (length);
      kge_bits_combine (result, length, operation, sources, count);
      for (gsize i = 0; i < length; i++)
        g_assert_cmpint (result[i], ==, combined_byte (operation, sources, count, i));
      for (int i = 0; i < count; i++)
        g_free ((char *) sources[i].data);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/bits/count-and-find", test_count_and_find);
  g_test_add_func ("/bits/field-changes-only-its-bits", test_field_changes_only_its_bits);
  g_test_add_func ("/bits/combine-unequal-lengths", test_combine_unequal_lengths);
  return g_test_run ();
}
