#include "kg-pushed.h"

gboolean
kg_publication_read (const KgReply *message, KgPublication *publication)
{
  const KgReply *kind = kg_reply_get_element (message, 0);
  gsize first = kg_reply_is_text (kind, "pmessage") ? 2 : 1;

  publication->channel = kg_reply_get_element (message, first);
  publication->payload = kg_reply_get_element (message, first + 1);
  return first == 2 || kg_reply_is_text (kind, "message");
}

gboolean
kg_key_notice_read (const KgReply *message, KgKeyNotice *event)
{
  KgPublication publication;
  const char *channel;
  char *rest;
  gsize size;

  if (!kg_publication_read (message, &publication))
    return FALSE;
  channel = kg_reply_get_data (publication.channel, &size);
  event->by_key = g_str_has_prefix (channel, "__keyspace@");
  if (!event->by_key && !g_str_has_prefix (channel, "__keyevent@"))
    return FALSE;
  event->database = g_ascii_strtoll (strchr (channel, '@') + 1, &rest, 10);
  if (!g_str_has_prefix (rest, "__:"))
    return FALSE;
  rest += strlen ("__:");
  size -= rest - channel;

  if (event->by_key)
    {
      event->key = rest;
      event->key_size = size;
      event->event = kg_reply_get_data (publication.payload, &event->event_size);
    }
  else
    {
      event->event = rest;
      event->event_size = size;
      event->key = kg_reply_get_data (publication.payload, &event->key_size);
    }
  return TRUE;
}

gboolean
kg_key_events_are_on (const char *flags)
{
  return strpbrk (flags, "KE") != NULL && strspn (flags, "KE") < strlen (flags);
}

/* The form is: 1700000000.123456 [0 127.0.0.1:50000] "GET" "name" */
gboolean
kg_monitor_line_read (const KgReply *message, KgMonitorLine *line)
{
  const char *end;
  char *rest;
  guint64 seconds = g_ascii_strtoull (kg_reply_get_data (message, NULL), &rest, 10);

  if (*rest != '.' || seconds > G_MAXUINT32)
    return FALSE;
  line->time = seconds * G_USEC_PER_SEC + g_ascii_strtoull (rest + 1, &rest, 10) % G_USEC_PER_SEC;
  if (!g_str_has_prefix (rest, " ["))
    return FALSE;
  line->database = g_ascii_strtoll (rest + 2, &rest, 10);
  end = strstr (rest, "] \"");
  if (*rest != ' ' || end == NULL)
    return FALSE;
  line->client = rest + 1;
  line->client_size = end - line->client;
  line->command = end + 2;
  return TRUE;
}

GPtrArray *
kg_subscriptions_parse (const char *text, GError **error)
{
  g_autoptr (KgRequest) names = kg_request_parse (text, error);
  GPtrArray *requests;

  if (names == NULL)
    return NULL;
  requests = kg_pipeline_new ();
  for (guint i = 0; i < kg_request_get_length (names); i++)
    {
      gsize size;
      const char *name = kg_request_get_argument (names, i, &size);
      gboolean is_pattern =
          memchr (name, '*', size) || memchr (name, '?', size) || memchr (name, '[', size);
      KgRequest *request = kg_request_new (is_pattern ? "PSUBSCRIBE" : "SUBSCRIBE", NULL);

      kg_request_add_data (request, name, size);
      g_ptr_array_add (requests, request);
    }
  return requests;
}
