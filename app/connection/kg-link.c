#include "kg-link.h"

#include "kg-error-private.h"
#include "kg-reader.h"
#include "kg-reply-private.h"
#include "kg-request-private.h"
#include "kg-secrets.h"

#include <glib/gi18n.h>

/* Small arguments are gathered into writes of about this size. */
#define GATHER_SIZE (64 * 1024)

/* Describing a command for the log costs more than sending it. */
#define MAX_LOGGED_REQUESTS 200

struct KgLink
{
  GIOStream *stream;
  char *address;
  KgProfile *profile;
  KgJournal *journal;
  gboolean quiet;
  int database;
  KgReader *reader;
  guint n_unheeded; /* Replies to drop before the next that counts. */

  GString *gathered;   /* Comes after all of `outgoing`. */
  GQueue outgoing;     /* GBytes */
  gsize written;       /* Of the first of them. */
  gint64 silent_since; /* 0 while nothing is expected. */

  /* Kept between waits: removing a source wakes its context, so the next wait would end at once. */
  GSource *readable;
  GSource *writable;
};

static void
drop_source (GSource **slot)
{
  if (*slot != NULL)
    g_source_destroy (*slot);
  g_clear_pointer (slot, g_source_unref);
}

KgLink *
kg_link_new (GIOStream *stream, const char *address, KgProfile *profile, KgJournal *journal)
{
  KgLink *self = g_new0 (KgLink, 1);

  self->stream = stream;
  self->address = g_strdup (address);
  self->profile = g_object_ref (profile);
  self->journal = kg_journal_ref (journal);
  self->reader = kg_reader_new (KG_MAX_REPLY_SIZE);
  self->gathered = g_string_new (NULL);
  return self;
}

void
kg_link_free (KgLink *self)
{
  drop_source (&self->readable);
  drop_source (&self->writable);

  /* A TLS goodbye could wait for ever on a hung server, so the socket is shut beneath it. */
  if (G_IS_TLS_CONNECTION (self->stream))
    {
      g_autoptr (GSocketConnection) base = NULL;

      g_object_get (self->stream, "base-io-stream", &base, NULL);
      g_socket_shutdown (g_socket_connection_get_socket (base), TRUE, TRUE, NULL);
    }
  g_object_unref (self->stream);
  g_free (self->address);
  g_object_unref (self->profile);
  kg_journal_unref (self->journal);
  kg_reader_free (self->reader);
  g_string_free (self->gathered, TRUE);
  g_queue_clear_full (&self->outgoing, (GDestroyNotify) g_bytes_unref);
  g_free (self);
}

const char *
kg_link_get_address (KgLink *self)
{
  return self->address;
}

void
kg_link_set_quiet (KgLink *self, gboolean quiet)
{
  self->quiet = quiet;
}

static void
seal_gathered (KgLink *self)
{
  if (self->gathered->len > 0)
    g_queue_push_tail (&self->outgoing, g_bytes_new (self->gathered->str, self->gathered->len));
  g_string_truncate (self->gathered, 0);
}

static void
append_header (GString *text, char type, gsize number)
{
  char buffer[24] = { [22] = '\r', [23] = '\n' };
  char *start = &buffer[22];

  do
    *--start = (char) ('0' + number % 10);
  while ((number /= 10) != 0);
  *--start = type;
  g_string_append_len (text, start, buffer + sizeof buffer - start);
}

static const char *
find_new_name (KgLink *self, const char *name, gsize size)
{
  g_autofree char *upper_case = NULL;

  if (g_hash_table_size (self->profile->renamed_commands) == 0)
    return NULL;
  upper_case = g_ascii_strup (name, size);
  return g_hash_table_lookup (self->profile->renamed_commands, upper_case);
}

