/* The facts about commands that must hold before any server has been asked, since COMMAND may be
 * forbidden. A command that is not listed counts as a write whose first argument is a key. */

#include "kg-request-private.h"

#include <string.h>

#define NAME_SIZE 64

#define READS KG_COMMAND_READS
#define KEYLESS KG_COMMAND_KEYLESS

/* A name may be in several groups. "A|B" is subcommand B of A. */
static const struct
{
  KgCommandFlags flags;
  const char *names;
} groups[] = {
  /* The allow-list of read-only mode. Scripts are absent on purpose, their _RO forms too. */
  { READS, "BITCOUNT BITFIELD_RO BITPOS DIGEST DUMP EXISTS EXPIRETIME GET GETBIT GETRANGE LCS MGET "
           "PEXPIRETIME PFCOUNT PTTL SORT_RO STRLEN SUBSTR TOUCH TTL TYPE WATCH" },
  { READS, "HEXISTS HEXPIRETIME HGET HGETALL HKEYS HLEN HMGET HPEXPIRETIME HPTTL HRANDFIELD HSCAN "
           "HSTRLEN HTTL HVALS LINDEX LLEN LPOS LRANGE" },
  { READS, "SCARD SDIFF SINTER SINTERCARD SISMEMBER SMEMBERS SMISMEMBER SRANDMEMBER SSCAN SUNION" },
  { READS, "ZCARD ZCOUNT ZDIFF ZINTER ZINTERCARD ZLEXCOUNT ZMSCORE ZRANDMEMBER ZRANGE ZRANGEBYLEX "
           "ZRANGEBYSCORE ZRANK ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE ZREVRANK ZSCAN ZSCORE "
           "ZUNION GEODIST GEOHASH GEOPOS GEORADIUS_RO GEORADIUSBYMEMBER_RO GEOSEARCH" },
  { READS, "XINFO XLEN XPENDING XRANGE XREAD XREVRANGE OBJECT" },
  { READS, "ARCOUNT ARGET ARGETRANGE ARGREP ARINFO ARLASTITEMS ARLEN ARMGET ARNEXT AROP ARSCAN "
           "VCARD VDIM VEMB VGETATTR VINFO VISMEMBER VLINKS VRANDMEMBER VRANGE VSIM" },
  { READS, "JSON.ARRINDEX JSON.ARRLEN JSON.GET JSON.MGET JSON.OBJKEYS JSON.OBJLEN JSON.RESP "
           "JSON.STRLEN JSON.TYPE TS.GET TS.INFO TS.RANGE TS.REVRANGE BF.CARD BF.EXISTS BF.INFO "
           "BF.MEXISTS CF.COUNT CF.EXISTS CF.INFO CF.MEXISTS CMS.INFO CMS.QUERY TOPK.INFO "
           "TOPK.LIST TOPK.QUERY TDIGEST.INFO TDIGEST.QUANTILE" },
  { READS | KEYLESS, "ASKING AUTH COMMAND DBSIZE DISCARD ECHO EXEC HELLO INFO KEYS LASTSAVE LOLWUT "
                     "MONITOR MULTI PING PSUBSCRIBE PUBSUB PUNSUBSCRIBE QUIT RANDOMKEY READONLY "
                     "READWRITE RESET ROLE SCAN SELECT SUBSCRIBE TIME UNSUBSCRIBE UNWATCH FT._LIST "
                     "FT.INFO FT.SEARCH TS.MGET TS.MRANGE TS.MREVRANGE TS.QUERYINDEX" },
  { READS, "SSUBSCRIBE SUNSUBSCRIBE SENTINEL|MASTER SENTINEL|SENTINELS SENTINEL|SLAVES" },
  { READS, "ACL|CAT ACL|GETUSER ACL|LIST ACL|USERS ACL|WHOAMI CLIENT|GETNAME CLIENT|ID CLIENT|INFO "
           "CLIENT|LIST CLIENT|SETNAME CLUSTER|COUNTKEYSINSLOT CLUSTER|GETKEYSINSLOT CLUSTER|INFO "
           "CLUSTER|KEYSLOT CLUSTER|MYID CLUSTER|NODES CLUSTER|SHARDS CLUSTER|SLOTS CONFIG|GET "
           "FUNCTION|LIST KEYGLASS|HAS-FIELD-TTLS "
           "KEYGLASS|HISTORY LATENCY|DOCTOR LATENCY|HISTORY LATENCY|LATEST "
           "MEMORY|DOCTOR MEMORY|STATS MEMORY|USAGE MODULE|LIST SCRIPT|EXISTS SLOWLOG|GET "
           "SLOWLOG|LEN" },

  { KG_COMMAND_FAMILY | KEYLESS, "ACL CLIENT CLUSTER COMMAND CONFIG FUNCTION HOTKEYS KEYGLASS "
                                 "LATENCY MEMORY MODULE OBJECT PUBSUB SCRIPT SENTINEL SLOWLOG "
                                 "XGROUP XINFO" },
  { KEYLESS, "BGREWRITEAOF BGSAVE DEBUG FAILOVER FLUSHALL FLUSHDB PUBLISH REPLICAOF SAVE SHUTDOWN "
             "SLAVEOF SWAPDB WAIT WAITAOF" },
  { KG_COMMAND_BLOCKS,
    "BLMOVE BLMPOP BLPOP BRPOP BRPOPLPUSH BZMPOP BZPOPMAX BZPOPMIN WAIT WAITAOF" },
  { KG_COMMAND_STATEFUL, "ASKING AUTH CLIENT|TRACKING DISCARD EXEC MULTI QUIT READONLY READWRITE "
                         "RESET SELECT UNWATCH WATCH" },
  { KG_COMMAND_STREAMS,
    "MONITOR PSUBSCRIBE PUNSUBSCRIBE SSUBSCRIBE SUBSCRIBE SUNSUBSCRIBE UNSUBSCRIBE" },
  { KG_COMMAND_UNREADABLE, "CLIENT|REPLY PSYNC REPLCONF SCRIPT|DEBUG SYNC" },
  { KG_COMMAND_SLOW, "KEYGLASS|CHECKPOINT KEYGLASS|EXPORT SAVE" },
  { KG_COMMAND_SUMS, "DEL EXISTS TOUCH UNLINK" },
  { KG_COMMAND_GATHERS, "MGET" },
};

