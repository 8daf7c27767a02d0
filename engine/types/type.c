#include "types/type.h"

#include "types/hash.h"
#include "types/list.h"
#include "types/set.h"
#include "types/stream.h"
#include "types/zset.h"

const KgeTypeInfo *
kge_type_info (KgeType type)
{
  static const KgeTypeInfo *const infos[KGE_TYPE_ANY] = {
    [KGE_TYPE_STRING] = NULL,         [KGE_TYPE_LIST] = &kge_list_info,
    [KGE_TYPE_SET] = &kge_set_info,   [KGE_TYPE_ZSET] = &kge_zset_info,
    [KGE_TYPE_HASH] = &kge_hash_info, [KGE_TYPE_STREAM] = &kge_stream_info,
  };

  return infos[type];
}

const char *
kge_type_name (KgeType type)
{
  static const char *const names[] = { "string", "list", "set", "zset", "hash", "stream" };

  return names[type];
}
