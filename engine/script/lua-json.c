/* The cjson library as scripts know it: its settings and its encoder. */

#include "script/lua-json.h"

#include "base/number.h"
#include "script/vm-text.h"

#include <math.h>

typedef struct
{
  lua_State *state;
  KgeVm *vm;
  const KgeJsonSettings *settings;
} Encoder;

static void encode_value (Encoder *self, int depth);

static inline void
put (Encoder *self, KgeSlice text)
{
  kge_buffer_append (&self->vm->text, text);
}

static void
refuse (Encoder *self, int index, const char *reason)
{
  luaL_error (self->state, "Cannot serialise %s: %s", luaL_typename (self->state, index), reason);
}

static void
encode_escape (Encoder *self, guint8 byte)
{
  static const char plain[] = "\"\\/\b\f\n\r\t";
  const char *found = memchr (plain, byte, sizeof plain - 1);
  char escape[] = { '\\', 'u', '0', '0', '0' + byte / 16, "0123456789abcdef"[byte % 16] };

  if (found != NULL)
    escape[1] = "\"\\/bfnrt"[found - plain];
  put (self, KGE_SLICE (escape, found != NULL ? 2 : 6));
}

static void
encode_string (Encoder *self, int index)
{
  KgeSlice string = kge_lua_slice (self->state, index);
  gsize start = 0;

  put (self, KGE_LITERAL ("\""));
  for (gsize i = 0; i < string.length; i++)
    {
      guint8 byte = string.data[i];

      if (G_UNLIKELY (byte < 0x20 || byte == '"' || byte == '\\' || byte == '/' || byte == 0x7F))
        {
          put (self, KGE_SLICE (string.data + start, i - start));
          encode_escape (self, byte);
          start = i + 1;
        }
    }
  put (self, KGE_SLICE (string.data + start, string.length - start));
  put (self, KGE_LITERAL ("\""));
}

static void
encode_number (Encoder *self, int index)
{
  double number = lua_tonumber (self->state, index);
  int precision = self->settings->precision;
  char format[] = { '%', '.', '0' + precision / 10, '0' + precision % 10, 'g', '\0' };
  char room[G_ASCII_DTOSTR_BUF_SIZE];

  if (!isfinite (number) && self->settings->encode_invalid == 0)
    refuse (self, index, "must not be NaN or Inf");
  if (!isfinite (number) && self->settings->encode_invalid == 2)
    put (self, KGE_LITERAL ("null"));
  else if (precision == 14 && fabs (number) < 1e14 && number == floor (number)
           && (number != 0 || !signbit (number)))
    put (self, kge_format_integer (room, (gint64) number));
  else
    put (self, kge_slice_of (g_ascii_formatd (room, sizeof room, format, number)));
}

/* Puts @bracket in place of the comma that follows every member. */
static void
close_members (Encoder *self, char bracket)
{
  kge_vm_check_buffers (self->vm, self->state);
  self->vm->text.length -= self->vm->text.data[self->vm->text.length - 1] == ',';
  put (self, KGE_SLICE (&bracket, 1));
}

static void
encode_array (Encoder *self, int depth, gint64 length)
{
  put (self, KGE_LITERAL ("["));
  for (gint64 i = 1; i <= length; i++)
    {
      lua_rawgeti (self->state, -1, i);
      encode_value (self, depth);
      put (self, KGE_LITERAL (","));
    }
  close_members (self, ']');
}

static void
encode_object (Encoder *self, int depth)
{
  gsize first_mark = self->vm->marks.length;

  put (self, KGE_LITERAL ("{"));
  for (lua_pushnil (self->state); lua_next (self->state, -2) != 0;)
    {
      kge_vm_mark_pair (self->vm);
      if (lua_type (self->state, -2) == LUA_TSTRING)
        encode_string (self, -2);
      else if (lua_type (self->state, -2) == LUA_TNUMBER)
        {
          put (self, KGE_LITERAL ("\""));
          encode_number (self, -2);
          put (self, KGE_LITERAL ("\""));
        }
      else
        refuse (self, -2, "table key must be a number or string");
      put (self, KGE_LITERAL (":"));
      encode_value (self, depth);
      put (self, KGE_LITERAL (","));
    }
  kge_vm_sort_pairs (self->vm, self->state, first_mark);
  close_members (self, '}');
}

static void
encode_table (Encoder *self, int depth)
{
  const KgeJsonSettings *settings = self->settings;
  gint64 length;
  gsize count;

  if (depth > MIN (settings->encode_max_depth, KGE_JSON_MAX_DEPTH)
      || !lua_checkstack (self->state, 3))
    luaL_error (self->state, "Cannot serialise, excessive nesting (%d)", depth);
  length = kge_lua_highest_index (self->state, &count);
  if (settings->sparse_ratio > 0 && length > (gint64) count * settings->sparse_ratio
      && length > settings->sparse_safe)
    {
      if (!settings->sparse_convert)
        refuse (self, -1, "excessively sparse array");
      length = 0;
    }
  if (length > 0)
    encode_array (self, depth, length);
  else
    encode_object (self, depth);
}

