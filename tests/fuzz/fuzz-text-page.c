/* The input, repeated until it spans a few stretches, is laid out from its middle in each view. The
 * text must be UTF-8, with one cell for each character and the cells covering every byte. */

#include "fuzz.h"
#include "kg-text-page.h"

#define VALUE_BYTES 9000

static guint
take_text (KgTextPage *page, char *(*grow) (KgTextPage *page))
{
  guint count = 0;

  for (char *text; (text = grow (page)) != NULL; g_free (text))
    {
      g_assert_true (g_utf8_validate (text, -1, NULL));
      count += g_utf8_strlen (text, -1);
    }
  return count;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  GByteArray *array = g_byte_array_new ();
  g_autoptr (GBytes) value = NULL;
  g_autoptr (KgDraft) draft = NULL;

  while (size > 0 && array->len < VALUE_BYTES)
    g_byte_array_append (array, data, size);
  value = g_byte_array_free_to_bytes (array);
  draft = kg_draft_new (value);

  for (KgViewKind view = KG_VIEW_TEXT; view <= KG_VIEW_JSON; view++)
    {
      g_autoptr (KgTextPage) page = kg_text_page_new (draft, view);
      guint count;

      kg_text_page_move (page, kg_draft_get_size (draft) / 2);
      count = take_text (page, kg_text_page_append);
      count += take_text (page, kg_text_page_prepend);
      g_assert_cmpuint (count, ==, kg_text_page_get_length (page));
      g_assert_cmpuint (kg_text_page_get_offset (page, count), ==, kg_draft_get_size (draft));
      kg_text_page_ink (page, 0, count);
    }
  return 0;
}
