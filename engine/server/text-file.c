#include "server/text-file.h"

#include "keyglass-engine.h"

#include <glib/gstdio.h>
#include <uv.h>

#define MOST_FILE_SIZE (16 << 20)

static const char *
find_encoding_fault (const char *text, gsize length)
{
  if (g_str_has_prefix (text, "\xFF\xFE") || g_str_has_prefix (text, "\xFE\xFF"))
    return "it is saved as UTF-16; save it as UTF-8";
  return strlen (text) != length ? "it holds NUL bytes, so it is not UTF-8 text" : NULL;
}

GStrv
kge_read_lines (const char *path, GError **error)
{
  g_autoptr (GString) text = NULL;
  g_autofree char *bytes = NULL;
  const char *fault = NULL;
  GStatBuf status;
  gsize length;

  if (g_stat (path, &status) == 0 && status.st_size > MOST_FILE_SIZE)
    fault = "it is larger than 16 MiB";
  else if (!g_file_get_contents (path, &bytes, &length, error))
    return NULL;
  if (fault != NULL || (fault = find_encoding_fault (bytes, length)) != NULL)
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG, "Cannot read %s: %s", path, fault);
      return NULL;
    }
  text = g_string_new (bytes + (g_str_has_prefix (bytes, "\xEF\xBB\xBF") ? 3 : 0));
  g_string_replace (text, "\r\n", "\n", 0);
  return g_strsplit_set (text->str, "\r\n", 0);
}

gboolean
kge_replace_text (const char *path, const char *text, GError **error)
{
  GStatBuf status = { .st_mode = 0600 };
  uv_fs_t lookup;
  g_autofree char *target =
      g_strdup (uv_fs_realpath (NULL, &lookup, path, NULL) == 0 ? lookup.ptr : path);

  uv_fs_req_cleanup (&lookup);
  g_stat (target, &status);
  return g_file_set_contents_full (target, text, -1,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   status.st_mode & 0777, error);
}

gboolean
kge_error_make_valid (GError **error)
{
  g_autofree char *message = error != NULL ? (*error)->message : NULL;

  if (message != NULL)
    (*error)->message = g_utf8_make_valid (message, -1);
  return FALSE;
}
