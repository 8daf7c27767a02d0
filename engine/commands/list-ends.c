/* Pushing, popping and moving at the ends of lists, with and without waiting. */

#include "commands/families.h"
#include "commands/pop.h"
#include "server/blocking.h"
#include "server/server.h"
#include "types/list.h"

static inline KgeListEnd
end_of (gboolean tail)
{
  return tail ? KGE_LIST_TAIL : KGE_LIST_HEAD;
}

static inline void
push_elements (KgeCall *call, KgeKey *key, KgeListEnd end, const KgeSlice *elements, int count)
{
  if (key->entry == NULL)
    kge_key_set_value (key, KGE_TYPE_LIST, kge_list_new (call->heap), KGE_NEVER);
  for (int i = 0; i < count; i++)
    kge_list_push (call->heap, kge_key_value (key), end, elements[i]);
  kge_key_changed (key, KGE_EVENT_LIST, end == KGE_LIST_HEAD ? "lpush" : "rpush");
}

static inline void
push (KgeCall *call, KgeListEnd end, gboolean create)
{
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_LIST))
    return;
  if (key.entry != NULL || create)
    push_elements (call, &key, end, call->argv + 2, call->argc - 2);
  kge_reply_integer (call, key.entry != NULL ? kge_list_length (kge_key_value (&key)) : 0);
}

static void
cmd_lpush (KgeCall *call)
{
  push (call, KGE_LIST_HEAD, TRUE);
}

static void
cmd_rpush (KgeCall *call)
{
  push (call, KGE_LIST_TAIL, TRUE);
}

static void
cmd_lpushx (KgeCall *call)
{
  push (call, KGE_LIST_HEAD, FALSE);
}

static void
cmd_rpushx (KgeCall *call)
{
  push (call, KGE_LIST_TAIL, FALSE);
}

static inline void
drop_elements (KgeCall *call, KgeKey *key, KgeListEnd end, gsize count)
{
  kge_list_drop (call->heap, kge_key_value (key), end, count);
  kge_key_changed (key, KGE_EVENT_LIST, end == KGE_LIST_HEAD ? "lpop" : "rpop");
}

static inline void
pop_one (KgeCall *call, KgeKey *key, KgeListEnd end)
{
  kge_reply_bulk (call, kge_list_peek (kge_key_value (key), end));
  drop_elements (call, key, end, 1);
}

/* Replies with an array of up to @most elements, and returns how many. */
static gsize
pop_many (KgeCall *call, KgeKey *key, KgeListEnd end, gsize most)
{
  const KgeList *list = kge_key_value (key);
  gsize count = MIN (most, kge_list_length (list));
  KgeListCursor cursor = kge_list_edge (list, end);

  kge_reply_array (call, count);
  for (gsize i = 0; i < count; i++)
    kge_reply_bulk (call,
                    end == KGE_LIST_HEAD ? kge_list_next (&cursor) : kge_list_previous (&cursor));
  if (count > 0)
    drop_elements (call, key, end, count);
  return count;
}

static inline void
pop (KgeCall *call, KgeListEnd end)
{
  gboolean counted = call->argc == 3;
  gint64 count = 1;
  KgeKey key;

  if (call->argc > 3)
    kge_reply_arity_error (call);
  else if ((counted && !kge_argument_count (call, 2, &count))
           || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_LIST))
    return;
  else if (key.entry == NULL && counted)
    kge_reply_null_array (call);
  else if (key.entry == NULL)
    kge_reply_null (call);
  else if (counted)
    pop_many (call, &key, end, count);
  else
    pop_one (call, &key, end);
}

static void
cmd_lpop (KgeCall *call)
{
  pop (call, KGE_LIST_HEAD);
}

static void
cmd_rpop (KgeCall *call)
{
  pop (call, KGE_LIST_TAIL);
}

static KgeSlice
pop_command (const KgePop *request)
{
  return request->from_tail ? KGE_LITERAL ("RPOP") : KGE_LITERAL ("LPOP");
}

