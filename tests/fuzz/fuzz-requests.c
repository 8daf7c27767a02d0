/* The input is what a client sends. Its first byte gives the size of the reads that it comes in,
 * and whether the server has a password. */

#include "cage.h"
#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (Cage) cage = NULL;
  gsize step;

  if (size == 0)
    return 0;
  cage = cage_new (data[0] & 0x80 ? "--requirepass secret" : "");
  step = (data[0] & 0x40 ? 64 : 1) * (1 + (data[0] & 0x3F));
  for (gsize at = 1; at < size && !cage->server->stopping; at += step)
    {
      /* A copy of the exact size shows any reading past the end. */
      gsize length = MIN (step, size - at);
      g_autofree char *bytes = g_memdup2 (data + at, length);

      g_string_free (test_client_exchange (cage_client (cage, 0), KGE_SLICE (bytes, length)), TRUE);
    }
  cage_advance_ms (cage, 1000);
  return 0;
}
