#include "commands/members.h"

#include "commands/scan.h"
#include "types/hash.h"
#include "types/set.h"
#include "types/zset.h"

#define ROOM_SAMPLES 8
#define WORKING_ROOM_PER_MEMBER 64

/* The shortest that a member can be in a reply. */
#define EMPTY_BULK_SIZE 6

typedef struct
{
  KgeMembersFunc visit;
  void *user_data;
} Visit;

static void
visit_field (const KgeField *field, void *user_data)
{
  const Visit *visit = user_data;

  visit->visit (&(KgeMember){ field->name, field->value, .deadline = field->deadline },
                visit->user_data);
}

static void
visit_name (KgeSlice name, void *user_data)
{
  const Visit *visit = user_data;

  visit->visit (&(KgeMember){ name, .score = 1 }, visit->user_data);
}

static void
visit_scored (KgeSlice member, double score, void *user_data)
{
  const Visit *visit = user_data;

  visit->visit (&(KgeMember){ member, .score = score }, visit->user_data);
}

gsize
kge_members_length (KgeMembers members)
{
  return members.value != NULL ? kge_type_info (members.type)->length (members.value) : 0;
}

gsize
kge_members_estimate_room (KgeMembers members, gsize count)
{
  if (count == 0)
    return 0;
  return count
         * (kge_type_info (members.type)->memory (members.value, ROOM_SAMPLES)
                / kge_members_length (members)
            + WORKING_ROOM_PER_MEMBER);
}

gboolean
kge_members_find (KgeMembers members, KgeSlice name, double *score)
{
  KgeZsetPlace place = { .score = 1 };
  gboolean found = members.value != NULL
                   && (members.type == KGE_TYPE_SET ? kge_set_contains (members.value, name)
                                                    : kge_zset_find (members.value, name, &place));

  *score = place.score;
  return found;
}

guint64
kge_members_scan (KgeMembers members,
                  guint64 cursor,
                  gsize count,
                  KgeMembersFunc visit,
                  void *user_data)
{
  Visit adapter = { visit, user_data };

  if (members.value == NULL)
    return 0;
  if (members.type == KGE_TYPE_HASH)
    return kge_hash_scan (members.value, cursor, count, visit_field, &adapter);
  if (members.type == KGE_TYPE_SET)
    return kge_set_scan (members.value, cursor, count, visit_name, &adapter);
  return kge_zset_scan (members.value, cursor, count, visit_scored, &adapter);
}

void
kge_run_length (KgeCall *call, KgeType type)
{
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], type))
    kge_reply_integer (call, kge_members_length (kge_members_of (&key)));
}

void
kge_store_result (KgeCall *call, KgeSlice name, KgeType type, void *value, const char *event)
{
  gsize length = kge_type_info (type)->length (value);
  KgeKey key;

  kge_key_open_write (&key, call, name, KGE_TYPE_ANY);
  if (length == 0)
    {
      kge_type_info (type)->destroy (call->heap, value, G_MAXSIZE);
      kge_key_delete (&key);
    }
  else
    {
      kge_key_set_value (&key, type, value, KGE_NEVER);
      kge_key_changed (&key,
                       type == KGE_TYPE_LIST  ? KGE_EVENT_LIST
                       : type == KGE_TYPE_SET ? KGE_EVENT_SET
                                              : KGE_EVENT_ZSET,
                       event);
    }
  kge_reply_integer (call, length);
}

typedef struct
{
  KgeScan scan;
  KgeType type;
  gint64 hidden_before;
} Scanning;

static void
reply_scanned (const KgeMember *member, void *user_data)
{
  Scanning *scanning = user_data;
  KgeScan *scan = &scanning->scan;

  if (member->deadline < scanning->hidden_before || !kge_scan_matches (scan, member->name))
    return;
  kge_reply_bulk (scan->call, member->name);
  scan->replied++;
  if (scanning->type == KGE_TYPE_SET || scan->no_values)
    return;
  kge_reply_bulk (scan->call, scanning->type == KGE_TYPE_HASH ? member->value
                                                              : KGE_DOUBLE_TEXT (member->score));
  scan->replied++;
}

void
kge_run_member_scan (KgeCall *call, KgeType type)
{
  Scanning scanning = { .type = type,
                        .hidden_before =
                            type == KGE_TYPE_HASH ? kge_fields_hidden_before (call->server) : 0 };
  KgeScan *scan = &scanning.scan;
  KgeKey key;

  if (!kge_scan_parse_cursor (scan, call, 2)
      || !kge_key_open_read (&key, call, call->argv[1], type))
    return;
  if (key.entry == NULL)
    kge_reply_raw (call, KGE_LITERAL ("*2\r\n$1\r\n0\r\n*0\r\n"));
  else if (kge_scan_parse_options (scan, 3, type == KGE_TYPE_HASH ? KGE_SCAN_NO_VALUES : 0))
    kge_scan_finish (scan, kge_members_scan (kge_members_of (&key), scan->cursor, scan->count,
                                             reply_scanned, &scanning));
}

