#include "persist/install.h"

#include "persist/aof.h"
#include "persist/rdb.h"
#include "persist/rewrite.h"
#include "persist/save.h"
#include "server/dispatch.h"

typedef struct
{
  KgeTask task;
  KgeFile file;
  KgeInstalledFunc installed;
  KgeLoader *loader;
  KgeLoadReport report;
  KgeGeneration *generation;
} Install;

static gboolean
publish_files (KgeTask *task, GError **error)
{
  return kge_generation_publish (((Install *) task)->generation, error);
}

/* Writes that are acknowledged from here on go to the old files only. They lose nothing by that:
 * if the new files win, they come before the replacement of all data. */
static void
publish (KgeTask *task)
{
  task->is_committing = TRUE;
  kge_task_run_job (task, publish_files, NULL);
}

static gboolean
copy_to_base (KgeTask *task, GError **error)
{
  Install *install = (Install *) task;

  /* Whatever follows the checksum would be taken for commands. */
  install->file.size = install->report.size;
  return kge_generation_create (install->generation, error)
         && kge_file_append_file (&install->generation->base, &install->file, 0, error)
         && kge_generation_sync (install->generation, error);
}

static void
load (KgeTask *task)
{
  Install *install = (Install *) task;
  KgeServer *server = task->server;

  if (install->loader == NULL)
    install->loader = kge_loader_new (server, &install->file, FALSE);
  if (!kge_loader_continue (install->loader))
    task->next = load;
  else if (kge_loader_finish (install->loader, &install->report, &task->error)
           && server->config->appendonly && kge_persistence_lock (server, &task->error))
    {
      install->generation = kge_generation_new (server);
      kge_task_run_job (task, copy_to_base, publish);
    }
}

static void
replace_data (Install *install)
{
  KgeServer *server = install->task.server;

  kge_loader_install (install->loader);
  server->changes += MAX (install->report.keys, 1);
  server->persistence->loaded_keys = install->report.keys;
  server->persistence->loaded_expired_keys = 0;
  install->installed (server, &install->report);
  kge_log (server, KGE_LOG_NOTICE, "Replaced all data; there are now %" G_GUINT64_FORMAT " keys",
           install->report.keys);

  /* Not every server could load a base in a newer server's format. */
  if (server->config->appendonly && install->report.version > KGE_RDB_PORTABLE_VERSION)
    kge_rewrite_queue (server);
  else if (!server->config->appendonly && server->config->save_rules->len > 0)
    kge_save_queue (server);

  /* Waiting clients are served now, and what they take is logged after the new base. */
  kge_dispatch_end_unit (server);
}

static void
end (KgeTask *task)
{
  Install *install = (Install *) task;
  KgeServer *server = task->server;

  kge_aof_flush (server);
  if (install->generation != NULL)
    {
      gboolean is_published = install->generation->is_published;

      kge_aof_adopt (server, install->generation, server->config->appendonly, task->error);
      if (is_published)
        g_clear_error (&task->error);
    }
  if (task->error == NULL)
    replace_data (install);
  g_clear_pointer (&install->loader, kge_loader_free);
  kge_file_close_later (&install->file, server);
}

KgeTask *
kge_install_queue (KgeServer *server, KgeFile *file, KgeInstalledFunc installed)
{
  Install *install = g_new0 (Install, 1);

  install->file = *file;
  install->installed = installed;
  file->path = NULL;
  kge_task_queue (&install->task, server, load, end);
  return &install->task;
}
