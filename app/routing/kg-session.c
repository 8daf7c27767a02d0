#include "kg-cancellable.h"
#include "kg-error-private.h"
#include "kg-reply-private.h"
#include "kg-scout.h"
#include "kg-session-private.h"

#include <glib/gi18n.h>

/* Pauses between surveys, in milliseconds. Sentinels are asked often because nothing else tells of
 * a planned failover, during which the old master still accepts writes. */
#define HEARTBEAT_PAUSE 5000
#define SENTINEL_PAUSE 1000
#define URGENT_PAUSE 100
#define FIRST_RETRY_PAUSE 200

/* How long after one time-out a survey may go on, asking other servers, before the user is told. */
#define OVERDUE_MARGIN 1000

struct _KgSession
{
  GObject parent_instance;

  KgProfile *profile;
  KgSessionState state;
  KgTopology topology;
  gboolean read_only;
  GError *error;

  /* From opening until closing. */
  KgDialer *dialer;
  KgScout *scout;
  KgPool *pool;
  GCancellable *lifetime;
  GTask *opening;
  GSource *opening_cancelled;
  KgMap *map;
  KgCapabilities *capabilities;
  char *sentinel;
  GPtrArray *silent; /* The primaries that the last survey could not reach. */

  GSource *timer;   /* Starts the next survey. */
  GSource *overdue; /* While one runs. */
  gboolean is_surveying;
  gboolean has_new_trouble; /* Since the running survey began. */
  gboolean is_in_doubt;
  gboolean has_unreported_moves;
  gint64 last_survey_end;
  guint retry_pause;
  GQueue waiters; /* GTask, with its cancellable's source as data. */
};

enum
{
  PROP_STATE = 1,
  PROP_READ_ONLY,
  N_PROPERTIES
};

static GParamSpec *properties[N_PROPERTIES];
static guint topology_changed_signal;

G_DEFINE_FINAL_TYPE (KgSession, kg_session, G_TYPE_OBJECT)

static void survey_cb (GObject *source, GAsyncResult *result, gpointer user_data);

static void
end_source (gpointer source)
{
  g_source_destroy (source);
  g_source_unref (source);
}

static GSource *
attach (GSource *source, GSourceFunc callback, gpointer user_data)
{
  g_source_set_callback (source, callback, user_data, NULL);
  g_source_attach (source, g_main_context_get_thread_default ());
  return source;
}

static void
set_state (KgSession *self, KgSessionState state, const GError *error)
{
  gboolean has_new_cause =
      error != NULL && self->error != NULL && !g_str_equal (error->message, self->error->message);

  g_clear_error (&self->error);
  self->error = error != NULL ? g_error_copy (error) : NULL;
  if (self->state == state && !has_new_cause)
    return;
  self->state = state;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STATE]);
}

static void
survey_thread (GTask *task, gpointer source, gpointer scout, GCancellable *cancellable)
{
  g_task_return_pointer (task, kg_scout_survey (scout, cancellable),
                         (GDestroyNotify) kg_survey_free);
}

/* When the network has gone, a survey waits for every Sentinel or node in turn. */
static gboolean
overdue_cb (gpointer data)
{
  g_autoptr (KgSession) self = g_object_ref (data);
  g_autoptr (GError) error = NULL;

  self->is_in_doubt = TRUE;
  kg_fail (&error, KG_STAGE_NONE, KG_ERROR_TIMED_OUT, _ ("Timed out: the servers do not answer."));
  set_state (self, KG_SESSION_RECONNECTING, error);
  return G_SOURCE_REMOVE;
}

/* The task holds no reference to the session; closing cancels it instead. */
static gboolean
start_survey (gpointer data)
{
  KgSession *self = data;
  g_autoptr (GTask) task = g_task_new (NULL, self->lifetime, survey_cb, self);

  g_clear_pointer (&self->timer, end_source);
  self->is_surveying = TRUE;
  self->has_new_trouble = FALSE;
  if (self->state == KG_SESSION_CONNECTED)
    self->overdue = attach (g_timeout_source_new (self->profile->timeout * 1000U + OVERDUE_MARGIN),
                            overdue_cb, self);
  g_task_set_task_data (task, kg_scout_ref (self->scout), (GDestroyNotify) kg_scout_unref);
  g_task_run_in_thread (task, survey_thread);
  return G_SOURCE_REMOVE;
}

static void
schedule_survey (KgSession *self, guint pause)
{
  gint64 due = self->last_survey_end + pause * G_TIME_SPAN_MILLISECOND;

  if (self->is_surveying || (self->timer != NULL && g_source_get_ready_time (self->timer) <= due))
    return;
  if (self->timer == NULL)
    self->timer = attach (g_timeout_source_new (pause), start_survey, self);
  g_source_set_ready_time (self->timer, due);
}

