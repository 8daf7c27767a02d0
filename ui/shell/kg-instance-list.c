#include "shell/kg-instance-list.h"

#include "widgets/kg-accessible.h"

#include <glib/gi18n.h>

struct _KgInstanceList
{
  AdwBin parent_instance;

  GtkListBox *rows;
  KgInstanceStore *store;
};

G_DEFINE_FINAL_TYPE (KgInstanceList, kg_instance_list, ADW_TYPE_BIN)

static guint activated_signal;

char *
kg_instance_describe_state (KgInstance *instance)
{
  gboolean is_file = kg_instance_get_snapshot (instance) != NULL;

  switch (kg_instance_get_state (instance))
    {
    case KG_INSTANCE_STARTING:
      return g_strdup (is_file ? _ ("Loading…") : _ ("Starting…"));
    case KG_INSTANCE_STOPPING:
      return g_strdup (_ ("Stopping…"));
    case KG_INSTANCE_RUNNING:
      return is_file ? g_strdup (_ ("RDB file"))
                     : g_strdup_printf (_ ("Running on port %d"), kg_instance_get_port (instance));
    case KG_INSTANCE_STOPPED:
    default:
      if (kg_instance_get_error (instance) == NULL)
        return g_strdup (_ ("Stopped"));
      if (kg_instance_runs_elsewhere (instance))
        return g_strdup (_ ("Running elsewhere"));
      return g_strdup (is_file ? _ ("Could not be opened") : _ ("Could not start"));
    }
}

static void
update_button (GtkWidget *button, KgInstance *instance)
{
  KgInstanceState state = kg_instance_get_state (instance);
  gboolean is_file = kg_instance_get_snapshot (instance) != NULL;
  gboolean starts = state == KG_INSTANCE_STOPPED && !is_file;
  const char *label = is_file ? _ ("Close File") : starts ? _ ("Start Server") : _ ("Stop Server");

  gtk_button_set_icon_name (GTK_BUTTON (button), is_file  ? "window-close-symbolic"
                                                 : starts ? "media-playback-start-symbolic"
                                                          : "media-playback-stop-symbolic");
  gtk_widget_set_tooltip_text (button, label);
  kg_accessible_set_name (button, label);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button),
                                  starts ? "win.start-instance" : "win.stop-instance");
  gtk_widget_set_visible (button, state == KG_INSTANCE_STOPPED || state == KG_INSTANCE_RUNNING);
}

static void
update_row (GtkListBoxRow *row, KgInstance *instance)
{
  GtkWidget *dot = gtk_widget_get_first_child (gtk_list_box_row_get_child (row));
  GtkWidget *labels = gtk_widget_get_next_sibling (dot);
  const char *name = kg_instance_get_settings (instance)->name;
  gboolean is_running = kg_instance_get_state (instance) == KG_INSTANCE_RUNNING;
  g_autofree char *state = is_running && kg_instance_get_snapshot (instance) == NULL
                               ? kg_profile_dup_address (kg_instance_get_profile (instance))
                               : kg_instance_describe_state (instance);

  gtk_widget_set_css_classes (dot, (const char *[]){ "connection-dot", "profile-color-none",
                                                     is_running ? "connected" : NULL, NULL });
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (labels)), name);
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (labels)), state);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, state, -1);
  update_button (gtk_widget_get_next_sibling (labels), instance);
}

static GtkWidget *
new_label (const char *const *classes)
{
  return g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                       "css-classes", classes, NULL);
}

static GtkWidget *
create_row (gpointer instance, gpointer unused)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9));
  GtkBox *labels = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand",
                                 TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "valign", GTK_ALIGN_CENTER, "action-target",
                                    g_variant_new_string (kg_instance_get_id (instance)), NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);

  gtk_box_append (labels, new_label ((const char *[]){ NULL }));
  gtk_box_append (labels, new_label ((const char *[]){ "caption", "dim-label", NULL }));
  gtk_box_append (box, g_object_new (ADW_TYPE_BIN, "valign", GTK_ALIGN_CENTER, NULL));
  gtk_box_append (box, GTK_WIDGET (labels));
  gtk_box_append (box, button);
  gtk_widget_add_css_class (button, "flat");
  gtk_widget_add_css_class (row, "connection-row");
  g_signal_connect_object (instance, "changed", G_CALLBACK (update_row), row, G_CONNECT_SWAPPED);
  update_row (GTK_LIST_BOX_ROW (row), instance);
  return row;
}

static void
update_header (GtkListBoxRow *row, GtkListBoxRow *before, gpointer unused)
{
  GtkWidget *label = NULL;

  if (before == NULL)
    {
      label = new_label ((const char *[]){ "connection-group", "dim-label", NULL });
      gtk_label_set_text (GTK_LABEL (label), _ ("This Computer"));
    }
  gtk_list_box_row_set_header (row, label);
}

static void
row_activated_cb (KgInstanceList *self, GtkListBoxRow *row)
{
  g_signal_emit (self, activated_signal, 0,
                 kg_instance_store_get (self->store, gtk_list_box_row_get_index (row)));
}

static void
update_visibility (KgInstanceList *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self), kg_instance_store_get (self->store, 0) != NULL);
}

void
kg_instance_list_select (KgInstanceList *self, KgInstance *instance)
{
  gtk_list_box_unselect_all (self->rows);
  for (int i = 0; instance != NULL && kg_instance_store_get (self->store, i) != NULL; i++)
    if (kg_instance_store_get (self->store, i) == instance)
      gtk_list_box_select_row (self->rows, gtk_list_box_get_row_at_index (self->rows, i));
}

static void
kg_instance_list_class_init (KgInstanceListClass *klass)
{
  activated_signal = g_signal_new ("activated", KG_TYPE_INSTANCE_LIST, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 1, KG_TYPE_INSTANCE);
}

static void
kg_instance_list_init (KgInstanceList *self)
{
  self->rows = GTK_LIST_BOX (gtk_list_box_new ());
  gtk_widget_add_css_class (GTK_WIDGET (self->rows), "navigation-sidebar");
  kg_accessible_set_name (self->rows, _ ("Local servers"));
  gtk_list_box_set_header_func (self->rows, update_header, NULL, NULL);
  g_signal_connect_swapped (self->rows, "row-activated", G_CALLBACK (row_activated_cb), self);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->rows));
}

/* The list box holds the store. */
GtkWidget *
kg_instance_list_new (KgInstanceStore *store)
{
  KgInstanceList *self = g_object_new (KG_TYPE_INSTANCE_LIST, NULL);

  self->store = store;
  gtk_list_box_bind_model (self->rows, G_LIST_MODEL (store), create_row, NULL, NULL);
  g_signal_connect_object (store, "items-changed", G_CALLBACK (update_visibility), self,
                           G_CONNECT_SWAPPED);
  update_visibility (self);
  return GTK_WIDGET (self);
}
