#include "types/hll.h"
#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/key.h"
#include "server/client.h"
#include "server/server.h"

static gboolean
check_header (KgeCall *call, const KgeKey *key)
{
  return key->entry == NULL || kge_hll_is_valid (kge_key_string (key))
         || kge_reply_error (call, "WRONGTYPE Key is not a valid HyperLogLog string value.");
}

static gboolean
reply_corrupt (KgeCall *call)
{
  return kge_reply_error (call, "INVALIDOBJ Corrupted HLL object detected");
}

static void
store_draft (KgeKey *key, KgeHllDraft *draft)
{
  kge_hll_forget_count (draft->bytes);
  kge_key_set_string (key, KGE_SLICE (draft->bytes, draft->length), kge_key_deadline (key));
}

static KgeHllOutcome
add_in_place (KgeCall *call, KgeKey *key)
{
  char *hll = kge_key_grow_string (key, call, 0);
  KgeHllOutcome outcome = KGE_HLL_UNCHANGED;

  for (int i = 2; i < call->argc; i++)
    outcome |= kge_hll_dense_add (hll, call->argv[i]);
  if (outcome == KGE_HLL_CHANGED)
    kge_hll_forget_count (hll);
  return outcome;
}

/* Working on a copy leaves a corrupt string as it was. */
G_GNUC_NO_INLINE static KgeHllOutcome
add_to_copy (KgeCall *call, KgeKey *key)
{
  KgeHllOutcome outcome = key->entry == NULL ? KGE_HLL_CHANGED : KGE_HLL_UNCHANGED;
  KgeHllDraft draft;

  if (!kge_hll_draft_init (&draft, kge_key_string (key)))
    return KGE_HLL_CORRUPT;
  for (int i = 2; i < call->argc && outcome != KGE_HLL_CORRUPT; i++)
    {
      KgeHllOutcome next =
          kge_hll_draft_add (&draft, call->argv[i], call->server->config->hll_sparse_max_bytes);

      outcome = MAX (outcome, next);
    }
  if (outcome == KGE_HLL_CHANGED)
    store_draft (key, &draft);
  return outcome;
}

static void
cmd_pfadd (KgeCall *call)
{
  KgeHllOutcome outcome;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STRING)
      || !check_header (call, &key))
    return;
  outcome = key.entry != NULL && kge_hll_is_dense (kge_key_string (&key))
                ? add_in_place (call, &key)
                : add_to_copy (call, &key);
  if (outcome == KGE_HLL_CHANGED)
    kge_key_changed (&key, KGE_EVENT_STRING, "pfadd");
  if (outcome == KGE_HLL_CORRUPT)
    reply_corrupt (call);
  else
    kge_reply_integer (call, outcome == KGE_HLL_CHANGED);
}

/* Merges all the keys of the call. */
static gboolean
merge_keys (KgeCall *call, KgeHllRegisters *registers, gboolean *any_dense)
{
  for (int i = 1; i < call->argc; i++)
    {
      KgeKey key;

      if (!kge_key_open_read (&key, call, call->argv[i], KGE_TYPE_STRING)
          || !check_header (call, &key))
        return FALSE;
      if (key.entry == NULL)
        continue;
      *any_dense |= kge_hll_is_dense (kge_key_string (&key));
      if (!kge_hll_merge (registers, kge_key_string (&key)))
        return reply_corrupt (call);
    }
  return TRUE;
}

G_GNUC_NO_INLINE static void
count_union (KgeCall *call)
{
  KgeHllRegisters registers = { 0 };

  if (merge_keys (call, &registers, &(gboolean){ FALSE }))
    kge_reply_integer (call, kge_hll_estimate (&registers));
}

G_GNUC_NO_INLINE static void
count_afresh (KgeCall *call, KgeKey *key)
{
  KgeHllRegisters registers = { 0 };
  guint64 count;

  if (!kge_hll_merge (&registers, kge_key_string (key)))
    {
      reply_corrupt (call);
      return;
    }
  count = kge_hll_estimate (&registers);
  kge_reply_integer (call, count);

  /* A replica's bytes change only as its primary's do. */
  if (call->server->is_replica && !(call->client->flags & KGE_CLIENT_REPLAY))
    return;
  kge_key_open (key, call->server, key->db, key->name, KGE_OPEN_WRITE | KGE_OPEN_NO_TOUCH);
  kge_hll_remember_count (kge_key_grow_string (key, call, 0), count);
  kge_key_changed (key, KGE_EVENT_STRING, NULL);
  kge_call_propagate (call, call->argc, call->argv);
}

static void
cmd_pfcount (KgeCall *call)
{
  guint64 count = 0;
  KgeKey key;

  if (call->argc > 2)
    count_union (call);
  else if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING)
           || !check_header (call, &key))
    return;
  else if (key.entry == NULL || kge_hll_recall_count (kge_key_string (&key), &count))
    kge_reply_integer (call, count);
  else
    count_afresh (call, &key);
}

static void
cmd_pfmerge (KgeCall *call)
{
  KgeHllRegisters registers = { 0 };
  gboolean any_dense = FALSE;
  KgeHllDraft draft;
  KgeKey key;

  if (!merge_keys (call, &registers, &any_dense))
    return;
  kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STRING);
  kge_hll_draft_init (&draft, kge_key_string (&key));
  kge_hll_draft_set (&draft, &registers,
                     any_dense ? 0 : MAX (call->server->config->hll_sparse_max_bytes, 1));
  store_draft (&key, &draft);
  kge_key_changed (&key, KGE_EVENT_STRING, "pfadd");
  kge_reply_ok (call);
}

const KgeCommand kge_hll_commands[] = {
  { "pfadd",
    cmd_pfadd,
    -2,
    KGE_CMD_FAST_GROW,
    KGE_ACL_HYPERLOGLOG,
    { KGE_KEY (1, KGE_INSERTS) },
    .syntax = "key [element [element ...]]",
    .summary = "Shows elements to a HyperLogLog, which counts the distinct ones." },
  { "pfcount",
    cmd_pfcount,
    -2,
    KGE_CMD_READONLY | KGE_CMD_MAY_REPLICATE,
    KGE_ACL_HYPERLOGLOG,
    { KGE_KEYS (1, -1, 1, KGE_USE_RW | KGE_USE_ACCESS) },
    .syntax = "key [key ...]",
    .summary = "Estimates how many distinct elements HyperLogLogs have seen together." },
  { "pfmerge",
    cmd_pfmerge,
    -2,
    KGE_CMD_GROW,
    KGE_ACL_HYPERLOGLOG,
    { KGE_KEY (1, KGE_INSERTS | KGE_USE_ACCESS), KGE_KEYS (2, -1, 1, KGE_READS) },
    .syntax = "destination [source [source ...]]",
    .summary = "Adds to a HyperLogLog all that others have seen." },
  { 0 },
};
