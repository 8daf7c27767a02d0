/* The numbers of the RDB format. docs/persistence.md says which are written, and why. */

#pragma once

#include <glib.h>

#define KGE_RDB_NEWEST_REDIS 14
#define KGE_RDB_VALKEY_VERSION 80
#define KGE_RDB_PLAIN_VERSION 9
#define KGE_RDB_PORTABLE_VERSION 10
#define KGE_RDB_TIMED_HASH_VERSION 12
#define KGE_RDB_SIGNATURE_SIZE 9

/* An AUX record of this name follows a plain hash, and gives one of its fields a deadline. Its
 * value is the deadline (8 bytes, little-endian, Unix milliseconds) and then the field's name. */
#define KGE_RDB_DEADLINE_PREFIX "\xFA\x0Ekg-field-ttl-1"

/* An AUX record that names, by a digest of its path, the AOF that held all of this snapshot. */
#define KGE_RDB_ORIGIN "kg-aof"

/* Redis and Valkey have no encoding of field deadlines in common. */
typedef enum
{
  KGE_RDB_PORTABLE, /* Version 10. Any server loads it, but only Keyglass keeps field deadlines. */
  KGE_RDB_REDIS,    /* Version 12, for Redis 7.4 and later. */
  KGE_RDB_VALKEY,   /* Version 80, for Valkey 9 and later. */
} KgeRdbFormat;

typedef enum
{
  KGE_RDB_STRING = 0,
  KGE_RDB_LIST = 1,
  KGE_RDB_SET = 2,
  KGE_RDB_ZSET_TEXT_SCORES = 3,
  KGE_RDB_HASH = 4,
  KGE_RDB_ZSET = 5,
  KGE_RDB_EARLY_MODULE = 6,
  KGE_RDB_MODULE = 7,
  KGE_RDB_HASH_ZIPMAP = 9,
  KGE_RDB_LIST_ZIPLIST = 10,
  KGE_RDB_SET_INTSET = 11,
  KGE_RDB_ZSET_ZIPLIST = 12,
  KGE_RDB_HASH_ZIPLIST = 13,
  KGE_RDB_LIST_OF_ZIPLISTS = 14,
  KGE_RDB_STREAM = 15,
  KGE_RDB_HASH_LISTPACK = 16,
  KGE_RDB_ZSET_LISTPACK = 17,
  KGE_RDB_LIST_OF_LISTPACKS = 18,
  KGE_RDB_STREAM_WITH_COUNTS = 19,
  KGE_RDB_SET_LISTPACK = 20,
  KGE_RDB_STREAM_WITH_ACTIVITY = 21,
  KGE_RDB_EARLY_TIMED_HASH = 22, /* In version 80 this is Valkey's hash with deadlines. */
  KGE_RDB_EARLY_TIMED_HASH_LISTPACK = 23,
  KGE_RDB_TIMED_HASH = 24,
  KGE_RDB_TIMED_HASH_LISTPACK = 25,
  KGE_RDB_STREAM_WITH_PRODUCERS = 26,
  KGE_RDB_STREAM_WITH_RETURNS = 27,
  KGE_RDB_ARRAY = 28,

  KGE_RDB_VALKEY_TIMED_HASH = KGE_RDB_EARLY_TIMED_HASH,
} KgeRdbType;

typedef enum
{
  KGE_RDB_VENDOR_RECORD = 243, /* Redis: a module's key metadata. Valkey: a slot import. */
  KGE_RDB_SLOT_SIZES = 244,
  KGE_RDB_LIBRARY = 245,
  KGE_RDB_EARLY_FUNCTION = 246,
  KGE_RDB_MODULE_AUX = 247,
  KGE_RDB_IDLE = 248,
  KGE_RDB_FREQUENCY = 249,
  KGE_RDB_AUX = 250,
  KGE_RDB_DB_SIZES = 251,
  KGE_RDB_DEADLINE = 252,
  KGE_RDB_DEADLINE_SECONDS = 253,
  KGE_RDB_SELECT = 254,
  KGE_RDB_END = 255,
} KgeRdbOpcode;

/* The first byte of a length or string. Below these it holds 6 bits, or the top of 14. */
enum
{
  KGE_RDB_LENGTH_14 = 0x40,
  KGE_RDB_LENGTH_32 = 0x80,
  KGE_RDB_LENGTH_64 = 0x81,
  KGE_RDB_INTEGER_8 = 0xC0,
  KGE_RDB_INTEGER_32 = 0xC2,
  KGE_RDB_COMPRESSED = 0xC3,
};

static inline gboolean
kge_rdb_version_is_known (guint version)
{
  return (version >= 1 && version <= KGE_RDB_NEWEST_REDIS) || version == KGE_RDB_VALKEY_VERSION;
}
