/* Four rewrites, none of which moves a line:
 *
 * - Lua 5.1 reads an unknown escape such as "\." as the character itself. LuaJIT refuses it, or
 *   gives it a later meaning ("\x", "\z", "\u"), so the backslash is dropped.
 * - In `return redis.call(...)` LuaJIT drops the caller's frame, and an error could not name its
 *   line. Parentheses around the call keep the frame.
 * - Lua 5.1 also gives a function's `...` as the table `arg`. A script that has that word gets it.
 * - A number such as 1LL or 1i would make LuaJIT load its FFI, so it is made malformed. */

#include "script/vm.h"

typedef struct
{
  const char *at;
  const char *end;
  const char *copied; /* The source before this is in `output`. */
  KgeBuffer *output;
  guint depth;     /* Of parentheses. */
  guint64 wrapped; /* The depths at which a call has gained a parenthesis. */
  gboolean mentions_arg;
  gboolean in_signature; /* Between `function` and the end of its parameters. */
  gboolean variadic;     /* That signature has `...`. */
} Rewriter;

static gboolean
sees (const Rewriter *self, const char *text)
{
  return kge_slice_has_prefix (KGE_SLICE (self->at, self->end - self->at), kge_slice_of (text));
}

/* Puts @text in place of the next @length characters. */
static void
replace (Rewriter *self, gsize length, const char *text)
{
  kge_buffer_append (self->output, KGE_SLICE (self->copied, self->at - self->copied));
  kge_buffer_append (self->output, kge_slice_of (text));
  self->copied = self->at += length;
}

/* The length of a bracket such as "[==[" or "]==]" at the present place, or 0. */
static gsize
long_bracket (const Rewriter *self, char bracket)
{
  const char *at = self->at;

  if (at == self->end || *at++ != bracket)
    return 0;
  while (at < self->end && *at == '=')
    at++;
  return at < self->end && *at == bracket ? at + 1 - self->at : 0;
}

static gboolean
skip_long_string (Rewriter *self)
{
  gsize length = long_bracket (self, '[');

  if (length == 0)
    return FALSE;
  for (self->at += length; self->at < self->end && long_bracket (self, ']') != length;)
    self->at++;
  self->at += self->at < self->end ? length : 0;
  return TRUE;
}

static void
skip_comment (Rewriter *self)
{
  self->at += 2;
  if (!skip_long_string (self))
    while (self->at < self->end && *self->at != '\n' && *self->at != '\r')
      self->at++;
}

static void
rewrite_string (Rewriter *self)
{
  static const char known[] = "abfnrtv0123456789\\\"'\r\n";
  char quote = *self->at++;

  while (self->at < self->end && *self->at != quote)
    if (*self->at != '\\' || self->at + 1 == self->end)
      self->at++;
    else if (memchr (known, self->at[1], sizeof known - 1) != NULL)
      self->at += 2;
    else
      replace (self, 1, "");
  self->at += self->at < self->end;
}

static gboolean
is_word_part (char character)
{
  return g_ascii_isalnum (character) || character == '_';
}

/* Parentheses change nothing else about a call that returns exactly one value. */
static gboolean
sees_call_of_one_value (const Rewriter *self)
{
  static const char *const calls[] = {
    "redis.call(",   "redis.sha1hex(", "redis.acl_check_cmd(", "cjson.encode(",
    "cjson.decode(", "cmsgpack.pack(", "struct.pack(",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++)
    if (sees (self, calls[i]))
      return TRUE;
  return FALSE;
}

static void
rewrite_word (Rewriter *self)
{
  const char *start = self->at;
  KgeSlice word;

  while (self->at < self->end && is_word_part (*self->at))
    self->at++;
  word = KGE_SLICE (start, self->at - start);
  self->in_signature |= kge_slice_equal (word, KGE_LITERAL ("function"));
  if (!kge_slice_equal (word, KGE_LITERAL ("return")))
    return;
  while (self->at < self->end && g_ascii_isspace (*self->at))
    self->at++;
  if (self->depth < 64 && sees_call_of_one_value (self))
    {
      replace (self, 0, "(");
      self->wrapped |= G_GUINT64_CONSTANT (1) << self->depth;
    }
}

static void
close_parenthesis (Rewriter *self)
{
  self->at++;
  if (self->variadic && self->mentions_arg)
    replace (self, 0, " local arg = {n = select('#', ...), ...};");
  self->in_signature = self->variadic = FALSE;
  if (self->depth > 0 && --self->depth < 64 && (self->wrapped >> self->depth & 1))
    {
      replace (self, 0, ")");
      self->wrapped ^= G_GUINT64_CONSTANT (1) << self->depth;
    }
}

/* Newer LuaJIT skips underscores in a number, so one could hide the suffix. */
static void
rewrite_number (Rewriter *self)
{
  const char *start = self->at;
  char exponent = sees (self, "0x") || sees (self, "0X") ? 'p' : 'e';

  while (self->at < self->end
         && (is_word_part (*self->at) || *self->at == '.'
             || ((*self->at == '+' || *self->at == '-')
                 && g_ascii_tolower (self->at[-1]) == exponent)))
    self->at++;
  if (strchr ("iIlLuU", self->at[-1]) != NULL || memchr (start, '_', self->at - start) != NULL)
    replace (self, 0, "z");
}

static gboolean
mentions_arg (KgeSlice source)
{
  for (gsize i = 1; i + 3 < source.length; i++)
    if (source.data[i] == 'a' && memcmp (source.data + i, "arg", 3) == 0
        && !is_word_part (source.data[i - 1]) && !is_word_part (source.data[i + 3]))
      return TRUE;
  return FALSE;
}

void
kge_source_adapt (KgeSlice source, KgeBuffer *output)
{
  Rewriter self = { source.data, source.data + source.length, source.data, output };

  self.mentions_arg = mentions_arg (source);
  while (self.at < self.end)
    if (g_ascii_isdigit (*self.at))
      rewrite_number (&self);
    else if (is_word_part (*self.at))
      rewrite_word (&self);
    else if (*self.at == '"' || *self.at == '\'')
      rewrite_string (&self);
    else if (*self.at == ')')
      close_parenthesis (&self);
    else if (*self.at == '-' && sees (&self, "--"))
      skip_comment (&self);
    else if (!skip_long_string (&self))
      {
        self.variadic |= self.in_signature && sees (&self, "...");
        self.depth += *self.at++ == '(';
      }
  replace (&self, 0, "");
}
