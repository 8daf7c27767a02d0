/* Copying keys to another database or server. The target is reached through its own place, so its
 * password, lock and production mark all apply. */

#include "shell/kg-window-private.h"

#include "connections/kg-confirm.h"
#include "kg-transfer.h"
#include "widgets/kg-accessible.h"
#include "widgets/kg-dialogs.h"

#include <glib/gi18n.h>

#define LOCAL_DATABASES 16

typedef struct
{
  GPtrArray *servers; /* What the user can choose: each a KgProfile or a KgInstance. */
  GObject *server;
  int number;
  gboolean replaces;
  KgDatabase *target;
  KgPlace *place; /* The target's; NULL once it has gone. */
} Copy;

static void
copy_free (gpointer data)
{
  Copy *copy = data;

  g_ptr_array_unref (copy->servers);
  g_clear_object (&copy->target);
  g_clear_weak_pointer (&copy->place);
  g_free (copy);
}

static Copy *
attach_copy (KgBulk *bulk)
{
  Copy *copy = g_new0 (Copy, 1);

  copy->servers = g_ptr_array_new_with_free_func (g_object_unref);
  bulk->work = copy;
  bulk->free_work = copy_free;
  return copy;
}

static KgWindow *
window_of (KgBulk *bulk)
{
  return KG_WINDOW (gtk_widget_get_root (GTK_WIDGET (bulk->browser)));
}

static KgPlace *
ensure_target_place (KgBulk *bulk)
{
  return kg_window_ensure_place (window_of (bulk), ((Copy *) bulk->work)->server);
}

static void
show_cb (GtkWidget *overlay, gpointer user_data)
{
  KgBulk *bulk = user_data;
  KgPlace *place = bulk->browser != NULL ? ensure_target_place (bulk) : NULL;

  if (place == NULL || kg_place_get_workspace (place) == NULL)
    return;
  kg_workspace_select_database (kg_place_get_workspace (place), ((Copy *) bulk->work)->number);
  kg_window_show_place (window_of (bulk), place);
}

static void
copied_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) bulk = user_data;
  KgPlace *place = ((Copy *) bulk->work)->place;
  KgWorkspace *workspace = place != NULL ? kg_place_get_workspace (place) : NULL;

  if (bulk->browser == NULL)
    return;
  if (workspace != NULL)
    kg_workspace_reload (workspace);
  kg_job_report (GTK_WIDGET (bulk->browser), KG_JOB (job), result,
                 ngettext ("Copied %s key", "Copied %s keys", kg_bulk_count_done (job)),
                 workspace != NULL
                     ? (KgOffer){ _ ("Show"), show_cb, kg_bulk_ref (bulk), kg_bulk_unref }
                     : KG_NO_OFFER);
}

static void
start (KgBulk *bulk)
{
  Copy *copy = bulk->work;
  KgJob *job = kg_copy_job_new (bulk->database, bulk->keys, copy->target, copy->replaces);

  if (bulk->browser != NULL && copy->place != NULL)
    kg_place_share_job (copy->place, job);
  kg_bulk_run (bulk, job, _ ("Copying"), copied_cb);
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) bulk = user_data;

  if (kg_confirm_destructive_finish (result))
    start (bulk);
}

static const char *
find_obstacle (KgBulk *bulk, KgSession *session)
{
  Copy *copy = bulk->work;

  if (kg_session_get_read_only (session))
    return _ ("The target is read-only. Allow writes there first.");
  if (session == kg_database_get_session (bulk->database)
      && copy->number == kg_database_get_number (bulk->database))
    return _ ("The keys are in that database already.");
  if (kg_session_get_topology (session) == KG_TOPOLOGY_CLUSTER && copy->number != 0)
    return _ ("A Cluster has only database 0.");
  return NULL;
}

static void
reached_cb (GObject *place, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) bulk = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgSession) session = kg_place_reach_finish (result, &error);
  const char *obstacle = session != NULL ? find_obstacle (bulk, session) : error->message;
  g_autofree char *title = NULL;
  g_autofree char *body = NULL;
  Copy *copy = bulk->work;

  if (bulk->browser == NULL)
    return;
  if (obstacle != NULL)
    {
      kg_tell (GTK_WIDGET (bulk->browser), _ ("Could Not Copy"), obstacle);
      return;
    }
  g_set_weak_pointer (&copy->place, ensure_target_place (bulk));
  copy->target = kg_database_new (session, copy->number);
  title = kg_profile_dup_title (kg_session_get_profile (session));
  body = g_strdup_printf (_ ("Keys of the same names in db%d of “%s” are replaced, with no Undo."),
                          copy->number, title);
  if (copy->replaces)
    kg_confirm_destructive_async (GTK_WIDGET (bulk->browser), session, _ ("Replace Existing Keys?"),
                                  body, _ ("_Replace"), confirmed_cb, kg_bulk_ref (bulk));
  else
    start (bulk);
}

