/* Python's pickle, protocols 0 to 5. A pickle is a program for a stack machine. This one runs on
 * nodes instead of objects, so a call is only written down and nothing is imported or run. */

#include "kg-scalar.h"
#include "kg-scanner.h"

#define MAX_COPIED_BYTES 1024

enum
{
  PROTO = 0x80,
  NEWOBJ,
  EXT1,
  EXT2,
  EXT4,
  TUPLE1,
  TUPLE2,
  TUPLE3,
  NEWTRUE,
  NEWFALSE,
  LONG1,
  LONG4,
  SHORT_BINUNICODE,
  BINUNICODE8,
  BINBYTES8,
  EMPTY_SET,
  ADDITEMS,
  FROZENSET,
  NEWOBJ_EX,
  STACK_GLOBAL,
  MEMOIZE,
  FRAME,
  BYTEARRAY8,
};

typedef struct
{
  KgScanner *scanner;
  GPtrArray *stack;
  GArray *marks; /* heights of the stack */
  GHashTable *memo;
} Machine;

static KgNode *
push (Machine *machine, KgNodeKind kind, const char *type)
{
  KgNode *node = kg_scanner_add (machine->scanner, NULL, kind);

  node->type = type;
  g_ptr_array_add (machine->stack, node);
  return node;
}

static guint
get_floor (Machine *machine)
{
  return machine->marks->len > 0 ? g_array_index (machine->marks, guint, machine->marks->len - 1)
                                 : 0;
}

static KgNode *
peek (Machine *machine)
{
  if (machine->stack->len > get_floor (machine))
    return machine->stack->pdata[machine->stack->len - 1];
  kg_scanner_reject (machine->scanner);
  return push (machine, KG_NODE_NULL, NULL);
}

static KgNode *
pop (Machine *machine)
{
  KgNode *node = peek (machine);

  g_ptr_array_set_size (machine->stack, machine->stack->len - 1);
  return node;
}

/* Pops @count nodes, and returns the lowest with the others linked after it. */
static KgNode *
pop_some (Machine *machine, guint count)
{
  KgNode *first = NULL;

  while (count-- > 0)
    {
      KgNode *node = pop (machine);

      node->next = first;
      first = node;
    }
  return first;
}

static KgNode *
pop_to_mark (Machine *machine)
{
  KgNode *first = pop_some (machine, machine->stack->len - get_floor (machine));

  if (machine->marks->len == 0)
    kg_scanner_reject (machine->scanner);
  else
    g_array_set_size (machine->marks, machine->marks->len - 1);
  return first;
}

/* Adds to the container on top. Real picklers fill it there, and never through a reference. */
static void
fill (Machine *machine, KgNode *first, gboolean as_pairs)
{
  KgNode *container = peek (machine);

  if (!kg_node_is_container (container))
    kg_scanner_reject (machine->scanner);
  else if (as_pairs)
    kg_tree_append_pairs (machine->scanner->tree, container, first);
  else
    kg_node_append_all (container, first);
}

static void
build (Machine *machine, KgNodeKind kind, const char *type, KgNode *first)
{
  push (machine, kind, type);
  fill (machine, first, kind == KG_NODE_MAP);
}

/* Leaves */

static KgNode *
push_line (Machine *machine, KgNodeKind kind)
{
  KgNode *node = push (machine, kind, NULL);
  gsize length;
  const guint8 *line = kg_scanner_take_until (machine->scanner, '\n', &length);

  kg_node_set_slice (node, kind, line, length);
  return node;
}

static void
push_decimal (Machine *machine, int opcode)
{
  KgNode *node = push_line (machine, KG_NODE_NUMBER);

  if (opcode == 'I' && node->text_length == 2 && node->text[0] == '0')
    kg_node_set_boolean (node, node->text[1] == '1');
  else if (node->text_length == 0
           || strspn (node->text, "0123456789+-.eLinfa") != node->text_length)
    kg_scanner_reject (machine->scanner);
  else if (opcode == 'L' && node->text[node->text_length - 1] == 'L')
    node->text_length--;
}

