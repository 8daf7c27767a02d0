/* cjson.decode. Its messages name tokens as scripts' authors have seen them from Redis. A Lua
 * string ends with a NUL, which stops every scan here. */

#include "script/lua-json.h"
#include "script/vm-text.h"

typedef enum
{
  OBJECT_BEGIN,
  OBJECT_END,
  ARRAY_BEGIN,
  ARRAY_END,
  COLON,
  COMMA,
  END,
  STRING, /* From here to NOTHING, the value has been pushed. */
  NUMBER,
  BOOLEAN,
  NOTHING,
  FAULT,
} Token;

typedef struct
{
  lua_State *state;
  KgeVm *vm;
  const KgeJsonSettings *settings;
  const char *start;
  const char *at;
  const char *token_start;
  const char *fault;
} Decoder;

static void decode_value (Decoder *self, Token token, int depth);

static Token
fail (Decoder *self, const char *fault)
{
  self->token_start = self->at;
  self->fault = fault;
  return FAULT;
}

static void
expect (Decoder *self, gboolean met, const char *wanted, Token token)
{
  static const char *const names[] = {
    "T_OBJ_BEGIN", "T_OBJ_END", "T_ARR_BEGIN", "T_ARR_END", "T_COLON", "T_COMMA",
    "T_END",       "T_STRING",  "T_NUMBER",    "T_BOOLEAN", "T_NULL",
  };

  if (G_UNLIKELY (!met))
    luaL_error (self->state, "Expected %s but found %s at character %d", wanted,
                token == FAULT ? self->fault : names[token],
                (int) (self->token_start - self->start + 1));
}

/* The number in "\uXXXX", or -1. */
static int
read_code_unit (const char *at)
{
  int unit = 0;

  if (at[0] != '\\' || at[1] != 'u')
    return -1;
  for (int i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (at[i]))
        return -1;
      unit = unit * 16 + g_ascii_xdigit_value (at[i]);
    }
  return unit;
}

static gboolean
read_unicode_escape (Decoder *self)
{
  int character = read_code_unit (self->at);
  char bytes[6];
  gsize length;

  if (character < 0 || (character & 0xFC00) == 0xDC00)
    return FALSE;
  if ((character & 0xFC00) == 0xD800)
    {
      int low = read_code_unit (self->at + 6);

      if ((low & 0xFC00) != 0xDC00)
        return FALSE;
      character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
      self->at += 6;
    }
  self->at += 6;
  length = g_unichar_to_utf8 (character, bytes);
  kge_buffer_append (&self->vm->text, KGE_SLICE (bytes, MIN (length, sizeof bytes)));
  return TRUE;
}

static Token
read_string (Decoder *self)
{
  static const char escapes[] = "\"\\/bfnrt";
  KgeBuffer *text = &self->vm->text;

  text->length = 0;
  for (self->at++;;)
    {
      KgeSlice run = KGE_SLICE (self->at, strcspn (self->at, "\"\\"));
      const char *escape;

      self->at += run.length;
      if (*self->at == '\0')
        return fail (self, "unexpected end of string");
      if (*self->at == '"' && text->length == 0)
        {
          kge_lua_push_slice (self->state, run);
          break;
        }
      kge_buffer_append (text, run);
      if (*self->at == '"')
        {
          kge_vm_push_text (self->vm, self->state);
          break;
        }
      if ((escape = memchr (escapes, self->at[1], sizeof escapes - 1)) != NULL)
        {
          kge_buffer_append (text, KGE_SLICE (&"\"\\/\b\f\n\r\t"[escape - escapes], 1));
          self->at += 2;
        }
      else if (self->at[1] != 'u')
        return fail (self, "invalid escape code");
      else if (!read_unicode_escape (self))
        return fail (self, "invalid unicode escape code");
      kge_vm_check_buffers (self->vm, self->state);
    }
  self->at++;
  return STRING;
}

/* Whether a number is spelt in a way that C reads but JSON forbids. */
static gboolean
is_irregular_number (const char *at)
{
  if (*at == '+')
    return TRUE;
  at += *at == '-';
  if (*at == '0')
    return g_ascii_tolower (at[1]) == 'x' || g_ascii_isdigit (at[1]);
  return !g_ascii_isdigit (*at)
         && (g_ascii_strncasecmp (at, "inf", 3) == 0 || g_ascii_strncasecmp (at, "nan", 3) == 0);
}

