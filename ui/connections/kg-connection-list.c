#include "connections/kg-connection-list.h"

#include "connections/kg-connection-dialog.h"
#include "connections/kg-connection-row.h"
#include "connections/kg-remedy.h"
#include "kg-keyring.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toast.h"

#include <glib/gi18n.h>

struct _KgConnectionList
{
  AdwBin parent_instance;

  GtkListBox *rows;
  KgProfileStore *store;
  GPtrArray *sessions;
  char *selected_id;
  char *reported_problem;
};

G_DEFINE_FINAL_TYPE (KgConnectionList, kg_connection_list, ADW_TYPE_BIN)

static KgSession *
find_session (KgConnectionList *self, const char *id)
{
  for (guint i = 0; i < self->sessions->len; i++)
    if (g_str_equal (kg_session_get_profile (self->sessions->pdata[i])->id, id))
      return self->sessions->pdata[i];
  return NULL;
}

static KgProfile *
get_row_profile (GtkListBoxRow *row)
{
  return kg_connection_row_get_profile (KG_CONNECTION_ROW (row));
}

static GtkListBoxRow *
find_row (KgConnectionList *self, const char *id)
{
  GtkListBoxRow *row;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->rows, i)) != NULL; i++)
    if (g_strcmp0 (get_row_profile (row)->id, id) == 0)
      return row;
  return NULL;
}

/* A reference, since actions outlive the row that they start from. */
static KgProfile *
dup_target (GtkWidget *widget, GVariant *id)
{
  return g_object_ref (
      get_row_profile (find_row (KG_CONNECTION_LIST (widget), g_variant_get_string (id, NULL))));
}

static void
add_item (GMenu *menu, const char *label, const char *action, GVariant *target)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
}

static GMenu *
add_section (GMenu *menu)
{
  g_autoptr (GMenu) section = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
  return section;
}

static void
add_move_item (GMenu *menu, KgProfile *profile, KgProfile *neighbour, gboolean up)
{
  if (neighbour == NULL)
    return;
  if (g_strcmp0 (profile->group, neighbour->group) == 0)
    add_item (menu, up ? _ ("Move _Up") : _ ("Move Do_wn"), "connection.move",
              g_variant_new ("(ss)", profile->id, neighbour->id));
  else if (profile->group != NULL && neighbour->group != NULL)
    add_item (menu, up ? _ ("Move Group _Up") : _ ("Move Group Do_wn"), "connection.lower-group",
              g_variant_new_string (up ? neighbour->group : profile->group));
}

/* @position is the profile's in the store, or -1 if it is not saved. */
static void
add_row (KgConnectionList *self, KgProfile *profile, int position)
{
  g_autoptr (GVariant) id = g_variant_ref_sink (g_variant_new_string (profile->id));
  g_autoptr (GMenu) menu = g_menu_new ();
  KgSession *session = find_session (self, profile->id);
  GMenu *section = add_section (menu);

  if (session != NULL)
    add_item (section, _ ("Dis_connect"), "connection.close", id);
  add_item (section, position >= 0 ? _ ("_Edit…") : _ ("_Save…"), "connection.edit", id);
  if (position >= 0)
    {
      g_autoptr (KgProfile) before =
          g_list_model_get_item (G_LIST_MODEL (self->store), position - 1);
      g_autoptr (KgProfile) after =
          g_list_model_get_item (G_LIST_MODEL (self->store), position + 1);

      add_item (section, _ ("Du_plicate…"), "connection.duplicate", id);
      section = add_section (menu);
      add_move_item (section, profile, before, TRUE);
      add_move_item (section, profile, after, FALSE);
      add_item (add_section (menu), _ ("_Delete…"), "connection.delete", id);
    }
  gtk_list_box_append (self->rows, kg_connection_row_new (profile, session, G_MENU_MODEL (menu)));
}

static void
report_problem (KgConnectionList *self)
{
  const GError *problem = kg_profile_store_get_problem (self->store);

  if (problem == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self))
      || g_strcmp0 (problem->message, self->reported_problem) == 0)
    return;
  kg_profile_set_text (&self->reported_problem, problem->message);
  kg_tell (GTK_WIDGET (self), _ ("Saved Connections Could Not All Be Read"), problem->message);
}

static gboolean
first_frame_cb (GtkWidget *self, GdkFrameClock *clock, gpointer user_data)
{
  report_problem (KG_CONNECTION_LIST (self));
  return G_SOURCE_REMOVE;
}

