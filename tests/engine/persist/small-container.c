/* Preloaded into a server, this tells it of a container's limit, which takes privileges to set. */

#include "small-container.h"

#include <uv.h>

uint64_t
uv_get_constrained_memory (void)
{
  return CONTAINER_BYTES;
}
