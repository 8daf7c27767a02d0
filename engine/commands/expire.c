#include "commands/expire.h"

#include "commands/arguments.h"
#include "commands/families.h"
#include "server/server.h"

enum
{
  IF_NONE = 1 << 0,
  IF_ANY = 1 << 1,
  IF_LATER = 1 << 2,
  IF_SOONER = 1 << 3,
};

void
kge_call_expire (KgeCall *call, KgeKey *key, gint64 deadline)
{
  if (kge_deadline_has_passed (call->server, deadline))
    {
      kge_key_delete (key);
      KGE_PROPAGATE (call, KGE_LITERAL ("DEL"), key->name);
      return;
    }
  kge_key_set_deadline (key, deadline);
  kge_key_changed (key, KGE_EVENT_GENERIC, "expire");
  if (kge_call_is_propagating (call))
    KGE_PROPAGATE (call, KGE_LITERAL ("PEXPIREAT"), key->name, KGE_INTEGER_TEXT (deadline));
}

gboolean
kge_call_persist (KgeCall *call, KgeKey *key)
{
  if (kge_key_deadline (key) == KGE_NEVER)
    return FALSE;
  kge_key_set_deadline (key, KGE_NEVER);
  kge_key_changed (key, KGE_EVENT_GENERIC, "persist");
  KGE_PROPAGATE (call, KGE_LITERAL ("PERSIST"), key->name);
  return TRUE;
}

static gboolean
parse_conditions (KgeCall *call, guint *conditions)
{
  for (int i = 3; i < call->argc; i++)
    {
      int index = kge_choice_index ("nx xx gt lt", call->argv[i]);

      if (index < 0)
        return kge_reply_error (call, "ERR Unsupported option %.*s", KGE_PRINT (call->argv[i]));
      *conditions |= 1u << index;
    }
  if (*conditions & IF_NONE && *conditions != IF_NONE)
    return kge_reply_error (call,
                            "ERR NX and XX, GT or LT options at the same time are not compatible");
  if (*conditions & IF_LATER && *conditions & IF_SOONER)
    return kge_reply_error (call, "ERR GT and LT options at the same time are not compatible");
  return TRUE;
}

static void
expire (KgeCall *call, KgeTimeForm form)
{
  guint conditions = 0, met;
  gint64 deadline, old;
  KgeKey key;

  if (!parse_conditions (call, &conditions)
      || !kge_argument_deadline (call, 2, form, G_MININT64, &deadline))
    return;
  kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_ANY);
  old = kge_key_deadline (&key);
  met = (old == KGE_NEVER ? IF_NONE : IF_ANY) | (deadline > old ? IF_LATER : 0)
        | (deadline < old ? IF_SOONER : 0);
  kge_reply_integer (call, key.entry != NULL && (conditions & met) == conditions);
  if (key.entry != NULL && (conditions & met) == conditions)
    kge_call_expire (call, &key, deadline);
}

static void
cmd_expire (KgeCall *call)
{
  expire (call, call->command->name[0] == 'p' ? KGE_TIME_MILLISECONDS : KGE_TIME_SECONDS);
}

static void
cmd_expireat (KgeCall *call)
{
  expire (call, KGE_TIME_ABSOLUTE | (call->command->name[0] == 'p' ? KGE_TIME_MILLISECONDS : 0));
}

static void
reply_time (KgeCall *call, gint64 origin)
{
  KgeKey key;
  gint64 time;

  kge_key_open_as (&key, call, call->argv[1], KGE_OPEN_NO_TOUCH);
  time = MAX (kge_key_deadline (&key), origin) - origin;
  if (key.entry == NULL || !key.entry->has_deadline)
    kge_reply_integer (call, key.entry == NULL ? -2 : -1);
  else
    kge_reply_integer (call,
                       call->command->name[0] == 'p' ? time : time / 1000 + (time % 1000 >= 500));
}

static void
cmd_ttl (KgeCall *call)
{
  reply_time (call, call->server->now);
}

static void
cmd_expiretime (KgeCall *call)
{
  reply_time (call, 0);
}

static void
cmd_persist (KgeCall *call)
{
  KgeKey key;

  kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_ANY);
  kge_reply_integer (call, kge_call_persist (call, &key));
}

#define SETTER                                                                                     \
  KGE_CMD_FAST_WRITE, KGE_ACL_KEYSPACE, { KGE_KEY (1, KGE_UPDATES) }
#define GETTER KGE_CMD_FAST_READ, KGE_ACL_KEYSPACE, { KGE_KEY (1, KGE_READS) }, .syntax = "key"

/* clang-format off */
const KgeCommand kge_expire_commands[] = {
  { "expire", cmd_expire, -3, SETTER, .syntax = "key seconds [NX|XX|GT|LT]",
    .summary = "Sets a key's time to live in seconds." },
  { "pexpire", cmd_expire, -3, SETTER, .syntax = "key milliseconds [NX|XX|GT|LT]",
    .summary = "Sets a key's time to live in milliseconds." },
  { "expireat", cmd_expireat, -3, SETTER, .syntax = "key unix-seconds [NX|XX|GT|LT]",
    .summary = "Sets the second at which a key expires." },
  { "pexpireat", cmd_expireat, -3, SETTER, .syntax = "key unix-milliseconds [NX|XX|GT|LT]",
    .summary = "Sets the millisecond at which a key expires." },
  { "persist", cmd_persist, 2, SETTER, .syntax = "key", .summary = "Clears a key's time to live." },
  { "ttl", cmd_ttl, 2, GETTER,
    .summary = "Gives the seconds that a key has left: -1 for no limit, -2 for no key." },
  { "pttl", cmd_ttl, 2, GETTER,
    .summary = "Gives the milliseconds that a key has left: -1 for no limit, -2 for no key." },
  { "expiretime", cmd_expiretime, 2, GETTER,
    .summary = "Gives the Unix second at which a key expires." },
  { "pexpiretime", cmd_expiretime, 2, GETTER,
    .summary = "Gives the Unix millisecond at which a key expires." },
  { 0 }
};
/* clang-format on */
