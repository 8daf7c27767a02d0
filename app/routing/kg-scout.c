#include "kg-handshake.h"
#include "kg-reply-private.h"
#include "kg-scout-private.h"

#include <glib/gi18n.h>

KgScout *
kg_scout_new (KgDialer *dialer)
{
  KgScout *self = g_atomic_rc_box_new0 (KgScout);
  KgProfile *profile = kg_dialer_get_profile (dialer);
  gboolean has_sentinels = profile->sentinel_master != NULL;

  self->dialer = kg_dialer_ref (dialer);
  self->profile = profile;
  self->is_opening = TRUE;
  self->topology = has_sentinels ? KG_TOPOLOGY_SENTINEL : KG_TOPOLOGY_SINGLE;
  self->links =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) kg_link_free);
  g_mutex_init (&self->lock);

  self->contacts = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->contacts, kg_profile_dup_address (profile));
  for (char **seed = profile->seeds; seed != NULL && *seed != NULL; seed++)
    {
      g_autofree char *host = NULL;
      int port;

      if (kg_address_parse (*seed, has_sentinels ? KG_DEFAULT_SENTINEL_PORT : KG_DEFAULT_PORT,
                            &host, &port, NULL))
        g_ptr_array_add (self->contacts, kg_address_format (host, port));
    }
  return self;
}

KgScout *
kg_scout_ref (KgScout *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgScout *self = data;

  g_hash_table_unref (self->links);
  g_ptr_array_unref (self->contacts);
  g_free (self->master);
  g_mutex_clear (&self->lock);
  kg_dialer_unref (self->dialer);
}

void
kg_scout_unref (KgScout *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
kg_survey_free (KgSurvey *survey)
{
  g_clear_pointer (&survey->map, kg_map_free);
  g_clear_pointer (&survey->capabilities, kg_capabilities_free);
  g_clear_error (&survey->error);
  g_ptr_array_unref (survey->silent);
  g_free (survey->sentinel);
  g_free (survey);
}

void
kg_scout_add_contact (KgScout *self, const char *address)
{
  if (self->contacts->len < KG_MAX_NODES
      && !g_ptr_array_find_with_equal_func (self->contacts, address, g_str_equal, NULL))
    g_ptr_array_add (self->contacts, g_strdup (address));
}

static KgLink *
take_link (KgScout *self, const char *address)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gpointer link = NULL;

  g_hash_table_steal_extended (self->links, address, NULL, &link);
  return link;
}

static void
keep_link (KgScout *self, KgLink *link)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_hash_table_replace (self->links, (gpointer) kg_link_get_address (link), link);
}

/* Takes @link, and keeps it if it works. */
static KgReply *
ask_over (KgScout *self, KgLink *link, KgRequest *request, GError **error)
{
  KgReply *reply;

  /* The heartbeat would drown all else in the log of commands. */
  kg_link_set_quiet (link, !self->is_opening);
  reply = kg_link_call (link, kg_request_ref (request), self->cancellable, error);
  if (reply != NULL)
    keep_link (self, link);
  else
    kg_link_free (link);
  return reply;
}

KgReply *
kg_scout_ask (KgScout *self,
              const char *address,
              gboolean is_sentinel,
              KgRequest *request,
              GError **error)
{
  g_autoptr (KgRequest) owned = request;
  g_autoptr (GError) cause = NULL;
  KgLink *link = take_link (self, address);
  KgReply *reply = link != NULL ? ask_over (self, link, owned, &cause) : NULL;

  /* A kept link that has been closed says nothing about the server as it is now. */
  if (link == NULL || g_error_matches (cause, KG_ERROR, KG_ERROR_LOST))
    {
      g_clear_error (&cause);
      link = kg_dialer_dial (self->dialer, &(KgTarget){ address, .is_sentinel = is_sentinel },
                             self->cancellable, &cause);
      reply = link != NULL ? ask_over (self, link, owned, &cause) : NULL;
    }
  if (reply == NULL)
    {
      kg_error_default_stage (cause, KG_STAGE_TOPOLOGY);
      g_propagate_error (error, g_steal_pointer (&cause));
    }
  return reply;
}

KgReply *
kg_scout_ask_contacts (KgScout *self, KgRequest *request, KgAcceptFunc accept, GError **error)
{
  g_autoptr (KgRequest) owned = request;
  GError *best = NULL;

  for (guint i = 0; i < self->contacts->len; i++)
    {
      g_autoptr (GError) cause = NULL;
      g_autoptr (KgReply) reply =
          kg_scout_ask (self, self->contacts->pdata[i], self->topology == KG_TOPOLOGY_SENTINEL,
                        kg_request_ref (owned), &cause);

      if (reply != NULL && (accept == NULL || accept (self, reply, &cause)))
        {
          g_ptr_array_insert (self->contacts, 0, g_ptr_array_steal_index (self->contacts, i));
          g_clear_error (&best);
          return g_steal_pointer (&reply);
        }

      /* The attempt that got furthest tells the most. */
      if (best == NULL || kg_error_get_stage (cause) > kg_error_get_stage (best))
        {
          g_clear_error (&best);
          best = g_steal_pointer (&cause);
        }

      /* A wrong secret or a doubtful identity is for the user to settle, not to be tried around. */
      if (self->is_opening && !kg_error_is_transient (best))
        break;
    }
  g_propagate_error (error, best);
  return NULL;
}

