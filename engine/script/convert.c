#include "script/convert.h"

#include <math.h>

/* So that the C stack holds, and a table that contains itself ends. */
#define MAX_REPLY_DEPTH 2000

static inline gint64
read_integer (const char **at)
{
  const char *from = *at;
  gboolean negative = *from == '-';
  guint64 number = 0;

  for (from += negative; *from != '\r'; from++)
    number = number * 10 + (*from - '0');
  *at = from + 2;
  return negative ? -number : number;
}

static KgeSlice
read_line (const char **at)
{
  const char *start = *at;

  while (**at != '\r')
    ++*at;
  *at += 2;
  return KGE_SLICE (start, *at - 2 - start);
}

static const char *
push_line (KgeVm *vm, lua_State *state, KgeHeld name, const char *at)
{
  KgeSlice line = read_line (&at);
  double number;

  if (name == KGE_HELD_DOUBLE)
    lua_pushnumber (state, kge_parse_double (line, &number) ? number : NAN);
  else
    kge_lua_push_slice (state, line);
  kge_lua_wrap (vm, state, name);
  if (name == KGE_HELD_ERR)
    {
      kge_vm_push (vm, state, KGE_HELD_COUNTED);
      lua_pushboolean (state, TRUE);
      lua_rawset (state, -3);
    }
  return at;
}

/* The text follows its format and a colon, as in "txt:". */
static const char *
push_verbatim (KgeVm *vm, lua_State *state, const char *at)
{
  gsize length = read_integer (&at);

  lua_createtable (state, 0, 2);
  lua_pushlstring (state, at, 3);
  lua_setfield (state, -2, "format");
  lua_pushlstring (state, at + 4, length - 4);
  lua_setfield (state, -2, "string");
  kge_lua_wrap (vm, state, KGE_HELD_VERBATIM);
  return at + length + 2;
}

static const char *
push_array (KgeVm *vm, lua_State *state, const char *at)
{
  gint64 length = read_integer (&at);

  if (length < 0)
    {
      lua_pushboolean (state, FALSE);
      return at;
    }
  luaL_checkstack (state, 4, NULL);
  lua_createtable (state, length, 0);
  for (gint64 i = 1; i <= length; i++)
    {
      at = kge_lua_push_reply (vm, state, at);
      lua_rawseti (state, -2, i);
    }
  return at;
}

static const char *
push_keyed (KgeVm *vm, lua_State *state, KgeHeld name, const char *at)
{
  gint64 length = read_integer (&at);

  luaL_checkstack (state, 6, NULL);
  lua_createtable (state, 0, length);
  for (gint64 i = 0; i < length; i++)
    {
      at = kge_lua_push_reply (vm, state, at);
      if (name == KGE_HELD_MAP)
        at = kge_lua_push_reply (vm, state, at);
      else
        lua_pushboolean (state, TRUE);
      lua_rawset (state, -3);
    }
  kge_lua_wrap (vm, state, name);
  return at;
}

const char *
kge_lua_push_reply (KgeVm *vm, lua_State *state, const char *at)
{
  gint64 length;

  switch (*at++)
    {
    case '$':
      if ((length = read_integer (&at)) < 0)
        {
          lua_pushboolean (state, FALSE);
          return at;
        }
      lua_pushlstring (state, at, length);
      return at + length + 2;
    case ':':
      lua_pushnumber (state, read_integer (&at));
      return at;
    case '*':
      return push_array (vm, state, at);
    case '+':
      return push_line (vm, state, KGE_HELD_OK, at);
    case '-':
      return push_line (vm, state, KGE_HELD_ERR, at);
    case ',':
      return push_line (vm, state, KGE_HELD_DOUBLE, at);
    case '(':
      return push_line (vm, state, KGE_HELD_BIG_NUMBER, at);
    case '=':
      return push_verbatim (vm, state, at);
    case '%':
      return push_keyed (vm, state, KGE_HELD_MAP, at);
    case '~':
      return push_keyed (vm, state, KGE_HELD_SET, at);
    case '#':
      lua_pushboolean (state, read_line (&at).data[0] == 't');
      return at;
    default:
      lua_pushnil (state);
      read_line (&at);
      return at;
    }
}

