/* The walk is a series of passes, each over one server on one connection. A finished pass covers
 * the slots that the server owned from its start to its end; the walk is done when all are covered.
 */

#include "kg-scan.h"

#include "kg-cluster-nodes.h"
#include "kg-database-private.h"
#include "kg-error-private.h"
#include "kg-reply-private.h"
#include "kg-session-private.h"

#include <glib/gi18n.h>

#define PATIENCE (60 * G_TIME_SPAN_SECOND)

struct _KgScan
{
  GObject parent_instance;

  KgDatabase *database;
  KgSession *session;
  GBytes *pattern;
  char *type;

  guint8 covered[KG_N_SLOTS];
  int first_slot;         /* Where to look for the next pass. A failed pass goes to the back. */
  GHashTable *migrations; /* "source target" of those seen; each earns the target one more pass. */
  GQueue extra_passes;    /* Addresses. */
  gboolean is_done;
  gboolean has_stale_map; /* The last pass showed that the map is behind. */

  /* The pass under way, if `connection` is set. */
  KgConnection *connection;
  GBytes *cursor;
  guint8 owned[KG_N_SLOTS];
  gboolean is_extra;
};

/* One call. It changes the walk only when it succeeds. */
typedef struct
{
  guint count;
  gint64 deadline;
  gboolean filters;
  KgReply *page;
  KgReply *names;
} Step;

G_DEFINE_FINAL_TYPE (KgScan, kg_scan, G_TYPE_OBJECT)

static void start_step (GTask *task);

static void
step_free (gpointer data)
{
  Step *step = data;

  g_clear_pointer (&step->page, kg_reply_unref);
  g_clear_pointer (&step->names, kg_reply_unref);
  g_free (step);
}

static void
kg_scan_finalize (GObject *object)
{
  KgScan *self = KG_SCAN (object);

  g_clear_object (&self->connection);
  g_object_unref (self->database);
  g_clear_pointer (&self->pattern, g_bytes_unref);
  g_clear_pointer (&self->cursor, g_bytes_unref);
  g_free (self->type);
  g_hash_table_unref (self->migrations);
  g_queue_clear_full (&self->extra_passes, g_free);
  G_OBJECT_CLASS (kg_scan_parent_class)->finalize (object);
}

static void
kg_scan_class_init (KgScanClass *class)
{
  G_OBJECT_CLASS (class)->finalize = kg_scan_finalize;
}

