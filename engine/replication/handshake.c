#include "net/dial.h"
#include "persist/install.h"
#include "persist/state.h"
#include "protocol/resp.h"
#include "replication/failover.h"
#include "replication/state.h"
#include "replication/upstream.h"

#define RECEIVE_SIZE (256 * 1024)

/* Valkey leaves out field deadlines, or fails, for a replica that does not claim this version. */
#define VALKEY_VERSION "9.0.0"

static void G_GNUC_NULL_TERMINATED
add_command (KgeUpstream *upstream, KgeBuffer *request, ...)
{
  KgeSlice words[5];
  int count = 0;
  va_list arguments;

  va_start (arguments, request);
  for (const char *word; (word = va_arg (arguments, const char *)) != NULL;)
    words[count++] = kge_slice_of (word);
  va_end (arguments);
  kge_resp_command (request, count, words);
  upstream->replies_due++;
}

/* A new socket takes these few bytes at once. */
static void
send_request (KgeUpstream *upstream, const KgeBuffer *request)
{
  if (kge_socket_send (upstream->link->socket, kge_buffer_slice (request))
      != (gssize) request->length)
    kge_upstream_fail (upstream, "the connection was closed");
}

void
kge_handshake_begin (KgeUpstream *upstream)
{
  const KgeConfig *config = upstream->server->config;
  g_autofree char *port =
      g_strdup_printf ("%d", config->replica_announce_port > 0 ? (int) config->replica_announce_port
                                                               : upstream->server->port);
  g_auto (KgeBuffer) request = { 0 };

  upstream->state = KGE_UPSTREAM_GREETING;
  upstream->replies_due = 0;
  upstream->is_authenticating = *config->masterauth != '\0';
  if (upstream->is_authenticating && *config->masteruser != '\0')
    add_command (upstream, &request, "AUTH", config->masteruser, config->masterauth, NULL);
  else if (upstream->is_authenticating)
    add_command (upstream, &request, "AUTH", config->masterauth, NULL);
  add_command (upstream, &request, "PING", NULL);
  add_command (upstream, &request, "REPLCONF", "listening-port", port, NULL);
  if (*config->replica_announce_ip != '\0')
    add_command (upstream, &request, "REPLCONF", "ip-address", config->replica_announce_ip, NULL);
  add_command (upstream, &request, "REPLCONF", "capa", "eof", "capa", "psync2", NULL);
  add_command (upstream, &request, "REPLCONF", "version", VALKEY_VERSION, NULL);
  send_request (upstream, &request);
}

static void
ask_for_stream (KgeUpstream *upstream)
{
  KgeReplication *replication = upstream->server->replication;
  g_autofree char *next = g_strdup_printf ("%" G_GINT64_FORMAT, replication->offset + 1);
  g_auto (KgeBuffer) request = { 0 };

  upstream->state = KGE_UPSTREAM_ASKING;
  if (replication->has_history)
    add_command (upstream, &request, "PSYNC", replication->id, next,
                 replication->failover != NULL ? "FAILOVER" : NULL, NULL);
  else
    add_command (upstream, &request, "PSYNC", "?", "-1", NULL);
  send_request (upstream, &request);
}

/* Servers refuse the options that they do not know, which is harmless. */
static void
read_greeting (KgeUpstream *upstream, const char *line)
{
  if (*line == '-' && (upstream->is_authenticating || g_str_has_prefix (line, "-NOAUTH")))
    kge_upstream_fail (upstream, "it answers \"%.200s\"; see the setting masterauth", line + 1);
  else if (*line != '+' && *line != '-')
    kge_upstream_fail (upstream, "it does not answer as a Redis server does");
  else if (--upstream->replies_due == 0)
    ask_for_stream (upstream);
  upstream->is_authenticating = FALSE;
}

static void
read_verdict (KgeUpstream *upstream, const char *line)
{
  KgeServer *server = upstream->server;
  g_auto (GStrv) words = g_strsplit (line, " ", 4);
  guint count = g_strv_length (words);
  gboolean has_id = count >= 2 && strlen (words[1]) == KGE_ID_LENGTH;

  if (g_str_equal (words[0], "+CONTINUE") && server->replication->has_history)
    {
      kge_failover_note_success (server);
      if (has_id && !g_str_equal (words[1], server->replication->id))
        kge_history_rename (server, words[1]);
      kge_follower_begin (upstream);
    }
  else if (g_str_equal (words[0], "+FULLRESYNC") && has_id && count >= 3
           && kge_parse_integer (kge_slice_of (words[2]), &upstream->offset)
           && upstream->offset >= 0 && upstream->offset < G_MAXINT64 / 2)
    {
      kge_failover_note_success (server);
      g_strlcpy (upstream->id, words[1], sizeof upstream->id);
      upstream->state = KGE_UPSTREAM_EXPECTING;
    }
  else
    kge_upstream_fail (upstream, "it answers \"%.200s\"", line + (*line == '-'));
}

