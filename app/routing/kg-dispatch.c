/* A dispatch goes in rounds. Each round sends one leg to every server that has a unit left, and the
 * next begins when all are back: at once after a redirection, or else after a survey. */

#include "kg-dispatch.h"

#include "kg-database-private.h"
#include "kg-error-private.h"
#include "kg-reply-private.h"
#include "kg-session-private.h"
#include "kg-split.h"

#include <glib/gi18n.h>

/* Beyond this, nodes disagree about a slot and need time more than another try. */
#define HASTY_ROUNDS 3

/* Requests that must stay together: one, or a transaction; outside a Cluster, all of them. */
typedef struct
{
  guint first;
  guint count;
  int slot;            /* -1 without a key. */
  const char *address; /* If set, overrides the slot. */
  gboolean is_asking;
  gboolean is_done;
} Unit;

typedef struct
{
  KgDatabase *database;
  KgSession *session;
  GPtrArray *unsplit; /* NULL unless `requests` is its split form. */
  GPtrArray *requests;
  gboolean writes;
  gboolean is_addressed;
  GArray *units;
  GStringChunk *addresses;
  GPtrArray *replies; /* NULL for each that is still to come. */

  guint round;
  guint n_legs;
  gboolean must_wait;
  gint64 deadline;
  gboolean has_answer;
  GError *error; /* The gravest so far. */
} Dispatch;

typedef struct
{
  GTask *task;
  const char *address;
  GPtrArray *units;
  GPtrArray *requests;
} Leg;

static void start_round (GTask *task);

