/* The grammar of the JDK's object serialisation. No class is loaded and no code runs: the stream
 * describes its own classes. kg-java-classes.c makes the well-known ones read naturally. */

#include "kg-java.h"

#include "kg-java-text.h"
#include "kg-label.h"
#include "kg-scalar.h"

#define FIRST_HANDLE 0x7e0000
#define MAX_ANCESTORS 64

#define HAS_WRITE_METHOD 0x01
#define IS_EXTERNALIZABLE 0x04
#define HAS_BLOCK_DATA 0x08

enum
{
  TAG_NULL = 0x70,
  TAG_REFERENCE,
  TAG_CLASS_DESCRIPTION,
  TAG_OBJECT,
  TAG_STRING,
  TAG_ARRAY,
  TAG_CLASS,
  TAG_BLOCK,
  TAG_END_BLOCK,
  TAG_RESET,
  TAG_LONG_BLOCK,
  TAG_EXCEPTION,
  TAG_LONG_STRING,
  TAG_PROXY_DESCRIPTION,
  TAG_ENUM,
};

typedef struct
{
  const char *name;
  char code;
} Field;

typedef struct _Class Class;

struct _Class
{
  const char *name;
  const char *array_name;
  const Class *super;
  GArray *fields;
  guint n_ancestors;
  guint8 flags;
  gboolean complete; /* until then it cannot be referred to, so ancestries have no cycles */
};

/* Classes and objects are numbered together, in the order in which they appear. */
typedef struct
{
  Class *class;
  KgNode *node;
} Handle;

typedef struct
{
  KgScanner *scanner;
  GArray *handles;
} Parser;

static const struct
{
  char code;
  guint size;
  const char *name;
} primitives[] = {
  { 'B', 1, "byte" }, { 'C', 2, "char" }, { 'D', 8, "double" }, { 'F', 4, "float" },
  { 'I', 4, "int" },  { 'J', 8, "long" }, { 'S', 2, "short" },  { 'Z', 1, "boolean" },
};

static void read_content (Parser *parser, KgNode *node);

static void
clear_handle (gpointer data)
{
  Handle *handle = data;

  if (handle->class != NULL)
    g_array_unref (handle->class->fields);
  g_free (handle->class);
}

static void
add_handle (Parser *parser, Class *class, KgNode *node)
{
  Handle handle = { class, node };

  g_array_append_val (parser->handles, handle);
}

static Handle
read_handle (Parser *parser)
{
  guint64 index = kg_scanner_big_endian (parser->scanner, 4) - FIRST_HANDLE;

  if (index < parser->handles->len)
    return g_array_index (parser->handles, Handle, index);
  kg_scanner_fail (parser->scanner, _ ("It refers to an object that it does not hold."));
  return (Handle){ 0 };
}

static void
read_text (KgScanner *scanner, KgNode *node, guint length_size)
{
  guint64 length = kg_scanner_big_endian (scanner, length_size);
  const guint8 *data = kg_scanner_take (scanner, length);

  if (data != NULL)
    kg_java_text_decode (scanner->text, data, length);
  kg_scanner_set_text (scanner, node, KG_NODE_STRING);
}

static const char *
read_name (KgScanner *scanner)
{
  KgNode name = { 0 };

  read_text (scanner, &name, 2);
  return name.text;
}

static KgNode *
read_child (Parser *parser, KgNode *parent)
{
  KgNode *node = kg_scanner_add (parser->scanner, parent, KG_NODE_NULL);

  read_content (parser, node);
  return node;
}

/* Reads what a class wrote by its own code, up to the mark of its end. */
static void
read_annotation (Parser *parser, KgNode *parent)
{
  KgScanner *scanner = parser->scanner;

  while (kg_scanner_ok (scanner) && kg_scanner_peek (scanner) != TAG_END_BLOCK)
    read_child (parser, parent);
  kg_scanner_take (scanner, 1);
}

/* Classes */

static Class *read_class (Parser *parser);

static void
read_fields (Parser *parser, Class *class)
{
  KgScanner *scanner = parser->scanner;
  guint count = kg_scanner_big_endian (scanner, 2);

  for (guint i = 0; i < count && kg_scanner_ok (scanner); i++)
    {
      Field field = { .code = kg_scanner_big_endian (scanner, 1) };

      field.name = read_name (scanner);
      if (field.code == 'L' || field.code == '[')
        read_child (parser, NULL);
      g_array_append_val (class->fields, field);
    }
}

