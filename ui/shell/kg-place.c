#include "shell/kg-place.h"

#include "connections/kg-connection-dialog.h"
#include "connections/kg-connector.h"
#include "connections/kg-remedy.h"
#include "kg-cancellable.h"
#include "shell/kg-instance-page.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

struct _KgPlace
{
  AdwBin parent_instance;

  GtkStack *stack;
  AdwStatusPage *failure;
  GtkWidget *edit_button;
  GtkLabel *connecting_label;
  AdwBin *content;

  KgProfileStore *store;
  KgProfile *profile;
  KgInstance *instance;
  KgWorkspace *workspace;
  GCancellable *connecting;
  char *wanted_key;
  GQueue reaching; /* Of GTask. */
  guint n_shared_jobs;
  GKeyFile *memory; /* NULL unless the tabs are remembered. */
  char *group;
};

G_DEFINE_FINAL_TYPE (KgPlace, kg_place, ADW_TYPE_BIN)

static guint changed_signal;
static guint session_changed_signal;

static void reconnect (KgPlace *self);
static void retry_cb (KgPlace *self);

static void
emit_changed (KgPlace *self)
{
  g_signal_emit (self, changed_signal, 0);
}

/* Without a workspace, the tasks fail with @cause. */
static void
end_reaching (KgPlace *self, const char *cause)
{
  GTask *task;

  while ((task = g_queue_pop_head (&self->reaching)) != NULL)
    {
      if (self->workspace != NULL)
        g_task_return_pointer (task, g_object_ref (kg_workspace_get_session (self->workspace)),
                               g_object_unref);
      else
        g_task_return_new_error (task, KG_ERROR, KG_ERROR_FAILED, "%s", cause);
      g_object_unref (task);
    }
}

static void
show_content (KgPlace *self, GtkWidget *content)
{
  adw_bin_set_child (self->content, content);
  gtk_stack_set_visible_child_name (self->stack, "content");
}

static void
show_failure (KgPlace *self, const char *title, const char *cause)
{
  g_autofree char *markup = kg_format_markup (cause);

  adw_status_page_set_title (self->failure, title);
  adw_status_page_set_description (self->failure, markup);
  gtk_stack_set_visible_child_name (self->stack, "failure");
  end_reaching (self, cause);
}

static void
stop_connecting (KgPlace *self)
{
  kg_cancellable_end (&self->connecting);
}

gboolean
kg_place_is_saved (KgPlace *self)
{
  return self->instance != NULL ? kg_instance_get_snapshot (self->instance) == NULL
                                : kg_profile_store_lookup (self->store, self->profile->id) != NULL;
}

void
kg_place_set_memory (KgPlace *self, GKeyFile *memory, const char *group)
{
  self->memory = g_key_file_ref (memory);
  self->group = g_strdup (group);
}

void
kg_place_save_tabs (KgPlace *self)
{
  if (self->memory == NULL || self->workspace == NULL || !kg_place_is_saved (self))
    return;
  g_key_file_set_integer (
      self->memory, self->group, "first-database",
      kg_session_get_profile (kg_workspace_get_session (self->workspace))->database);
  g_key_file_set_integer (self->memory, self->group, "database",
                          kg_database_get_number (kg_workspace_get_database (self->workspace)));
  kg_tabs_save (kg_workspace_get_tabs (self->workspace), self->memory, self->group);
}

/* The one last shown, unless the user has since named another or asks for a key by name. */
static int
choose_database (KgPlace *self, KgSession *session)
{
  int first = kg_session_get_profile (session)->database;

  if (self->memory == NULL || !g_key_file_has_group (self->memory, self->group)
      || self->wanted_key != NULL || kg_session_get_topology (session) == KG_TOPOLOGY_CLUSTER
      || g_key_file_get_integer (self->memory, self->group, "first-database", NULL) != first)
    return first;
  return MAX (g_key_file_get_integer (self->memory, self->group, "database", NULL), 0);
}

void
kg_place_disconnect (KgPlace *self)
{
  g_autoptr (KgSession) session = NULL;

  stop_connecting (self);
  if (self->workspace == NULL)
    return;

  kg_place_save_tabs (self);
  session = g_object_ref (kg_workspace_get_session (self->workspace));
  g_signal_handlers_disconnect_by_data (session, self);
  self->workspace = NULL;
  adw_bin_set_child (self->content, NULL);
  kg_session_close (session);
  g_signal_emit (self, session_changed_signal, 0, session, NULL);
  emit_changed (self);
}

