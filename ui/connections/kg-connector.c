#include "connections/kg-connector.h"

#include "connections/kg-remedy.h"
#include "kg-keyring.h"
#include "kg-sent-log.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWidget *parent;
  KgProfileStore *store; /* NULL unless it has the profile */
  KgProfile *profile;    /* the working copy, which collects the answers */
  KgSession *session;
  GError *error;         /* what the open question is about */
  KgSecret asked_secret; /* KG_N_SECRETS for any other question */
  guint secrets_typed;
  guint secrets_to_keep;
  gboolean has_answers;
} Attempt;

static void try_to_open (GTask *task);

static void
attempt_free (Attempt *attempt)
{
  g_clear_object (&attempt->parent);
  g_clear_object (&attempt->store);
  g_clear_object (&attempt->profile);
  g_clear_object (&attempt->session);
  g_clear_error (&attempt->error);
  g_free (attempt);
}

/* Trust holds whatever came of the attempt; secrets and addresses count once they have worked. */
static void
save_answers (Attempt *attempt, gboolean opened)
{
  KgProfile *stored = kg_profile_store_lookup (attempt->store, attempt->profile->id);
  g_autoptr (KgProfile) updated = stored != NULL ? kg_profile_copy (stored) : NULL;
  g_autoptr (KgProfile) to_keep = kg_profile_copy (attempt->profile);
  g_autoptr (GError) error = NULL;

  if (updated == NULL)
    return;
  kg_profile_table_merge (updated->fingerprints, attempt->profile->fingerprints);
  if (opened)
    {
      kg_profile_table_merge (updated->address_map, attempt->profile->address_map);
      updated->ssh_auth = attempt->profile->ssh_auth;
      for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
        {
          if (attempt->secrets_typed & (1u << secret))
            kg_profile_set_secret (updated, secret, attempt->profile->secrets[secret]);
          if (!(attempt->secrets_to_keep & (1u << secret)))
            g_clear_pointer (&to_keep->secrets[secret], g_free);
        }
      kg_remedy_keep_secrets (attempt->parent, to_keep, stored);
    }
  if (!kg_profile_store_save (attempt->store, updated, &error))
    kg_toast_error (attempt->parent, error);
}

/* Takes @task, and ends it with the attempt's error or else its session. */
static void
finish (GTask *task)
{
  Attempt *attempt = g_task_get_task_data (task);

  if (attempt->has_answers && attempt->store != NULL)
    save_answers (attempt, attempt->error == NULL);
  if (attempt->error != NULL)
    g_task_return_error (task, g_steal_pointer (&attempt->error));
  else
    g_task_return_pointer (task, g_steal_pointer (&attempt->session), g_object_unref);
  g_object_unref (task);
}

static void
answered_cb (KgRemedyOutcome outcome, gpointer task)
{
  Attempt *attempt = g_task_get_task_data (task);

  if (outcome == KG_REMEDY_DECLINED)
    {
      finish (task);
      return;
    }
  if (attempt->asked_secret != KG_N_SECRETS)
    {
      guint bit = 1u << attempt->asked_secret;

      attempt->secrets_typed |= bit;
      attempt->secrets_to_keep &= ~bit;
      attempt->secrets_to_keep |= outcome == KG_REMEDY_APPLIED_TO_KEEP ? bit : 0;
    }
  attempt->has_answers = TRUE;
  g_clear_error (&attempt->error);
  try_to_open (task);
}

static void
ask_for_secret (GTask *task, KgSecret secret, const char *reason)
{
  Attempt *attempt = g_task_get_task_data (task);

  attempt->asked_secret = secret;
  kg_remedy_ask_secret (attempt->parent, attempt->profile, secret, reason, attempt->store != NULL,
                        answered_cb, task);
}

static gboolean
is_abandoned (GTask *task)
{
  Attempt *attempt = g_task_get_task_data (task);
  GtkRoot *root = gtk_widget_get_root (attempt->parent);

  return g_cancellable_is_cancelled (g_task_get_cancellable (task)) || root == NULL
         || !gtk_widget_get_visible (GTK_WIDGET (root));
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  Attempt *attempt = g_task_get_task_data (task);
  KgSecret secret;

  if (kg_session_open_finish (KG_SESSION (source), result, &attempt->error) || is_abandoned (task))
    {
      finish (task);
      return;
    }
  secret = kg_remedy_get_secret (attempt->error);
  attempt->asked_secret = KG_N_SECRETS;
  if (secret != KG_N_SECRETS)
    ask_for_secret (task, secret, attempt->error->message);
  else if (!kg_remedy_offer (attempt->parent, attempt->profile, attempt->error, answered_cb, task))
    finish (task);
}

/* A secret known to be needed is asked for first: trying without it could count as a failed login,
 * or succeed as another user. */
static void
try_to_open (GTask *task)
{
  Attempt *attempt = g_task_get_task_data (task);
  g_autoptr (KgProfile) settled = NULL;

  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    {
      gboolean is_key = secret == KG_SECRET_TLS_KEY || secret == KG_SECRET_SSH_KEY;

      if (!kg_profile_uses_secret (attempt->profile, secret)
          || attempt->profile->secrets[secret] != NULL)
        continue;
      attempt->error = g_error_new_literal (
          KG_ERROR, is_key ? KG_ERROR_FAILED : KG_ERROR_PASSWORD,
          is_key ? _ (
              "The private key is not in the keyring. Edit the connection and choose the key’s file.")
                 : _ ("The connection needs a password"));
      if (is_key || is_abandoned (task))
        finish (task);
      else
        ask_for_secret (task, secret, NULL);
      return;
    }

  settled = kg_profile_copy (attempt->profile);
  g_clear_object (&attempt->session);
  attempt->session = kg_session_new (settled);
  kg_sent_log_get (attempt->session);
  kg_session_open_async (attempt->session, g_task_get_cancellable (task), opened_cb, task);
}

static void
secrets_loaded_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  Attempt *attempt = g_task_get_task_data (task);

  attempt->profile = kg_keyring_load_finish (result);
  if (kg_profile_validate (attempt->profile, &attempt->error))
    try_to_open (task);
  else
    finish (task);
}

void
kg_connector_open_async (GtkWidget *parent,
                         KgProfileStore *store,
                         KgProfile *profile,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  GTask *task = g_task_new (NULL, cancellable, callback, user_data);
  Attempt *attempt = g_new0 (Attempt, 1);
  KgProfile *stored = store != NULL ? kg_profile_store_lookup (store, profile->id) : NULL;

  attempt->parent = g_object_ref (parent);
  attempt->store = stored != NULL ? g_object_ref (store) : NULL;
  g_task_set_task_data (task, attempt, (GDestroyNotify) attempt_free);
  /* The saved version has the edits and answers that came after the caller's copy. */
  kg_keyring_load_async (stored != NULL ? stored : profile, secrets_loaded_cb, task);
}

KgSession *
kg_connector_open_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
