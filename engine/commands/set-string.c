/* Replacing whole strings, and deleting them on a condition. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/key.h"

#define DIGEST_LENGTH 16

typedef enum
{
  IF_EQUAL,
  IF_NOT_EQUAL,
  IF_DIGEST_EQUAL,
  IF_DIGEST_NOT_EQUAL,
  IF_ABSENT,
  IF_PRESENT,
  ALWAYS,
} Condition;

#define COMPARISONS "ifeq ifne ifdeq ifdne"

typedef struct
{
  Condition condition;
  KgeSlice operand;
  gboolean returns_old;
  gboolean keeps_deadline;
  KgeTimeForm form;
  int time_index;
  gint64 deadline;
} Options;

#define NO_OPTIONS ((Options){ ALWAYS, .deadline = KGE_NEVER })

static gboolean
set_condition (Options *options, Condition condition)
{
  gboolean agrees = options->condition == ALWAYS || options->condition == condition;

  options->condition = condition;
  return agrees;
}

/* Returns the number of words taken, or 0. */
static inline int
parse_option (KgeCall *call, int index, gboolean is_single, Options *options)
{
  KgeSlice word = call->argv[index];
  gboolean has_value = index + 1 < call->argc;
  KgeTimeForm form;
  int comparison;

  if (has_value && kge_parse_time_form (word, &form))
    {
      if (options->keeps_deadline || (options->time_index > 0 && form != options->form))
        return 0;
      options->form = form;
      options->time_index = index + 1;
      return 2;
    }
  if (kge_slice_is (word, "nx") || kge_slice_is (word, "xx"))
    return set_condition (options, kge_slice_is (word, "nx") ? IF_ABSENT : IF_PRESENT);
  if (kge_slice_is (word, "keepttl"))
    return options->keeps_deadline = options->time_index == 0;
  if (kge_slice_is (word, "get"))
    return options->returns_old = is_single;
  if (!is_single || !has_value || (comparison = kge_choice_index (COMPARISONS, word)) < 0)
    return 0;
  options->operand = call->argv[index + 1];
  return set_condition (options, comparison) * 2;
}

static gboolean
parse_options (KgeCall *call, int index, gboolean is_single, Options *options)
{
  for (int taken; index < call->argc; index += taken)
    if ((taken = parse_option (call, index, is_single, options)) == 0)
      return kge_reply_syntax_error (call);
  return options->time_index == 0
         || kge_argument_deadline (call, options->time_index, options->form, 1, &options->deadline);
}

static void
write_digest (char *text, KgeSlice string)
{
  g_snprintf (text, DIGEST_LENGTH + 1, "%016" G_GINT64_MODIFIER "x", kge_hash_bytes (string, 0));
}

static gboolean
is_met (const Options *options, const KgeKey *key)
{
  char digest[DIGEST_LENGTH + 1];
  gboolean negated =
      options->condition == IF_NOT_EQUAL || options->condition == IF_DIGEST_NOT_EQUAL;

  if (options->condition >= IF_ABSENT)
    return options->condition != (key->entry != NULL ? IF_ABSENT : IF_PRESENT);
  if (key->entry == NULL)
    return negated;
  if (options->condition <= IF_NOT_EQUAL)
    return kge_slice_equal (kge_key_string (key), options->operand) != negated;
  write_digest (digest, kge_key_string (key));
  return kge_slice_is (options->operand, digest) != negated;
}

/* @sole is the call, if this is the only value that it stores; else NULL. */
static inline void
store (KgeKey *key, KgeSlice value, const Options *options, KgeCall *sole)
{
  gint64 deadline = options->keeps_deadline ? kge_key_deadline (key) : options->deadline;

  if (sole != NULL)
    kge_key_set_argument (key, sole, value, deadline);
  else
    kge_key_set_string (key, value, deadline);
  kge_key_changed (key, KGE_EVENT_STRING, "set");
  if (options->deadline != KGE_NEVER)
    kge_notify (key->server, key->db, key->name, KGE_EVENT_GENERIC, "expire");
}

/* What is stored has no condition and no relative time, and any Redis can replay it. */
static void
propagate_set (KgeCall *call, const KgeKey *key, KgeSlice value)
{
  if (!kge_call_is_propagating (call))
    return;
  if (key->entry->has_deadline)
    KGE_PROPAGATE (call, KGE_LITERAL ("SET"), key->name, value, KGE_LITERAL ("PXAT"),
                   KGE_INTEGER_TEXT (kge_key_deadline (key)));
  else
    KGE_PROPAGATE (call, KGE_LITERAL ("SET"), key->name, value);
}