/* Up to 15 digits and their power of ten are exact, so one division rounds correctly. */
static gboolean
read_short_number (Decoder *self, double *number)
{
  const char *at = self->at + (*self->at == '-');
  gint64 digits = 0;
  double scale = 0;
  int count = 0;

  for (; count <= 15 && (g_ascii_isdigit (*at) || (*at == '.' && scale == 0)); at++)
    if (*at == '.')
      scale = 1;
    else
      {
        digits = digits * 10 + (*at - '0');
        scale *= 10;
        count++;
      }
  if (count == 0 || count > 15 || g_ascii_isalpha (*at))
    return FALSE;
  *number = (double) digits / MAX (scale, 1) * (*self->at == '-' ? -1 : 1);
  self->at = at;
  return TRUE;
}

static Token
read_number (Decoder *self)
{
  gboolean looks_regular = *self->at == '-' || g_ascii_isdigit (*self->at);
  double number;
  char *end;

  if (is_irregular_number (self->at) ? !self->settings->decode_invalid : !looks_regular)
    return fail (self, looks_regular ? "invalid number" : "invalid token");
  if (!read_short_number (self, &number))
    {
      number = g_ascii_strtod (self->at, &end);
      if (end == self->at)
        return fail (self, "invalid number");
      self->at = end;
    }
  lua_pushnumber (self->state, number);
  return NUMBER;
}

static gboolean
skip_word (Decoder *self, const char *word)
{
  if (*self->at != *word || strncmp (self->at, word, strlen (word)) != 0)
    return FALSE;
  self->at += strlen (word);
  return TRUE;
}

static Token
next_token (Decoder *self)
{
  static const guint8 marks[256] = {
    ['{'] = 1 + OBJECT_BEGIN, ['}'] = 1 + OBJECT_END, ['['] = 1 + ARRAY_BEGIN,
    [']'] = 1 + ARRAY_END,    [':'] = 1 + COLON,      [','] = 1 + COMMA,
  };

  while (*self->at == ' ' || *self->at == '\n' || *self->at == '\t' || *self->at == '\r')
    self->at++;
  self->token_start = self->at;
  if (marks[(guint8) *self->at] != 0)
    return marks[(guint8) *self->at++] - 1;
  if (*self->at == '"')
    return read_string (self);
  if (*self->at == '\0')
    return END;
  if (skip_word (self, "true") || skip_word (self, "false"))
    {
      lua_pushboolean (self->state, *self->token_start == 't');
      return BOOLEAN;
    }
  if (!skip_word (self, "null"))
    return read_number (self);
  lua_pushlightuserdata (self->state, NULL);
  return NOTHING;
}

static void
decode_object (Decoder *self, int depth)
{
  Token token = next_token (self);

  if (token == OBJECT_END)
    return;
  for (;; token = next_token (self))
    {
      expect (self, token == STRING, "object key string", token);
      token = next_token (self);
      expect (self, token == COLON, "colon", token);
      decode_value (self, next_token (self), depth);
      lua_rawset (self->state, -3);
      if ((token = next_token (self)) == OBJECT_END)
        return;
      expect (self, token == COMMA, "comma or object end", token);
    }
}

static void
decode_array (Decoder *self, int depth)
{
  Token token = next_token (self);

  if (token == ARRAY_END)
    return;
  for (int index = 1;; index++, token = next_token (self))
    {
      decode_value (self, token, depth);
      lua_rawseti (self->state, -2, index);
      if ((token = next_token (self)) == ARRAY_END)
        return;
      expect (self, token == COMMA, "comma or array end", token);
    }
}

static void
decode_value (Decoder *self, Token token, int depth)
{
  if (token >= STRING && token <= NOTHING)
    return;
  expect (self, token == OBJECT_BEGIN || token == ARRAY_BEGIN, "value", token);
  if (++depth > MIN (self->settings->decode_max_depth, KGE_JSON_MAX_DEPTH)
      || !lua_checkstack (self->state, 3))
    luaL_error (self->state, "Found too many nested data structures (%d) at character %d", depth,
                (int) (self->at - self->start));
  lua_createtable (self->state, 0, token == OBJECT_BEGIN ? 4 : 0);
  (token == OBJECT_BEGIN ? decode_object : decode_array) (self, depth);
}

int
kge_json_decode (lua_State *state)
{
  Decoder self = { state, kge_vm_begin_text (state), kge_json_settings (state) };
  KgeSlice text;
  Token token;

  luaL_argcheck (state, lua_gettop (state) == 1, 1, "expected 1 argument");
  text = kge_lua_check_slice (state, 1);
  if (text.length >= 2 && (text.data[0] == '\0' || text.data[1] == '\0'))
    return luaL_error (state, "JSON parser does not support UTF-16 or UTF-32");
  self.start = self.at = text.data;
  decode_value (&self, next_token (&self), 0);
  token = next_token (&self);
  expect (&self, token == END, "the end", token);
  return 1;
}