static void
open_workspace (KgPlace *self, KgSession *session)
{
  GtkWidget *home = self->instance != NULL ? kg_instance_page_new (self->instance) : NULL;
  int database = choose_database (self, session);
  KgProfile *opened = kg_session_get_profile (session);
  g_autofree char *wanted_key = g_steal_pointer (&self->wanted_key);

  /* The marks may have changed while it was connecting. */
  kg_session_set_marks (session, self->profile->read_only || opened->read_only,
                        self->profile->production || opened->production);
  self->workspace = kg_workspace_new (session, database, kg_place_is_saved (self), home);
  if (self->memory != NULL)
    kg_tabs_restore (kg_workspace_get_tabs (self->workspace), self->memory, self->group);
  if (self->instance != NULL)
    {
      kg_instance_page_set_session (KG_INSTANCE_PAGE (home), session);
      g_signal_connect_object (home, "rolled-back", G_CALLBACK (kg_workspace_reload),
                               self->workspace, G_CONNECT_SWAPPED);
      g_signal_connect_object (self->workspace, "retry", G_CALLBACK (kg_instance_start),
                               self->instance, G_CONNECT_SWAPPED);
    }
  g_signal_connect_object (self->workspace, "retry", G_CALLBACK (retry_cb), self,
                           G_CONNECT_SWAPPED);
  show_content (self, GTK_WIDGET (self->workspace));
  if (wanted_key != NULL)
    kg_workspace_open_named_key (self->workspace, wanted_key);

  g_signal_connect_object (session, "notify", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_signal_emit (self, session_changed_signal, 0, NULL, session);
  emit_changed (self);
  end_reaching (self, NULL);
}

/* @trial served only to find passwords that work: the tabs belong to the first session. */
static void
renew_passwords (KgPlace *self, KgSession *trial, const GError *error)
{
  if (trial == NULL)
    {
      kg_toast_error (GTK_WIDGET (self), error);
      return;
    }
  if (!kg_session_renew_passwords (kg_workspace_get_session (self->workspace),
                                   kg_session_get_profile (trial)))
    kg_place_settle (self, reconnect);
  kg_session_close (trial);
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GCancellable) attempt = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgSession) session = kg_connector_open_finish (result, &error);
  KgPlace *self = g_object_get_data (G_OBJECT (attempt), "kg-place");

  if (g_cancellable_is_cancelled (attempt))
    return;
  g_clear_object (&self->connecting);
  if (self->workspace != NULL)
    renew_passwords (self, session, error);
  else if (session != NULL)
    open_workspace (self, session);
  else
    show_failure (self, _ ("Could Not Connect"), error->message);
}

static void
start_connecting (KgPlace *self)
{
  self->connecting = g_cancellable_new ();
  g_object_set_data (G_OBJECT (self->connecting), "kg-place", self);
  kg_connector_open_async (GTK_WIDGET (self), self->store, self->profile, self->connecting,
                           opened_cb, g_object_ref (self->connecting));
}

void
kg_place_connect (KgPlace *self)
{
  g_autofree char *title = NULL;
  g_autofree char *text = NULL;

  if (self->profile == NULL || self->workspace != NULL || self->connecting != NULL)
    return;

  title = kg_profile_dup_title (self->profile);
  text = g_strdup_printf (_ ("Connecting to %s…"), title);
  gtk_label_set_text (self->connecting_label, text);
  gtk_stack_set_visible_child_name (self->stack, "connecting");
  start_connecting (self);
}

void
kg_place_resume (KgPlace *self)
{
  if (self->instance == NULL && self->profile->production)
    gtk_stack_set_visible_child_name (self->stack, "waiting");
  else
    kg_place_connect (self);
}

void
kg_place_reach_async (KgPlace *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_queue_push_tail (&self->reaching, g_task_new (NULL, NULL, callback, user_data));
  if (self->workspace != NULL)
    end_reaching (self, NULL);
  else if (self->profile != NULL)
    kg_place_connect (self);
  else
    kg_instance_start (self->instance);
}

KgSession *
kg_place_reach_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
reconnect (KgPlace *self)
{
  kg_place_disconnect (self);
  kg_place_connect (self);
}

