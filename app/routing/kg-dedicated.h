/* The connections of a dedicated database, and what its user has done to them: the database and
 * login to restore after a loss, and an open transaction, which must not be resumed elsewhere. */

#pragma once

#include "kg-pool.h"

typedef struct KgDedicated KgDedicated;

KgDedicated *kg_dedicated_new (void);
void kg_dedicated_free (KgDedicated *self);

KgConnection *
kg_dedicated_get_connection (KgDedicated *self, KgPool *pool, const char *address, int database);

/* The server last used, or NULL. */
const char *kg_dedicated_get_home (KgDedicated *self);

/* Sets @pinned to the connection that must carry @requests because of an earlier MULTI or WATCH,
 * or to NULL. If that connection is lost, it refuses all requests up to the transaction's end. */
gboolean kg_dedicated_find_pinned (KgDedicated *self,
                                   GPtrArray *requests,
                                   KgConnection **pinned,
                                   GError **error);

/* Takes note of an answered request. SELECT and RESET change @database. */
void
kg_dedicated_observe (KgDedicated *self, KgRequest *request, const KgReply *reply, int *database);
