#include "editors/kg-name-text.h"

#include "kg-error.h"
#include "kg-label.h"

#include <glib/gi18n.h>

char *
kg_name_to_text (GBytes *name, gboolean *serialised)
{
  gsize size;
  const char *data = g_bytes_get_data (name, &size);
  g_autoptr (GBytes) plain = kg_java_name_decode (data, size);

  *serialised = plain != NULL;
  if (plain != NULL)
    data = g_bytes_get_data (plain, &size);
  return kg_escape (data, size);
}

GBytes *
kg_name_from_text (const char *text, gboolean serialised, GError **error)
{
  g_autoptr (GBytes) plain = kg_unescape (text, error);
  GBytes *name;

  if (plain == NULL || !serialised)
    return g_steal_pointer (&plain);

  name = kg_java_name_encode (g_bytes_get_data (plain, NULL), g_bytes_get_size (plain));
  if (name == NULL)
    g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID,
                         _ ("A Java string must be valid text."));
  return name;
}