static void
dispatch_free (gpointer data)
{
  Dispatch *self = data;

  g_clear_pointer (&self->unsplit, g_ptr_array_unref);
  g_ptr_array_unref (self->requests);
  g_array_unref (self->units);
  g_string_chunk_free (self->addresses);
  g_clear_pointer (&self->replies, g_ptr_array_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static void
plan_cluster_units (Dispatch *self)
{
  KgConnectionState state = { 0 };
  Unit unit = { .slot = -1 };

  for (guint i = 0; i < self->requests->len; i++)
    {
      if (unit.slot < 0)
        unit.slot = kg_request_get_slot (self->requests->pdata[i]);
      unit.count++;
      kg_guard_follow (&state, self->requests->pdata[i]);
      if ((!state.in_transaction && !state.is_watching) || i + 1 == self->requests->len)
        {
          g_array_append_val (self->units, unit);
          unit = (Unit){ .first = i + 1, .slot = -1 };
        }
    }
}

static void
settle (Dispatch *self, Unit *unit, guint index, KgReply *reply)
{
  self->replies->pdata[unit->first + index] = reply;
  unit->is_done = TRUE;
}

static void
fail_unit (Dispatch *self, Unit *unit, const GError *error)
{
  KgErrorCode code =
      error->domain == KG_ERROR && error->code != KG_ERROR_FAILED ? error->code : KG_ERROR_LOST;
  g_autoptr (KgReply) reply = kg_reply_new_error (code, error->message);

  for (guint i = 0; i < unit->count; i++)
    settle (self, unit, i, kg_reply_ref (reply));
  if (self->error == NULL
      || (code == KG_ERROR_UNKNOWN_OUTCOME && !g_error_matches (self->error, KG_ERROR, code)))
    {
      g_clear_error (&self->error);
      self->error = g_error_copy (error);
    }
}

static void
finish (GTask *task)
{
  Dispatch *self = g_task_get_task_data (task);
  g_autoptr (KgReply) replies = kg_reply_new_array (g_steal_pointer (&self->replies));

  if (self->error != NULL && !(self->writes && self->has_answer))
    g_task_return_error (task, g_steal_pointer (&self->error));
  else
    g_task_return_pointer (task,
                           self->unsplit != NULL ? kg_join_replies (self->unsplit, replies)
                                                 : g_steal_pointer (&replies),
                           (GDestroyNotify) kg_reply_unref);
}

static void
survey_cb (GObject *session, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  start_round (task);
}

static void
wait_for_survey (GTask *task)
{
  Dispatch *self = g_task_get_task_data (task);

  kg_session_await_survey (self->session, g_task_get_cancellable (task), survey_cb,
                           g_object_ref (task));
}

/* Patience runs from the first setback, since a blocking command may have waited long before. */
static gboolean
has_patience (Dispatch *self)
{
  gint64 now = g_get_monotonic_time ();

  if (self->deadline == 0)
    self->deadline = now + kg_session_get_profile (self->session)->timeout * G_TIME_SPAN_SECOND;
  return now < self->deadline;
}

static gboolean
asks_to_wait (const KgReply *reply, KgTopology topology)
{
  /* What a script passes on may come after some of its work. */
  if (strstr (kg_reply_get_data (reply, NULL), "script") != NULL)
    return FALSE;
  if (topology == KG_TOPOLOGY_SENTINEL)
    return kg_reply_is_error (reply, "READONLY");
  return kg_reply_is_error (reply, "TRYAGAIN") || kg_reply_is_error (reply, "CLUSTERDOWN")
         || kg_reply_is_error (reply, "LOADING");
}

/* Whether the server ran nothing of @unit, and said to go elsewhere or to come back. */
static gboolean
is_turned_away (Dispatch *self, Unit *unit, const Leg *leg, const KgReply *replies, gsize first)
{
  KgTopology topology = kg_session_get_topology (self->session);
  const KgReply *last = kg_reply_get_element (replies, first + unit->count - 1);
  gboolean is_atomic = unit->count == 1
                       || (topology == KG_TOPOLOGY_CLUSTER
                           && kg_request_has_word (self->requests->pdata[unit->first], 0, "MULTI"));
  KgRedirect redirect;

  if (kg_reply_check (last, NULL) || topology == KG_TOPOLOGY_SINGLE || self->is_addressed
      || !is_atomic)
    return FALSE;

  for (gsize i = first; i < first + unit->count; i++)
    {
      const KgReply *reply = kg_reply_get_element (replies, i);

      if (topology == KG_TOPOLOGY_CLUSTER && kg_redirect_parse (reply, leg->address, &redirect))
        {
          unit->address = g_string_chunk_insert_const (self->addresses, redirect.address);
          unit->is_asking = !redirect.is_final;
          g_free (redirect.address);
          self->must_wait |= self->round >= HASTY_ROUNDS;
          return self->round < HASTY_ROUNDS || has_patience (self);
        }
      if (asks_to_wait (reply, topology))
        {
          unit->address = NULL;
          unit->is_asking = FALSE;
          self->must_wait = TRUE;
          return has_patience (self);
        }
    }
  return FALSE;
}

static void
take_replies (Dispatch *self, const Leg *leg, const KgReply *replies)
{
  gsize next = 0;

  for (guint i = 0; i < leg->units->len; i++)
    {
      Unit *unit = leg->units->pdata[i];

      next += unit->is_asking ? 1 : 0;
      if (!is_turned_away (self, unit, leg, replies, next))
        {
          for (guint j = 0; j < unit->count; j++)
            settle (self, unit, j, kg_reply_ref (kg_reply_get_element (replies, next + j)));
          unit->address = leg->address;
          self->has_answer = TRUE;
        }
      next += unit->count;
    }
}

static void
take_failure (Dispatch *self, const Leg *leg, const GError *error)
{
  /* With nowhere else to go, one new connection tells all there is to know. */
  gboolean has_alternatives =
      !self->is_addressed && kg_session_get_topology (self->session) != KG_TOPOLOGY_SINGLE;
  gboolean retries = has_alternatives
                         ? kg_error_is_transient (error) && has_patience (self)
                         : self->round == 1 && g_error_matches (error, KG_ERROR, KG_ERROR_LOST);

  self->must_wait |= retries && has_alternatives;
  for (guint i = 0; i < leg->units->len; i++)
    {
      Unit *unit = leg->units->pdata[i];

      if (!retries)
        fail_unit (self, unit, error);
      else if (has_alternatives)
        *unit = (Unit){ unit->first, unit->count, unit->slot };
    }
}

static gboolean
has_units_left (Dispatch *self)
{
  for (guint i = 0; i < self->units->len; i++)
    if (!g_array_index (self->units, Unit, i).is_done)
      return TRUE;
  return FALSE;
}

static void
leg_cb (GObject *connection, GAsyncResult *result, gpointer user_data)
{
  g_autofree Leg *leg = user_data;
  g_autoptr (GTask) task = leg->task;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) replies =
      kg_connection_pipeline_finish (KG_CONNECTION (connection), result, &error);
  Dispatch *self = g_task_get_task_data (task);

  if (replies != NULL)
    take_replies (self, leg, replies);
  else
    take_failure (self, leg, error);
  g_ptr_array_unref (leg->units);

  if (--self->n_legs > 0)
    return;
  if (!has_units_left (self))
    finish (task);
  else if (self->must_wait)
    wait_for_survey (task);
  else
    start_round (task);
}

static void
add_to_leg (Dispatch *self, GHashTable *legs, Unit *unit, const char *home)
{
  const char *address = unit->address;
  Leg *leg;

  if (address == NULL && unit->slot >= 0)
    address = kg_map_get_owner (kg_session_get_map (self->session), unit->slot);
  if (address == NULL)
    address = home;

  if ((leg = g_hash_table_lookup (legs, address)) == NULL)
    {
      leg = g_new (Leg, 1);
      *leg = (Leg){ NULL, g_string_chunk_insert_const (self->addresses, address),
                    g_ptr_array_new (), kg_pipeline_new () };
      g_hash_table_insert (legs, (gpointer) leg->address, leg);
    }
  g_ptr_array_add (leg->units, unit);
  if (unit->is_asking)
    g_ptr_array_add (leg->requests, kg_request_new ("ASKING", NULL));
  for (guint i = 0; i < unit->count; i++)
    g_ptr_array_add (leg->requests, kg_request_ref (self->requests->pdata[unit->first + i]));
}

static void
send_legs (GTask *task)
{
  Dispatch *self = g_task_get_task_data (task);
  g_autoptr (GHashTable) by_address = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GList) legs = NULL;
  const char *home = self->writes ? kg_database_get_home (self->database)
                                  : kg_database_find_live_home (self->database);

  for (guint i = 0; i < self->units->len; i++)
    if (!g_array_index (self->units, Unit, i).is_done)
      add_to_leg (self, by_address, &g_array_index (self->units, Unit, i), home);

  self->round++;
  self->must_wait = FALSE;
  self->n_legs = g_hash_table_size (by_address);
  legs = g_hash_table_get_values (by_address);
  for (GList *item = legs; item != NULL; item = item->next)
    {
      Leg *leg = item->data;

      leg->task = g_object_ref (task);
      kg_connection_pipeline_async (kg_database_get_connection (self->database, leg->address),
                                    g_steal_pointer (&leg->requests), g_task_get_cancellable (task),
                                    leg_cb, leg);
    }
}