static void
read_snapshot_size (KgeUpstream *upstream, const char *line)
{
  KgeServer *server = upstream->server;
  gboolean has_mark = g_str_has_prefix (line, "$EOF:") && strlen (line + 5) == KGE_ID_LENGTH;
  g_autoptr (GError) error = NULL;

  upstream->snapshot_size = -1;
  if (has_mark)
    memcpy (upstream->end_mark, line + 5, KGE_ID_LENGTH);
  if (!has_mark
      && (*line != '$' || !kge_parse_integer (kge_slice_of (line + 1), &upstream->snapshot_size)
          || upstream->snapshot_size < 0))
    kge_upstream_fail (upstream, "it sends \"%.200s\" in place of a snapshot", line);
  else if (!kge_file_open_scratch (&upstream->snapshot, server->persistence->disk,
                                   server->config->dir, &error))
    kge_upstream_fail (upstream, "%s", error->message);
  else
    upstream->state = KGE_UPSTREAM_RECEIVING;
}

static void
installed (KgeServer *server, const KgeLoadReport *report)
{
  KgeUpstream *upstream = server->replication->upstream;

  upstream->db = report->stream_db;
  kge_history_replace (server, upstream->id, upstream->offset);
  kge_history_record (server);
}

static void
loaded (KgeServer *server, const GError *error, void *user_data)
{
  KgeUpstream *upstream = user_data;

  upstream->install = NULL;
  if (error == NULL)
    kge_follower_begin (upstream);
  else
    {
      kge_upstream_fail (upstream, "%s", error->message);
      upstream->heartbeat_at = server->now + KGE_MOST_REST_MS;
    }
}

/* Returns how much of the input belongs to the snapshot. A primary that ends it with a mark sends
 * nothing more until it is acknowledged. */
static gsize
measure_part (const KgeUpstream *upstream, gboolean *is_last)
{
  const KgeBuffer *input = &upstream->input;
  gsize length;

  if (upstream->snapshot_size >= 0)
    {
      guint64 left = upstream->snapshot_size - upstream->snapshot.size;

      *is_last = input->length >= left;
      return MIN (input->length, left);
    }
  length = input->length - MIN (input->length, KGE_ID_LENGTH);
  *is_last = input->length >= KGE_ID_LENGTH
             && memcmp (input->data + length, upstream->end_mark, KGE_ID_LENGTH) == 0;
  return length;
}

static void
read_snapshot (KgeUpstream *upstream)
{
  g_autoptr (GError) error = NULL;
  gboolean is_last;
  gsize length = measure_part (upstream, &is_last);

  if (!kge_file_append (&upstream->snapshot, KGE_SLICE (upstream->input.data, length), &error))
    {
      kge_upstream_fail (upstream, "%s", error->message);
      upstream->heartbeat_at = upstream->server->now + KGE_MOST_REST_MS;
      return;
    }
  kge_buffer_consume (&upstream->input,
                      is_last && upstream->snapshot_size < 0 ? upstream->input.length : length);
  if (!is_last)
    return;

  /* Errors name the file, whose own name would say nothing. */
  g_free (upstream->snapshot.path);
  upstream->snapshot.path = g_strdup ("its snapshot");
  upstream->state = KGE_UPSTREAM_LOADING;
  kge_link_watch (upstream->link, 0);
  upstream->install = kge_install_queue (upstream->server, &upstream->snapshot, installed);
  upstream->install->done = loaded;
  upstream->install->user_data = upstream;
}

static gboolean
reads_lines (const KgeUpstream *upstream)
{
  return upstream->state >= KGE_UPSTREAM_GREETING && upstream->state <= KGE_UPSTREAM_EXPECTING;
}

static gboolean
read_line (KgeUpstream *upstream)
{
  g_autofree char *bytes = kge_take_line (&upstream->input);
  g_autofree char *line = bytes != NULL ? g_utf8_make_valid (bytes, -1) : NULL;

  /* A busy primary sends empty lines as a sign of life. */
  if (line == NULL || *line == '\0')
    return line != NULL;
  if (upstream->state == KGE_UPSTREAM_GREETING)
    read_greeting (upstream, line);
  else if (upstream->state == KGE_UPSTREAM_ASKING)
    read_verdict (upstream, line);
  else
    read_snapshot_size (upstream, line);
  return TRUE;
}

void
kge_handshake_receive (KgeUpstream *upstream)
{
  if (upstream->state == KGE_UPSTREAM_LOADING)
    return;
  if (kge_socket_receive_into (upstream->link->socket, &upstream->input, RECEIVE_SIZE) < 0)
    {
      kge_upstream_fail (upstream, "the connection was closed");
      return;
    }
  while (reads_lines (upstream) && read_line (upstream))
    continue;
  if (upstream->state == KGE_UPSTREAM_RECEIVING)
    read_snapshot (upstream);
  else if (reads_lines (upstream) && upstream->input.length > KGE_MAX_LINE_LENGTH)
    kge_upstream_fail (upstream, "it does not answer as a Redis server does");
}