static void
answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (KgBulk) bulk = user_data;
  Copy *copy = bulk->work;

  if (answer != KG_ANSWER_ACCEPT || bulk->browser == NULL)
    return;
  gtk_spin_button_update (kg_bulk_get_control (bulk, "number"));
  copy->server =
      copy->servers->pdata[adw_combo_row_get_selected (kg_bulk_get_control (bulk, "server"))];
  copy->number = gtk_spin_button_get_value_as_int (kg_bulk_get_control (bulk, "number"));
  copy->replaces = gtk_switch_get_active (kg_bulk_get_control (bulk, "replace"));
  kg_place_reach_async (ensure_target_place (bulk), reached_cb, kg_bulk_ref (bulk));
}

static void
add_server (Copy *copy, GtkStringList *names, gpointer server)
{
  const char *id = KG_IS_INSTANCE (server) ? kg_instance_get_id (server) : KG_PROFILE (server)->id;

  for (guint i = 0; i < copy->servers->len; i++)
    if (copy->servers->pdata[i] == server
        || (KG_IS_PROFILE (copy->servers->pdata[i])
            && g_str_equal (KG_PROFILE (copy->servers->pdata[i])->id, id)))
      return;
  g_ptr_array_add (copy->servers, g_object_ref (server));
  gtk_string_list_take (names, KG_IS_INSTANCE (server)
                                   ? g_strdup (kg_instance_get_settings (server)->name)
                                   : kg_profile_dup_title (server));
}

static GtkStringList *
list_servers (KgWindow *self, Copy *copy)
{
  GtkStringList *names = gtk_string_list_new (NULL);
  KgInstance *instance;
  GHashTableIter iter;
  gpointer place;

  for (guint i = 0; (instance = kg_instance_store_get (self->instances, i)) != NULL; i++)
    if (kg_instance_get_snapshot (instance) == NULL)
      add_server (copy, names, instance);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->profiles)); i++)
    {
      g_autoptr (KgProfile) profile = g_list_model_get_item (G_LIST_MODEL (self->profiles), i);

      add_server (copy, names, profile);
    }
  g_hash_table_iter_init (&iter, self->places);
  while (g_hash_table_iter_next (&iter, NULL, &place))
    if (kg_place_get_instance (place) == NULL)
      add_server (copy, names, kg_place_get_profile (place));
  return names;
}

void
kg_window_copy_keys (KgWindow *self, KgBulk *bulk)
{
  Copy *copy = attach_copy (bulk);
  g_autoptr (GtkStringList) names = list_servers (self, copy);
  g_autofree char *heading =
      kg_bulk_dup_heading (bulk, ngettext ("Copy %s Key", "Copy %s Keys", bulk->keys->length));
  GtkWidget *server, *number;

  if (copy->servers->len == 0)
    {
      kg_tell (GTK_WIDGET (self), _ ("Nowhere to Copy To"),
               _ ("Add a connection or a local server."));
      return;
    }
  server = g_object_new (ADW_TYPE_COMBO_ROW, "title", _ ("To Server"), "model", names, NULL);
  number = gtk_spin_button_new_with_range (0, G_MAXUINT16, 1);
  kg_accessible_set_name (number, _ ("To Database"));
  kg_bulk_add_row (bulk, "server", server, server);
  kg_bulk_add_row (bulk, "number",
                   g_object_new (ADW_TYPE_ACTION_ROW, "title", _ ("To Database"), NULL), number);
  kg_bulk_add_row (bulk, "replace",
                   g_object_new (ADW_TYPE_ACTION_ROW, "title", _ ("Replace Existing Keys"), NULL),
                   gtk_switch_new ());
  kg_ask (GTK_WIDGET (self),
          &(KgQuestion){
              .heading = heading, .child = kg_bulk_new_preview (bulk), .accept = _ ("C_opy") },
          answered_cb, kg_bulk_ref (bulk));
}

void
kg_window_clone_keys (KgWindow *self, KgBulk *bulk)
{
  g_autoptr (GError) error = NULL;
  KgInstance *instance = kg_instance_store_ensure_default (self->instances, &error);
  Copy *copy = attach_copy (bulk);
  int number = kg_database_get_number (bulk->database);

  if (instance == NULL)
    {
      kg_tell (GTK_WIDGET (self), _ ("Could Not Create the Local Server"), error->message);
      return;
    }
  g_ptr_array_add (copy->servers, g_object_ref (instance));
  copy->server = G_OBJECT (instance);
  copy->number = number < LOCAL_DATABASES ? number : 0;
  if (bulk->is_partial)
    kg_tell (GTK_WIDGET (self), _ ("Not All Keys Are Loaded"),
             _ ("Only the keys that are in the list are cloned."));
  kg_place_reach_async (ensure_target_place (bulk), reached_cb, kg_bulk_ref (bulk));
}
