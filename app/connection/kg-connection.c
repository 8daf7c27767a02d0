#include "kg-connection-private.h"
#include "kg-error-private.h"
#include "kg-mailbox.h"
#include "kg-pump.h"
#include "kg-reply-private.h"

#include <glib/gi18n.h>

/* The caller's side of a batch. */
typedef struct
{
  KgBatch *batch;
  GTask *task; /* NULL once it has returned, and for a push. */
  gulong cancel_handler;
  KgEffects effects;
  gboolean changes_state;
} Call;

struct _KgConnection
{
  GObject parent_instance;

  KgDialer *dialer;
  char *address;
  int database;
  GSource *mailbox;
  KgPump *pump;
  GQueue calls;    /* In the pump's order. */
  GQueue answered; /* Batches that the pump gave back, for the calls at the front. */
  int has_cancelled_call;

  KgConnectionState state;
  gboolean is_dialed;
  gboolean is_pushing;
  gboolean is_asking;
  GError *end;
  gboolean must_report_end;
};

enum
{
  CLOSED,
  PUSHED,
  DIALED,
  REFUSED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (KgConnection, kg_connection, G_TYPE_OBJECT)

static GTask *
steal_task (Call *call)
{
  if (call->cancel_handler != 0)
    g_cancellable_disconnect (g_task_get_cancellable (call->task), call->cancel_handler);
  call->cancel_handler = 0;
  return g_steal_pointer (&call->task);
}

static GError *
explain_failure (KgConnection *self, const Call *call)
{
  GError *error = NULL;

  if (g_atomic_int_get (&call->batch->state) != KG_BATCH_SENT)
    {
      if (!self->is_dialed)
        return g_error_copy (self->end);
      kg_fail (&error, KG_STAGE_NONE, KG_ERROR_LOST, "%s", self->end->message);
    }
  else if (call->effects.writes)
    kg_fail (&error, KG_STAGE_NONE, KG_ERROR_UNKNOWN_OUTCOME,
             _ ("%s The change may or may not have been made, and was not sent again."),
             self->end->message);
  else
    error = g_error_copy (self->end);
  return error;
}

static KgReply *
take_replies (KgConnection *self, KgBatch *batch)
{
  GPtrArray *replies = g_steal_pointer (&batch->replies);

  for (guint i = replies->len; i-- > 0;)
    {
      if (kg_reply_get_kind (replies->pdata[i]) == KG_REPLY_ERROR)
        g_signal_emit (self, signals[REFUSED], 0, batch->requests->pdata[i], replies->pdata[i]);
      if (self->is_asking && kg_request_has_word (batch->requests->pdata[i], 0, "ASKING"))
        g_ptr_array_remove_index (replies, i);
    }
  return kg_reply_new_array (replies);
}

/* Callbacks may run the main loop, so each call leaves the queues before its task returns. */
static void
return_answered (KgConnection *self)
{
  for (KgBatch *batch; (batch = g_queue_pop_head (&self->answered)) != NULL;)
    {
      g_autofree Call *call = g_queue_pop_head (&self->calls);
      g_autoptr (GTask) task = steal_task (call);
      gboolean was_sent = g_atomic_int_get (&batch->state) == KG_BATCH_SENT;

      if (task != NULL && batch->replies->len == batch->requests->len)
        g_task_return_pointer (task, take_replies (self, batch), (GDestroyNotify) kg_reply_unref);
      else if (task != NULL
               && !((call->effects.blocks || !was_sent) && g_task_return_error_if_cancelled (task)))
        g_task_return_error (task, explain_failure (self, call));
      kg_batch_free (batch);
    }
}

static void
return_cancelled (KgConnection *self)
{
  g_autoptr (GPtrArray) tasks = g_ptr_array_new_with_free_func (g_object_unref);

  for (GList *item = self->calls.head; item != NULL; item = item->next)
    {
      Call *call = item->data;
      gboolean is_withdrawn;

      if (call->task == NULL || !g_cancellable_is_cancelled (g_task_get_cancellable (call->task)))
        continue;
      is_withdrawn = g_atomic_int_get (&call->batch->state) == KG_BATCH_WITHDRAWN;
      if (is_withdrawn || (!call->effects.writes && !call->effects.blocks))
        g_ptr_array_add (tasks, steal_task (call));

      /* Without its MULTI or WATCH, what the caller sends next would run unprotected. */
      if (is_withdrawn ? call->changes_state : call->effects.blocks)
        kg_connection_close (self);
    }
  for (guint i = 0; i < tasks->len; i++)
    g_task_return_new_error (tasks->pdata[i], G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Cancelled."));
}

static gboolean
mail_cb (gpointer data)
{
  g_autoptr (KgConnection) self = g_object_ref (data);
  KgPumpNews news;

  if (g_atomic_int_exchange (&self->has_cancelled_call, FALSE))
    return_cancelled (self);

  kg_pump_collect (self->pump, &news);
  while (news.batches.length > 0)
    g_queue_push_tail_link (&self->answered, g_queue_pop_head_link (&news.batches));
  if (g_error_matches (news.end, G_IO_ERROR, G_IO_ERROR_CANCELLED) && self->end == NULL)
    kg_connection_close (self);
  else if (news.end != NULL)
    kg_connection_abort (self, news.end);
  g_clear_error (&news.end);

  if (news.is_dialed && !self->is_dialed)
    {
      self->is_dialed = TRUE;
      g_signal_emit (self, signals[DIALED], 0);
    }
  if (news.pushed != NULL)
    {
      g_autoptr (KgReply) messages = kg_reply_new_array (news.pushed);

      if (self->end == NULL || self->must_report_end)
        g_signal_emit (self, signals[PUSHED], 0, messages, news.n_dropped);
    }
  if (self->must_report_end)
    {
      self->must_report_end = FALSE;
      g_signal_emit (self, signals[CLOSED], 0, self->end);
    }
  return_answered (self);
  return G_SOURCE_CONTINUE;
}

static void
kg_connection_finalize (GObject *object)
{
  KgConnection *self = KG_CONNECTION (object);

  /* Tasks keep the connection alive, so only calls that nobody waits for are left. */
  kg_pump_stop (self->pump);
  kg_pump_unref (self->pump);
  kg_mailbox_free (self->mailbox);
  g_queue_clear_full (&self->calls, g_free);
  kg_dialer_unref (self->dialer);
  g_free (self->address);
  g_clear_error (&self->end);
  G_OBJECT_CLASS (kg_connection_parent_class)->finalize (object);
}

static void
kg_connection_class_init (KgConnectionClass *class)
{
  GType type = G_TYPE_FROM_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = kg_connection_finalize;
  signals[CLOSED] = g_signal_new ("closed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_ERROR);
  signals[PUSHED] = g_signal_new ("pushed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, KG_TYPE_REPLY, G_TYPE_UINT64);
  signals[DIALED] =
      g_signal_new ("dialed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[REFUSED] = g_signal_new ("refused", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_POINTER);
}

static void
kg_connection_init (KgConnection *self)
{
  self->mailbox = kg_mailbox_new (mail_cb, self);
}

KgConnection *
kg_connection_new (KgDialer *dialer, const KgTarget *target)
{
  KgConnection *self = g_object_new (KG_TYPE_CONNECTION, NULL);

  self->dialer = kg_dialer_ref (dialer);
  self->address = g_strdup (target->address);
  self->database = target->database;
  self->pump = kg_pump_start (dialer, target, self->mailbox);
  return self;
}

/* Runs on the thread that cancels, and at once, so that an unsent write stays unsent. */
static void
cancelled_cb (GCancellable *cancellable, gpointer data)
{
  Call *call = data;
  KgConnection *self = g_task_get_source_object (call->task);

  if (g_atomic_int_compare_and_exchange (&call->batch->state, KG_BATCH_QUEUED, KG_BATCH_WITHDRAWN)
      && call->changes_state)
    kg_pump_stop (self->pump);
  g_atomic_int_set (&self->has_cancelled_call, TRUE);
  kg_mailbox_ring (self->mailbox);
}

/* Within a transaction the server remembers the ASKING that came before MULTI. */
static GPtrArray *
add_asking (GPtrArray *requests, KgConnectionState state)
{
  g_autoptr (GPtrArray) plain = requests;
  GPtrArray *asking = kg_pipeline_new ();

  for (guint i = 0; i < plain->len; i++)
    {
      if (!state.in_transaction)
        g_ptr_array_add (asking, kg_request_new ("ASKING", NULL));
      g_ptr_array_add (asking, kg_request_ref (plain->pdata[i]));
      kg_guard_follow (&state, plain->pdata[i]);
    }
  return asking;
}

/* Takes @requests. Without @task they are pushed. */
static gboolean
submit (KgConnection *self, GPtrArray *requests, GTask *task, GError **error)
{
  g_autoptr (GPtrArray) owned = requests;
  GCancellable *cancellable = task != NULL ? g_task_get_cancellable (task) : NULL;
  KgConnectionState next = self->state;
  KgEffects effects;
  Call *call;

  if (g_cancellable_set_error_if_cancelled (cancellable, error)
      || !kg_guard_admit (&next, owned, kg_dialer_get_read_only (self->dialer), &effects, error))
    return FALSE;
  if (self->end != NULL)
    return kg_fail (error, KG_STAGE_NONE, KG_ERROR_LOST, "%s", self->end->message);
  if (task != NULL && (effects.streams || self->is_pushing))
    return kg_fail (error, KG_STAGE_NONE, KG_ERROR_INVALID,
                    _ ("Subscriptions and MONITOR need a connection of their own."));

  if (self->is_asking && task != NULL)
    owned = add_asking (owned, self->state);
  call = g_new0 (Call, 1);
  *call = (Call){ kg_batch_new (g_steal_pointer (&owned)),
                  task != NULL ? g_object_ref (task) : NULL, .effects = effects };
  call->batch->is_untimed = effects.blocks || effects.is_slow;
  call->batch->pushes = task == NULL;
  call->changes_state = memcmp (&next, &self->state, sizeof next) != 0;
  self->state = next;

  g_queue_push_tail (&self->calls, call);
  if (cancellable != NULL)
    call->cancel_handler =
        g_cancellable_connect (cancellable, G_CALLBACK (cancelled_cb), call, NULL);
  kg_pump_submit (self->pump, call->batch);
  return TRUE;
}

void
kg_connection_pipeline_async (KgConnection *self,
                              GPtrArray *requests,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  GError *error = NULL;

  g_task_set_check_cancellable (task, FALSE);
  if (!submit (self, requests, task, &error))
    g_task_return_error (task, error);
}

KgReply *
kg_connection_pipeline_finish (KgConnection *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
kg_connection_send_async (KgConnection *self,
                          KgRequest *request,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  kg_connection_pipeline_async (self, kg_pipeline_new_single (request), cancellable, callback,
                                user_data);
}

KgReply *
kg_connection_send_finish (KgConnection *self, GAsyncResult *result, GError **error)
{
  return kg_reply_unwrap (kg_connection_pipeline_finish (self, result, error), error);
}

gboolean
kg_connection_push (KgConnection *self, KgRequest *request, GError **error)
{
  if (!submit (self, kg_pipeline_new_single (request), NULL, error))
    return FALSE;

  /* A flood must leave room for input and drawing. */
  self->is_pushing = TRUE;
  g_source_set_priority (self->mailbox, G_PRIORITY_DEFAULT_IDLE);
  return TRUE;
}

void
kg_connection_abort (KgConnection *self, const GError *reason)
{
  if (self->end != NULL)
    return;
  self->end = g_error_copy (reason);
  self->must_report_end = TRUE;
  kg_pump_stop (self->pump);
}

void
kg_connection_close (KgConnection *self)
{
  if (self->end == NULL)
    kg_fail (&self->end, KG_STAGE_NONE, KG_ERROR_LOST, _ ("The connection to %s is closed."),
             self->address);
  self->must_report_end = FALSE;
  kg_pump_stop (self->pump);
}

gboolean
kg_connection_is_open (KgConnection *self)
{
  return self->end == NULL;
}

const GError *
kg_connection_get_end (KgConnection *self)
{
  return self->end;
}

const char *
kg_connection_get_address (KgConnection *self)
{
  return self->address;
}

int
kg_connection_get_database (KgConnection *self)
{
  return self->database;
}

const KgConnectionState *
kg_connection_get_state (KgConnection *self)
{
  return &self->state;
}

gboolean
kg_connection_is_dialed (KgConnection *self)
{
  return self->is_dialed;
}

gboolean
kg_connection_is_expecting (KgConnection *self)
{
  Call *first = g_queue_peek_head (&self->calls);

  return !self->is_dialed || (first != NULL && !first->batch->is_untimed && !self->is_pushing);
}

void
kg_connection_set_asking (KgConnection *self)
{
  self->is_asking = TRUE;
}

gboolean
kg_connection_recycle (KgConnection *self)
{
  if (self->end != NULL || self->is_pushing || self->is_asking || self->state.is_altered
      || self->state.in_transaction || self->calls.length > 0)
    return FALSE;
  if (self->state.is_watching)
    kg_connection_send_async (self, kg_request_new ("UNWATCH", NULL), NULL, NULL, NULL);
  return TRUE;
}
