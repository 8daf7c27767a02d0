/* What the serialised forms of well-known classes mean. An object that does not have the expected
 * form keeps its plain fields. */

#include "kg-java.h"

#include "kg-java-text.h"
#include "kg-scalar.h"

typedef enum
{
  WRITTEN, /* the objects that writeObject() wrote */
  FIELDS,  /* the fields themselves */
  INNER,   /* the elements of one field */
  HIDDEN,  /* none: this class only repeats or tunes its ancestor */
} Source;

typedef struct
{
  const char *name; /* after "java.util." */
  KgNodeKind kind;
  Source source;
  const char *field;
  guint leading;  /* objects before the elements, such as a comparator */
  guint trailing; /* nulls that mark their end */
} Collection;

#define IMMUTABLE_SET 2
#define IMMUTABLE_MAP 3

static const Collection collections[] = {
  { "ArrayDeque", KG_NODE_LIST, WRITTEN },
  { "ArrayList", KG_NODE_LIST, WRITTEN },
  { "Arrays$ArrayList", KG_NODE_LIST, INNER, "a" },
  { "CollSer", KG_NODE_LIST, WRITTEN },
  { "Collections$EmptyList", KG_NODE_LIST, FIELDS },
  { "Collections$EmptyMap", KG_NODE_MAP, FIELDS },
  { "Collections$EmptySet", KG_NODE_LIST, FIELDS },
  { "Collections$SingletonList", KG_NODE_LIST, FIELDS },
  { "Collections$SingletonMap", KG_NODE_MAP, FIELDS },
  { "Collections$SingletonSet", KG_NODE_LIST, FIELDS },
  { "Collections$SynchronizedCollection", KG_NODE_LIST, INNER, "c" },
  { "Collections$SynchronizedList", KG_NODE_LIST, HIDDEN },
  { "Collections$SynchronizedMap", KG_NODE_MAP, INNER, "m" },
  { "Collections$UnmodifiableCollection", KG_NODE_LIST, INNER, "c" },
  { "Collections$UnmodifiableList", KG_NODE_LIST, HIDDEN },
  { "Collections$UnmodifiableMap", KG_NODE_MAP, INNER, "m" },
  { "Collections$UnmodifiableSortedMap", KG_NODE_MAP, HIDDEN },
  { "Collections$UnmodifiableSortedSet", KG_NODE_LIST, HIDDEN },
  { "EnumMap", KG_NODE_MAP, WRITTEN },
  { "EnumSet$SerializationProxy", KG_NODE_LIST, INNER, "elements" },
  { "HashMap", KG_NODE_MAP, WRITTEN },
  { "HashSet", KG_NODE_LIST, WRITTEN },
  { "Hashtable", KG_NODE_MAP, WRITTEN },
  { "IdentityHashMap", KG_NODE_MAP, WRITTEN },
  { "LinkedHashMap", KG_NODE_MAP, HIDDEN },
  { "LinkedList", KG_NODE_LIST, WRITTEN },
  { "PriorityQueue", KG_NODE_LIST, WRITTEN },
  { "TreeMap", KG_NODE_MAP, WRITTEN },
  { "TreeSet", KG_NODE_LIST, WRITTEN, .leading = 1 },
  { "Vector", KG_NODE_LIST, INNER, "elementData" },
  { "concurrent.ConcurrentHashMap", KG_NODE_MAP, WRITTEN, .trailing = 2 },
  { "concurrent.ConcurrentLinkedQueue", KG_NODE_LIST, WRITTEN, .trailing = 1 },
  { "concurrent.ConcurrentSkipListMap", KG_NODE_MAP, WRITTEN, .trailing = 1 },
  { "concurrent.CopyOnWriteArrayList", KG_NODE_LIST, WRITTEN },
  { "concurrent.CopyOnWriteArraySet", KG_NODE_LIST, INNER, "al" },
  { "concurrent.LinkedBlockingQueue", KG_NODE_LIST, WRITTEN, .trailing = 1 },
};

