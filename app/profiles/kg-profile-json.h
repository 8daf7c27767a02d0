/* The format of connections.json and of exports, which docs/profiles.md describes. */

#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

#define KG_PROFILE_FORMAT "keyglass-connections"
#define KG_PROFILE_FORMAT_VERSION 1

/* Without @with_secrets the text says only which secrets each profile needs. */
char *kg_profiles_to_json (GPtrArray *profiles, gboolean with_secrets);

/* Appends to @profiles. After KG_PROFILE_ERROR_DAMAGED it holds those that could still be read. */
gboolean kg_profiles_from_json (const char *text, GPtrArray *profiles, GError **error);

G_END_DECLS
