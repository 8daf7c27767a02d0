/* Signing in to one SSH server, once its host key is known to be the right one. */

#pragma once

#include "kg-profile.h"

#include <libssh/libssh.h>

/* One server on the way, with ~/.ssh/config applied. */
typedef struct
{
  ssh_session session;
  char *host;
  int port;
  char *user;
  char *address;
  gboolean is_jump;
  gboolean is_in_profile; /* Otherwise only ~/.ssh/config names it, and it gets no password. */
} KgSshHop;

/* @user may be NULL and @port 0. */
KgSshHop *kg_ssh_hop_new (const char *user, const char *alias, int port, GError **error);
void kg_ssh_hop_free (KgSshHop *self);

/* Blocks. @socket leads to the server. */
gboolean kg_ssh_hop_log_in (KgSshHop *self,
                            KgProfile *profile,
                            GSocket *socket,
                            GCancellable *cancellable,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgSshHop, kg_ssh_hop_free)
