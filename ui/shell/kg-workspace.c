#include "shell/kg-workspace.h"

#include "kg-cancellable.h"
#include "kg-history.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

struct _KgWorkspace
{
  GtkBox parent_instance;

  GtkRevealer *banner;
  GtkLabel *banner_label;
  GtkPaned *paned;

  KgDatabase *database;
  KgBrowser *browser;
  KgTabs *tabs;
  GPtrArray *candidates; /* The keys that a name may stand for, the likeliest first. */
  GCancellable *checking;
};

G_DEFINE_FINAL_TYPE (KgWorkspace, kg_workspace, GTK_TYPE_BOX)

static guint retry_signal;

static void
update_banner (KgWorkspace *self)
{
  KgSession *session = kg_workspace_get_session (self);
  const GError *error = kg_session_get_error (session);
  g_autofree char *text = NULL;

  gtk_revealer_set_reveal_child (self->banner, error != NULL);
  if (error == NULL)
    return;
  text = g_strdup_printf (_ ("Connection lost, reconnecting… %s"), error->message);
  gtk_label_set_text (self->banner_label, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->banner_label), error->message);
}

static void
retry_cb (KgWorkspace *self)
{
  kg_session_retry (kg_workspace_get_session (self));
  g_signal_emit (self, retry_signal, 0);
}

static void
key_chosen_cb (KgWorkspace *self, GBytes *key, gboolean keep)
{
  kg_tabs_open_key (self->tabs, self->database, key, kg_browser_recall_kind (self->browser, key),
                    keep);
}

/* Every edit and Undo comes here, also once the page that made it has been closed. */
static void
written_cb (KgWorkspace *self, int number, KgEdit *edit)
{
  if (self->database == NULL || number != kg_database_get_number (self->database))
    return;
  kg_browser_update_key (self->browser, self->database, kg_edit_get_key (edit));
  if (kg_edit_get_new_key (edit) != NULL)
    kg_browser_update_key (self->browser, self->database, kg_edit_get_new_key (edit));
}

KgSession *
kg_workspace_get_session (KgWorkspace *self)
{
  return kg_database_get_session (self->database);
}

KgBrowser *
kg_workspace_get_browser (KgWorkspace *self)
{
  return self->browser;
}

KgTabs *
kg_workspace_get_tabs (KgWorkspace *self)
{
  return self->tabs;
}

KgDatabase *
kg_workspace_get_database (KgWorkspace *self)
{
  return self->database;
}

void
kg_workspace_select_database (KgWorkspace *self, int number)
{
  g_autoptr (KgDatabase) database = kg_database_new (kg_workspace_get_session (self), number);

  if (number == kg_database_get_number (self->database))
    return;
  g_set_object (&self->database, database);
  kg_browser_set_database (self->browser, database);
  kg_tabs_set_database (self->tabs, database);
}

static void
open_and_reveal (KgWorkspace *self, GBytes *key)
{
  key_chosen_cb (self, key, TRUE);
  kg_browser_reveal (self->browser, key);
}

static void
candidates_checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) found = kg_database_pipeline_finish (KG_DATABASE (source), result, &error);
  KgWorkspace *self = user_data;
  guint first = 0;

  if (error != NULL || KG_DATABASE (source) != self->database)
    return;
  for (guint i = self->candidates->len; i > 0; i--)
    if (kg_reply_get_integer (kg_reply_get_element (found, i - 1)) > 0)
      first = i - 1;
  if (first == 0)
    return;

  open_and_reveal (self, self->candidates->pdata[first]);
  kg_tabs_follow_event (self->tabs, self->database, KG_KEY_DELETED, self->candidates->pdata[0],
                        NULL);
}

static gboolean
is_listed (gconstpointer key, gconstpointer browser)
{
  return kg_browser_has_key ((KgBrowser *) browser, (GBytes *) key);
}

