#include "kg-handshake.h"

#include "kg-error-private.h"
#include "kg-reply-private.h"
#include "kg-request-private.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *user; /* NULL for the default user. */
  const char *password;
  KgErrorCode code;
} Credentials;

static Credentials
choose_credentials (KgDialer *dialer, gboolean is_sentinel)
{
  KgProfile *profile = kg_dialer_get_profile (dialer);
  Credentials chosen = { is_sentinel ? profile->sentinel_username : profile->username,
                         kg_dialer_get_password (dialer, is_sentinel),
                         is_sentinel ? KG_ERROR_SENTINEL_PASSWORD : KG_ERROR_PASSWORD };

  /* Servers from before ACLs understand only the form without a user. */
  if (g_strcmp0 (chosen.user, "default") == 0)
    chosen.user = NULL;
  return chosen;
}

static KgRequest *
make_greeting (const Credentials *credentials)
{
  const char *password = credentials->password;

  if (credentials->user != NULL)
    return kg_request_new_words ("AUTH", credentials->user, password != NULL ? password : "", NULL);
  if (password != NULL)
    return kg_request_new_words ("AUTH", password, NULL);
  return kg_request_new ("PING", NULL);
}

/* The first exchange is where a wrong idea of the other end shows. */
static gboolean
explain_silence (KgProfile *profile, const char *address, const GError *cause, GError **error)
{
  if (cause->domain != KG_ERROR)
    return kg_fail_to_reach (error, KG_STAGE_AUTH, address, cause);
  if (cause->code == KG_ERROR_PROTOCOL)
    return kg_fail (error, KG_STAGE_AUTH, KG_ERROR_PROTOCOL,
                    _ ("What answers at %s is not a Redis server. Check the port."), address);
  if (cause->code == KG_ERROR_TIMED_OUT)
    return kg_fail (error, KG_STAGE_AUTH, KG_ERROR_TIMED_OUT, "%s", cause->message);
  if (!profile->tls)
    return kg_fail (error, KG_STAGE_AUTH, KG_ERROR_FAILED,
                    _ ("The server at %s hung up without answering. It may require TLS."), address);

  /* Since TLS 1.3 a client learns only now that its certificate was missing or refused. */
  return kg_fail (
      error, KG_STAGE_TLS, KG_ERROR_FAILED,
      profile->tls_certificate_file != NULL || profile->tls_certificate_text != NULL
          ? _ (
              "The server at %s hung up without answering. It may not accept this client certificate.")
          : _ ("The server at %s hung up without answering. It may require a client certificate."),
      address);
}

static gboolean
mentions (const KgReply *reply, const char *words)
{
  return strstr (kg_reply_get_data (reply, NULL), words) != NULL;
}

static gboolean
judge_greeting (const KgReply *reply,
                const Credentials *credentials,
                const char *address,
                GError **error)
{
  gboolean has_password = credentials->password != NULL;
  gboolean sent_auth = has_password || credentials->user != NULL;

  /* PING may be forbidden or renamed, and a server that is loading or busy is still there. */
  if (kg_reply_get_kind (reply) != KG_REPLY_ERROR || kg_reply_is_error (reply, "LOADING")
      || kg_reply_is_error (reply, "BUSY") || kg_reply_is_error (reply, "MASTERDOWN")
      || (!sent_auth && kg_reply_denies_command (reply)))
    return TRUE;
  if (mentions (reply, "without any password configured") || mentions (reply, "no password is set"))
    return TRUE;

  if (credentials->user != NULL && mentions (reply, "wrong number of arguments"))
    return kg_fail (error, KG_STAGE_AUTH, KG_ERROR_INVALID,
                    _ ("The server at %s has no user names. Leave the user name empty."), address);
  if (!kg_reply_is_error (reply, "WRONGPASS") && !kg_reply_is_error (reply, "NOAUTH")
      && !mentions (reply, "invalid password"))
    {
      g_autoptr (GString) words = g_string_new (kg_reply_get_data (reply, NULL));

      if (has_password)
        g_string_replace (words, credentials->password, "…", 0);
      return kg_fail (error, KG_STAGE_AUTH, KG_ERROR_FAILED,
                      _ ("The server at %s turned the connection down: %s"), address, words->str);
    }

  if (credentials->code == KG_ERROR_SENTINEL_PASSWORD)
    return kg_fail (error, KG_STAGE_AUTH, credentials->code,
                    has_password ? _ ("Wrong password for the Sentinel at %s.")
                                 : _ ("The Sentinel at %s requires a password."),
                    address);
  if (has_password && credentials->user != NULL)
    return kg_fail (error, KG_STAGE_AUTH, credentials->code,
                    _ ("Wrong password or user name: %s does not accept “%s” with this password."),
                    address, credentials->user);
  return kg_fail (error, KG_STAGE_AUTH, credentials->code,
                  has_password ? _ ("Wrong password for %s.")
                               : _ ("The server at %s requires a password."),
                  address);
}

gboolean
kg_handshake_select (KgLink *link, int database, GCancellable *cancellable, GError **error)
{
  KgRequest *request = kg_request_new ("SELECT", NULL);
  g_autoptr (KgReply) reply = NULL;

  kg_request_add_integer (request, database);
  reply = kg_link_call (link, request, cancellable, error);
  if (reply == NULL)
    {
      kg_error_default_stage (error != NULL ? *error : NULL, KG_STAGE_AUTH);
      return FALSE;
    }
  return kg_reply_check (reply, NULL)
         || kg_fail (error, KG_STAGE_AUTH, KG_ERROR_UNAVAILABLE,
                     _ ("Database %d cannot be selected: %s"), database,
                     kg_reply_get_data (reply, NULL));
}

gboolean
kg_handshake (KgLink *link,
              KgDialer *dialer,
              const KgTarget *target,
              GCancellable *cancellable,
              GError **error)
{
  KgProfile *profile = kg_dialer_get_profile (dialer);
  KgJournal *journal = kg_dialer_get_journal (dialer);
  Credentials credentials = choose_credentials (dialer, target->is_sentinel);
  KgRequest *greeting =
      target->login != NULL ? kg_request_ref (target->login) : make_greeting (&credentials);
  g_autoptr (GError) cause = NULL;
  g_autoptr (KgReply) reply = kg_link_call (link, greeting, cancellable, &cause);
  g_autoptr (KgRequest) naming = kg_request_new ("CLIENT SETNAME keyglass", NULL);

  if (reply == NULL)
    return explain_silence (profile, target->address, cause, error);
  if (!judge_greeting (reply, &credentials, target->address, error))
    return FALSE;
  if (target->database != 0 && !kg_handshake_select (link, target->database, cancellable, error))
    return FALSE;

  if (target->is_sentinel)
    return TRUE;
  /* The name is a courtesy to whoever reads CLIENT LIST, and not worth a round trip. */
  kg_link_queue_unheeded (link, naming);
  if (credentials.user != NULL)
    kg_journal_record_stage (journal, KG_STAGE_AUTH, _ ("Signed in as %s"), credentials.user);
  else if (credentials.password != NULL && kg_reply_check (reply, NULL))
    kg_journal_record_stage (journal, KG_STAGE_AUTH, _ ("Password accepted"));
  else
    kg_journal_record_stage (journal, KG_STAGE_AUTH, _ ("No password needed"));
  return TRUE;
}
