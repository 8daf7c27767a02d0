/* Kryo 5 as Redisson sets it up: classes by name, and no references. The JDK's own types follow
 * fixed layouts and are read in full. An application's class is only its field values, with no
 * names, types or lengths, so reading stops there and says so. */

#include "kg-java-text.h"
#include "kg-java.h"
#include "kg-kryo-wire.h"
#include "kg-label.h"
#include "kg-scalar.h"

#define CLASS_NULL 0
#define CLASS_BY_NAME 1
#define FIRST_REGISTERED 2
#define MAX_FOUND_STRINGS 1000

typedef struct
{
  KgScanner *scanner;
  GPtrArray *names;
} Parser;

typedef struct
{
  const char *name;
  void (*read) (Parser *parser, KgNode *node);
  gboolean writes_null; /* its own encoding can say null, so no flag precedes it */
} Class;

static void read_any (Parser *parser, KgNode *parent);
static void read_as (Parser *parser, KgNode *parent, const char *class_name, gboolean may_be_null);
static const char *read_class (Parser *parser);

/* Numbers and strings */

static void
read_string (Parser *parser, KgNode *node)
{
  if (kg_kryo_append_string (parser->scanner, parser->scanner->text))
    kg_scanner_set_text (parser->scanner, node, KG_NODE_STRING);
  else
    kg_node_set_null (node);
}

static void
read_integer (Parser *parser, KgNode *node)
{
  kg_scanner_set_integer (parser->scanner, node, kg_kryo_read_zigzag (parser->scanner));
}

static void
read_fixed (Parser *parser, KgNode *node)
{
  KgScanner *scanner = parser->scanner;
  const char *name = strrchr (node->type, '.') + 1;

  if (g_str_equal (name, "Boolean") || g_str_equal (name, "AtomicBoolean"))
    kg_node_set_boolean (node, kg_scanner_big_endian (scanner, 1) != 0);
  else if (g_str_equal (name, "Byte"))
    kg_scanner_set_integer (scanner, node, kg_scanner_signed (scanner, 1));
  else if (g_str_equal (name, "Short"))
    kg_scanner_set_integer (scanner, node, (gint16) kg_scanner_little_endian (scanner, 2));
  else if (g_str_equal (name, "AtomicInteger"))
    kg_scanner_set_integer (scanner, node, (gint32) kg_scanner_little_endian (scanner, 4));
  else if (g_str_equal (name, "AtomicLong"))
    kg_scanner_set_integer (scanner, node, kg_scanner_little_endian (scanner, 8));
  else if (g_str_equal (name, "Character"))
    {
      kg_java_append_char (scanner->text, kg_scanner_little_endian (scanner, 2));
      kg_scanner_set_text (scanner, node, KG_NODE_STRING);
    }
  else
    {
      guint size = g_str_equal (name, "Float") ? 4 : 8;

      kg_scanner_set_real (scanner, node, kg_scanner_little_endian (scanner, size), size);
    }
}

/* Lengths are one more than they say, since zero is null. */
static gboolean
take_length (KgNode *node, guint64 *length)
{
  if (*length == 0)
    kg_node_set_null (node);
  return (*length)-- > 0;
}

static void
read_big_number (Parser *parser, KgNode *node)
{
  KgScanner *scanner = parser->scanner;
  guint64 length = kg_kryo_read_unsigned (scanner);
  const guint8 *digits;

  if (!take_length (node, &length))
    return;
  digits = kg_scanner_take (scanner, length);
  kg_scalar_append_big_integer (scanner->text, digits, digits != NULL ? length : 0, TRUE);
  if (g_str_has_suffix (node->type, "Decimal"))
    kg_scalar_apply_scale (scanner->text, (gint32) kg_kryo_read_zigzag (scanner));
  kg_scanner_set_text (scanner, node, KG_NODE_NUMBER);
}

static void
read_date (Parser *parser, KgNode *node)
{
  kg_scalar_append_milliseconds (parser->scanner->text, kg_kryo_read_unsigned (parser->scanner));
  kg_scanner_set_text (parser->scanner, node, KG_NODE_SYMBOL);
}

