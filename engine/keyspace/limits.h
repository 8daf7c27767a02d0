/* How large each kind of collection may grow while packed, by the settings. */

#pragma once

#include "server/config.h"
#include "types/pack.h"
#include "types/stream.h"

static inline KgePackLimits
kge_pack_limits (gint64 rows, gint64 length, gint64 integers)
{
  return (KgePackLimits){ MIN (rows, KGE_PACK_MAX_ROWS), MIN (length, KGE_PACK_MAX_LENGTH),
                          MIN (integers, 1 << 20) };
}

static inline KgePackLimits
kge_hash_limits (const KgeConfig *config)
{
  return kge_pack_limits (config->hash_max_listpack_entries, config->hash_max_listpack_value, 0);
}

static inline KgePackLimits
kge_set_limits (const KgeConfig *config)
{
  return kge_pack_limits (config->set_max_listpack_entries, config->set_max_listpack_value,
                          config->set_max_intset_entries);
}

static inline KgePackLimits
kge_zset_limits (const KgeConfig *config)
{
  return kge_pack_limits (config->zset_max_listpack_entries, config->zset_max_listpack_value, 0);
}

static inline KgeStreamLimits
kge_stream_limits (const KgeConfig *config)
{
  return (KgeStreamLimits){ config->stream_node_max_entries, config->stream_node_max_bytes };
}
