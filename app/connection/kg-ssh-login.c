#include "kg-ssh-login.h"

#include "kg-error-private.h"
#include "kg-network.h"
#include "kg-socket-pair.h"

#include <glib/gi18n.h>
#include <libssh/callbacks.h>

/* Keyboard-interactive sign-in may open and close with rounds that ask nothing. */
#define MAX_PROMPT_ROUNDS 4

typedef struct
{
  const char *passphrase;
  gboolean was_needed;
} Unlocking;

static char *
dup_option (ssh_session session, enum ssh_options_e option)
{
  char *value = NULL;
  char *copy;

  ssh_options_get (session, option, &value);
  copy = g_strdup (value);
  ssh_string_free_char (value);
  return copy;
}

/* The paths are spelt out because versions of libssh differ on where the home folder is. */
static gboolean
read_config (ssh_session session, GError **error)
{
  g_autofree char *folder = g_build_filename (g_get_home_dir (), ".ssh", NULL);
  g_autofree char *known_hosts = g_build_filename (folder, "known_hosts", NULL);
  g_autofree char *config = g_build_filename (folder, "config", NULL);
  g_autofree char *text = NULL;

  /* libssh would miss the first Host line, and apply that host's settings to every other. */
  if (g_file_get_contents (config, &text, NULL, NULL) && (guchar) text[0] > 0x7f)
    return kg_fail (
        error, KG_STAGE_SSH, KG_ERROR_INVALID,
        _ ("~/.ssh/config starts with a byte order mark. Save it as UTF-8 without one."));

  ssh_options_set (session, SSH_OPTIONS_SSH_DIR, folder);
  ssh_options_set (session, SSH_OPTIONS_KNOWNHOSTS, known_hosts);
  return (ssh_options_parse_config (session, config) == SSH_OK
          && ssh_options_parse_config (session, "/etc/ssh/ssh_config") == SSH_OK)
         || kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID,
                     _ ("The SSH configuration cannot be read: %s"), ssh_get_error (session));
}

KgSshHop *
kg_ssh_hop_new (const char *user, const char *alias, int port, GError **error)
{
  g_autoptr (KgSshHop) self = g_new0 (KgSshHop, 1);
  ssh_session session = self->session = ssh_new ();
  unsigned int chosen_port = 0;

  if (ssh_options_set (session, SSH_OPTIONS_HOST, alias) != SSH_OK
      || (user != NULL && ssh_options_set (session, SSH_OPTIONS_USER, user) != SSH_OK))
    {
      kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID, _ ("“%s” is not a valid SSH host or user."),
               alias);
      return NULL;
    }
  if (!read_config (session, error))
    return NULL;
  if (port != 0)
    ssh_options_set (session, SSH_OPTIONS_PORT, &port);
  ssh_options_set (session, SSH_OPTIONS_STRICTHOSTKEYCHECK, &(int){ TRUE });
  ssh_options_set (session, SSH_OPTIONS_LOG_VERBOSITY, &(int){ SSH_LOG_NOLOG });

  ssh_options_get_port (session, &chosen_port);
  self->port = (int) chosen_port;
  self->host = dup_option (session, SSH_OPTIONS_HOST);
  self->address = kg_address_format (self->host, self->port);
  if ((self->user = dup_option (session, SSH_OPTIONS_USER)) == NULL)
    self->user = g_strdup (g_get_user_name ());
  return g_steal_pointer (&self);
}

void
kg_ssh_hop_free (KgSshHop *self)
{
  g_clear_pointer (&self->session, ssh_free);
  g_free (self->host);
  g_free (self->user);
  g_free (self->address);
  g_free (self);
}

static gboolean
fail_in_libssh (KgSshHop *self, GError **error)
{
  const char *cause = ssh_get_error (self->session);

  if (*cause == '\0' || strstr (cause, "Timeout") != NULL)
    return kg_fail (error, KG_STAGE_SSH, KG_ERROR_TIMED_OUT,
                    _ ("Timed out: %s does not answer in SSH."), self->address);
  return kg_fail (error, KG_STAGE_SSH, KG_ERROR_FAILED, _ ("SSH with %s failed: %s"), self->address,
                  cause);
}

/* As `ssh-keygen -l` prints it. */
static char *
dup_fingerprint (ssh_key key)
{
  unsigned char *hash = NULL;
  size_t size = 0;
  char *text;
  char *copy;

  ssh_get_publickey_hash (key, SSH_PUBLICKEY_HASH_SHA256, &hash, &size);
  text = ssh_get_fingerprint_hash (SSH_PUBLICKEY_HASH_SHA256, hash, size);
  copy = g_strdup (text);
  ssh_string_free_char (text);
  ssh_clean_pubkey_hash (&hash);
  return copy;
}

