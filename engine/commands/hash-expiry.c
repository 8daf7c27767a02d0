/* The commands that name their fields after FIELDS: deadlines of fields, HGETEX, HSETEX, HGETDEL.
 */

#include "commands/families.h"
#include "commands/hash.h"
#include "server/client.h"

typedef enum
{
  IF_NO_DEADLINE = 1 << 0,
  IF_DEADLINE = 1 << 1,
  IF_LATER = 1 << 2,
  IF_EARLIER = 1 << 3,
  IF_NO_FIELD = 1 << 4,
  IF_ALL_FIELDS = 1 << 5,
  PERSIST = 1 << 6,
  KEEP_DEADLINE = 1 << 7,
  NEW_DEADLINE = 1 << 8,

  DEADLINE_CONDITIONS = IF_NO_DEADLINE | IF_DEADLINE | IF_LATER | IF_EARLIER,
  FIELD_CONDITIONS = IF_NO_FIELD | IF_ALL_FIELDS,
  DEADLINE_CHOICES = PERSIST | KEEP_DEADLINE | NEW_DEADLINE,
} Option;

enum
{
  NO_FIELD = -2,
  NO_DEADLINE = -1,
  REFUSED = 0,
  CHANGED = 1,
  DELETED = 2,
};

/* A change propagates as a head of at most this many words, followed by the changed fields. */
#define HEAD_WORDS 5

typedef struct
{
  KgeCall *call;
  KgeKey key;
  Option options;
  gint64 deadline; /* KGE_NEVER unless one was given. */
  const KgeSlice *fields;
  int count;
  int changed;
  KgeSlice *words; /* NULL unless something listens. */
} Request;