/* Returns whether it stored the value. It replies only an error or the old value. */
static gboolean
set_with (KgeCall *call, KgeSlice value, const Options *options)
{
  gboolean reads = options->returns_old || options->condition < IF_ABSENT;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], reads ? KGE_TYPE_STRING : KGE_TYPE_ANY))
    return FALSE;
  if (options->returns_old)
    {
      kge_key_count_read (&key);
      if (key.entry != NULL)
        kge_reply_bulk (call, kge_key_string (&key));
      else
        kge_reply_null (call);
    }
  if (!is_met (options, &key))
    return FALSE;
  store (&key, value, options, call);
  propagate_set (call, &key, value);
  return TRUE;
}

static void
cmd_set (KgeCall *call)
{
  Options options = NO_OPTIONS;
  gboolean stored;
  KgeKey key;

  if (G_LIKELY (call->argc == 3))
    {
      kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_ANY);
      store (&key, call->argv[2], &options, call);
      kge_reply_ok (call);
      return;
    }
  if (!parse_options (call, 3, TRUE, &options))
    return;
  stored = set_with (call, call->argv[2], &options);
  if (options.returns_old || call->failed)
    return;
  if (stored)
    kge_reply_ok (call);
  else
    kge_reply_null (call);
}

static gboolean
find_set_keys (int argc, const KgeSlice *argv, KgeKeyFunc found, void *user_data)
{
  gboolean reads = FALSE;

  for (int i = 3; i < argc; i++)
    reads |= kge_choice_index ("get " COMPARISONS, argv[i]) >= 0;
  found (1, reads ? KGE_MODIFIES : KGE_OVERWRITES, user_data);
  return TRUE;
}

static void
cmd_setnx (KgeCall *call)
{
  kge_reply_integer (
      call, set_with (call, call->argv[2], &(Options){ IF_ABSENT, .deadline = KGE_NEVER }));
}

static void
cmd_getset (KgeCall *call)
{
  set_with (call, call->argv[2], &(Options){ ALWAYS, .returns_old = TRUE, .deadline = KGE_NEVER });
}

static void
cmd_setex (KgeCall *call)
{
  KgeTimeForm form = call->command->name[0] == 'p' ? KGE_TIME_MILLISECONDS : KGE_TIME_SECONDS;
  Options options = NO_OPTIONS;

  if (kge_argument_deadline (call, 2, form, 1, &options.deadline)
      && set_with (call, call->argv[3], &options))
    kge_reply_ok (call);
}

/* Stores all the pairs from @first up to @end, or none. */
static gboolean
set_pairs (KgeCall *call, int first, int end, const Options *options)
{
  KgeKey key;

  for (int i = first; i < end && options->condition != ALWAYS; i += 2)
    if (kge_key_open_write (&key, call, call->argv[i], KGE_TYPE_ANY) && !is_met (options, &key))
      return FALSE;
  for (int i = first; i < end; i += 2)
    {
      kge_keys_prefetch (call, i, first, 2);
      kge_key_open_write (&key, call, call->argv[i], KGE_TYPE_ANY);
      store (&key, call->argv[i + 1], options, NULL);
      if (first > 1)
        propagate_set (call, &key, call->argv[i + 1]);
    }
  return TRUE;
}

static void
cmd_mset (KgeCall *call)
{
  if (call->argc % 2 == 0)
    kge_reply_arity_error (call);
  else if (set_pairs (call, 1, call->argc, &NO_OPTIONS))
    kge_reply_ok (call);
}

static void
cmd_msetnx (KgeCall *call)
{
  if (call->argc % 2 == 0)
    kge_reply_arity_error (call);
  else
    kge_reply_integer (
        call, set_pairs (call, 1, call->argc, &(Options){ IF_ABSENT, .deadline = KGE_NEVER }));
}

static void
cmd_msetex (KgeCall *call)
{
  Options options = NO_OPTIONS;
  gint64 count;

  if (!kge_argument_range (call, 1, 1, G_MAXINT, "ERR invalid numkeys value", &count))
    return;
  if (2 + count * 2 > call->argc)
    kge_reply_error (call, "ERR wrong number of key-value pairs");
  else if (parse_options (call, 2 + count * 2, FALSE, &options))
    kge_reply_integer (call, set_pairs (call, 2, 2 + count * 2, &options));
}

static gboolean
find_msetex_keys (int argc, const KgeSlice *argv, KgeKeyFunc found, void *user_data)
{
  gint64 count;

  if (!kge_parse_integer (argv[1], &count) || count < 1 || count > (argc - 2) / 2)
    return FALSE;
  for (int i = 0; i < count; i++)
    found (2 + i * 2, KGE_OVERWRITES, user_data);
  return TRUE;
}

