/* The lock that keeps two servers out of one folder. */

#pragma once

#include "persist/disk.h"

/* Returns the file that holds the lock until it is closed, or KGE_NO_FILE. */
int kge_disk_lock_folder (const KgeDisk *disk, const char *folder, GError **error);
