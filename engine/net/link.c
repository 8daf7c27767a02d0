#include "net/link.h"

#include "server/client.h"
#include "server/server.h"

#define READ_SIZE (64 * 1024)
#define MOST_HELD_INPUT (512 * 1024)
#define LONG_REPLIES (32 * 1024)
#define CACHED_REPLIES (256 * 1024)
#define CACHED_FEED (128 * 1024)

/* With the last words of a long command only so much of the next is read as tells whether that is
 * long too; whatever follows it in the buffer would have to be moved. */
#define NEXT_HEADER 1024
#define FEW_WORDS 8

/* Beyond this a command gets room only as its bytes arrive. Under `ulimit -v` room that stays empty
 * is lost to the other clients. */
#define TRUSTED_LENGTH ((gsize) 64 << 20)
#define TRUSTED_ADDRESS_SPACE ((gsize) 1 << 20)

#define LONGEST_READ ((gsize) 2 << 20)

/* Long commands that are waiting are read on, so that their replies leave together, but not for so
 * long that the other clients notice. */
#define MOST_READS 4
#define MOST_READ_ON (512 * 1024)
#define FEW_COMMANDS 64

static void
poll_cb (uv_poll_t *poll, int status, int events)
{
  KgeLink *link = (KgeLink *) poll;

  /* libuv has stopped watching a socket that failed. */
  if (status < 0)
    link->events = 0;
  link->ready (link, status < 0 ? UV_READABLE | UV_WRITABLE : events);
}

KgeLink *
kge_link_new (KgeServer *server, uv_os_sock_t socket, KgeLinkFunc ready, void *owner)
{
  KgeLink *link = g_new (KgeLink, 1);

  *link = (KgeLink){ .socket = socket, .ready = ready, .owner = owner };
  if (uv_poll_init_socket (server->loop, &link->poll, socket) == 0)
    return link;
  kge_socket_close (socket);
  g_free (link);
  return NULL;
}

void
kge_link_watch (KgeLink *link, int events)
{
  if (events == link->events)
    return;
  link->events = events;
  uv_poll_start (&link->poll, events, poll_cb);
}

void
kge_link_check (KgeLink *link)
{
  int events = kge_socket_ready_events (link->socket, link->events);

  if (events != 0)
    link->ready (link, events);
}

void
kge_link_free (KgeLink *link)
{
  uv_close ((uv_handle_t *) &link->poll, (uv_close_cb) g_free);
  kge_socket_close (link->socket);
}

static gboolean
awaits_long_command (const KgeClient *client)
{
  return client->progress.needed > MAX (client->input.length, KGE_LONG_COMMAND)
         && !(client->flags & KGE_CLIENT_HALTED);
}

static gssize
receive_bytes (KgeClient *client, char *room, gsize size)
{
  gssize count = kge_socket_receive (client->link->socket, room, size);

  if (count >= 0)
    {
      client->server->stats.reads++;
      client->server->stats.input_bytes += count;
    }
  return count;
}

/* The buffer is made to fit the command, so that a key can take it. Returns how much to read. */
static gsize
make_room_for_long_command (KgeClient *client)
{
  KgeBuffer *input = &client->input;
  gsize ahead = client->progress.words_left > FEW_WORDS ? READ_SIZE : NEXT_HEADER;
  gsize wanted = MAX (client->progress.needed + ahead, READ_SIZE);
  gboolean counts_unfilled = kge_heap_counts_address_space (client->server->heap);
  gsize trusted = counts_unfilled ? TRUSTED_ADDRESS_SPACE : TRUSTED_LENGTH;
  gsize size;

  kge_buffer_borrow (input, &client->server->inputs);
  if (input->capacity < MIN (wanted, input->length + READ_SIZE)
      || (input->capacity < wanted && input->capacity < trusted))
    kge_buffer_grow_to (input,
                        CLAMP (wanted, input->capacity + input->capacity / KGE_INPUT_SLACK_SHARE,
                               MAX (input->capacity * 2, trusted)));

  /* Where pages count only as they are filled, each read asks for all that it may fill. */
  size = MIN (MIN (input->capacity, wanted) - input->length, LONGEST_READ);
  if (wanted > KGE_MOST_UNASKED_BYTES && input->heap != NULL && !counts_unfilled
      && !kge_heap_has_room (input->heap, size))
    input->failed = TRUE;
  return size;
}

static gssize
read_long_command (KgeClient *client)
{
  KgeBuffer *input = &client->input;
  gsize size = make_room_for_long_command (client);
  gssize count;

  if (input->failed)
    {
      kge_client_run_input (client); /* It reports the failure. */
      return UV_ENOMEM;
    }
  count = receive_bytes (client, input->data + input->length, size);
  if (count < 0)
    return count;
  input->length += count;
  kge_client_run_input (client);
  return count;
}

