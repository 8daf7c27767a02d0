#include "kg-tls.h"

#include "kg-error-private.h"
#include "kg-network.h"

#include <glib/gi18n.h>

#define PEM_CERTIFICATE_END "-----END CERTIFICATE-----"

typedef struct
{
  KgProfile *profile;
  const char *host;
  int port;
  GList *authorities; /* The profile's; with none, the system's decide. */
  const char *verdict;
  GError *refusal;
} Check;

static gboolean
load_authorities (Check *check, GError **error)
{
  g_autofree char *text = NULL;

  if (!kg_read_credential (check->profile->tls_ca_text, check->profile->tls_ca_file, KG_STAGE_TLS,
                           &text, error))
    return FALSE;
  if (text == NULL)
    return TRUE;

  for (const char *start = text, *end; (end = strstr (start, PEM_CERTIFICATE_END)) != NULL;
       start = end)
    {
      g_autofree char *block = NULL;
      GTlsCertificate *authority;

      end += strlen (PEM_CERTIFICATE_END);
      block = g_strndup (start, end - start);
      if ((authority = g_tls_certificate_new_from_pem (block, -1, NULL)) != NULL)
        check->authorities = g_list_prepend (check->authorities, authority);
    }
  return check->authorities != NULL
         || kg_fail (error, KG_STAGE_TLS, KG_ERROR_INVALID,
                     _ ("The CA file holds no certificate in PEM format."));
}

static gboolean
load_client_certificate (GTlsConnection *connection, KgProfile *profile, GError **error)
{
  g_autofree char *chain = NULL;
  g_autofree char *key = NULL;
  g_autofree char *both = NULL;
  g_autoptr (GTlsCertificate) certificate = NULL;
  g_autoptr (GError) cause = NULL;

  if (!kg_read_credential (profile->tls_certificate_text, profile->tls_certificate_file,
                           KG_STAGE_TLS, &chain, error)
      || !kg_read_credential (profile->secrets[KG_SECRET_TLS_KEY], profile->tls_key_file,
                              KG_STAGE_TLS, &key, error))
    return FALSE;
  if (chain == NULL)
    return TRUE;

  both = g_strconcat (chain, "\n", key, NULL);
  if (strstr (both, "PRIVATE KEY-----") == NULL)
    return kg_fail (error, KG_STAGE_TLS, KG_ERROR_INVALID,
                    _ ("The client certificate needs its private key, in PEM format."));
  if (strstr (both, "ENCRYPTED PRIVATE KEY") != NULL || strstr (both, "4,ENCRYPTED") != NULL)
    return kg_fail (error, KG_STAGE_TLS, KG_ERROR_INVALID,
                    _ ("The client key is encrypted. Make a plain copy with “openssl pkey”."));
  if ((certificate = g_tls_certificate_new_from_pem (both, -1, &cause)) == NULL)
    return kg_fail (error, KG_STAGE_TLS, KG_ERROR_INVALID,
                    _ ("The client certificate cannot be read: %s"), cause->message);
  g_tls_connection_set_certificate (connection, certificate);
  return TRUE;
}

static gboolean
is_issued_to (GTlsCertificate *certificate, const char *name)
{
  g_autoptr (GSocketConnectable) identity = name != NULL ? g_network_address_new (name, 0) : NULL;

  return name != NULL
         && !(g_tls_certificate_verify (certificate, identity, NULL)
              & G_TLS_CERTIFICATE_BAD_IDENTITY);
}

/* Discovered nodes are announced by number, while their certificates bear the name in the profile.
 */
static gboolean
has_right_name (Check *check, GTlsCertificate *certificate)
{
  if (check->profile->tls_server_name != NULL)
    return is_issued_to (certificate, check->profile->tls_server_name);
  return is_issued_to (certificate, check->host)
         || is_issued_to (certificate, check->profile->host);
}

