/* The cmsgpack library. As in Redis it knows neither binary nor extension types, so a script that
 * would fail there fails here. */

#include "script/lua-bytes.h"
#include "script/vm-text.h"

#include <math.h>

/* A deeper table is packed as nil, which also ends a cycle. */
#define MAX_PACK_DEPTH 16
#define MAX_UNPACK_DEPTH 2000

enum
{
  SHORT_MAP = 0x80,
  SHORT_ARRAY = 0x90,
  SHORT_STRING = 0xA0,
  NIL = 0xC0,
  BOOLEAN = 0xC2, /* Each from here on is followed by its next value or its wider forms. */
  REAL = 0xCA,
  UNSIGNED = 0xCC,
  SIGNED = 0xD0,
  STRING = 0xD9,
  ARRAY = 0xDC,
  MAP = 0xDE,
  SHORT_NEGATIVE = 0xE0,
};

static void pack_value (KgeVm *vm, lua_State *state, int depth);

static void
put (KgeVm *vm, guint8 tag, guint64 number, gsize size)
{
  kge_bytes_append (&vm->text, tag, 1, TRUE);
  kge_bytes_append (&vm->text, number, size, TRUE);
}

/* @tag stands for a number of @size bytes, and each next tag for twice as many. */
static void
put_narrowest (KgeVm *vm, guint8 tag, gsize size, guint64 number, guint64 magnitude)
{
  for (; size < 8 && magnitude >> (size * 8) != 0; size *= 2)
    tag++;
  put (vm, tag, number, size);
}

static void
pack_number (KgeVm *vm, double number)
{
  gint64 integer = kge_lua_integer (number);
  gsize size = (float) number == number ? 4 : 8;

  if ((double) integer != number)
    put (vm, REAL + size / 8, kge_bits_of_real (number, size), size);
  else if (integer >= -32 && integer < 128)
    put (vm, integer, 0, 0);
  else if (integer > 0)
    put_narrowest (vm, UNSIGNED, 1, integer, integer);
  else
    put_narrowest (vm, SIGNED, 1, integer, ~(guint64) integer << 1);
}

static void
pack_length (KgeVm *vm, guint8 short_tag, guint8 tag, gsize length)
{
  if (length < (tag == STRING ? 32 : 16))
    put (vm, short_tag | length, 0, 0);
  else
    put_narrowest (vm, tag, tag == STRING ? 1 : 2, length, length);
}

static void
pack_map (KgeVm *vm, lua_State *state, int depth)
{
  gsize first_mark = vm->marks.length;
  gsize count = 0;

  for (lua_pushnil (state); lua_next (state, -2) != 0; lua_pop (state, 1))
    count++;
  pack_length (vm, SHORT_MAP, MAP, count);
  for (lua_pushnil (state); lua_next (state, -2) != 0;)
    {
      kge_vm_mark_pair (vm);
      lua_pushvalue (state, -2);
      pack_value (vm, state, depth);
      pack_value (vm, state, depth);
    }
  kge_vm_sort_pairs (vm, state, first_mark);
}

static void
pack_table (KgeVm *vm, lua_State *state, int depth)
{
  gint64 highest;
  gsize count;

  luaL_checkstack (state, 4, "too many values");
  highest = kge_lua_highest_index (state, &count);
  if (highest != (gint64) count)
    {
      pack_map (vm, state, depth);
      return;
    }
  pack_length (vm, SHORT_ARRAY, ARRAY, count);
  for (gsize i = 1; i <= count; i++)
    {
      lua_rawgeti (state, -1, i);
      pack_value (vm, state, depth);
    }
}

/* Pops the value. */
static void
pack_value (KgeVm *vm, lua_State *state, int depth)
{
  int type = lua_type (state, -1);

  kge_vm_check_buffers (vm, state);
  if (type == LUA_TSTRING)
    {
      pack_length (vm, SHORT_STRING, STRING, lua_objlen (state, -1));
      kge_buffer_append (&vm->text, kge_lua_slice (state, -1));
    }
  else if (type == LUA_TNUMBER)
    pack_number (vm, lua_tonumber (state, -1));
  else if (type == LUA_TTABLE && depth < MAX_PACK_DEPTH)
    pack_table (vm, state, depth + 1);
  else
    put (vm, type == LUA_TBOOLEAN ? BOOLEAN + lua_toboolean (state, -1) : NIL, 0, 0);
  lua_pop (state, 1);
}

static int
pack (lua_State *state)
{
  KgeVm *vm = kge_vm_begin_text (state);
  int count = lua_gettop (state);

  luaL_argcheck (state, count > 0, 0, "MessagePack pack needs input.");
  for (int i = 1; i <= count; i++)
    {
      lua_pushvalue (state, i);
      pack_value (vm, state, 0);
    }
  return kge_vm_push_text (vm, state);
}

static void unpack_value (lua_State *state, KgeSlice *input, int depth);

