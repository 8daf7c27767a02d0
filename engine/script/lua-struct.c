/* The struct library. `l`, `L` and `T` take 8 bytes on every system, which keeps data portable and
 * is what Redisson expects of a server whose INFO does not name Windows. */

#include "script/lua-bytes.h"
#include "script/vm-text.h"

#define MAX_INTEGER_SIZE 32
#define DEFAULT_ALIGNMENT 8

typedef struct
{
  lua_State *state;
  const char *at;
  gboolean big_endian;
  gsize alignment;
} Format;

typedef struct
{
  char code;
  gsize size;    /* 0 for `s` and `c0`, whose data decides. */
  gsize padding; /* Before it. */
} Item;

static gsize
read_size (Format *format, gsize otherwise)
{
  gsize size = 0;

  if (!g_ascii_isdigit (*format->at))
    return otherwise;
  while (g_ascii_isdigit (*format->at))
    if ((size = size * 10 + (*format->at++ - '0')) > G_MAXINT)
      luaL_error (format->state, "integral size overflow");
  return size;
}

static void
read_control (Format *format, char code)
{
  if (code == '<' || code == '>')
    format->big_endian = code == '>';
  else if (code == '!')
    {
      gsize alignment = format->alignment = read_size (format, DEFAULT_ALIGNMENT);

      if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        luaL_error (format->state, "alignment %d is not a power of 2", (int) alignment);
    }
  else if (code != ' ')
    luaL_argerror (format->state, 1,
                   lua_pushfstring (format->state, "invalid format option '%c'", code));
}

/* Reads the item that will stand at @offset. Returns FALSE at the end of the format. */
static gboolean
next_item (Format *format, gsize offset, Item *item)
{
  static const char codes[] = "bBxchHiIflLTds";
  static const guint8 sizes[] = { 1, 1, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 8, 0 };
  const char *found;

  while ((found = strchr (codes, item->code = *format->at++)) == NULL)
    read_control (format, item->code);
  if (item->code == '\0')
    return FALSE;
  item->size = sizes[found - codes];
  if (item->code == 'c' || g_ascii_tolower (item->code) == 'i')
    item->size = read_size (format, item->size);
  if (item->code != 'c' && item->size > MAX_INTEGER_SIZE)
    luaL_error (format->state, "integral size %d is larger than limit of %d", (int) item->size,
                MAX_INTEGER_SIZE);
  item->padding = 0;
  if (item->code != 'c' && item->size > 0)
    item->padding = -offset & (MIN (item->size, format->alignment) - 1);
  return TRUE;
}

static Format
open_format (lua_State *state)
{
  return (Format){ state, luaL_checkstring (state, 1), G_BYTE_ORDER == G_BIG_ENDIAN, 1 };
}

static guint64
integer_bits (double number)
{
  return number >= 0x1p63 && number < 0x1p64 ? (guint64) number
                                             : (guint64) kge_lua_integer (number);
}

static void
pack_string (lua_State *state, int index, const Item *item, KgeBuffer *output)
{
  KgeSlice string = kge_lua_check_slice (state, index);

  luaL_argcheck (state, string.length >= item->size, index + 1, "string too short");
  if (item->size > 0)
    string.length = item->size;
  string.length += item->code == 's';
  kge_buffer_append (output, string);
}

static int
pack (lua_State *state)
{
  KgeVm *vm = kge_vm_begin_text (state);
  Format format = open_format (state);
  Item item;

  for (int index = 2; next_item (&format, vm->text.length, &item); index += item.code != 'x')
    {
      guint64 bits = 0;

      kge_bytes_append (&vm->text, 0, item.padding, FALSE);
      if (item.code == 'c' || item.code == 's')
        {
          pack_string (state, index, &item, &vm->text);
          continue;
        }
      if (item.code == 'f' || item.code == 'd')
        bits = kge_bits_of_real (luaL_checknumber (state, index), item.size);
      else if (item.code != 'x')
        bits = integer_bits (luaL_checknumber (state, index));
      kge_bytes_append (&vm->text, bits, item.size, format.big_endian);
    }
  return kge_vm_push_text (vm, state);
}

static double
read_number (const Format *format, const Item *item, const char *from)
{
  guint64 bits = kge_bytes_read (from, item->size, format->big_endian);

  if (item->code == 'f' || item->code == 'd')
    return kge_bits_to_real (bits, item->size);
  if (g_ascii_islower (item->code) && item->size > 0)
    return kge_bits_to_signed (bits, item->size);
  return bits;
}

/* Pushes the item at the start of @rest, above the three arguments. Returns the bytes it took. */
static gsize
unpack_item (const Format *format, const Item *item, KgeSlice rest)
{
  lua_State *state = format->state;
  gsize size = item->size;

  if (item->code == 'c' && size == 0)
    {
      if (lua_gettop (state) == 3 || !lua_isnumber (state, -1))
        luaL_error (state, "format 'c0' needs a previous size");
      size = kge_lua_integer (lua_tonumber (state, -1));
      lua_pop (state, 1);
    }
  luaL_argcheck (state, size <= rest.length, 2, "data string too short");
  if (item->code == 's' && (size = strlen (rest.data)) == rest.length)
    luaL_error (state, "unfinished string in data");

  if (item->code == 'c' || item->code == 's')
    lua_pushlstring (state, rest.data, size);
  else if (item->code != 'x')
    lua_pushnumber (state, read_number (format, item, rest.data));
  return size + (item->code == 's');
}

static int
unpack (lua_State *state)
{
  Format format = open_format (state);
  KgeSlice data = kge_lua_check_slice (state, 2);
  guint64 offset = kge_lua_integer (luaL_optnumber (state, 3, 1));
  Item item;

  luaL_argcheck (state, offset-- > 0, 3, "offset must be 1 or greater");
  lua_settop (state, 3);
  while (next_item (&format, offset, &item))
    {
      luaL_argcheck (state, offset <= data.length && item.padding <= data.length - offset, 2,
                     "data string too short");
      luaL_checkstack (state, 2, "too many results");
      offset += item.padding;
      offset += unpack_item (&format, &item, KGE_SLICE (data.data + offset, data.length - offset));
    }
  lua_pushnumber (state, offset + 1);
  return lua_gettop (state) - 3;
}

static int
measure (lua_State *state)
{
  Format format = open_format (state);
  gsize size = 0;
  Item item;

  for (; next_item (&format, size, &item); size += item.padding + item.size)
    {
      luaL_argcheck (state, item.code != 's', 1, "option 's' has no fixed size");
      luaL_argcheck (state, item.code != 'c' || item.size > 0, 1, "option 'c0' has no fixed size");
    }
  lua_pushnumber (state, size);
  return 1;
}

int
kge_lua_open_struct (lua_State *state)
{
  static const luaL_Reg functions[] = {
    { "pack", pack },
    { "unpack", unpack },
    { "size", measure },
    { NULL },
  };

  luaL_newlib (state, functions);
  return 1;
}