static gboolean
is_block (const KgNode *node)
{
  return node != NULL && node->kind == KG_NODE_BYTES && node->type == NULL;
}

static const Collection *
find_collection (const char *class_name)
{
  if (!g_str_has_prefix (class_name, "java.util."))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (collections); i++)
    if (g_str_equal (class_name + strlen ("java.util."), collections[i].name))
      return &collections[i];
  return NULL;
}

static void
add_elements (KgScanner *scanner, KgNode *object, const Collection *collection, KgNode *first)
{
  g_autoptr (GPtrArray) elements = g_ptr_array_new ();
  /* Java trusts the stored order of these, which an edit could upset. */
  gboolean is_ordered =
      g_str_equal (collection->name, "TreeSet") || g_str_equal (collection->name, "PriorityQueue");
  KgNode *kept = NULL;
  guint end;

  for (KgNode *node = first; node != NULL; node = node->next)
    if (collection->source == FIELDS || (node->name == NULL && !is_block (node)))
      g_ptr_array_add (elements, node);

  end = elements->len - (kg_scanner_ok (scanner) ? MIN (collection->trailing, elements->len) : 0);
  for (guint i = end; i > collection->leading; i--)
    {
      KgNode *element = elements->pdata[i - 1];

      kg_node_set_name (element, NULL);
      element->editable &= !is_ordered;
      element->next = kept;
      kept = element;
    }
  if (object->kind == KG_NODE_MAP)
    kg_tree_append_pairs (scanner->tree, object, kept);
  else
    kg_node_append_all (object, kept);
}

static gboolean
adopt_elements (KgNode *object, const KgNode *data, const char *field)
{
  KgNode *inner = kg_node_find_child (data, field);
  gint64 count = G_MAXINT64;

  if (inner == NULL || (inner->kind != KG_NODE_LIST && inner->kind != KG_NODE_MAP))
    return FALSE;

  /* A Vector's array is longer than its contents. */
  kg_node_get_integer (kg_node_find_child (data, "elementCount"), &count);
  for (KgNode *node = kg_node_take_children (inner), *next; node != NULL && count-- > 0;
       node = next)
    {
      next = node->next;
      kg_node_append (object, node);
    }
  inner->kind = KG_NODE_REFERENCE;
  inner->target = object;
  return TRUE;
}

static gboolean
add_collection (KgScanner *scanner, KgNode *object, const Collection *collection, KgNode *first)
{
  KgNode data = { .first = first };
  gint64 tag;

  if (collection->source == HIDDEN)
    return TRUE;
  if (collection->source == INNER && !adopt_elements (object, &data, collection->field))
    return FALSE;

  object->kind = collection->kind;
  /* List.of(), Set.of() and Map.of() share one stand-in class. */
  if (g_str_equal (collection->name, "CollSer")
      && kg_node_get_integer (kg_node_find_child (&data, "tag"), &tag))
    {
      tag &= 0xff;
      object->kind = tag == IMMUTABLE_MAP ? KG_NODE_MAP : KG_NODE_LIST;
      object->type = tag == IMMUTABLE_MAP   ? "java.util.Map"
                     : tag == IMMUTABLE_SET ? "java.util.Set"
                                            : "java.util.List";
    }
  else if (g_str_has_prefix (collection->name, "EnumSet"))
    object->type = "java.util.EnumSet";
  if (collection->source != INNER)
    add_elements (scanner, object, collection, first);
  return TRUE;
}

void
kg_java_add_class_data (KgScanner *scanner, KgNode *object, const char *class_name, KgNode *first)
{
  const Collection *collection = find_collection (class_name);

  if (collection != NULL && add_collection (scanner, object, collection, first))
    return;

  if (g_str_equal (class_name, "java.util.Date") && is_block (first) && first->text_length == 8)
    {
      kg_scalar_append_milliseconds (scanner->text,
                                     kg_codec_read_big_endian ((const guint8 *) first->text, 8));
      kg_scanner_set_text (scanner, first, KG_NODE_SYMBOL);
      kg_node_set_name (first, "time");
    }
  for (KgNode *node = first; node != NULL; node = node->next)
    if (is_block (node))
      node->type = _ ("custom data");
  kg_node_append_all (object, first);
}