static void
delete_if (KgeCall *call, const Options *options)
{
  KgeType type = options->condition == ALWAYS ? KGE_TYPE_ANY : KGE_TYPE_STRING;
  gboolean deleted;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], type))
    return;
  if ((deleted = is_met (options, &key) && kge_key_delete (&key)))
    KGE_PROPAGATE (call, KGE_LITERAL ("DEL"), key.name);
  kge_reply_integer (call, deleted);
}

static void
cmd_delex (KgeCall *call)
{
  int comparison = call->argc == 4 ? kge_choice_index (COMPARISONS, call->argv[2]) : ALWAYS;

  if (call->argc != 2 && call->argc != 4)
    kge_reply_arity_error (call);
  else if (comparison < 0)
    kge_reply_error (call, "ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
  else
    delete_if (call, &(Options){ comparison, call->argv[call->argc - 1] });
}

static void
cmd_delifeq (KgeCall *call)
{
  delete_if (call, &(Options){ IF_EQUAL, call->argv[2] });
}

static void
cmd_digest (KgeCall *call)
{
  char digest[DIGEST_LENGTH + 1];
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STRING))
    return;
  write_digest (digest, kge_key_string (&key));
  kge_reply_text (call, key.entry != NULL ? digest : NULL);
}

#define SETTER (KGE_CMD_GROW | KGE_CMD_BRIEF)
#define CREATES (KGE_USE_OW | KGE_USE_INSERT)
#define TIMES "[EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds|KEEPTTL]"

/* clang-format off */
const KgeCommand kge_set_string_commands[] = {
  { "set", cmd_set, -3, SETTER | KGE_CMD_FIXED_KEYS, KGE_ACL_STRING,
    { KGE_KEY (1, KGE_MODIFIES) }, find_set_keys,
    .syntax = "key value [NX|XX|IFEQ value|IFNE value|IFDEQ digest|IFDNE digest] [GET] " TIMES,
    .summary = "Stores a string, in place of whatever the key held." },
  { "setnx", cmd_setnx, 3, KGE_CMD_FAST_GROW, KGE_ACL_STRING, { KGE_KEY (1, CREATES) },
    .syntax = "key value", .summary = "Stores a string unless the key exists." },
  { "getset", cmd_getset, 3, KGE_CMD_FAST_GROW, KGE_ACL_STRING, { KGE_KEY (1, KGE_MODIFIES) },
    .syntax = "key value", .summary = "Stores a string and gives the former one." },
  { "setex", cmd_setex, 4, SETTER, KGE_ACL_STRING, { KGE_KEY (1, KGE_OVERWRITES) },
    .syntax = "key seconds value", .summary = "Stores a string for some seconds." },
  { "psetex", cmd_setex, 4, SETTER, KGE_ACL_STRING, { KGE_KEY (1, KGE_OVERWRITES) },
    .syntax = "key milliseconds value", .summary = "Stores a string for some milliseconds." },
  { "mset", cmd_mset, -3, SETTER, KGE_ACL_STRING, { KGE_KEYS (1, -1, 2, KGE_OVERWRITES) },
    .syntax = "key value [key value ...]", .summary = "Stores several strings in one step." },
  { "msetnx", cmd_msetnx, -3, SETTER, KGE_ACL_STRING, { KGE_KEYS (1, -1, 2, CREATES) },
    .syntax = "key value [key value ...]",
    .summary = "Stores several strings, or none if one of the keys exists." },
  { "msetex", cmd_msetex, -4, SETTER, KGE_ACL_STRING, { { 2, 0, 2, TRUE, KGE_OVERWRITES } },
    find_msetex_keys, .syntax = "numkeys key value [key value ...] [NX|XX] " TIMES,
    .summary = "Stores several strings with one time to live." },
  { "delex", cmd_delex, -2, KGE_CMD_FAST_WRITE, KGE_ACL_STRING, { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key [IFEQ value|IFNE value|IFDEQ digest|IFDNE digest]",
    .summary = "Deletes a key if its string meets a condition." },
  { "delifeq", cmd_delifeq, 3, KGE_CMD_FAST_WRITE, KGE_ACL_STRING, { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key value", .summary = "Deletes a key if it holds the given string." },
  { "digest", cmd_digest, 2, KGE_CMD_FAST_READ, KGE_ACL_STRING, { KGE_KEY (1, KGE_READS) },
    .syntax = "key", .summary = "Gives a string's XXH3 hash, for IFDEQ and IFDNE." },
  { 0 }
};
/* clang-format on */
