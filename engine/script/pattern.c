#include "script/pattern.h"

#define STEPS_PER_LOOK 50000
#define MOST_DEPTH 200

static const char *match_rest (KgeMatcher *self, const char *at, const char *pattern);

void
kge_matcher_init (KgeMatcher *self, lua_State *state, KgeSlice text)
{
  self->state = state;
  self->start = text.data;
  self->end = text.data + text.length;
  self->steps_left = STEPS_PER_LOOK;
  self->capture_count = 0;
  self->set = NULL;
}

static inline void
spend (KgeMatcher *self, gsize steps)
{
  if (G_LIKELY ((self->steps_left -= steps) > 0))
    return;
  self->steps_left = STEPS_PER_LOOK;
  kge_vm_watch_now (self->state);
}

static const char *
fail (KgeMatcher *self, const char *reason)
{
  luaL_error (self->state, "%s", reason);
  g_assert_not_reached ();
}

/* Whether @c is what a percent sign and @letter stand for. */
static inline gboolean
is_in_class (guchar c, guchar letter)
{
  static const guint16 classes[26] = {
    ['a' - 'a'] = G_ASCII_ALPHA,  ['c' - 'a'] = G_ASCII_CNTRL, ['d' - 'a'] = G_ASCII_DIGIT,
    ['g' - 'a'] = G_ASCII_GRAPH,  ['l' - 'a'] = G_ASCII_LOWER, ['p' - 'a'] = G_ASCII_PUNCT,
    ['s' - 'a'] = G_ASCII_SPACE,  ['u' - 'a'] = G_ASCII_UPPER, ['w' - 'a'] = G_ASCII_ALNUM,
    ['x' - 'a'] = G_ASCII_XDIGIT,
  };
  guchar lower = letter | 0x20;

  if (!g_ascii_isalpha (letter) || (classes[lower - 'a'] == 0 && lower != 'z'))
    return c == letter;

  /* GLib does not count the vertical tab as a space. */
  return ((g_ascii_table[c] & classes[lower - 'a']) != 0 || (lower == 'z' && c == '\0')
          || (lower == 's' && c == '\v'))
         == (lower == letter);
}

/* @open and @close are the set's brackets. */
static gboolean
is_in_set (guchar c, const char *open, const char *close)
{
  gboolean is_negated = open[1] == '^';

  for (const guchar *p = (const guchar *) open + 1 + is_negated; p < (const guchar *) close; p++)
    {
      gboolean is_range = p[0] != '%' && p[1] == '-' && p + 2 < (const guchar *) close;

      if (is_range ? c >= p[0] && c <= p[2] : p[0] == '%' ? is_in_class (c, p[1]) : c == p[0])
        return !is_negated;
      p += is_range ? 2 : p[0] == '%';
    }
  return is_negated;
}

/* A text has few distinct bytes, so each is looked for once. */
static inline gboolean
fits_set (KgeMatcher *self, guchar c, const char *open, const char *close)
{
  guint64 bit = G_GUINT64_CONSTANT (1) << c % 64;

  if (self->set != open)
    {
      self->set = open;
      memset (self->tried, 0, sizeof self->tried);
      memset (self->members, 0, sizeof self->members);
    }
  if (!(self->tried[c / 64] & bit))
    {
      self->tried[c / 64] |= bit;
      self->members[c / 64] |= is_in_set (c, open, close) ? bit : 0;
    }
  return (self->members[c / 64] & bit) != 0;
}

/* An item stands for one byte. */
static inline const char *
skip_item (KgeMatcher *self, const char *item)
{
  const char *p = item + 1;

  if (*item == '%')
    return *p != '\0' ? p + 1 : fail (self, "malformed pattern (ends with '%')");
  if (*item != '[')
    return p;

  /* The first byte of a set may be a closing bracket. */
  for (const char *first = p += *p == '^'; p == first || *p != ']';
       p += *p == '%' && p[1] != '\0' ? 2 : 1)
    if (*p == '\0')
      return fail (self, "malformed pattern (missing ']')");
  return p + 1;
}

static inline gboolean
fits_item (KgeMatcher *self, const char *at, const char *item, const char *item_end)
{
  spend (self, item_end - item);
  if (at == self->end)
    return FALSE;
  if (*item == '[')
    return fits_set (self, *at, item, item_end - 1);
  return *item == '%' ? is_in_class (*at, item[1]) : *item == '.' || *item == *at;
}

/* Tries one of several ways on. */
static inline const char *
branch (KgeMatcher *self, const char *at, const char *pattern)
{
  if (++self->depth > MOST_DEPTH)
    return fail (self, "pattern too complex");
  at = match_rest (self, at, pattern);
  self->depth--;
  return at;
}

static const char *
match_longest (KgeMatcher *self, const char *least, const char *item, const char *item_end)
{
  const char *at = *item == '.' ? self->end : least;
  const char *end;

  while (fits_item (self, at, item, item_end))
    at++;
  while ((end = branch (self, at, item_end + 1)) == NULL && at > least)
    at--;
  return end;
}

static const char *
match_shortest (KgeMatcher *self, const char *at, const char *item, const char *item_end)
{
  const char *end;

  while ((end = branch (self, at, item_end + 1)) == NULL && fits_item (self, at, item, item_end))
    at++;
  return end;
}

