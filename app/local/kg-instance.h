/* A server that runs inside this process: a saved one, or one that shows a copy of an RDB file.
 * Disposing of it stops the server, and waits for that.
 *
 * Signals:
 *   changed ()   the state, the error or the settings
 *   logged ()    the log has grown */

#pragma once

#include "kg-instance-settings.h"
#include "kg-profile.h"

typedef enum
{
  KG_INSTANCE_STOPPED,
  KG_INSTANCE_STARTING,
  KG_INSTANCE_RUNNING,
  KG_INSTANCE_STOPPING,
} KgInstanceState;

/* What the user can do about a start that failed. */
typedef enum
{
  KG_REMEDY_NONE,
  KG_REMEDY_OTHER_PORT,
  KG_REMEDY_PASSWORD,
  KG_REMEDY_SKIP_UNSUPPORTED,
} KgRemedy;

#define KG_TYPE_INSTANCE (kg_instance_get_type ())
G_DECLARE_FINAL_TYPE (KgInstance, kg_instance, KG, INSTANCE, GObject)

/* Takes @settings. The last part of @folder is the instance's id. */
KgInstance *kg_instance_new (const char *folder, KgInstanceSettings *settings);
KgInstance *kg_instance_new_for_snapshot (GFile *file);

const char *kg_instance_get_id (KgInstance *self);
const char *kg_instance_get_folder (KgInstance *self);

/* The RDB file that it shows, or NULL for a saved instance. */
GFile *kg_instance_get_snapshot (KgInstance *self);

const KgInstanceSettings *kg_instance_get_settings (KgInstance *self);

/* Saves a copy of @settings, the password in the keyring. A running server keeps its old ones. */
gboolean
kg_instance_set_settings (KgInstance *self, const KgInstanceSettings *settings, GError **error);

/* Deletes the folder and the password of a stopped instance. */
gboolean kg_instance_erase (KgInstance *self, GError **error);

/* For later starts in this process; none of it is saved. */
void kg_instance_override_port (KgInstance *self, int port);
void kg_instance_skip_unsupported (KgInstance *self);
void kg_instance_supply_password (KgInstance *self, const char *password);

/* The port that it listens on, or will. */
int kg_instance_get_port (KgInstance *self);

KgInstanceState kg_instance_get_state (KgInstance *self);

/* Why the last start or stop failed, or NULL. */
const GError *kg_instance_get_error (KgInstance *self);
KgRemedy kg_instance_get_remedy (KgInstance *self);

/* Whether the last start found that another process runs the instance. For as long as one does,
 * starting, changing and erasing it all fail. */
gboolean kg_instance_runs_elsewhere (KgInstance *self);

/* Both do nothing in the wrong state, and report through "changed". A server that cannot save its
 * data keeps running, unless @force. */
void kg_instance_start (KgInstance *self);
void kg_instance_stop (KgInstance *self, gboolean force);

/* How to reach the running server; NULL while there is none. */
KgProfile *kg_instance_get_profile (KgInstance *self);

/* The latest lines. */
char *kg_instance_dup_log (KgInstance *self);

/* Settings that follow a redis.conf, or the reason why it would not start. */
KgInstanceSettings *kg_instance_settings_new_from_config (const char *path, GError **error);

/* The first port after @port that nothing listens on, or 0. */
int kg_find_free_port (int port);