/* Values. Each appends the object's text to the scanner's and returns its kind, or returns
 * KG_NODE_OBJECT if the form is not the expected one. */

static KgNodeKind
spell_big_integer (KgScanner *scanner, KgNode *object)
{
  const KgNode *magnitude = kg_node_find_child (object, "magnitude");
  gint64 sign;

  if (magnitude == NULL || magnitude->shared || magnitude->kind != KG_NODE_BYTES
      || !kg_node_get_integer (kg_node_find_child (object, "signum"), &sign))
    return KG_NODE_OBJECT;
  g_string_append (scanner->text, sign < 0 ? "-" : "");
  kg_scalar_append_big_integer (scanner->text, (const guint8 *) magnitude->text,
                                magnitude->text_length, FALSE);
  return KG_NODE_NUMBER;
}

/* Strings can be referred to any number of times, so copies of them are bounded. */
#define MAX_COPIED_BYTES 1024

static KgNodeKind
spell_big_decimal (KgScanner *scanner, KgNode *object)
{
  const KgNode *digits = kg_node_find_child (object, "intVal");
  gint64 scale;

  if (digits == NULL || digits->kind != KG_NODE_NUMBER || digits->text_length > MAX_COPIED_BYTES
      || !kg_node_get_integer (kg_node_find_child (object, "scale"), &scale))
    return KG_NODE_OBJECT;
  kg_scalar_apply_scale (g_string_append_len (scanner->text, digits->text, digits->text_length),
                         (gint32) scale);
  return KG_NODE_NUMBER;
}

static KgNodeKind
spell_sql_timestamp (KgScanner *scanner, KgNode *object)
{
  const KgNode *time = kg_node_find_child (object, "time");
  gint64 nanoseconds;
  gint64 milliseconds;

  if (time == NULL || time->end - time->start < 8
      || !kg_node_get_integer (kg_node_find_child (object, "nanos"), &nanoseconds))
    return KG_NODE_OBJECT;
  milliseconds = kg_codec_read_big_endian (scanner->data + time->end - 8, 8);
  kg_scalar_append_instant (scanner->text, milliseconds / 1000, nanoseconds);
  return KG_NODE_SYMBOL;
}

static KgNodeKind
spell_time (KgScanner *scanner, KgNode *object)
{
  const KgNode *block = object->first;
  g_auto (KgScanner) data = { 0 };
  const char *name;
  guint type;

  if (block == NULL || block->kind != KG_NODE_BYTES)
    return KG_NODE_OBJECT;
  data.data = (const guint8 *) block->text;
  data.length = block->text_length;
  type = kg_scanner_big_endian (&data, 1);
  name = kg_java_time_get_name (type);
  if (name == NULL || data.length > MAX_COPIED_BYTES)
    return KG_NODE_OBJECT;
  kg_java_time_read (&data, &kg_java_time_jdk_wire, type, scanner->text);
  if (!kg_scanner_ok (&data))
    return KG_NODE_OBJECT;
  object->type = name;
  return KG_NODE_SYMBOL;
}

static KgNodeKind
spell_uuid (KgScanner *scanner, KgNode *object)
{
  const KgNode *most = kg_node_find_child (object, "mostSigBits");
  const KgNode *least = kg_node_find_child (object, "leastSigBits");
  gint64 high, low;

  if (!kg_node_get_integer (most, &high) || !kg_node_get_integer (least, &low))
    return KG_NODE_OBJECT;
  if (least->editable && most->editable && least->end - least->start == 8
      && most->start == least->end && most->end - most->start == 8)
    {
      object->editable = TRUE;
      object->start = least->start;
      object->end = most->end;
    }
  kg_scalar_append_uuid (scanner->text, high, low);
  return KG_NODE_SYMBOL;
}

