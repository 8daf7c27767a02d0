#include "base/words.h"

static const char escape_letters[] = "nrtba";
static const char escaped_bytes[] = "\n\r\t\b\a";

/* *@at is just after the backslash, and before @end. */
static char
read_escape (const char **at, const char *end)
{
  const char *p = (*at)++;
  const char *letter = memchr (escape_letters, *p, strlen (escape_letters));

  if (*p == 'x' && end - p > 2 && g_ascii_isxdigit (p[1]) && g_ascii_isxdigit (p[2]))
    {
      *at += 2;
      return g_ascii_xdigit_value (p[1]) * 16 + g_ascii_xdigit_value (p[2]);
    }
  return letter != NULL ? escaped_bytes[letter - escape_letters] : *p;
}

/* Appends the word at @at to *@to. Returns its end, or NULL for a bad quote. */
static const char *
read_word (const char *at, const char *end, char **to)
{
  char quote;

  while (at < end && !g_ascii_isspace (*at) && *at != '"' && *at != '\'')
    *(*to)++ = *at++;
  if (at == end || g_ascii_isspace (*at))
    return at;

  for (quote = *at++; at < end && *at != quote;)
    {
      char c = *at++;

      if (c == '\\' && at < end && (quote == '"' || *at == quote))
        c = read_escape (&at, end);
      *(*to)++ = c;
    }
  return at == end || (at + 1 < end && !g_ascii_isspace (at[1])) ? NULL : at + 1;
}

KgeSlice *
kge_split_words (KgeSlice line, gsize *count)
{
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (KgeSlice));
  g_autofree char *bytes = g_malloc (line.length + 1);
  const char *end = line.data + line.length;
  char *to = bytes;

  for (const char *at = line.data; at < end;)
    if (g_ascii_isspace (*at))
      at++;
    else
      {
        KgeSlice word = KGE_SLICE (to, 0);

        if ((at = read_word (at, end, &to)) == NULL)
          return NULL;
        word.length = to - word.data;
        g_array_append_val (words, word);
      }
  *count = words->len;
  return words->len > 0 ? kge_slices_copy ((KgeSlice *) words->data, words->len)
                        : g_new0 (KgeSlice, 1);
}

void
kge_append_quoted (GString *text, KgeSlice word)
{
  g_string_append_c (text, '"');
  for (gsize i = 0; i < word.length; i++)
    {
      char c = word.data[i];
      const char *escaped = memchr (escaped_bytes, c, strlen (escaped_bytes));

      if (c == '"' || c == '\\')
        g_string_append_printf (text, "\\%c", c);
      else if (escaped != NULL)
        g_string_append_printf (text, "\\%c", escape_letters[escaped - escaped_bytes]);
      else if (g_ascii_isprint (c))
        g_string_append_c (text, c);
      else
        g_string_append_printf (text, "\\x%02x", (guchar) c);
    }
  g_string_append_c (text, '"');
}
