/* Messages that many clients are to get, kept once. A client with nothing else to be sent takes a
 * share, which is a run of them, instead of a copy. Its share goes before whatever its output gets
 * afterwards, and is given up when the client is next attended to. */

#pragma once

#include "base/buffer.h"

struct KgeClient;

/* All zeroes is empty. */
typedef struct
{
  KgeBuffer bytes;
  gsize shared_length; /* The message that is being delivered lies beyond this. */
  guint share_count;
  gboolean is_taken; /* That message is in a share. */
} KgeBroadcast;

typedef struct
{
  KgeBroadcast *broadcast; /* NULL if the client has no share. */
  gsize start;
  gsize end;
} KgeShare;

static inline gboolean
kge_broadcast_has_message (const KgeBroadcast *broadcast)
{
  return broadcast->bytes.length > broadcast->shared_length;
}

/* Append a message to `bytes`, deliver it to each client, and then end it. */
void kge_broadcast_deliver (KgeBroadcast *broadcast, struct KgeClient *client);
void kge_broadcast_end_message (KgeBroadcast *broadcast);

static inline KgeSlice
kge_share_bytes (const KgeShare *share)
{
  return KGE_SLICE (share->broadcast->bytes.data + share->start, share->end - share->start);
}

void kge_share_clear (KgeShare *share);