static void
request_clear (Request *request)
{
  g_free (request->words);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

static Option
option_named (KgeSlice word, KgeTimeForm *form)
{
  static const char *const names[] = { "nx", "xx", "gt", "lt", "fnx", "fxx", "persist", "keepttl" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (kge_slice_is (word, names[i]))
      return 1 << i;
  return kge_parse_time_form (word, form) ? NEW_DEADLINE : 0;
}

static gboolean
parse_deadline (Request *request, int index, KgeTimeForm form)
{
  KgeCall *call = request->call;
  gint64 number;

  if (index == call->argc)
    return kge_reply_error (call, "ERR missing expire time");
  if (kge_parse_integer (call->argv[index], &number) && number < 0)
    return kge_reply_error (call, "ERR invalid expire time, must be >= 0");
  return kge_argument_deadline (call, index, form, 0, &request->deadline)
         && (request->deadline <= KGE_LAST_FIELD_DEADLINE || call->client->flags & KGE_CLIENT_REPLAY
             || kge_reply_error (call, "ERR invalid expire time in '%s' command",
                                 call->command->name));
}

static gboolean
add_option (Request *request, Option option, Option allowed)
{
  Option given = request->options;

  request->options |= option;
  if (option & DEADLINE_CONDITIONS && given & DEADLINE_CONDITIONS & ~option)
    return kge_reply_error (request->call, "ERR Multiple condition flags specified");
  if (option & FIELD_CONDITIONS && given & FIELD_CONDITIONS)
    return kge_reply_error (request->call, "ERR Only one of FXX or FNX arguments can be specified");
  if (option & DEADLINE_CHOICES && given & DEADLINE_CHOICES)
    return kge_reply_error (request->call,
                            "ERR Only one of EX, PX, EXAT, PXAT or %s arguments can be specified",
                            allowed & PERSIST ? "PERSIST" : "KEEPTTL");
  return TRUE;
}

static gboolean
reply_miscount (KgeCall *call)
{
  return kge_reply_error (call, "ERR The `numfields` parameter must match the number of arguments");
}

/* Reads the count at @index, and finds that many fields of @width words after it. */
static gboolean
parse_fields (Request *request, int index, int width)
{
  KgeCall *call = request->call;
  gint64 count;

  if (index == call->argc || !kge_parse_integer (call->argv[index], &count) || count < 1)
    return kge_reply_error (call, "ERR Parameter `numFields` should be greater than 0");
  if (count > (call->argc - index - 1) / width)
    return reply_miscount (call);
  request->fields = call->argv + index + 1;
  request->count = count;
  return TRUE;
}

/* Reads the arguments from @index on. Options may stand before the fields or after them. */
static gboolean
parse (Request *request, int index, Option allowed)
{
  KgeCall *call = request->call;
  int width = allowed & FIELD_CONDITIONS ? 2 : 1;

  for (int i = index; i < call->argc; i++)
    {
      KgeTimeForm form;
      Option option;

      if (request->fields == NULL && kge_argument_is (call, i, "fields"))
        {
          if (!parse_fields (request, i + 1, width))
            return FALSE;
          i += 1 + request->count * width;
          continue;
        }
      option = option_named (call->argv[i], &form) & allowed;
      if (option == 0 && request->fields != NULL)
        return reply_miscount (call);
      if (option == 0)
        break;
      if (!add_option (request, option, allowed)
          || (option == NEW_DEADLINE && !parse_deadline (request, ++i, form)))
        return FALSE;
    }
  return request->fields != NULL
         || kge_reply_error (
             call, "ERR Mandatory argument FIELDS is missing or not at the right position");
}

static gboolean
open_for_change (Request *request, KgeCall *call)
{
  *request = (Request){ call, .deadline = KGE_NEVER };
  if (kge_call_is_propagating (call))
    request->words = g_new (KgeSlice, HEAD_WORDS + call->argc);
  return kge_key_open_write (&request->key, call, call->argv[1], KGE_TYPE_HASH);
}

static gboolean
deletes (const Request *request)
{
  return request->deadline == G_MININT64
         || kge_deadline_has_passed (request->call->server, request->deadline);
}

/* Gives an existing field the request's deadline, or deletes it if that has passed. */
static int
apply_deadline (Request *request, KgeSlice name)
{
  KgeHash **hash = kge_key_value_address (&request->key);

  if (request->words != NULL)
    request->words[HEAD_WORDS + request->changed] = name;
  request->changed++;
  if (deletes (request))
    {
      kge_hash_remove (request->call->heap, hash, name);
      return DELETED;
    }
  kge_hash_set_deadline (request->call->heap, hash, name, request->deadline);
  return CHANGED;
}

static void
propagate (Request *request, const KgeSlice *head, int length, int words_after)
{
  KgeSlice *start = request->words + HEAD_WORDS - length;

  memcpy (start, head, length * sizeof *head);
  kge_call_propagate (request->call, length + words_after, start);
}

/* Announces what apply_deadline() did. Replicas get absolute times and no conditions. */
static void
announce (Request *request)
{
  KgeSlice count = KGE_INTEGER_TEXT (request->changed);
  KgeSlice fields = KGE_LITERAL ("FIELDS");
  KgeKey *key = &request->key;
  gboolean persists = request->deadline == KGE_NEVER;

  if (request->changed == 0)
    return;
  if (!persists && !deletes (request))
    kge_key_note_field_deadline (key, request->deadline);
  kge_key_changed (key, KGE_EVENT_HASH,
                   deletes (request) ? "hdel"
                   : persists        ? "hpersist"
                                     : "hexpire");

  if (request->words == NULL)
    return;
  if (deletes (request))
    propagate (request, (KgeSlice[]){ KGE_LITERAL ("HDEL"), key->name }, 2, request->changed);
  else if (persists)
    propagate (request, (KgeSlice[]){ KGE_LITERAL ("HPERSIST"), key->name, fields, count }, 4,
               request->changed);
  else
    propagate (request,
               (KgeSlice[]){ KGE_LITERAL ("HPEXPIREAT"), key->name,
                             KGE_INTEGER_TEXT (request->deadline), fields, count },
               5, request->changed);
}

static gboolean
meets_condition (const Request *request, gint64 present)
{
  return !(request->options & IF_NO_DEADLINE && present != KGE_NEVER)
         && !(request->options & IF_DEADLINE && present == KGE_NEVER)
         && !(request->options & IF_LATER && request->deadline <= present)
         && !(request->options & IF_EARLIER && request->deadline >= present);
}

static void
change_deadlines (Request *request)
{
  KgeField field;

  kge_reply_array (request->call, request->count);
  for (int i = 0; i < request->count; i++)
    kge_reply_integer (request->call,
                       !kge_key_get_field (&request->key, request->fields[i], &field) ? NO_FIELD
                       : MIN (field.deadline, request->deadline) == KGE_NEVER         ? NO_DEADLINE
                       : !meets_condition (request, field.deadline)
                           ? REFUSED
                           : apply_deadline (request, request->fields[i]));
  announce (request);
}

static void
expire (KgeCall *call, KgeTimeForm form)
{
  g_auto (Request) request = { 0 };

  if (open_for_change (&request, call) && parse_deadline (&request, 2, form)
      && parse (&request, 3, DEADLINE_CONDITIONS))
    change_deadlines (&request);
}

static void
cmd_hexpire (KgeCall *call)
{
  expire (call, KGE_TIME_SECONDS);
}

static void
cmd_hpexpire (KgeCall *call)
{
  expire (call, KGE_TIME_MILLISECONDS);
}

static void
cmd_hexpireat (KgeCall *call)
{
  expire (call, KGE_TIME_SECONDS | KGE_TIME_ABSOLUTE);
}

static void
cmd_hpexpireat (KgeCall *call)
{
  expire (call, KGE_TIME_MILLISECONDS | KGE_TIME_ABSOLUTE);
}

static void
cmd_hpersist (KgeCall *call)
{
  g_auto (Request) request = { 0 };

  if (open_for_change (&request, call) && parse (&request, 2, 0))
    change_deadlines (&request);
}

static void
reply_deadlines (KgeCall *call, KgeTimeForm form)
{
  gint64 base = form & KGE_TIME_ABSOLUTE ? 0 : call->server->now;
  gint64 unit = form & KGE_TIME_MILLISECONDS ? 1 : 1000;
  Request request = { call };
  KgeField field;

  if (!kge_key_open_read (&request.key, call, call->argv[1], KGE_TYPE_HASH)
      || !parse (&request, 2, 0))
    return;
  kge_reply_array (call, request.count);
  for (int i = 0; i < request.count; i++)
    kge_reply_integer (call, !kge_key_get_field (&request.key, request.fields[i], &field) ? NO_FIELD
                             : field.deadline == KGE_NEVER
                                 ? NO_DEADLINE
                                 : (MAX (field.deadline - base, 0) + unit - 1) / unit);
}

static void
cmd_httl (KgeCall *call)
{
  reply_deadlines (call, KGE_TIME_SECONDS);
}

static void
cmd_hpttl (KgeCall *call)
{
  reply_deadlines (call, KGE_TIME_MILLISECONDS);
}

static void
cmd_hexpiretime (KgeCall *call)
{
  reply_deadlines (call, KGE_TIME_SECONDS | KGE_TIME_ABSOLUTE);
}

static void
cmd_hpexpiretime (KgeCall *call)
{
  reply_deadlines (call, KGE_TIME_MILLISECONDS | KGE_TIME_ABSOLUTE);
}

static void
get_and_change (Request *request)
{
  KgeField field;

  kge_reply_array (request->call, request->count);
  for (int i = 0; i < request->count; i++)
    if (kge_reply_field (request->call, &request->key, request->fields[i], &field)
        && (request->deadline != KGE_NEVER
            || (request->options & PERSIST && field.deadline != KGE_NEVER)))
      apply_deadline (request, request->fields[i]);
  announce (request);
}

static void
cmd_hgetex (KgeCall *call)
{
  g_auto (Request) request = { 0 };

  if (open_for_change (&request, call) && parse (&request, 2, PERSIST | NEW_DEADLINE))
    get_and_change (&request);
}

static void
cmd_hgetdel (KgeCall *call)
{
  g_auto (Request) request = { 0 };

  if (!open_for_change (&request, call) || !parse (&request, 2, 0))
    return;
  request.deadline = G_MININT64;
  get_and_change (&request);
}

static gboolean
may_set_fields (const Request *request)
{
  KgeField field;

  for (int i = 0; i < request->count && request->options & FIELD_CONDITIONS; i++)
    if (request->options
        & (kge_key_get_field (&request->key, request->fields[2 * i], &field) ? IF_NO_FIELD
                                                                             : IF_ALL_FIELDS))
      return FALSE;
  return TRUE;
}

/* Only Redis 8 and Valkey 9 could replay HSETEX itself. */
static void
propagate_fields (Request *request)
{
  const KgeSlice *pairs = request->fields;
  KgeField field;

  memcpy (request->words + HEAD_WORDS, pairs, 2 * request->count * sizeof *pairs);
  propagate (request, (KgeSlice[]){ KGE_LITERAL ("HSET"), request->key.name }, 2,
             2 * request->count);
  for (int i = 0; i < request->count && request->options & KEEP_DEADLINE; i++)
    if (kge_key_get_field (&request->key, pairs[2 * i], &field))
      kge_call_propagate_deadline (request->call, &request->key, field.name, field.deadline);
}

static void
set_fields (Request *request)
{
  const KgeSlice *pairs = request->fields;
  gboolean keeps = (request->options & KEEP_DEADLINE) != 0;
  KgeField field;

  for (int i = 0; i < request->count; i++)
    kge_key_set_field (&request->key, (KgeField){ pairs[2 * i], pairs[2 * i + 1],
                                                  keeps ? KGE_KEEP_DEADLINE : KGE_NEVER });
  kge_key_changed (&request->key, KGE_EVENT_HASH, "hset");
  if (request->words != NULL)
    propagate_fields (request);
  if (request->deadline == KGE_NEVER)
    return;

  for (int i = 0; i < request->count; i++)
    if (!deletes (request) || kge_key_get_field (&request->key, pairs[2 * i], &field))
      apply_deadline (request, pairs[2 * i]);
  announce (request);
}

static void
cmd_hsetex (KgeCall *call)
{
  g_auto (Request) request = { 0 };
  gboolean allowed;

  if (!open_for_change (&request, call)
      || !parse (&request, 2, FIELD_CONDITIONS | KEEP_DEADLINE | NEW_DEADLINE))
    return;
  allowed = may_set_fields (&request);
  if (allowed)
    set_fields (&request);
  kge_reply_integer (call, allowed);
}

#define FIELDS "FIELDS numfields field [field ...]"
#define CONDITION " [NX|XX|GT|LT] "
#define TIMES "EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds"

const KgeCommand kge_hash_expiry_commands[] = {
  { "hexpire",
    cmd_hexpire,
    -6,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key seconds" CONDITION FIELDS,
    .summary = "Has fields expire after some seconds." },
  { "hexpireat",
    cmd_hexpireat,
    -6,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key unix-time-seconds" CONDITION FIELDS,
    .summary = "Has fields expire at a Unix time." },
  { "hexpiretime",
    cmd_hexpiretime,
    -5,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key " FIELDS,
    .summary = "Gives the Unix times at which fields expire." },
  { "hgetdel",
    cmd_hgetdel,
    -5,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key " FIELDS,
    .summary = "Gives the values of fields and removes them." },
  { "hgetex",
    cmd_hgetex,
    -5,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_MODIFIES) },
    .syntax = "key [" TIMES "|PERSIST] " FIELDS,
    .summary = "Gives the values of fields and changes when they expire." },
  { "hpersist",
    cmd_hpersist,
    -5,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key " FIELDS,
    .summary = "Keeps fields from expiring." },
  { "hpexpire",
    cmd_hpexpire,
    -6,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key milliseconds" CONDITION FIELDS,
    .summary = "Has fields expire after some milliseconds." },
  { "hpexpireat",
    cmd_hpexpireat,
    -6,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key unix-time-milliseconds" CONDITION FIELDS,
    .summary = "Has fields expire at a Unix time in milliseconds." },
  { "hpexpiretime",
    cmd_hpexpiretime,
    -5,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key " FIELDS,
    .summary = "As HEXPIRETIME, in milliseconds." },
  { "hpttl",
    cmd_hpttl,
    -5,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key " FIELDS,
    .summary = "As HTTL, in milliseconds." },
  { "hsetex",
    cmd_hsetex,
    -6,
    KGE_CMD_FAST_GROW,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key [FNX|FXX] [" TIMES "|KEEPTTL] FIELDS numfields field value [field value ...]",
    .summary = "Sets fields together with when they expire." },
  { "httl",
    cmd_httl,
    -5,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key " FIELDS,
    .summary = "Gives the seconds that fields have left: -1 for no limit, -2 for no field." },
  { 0 },
};
