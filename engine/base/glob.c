#include "base/glob.h"

static guchar
fold (char c, gboolean any_case)
{
  return any_case && c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

/* *@at is just after the `[`. An unclosed class ends with the pattern. */
static gboolean
match_class (KgeSlice pattern, gsize *at, guchar c, gboolean any_case)
{
  const char *p = pattern.data;
  gboolean negated = *at < pattern.length && p[*at] == '^';
  gboolean found = FALSE;
  gsize i = *at + negated;

  for (; i < pattern.length && p[i] != ']'; i++)
    if (p[i] == '\\' && i + 1 < pattern.length)
      found |= fold (p[++i], any_case) == c;
    else if (i + 2 < pattern.length && p[i + 1] == '-')
      {
        guchar from = fold (p[i], any_case);
        guchar to = fold (p[i + 2], any_case);

        found |= c >= MIN (from, to) && c <= MAX (from, to);
        i += 2;
      }
    else
      found |= fold (p[i], any_case) == c;
  *at = MIN (i + 1, pattern.length);
  return found != negated;
}

/* Matches the one-byte element at *@at, and moves past it. */
static inline gboolean
match_element (KgeSlice pattern, gsize *at, guchar c, gboolean any_case)
{
  char first = pattern.data[(*at)++];

  if (first == '?')
    return TRUE;
  if (first == '[')
    return match_class (pattern, at, c, any_case);
  if (first == '\\' && *at < pattern.length)
    first = pattern.data[(*at)++];
  return fold (first, any_case) == c;
}

static inline gboolean
match (KgeSlice pattern, KgeSlice text, gboolean any_case)
{
  gsize after_star = 0;
  gsize retry_from = 0;
  gsize at = 0;

  /* Only the latest star ever needs to take more of the text. */
  for (gsize i = 0; i < text.length;)
    if (at < pattern.length && pattern.data[at] == '*')
      {
        after_star = ++at;
        retry_from = i;
        if (at == pattern.length)
          return TRUE;
      }
    else if (at < pattern.length
             && match_element (pattern, &at, fold (text.data[i], any_case), any_case))
      i++;
    else if (after_star > 0)
      {
        at = after_star;
        i = ++retry_from;
      }
    else
      return FALSE;

  while (at < pattern.length && pattern.data[at] == '*')
    at++;
  return at == pattern.length;
}

gboolean
kge_glob_match (KgeSlice pattern, KgeSlice text)
{
  return match (pattern, text, FALSE);
}

gboolean
kge_glob_match_any_case (KgeSlice pattern, KgeSlice text)
{
  return match (pattern, text, TRUE);
}

gboolean
kge_glob_is_literal (KgeSlice pattern)
{
  for (gsize i = 0; i < pattern.length; i++)
    if (memchr ("*?[\\", pattern.data[i], 4) != NULL)
      return FALSE;
  return TRUE;
}

gsize
kge_glob_measure_tail (KgeSlice pattern)
{
  for (gsize i = 0; i < pattern.length; i += 1 + (pattern.data[i] == '\\'))
    if (pattern.data[i] == '*' || pattern.data[i] == '[')
      return pattern.length - i;
  return 0;
}
