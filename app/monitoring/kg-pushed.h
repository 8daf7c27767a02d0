/* The messages of a KgFeed, taken apart. Each reader returns FALSE for anything else, such as a
 * confirmation. Results point into the message. */

#pragma once

#include "kg-reply.h"
#include "kg-request.h"

G_BEGIN_DECLS

typedef struct
{
  const KgReply *channel;
  const KgReply *payload;
} KgPublication;

gboolean kg_publication_read (const KgReply *message, KgPublication *publication);

typedef struct
{
  int database;
  gboolean by_key; /* from a __keyspace channel; the same may come from a __keyevent one too */
  const char *event;
  gsize event_size;
  const char *key;
  gsize key_size;
} KgKeyNotice;

gboolean kg_key_notice_read (const KgReply *message, KgKeyNotice *event);

/* Whether a server whose notify-keyspace-events is @flags announces anything. */
gboolean kg_key_events_are_on (const char *flags);

typedef struct
{
  gint64 time; /* microseconds since 1970, by the server's clock */
  int database;
  const char *client; /* an address, or "lua" */
  gsize client_size;
  const char *command; /* for kg_request_parse() */
} KgMonitorLine;

gboolean kg_monitor_line_read (const KgReply *message, KgMonitorLine *line);

/* The requests that subscribe to what @text names in redis-cli's quoting, as a pipeline. A name
 * with *, ? or [ in it is a pattern. */
GPtrArray *kg_subscriptions_parse (const char *text, GError **error);

G_END_DECLS