static void
pop_or_wait (KgeCall *call, gboolean from_tail)
{
  KgePop request = kge_pop_before_timeout (call, from_tail);
  KgeKey key;

  if (!kge_pop_open (&request, call, call->argc - 1, KGE_TYPE_LIST, &key))
    return;
  kge_reply_array (call, 2);
  kge_reply_bulk (call, key.name);
  pop_one (call, &key, end_of (from_tail));
  KGE_PROPAGATE (call, pop_command (&request), key.name);
}

static void
cmd_blpop (KgeCall *call)
{
  pop_or_wait (call, FALSE);
}

static void
cmd_brpop (KgeCall *call)
{
  pop_or_wait (call, TRUE);
}

static void
pop_from_any (KgeCall *call, int timeout_index)
{
  KgePop request;
  gsize count;
  KgeKey key;

  if (!kge_pop_parse (&request, call, timeout_index + 1, KGE_TYPE_LIST)
      || !kge_pop_open (&request, call, timeout_index, KGE_TYPE_LIST, &key))
    return;
  kge_reply_array (call, 2);
  kge_reply_bulk (call, key.name);
  count = pop_many (call, &key, end_of (request.from_tail), request.count);
  KGE_PROPAGATE (call, pop_command (&request), key.name, KGE_INTEGER_TEXT (count));
}

static void
cmd_lmpop (KgeCall *call)
{
  pop_from_any (call, 0);
}

static void
cmd_blmpop (KgeCall *call)
{
  pop_from_any (call, 1);
}

/* Returns whether an element moved. */
static gboolean
move (KgeCall *call, KgeListEnd from, KgeListEnd to, gboolean may_wait)
{
  KgeWait wait = { call->argv + 1, 1, KGE_TYPE_LIST };
  g_autofree char *copy = NULL;
  KgeKey source, target;
  KgeSlice element;

  if ((may_wait && !kge_argument_timeout (call, call->argc - 1, KGE_TIME_SECONDS, &wait.deadline))
      || !kge_key_open_write (&source, call, call->argv[1], KGE_TYPE_LIST))
    return FALSE;
  if (source.entry == NULL)
    {
      if (!may_wait || !kge_call_block (call, &wait))
        kge_reply_null (call);
      return FALSE;
    }
  if (!kge_key_open_write (&target, call, call->argv[2], KGE_TYPE_LIST))
    return FALSE;

  element = kge_list_peek (kge_key_value (&source), from);
  if (target.entry == source.entry)
    element.data = copy = g_memdup2 (element.data, element.length);
  kge_reply_bulk (call, element);
  push_elements (call, &target, to, &element, 1);
  drop_elements (call, &source, from, 1);
  call->server->changes--; /* Towards the next save, the two events count as one change. */
  return TRUE;
}

static gboolean
move_as_told (KgeCall *call, gboolean may_wait)
{
  gboolean from_tail, to_tail;

  return kge_argument_end (call, 3, KGE_TYPE_LIST, &from_tail)
         && kge_argument_end (call, 4, KGE_TYPE_LIST, &to_tail)
         && move (call, end_of (from_tail), end_of (to_tail), may_wait);
}

static void
cmd_lmove (KgeCall *call)
{
  move_as_told (call, FALSE);
}

static void
cmd_blmove (KgeCall *call)
{
  const KgeSlice *argv = call->argv;

  if (move_as_told (call, TRUE))
    KGE_PROPAGATE (call, KGE_LITERAL ("LMOVE"), argv[1], argv[2], argv[3], argv[4]);
}

static void
cmd_rpoplpush (KgeCall *call)
{
  move (call, KGE_LIST_TAIL, KGE_LIST_HEAD, FALSE);
}

static void
cmd_brpoplpush (KgeCall *call)
{
  if (move (call, KGE_LIST_TAIL, KGE_LIST_HEAD, TRUE))
    KGE_PROPAGATE (call, KGE_LITERAL ("RPOPLPUSH"), call->argv[1], call->argv[2]);
}

