/* The input is an old single-file AOF; or else a manifest, a base and an increment, with a line
 * "--" between them. What loads must load again, as the same data. */

#include "cage.h"
#include "fuzz.h"

/* Removes the part before the first separator from @rest, and returns it. */
static KgeSlice
take_part (KgeSlice *rest)
{
  KgeSlice separator = KGE_LITERAL ("\n--\n");
  KgeSlice part = KGE_SLICE (rest->data, 0);

  for (; rest->length > 0; part.length++)
    {
      gboolean has_ended = kge_slice_has_prefix (*rest, separator);
      gsize step = has_ended ? separator.length : 1;

      *rest = KGE_SLICE (rest->data + step, rest->length - step);
      if (has_ended)
        break;
    }
  return part;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  SimulatedDisk *disk = cage_disk_new ();
  KgeSlice rest = KGE_SLICE (data, size);
  KgeSlice first = take_part (&rest);
  g_autoptr (Cage) cage = NULL;

  if (first.length == size)
    cage_disk_put (disk, "appendonly.aof", first);
  else
    {
      cage_disk_put (disk, "appendonlydir/appendonly.aof.manifest", first);
      cage_disk_put (disk, "appendonlydir/appendonly.aof.1.base.rdb", take_part (&rest));
      cage_disk_put (disk, "appendonlydir/appendonly.aof.1.incr.aof", rest);
    }
  if ((cage = cage_try_new (disk, "--appendonly yes")) != NULL)
    cage_check_restart (cage);
  return 0;
}
