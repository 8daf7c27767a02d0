/* A local instance: its state and why it failed, how to connect, its checkpoints, data and log.
 *
 * Signals:
 *   rolled-back ()   all its keys were replaced */

#pragma once

#include "kg-instance.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_INSTANCE_PAGE (kg_instance_page_get_type ())
G_DECLARE_FINAL_TYPE (KgInstancePage, kg_instance_page, KG, INSTANCE_PAGE, AdwBin)

GtkWidget *kg_instance_page_new (KgInstance *instance);

G_END_DECLS
