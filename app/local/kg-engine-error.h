/* The engine speaks only English. These put a translated sentence in front of its words, which
 * follow as the second line. Any other error, or none, is left as it is. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* For an error in reading settings, or in starting a server on @port. */
void kg_engine_error_explain_start (GError **error, int port);
void kg_engine_error_explain_stop (GError **error);

G_END_DECLS
