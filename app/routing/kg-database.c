#include "kg-database-private.h"
#include "kg-dedicated.h"
#include "kg-dispatch.h"
#include "kg-reply-private.h"
#include "kg-session-private.h"

struct _KgDatabase
{
  GObject parent_instance;

  KgSession *session;
  int number;
  KgDedicated *dedicated; /* NULL when the connections are the session's shared ones. */
};

static GParamSpec *number_property;

G_DEFINE_FINAL_TYPE (KgDatabase, kg_database, G_TYPE_OBJECT)

static void
kg_database_finalize (GObject *object)
{
  KgDatabase *self = KG_DATABASE (object);

  g_clear_pointer (&self->dedicated, kg_dedicated_free);
  g_object_unref (self->session);
  G_OBJECT_CLASS (kg_database_parent_class)->finalize (object);
}

static void
kg_database_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_int (value, KG_DATABASE (object)->number);
}

static void
kg_database_class_init (KgDatabaseClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);

  object_class->finalize = kg_database_finalize;
  object_class->get_property = kg_database_get_property;
  number_property = g_param_spec_int ("number", NULL, NULL, 0, G_MAXINT, 0,
                                      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, number_property);
}

static void
kg_database_init (KgDatabase *self)
{
}

KgDatabase *
kg_database_new (KgSession *session, int number)
{
  KgDatabase *self = g_object_new (KG_TYPE_DATABASE, NULL);

  self->session = g_object_ref (session);
  self->number = number;
  return self;
}

KgDatabase *
kg_database_new_dedicated (KgSession *session, int number)
{
  KgDatabase *self = kg_database_new (session, number);

  self->dedicated = kg_dedicated_new ();
  return self;
}

KgSession *
kg_database_get_session (KgDatabase *self)
{
  return self->session;
}

int
kg_database_get_number (KgDatabase *self)
{
  return self->number;
}

KgConnection *
kg_database_get_connection (KgDatabase *self, const char *address)
{
  KgPool *pool = kg_session_get_pool (self->session);

  if (self->dedicated != NULL)
    return kg_dedicated_get_connection (self->dedicated, pool, address, self->number);
  return kg_pool_get_shared (pool, address, self->number);
}

const char *
kg_database_get_home (KgDatabase *self)
{
  const KgMap *map = kg_session_get_map (self->session);
  const char *home = self->dedicated != NULL ? kg_dedicated_get_home (self->dedicated) : NULL;

  if (home != NULL && kg_map_has_primary (map, home))
    return home;
  home = NULL;
  for (int slot = 0; home == NULL; slot++)
    home = kg_map_get_owner (map, slot);
  return home;
}

const char *
kg_database_find_live_home (KgDatabase *self)
{
  const KgMap *map = kg_session_get_map (self->session);
  const char *home = kg_database_get_home (self);
  const char *candidate = home;

  for (int slot = 0; candidate == NULL || kg_session_is_silent (self->session, candidate); slot++)
    {
      if (slot == KG_N_SLOTS)
        return home;
      candidate = kg_map_get_owner (map, slot);
    }
  return candidate;
}

static void
return_replies (GTask *task, KgReply *replies, GError *error)
{
  KgDatabase *self = g_task_get_source_object (task);
  GPtrArray *requests = g_task_get_task_data (task);
  int number = self->number;

  if (replies == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  for (guint i = 0; self->dedicated != NULL && i < requests->len; i++)
    kg_dedicated_observe (self->dedicated, requests->pdata[i], kg_reply_get_element (replies, i),
                          &self->number);
  if (self->number != number)
    g_object_notify_by_pspec (G_OBJECT (self), number_property);
  g_task_return_pointer (task, replies, (GDestroyNotify) kg_reply_unref);
}

static void
replies_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  KgReply *replies = KG_IS_CONNECTION (source)
                         ? kg_connection_pipeline_finish (KG_CONNECTION (source), result, &error)
                         : kg_dispatch_finish (result, &error);

  return_replies (task, replies, error);
}