static void
read_uuid (Parser *parser, KgNode *node)
{
  guint64 high = kg_scanner_little_endian (parser->scanner, 8);

  kg_scalar_append_uuid (parser->scanner->text, high,
                         kg_scanner_little_endian (parser->scanner, 8));
  kg_scanner_set_text (parser->scanner, node, KG_NODE_SYMBOL);
}

static void
read_locale (Parser *parser, KgNode *node)
{
  GString *text = parser->scanner->text;

  for (int i = 0; i < 3; i++)
    kg_kryo_append_string (parser->scanner, g_string_append (text, i > 0 ? "_" : ""));
  while (text->len > 0 && text->str[text->len - 1] == '_')
    g_string_truncate (text, text->len - 1);
  kg_scanner_set_text (parser->scanner, node, KG_NODE_SYMBOL);
}

static gint32
read_time_int (KgScanner *scanner)
{
  return (gint32) kg_kryo_read_unsigned (scanner);
}

static gint64
read_time_seconds (KgScanner *scanner, gboolean of_instant)
{
  return of_instant ? kg_kryo_read_unsigned (scanner) : kg_scanner_little_endian (scanner, 8);
}

static void
append_zone (KgScanner *scanner, GString *out)
{
  kg_kryo_append_string (scanner, out);
}

static void
read_time (Parser *parser, KgNode *node)
{
  static const KgJavaTimeWire wire = { read_time_int, read_time_seconds, append_zone, FALSE };

  kg_java_time_read (parser->scanner, &wire, kg_java_time_find (node->type), parser->scanner->text);
  kg_scanner_set_text (parser->scanner, node, KG_NODE_SYMBOL);
}

static void
read_null_value (Parser *parser, KgNode *node)
{
  kg_node_set_null (node);
}

/* Collections */

static void
skip_comparator (Parser *parser, KgNode *node)
{
  if (strstr (node->type, "Tree") != NULL || strstr (node->type, "SkipList") != NULL
      || strstr (node->type, "PriorityQueue") != NULL)
    read_any (parser, NULL);
}

static void
read_collection (Parser *parser, KgNode *node)
{
  KgScanner *scanner = parser->scanner;
  gboolean of_one_class;
  guint64 count = kg_kryo_read_flagged (scanner, &of_one_class);
  const char *class_name = NULL;
  gboolean has_null = FALSE;

  if (!take_length (node, &count))
    return;
  node->kind = KG_NODE_LIST;
  skip_comparator (parser, node);
  if (of_one_class)
    {
      class_name = read_class (parser);
      has_null = class_name != NULL && strstr (node->type, "Immutable") == NULL
                 && kg_scanner_big_endian (scanner, 1) != 0;
    }
  for (guint64 i = 0; i < count && kg_scanner_ok (scanner); i++)
    if (of_one_class)
      read_as (parser, node, class_name, has_null);
    else
      read_any (parser, node);
}

static void
read_entries (Parser *parser, KgNode *node, guint64 count)
{
  gboolean is_map = strstr (node->type, "Map") != NULL || strstr (node->type, "Hashtable") != NULL
                    || strstr (node->type, "Properties") != NULL;

  node->kind = is_map ? KG_NODE_MAP : KG_NODE_LIST;
  for (guint64 i = 0; i < count && kg_scanner_ok (parser->scanner); i++)
    {
      read_any (parser, node);
      if (is_map && kg_scanner_ok (parser->scanner))
        read_any (parser, node);
    }
  if (is_map)
    kg_tree_append_pairs (parser->scanner->tree, node, kg_node_take_children (node));
}

static void
read_map (Parser *parser, KgNode *node)
{
  guint64 count = kg_kryo_read_unsigned (parser->scanner);

  if (!take_length (node, &count))
    return;
  skip_comparator (parser, node);
  read_entries (parser, node, count);
}

static void
read_empty_or_singleton (Parser *parser, KgNode *node)
{
  read_entries (parser, node, strstr (node->type, "Singleton") != NULL);
}

static void
read_bytes (Parser *parser, KgNode *node)
{
  guint64 length = kg_kryo_read_unsigned (parser->scanner);

  node->type = "byte[]";
  if (take_length (node, &length))
    kg_scanner_set_slice (parser->scanner, node, KG_NODE_BYTES, length);
}

