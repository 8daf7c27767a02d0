#include "kg-dialer.h"

#include "kg-error-private.h"
#include "kg-handshake.h"
#include "kg-network.h"
#include "kg-ssh.h"
#include "kg-tls.h"

#include <glib/gi18n.h>

struct KgDialer
{
  KgProfile *profile;
  KgJournal *journal;
  KgSsh *ssh; /* NULL without SSH. */
  gboolean read_only;

  /* Other threads may be using a password that is replaced, so all stay until the end. */
  GStringChunk *passwords;
  const char *password;
  const char *sentinel_password;
};

KgDialer *
kg_dialer_new (KgProfile *profile, GObject *owner)
{
  KgDialer *self = g_atomic_rc_box_new0 (KgDialer);

  self->profile = kg_profile_copy (profile);
  self->journal = kg_journal_new (owner);
  self->passwords = g_string_chunk_new (64);
  kg_dialer_set_passwords (self, profile);
  if (profile->ssh_host != NULL)
    self->ssh = kg_ssh_new (self->profile, self->journal);
  return self;
}

KgDialer *
kg_dialer_ref (KgDialer *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgDialer *self = data;

  g_clear_pointer (&self->ssh, kg_ssh_free);
  g_object_unref (self->profile);
  g_string_chunk_free (self->passwords);
  kg_journal_unref (self->journal);
}

void
kg_dialer_unref (KgDialer *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

KgProfile *
kg_dialer_get_profile (KgDialer *self)
{
  return self->profile;
}

KgJournal *
kg_dialer_get_journal (KgDialer *self)
{
  return self->journal;
}

static const char *
keep_password (KgDialer *self, const char *password)
{
  return password != NULL ? g_string_chunk_insert (self->passwords, password) : NULL;
}

void
kg_dialer_set_passwords (KgDialer *self, KgProfile *source)
{
  g_atomic_pointer_set (&self->password, keep_password (self, source->secrets[KG_SECRET_PASSWORD]));
  g_atomic_pointer_set (&self->sentinel_password,
                        keep_password (self, source->secrets[KG_SECRET_SENTINEL_PASSWORD]));
}

const char *
kg_dialer_get_password (KgDialer *self, gboolean is_sentinel)
{
  return g_atomic_pointer_get (is_sentinel ? &self->sentinel_password : &self->password);
}

gboolean
kg_dialer_get_read_only (KgDialer *self)
{
  return self->read_only;
}

void
kg_dialer_set_read_only (KgDialer *self, gboolean read_only)
{
  self->read_only = read_only;
}

/* Applies the address map, in which an entry for "host:port" wins over one for the host. */
static gboolean
find_destination (KgProfile *profile, const char *address, char **host, int *port, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree char *known_host = NULL;
  const char *mapped = g_hash_table_lookup (profile->address_map, address);

  if (kg_address_parse (address, KG_DEFAULT_PORT, &known_host, port, &cause))
    {
      if (mapped == NULL)
        mapped = g_hash_table_lookup (profile->address_map, known_host);
      if (kg_address_parse (mapped != NULL ? mapped : address, *port, host, port, &cause))
        return TRUE;
    }
  return kg_fail (error, KG_STAGE_NAME, KG_ERROR_INVALID, "%s", cause->message);
}

static GIOStream *
open_stream (KgDialer *self, const char *address, GCancellable *cancellable, GError **error)
{
  KgProfile *profile = self->profile;
  g_autoptr (GSocketConnection) connection = NULL;
  g_autofree char *host = NULL;
  int port;

  if (g_strcmp0 (address, profile->socket_path) == 0)
    return (
        GIOStream *) (self->ssh != NULL
                          ? kg_ssh_connect (self->ssh, address, 0, cancellable, error)
                          : kg_network_connect_unix (profile, self->journal, cancellable, error));

  if (!find_destination (profile, address, &host, &port, error))
    return NULL;
  connection = self->ssh != NULL
                   ? kg_ssh_connect (self->ssh, host, port, cancellable, error)
                   : kg_network_connect (profile, host, port, self->journal, cancellable, error);
  if (connection == NULL || !profile->tls)
    return (GIOStream *) g_steal_pointer (&connection);
  return kg_tls_wrap (connection, profile, host, port, self->journal, cancellable, error);
}

KgLink *
kg_dialer_dial (KgDialer *self, const KgTarget *target, GCancellable *cancellable, GError **error)
{
  GIOStream *stream = open_stream (self, target->address, cancellable, error);
  g_autoptr (KgLink) link = NULL;

  if (stream == NULL)
    return NULL;
  link = kg_link_new (stream, target->address, self->profile, self->journal);
  if (!kg_handshake (link, self, target, cancellable, error))
    return NULL;
  return g_steal_pointer (&link);
}