/* Pops the value. */
static void
encode_value (Encoder *self, int depth)
{
  int type = lua_type (self->state, -1);

  kge_vm_check_buffers (self->vm, self->state);
  if (type == LUA_TSTRING)
    encode_string (self, -1);
  else if (type == LUA_TNUMBER)
    encode_number (self, -1);
  else if (type == LUA_TTABLE)
    encode_table (self, depth + 1);
  else if (type == LUA_TBOOLEAN)
    put (self, lua_toboolean (self->state, -1) ? KGE_LITERAL ("true") : KGE_LITERAL ("false"));
  else if (type == LUA_TNIL || type == LUA_TLIGHTUSERDATA)
    put (self, KGE_LITERAL ("null"));
  else
    refuse (self, -1, "type not supported");
  lua_pop (self->state, 1);
}

static int
encode (lua_State *state)
{
  Encoder self = { state, kge_vm_begin_text (state), kge_json_settings (state) };

  luaL_argcheck (state, lua_gettop (state) == 1, 1, "expected 1 argument");
  encode_value (&self, 0);
  return kge_vm_push_text (self.vm, state);
}

static KgeJsonSettings *
take_arguments (lua_State *state, int count)
{
  luaL_argcheck (state, lua_gettop (state) <= count, count + 1, "found too many arguments");
  lua_settop (state, count);
  return kge_json_settings (state);
}

/* These two change @setting if the argument is given, and push its value. */
static int
number_setting (lua_State *state, int index, int *setting, int least, int most)
{
  double value = luaL_optnumber (state, index, *setting);

  if (!(value >= least && value <= most))
    luaL_argerror (state, index,
                   lua_pushfstring (state, "expected integer between %d and %d", least, most));
  lua_pushinteger (state, *setting = value);
  return 1;
}

static int
switch_setting (lua_State *state, int index, int *setting, const char *third_choice)
{
  const char *const choices[] = { "off", "on", third_choice, NULL };

  if (lua_isboolean (state, index))
    *setting = lua_toboolean (state, index);
  else if (!lua_isnil (state, index))
    *setting = luaL_checkoption (state, index, NULL, choices);
  if (*setting == 2)
    lua_pushstring (state, third_choice);
  else
    lua_pushboolean (state, *setting);
  return 1;
}

static int
encode_sparse_array (lua_State *state)
{
  KgeJsonSettings *settings = take_arguments (state, 3);

  switch_setting (state, 1, &settings->sparse_convert, NULL);
  number_setting (state, 2, &settings->sparse_ratio, 0, G_MAXINT);
  number_setting (state, 3, &settings->sparse_safe, 0, G_MAXINT);
  return 3;
}

static int
encode_max_depth (lua_State *state)
{
  return number_setting (state, 1, &take_arguments (state, 1)->encode_max_depth, 1, G_MAXINT);
}

static int
decode_max_depth (lua_State *state)
{
  return number_setting (state, 1, &take_arguments (state, 1)->decode_max_depth, 1, G_MAXINT);
}

static int
encode_number_precision (lua_State *state)
{
  return number_setting (state, 1, &take_arguments (state, 1)->precision, 1, 14);
}

static int
encode_keep_buffer (lua_State *state)
{
  return switch_setting (state, 1, &take_arguments (state, 1)->keep_buffer, NULL);
}

static int
encode_invalid_numbers (lua_State *state)
{
  return switch_setting (state, 1, &take_arguments (state, 1)->encode_invalid, "null");
}

static int
decode_invalid_numbers (lua_State *state)
{
  return switch_setting (state, 1, &take_arguments (state, 1)->decode_invalid, NULL);
}

int
kge_lua_open_json (lua_State *state)
{
  static const luaL_Reg functions[] = {
    { "encode", encode },
    { "decode", kge_json_decode },
    { "encode_sparse_array", encode_sparse_array },
    { "encode_max_depth", encode_max_depth },
    { "decode_max_depth", decode_max_depth },
    { "encode_number_precision", encode_number_precision },
    { "encode_keep_buffer", encode_keep_buffer },
    { "encode_invalid_numbers", encode_invalid_numbers },
    { "decode_invalid_numbers", decode_invalid_numbers },
    { "new", kge_lua_open_json },
    { NULL },
  };

  lua_newtable (state);
  *(KgeJsonSettings *) lua_newuserdata (state, sizeof (KgeJsonSettings)) = (KgeJsonSettings){
    .sparse_ratio = 2,
    .sparse_safe = 10,
    .encode_max_depth = 1000,
    .decode_max_depth = 1000,
    .precision = 14,
    .keep_buffer = TRUE,
    .decode_invalid = TRUE,
  };
  luaL_setfuncs (state, functions, 1);
  lua_pushlightuserdata (state, NULL);
  lua_setfield (state, -2, "null");
  lua_pushliteral (state, "cjson");
  lua_setfield (state, -2, "_NAME");
  lua_pushliteral (state, "2.1.0");
  lua_setfield (state, -2, "_VERSION");
  return 1;
}
