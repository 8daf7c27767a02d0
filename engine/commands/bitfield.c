/* BITFIELD: integers of any width at any place in a string. */

#include "commands/bitmap.h"
#include "commands/families.h"

typedef enum
{
  GET,
  SET,
  INCREMENT,
} Action;

typedef enum
{
  WRAP,
  SATURATE,
  FAIL,
} Overflow;

typedef struct
{
  Action action;
  Overflow overflow;
  gboolean is_signed;
  guint width;
  guint64 offset;
  gint64 operand;
} Step;

typedef struct
{
  Step *steps;
  int count;
  gsize length; /* The bytes that the writes need; 0 if there are none. */
} Plan;

static gboolean
parse_type (KgeCall *call, KgeSlice text, Step *step)
{
  gint64 width;

  step->is_signed = text.length > 0 && text.data[0] == 'i';
  if (text.length < 2 || (!step->is_signed && text.data[0] != 'u')
      || !kge_parse_integer (KGE_SLICE (text.data + 1, text.length - 1), &width) || width < 1
      || width > 63 + step->is_signed)
    return kge_reply_error (call, "ERR Invalid bitfield type. Use something like i16 u8. Note that "
                                  "u64 is not supported but i64 is.");
  step->width = width;
  return TRUE;
}

static gboolean
parse_overflow (KgeCall *call, int index, Overflow *overflow)
{
  *overflow = kge_argument_is (call, index, "sat")    ? SATURATE
              : kge_argument_is (call, index, "fail") ? FAIL
                                                      : WRAP;
  return *overflow != WRAP || kge_argument_is (call, index, "wrap")
         || kge_reply_error (call, "ERR Invalid OVERFLOW type specified");
}

static gboolean
parse (KgeCall *call, Plan *plan)
{
  Step step = { 0 };

  for (int i = 2; i < call->argc;)
    {
      int left = call->argc - i - 1;

      if (left >= 1 && kge_argument_is (call, i, "overflow"))
        {
          if (!parse_overflow (call, i + 1, &step.overflow))
            return FALSE;
          i += 2;
          continue;
        }
      if (left >= 2 && kge_argument_is (call, i, "get"))
        step.action = GET;
      else if (left >= 3 && kge_argument_is (call, i, "set"))
        step.action = SET;
      else if (left >= 3 && kge_argument_is (call, i, "incrby"))
        step.action = INCREMENT;
      else
        return kge_reply_syntax_error (call);

      if (!parse_type (call, call->argv[i + 1], &step)
          || !kge_argument_bit_offset (call, i + 2, step.width, &step.offset)
          || (step.action != GET && !kge_argument_integer (call, i + 3, &step.operand)))
        return FALSE;
      if (step.action != GET)
        plan->length = MAX (plan->length, (step.offset + step.width + 7) / 8);
      plan->steps[plan->count++] = step;
      i += step.action == GET ? 3 : 4;
    }
  return TRUE;
}

static gint64
wrap (const Step *step, guint64 bits)
{
  guint spare = 64 - step->width;

  return step->is_signed ? (gint64) (bits << spare) >> spare : (gint64) (bits << spare >> spare);
}

/* Returns FALSE if the value does not fit and the step is to fail. */
static gboolean
compute (const Step *step, gint64 old, gint64 *value)
{
  __int128 most = ((__int128) 1 << (step->width - step->is_signed)) - 1;
  __int128 least = step->is_signed ? -most - 1 : 0;
  __int128 exact = step->operand;

  if (step->action == INCREMENT)
    exact += old;
  else if (!step->is_signed)
    exact = (guint64) step->operand;
  *value = step->overflow == SATURATE ? (gint64) CLAMP (exact, least, most) : wrap (step, exact);
  return step->overflow != FAIL || *value == exact;
}

/* Returns whether a write changed the string, as any does that @grew it. @bytes is NULL if the plan
 * only reads. */
static gboolean
run_plan (KgeCall *call, const Plan *plan, KgeSlice string, char *bytes, gboolean grew)
{
  gboolean changed = FALSE;

  kge_reply_array (call, plan->count);
  for (const Step *step = plan->steps; step < plan->steps + plan->count; step++)
    {
      gint64 old = wrap (step, kge_bits_get (string, step->offset, step->width));
      gint64 value = old;

      if (step->action != GET && !compute (step, old, &value))
        {
          kge_reply_null (call);
          continue;
        }
      if (value != old)
        kge_bits_set (bytes, step->offset, step->width, value);
      changed |= value != old || (grew && step->action != GET);
      kge_reply_integer (call, step->action == SET ? old : value);
    }
  return changed;
}

static void
run_writes (KgeCall *call, const Plan *plan)
{
  gboolean grows;
  char *bytes;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;
  grows = kge_key_string (&key).length < plan->length;
  bytes = kge_key_grow_string (&key, call, plan->length);
  if (bytes == NULL)
    return;
  if (run_plan (call, plan, kge_key_string (&key), bytes, grows))
    kge_key_changed (&key, KGE_EVENT_STRING, "setbit");
  else if (grows)
    kge_key_changed (&key, KGE_EVENT_STRING, NULL);
}

static void
cmd_bitfield (KgeCall *call)
{
  Step few[16];
  gsize most = call->argc / 3;
  g_autofree Step *many = most > G_N_ELEMENTS (few) ? g_new (Step, most) : NULL;
  Plan plan = { many != NULL ? many : few };
  KgeKey key;

  if (!parse (call, &plan))
    return;
  if (plan.length > 0 && call->command->flags & KGE_CMD_READONLY)
    kge_reply_error (call, "ERR BITFIELD_RO only supports the GET subcommand");
  else if (plan.length > 0)
    run_writes (call, &plan);
  else if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING))
    run_plan (call, &plan, kge_key_string (&key), NULL, FALSE);
}

/* An ACL user needs the right to write only if the call does. */
static gboolean
find_bitfield_key (int argc, const KgeSlice *argv, KgeKeyFunc found, void *user_data)
{
  int i = 2;

  while (i < argc && (kge_slice_is (argv[i], "get") || kge_slice_is (argv[i], "overflow")))
    i += kge_slice_is (argv[i], "get") ? 3 : 2;
  found (1, i == argc ? KGE_READS : KGE_MODIFIES, user_data);
  return TRUE;
}

const KgeCommand kge_bitfield_commands[] = {
  { "bitfield",
    cmd_bitfield,
    -2,
    KGE_CMD_GROW | KGE_CMD_FIXED_KEYS,
    KGE_ACL_BITMAP,
    { KGE_KEY (1, KGE_MODIFIES) },
    .find_keys = find_bitfield_key,
    .syntax = "key [GET encoding offset|[OVERFLOW <WRAP|SAT|FAIL>] "
              "<SET encoding offset value|INCRBY encoding offset increment> ...]",
    .summary = "Reads and changes integers of any width inside a string." },
  { "bitfield_ro",
    cmd_bitfield,
    -2,
    KGE_CMD_FAST_READ,
    KGE_ACL_BITMAP,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key [GET encoding offset ...]",
    .summary = "As BITFIELD with GET alone, so that replicas allow it." },
  { 0 },
};
