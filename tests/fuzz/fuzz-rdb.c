/* The input is dump.rdb. The seeds end in a checksum of zero, which is not checked. */

#include "cage.h"
#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  SimulatedDisk *disk = cage_disk_new ();
  g_autoptr (Cage) cage = NULL;

  cage_disk_put (disk, "dump.rdb", KGE_SLICE (data, size));
  cage = cage_try_new (disk, size % 2 ? "--rdb-skip-unsupported yes" : "");
  if (cage != NULL)
    cage_check_snapshot (cage);
  return 0;
}
