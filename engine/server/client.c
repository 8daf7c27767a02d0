#include "server/client.h"

#include "net/link.h"
#include "server/acl.h"
#include "server/blocking.h"
#include "server/dispatch.h"
#include "server/history.h"
#include "server/monitor.h"
#include "server/pubsub.h"
#include "server/tracking.h"
#include "server/transaction.h"

#define LARGE_BUFFER_SIZE (64 * 1024)
#define MOST_OUTPUT ((gsize) 2 << 30)

/* A busy client keeps a small input buffer from one batch to the next; an idle one, none. */
#define IDLE_AFTER_MS 1000

KgeClient *
kge_client_new (KgeServer *server, KgeClientFlags flags)
{
  const KgeBuffer output = { .limit = MOST_OUTPUT, .heap = server->heap };
  KgeClient *client = g_new (KgeClient, 1);

  *client = (KgeClient){ .server = server,
                         .db = server->dbs,
                         .flags = flags,
                         .protocol = 2,
                         .output = output,
                         .pushes = output,
                         .unheard = output,
                         .input.heap = flags & KGE_CLIENT_REPLAY ? NULL : server->heap,
                         .created_at = server->now,
                         .active_at = server->now,
                         .node.data = client };
  if (flags & KGE_CLIENT_INTERNAL)
    return client;
  client->id = ++server->last_client_id;
  g_queue_push_tail_link (&server->clients, &client->node);
  g_hash_table_insert (server->clients_by_id, &client->id, client);
  kge_census_note (client);
  if (!(flags & KGE_CLIENT_REPLAY))
    kge_acl_greet (client);
  return client;
}

static void
leave_modules (KgeClient *client)
{
  kge_blocking_forget (client);
  kge_transaction_discard (client);
  kge_pubsub_forget (client);
  kge_tracking_disable (client);
  kge_monitors_remove (client);
}

void
kge_client_drop_output (KgeClient *client)
{
  kge_share_clear (&client->share);
  kge_loans_cancel (client);
  client->output.length = client->output_sent;
}

void
kge_client_free (KgeClient *client)
{
  KgeServer *server = client->server;

  client->flags |= KGE_CLIENT_CLOSED;
  if (client->closed != NULL)
    client->closed (client);
  leave_modules (client);
  if (!(client->flags & KGE_CLIENT_INTERNAL))
    {
      g_queue_unlink (&server->clients, &client->node);
      g_hash_table_remove (server->clients_by_id, &client->id);
      kge_census_forget (client);
    }
  if (client->flags & KGE_CLIENT_PENDING)
    for (guint i = 0; i < server->pending_clients->len; i++)
      if (server->pending_clients->pdata[i] == client)
        server->pending_clients->pdata[i] = NULL;

  g_clear_pointer (&client->link, kge_link_free);
  g_clear_pointer (&client->author, kge_author_unref);
  kge_client_drop_output (client);
  if (client->output.capacity + client->input.capacity > LARGE_BUFFER_SIZE)
    kge_server_wake_at (server, server->now);
  kge_buffer_retire (&client->output);
  kge_buffer_clear (&client->pushes);
  kge_buffer_clear (&client->unheard);
  kge_buffer_retire (&client->input);
  g_free (client->name);
  g_free (client->library_name);
  g_free (client->library_version);
  g_free (client->address);
  g_free (client->local_address);
  g_free (client);
}

void
kge_client_reset (KgeClient *client)
{
  leave_modules (client);
  client->flags &= ~(KGE_CLIENT_MUTE | KGE_CLIENT_SKIP_REPLY | KGE_CLIENT_SKIP_NEXT_REPLY
                     | KGE_CLIENT_NO_TOUCH | KGE_CLIENT_NO_EVICT | KGE_CLIENT_READONLY);
  client->db = client->server->dbs;
  client->protocol = 2;
  g_clear_pointer (&client->name, g_free);
  kge_acl_greet (client);
}

void
kge_client_schedule (KgeClient *client)
{
  kge_census_note (client);
  if (client->flags & (KGE_CLIENT_PENDING | KGE_CLIENT_INTERNAL))
    return;
  client->flags |= KGE_CLIENT_PENDING;
  g_ptr_array_add (client->server->pending_clients, client);
}