static gboolean
verify_host_key (KgSshHop *self, KgProfile *profile, GError **error)
{
  enum ssh_known_hosts_e verdict = ssh_session_is_known_server (self->session);
  const char *trusted = kg_profile_get_fingerprint (profile, KG_TRUST_SSH, self->host, self->port);
  g_autofree char *fingerprint = NULL;
  g_autofree char *description = NULL;
  GError *refusal = NULL;
  ssh_key key = NULL;

  if (verdict == SSH_KNOWN_HOSTS_OK)
    return TRUE;
  if (ssh_get_server_publickey (self->session, &key) != SSH_OK)
    return fail_in_libssh (self, error);
  fingerprint = dup_fingerprint (key);
  description = g_strdup (ssh_key_type_to_char (ssh_key_type (key)));
  ssh_key_free (key);

  if (verdict == SSH_KNOWN_HOSTS_CHANGED || verdict == SSH_KNOWN_HOSTS_OTHER)
    kg_fail (
        &refusal, KG_STAGE_SSH, KG_ERROR_IDENTITY_CHANGED,
        _ ("The host key of %s is not the one in your known_hosts file. Someone may be intercepting the connection."),
        self->address);
  else if (trusted == NULL)
    kg_fail (&refusal, KG_STAGE_SSH, KG_ERROR_UNTRUSTED, _ ("The host key of %s is not known."),
             self->address);
  else if (g_strcmp0 (trusted, fingerprint) != 0)
    kg_fail (
        &refusal, KG_STAGE_SSH, KG_ERROR_IDENTITY_CHANGED,
        _ ("The host key of %s is not the one that you trusted. Someone may be intercepting the connection."),
        self->address);
  else
    return TRUE;
  kg_error_set_identity (
      refusal, &(KgIdentity){ KG_TRUST_SSH, self->host, self->port, fingerprint, description });
  g_propagate_error (error, refusal);
  return FALSE;
}

/* Without this, a locked key would make libssh ask on the terminal. */
static int
unlock_cb (const char *prompt, char *buffer, size_t size, int echo, int verify, void *data)
{
  Unlocking *unlocking = data;

  unlocking->was_needed = TRUE;
  if (unlocking->passphrase == NULL)
    return -1;
  g_strlcpy (buffer, unlocking->passphrase, size);
  return 0;
}

static gboolean
fail_to_unlock (const Unlocking *unlocking, GError **error)
{
  return kg_fail (error, KG_STAGE_SSH, KG_ERROR_SSH_PASSPHRASE,
                  unlocking->passphrase != NULL ? _ ("Wrong passphrase for the SSH key.")
                                                : _ ("The SSH key requires a passphrase."));
}

static gboolean
load_key (KgProfile *profile, ssh_key *key, GError **error)
{
  Unlocking unlocking = { profile->secrets[KG_SECRET_SSH_PASSPHRASE] };
  g_autofree char *text = NULL;
  g_autoptr (GString) block = NULL;
  const char *start;

  if (!kg_read_credential (profile->secrets[KG_SECRET_SSH_KEY], profile->ssh_key_file, KG_STAGE_SSH,
                           &text, error))
    return FALSE;
  if (text != NULL && strstr (text, "PuTTY-User-Key-File") != NULL)
    return kg_fail (
        error, KG_STAGE_SSH, KG_ERROR_INVALID,
        _ ("The SSH key is in PuTTY’s format. Export it from PuTTYgen as an OpenSSH key."));
  if (text == NULL || (start = strstr (text, "-----BEGIN")) == NULL
      || strstr (start, "PRIVATE KEY") == NULL)
    return kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID,
                    _ ("The SSH key is not a private key. Choose the file without “.pub”."));

  block = g_string_new (start);
  g_string_replace (block, "\r", "", 0);
  if (ssh_pki_import_privkey_base64 (block->str, NULL, unlock_cb, &unlocking, key) == SSH_OK)
    return TRUE;
  if (unlocking.was_needed)
    return fail_to_unlock (&unlocking, error);
  return kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID,
                  _ ("The SSH key is damaged, or of a kind that cannot be read."));
}

static int
offer_usual_keys (KgSshHop *self, Unlocking *unlocking)
{
  static struct ssh_callbacks_struct none = { sizeof none };
  struct ssh_callbacks_struct callbacks = { sizeof callbacks, unlocking,
                                            .auth_function = unlock_cb };
  int result;

  ssh_set_callbacks (self->session, &callbacks);
  result = ssh_userauth_publickey_auto (self->session, NULL, NULL);
  ssh_set_callbacks (self->session, &none);
  return result;
}

