/* What a server can do, and lets this user do, as found by asking it. No probe is a write. */

#pragma once

#include "kg-link.h"

typedef struct KgCapabilities KgCapabilities;

/* Blocks, and leaves @link on any database. */
KgCapabilities *kg_capabilities_probe (KgLink *link,
                                       KgProfile *profile,
                                       gboolean is_cluster,
                                       GCancellable *cancellable,
                                       GError **error);
void kg_capabilities_free (KgCapabilities *self);

/* Takes note if @reply denies the command of @request. */
void kg_capabilities_learn (KgCapabilities *self, const KgRequest *request, const KgReply *reply);

gboolean kg_capabilities_allow (KgCapabilities *self, const char *command);
gboolean kg_capabilities_list (KgCapabilities *self, const char *command);
int kg_capabilities_count_databases (KgCapabilities *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgCapabilities, kg_capabilities_free)
