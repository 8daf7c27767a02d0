/* Importing a file of keys, in any format of kg-transfer.h. */

#pragma once

#include "kg-transfer.h"

/* Tells the format from the first few kilobytes. */
gboolean kg_key_file_detect (GFile *file, KgKeyFileFormat *format, GError **error);

/* Unless @replaces, a key that exists is skipped. That does not hold for a file of commands, which
 * are run as they stand and counted in place of keys. */
KgJob *
kg_import_job_new (KgDatabase *database, GFile *file, KgKeyFileFormat format, gboolean replaces);
