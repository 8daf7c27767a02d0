/* The named states of a running instance: save one, roll back to one, delete one.
 *
 * Signals:
 *   rolled-back ()   all its keys were replaced */

#pragma once

#include "kg-instance.h"
#include "kg-session.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CHECKPOINTS (kg_checkpoints_get_type ())
G_DECLARE_FINAL_TYPE (KgCheckpoints, kg_checkpoints, KG, CHECKPOINTS, AdwPreferencesGroup)

/* Call it once, before the widget is shown. */
void kg_checkpoints_set_instance (KgCheckpoints *self, KgInstance *instance);

/* While @session is read-only, nothing is rolled back or deleted. */
void kg_checkpoints_set_session (KgCheckpoints *self, KgSession *session);

G_END_DECLS
