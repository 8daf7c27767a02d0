/* Clients that wait: for keys, or for something that another module will announce. */

#pragma once

#include "commands/command.h"
#include "keyspace/store.h"

typedef struct KgeBlock KgeBlock;

typedef struct
{
  const KgeSlice *keys;
  int key_count;
  KgeType type;       /* Only a change to a key of this type wakes the client... */
  gboolean on_delete; /* ...or, with this, its deletion or replacement by another type. */
  gint64 deadline;

  /* Optional: what to run on waking instead of the call's own words, such as XREAD with its `$`
   * resolved. */
  const KgeSlice *argv;
  int argc;
} KgeWait;

/* Parks the client without a reply. Its command runs again, after the writer's whole transaction or
 * script, when one of the keys changes; if it then calls this again it keeps its place and its
 * deadline. A timeout replies with a null array. Returns FALSE where no client may wait (MULTI,
 * scripts, replay), and the handler replies as for a timeout. */
gboolean kge_call_block (KgeCall *call, const KgeWait *wait);

/* Replies for a held client. */
typedef void (*KgeReleaseFunc) (KgeCall *call, void *user_data);

/* Parks the client until kge_client_release() or @deadline; either calls @reply. @user_data is
 * freed with g_free(). Returns FALSE as above, having freed it. */
gboolean kge_call_hold (KgeCall *call, gint64 deadline, KgeReleaseFunc reply, void *user_data);

/* The user data if @client is held with @reply; otherwise NULL. */
void *kge_client_held_for (KgeClient *client, KgeReleaseFunc reply);

/* Ends any wait as its timeout would or, given @error, with that. */
void kge_client_release (KgeClient *client, const char *error);

/* For the rest of the server. */
gboolean kge_blocking_start (KgeServer *server, GError **error);
void kge_blocking_stop (KgeServer *server);
void kge_blocking_key_changed (KgeServer *server, KgeDb *db, KgeSlice name);
void kge_blocking_db_changed (KgeServer *server, KgeDb *db);
void kge_blocking_serve (KgeServer *server);
void kge_blocking_forget (KgeClient *client);
gint64 kge_blocking_tick (KgeServer *server);
void kge_blocking_count_keys (KgeServer *server, gsize *keys, gsize *keys_on_delete);
gsize kge_blocking_count_timeouts (KgeServer *server);