/* Where the first key is, when it is not the first argument. */
static const struct
{
  guint index;
  gboolean follows_count;
  const char *names;
} key_places[] = {
  { 2, FALSE, "BITOP MEMORY|USAGE OBJECT XGROUP XINFO" },
  { 2, TRUE, "LMPOP SINTERCARD ZDIFF ZINTER ZINTERCARD ZMPOP ZUNION MSETEX" },
  { 3, TRUE, "BLMPOP BZMPOP EVAL EVAL_RO EVALSHA EVALSHA_RO FCALL FCALL_RO" },
};

typedef struct
{
  KgCommandFlags flags;
  guint key_index;
  gboolean key_follows_count;
} Facts;

static void
add_facts (GHashTable *table, const char *names, Facts added)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);

  for (char **name = list; *name != NULL; name++)
    {
      Facts *facts = g_hash_table_lookup (table, *name);

      if (facts == NULL)
        g_hash_table_insert (table, g_strdup (*name), facts = g_new0 (Facts, 1));
      facts->flags |= added.flags;
      facts->key_index += added.key_index;
      facts->key_follows_count |= added.key_follows_count;
    }
}

static gpointer
build_table (gpointer unused)
{
  GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    add_facts (table, groups[i].names, (Facts){ groups[i].flags });
  for (gsize i = 0; i < G_N_ELEMENTS (key_places); i++)
    add_facts (table, key_places[i].names,
               (Facts){ 0, key_places[i].index, key_places[i].follows_count });
  return table;
}

/* Copies at most half of NAME_SIZE. A word with a NUL or '|' in it must not pass for a listed one.
 */
