/* What PHP's serialize() writes. */

#include "kg-scalar.h"
#include "kg-scanner.h"

typedef struct
{
  KgScanner *scanner;
  GPtrArray *values; /* references count them from one */
} Parser;

static void
expect (KgScanner *scanner, char c)
{
  if (kg_scanner_big_endian (scanner, 1) != (guint8) c)
    kg_scanner_reject (scanner);
}

static guint64
read_count (KgScanner *scanner, char end)
{
  guint64 count = 0;

  do
    {
      int digit = g_ascii_digit_value (kg_scanner_big_endian (scanner, 1));

      if (digit < 0 || count > G_MAXUINT32)
        kg_scanner_reject (scanner);
      count = count * 10 + MAX (digit, 0);
    }
  while (kg_scanner_ok (scanner) && kg_scanner_peek (scanner) != end);
  expect (scanner, end);
  return count;
}

/* 5:"hello" and the byte that follows it. */
static void
read_counted (KgScanner *scanner, KgNode *node, KgNodeKind kind, const char *brackets)
{
  guint64 length = read_count (scanner, ':');

  expect (scanner, brackets[0]);
  kg_scanner_set_slice (scanner, node, kind, length);
  for (const char *p = brackets + 1; *p != '\0'; p++)
    expect (scanner, *p);
}

static void
read_number (KgScanner *scanner, KgNode *node, const char *allowed)
{
  gsize length;
  const char *text = (const char *) kg_scanner_take_until (scanner, ';', &length);

  if (text != NULL && (length == 0 || strspn (text, allowed) != length))
    kg_scanner_reject (scanner);
  kg_node_set_slice (node, KG_NODE_NUMBER, text, length);
}

/* A private property is stored as NUL, class, NUL, name; a protected one has a star for the class.
 */
static void
name_property (KgNode *value, const KgNode *key, gboolean in_object)
{
  const char *mark = in_object && key->text_length > 2 && key->text[0] == '\0'
                         ? memchr (key->text + 1, '\0', key->text_length - 1)
                         : NULL;

  value->name = mark != NULL ? mark + 1 : key->text;
  value->name_length = key->text + key->text_length - value->name;
}

static KgNode *read_value (Parser *parser, KgNode *parent);

static void
read_members (Parser *parser, KgNode *node)
{
  KgScanner *scanner = parser->scanner;
  guint64 count = read_count (scanner, ':');
  gboolean is_list = node->kind == KG_NODE_MAP;

  expect (scanner, '{');
  if (!kg_scanner_enter (scanner))
    return;
  for (guint64 i = 0; i < count && kg_scanner_ok (scanner); i++)
    {
      KgNode key = { .text = "" };
      gint64 index;

      if (kg_scanner_accept (scanner, "i:"))
        read_number (scanner, &key, "-0123456789");
      else if (kg_scanner_accept (scanner, "s:"))
        read_counted (scanner, &key, KG_NODE_STRING, "\"\";");
      else
        kg_scanner_fail (scanner, _ ("A key is expected."));
      is_list = is_list && kg_node_get_integer (&key, &index) && (guint64) index == i;
      name_property (read_value (parser, node), &key, node->kind == KG_NODE_OBJECT);
    }
  kg_scanner_leave (scanner);
  expect (scanner, '}');

  if (is_list)
    node->kind = KG_NODE_LIST;
  for (KgNode *child = node->first; child != NULL && is_list; child = child->next)
    kg_node_set_name (child, NULL);
}

static void
read_object (Parser *parser, KgNode *node, gboolean is_custom)
{
  KgScanner *scanner = parser->scanner;

  read_counted (scanner, node, KG_NODE_OBJECT, "\"\":");
  node->type = kg_tree_keep (scanner->tree, node->text, node->text_length);
  kg_node_set_slice (node, KG_NODE_OBJECT, NULL, 0);
  if (is_custom)
    read_counted (scanner, node, KG_NODE_STRING, "{}");
  else
    read_members (parser, node);
}

static void
read_reference (Parser *parser, KgNode *node)
{
  guint64 number = read_count (parser->scanner, ';');

  if (number >= 1 && number <= parser->values->len)
    kg_node_refer (node, parser->values->pdata[number - 1]);
  else
    kg_scanner_reject (parser->scanner);
}

static KgNode *
read_value (Parser *parser, KgNode *parent)
{
  KgScanner *scanner = parser->scanner;
  KgNode *node = kg_scanner_add (scanner, parent, KG_NODE_NULL);
  int tag = kg_scanner_big_endian (scanner, 1);

  expect (scanner, tag == 'N' ? ';' : ':');
  if (tag == 'r' || tag == 'R')
    read_reference (parser, node);
  if (tag != 'R')
    g_ptr_array_add (parser->values, node);

  node->editable = tag == 'b' || tag == 'i' || tag == 'd' || tag == 's';
  node->type = tag == 'i' ? "int" : tag == 'd' ? "float" : tag == 'E' ? "enum" : node->type;
  if (tag == 'N')
    kg_node_set_null (node);
  else if (tag == 'b')
    kg_node_set_boolean (node, read_count (scanner, ';') != 0);
  else if (tag == 'i' || tag == 'd')
    read_number (scanner, node, tag == 'i' ? "+-0123456789" : "+-0123456789.EeINFA");
  else if (tag == 's' || tag == 'E')
    read_counted (scanner, node, tag == 's' ? KG_NODE_STRING : KG_NODE_SYMBOL, "\"\";");
  else if (tag == 'a')
    {
      node->kind = KG_NODE_MAP;
      read_members (parser, node);
    }
  else if (tag == 'O' || tag == 'C')
    read_object (parser, node, tag == 'C');
  else if (tag != 'r' && tag != 'R')
    kg_scanner_reject (scanner);
  node->end = scanner->position;
  return node;
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  gboolean likely =
      length >= 4 && data[1] == ':' && data[0] != '\0' && strchr ("aOCEsidb", data[0]) != NULL;

  return likely ? KG_SIGN_WEAK : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_auto (KgScanner) scanner = { 0 };
  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  Parser parser = { &scanner, values };

  kg_scanner_init (&scanner, layer->input, options);
  return kg_scanner_finish (&scanner, layer, read_value (&parser, NULL), error);
}

static gboolean
edit (GString *out, const guint8 *source, const KgNode *node, const GString *text, GError **error)
{
  gboolean flag;
  gint64 integer;
  guint64 bits;

  g_string_append_len (out, (const char *) source + node->start, 2);
  switch (source[node->start])
    {
    case 'b':
      if (!kg_scalar_parse_boolean (text->str, &flag, error))
        return FALSE;
      g_string_append_c (out, flag ? '1' : '0');
      break;
    case 'i':
      if (!kg_scalar_parse_integer (text->str, G_MININT64, G_MAXINT64, &integer, error))
        return FALSE;
      g_string_append_printf (out, "%" G_GINT64_FORMAT, integer);
      break;
    case 'd':
      if (!kg_scalar_parse_real (text->str, 8, &bits, error))
        return FALSE;
      kg_scalar_append_real (out, kg_scalar_real_from_bits (bits, 8), FALSE);
      break;
    default:
      g_string_append_printf (out, "%" G_GSIZE_FORMAT ":\"", text->len);
      g_string_append_c (g_string_append_len (out, text->str, text->len), '"');
    }
  g_string_append_c (out, ';');
  return TRUE;
}

const KgCodec kg_codec_php = {
  .id = "php",
  .name = N_ ("PHP"),
  .view = KG_VIEW_TREE,
  .sniff = sniff,
  .decode = decode,
  .edit = edit,
};
