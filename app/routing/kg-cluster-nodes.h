/* The text of CLUSTER NODES. */

#pragma once

#include "kg-reply.h"

typedef struct
{
  int first;
  int last;
} KgSlotRange;

typedef struct
{
  char *id;
  char *address;
  char *named_address; /* With the host name that the node announces, or NULL. */
  char *primary_id;    /* NULL for a primary. */
  gboolean is_myself;
  gboolean is_failing;     /* In the eyes of the node that was asked. */
  GArray *slots;           /* KgSlotRange */
  GPtrArray *migrating_to; /* Ids. A node tells this only of itself. */
} KgClusterNode;

/* An array of KgClusterNode; empty if @reply is an error. */
GPtrArray *kg_cluster_nodes_parse (const KgReply *reply, const char *asked);

/* The node with @name as its id or one of its addresses, or NULL. */
KgClusterNode *kg_cluster_nodes_find (GPtrArray *nodes, const char *name);
