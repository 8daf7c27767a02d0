#include "kg-ssh.h"

#include "kg-error-private.h"
#include "kg-network.h"
#include "kg-socket-pair.h"
#include "kg-ssh-config.h"
#include "kg-tunnel.h"

#include <glib/gi18n.h>

#define MAX_JUMPS 8

/* Servers ban an address that keeps offering a wrong password. */
#define REFUSAL_PAUSE (60 * G_TIME_SPAN_SECOND)

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS ".:_@-"

struct KgSsh
{
  KgProfile *profile;
  KgJournal *journal;

  GMutex lock; /* Held while signing in, so that those who come meanwhile share the outcome. */
  KgTunnel *tunnel;
  GError *failure;
  gint64 failure_expiry;
};

/* A server that is still to be reached. */
typedef struct
{
  const char *user;
  const char *alias;
  int port;
  const char *jump_hosts; /* Those before it; NULL leaves that to ~/.ssh/config. */
  gboolean is_in_profile;
  int depth;
} Stop;

static KgTunnel *
open_tunnel (KgSsh *self, const Stop *stop, GCancellable *cancellable, GError **error);

static gboolean
is_safe_in_shell (const char *name)
{
  return *name != '-' && name[strspn (name, NAME_CHARACTERS)] == '\0';
}

static char *
expand_command (const char *command, const KgSshHop *hop, const char *alias)
{
  GString *line = g_string_new ("exec ");

  for (const char *next = command; *next != '\0'; next++)
    if (*next != '%' || next[1] == '\0')
      g_string_append_c (line, *next);
    else if (*++next == 'p')
      g_string_append_printf (line, "%d", hop->port);
    else if (strchr ("hnr", *next) != NULL)
      g_string_append (line, *next == 'h' ? hop->host : *next == 'n' ? alias : hop->user);
    else
      g_string_append_c (line, *next);
  return g_string_free (line, FALSE);
}

/* The command ends when its input does. */
static GSocket *
run_command (const char *command, const KgSshHop *hop, const char *alias, GError **error)
{
  g_autofree char *line = expand_command (command, hop, alias);
  g_autoptr (GSocket) near_end = NULL;
  g_autoptr (GSocket) far_end = NULL;
  g_autoptr (GError) cause = NULL;

  /* These may come from a file that someone else wrote. */
  if (!is_safe_in_shell (hop->host) || !is_safe_in_shell (hop->user) || !is_safe_in_shell (alias))
    {
      kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID, _ ("“%s” is not a valid SSH host or user."),
               alias);
      return NULL;
    }
  if (kg_socket_pair_new (&near_end, &far_end, &cause) && kg_socket_spawn (far_end, line, &cause))
    return g_steal_pointer (&near_end);
  kg_fail_to_reach (error, KG_STAGE_SSH, hop->address, cause);
  return NULL;
}

/* Reaches @hop from the last of @jump_hosts, which is reached from those before it. */
static GSocket *
jump (KgSsh *self,
      const KgSshHop *hop,
      const Stop *stop,
      const char *jump_hosts,
      GCancellable *cancellable,
      GError **error)
{
  const char *comma = strrchr (jump_hosts, ',');
  g_autofree char *earlier = comma != NULL ? g_strndup (jump_hosts, comma - jump_hosts) : NULL;
  g_autofree char *last = g_strstrip (g_strdup (comma != NULL ? comma + 1 : jump_hosts));
  char *name = g_str_has_prefix (last, "ssh://") ? last + strlen ("ssh://") : last;
  char *at = strrchr (name, '@');
  Stop before = { .jump_hosts = earlier,
                  .is_in_profile = stop->is_in_profile && stop->jump_hosts != NULL,
                  .depth = stop->depth + 1 };
  g_autoptr (GSocketConnectable) parsed =
      g_network_address_parse (at != NULL ? at + 1 : name, 0, NULL);
  g_autoptr (KgTunnel) tunnel = NULL;
  GSocket *socket;

  if (before.depth > MAX_JUMPS)
    {
      kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID,
               _ ("The jump hosts form a loop, or are more than %d."), MAX_JUMPS);
      return NULL;
    }
  if (parsed == NULL)
    {
      kg_fail (error, KG_STAGE_SSH, KG_ERROR_INVALID,
               _ ("“%s” is not a jump host. Write it as user@host:port."), last);
      return NULL;
    }

  if (at != NULL)
    {
      *at = '\0';
      before.user = name;
    }
  before.alias = g_network_address_get_hostname (G_NETWORK_ADDRESS (parsed));
  before.port = g_network_address_get_port (G_NETWORK_ADDRESS (parsed));
  if ((tunnel = open_tunnel (self, &before, cancellable, error)) == NULL)
    return NULL;
  socket =
      kg_tunnel_connect (tunnel, hop->host, hop->port, self->profile->timeout, cancellable, error);
  kg_tunnel_retire (tunnel);
  return socket;
}