static const char *
open_capture (KgeMatcher *self, const char *at, const char *pattern)
{
  gboolean is_position = pattern[1] == ')';
  const char *end;

  if (self->capture_count == KGE_MOST_CAPTURES)
    return fail (self, "too many captures");
  self->captures[self->capture_count++] =
      (KgeCapture){ at, is_position ? KGE_CAPTURE_POSITION : KGE_CAPTURE_OPEN };
  if ((end = branch (self, at, pattern + 1 + is_position)) == NULL)
    self->capture_count--;
  return end;
}

static const char *
close_capture (KgeMatcher *self, const char *at, const char *pattern)
{
  int index = self->capture_count - 1;
  const char *end;

  while (index >= 0 && self->captures[index].length != KGE_CAPTURE_OPEN)
    index--;
  if (index < 0)
    return fail (self, "invalid pattern capture");
  self->captures[index].length = at - self->captures[index].start;
  if ((end = branch (self, at, pattern + 1)) == NULL)
    self->captures[index].length = KGE_CAPTURE_OPEN;
  return end;
}

static const char *
skip_balanced (KgeMatcher *self, const char *at, const char *pair)
{
  gsize unclosed = 1;

  if (pair[0] == '\0' || pair[1] == '\0')
    return fail (self, "unbalanced pattern");
  if (at == self->end || *at != pair[0])
    return NULL;
  for (at++; unclosed > 0 && at < self->end; at++)
    {
      spend (self, 1);
      unclosed += *at == pair[1] ? -1 : *at == pair[0];
    }
  return unclosed == 0 ? at : NULL;
}

static const char *
skip_repetition (KgeMatcher *self, const char *at, int index)
{
  gssize length =
      index >= 0 && index < self->capture_count ? self->captures[index].length : KGE_CAPTURE_OPEN;

  if (length == KGE_CAPTURE_OPEN)
    return fail (self, "invalid capture index");
  if (length == KGE_CAPTURE_POSITION || length > self->end - at)
    return NULL;
  spend (self, length);
  return memcmp (at, self->captures[index].start, length) == 0 ? at + length : NULL;
}

/* %b, %f and %1 to %9. */
static inline gboolean
is_special (const char *item)
{
  return *item == '%' && (item[1] == 'b' || item[1] == 'f' || g_ascii_isdigit (item[1]));
}

/* Moves *@pattern past the special item. */
static const char *
skip_special (KgeMatcher *self, const char *at, const char **pattern)
{
  char kind = (*pattern)[1];
  const char *argument = *pattern + 2;

  if (kind != 'f')
    {
      at =
          kind == 'b' ? skip_balanced (self, at, argument) : skip_repetition (self, at, kind - '1');
      *pattern = argument + (kind == 'b' ? 2 : 0);
      return at;
    }
  if (*argument != '[')
    return fail (self, "missing '[' after '%f' in pattern");
  *pattern = skip_item (self, argument);
  spend (self, *pattern - argument);
  return !is_in_set (at > self->start ? at[-1] : '\0', argument, *pattern - 1)
                 && is_in_set (at < self->end ? *at : '\0', argument, *pattern - 1)
             ? at
             : NULL;
}

static const char *
match_rest (KgeMatcher *self, const char *at, const char *pattern)
{
  while (at != NULL && *pattern != '\0')
    {
      const char *item = pattern;
      const char *end;

      spend (self, 1);
      if (*item == '(' || *item == ')')
        return (*item == '(' ? open_capture : close_capture) (self, at, item);
      if (*item == '$' && item[1] == '\0')
        return at == self->end ? at : NULL;
      if (is_special (item))
        {
          at = skip_special (self, at, &pattern);
          continue;
        }

      pattern = skip_item (self, item);
      if (*pattern == '*' || *pattern == '-')
        return (*pattern == '*' ? match_longest : match_shortest) (self, at, item, pattern);
      if (!fits_item (self, at, item, pattern))
        at = *pattern++ == '?' ? at : NULL;
      else if (*pattern == '+')
        return match_longest (self, at + 1, item, pattern);
      else if (*pattern != '?')
        at++;
      else if ((end = branch (self, at + 1, ++pattern)) != NULL)
        return end;
    }
  return at;
}

const char *
kge_matcher_match (KgeMatcher *self, const char *at, const char *pattern)
{
  self->capture_count = 0;
  self->depth = 1;
  spend (self, 1);
  return match_rest (self, at, pattern);
}

const char *
kge_matcher_skip (KgeMatcher *self, const char *at, const char *pattern)
{
  const char *item_end;

  if (*pattern == '\0' || *pattern == '(' || *pattern == ')' || *pattern == '$'
      || is_special (pattern))
    return at;
  item_end = skip_item (self, pattern);
  if (*item_end == '*' || *item_end == '-' || *item_end == '?')
    return at;
  while (at < self->end && !fits_item (self, at, pattern, item_end))
    at++;
  return at;
}

const char *
kge_matcher_find (KgeMatcher *self, const char *at, KgeSlice needle)
{
  for (; needle.length > 0; at++)
    {
      if ((gsize) (self->end - at) < needle.length
          || (at = memchr (at, *needle.data, self->end - at - needle.length + 1)) == NULL)
        return NULL;
      if (memcmp (at, needle.data, needle.length) == 0)
        break;
      spend (self, needle.length);
    }
  return at;
}
