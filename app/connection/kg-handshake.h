/* The first words on every connection: AUTH, first and alone, then the database. */

#pragma once

#include "kg-dialer.h"

gboolean kg_handshake (KgLink *link,
                       KgDialer *dialer,
                       const KgTarget *target,
                       GCancellable *cancellable,
                       GError **error);

/* Fails unless the server accepts @database. */
gboolean
kg_handshake_select (KgLink *link, int database, GCancellable *cancellable, GError **error);