/* They run from the stack and are never copied, except the start of one that came last time. */
static gssize
read_short_commands (KgeClient *client)
{
  char stack[KGE_LONG_COMMAND + READ_SIZE];
  char *room = stack + KGE_LONG_COMMAND;
  KgeBuffer *input = &client->input;
  gssize count = receive_bytes (client, room, READ_SIZE);
  gsize carried = input->length < MIN ((gsize) count, KGE_LONG_COMMAND) ? input->length : 0;

  if (count < 0)
    return count;
  kge_copy (room - carried, input->data, carried);
  input->length -= carried;
  kge_client_receive (client, KGE_SLICE (room - carried, carried + count));
  return count;
}

static gssize
read_and_run (KgeClient *client)
{
  if (awaits_long_command (client) || (client->input.length == 0 && client->sent_long))
    return read_long_command (client);
  return read_short_commands (client);
}

static gssize
read_waiting_input (KgeClient *client)
{
  const KgeServer *server = client->server;
  guint64 before = server->stats.commands;
  guint64 bytes_before = server->stats.input_bytes;
  gssize count = read_and_run (client);

  for (int reads = 1; reads < MOST_READS && count >= KGE_LONG_COMMAND
                      && server->stats.input_bytes - bytes_before < MOST_READ_ON;
       reads++)
    {
      gboolean has_more = count == READ_SIZE && server->stats.commands - before < FEW_COMMANDS
                          && client->output.length < LONG_REPLIES
                          && !(client->flags & KGE_CLIENT_HALTED);

      if (server->stopping || !(has_more || awaits_long_command (client)))
        break;
      count = read_and_run (client);
    }
  return count;
}

/* Replies that leave together share one write to the AOF, and wake their reader once. Long ones, or
 * those of many clients, gain more by leaving while they are still in the cache; and so does the
 * stream for the replicas, which leaves with them. */
static gboolean
should_hold_replies (const KgeClient *client)
{
  const KgeServer *server = client->server;
  gsize length = client->output.length + client->loans.unsent;

  return server->aof_feed.buffer.length > 0
         || (length < LONG_REPLIES && length * server->pending_clients->len < CACHED_REPLIES
             && server->replica_feed.buffer.length < CACHED_FEED);
}

/* Input that is held, other than by CLIENT PAUSE, or has been released but has yet to run. */
static gboolean
has_input_to_run (const KgeClient *client)
{
  const KgeServer *server = client->server;

  if (client->flags & KGE_CLIENT_PAUSED)
    return server->fault != NULL || server->paused_until == 0;
  return client->resume;
}

static void
client_ready (KgeLink *link, int events)
{
  KgeClient *client = link->owner;
  KgeServer *server = client->server;
  gssize outcome = 0;

  if (client->flags & KGE_CLIENT_CLOSED || server->stopping)
    return;
  if (events & UV_READABLE)
    {
      kge_server_read_clock (server);
      outcome = read_waiting_input (client);
    }

  /* A slow network or a stalled server would still run what was sent before the peer left. The
   * socket is watched again once that has run. */
  if (outcome == UV_EOF && has_input_to_run (client))
    kge_link_watch (link, link->events & ~UV_READABLE);
  else if (outcome < 0 && outcome != UV_EAGAIN)
    {
      /* A peer that has only finished sending still gets what it is owed, unless it waits. */
      gboolean is_owed = outcome == UV_EOF && !(client->flags & KGE_CLIENT_HALTED)
                         && (client->output.length > 0 || client->share.broadcast != NULL);

      client->flags |= is_owed ? KGE_CLIENT_CLOSE_AFTER_REPLY : KGE_CLIENT_CLOSED;
      kge_client_schedule (client);
    }
  else if (should_hold_replies (client))
    kge_client_schedule (client);
  else
    kge_client_send (client);
}

void
kge_client_attach (KgeClient *client, KgeLink *link)
{
  KgeEndpoint peer = kge_socket_peer_endpoint (link->socket);
  KgeEndpoint local = kge_socket_local_endpoint (link->socket);
  const char *path = client->server->config->unixsocket;
  gboolean is_unix = peer.host[0] == '\0' && client->flags & KGE_CLIENT_UNIX;

  g_free (client->address);
  g_free (client->local_address);
  client->address = is_unix ? g_strconcat (path, ":0", NULL) : kge_endpoint_format (&peer);
  client->local_address = is_unix ? g_strdup (client->address) : kge_endpoint_format (&local);
  client->flags |= is_unix || peer.loopback ? KGE_CLIENT_LOCAL : 0;
  client->link = link;
  link->ready = client_ready;
  link->owner = client;
  kge_link_watch (link, UV_READABLE);
}

static gssize
note_sent (KgeClient *client, gssize count)
{
  if (count >= 0)
    {
      client->server->stats.writes++;
      client->server->stats.output_bytes += count;
    }
  return count;
}

static gssize
send_bytes (KgeClient *client, KgeSlice bytes)
{
  return note_sent (client, kge_socket_send (client->link->socket, bytes));
}

