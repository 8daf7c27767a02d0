#include "editors/kg-name-text.h"

#include "kg-label.h"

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