/* Protocol 0 writes text as Latin-1 with \uXXXX, and Python 2's str as a quoted literal. */
static void
push_escaped (Machine *machine, gboolean is_quoted)
{
  KgNode *node = push_line (machine, KG_NODE_STRING);
  GString *out = machine->scanner->text;
  gsize end = node->text_length - (is_quoted && node->text_length > 0);

  for (gsize i = is_quoted; i < end; i++)
    {
      gunichar c = (guint8) node->text[i];
      char letter = c == '\\' && i + 1 < end ? node->text[i + 1] : '\0';
      gsize digits = is_quoted       ? (letter == 'x' ? 2 : 0)
                     : letter == 'u' ? 4
                     : letter == 'U' ? 8
                                     : 0;

      if (digits > 0 && i + 1 + digits < end)
        for (c = 0, i++; digits > 0; digits--)
          c = c << 4 | (g_ascii_xdigit_value (node->text[++i]) & 15);
      else if (is_quoted && letter != '\0')
        {
          c = letter == 'n' ? '\n' : letter == 'r' ? '\r' : letter == 't' ? '\t' : (guint8) letter;
          i++;
        }
      if (is_quoted)
        g_string_append_c (out, (char) c);
      else
        g_string_append_unichar (out, c <= 0x10ffff ? c : 0xfffd);
    }
  kg_scanner_set_text (machine->scanner, node, KG_NODE_STRING);
}

static void
push_counted (Machine *machine, KgNodeKind kind, guint size)
{
  KgScanner *scanner = machine->scanner;
  KgNode *node = push (machine, kind, kind == KG_NODE_BYTES ? "bytes" : NULL);

  kg_scanner_set_slice (scanner, node, kind, kg_scanner_little_endian (scanner, size));
  if (kind == KG_NODE_NUMBER)
    {
      g_autofree guint8 *digits = g_malloc (node->text_length);

      for (gsize i = 0; i < node->text_length; i++)
        digits[i] = node->text[node->text_length - 1 - i];
      kg_scalar_append_big_integer (scanner->text, digits, node->text_length, TRUE);
      kg_scanner_set_text (scanner, node, kind);
    }
}

static gboolean
run_literal (Machine *machine, int opcode)
{
  KgScanner *scanner = machine->scanner;

  if (opcode == 'N')
    kg_node_set_slice (push (machine, KG_NODE_NULL, NULL), KG_NODE_NULL, "None", 4);
  else if (opcode == NEWTRUE || opcode == NEWFALSE)
    kg_node_set_boolean (push (machine, KG_NODE_NULL, NULL), opcode == NEWTRUE);
  else if (opcode == 'I' || opcode == 'L' || opcode == 'F')
    push_decimal (machine, opcode);
  else if (opcode == 'J' || opcode == 'K' || opcode == 'M')
    kg_scanner_set_integer (scanner, push (machine, KG_NODE_NULL, NULL),
                            (gint32) kg_scanner_little_endian (scanner, opcode == 'J'   ? 4
                                                                        : opcode == 'M' ? 2
                                                                                        : 1));
  else if (opcode == 'G')
    kg_scanner_set_real (scanner, push (machine, KG_NODE_NULL, NULL),
                         kg_scanner_big_endian (scanner, 8), 8);
  else if (opcode == LONG1 || opcode == LONG4)
    push_counted (machine, KG_NODE_NUMBER, opcode == LONG1 ? 1 : 4);
  else if (opcode == 'S' || opcode == 'V')
    push_escaped (machine, opcode == 'S');
  else if (opcode == 'U' || opcode == SHORT_BINUNICODE || opcode == 'T' || opcode == 'X'
           || opcode == BINUNICODE8)
    push_counted (machine, KG_NODE_STRING,
                  opcode == BINUNICODE8            ? 8
                  : opcode == 'T' || opcode == 'X' ? 4
                                                   : 1);
  else if (opcode == 'C' || opcode == 'B' || opcode == BINBYTES8 || opcode == BYTEARRAY8)
    push_counted (machine, KG_NODE_BYTES, opcode == 'C' ? 1 : opcode == 'B' ? 4 : 8);
  else
    return FALSE;
  return TRUE;
}

