/* Protocol Buffers without a schema: field numbers and wire types. A delimited field is shown as
 * text if it is text, as a message if it parses as one, and else as bytes. */

#include "kg-scalar.h"
#include "kg-scanner.h"

#include <math.h>

#define MAX_FIELD_NUMBER ((1 << 29) - 1)
#define MAX_LIKELY_FIELD_NUMBER 1000
#define MAX_MESSAGE_DEPTH 32

typedef enum
{
  WIRE_VARINT = 0,
  WIRE_FIXED64 = 1,
  WIRE_DELIMITED = 2,
  WIRE_FIXED32 = 5,
} Wire;

/* Counts the fields of one message, without looking into them; 0 if it is none. Writers put fields
 * in order and schemas number them from one, which sets most noise apart. */
static guint
count_likely_fields (const guint8 *data, gsize length)
{
  KgScanner scanner = { .data = data, .length = length };
  guint64 previous = 1;
  guint count = 0;

  for (; scanner.position < length && kg_scanner_ok (&scanner); count++)
    {
      guint64 key = kg_scanner_varint (&scanner);
      Wire wire = key & 7;

      if (key >> 3 < previous || key >> 3 > MAX_LIKELY_FIELD_NUMBER)
        kg_scanner_reject (&scanner);
      previous = key >> 3;
      if (wire == WIRE_VARINT)
        kg_scanner_varint (&scanner);
      else if (wire == WIRE_DELIMITED)
        kg_scanner_take (&scanner, kg_scanner_varint (&scanner));
      else if (wire == WIRE_FIXED64 || wire == WIRE_FIXED32)
        kg_scanner_take (&scanner, wire == WIRE_FIXED64 ? 8 : 4);
      else
        kg_scanner_reject (&scanner);
    }
  if (!kg_scanner_ok (&scanner))
    count = 0;
  kg_scanner_clear (&scanner);
  return count;
}

static void
read_fixed (KgScanner *scanner, KgNode *node, guint size)
{
  guint64 bits = kg_scanner_little_endian (scanner, size);
  double magnitude = fabs (kg_scalar_real_from_bits (bits, size));

  /* Integers of an ordinary size make absurd floats, and the other way round. */
  if (magnitude > 1e-9 && magnitude < 1e15)
    {
      node->type = size == 4 ? "float" : "double";
      kg_scanner_set_real (scanner, node, bits, size);
    }
  else
    {
      node->type = size == 4 ? "fixed32" : "fixed64";
      kg_scanner_set_integer (scanner, node, size == 4 ? (gint32) bits : (gint64) bits);
    }
}

static void read_message (KgScanner *scanner, KgNode *message, gsize end, guint depth);

static void
read_delimited (KgScanner *scanner, KgNode *node, guint depth)
{
  guint64 length = kg_scanner_varint (scanner);
  const guint8 *data = kg_scanner_take (scanner, length);
  gboolean is_text;

  if (data == NULL)
    return;
  is_text = kg_codec_is_text (data, length);

  /* A message whose first field is a string opens with a line feed, and may be all text. */
  if ((!is_text || (length > 0 && data[0] == '\n')) && depth < MAX_MESSAGE_DEPTH
      && count_likely_fields (data, length) > 0)
    {
      scanner->position -= length;
      node->kind = KG_NODE_MAP;
      node->type = "message";
      read_message (scanner, node, scanner->position + length, depth + 1);
      return;
    }
  node->type = is_text ? "string" : "bytes";
  kg_node_set_slice (node, is_text ? KG_NODE_STRING : KG_NODE_BYTES, data, length);
}

static void
read_message (KgScanner *scanner, KgNode *message, gsize end, guint depth)
{
  while (scanner->position < end && kg_scanner_ok (scanner))
    {
      KgNode *node = kg_scanner_add (scanner, message, KG_NODE_NULL);
      guint64 key = kg_scanner_varint (scanner);
      Wire wire = key & 7;

      if (key >> 3 == 0 || key >> 3 > MAX_FIELD_NUMBER)
        kg_scanner_reject (scanner);
      kg_scanner_set_integer (scanner, node, key >> 3);
      kg_node_set_name (node, node->text);

      if (wire == WIRE_VARINT)
        {
          node->type = "varint";
          kg_scanner_set_integer (scanner, node, kg_scanner_varint (scanner));
        }
      else if (wire == WIRE_DELIMITED)
        read_delimited (scanner, node, depth);
      else if (wire == WIRE_FIXED64 || wire == WIRE_FIXED32)
        read_fixed (scanner, node, wire == WIRE_FIXED64 ? 8 : 4);
      else
        kg_scanner_reject (scanner);
      node->end = scanner->position;
    }
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  /* Nearly every message uses one of the first few numbers. */
  gboolean likely =
      length >= 4 && data[0] >> 3 <= 3
      && count_likely_fields (data, length) >= ((data[0] & 7) == WIRE_DELIMITED ? 1 : 2);

  return likely ? KG_SIGN_WEAK : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_auto (KgScanner) scanner = { 0 };
  KgNode *root;

  kg_scanner_init (&scanner, layer->input, options);
  root = kg_scanner_add (&scanner, NULL, KG_NODE_MAP);
  root->type = "message";
  read_message (&scanner, root, scanner.length, 0);
  layer->read_only = g_strdup (_ ("Without its schema, the types of the fields are guesses."));
  return kg_scanner_finish (&scanner, layer, root, error);
}

const KgCodec kg_codec_protobuf = {
  .id = "protobuf",
  .name = N_ ("Protobuf"),
  .view = KG_VIEW_TREE,
  .sniff = sniff,
  .decode = decode,
};