static void
report_trouble (KgSession *self)
{
  self->has_new_trouble = TRUE;
  self->is_in_doubt = TRUE;
  schedule_survey (self, URGENT_PAUSE);
}

static void
wake (GTask *waiter)
{
  g_task_set_task_data (waiter, NULL, NULL);
  g_task_return_boolean (waiter, TRUE);
  g_object_unref (waiter);
}

static void
wake_waiters (KgSession *self)
{
  GQueue waiters = self->waiters;

  g_queue_init (&self->waiters);
  for (GList *item = waiters.head; item != NULL; item = item->next)
    g_task_set_task_data (item->data, NULL, NULL);
  g_queue_clear_full (&waiters, (GDestroyNotify) wake);
}

static gboolean
waiter_cancelled_cb (GCancellable *cancellable, gpointer waiter)
{
  KgSession *self = g_task_get_source_object (waiter);

  g_queue_remove (&self->waiters, waiter);
  wake (waiter);
  return G_SOURCE_REMOVE;
}

void
kg_session_await_survey (KgSession *self,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  GTask *waiter = g_task_new (self, NULL, callback, user_data);

  if (!kg_session_check_open (self, NULL))
    {
      wake (waiter);
      return;
    }
  if (cancellable != NULL)
    g_task_set_task_data (waiter,
                          attach (g_cancellable_source_new (cancellable),
                                  G_SOURCE_FUNC (waiter_cancelled_cb), waiter),
                          end_source);
  g_queue_push_tail (&self->waiters, waiter);
  schedule_survey (self, self->error != NULL ? FIRST_RETRY_PAUSE : URGENT_PAUSE);
}

static void
connection_closed_cb (KgConnection *connection, const GError *reason, KgSession *self)
{
  /* A replica or a former primary that is down is no reason to hurry. */
  if (kg_map_has_primary (self->map, kg_connection_get_address (connection)))
    report_trouble (self);
}

static void
connection_refused_cb (KgConnection *connection,
                       KgRequest *request,
                       KgReply *reply,
                       KgSession *self)
{
  KgRedirect redirect;

  if (!kg_connection_get_state (connection)->is_altered)
    kg_capabilities_learn (self->capabilities, request, reply);

  if (self->topology == KG_TOPOLOGY_SENTINEL && kg_reply_is_error (reply, "READONLY"))
    report_trouble (self);
  if (self->topology != KG_TOPOLOGY_CLUSTER
      || !kg_redirect_parse (reply, kg_connection_get_address (connection), &redirect))
    return;
  if (redirect.is_final
      && g_strcmp0 (kg_map_get_owner (self->map, redirect.slot), redirect.address) != 0)
    {
      kg_map_assign (self->map, redirect.slot, redirect.address);
      self->has_unreported_moves = TRUE;
      report_trouble (self);
    }
  g_free (redirect.address);
}

static void
connection_made_cb (KgConnection *connection, gpointer self)
{
  g_signal_connect (connection, "closed", G_CALLBACK (connection_closed_cb), self);
  g_signal_connect (connection, "refused", G_CALLBACK (connection_refused_cb), self);
}

/* Returns whether the map changed. */
static gboolean
adopt_map (KgSession *self, KgMap *map)
{
  g_autoptr (KgMap) old = g_steal_pointer (&self->map);
  g_autoptr (GError) reason = NULL;

  self->map = map;
  if (old == NULL || kg_map_equal (old, map))
    return FALSE;
  if (self->topology == KG_TOPOLOGY_SENTINEL)
    {
      kg_fail (&reason, KG_STAGE_NONE, KG_ERROR_LOST, _ ("The master has moved to %s."),
               kg_map_get_owner (map, 0));
      kg_pool_abort (self->pool, kg_map_get_owner (old, 0), FALSE, reason);
    }
  return TRUE;
}

static void
apply_survey (KgSession *self, KgSurvey *survey)
{
  gboolean changed = self->has_unreported_moves;
  guint pause = self->topology == KG_TOPOLOGY_SENTINEL ? SENTINEL_PAUSE : HEARTBEAT_PAUSE;

  if (survey->map != NULL)
    changed |= adopt_map (self, g_steal_pointer (&survey->map));
  for (guint i = 0; i < survey->silent->len; i++)
    {
      g_autoptr (GError) reason = NULL;

      kg_fail (&reason, KG_STAGE_NONE, KG_ERROR_LOST, "%s", survey->error->message);
      kg_pool_abort (self->pool, survey->silent->pdata[i], TRUE, reason);
    }
  kg_pool_trim (self->pool);
  g_clear_pointer (&self->silent, g_ptr_array_unref);
  self->silent = g_ptr_array_ref (survey->silent);
  g_free (self->sentinel);
  self->sentinel = g_steal_pointer (&survey->sentinel);
  self->has_unreported_moves = FALSE;
  self->is_in_doubt = self->has_new_trouble || survey->error != NULL;

  self->retry_pause =
      survey->error != NULL ? CLAMP (2 * self->retry_pause, FIRST_RETRY_PAUSE, pause) : 0;
  schedule_survey (self, self->has_new_trouble   ? URGENT_PAUSE
                         : survey->error != NULL ? self->retry_pause
                                                 : pause);

  /* Handlers may close the session, so they come last. */
  set_state (self, survey->error != NULL ? KG_SESSION_RECONNECTING : KG_SESSION_CONNECTED,
             survey->error);
  if (changed)
    g_signal_emit (self, topology_changed_signal, 0);
  wake_waiters (self);
}

