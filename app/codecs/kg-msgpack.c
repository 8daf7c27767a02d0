/* MessagePack. An edit replaces one value and keeps its wire type; only a value that no longer fits
 * moves to the next wider type of its family. */

#include "kg-scalar.h"
#include "kg-scanner.h"

enum
{
  FIXMAP = 0x80,
  FIXARRAY = 0x90,
  FIXSTR = 0xa0,
  NIL = 0xc0,
  BOOLEAN_FALSE = 0xc2,
  BOOLEAN_TRUE = 0xc3,
  BIN8 = 0xc4,
  EXT8 = 0xc7,
  FLOAT32 = 0xca,
  FLOAT64 = 0xcb,
  UINT8 = 0xcc,
  INT8 = 0xd0,
  FIXEXT1 = 0xd4,
  STR8 = 0xd9,
  ARRAY16 = 0xdc,
  MAP16 = 0xde,
  NEGATIVE_FIXINT = 0xe0,
};

#define EXTENSION_TIMESTAMP (-1)

/* From NIL on. */
static const char *const wire_types[] = {
  "nil",      NULL,    "bool",    "bool",    "bin8",    "bin16",   "bin32",   "ext8",
  "ext16",    "ext32", "float32", "float64", "uint8",   "uint16",  "uint32",  "uint64",
  "int8",     "int16", "int32",   "int64",   "fixext1", "fixext2", "fixext4", "fixext8",
  "fixext16", "str8",  "str16",   "str32",   "array16", "array32", "map16",   "map32",
};

static KgNode *read_value (KgScanner *scanner, KgNode *parent);

static void
read_container (KgScanner *scanner, KgNode *node, KgNodeKind kind, guint64 count)
{
  if (!kg_scanner_enter (scanner))
    return;
  node->kind = kind;
  for (guint64 i = 0; i < count * (kind == KG_NODE_MAP ? 2 : 1) && kg_scanner_ok (scanner); i++)
    read_value (scanner, node);
  if (kind == KG_NODE_MAP)
    kg_tree_append_pairs (scanner->tree, node, kg_node_take_children (node));
  kg_scanner_leave (scanner);
}

static void
read_extension (KgScanner *scanner, KgNode *node, guint64 length)
{
  int type = kg_scanner_signed (scanner, 1);
  char name[16];

  if (type == EXTENSION_TIMESTAMP && (length == 4 || length == 8 || length == 12))
    {
      guint32 nanoseconds = length == 12 ? kg_scanner_big_endian (scanner, 4) : 0;
      guint64 seconds = kg_scanner_big_endian (scanner, MIN (length, 8));

      if (length == 8)
        {
          nanoseconds = seconds >> 34;
          seconds = seconds << 30 >> 30;
        }
      kg_scalar_append_instant (scanner->text, (gint64) seconds, nanoseconds);
      kg_scanner_set_text (scanner, node, KG_NODE_SYMBOL);
      node->type = "timestamp";
      return;
    }
  g_snprintf (name, sizeof name, "ext %d", type);
  node->type = kg_tree_keep (scanner->tree, name, strlen (name));
  kg_scanner_set_slice (scanner, node, KG_NODE_BYTES, length);
}

/* Returns whether the value can be edited. */
static gboolean
read_tagged (KgScanner *scanner, KgNode *node, guint tag)
{
  if (tag == NIL)
    kg_node_set_null (node);
  else if (tag < BOOLEAN_FALSE)
    kg_scanner_reject (scanner);
  else if (tag < BIN8)
    kg_node_set_boolean (node, tag == BOOLEAN_TRUE);
  else if (tag < EXT8)
    kg_scanner_set_slice (scanner, node, KG_NODE_BYTES,
                          kg_scanner_big_endian (scanner, 1 << (tag - BIN8)));
  else if (tag < FLOAT32)
    read_extension (scanner, node, kg_scanner_big_endian (scanner, 1 << (tag - EXT8)));
  else if (tag < UINT8)
    kg_scanner_set_real (scanner, node, kg_scanner_big_endian (scanner, 4 << (tag - FLOAT32)),
                         4 << (tag - FLOAT32));
  else if (tag < INT8)
    {
      g_string_printf (scanner->text, "%" G_GUINT64_FORMAT,
                       kg_scanner_big_endian (scanner, 1 << (tag - UINT8)));
      kg_scanner_set_text (scanner, node, KG_NODE_NUMBER);
    }
  else if (tag < FIXEXT1)
    kg_scanner_set_integer (scanner, node, kg_scanner_signed (scanner, 1 << (tag - INT8)));
  else if (tag < STR8)
    read_extension (scanner, node, 1 << (tag - FIXEXT1));
  else if (tag < ARRAY16)
    kg_scanner_set_slice (scanner, node, KG_NODE_STRING,
                          kg_scanner_big_endian (scanner, 1 << (tag - STR8)));
  else
    read_container (scanner, node, tag < MAP16 ? KG_NODE_LIST : KG_NODE_MAP,
                    kg_scanner_big_endian (scanner, 2 << (tag & 1)));

  return (tag >= BOOLEAN_FALSE && tag < EXT8) || (tag >= FLOAT32 && tag < FIXEXT1)
         || (tag >= STR8 && tag < ARRAY16);
}

