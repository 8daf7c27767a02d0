/* Reading lists, and changing them in the middle. commands/list-ends.c pushes and pops. */

#include "types/list.h"
#include "commands/families.h"
#include "commands/members.h"

static void
cmd_llen (KgeCall *call)
{
  kge_run_length (call, KGE_TYPE_LIST);
}

static gboolean
seek_index (KgeHeap *heap, KgeList *list, gint64 index, KgeListCursor *cursor)
{
  gint64 length = kge_list_length (list);

  if (index < -length || index >= length)
    return FALSE;
  *cursor = kge_list_seek (heap, list, index < 0 ? index + length : index);
  return TRUE;
}

static void
cmd_lindex (KgeCall *call)
{
  KgeListCursor cursor;
  gint64 index;
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_LIST)
      || (key.entry != NULL && !kge_argument_integer (call, 2, &index)))
    return;
  if (key.entry != NULL && seek_index (call->heap, kge_key_value (&key), index, &cursor))
    kge_reply_bulk (call, kge_list_next (&cursor));
  else
    kge_reply_null (call);
}

static void
cmd_lset (KgeCall *call)
{
  KgeListCursor cursor;
  gint64 index;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_LIST)
      || (key.entry != NULL && !kge_argument_integer (call, 2, &index)))
    return;
  if (key.entry == NULL)
    kge_reply_error (call, "ERR no such key");
  else if (!seek_index (call->heap, kge_key_value (&key), index, &cursor))
    kge_reply_error (call, "ERR index out of range");
  else
    {
      kge_list_replace (call->heap, kge_key_value (&key), cursor, call->argv[3]);
      kge_key_changed (&key, KGE_EVENT_LIST, "lset");
      kge_reply_ok (call);
    }
}

static void
cmd_lrange (KgeCall *call)
{
  KgeListCursor cursor;
  gint64 start, stop;
  gsize first, count;
  KgeKey key;

  if (!kge_argument_integer (call, 2, &start) || !kge_argument_integer (call, 3, &stop)
      || !kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_LIST))
    return;
  count = kge_clamp_range (start, stop, kge_members_length (kge_members_of (&key)), &first);
  kge_reply_array (call, count);
  if (count == 0)
    return;
  for (cursor = kge_list_seek (call->heap, kge_key_value (&key), first); count > 0; count--)
    kge_reply_bulk (call, kge_list_next (&cursor));
}

static void
cmd_ltrim (KgeCall *call)
{
  gint64 start, stop;
  KgeList *list;
  KgeKey key;

  if (!kge_argument_integer (call, 2, &start) || !kge_argument_integer (call, 3, &stop)
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_LIST))
    return;
  list = kge_key_value (&key);
  if (list != NULL)
    {
      gsize first;
      gsize count = kge_clamp_range (start, stop, kge_list_length (list), &first);

      kge_list_drop (call->heap, list, KGE_LIST_HEAD, count > 0 ? first : 0);
      kge_list_drop (call->heap, list, KGE_LIST_TAIL, kge_list_length (list) - count);
      kge_key_changed (&key, KGE_EVENT_LIST, "ltrim");
    }
  kge_reply_ok (call);
}

static void
cmd_linsert (KgeCall *call)
{
  gboolean before = kge_argument_is (call, 2, "before");
  KgeListCursor cursor;
  KgeList *list;
  KgeKey key;

  if (!before && !kge_argument_is (call, 2, "after"))
    {
      kge_reply_syntax_error (call);
      return;
    }
  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_LIST))
    return;
  list = kge_key_value (&key);
  if (list != NULL)
    cursor = kge_list_edge (list, KGE_LIST_HEAD);
  if (list == NULL
      || kge_list_find (&cursor, KGE_LIST_TAIL, kge_list_length (list), call->argv[3]) == 0)
    {
      kge_reply_integer (call, list == NULL ? 0 : -1);
      return;
    }

  if (before)
    kge_list_previous (&cursor);
  kge_list_insert (call->heap, list, cursor, call->argv[4]);
  kge_key_changed (&key, KGE_EVENT_LIST, "linsert");
  kge_reply_integer (call, kge_list_length (list));
}

static void
cmd_lrem (KgeCall *call)
{
  gsize removed = 0;
  gint64 count;
  KgeKey key;

  if (!kge_argument_range (call, 2, -G_MAXINT64, G_MAXINT64, NULL, &count)
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_LIST))
    return;
  if (key.entry != NULL)
    removed = kge_list_remove (call->heap, kge_key_value (&key),
                               count < 0 ? KGE_LIST_TAIL : KGE_LIST_HEAD,
                               count == 0 ? G_MAXSIZE : (gsize) ABS (count), call->argv[3]);
  if (removed > 0)
    kge_key_changed (&key, KGE_EVENT_LIST, "lrem");
  kge_reply_integer (call, removed);
}