void
kg_scout_fail_unreachable (GError **error, GPtrArray *addresses, const GError *cause)
{
  g_autofree char **list = g_new0 (char *, addresses->len + 1);
  g_autofree char *joined =
      g_strjoinv (", ", memcpy (list, addresses->pdata, addresses->len * sizeof (char *)));

  kg_fail (error, KG_STAGE_TOPOLOGY, KG_ERROR_UNREACHABLE_NODES,
           ngettext ("The server announces an address that cannot be reached from here: %s. %s",
                     "The server announces addresses that cannot be reached from here: %s. %s",
                     addresses->len),
           joined, cause->message);
  kg_error_set_addresses (*error, (const char *const *) list);
}

void
kg_scout_fail_stranger (GError **error, const char *address)
{
  kg_fail (error, KG_STAGE_TOPOLOGY, KG_ERROR_FAILED, _ ("From here, %s leads to another server."),
           address);
}

/* Sets @mode to the server's own word for what it is, or NULL if it will not say. */
static gboolean
ask_mode (KgScout *self, char **mode, GError **error)
{
  g_autoptr (KgReply) info =
      kg_scout_ask_contacts (self, kg_request_new ("INFO server", NULL), NULL, error);
  g_autoptr (KgReply) hello = NULL;

  if (info == NULL)
    return FALSE;
  if ((*mode = kg_reply_dup_info_field (info, "redis_mode")) != NULL
      || (*mode = kg_reply_dup_info_field (info, "server_mode")) != NULL)
    return TRUE;

  hello =
      kg_scout_ask (self, self->contacts->pdata[0], FALSE, kg_request_new ("HELLO 2", NULL), error);
  if (hello != NULL && kg_reply_get_length (hello) > 0)
    *mode = g_strdup (kg_reply_get_data (kg_reply_lookup (hello, "mode"), NULL));
  return hello != NULL;
}

static gboolean
detect_topology (KgScout *self, GError **error)
{
  g_autofree char *mode = NULL;
  g_autoptr (KgReply) slots = NULL;

  if (!ask_mode (self, &mode, error))
    return FALSE;
  if (g_strcmp0 (mode, "sentinel") == 0)
    return kg_fail (
        error, KG_STAGE_TOPOLOGY, KG_ERROR_INVALID,
        _ ("The server at %s is a Sentinel. Edit the connection, choose Sentinel under “Connect To”, and pick a master."),
        (char *) self->contacts->pdata[0]);
  if (mode == NULL
      && (slots = kg_scout_ask (self, self->contacts->pdata[0], FALSE,
                                kg_request_new ("CLUSTER SLOTS", NULL), error))
             == NULL)
    return FALSE;
  if (g_strcmp0 (mode, "cluster") == 0 || (slots != NULL && kg_reply_get_length (slots) > 0))
    self->topology = KG_TOPOLOGY_CLUSTER;
  return TRUE;
}

static void
survey_single (KgScout *self, KgSurvey *survey)
{
  const char *address = self->contacts->pdata[0];
  g_autoptr (KgReply) reply = NULL;

  survey->map = kg_map_new (address);
  if (self->is_opening)
    {
      kg_journal_record_stage (kg_dialer_get_journal (self->dialer), KG_STAGE_TOPOLOGY,
                               _ ("Single server"));
      return;
    }

  reply = kg_scout_ask (self, address, FALSE, kg_request_new ("PING", NULL), &survey->error);
  if (reply == NULL)
    g_ptr_array_add (survey->silent, g_strdup (address));
  else if (kg_reply_is_error (reply, "LOADING"))
    kg_fail (&survey->error, KG_STAGE_TOPOLOGY, KG_ERROR_FAILED,
             _ ("The server at %s is loading its data."), address);
}

/* Asks a primary that has just answered, and makes sure of the profile's database. */
static void
probe (KgScout *self, KgSurvey *survey)
{
  g_auto (GStrv) primaries = kg_map_dup_primaries (survey->map);
  g_autoptr (KgCapabilities) capabilities = NULL;
  g_autoptr (GError) error = NULL;
  KgLink *link = NULL;

  for (char **address = primaries; link == NULL && *address != NULL; address++)
    link = take_link (self, *address);
  if (link == NULL && survey->error == NULL)
    kg_fail (&survey->error, KG_STAGE_TOPOLOGY, KG_ERROR_LOST,
             _ ("The server at %s closed the connection."), primaries[0]);
  if (link == NULL)
    return;

  if (self->profile->database == 0
      || kg_handshake_select (link, self->profile->database, self->cancellable, &error))
    capabilities = kg_capabilities_probe (
        link, self->profile, self->topology == KG_TOPOLOGY_CLUSTER, self->cancellable, &error);
  keep_link (self, link);

  survey->capabilities = g_steal_pointer (&capabilities);
  if (error != NULL)
    {
      kg_error_default_stage (error, KG_STAGE_TOPOLOGY);
      g_clear_error (&survey->error);
      survey->error = g_steal_pointer (&error);
    }
}

KgSurvey *
kg_scout_survey (KgScout *self, GCancellable *cancellable)
{
  KgSurvey *survey = g_new0 (KgSurvey, 1);

  survey->silent = g_ptr_array_new_with_free_func (g_free);
  self->cancellable = cancellable;
  if (self->is_opening && self->topology == KG_TOPOLOGY_SINGLE
      && !detect_topology (self, &survey->error))
    return survey;

  survey->topology = self->topology;
  if (self->topology == KG_TOPOLOGY_CLUSTER)
    kg_scout_survey_cluster (self, survey);
  else if (self->topology == KG_TOPOLOGY_SENTINEL)
    kg_scout_survey_sentinels (self, survey);
  else
    survey_single (self, survey);

  if (self->is_opening && survey->map != NULL)
    probe (self, survey);
  self->is_opening = FALSE;
  return survey;
}
