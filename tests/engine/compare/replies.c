#include "replies.h"

#include "base/number.h"
#include "base/words.h"

#include <stdlib.h>

/* The lives that the patterns give differ by much more than this, even in seconds, and a batch
 * takes fewer milliseconds. */
#define TIME_TOLERANCE 60000

typedef struct
{
  char kind;
  KgeSlice text;
  gint64 children;
} Element;

/* Moves *@at over one element without its children. Returns FALSE if it is cut off. */
static gboolean
read_element (const char **at, const char *end, Element *element)
{
  const char *line_end = *at < end ? memchr (*at, '\n', end - *at) : NULL;
  gint64 number = -1;

  if (line_end == NULL)
    return FALSE;
  *element = (Element){ **at, KGE_SLICE (*at + 1, line_end - *at - 2) };
  *at = line_end + 1;
  kge_parse_integer (element->text, &number);
  if (number >= 0 && strchr ("$=", element->kind) != NULL)
    {
      if (end - *at < number + 2)
        return FALSE;
      element->text = KGE_SLICE (*at, number);
      *at += number + 2;
    }
  else if (number >= 0 && strchr ("*~>%", element->kind) != NULL)
    element->children = element->kind == '%' ? number * 2 : number;
  else if (element->kind == '$')
    element->kind = '_';
  return TRUE;
}

gsize
reply_length (KgeSlice bytes)
{
  const char *at = bytes.data;
  Element element = { 0 };

  for (gint64 left = 1; left > 0; left += element.children - 1)
    if (bytes.length == 0 || !read_element (&at, bytes.data + bytes.length, &element))
      return 0;
  return at - bytes.data;
}

/* Redis's printer now and then spends a digit more than a score needs, so long ones count by value.
 */
static gboolean
is_long_score (KgeSlice text)
{
  return text.length > 15 && memchr (text.data, '.', text.length) != NULL;
}

static void
describe_text (GString *text, const Element *element, gboolean loosely)
{
  const char *space = memchr (element->text.data, ' ', element->text.length);
  char room[G_ASCII_DTOSTR_BUF_SIZE];
  double number;

  if (loosely && element->kind == '-' && space != NULL)
    g_string_append_len (text, element->text.data, space - element->text.data);
  else if ((loosely || is_long_score (element->text)) && strchr ("$,", element->kind) != NULL
           && kge_parse_double (element->text, &number))
    g_string_append (text,
                     g_ascii_formatd (room, sizeof room, loosely ? "%.9g" : "%.17g", number + 0.0));
  else
    kge_append_quoted (text, element->text);
}

/* Whether the value after this name depends on the clock or on a server's own layout. */
static gboolean
names_own_figure (const char *name)
{
  static const char *const names[] = { "$\"idle\"", "$\"inactive\"", "$\"radix-tree-keys\"",
                                       "$\"radix-tree-nodes\"", NULL };

  return g_strv_contains (names, name);
}

static int
compare_strings (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static char *
describe (const char **at, const char *end, Comparison comparison, gboolean loosely)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);
  gboolean pairs = comparison == COMPARE_PAIRS_IN_ANY_ORDER;
  GString *text = g_string_new (NULL);
  Element element = { 0 };

  g_assert_true (read_element (at, end, &element));
  g_string_append_c (text, element.kind);
  if (element.children == 0 && (comparison != COMPARE_SHAPES || element.kind == '-'))
    describe_text (text, &element, loosely);

  for (gint64 i = 0; i < element.children; i++)
    {
      char *part = describe (at, end, comparison, loosely);
      char **last = i > 0 ? (char **) &parts->pdata[parts->len - 1] : NULL;

      if (last != NULL && names_own_figure (*last))
        part[1] = '\0';
      if (pairs && i % 2 == 1 && part[0] != '*')
        {
          g_autofree char *name = *last;
          g_autofree char *value = part;

          *last = g_strconcat (name, "=", value, NULL);
        }
      else
        g_ptr_array_add (parts, part);
    }
  if (pairs || comparison == COMPARE_ANY_ORDER)
    g_ptr_array_sort (parts, compare_strings);
  for (guint i = 0; i < parts->len; i++)
    g_string_append_printf (text, "%s%s%s", i == 0 ? "[" : " ", (char *) parts->pdata[i],
                            i + 1 == parts->len ? "]" : "");
  return g_string_free (text, FALSE);
}

char *
reply_describe (KgeSlice reply, Comparison comparison, gboolean loosely)
{
  const char *at = reply.data;

  if (comparison == COMPARE_KINDS)
    return g_strndup (at, 1);
  return describe (&at, reply.data + reply.length, comparison, loosely);
}

gboolean
replies_agree (const char *a, const char *b, Comparison comparison)
{
  while (*a == *b && *a != '\0')
    {
      gboolean at_time = comparison == COMPARE_TIMES && g_str_has_prefix (a, ":\"")
                         && g_ascii_isdigit (a[2]) && b[1] == '"' && g_ascii_isdigit (b[2]);

      if (!at_time)
        a++, b++;
      else if (llabs (strtoll (a + 2, (char **) &a, 10) - strtoll (b + 2, (char **) &b, 10))
               > TIME_TOLERANCE)
        return FALSE;
    }
  return *a == *b;
}
