/* An HTTP proxy that changes what real servers answer. It connects only to the loopback ports that
 * it is given, so an address that it has garbled leads nowhere. */

#pragma once

#include "kg-profile.h"
#include "kg-reply.h"

typedef struct TestLiar TestLiar;

/* Appends what the client is to get for @reply, and returns FALSE to hang up after it. Calls come
 * from the proxy's threads, one at a time. */
typedef gboolean (*TestLie) (const KgReply *reply, GRand *random, GString *out);

/* Starts a truthful proxy, and sends @profile through it. */
TestLiar *test_liar_start (KgProfile *profile);
void test_liar_allow (TestLiar *self, guint16 port);

/* Tells @lie in @percent of the replies from now on. */
void test_liar_set (TestLiar *self, TestLie lie, int percent);

guint test_liar_count_replies (TestLiar *self);

void test_liar_free (TestLiar *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestLiar, test_liar_free)
