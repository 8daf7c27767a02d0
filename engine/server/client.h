/* One conversation with the server: over a socket, or internal (a script, the AOF's replay). */

#pragma once

#include "keyspace/store.h"
#include "protocol/request.h"
#include "server/broadcast.h"
#include "server/census.h"
#include "server/config.h"
#include "server/loan.h"
#include "server/registry.h"

/* What a client may leave waiting, either way, before it has authenticated. */
#define KGE_MOST_UNAUTHENTICATED_BYTES 4096

/* A longer command is read straight into a buffer. */
#define KGE_LONG_COMMAND (32 * 1024)

/* That buffer grows by at least this share, and a key may take it with as much to spare. */
#define KGE_INPUT_SLACK_SHARE 8

typedef struct KgeBlock KgeBlock;
typedef struct KgeLink KgeLink;
typedef struct KgeTracker KgeTracker;
typedef struct KgeTransaction KgeTransaction;
typedef struct KgeUser KgeUser;

typedef enum
{
  KGE_CLIENT_INTERNAL = 1 << 0, /* Not listed, and never flushed: its owner reads `output`. */
  KGE_CLIENT_SCRIPT = 1 << 1,
  KGE_CLIENT_REPLAY = 1 << 2, /* The AOF or a primary: never refused, and no key expires for it. */
  KGE_CLIENT_PRIMARY = 1 << 3,
  KGE_CLIENT_REPLICA = 1 << 4,
  KGE_CLIENT_MONITOR = 1 << 5,
  KGE_CLIENT_SUBSCRIBED = 1 << 6,
  KGE_CLIENT_NEEDS_AUTH = 1 << 7,
  KGE_CLIENT_NO_WAITING = 1 << 8, /* Inside EXEC. */
  KGE_CLIENT_WATCH_BROKEN = 1 << 9,
  KGE_CLIENT_MUTE = 1 << 10, /* Replies are dropped; the owner may still append to `output`. */
  KGE_CLIENT_SKIP_REPLY = 1 << 11,
  KGE_CLIENT_SKIP_NEXT_REPLY = 1 << 12,
  KGE_CLIENT_NO_TOUCH = 1 << 13,
  KGE_CLIENT_NO_EVICT = 1 << 14,
  KGE_CLIENT_READONLY = 1 << 15,
  KGE_CLIENT_UNIX = 1 << 16,
  KGE_CLIENT_BLOCKED = 1 << 17,
  KGE_CLIENT_PAUSED = 1 << 18,
  KGE_CLIENT_CLOSE_AFTER_REPLY = 1 << 19,
  KGE_CLIENT_CLOSED = 1 << 20,
  KGE_CLIENT_PENDING = 1 << 21, /* In the server's queue of clients to attend to. */
  KGE_CLIENT_LOCAL = 1 << 22,   /* From loopback or a Unix socket. */
  KGE_CLIENT_RUNNING = 1 << 23, /* Its input is being run, further up the stack. */
  KGE_CLIENT_HAS_SPOKEN = 1 << 24,
  KGE_CLIENT_AWAITS_TURN = 1 << 25, /* In one of eviction's queues of writers. */
  KGE_CLIENT_GAVE_INPUT = 1 << 26, /* What is being run belongs to a key; the rest is in `input`. */
} KgeClientFlags;

#define KGE_CLIENT_HALTED                                                                          \
  (KGE_CLIENT_BLOCKED | KGE_CLIENT_PAUSED | KGE_CLIENT_CLOSE_AFTER_REPLY | KGE_CLIENT_CLOSED       \
   | KGE_CLIENT_GAVE_INPUT)

typedef enum
{
  KGE_CHANNEL_PLAIN,
  KGE_CHANNEL_PATTERN,
  KGE_CHANNEL_SHARD,
  KGE_CHANNEL_KINDS,
} KgeChannelKind;

struct KgeClient
{
  KgeServer *server;
  KgeDb *db;
  guint flags;
  int protocol;
  KgeUser *user; /* NULL may do anything. */
  KgeTransaction *transaction;
  KgeTracker *tracker;
  KgeCommandSlot *last_command;