/* Some causes never pass by themselves, and need the questions that connecting asks. */
static void
retry_cb (KgPlace *self)
{
  const GError *cause = kg_session_get_error (kg_workspace_get_session (self->workspace));

  if (cause == NULL || cause->domain != KG_ERROR || self->profile == NULL
      || self->connecting != NULL)
    return;
  if (cause->code == KG_ERROR_PASSWORD || cause->code == KG_ERROR_SENTINEL_PASSWORD)
    start_connecting (self);
  else if (kg_remedy_get_secret (cause) != KG_N_SECRETS || kg_error_get_identity (cause) != NULL)
    kg_place_settle (self, reconnect);
}

static void
cancel_cb (KgPlace *self)
{
  stop_connecting (self);
  show_failure (self, _ ("Not Connected"), _ ("Connecting was cancelled."));
}

static void
edit_cb (KgPlace *self)
{
  kg_connection_dialog_present (GTK_WIDGET (self), self->store, self->profile);
}

/* Whether a session that was opened with @before must be opened again to obey @after. */
static gboolean
needs_reconnect (KgProfile *before, KgProfile *after)
{
  return !kg_profile_has_same_target (before, after) || before->tls != after->tls
         || g_strcmp0 (before->name, after->name) != 0
         || g_strcmp0 (before->separator, after->separator) != 0;
}

/* Protection does not wait for a reconnection, which the user may put off. It is lifted only by
 * the session's own profile, and only while that leads to the same server. */
static void
heed_marks (KgPlace *self, KgProfile *saved)
{
  KgSession *session = kg_workspace_get_session (self->workspace);
  KgProfile *open = kg_session_get_profile (session);
  gboolean keeps = !g_str_equal (saved->id, open->id) || !kg_profile_has_same_target (open, saved);

  kg_session_set_marks (session, saved->read_only || (keeps && open->read_only),
                        saved->production || (keeps && open->production));
}

/* A connection from the command line is as well protected as a saved one to the same server. */
static void
heed_saved_twin (KgPlace *self)
{
  kg_profile_store_lend_marks (self->store, self->profile);
  if (self->workspace != NULL)
    heed_marks (self, self->profile);
  emit_changed (self);
}

static void
store_changed_cb (KgPlace *self)
{
  KgProfile *saved = kg_profile_store_lookup (self->store, self->profile->id);
  gboolean is_outdated;

  if (saved == NULL)
    heed_saved_twin (self);
  if (saved == NULL || saved == self->profile)
    return;
  if (self->workspace != NULL)
    heed_marks (self, saved);
  is_outdated = needs_reconnect (self->profile, saved);
  g_set_object (&self->profile, saved);
  if (is_outdated && self->workspace != NULL)
    kg_place_leave (self, reconnect);
  else if (gtk_widget_get_mapped (GTK_WIDGET (self))
           && g_strcmp0 (gtk_stack_get_visible_child_name (self->stack), "waiting") != 0)
    kg_place_connect (self);
  emit_changed (self);
}

static void
instance_changed_cb (KgPlace *self)
{
  KgProfile *profile = kg_instance_get_profile (self->instance);

  /* A client's SHUTDOWN must not take the user's unsaved changes with it. */
  if (g_set_object (&self->profile, profile) && !kg_place_has_unsaved (self))
    reconnect (self);
  if (profile == NULL && self->workspace == NULL)
    {
      GtkWidget *page = adw_bin_get_child (self->content);

      show_content (self, page != NULL ? page : kg_instance_page_new (self->instance));
    }
  if (profile == NULL && kg_instance_get_error (self->instance) != NULL)
    end_reaching (self, kg_instance_get_error (self->instance)->message);
  emit_changed (self);
}

void
kg_place_open_named_key (KgPlace *self, const char *name)
{
  if (self->workspace != NULL)
    kg_workspace_open_named_key (self->workspace, name);
  else
    kg_profile_set_text (&self->wanted_key, name);
}

KgProfile *
kg_place_get_profile (KgPlace *self)
{
  return self->profile;
}

KgInstance *
kg_place_get_instance (KgPlace *self)
{
  return self->instance;
}

KgWorkspace *
kg_place_get_workspace (KgPlace *self)
{
  return self->workspace;
}

gboolean
kg_place_has_unsaved (KgPlace *self)
{
  return self->workspace != NULL && kg_tabs_has_unsaved (kg_workspace_get_tabs (self->workspace));
}

static void
settled_cb (GObject *tabs, GAsyncResult *result, gpointer user_data)
{
  void (*func) (KgPlace *) = (void (*) (KgPlace *)) user_data;
  GtkWidget *self = gtk_widget_get_ancestor (GTK_WIDGET (tabs), KG_TYPE_PLACE);

  if (kg_tabs_settle_finish (result) && self != NULL)
    func (KG_PLACE (self));
}

