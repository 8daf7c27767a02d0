/* JSON, and the dialect that fastjson writes: 1L, 1.0D, Set[…], new Date(…), x'…' and keys that are
 * not strings. Python's NaN and Infinity count as dialect too. */

#include "kg-json.h"

#include "kg-chain.h"
#include "kg-escape.h"
#include "kg-label.h"
#include "kg-scanner.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct
{
  KgScanner scanner;
  gboolean builds_tree;
  gboolean allows_dialect;
  gboolean has_dialect;
  KgNode unused; /* stands for every node when no tree is built */
} Parser;

static int
read_hex_unit (const guint8 *p, gsize length)
{
  int unit = 0;

  if (length < 6 || p[0] != '\\' || p[1] != 'u')
    return -1;
  for (int i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (p[i]))
        return -1;
      unit = unit << 4 | g_ascii_xdigit_value (p[i]);
    }
  return unit;
}

/* The length of the \u escape at @p, or of a surrogate pair of them; else 0. */
static gsize
read_unicode_escape (const guint8 *p, gsize length, gunichar *c)
{
  int unit = read_hex_unit (p, length);
  int low = unit >= 0xd800 && unit < 0xdc00 ? read_hex_unit (p + 6, length - 6) : -1;
  gboolean is_pair = low >= 0xdc00 && low < 0xe000;

  *c = is_pair ? 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff) : unit;
  return is_pair ? 12 : unit >= 0 ? 6 : 0;
}

gsize
kg_json_peek_character (const guint8 *p, gsize length, gunichar *c)
{
  gsize size = read_unicode_escape (p, length, c);
  char text[6];

  return size > 0 && *c >= 0x80 && kg_escape_visible_length (text, g_unichar_to_utf8 (*c, text)) > 0
             ? size
             : 0;
}

gsize
kg_json_read_escape (GString *out, const guint8 *p, gsize length)
{
  static const char letters[] = "bfnrt";
  const char *letter = strchr (letters, p[1]);
  gunichar c;
  gsize size = read_unicode_escape (p, length, &c);

  if (size > 0)
    g_string_append_unichar (out, c);
  else
    g_string_append_c (out, letter != NULL ? "\b\f\n\r\t"[letter - letters] : p[1]);
  return MAX (size, 2);
}

static int
skip_space (KgScanner *scanner)
{
  while (scanner->position < scanner->length && kg_json_is_space (scanner->data[scanner->position]))
    scanner->position++;
  return kg_scanner_peek (scanner);
}

static void
use_dialect (Parser *parser, gsize start)
{
  parser->has_dialect = TRUE;
  if (!parser->allows_dialect && kg_scanner_ok (&parser->scanner))
    {
      parser->scanner.position = start;
      kg_scanner_fail (&parser->scanner, _ ("Standard JSON does not allow this."));
    }
}

static void
set_unescaped (KgScanner *scanner, KgNode *node, const guint8 *p, gsize length)
{
  for (gsize i = 0; i < length;)
    if (p[i] == '\\')
      i += kg_json_read_escape (scanner->text, p + i, length - i);
    else
      g_string_append_c (scanner->text, p[i++]);
  kg_scanner_set_text (scanner, node, KG_NODE_STRING);
}

static void
read_string (Parser *parser, KgNode *node)
{
  KgScanner *scanner = &parser->scanner;
  const guint8 *start = scanner->data + scanner->position + 1;
  const guint8 *end = scanner->data + scanner->length;
  const guint8 *p = start;
  gboolean has_escapes = FALSE;

  for (; p < end && *p != '"' && *p >= 0x20; p++)
    if (*p == '\\')
      {
        if (p + 1 == end || p[1] == '\0'
            || (strchr ("\"\\/bfnrt", p[1]) == NULL && read_hex_unit (p, end - p) < 0))
          break;
        has_escapes = TRUE;
        p++;
      }

  scanner->position = p - scanner->data;
  if (p < end && *p == '\\')
    kg_scanner_fail (scanner, _ ("This is not an escape that JSON knows."));
  else if (p == end || *p != '"')
    kg_scanner_fail (scanner, _ ("A string lacks its closing quote."));
  else
    {
      scanner->position++;
      if (has_escapes && parser->builds_tree)
        set_unescaped (scanner, node, start, p - start);
      else
        kg_node_set_slice (node, KG_NODE_STRING, start, p - start);
    }
}