/* The likeliest key opens at once, and gives way if it turns out that only another one exists. */
void
kg_workspace_open_named_key (KgWorkspace *self, const char *name)
{
  g_autoptr (KgKeyFilter) filter = kg_key_filter_new (name, FALSE);
  GPtrArray *requests, *keys;
  guint listed;

  if (filter == NULL)
    return;
  g_clear_pointer (&self->candidates, g_ptr_array_unref);
  keys = self->candidates = kg_key_filter_dup_exact_keys (filter);
  if (g_ptr_array_find_with_equal_func (keys, self->browser, is_listed, &listed))
    g_ptr_array_insert (keys, 0, g_ptr_array_steal_index (keys, listed));

  requests = kg_pipeline_new ();
  for (guint i = 0; i < keys->len; i++)
    g_ptr_array_add (requests, kg_request_new ("EXISTS", keys->pdata[i], NULL));
  kg_database_pipeline_async (self->database, requests, kg_cancellable_renew (&self->checking),
                              candidates_checked_cb, self);
  open_and_reveal (self, keys->pdata[0]);
}

void
kg_workspace_reload (KgWorkspace *self)
{
  kg_browser_refresh (self->browser);
  kg_tabs_follow_change (self->tabs, NULL, NULL, TRUE);
}

static void
open_key_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GBytes) key = g_variant_get_data_as_bytes (parameter);

  open_and_reveal (KG_WORKSPACE (widget), key);
}

static void
show_prefix_cb (GtkWidget *widget, const char *action, GVariant *prefix)
{
  kg_browser_show_prefix (KG_WORKSPACE (widget)->browser, g_variant_get_string (prefix, NULL));
}

static void
kg_workspace_dispose (GObject *object)
{
  KgWorkspace *self = KG_WORKSPACE (object);
  g_autoptr (KgDatabase) database = g_steal_pointer (&self->database);

  kg_cancellable_end (&self->checking);
  g_clear_pointer (&self->candidates, g_ptr_array_unref);
  G_OBJECT_CLASS (kg_workspace_parent_class)->dispose (object);
  if (database != NULL)
    kg_session_close (kg_database_get_session (database));
}

static void
kg_workspace_class_init (KgWorkspaceClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_workspace_dispose;
  retry_signal = g_signal_new ("retry", KG_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "workspace.open-key", "ay", open_key_cb);
  gtk_widget_class_install_action (widget_class, "workspace.show-prefix", "s", show_prefix_cb);
  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-workspace.ui");
  gtk_widget_class_bind_template_child (widget_class, KgWorkspace, banner);
  gtk_widget_class_bind_template_child (widget_class, KgWorkspace, banner_label);
  gtk_widget_class_bind_template_child (widget_class, KgWorkspace, paned);
  gtk_widget_class_bind_template_callback (widget_class, retry_cb);
}

static void
kg_workspace_init (KgWorkspace *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

KgWorkspace *
kg_workspace_new (KgSession *session, int database, gboolean is_saved, GtkWidget *home)
{
  KgWorkspace *self = g_object_new (KG_TYPE_WORKSPACE, NULL);
  KgProfile *profile = kg_session_get_profile (session);
  g_autoptr (KgKeyPrefs) prefs = kg_key_prefs_new (profile, is_saved);

  self->database = kg_database_new (session, database);
  self->browser = KG_BROWSER (kg_browser_new (self->database, prefs));
  self->tabs = KG_TABS (kg_tabs_new (self->database, home));
  gtk_paned_set_start_child (self->paned, GTK_WIDGET (self->browser));
  gtk_paned_set_end_child (self->paned, GTK_WIDGET (self->tabs));

  g_object_connect (self->browser, "swapped-object-signal::key-chosen", key_chosen_cb, self,
                    "swapped-object-signal::key-event", kg_tabs_follow_event, self->tabs,
                    "swapped-object-signal::keys-changed", kg_tabs_follow_change, self->tabs, NULL);
  g_signal_connect_object (kg_history_get (session), "written", G_CALLBACK (written_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->tabs, "wrote", G_CALLBACK (kg_browser_catch_up), self->browser,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "notify::state", G_CALLBACK (update_banner), self,
                           G_CONNECT_SWAPPED);
  update_banner (self);
  return self;
}
