#include "kg-bulky.h"
#include "kg-java-box.h"
#include "kg-key-prefs.h"
#include "kg-key-tree.h"
#include "kg-label.h"
#include "test-session.h"

#include <string.h>

/* Names have spaces between them. */
static KgKeyList *
list_of (const char *names)
{
  g_auto (GStrv) words = g_strsplit (names, " ", -1);
  KgKeyList *list = kg_key_list_new ();

  for (char **word = words; *word != NULL; word++)
    kg_key_list_add (list, *word, strlen (*word));
  kg_key_list_sort (list);
  return list;
}

static KgKeyLayout *
lay_out (KgKeyList *keys, const char *separator)
{
  g_autoptr (GString) text = g_string_new (separator);

  return kg_key_layout_new (keys, &(KgKeyLayoutOptions){ .separator = text, .open_all = TRUE });
}

/* Each row has a ">" for each level; a folder reads "name/count". */
static void
assert_rows (KgKeyList *keys, const char *separator, const char *expected)
{
  g_autoptr (KgKeyLayout) layout = lay_out (keys, separator);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < kg_key_layout_get_n_rows (layout); i++)
    {
      KgKeyRow row = kg_key_layout_get_row (layout, i);

      g_string_append_printf (text, "%s%.*s%.*s", i > 0 ? " " : "", (int) row.depth, ">>>>>>>>",
                              (int) (row.label_end - row.label_start),
                              row.name->text + row.label_start);
      if (row.is_folder)
        g_string_append_printf (text, "/%u", row.count);
    }
  g_assert_cmpstr (text->str, ==, expected);
  kg_key_list_unref (keys);
}

static void
test_natural_order (void)
{
  assert_rows (list_of ("k10 k9 k9 k100 b B a k09"), "", "a b B k9 k09 k10 k100");
  assert_rows (list_of ("é z ~ { ` [ @ ; / 7 ! : Z"), "", ": ! / ; @ [ ` { ~ 7 z Z é");
}

static void
test_folders (void)
{
  assert_rows (list_of ("top user:10 user:2 user:2:cart user"), ":",
               "user/3 >2/1 >>cart >2 >10 top user");
  assert_rows (list_of ("cache::a cache::b"), ":", "cache/2 >a >b");
  assert_rows (list_of ("{a:b}:c x:{y:z}"), ":", "{a:b}/1 >c x/1 >{y:z}");
  assert_rows (list_of (":a b:"), ":", "b/1 >b: :a");
  assert_rows (list_of ("a->b a->c a:d"), "->", "a/2 >b >c a:d");
}

static void
test_serialised_names (void)
{
  g_autoptr (GBytes) key = kg_java_name_encode ("user:1", 6);
  g_autoptr (GBytes) back = NULL;
  KgKeyList *keys = list_of ("user:1 user:2");

  kg_key_list_add_bytes (keys, key);
  kg_key_list_sort (keys);
  back = kg_key_name_dup_bytes (keys->names[1]);
  g_assert_true (g_bytes_equal (key, back));
  assert_rows (keys, ":", "user/3 >1 >1 >2");
}

/* Deleting the Long 7 must never take the Integer 7, or either string. */
static void
test_boxed_names_stay_apart (void)
{
  g_autoptr (KgKeyFilter) filter = kg_key_filter_new ("7", FALSE);
  g_autoptr (GPtrArray) sevens = kg_key_filter_dup_exact_keys (filter);
  g_autoptr (GBytes) uuid = kg_java_box_encode ("123e4567-e89b-12d3-a456-426614174000", FALSE);
  KgKeyList *keys = list_of ("8");

  g_ptr_array_add (sevens, g_bytes_ref (uuid));
  for (guint i = sevens->len; i > 0; i--)
    kg_key_list_add_bytes (keys, sevens->pdata[i - 1]);
  kg_key_list_sort (keys);
  for (guint i = 0; i < sevens->len; i++)
    {
      g_autoptr (GBytes) back = kg_key_name_dup_bytes (keys->names[i < 4 ? i : i + 1]);

      g_assert_true (g_bytes_equal (back, sevens->pdata[i]));
    }
  assert_rows (keys, ":", "7 7 7 7 8 123e4567-e89b-12d3-a456-426614174000");
}