static void
start_round (GTask *task)
{
  Dispatch *self = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;

  if (!g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), &error)
      && kg_session_check_open (self->session, &error) && self->units->len > 0)
    {
      const GError *cause = kg_session_get_error (self->session);

      if (self->is_addressed || !kg_session_is_master_in_doubt (self->session))
        {
          send_legs (task);
          return;
        }
      if (has_patience (self))
        {
          wait_for_survey (task);
          return;
        }
      kg_fail (&error, KG_STAGE_NONE, KG_ERROR_LOST, "%s",
               cause != NULL ? cause->message : _ ("The Sentinels do not answer."));
    }

  for (guint i = 0; i < self->units->len; i++)
    if (!g_array_index (self->units, Unit, i).is_done)
      fail_unit (self, &g_array_index (self->units, Unit, i), error);
  finish (task);
}

void
kg_dispatch_async (KgDatabase *database,
                   GPtrArray *requests,
                   const char *const *addresses,
                   gboolean writes,
                   GCancellable *cancellable,
                   GAsyncReadyCallback callback,
                   gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (database, cancellable, callback, user_data);
  Dispatch *self = g_new0 (Dispatch, 1);
  GPtrArray *parts;

  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, self, dispatch_free);
  *self = (Dispatch){ database,
                      kg_database_get_session (database),
                      .requests = requests,
                      .writes = writes,
                      .is_addressed = addresses != NULL,
                      .units = g_array_new (FALSE, FALSE, sizeof (Unit)),
                      .addresses = g_string_chunk_new (64),
                      .replies = kg_replies_new () };

  if (addresses != NULL)
    for (guint i = 0; i < requests->len; i++)
      g_array_append_vals (
          self->units,
          &(Unit){ i, 1, -1, g_string_chunk_insert_const (self->addresses, addresses[i]) }, 1);
  else if (kg_session_get_topology (self->session) == KG_TOPOLOGY_CLUSTER)
    {
      if ((parts = kg_split_requests (requests)) != NULL)
        {
          self->unsplit = requests;
          self->requests = parts;
        }
      plan_cluster_units (self);
    }
  else if (requests->len > 0)
    g_array_append_vals (self->units, &(Unit){ 0, requests->len, -1 }, 1);

  g_ptr_array_set_size (self->replies, (int) self->requests->len);
  start_round (task);
}

KgReply *
kg_dispatch_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

const char *
kg_dispatch_get_route (GAsyncResult *result, gboolean *was_asking)
{
  Dispatch *self = g_task_get_task_data (G_TASK (result));
  Unit *unit = &g_array_index (self->units, Unit, 0);

  *was_asking = unit->is_asking;
  return unit->address;
}
