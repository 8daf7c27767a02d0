/* Every server of a Cluster or Sentinel group, and how each is doing.
 *
 * Signals:
 *   changed ()   the list arrived, or one server's figures did */

#pragma once

#include "kg-cluster-nodes.h"
#include "kg-database.h"

typedef enum
{
  KG_ROLE_PRIMARY,
  KG_ROLE_REPLICA,
  KG_ROLE_SENTINEL,
} KgMemberRole;

/* A figure is -1 until it is known. */
typedef struct
{
  KgMemberRole role;
  char *address;
  GArray *slots;       /* KgSlotRange; empty except for a Cluster's primaries. */
  gboolean is_failing; /* In the eyes of its peers. */

  GError *error; /* Why it gave no figures. */
  gint64 n_keys;
  gint64 memory;
  gint64 lag; /* Bytes that a replica has yet to receive. */
  gboolean is_link_down;
} KgMember;

#define KG_TYPE_ROSTER (kg_roster_get_type ())
G_DECLARE_FINAL_TYPE (KgRoster, kg_roster, KG, ROSTER, GObject)

KgRoster *kg_roster_new (KgSession *session);

/* Asks again. A server that has not answered the last question yet is left alone. */
void kg_roster_refresh (KgRoster *self);

/* KgMember, valid until the next change: each primary, in the order of the slots, followed by its
 * replicas; then the Sentinels. */
GPtrArray *kg_roster_get_members (KgRoster *self);

/* Why the last refresh brought no list, or NULL. */
const GError *kg_roster_get_error (KgRoster *self);