static void
read_digits (KgScanner *scanner)
{
  gsize start = scanner->position;

  while (scanner->position < scanner->length && g_ascii_isdigit (scanner->data[scanner->position]))
    scanner->position++;
  if (scanner->position == start)
    kg_scanner_fail (scanner, _ ("A value is expected."));
}

static void
read_number (Parser *parser)
{
  KgScanner *scanner = &parser->scanner;
  int c;

  scanner->position += kg_scanner_peek (scanner) == '-';
  if (!kg_scanner_accept (scanner, "0"))
    read_digits (scanner);
  if (kg_scanner_accept (scanner, "."))
    read_digits (scanner);
  c = kg_scanner_peek (scanner);
  if (c == 'e' || c == 'E')
    {
      scanner->position++;
      if (!kg_scanner_accept (scanner, "+"))
        kg_scanner_accept (scanner, "-");
      read_digits (scanner);
      c = kg_scanner_peek (scanner);
    }
  if (c == 'L' || c == 'D' || c == 'F' || c == 'S' || c == 'B')
    use_dialect (parser, scanner->position++);
}

static KgNodeKind
read_word (Parser *parser)
{
  KgScanner *scanner = &parser->scanner;
  gsize start = scanner->position;
  gsize length;

  if (kg_scanner_accept (scanner, "true") || kg_scanner_accept (scanner, "false"))
    return KG_NODE_BOOLEAN;
  if (kg_scanner_accept (scanner, "null"))
    return KG_NODE_NULL;

  if (kg_scanner_accept (scanner, "new Date("))
    {
      read_number (parser);
      if (!kg_scanner_accept (scanner, ")"))
        kg_scanner_fail (scanner, _ ("A closing bracket is expected."));
    }
  else if (kg_scanner_accept (scanner, "x'"))
    kg_scanner_take_until (scanner, '\'', &length);
  else if (!kg_scanner_accept (scanner, "NaN") && !kg_scanner_accept (scanner, "Infinity")
           && !kg_scanner_accept (scanner, "-Infinity"))
    {
      read_number (parser);
      return KG_NODE_NUMBER;
    }
  use_dialect (parser, start);
  return KG_NODE_SYMBOL;
}

static KgNode *read_value (Parser *parser, KgNode *parent);

static void
read_member (Parser *parser, KgNode *object)
{
  KgScanner *scanner = &parser->scanner;
  int first = skip_space (scanner);
  KgNode key = { 0 };
  KgNode *value;

  if (first == '"')
    read_string (parser, &key);
  else if (first == '}' || !parser->allows_dialect)
    kg_scanner_fail (scanner, _ ("A name in double quotes is expected."));
  else
    {
      gsize start = scanner->position;

      parser->has_dialect = TRUE;
      read_value (parser, NULL);
      kg_node_set_slice (&key, KG_NODE_SYMBOL, scanner->data + start, scanner->position - start);
    }

  if (skip_space (scanner) == ':')
    scanner->position++;
  else
    kg_scanner_fail (scanner, _ ("A colon is expected."));
  value = read_value (parser, object);
  value->name = key.text;
  value->name_length = key.text_length;
}

static void
read_container (Parser *parser, KgNode *node, char closer)
{
  KgScanner *scanner = &parser->scanner;

  if (!kg_scanner_enter (scanner))
    return;
  scanner->position++;
  for (gboolean more = skip_space (scanner) != closer; more;)
    {
      if (closer == '}')
        read_member (parser, node);
      else
        read_value (parser, node);
      more = skip_space (scanner) == ',';
      scanner->position += more;
    }
  if (kg_scanner_peek (scanner) == closer)
    scanner->position++;
  else
    kg_scanner_fail (scanner, _ ("A comma or a closing bracket is expected."));
  node->kind = closer == '}' ? KG_NODE_MAP : KG_NODE_LIST;
  kg_scanner_leave (scanner);
}