/* GIO may report just one fault of several, so the chain is verified apart from the name. */
static GTlsCertificateFlags
verify_chain (Check *check, GTlsCertificate *certificate)
{
  GTlsCertificateFlags faults = G_TLS_CERTIFICATE_UNKNOWN_CA;
  g_autoptr (GTlsDatabase) system = NULL;

  for (GList *item = check->authorities; item != NULL && faults != 0; item = item->next)
    {
      GTlsCertificateFlags found = g_tls_certificate_verify (certificate, NULL, item->data);

      if (!(found & G_TLS_CERTIFICATE_UNKNOWN_CA))
        faults = found;
    }
  if (check->authorities == NULL
      && (system = g_tls_backend_get_default_database (g_tls_backend_get_default ())) != NULL)
    faults = g_tls_database_verify_chain (system, certificate,
                                          G_TLS_DATABASE_PURPOSE_AUTHENTICATE_SERVER, NULL, NULL,
                                          G_TLS_DATABASE_VERIFY_NONE, NULL, NULL);
  return faults;
}

/* As `openssl x509 -fingerprint -sha256` prints it. */
static char *
dup_fingerprint (GTlsCertificate *certificate)
{
  g_autoptr (GByteArray) der = NULL;
  g_autofree char *digits = NULL;
  GString *text = g_string_new ("SHA256");

  g_object_get (certificate, "certificate", &der, NULL);
  digits = g_compute_checksum_for_data (G_CHECKSUM_SHA256, der->data, der->len);
  for (const char *pair = digits; *pair != '\0'; pair += 2)
    g_string_append_printf (text, ":%.2s", pair);
  return g_string_free (g_string_ascii_up (text), FALSE);
}

static const char *
describe_faults (GTlsCertificateFlags faults)
{
  if (faults & G_TLS_CERTIFICATE_UNKNOWN_CA)
    return _ ("It is not signed by a known authority.");
  if (faults & G_TLS_CERTIFICATE_EXPIRED)
    return _ ("It has expired.");
  if (faults & G_TLS_CERTIFICATE_NOT_ACTIVATED)
    return _ ("It is not valid yet.");
  if (faults == G_TLS_CERTIFICATE_BAD_IDENTITY)
    return _ ("It was issued for another server name.");
  return _ ("It is revoked, weak or damaged.");
}

static void
refuse (Check *check,
        GTlsCertificate *certificate,
        GTlsCertificateFlags faults,
        char *fingerprint,
        gboolean changed)
{
  g_autofree char *address = kg_address_format (check->host, check->port);
  g_autofree char *subject = g_tls_certificate_get_subject_name (certificate);
  g_autofree char *issuer = g_tls_certificate_get_issuer_name (certificate);
  g_autofree char *text =
      g_strdup_printf (_ ("Issued to %s by %s. %s"), subject != NULL ? subject : "?",
                       issuer != NULL ? issuer : "?", describe_faults (faults));
  g_autofree char *description = g_utf8_make_valid (text, -1);

  g_clear_error (&check->refusal);
  if (changed)
    kg_fail (
        &check->refusal, KG_STAGE_TLS, KG_ERROR_IDENTITY_CHANGED,
        _ ("The certificate of %s is not the one that you trusted. Someone may be intercepting the connection."),
        address);
  else
    kg_fail (&check->refusal, KG_STAGE_TLS, KG_ERROR_UNTRUSTED,
             _ ("The certificate of %s is not trusted. %s"), address, describe_faults (faults));
  kg_error_set_identity (check->refusal, &(KgIdentity){ KG_TRUST_TLS, (char *) check->host,
                                                        check->port, fingerprint, description });
}

