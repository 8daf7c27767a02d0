/* A shard's slots, in words and as their places on a bar that stands for all slots. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* @slots is an array of KgSlotRange. */
guint kg_topology_slots_count (GArray *slots);
char *kg_topology_slots_describe (GArray *slots);
GtkWidget *kg_topology_slots_new_bar (GArray *slots);

G_END_DECLS
