/* The command table's rows, and the call that a handler receives. One row gives dispatch, arity,
 * key positions, ACL categories, COMMAND's replies and help. */

#pragma once

#include "base/buffer.h"
#include "base/heap.h"

typedef struct KgeServer KgeServer;
typedef struct KgeClient KgeClient;
typedef struct KgeCommand KgeCommand;
typedef struct KgeLookahead KgeLookahead;

typedef struct
{
  const KgeSlice *argv; /* Valid during the call only. */
  int argc;
  int protocol; /* 2 or 3. */
  KgeBuffer *output;
  KgeServer *server;
  KgeClient *client;
  KgeHeap *heap;
  const KgeCommand *command;
  KgeSlice raw;              /* The command as it arrived, if that was in RESP; otherwise empty. */
  gboolean failed;           /* An error was replied. */
  gboolean propagated;       /* The handler has said what goes to the AOF and the replicas. */
  const KgeLookahead *ahead; /* What the batch has found out about the first key, or NULL. */
} KgeCall;

/* COMMAND reports those up to KGE_CMD_ALLOW_BUSY, under Redis's names. */
typedef enum
{
  KGE_CMD_WRITE = 1 << 0,
  KGE_CMD_READONLY = 1 << 1,
  KGE_CMD_DENY_OOM = 1 << 2,
  KGE_CMD_ADMIN = 1 << 3,
  KGE_CMD_PUBSUB = 1 << 4,
  KGE_CMD_NO_SCRIPT = 1 << 5,
  KGE_CMD_BLOCKING = 1 << 6,
  KGE_CMD_LOADING = 1 << 7,
  KGE_CMD_STALE = 1 << 8,
  KGE_CMD_SKIP_MONITOR = 1 << 9,
  KGE_CMD_SKIP_SLOWLOG = 1 << 10,
  KGE_CMD_FAST = 1 << 11,
  KGE_CMD_NO_AUTH = 1 << 12,
  KGE_CMD_NO_MANDATORY_KEYS = 1 << 13,
  KGE_CMD_NO_MULTI = 1 << 14,
  KGE_CMD_ALLOW_BUSY = 1 << 15,
  KGE_CMD_MAY_REPLICATE = 1 << 16, /* Not a write itself, yet held by CLIENT PAUSE WRITE. */
  KGE_CMD_BRIEF = 1 << 17,         /* Takes constant time, though Redis does not call it fast. */
  KGE_CMD_NOT_QUEUED = 1 << 18,    /* Runs at once inside MULTI. */
  KGE_CMD_SUBSCRIBED = 1 << 19,    /* Allowed while a RESP2 client is subscribed. */
  KGE_CMD_SECRET = 1 << 20,        /* Its arguments may hold a password. */
  KGE_CMD_FIXED_KEYS = 1 << 21,    /* `find_keys` tells only how the keys are used, not where. */
  KGE_CMD_SKIPS_OVERDUE = 1 << 22, /* Shows no overdue field, even if a hash still has some. */
} KgeCommandFlags;

#define KGE_CMD_FAST_READ (KGE_CMD_READONLY | KGE_CMD_FAST)
#define KGE_CMD_FAST_WRITE (KGE_CMD_WRITE | KGE_CMD_FAST)
#define KGE_CMD_GROW (KGE_CMD_WRITE | KGE_CMD_DENY_OOM)
#define KGE_CMD_FAST_GROW (KGE_CMD_GROW | KGE_CMD_FAST)
#define KGE_CMD_ANY_TIME (KGE_CMD_LOADING | KGE_CMD_STALE)
#define KGE_CMD_OPERATOR (KGE_CMD_ADMIN | KGE_CMD_NO_SCRIPT | KGE_CMD_ANY_TIME)

/* A row names only its family, and `dangerous` where it is not ADMIN; the flags imply the rest. */
typedef enum
{
  KGE_ACL_KEYSPACE = 1 << 0,
  KGE_ACL_READ = 1 << 1,
  KGE_ACL_WRITE = 1 << 2,
  KGE_ACL_SET = 1 << 3,
  KGE_ACL_SORTEDSET = 1 << 4,
  KGE_ACL_LIST = 1 << 5,
  KGE_ACL_HASH = 1 << 6,
  KGE_ACL_STRING = 1 << 7,
  KGE_ACL_BITMAP = 1 << 8,
  KGE_ACL_HYPERLOGLOG = 1 << 9,
  KGE_ACL_GEO = 1 << 10,
  KGE_ACL_STREAM = 1 << 11,
  KGE_ACL_PUBSUB = 1 << 12,
  KGE_ACL_ADMIN = 1 << 13,
  KGE_ACL_FAST = 1 << 14,
  KGE_ACL_SLOW = 1 << 15,
  KGE_ACL_BLOCKING = 1 << 16,
  KGE_ACL_DANGEROUS = 1 << 17,
  KGE_ACL_CONNECTION = 1 << 18,
  KGE_ACL_TRANSACTION = 1 << 19,
  KGE_ACL_SCRIPTING = 1 << 20,
} KgeAclCategory;

