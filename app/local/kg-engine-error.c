#include "kg-engine-error.h"

#include "keyglass-engine.h"

#include <glib/gi18n.h>

static gboolean
is_from_engine (GError **error)
{
  return error != NULL && *error != NULL && (*error)->domain == KGE_ERROR;
}

static char *
dup_sentence (KgeError code, int port)
{
  switch (code)
    {
    case KGE_ERROR_CONFIG:
      return g_strdup (_ ("A setting of the server is wrong, or its file cannot be read."));
    case KGE_ERROR_ADDRESS_IN_USE:
      return g_strdup_printf (_ ("Another program is using port %d."), port);
    case KGE_ERROR_LISTEN:
      return g_strdup (_ ("The server cannot listen on its address and port."));
    case KGE_ERROR_FOLDER_LOCKED:
      return g_strdup (_ ("Another server is using this data folder. Stop that one first."));
    case KGE_ERROR_DAMAGED_DATA:
      return g_strdup (_ ("A data file is damaged, so nothing was loaded."));
    case KGE_ERROR_UNSUPPORTED_DATA:
      return g_strdup (_ ("The data holds a type that the built-in server lacks."));
    case KGE_ERROR_SCRIPT:
      return g_strdup (_ ("A stored Lua function cannot be loaded."));
    case KGE_ERROR_IO:
    default:
      return g_strdup (_ ("The server cannot read or write its data."));
    }
}

void
kg_engine_error_explain_start (GError **error, int port)
{
  g_autofree char *sentence = is_from_engine (error) ? dup_sentence ((*error)->code, port) : NULL;

  if (sentence != NULL)
    g_prefix_error (error, "%s\n", sentence);
}

void
kg_engine_error_explain_stop (GError **error)
{
  if (is_from_engine (error))
    g_prefix_error (error, "%s\n", _ ("The newest changes may not be on disk."));
}
