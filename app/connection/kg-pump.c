#include "kg-pump.h"

#include "kg-mailbox.h"
#include "kg-reply-private.h"

/* What a flood may pile up while the main thread is busy; beyond it the oldest messages go. */
#define MAX_PUSHED_COUNT 4096
#define MAX_PUSHED_SIZE (64 * 1024 * 1024)

struct KgPump
{
  KgDialer *dialer;
  KgTarget target;
  GSource *mailbox;
  GMainContext *mailbox_context;
  GMainContext *context;
  GCancellable *stop;

  /* The thread's own. */
  KgLink *link;
  GQueue sent;
  gboolean is_pushing;

  GMutex lock;
  GQueue submitted;
  GQueue finished;
  GQueue pushed;
  gsize pushed_size;
  guint64 n_dropped;
  gboolean is_dialed;
  GError *end;
};

KgBatch *
kg_batch_new (GPtrArray *requests)
{
  KgBatch *batch = g_new0 (KgBatch, 1);

  batch->requests = requests;
  batch->replies = kg_replies_new ();
  return batch;
}

void
kg_batch_free (KgBatch *batch)
{
  g_ptr_array_unref (batch->requests);
  g_clear_pointer (&batch->replies, g_ptr_array_unref);
  g_free (batch);
}

static void
move_all (GQueue *source, GQueue *target)
{
  while (!g_queue_is_empty (source))
    g_queue_push_tail_link (target, g_queue_pop_head_link (source));
}

static void
send_submitted (KgPump *self)
{
  GQueue batches = G_QUEUE_INIT;

  g_mutex_lock (&self->lock);
  move_all (&self->submitted, &batches);
  g_mutex_unlock (&self->lock);

  for (GList *item = batches.head; item != NULL; item = item->next)
    {
      KgBatch *batch = item->data;

      if (g_atomic_int_compare_and_exchange (&batch->state, KG_BATCH_QUEUED, KG_BATCH_SENT))
        kg_link_queue_all (self->link, batch->requests);
    }
  move_all (&batches, &self->sent);
}

/* Hands over the batches at the front that await nothing more. Needs the lock. */
static void
finish_batches (KgPump *self)
{
  for (KgBatch *batch; (batch = g_queue_peek_head (&self->sent)) != NULL;)
    {
      if (g_atomic_int_get (&batch->state) == KG_BATCH_SENT && !batch->pushes
          && batch->replies->len < batch->requests->len)
        break;
      self->is_pushing |= batch->pushes;
      g_queue_push_tail_link (&self->finished, g_queue_pop_head_link (&self->sent));
    }
}

static gsize
measure (const KgReply *message)
{
  gsize size;

  kg_reply_get_data (message, &size);
  for (gsize i = 0; i < kg_reply_get_length (message); i++)
    size += measure (kg_reply_get_element (message, i));
  return size;
}

/* Needs the lock. */
static void
keep_pushed (KgPump *self, KgReply *message)
{
  while (self->pushed.length >= MAX_PUSHED_COUNT || self->pushed_size > MAX_PUSHED_SIZE)
    {
      g_autoptr (KgReply) oldest = g_queue_pop_head (&self->pushed);

      self->pushed_size -= measure (oldest);
      self->n_dropped++;
    }
  self->pushed_size += measure (message);
  g_queue_push_tail (&self->pushed, message);
}

/* Takes the elements of @replies. */
static void
distribute (KgPump *self, GPtrArray *replies)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  finish_batches (self);
  for (guint i = 0; i < replies->len; i++)
    {
      KgBatch *batch = g_queue_peek_head (&self->sent);

      if (self->is_pushing)
        keep_pushed (self, replies->pdata[i]);
      else if (batch == NULL)
        kg_reply_unref (replies->pdata[i]);
      else
        g_ptr_array_add (batch->replies,
                         kg_link_accept_reply (self->link,
                                               batch->requests->pdata[batch->replies->len],
                                               replies->pdata[i]));
      finish_batches (self);
    }
  g_ptr_array_set_size (replies, 0);
  if (self->finished.length > 0 || self->pushed.length > 0)
    kg_mailbox_ring (self->mailbox);
}