static void
encode (KgLink *self, const KgRequest *request)
{
  append_header (self->gathered, '*', kg_request_get_length (request));
  for (guint i = 0; i < kg_request_get_length (request); i++)
    {
      gsize size;
      const char *data = kg_request_get_argument (request, i, &size);
      const char *new_name = i == 0 ? find_new_name (self, data, size) : NULL;
      GBytes *large = kg_request_peek_bytes (request, i);

      if (new_name != NULL)
        size = strlen (data = new_name);
      append_header (self->gathered, '$', size);
      if (large != NULL && new_name == NULL)
        {
          seal_gathered (self);
          g_queue_push_tail (&self->outgoing, g_bytes_ref (large));
        }
      else
        g_string_append_len (self->gathered, data, size);
      g_string_append_len (self->gathered, "\r\n", 2);
    }
  if (self->gathered->len >= GATHER_SIZE)
    seal_gathered (self);
}

void
kg_link_queue (KgLink *self, const KgRequest *request)
{
  if (!self->quiet)
    kg_journal_record_command (self->journal, self->address, self->database, request,
                               self->profile);
  encode (self, request);
}

void
kg_link_queue_all (KgLink *self, GPtrArray *requests)
{
  for (guint i = 0; i < requests->len; i++)
    (i < MAX_LOGGED_REQUESTS ? kg_link_queue : encode) (self, requests->pdata[i]);
  if (!self->quiet && requests->len > MAX_LOGGED_REQUESTS)
    kg_journal_record_omitted (self->journal, self->address, self->database,
                               requests->len - MAX_LOGGED_REQUESTS);
}

void
kg_link_queue_unheeded (KgLink *self, const KgRequest *request)
{
  kg_link_queue (self, request);
  self->n_unheeded++;
}

static GPollableInputStream *
get_input (KgLink *self)
{
  return G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (self->stream));
}

static GPollableOutputStream *
get_output (KgLink *self)
{
  return G_POLLABLE_OUTPUT_STREAM (g_io_stream_get_output_stream (self->stream));
}

/* Returns 0 if @cause only says to wait, and otherwise -1 with @error set. */
static gssize
judge_failure (KgLink *self, const GError *cause, GError **error)
{
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return 0;
  if (cause == NULL || g_error_matches (cause, G_TLS_ERROR, G_TLS_ERROR_EOF))
    kg_fail (error, KG_STAGE_NONE, KG_ERROR_LOST, _ ("The server at %s closed the connection."),
             self->address);
  else
    kg_fail (error, KG_STAGE_NONE, KG_ERROR_LOST, _ ("The connection to %s was lost: %s."),
             self->address, cause->message);
  return -1;
}

static gssize
write_some (KgLink *self, GError **error)
{
  g_autoptr (GError) cause = NULL;
  const char *data;
  gsize size;
  gssize count;

  seal_gathered (self);
  if (g_queue_is_empty (&self->outgoing))
    return 0;

  data = g_bytes_get_data (g_queue_peek_head (&self->outgoing), &size);
  count = g_pollable_output_stream_write_nonblocking (get_output (self), data + self->written,
                                                      size - self->written, NULL, &cause);
  if (count < 0)
    return judge_failure (self, cause, error);

  self->written += count;
  if (self->written == size)
    {
      g_bytes_unref (g_queue_pop_head (&self->outgoing));
      self->written = 0;
    }
  return count;
}

static gssize
read_some (KgLink *self, GPtrArray *replies, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gsize size;
  char *space = kg_reader_get_space (self->reader, &size);
  gssize count =
      g_pollable_input_stream_read_nonblocking (get_input (self), space, size, NULL, &cause);
  KgReply *reply;

  if (count <= 0)
    return judge_failure (self, cause, error);

  kg_reader_commit (self->reader, count);
  while (kg_reader_next (self->reader, &reply, error))
    {
      if (reply == NULL)
        return count;
      if (self->n_unheeded == 0)
        g_ptr_array_add (replies, reply);
      else
        {
          self->n_unheeded--;
          kg_reply_unref (reply);
        }
    }
  return -1;
}

static GSource *
attach (GSource *source, GMainContext *context)
{
  g_source_set_dummy_callback (source);
  g_source_attach (source, context);
  return source;
}