typedef struct
{
  KgeCall *call;
  KgeVm *vm;
  lua_State *state;
  int script_protocol;
  gsize most_output;
} Replier;

static void reply_value (const Replier *self, int depth);

/* Pushes a field of the table on top if it has @type. */
static gboolean
push_field (KgeVm *vm, KgeHeld name, int type)
{
  kge_vm_push (vm, vm->state, name);
  lua_rawget (vm->state, -2);
  if (lua_type (vm->state, -1) == type)
    return TRUE;
  lua_pop (vm->state, 1);
  return FALSE;
}

/* A line break in the text would end the reply early, so it becomes a space. */
static void
append_one_line (KgeBuffer *output, KgeSlice text)
{
  char *to = kge_buffer_reserve (output, text.length);

  if (to == NULL)
    return;
  for (gsize i = 0; i < text.length; i++)
    to[i] = text.data[i] == '\r' || text.data[i] == '\n' ? ' ' : text.data[i];
  output->length += text.length;
}

static void
reply_line (KgeCall *call, char kind, KgeSlice text, const char *suffix)
{
  if (kind == '$')
    kge_resp_header (call->output, kind, text.length);
  else
    kge_reply_raw (call, KGE_SLICE (&kind, 1));
  append_one_line (call->output, text);
  append_one_line (call->output, kge_slice_of (suffix));
  kge_reply_raw (call, KGE_LITERAL ("\r\n"));
}

gboolean
kge_reply_lua_error (KgeCall *call, KgeVm *vm, const char *suffix)
{
  const char *text;

  if (!lua_istable (vm->state, -1) || !push_field (vm, KGE_HELD_ERR, LUA_TSTRING))
    return FALSE;
  text = lua_tostring (vm->state, -1);
  lua_pop (vm->state, 1);
  /* A command's error has been counted in the statistics already. */
  if (push_field (vm, KGE_HELD_COUNTED, LUA_TBOOLEAN))
    {
      lua_pop (vm->state, 1);
      reply_line (call, '-', kge_slice_of (text), suffix);
      call->failed = TRUE;
    }
  else
    kge_reply_error (call, "%.*s%s", KGE_LONGEST_SCRIPT_ERROR, text, suffix);
  return TRUE;
}

static void
reply_keyed (const Replier *self, gboolean is_map, int depth)
{
  gsize count = 0;

  for (lua_pushnil (self->state); lua_next (self->state, -2) != 0; lua_pop (self->state, 1))
    count++;
  (is_map ? kge_reply_map : kge_reply_set) (self->call, count);
  for (lua_pushnil (self->state); lua_next (self->state, -2) != 0;)
    {
      lua_pushvalue (self->state, -2);
      reply_value (self, depth);
      if (is_map)
        reply_value (self, depth);
      else
        lua_pop (self->state, 1);
    }
}

/* The array ends at its first nil. */
static void
reply_array (const Replier *self, int depth)
{
  gsize mark = kge_reply_mark (self->call);
  gsize expected = lua_objlen (self->state, -1);
  gsize length = 0;
  gsize start;

  kge_reply_array (self->call, expected);
  start = kge_reply_mark (self->call);
  for (; lua_rawgeti (self->state, -1, length + 1), !lua_isnil (self->state, -1); length++)
    reply_value (self, depth);
  lua_pop (self->state, 1);
  if (length != expected && !kge_reply_overflowed (self->call))
    {
      KgeBuffer *output = self->call->output;

      memmove (output->data + mark, output->data + start, output->length - start);
      output->length -= start - mark;
      kge_reply_array_at (self->call, mark, length);
    }
}

static KgeSlice
string_field (lua_State *state, const char *name)
{
  KgeSlice string = { 0 };

  lua_pushstring (state, name);
  lua_rawget (state, -2);
  if (lua_type (state, -1) == LUA_TSTRING)
    string = kge_lua_slice (state, -1);
  lua_pop (state, 1);
  return string;
}