static gboolean
accept_certificate_cb (GTlsConnection *connection,
                       GTlsCertificate *certificate,
                       GTlsCertificateFlags unused,
                       Check *check)
{
  KgProfile *profile = check->profile;
  const char *trusted =
      kg_profile_get_fingerprint (profile, KG_TRUST_TLS, check->host, check->port);
  g_autofree char *fingerprint = dup_fingerprint (certificate);
  GTlsCertificateFlags faults = verify_chain (check, certificate);

  if (!has_right_name (check, certificate))
    faults |= G_TLS_CERTIFICATE_BAD_IDENTITY;
  /* The nodes of one deployment often share a certificate: trusting it once is enough. */
  if (faults == 0)
    check->verdict = _ ("Certificate verified");
  else if (g_strcmp0 (fingerprint, trusted != NULL
                                       ? trusted
                                       : kg_profile_get_fingerprint (profile, KG_TRUST_TLS,
                                                                     profile->host, profile->port))
           == 0)
    check->verdict = _ ("Certificate trusted by its fingerprint");
  else
    refuse (check, certificate, faults, fingerprint, trusted != NULL);
  return check->refusal == NULL;
}

static gboolean
shake_hands (GTlsConnection *connection, Check *check, GCancellable *cancellable, GError **error)
{
  g_autofree char *address = kg_address_format (check->host, check->port);
  g_autoptr (GError) cause = NULL;
  gboolean shaken;

  /* With no database every certificate comes to the handler, so one rule decides them all. */
  g_tls_connection_set_database (connection, NULL);
  g_tls_connection_set_require_close_notify (connection, FALSE);
  g_signal_connect (connection, "accept-certificate", G_CALLBACK (accept_certificate_cb), check);
  shaken = g_tls_connection_handshake (connection, cancellable, &cause);
  g_signal_handlers_disconnect_by_data (connection, check);

  /* A resumed session skips the handler, and may stem from a profile that trusts otherwise. */
  if (shaken && check->verdict == NULL
      && g_tls_connection_get_peer_certificate (connection) != NULL)
    accept_certificate_cb (connection, g_tls_connection_get_peer_certificate (connection), 0,
                           check);

  if (check->refusal != NULL)
    return kg_fail_to_reach (error, KG_STAGE_TLS, address, check->refusal);
  if (shaken)
    return check->verdict != NULL
           || kg_fail (error, KG_STAGE_TLS, KG_ERROR_FAILED,
                       _ ("The server at %s showed no certificate."), address);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    return kg_fail (error, KG_STAGE_TLS, KG_ERROR_TIMED_OUT,
                    _ ("Timed out: %s does not answer in TLS. It may not use TLS on this port."),
                    address);
  return kg_fail (error, KG_STAGE_TLS, KG_ERROR_FAILED, _ ("The TLS handshake with %s failed: %s"),
                  address, cause->message);
}

GIOStream *
kg_tls_wrap (GSocketConnection *base,
             KgProfile *profile,
             const char *host,
             int port,
             KgJournal *journal,
             GCancellable *cancellable,
             GError **error)
{
  const char *name = profile->tls_server_name != NULL ? profile->tls_server_name : host;
  GSocket *socket = g_socket_connection_get_socket (base);
  g_autoptr (GSocketConnectable) identity = g_network_address_new (name, port);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GIOStream) stream = g_tls_client_connection_new (G_IO_STREAM (base), identity, &cause);
  Check check = { profile, host, port };

  if (stream == NULL)
    {
      kg_fail (error, KG_STAGE_TLS, KG_ERROR_INVALID, _ ("TLS needs glib-networking: %s"),
               cause->message);
      return NULL;
    }

  g_socket_set_timeout (socket, profile->timeout);
  if (load_authorities (&check, error)
      && load_client_certificate (G_TLS_CONNECTION (stream), profile, error)
      && shake_hands (G_TLS_CONNECTION (stream), &check, cancellable, error))
    kg_journal_record_stage (journal, KG_STAGE_TLS, "%s", check.verdict);
  else
    g_clear_object (&stream);
  g_socket_set_timeout (socket, 0);

  g_list_free_full (check.authorities, g_object_unref);
  g_clear_error (&check.refusal);
  return g_steal_pointer (&stream);
}