void
kge_client_close (KgeClient *client)
{
  gboolean owes_reply = client == client->server->current && !client->output.failed;

  client->flags |= owes_reply ? KGE_CLIENT_CLOSE_AFTER_REPLY : KGE_CLIENT_CLOSED;
  kge_client_schedule (client);
}

void
kge_client_resume (KgeClient *client)
{
  client->resume = TRUE;
  kge_client_schedule (client);
}

void
kge_client_unpause (KgeClient *client)
{
  if (client->flags & KGE_CLIENT_PAUSED)
    kge_client_resume (client);
  client->flags &= ~KGE_CLIENT_PAUSED;
}

/* The hard limit stops a reply while it is written. Replicas are checked as their stream is added.
 */
static inline void
prepare_output (KgeClient *client)
{
  gsize hard = client->server->config->output_limits[kge_client_class (client)].hard;

  client->output.limit = hard == 0 || client->flags & (KGE_CLIENT_REPLICA | KGE_CLIENT_REPLAY)
                             ? MOST_OUTPUT
                             : MIN (hard + client->output_sent, MOST_OUTPUT);
  kge_buffer_borrow (&client->output, &client->server->outputs);
}

KgeBuffer *
kge_client_push_buffer (KgeClient *client)
{
  kge_client_schedule (client);
  prepare_output (client);
  return client == client->server->current ? &client->pushes : &client->output;
}

static void
look_again_at (KgeServer *server, gint64 when)
{
  server->clients_due_at = MIN (server->clients_due_at, when);
  kge_server_wake_at (server, when);
}

static void
check_input (KgeClient *client)
{
  gsize limit = client->flags & KGE_CLIENT_NEEDS_AUTH
                    ? KGE_MOST_UNAUTHENTICATED_BYTES
                    : (gsize) client->server->config->client_query_buffer_limit;

  if (G_UNLIKELY (client->flags & KGE_CLIENT_NEEDS_AUTH))
    kge_buffer_shrink (&client->input);
  if (!client->input.failed && (client->input.length <= limit || client->flags & KGE_CLIENT_REPLAY))
    return;
  kge_log (client->server, KGE_LOG_WARNING,
           "Closed %s, whose unfinished input passed %" G_GSIZE_FORMAT
           " bytes or the memory that is left",
           client->address, limit);
  client->server->stats.input_limit_closes++;
  kge_client_close (client);
}

static gsize
run_commands (KgeClient *client, KgeSlice input)
{
  gsize used;

  client->active_at = client->server->now;
  look_again_at (client->server, client->active_at + IDLE_AFTER_MS);
  if (input.length < MAX (client->progress.needed, 1))
    return 0;
  client->progress.needed = 0;
  if (G_UNLIKELY (client->flags & KGE_CLIENT_NEEDS_AUTH)
      && kge_acl_needs_no_password (client->server))
    kge_acl_greet (client);
  prepare_output (client);
  client->flags |= KGE_CLIENT_RUNNING;
  client->running_input = input.length;
  used = kge_dispatch_input (client, input);
  client->running_input = 0;
  kge_census_note (client);
  client->active_at = client->server->now;
  client->flags = (client->flags & ~KGE_CLIENT_RUNNING) | KGE_CLIENT_HAS_SPOKEN;
  if (!(client->flags & KGE_CLIENT_PAUSED))
    client->delayed_until = 0;
  if (client->output.length == 0 && !client->output.failed)
    kge_buffer_return (&client->output, &client->server->outputs);
  return used;
}

gboolean
kge_client_give_input (const KgeCall *call, KgeSlice argument, KgeBuffer *given)
{
  KgeClient *client = call->client;
  KgeBuffer *input = &client->input;
  gsize start = (guintptr) argument.data - (guintptr) input->data;
  gsize end = (guintptr) call->raw.data + call->raw.length - (guintptr) input->data;

  /* A primary's command is looked at again after it has run. */
  if (start >= end || end > input->length || client->flags & KGE_CLIENT_REPLAY || input->failed
      || input->capacity - argument.length > argument.length / KGE_INPUT_SLACK_SHARE)
    return FALSE;
  *given = *input;
  *input = (KgeBuffer){ .heap = input->heap };
  if (end < given->length)
    kge_buffer_append (input, KGE_SLICE (given->data + end, given->length - end));
  client->flags |= KGE_CLIENT_GAVE_INPUT;
  return TRUE;
}

