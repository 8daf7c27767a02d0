/* The input is all that a primary sends: its answers to the handshake, a snapshot and commands. Its
 * first byte gives the size of the reads that it comes in. */

#include "cage.h"
#include "fuzz.h"
#include "replication/state.h"
#include "replication/upstream.h"

#include <unistd.h>

static void
link_ready (KgeLink *link, int events)
{
  kge_handshake_receive (link->owner);
}

/* Returns the primary's end of the connection. */
static int
connect_upstream (Cage *cage)
{
  KgeUpstream *upstream = cage->server->replication->upstream;
  int ends[2];

  g_assert_cmpint (socketpair (AF_UNIX, SOCK_STREAM, 0, ends), ==, 0);
  upstream->link = kge_link_new (cage->server, ends[0], link_ready, upstream);
  upstream->heard_at = cage->server->now;
  kge_link_watch (upstream->link, UV_READABLE);
  kge_handshake_begin (upstream);
  return ends[1];
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (Cage) cage = cage_new ("--replicaof primary.invalid 1");
  gsize step = size > 0 ? 1 + data[0] * 4 : 1;
  int primary = connect_upstream (cage);

  for (gsize at = 1; at < size && !cage->server->stopping; at += step)
    {
      char ignored[4096];

      if (kge_socket_send (primary, KGE_SLICE (data + at, MIN (step, size - at))) < 0)
        break;
      cage_advance_ms (cage, 10);
      while (recv (primary, ignored, sizeof ignored, MSG_DONTWAIT) > 0)
        continue;
    }
  close (primary);
  cage_advance_ms (cage, 2000);
  if (!cage->server->stopping)
    cage_check_snapshot (cage);
  return 0;
}