static void
read_array (Parser *parser, KgNode *node)
{
  static const char *const arrays[][3] = {
    { "[I", "int[]", "java.lang.Integer" },
    { "[J", "long[]", "java.lang.Long" },
    { "[S", "short[]", "java.lang.Short" },
    { "[F", "float[]", "java.lang.Float" },
    { "[D", "double[]", "java.lang.Double" },
    { "[Z", "boolean[]", "java.lang.Boolean" },
    { "[C", "char[]", "java.lang.Character" },
    { "[Ljava.lang.String;", "String[]", "java.lang.String" },
    { "[Ljava.lang.Integer;", "Integer[]", "java.lang.Integer" },
    { "[Ljava.lang.Long;", "Long[]", "java.lang.Long" },
    { "[Ljava.lang.Object;", "Object[]", NULL },
  };
  guint64 count = kg_kryo_read_unsigned (parser->scanner);
  guint row = 0;

  while (row + 1 < G_N_ELEMENTS (arrays) && !g_str_equal (arrays[row][0], node->type))
    row++;
  node->type = arrays[row][1];
  if (!take_length (node, &count))
    return;
  node->kind = KG_NODE_LIST;
  for (guint64 i = 0; i < count && kg_scanner_ok (parser->scanner); i++)
    if (arrays[row][2] != NULL)
      read_as (parser, node, arrays[row][2], arrays[row][0][1] == 'L');
    else
      read_any (parser, node);
}

/* Classes that do not describe themselves */

static void
read_unknown (Parser *parser, KgNode *node)
{
  KgScanner *scanner = parser->scanner;
  const guint8 *rest = scanner->data + scanner->position;
  gsize length = scanner->length - scanner->position;
  g_autofree char *name = kg_label_new (node->type, strlen (node->type), 120);
  g_autofree char *reason =
      g_strdup_printf (_ ("Kryo stores no names or types for the fields of %s."), name);
  KgNode *found = kg_tree_add (scanner->tree, NULL, KG_NODE_LIST);
  KgNode *unread = kg_tree_add (scanner->tree, NULL, KG_NODE_BYTES);

  for (gsize i = 0, size;
       i < MIN (length, 64 * 1024) && kg_node_count_children (found) < MAX_FOUND_STRINGS;
       i += MAX (size, 1))
    if ((size = kg_kryo_find_string (rest + i, length - i, scanner->text)) > 0
        && !g_str_has_prefix (scanner->text->str, "java."))
      kg_scanner_set_text (scanner, kg_tree_add (scanner->tree, found, KG_NODE_STRING),
                           KG_NODE_STRING);

  node->kind = KG_NODE_OBJECT;
  kg_node_set_name (found, _ ("text found"));
  if (found->first != NULL)
    kg_node_append (node, found);
  kg_node_set_name (unread, _ ("unread bytes"));
  kg_node_set_slice (unread, KG_NODE_BYTES, rest, length);
  kg_node_append (node, unread);

  kg_scanner_fail (scanner, reason);
}

/* Dispatch */