static gboolean
run_container (Machine *machine, int opcode)
{
  if (opcode == ']' || opcode == 'l')
    build (machine, KG_NODE_LIST, "list", opcode == 'l' ? pop_to_mark (machine) : NULL);
  else if (opcode == '}' || opcode == 'd')
    build (machine, KG_NODE_MAP, "dict", opcode == 'd' ? pop_to_mark (machine) : NULL);
  else if (opcode == ')' || opcode == 't')
    build (machine, KG_NODE_LIST, "tuple", opcode == 't' ? pop_to_mark (machine) : NULL);
  else if (opcode >= TUPLE1 && opcode <= TUPLE3)
    build (machine, KG_NODE_LIST, "tuple", pop_some (machine, opcode - TUPLE1 + 1));
  else if (opcode == EMPTY_SET)
    build (machine, KG_NODE_LIST, "set", NULL);
  else if (opcode == FROZENSET)
    build (machine, KG_NODE_LIST, "frozenset", pop_to_mark (machine));
  else if (opcode == 'a' || opcode == 's')
    fill (machine, pop_some (machine, opcode == 'a' ? 1 : 2), opcode == 's');
  else if (opcode == 'e' || opcode == ADDITEMS || opcode == 'u')
    fill (machine, pop_to_mark (machine), opcode == 'u');
  else
    return FALSE;
  return TRUE;
}

/* Objects */

static void
push_global (Machine *machine)
{
  const KgNode *name = pop (machine);
  const KgNode *module = pop (machine);

  kg_tree_printf (machine->scanner->tree, push (machine, KG_NODE_NULL, "class"), KG_NODE_SYMBOL,
                  "%.*s.%.*s", (int) MIN (module->text_length, 256), module->text,
                  (int) MIN (name->text_length, 256), name->text);
}

/* Spells the few classes of the standard library whose arguments are unreadable as they are. */
static void
simplify (KgScanner *scanner, KgNode *object)
{
  const KgNode *argument = object->first;
  const guint8 *p = (const guint8 *) argument->text;
  gboolean has_time =
      g_str_equal (object->type, "datetime.datetime") && argument->text_length == 10;

  if (g_str_equal (object->type, "decimal.Decimal") && argument->kind == KG_NODE_STRING)
    kg_node_set_slice (object, KG_NODE_NUMBER, argument->text, argument->text_length);
  if (argument->kind != KG_NODE_BYTES
      || (!has_time
          && (!g_str_equal (object->type, "datetime.date") || argument->text_length != 4)))
    return;

  kg_scalar_append_date (scanner->text, kg_codec_read_big_endian (p, 2), p[2] & 0x7f, p[3]);
  if (has_time)
    kg_scalar_append_time (g_string_append_c (scanner->text, 'T'), p[4], p[5], p[6],
                           kg_codec_read_big_endian (p + 7, 3) * 1000);
  /* With a time zone, the object stays and only its first argument is spelt. */
  kg_scanner_set_text (scanner, argument->next == NULL ? object : object->first, KG_NODE_SYMBOL);
}

/* @first is what would be called, and its arguments follow it. */
static void
push_call (Machine *machine, KgNode *first, gboolean in_tuple)
{
  KgScanner *scanner = machine->scanner;
  KgNode *object = push (machine, KG_NODE_OBJECT, "?");
  KgNode *arguments = first != NULL ? first->next : NULL;

  if (first != NULL && first->kind == KG_NODE_SYMBOL)
    object->type =
        kg_tree_keep (scanner->tree, first->text, MIN (first->text_length, MAX_COPIED_BYTES));
  if (in_tuple && arguments != NULL && arguments->kind == KG_NODE_LIST)
    {
      kg_node_append_all (object, kg_node_take_children (arguments));
      arguments->parent = object;
      arguments = arguments->next;
    }
  kg_node_append_all (object, arguments);
  if (object->first != NULL)
    simplify (scanner, object);
}

static void
set_state (Machine *machine)
{
  KgNode *state = pop_some (machine, 1);

  if (state->kind == KG_NODE_MAP)
    {
      state->parent = peek (machine);
      fill (machine, kg_node_take_children (state), FALSE);
      return;
    }
  kg_node_set_name (state, "state");
  fill (machine, state, FALSE);
}