static void
kg_scan_init (KgScan *self)
{
  self->migrations = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

KgScan *
kg_scan_new (KgDatabase *database, GBytes *pattern, const char *type)
{
  KgScan *self = g_object_new (KG_TYPE_SCAN, NULL);

  self->database = g_object_ref (database);
  self->session = kg_database_get_session (database);
  self->pattern = pattern != NULL ? g_bytes_ref (pattern) : NULL;
  self->type = g_strdup (type);
  return self;
}

static const char *
find_uncovered_owner (KgScan *self)
{
  const KgMap *map = kg_session_get_map (self->session);

  for (int i = 0; i < KG_N_SLOTS; i++)
    {
      int slot = (self->first_slot + i) % KG_N_SLOTS;

      if (!self->covered[slot] && kg_map_get_owner (map, slot) != NULL)
        return kg_map_get_owner (map, slot);
    }
  return NULL;
}

/* So that one server that is down does not hide the keys of the others. */
static void
postpone_pass (KgScan *self)
{
  for (int i = 0;
       i < KG_N_SLOTS && (self->covered[self->first_slot] || self->owned[self->first_slot]); i++)
    self->first_slot = (self->first_slot + 1) % KG_N_SLOTS;
}

/* Returns FALSE if no server is left. */
static gboolean
begin_pass (KgScan *self)
{
  const KgMap *map = kg_session_get_map (self->session);
  const char *address = find_uncovered_owner (self);

  self->is_extra = address == NULL;
  if (self->is_extra && (address = g_queue_peek_head (&self->extra_passes)) == NULL)
    return FALSE;

  g_set_object (&self->connection, kg_database_get_connection (self->database, address));
  g_clear_pointer (&self->cursor, g_bytes_unref);
  self->cursor = g_bytes_new_static ("0", 1);
  for (int slot = 0; slot < KG_N_SLOTS; slot++)
    self->owned[slot] = g_strcmp0 (kg_map_get_owner (map, slot), address) == 0;
  return TRUE;
}

/* Keys of a slot in mid-migration may have left for a server that has had its pass. */
static void
note_migrations (KgScan *self, GPtrArray *nodes, KgClusterNode *source)
{
  const KgMap *map = kg_session_get_map (self->session);

  for (guint i = 0; i < source->migrating_to->len; i++)
    {
      KgClusterNode *target = kg_cluster_nodes_find (nodes, source->migrating_to->pdata[i]);

      if (target != NULL
          && g_hash_table_add (self->migrations, g_strjoin (" ", source->id, target->id, NULL)))
        g_queue_push_tail (&self->extra_passes,
                           g_strdup (target->named_address != NULL
                                             && kg_map_has_primary (map, target->named_address)
                                         ? target->named_address
                                         : target->address));
    }
}

/* @nodes is the server's own view of the Cluster, which is fresher than the map, or NULL. */
static void
end_pass (KgScan *self, GPtrArray *nodes)
{
  const KgMap *map = kg_session_get_map (self->session);
  const char *address = kg_connection_get_address (self->connection);
  KgClusterNode *myself = NULL;

  for (guint i = 0; nodes != NULL && i < nodes->len; i++)
    if (((KgClusterNode *) nodes->pdata[i])->is_myself)
      myself = nodes->pdata[i];

  if (self->is_extra)
    g_free (g_queue_pop_head (&self->extra_passes));
  if (myself == NULL)
    for (int slot = 0; slot < KG_N_SLOTS; slot++)
      self->covered[slot] |=
          self->owned[slot] && g_strcmp0 (kg_map_get_owner (map, slot), address) == 0;
  else
    {
      for (guint i = 0; i < myself->slots->len; i++)
        {
          KgSlotRange range = g_array_index (myself->slots, KgSlotRange, i);

          for (int slot = range.first; slot <= range.last; slot++)
            self->covered[slot] |= self->owned[slot];
        }
      note_migrations (self, nodes, myself);
    }

  self->has_stale_map = g_strcmp0 (find_uncovered_owner (self), address) == 0;
  self->is_done = find_uncovered_owner (self) == NULL && g_queue_is_empty (&self->extra_passes);
  g_clear_object (&self->connection);
}

static void
survey_cb (GObject *session, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  start_step (task);
}

/* Takes @error. */
static void
retry_or_fail (GTask *task, GError *error)
{
  KgScan *self = g_task_get_source_object (task);
  Step *step = g_task_get_task_data (task);
  gboolean may_pass = kg_error_is_transient (error)
                      || g_error_matches (error, KG_ERROR, KG_ERROR_TIMED_OUT)
                      || (g_error_matches (error, KG_ERROR, KG_ERROR_SERVER)
                          && g_str_has_prefix (error->message, "LOADING"));

  if (!may_pass || g_get_monotonic_time () > step->deadline)
    {
      g_task_return_error (task, error);
      return;
    }

  /* A target of a migration that has gone took its keys with it, or gave them to a replica. */
  if (self->is_extra && !g_queue_is_empty (&self->extra_passes))
    {
      g_free (g_queue_pop_head (&self->extra_passes));
      memset (self->covered, 0, sizeof self->covered);
      self->is_extra = FALSE;
      g_clear_object (&self->connection);
    }
  postpone_pass (self);
  g_error_free (error);
  kg_session_await_survey (self->session, g_task_get_cancellable (task), survey_cb,
                           g_object_ref (task));
}

static void
return_names (GTask *task)
{
  Step *step = g_task_get_task_data (task);

  g_task_return_pointer (task, g_steal_pointer (&step->names), (GDestroyNotify) kg_reply_unref);
}

static void
nodes_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  KgScan *self = g_task_get_source_object (task);
  KgConnection *connection = KG_CONNECTION (source);
  GError *error = NULL;
  g_autoptr (KgReply) replies = kg_connection_pipeline_finish (connection, result, &error);
  g_autoptr (GPtrArray) nodes = NULL;

  if (replies == NULL || !kg_session_check_open (self->session, &error))
    {
      retry_or_fail (task, error);
      return;
    }
  nodes = kg_cluster_nodes_parse (kg_reply_get_element (replies, 0),
                                  kg_connection_get_address (connection));
  end_pass (self, nodes);
  return_names (task);
}

static void
advance (GTask *task)
{
  KgScan *self = g_task_get_source_object (task);
  Step *step = g_task_get_task_data (task);
  const KgReply *cursor = kg_reply_get_element (step->page, 0);
  GError *error = NULL;

  if (!kg_session_check_open (self->session, &error))
    g_task_return_error (task, error);
  else if (!kg_reply_is_text (cursor, "0"))
    {
      g_bytes_unref (self->cursor);
      self->cursor = kg_reply_dup_bytes (cursor);
      return_names (task);
    }
  else if (kg_session_get_topology (self->session) == KG_TOPOLOGY_CLUSTER)
    kg_connection_pipeline_async (self->connection,
                                  kg_pipeline_new_single (kg_request_new ("CLUSTER NODES", NULL)),
                                  g_task_get_cancellable (task), nodes_cb, g_object_ref (task));
  else
    {
      end_pass (self, NULL);
      return_names (task);
    }
}

