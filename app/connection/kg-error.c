#include "kg-error-private.h"

#include <glib/gi18n.h>

typedef struct
{
  KgStage stage;
  KgIdentity identity;
  GStrv addresses;
} KgErrorPrivate;

static void
copy_identity (const KgIdentity *source, KgIdentity *target)
{
  *target = *source;
  target->host = g_strdup (source->host);
  target->fingerprint = g_strdup (source->fingerprint);
  target->description = g_strdup (source->description);
}

static void
kg_error_private_init (KgErrorPrivate *details)
{
  *details = (KgErrorPrivate){ 0 };
}

static void
kg_error_private_copy (const KgErrorPrivate *source, KgErrorPrivate *target)
{
  target->stage = source->stage;
  target->addresses = g_strdupv (source->addresses);
  copy_identity (&source->identity, &target->identity);
}

static void
kg_error_private_clear (KgErrorPrivate *details)
{
  g_free (details->identity.host);
  g_free (details->identity.fingerprint);
  g_free (details->identity.description);
  g_strfreev (details->addresses);
}

G_DEFINE_EXTENDED_ERROR (KgError, kg_error)

static KgErrorPrivate *
get_details (const GError *error)
{
  return error != NULL && error->domain == KG_ERROR ? kg_error_get_private (error) : NULL;
}

KgStage
kg_error_get_stage (const GError *error)
{
  KgErrorPrivate *details = get_details (error);

  return details != NULL ? details->stage : KG_STAGE_NONE;
}

const KgIdentity *
kg_error_get_identity (const GError *error)
{
  KgErrorPrivate *details = get_details (error);

  return details != NULL && details->identity.host != NULL ? &details->identity : NULL;
}

const char *const *
kg_error_get_addresses (const GError *error)
{
  KgErrorPrivate *details = get_details (error);

  return details != NULL ? (const char *const *) details->addresses : NULL;
}

void
kg_error_set_identity (GError *error, const KgIdentity *identity)
{
  if (error != NULL)
    copy_identity (identity, &get_details (error)->identity);
}

void
kg_error_set_addresses (GError *error, const char *const *addresses)
{
  if (error != NULL)
    get_details (error)->addresses = g_strdupv ((char **) addresses);
}

void
kg_error_default_stage (GError *error, KgStage stage)
{
  KgErrorPrivate *details = get_details (error);

  if (details != NULL && details->stage == KG_STAGE_NONE)
    details->stage = stage;
}

gboolean
kg_error_is_transient (const GError *error)
{
  if (g_error_matches (error, KG_ERROR, KG_ERROR_LOST))
    return TRUE;

  /* An error with a stage arose while connecting, so before anything was sent. */
  return kg_error_get_stage (error) != KG_STAGE_NONE
         && (error->code == KG_ERROR_FAILED || error->code == KG_ERROR_UNKNOWN_HOST
             || error->code == KG_ERROR_REFUSED || error->code == KG_ERROR_TIMED_OUT);
}

gboolean
kg_fail (GError **error, KgStage stage, KgErrorCode code, const char *format, ...)
{
  g_autofree char *message = NULL;
  g_autofree char *valid = NULL;
  GError *made;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  /* Messages quote servers, and end up in labels. */
  valid = g_utf8_make_valid (message, -1);
  made = g_error_new_literal (KG_ERROR, code, valid);
  get_details (made)->stage = stage;
  g_propagate_error (error, made);
  return FALSE;
}

gboolean
kg_fail_to_reach (GError **error, KgStage stage, const char *address, const GError *cause)
{
  if (cause->domain == KG_ERROR || g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_propagate_error (error, g_error_copy (cause));
      return FALSE;
    }
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED))
    return kg_fail (error, stage, KG_ERROR_REFUSED,
                    _ ("Connection refused: nothing is listening at %s."), address);
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    return kg_fail (error, stage, KG_ERROR_TIMED_OUT, _ ("Timed out: %s does not answer."),
                    address);
  return kg_fail (error, stage, KG_ERROR_FAILED, _ ("Could not reach %s: %s"), address,
                  cause->message);
}

const char *
kg_stage_get_label (KgStage stage)
{
  static const char *const labels[] = {
    [KG_STAGE_NONE] = N_ ("Settings"),     [KG_STAGE_NAME] = N_ ("Host name"),
    [KG_STAGE_TCP] = N_ ("Network"),       [KG_STAGE_SSH] = N_ ("SSH tunnel"),
    [KG_STAGE_TLS] = N_ ("TLS"),           [KG_STAGE_AUTH] = N_ ("Authentication"),
    [KG_STAGE_TOPOLOGY] = N_ ("Topology"),
  };

  g_return_val_if_fail (stage < G_N_ELEMENTS (labels), NULL);
  return _ (labels[stage]);
}