static void
assert_matches (const char *text, gboolean is_glob, const char *expected)
{
  g_autoptr (KgKeyList) keys = list_of ("t1:keep t[12]:a User:7 user:77 a*b ab");
  g_autoptr (KgKeyFilter) filter = kg_key_filter_new (text, is_glob);

  assert_rows (kg_key_list_filter (keys, filter, ':'), "", expected);
}

static void
test_filters (void)
{
  assert_matches ("t[12]", FALSE, "t[12]:a");
  assert_matches ("a*b", FALSE, "a*b");
  assert_matches ("USER:7", FALSE, "user:77 User:7");
  assert_matches ("t[12]*", TRUE, "t1:keep");
  assert_matches ("user:?", TRUE, "");
  assert_matches ("[^u]ser:?", TRUE, "User:7");
  assert_matches ("a*b", TRUE, "a*b ab");
  assert_matches ("a\\*b", TRUE, "a*b");
}

static KgKeyList *
random_list (GRand *random)
{
  static const char alphabet[] = "aAb019::/{}\xff";
  KgKeyList *list = kg_key_list_new ();

  for (int i = g_rand_int_range (random, 0, 80); i > 0; i--)
    {
      char name[8];
      int length = g_rand_int_range (random, 0, sizeof name);

      for (int at = 0; at < length; at++)
        name[at] = alphabet[g_rand_int_range (random, 0, sizeof alphabet)];
      kg_key_list_add (list, name, length);
    }
  kg_key_list_sort (list);
  return list;
}

/* Deleting a folder deletes its range of keys, so that range must be exactly its own. */
static void
check_folder (KgKeyList *keys, const KgKeyRow *folder)
{
  for (guint i = 0; i < keys->length; i++)
    g_assert_cmpint (
        kg_key_name_shares_folder (keys->names[i], folder->name, folder->prefix_length), ==,
        i - folder->first < folder->count);
}

static void
check_layout (KgKeyList *keys, const char *separator)
{
  g_autoptr (KgKeyLayout) layout = lay_out (keys, separator);
  guint n_keys = 0;

  for (guint i = 0; i < kg_key_layout_get_n_rows (layout); i++)
    {
      KgKeyRow row = kg_key_layout_get_row (layout, i);
      guint position;

      g_assert_true (kg_key_layout_find_row (layout, &row, &position));
      g_assert_cmpuint (position, ==, i);
      n_keys += !row.is_folder;
      if (row.is_folder)
        {
          g_assert_cmpuint (row.label_end, >, row.label_start);
          check_folder (keys, &row);
        }
    }
  g_assert_cmpuint (n_keys, ==, keys->length);
}

static void
test_random_layouts (void)
{
  static const char *const separators[] = { ":", "/", "::", "0", "" };
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  for (int round = 0; round < 1500; round++)
    {
      g_autoptr (KgKeyList) keys = random_list (random);

      for (guint i = 0; i < keys->length; i++)
        for (guint j = i + 1; j < MIN (keys->length, i + 8); j++)
          g_assert_cmpint (kg_key_name_compare (keys->names[i], keys->names[j]), <, 0);
      check_layout (keys, separators[round % G_N_ELEMENTS (separators)]);
    }
}

static void
mark (gpointer marks, guint first, guint count)
{
  memset ((char *) marks + first, TRUE, count);
}

/* Names made of a few pieces share long starts, and differ in every way that the order knows. */
static void
test_sorting_many (void)
{
  static const char *const pieces[] = {
    ":",
    "-",
    "/",
    "@",
    "[",
    "~",
    "\x01",
    "\x7f",
    "a",
    "A",
    "z",
    "Z",
    "订",
    "\xff",
    "0",
    "00",
    "1",
    "9",
    "10",
    "123456789012345",
    "999999999999999999999999999999",
    "a-long-stretch-that-is-shared:",
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (19);

  for (int round = 0; round < 60; round++)
    {
      g_autoptr (KgKeyList) keys = kg_key_list_new ();
      g_autoptr (GHashTable) distinct =
          g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      const char *few[5];

      for (gsize i = 0; i < G_N_ELEMENTS (few); i++)
        few[i] = pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))];
      for (int i = 0; i < 2000; i++)
        {
          GString *name = g_string_new (round % 2 ? few[0] : "");

          for (int left = g_rand_int_range (random, 0, 8); left > 0; left--)
            g_string_append (name, few[g_rand_int_range (random, 0, G_N_ELEMENTS (few))]);
          kg_key_list_add (keys, name->str, name->len);
          g_hash_table_add (distinct, g_string_free (name, FALSE));
        }
      kg_key_list_sort (keys);
      g_assert_cmpuint (keys->length, ==, g_hash_table_size (distinct));
      for (guint i = 1; i < keys->length; i++)
        g_assert_cmpint (kg_key_name_compare (keys->names[i - 1], keys->names[i]), <, 0);
    }
}