/* What a command does to a key, as in COMMAND GETKEYSANDFLAGS. */
typedef enum
{
  KGE_USE_RO = 1 << 0,
  KGE_USE_RW = 1 << 1,
  KGE_USE_OW = 1 << 2,
  KGE_USE_RM = 1 << 3,
  KGE_USE_ACCESS = 1 << 4,
  KGE_USE_UPDATE = 1 << 5,
  KGE_USE_INSERT = 1 << 6,
  KGE_USE_DELETE = 1 << 7,
  KGE_USE_NOT_KEY = 1 << 8, /* A shard channel, which has a slot. */

  KGE_PEEKS = KGE_USE_RO,                                      /* LLEN */
  KGE_READS = KGE_USE_RO | KGE_USE_ACCESS,                     /* GET */
  KGE_INSERTS = KGE_USE_RW | KGE_USE_INSERT,                   /* LPUSH */
  KGE_UPDATES = KGE_USE_RW | KGE_USE_UPDATE,                   /* HSET */
  KGE_MODIFIES = KGE_USE_RW | KGE_USE_ACCESS | KGE_USE_UPDATE, /* INCR */
  KGE_TRIMS = KGE_USE_RW | KGE_USE_DELETE,                     /* SREM */
  KGE_TAKES = KGE_USE_RW | KGE_USE_ACCESS | KGE_USE_DELETE,    /* LPOP */
  KGE_OVERWRITES = KGE_USE_OW | KGE_USE_UPDATE,                /* MSET */
  KGE_REMOVES = KGE_USE_RM | KGE_USE_DELETE,                   /* DEL */
} KgeKeyUse;

typedef struct
{
  gint8 first; /* 0 for an unused range. */
  gint8 last;  /* Counted from the end if negative: -1 is the last argument. */
  gint8 step;
  gint8 counted; /* The argument before `first` gives the number of keys, and `last` is unused. */
  guint16 use;
} KgeKeyRange;

/* clang-format off */
#define KGE_KEY(index, use) { index, index, 1, FALSE, use }
#define KGE_KEYS(first, last, step, use) { first, last, step, FALSE, use }
#define KGE_COUNTED_KEYS(count_index, use) { (count_index) + 1, 0, 1, TRUE, use }
/* clang-format on */

typedef void (*KgeKeyFunc) (int index, KgeKeyUse use, void *user_data);

struct KgeCommand
{
  const char *name; /* In lower case; for a subcommand, its own word alone. */
  void (*run) (KgeCall *call);
  int arity; /* Counts the name; negative for "at least". */
  guint flags;
  guint acl;
  KgeKeyRange keys[2];

  /* Optional, for keys that ranges cannot describe; it then reports all of them, and `keys` serves
   * only COMMAND INFO and prefetching. Returns FALSE if the arguments are malformed. */
  gboolean (*find_keys) (int argc, const KgeSlice *argv, KgeKeyFunc found, void *user_data);

  /* Optional: the argument that names a member of the first key; see KgeTypeInfo.members. */
  int member;

  /* Optional: the flags that admission should judge this call by, where they depend on its
   * arguments (a script's shebang) or on the client (EXEC). */
  guint (*refine_flags) (KgeCall *call);

  /* For a container such as CONFIG. HELP is made from the rows and needs none. */
  const KgeCommand *subcommands;

  const char *syntax; /* The arguments after the name, if any. */
  const char *summary;
};

/* Reports every key of a command whose arity is right. Returns FALSE if they cannot be told. */
gboolean kge_command_find_keys (const KgeCommand *command,
                                int argc,
                                const KgeSlice *argv,
                                KgeKeyFunc found,
                                void *user_data);

guint kge_command_categories (const KgeCommand *command);

/* A command that announced a change goes to the AOF and the replicas as it came, unless its
 * handler calls one of these; any number of times, for commands that replay to the same effect. */
void kge_call_propagate (KgeCall *call, int argc, const KgeSlice *argv);

#define KGE_PROPAGATE(call, ...)                                                                   \
  kge_call_propagate (call, sizeof ((KgeSlice[]){ __VA_ARGS__ }) / sizeof (KgeSlice),              \
                      (KgeSlice[]){ __VA_ARGS__ })

/* Whether anything listens; lets a handler skip building a costly replacement. */
gboolean kge_call_is_propagating (const KgeCall *call);
