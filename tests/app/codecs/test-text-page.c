#include "kg-label.h"
#include "kg-search.h"
#include "kg-text-page.h"
#include "test-codecs.h"

#include <string.h>

static KgDraft *
new_draft (const char *text)
{
  g_autoptr (GBytes) bytes = g_bytes_new (text, strlen (text));

  return kg_draft_new (bytes);
}

static char *
read_all (KgTextPage *page)
{
  GString *all = g_string_new (NULL);

  for (char *text; (text = kg_text_page_append (page)) != NULL; g_free (text))
    g_string_append (all, text);
  g_assert_true (g_utf8_validate (all->str, all->len, NULL));
  g_assert_cmpuint (g_utf8_strlen (all->str, -1), ==, kg_text_page_get_length (page));
  return g_string_free (all, FALSE);
}

static void
test_indentation_is_not_saved (void)
{
  g_autoptr (KgDraft) draft = new_draft ("{\"a\":19.90, \"b\":[],\"c\":[1]}");
  g_autoptr (KgTextPage) page = kg_text_page_new (draft, KG_VIEW_JSON);
  g_autofree char *text = read_all (page);
  guint index = strrchr (text, '1') - text;

  g_assert_cmpstr (text, ==, "{\n  \"a\": 19.90,\n  \"b\": [],\n  \"c\": [\n    1\n  ]\n}");
  g_free (kg_text_page_insert (page, index, "2,", 2, FALSE));
  g_free (kg_text_page_insert (page, index + 2, "\n", 1, FALSE));
  test_assert_bytes (kg_draft_get_bytes (draft), "{\"a\":19.90, \"b\":[],\"c\":[2,1]}");
}

static void
test_line_ends_and_stray_bytes_survive (void)
{
  g_autoptr (KgDraft) draft = new_draft ("a\r\n\xff\x01\r");
  g_autoptr (KgTextPage) page = kg_text_page_new (draft, KG_VIEW_TEXT);
  g_autofree char *text = read_all (page);

  g_assert_cmpstr (text, ==, "a\n�␁␍");
  g_free (kg_text_page_insert (page, 3, "\n", 1, FALSE));
  test_assert_bytes (kg_draft_get_bytes (draft), "a\r\n\xff\r\n\x01\r");
}

static void
test_unicode_escapes_read_as_characters (void)
{
  g_autoptr (KgDraft) draft = new_draft ("\"\\u5f20\\uD83C\\uDF75\\\\u4e09\\u0022\\u200b\"");
  g_autoptr (KgTextPage) page = kg_text_page_new (draft, KG_VIEW_JSON);
  g_autoptr (KgChain) chain = test_decode (kg_draft_get_bytes (draft), NULL);
  g_autoptr (GArray) matches = kg_search (chain, kg_draft_get_bytes (draft), "张🍵", NULL);
  g_autofree char *label =
      kg_label_preview (kg_draft_get_data (draft), kg_draft_get_size (draft), 80, NULL);
  g_autofree char *text = read_all (page);

  g_assert_cmpstr (text, ==, "\"张🍵\\\\u4e09\\u0022\\u200b\"");
  g_assert_cmpstr (label, ==, text);
  g_assert_cmpuint (matches->len, ==, 1);
  kg_text_page_delete (page, 1, 2);
  test_assert_bytes (kg_draft_get_bytes (draft), "\"\\uD83C\\uDF75\\\\u4e09\\u0022\\u200b\"");
}

static void
test_ink (void)
{
  g_autoptr (KgDraft) draft = new_draft ("{\n\"\\\"\":[\"b\",1]}");
  g_autoptr (KgTextPage) page = kg_text_page_new (draft, KG_VIEW_JSON);
  char inks[16] = "";

  g_free (read_all (page));
  kg_text_page_ink (page, 0, 15);
  for (guint i = 0; i < 15; i++)
    inks[i] = ".nsl!"[kg_text_page_get_cells (page)[i].ink];
  g_assert_cmpstr (inks, ==, "..nnnn..sss.l..");
}

static GBytes *
make_text (guint count)
{
  static const char *const pieces[] = { "{", "}", "[",  "]", "\"",      ",",    ":",  " ",   "\\",
                                        "a", "1", "张", "😀", "\\u5f20", "\xff", "\r", "\x80" };
  GString *text = g_string_new (NULL);

  while (count-- > 0)
    g_string_append (text, pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))]);
  return g_string_free_to_bytes (text);
}

