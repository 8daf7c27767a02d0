/* SORT and SORT_RO. ALPHA compares bytes, as Redis does in the C locale. */

#include "base/order.h"
#include "commands/families.h"
#include "commands/hash.h"
#include "commands/lenient.h"
#include "server/acl.h"
#include "types/list.h"
#include "types/zset.h"

#define FEW_ROWS 1000

typedef struct
{
  KgeSlice element;
  KgeSlice text; /* What ALPHA compares; its data is NULL if the BY key is missing. */
} Row;

typedef struct
{
  KgeCall *call;
  gboolean descending;
  gboolean alpha;
  gboolean unsorted;
  gboolean unordered_source;
  gint64 offset;
  gint64 limit;
  const KgeSlice *by;
  const KgeSlice *store;
  GPtrArray *gets; /* Of KgeSlice, among the arguments. */

  Row *rows;
  gsize count;
  KgeKeyed *order;      /* The rows, once sorted. */
  GStringChunk *copies; /* A set may spell out its members only while it is walked. */
  KgeBuffer name;
} Sort;

static void
sort_clear (Sort *sort)
{
  g_ptr_array_unref (sort->gets);
  g_free (sort->rows);
  g_free (sort->order);
  g_clear_pointer (&sort->copies, g_string_chunk_free);
  kge_buffer_clear (&sort->name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sort, sort_clear)

/* The keys that a pattern reaches cannot be known beforehand, so neither slots nor ACLs can vouch
 * for them. */
static gboolean
allow_pattern (KgeCall *call, const char *option)
{
  if (call->server->config->cluster_enabled)
    return kge_reply_error (call, "ERR %s option of SORT denied in Cluster mode.", option);
  if (call->client->user != NULL && !kge_call_reads_all_keys (call))
    return kge_reply_error (
        call, "ERR %s option of SORT denied due to insufficient ACL permissions.", option);
  return TRUE;
}

static gboolean
parse_options (Sort *sort, gboolean may_store)
{
  KgeCall *call = sort->call;
  gboolean valid = TRUE;

  for (int i = 2; i < call->argc && valid; i++)
    if (kge_argument_is (call, i, "asc") || kge_argument_is (call, i, "desc"))
      sort->descending = kge_argument_is (call, i, "desc");
    else if (kge_argument_is (call, i, "alpha"))
      sort->alpha = TRUE;
    else if (i + 2 < call->argc && kge_argument_is (call, i, "limit"))
      {
        valid = kge_argument_integer (call, i + 1, &sort->offset)
                && kge_argument_integer (call, i + 2, &sort->limit);
        i += 2;
      }
    else if (i + 1 < call->argc && may_store && kge_argument_is (call, i, "store"))
      sort->store = &call->argv[++i];
    else if (i + 1 < call->argc && kge_argument_is (call, i, "by"))
      {
        sort->by = &call->argv[++i];
        if (memchr (sort->by->data, '*', sort->by->length) != NULL)
          valid = allow_pattern (call, "BY");
        else
          sort->unsorted = TRUE;
      }
    else if (i + 1 < call->argc && kge_argument_is (call, i, "get"))
      {
        g_ptr_array_add (sort->gets, (void *) &call->argv[++i]);
        valid = allow_pattern (call, "GET");
      }
    else
      valid = kge_reply_syntax_error (call);
  return valid;
}

/* The string at the key that @pattern names with @element for its `*`, or after `->` a hash's
 * field. Its data is NULL if there is none. */
static KgeSlice
look_up (Sort *sort, KgeSlice pattern, KgeSlice element)
{
  const char *end = pattern.data + pattern.length;
  const char *star = memchr (pattern.data, '*', pattern.length);
  const char *arrow = star;
  KgeField field;
  KgeKey key;

  if (kge_slice_is (pattern, "#"))
    return element;
  if (star == NULL)
    return KGE_SLICE (NULL, 0);
  while (arrow < end && !(end - arrow > 2 && arrow[0] == '-' && arrow[1] == '>'))
    arrow++;

  kge_buffer_reset (&sort->name, G_MAXSIZE);
  kge_buffer_append (&sort->name, KGE_SLICE (pattern.data, star - pattern.data));
  kge_buffer_append (&sort->name, element);
  kge_buffer_append (&sort->name, KGE_SLICE (star + 1, arrow - star - 1));
  kge_key_open_read (&key, sort->call, kge_buffer_slice (&sort->name), KGE_TYPE_ANY);

  if (key.entry != NULL && arrow == end && key.entry->type == KGE_TYPE_STRING)
    return kge_key_string (&key);
  if (key.entry != NULL && arrow < end && key.entry->type == KGE_TYPE_HASH
      && kge_key_get_field (&key, KGE_SLICE (arrow + 2, end - arrow - 2), &field))
    return field.value;
  return KGE_SLICE (NULL, 0);
}

static void
add_scored (KgeSlice member, double score, void *user_data)
{
  Sort *sort = user_data;

  sort->rows[sort->count++] = (Row){ member };
}

static void
add_copy (const KgeMember *member, void *user_data)
{
  Sort *sort = user_data;
  KgeSlice name = member->name;

  name.data = g_string_chunk_insert_len (sort->copies, name.data, name.length);
  sort->rows[sort->count++] = (Row){ name };
}

/* Loads @count elements, from the one at @first on. */
static gboolean
load_rows (Sort *sort, KgeMembers source, gsize first, gsize count)
{
  if (count == 0)
    return TRUE;
  if (count > FEW_ROWS
      && !kge_call_claim_room (sort->call, kge_members_estimate_room (source, count)))
    return FALSE;
  sort->rows = g_try_new (Row, count);
  sort->order = g_try_new (KgeKeyed, count);
  if (sort->rows == NULL || sort->order == NULL || count > G_MAXINT)
    return kge_reply_no_memory (sort->call);

  if (source.type == KGE_TYPE_LIST)
    for (KgeListCursor cursor = kge_list_seek (sort->call->heap, (void *) source.value, first);
         sort->count < count;)
      sort->rows[sort->count++] = (Row){ kge_list_next (&cursor) };
  else if (source.type == KGE_TYPE_ZSET)
    kge_zset_range (source.value, first, count, FALSE, add_scored, sort);
  else
    {
      sort->copies = g_string_chunk_new (1024);
      kge_members_scan (source, 0, G_MAXSIZE, add_copy, sort);
    }
  return TRUE;
}

static int
break_tie (const void *first, const void *second, void *user_data)
{
  const Sort *sort = user_data;
  const Row *a = ((const KgeKeyed *) (sort->descending ? second : first))->item;
  const Row *b = ((const KgeKeyed *) (sort->descending ? first : second))->item;
  int order = 0;

  if (sort->alpha && (a->text.data == NULL || b->text.data == NULL))
    order = (a->text.data != NULL) - (b->text.data != NULL);
  else if (sort->alpha)
    order = kge_slice_compare (a->text, b->text);

  /* Equal texts keep the source's order, unless a replica's set could have another. */
  if (order == 0 && (!sort->alpha || sort->unordered_source))
    order = kge_slice_compare (a->element, b->element);
  return order;
}

static gboolean
sort_rows (Sort *sort, gsize wanted)
{
  for (gsize i = 0; i < sort->count; i++)
    {
      Row *row = &sort->rows[i];
      double number = 0;
      guint64 key;

      row->text = sort->by != NULL ? look_up (sort, *sort->by, row->element) : row->element;
      if (!sort->alpha && row->text.data != NULL
          && !kge_parse_double_leniently (row->text, &number))
        return kge_reply_error (sort->call,
                                "ERR One or more scores can't be converted into double");
      key = sort->alpha ? kge_order_of_bytes (row->text) : kge_order_of_double (number);
      sort->order[i] = (KgeKeyed){ sort->descending ? ~key : key, row };
    }
  kge_sort_keyed (sort->order, sort->count, wanted, break_tie, sort);
  return TRUE;
}

static void
deliver (Sort *sort, gsize first, gsize count)
{
  KgeCall *call = sort->call;
  KgeList *list = sort->store != NULL ? kge_list_new (call->heap) : NULL;
  guint width = MAX (sort->gets->len, 1);

  if (list == NULL)
    kge_reply_array (call, count * width);
  for (gsize i = first; i < first + count && !(list == NULL && kge_reply_overflowed (call)); i++)
    for (guint column = 0; column < width; column++)
      {
        KgeSlice value = ((const Row *) sort->order[i].item)->element;

        if (sort->gets->len > 0)
          value = look_up (sort, *(const KgeSlice *) sort->gets->pdata[column], value);
        if (list != NULL && !kge_call_claim_room (call, value.length))
          {
            kge_type_info (KGE_TYPE_LIST)->destroy (call->heap, list, G_MAXSIZE);
            return;
          }
        if (list != NULL)
          kge_list_push (call->heap, list, KGE_LIST_TAIL, value);
        else if (value.data != NULL)
          kge_reply_bulk (call, value);
        else
          kge_reply_null (call);
      }
  if (list != NULL)
    kge_store_result (call, *sort->store, KGE_TYPE_LIST, list, "sortstore");
}

static void
sort_source (Sort *sort, KgeMembers source)
{
  gsize length = kge_members_length (source);
  gsize first = MIN ((gsize) MAX (sort->offset, 0), length);
  gsize count = MIN (length - first, (gsize) sort->limit);

  /* What stays in its own order is read no further than LIMIT reaches. */
  gboolean in_place = sort->unsorted && !sort->unordered_source;
  gboolean backwards = in_place && sort->descending;

  if (!load_rows (sort, source,
                  backwards  ? length - first - count
                  : in_place ? first
                             : 0,
                  in_place ? count : length)
      || (!sort->unsorted && !sort_rows (sort, first + count)))
    return;
  for (gsize i = 0; i < sort->count && sort->unsorted; i++)
    sort->order[i].item = &sort->rows[backwards ? count - 1 - i : i];
  deliver (sort, in_place ? 0 : first, count);
}

static void
run_sort (KgeCall *call, gboolean may_store)
{
  g_auto (Sort) sort = { call, .limit = -1, .gets = g_ptr_array_new () };
  KgeKey key;

  if (!parse_options (&sort, may_store))
    return;
  kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ANY);
  if (key.entry != NULL && key.entry->type != KGE_TYPE_LIST && key.entry->type != KGE_TYPE_SET
      && key.entry->type != KGE_TYPE_ZSET)
    {
      kge_reply_wrong_type (call);
      return;
    }

  /* What is stored must come out the same when it is replayed. */
  sort.unordered_source = kge_members_of (&key).type == KGE_TYPE_SET;
  if (sort.unsorted && sort.unordered_source
      && (sort.store != NULL || (call->client->flags & KGE_CLIENT_SCRIPT)))
    {
      sort.unsorted = FALSE;
      sort.alpha = TRUE;
      sort.by = NULL;
    }
  sort_source (&sort, kge_members_of (&key));
}

