/* Writes replies as a broken or hostile server might. */

#pragma once

#include "kg-reply.h"

void test_reply_encode (const KgReply *reply, GString *out);

/* The same with one fault, which may be in the protocol itself. Returns FALSE if the client would
 * then wait for more, so that the connection must end. */
gboolean test_reply_mangle (const KgReply *reply, GRand *random, GString *out);
