/* Hashes, sets and sorted sets seen alike, for the commands that treat them so. */

#pragma once

#include "commands/arguments.h"
#include "keyspace/key.h"

typedef struct
{
  KgeType type;
  const void *value; /* NULL for a missing key, which has no members. */
} KgeMembers;

typedef struct
{
  KgeSlice name;
  KgeSlice value;  /* Of a hash's field. */
  double score;    /* 1 in a set. */
  gint64 deadline; /* Of a hash's field, as a scan gives it. */
} KgeMember;

/* The name of a set's member is good during the call only. */
typedef void (*KgeMembersFunc) (const KgeMember *member, void *user_data);

static inline KgeMembers
kge_members_of (const KgeKey *key)
{
  return (KgeMembers){ key->entry != NULL ? key->entry->type : KGE_TYPE_SET, kge_key_value (key) };
}

gsize kge_members_length (KgeMembers members);

/* About what it takes to gather @count of the members, which may be a list's, and to store them. */
gsize kge_members_estimate_room (KgeMembers members, gsize count);

/* For a set or a sorted set. */
gboolean kge_members_find (KgeMembers members, KgeSlice name, double *score);

/* As kge_table_scan(). */
guint64 kge_members_scan (KgeMembers members,
                          guint64 cursor,
                          gsize count,
                          KgeMembersFunc visit,
                          void *user_data);

/* Whole handlers, for a first key of @type, which may also be a list for the first. */
void kge_run_length (KgeCall *call, KgeType type);
void kge_run_member_scan (KgeCall *call, KgeType type);
void kge_run_random_members (KgeCall *call, KgeType type);

/* Makes @value, a new collection, the value of @name; if it is empty, frees it and deletes the key.
 * Replies with its length. */
void kge_store_result (KgeCall *call, KgeSlice name, KgeType type, void *value, const char *event);