typedef struct
{
  KgeCall *call;
  KgeMembers members;
  gboolean with_values;
  gsize wanted;
  gsize unseen;
  char room[KGE_NUMBER_SIZE];
} Sampling;

static KgeMember
draw (Sampling *sampling)
{
  KgeRandom *random = kge_heap_random (sampling->call->heap);
  KgeScored scored;
  KgeField field;

  switch (sampling->members.type)
    {
    case KGE_TYPE_HASH:
      kge_hash_random (sampling->members.value, random, &field);
      return (KgeMember){ field.name, field.value };
    case KGE_TYPE_SET:
      return (KgeMember){ kge_set_random (sampling->members.value, random, sampling->room) };
    default:
      scored = kge_zset_random (sampling->members.value, random);
      return (KgeMember){ scored.member, .score = scored.score };
    }
}

static void
reply_sample (Sampling *sampling, const KgeMember *member)
{
  KgeCall *call = sampling->call;

  sampling->wanted--;
  if (sampling->with_values && call->protocol == 3)
    kge_reply_array (call, 2);
  kge_reply_bulk (call, member->name);
  if (sampling->with_values && sampling->members.type == KGE_TYPE_HASH)
    kge_reply_bulk (call, member->value);
  else if (sampling->with_values)
    kge_reply_double (call, member->score);
}

/* Taking each member with the chance wanted/unseen makes every subset equally likely. */
static void
consider (const KgeMember *member, void *user_data)
{
  Sampling *sampling = user_data;

  if (kge_random_below (kge_heap_random (sampling->call->heap), sampling->unseen--)
      < sampling->wanted)
    reply_sample (sampling, member);
}

/* Members are told apart by a hash: a collision costs no more than another draw. */
static void
draw_distinct (Sampling *sampling)
{
  gsize mask = ((gsize) 2 << g_bit_storage (sampling->wanted)) - 1;
  g_autofree guint64 *seen = g_new0 (guint64, mask + 1);

  while (sampling->wanted > 0)
    {
      KgeMember member = draw (sampling);
      guint64 hash = kge_hash_bytes (member.name, 0) | 1;
      gsize index = hash >> 1 & mask;

      while (seen[index] != 0 && seen[index] != hash)
        index = (index + 1) & mask;
      if (seen[index] == 0)
        reply_sample (sampling, &member);
      seen[index] = hash;
    }
}

static void
reply_samples (Sampling *sampling, gint64 count)
{
  KgeCall *call = sampling->call;
  gsize length = kge_members_length (sampling->members);

  sampling->unseen = length;
  sampling->wanted = count < 0 && length > 0 ? (gsize) -count : MIN ((gsize) count, length);

  /* A reply that is sure to overflow does so at once. */
  if (count < 0 && sampling->wanted > call->output->limit / EMPTY_BULK_SIZE)
    {
      kge_buffer_reserve (call->output, call->output->limit);
      return;
    }
  kge_reply_array (call, sampling->wanted * (sampling->with_values && call->protocol == 2 ? 2 : 1));

  if (count < 0 || sampling->wanted <= 1)
    while (sampling->wanted > 0 && !kge_reply_overflowed (call))
      {
        KgeMember member = draw (sampling);

        reply_sample (sampling, &member);
      }
  else if (sampling->wanted < length / 4)
    draw_distinct (sampling);
  else
    kge_members_scan (sampling->members, 0, G_MAXSIZE, consider, sampling);
}

static gboolean
parse_sampling (KgeCall *call, KgeType type, gint64 *count)
{
  if (type == KGE_TYPE_SET && call->argc > 3)
    return kge_reply_syntax_error (call);
  if (!kge_argument_range (call, 2, -G_MAXINT64, G_MAXINT64, NULL, count))
    return FALSE;
  if (call->argc == 3)
    return TRUE;
  if (call->argc > 4
      || !kge_argument_is (call, 3, type == KGE_TYPE_HASH ? "withvalues" : "withscores"))
    return kge_reply_syntax_error (call);
  return ABS (*count) <= G_MAXINT64 / 2 || kge_reply_error (call, "ERR value is out of range");
}

void
kge_run_random_members (KgeCall *call, KgeType type)
{
  Sampling sampling = { call, .with_values = call->argc == 4 };
  gint64 count = 0;
  KgeKey key;

  if ((call->argc > 2 && !parse_sampling (call, type, &count))
      || !kge_key_open_read (&key, call, call->argv[1], type))
    return;
  sampling.members = kge_members_of (&key);
  if (call->argc > 2)
    reply_samples (&sampling, count);
  else if (key.entry != NULL)
    kge_reply_bulk (call, draw (&sampling).name);
  else
    kge_reply_null (call);
}