static KgNode *
read_value (Parser *parser, KgNode *parent)
{
  KgScanner *scanner = &parser->scanner;
  int first = skip_space (scanner);
  gsize start = scanner->position;
  KgNode *node =
      parser->builds_tree ? kg_scanner_add (scanner, parent, KG_NODE_NULL) : &parser->unused;

  if ((first == 'S' && kg_scanner_accept (scanner, "Set["))
      || (first == 'T' && kg_scanner_accept (scanner, "TreeSet[")))
    {
      node->type = first == 'S' ? "Set" : "TreeSet";
      scanner->position--;
      use_dialect (parser, start);
      first = '[';
    }

  if (first == '{' || first == '[')
    read_container (parser, node, first == '{' ? '}' : ']');
  else if (first == '"')
    read_string (parser, node);
  else
    {
      KgNodeKind kind = first >= '0' && first <= '9' ? (read_number (parser), KG_NODE_NUMBER)
                                                     : read_word (parser);

      kg_node_set_slice (node, kind, scanner->data + start, scanner->position - start);
    }
  node->end = scanner->position;
  node->editable = !kg_node_is_container (node);
  return node;
}

static gboolean
parse (Parser *parser,
       KgLayer *layer,
       GBytes *bytes,
       const KgDecodeOptions *options,
       GError **error)
{
  KgScanner *scanner = &parser->scanner;
  KgNode *root;
  gboolean valid;

  kg_scanner_init (scanner, bytes, options);
  kg_scanner_accept (scanner, BYTE_ORDER_MARK);
  root = read_value (parser, NULL);
  skip_space (scanner);
  valid = kg_scanner_finish (scanner, layer, parser->builds_tree ? root : NULL, error);
  kg_scanner_clear (scanner);
  return valid;
}

static gboolean
validate (GBytes *bytes, gboolean allows_dialect, GError **error)
{
  static const KgDecodeOptions options = KG_DECODE_OPTIONS_INIT;
  Parser parser = { .allows_dialect = allows_dialect };

  if (parse (&parser, NULL, bytes, &options, error))
    return TRUE;
  if (error != NULL)
    {
      gsize length;
      const char *data = g_bytes_get_data (bytes, &length);
      gsize start = parser.scanner.failed_at - MIN (parser.scanner.failed_at, 24);
      g_autofree char *place = NULL;

      while (start < parser.scanner.failed_at && (data[start] & 0xc0) == 0x80)
        start++;
      place = length > 0 ? kg_label_new (data + start, length - start, 40) : g_strdup ("");
      g_prefix_error (error, _ ("The JSON is not valid near “%s”. "), place);
    }
  return FALSE;
}

gboolean
kg_json_is_valid (GBytes *bytes)
{
  return validate (bytes, TRUE, NULL);
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  gsize i = KG_HAS_PREFIX (data, length, BYTE_ORDER_MARK) ? 3 : 0;

  while (i < length && kg_json_is_space (data[i]))
    i++;
  return i < length && data[i] != '\0' && strchr ("{[\"ST", data[i]) != NULL ? KG_SIGN_WEAK
                                                                             : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  Parser parser = { .builds_tree = layer->codec == &kg_codec_json_tree, .allows_dialect = TRUE };
  gboolean valid = parse (&parser, layer, layer->input, options, error);

  layer->variant = parser.has_dialect;
  return valid;
}

/* The application that wrote standard JSON may read nothing else. */
static gboolean
check (const KgLayer *layer, GBytes *output, GError **error)
{
  return validate (output, layer->variant, error);
}

static gboolean
edit (GString *out, const guint8 *source, const KgNode *node, const GString *text, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new (text->str, text->len);

  g_string_append_len (out, text->str, text->len);
  return (kg_json_is_valid (bytes) && !g_str_has_prefix (text->str, BYTE_ORDER_MARK))
         || kg_codec_fail (error, _ ("Enter a JSON value, such as \"text\", 19.90, true or null."));
}

const KgCodec kg_codec_json = {
  .id = "json",
  .name = N_ ("JSON"),
  .view = KG_VIEW_JSON,
  .sniff = sniff,
  .decode = decode,
  .check = check,
};

const KgCodec kg_codec_json_tree = {
  .id = "json-tree",
  .name = N_ ("JSON Tree"),
  .view = KG_VIEW_TREE,
  .decode = decode,
  .check = check,
  .edit = edit,
  .edits_source = TRUE,
};