static void
wait_for_stream (KgLink *self, gint64 deadline, GMainContext *context)
{
  if (g_queue_is_empty (&self->outgoing))
    drop_source (&self->writable);
  if (self->readable == NULL)
    self->readable =
        attach (g_pollable_input_stream_create_source (get_input (self), NULL), context);
  if (self->writable == NULL && !g_queue_is_empty (&self->outgoing))
    self->writable =
        attach (g_pollable_output_stream_create_source (get_output (self), NULL), context);
  g_source_set_ready_time (self->readable, deadline);
  g_main_context_iteration (context, TRUE);
}

gboolean
kg_link_move (KgLink *self,
              GPtrArray *replies,
              gboolean expecting,
              GMainContext *context,
              GError **error)
{
  int timeout = self->profile->timeout;
  gssize n_read;
  gssize n_written;
  gint64 deadline = -1;

  /* Reading comes first: a server that hangs up has often said why. */
  if ((n_read = read_some (self, replies, error)) < 0)
    return FALSE;
  if ((n_written = write_some (self, error)) < 0)
    return FALSE;

  if (!expecting || n_read > 0 || n_written > 0)
    self->silent_since = 0;
  if (n_read > 0 || n_written > 0)
    return TRUE;

  if (expecting)
    {
      if (self->silent_since == 0)
        self->silent_since = g_get_monotonic_time ();
      deadline = self->silent_since + timeout * G_TIME_SPAN_SECOND;
      if (g_get_monotonic_time () >= deadline)
        return kg_fail (error, KG_STAGE_NONE, KG_ERROR_TIMED_OUT,
                        ngettext ("Timed out: %s did not answer for %d second.",
                                  "Timed out: %s did not answer for %d seconds.", timeout),
                        self->address, timeout);
    }
  wait_for_stream (self, deadline, context);
  return TRUE;
}

KgReply *
kg_link_accept_reply (KgLink *self, const KgRequest *request, KgReply *reply)
{
  g_autofree char *message = NULL;
  gsize size;

  if (reply->kind == KG_REPLY_STATUS && kg_request_has_word (request, 0, "SELECT")
      && kg_reply_is_text (reply, "OK"))
    {
      const char *data = kg_request_get_argument (request, 1, &size);
      g_autofree char *number = g_strndup (data, size);

      self->database = (int) g_ascii_strtoll (number, NULL, 10);
    }
  if (reply->kind != KG_REPLY_ERROR
      || kg_request_find_secrets (request, self->profile) == kg_request_get_length (request))
    return reply;

  message = kg_request_redact (request, self->profile, reply->data);
  kg_reply_unref (reply);
  return kg_reply_new_error (KG_ERROR_FAILED, message);
}

static void
wake_cb (GCancellable *cancellable, gpointer context)
{
  g_main_context_wakeup (context);
}

/* A GCancellableSource would leak if it were cancelled while being freed. */
static void
await_replies (KgLink *self,
               GPtrArray *replies,
               guint count,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  gulong handler = 0;

  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (wake_cb), context, NULL);
  while (replies->len < count && !g_cancellable_set_error_if_cancelled (cancellable, error))
    if (!kg_link_move (self, replies, TRUE, context, error))
      break;
  g_cancellable_disconnect (cancellable, handler);
  drop_source (&self->readable);
  drop_source (&self->writable);
}

KgReply *
kg_link_call_all (KgLink *self, GPtrArray *requests, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) owned = requests;
  g_autoptr (GPtrArray) replies = kg_replies_new ();
  g_autoptr (GError) cause = NULL;

  for (guint i = 0; i < owned->len; i++)
    kg_link_queue (self, owned->pdata[i]);
  await_replies (self, replies, owned->len, cancellable, &cause);
  if (replies->len < owned->len)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }

  for (guint i = 0; i < owned->len; i++)
    replies->pdata[i] = kg_link_accept_reply (self, owned->pdata[i], replies->pdata[i]);
  return kg_reply_new_array (g_steal_pointer (&replies));
}

KgReply *
kg_link_call (KgLink *self, KgRequest *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (KgReply) replies =
      kg_link_call_all (self, kg_pipeline_new_single (request), cancellable, error);

  return replies != NULL ? kg_reply_ref (kg_reply_get_element (replies, 0)) : NULL;
}