static void
rebuild (KgConnectionList *self)
{
  GtkWidget *focused = gtk_widget_get_focus_child (GTK_WIDGET (self->rows));
  g_autofree char *focused_id = KG_IS_CONNECTION_ROW (focused)
                                    ? g_strdup (get_row_profile (GTK_LIST_BOX_ROW (focused))->id)
                                    : NULL;
  GtkListBoxRow *row;

  kg_list_box_clear (self->rows);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->store)); i++)
    {
      g_autoptr (KgProfile) profile = g_list_model_get_item (G_LIST_MODEL (self->store), i);

      add_row (self, profile, i);
    }
  for (guint i = 0; i < self->sessions->len; i++)
    {
      KgProfile *profile = kg_session_get_profile (self->sessions->pdata[i]);

      if (kg_profile_store_lookup (self->store, profile->id) == NULL)
        add_row (self, profile, -1);
    }
  if ((row = find_row (self, focused_id)) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (row));
  gtk_list_box_select_row (self->rows, find_row (self, self->selected_id));
  report_problem (self);
}

static const char *
get_heading (KgConnectionList *self, GtkListBoxRow *row)
{
  KgProfile *profile = get_row_profile (row);

  if (kg_profile_store_lookup (self->store, profile->id) == NULL)
    return _ ("Not Saved");
  return profile->group != NULL ? profile->group : _ ("Connections");
}

static void
update_header (GtkListBoxRow *row, GtkListBoxRow *before, gpointer self)
{
  const char *heading = get_heading (self, row);
  GtkWidget *label = NULL;

  if (before == NULL || !g_str_equal (heading, get_heading (self, before)))
    label = g_object_new (GTK_TYPE_LABEL, "label", heading, "xalign", 0.0, "ellipsize",
                          PANGO_ELLIPSIZE_END, "css-classes",
                          (const char *[]){ "connection-group", "dim-label", NULL }, NULL);
  gtk_list_box_row_set_header (row, label);
}

static void
row_activated_cb (KgConnectionList *self, GtkListBoxRow *row)
{
  g_autoptr (KgProfile) profile = g_object_ref (get_row_profile (row));

  g_signal_emit_by_name (self, "activated", profile);
}

static void
close_activated (GtkWidget *widget, const char *action, GVariant *id)
{
  g_autoptr (KgProfile) profile = dup_target (widget, id);

  g_signal_emit_by_name (widget, "close-requested", profile);
}

static void
edited_cb (KgConnectionList *self, KgProfile *profile)
{
  if (find_session (self, profile->id) != NULL)
    kg_toast (GTK_WIDGET (self), _ ("Saved. Changes to the route apply when you next connect."));
}

static void
edit_activated (GtkWidget *widget, const char *action, GVariant *id)
{
  g_autoptr (KgProfile) profile = dup_target (widget, id);

  g_signal_connect_object (
      kg_connection_dialog_present (widget, KG_CONNECTION_LIST (widget)->store, profile), "saved",
      G_CALLBACK (edited_cb), widget, G_CONNECT_SWAPPED);
}

static void
duplicate_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgConnectionList) self = user_data;
  g_autoptr (KgProfile) copy = kg_keyring_load_finish (result);
  g_autofree char *title = kg_profile_dup_title (copy);

  if (gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return;
  g_free (copy->id);
  copy->id = g_uuid_string_random ();
  g_free (copy->name);
  copy->name = g_strdup_printf (_ ("%s (copy)"), title);
  kg_connection_dialog_present (GTK_WIDGET (self), self->store, copy);
}

static void
duplicate_activated (GtkWidget *widget, const char *action, GVariant *id)
{
  g_autoptr (KgProfile) profile = dup_target (widget, id);

  kg_keyring_load_async (profile, duplicate_loaded_cb, g_object_ref (widget));
}

static void
move_activated (GtkWidget *widget, const char *action, GVariant *ids)
{
  g_autoptr (GError) error = NULL;
  const char *id, *target_id;

  g_variant_get (ids, "(&s&s)", &id, &target_id);
  if (!kg_profile_store_move (KG_CONNECTION_LIST (widget)->store, id, target_id, &error))
    kg_toast_error (widget, error);
}

static void
lower_group_activated (GtkWidget *widget, const char *action, GVariant *group)
{
  g_autoptr (GError) error = NULL;

  if (!kg_profile_store_lower_group (KG_CONNECTION_LIST (widget)->store,
                                     g_variant_get_string (group, NULL), &error))
    kg_toast_error (widget, error);
}

