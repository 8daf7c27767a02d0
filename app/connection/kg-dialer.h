/* Makes ready connections for one profile: every node of a Cluster or Sentinel group is reached by
 * the same proxy, tunnel and TLS settings. Any thread may use it. */

#pragma once

#include "kg-link.h"

typedef struct KgDialer KgDialer;

typedef struct
{
  const char *address; /* As the server is known, before the address map. */
  int database;
  gboolean is_sentinel; /* Chooses the credentials. */
  KgRequest *login;     /* If not NULL, sent in place of the profile's AUTH. */
} KgTarget;

/* Copies @profile. @owner, or NULL, is the journal's. */
KgDialer *kg_dialer_new (KgProfile *profile, GObject *owner);
KgDialer *kg_dialer_ref (KgDialer *self);
void kg_dialer_unref (KgDialer *self);

KgProfile *kg_dialer_get_profile (KgDialer *self);
KgJournal *kg_dialer_get_journal (KgDialer *self);

/* The passwords of the servers and the Sentinels: at first the profile's. Set them only on the
 * thread that made the dialer. */
void kg_dialer_set_passwords (KgDialer *self, KgProfile *source);
const char *kg_dialer_get_password (KgDialer *self, gboolean is_sentinel);

/* The lock that every connection from this dialer obeys. */
gboolean kg_dialer_get_read_only (KgDialer *self);
void kg_dialer_set_read_only (KgDialer *self, gboolean read_only);

/* Blocks. The link is authenticated and on its database. Errors carry their stage. */
KgLink *
kg_dialer_dial (KgDialer *self, const KgTarget *target, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgDialer, kg_dialer_unref)