static gboolean
run_object (Machine *machine, int opcode)
{
  if (opcode == 'c' || opcode == 'i')
    {
      KgNode *arguments = opcode == 'i' ? pop_to_mark (machine) : NULL;

      push_line (machine, KG_NODE_STRING);
      push_line (machine, KG_NODE_STRING);
      push_global (machine);
      if (opcode == 'i')
        {
          peek (machine)->next = arguments;
          push_call (machine, pop (machine), FALSE);
        }
    }
  else if (opcode == STACK_GLOBAL)
    push_global (machine);
  else if (opcode == 'R' || opcode == NEWOBJ || opcode == NEWOBJ_EX)
    push_call (machine, pop_some (machine, opcode == NEWOBJ_EX ? 3 : 2), TRUE);
  else if (opcode == 'o')
    push_call (machine, pop_to_mark (machine), FALSE);
  else if (opcode == 'b')
    set_state (machine);
  else if (opcode == 'P' || opcode == 'Q')
    {
      if (opcode == 'P')
        push_line (machine, KG_NODE_STRING);
      build (machine, KG_NODE_OBJECT, "persistent_id", pop_some (machine, 1));
    }
  else
    return FALSE;
  return TRUE;
}

/* The memo and the stack */

static gpointer
read_memo_key (Machine *machine, int opcode)
{
  gint64 key = 0;

  if (opcode == MEMOIZE)
    key = g_hash_table_size (machine->memo);
  else if (opcode != 'g' && opcode != 'p')
    key = kg_scanner_little_endian (machine->scanner, opcode == 'h' || opcode == 'q' ? 1 : 4);
  else if (push_line (machine, KG_NODE_NUMBER) != NULL
           && !kg_node_get_integer (pop (machine), &key))
    kg_scanner_reject (machine->scanner);
  return GUINT_TO_POINTER ((guint) key);
}

static gboolean
run_control (Machine *machine, int opcode)
{
  if (opcode == PROTO || opcode == FRAME)
    kg_scanner_take (machine->scanner, opcode == PROTO ? 1 : 8);
  else if (opcode == '(')
    g_array_append_val (machine->marks, machine->stack->len);
  else if (opcode == '1' || (opcode == '0' && machine->stack->len == get_floor (machine)))
    pop_to_mark (machine);
  else if (opcode == '0')
    pop (machine);
  else if (opcode == 'p' || opcode == 'q' || opcode == 'r' || opcode == MEMOIZE)
    {
      gpointer key = read_memo_key (machine, opcode);

      g_hash_table_insert (machine->memo, key, peek (machine));
    }
  else if (opcode == 'g' || opcode == 'h' || opcode == 'j' || opcode == '2')
    {
      KgNode *target = opcode == '2'
                           ? peek (machine)
                           : g_hash_table_lookup (machine->memo, read_memo_key (machine, opcode));

      if (target == NULL)
        return FALSE;
      kg_node_refer (push (machine, KG_NODE_NULL, NULL), target);
    }
  else
    return FALSE;
  return TRUE;
}

/* The machine does not recurse, so the depth is only known at the end. */
static void
check_depth (KgScanner *scanner, const KgNode *node)
{
  if (node->first == NULL || !kg_scanner_enter (scanner))
    return;
  for (const KgNode *child = node->first; child != NULL; child = child->next)
    check_depth (scanner, child);
  kg_scanner_leave (scanner);
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  if (length >= 4 && data[0] == PROTO && data[1] >= 2 && data[1] <= 5 && data[length - 1] == '.')
    return KG_SIGN_STRONG;
  return length >= 6 && data[length - 1] == '.' && data[0] != '\0'
                 && strchr ("(}]c", data[0]) != NULL
             ? KG_SIGN_WEAK
             : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_auto (KgScanner) scanner = { 0 };
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();
  g_autoptr (GArray) marks = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GHashTable) memo = g_hash_table_new (NULL, NULL);
  Machine machine = { &scanner, stack, marks, memo };
  KgNode *root;

  kg_scanner_init (&scanner, layer->input, options);
  while (kg_scanner_ok (&scanner) && !kg_scanner_accept (&scanner, "."))
    {
      int opcode = kg_scanner_big_endian (&scanner, 1);

      if (!run_control (&machine, opcode) && !run_literal (&machine, opcode)
          && !run_container (&machine, opcode) && !run_object (&machine, opcode))
        kg_scanner_reject (&scanner);
    }
  root = pop (&machine);
  if (stack->len > 0 || marks->len > 0)
    kg_scanner_reject (&scanner);
  check_depth (&scanner, root);
  layer->read_only =
      g_strdup (_ ("A pickle is a program, which is read here but never run or rewritten."));
  return kg_scanner_finish (&scanner, layer, root, error);
}

const KgCodec kg_codec_pickle = {
  .id = "pickle",
  .name = N_ ("pickle"),
  .view = KG_VIEW_TREE,
  .sniff = sniff,
  .decode = decode,
};