/* Servers that check passwords through PAM take them only as the answer to a prompt. */
static int
answer_prompt (ssh_session session, const char *password)
{
  int result = ssh_userauth_kbdint (session, NULL, NULL);

  for (int round = 0; result == SSH_AUTH_INFO && round < MAX_PROMPT_ROUNDS; round++)
    {
      int n_prompts = ssh_userauth_kbdint_getnprompts (session);

      if (n_prompts > 1 || (n_prompts == 1 && password == NULL))
        return SSH_AUTH_PARTIAL;
      if (n_prompts == 1)
        ssh_userauth_kbdint_setanswer (session, 0, g_steal_pointer (&password));
      result = ssh_userauth_kbdint (session, NULL, NULL);
    }
  return result;
}

static gboolean
judge (KgSshHop *self, int result, GError **error)
{
  if (result == SSH_AUTH_SUCCESS)
    return TRUE;
  if (result == SSH_AUTH_ERROR || result == SSH_AUTH_AGAIN)
    return fail_in_libssh (self, error);
  if (result != SSH_AUTH_DENIED)
    return kg_fail (
        error, KG_STAGE_SSH, KG_ERROR_INVALID,
        _ ("The SSH server at %s asks for a second factor, which Keyglass cannot give."),
        self->address);
  return kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID,
                  _ ("The SSH server at %s accepts none of your keys for “%s”."), self->address,
                  self->user);
}

static gboolean
offer_password (KgSshHop *self, const char *password, GError **error)
{
  int methods = ssh_userauth_list (self->session, NULL);
  int result;

  if (!(methods & (SSH_AUTH_METHOD_PASSWORD | SSH_AUTH_METHOD_INTERACTIVE)))
    return kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID,
                    _ ("The SSH server at %s takes no passwords. Use a key or the agent."),
                    self->address);
  if (password == NULL)
    return kg_fail (error, KG_STAGE_SSH, KG_ERROR_SSH_PASSWORD,
                    _ ("The SSH server at %s requires a password."), self->address);

  result = methods & SSH_AUTH_METHOD_PASSWORD
               ? ssh_userauth_password (self->session, NULL, password)
               : answer_prompt (self->session, password);
  if (result != SSH_AUTH_DENIED)
    return judge (self, result, error);
  return kg_fail (
      error, KG_STAGE_SSH, KG_ERROR_SSH_PASSWORD,
      _ ("Wrong SSH password or user name: %s does not accept “%s” with this password."),
      self->address, self->user);
}

/* A jump host is also offered the usual keys, since a profile describes only one way to sign in. */
static gboolean
authenticate (KgSshHop *self, KgProfile *profile, GError **error)
{
  Unlocking unlocking = { profile->secrets[KG_SECRET_SSH_PASSPHRASE] };
  int result = ssh_userauth_none (self->session, NULL);
  ssh_key key = NULL;

  if (result == SSH_AUTH_DENIED && profile->ssh_auth == KG_SSH_AUTH_KEY)
    {
      if (!load_key (profile, &key, error))
        return FALSE;
      result = ssh_userauth_publickey (self->session, NULL, key);
      ssh_key_free (key);
    }
  if (result == SSH_AUTH_DENIED && (self->is_jump || profile->ssh_auth == KG_SSH_AUTH_AGENT))
    result = offer_usual_keys (self, &unlocking);
  if (result == SSH_AUTH_DENIED && profile->ssh_auth == KG_SSH_AUTH_PASSWORD && self->is_in_profile)
    return offer_password (self, profile->secrets[KG_SECRET_SSH_PASSWORD], error);
  if (result == SSH_AUTH_DENIED && unlocking.was_needed)
    return fail_to_unlock (&unlocking, error);
  return judge (self, result, error);
}

static void
interrupt_cb (GCancellable *cancellable, gpointer socket)
{
  g_socket_shutdown (socket, TRUE, TRUE, NULL);
}

gboolean
kg_ssh_hop_log_in (KgSshHop *self,
                   KgProfile *profile,
                   GSocket *socket,
                   GCancellable *cancellable,
                   GError **error)
{
  /* libssh closes its descriptor when the session is freed, and after some errors before that. */
  socket_t descriptor = kg_socket_duplicate (socket);
  g_autoptr (GError) cause = NULL;
  gulong handler = 0;

  if (descriptor == SSH_INVALID_SOCKET)
    return kg_fail (error, KG_STAGE_SSH, KG_ERROR_FAILED, _ ("Too many files are open."));
  ssh_options_set (self->session, SSH_OPTIONS_FD, &descriptor);
  ssh_options_set (self->session, SSH_OPTIONS_TIMEOUT, &(long){ profile->timeout });

  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (interrupt_cb), socket, NULL);
  if (ssh_connect (self->session) != SSH_OK)
    fail_in_libssh (self, &cause);
  else if (verify_host_key (self, profile, &cause))
    authenticate (self, profile, &cause);
  g_cancellable_disconnect (cancellable, handler);

  return !g_cancellable_set_error_if_cancelled (cancellable, error)
         && (cause == NULL || kg_fail_to_reach (error, KG_STAGE_SSH, self->address, cause));
}
