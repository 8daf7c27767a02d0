#include "kg-guard.h"

#include "kg-error-private.h"

#include <glib/gi18n.h>

static gboolean
refuse (const KgRequest *request, KgErrorCode code, const char *format, GError **error)
{
  guint first_secret = kg_request_get_marked_secrets (request);
  g_autofree char *name = first_secret > 0 ? kg_request_dup_name (request) : g_strdup (KG_REDACTED);

  if (first_secret == 1)
    g_strdelimit (name, " ", '\0');
  return kg_fail (error, KG_STAGE_NONE, code, format, name);
}

void
kg_guard_follow (KgConnectionState *state, const KgRequest *request)
{
  /* With arguments these are errors, which change nothing on the server. */
  gboolean is_bare = kg_request_get_length (request) == 1;

  if (kg_request_has_word (request, 0, "MULTI"))
    state->in_transaction |= is_bare;
  else if (kg_request_has_word (request, 0, "EXEC") || kg_request_has_word (request, 0, "DISCARD"))
    {
      if (state->in_transaction && is_bare)
        *state = (KgConnectionState){ .is_altered = state->is_altered };
    }
  else if (kg_request_has_word (request, 0, "WATCH"))
    state->is_watching = TRUE;
  else if (kg_request_has_word (request, 0, "UNWATCH"))
    state->is_watching &= state->in_transaction || !is_bare;
  else if (kg_request_has_word (request, 0, "RESET") && is_bare)
    *state = (KgConnectionState){ .is_altered = TRUE };
  else if (kg_request_classify (request) & KG_COMMAND_STATEFUL)
    state->is_altered = TRUE;
}

gboolean
kg_guard_admit (KgConnectionState *state,
                GPtrArray *requests,
                gboolean read_only,
                KgEffects *effects,
                GError **error)
{
  KgConnectionState next = *state;

  *effects = (KgEffects){ 0 };
  for (guint i = 0; i < requests->len; i++)
    {
      const KgRequest *request = requests->pdata[i];
      KgCommandFlags flags = kg_request_classify (request);
      gboolean writes = !(flags & KG_COMMAND_READS)
                        || (next.transaction_writes && kg_request_has_word (request, 0, "EXEC"));

      if (kg_request_get_length (request) == 0)
        return kg_fail (error, KG_STAGE_NONE, KG_ERROR_INVALID, _ ("There is no command."));
      if (writes && read_only)
        return refuse (request, KG_ERROR_READ_ONLY,
                       _ ("This connection is read-only, so %s was not sent."), error);
      if (flags & KG_COMMAND_UNREADABLE)
        return refuse (request, KG_ERROR_INVALID,
                       _ ("%s was not sent: Keyglass could not read the replies that follow it."),
                       error);

      effects->writes |= writes;
      effects->blocks |= (flags & KG_COMMAND_BLOCKS) && !next.in_transaction;
      effects->streams |= (flags & KG_COMMAND_STREAMS) != 0;
      effects->is_slow |= (flags & KG_COMMAND_SLOW) != 0;
      next.transaction_writes |= writes && next.in_transaction;
      if (flags & KG_COMMAND_STATEFUL)
        kg_guard_follow (&next, request);
    }
  *state = next;
  return TRUE;
}

gboolean
kg_guard_admit_shared (GPtrArray *requests, gboolean read_only, KgEffects *effects, GError **error)
{
  KgConnectionState state = { 0 };

  if (!kg_guard_admit (&state, requests, read_only, effects, error))
    return FALSE;
  if (effects->blocks || effects->streams || state.in_transaction || state.is_watching
      || state.is_altered)
    return refuse (requests->pdata[0], KG_ERROR_INVALID, _ ("%s needs a connection of its own."),
                   error);
  return TRUE;
}
