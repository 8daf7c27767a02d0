/* The arguments of a request that must never get into a log, a history or an error. */

#pragma once

#include "kg-profile.h"
#include "kg-request.h"

/* The index from which all arguments count as secret; the length if none does. With a @profile, an
 * argument that is one of its passwords counts too. */
guint kg_request_find_secrets (const KgRequest *self, KgProfile *profile);

/* Makes the arguments from @index on secret, for a reason that the request does not show. */
void kg_request_mark_secrets (KgRequest *self, guint index);

/* As kg_request_describe(), with the passwords of @profile hidden too. */
char *kg_request_describe_for (const KgRequest *self, KgProfile *profile);

/* @message, a server's error about the request, without any secret that it repeats. */
char *kg_request_redact (const KgRequest *self, KgProfile *profile, const char *message);