/* So many that several threads share them. */
static void
test_filtering_many (void)
{
  g_autoptr (KgKeyList) keys = kg_key_list_new ();
  g_autoptr (KgKeyFilter) filter = kg_key_filter_new ("*7", TRUE);
  g_autoptr (KgKeyList) matches = NULL;

  for (guint i = 0; i < 400008; i++)
    kg_key_list_add (keys, &"0123456789"[i % 10], 1);
  matches = kg_key_list_filter (keys, filter, '7');
  g_assert_cmpuint (kg_key_list_count_unmarked (matches, 0, matches->length, '7', 1), ==, 40001);
  g_assert_cmpuint (kg_key_list_count_unmarked (matches, 40000, matches->length, '7', 0), ==, 0);
  g_assert_cmpuint (matches->length, ==, 40001);
  for (guint i = 0; i < matches->length; i++)
    g_assert_true (matches->names[i] == keys->names[10 * i + 7]);
}

/* Filtering leaves notes by which long stretches of keys are laid out unread. */
static void
test_filtered_layout_is_the_same (void)
{
  static const char *const separators[] = { ":", "::", "/" };
  g_autoptr (GRand) random = g_rand_new_with_seed (29);
  g_autoptr (KgKeyFilter) filter = kg_key_filter_new ("*", TRUE);

  for (int round = 0; round < 30; round++)
    {
      g_autoptr (KgKeyList) keys = kg_key_list_new ();
      g_autoptr (KgKeyList) matches = NULL;
      g_autoptr (KgKeyLayout) expected = NULL;
      g_autoptr (KgKeyLayout) actual = NULL;
      int width = round < 10 ? round : 235 + round;

      for (int i = 0; i < 1000; i++)
        {
          const char *rest = g_rand_int_range (random, 0, 150) ? "" : separators[i % 3];
          g_autofree char *name = g_strdup_printf ("%*s::%d%s%*s", width, "f", i, rest,
                                                   g_rand_int_range (random, 0, 40), "");

          kg_key_list_add (keys, name, strlen (name));
        }
      kg_key_list_sort (keys);
      matches = kg_key_list_filter (keys, filter, ':');
      expected = lay_out (keys, separators[round % 3]);
      actual = lay_out (matches, separators[round % 3]);
      g_assert_cmpuint (kg_key_layout_get_n_rows (actual), ==, kg_key_layout_get_n_rows (expected));
      for (guint i = 0; i < kg_key_layout_get_n_rows (actual); i++)
        g_assert_true (kg_key_layout_get_row (actual, i).name
                       == kg_key_layout_get_row (expected, i).name);
    }
}

static void
test_ranges_of_rows (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (13);
  g_autoptr (GString) separator = g_string_new (":");

  for (int round = 0; round < 2000; round++)
    {
      g_autoptr (KgKeyList) keys = random_list (random);
      g_autoptr (GBytes) exact = keys->length > 0 && round % 3 == 0
                                     ? kg_key_name_dup_bytes (keys->names[keys->length / 2])
                                     : NULL;
      g_autoptr (KgKeyLayout) layout = kg_key_layout_new (
          keys, &(KgKeyLayoutOptions){ separator, .open_all = round % 2, .first_key = exact });
      int n_rows = (int) kg_key_layout_get_n_rows (layout);
      int first = g_rand_int_range (random, 0, n_rows + 1);
      int end = g_rand_int_range (random, first, n_rows + 1);
      char expected[100] = "", actual[100] = "";

      for (int i = first; i < end; i++)
        mark (expected, kg_key_layout_get_row (layout, i).first,
              kg_key_layout_get_row (layout, i).count);
      kg_key_layout_foreach_range (layout, first, end, mark, actual);
      g_assert_cmpmem (actual, sizeof actual, expected, sizeof expected);
    }
}

static char *
random_text (GRand *random, const char *alphabet, int longest)
{
  GString *text = g_string_new (NULL);

  for (int i = g_rand_int_range (random, 1, longest + 1); i > 0; i--)
    g_string_append_c (text, alphabet[g_rand_int_range (random, 0, (int) strlen (alphabet))]);
  return g_string_free (text, FALSE);
}

