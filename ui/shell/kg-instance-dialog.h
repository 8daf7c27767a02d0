/* The settings of a local instance.
 *
 * Signals:
 *   saved (KgInstance *instance)   just before the window closes */

#pragma once

#include "kg-instance-store.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_INSTANCE_DIALOG (kg_instance_dialog_get_type ())
G_DECLARE_FINAL_TYPE (KgInstanceDialog, kg_instance_dialog, KG, INSTANCE_DIALOG, AdwWindow)

/* Both show the dialog over the window of @parent. The second adds an instance to @store. */
KgInstanceDialog *kg_instance_dialog_present (GtkWidget *parent, KgInstance *instance);
KgInstanceDialog *kg_instance_dialog_present_new (GtkWidget *parent, KgInstanceStore *store);

G_END_DECLS
