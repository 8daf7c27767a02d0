/* Every connection of a session: the shared ones, those kept for the next lease, and those that
 * others own, which it must still be able to end. */

#pragma once

#include "kg-connection-private.h"

typedef struct KgPool KgPool;

/* @made is called for each new connection. */
typedef void (*KgMadeFunc) (KgConnection *connection, gpointer user_data);

KgPool *kg_pool_new (KgDialer *dialer, KgMadeFunc made, gpointer user_data);

/* Aborts every connection with @reason. */
void kg_pool_free (KgPool *self, const GError *reason);

/* The pool's own connection to that database, made anew if the last one has ended. */
KgConnection *kg_pool_get_shared (KgPool *self, const char *address, int database);

/* A connection for the caller, who owns it: a kept one if there is one. */
KgConnection *kg_pool_lease (KgPool *self, const KgTarget *target);
void kg_pool_keep (KgPool *self, KgConnection *connection);

/* Aborts the connections to @address; with @spare_expecting, only those that would not notice. */
void
kg_pool_abort (KgPool *self, const char *address, gboolean spare_expecting, const GError *reason);

/* Lets go of connections that have been unused for long, which a firewall may have dropped. */
void kg_pool_trim (KgPool *self);