typedef struct
{
  gint64 rank;
  gint64 count; /* -1 if not given. */
  gint64 most_steps;
} Search;

static gboolean
parse_search (KgeCall *call, Search *search)
{
  gboolean valid = TRUE;

  *search = (Search){ 1, -1, 0 };
  for (int i = 3; i < call->argc && valid; i += 2)
    if (i + 1 < call->argc && kge_argument_is (call, i, "rank"))
      valid = kge_argument_range (call, i + 1, -G_MAXINT64, G_MAXINT64, NULL, &search->rank)
              && (search->rank != 0
                  || kge_reply_error (call, "ERR RANK can't be zero: use 1 to start from the first "
                                            "match, 2 from the second ... or use negative to start "
                                            "from the end of the list"));
    else if (i + 1 < call->argc && kge_argument_is (call, i, "count"))
      valid = kge_argument_range (call, i + 1, 0, G_MAXINT64, "ERR COUNT can't be negative",
                                  &search->count);
    else if (i + 1 < call->argc && kge_argument_is (call, i, "maxlen"))
      valid = kge_argument_range (call, i + 1, 0, G_MAXINT64, "ERR MAXLEN can't be negative",
                                  &search->most_steps);
    else
      valid = kge_reply_syntax_error (call);
  return valid;
}

/* Returns the number of positions replied. */
static gsize
reply_positions (KgeCall *call, const KgeList *list, const Search *search)
{
  gsize length = kge_list_length (list);
  gsize most = search->most_steps > 0 ? MIN ((gsize) search->most_steps, length) : length;
  gsize wanted = search->count == 0 ? G_MAXSIZE : (gsize) ABS (search->count);
  KgeListEnd towards = search->rank > 0 ? KGE_LIST_TAIL : KGE_LIST_HEAD;
  KgeListCursor cursor = kge_list_edge (list, search->rank > 0 ? KGE_LIST_HEAD : KGE_LIST_TAIL);
  gsize replied = 0;
  gsize passed = 0;

  for (gint64 rank = 1; replied < wanted; rank++)
    {
      gsize steps = kge_list_find (&cursor, towards, most - passed, call->argv[2]);

      if (steps == 0)
        break;
      passed += steps;
      if (rank < ABS (search->rank))
        continue;
      kge_reply_integer (call, search->rank > 0 ? passed - 1 : length - passed);
      replied++;
    }
  return replied;
}

static void
cmd_lpos (KgeCall *call)
{
  gsize mark = kge_reply_mark (call);
  Search search;
  gsize replied;
  KgeKey key;

  if (!parse_search (call, &search)
      || !kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_LIST))
    return;
  replied = key.entry != NULL ? reply_positions (call, kge_key_value (&key), &search) : 0;
  if (search.count >= 0)
    kge_reply_array_at (call, mark, replied);
  else if (replied == 0)
    kge_reply_null (call);
}

const KgeCommand kge_list_commands[] = {
  { "lindex",
    cmd_lindex,
    3,
    KGE_CMD_READONLY,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key index",
    .summary = "Gives the element at an index; -1 is the last." },
  { "linsert",
    cmd_linsert,
    5,
    KGE_CMD_GROW,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_INSERTS) },
    .syntax = "key <BEFORE|AFTER> pivot element",
    .summary = "Puts an element next to the first one that equals the pivot." },
  { "llen",
    cmd_llen,
    2,
    KGE_CMD_FAST_READ,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_PEEKS) },
    .syntax = "key",
    .summary = "Counts the elements of a list." },
  { "lpos",
    cmd_lpos,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key element [RANK rank] [COUNT matches] [MAXLEN length]",
    .summary = "Finds the indexes at which an element stands." },
  { "lrange",
    cmd_lrange,
    4,
    KGE_CMD_READONLY,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key start stop",
    .summary = "Gives the elements between two indexes, both included." },
  { "lrem",
    cmd_lrem,
    4,
    KGE_CMD_WRITE,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key count element",
    .summary = "Removes copies of an element: from the tail if count is negative, all if 0." },
  { "lset",
    cmd_lset,
    4,
    KGE_CMD_GROW,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key index element",
    .summary = "Replaces the element at an index." },
  { "ltrim",
    cmd_ltrim,
    4,
    KGE_CMD_WRITE,
    KGE_ACL_LIST,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key start stop",
    .summary = "Keeps only the elements between two indexes." },
  { 0 },
};