static char *
copy_upper_case (char *target, const KgRequest *self, guint index)
{
  gsize size;
  const char *word = kg_request_get_argument (self, index, &size);

  for (gsize i = 0; i < MIN (size, NAME_SIZE / 2 - 1); i++)
    *target++ = g_ascii_isgraph (word[i]) && word[i] != '|' ? g_ascii_toupper (word[i]) : '?';
  *target = '\0';
  return target;
}

static Facts
look_up (const KgRequest *self, char name[NAME_SIZE])
{
  static GOnce once = G_ONCE_INIT;
  GHashTable *table = g_once (&once, build_table, NULL);
  char *end = copy_upper_case (name, self, 0);
  const Facts *found = g_hash_table_lookup (table, name);
  Facts facts = found != NULL ? *found : (Facts){ 0 };

  if (!(facts.flags & KG_COMMAND_FAMILY) || kg_request_get_length (self) < 2)
    return facts;

  *end = '|';
  copy_upper_case (end + 1, self, 1);
  if ((found = g_hash_table_lookup (table, name)) != NULL)
    {
      facts.flags |= found->flags;
      facts.key_index += found->key_index;
    }
  return facts;
}

/* The index of @option among the options of XREAD or XREADGROUP, which end with STREAMS; or 0. */
static guint
find_stream_option (const KgRequest *self, const char *option)
{
  for (guint i = 1; i < kg_request_get_length (self); i++)
    {
      if (kg_request_has_word (self, i, option))
        return i;
      if (kg_request_has_word (self, i, "STREAMS"))
        break;
      if (kg_request_has_word (self, i, "GROUP"))
        i += 2;
    }
  return 0;
}

static gboolean
reads_streams (const char *name)
{
  return g_str_equal (name, "XREAD") || g_str_equal (name, "XREADGROUP");
}

/* For subcommands that read or write according to their arguments. */
static gboolean
is_reading_form (const KgRequest *self, const char *name)
{
  if (g_str_equal (name, "ACL|LOG"))
    return !kg_request_has_word (self, 2, "RESET");
  if (g_str_equal (name, "KEYGLASS|CHECKPOINT"))
    return kg_request_has_word (self, 2, "LIST");
  return g_str_equal (name, "KEYGLASS|FAULT") && kg_request_get_length (self) == 2;
}

KgCommandFlags
kg_request_classify (const KgRequest *self)
{
  char name[NAME_SIZE];
  KgCommandFlags flags = look_up (self, name).flags;
  guint length = kg_request_get_length (self);

  if (reads_streams (name) && find_stream_option (self, "BLOCK") != 0)
    flags |= KG_COMMAND_BLOCKS;
  else if (g_str_equal (name, "HELLO") && length > 1)
    flags |= kg_request_has_word (self, 1, "2") ? KG_COMMAND_STATEFUL : KG_COMMAND_UNREADABLE;
  else if (is_reading_form (self, name)
           || ((flags & KG_COMMAND_FAMILY) && length == 2 && kg_request_has_word (self, 1, "HELP")))
    flags |= KG_COMMAND_READS;
  return flags;
}

gboolean
kg_request_is_read_only (const KgRequest *self)
{
  return (kg_request_classify (self) & KG_COMMAND_READS) != 0;
}

guint
kg_request_find_key (const KgRequest *self)
{
  char name[NAME_SIZE];
  Facts facts = look_up (self, name);
  guint index = facts.key_index;

  if (reads_streams (name))
    index = find_stream_option (self, "STREAMS") + 1;
  else if (index == 0 && !(facts.flags & KG_COMMAND_KEYLESS))
    index = 1;
  else if (facts.key_follows_count && kg_request_has_word (self, index - 1, "0"))
    index = 0;
  return index < kg_request_get_length (self) ? index : 0;
}

char *
kg_request_dup_name (const KgRequest *self)
{
  char name[NAME_SIZE];

  look_up (self, name);
  return g_strdelimit (g_strdup (name), "|", ' ');
}