static void
need (lua_State *state, const KgeSlice *input, gsize size)
{
  if (G_UNLIKELY (size > input->length))
    luaL_error (state, "Missing bytes in input.");
}

static const char *
take (lua_State *state, KgeSlice *input, gsize size)
{
  need (state, input, size);
  input->data += size;
  input->length -= size;
  return input->data - size;
}

static guint64
take_number (lua_State *state, KgeSlice *input, gsize size)
{
  return kge_bytes_read (take (state, input, size), size, TRUE);
}

static void
unpack_string (lua_State *state, KgeSlice *input, gsize length)
{
  lua_pushlstring (state, take (state, input, length), length);
}

static void
unpack_table (lua_State *state, KgeSlice *input, int depth, gboolean is_map, gsize count)
{
  int reserved = MIN (count, 1024);

  need (state, input, count);
  if (depth > MAX_UNPACK_DEPTH || !lua_checkstack (state, 3))
    luaL_error (state, "Too many nested values in input.");
  lua_createtable (state, is_map ? 0 : reserved, is_map ? reserved : 0);
  for (gsize i = 1; i <= count; i++)
    {
      unpack_value (state, input, depth + 1);
      if (is_map)
        {
          unpack_value (state, input, depth + 1);
          lua_rawset (state, -3);
        }
      else
        lua_rawseti (state, -2, i);
    }
}

static void
unpack_number (lua_State *state, KgeSlice *input, guint tag)
{
  gsize size = tag < UNSIGNED ? 4 << (tag - REAL) : 1 << (tag - UNSIGNED) % 4;
  guint64 bits = take_number (state, input, size);

  if (tag < UNSIGNED)
    lua_pushnumber (state, kge_bits_to_real (bits, size));
  else if (tag < SIGNED)
    lua_pushnumber (state, bits);
  else
    lua_pushnumber (state, kge_bits_to_signed (bits, size));
}

static void
unpack_value (lua_State *state, KgeSlice *input, int depth)
{
  guint tag = take_number (state, input, 1);

  if (tag < SHORT_MAP || tag >= SHORT_NEGATIVE)
    lua_pushnumber (state, kge_bits_to_signed (tag, 1));
  else if (tag < SHORT_STRING)
    unpack_table (state, input, depth, tag < SHORT_ARRAY, tag % 16);
  else if (tag < NIL)
    unpack_string (state, input, tag - SHORT_STRING);
  else if (tag == NIL)
    lua_pushnil (state);
  else if (tag == BOOLEAN || tag == BOOLEAN + 1)
    lua_pushboolean (state, tag - BOOLEAN);
  else if (tag >= REAL && tag < SIGNED + 4)
    unpack_number (state, input, tag);
  else if (tag >= ARRAY)
    unpack_table (state, input, depth, tag >= MAP, take_number (state, input, 2 << tag % 2));
  else if (tag >= STRING)
    unpack_string (state, input, take_number (state, input, 1 << (tag - STRING)));
  else
    luaL_error (state, "Bad data format in input.");
}

/* Returns the next offset (-1 at the end) and up to @limit values; or, if both arguments are 0, all
 * values and no offset. */
static int
unpack_some (lua_State *state, int limit, int offset)
{
  KgeSlice input = kge_lua_check_slice (state, 1);
  gsize length = input.length;
  gboolean all = limit == 0 && offset == 0;

  if (offset < 0 || limit < 0)
    return luaL_error (state, "Invalid request to unpack with offset of %d and limit of %d.",
                       offset, limit);
  if ((gsize) offset > length)
    return luaL_error (state, "Start offset %d greater than input length %d.", offset,
                       (int) length);
  lua_settop (state, 1);
  take (state, &input, offset);
  for (; input.length > 0 && (all || limit > 0); limit--)
    {
      luaL_checkstack (state, 2,
                       "too many return values at once; use unpack_one or unpack_limit instead.");
      unpack_value (state, &input, 1);
    }
  if (all)
    return lua_gettop (state) - 1;
  lua_pushnumber (state, input.length > 0 ? (double) (length - input.length) : -1);
  lua_replace (state, 1);
  return lua_gettop (state);
}

static int
unpack (lua_State *state)
{
  return unpack_some (state, 0, 0);
}

static int
unpack_one (lua_State *state)
{
  return unpack_some (state, 1, luaL_optint (state, 2, 0));
}

static int
unpack_limit (lua_State *state)
{
  return unpack_some (state, luaL_checkint (state, 2), luaL_optint (state, 3, 0));
}

int
kge_lua_open_msgpack (lua_State *state)
{
  static const luaL_Reg functions[] = {
    { "pack", pack },
    { "unpack", unpack },
    { "unpack_one", unpack_one },
    { "unpack_limit", unpack_limit },
    { NULL },
  };

  luaL_newlib (state, functions);
  lua_pushliteral (state, "cmsgpack");
  lua_setfield (state, -2, "_NAME");
  return 1;
}
