/* What the window shows for one row of its sidebar: a connection on its way, its failure, a stopped
 * instance, or the workspace.
 *
 * Signals:
 *   changed ()   the title, the workspace, or the state of its session
 *   session-changed (KgSession *old, KgSession *new)   either may be NULL */

#pragma once

#include "kg-instance.h"
#include "kg-job.h"
#include "kg-profile-store.h"
#include "shell/kg-workspace.h"

G_BEGIN_DECLS

#define KG_TYPE_PLACE (kg_place_get_type ())
G_DECLARE_FINAL_TYPE (KgPlace, kg_place, KG, PLACE, AdwBin)

/* It follows later edits of the profile in @store. */
KgPlace *kg_place_new_for_profile (KgProfileStore *store, KgProfile *profile);

/* It is connected while the instance runs. */
KgPlace *kg_place_new_for_instance (KgInstance *instance);

/* Connects, unless it is connected, connecting, or a stopped instance. Call it inside a window. */
void kg_place_connect (KgPlace *self);
void kg_place_disconnect (KgPlace *self);

/* As kg_place_connect(), when the user has not asked: a production server is not dialled. */
void kg_place_resume (KgPlace *self);

/* Whether the server will be in the sidebar next time, unlike a URL or an RDB file. */
gboolean kg_place_is_saved (KgPlace *self);

/* Each workspace starts with the database and the tabs in this @group. Those of a saved server go
 * back there when it is disconnected, and at kg_place_save_tabs(). */
void kg_place_set_memory (KgPlace *self, GKeyFile *memory, const char *group);
void kg_place_save_tabs (KgPlace *self);

/* Connects too, after starting an instance if need be, and gives the session. */
void kg_place_reach_async (KgPlace *self, GAsyncReadyCallback callback, gpointer user_data);
KgSession *kg_place_reach_finish (GAsyncResult *result, GError **error);

/* Opens the key of this name, as soon as there is a workspace. */
void kg_place_open_named_key (KgPlace *self, const char *name);

/* Each of these may be NULL. */
KgProfile *kg_place_get_profile (KgPlace *self);
KgInstance *kg_place_get_instance (KgPlace *self);
KgWorkspace *kg_place_get_workspace (KgPlace *self);

gboolean kg_place_has_unsaved (KgPlace *self);

/* Calls @func once no unsaved changes are left, and not at all if the user keeps some. */
void kg_place_settle (KgPlace *self, void (*func) (KgPlace *self));

/* Counts @job, which another place runs, among this one's until it ends. */
void kg_place_share_job (KgPlace *self, KgJob *job);
gboolean kg_place_has_jobs (KgPlace *self);

/* As kg_place_settle(), for a @func that ends the connection: it first asks about running jobs. */
void kg_place_leave (KgPlace *self, void (*func) (KgPlace *self));

G_END_DECLS
