#include "shell/kg-window-private.h"

#include "shell/kg-commands.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define SHORTEST_ABSENCE (250 * G_TIME_SPAN_MILLISECOND)

G_DEFINE_FINAL_TYPE (KgWindow, kg_window, ADW_TYPE_APPLICATION_WINDOW)

KgWorkspace *
kg_window_get_workspace (KgWindow *self)
{
  return self->place != NULL ? kg_place_get_workspace (self->place) : NULL;
}

static void
update_empty_label (KgWindow *self)
{
  gtk_widget_set_visible (self->empty_label,
                          self->place == NULL && kg_instance_store_get (self->instances, 0) == NULL
                              && g_list_model_get_n_items (G_LIST_MODEL (self->profiles)) == 0);
}

static void
place_changed_cb (KgWindow *self)
{
  update_empty_label (self);
  kg_window_update_header (self);
  kg_window_update_actions (self);
}

void
kg_window_highlight_place (KgWindow *self)
{
  KgPlace *place = self->place;
  KgInstance *instance = place != NULL ? kg_place_get_instance (place) : NULL;
  gboolean is_remote = place != NULL && instance == NULL;

  if (self->places == NULL)
    return;
  kg_instance_list_select (self->instance_list, instance);
  kg_connection_list_select (self->connection_list,
                             is_remote ? kg_place_get_profile (place)->id : NULL);
}

void
kg_window_show_place (KgWindow *self, KgPlace *place)
{
  self->place = place;
  gtk_stack_set_visible_child (self->stack, place != NULL ? GTK_WIDGET (place) : self->welcome);
  kg_window_highlight_place (self);
  place_changed_cb (self);
}

static void
session_changed_cb (KgWindow *self, KgSession *old_session, KgSession *session, KgPlace *place)
{
  if (session != NULL)
    g_object_connect (kg_workspace_get_browser (kg_place_get_workspace (place)),
                      "swapped-signal::copy-wanted", kg_window_copy_keys, self,
                      "swapped-signal::clone-wanted", kg_window_clone_keys, self, NULL);
  if (kg_place_get_instance (place) != NULL)
    return;
  if (old_session != NULL)
    kg_connection_list_remove_session (self->connection_list, old_session);
  if (session != NULL)
    kg_connection_list_add_session (self->connection_list, session);
}

KgPlace *
kg_window_ensure_place (KgWindow *self, gpointer server)
{
  const char *id = KG_IS_INSTANCE (server) ? kg_instance_get_id (server) : KG_PROFILE (server)->id;
  KgPlace *place = g_hash_table_lookup (self->places, id);

  if (place != NULL)
    return place;
  place = KG_IS_INSTANCE (server) ? kg_place_new_for_instance (server)
                                  : kg_place_new_for_profile (self->profiles, server);
  g_hash_table_insert (self->places, g_strdup (id), place);
  kg_window_recall_place (self, place, id);
  gtk_stack_add_child (self->stack, GTK_WIDGET (place));
  g_signal_connect_swapped (place, "changed", G_CALLBACK (place_changed_cb), self);
  g_signal_connect_swapped (place, "session-changed", G_CALLBACK (session_changed_cb), self);
  return place;
}

static gboolean
is_place (gpointer id, gpointer candidate, gpointer place)
{
  return candidate == place;
}

void
kg_window_remove_place (KgPlace *place)
{
  KgWindow *self = KG_WINDOW (gtk_widget_get_root (GTK_WIDGET (place)));

  if (self->place == place)
    kg_window_show_place (self, NULL);
  kg_place_disconnect (place);
  g_signal_handlers_disconnect_by_data (place, self);
  g_hash_table_foreach_remove (self->places, is_place, place);
  gtk_stack_remove (self->stack, GTK_WIDGET (place));
}

void
kg_window_show_profile (KgWindow *self, KgProfile *profile)
{
  kg_window_show_place (self, kg_window_ensure_place (self, profile));
  kg_place_connect (self->place);
}

void
kg_window_show_instance (KgWindow *self, KgInstance *instance)
{
  kg_window_show_place (self, kg_window_ensure_place (self, instance));
  kg_place_connect (self->place);
}

static gboolean
has_same_secrets (KgProfile *profile, KgProfile *other)
{
  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    if (g_strcmp0 (profile->secrets[secret], other->secrets[secret]) != 0)
      return FALSE;
  return TRUE;
}

/* One that is still connecting, or has failed, is no twin of one with a better password. */
static gboolean
is_open_twin (gpointer id, gpointer place, gpointer data)
{
  KgProfile *wanted = data;
  KgProfile *profile = kg_place_get_profile (place);

  return kg_place_get_instance (place) == NULL
         && (kg_place_get_workspace (place) != NULL || has_same_secrets (profile, wanted))
         && kg_profile_has_same_target (profile, wanted) && profile->tls == wanted->tls
         && profile->read_only == wanted->read_only && profile->production == wanted->production;
}

