/* Asks every primary, and makes do with those that answer. */

#include "kg-database.h"
#include "kg-reply-private.h"

/* How long the others may take once one has answered. A hung one would take the whole time-out. */
#define GRACE_MS 2000

typedef struct
{
  GPtrArray *replies; /* NULL for each that has not answered. */
  guint n_asked;
  GCancellable *cancellable;
  guint grace;
  GError *error;
} Canvass;

typedef struct
{
  GTask *task;
  guint index;
} Question;

static void
canvass_free (gpointer data)
{
  Canvass *self = data;

  g_clear_pointer (&self->replies, g_ptr_array_unref);
  g_object_unref (self->cancellable);
  g_clear_error (&self->error);
  g_free (self);
}

static void
finish (GTask *task)
{
  Canvass *self = g_task_get_task_data (task);
  GPtrArray *replies = g_steal_pointer (&self->replies);
  guint n_silent = 0;
  g_autoptr (KgReply) result = NULL;

  g_clear_handle_id (&self->grace, g_source_remove);
  g_cancellable_cancel (self->cancellable);
  for (guint i = 0; i < replies->len; i++)
    {
      if (replies->pdata[i] == NULL)
        replies->pdata[i] = kg_reply_new ();
      n_silent += kg_reply_get_kind (replies->pdata[i]) == KG_REPLY_NIL;
    }
  result = kg_reply_new_array (replies);
  if (n_silent == replies->len && self->error != NULL)
    g_task_return_error (task, g_steal_pointer (&self->error));
  else
    g_task_return_pointer (task, g_steal_pointer (&result), (GDestroyNotify) kg_reply_unref);
}

/* The questions that are still out keep the task alive. */
static void
grace_cb (gpointer task)
{
  Canvass *self = g_task_get_task_data (task);

  self->grace = 0;
  finish (task);
}

static void
answer_cb (GObject *database, GAsyncResult *result, gpointer user_data)
{
  g_autofree Question *question = user_data;
  g_autoptr (GTask) task = question->task;
  Canvass *self = g_task_get_task_data (task);
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (database), result,
                                                       self->error == NULL ? &self->error : NULL);

  if (self->replies == NULL)
    return;
  if (reply != NULL && self->grace == 0)
    self->grace = g_timeout_add_once (GRACE_MS, grace_cb, task);
  self->replies->pdata[question->index] = g_steal_pointer (&reply);
  if (--self->n_asked == 0)
    finish (task);
}

void
kg_database_canvass_async (KgDatabase *self,
                           KgRequest *request,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  KgSession *session = kg_database_get_session (self);
  gboolean is_cluster = kg_session_get_topology (session) == KG_TOPOLOGY_CLUSTER;
  g_auto (GStrv) primaries = kg_session_dup_primaries (session);
  guint count = is_cluster ? MAX (g_strv_length (primaries), 1) : 1;
  Canvass *canvass = g_new (Canvass, 1);

  *canvass = (Canvass){ kg_replies_new (), count, g_cancellable_new () };
  g_ptr_array_set_size (canvass->replies, (int) count);
  g_task_set_task_data (task, canvass, canvass_free);
  for (guint i = 0; i < count; i++)
    {
      Question *question = g_new (Question, 1);

      *question = (Question){ g_object_ref (task), i };
      if (count == 1)
        kg_database_send_async (self, kg_request_ref (request), cancellable, answer_cb, question);
      else
        kg_database_send_to_async (self, primaries[i], kg_request_ref (request),
                                   canvass->cancellable, answer_cb, question);
    }
  kg_request_unref (request);
}

KgReply *
kg_database_canvass_finish (KgDatabase *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