static KgTunnel *
open_tunnel (KgSsh *self, const Stop *stop, GCancellable *cancellable, GError **error)
{
  g_autoptr (KgSshHop) hop = kg_ssh_hop_new (stop->user, stop->alias, stop->port, error);
  g_autofree char *jump_hosts = g_strdup (stop->jump_hosts);
  g_autofree char *command = NULL;
  g_autoptr (GSocket) socket = NULL;

  if (hop == NULL)
    return NULL;
  hop->is_jump = stop->depth > 0;
  hop->is_in_profile = stop->is_in_profile;

  if (jump_hosts == NULL)
    kg_ssh_config_find_way (stop->alias, hop->host, &jump_hosts, &command);
  if (jump_hosts != NULL)
    socket = jump (self, hop, stop, jump_hosts, cancellable, error);
  else if (command != NULL)
    socket = run_command (command, hop, stop->alias, error);
  else
    {
      g_autoptr (GSocketConnection) connection = kg_network_connect (
          self->profile, hop->host, hop->port, self->journal, cancellable, error);

      /* A connection closes its socket when it goes. */
      if (connection != NULL)
        socket = g_socket_new_from_fd (
            kg_socket_duplicate (g_socket_connection_get_socket (connection)), error);
    }

  if (socket == NULL || !kg_ssh_hop_log_in (hop, self->profile, socket, cancellable, error))
    return NULL;
  return kg_tunnel_new (g_steal_pointer (&hop), socket);
}

/* Needs the lock. */
static void
sign_in (KgSsh *self, GCancellable *cancellable)
{
  KgProfile *profile = self->profile;
  Stop stop = { profile->ssh_username, profile->ssh_host, profile->ssh_port,
                profile->ssh_jump_hosts, TRUE };

  g_clear_error (&self->failure);
  self->failure_expiry = 0;
  self->tunnel = open_tunnel (self, &stop, cancellable, &self->failure);
  if (self->failure != NULL && self->failure->domain == KG_ERROR)
    self->failure_expiry = g_get_monotonic_time ()
                           + (self->failure->code == KG_ERROR_SSH_PASSWORD ? REFUSAL_PAUSE : 0);
}

static KgTunnel *
ref_tunnel (KgSsh *self, GCancellable *cancellable, GError **error)
{
  gint64 start = g_get_monotonic_time ();
  KgTunnel *tunnel = NULL;

  g_mutex_lock (&self->lock);
  if (self->tunnel != NULL && !kg_tunnel_is_usable (self->tunnel))
    g_clear_pointer (&self->tunnel, kg_tunnel_unref);
  if (self->tunnel == NULL && self->failure_expiry < start)
    sign_in (self, cancellable);
  if (self->tunnel != NULL)
    tunnel = kg_tunnel_ref (self->tunnel);
  else
    g_propagate_error (error, g_error_copy (self->failure));
  g_mutex_unlock (&self->lock);
  return tunnel;
}

GSocketConnection *
kg_ssh_connect (KgSsh *self, const char *host, int port, GCancellable *cancellable, GError **error)
{
  g_autoptr (KgTunnel) tunnel = ref_tunnel (self, cancellable, error);
  g_autoptr (GSocket) socket =
      tunnel != NULL
          ? kg_tunnel_connect (tunnel, host, port, self->profile->timeout, cancellable, error)
          : NULL;

  if (socket == NULL)
    return NULL;
  kg_journal_record_stage (self->journal, KG_STAGE_SSH, _ ("Signed in as %s"),
                           kg_tunnel_get_name (tunnel));
  return g_socket_connection_factory_create_connection (socket);
}

KgSsh *
kg_ssh_new (KgProfile *profile, KgJournal *journal)
{
  KgSsh *self = g_new0 (KgSsh, 1);

  self->profile = profile;
  self->journal = journal;
  g_mutex_init (&self->lock);
  return self;
}

void
kg_ssh_free (KgSsh *self)
{
  if (self->tunnel != NULL)
    kg_tunnel_retire (self->tunnel);
  g_clear_pointer (&self->tunnel, kg_tunnel_unref);
  g_clear_error (&self->failure);
  g_mutex_clear (&self->lock);
  g_free (self);
}
