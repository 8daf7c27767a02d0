/* What the user chose for one local instance; docs/local-instances.md describes the file. */

#pragma once

#include <gio/gio.h>

typedef enum
{
  KG_PERSISTENCE_EVERY_WRITE,
  KG_PERSISTENCE_SNAPSHOTS,
  KG_PERSISTENCE_NONE,
} KgPersistence;

typedef struct
{
  char *name;
  int port; /* 0 takes any free one. */
  gboolean start_with_app;
  gint64 created; /* Orders the instances. */

  /* When this is set, the file decides all that follows. */
  char *config_file;

  gboolean has_password;
  char *password;      /* In memory only; NULL until it is fetched or asked for. */
  int max_memory_mb;   /* 0 for no limit. */
  guint memory_policy; /* An index into kg_memory_policies. */
  KgPersistence persistence;
} KgInstanceSettings;

/* The values of maxmemory-policy, ending with NULL. */
extern const char *const kg_memory_policies[];

KgInstanceSettings *kg_instance_settings_new (const char *name);
KgInstanceSettings *kg_instance_settings_copy (const KgInstanceSettings *self);
void kg_instance_settings_free (KgInstanceSettings *self);

/* NULL or empty means none. */
void kg_instance_settings_set_password (KgInstanceSettings *self, const char *password);

/* @folder is the instance's own. */
KgInstanceSettings *kg_instance_settings_load (const char *folder, GError **error);
gboolean
kg_instance_settings_save (const KgInstanceSettings *self, const char *folder, GError **error);
void kg_instance_settings_remove (const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgInstanceSettings, kg_instance_settings_free)
