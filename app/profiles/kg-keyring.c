#include "kg-keyring.h"

#include "kg-vault.h"

typedef struct
{
  void (*run) (GTask *task, KgProfile *profile, KgProfile *previous);
  KgProfile *profile;
  KgProfile *previous;
} Job;

static void
job_free (Job *job)
{
  g_clear_object (&job->profile);
  g_clear_object (&job->previous);
  g_free (job);
}

static void
run_job (gpointer data, gpointer user_data)
{
  g_autoptr (GTask) task = data;
  Job *job = g_task_get_task_data (task);

  job->run (task, job->profile, job->previous);
}

/* One thread, so that a load never overtakes the save before it. */
static void
queue_job (Job job, GAsyncReadyCallback callback, gpointer user_data)
{
  static GThreadPool *pool;
  GTask *task = g_task_new (NULL, NULL, callback, user_data);

  if (g_once_init_enter (&pool))
    g_once_init_leave (&pool, g_thread_pool_new (run_job, NULL, 1, FALSE, NULL));
  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), (GDestroyNotify) job_free);
  g_thread_pool_push (pool, task, NULL);
}

static void
load (GTask *task, KgProfile *profile, KgProfile *previous)
{
  g_autoptr (GError) error = NULL;

  for (KgSecret secret = 0; secret < KG_N_SECRETS && error == NULL; secret++)
    if (kg_profile_uses_secret (profile, secret) && profile->secrets[secret] == NULL)
      profile->secrets[secret] =
          kg_vault_dup_secret (profile->id, kg_secret_get_name (secret), &error);
  g_task_return_pointer (task, g_object_ref (profile), g_object_unref);
}

void
kg_keyring_load_async (KgProfile *profile, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_job ((Job){ load, kg_profile_copy (profile) }, callback, user_data);
}

KgProfile *
kg_keyring_load_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

static void
store_secret (KgProfile *profile, KgSecret secret, GError **error)
{
  g_autofree char *title = kg_profile_dup_title (profile);
  g_autofree char *label =
      g_strdup_printf ("Keyglass: %s (%s)", title, kg_secret_get_name (secret));

  kg_vault_store (profile->id, kg_secret_get_name (secret), label, profile->secrets[secret], error);
}

static void
save (GTask *task, KgProfile *profile, KgProfile *previous)
{
  GError *error = NULL;

  for (KgSecret secret = 0; secret < KG_N_SECRETS && error == NULL; secret++)
    {
      gboolean used = profile != NULL && kg_profile_uses_secret (profile, secret);

      if (used && profile->secrets[secret] != NULL)
        store_secret (profile, secret, &error);
      else if (!used && previous != NULL && kg_profile_uses_secret (previous, secret))
        kg_vault_delete (previous->id, kg_secret_get_name (secret));
    }
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

void
kg_keyring_save_async (KgProfile *profile,
                       KgProfile *previous,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  Job job = { save };

  g_set_object (&job.profile, profile);
  g_set_object (&job.previous, previous);
  queue_job (job, callback, user_data);
}

gboolean
kg_keyring_save_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
