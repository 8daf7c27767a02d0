/* The table, the heap, patterns and quoting, each against a simple model. */

#include "base/glob.h"
#include "base/pages.h"
#include "base/retired.h"
#include "base/table.h"
#include "base/words.h"
#include "persist/crc64.h"

#define ITEMS 30000

typedef struct
{
  guint32 key;
  gboolean is_present;
  gboolean has_stayed;
  guint visits;
} Item;

static KgeSlice
key_of (const void *item)
{
  return KGE_SLICE (item, sizeof (guint32));
}

static void
count_visit (void *item, void *user_data)
{
  ((Item *) item)->visits++;
}

static void
toggle (KgeTable *table, KgeHeap *heap, Item *item, gboolean wanted)
{
  guint64 hash = kge_table_hash (table, key_of (item));

  g_assert_true (kge_table_find (table, hash, key_of (item), key_of)
                 == (item->is_present ? item : NULL));
  g_assert_cmpint (kge_table_holds (table, hash, item), ==, item->is_present);
  if (wanted && !item->is_present)
    kge_table_insert (table, heap, hash, item);
  else if (!wanted && item->is_present)
    kge_table_remove (table, heap, hash, item);
  item->is_present = wanted;
  item->has_stayed &= wanted;
}

/* Each round scans while the table grows many times over, or shrinks as much. */
static void
test_scan_misses_nothing (void)
{
  KgeHeap *heap = kge_heap_new (g_test_rand_int ());
  g_autofree Item *items = g_new0 (Item, ITEMS);
  KgeTable table;

  kge_table_init (&table, heap, key_of);
  for (guint round = 0; round < 4; round++)
    {
      guint64 cursor = 0;
      gsize present = 0;

      for (guint32 i = 0; i < ITEMS; i++)
        items[i] = (Item){ i, items[i].is_present, items[i].is_present };
      do
        {
          cursor = kge_table_scan (&table, cursor, 40, count_visit, NULL);
          g_assert_cmpuint (cursor, <, G_GUINT64_CONSTANT (1) << 53);
          for (int i = 0; i < (table.count < 100 ? 3000 : 300); i++)
            toggle (&table, heap, &items[g_test_rand_int_range (0, ITEMS)],
                    g_test_rand_int_range (0, 100) < (round % 2 == 0 ? 97 : 3));
        }
      while (cursor != 0);
      for (guint i = 0; i < ITEMS; i++)
        {
          g_assert_true (!items[i].has_stayed || items[i].visits > 0);
          present += items[i].is_present;
        }
      g_assert_cmpuint (table.count, ==, present);
    }
  g_assert_true (kge_table_destroy (&table, heap, G_MAXSIZE, NULL, NULL));
  g_assert_cmpuint (kge_heap_used (heap), ==, 0);
  kge_heap_destroy (heap);
}

static void
test_table_shrinks (void)
{
  KgeHeap *heap = kge_heap_new (g_test_rand_int ());
  g_autofree Item *items = g_new0 (Item, ITEMS);
  KgeTable table;

  kge_table_init (&table, heap, key_of);
  for (guint32 i = 0; i < ITEMS; i++)
    {
      items[i].key = i;
      toggle (&table, heap, &items[i], TRUE);
    }
  g_assert_cmpuint (kge_table_memory (&table), <, ITEMS * 12);
  for (guint i = 0; i < ITEMS; i++)
    toggle (&table, heap, &items[i], FALSE);
  g_assert_cmpuint (kge_table_memory (&table), <, 1024);
  kge_table_destroy (&table, heap, G_MAXSIZE, NULL, NULL);
  kge_heap_destroy (heap);
}

static void
test_heap_keeps_contents (void)
{
  KgeHeap *heap = kge_heap_new (1);
  g_autofree KgeSlice *blocks = g_new0 (KgeSlice, 2000);

  for (int step = 0; step < 40000; step++)
    {
      int index = g_test_rand_int_range (0, 2000);
      gsize size = 1 + g_test_rand_int_range (0, 1 << g_test_rand_int_range (1, 16));
      KgeSlice *block = &blocks[index];
      char *data = kge_heap_resize (heap, (char *) block->data, block->length, size);
      gsize kept = MIN (size, block->length);

      g_assert_true (kept == 0 || (data[0] == (char) index && data[kept - 1] == (char) index));
      *block = KGE_SLICE (memset (data, index, size), size);
    }
  for (int i = 0; i < 2000; i++)
    kge_heap_free (heap, (char *) blocks[i].data, blocks[i].length);
  while (kge_heap_trim (heap, FALSE))
    ;
  g_assert_cmpuint (kge_heap_used (heap), ==, 0);
  g_assert_cmpuint (kge_heap_held (heap), <=, 2 << 20);
  kge_heap_destroy (heap);
}