static gboolean
admit (KgDatabase *self,
       GPtrArray *requests,
       KgEffects *effects,
       KgConnection **pinned,
       GError **error)
{
  gboolean read_only = kg_session_get_read_only (self->session);

  *pinned = NULL;
  if (self->dedicated == NULL)
    return kg_guard_admit_shared (requests, read_only, effects, error);
  return kg_guard_admit (&(KgConnectionState){ 0 }, requests, read_only, effects, error)
         && kg_dedicated_find_pinned (self->dedicated, requests, pinned, error);
}

/* Takes @requests. @tag tells kg_database_send_finish() which function was called. */
static void
send_all (KgDatabase *self,
          GPtrArray *requests,
          const char *const *addresses,
          gpointer tag,
          GCancellable *cancellable,
          GAsyncReadyCallback callback,
          gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  GError *error = NULL;
  KgConnection *pinned;
  KgEffects effects;

  g_task_set_source_tag (task, tag);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, requests, (GDestroyNotify) g_ptr_array_unref);
  if (!kg_session_check_open (self->session, &error)
      || !admit (self, requests, &effects, &pinned, &error))
    g_task_return_error (task, error);
  else if (pinned != NULL)
    kg_connection_pipeline_async (pinned, g_ptr_array_ref (requests), cancellable, replies_cb,
                                  g_steal_pointer (&task));
  else
    {
      /* A caller that cancels a read may be gone when a reply that was already queued is delivered.
       */
      g_task_set_check_cancellable (task, !effects.writes && self->dedicated == NULL);
      kg_dispatch_async (self, g_ptr_array_ref (requests), addresses, effects.writes, cancellable,
                         replies_cb, g_steal_pointer (&task));
    }
}

void
kg_database_pipeline_async (KgDatabase *self,
                            GPtrArray *requests,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  send_all (self, requests, NULL, kg_database_pipeline_async, cancellable, callback, user_data);
}

KgReply *
kg_database_pipeline_finish (KgDatabase *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
kg_database_send_async (KgDatabase *self,
                        KgRequest *request,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  send_all (self, kg_pipeline_new_single (request), NULL, kg_database_send_async, cancellable,
            callback, user_data);
}

void
kg_database_send_to_async (KgDatabase *self,
                           const char *address,
                           KgRequest *request,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  send_all (self, kg_pipeline_new_single (request), &address, kg_database_send_to_async,
            cancellable, callback, user_data);
}

void
kg_database_broadcast_async (KgDatabase *self,
                             KgRequest *request,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data)
{
  gboolean is_cluster = kg_session_get_topology (self->session) == KG_TOPOLOGY_CLUSTER;
  g_auto (GStrv) primaries = is_cluster ? kg_session_dup_primaries (self->session) : NULL;
  GPtrArray *requests = kg_pipeline_new_single (request);

  for (guint i = 1; is_cluster && i < g_strv_length (primaries); i++)
    g_ptr_array_add (requests, kg_request_ref (request));
  send_all (self, requests, (const char *const *) primaries, kg_database_broadcast_async,
            cancellable, callback, user_data);
}

KgReply *
kg_database_send_finish (KgDatabase *self, GAsyncResult *result, GError **error)
{
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (self, result, error);

  if (!g_async_result_is_tagged (result, kg_database_broadcast_async))
    return kg_reply_unwrap (g_steal_pointer (&replies), error);
  for (gsize i = 0; replies != NULL && i < kg_reply_get_length (replies); i++)
    if (!kg_reply_check (kg_reply_get_element (replies, i), error))
      return NULL;
  return g_steal_pointer (&replies);
}

static int
slot_of_bytes (GBytes *key)
{
  return kg_slot_of_key (g_bytes_get_data (key, NULL), g_bytes_get_size (key));
}

gboolean
kg_database_keys_share_slot (KgDatabase *self, GBytes *key, GBytes *other_key)
{
  return kg_session_get_topology (self->session) != KG_TOPOLOGY_CLUSTER
         || slot_of_bytes (key) == slot_of_bytes (other_key);
}