static Class *
read_new_class (Parser *parser, gboolean is_proxy)
{
  KgScanner *scanner = parser->scanner;
  Class *class = g_new0 (Class, 1);

  class->fields = g_array_new (FALSE, FALSE, sizeof (Field));
  class->name = "Proxy";
  add_handle (parser, class, NULL);
  if (is_proxy)
    for (guint64 i = kg_scanner_big_endian (scanner, 4); i > 0 && kg_scanner_ok (scanner); i--)
      class->name = read_name (scanner);
  else
    {
      class->name = read_name (scanner);
      kg_scanner_take (scanner, 8); /* serialVersionUID */
      class->flags = kg_scanner_big_endian (scanner, 1);
      read_fields (parser, class);
    }
  read_annotation (parser, NULL);

  class->super = read_class (parser);
  class->n_ancestors = class->super != NULL ? class->super->n_ancestors + 1 : 0;
  if (class->n_ancestors > MAX_ANCESTORS)
    kg_scanner_fail (scanner, _ ("A class has too many ancestors."));
  class->complete = TRUE;
  return class;
}

static Class *
read_class (Parser *parser)
{
  KgScanner *scanner = parser->scanner;
  int tag = kg_scanner_big_endian (scanner, 1);
  Class *class = NULL;

  if (tag == TAG_REFERENCE)
    class = read_handle (parser).class;
  else if ((tag == TAG_CLASS_DESCRIPTION || tag == TAG_PROXY_DESCRIPTION)
           && kg_scanner_enter (scanner))
    {
      class = read_new_class (parser, tag == TAG_PROXY_DESCRIPTION);
      kg_scanner_leave (scanner);
    }
  if (tag != TAG_NULL && (class == NULL || !class->complete))
    kg_scanner_reject (scanner);
  return kg_scanner_ok (scanner) ? class : NULL;
}

/* Values */

static int
find_primitive (char code)
{
  for (guint i = 0; i < G_N_ELEMENTS (primitives); i++)
    if (primitives[i].code == code)
      return i;
  return -1;
}

void
kg_java_append_char (GString *out, guint16 unit)
{
  if (unit >= 0xd800 && unit < 0xe000)
    g_string_append_printf (out, "U+%04X", unit);
  else
    g_string_append_unichar (out, unit);
}

static KgNode *
read_typed (Parser *parser, KgNode *parent, char code)
{
  KgScanner *scanner = parser->scanner;
  int index = find_primitive (code);
  KgNode *node;
  gint64 value;

  if (index < 0)
    return read_child (parser, parent);

  node = kg_scanner_add (scanner, parent, KG_NODE_NULL);
  value = kg_scanner_signed (scanner, primitives[index].size);
  node->type = primitives[index].name;
  node->end = scanner->position;
  node->editable = code != 'C';
  if (code == 'C')
    {
      kg_java_append_char (scanner->text, value);
      kg_scanner_set_text (scanner, node, KG_NODE_STRING);
    }
  else if (code == 'Z' && kg_scanner_ok (scanner))
    kg_node_set_boolean (node, value != 0);
  else if (code == 'D' || code == 'F')
    kg_scanner_set_real (scanner, node, value, primitives[index].size);
  else
    kg_scanner_set_integer (scanner, node, value);
  return node;
}

static void
read_class_data (Parser *parser, KgNode *object, const Class *class)
{
  KgScanner *scanner = parser->scanner;
  KgNode *inherited;
  KgNode *first;

  if (class->super != NULL)
    read_class_data (parser, object, class->super);

  inherited = object->last;
  for (guint i = 0; i < class->fields->len && kg_scanner_ok (scanner); i++)
    {
      const Field *field = &g_array_index (class->fields, Field, i);

      kg_node_set_name (read_typed (parser, object, field->code), field->name);
    }
  if (class->flags & HAS_WRITE_METHOD)
    read_annotation (parser, object);

  first = inherited != NULL ? g_steal_pointer (&inherited->next) : kg_node_take_children (object);
  object->last = inherited;
  kg_java_add_class_data (scanner, object, class->name, first);
}

static void
read_object (Parser *parser, KgNode *node, const Class *class)
{
  KgScanner *scanner = parser->scanner;

  node->kind = KG_NODE_OBJECT;
  if (!(class->flags & IS_EXTERNALIZABLE))
    read_class_data (parser, node, class);
  else if (class->flags & HAS_BLOCK_DATA)
    {
      read_annotation (parser, node);
      kg_java_add_class_data (scanner, node, "", kg_node_take_children (node));
    }
  else
    kg_scanner_fail (scanner, _ ("Only the object’s own class can tell where its data ends."));
  if (kg_scanner_ok (scanner))
    kg_java_simplify (scanner, node);
}