static gboolean
reply_verbatim (const Replier *self)
{
  KgeSlice format = string_field (self->state, "format");
  KgeSlice text = string_field (self->state, "string");
  char prefix[] = "   :";

  if (format.data == NULL || text.data == NULL)
    {
      lua_pop (self->state, 1);
      return FALSE;
    }
  if (self->call->protocol == 2)
    {
      kge_reply_bulk (self->call, text);
      return TRUE;
    }
  memcpy (prefix, format.data, MIN (format.length, 3));
  kge_resp_header (self->call->output, '=', text.length + 4);
  kge_reply_raw (self->call, KGE_SLICE (prefix, 4));
  kge_reply_raw (self->call, text);
  kge_reply_raw (self->call, KGE_LITERAL ("\r\n"));
  return TRUE;
}

/* Replies if the table has a field that names one of RESP's types, which is then left on top. */
static gboolean
reply_tagged (const Replier *self, int depth)
{
  KgeCall *call = self->call;

  if (push_field (self->vm, KGE_HELD_OK, LUA_TSTRING))
    reply_line (call, '+', kge_slice_of (lua_tostring (self->state, -1)), "");
  else if (push_field (self->vm, KGE_HELD_DOUBLE, LUA_TNUMBER))
    kge_reply_double (call, lua_tonumber (self->state, -1));
  else if (push_field (self->vm, KGE_HELD_BIG_NUMBER, LUA_TSTRING))
    reply_line (call, call->protocol == 3 ? '(' : '$', kge_lua_slice (self->state, -1), "");
  else if (push_field (self->vm, KGE_HELD_VERBATIM, LUA_TTABLE) && reply_verbatim (self))
    return TRUE;
  else if (push_field (self->vm, KGE_HELD_MAP, LUA_TTABLE))
    reply_keyed (self, TRUE, depth);
  else if (push_field (self->vm, KGE_HELD_SET, LUA_TTABLE))
    reply_keyed (self, FALSE, depth);
  else
    return FALSE;
  return TRUE;
}

static void
reply_table (const Replier *self, int depth)
{
  if (depth > MAX_REPLY_DEPTH || !lua_checkstack (self->state, 5))
    luaL_error (self->state, "reached lua stack limit");
  if (kge_reply_lua_error (self->call, self->vm, ""))
    return;
  if (reply_tagged (self, depth))
    lua_pop (self->state, 1);
  else
    reply_array (self, depth);
}

static void
reply_boolean (const Replier *self, gboolean value)
{
  if (self->script_protocol == 2 && !value)
    kge_reply_null (self->call);
  else if (self->script_protocol == 2 || self->call->protocol == 2)
    kge_reply_integer (self->call, value);
  else
    kge_reply_raw (self->call, value ? KGE_LITERAL ("#t\r\n") : KGE_LITERAL ("#f\r\n"));
}

/* Pops the value. */
static void
reply_value (const Replier *self, int depth)
{
  int type = lua_type (self->state, -1);

  /* A few small tables that share their parts can stand for a reply of any size. */
  if (G_UNLIKELY (self->call->output->length > self->most_output
                  || kge_reply_overflowed (self->call)))
    luaL_error (self->state, "not enough memory");
  if (type == LUA_TSTRING)
    kge_reply_bulk (self->call, kge_lua_slice (self->state, -1));
  else if (type == LUA_TNUMBER)
    kge_reply_integer (self->call, kge_lua_integer (lua_tonumber (self->state, -1)));
  else if (type == LUA_TTABLE)
    reply_table (self, depth + 1);
  else if (type == LUA_TBOOLEAN)
    reply_boolean (self, lua_toboolean (self->state, -1));
  else
    kge_reply_null (self->call);
  lua_pop (self->state, 1);
}

void
kge_reply_lua_value (KgeCall *call, KgeVm *vm, int script_protocol)
{
  Replier self = { call, vm, vm->state, script_protocol, call->output->length + kge_vm_limit (vm) };

  reply_value (&self, 0);
}