static KgNodeKind
spell_locale (KgScanner *scanner, KgNode *object)
{
  static const char *const parts[] = { "language", "script", "country", "variant", "extensions" };

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      const KgNode *part = kg_node_find_child (object, parts[i]);

      if (part == NULL || part->text_length == 0)
        continue;
      if (part->text_length > MAX_COPIED_BYTES)
        return KG_NODE_OBJECT;
      g_string_append_len (g_string_append (scanner->text, i > 0 ? "_" : ""), part->text,
                           part->text_length);
    }
  return KG_NODE_SYMBOL;
}

/* A StringBuffer has the fields count and value; a StringBuilder writes the same two by itself. */
static KgNodeKind
spell_builder (KgScanner *scanner, KgNode *object)
{
  const KgNode *size = object->first;
  const KgNode *array = object->last;
  g_autoptr (GString) units = g_string_new (NULL);
  guint64 count;

  if (size == NULL || size->end - size->start < 4 || array->kind != KG_NODE_LIST)
    return KG_NODE_OBJECT;
  count = kg_codec_read_big_endian (scanner->data + size->end - 4, 4);
  for (const KgNode *unit = array->first;
       unit != NULL && unit->end - unit->start == 2 && count-- > 0; unit = unit->next)
    g_string_append_unichar (units, kg_codec_read_big_endian (scanner->data + unit->start, 2));
  kg_java_text_decode (scanner->text, units->str, units->len);
  return KG_NODE_STRING;
}

static KgNodeKind
spell_null_value (KgScanner *scanner, KgNode *object)
{
  g_string_append (scanner->text, "null");
  return KG_NODE_NULL;
}

/* The object is its only field, which stays editable. */
static KgNodeKind
unwrap (KgScanner *scanner, KgNode *object)
{
  const KgNode *field = object->first;

  if (field != NULL && field->next == NULL && field->kind < KG_NODE_REFERENCE)
    {
      object->editable = field->editable && field->kind != KG_NODE_STRING;
      object->start = field->start;
      object->end = field->end;
      kg_node_set_slice (object, field->kind, field->text, field->text_length);
    }
  return KG_NODE_OBJECT;
}

void
kg_java_simplify (KgScanner *scanner, KgNode *object)
{
  static const struct
  {
    const char *name;
    KgNodeKind (*spell) (KgScanner *scanner, KgNode *object);
  } values[] = {
    { "java.lang.Integer", unwrap },
    { "java.lang.Long", unwrap },
    { "java.lang.Boolean", unwrap },
    { "java.lang.Double", unwrap },
    { "java.lang.Float", unwrap },
    { "java.lang.Short", unwrap },
    { "java.lang.Byte", unwrap },
    { "java.lang.Character", unwrap },
    { "java.lang.StringBuffer", spell_builder },
    { "java.lang.StringBuilder", spell_builder },
    { "java.math.BigDecimal", spell_big_decimal },
    { "java.math.BigInteger", spell_big_integer },
    { "java.net.URI", unwrap },
    { "java.sql.Date", unwrap },
    { "java.sql.Time", unwrap },
    { "java.sql.Timestamp", spell_sql_timestamp },
    { "java.time.Ser", spell_time },
    { "java.util.Date", unwrap },
    { "java.util.Locale", spell_locale },
    { "java.util.UUID", spell_uuid },
    { "java.util.concurrent.atomic.AtomicInteger", unwrap },
    { "java.util.concurrent.atomic.AtomicLong", unwrap },
    { "org.springframework.cache.support.NullValue", spell_null_value },
  };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    if (g_str_equal (object->type, values[i].name))
      {
        KgNodeKind kind = values[i].spell (scanner, object);

        if (kind != KG_NODE_OBJECT)
          kg_scanner_set_text (scanner, object, kind);
        g_string_truncate (scanner->text, 0);
        return;
      }
}