/* Returns the length of what has run. */
static gsize
run_kept_input (KgeClient *client)
{
  gsize total = 0;

  for (;;)
    {
      gsize used = run_commands (client, kge_buffer_slice (&client->input));

      total += used;
      if (!(client->flags & KGE_CLIENT_GAVE_INPUT))
        {
          kge_buffer_consume (&client->input, used);
          return total;
        }
      client->flags &= ~KGE_CLIENT_GAVE_INPUT;
    }
}

void
kge_client_run_input (KgeClient *client)
{
  gsize used;

  client->resume = FALSE;
  used = run_kept_input (client);
  check_input (client);
  if (client->input.length > 0)
    return;
  client->sent_long = used > KGE_LONG_COMMAND;
  if (client->input.capacity > LARGE_BUFFER_SIZE || client->sent_long)
    kge_buffer_return (&client->input, &client->server->inputs);
}

void
kge_client_receive (KgeClient *client, KgeSlice bytes)
{
  gsize used;

  if (client->input.length > 0)
    {
      kge_buffer_append (&client->input, bytes);
      kge_client_run_input (client);
    }
  else if ((used = run_commands (client, bytes)) < bytes.length)
    {
      kge_buffer_append (&client->input, KGE_SLICE (bytes.data + used, bytes.length - used));
      check_input (client);
    }
}

KgeClientClass
kge_client_class (const KgeClient *client)
{
  if (client->flags & KGE_CLIENT_REPLICA)
    return KGE_CLASS_REPLICA;
  return client->flags & KGE_CLIENT_SUBSCRIBED ? KGE_CLASS_PUBSUB : KGE_CLASS_NORMAL;
}

static gboolean
is_over_soft_limit (KgeClient *client, const KgeOutputLimit *limit, gint64 waiting)
{
  KgeServer *server = client->server;
  gint64 deadline;

  if (limit->soft == 0 || waiting < limit->soft)
    {
      client->over_soft_limit_at = 0;
      return FALSE;
    }
  if (client->over_soft_limit_at == 0)
    client->over_soft_limit_at = server->now;
  deadline = client->over_soft_limit_at + limit->soft_seconds * 1000;
  look_again_at (server, deadline + 1);
  return server->now > deadline;
}

gboolean
kge_client_check_output (KgeClient *client)
{
  const KgeOutputLimit *limit = &client->server->config->output_limits[kge_client_class (client)];
  gint64 hard =
      client->flags & KGE_CLIENT_NEEDS_AUTH ? KGE_MOST_UNAUTHENTICATED_BYTES : limit->hard;
  gint64 waiting = kge_client_unsent (client);

  if (G_UNLIKELY (client->flags & KGE_CLIENT_NEEDS_AUTH))
    kge_buffer_shrink (&client->output);
  if (G_LIKELY (!client->output.failed && (hard == 0 || waiting < hard)
                && !is_over_soft_limit (client, limit, waiting)))
    return TRUE;
  if (!(client->flags & KGE_CLIENT_CLOSED))
    {
      kge_log (client->server, KGE_LOG_WARNING,
               "Closed %s, whose unread replies passed the limit or the memory that is left",
               client->address);
      client->server->stats.output_limit_closes++;
    }
  client->flags |= KGE_CLIENT_CLOSED;
  kge_client_schedule (client);
  return FALSE;
}

void
kge_client_output_sent (KgeClient *client)
{
  if (G_UNLIKELY (client->output.capacity > LARGE_BUFFER_SIZE))
    look_again_at (client->server, client->server->now + IDLE_AFTER_MS);
  client->output_sent = 0;
  kge_buffer_return (&client->output, &client->server->outputs);
  kge_census_note (client);
  if (client->flags & KGE_CLIENT_CLOSE_AFTER_REPLY)
    kge_client_close (client);
  else if (client->drained != NULL)
    client->drained (client);
}

/* One of them may shut the server down, and a write after that would not be stored. */
static void
resume_pending (KgeServer *server)
{
  for (guint i = 0; i < server->pending_clients->len && !server->stopping; i++)
    {
      KgeClient *client = server->pending_clients->pdata[i];

      if (client != NULL && client->resume && !(client->flags & KGE_CLIENT_RUNNING))
        kge_client_run_input (client);
    }
}

/* Publishers have their replies first, and so send more while the subscribers are served. Those
 * then get several messages in one write. */