static KgNode *
read_value (KgScanner *scanner, KgNode *parent)
{
  KgNode *node = kg_scanner_add (scanner, parent, KG_NODE_NULL);
  guint tag = kg_scanner_big_endian (scanner, 1);

  node->editable = tag < FIXMAP || tag >= FIXSTR;
  if (tag < FIXMAP || tag >= NEGATIVE_FIXINT)
    {
      node->type = "fixint";
      kg_scanner_set_integer (scanner, node, tag < FIXMAP ? (int) tag : (int) tag - 256);
    }
  else if (tag < FIXSTR)
    {
      node->type = tag < FIXARRAY ? "fixmap" : "fixarray";
      read_container (scanner, node, tag < FIXARRAY ? KG_NODE_MAP : KG_NODE_LIST, tag & 15);
    }
  else if (tag < NIL)
    {
      node->type = "fixstr";
      kg_scanner_set_slice (scanner, node, KG_NODE_STRING, tag & 31);
    }
  else
    {
      node->type = wire_types[tag - NIL];
      node->editable = read_tagged (scanner, node, tag);
    }
  node->end = scanner->position;
  return node;
}

/* Almost any single byte is a valid value, so only containers and strings are detected. */
static KgSign
sniff (const guint8 *data, gsize length)
{
  gboolean opens =
      length >= 3
      && ((data[0] > FIXMAP && data[0] < NIL) || (data[0] >= STR8 && data[0] < NEGATIVE_FIXINT));

  return opens ? KG_SIGN_WEAK : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_auto (KgScanner) scanner = { 0 };
  KgNode *root;

  kg_scanner_init (&scanner, layer->input, options);
  root = read_value (&scanner, NULL);
  if (layer->guessed && root->kind == KG_NODE_STRING
      && !kg_codec_is_text (root->text, root->text_length))
    kg_scanner_reject (&scanner);
  return kg_scanner_finish (&scanner, layer, root, error);
}

/* Writes @value under the tag of @family whose width is the least from 2^@step bytes to hold it. */
static void
append_unsigned (GString *out, guint family, guint step, guint64 value)
{
  while (step < 3 && value >> (8 << step) != 0)
    step++;
  g_string_append_c (out, family + step);
  kg_scalar_append_big_endian (out, value, 1 << step);
}

static gboolean
edit_integer (GString *out, guint tag, const char *text, GError **error)
{
  gboolean is_fixed = tag < FIXMAP || tag >= NEGATIVE_FIXINT;
  gboolean is_signed = tag >= INT8 && tag < FIXEXT1;
  guint step = is_fixed ? 0 : tag & 3;
  guint64 magnitude;
  gint64 value;

  if (!is_signed
      && g_ascii_string_to_unsigned (text, 10, is_fixed ? FIXMAP : 0, G_MAXUINT64, &magnitude,
                                     NULL))
    append_unsigned (out, UINT8, step, magnitude);
  else if (!kg_scalar_parse_integer (text, G_MININT64, G_MAXINT64, &value, error))
    return FALSE;
  else if (is_fixed && value >= -32 && value < FIXMAP)
    g_string_append_c (out, (char) value);
  else
    {
      while (step < 3 && (value < 0 ? ~value : value) >> ((8 << step) - 1) != 0)
        step++;
      g_string_append_c (out, INT8 + step);
      kg_scalar_append_big_endian (out, value, 1 << step);
    }
  return TRUE;
}

static gboolean
edit (GString *out, const guint8 *source, const KgNode *node, const GString *text, GError **error)
{
  guint tag = source[node->start];
  gboolean flag;
  guint64 bits;

  if (node->kind == KG_NODE_BOOLEAN)
    {
      if (!kg_scalar_parse_boolean (text->str, &flag, error))
        return FALSE;
      g_string_append_c (out, flag ? BOOLEAN_TRUE : BOOLEAN_FALSE);
    }
  else if (tag == FLOAT32 || tag == FLOAT64)
    {
      if (!kg_scalar_parse_real (text->str, 4 << (tag - FLOAT32), &bits, error))
        return FALSE;
      kg_scalar_append_big_endian (g_string_append_c (out, tag), bits, 4 << (tag - FLOAT32));
    }
  else if (node->kind == KG_NODE_NUMBER)
    return edit_integer (out, tag, text->str, error);
  else
    {
      if (node->kind == KG_NODE_BYTES)
        append_unsigned (out, BIN8, tag - BIN8, text->len);
      else if (tag < NIL && text->len < 32)
        g_string_append_c (out, FIXSTR + text->len);
      else
        append_unsigned (out, STR8, tag < NIL ? 0 : tag - STR8, text->len);
      g_string_append_len (out, text->str, text->len);
    }
  return TRUE;
}

const KgCodec kg_codec_msgpack = {
  .id = "msgpack",
  .name = N_ ("MessagePack"),
  .view = KG_VIEW_TREE,
  .sniff = sniff,
  .decode = decode,
  .edit = edit,
};
