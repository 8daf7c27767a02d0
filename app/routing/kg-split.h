/* Commands over keys of several Cluster slots, as one command for each key. */

#pragma once

#include "kg-reply.h"
#include "kg-request.h"

/* The slot of the request's first key, or -1. */
int kg_request_get_slot (const KgRequest *request);

/* NULL if none of @requests needs splitting. A transaction is never split. */
GPtrArray *kg_split_requests (GPtrArray *requests);

/* One reply for each of @requests, from the @replies to their split form. */
KgReply *kg_join_replies (GPtrArray *requests, const KgReply *replies);