void
kg_place_settle (KgPlace *self, void (*func) (KgPlace *self))
{
  if (kg_place_has_unsaved (self))
    kg_tabs_settle_async (kg_workspace_get_tabs (self->workspace), settled_cb, (gpointer) func);
  else
    func (self);
}

static void
job_ended_cb (KgPlace *self)
{
  self->n_shared_jobs--;
}

void
kg_place_share_job (KgPlace *self, KgJob *job)
{
  self->n_shared_jobs++;
  g_signal_connect_object (job, "ended", G_CALLBACK (job_ended_cb), self, G_CONNECT_SWAPPED);
}

gboolean
kg_place_has_jobs (KgPlace *self)
{
  return self->workspace != NULL
         && (self->n_shared_jobs > 0
             || kg_browser_has_jobs (kg_workspace_get_browser (self->workspace)));
}

typedef struct
{
  KgPlace *place;
  void (*func) (KgPlace *self);
} Leaving;

static void
leave_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autofree Leaving *leaving = user_data;
  g_autoptr (KgPlace) self = leaving->place;

  if (answer == KG_ANSWER_ACCEPT && gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    kg_place_settle (self, leaving->func);
}

void
kg_place_leave (KgPlace *self, void (*func) (KgPlace *self))
{
  if (!kg_place_has_jobs (self))
    {
      kg_place_settle (self, func);
      return;
    }
  kg_ask (GTK_WIDGET (self),
          &(KgQuestion){ .heading = _ ("Stop the Work on Many Keys?"),
                         .body = _ ("It needs this connection, and will be left half done."),
                         .accept = _ ("_Stop"),
                         .destructive = TRUE },
          leave_answered_cb, g_memdup2 (&(Leaving){ g_object_ref (self), func }, sizeof (Leaving)));
}

static void
kg_place_dispose (GObject *object)
{
  KgPlace *self = KG_PLACE (object);

  stop_connecting (self);
  self->workspace = NULL;
  end_reaching (self, _ ("The connection was closed."));
  g_clear_object (&self->store);
  g_clear_object (&self->profile);
  g_clear_object (&self->instance);
  g_clear_pointer (&self->wanted_key, g_free);
  g_clear_pointer (&self->memory, g_key_file_unref);
  g_clear_pointer (&self->group, g_free);
  G_OBJECT_CLASS (kg_place_parent_class)->dispose (object);
}

static void
kg_place_class_init (KgPlaceClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_place_dispose;
  changed_signal = g_signal_new ("changed", KG_TYPE_PLACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  session_changed_signal =
      g_signal_new ("session-changed", KG_TYPE_PLACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, KG_TYPE_SESSION, KG_TYPE_SESSION);
  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-place.ui");
  gtk_widget_class_bind_template_child (widget_class, KgPlace, stack);
  gtk_widget_class_bind_template_child (widget_class, KgPlace, failure);
  gtk_widget_class_bind_template_child (widget_class, KgPlace, edit_button);
  gtk_widget_class_bind_template_child (widget_class, KgPlace, connecting_label);
  gtk_widget_class_bind_template_child (widget_class, KgPlace, content);
  gtk_widget_class_bind_template_callback (widget_class, kg_place_connect);
  gtk_widget_class_bind_template_callback (widget_class, cancel_cb);
  gtk_widget_class_bind_template_callback (widget_class, edit_cb);
}

static void
kg_place_init (KgPlace *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

KgPlace *
kg_place_new_for_profile (KgProfileStore *store, KgProfile *profile)
{
  KgPlace *self = g_object_new (KG_TYPE_PLACE, NULL);

  self->store = g_object_ref (store);
  self->profile = g_object_ref (profile);
  g_signal_connect_object (store, "items-changed", G_CALLBACK (store_changed_cb), self,
                           G_CONNECT_SWAPPED);
  return self;
}

KgPlace *
kg_place_new_for_instance (KgInstance *instance)
{
  KgPlace *self = g_object_new (KG_TYPE_PLACE, NULL);

  self->instance = g_object_ref (instance);
  g_set_object (&self->profile, kg_instance_get_profile (instance));
  gtk_widget_set_visible (self->edit_button, FALSE);
  g_signal_connect_object (instance, "changed", G_CALLBACK (instance_changed_cb), self,
                           G_CONNECT_SWAPPED);
  instance_changed_cb (self);
  return self;
}
