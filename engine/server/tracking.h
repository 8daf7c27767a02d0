/* Client-side caching: tells clients when keys that they may have cached change. */

#pragma once

#include "server/client.h"
#include "server/server.h"

typedef enum
{
  KGE_TRACK_BROADCAST = 1 << 0,
  KGE_TRACK_OPT_IN = 1 << 1,
  KGE_TRACK_OPT_OUT = 1 << 2,
  KGE_TRACK_NO_LOOP = 1 << 3,
  KGE_TRACK_CACHING = 1 << 4,  /* CLIENT CACHING has reversed the default for this command... */
  KGE_TRACK_JUST_SET = 1 << 5, /* ...or for the next one. */
  KGE_TRACK_BROKEN_REDIRECT = 1 << 6,
} KgeTrackFlags;

/* All the clients that follow a prefix share it. */
typedef struct
{
  KgeSlice *text;
  GPtrArray *clients;
  /* The names to announce before the loop next sleeps, each with the id of the one client that
   * changed it, or 0. */
  GHashTable *changed;
} KgePrefix;

struct KgeTracker
{
  guint flags;
  guint64 redirect; /* The client that gets the messages, or 0 for this one. */
  GPtrArray *prefixes;
};

gboolean kge_tracking_start (KgeServer *server, GError **error);
void kge_tracking_stop (KgeServer *server);
gint64 kge_tracking_tick (KgeServer *server);

/* May be repeated, to change the options or before adding prefixes. */
void kge_tracking_enable (KgeClient *client, KgeTrackFlags flags, guint64 redirect);
void kge_tracking_add_prefix (KgeClient *client, KgeSlice text);
void kge_tracking_disable (KgeClient *client);

/* After each command that has run, and after each top-level one. */
void kge_tracking_remember (KgeCall *call);
void kge_tracking_end_command (KgeCall *call);

void kge_tracking_key_changed (KgeServer *server, KgeSlice name);
void kge_tracking_flush (KgeServer *server);

void kge_tracking_info (KgeServer *server, GString *text);
