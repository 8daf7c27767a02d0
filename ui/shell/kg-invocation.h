/* What a command line asks for: at most one of a connection, the local server and an RDB file. */

#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

typedef struct
{
  KgProfile *profile;
  gboolean save;
  gboolean is_local;
  int port; /* Of the local server; 0 for its own. */
  GFile *snapshot;
  char *key;
} KgInvocation;

/* The options beside kg_profile_option_entries. */
extern const GOptionEntry kg_invocation_entries[];

/* Relative paths start at @folder. */
KgInvocation *kg_invocation_parse (GVariantDict *options, const char *folder, GError **error);
void kg_invocation_free (KgInvocation *self);

/* Clears `save` if @saved, which leads to the same place, lacks a protection that was asked for,
 * and so must not be opened instead. */
void kg_invocation_heed_saved (KgInvocation *self, KgProfile *saved);

/* A copy of @saved with the secrets that were given, or NULL if there were none. */
KgProfile *kg_invocation_update_saved (KgInvocation *self, KgProfile *saved);

/* Shortens each unknown "--name=value" to its name: GLib would print the value, which may be a
 * password. Reads a flag's value, as in "--readonly true" and "--ssl=false", which GLib cannot. */
void kg_invocation_tidy (char ***arguments);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgInvocation, kg_invocation_free)

G_END_DECLS