static void
exchange (KgPump *self, GError **error)
{
  g_autoptr (GPtrArray) replies = g_ptr_array_new ();

  g_mutex_lock (&self->lock);
  self->is_dialed = TRUE;
  g_mutex_unlock (&self->lock);
  kg_mailbox_ring (self->mailbox);

  while (!g_cancellable_set_error_if_cancelled (self->stop, error))
    {
      KgBatch *awaited;
      gboolean is_alive;

      send_submitted (self);
      distribute (self, replies);
      awaited = g_queue_peek_head (&self->sent);
      is_alive = kg_link_move (self->link, replies, awaited != NULL && !awaited->is_untimed,
                               self->context, error);
      distribute (self, replies);
      if (!is_alive)
        break;
    }
}

/* Takes @error, and the thread's reference. */
static void
end (KgPump *self, GError *error)
{
  g_mutex_lock (&self->lock);
  move_all (&self->sent, &self->finished);
  self->end = error;
  g_mutex_unlock (&self->lock);
  kg_mailbox_ring (self->mailbox);
  kg_pump_unref (self);
}

static gpointer
run (gpointer data)
{
  KgPump *self = data;
  GError *error = NULL;

  self->link = kg_dialer_dial (self->dialer, &self->target, self->stop, &error);
  if (self->link != NULL)
    exchange (self, &error);
  g_clear_pointer (&self->link, kg_link_free);
  end (self, error);
  return NULL;
}

KgPump *
kg_pump_start (KgDialer *dialer, const KgTarget *target, GSource *mailbox)
{
  KgPump *self = g_atomic_rc_box_new0 (KgPump);
  GError *error = NULL;
  GThread *thread;

  self->dialer = kg_dialer_ref (dialer);
  self->target = *target;
  self->target.address = g_strdup (target->address);
  if (target->login != NULL)
    kg_request_ref (target->login);
  self->mailbox = g_source_ref (mailbox);
  self->mailbox_context = g_main_context_ref (g_source_get_context (mailbox));
  self->context = g_main_context_new ();
  self->stop = g_cancellable_new ();
  g_mutex_init (&self->lock);

  /* A server's redirections decide how many connections there are. */
  thread = g_thread_try_new ("kg-connection", run, g_atomic_rc_box_acquire (self), &error);
  if (thread != NULL)
    g_thread_unref (thread);
  else
    end (self, error);
  return self;
}

void
kg_pump_stop (KgPump *self)
{
  g_cancellable_cancel (self->stop);
  g_main_context_wakeup (self->context);
}

static void
clear (gpointer data)
{
  KgPump *self = data;

  kg_dialer_unref (self->dialer);
  g_free ((char *) self->target.address);
  g_clear_pointer (&self->target.login, kg_request_unref);
  g_source_unref (self->mailbox);
  g_main_context_unref (self->mailbox_context);
  g_main_context_unref (self->context);
  g_object_unref (self->stop);
  g_mutex_clear (&self->lock);
  g_queue_clear_full (&self->submitted, (GDestroyNotify) kg_batch_free);
  g_queue_clear_full (&self->finished, (GDestroyNotify) kg_batch_free);
  g_queue_clear_full (&self->pushed, (GDestroyNotify) kg_reply_unref);
  g_clear_error (&self->end);
}

void
kg_pump_unref (KgPump *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
kg_pump_submit (KgPump *self, KgBatch *batch)
{
  g_mutex_lock (&self->lock);
  g_queue_push_tail (&self->submitted, batch);
  g_mutex_unlock (&self->lock);
  g_main_context_wakeup (self->context);
}

void
kg_pump_collect (KgPump *self, KgPumpNews *news)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  *news = (KgPumpNews){ .n_dropped = self->n_dropped, .is_dialed = self->is_dialed };
  move_all (&self->finished, &news->batches);
  if ((news->end = g_steal_pointer (&self->end)) != NULL)
    move_all (&self->submitted, &news->batches);

  if (self->pushed.length > 0)
    news->pushed = kg_replies_new ();
  while (self->pushed.length > 0)
    g_ptr_array_add (news->pushed, g_queue_pop_head (&self->pushed));
  self->pushed_size = 0;
  self->n_dropped = 0;
}