static void
types_cb (GObject *database, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  KgScan *self = g_task_get_source_object (task);
  Step *step = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (KgReply) types = kg_database_pipeline_finish (KG_DATABASE (database), result, &error);
  g_autoptr (KgReply) all = g_steal_pointer (&step->names);
  GPtrArray *matching;

  if (types == NULL)
    {
      retry_or_fail (task, error);
      return;
    }
  matching = kg_replies_new ();
  for (gsize i = 0; i < kg_reply_get_length (all); i++)
    if (g_ascii_strcasecmp (kg_reply_get_data (kg_reply_get_element (types, i), NULL), self->type)
        == 0)
      g_ptr_array_add (matching, kg_reply_ref (kg_reply_get_element (all, i)));
  step->names = kg_reply_new_array (matching);
  advance (task);
}

static void
ask_types (GTask *task)
{
  KgScan *self = g_task_get_source_object (task);
  Step *step = g_task_get_task_data (task);
  GPtrArray *requests = kg_pipeline_new ();

  for (gsize i = 0; i < kg_reply_get_length (step->names); i++)
    {
      g_autoptr (GBytes) name = kg_reply_dup_bytes (kg_reply_get_element (step->names, i));

      g_ptr_array_add (requests, kg_request_new ("TYPE", name, NULL));
    }
  kg_database_pipeline_async (self->database, requests, g_task_get_cancellable (task), types_cb,
                              g_object_ref (task));
}

static void
page_cb (GObject *connection, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Step *step = g_task_get_task_data (task);
  GError *error = NULL;

  g_clear_pointer (&step->page, kg_reply_unref);
  g_clear_pointer (&step->names, kg_reply_unref);
  step->page = kg_connection_send_finish (KG_CONNECTION (connection), result, &error);
  if (step->page != NULL
      && kg_reply_get_kind (kg_reply_get_element (step->page, 0)) != KG_REPLY_STRING)
    kg_fail (&error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
             _ ("The server’s answer to SCAN has no cursor."));
  if (error != NULL)
    {
      retry_or_fail (task, error);
      return;
    }

  step->names = kg_reply_ref (kg_reply_get_element (step->page, 1));
  if (step->filters)
    ask_types (task);
  else
    advance (task);
}

static KgRequest *
make_request (KgScan *self, Step *step)
{
  KgRequest *request = kg_request_new ("SCAN", self->cursor, NULL);

  kg_request_add_text (request, "COUNT");
  kg_request_add_integer (request, MAX (step->count, 1));
  if (self->pattern != NULL)
    {
      kg_request_add_text (request, "MATCH");
      kg_request_add_bytes (request, self->pattern);
    }
  step->filters = self->type != NULL && !kg_session_can (self->session, "SCAN TYPE");
  if (self->type != NULL && !step->filters)
    {
      kg_request_add_text (request, "TYPE");
      kg_request_add_text (request, self->type);
    }
  return request;
}

/* A server that has been demoted may reload its keys without closing the connection. */
static gboolean
can_go_on (KgScan *self)
{
  return self->connection != NULL && kg_connection_is_open (self->connection)
         && (self->is_extra
             || kg_map_has_primary (kg_session_get_map (self->session),
                                    kg_connection_get_address (self->connection)));
}

static void
start_step (GTask *task)
{
  KgScan *self = g_task_get_source_object (task);
  Step *step = g_task_get_task_data (task);
  GError *error = NULL;

  if (g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), &error)
      || !kg_session_check_open (self->session, &error))
    g_task_return_error (task, error);
  else if (self->has_stale_map
           || (!can_go_on (self) && kg_session_is_master_in_doubt (self->session)))
    {
      const GError *cause = kg_session_get_error (self->session);

      self->has_stale_map = FALSE;
      kg_fail (&error, KG_STAGE_NONE, KG_ERROR_LOST, "%s",
               cause != NULL ? cause->message
                             : _ ("The servers do not agree on who holds the keys."));
      retry_or_fail (task, error);
    }
  else if (self->is_done || (!can_go_on (self) && !begin_pass (self)))
    {
      self->is_done = TRUE;
      g_task_return_pointer (task, kg_reply_new_array (kg_replies_new ()),
                             (GDestroyNotify) kg_reply_unref);
    }
  else
    kg_connection_send_async (self->connection, make_request (self, step),
                              g_task_get_cancellable (task), page_cb, g_object_ref (task));
}

void
kg_scan_next_async (KgScan *self,
                    guint count,
                    GCancellable *cancellable,
                    GAsyncReadyCallback callback,
                    gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  Step *step = g_new (Step, 1);

  /* Names that the cursor has passed must reach the caller, cancelled or not. */
  g_task_set_check_cancellable (task, FALSE);
  *step = (Step){ count, g_get_monotonic_time () + PATIENCE };
  g_task_set_task_data (task, step, step_free);
  start_step (task);
}

KgReply *
kg_scan_next_finish (KgScan *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

gboolean
kg_scan_is_done (KgScan *self)
{
  return self->is_done;
}
