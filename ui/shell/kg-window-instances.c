/* The window's actions that add, start, stop and remove local instances. */

#include "shell/kg-window-private.h"

#include "shell/kg-instance-dialog.h"
#include "widgets/kg-dialogs.h"

#include <glib/gi18n.h>

static void
start_and_show (KgWindow *self, KgInstance *instance)
{
  kg_instance_start (instance);
  kg_window_show_instance (self, instance);
}

void
kg_window_start_local (KgWindow *self, int port)
{
  g_autoptr (GError) error = NULL;
  KgInstance *instance = kg_instance_store_ensure_default (self->instances, &error);

  if (instance == NULL)
    {
      kg_tell (GTK_WIDGET (self), _ ("Could Not Create the Local Server"), error->message);
      return;
    }
  if (port != 0)
    kg_instance_override_port (instance, port);
  start_and_show (self, instance);
}

void
kg_window_open_snapshot (KgWindow *self, GFile *file)
{
  start_and_show (self, kg_instance_store_add_snapshot (self->instances, file));
}

static void
start_local_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_window_start_local (self, 0);
}

static void
new_instance_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_signal_connect_object (kg_instance_dialog_present_new (self, KG_WINDOW (self)->instances),
                           "saved", G_CALLBACK (start_and_show), self, G_CONNECT_SWAPPED);
}

static void
config_chosen_cb (GFile *file, gpointer user_data)
{
  g_autoptr (KgWindow) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgInstanceSettings) settings = NULL;
  KgInstance *instance = NULL;

  if (file == NULL || g_file_peek_path (file) == NULL)
    return;
  settings = kg_instance_settings_new_from_config (g_file_peek_path (file), &error);
  if (settings != NULL)
    instance = kg_instance_store_add (self->instances, settings, &error);
  if (instance != NULL)
    start_and_show (self, instance);
  else
    kg_tell (GTK_WIDGET (self), _ ("Could Not Use This Configuration"), error->message);
}

static void
open_config_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_choose_file_to_open (self, _ ("New Server from redis.conf"), "conf", config_chosen_cb,
                          g_object_ref (self));
}

static void
snapshot_chosen_cb (GFile *file, gpointer user_data)
{
  g_autoptr (KgWindow) self = user_data;

  if (file != NULL)
    kg_window_open_snapshot (self, file);
}

static void
open_snapshot_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_choose_file_to_open (self, _ ("Open RDB File"), "rdb", snapshot_chosen_cb,
                          g_object_ref (self));
}

KgInstance *
kg_window_find_instance (KgWindow *self, const char *id)
{
  KgInstance *instance;

  for (guint i = 0; (instance = kg_instance_store_get (self->instances, i)) != NULL; i++)
    if (g_str_equal (kg_instance_get_id (instance), id))
      return instance;
  return NULL;
}

static KgInstance *
find_instance (KgWindow *self, GVariant *id)
{
  return kg_window_find_instance (self, g_variant_get_string (id, NULL));
}

static void
show_cb (GSimpleAction *action, GVariant *id, gpointer self)
{
  if (find_instance (self, id) != NULL)
    kg_window_show_instance (self, find_instance (self, id));
}

static void
start_cb (GSimpleAction *action, GVariant *id, gpointer self)
{
  if (find_instance (self, id) != NULL)
    start_and_show (self, find_instance (self, id));
}

static void
remove_stopped (KgWindow *self, KgInstance *instance)
{
  KgPlace *place = g_hash_table_lookup (self->places, kg_instance_get_id (instance));
  g_autoptr (GError) error = NULL;

  if (kg_instance_get_state (instance) != KG_INSTANCE_STOPPED)
    return;
  g_signal_handlers_disconnect_by_func (instance, remove_stopped, self);
  if (!kg_instance_store_remove (self->instances, instance, &error))
    kg_tell (GTK_WIDGET (self), _ ("Could Not Delete the Server"), error->message);
  else if (place != NULL)
    kg_window_remove_place (place);
}

static void
remove_once_stopped (KgWindow *self, KgInstance *instance)
{
  g_signal_connect_object (instance, "changed", G_CALLBACK (remove_stopped), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  kg_instance_stop (instance, TRUE);
  remove_stopped (self, instance);
}

static void
failed_stop_cb (KgWindow *self, KgInstance *instance)
{
  g_signal_handlers_disconnect_by_func (instance, failed_stop_cb, self);
  if (kg_instance_get_error (instance) != NULL)
    kg_tell (GTK_WIDGET (self), _ ("The Server Could Not Save Its Data and Keeps Running"),
             kg_instance_get_error (instance)->message);
}

static void
stop_place (KgPlace *place)
{
  KgInstance *instance = kg_place_get_instance (place);

  if (kg_instance_get_state (instance) != KG_INSTANCE_RUNNING)
    return;
  kg_instance_stop (instance, FALSE);
  g_signal_connect_object (instance, "changed", G_CALLBACK (failed_stop_cb),
                           gtk_widget_get_root (GTK_WIDGET (place)), G_CONNECT_SWAPPED);
}

static void
stop_cb (GSimpleAction *action, GVariant *id, gpointer user_data)
{
  KgWindow *self = user_data;
  KgInstance *instance = find_instance (self, id);

  if (instance == NULL)
    return;
  if (kg_instance_get_snapshot (instance) != NULL)
    {
      remove_once_stopped (self, instance);
      return;
    }
  kg_window_show_instance (self, instance);
  kg_place_leave (self->place, stop_place);
}

static void
delete_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (KgPlace) place = user_data;

  if (answer == KG_ANSWER_ACCEPT)
    remove_once_stopped (KG_WINDOW (gtk_widget_get_root (GTK_WIDGET (place))),
                         kg_place_get_instance (place));
}

static void
delete_cb (GSimpleAction *action, GVariant *id, gpointer user_data)
{
  KgWindow *self = user_data;
  KgInstance *instance = find_instance (self, id);
  g_autofree char *heading = NULL;

  if (instance == NULL)
    return;
  kg_window_show_instance (self, instance);
  heading = g_strdup_printf (_ ("Delete “%s”?"), kg_instance_get_settings (instance)->name);
  kg_ask (GTK_WIDGET (self),
          &(KgQuestion){ .heading = heading,
                         .body = _ ("All its keys and checkpoints will be deleted for good."),
                         .accept = _ ("_Delete"),
                         .destructive = TRUE },
          delete_answered_cb, g_object_ref (self->place));
}

void
kg_window_add_instance_actions (KgWindow *self)
{
  static const GActionEntry entries[] = {
    { "start-local", start_local_cb }, { "new-instance", new_instance_cb },
    { "open-config", open_config_cb }, { "open-snapshot", open_snapshot_cb },
    { "show-instance", show_cb, "s" }, { "start-instance", start_cb, "s" },
    { "stop-instance", stop_cb, "s" }, { "delete-instance", delete_cb, "s" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
}
