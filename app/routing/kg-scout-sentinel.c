#include "kg-scout-private.h"

#include <glib/gi18n.h>

static gboolean
accept_answer (KgScout *self, const KgReply *reply, GError **error)
{
  return kg_reply_check (reply, NULL)
         || kg_fail (error, KG_STAGE_TOPOLOGY, KG_ERROR_FAILED,
                     _ ("The server does not answer as a Sentinel: %s"),
                     kg_reply_get_data (reply, NULL));
}

static gboolean
accept_master (KgScout *self, const KgReply *reply, GError **error)
{
  if (!accept_answer (self, reply, error))
    return FALSE;
  return kg_reply_get_length (reply) == 2
         || kg_fail (error, KG_STAGE_TOPOLOGY, KG_ERROR_FAILED,
                     _ ("The Sentinels watch no master named “%s”."),
                     self->profile->sentinel_master);
}

static GStrv
list_masters (KgScout *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (KgReply) masters = NULL;

  self->cancellable = cancellable;
  masters =
      kg_scout_ask_contacts (self, kg_request_new ("SENTINEL MASTERS", NULL), accept_answer, error);
  if (masters == NULL)
    return NULL;

  for (gsize i = 0; i < kg_reply_get_length (masters); i++)
    {
      const char *name =
          kg_reply_get_data (kg_reply_lookup (kg_reply_get_element (masters, i), "name"), NULL);

      if (g_utf8_validate (name, -1, NULL))
        g_strv_builder_add (names, name);
    }
  return g_strv_builder_end (names);
}

/* So that the session outlives every Sentinel that its profile names. */
static void
meet_other_sentinels (KgScout *self, const char *asked)
{
  g_autoptr (KgReply) others = kg_scout_ask (
      self, asked, TRUE,
      kg_request_new_words ("SENTINEL", "SENTINELS", self->profile->sentinel_master, NULL), NULL);

  for (gsize i = 0; others != NULL && i < kg_reply_get_length (others); i++)
    {
      const KgReply *other = kg_reply_get_element (others, i);
      g_autofree char *address =
          kg_announced_address (kg_reply_get_data (kg_reply_lookup (other, "ip"), NULL),
                                kg_reply_get_integer (kg_reply_lookup (other, "port")), asked);

      kg_scout_add_contact (self, address);
    }
}

/* Without any Sentinel, the master that they last named still serves while it says that it is one.
 */
static gboolean
find_master (KgScout *self, KgSurvey *survey)
{
  g_autoptr (KgReply) named =
      kg_scout_ask_contacts (self,
                             kg_request_new_words ("SENTINEL", "GET-MASTER-ADDR-BY-NAME",
                                                   self->profile->sentinel_master, NULL),
                             accept_master, self->master == NULL ? &survey->error : NULL);

  if (named == NULL)
    return self->master != NULL;

  survey->sentinel = g_strdup (self->contacts->pdata[0]);
  g_free (self->master);
  self->master = kg_announced_address (kg_reply_get_data (kg_reply_get_element (named, 0), NULL),
                                       kg_reply_get_integer (kg_reply_get_element (named, 1)),
                                       survey->sentinel);
  if (self->is_opening)
    meet_other_sentinels (self, survey->sentinel);
  return TRUE;
}

/* Where either side will not say who the master is, it gets the benefit of the doubt. */
static gboolean
is_stranger (KgScout *self, const char *sentinel)
{
  g_autoptr (KgReply) facts = kg_scout_ask (
      self, sentinel, TRUE,
      kg_request_new_words ("SENTINEL", "MASTER", self->profile->sentinel_master, NULL), NULL);
  g_autoptr (KgReply) info =
      kg_scout_ask (self, self->master, FALSE, kg_request_new ("INFO server", NULL), NULL);
  const char *expected =
      facts != NULL ? kg_reply_get_data (kg_reply_lookup (facts, "runid"), NULL) : "";
  g_autofree char *found = info != NULL ? kg_reply_dup_info_field (info, "run_id") : NULL;

  return *expected != '\0' && found != NULL && !g_str_equal (expected, found);
}

void
kg_scout_survey_sentinels (KgScout *self, KgSurvey *survey)
{
  g_autoptr (KgReply) role = NULL;
  g_autoptr (GError) cause = NULL;

  if (!find_master (self, survey))
    return;

  role = kg_scout_ask (self, self->master, FALSE, kg_request_new ("ROLE", NULL), &cause);
  if (role != NULL && self->is_opening && is_stranger (self, survey->sentinel))
    kg_scout_fail_stranger (&cause, self->master);
  if (cause != NULL)
    {
      g_ptr_array_add (survey->silent, g_strdup (self->master));
      if (self->is_opening && kg_error_is_transient (cause))
        kg_scout_fail_unreachable (&survey->error, survey->silent, cause);
      else
        survey->error = g_steal_pointer (&cause);
    }
  else if (kg_reply_get_length (role) > 0
           && !kg_reply_is_text (kg_reply_get_element (role, 0), "master"))
    kg_fail (&survey->error, KG_STAGE_TOPOLOGY, KG_ERROR_FAILED,
             _ ("A failover is under way: %s is not a master now."), self->master);
  else
    {
      survey->map = kg_map_new (self->master);
      kg_journal_record_stage (kg_dialer_get_journal (self->dialer), KG_STAGE_TOPOLOGY,
                               _ ("Master “%s” is at %s"), self->profile->sentinel_master,
                               self->master);
    }
}

static void
list_masters_thread (GTask *task, gpointer source, gpointer scout, GCancellable *cancellable)
{
  GError *error = NULL;
  GStrv names = list_masters (scout, cancellable, &error);

  if (names != NULL)
    g_task_return_pointer (task, names, (GDestroyNotify) g_strfreev);
  else
    g_task_return_error (task, error);
}

void
kg_sentinel_list_masters_async (KgProfile *profile,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  g_autoptr (KgDialer) dialer = kg_dialer_new (profile, NULL);
  KgProfile *own_copy = kg_dialer_get_profile (dialer);

  /* The name is what the user is looking for, but it is also what marks the hosts as Sentinels. */
  kg_profile_set_text (&own_copy->sentinel_master, "?");
  g_task_set_task_data (task, kg_scout_new (dialer), (GDestroyNotify) kg_scout_unref);
  g_task_run_in_thread (task, list_masters_thread);
}

GStrv
kg_sentinel_list_masters_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
