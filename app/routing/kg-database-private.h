/* These are for a database whose session is open. */

#pragma once

#include "kg-database.h"

/* The connection that carries this database's requests to @address; it may still be dialing. */
KgConnection *kg_database_get_connection (KgDatabase *self, const char *address);

/* Where requests without a key go. */
const char *kg_database_get_home (KgDatabase *self);

/* The same, or another primary while that one is silent. For reads alone: a FLUSHALL or SHUTDOWN
 * must not stray to a server that it was not meant for. */
const char *kg_database_find_live_home (KgDatabase *self);
