/* The part of KgDatabase that hands out connections. */

#include "kg-database-private.h"
#include "kg-dispatch.h"
#include "kg-session-private.h"

typedef struct
{
  KgConnection *connection;
  GSource *cancelled;
} Lease;

static void
lease_free (gpointer data)
{
  Lease *lease = data;

  g_clear_object (&lease->connection);
  g_clear_pointer (&lease->cancelled, g_source_unref);
  g_free (lease);
}

/* Takes the reference to @task that waited for the handshake. */
static void
settle (GTask *waiting)
{
  g_autoptr (GTask) task = waiting;
  Lease *lease = g_task_get_task_data (task);
  const GError *end = kg_connection_get_end (lease->connection);

  g_signal_handlers_disconnect_by_data (lease->connection, task);
  if (lease->cancelled != NULL)
    g_source_destroy (lease->cancelled);
  if (end != NULL)
    g_task_return_error (task, g_error_copy (end));
  else
    g_task_return_pointer (task, g_steal_pointer (&lease->connection), g_object_unref);
}

static gboolean
cancelled_cb (GCancellable *cancellable, gpointer task)
{
  settle (task);
  return G_SOURCE_REMOVE;
}

/* Without @address, any primary will do. */
static void
connect_to (GTask *task, const char *address, gboolean is_asking)
{
  KgDatabase *database = g_task_get_source_object (task);
  KgSession *session = kg_database_get_session (database);
  GError *error = NULL;
  Lease *lease;

  if (!kg_session_check_open (session, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  lease = g_new0 (Lease, 1);
  g_task_set_task_data (task, lease, lease_free);
  lease->connection =
      kg_pool_lease (kg_session_get_pool (session),
                     &(KgTarget){ address != NULL ? address : kg_database_get_home (database),
                                  kg_database_get_number (database) });
  if (is_asking)
    kg_connection_set_asking (lease->connection);
  if (kg_connection_is_dialed (lease->connection))
    {
      settle (g_object_ref (task));
      return;
    }

  g_signal_connect_swapped (lease->connection, "dialed", G_CALLBACK (settle), g_object_ref (task));
  g_signal_connect_swapped (lease->connection, "closed", G_CALLBACK (settle), task);
  if (g_task_get_cancellable (task) != NULL)
    {
      lease->cancelled = g_cancellable_source_new (g_task_get_cancellable (task));
      g_source_set_callback (lease->cancelled, G_SOURCE_FUNC (cancelled_cb), task, NULL);
      g_source_attach (lease->cancelled, g_task_get_context (task));
    }
}

static void
located_cb (GObject *database, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  g_autoptr (KgReply) replies = kg_dispatch_finish (result, &error);
  const char *address;
  gboolean is_asking;

  if (replies == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  address = kg_dispatch_get_route (result, &is_asking);
  connect_to (task, address, is_asking);
}

void
kg_database_lease_async (KgDatabase *self,
                         GBytes *key,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  KgSession *session = kg_database_get_session (self);

  if (kg_session_get_topology (session) != KG_TOPOLOGY_CLUSTER
      && !kg_session_is_master_in_doubt (session))
    {
      connect_to (task, NULL, FALSE);
      return;
    }

  /* A leased connection follows no redirection, so a read goes ahead to find the way. */
  kg_dispatch_async (
      self, kg_pipeline_new_single (kg_request_new (key != NULL ? "EXISTS" : "PING", key, NULL)),
      NULL, FALSE, cancellable, located_cb, g_steal_pointer (&task));
}

void
kg_database_lease_to_async (KgDatabase *self,
                            const char *address,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  connect_to (task, address, FALSE);
}

KgConnection *
kg_database_lease_finish (KgDatabase *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
kg_database_release (KgDatabase *self, KgConnection *connection)
{
  KgSession *session = kg_database_get_session (self);

  if (kg_session_check_open (session, NULL))
    kg_pool_keep (kg_session_get_pool (session), connection);
  else
    g_object_unref (connection);
}