typedef struct
{
  KgConnectionList *list;
  KgProfile *profile;
} Deletion;

static void
delete_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autofree Deletion *deletion = user_data;
  g_autoptr (KgConnectionList) self = deletion->list;
  g_autoptr (KgProfile) profile = deletion->profile;
  g_autoptr (GError) error = NULL;

  if (answer != KG_ANSWER_ACCEPT)
    return;
  if (!kg_profile_store_remove (self->store, profile->id, &error))
    {
      kg_toast_error (GTK_WIDGET (self), error);
      return;
    }
  kg_remedy_keep_secrets (GTK_WIDGET (self), NULL, profile);
  g_signal_emit_by_name (self, "close-requested", profile);
}

static void
delete_activated (GtkWidget *widget, const char *action, GVariant *id)
{
  Deletion deletion = { g_object_ref (KG_CONNECTION_LIST (widget)), dup_target (widget, id) };
  g_autofree char *title = kg_profile_dup_title (deletion.profile);
  g_autofree char *heading = g_strdup_printf (_ ("Delete “%s”?"), title);
  KgQuestion question = {
    .heading = heading,
    .body = _ ("Its settings and passwords are forgotten. Nothing on the server changes."),
    .accept = _ ("_Delete"),
    .destructive = TRUE,
  };

  kg_ask (widget, &question, delete_answered_cb, g_memdup2 (&deletion, sizeof deletion));
}

static void
kg_connection_list_finalize (GObject *object)
{
  KgConnectionList *self = KG_CONNECTION_LIST (object);

  g_clear_object (&self->store);
  g_ptr_array_unref (self->sessions);
  g_free (self->selected_id);
  g_free (self->reported_problem);

  G_OBJECT_CLASS (kg_connection_list_parent_class)->finalize (object);
}

static void
kg_connection_list_class_init (KgConnectionListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_connection_list_finalize;
  g_signal_new ("activated", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, KG_TYPE_PROFILE);
  g_signal_new ("close-requested", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                NULL, G_TYPE_NONE, 1, KG_TYPE_PROFILE);
  gtk_widget_class_install_action (widget_class, "connection.close", "s", close_activated);
  gtk_widget_class_install_action (widget_class, "connection.edit", "s", edit_activated);
  gtk_widget_class_install_action (widget_class, "connection.duplicate", "s", duplicate_activated);
  gtk_widget_class_install_action (widget_class, "connection.move", "(ss)", move_activated);
  gtk_widget_class_install_action (widget_class, "connection.lower-group", "s",
                                   lower_group_activated);
  gtk_widget_class_install_action (widget_class, "connection.delete", "s", delete_activated);
}

static void
kg_connection_list_init (KgConnectionList *self)
{
  self->sessions = g_ptr_array_new_with_free_func (g_object_unref);
  self->rows = GTK_LIST_BOX (gtk_list_box_new ());
  gtk_widget_add_css_class (GTK_WIDGET (self->rows), "navigation-sidebar");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->rows), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Saved connections"), -1);
  gtk_list_box_set_header_func (self->rows, update_header, self, NULL);
  g_signal_connect_swapped (self->rows, "row-activated", G_CALLBACK (row_activated_cb), self);
  /* A dialog that comes before its window may end up behind it. */
  gtk_widget_add_tick_callback (GTK_WIDGET (self), first_frame_cb, NULL, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->rows));
}

GtkWidget *
kg_connection_list_new (KgProfileStore *store)
{
  KgConnectionList *self = g_object_new (KG_TYPE_CONNECTION_LIST, NULL);

  self->store = g_object_ref (store);
  g_signal_connect_object (store, "items-changed", G_CALLBACK (rebuild), self, G_CONNECT_SWAPPED);
  rebuild (self);
  return GTK_WIDGET (self);
}

void
kg_connection_list_add_session (KgConnectionList *self, KgSession *session)
{
  g_ptr_array_add (self->sessions, g_object_ref (session));
  rebuild (self);
}

void
kg_connection_list_remove_session (KgConnectionList *self, KgSession *session)
{
  if (g_ptr_array_remove (self->sessions, session))
    rebuild (self);
}

void
kg_connection_list_select (KgConnectionList *self, const char *id)
{
  kg_profile_set_text (&self->selected_id, id);
  gtk_list_box_select_row (self->rows, find_row (self, id));
}