/* "[[Ljava.lang.String;" becomes "java.lang.String[][]". */
static const char *
name_array (KgScanner *scanner, const char *name)
{
  gsize dimensions = strspn (name, "[");
  const char *element = name + dimensions;
  int primitive = find_primitive (element[0]);
  g_autoptr (GString) out = g_string_new (primitive >= 0 ? primitives[primitive].name : NULL);

  if (element[0] == 'L')
    g_string_append_len (out, element + 1, strcspn (element + 1, ";"));
  while (dimensions-- > 0)
    g_string_append (out, "[]");
  return kg_tree_keep (scanner->tree, out->str, out->len);
}

static void
read_array (Parser *parser, KgNode *node, const Class *class)
{
  KgScanner *scanner = parser->scanner;
  char code = class->name[0] == '[' ? class->name[1] : 'L';
  guint64 count = kg_scanner_big_endian (scanner, 4);

  node->kind = KG_NODE_LIST;
  if (code == 'B')
    kg_scanner_set_slice (scanner, node, KG_NODE_BYTES, count);
  for (guint64 i = 0; i < count && code != 'B' && kg_scanner_ok (scanner); i++)
    read_typed (parser, node, code);
}

static void
read_instance (Parser *parser, KgNode *node, int tag)
{
  KgScanner *scanner = parser->scanner;
  Class *class = read_class (parser);

  if (class == NULL)
    {
      kg_scanner_reject (scanner);
      return;
    }
  add_handle (parser, NULL, node);
  if (tag == TAG_ARRAY && class->array_name == NULL)
    class->array_name = name_array (scanner, class->name);
  node->type = tag == TAG_ARRAY   ? class->array_name
               : tag == TAG_CLASS ? "java.lang.Class"
                                  : class->name;

  if (tag == TAG_OBJECT)
    read_object (parser, node, class);
  else if (tag == TAG_ARRAY)
    read_array (parser, node, class);
  else if (tag == TAG_CLASS)
    kg_node_set_slice (node, KG_NODE_SYMBOL, class->name, strlen (class->name));
  else
    {
      const KgNode *constant = read_child (parser, NULL);

      kg_node_set_slice (node, KG_NODE_SYMBOL, constant->text, constant->text_length);
    }
}

static void
read_reference (Parser *parser, KgNode *node)
{
  Handle handle = read_handle (parser);

  if (handle.node != NULL)
    kg_node_refer (node, handle.node);
  else if (handle.class != NULL)
    kg_node_set_slice (node, KG_NODE_SYMBOL, handle.class->name, strlen (handle.class->name));
}

static void
read_content (Parser *parser, KgNode *node)
{
  KgScanner *scanner = parser->scanner;
  int tag = kg_scanner_big_endian (scanner, 1);

  kg_node_set_slice (node, KG_NODE_SYMBOL, "?", 1);
  if (!kg_scanner_enter (scanner))
    return;
  switch (tag)
    {
    case TAG_NULL:
      kg_node_set_null (node);
      break;
    case TAG_REFERENCE:
      read_reference (parser, node);
      break;
    case TAG_STRING:
    case TAG_LONG_STRING:
      read_text (scanner, node, tag == TAG_STRING ? 2 : 8);
      add_handle (parser, NULL, node);
      node->type = "java.lang.String";
      node->end = scanner->position;
      node->editable = TRUE;
      break;
    case TAG_BLOCK:
    case TAG_LONG_BLOCK:
      kg_scanner_set_slice (scanner, node, KG_NODE_BYTES,
                            kg_scanner_big_endian (scanner, tag == TAG_BLOCK ? 1 : 4));
      break;
    case TAG_OBJECT:
    case TAG_ARRAY:
    case TAG_CLASS:
    case TAG_ENUM:
      read_instance (parser, node, tag);
      break;
    case TAG_CLASS_DESCRIPTION:
    case TAG_PROXY_DESCRIPTION:
      node->type = "java.io.ObjectStreamClass";
      kg_tree_printf (scanner->tree, node, KG_NODE_SYMBOL, "%s",
                      read_new_class (parser, tag == TAG_PROXY_DESCRIPTION)->name);
      break;
    default:
      kg_scanner_reject (scanner);
    }
  if (!node->editable)
    node->end = scanner->position;
  kg_scanner_leave (scanner);
}

