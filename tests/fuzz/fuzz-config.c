/* The input is redis.conf. What loads must give the same settings after CONFIG REWRITE. No server
 * starts from it. */

#include "base/words.h"
#include "fuzz.h"
#include "server/directives.h"
#include "server/text-file.h"
#include "test-process.h"

static gboolean
looks_at_other_files (const char *path)
{
  g_auto (GStrv) lines = kge_read_lines (path, NULL);

  for (char **line = lines; line != NULL && *line != NULL; line++)
    {
      gsize count = 0;
      g_autofree KgeSlice *words = kge_split_words (kge_slice_of (g_strchug (*line)), &count);

      if (words != NULL && count > 0
          && (kge_slice_is (words[0], "include") || kge_slice_is (words[0], "dir")))
        return TRUE;
    }
  return FALSE;
}

static void
check_rewrite (KgeConfig *config)
{
  g_autoptr (KgeConfig) again = kge_config_new ();
  g_autoptr (GError) error = NULL;

  g_assert_true (kge_config_rewrite (config, NULL, NULL));
  kge_config_load_file (again, config->file, &error);
  g_assert_no_error (error);
  for (gsize i = 0; i < kge_directive_count; i++)
    g_assert_cmpstr (again->texts[i], ==, config->texts[i]);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, "redis.conf", NULL);
  g_autoptr (KgeConfig) config = kge_config_new ();
  g_autoptr (GError) error = NULL;

  g_assert_true (g_file_set_contents_full (path, (const char *) data, size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  if (looks_at_other_files (path))
    return 0;
  if (kge_config_load_file (config, path, &error))
    check_rewrite (config);
  else
    g_assert_true (strstr (error->message, path) != NULL
                   && g_utf8_validate (error->message, -1, NULL));
  return 0;
}
