/* The saved connections: a GListModel of KgProfile, in the user's order, with the members of a
 * group side by side. Every change is written at once, or fails and changes nothing.
 *
 * Secrets never reach the file. The store keeps those that it is given in memory; kg-keyring.h
 * keeps them for longer. */

#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

#define KG_TYPE_PROFILE_STORE (kg_profile_store_get_type ())
G_DECLARE_FINAL_TYPE (KgProfileStore, kg_profile_store, KG, PROFILE_STORE, GObject)

/* Reads @path, or connections.json in the user's configuration folder for NULL. */
KgProfileStore *kg_profile_store_new (const char *path);

/* What the user should know about the file, such as where a damaged one was kept; or NULL. */
const GError *kg_profile_store_get_problem (KgProfileStore *self);

/* The profile with this id, or NULL. The reference stays the store's. */
KgProfile *kg_profile_store_lookup (KgProfileStore *self, const char *id);

/* Adds @profile, or replaces the one that has its id. */
gboolean kg_profile_store_save (KgProfileStore *self, KgProfile *profile, GError **error);

/* The same for an array of profiles, in one write. */
gboolean kg_profile_store_save_all (KgProfileStore *self, GPtrArray *profiles, GError **error);

gboolean kg_profile_store_remove (KgProfileStore *self, const char *id, GError **error);

/* Moves a profile to the place of another, and into that one's group. */
gboolean
kg_profile_store_move (KgProfileStore *self, const char *id, const char *target_id, GError **error);

/* Swaps a group with the one that follows it. */
gboolean kg_profile_store_lower_group (KgProfileStore *self, const char *group, GError **error);

/* A saved profile with the same target, or NULL. The reference stays the store's. */
KgProfile *kg_profile_store_find_same_target (KgProfileStore *self, KgProfile *profile);

/* Adds to @profile, which is not saved, the marks of every saved one for the same server. */
void kg_profile_store_lend_marks (KgProfileStore *self, KgProfile *profile);

/* The names of the groups, in order. */
GStrv kg_profile_store_dup_groups (KgProfileStore *self);

G_END_DECLS
