/* The local instances as a GListModel of KgInstance: the saved ones, oldest first, and any that
 * show an RDB file. Disposing of it stops them all. */

#pragma once

#include "kg-instance.h"

#define KG_TYPE_INSTANCE_STORE (kg_instance_store_get_type ())
G_DECLARE_FINAL_TYPE (KgInstanceStore, kg_instance_store, KG, INSTANCE_STORE, GObject)

/* Reads the instances under @folder, or under the user's data folder for NULL. */
KgInstanceStore *kg_instance_store_new (const char *folder);

/* One line for each instance whose settings could not be read and were left alone; or NULL. */
const char *kg_instance_store_get_problems (KgInstanceStore *self);

/* The references that these return stay the store's. */
KgInstance *kg_instance_store_get (KgInstanceStore *self, guint position);
KgInstance *
kg_instance_store_add (KgInstanceStore *self, const KgInstanceSettings *settings, GError **error);
KgInstance *kg_instance_store_add_snapshot (KgInstanceStore *self, GFile *file);

/* The oldest saved instance, which is made if there is none. */
KgInstance *kg_instance_store_ensure_default (KgInstanceStore *self, GError **error);

/* Settings for a further instance, with a name and a port of its own. */
KgInstanceSettings *kg_instance_store_suggest (KgInstanceStore *self);

/* Forgets a stopped instance and deletes its data. */
gboolean kg_instance_store_remove (KgInstanceStore *self, KgInstance *instance, GError **error);