static void
test_heap_classes_fill_pages (void)
{
  for (gsize size = 1; size <= KGE_LARGEST_SLAB_BLOCK; size++)
    {
      gsize rounded = kge_heap_round (size);

      g_assert_cmpuint (rounded, >=, size);
      g_assert_cmpuint (rounded, <=, size + MAX (size / 3, 7));
      g_assert_cmpuint (rounded % 8, ==, 0);
      g_assert_cmpuint (kge_heap_round (rounded), ==, rounded);
      g_assert_cmpuint (KGE_PAGE_BYTES % rounded, <, KGE_PAGE_BYTES / 32);
    }
}

/* Under AddressSanitizer the heap leaves its slabs unused, so they are driven directly. */
static void
test_slabs_give_back_the_next_chunk (void)
{
  g_autoptr (GPtrArray) blocks = g_ptr_array_new ();
  KgeSlabs slabs = { 0 };

  for (guint i = 0; i < 4000; i++)
    {
      g_ptr_array_add (blocks, memset (kge_slabs_alloc (&slabs, 8192), (guchar) i, 8192));
      if (g_test_rand_int_range (0, 1000) == 0)
        kge_slabs_trim (&slabs, G_MAXSIZE);
    }
  g_assert_cmpuint (kge_slabs_held (&slabs), >=, (gsize) blocks->len * 8192);
  for (guint i = 0; i < blocks->len; i++)
    {
      const guchar *block = blocks->pdata[i];

      g_assert_true (block[0] == (guchar) i && memcmp (block, block + 1, 8191) == 0);
      kge_slabs_free (&slabs, blocks->pdata[i]);
    }
  while (kge_slabs_trimmable (&slabs) > 0)
    kge_slabs_trim (&slabs, 16);
  g_assert_cmpuint (kge_slabs_held (&slabs), ==, 0);
  g_assert_cmpuint (slabs.chunk_count, ==, 0);
}

static void
free_span (KgeSpans *spans, KgeSlice *block)
{
  if (block->data == NULL)
    return;
  g_assert_cmpint (block->data[0], !=, 0);
  g_assert_cmpmem (block->data, block->length - 1, block->data + 1, block->length - 1);
  kge_spans_free (spans, (char *) g_steal_pointer (&block->data), block->length);
}