static void
edit_at_random (KgTextPage *page, KgDraft *draft)
{
  guint length = kg_text_page_get_length (page);
  guint from = g_test_rand_int_range (0, length + 1);
  guint to = from + g_test_rand_int_range (0, MIN (length - from, 5) + 1);
  g_autoptr (GBytes) typed = make_text (3);
  g_autoptr (GBytes) expected =
      test_splice (kg_draft_get_bytes (draft), kg_text_page_get_offset (page, from),
                   kg_text_page_get_offset (page, to), typed);

  kg_text_page_delete (page, from, to);
  g_free (kg_text_page_insert (page, from, g_bytes_get_data (typed, NULL), g_bytes_get_size (typed),
                               FALSE));
  g_assert_true (g_bytes_equal (kg_draft_get_bytes (draft), expected));
}

/* However the page moves, its cells account for every byte, and undoing all gives the original. */
static void
test_random_edits_touch_nothing_else (void)
{
  for (KgViewKind view = KG_VIEW_TEXT; view <= KG_VIEW_JSON; view++)
    {
      g_autoptr (GBytes) original = make_text (30000);
      g_autoptr (KgDraft) draft = kg_draft_new (original);
      g_autoptr (KgTextPage) page = kg_text_page_new (draft, view);

      for (guint i = 0; i < 30; i++)
        {
          kg_text_page_move (page, g_test_rand_int_range (0, kg_draft_get_size (draft)));
          g_free (kg_text_page_append (page));
          g_free (kg_text_page_prepend (page));
          edit_at_random (page, draft);
          kg_text_page_drop_before (page, kg_text_page_get_length (page) / 4);
          kg_text_page_drop_after (page, kg_text_page_get_length (page) / 2);
          edit_at_random (page, draft);
          for (char *text; (text = kg_text_page_append (page)) != NULL;)
            g_free (text);
          g_assert_cmpuint (kg_text_page_get_offset (page, kg_text_page_get_length (page)), ==,
                            kg_draft_get_size (draft));
        }
      while (kg_draft_undo (draft))
        ;
      g_assert_true (g_bytes_equal (kg_draft_get_bytes (draft), original));
    }
}

static void
check_lines_read_backwards (const char *character, KgViewKind view)
{
  g_autoptr (GString) value = g_string_new ("\"");
  g_autoptr (GString) shown = g_string_new (NULL);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (KgDraft) draft = NULL;
  g_autoptr (KgTextPage) page = NULL;
  g_auto (GStrv) lines = NULL;

  for (guint i = 0; i < 30000; i++)
    g_string_append (value, character);
  bytes = g_bytes_new (value->str, value->len);
  draft = kg_draft_new (bytes);
  page = kg_text_page_new (draft, view);
  kg_text_page_move (page, value->len);
  for (char *text; (text = kg_text_page_prepend (page)) != NULL; g_free (text))
    g_string_prepend (shown, text);

  lines = g_strsplit (shown->str, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    g_assert_cmpint (g_utf8_strlen (*line, -1), <=, 4000);
  g_assert_cmpuint (kg_text_page_get_length (page), ==, g_utf8_strlen (shown->str, -1));
  g_assert_cmpuint (kg_text_page_get_offset (page, kg_text_page_get_length (page)), ==, value->len);
}

static void
test_lines_stay_short_backwards (void)
{
  check_lines_read_backwards ("x", KG_VIEW_TEXT);
  check_lines_read_backwards ("月", KG_VIEW_TEXT);
  check_lines_read_backwards ("\\u6708", KG_VIEW_JSON);
}

void
test_add_text_page (void)
{
  g_test_add_func ("/codecs/text-page/lines-stay-short-backwards", test_lines_stay_short_backwards);
  g_test_add_func ("/codecs/text-page/indentation-is-not-saved", test_indentation_is_not_saved);
  g_test_add_func ("/codecs/text-page/line-ends-and-stray-bytes-survive",
                   test_line_ends_and_stray_bytes_survive);
  g_test_add_func ("/codecs/text-page/unicode-escapes-read-as-characters",
                   test_unicode_escapes_read_as_characters);
  g_test_add_func ("/codecs/text-page/ink", test_ink);
  g_test_add_func ("/codecs/text-page/random-edits-touch-nothing-else",
                   test_random_edits_touch_nothing_else);
}
