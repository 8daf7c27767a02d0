/* The coloured tag that names a key's type. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_TYPE_BADGE (kg_type_badge_get_type ())
G_DECLARE_FINAL_TYPE (KgTypeBadge, kg_type_badge, KG, TYPE_BADGE, AdwBin)

GtkWidget *kg_type_badge_new (void);

/* @type is a reply to TYPE, such as "hash" or "ReJSON-RL"; NULL shows a blank of the same size. */
void kg_type_badge_set_key_type (KgTypeBadge *self, const char *type);

G_END_DECLS