static const Class classes[] = {
  /* The first nine are registered, in this order. */
  { "java.lang.Integer", read_integer },
  { "java.lang.String", read_string, TRUE },
  { "java.lang.Float", read_fixed },
  { "java.lang.Boolean", read_fixed },
  { "java.lang.Byte", read_fixed },
  { "java.lang.Character", read_fixed },
  { "java.lang.Short", read_fixed },
  { "java.lang.Long", read_integer },
  { "java.lang.Double", read_fixed },
  { "java.lang.StringBuffer", read_string, TRUE },
  { "java.lang.StringBuilder", read_string, TRUE },
  { "java.math.BigDecimal", read_big_number, TRUE },
  { "java.math.BigInteger", read_big_number, TRUE },
  { "java.net.URI", read_string },
  { "java.sql.Date", read_date },
  { "java.sql.Time", read_date },
  { "java.sql.Timestamp", read_date },
  { "java.util.ArrayDeque", read_collection, TRUE },
  { "java.util.ArrayList", read_collection, TRUE },
  { "java.util.Arrays$ArrayList", read_collection, TRUE },
  { "java.util.Collections$EmptyList", read_empty_or_singleton },
  { "java.util.Collections$EmptyMap", read_empty_or_singleton },
  { "java.util.Collections$EmptySet", read_empty_or_singleton },
  { "java.util.Collections$SingletonList", read_empty_or_singleton },
  { "java.util.Collections$SingletonMap", read_empty_or_singleton },
  { "java.util.Collections$SingletonSet", read_empty_or_singleton },
  { "java.util.Date", read_date },
  { "java.util.HashMap", read_map, TRUE },
  { "java.util.HashSet", read_collection, TRUE },
  { "java.util.Hashtable", read_map, TRUE },
  { "java.util.ImmutableCollections$List12", read_collection, TRUE },
  { "java.util.ImmutableCollections$ListN", read_collection, TRUE },
  { "java.util.ImmutableCollections$Map1", read_map, TRUE },
  { "java.util.ImmutableCollections$MapN", read_map, TRUE },
  { "java.util.ImmutableCollections$Set12", read_collection, TRUE },
  { "java.util.ImmutableCollections$SetN", read_collection, TRUE },
  { "java.util.LinkedHashMap", read_map, TRUE },
  { "java.util.LinkedHashSet", read_collection, TRUE },
  { "java.util.LinkedList", read_collection, TRUE },
  { "java.util.Locale", read_locale },
  { "java.util.PriorityQueue", read_collection, TRUE },
  { "java.util.Properties", read_map, TRUE },
  { "java.util.TreeMap", read_map, TRUE },
  { "java.util.TreeSet", read_collection, TRUE },
  { "java.util.UUID", read_uuid },
  { "java.util.Vector", read_collection, TRUE },
  { "java.util.concurrent.ConcurrentHashMap", read_map, TRUE },
  { "java.util.concurrent.CopyOnWriteArrayList", read_collection, TRUE },
  { "java.util.concurrent.CopyOnWriteArraySet", read_collection, TRUE },
  { "java.util.concurrent.atomic.AtomicBoolean", read_fixed },
  { "java.util.concurrent.atomic.AtomicInteger", read_fixed },
  { "java.util.concurrent.atomic.AtomicLong", read_fixed },
  { "[B", read_bytes, TRUE },
  { "[C", read_array, TRUE },
  { "[D", read_array, TRUE },
  { "[F", read_array, TRUE },
  { "[I", read_array, TRUE },
  { "[J", read_array, TRUE },
  { "[S", read_array, TRUE },
  { "[Z", read_array, TRUE },
  { "[Ljava.lang.Integer;", read_array, TRUE },
  { "[Ljava.lang.Long;", read_array, TRUE },
  { "[Ljava.lang.Object;", read_array, TRUE },
  { "[Ljava.lang.String;", read_array, TRUE },
  { "org.redisson.spring.cache.NullValue", read_null_value },
  { "org.springframework.cache.support.NullValue", read_null_value },
};

#define N_REGISTERED 9

static const Class *
find_class (const char *name)
{
  static const Class time = { NULL, read_time };
  static const Class unknown = { NULL, read_unknown, TRUE };

  for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
    if (g_str_equal (name, classes[i].name))
      return &classes[i];
  return kg_java_time_find (name) != 0 ? &time : &unknown;
}

static const char *
read_class (Parser *parser)
{
  KgScanner *scanner = parser->scanner;
  guint64 id = kg_kryo_read_unsigned (scanner);
  KgNode name = { 0 };

  if (id == CLASS_NULL)
    return NULL;
  if (id != CLASS_BY_NAME && id < FIRST_REGISTERED + N_REGISTERED)
    return classes[id - FIRST_REGISTERED].name;
  if (id != CLASS_BY_NAME)
    {
      kg_scanner_fail (scanner,
                       _ ("A class is given by a number that only the application knows."));
      return NULL;
    }

  id = kg_kryo_read_unsigned (scanner);
  if (id == parser->names->len)
    {
      read_string (parser, &name);
      if (name.text_length < 2 || name.text_length > 1024
          || !kg_codec_is_text (name.text, name.text_length))
        kg_scanner_reject (scanner);
      g_ptr_array_add (parser->names, (gpointer) name.text);
    }
  if (id >= parser->names->len)
    kg_scanner_reject (scanner);
  return kg_scanner_ok (scanner) ? parser->names->pdata[id] : NULL;
}