static void
cmd_sort (KgeCall *call)
{
  run_sort (call, TRUE);
}

static void
cmd_sort_ro (KgeCall *call)
{
  run_sort (call, FALSE);
}

static gboolean
find_sort_keys (int argc, const KgeSlice *argv, KgeKeyFunc found, void *user_data)
{
  int store = 0;

  for (int i = 2; i + 1 < argc; i++)
    if (kge_slice_is (argv[i], "store"))
      store = ++i;
    else if (kge_slice_is (argv[i], "by") || kge_slice_is (argv[i], "get"))
      i++;
    else if (kge_slice_is (argv[i], "limit"))
      i += 2;
  found (1, KGE_READS, user_data);
  if (store > 0)
    found (store, KGE_OVERWRITES, user_data);
  return TRUE;
}

#define CATEGORIES (KGE_ACL_LIST | KGE_ACL_SET | KGE_ACL_SORTEDSET | KGE_ACL_DANGEROUS)
#define SYNTAX                                                                                     \
  "key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC|DESC] [ALPHA]"

const KgeCommand kge_sort_commands[] = {
  { "sort",
    cmd_sort,
    -2,
    KGE_CMD_GROW,
    CATEGORIES,
    { KGE_KEY (1, KGE_READS) },
    .find_keys = find_sort_keys,
    .syntax = SYNTAX " [STORE destination]",
    .summary = "Sorts a list, set or sorted set, by its elements or by other keys." },
  { "sort_ro",
    cmd_sort_ro,
    -2,
    KGE_CMD_READONLY,
    CATEGORIES,
    { KGE_KEY (1, KGE_READS) },
    .find_keys = find_sort_keys,
    .syntax = SYNTAX,
    .summary = "As SORT, without STORE, so that replicas allow it." },
  { 0 },
};
