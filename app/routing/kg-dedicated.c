#include "kg-dedicated.h"

#include "kg-error-private.h"

#include <glib/gi18n.h>

struct KgDedicated
{
  GHashTable *connections; /* By address. */
  KgConnection *last;
  KgRequest *login;
  GPtrArray *queued; /* The requests of the open transaction. */
  KgConnectionState lost_state;
};

KgDedicated *
kg_dedicated_new (void)
{
  KgDedicated *self = g_new0 (KgDedicated, 1);

  self->connections = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->queued = kg_pipeline_new ();
  return self;
}

void
kg_dedicated_free (KgDedicated *self)
{
  g_hash_table_unref (self->connections);
  g_clear_object (&self->last);
  g_clear_pointer (&self->login, kg_request_unref);
  g_ptr_array_unref (self->queued);
  g_free (self);
}

KgConnection *
kg_dedicated_get_connection (KgDedicated *self, KgPool *pool, const char *address, int database)
{
  KgConnection *connection = g_hash_table_lookup (self->connections, address);

  if (connection == NULL || !kg_connection_is_open (connection))
    {
      connection = kg_pool_lease (pool, &(KgTarget){ address, database, .login = self->login });
      g_hash_table_replace (self->connections, g_strdup (address), connection);
    }
  g_set_object (&self->last, connection);
  return connection;
}

const char *
kg_dedicated_get_home (KgDedicated *self)
{
  return self->last != NULL ? kg_connection_get_address (self->last) : NULL;
}

static gboolean
is_pinning (const KgConnectionState *state)
{
  return state->in_transaction || state->is_watching;
}

gboolean
kg_dedicated_find_pinned (KgDedicated *self,
                          GPtrArray *requests,
                          KgConnection **pinned,
                          GError **error)
{
  *pinned =
      self->last != NULL && is_pinning (kg_connection_get_state (self->last)) ? self->last : NULL;
  if (*pinned != NULL && !kg_connection_is_open (*pinned))
    {
      self->lost_state = *kg_connection_get_state (*pinned);
      g_clear_object (&self->last);
    }
  if (!is_pinning (&self->lost_state))
    return TRUE;

  for (guint i = 0; i < requests->len; i++)
    {
      kg_guard_follow (&self->lost_state, requests->pdata[i]);
      if (kg_request_has_word (requests->pdata[i], 0, "DISCARD"))
        self->lost_state = (KgConnectionState){ 0 };
    }
  return kg_fail (
      error, KG_STAGE_NONE, KG_ERROR_LOST,
      is_pinning (&self->lost_state)
          ? _ (
              "The transaction was lost with its connection. Nothing is sent until EXEC or DISCARD ends it.")
          : _ ("The transaction was lost with its connection, and none of it ran."));
}

static gboolean
is_other (gpointer address, gpointer connection, gpointer last)
{
  return connection != last;
}

static gboolean
is_login (const KgRequest *request)
{
  return kg_request_has_word (request, 0, "AUTH")
         || (kg_request_has_word (request, 0, "HELLO") && kg_request_has_secret (request));
}

void
kg_dedicated_observe (KgDedicated *self, KgRequest *request, const KgReply *reply, int *database)
{
  gsize size;
  const char *argument = kg_request_get_argument (request, 1, &size);

  if (!kg_reply_check (reply, NULL))
    return;

  if (kg_reply_get_kind (reply) == KG_REPLY_STATUS && kg_reply_is_text (reply, "QUEUED"))
    g_ptr_array_add (self->queued, kg_request_ref (request));
  else if (kg_request_has_word (request, 0, "MULTI"))
    g_ptr_array_set_size (self->queued, 0);
  else if (kg_request_has_word (request, 0, "EXEC"))
    {
      g_autoptr (GPtrArray) ran = self->queued;

      self->queued = kg_pipeline_new ();
      for (guint i = 0; i < MIN (ran->len, kg_reply_get_length (reply)); i++)
        kg_dedicated_observe (self, ran->pdata[i], kg_reply_get_element (reply, i), database);
    }
  else if (kg_request_has_word (request, 0, "SELECT"))
    {
      g_autofree char *number = g_strndup (argument, size);

      *database = (int) g_ascii_strtoll (number, NULL, 10);
      g_hash_table_foreach_remove (self->connections, is_other, self->last);
    }
  else if (is_login (request))
    {
      g_clear_pointer (&self->login, kg_request_unref);
      self->login = kg_request_ref (request);
      g_hash_table_foreach_remove (self->connections, is_other, self->last);
    }
  else if (kg_request_has_word (request, 0, "RESET"))
    {
      *database = 0;
      g_clear_pointer (&self->login, kg_request_unref);
      g_hash_table_remove_all (self->connections);
    }
}