static void
read_as (Parser *parser, KgNode *parent, const char *class_name, gboolean may_be_null)
{
  KgScanner *scanner = parser->scanner;
  const Class *class = class_name != NULL ? find_class (class_name) : NULL;
  KgNode *node;

  /* Redisson hands some classes to the JDK's serialisation. */
  if (class != NULL && class->read == read_unknown
      && KG_HAS_PREFIX (scanner->data + scanner->position, scanner->length - scanner->position,
                        KG_JAVA_STREAM_HEADER))
    {
      node = kg_java_read_stream (scanner);
      if (parent != NULL)
        kg_node_append (parent, node);
      return;
    }

  node = kg_scanner_add (scanner, parent, KG_NODE_NULL);
  if (!kg_scanner_enter (scanner))
    {
      kg_scanner_set_text (scanner, node, KG_NODE_SYMBOL);
      return;
    }
  if (class == NULL
      || (may_be_null && !class->writes_null && kg_scanner_big_endian (scanner, 1) == 0))
    kg_node_set_null (node);
  else
    {
      node->type = class_name;
      class->read (parser, node);
    }
  node->end = scanner->position;
  kg_scanner_leave (scanner);
}

static void
read_any (Parser *parser, KgNode *parent)
{
  read_as (parser, parent, read_class (parser), FALSE);
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  return length >= 2 && data[0] >= CLASS_BY_NAME && data[0] < FIRST_REGISTERED + N_REGISTERED
                 && data[0] != KG_KRYO_CLASS_STRING
             ? KG_SIGN_WEAK
             : KG_SIGN_NONE;
}

static gboolean
is_editable (const KgNode *root, GPtrArray *names)
{
  /* The root's own type may come from an embedded JDK stream, which is not in Kryo's spelling. */
  const char *name = names->len > 0 ? names->pdata[0] : root->type;
  const Class *class = name != NULL ? find_class (name) : NULL;

  return class != NULL && (class->read == read_integer || class->read == read_uuid);
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_auto (KgScanner) scanner = { 0 };
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  Parser parser = { &scanner, names };
  KgNode *holder;
  const char *type;

  kg_scanner_init (&scanner, layer->input, options);
  holder = kg_scanner_add (&scanner, NULL, KG_NODE_LIST);
  read_any (&parser, holder);

  /* The name of a class is evidence enough to show what was read. */
  type = names->len > 0 ? holder->first->type : NULL;
  if (type != NULL && strpbrk (type, ".[") != NULL && kg_codec_is_text (type, strlen (type)))
    kg_scanner_finish_partly (&scanner, layer, holder->first);
  else if (!kg_scanner_finish (&scanner, layer, holder->first, error))
    return FALSE;

  holder->first->editable = is_editable (holder->first, names);
  if (layer->read_only == NULL && !holder->first->editable)
    layer->read_only =
        g_strdup (_ ("Of Kryo’s values, only a lone string, Integer, Long or UUID can be edited."));
  return TRUE;
}

static gboolean
edit (GString *out, const guint8 *source, const KgNode *node, const GString *text, GError **error)
{
  gint64 max = g_str_equal (node->type, "java.lang.Long") ? G_MAXINT64 : G_MAXINT32;
  guint64 high, low;
  gint64 value;

  if (node->kind == KG_NODE_NUMBER)
    {
      if (!kg_scalar_parse_integer (text->str, -max - 1, max, &value, error))
        return FALSE;
      kg_kryo_write_zigzag (out, value);
      return TRUE;
    }
  if (!kg_scalar_parse_uuid (text->str, &high, &low, error))
    return FALSE;
  kg_scalar_append_big_endian (out, GUINT64_SWAP_LE_BE (high), 8);
  kg_scalar_append_big_endian (out, GUINT64_SWAP_LE_BE (low), 8);
  return TRUE;
}

const KgCodec kg_codec_kryo = {
  .id = "kryo",
  .name = N_ ("Kryo"),
  .view = KG_VIEW_TREE,
  .sniff = sniff,
  .decode = decode,
  .edit = edit,
};
