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

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgInvocation, kg_invocation_free)

G_END_DECLS
