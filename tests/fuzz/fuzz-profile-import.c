/* The input is a file of connections: any manager's export, or Spring's YAML or properties. */

#include "fuzz.h"
#include "kg-import.h"

#include <glib/gstdio.h>

static void
import_as (const char *folder, const char *name, const uint8_t *data, size_t size)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (KgImport) import = NULL;

  g_assert_true (g_file_set_contents_full (path, (const char *) data, size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  import = kg_import_read (path, &error);
  g_assert_true (import != NULL ? import->profiles->len > 0
                                : g_utf8_validate (error->message, -1, NULL));
  for (guint i = 0; import != NULL && i < import->notes->len; i++)
    g_assert_true (g_utf8_validate (import->notes->pdata[i], -1, NULL));
  g_remove (path);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *folder = g_dir_make_tmp ("keyglass-fuzz-XXXXXX", NULL);

  import_as (folder, "application.yml", data, size);
  import_as (folder, "application.properties", data, size);
  g_rmdir (folder);
  return 0;
}
