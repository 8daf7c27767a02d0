/* The sidebar's local instances, each with its state and a button that starts or stops it.
 *
 * Signals:
 *   activated (KgInstance *instance)   the user wants to see it */

#pragma once

#include "kg-instance-store.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_INSTANCE_LIST (kg_instance_list_get_type ())
G_DECLARE_FINAL_TYPE (KgInstanceList, kg_instance_list, KG, INSTANCE_LIST, AdwBin)

GtkWidget *kg_instance_list_new (KgInstanceStore *store);

/* Highlights the row of @instance, or none for NULL. */
void kg_instance_list_select (KgInstanceList *self, KgInstance *instance);

/* "Running on port 6379", "Stopped" and so on. */
char *kg_instance_describe_state (KgInstance *instance);

G_END_DECLS
