/* The row of a form that takes a TTL. Left empty, it means none. */

#pragma once

#include "editors/kg-form.h"

/* @ttl is the present one in milliseconds, or negative. When it is the form's @subject, the form's
 * hint tells when the typed TTL would end. */
void kg_ttl_row_add (KgForm *form, gint64 ttl, gboolean subject);
gboolean kg_ttl_row_read (KgForm *form, gint64 *ttl, GError **error);