  KgeShare share; /* It is sent before `output`. */
  KgeBuffer output;
  KgeLoans loans;
  gsize output_sent;
  gsize output_left;   /* What the last sending left of it. */
  KgeBuffer pushes;    /* Pushed during the client's own command; they follow its reply. */
  KgeBuffer unheard;   /* Takes the replies that are dropped. */
  KgeBuffer input;     /* What has arrived but not run. */
  gsize running_input; /* The bytes that are being run, which may lie outside `input`. */
  KgeProgress progress;
  gboolean resume;    /* `input` should run although nothing new has arrived. */
  gboolean sent_long; /* What last ran from `input` was long, so the next may be too. */

  KgeLink *link; /* NULL without a socket. */
  KgeBlock *block;
  GPtrArray *watches;
  GHashTable *channels[KGE_CHANNEL_KINDS];

  guint64 id;
  char *name;
  char *library_name;
  char *library_version;
  char *address; /* Such as "127.0.0.1:50000". */
  char *local_address;
  gint64 created_at;
  gint64 active_at;
  gint64 over_soft_limit_at;
  gint64 delayed_until; /* By a fault; 0 until it has delayed the present input. */
  struct KgeAuthor *author;
  GList node; /* In the server's list of clients. */
  KgeCensusEntry census;

  /* With `maxmemory`: its last write's kind, and what that added, if much more than it sent. */
  gconstpointer last_write;
  gsize last_added;

  /* For replication, all optional. */
  void (*applied) (KgeClient *client, KgeSlice raw); /* After each command from `input`. */
  void (*drained) (KgeClient *client);               /* All of `output` has been sent. */
  void (*closed) (KgeClient *client);
  void *peer;
};

KgeClient *kge_client_new (KgeServer *server, KgeClientFlags flags);

/* Frees an internal client at once. */
void kge_client_free (KgeClient *client);

/* Drops a listed client with whatever it has not been sent. It is freed before the loop next
 * sleeps, so this is safe anywhere; its own running command still gets its reply. */
void kge_client_close (KgeClient *client);

/* Takes bytes as from the socket, runs the commands that are complete and keeps the rest. */
void kge_client_receive (KgeClient *client, KgeSlice bytes);

/* The same, for bytes that have been added to `input`. */
void kge_client_run_input (KgeClient *client);

/* If @argument of @call nearly fills its client's `input`, moves that to @given and returns TRUE.
 * The caller must keep its memory until the command has been run and propagated. */
gboolean kge_client_give_input (const KgeCall *call, KgeSlice argument, KgeBuffer *given);

/* Has `output` sent before the loop next sleeps. */
void kge_client_schedule (KgeClient *client);

/* Has the input that waited behind a block or pause run before the loop next sleeps. */
void kge_client_resume (KgeClient *client);

/* Lets a client that was paused ask for admission again. */
void kge_client_unpause (KgeClient *client);

/* Where to write an unrequested message for @client. It schedules the sending. */
KgeBuffer *kge_client_push_buffer (KgeClient *client);

/* For whoever carries the output: all of it has gone. */
void kge_client_output_sent (KgeClient *client);

/* Forgets all that the client has not been sent, before it is closed. */
void kge_client_drop_output (KgeClient *client);

/* Back to the state of a new connection, as RESET does. */
void kge_client_reset (KgeClient *client);

/* Runs input that waited, sends output and frees closed clients. */
void kge_clients_attend (KgeServer *server);
gint64 kge_clients_tick (KgeServer *server);
gboolean kge_clients_apply (KgeServer *server, GError **error);
KgeClient *kge_clients_find (KgeServer *server, guint64 id);

static inline gboolean
kge_client_is_allowed (const KgeClient *client, KgeAllowance allowance)
{
  return allowance == KGE_ALLOW_ANYBODY
         || (allowance == KGE_ALLOW_LOCAL && client->flags & KGE_CLIENT_LOCAL);
}

static inline gsize
kge_client_unsent (const KgeClient *client)
{
  return client->output.length - client->output_sent + client->loans.unsent;
}

KgeClientClass kge_client_class (const KgeClient *client);

/* Closes the client, and returns FALSE, if more of its output waits than its class allows. */
gboolean kge_client_check_output (KgeClient *client);

gsize kge_client_memory (const KgeClient *client);

/* Appends the line of CLIENT LIST, without its line break. */
void kge_client_describe (KgeClient *client, GString *text);
