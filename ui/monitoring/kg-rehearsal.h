/* What only the built-in server can do for a test: skip time, and fail on purpose.
 *
 * Signals:
 *   wrote ()   time was skipped, so keys may be gone */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_REHEARSAL (kg_rehearsal_get_type ())
G_DECLARE_FINAL_TYPE (KgRehearsal, kg_rehearsal, KG, REHEARSAL, AdwBin)

GtkWidget *kg_rehearsal_new (KgDatabase *database);
gboolean kg_rehearsal_suits (KgSession *session);

G_END_DECLS
