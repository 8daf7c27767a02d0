/* Which server owns each Cluster slot. Outside a Cluster, one server owns them all. */

#pragma once

#include "kg-reply.h"

#define KG_N_SLOTS 16384

/* Of a Cluster or a Sentinel group; twice what Redis supports. Each node may cost a thread. */
#define KG_MAX_NODES 2000

typedef struct KgMap KgMap;

typedef struct
{
  int slot;
  char *address;
  gboolean is_final; /* MOVED, as opposed to ASK. */
} KgRedirect;

int kg_slot_of_key (const char *key, gsize size);

/* @owner, if not NULL, owns every slot. */
KgMap *kg_map_new (const char *owner);

/* From CLUSTER SLOTS as @asked answered it. Adds the address and id of every node, replicas too,
 * to @nodes. */
KgMap *kg_map_new_from_slots (const KgReply *slots, const char *asked, GHashTable *nodes);
void kg_map_free (KgMap *self);

void kg_map_assign (KgMap *self, int slot, const char *address);

/* NULL for a slot that nobody serves. The same pointer for the same owner, while the map lives. */
const char *kg_map_get_owner (const KgMap *self, int slot);

/* In the order of their first slots. */
GStrv kg_map_dup_primaries (const KgMap *self);
gboolean kg_map_has_primary (const KgMap *self, const char *address);
gboolean kg_map_equal (const KgMap *self, const KgMap *other);

/* A node's address in our form. An empty host means the host of @asked, the node that spoke. */
char *kg_announced_address (const char *host, gint64 port, const char *asked);

/* The same from "host:port", in which a Cluster writes IPv6 addresses without brackets. */
char *kg_announced_address_parse (const char *text, const char *asked);

/* If @reply is MOVED or ASK, fills in @redirect, whose address the caller frees. */
gboolean kg_redirect_parse (const KgReply *reply, const char *asked, KgRedirect *redirect);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgMap, kg_map_free)
