#include "commands/bitmap.h"

#include "commands/dump.h"
#include "commands/families.h"
#include "server/server.h"

gboolean
kge_argument_bit_offset (KgeCall *call, int index, guint width, guint64 *offset)
{
  KgeSlice text = call->argv[index];
  gboolean scaled = width > 0 && text.length > 0 && text.data[0] == '#';
  gint64 number;

  if (!kge_parse_integer (KGE_SLICE (text.data + scaled, text.length - scaled), &number)
      || __builtin_mul_overflow (number, scaled ? width : 1, offset)
      || *offset / 8 >= (guint64) call->server->config->proto_max_bulk_len)
    return kge_reply_error (call, "ERR bit offset is not an integer or out of range");
  return TRUE;
}

static inline gboolean
bit_at (KgeSlice string, guint64 offset)
{
  return offset / 8 < string.length && string.data[offset / 8] & 0x80 >> offset % 8;
}

static void
cmd_getbit (KgeCall *call)
{
  guint64 offset = 0;
  KgeKey key;

  if (kge_argument_bit_offset (call, 2, 0, &offset)
      && kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING))
    kge_reply_integer (call, bit_at (kge_key_string (&key), offset));
}

static void
cmd_setbit (KgeCall *call)
{
  guint64 offset = 0;
  gboolean old;
  gint64 bit;
  KgeKey key;

  if (!kge_argument_bit_offset (call, 2, 0, &offset)
      || !kge_argument_range (call, 3, 0, 1, "ERR bit is not an integer or out of range", &bit)
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;
  old = bit_at (kge_key_string (&key), offset);
  if (old != bit || offset / 8 >= kge_key_string (&key).length)
    {
      char *string = kge_key_grow_string (&key, call, offset / 8 + 1);

      if (string == NULL)
        return;
      string[offset / 8] ^= (old ^ bit) << (7 - offset % 8);
      kge_key_changed (&key, KGE_EVENT_STRING, "setbit");
    }
  kge_reply_integer (call, old);
}

typedef struct
{
  gint64 start;
  gint64 stop;
  guint unit; /* In bits. */
} Range;

static gboolean
parse_unit (KgeCall *call, int index, Range *range)
{
  if (index < call->argc && kge_argument_is (call, index, "bit"))
    range->unit = 1;
  else if (index < call->argc && !kge_argument_is (call, index, "byte"))
    return kge_reply_syntax_error (call);
  return TRUE;
}

/* Reads `[start [stop [BYTE|BIT]]]` from @index on. Of two faults, Redis reports the unit's first
 * in one command and last in the other. */
static gboolean
parse_range (KgeCall *call, int index, gboolean unit_first, Range *range)
{
  int given = call->argc - index;

  *range = (Range){ 0, -1, 8 };
  if (given > 3)
    return kge_reply_syntax_error (call);
  return (given < 1 || kge_argument_integer (call, index, &range->start))
         && (!unit_first || parse_unit (call, index + 2, range))
         && (given < 2 || kge_argument_integer (call, index + 1, &range->stop))
         && parse_unit (call, index + 2, range);
}

/* Returns FALSE if the range is empty. Unlike a list's, one that ends before the string holds its
 * first unit. */
static gboolean
resolve (const Range *range, KgeSlice string, guint64 *first, guint64 *last)
{
  gint64 length = string.length * 8 / range->unit;
  gsize start;
  gsize count = kge_clamp_range (range->start, MAX (range->stop, -length), length, &start);

  *first = start * range->unit;
  *last = (start + count) * range->unit - 1;
  return count > 0;
}

static void
cmd_bitcount (KgeCall *call)
{
  guint64 first, last;
  Range range;
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;
  if (key.entry == NULL)
    kge_reply_integer (call, 0);
  else if (call->argc == 3)
    kge_reply_syntax_error (call);
  else if (parse_range (call, 2, FALSE, &range))
    kge_reply_integer (call, !(range.start < 0 && range.stop < range.start)
                                     && resolve (&range, kge_key_string (&key), &first, &last)
                                 ? kge_bits_count (kge_key_string (&key).data, first, last)
                                 : 0);
}

static gint64
find_bit (KgeSlice string, const Range *range, gboolean bit, gboolean endless)
{
  guint64 first, last;
  gint64 position;

  if (!resolve (range, string, &first, &last))
    return -1;
  position = kge_bits_find (string.data, first, last, bit);
  return position < 0 && !bit && endless ? (gint64) last + 1 : position;
}

static void
cmd_bitpos (KgeCall *call)
{
  Range range;
  gint64 bit;
  KgeKey key;

  if (!kge_argument_integer (call, 2, &bit))
    return;
  if (bit != 0 && bit != 1)
    kge_reply_error (call, "ERR The bit argument must be 1 or 0.");
  else if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;
  else if (key.entry == NULL)
    kge_reply_integer (call, -bit);
  else if (parse_range (call, 3, TRUE, &range))
    kge_reply_integer (call, find_bit (kge_key_string (&key), &range, bit, call->argc < 5));
}

static gboolean
parse_operation (KgeCall *call, KgeBitOperation *operation)
{
  static const char *const names[] = { "and", "or", "xor", "not", "one", "diff", "diff1", "andor" };

  for (*operation = 0; !kge_argument_is (call, 1, names[*operation]);)
    if (++*operation == G_N_ELEMENTS (names))
      return kge_reply_syntax_error (call);
  if (*operation == KGE_BITS_NOT && call->argc > 4)
    return kge_reply_error (call, "ERR BITOP NOT must be called with a single source key.");
  return *operation <= KGE_BITS_ONE || call->argc > 4
         || kge_reply_error (call, "ERR BITOP %.*s must be called with at least two source keys.",
                             KGE_PRINT (call->argv[1]));
}

/* A string of the right length is written over, unless it is a source. */
static gboolean
store_combination (KgeCall *call,
                   KgeKey *key,
                   KgeBitOperation operation,
                   const KgeSlice *sources,
                   gsize length)
{
  gboolean in_place = key->entry != NULL && key->entry->type == KGE_TYPE_STRING
                      && kge_key_string (key).length == length
                      && kge_key_deadline (key) == KGE_NEVER;
  g_autofree char *copy = NULL;
  int count = call->argc - 3;
  char *result;

  for (int i = 0; i < count && in_place; i++)
    in_place = sources[i].data != kge_key_string (key).data;
  if (!in_place && (!kge_heap_has_room (call->heap, 2 * length) || !(copy = g_try_malloc (length))))
    return kge_reply_no_memory (call);
  result = in_place ? kge_key_grow_string (key, call, 0) : copy;
  if (result == NULL)
    return FALSE;
  kge_bits_combine (result, length, operation, sources, count);
  if (!in_place)
    kge_key_set_string (key, KGE_SLICE (copy, length), KGE_NEVER);
  kge_key_changed (key, KGE_EVENT_STRING, "set");
  return TRUE;
}

static void
cmd_bitop (KgeCall *call)
{
  g_autofree KgeSlice *sources = g_new (KgeSlice, call->argc - 3);
  KgeBitOperation operation;
  gsize length = 0;
  KgeKey key;

  if (!parse_operation (call, &operation))
    return;
  for (int i = 3; i < call->argc; i++)
    {
      if (!kge_key_open_read (&key, call, call->argv[i], KGE_TYPE_STRING))
        return;
      sources[i - 3] = kge_key_string (&key);
      length = MAX (length, sources[i - 3].length);
    }
  kge_key_open_write (&key, call, call->argv[2], KGE_TYPE_ANY);
  if (length == 0)
    kge_key_delete (&key);
  if (length > 0 && !store_combination (call, &key, operation, sources, length))
    return;
  kge_reply_integer (call, length);
  if (operation > KGE_BITS_NOT)
    kge_call_propagate_key (call, call->argv[2]);
}

const KgeCommand kge_bitmap_commands[] = {
  { "bitcount",
    cmd_bitcount,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_BITMAP,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key [start end [BYTE|BIT]]",
    .summary = "Counts the bits that are set in a string." },
  { "bitop",
    cmd_bitop,
    -4,
    KGE_CMD_GROW,
    KGE_ACL_BITMAP,
    { KGE_KEY (2, KGE_OVERWRITES), KGE_KEYS (3, -1, 1, KGE_READS) },
    .syntax = "<AND|OR|XOR|NOT|ONE|DIFF|DIFF1|ANDOR> destination key [key ...]",
    .summary = "Combines strings bit by bit, and stores the result." },
  { "bitpos",
    cmd_bitpos,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_BITMAP,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key bit [start [end [BYTE|BIT]]]",
    .summary = "Finds the first bit that is set, or the first that is clear." },
  { "getbit",
    cmd_getbit,
    3,
    KGE_CMD_FAST_READ,
    KGE_ACL_BITMAP,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key offset",
    .summary = "Gives one bit of a string." },
  { "setbit",
    cmd_setbit,
    4,
    KGE_CMD_GROW | KGE_CMD_BRIEF,
    KGE_ACL_BITMAP,
    { KGE_KEY (1, KGE_MODIFIES) },
    .syntax = "key offset value",
    .summary = "Sets or clears one bit, and gives what it was." },
  { 0 },
};