static void
finish_opening (KgSession *self, KgSurvey *survey)
{
  g_autoptr (GTask) task = g_steal_pointer (&self->opening);
  g_autoptr (KgDialer) dialer = kg_dialer_ref (self->dialer);

  g_clear_pointer (&self->opening_cancelled, end_source);
  kg_journal_flush (kg_dialer_get_journal (dialer));
  if (self->dialer != dialer)
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Cancelled."));
  else if (survey->capabilities == NULL)
    {
      kg_session_close (self);
      g_task_return_error (task, g_steal_pointer (&survey->error));
    }
  else
    {
      self->topology = survey->topology;
      self->capabilities = g_steal_pointer (&survey->capabilities);
      self->pool = kg_pool_new (dialer, connection_made_cb, self);
      apply_survey (self, survey);
      g_task_return_boolean (task, TRUE);
    }
}

static void
survey_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgSurvey) survey = g_task_propagate_pointer (G_TASK (result), NULL);
  g_autoptr (KgSession) self = survey != NULL ? g_object_ref (user_data) : NULL;

  if (self == NULL)
    return;
  g_clear_pointer (&self->overdue, end_source);
  self->is_surveying = FALSE;
  self->last_survey_end = g_get_monotonic_time ();
  if (self->opening != NULL)
    finish_opening (self, survey);
  else
    apply_survey (self, survey);
}

static gboolean
opening_cancelled_cb (GCancellable *cancellable, gpointer self)
{
  kg_session_close (self);
  return G_SOURCE_REMOVE;
}

void
kg_session_open_async (KgSession *self,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_return_if_fail (self->state == KG_SESSION_CLOSED);

  self->opening = g_task_new (self, cancellable, callback, user_data);
  if (cancellable != NULL)
    self->opening_cancelled =
        attach (g_cancellable_source_new (cancellable), G_SOURCE_FUNC (opening_cancelled_cb), self);
  self->lifetime = g_cancellable_new ();
  self->dialer = kg_dialer_new (self->profile, G_OBJECT (self));
  kg_dialer_set_read_only (self->dialer, self->read_only);
  self->scout = kg_scout_new (self->dialer);
  start_survey (self);
  set_state (self, KG_SESSION_OPENING, NULL);
}

gboolean
kg_session_open_finish (KgSession *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
tear_down (KgSession *self)
{
  g_autoptr (GError) reason = NULL;

  if (self->dialer == NULL)
    return;
  kg_fail (&reason, KG_STAGE_NONE, KG_ERROR_LOST, _ ("The connection is closed."));
  if (self->pool != NULL)
    kg_pool_free (g_steal_pointer (&self->pool), reason);
  kg_cancellable_end (&self->lifetime);
  g_clear_pointer (&self->opening_cancelled, end_source);
  g_clear_pointer (&self->timer, end_source);
  g_clear_pointer (&self->overdue, end_source);
  kg_journal_close (kg_dialer_get_journal (self->dialer));
  g_clear_pointer (&self->scout, kg_scout_unref);
  g_clear_pointer (&self->dialer, kg_dialer_unref);
  g_clear_pointer (&self->map, kg_map_free);
  g_clear_pointer (&self->capabilities, kg_capabilities_free);
  g_clear_pointer (&self->sentinel, g_free);
  g_clear_pointer (&self->silent, g_ptr_array_unref);
  self->is_surveying = FALSE;
}

void
kg_session_close (KgSession *self)
{
  g_autoptr (KgSession) held = g_object_ref (self);
  g_autoptr (GTask) opening = g_steal_pointer (&self->opening);

  tear_down (held);
  set_state (self, KG_SESSION_CLOSED, NULL);
  wake_waiters (self);
  if (opening != NULL)
    g_task_return_new_error (opening, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Cancelled."));
}

void
kg_session_retry (KgSession *self)
{
  if (kg_session_check_open (self, NULL))
    schedule_survey (self, 0);
}

gboolean
kg_session_renew_passwords (KgSession *self, KgProfile *source)
{
  if (self->pool == NULL || !kg_profile_has_same_target (self->profile, source))
    return FALSE;
  kg_dialer_set_passwords (self->dialer, source);
  kg_session_retry (self);
  return TRUE;
}

static void
kg_session_dispose (GObject *object)
{
  tear_down (KG_SESSION (object));
  G_OBJECT_CLASS (kg_session_parent_class)->dispose (object);
}

static void
kg_session_finalize (GObject *object)
{
  KgSession *self = KG_SESSION (object);

  g_clear_object (&self->profile);
  g_clear_error (&self->error);
  G_OBJECT_CLASS (kg_session_parent_class)->finalize (object);
}

static void
kg_session_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  KgSession *self = KG_SESSION (object);

  if (id == PROP_STATE)
    g_value_set_uint (value, self->state);
  else
    g_value_set_boolean (value, self->read_only);
}

static void
kg_session_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  kg_session_set_read_only (KG_SESSION (object), g_value_get_boolean (value));
}