KgProfile *
kg_window_find_open_twin (KgWindow *self, KgProfile *profile)
{
  KgPlace *place = g_hash_table_find (self->places, is_open_twin, profile);

  return place != NULL ? kg_place_get_profile (place) : profile;
}

void
kg_window_open_named_key (KgWindow *self, const char *name)
{
  if (self->place != NULL)
    kg_place_open_named_key (self->place, name);
}

static void
close_requested_cb (KgWindow *self, KgProfile *profile)
{
  KgPlace *place = g_hash_table_lookup (self->places, profile->id);

  if (place == NULL)
    return;
  if (kg_place_has_unsaved (place) || kg_place_has_jobs (place))
    kg_window_show_place (self, place);
  kg_place_leave (place, kg_window_remove_place);
}

static gboolean
drop_cb (KgWindow *self, const GValue *value)
{
  g_autoptr (GSList) files = gdk_file_list_get_files (g_value_get_boxed (value));

  for (GSList *link = files; link != NULL; link = link->next)
    kg_window_open_snapshot (self, link->data);
  return TRUE;
}

/* Whoever comes back from another program has probably made it write keys. On X11, a menu also
 * takes the focus for an instant, as it opens and as it closes. */
static void
activity_changed_cb (KgWindow *self)
{
  if (!gtk_window_is_active (GTK_WINDOW (self)))
    self->left_at = kg_has_dialog (GTK_WIDGET (self)) ? 0 : g_get_monotonic_time ();
  else if (self->left_at != 0 && g_get_monotonic_time () - self->left_at > SHORTEST_ABSENCE
           && kg_window_get_workspace (self) != NULL)
    kg_browser_catch_up (kg_workspace_get_browser (kg_window_get_workspace (self)));
}

static gboolean
kg_window_close_request (GtkWindow *window)
{
  kg_window_quit (KG_WINDOW (window));
  return GDK_EVENT_STOP;
}

static void
report_problems_cb (KgWindow *self)
{
  g_signal_handlers_disconnect_by_func (self, report_problems_cb, NULL);
  kg_tell (GTK_WIDGET (self), _ ("Some Local Servers Could Not Be Read"),
           kg_instance_store_get_problems (self->instances));
}

static void
forget_place (gpointer id, gpointer place, gpointer self)
{
  g_signal_handlers_disconnect_by_data (place, self);
}

static void
kg_window_dispose (GObject *object)
{
  KgWindow *self = KG_WINDOW (object);

  if (self->places != NULL)
    g_hash_table_foreach (self->places, forget_place, self);
  g_clear_pointer (&self->places, g_hash_table_unref);
  self->place = NULL;
  G_OBJECT_CLASS (kg_window_parent_class)->dispose (object);
  g_clear_pointer (&self->state, g_key_file_unref);
  g_clear_object (&self->profiles);
  g_clear_object (&self->instances);
}

static void
kg_window_class_init (KgWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = kg_window_close_request;
  kg_commands_add_shortcuts (widget_class);

  g_type_ensure (KG_TYPE_DATABASE_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-window.ui");
  gtk_widget_class_bind_template_child (widget_class, KgWindow, sidebar);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, lists);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, empty_label);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, welcome);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, header);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, title);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, production_tag);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, picker);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, lock_button);
  gtk_widget_class_bind_template_child (widget_class, KgWindow, tools_button);
}

static void
kg_window_init (KgWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  self->places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
  kg_window_add_actions (self);
  kg_window_add_instance_actions (self);
  kg_window_add_focus_keys (self);
  g_signal_connect (self, "notify::is-active", G_CALLBACK (activity_changed_cb), NULL);
  g_signal_connect_swapped (target, "drop", G_CALLBACK (drop_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));
}

KgWindow *
kg_window_new (GtkApplication *application, KgProfileStore *profiles, KgInstanceStore *instances)
{
  KgWindow *self = g_object_new (KG_TYPE_WINDOW, "application", application, NULL);

  self->profiles = g_object_ref (profiles);
  self->instances = g_object_ref (instances);
  self->instance_list = KG_INSTANCE_LIST (kg_instance_list_new (instances));
  self->connection_list = KG_CONNECTION_LIST (kg_connection_list_new (profiles));
  gtk_box_append (self->lists, GTK_WIDGET (self->instance_list));
  gtk_box_append (self->lists, GTK_WIDGET (self->connection_list));
  g_signal_connect_swapped (self->instance_list, "activated", G_CALLBACK (kg_window_show_instance),
                            self);
  g_object_connect (self->connection_list, "swapped-signal::activated", kg_window_show_profile,
                    self, "swapped-signal::close-requested", close_requested_cb, self, NULL);
  g_signal_connect_object (profiles, "items-changed", G_CALLBACK (update_empty_label), self,
                           G_CONNECT_SWAPPED);
  if (kg_instance_store_get_problems (instances) != NULL)
    g_signal_connect_after (self, "map", G_CALLBACK (report_problems_cb), NULL);
  kg_window_show_place (self, NULL);
  return self;
}