/* The names are long enough for the filter to pass over many bytes at a time. */
static void
test_random_filters (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (17);

  for (int round = 0; round < 5000; round++)
    {
      gboolean is_glob = round % 2;
      g_autofree char *name = random_text (random, "aAb!1xxxx", 70);
      g_autofree char *text = random_text (random, is_glob ? "ab1***?" : "aB!1x", is_glob ? 7 : 3);
      g_autofree char *lower_name = g_ascii_strdown (name, -1);
      g_autofree char *lower_text = g_ascii_strdown (text, -1);
      g_autoptr (KgKeyFilter) filter = kg_key_filter_new (text, is_glob);
      g_autoptr (KgKeyList) keys = kg_key_list_new ();

      kg_key_list_add (keys, name, strlen (name));
      g_assert_cmpint (kg_key_filter_matches (filter, keys->names[0]), ==,
                       is_glob ? g_pattern_match_simple (text, name)
                               : strstr (lower_name, lower_text) != NULL);
    }
}

static void
test_random_merges (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (11);

  for (int round = 0; round < 500; round++)
    {
      g_autoptr (KgKeyList) a = random_list (random);
      g_autoptr (KgKeyList) b = random_list (random);
      g_autoptr (KgKeyList) both = kg_key_list_union (a, b);
      g_autoptr (KgKeyList) only_a = kg_key_list_difference (a, b);

      g_assert_cmpuint (both->length, ==, only_a->length + b->length);
      for (guint i = 0; i < a->length; i++)
        {
          g_assert_true (kg_key_list_find (both, a->names[i], NULL));
          g_assert_cmpint (kg_key_list_find (only_a, a->names[i], NULL), !=,
                           kg_key_list_find (b, a->names[i], NULL));
        }
    }
}

static void
test_change_during_reload_is_merged (void)
{
  g_autoptr (KgKeyIndex) index = kg_key_index_new ();
  g_autoptr (GBytes) key = g_bytes_new_static ("a", 1);

  kg_key_index_reset (index);
  kg_key_index_flush (index);
  kg_key_index_set_present (index, key, TRUE);
  test_wait_until (kg_key_index_is_settled (index));
  g_assert_cmpuint (kg_key_index_get_keys (index)->length, ==, 1);
}

static void
test_freeing_spares_neighbours (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (23);
  char *blocks[60];
  gsize sizes[G_N_ELEMENTS (blocks)];

  for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
    {
      sizes[i] = g_rand_int_range (random, 1, 200000);
      blocks[i] = g_strnfill (sizes[i], 'x');
    }
  for (gsize i = 0; i < G_N_ELEMENTS (blocks); i += 2)
    kg_free_bulky_block (blocks[i], sizes[i]);
  for (gsize i = 1; i < G_N_ELEMENTS (blocks); i += 2)
    {
      g_assert_cmpuint (strspn (blocks[i], "x"), ==, sizes[i]);
      g_free (blocks[i]);
    }
}

static void
count_cb (guint *count)
{
  ++*count;
}

static void
test_changes_make_one_layout (void)
{
  g_autoptr (KgKeyIndex) index = kg_key_index_new ();
  g_autoptr (KgKeyTree) tree = kg_key_tree_new (index);
  g_autoptr (KgKeyFilter) filter = kg_key_filter_new ("a", FALSE);
  guint n_layouts = 0;

  kg_key_index_take_change (index, list_of ("a:1 a:2 b:1"), TRUE);
  test_wait_until (kg_key_tree_is_settled (tree));
  g_signal_connect_swapped (tree, "changed", G_CALLBACK (count_cb), &n_layouts);
  kg_key_tree_set_separator (tree, ":");
  kg_key_tree_set_filter (tree, NULL);
  kg_key_tree_set_filter (tree, filter);
  g_assert_false (kg_key_tree_is_settled (tree));
  test_wait_until (kg_key_tree_is_settled (tree));
  g_assert_cmpuint (n_layouts, ==, 1);
  g_assert_cmpuint (kg_key_layout_get_n_rows (kg_key_tree_get_layout (tree)), ==, 3);
}