/* What does not leave at once joins the output, where a failure is met again. */
void
kge_client_write (KgeClient *client, KgeSlice bytes)
{
  gboolean goes_alone = bytes.length >= LONG_REPLIES && client->link != NULL
                        && client->output.length == 0 && !client->output.failed
                        && !(client->flags & KGE_CLIENT_CLOSED)
                        && client->server->aof_feed.buffer.length == 0;
  gssize count = goes_alone ? send_bytes (client, bytes) : 0;
  gsize sent = MAX (count, 0);

  kge_buffer_append (&client->output, KGE_SLICE (bytes.data + sent, bytes.length - sent));
  kge_client_schedule (client);
}

/* Likewise. */
static void
send_share (KgeClient *client)
{
  KgeSlice bytes = kge_share_bytes (&client->share);
  gboolean goes_alone = client->output.length == 0 && !(client->flags & KGE_CLIENT_CLOSED);
  gssize count = goes_alone ? send_bytes (client, bytes) : 0;
  gsize sent = MAX (count, 0);

  if (sent < bytes.length && !(client->flags & KGE_CLIENT_CLOSED))
    kge_buffer_insert (&client->output, 0, KGE_SLICE (bytes.data + sent, bytes.length - sent));
  kge_share_clear (&client->share);
}

/* Sends up to the place of the second loan. */
static gssize
send_with_loan (KgeClient *client)
{
  const KgeBuffer *output = &client->output;
  const GList *first = client->loans.queue.head;
  const KgeLoan *loan = first->data;
  gsize end = first->next != NULL ? ((const KgeLoan *) first->next->data)->at : output->length;
  const KgeSlice parts[] = {
    KGE_SLICE (output->data + client->output_sent, loan->at - client->output_sent),
    loan->rest,
    KGE_SLICE (output->data + loan->at, end - loan->at),
  };
  gssize count = note_sent (client, kge_socket_send_parts (client->link->socket, parts));
  gsize sent = MAX (count, 0);
  gsize lent = MIN (sent - MIN (sent, parts[0].length), loan->rest.length);

  client->output_sent += sent - lent;
  kge_loan_advance (client, lent);
  return count;
}

static gssize
send_without_loan (KgeClient *client)
{
  const KgeBuffer *output = &client->output;
  gssize count = send_bytes (
      client, KGE_SLICE (output->data + client->output_sent, output->length - client->output_sent));

  client->output_sent += MAX (count, 0);
  return count;
}

static gssize
send_output (KgeClient *client)
{
  KgeBuffer *output = &client->output;
  gboolean is_growing = client->output_left > 0 && kge_client_unsent (client) > client->output_left;
  gssize count =
      G_UNLIKELY (client->loans.unsent > 0) ? send_with_loan (client) : send_without_loan (client);

  if (count < 0)
    return count;

  /* One who is still taking in a long reply is not idle. */
  if (client->link->events & UV_WRITABLE
      && !(client->flags & (KGE_CLIENT_PRIMARY | KGE_CLIENT_REPLICA)))
    client->active_at = client->server->now;

  /* A reader that never quite catches up must not keep all that it has read. */
  if (is_growing && client->output_sent < output->length
      && client->output_sent > output->length / 2)
    {
      kge_buffer_consume (output, client->output_sent);
      for (GList *node = client->loans.queue.head; node != NULL; node = node->next)
        ((KgeLoan *) node->data)->at -= client->output_sent;
      client->output_sent = 0;
    }
  client->output_left = kge_client_unsent (client);
  return count;
}

/* One who is held up for a moment must not run into the limit on input meanwhile. */
static gboolean
takes_input (const KgeClient *client)
{
  return !(client->flags & KGE_CLIENT_CLOSE_AFTER_REPLY)
         && !(client->flags & KGE_CLIENT_PAUSED && client->input.length > MOST_HELD_INPUT);
}

void
kge_client_send (KgeClient *client)
{
  gssize outcome = 0;

  kge_server_commit (client->server);
  if (G_UNLIKELY (client->share.broadcast != NULL))
    send_share (client);
  if (client->flags & KGE_CLIENT_CLOSED
      || ((client->output.failed || client->output.length >= client->output.limit)
          && !kge_client_check_output (client)))
    return;
  if (client->output.length > client->output_sent)
    outcome = send_output (client);
  if (outcome < 0 && outcome != UV_EAGAIN)
    {
      client->flags |= KGE_CLIENT_CLOSED;
      kge_client_schedule (client);
      return;
    }

  if (client->output.length > client->output_sent)
    kge_client_check_output (client);
  else if (outcome > 0 || client->flags & KGE_CLIENT_CLOSE_AFTER_REPLY)
    kge_client_output_sent (client);
  kge_link_watch (client->link, (takes_input (client) ? UV_READABLE : 0)
                                    | (client->output.length > 0 ? UV_WRITABLE : 0));
}
