/* Keyspace notifications. */

#pragma once

#include "keyspace/store.h"

typedef enum
{
  KGE_EVENT_KEYSPACE = 1 << 0,
  KGE_EVENT_KEYEVENT = 1 << 1,
  KGE_EVENT_GENERIC = 1 << 2,
  KGE_EVENT_STRING = 1 << 3,
  KGE_EVENT_LIST = 1 << 4,
  KGE_EVENT_SET = 1 << 5,
  KGE_EVENT_HASH = 1 << 6,
  KGE_EVENT_ZSET = 1 << 7,
  KGE_EVENT_EXPIRED = 1 << 8,
  KGE_EVENT_EVICTED = 1 << 9,
  KGE_EVENT_STREAM = 1 << 10,
  KGE_EVENT_MODULE = 1 << 11,
  KGE_EVENT_MISS = 1 << 12,
  KGE_EVENT_NEW = 1 << 13,
} KgeEventClass;

/* Publishes @event if `notify-keyspace-events` asks for its class. */
void
kge_notify (KgeServer *server, KgeDb *db, KgeSlice key, KgeEventClass class, const char *event);