static void
kg_session_class_init (KgSessionClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);
  GType type = G_TYPE_FROM_CLASS (class);

  object_class->dispose = kg_session_dispose;
  object_class->finalize = kg_session_finalize;
  object_class->get_property = kg_session_get_property;
  object_class->set_property = kg_session_set_property;

  properties[PROP_STATE] =
      g_param_spec_uint ("state", NULL, NULL, 0, KG_SESSION_RECONNECTING, KG_SESSION_CLOSED,
                         G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_READ_ONLY] =
      g_param_spec_boolean ("read-only", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPERTIES, properties);

  topology_changed_signal = g_signal_new ("topology-changed", type, G_SIGNAL_RUN_LAST, 0, NULL,
                                          NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("stage-passed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                G_TYPE_UINT, G_TYPE_STRING);
  g_signal_new ("command-sent", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 3,
                G_TYPE_STRING, G_TYPE_INT, G_TYPE_STRING);
}

static void
kg_session_init (KgSession *self)
{
}

KgSession *
kg_session_new (KgProfile *profile)
{
  KgSession *self = g_object_new (KG_TYPE_SESSION, NULL);

  self->profile = g_object_ref (profile);
  self->read_only = profile->read_only || profile->production;
  return self;
}

gboolean
kg_session_check_open (KgSession *self, GError **error)
{
  return self->pool != NULL
         || kg_fail (error, KG_STAGE_NONE, KG_ERROR_LOST, _ ("The connection is closed."));
}

KgProfile *
kg_session_get_profile (KgSession *self)
{
  return self->profile;
}

KgSessionState
kg_session_get_state (KgSession *self)
{
  return self->state;
}

KgTopology
kg_session_get_topology (KgSession *self)
{
  return self->topology;
}

const GError *
kg_session_get_error (KgSession *self)
{
  return self->error;
}

gboolean
kg_session_get_read_only (KgSession *self)
{
  return self->read_only;
}

void
kg_session_set_read_only (KgSession *self, gboolean read_only)
{
  if (self->read_only == !!read_only)
    return;
  self->read_only = !!read_only;
  if (self->dialer != NULL)
    kg_dialer_set_read_only (self->dialer, read_only);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_READ_ONLY]);
}

void
kg_session_set_marks (KgSession *self, gboolean read_only, gboolean production)
{
  KgProfile *profile = self->profile;
  gboolean had_mark = profile->read_only || profile->production;
  gboolean gains_mark = (read_only && !profile->read_only) || (production && !profile->production);

  profile->read_only = read_only;
  profile->production = production;
  if (gains_mark || (had_mark && !read_only && !production))
    kg_session_set_read_only (self, gains_mark);
}

gboolean
kg_session_lists (KgSession *self, const char *command)
{
  return self->capabilities != NULL && kg_capabilities_list (self->capabilities, command);
}

gboolean
kg_session_can (KgSession *self, const char *command)
{
  return self->capabilities == NULL || kg_capabilities_allow (self->capabilities, command);
}

GStrv
kg_session_dup_primaries (KgSession *self)
{
  return self->map != NULL ? kg_map_dup_primaries (self->map) : g_new0 (char *, 1);
}

KgPool *
kg_session_get_pool (KgSession *self)
{
  return self->pool;
}

const KgMap *
kg_session_get_map (KgSession *self)
{
  return self->map;
}

KgCapabilities *
kg_session_get_capabilities (KgSession *self)
{
  return self->capabilities;
}

const char *
kg_session_get_sentinel (KgSession *self)
{
  return self->sentinel;
}

gboolean
kg_session_is_silent (KgSession *self, const char *address)
{
  return self->silent != NULL
         && g_ptr_array_find_with_equal_func (self->silent, address, g_str_equal, NULL);
}

gboolean
kg_session_is_master_in_doubt (KgSession *self)
{
  return self->topology == KG_TOPOLOGY_SENTINEL && self->is_in_doubt;
}