static void
read_stream (KgScanner *scanner, KgNode *node, gboolean to_end)
{
  g_autoptr (GArray) handles = g_array_new (FALSE, FALSE, sizeof (Handle));
  Parser parser = { scanner, handles };
  const guint8 *header = kg_scanner_take (scanner, 4);

  g_array_set_clear_func (handles, clear_handle);
  if (header == NULL || memcmp (header, KG_JAVA_STREAM_HEADER, 4) != 0)
    kg_scanner_reject (scanner);
  node->kind = KG_NODE_LIST;
  do
    read_child (&parser, node);
  while (to_end && kg_scanner_peek (scanner) >= 0);
}

KgNode *
kg_java_read_stream (KgScanner *scanner)
{
  KgNode *holder = kg_scanner_add (scanner, NULL, KG_NODE_LIST);

  read_stream (scanner, holder, FALSE);
  return holder->first;
}

/* The codecs */

static KgSign
sniff (const guint8 *data, gsize length)
{
  return KG_HAS_PREFIX (data, length, KG_JAVA_STREAM_HEADER) ? KG_SIGN_STRONG : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_auto (KgScanner) scanner = { 0 };
  KgNode *objects;

  kg_scanner_init (&scanner, layer->input, options);
  if (sniff (scanner.data, scanner.length) == KG_SIGN_NONE)
    return kg_codec_fail (error, _ ("It does not start with the bytes AC ED 00 05."));
  objects = kg_scanner_add (&scanner, NULL, KG_NODE_LIST);
  read_stream (&scanner, objects, TRUE);
  kg_scanner_finish_partly (&scanner, layer,
                            objects->first == objects->last ? objects->first : objects);
  return TRUE;
}

/* The fields lie in the order of their names. */
static gboolean
edit_uuid (GString *out, const char *text, GError **error)
{
  guint64 most, least;

  if (!kg_scalar_parse_uuid (text, &most, &least, error))
    return FALSE;
  kg_scalar_append_big_endian (out, least, 8);
  kg_scalar_append_big_endian (out, most, 8);
  return TRUE;
}

static gboolean
edit (GString *out, const guint8 *source, const KgNode *node, const GString *text, GError **error)
{
  guint size = node->end - node->start;
  gint64 value = 0;
  gboolean flag = FALSE;
  guint64 bits = 0;
  gboolean valid;

  if (node->kind == KG_NODE_STRING)
    {
      kg_java_text_write_record (out, text->str, text->len);
      return kg_java_text_check (text->str, text->len, error);
    }

  if (node->kind == KG_NODE_SYMBOL)
    return edit_uuid (out, text->str, error);

  if (node->kind == KG_NODE_BOOLEAN)
    valid = kg_scalar_parse_boolean (text->str, &flag, error);
  else if (kg_node_get_integer (node, &value))
    {
      gint64 max = G_MAXINT64 >> (64 - 8 * size);

      valid = kg_scalar_parse_integer (text->str, -max - 1, max, &value, error);
    }
  else
    valid = kg_scalar_parse_real (text->str, size, &bits, error);
  kg_scalar_append_big_endian (out, flag | (guint64) value | bits, size);
  return valid;
}

static KgSign
sniff_string (const guint8 *data, gsize length)
{
  return kg_java_name_peek (data, length, &length) != NULL ? KG_SIGN_STRONG : KG_SIGN_NONE;
}

static GBytes *
encode_string (const KgLayer *layer, GBytes *output, GError **error)
{
  gsize length;
  const void *text = g_bytes_get_data (output, &length);

  return kg_java_text_check (text, length, error) ? kg_java_name_encode (text, length) : NULL;
}

static gboolean
decode_string (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  layer->output =
      kg_java_name_decode (g_bytes_get_data (layer->input, NULL), g_bytes_get_size (layer->input));
  if (layer->output == NULL)
    return kg_codec_fail (error, _ ("It is not one serialised string."));
  kg_layer_require_identity (layer, _ ("The string is not encoded as Java would write it again."));
  return TRUE;
}

const KgCodec kg_codec_java = {
  .id = "java",
  .name = N_ ("Java"),
  .view = KG_VIEW_TREE,
  .sniff = sniff,
  .decode = decode,
  .edit = edit,
};

const KgCodec kg_codec_java_string = {
  .id = "java-string",
  .name = N_ ("Java String"),
  .sniff = sniff_string,
  .decode = decode_string,
  .encode = encode_string,
};
