/* Strings as numbers. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/key.h"

static void
add (KgeCall *call, gint64 increment)
{
  char room[KGE_NUMBER_SIZE];
  gint64 value = 0;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;
  if (key.entry != NULL && !kge_parse_integer (kge_key_string (&key), &value))
    kge_reply_error (call, "ERR value is not an integer or out of range");
  else if (kge_add_integers (call, value, increment, &value))
    {
      kge_key_set_string (&key, kge_format_integer (room, value), kge_key_deadline (&key));
      kge_key_changed (&key, KGE_EVENT_STRING, "incrby");
      kge_reply_integer (call, value);
    }
}

static void
cmd_incr (KgeCall *call)
{
  add (call, 1);
}

static void
cmd_decr (KgeCall *call)
{
  add (call, -1);
}

static void
cmd_incrby (KgeCall *call)
{
  gint64 increment;

  if (kge_argument_integer (call, 2, &increment))
    add (call, increment);
}

static void
cmd_decrby (KgeCall *call)
{
  gint64 decrement;

  if (!kge_argument_integer (call, 2, &decrement))
    return;
  if (decrement == G_MININT64)
    kge_reply_error (call, "ERR decrement would overflow");
  else
    add (call, -decrement);
}

static void
cmd_incrbyfloat (KgeCall *call)
{
  char room[KGE_LONG_DOUBLE_SIZE];
  long double value = 0, increment;
  KgeSlice text;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;
  if ((key.entry != NULL && !kge_parse_long_double (kge_key_string (&key), &value))
      || !kge_parse_long_double (call->argv[2], &increment))
    {
      kge_reply_error (call, "ERR value is not a valid float");
      return;
    }
  if (!kge_add_floats (call, value, increment, &value))
    return;
  text = kge_format_long_double (room, value);
  kge_key_set_string (&key, text, kge_key_deadline (&key));
  kge_key_changed (&key, KGE_EVENT_STRING, "incrbyfloat");
  kge_reply_bulk (call, text);

  /* Another machine might round the sum differently. */
  KGE_PROPAGATE (call, KGE_LITERAL ("SET"), key.name, text, KGE_LITERAL ("KEEPTTL"));
}

#define COUNTER                                                                                    \
  KGE_CMD_FAST_GROW, KGE_ACL_STRING, { KGE_KEY (1, KGE_MODIFIES) }

/* clang-format off */
const KgeCommand kge_counter_commands[] = {
  { "incr", cmd_incr, 2, COUNTER, .syntax = "key", .summary = "Adds one to a counter." },
  { "decr", cmd_decr, 2, COUNTER, .syntax = "key", .summary = "Takes one from a counter." },
  { "incrby", cmd_incrby, 3, COUNTER,
    .syntax = "key increment", .summary = "Adds an integer to a counter." },
  { "decrby", cmd_decrby, 3, COUNTER,
    .syntax = "key decrement", .summary = "Takes an integer from a counter." },
  { "incrbyfloat", cmd_incrbyfloat, 3, COUNTER,
    .syntax = "key increment", .summary = "Adds a decimal number to a string." },
  { 0 }
};
/* clang-format on */