static void
test_only_chosen_folders_open (void)
{
  g_autoptr (KgKeyIndex) index = kg_key_index_new ();
  g_autoptr (KgKeyTree) tree = kg_key_tree_new (index);
  KgKeyList *keys = kg_key_list_new ();

  for (int length = 1; length <= 130; length++)
    {
      g_autofree char *name = g_strdup_printf ("%*s:key", length, "f");

      kg_key_list_add (keys, name, strlen (name));
    }
  kg_key_index_take_change (index, keys, TRUE);
  kg_key_tree_set_separator (tree, ":");
  test_wait_until (kg_key_tree_is_settled (tree));
  for (guint i = 0; i < 130; i++)
    {
      KgKeyRow folder = kg_key_layout_get_row (kg_key_tree_get_layout (tree), 2 * i);

      kg_key_tree_set_open (tree, &folder, TRUE);
      test_wait_until (kg_key_tree_is_settled (tree));
      g_assert_cmpuint (kg_key_layout_get_n_rows (kg_key_tree_get_layout (tree)), ==, 131 + i);
    }
}

static void
test_prefs_are_kept (void)
{
  g_autoptr (KgProfile) profile = kg_profile_new ();
  g_autoptr (GBytes) key = g_bytes_new_static ("a;\0\xff", 4);
  g_autoptr (KgKeyPrefs) first = kg_key_prefs_new (profile, TRUE);
  g_autoptr (KgKeyPrefs) second = NULL;
  g_autoptr (KgKeyPrefs) unsaved = NULL;
  g_autoptr (KgKeyPrefs) later = NULL;
  g_autofree char *separator = NULL;
  g_auto (GStrv) searches = NULL;

  kg_key_prefs_set_favourite (first, 3, key, TRUE);
  kg_key_prefs_add_search (first, "a;b", FALSE);
  kg_key_prefs_add_search (first, "用户*", TRUE);
  kg_key_prefs_add_search (first, "a;b", FALSE);
  kg_key_prefs_set_separator (first, " ");

  second = kg_key_prefs_new (profile, TRUE);
  searches = kg_key_prefs_dup_searches (second);
  separator = kg_key_prefs_dup_separator (second);
  g_assert_true (kg_key_prefs_is_favourite (second, 3, key));
  g_assert_false (kg_key_prefs_is_favourite (second, 0, key));
  g_assert_cmpstrv (searches, ((const char *[]){ "ta;b", "g用户*", NULL }));
  g_assert_cmpstr (separator, ==, " ");
  unsaved = kg_key_prefs_new (profile, FALSE);
  g_assert_false (kg_key_prefs_is_favourite (unsaved, 3, key));

  kg_key_prefs_set_favourite (first, 0, key, TRUE);
  kg_key_prefs_set_flat (second, TRUE);
  later = kg_key_prefs_new (profile, TRUE);
  g_assert_true (kg_key_prefs_is_favourite (later, 0, key));
  g_assert_true (kg_key_prefs_get_flat (later));
}

int
main (int argc, char **argv)
{
  g_autoptr (TestFolder) home = test_folder_new ();

  g_setenv ("XDG_DATA_HOME", home, TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/keys/natural-order", test_natural_order);
  g_test_add_func ("/keys/folders", test_folders);
  g_test_add_func ("/keys/serialised-names", test_serialised_names);
  g_test_add_func ("/keys/boxed-names", test_boxed_names_stay_apart);
  g_test_add_func ("/keys/filters", test_filters);
  g_test_add_func ("/keys/random-layouts", test_random_layouts);
  g_test_add_func ("/keys/sorting-many", test_sorting_many);
  g_test_add_func ("/keys/filtering-many", test_filtering_many);
  g_test_add_func ("/keys/filtered-layout", test_filtered_layout_is_the_same);
  g_test_add_func ("/keys/ranges-of-rows", test_ranges_of_rows);
  g_test_add_func ("/keys/random-filters", test_random_filters);
  g_test_add_func ("/keys/random-merges", test_random_merges);
  g_test_add_func ("/keys/change-during-reload", test_change_during_reload_is_merged);
  g_test_add_func ("/keys/freeing-spares-neighbours", test_freeing_spares_neighbours);
  g_test_add_func ("/keys/changes-make-one-layout", test_changes_make_one_layout);
  g_test_add_func ("/keys/only-chosen-folders-open", test_only_chosen_folders_open);
  g_test_add_func ("/keys/prefs-are-kept", test_prefs_are_kept);
  return g_test_run ();
}
