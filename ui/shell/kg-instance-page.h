/* A local instance: its state and why it failed, how to connect, its checkpoints, data and log.
 *
 * Signals:
 *   rolled-back ()   all its keys were replaced */

#pragma once

#include "kg-instance.h"
#include "kg-session.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_INSTANCE_PAGE (kg_instance_page_get_type ())
G_DECLARE_FINAL_TYPE (KgInstancePage, kg_instance_page, KG, INSTANCE_PAGE, AdwBin)

GtkWidget *kg_instance_page_new (KgInstance *instance);

/* The page then obeys the read-only lock of @session. */
void kg_instance_page_set_session (KgInstancePage *self, KgSession *session);

G_END_DECLS
