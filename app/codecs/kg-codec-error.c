#include "kg-codec-error.h"

GQuark
kg_codec_error_quark (void)
{
  return g_quark_from_static_string ("kg-codec-error");
}