const KgeCommand kge_list_end_commands[] = {
  { "blmove",
    cmd_blmove,
    6,
    KGE_CMD_GROW | KGE_CMD_BLOCKING,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_TAKES), KGE_KEY (2, KGE_INSERTS) },
    .syntax = "source destination <LEFT|RIGHT> <LEFT|RIGHT> timeout",
    .summary = "As LMOVE, but waits for an element." },
  { "blmpop",
    cmd_blmpop,
    -5,
    KGE_CMD_WRITE | KGE_CMD_BLOCKING,
    KGE_ACL_LIST,
    { KGE_COUNTED_KEYS (2, KGE_TAKES) },
    .syntax = "timeout numkeys key [key ...] <LEFT|RIGHT> [COUNT count]",
    .summary = "As LMPOP, but waits for an element." },
  { "blpop",
    cmd_blpop,
    -3,
    KGE_CMD_WRITE | KGE_CMD_BLOCKING,
    KGE_ACL_LIST,
    { KGE_KEYS (1, -2, 1, KGE_TAKES) },
    .syntax = "key [key ...] timeout",
    .summary = "Takes the head of the first list that has one, waiting if none has." },
  { "brpop",
    cmd_brpop,
    -3,
    KGE_CMD_WRITE | KGE_CMD_BLOCKING,
    KGE_ACL_LIST,
    { KGE_KEYS (1, -2, 1, KGE_TAKES) },
    .syntax = "key [key ...] timeout",
    .summary = "Takes the tail of the first list that has one, waiting if none has." },
  { "brpoplpush",
    cmd_brpoplpush,
    4,
    KGE_CMD_GROW | KGE_CMD_BLOCKING,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_TAKES), KGE_KEY (2, KGE_INSERTS) },
    .syntax = "source destination timeout",
    .summary = "As RPOPLPUSH, but waits for an element." },
  { "lmove",
    cmd_lmove,
    5,
    KGE_CMD_GROW,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_TAKES), KGE_KEY (2, KGE_INSERTS) },
    .syntax = "source destination <LEFT|RIGHT> <LEFT|RIGHT>",
    .summary = "Moves an element from an end of one list to an end of another." },
  { "lmpop",
    cmd_lmpop,
    -4,
    KGE_CMD_WRITE,
    KGE_ACL_LIST,
    { KGE_COUNTED_KEYS (1, KGE_TAKES) },
    .syntax = "numkeys key [key ...] <LEFT|RIGHT> [COUNT count]",
    .summary = "Takes elements from the first list that has any." },
  { "lpop",
    cmd_lpop,
    -2,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key [count]",
    .summary = "Takes elements from the head of a list." },
  { "lpush",
    cmd_lpush,
    -3,
    KGE_CMD_FAST_GROW,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_INSERTS) },
    .syntax = "key element [element ...]",
    .summary = "Adds elements, one by one, at the head of a list." },
  { "lpushx",
    cmd_lpushx,
    -3,
    KGE_CMD_FAST_GROW,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_INSERTS) },
    .syntax = "key element [element ...]",
    .summary = "As LPUSH, but only to a list that exists." },
  { "rpop",
    cmd_rpop,
    -2,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key [count]",
    .summary = "Takes elements from the tail of a list." },
  { "rpoplpush",
    cmd_rpoplpush,
    3,
    KGE_CMD_GROW,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_TAKES), KGE_KEY (2, KGE_INSERTS) },
    .syntax = "source destination",
    .summary = "Moves the tail of one list to the head of another." },
  { "rpush",
    cmd_rpush,
    -3,
    KGE_CMD_FAST_GROW,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_INSERTS) },
    .syntax = "key element [element ...]",
    .summary = "Adds elements at the tail of a list." },
  { "rpushx",
    cmd_rpushx,
    -3,
    KGE_CMD_FAST_GROW,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_INSERTS) },
    .syntax = "key element [element ...]",
    .summary = "As RPUSH, but only to a list that exists." },
  { 0 },
};