static void
put_sharers_last (GPtrArray *pending)
{
  for (guint i = 0, count = pending->len; i < count; i++)
    {
      KgeClient *client = pending->pdata[i];

      if (client != NULL && client->share.broadcast != NULL)
        g_ptr_array_add (pending, g_steal_pointer (&pending->pdata[i]));
    }
}

void
kge_clients_attend (KgeServer *server)
{
  GPtrArray *pending = server->pending_clients;

  /* While a script overruns, input that waited goes on waiting. */
  if (server->current == NULL)
    {
      resume_pending (server);
      put_sharers_last (pending);
    }
  kge_server_commit (server);

  for (guint i = 0; i < pending->len; i++)
    {
      KgeClient *client = pending->pdata[i];

      if (client == NULL || client->flags & KGE_CLIENT_RUNNING)
        continue;
      if (client->link != NULL)
        kge_client_send (client);
      else if (client->flags & KGE_CLIENT_CLOSE_AFTER_REPLY && client->output.length == 0)
        kge_client_output_sent (client);
      else
        kge_client_check_output (client);

      if (client->resume && !(client->flags & KGE_CLIENT_CLOSED))
        kge_server_wake_at (server, server->now);
      else if (!(client->flags & KGE_CLIENT_CLOSED) || server->current == NULL)
        {
          pending->pdata[i] = NULL;
          client->flags &= ~KGE_CLIENT_PENDING;
          if (client->flags & KGE_CLIENT_CLOSED)
            kge_client_free (client);
        }
    }

  /* An overrunning script may have been started by the loop in resume_pending(). */
  if (server->current == NULL)
    {
      guint kept = 0;

      for (guint i = 0; i < pending->len; i++)
        if (pending->pdata[i] != NULL)
          pending->pdata[kept++] = pending->pdata[i];
      g_ptr_array_set_size (pending, kept);
    }
}

/* One whose wait has just ended has not had the chance to be active. */
static gboolean
may_time_out (const KgeClient *client)
{
  return client->server->config->timeout > 0 && !client->resume
         && !(client->flags
              & (KGE_CLIENT_PRIMARY | KGE_CLIENT_REPLICA | KGE_CLIENT_MONITOR
                 | KGE_CLIENT_SUBSCRIBED | KGE_CLIENT_BLOCKED | KGE_CLIENT_PAUSED));
}

static void
look_at (KgeClient *client)
{
  KgeServer *server = client->server;
  gint64 idle_at = client->active_at + IDLE_AFTER_MS;
  gint64 timeout_at = client->active_at + server->config->timeout * 1000;

  if (server->now < idle_at)
    look_again_at (server, idle_at);
  else if (client->input.length == 0)
    kge_buffer_clear (&client->input);

  if (may_time_out (client) && server->now > timeout_at)
    kge_client_close (client);
  else if (may_time_out (client))
    look_again_at (server, timeout_at + 1);
  kge_client_check_output (client);
  kge_census_note (client);
}

/* Their pages go back to the system in later ticks. */
static void
release_spare_buffers (KgeServer *server)
{
  if (server->outputs.size + server->inputs.size > LARGE_BUFFER_SIZE)
    kge_server_wake_at (server, server->now);
  kge_buffer_pool_clear (&server->outputs);
  kge_buffer_pool_clear (&server->inputs);
}

gint64
kge_clients_tick (KgeServer *server)
{
  if (server->now < server->clients_due_at)
    return server->clients_due_at;
  server->clients_due_at = KGE_NEVER;
  release_spare_buffers (server);
  kge_feeds_rest (server);
  server->census.largest_input = server->census.largest_output = 0;
  for (GList *node = server->clients.head; node != NULL; node = node->next)
    look_at (node->data);

  /* However many clients fall due one after another, all are looked at only so often. */
  return server->clients_due_at = MAX (server->clients_due_at, server->now + IDLE_AFTER_MS / 8);
}

gboolean
kge_clients_apply (KgeServer *server, GError **error)
{
  look_again_at (server, server->now);
  return TRUE;
}

KgeClient *
kge_clients_find (KgeServer *server, guint64 id)
{
  return g_hash_table_lookup (server->clients_by_id, &id);
}

gsize
kge_client_memory (const KgeClient *client)
{
  return sizeof *client + client->output.capacity + client->input.capacity
         + client->unheard.capacity + kge_transaction_memory (client);
}