static void
test_spans_keep_contents (void)
{
  KgeSpans spans = { 0 };
  KgeSlice blocks[200] = { 0 };

  for (int step = 0; step < 3000; step++)
    {
      int index = g_test_rand_int_range (0, G_N_ELEMENTS (blocks));
      gsize most = step % 8 == 0 ? KGE_LARGEST_SPAN / KGE_SPAN_UNIT : 100;
      gsize size = (gsize) g_test_rand_int_range (33, most + 1) * KGE_SPAN_UNIT;

      free_span (&spans, &blocks[index]);
      if (step % 5 == 0)
        kge_spans_release (&spans, g_test_rand_int_range (1, 500000));
      blocks[index] = KGE_SLICE (memset (kge_spans_alloc (&spans, size), index + 1, size), size);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
    free_span (&spans, &blocks[i]);
  kge_spans_release (&spans, G_MAXSIZE);
  g_assert_cmpuint (spans.backed, ==, 0);
  g_assert_cmpuint (spans.filled_bins, ==, 0);
}

/* On Windows a page that has been given back may keep its contents; elsewhere it reads as zeroes.
 */
#ifndef G_OS_WIN32
static void
test_spans_give_back_the_pages_between (void)
{
  const gsize size = (gsize) 41 * KGE_SPAN_UNIT;
  KgeSpans spans = { 0 };
  char *blocks[100];
  gsize kept = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
    blocks[i] = memset (kge_spans_alloc (&spans, size), 1, size);
  for (gsize i = 1; i < 99; i++)
    {
      kge_spans_free (&spans, blocks[i * 37 % 98 + 1], size);
      kge_spans_release (&spans, G_MAXSIZE);
    }
  for (const char *at = blocks[1]; at < blocks[99]; at++)
    kept += *at != 0;
  g_assert_cmpuint (kept, <=, 2 * kge_pages_size ());
  free_span (&spans, &KGE_SLICE (blocks[0], size));
  free_span (&spans, &KGE_SLICE (blocks[99], size));
  kge_spans_release (&spans, G_MAXSIZE);
}
#endif

/* Releasing a block's pages must not touch its neighbours, wherever the pages' edges fall. */
static void
test_retired_blocks_spare_their_neighbours (void)
{
  KgeRetired retired = { 0 };
  KgeSlice kept[60];

  for (gsize i = 0; i < G_N_ELEMENTS (kept); i++)
    {
      gsize size = g_test_rand_int_range (16000, i % 10 == 0 ? 6000000 : 70000);

      kge_retired_add (&retired, memset (g_malloc (size), 1, size), size);
      kept[i] = KGE_SLICE (memset (g_malloc (17000), 'k', 17000), 17000);
    }
  for (int step = 0; retired.latest != NULL; step++)
    {
      gsize before = retired.size;
      gsize most = g_test_rand_int_range (1, 100000);

      (step % 3 == 0 ? kge_retired_recycle : kge_retired_release) (&retired, most);
      g_assert_cmpuint (before - retired.size, <=, step % 3 == 0 ? 5 << 20 : 2 * most + 16);
    }
  g_assert_cmpuint (retired.size, ==, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (kept); i++)
    {
      g_assert_null (memchr (kept[i].data, 0, kept[i].length));
      g_free ((char *) kept[i].data);
    }
}

static void
test_checksum_is_the_same_in_pieces (void)
{
  char bytes[700];
  guint64 crc = kge_crc64 (0, KGE_LITERAL ("123456789"));
  const guint64 start = crc;

  g_assert_cmphex (start, ==, 0xE9C6D914C4B8D9CA);
  for (gsize i = 0; i < sizeof bytes; i++)
    {
      bytes[i] = (char) g_test_rand_int ();
      crc = kge_crc64 (crc, KGE_SLICE (bytes + i, 1));
      g_assert_cmphex (kge_crc64 (start, KGE_SLICE (bytes, i + 1)), ==, crc);
    }
}

static char *
random_text (const char *alphabet, int longest)
{
  char *text = g_strnfill (g_test_rand_int_range (0, longest + 1), ' ');

  for (char *at = text; *at != '\0'; at++)
    *at = alphabet[g_test_rand_int_range (0, strlen (alphabet))];
  return text;
}

static void
test_glob (void)
{
  g_autofree char *stars = g_strnfill (20000, '*');

  for (int i = 0; i < 20000; i++)
    {
      g_autofree char *pattern = random_text ("ab*?", 6);
      g_autofree char *text = random_text ("ab", 7);

      g_assert_cmpint (kge_glob_match (kge_slice_of (pattern), kge_slice_of (text)), ==,
                       g_pattern_match_simple (pattern, text));
    }
  g_assert_true (kge_glob_match (KGE_LITERAL ("t[0-2][^a]\\*"), KGE_LITERAL ("t1b*")));
  g_assert_false (kge_glob_match (KGE_LITERAL ("t\\[12\\]*"), KGE_LITERAL ("t1:keep")));
  g_assert_true (kge_glob_match (kge_slice_of (stars), KGE_LITERAL ("anything")));
}

static void
test_quoting_round_trips (void)
{
  for (int i = 0; i < 2000; i++)
    {
      g_autoptr (GString) line = g_string_new ("first ");
      g_autofree KgeSlice *words = NULL;
      char bytes[16];
      KgeSlice word = KGE_SLICE (bytes, g_test_rand_int_range (0, sizeof bytes));
      gsize count;

      for (gsize j = 0; j < word.length; j++)
        bytes[j] = g_test_rand_int ();
      kge_append_quoted (line, word);
      words = kge_split_words (KGE_SLICE (line->str, line->len), &count);
      g_assert_cmpuint (count, ==, 2);
      g_assert_cmpmem (words[1].data, words[1].length, word.data, word.length);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/table/scan-misses-nothing", test_scan_misses_nothing);
  g_test_add_func ("/table/shrinks", test_table_shrinks);
  g_test_add_func ("/checksum/is-the-same-in-pieces", test_checksum_is_the_same_in_pieces);
  g_test_add_func ("/heap/keeps-contents", test_heap_keeps_contents);
  g_test_add_func ("/heap/gives-back-the-next-chunk", test_slabs_give_back_the_next_chunk);
  g_test_add_func ("/heap/spans-keep-contents", test_spans_keep_contents);
#ifndef G_OS_WIN32
  g_test_add_func ("/heap/spans-give-back-the-pages-between",
                   test_spans_give_back_the_pages_between);
#endif
  g_test_add_func ("/heap/classes-fill-pages", test_heap_classes_fill_pages);
  g_test_add_func ("/heap/retired-blocks-spare-their-neighbours",
                   test_retired_blocks_spare_their_neighbours);
  g_test_add_func ("/glob/matches", test_glob);
  g_test_add_func ("/words/quoting-round-trips", test_quoting_round_trips);
  return g_test_run ();
}
