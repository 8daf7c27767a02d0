/* A proxy that makes a server seem far away, and counts what that costs a client. It runs on
 * threads of its own, so it neither needs the main loop nor holds it up. */

#pragma once

#include <gio/gio.h>

typedef struct TestDelay TestDelay;

/* Each round trip to 127.0.0.1:@port takes @milliseconds longer. */
TestDelay *test_delay_start (guint16 port, guint milliseconds);
guint16 test_delay_get_port (TestDelay *self);

/* The longest chain, over all connections and since the last call, of requests that were each sent
 * after the answer to the one before. Requests that travel together count once. */
guint test_delay_take_round_trips (TestDelay *self);

void test_delay_free (TestDelay *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestDelay, test_delay_free)
