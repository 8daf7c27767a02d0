#include "shell/kg-instance-dialog.h"

#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

struct _KgInstanceDialog
{
  AdwWindow parent_instance;

  GtkButton *save_button;
  GtkEditable *name_row;
  GtkEditable *port_row;
  GtkEditable *password_row;
  GtkSwitch *start_switch;
  AdwPreferencesGroup *main_group;
  GtkWidget *data_group;
  AdwComboRow *persistence_row;
  GtkEditable *memory_row;
  AdwComboRow *policy_row;

  KgInstanceStore *store;
  KgInstance *instance;
  KgInstanceSettings *settings;
  gboolean is_password_edited;
};

G_DEFINE_FINAL_TYPE (KgInstanceDialog, kg_instance_dialog, ADW_TYPE_WINDOW)

static guint saved_signal;

/* A blank row reads 0. */
static gboolean
read_number (GtkEditable *row, int limit, int *number)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (row)));
  gint64 value = 0;

  if (text[0] != '\0' && !g_ascii_string_to_signed (text, 10, 0, limit, &value, NULL))
    return FALSE;
  *number = (int) value;
  return TRUE;
}

static void
show_number (GtkEditable *row, int number)
{
  g_autofree char *text = g_strdup_printf ("%d", number);

  gtk_editable_set_text (row, number != 0 ? text : "");
}

static gboolean
refuse (GtkEditable *row, const char *message)
{
  gtk_widget_grab_focus (GTK_WIDGET (row));
  kg_toast (GTK_WIDGET (row), "%s", message);
  return FALSE;
}

static gboolean
read_form (KgInstanceDialog *self)
{
  KgInstanceSettings *settings = self->settings;

  g_free (settings->name);
  settings->name = g_strstrip (g_strdup (gtk_editable_get_text (self->name_row)));
  if (settings->name[0] == '\0')
    return refuse (self->name_row, _ ("The server needs a name"));
  if (!read_number (self->port_row, G_MAXUINT16, &settings->port))
    return refuse (self->port_row, _ ("The port must be a number from 1 to 65535"));
  if (!read_number (self->memory_row, G_MAXINT, &settings->max_memory_mb))
    return refuse (self->memory_row, _ ("The memory limit must be a whole number of megabytes"));

  /* A password that is still in the keyring shows as a blank, which must not remove it. */
  if (self->is_password_edited)
    kg_instance_settings_set_password (settings, gtk_editable_get_text (self->password_row));
  settings->start_with_app = gtk_switch_get_active (self->start_switch);
  settings->persistence = adw_combo_row_get_selected (self->persistence_row);
  settings->memory_policy = adw_combo_row_get_selected (self->policy_row);
  return TRUE;
}

static void
save_cb (KgInstanceDialog *self)
{
  g_autoptr (GError) error = NULL;
  KgInstance *instance = self->instance;

  if (!read_form (self))
    return;
  if (instance == NULL)
    instance = kg_instance_store_add (self->store, self->settings, &error);
  else
    kg_instance_set_settings (instance, self->settings, &error);

  if (error != NULL)
    {
      kg_toast_error (GTK_WIDGET (self->name_row), error);
      return;
    }
  g_signal_emit (self, saved_signal, 0, instance);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
password_changed_cb (KgInstanceDialog *self)
{
  self->is_password_edited = TRUE;
}

static void
kg_instance_dialog_finalize (GObject *object)
{
  KgInstanceDialog *self = KG_INSTANCE_DIALOG (object);

  g_clear_object (&self->store);
  g_clear_object (&self->instance);
  kg_instance_settings_free (self->settings);
  G_OBJECT_CLASS (kg_instance_dialog_parent_class)->finalize (object);
}

static void
kg_instance_dialog_class_init (KgInstanceDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_instance_dialog_finalize;
  saved_signal = g_signal_new ("saved", KG_TYPE_INSTANCE_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, KG_TYPE_INSTANCE);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/kg-instance-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, save_button);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, name_row);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, port_row);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, password_row);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, start_switch);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, main_group);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, data_group);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, persistence_row);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, memory_row);
  gtk_widget_class_bind_template_child (widget_class, KgInstanceDialog, policy_row);
  gtk_widget_class_bind_template_callback (widget_class, save_cb);
}

static void
kg_instance_dialog_init (KgInstanceDialog *self)
{
  g_autoptr (GtkStringList) policies = gtk_string_list_new (kg_memory_policies);

  gtk_widget_init_template (GTK_WIDGET (self));
  adw_combo_row_set_model (self->policy_row, G_LIST_MODEL (policies));
}

static void
describe_config_file (KgInstanceDialog *self)
{
  g_autofree char *path = g_filename_display_name (self->settings->config_file);
  g_autofree char *markup = g_markup_printf_escaped (_ ("All other settings come from %s"), path);

  adw_preferences_group_set_description (self->main_group, markup);
  gtk_widget_set_visible (GTK_WIDGET (self->password_row), FALSE);
  gtk_widget_set_visible (self->data_group, FALSE);
}

/* Takes @settings. */
static KgInstanceDialog *
present (GtkWidget *parent, KgInstanceSettings *settings, const char *title, const char *verb)
{
  KgInstanceDialog *self = g_object_new (KG_TYPE_INSTANCE_DIALOG, "title", title, "transient-for",
                                         gtk_widget_get_root (parent), NULL);

  self->settings = settings;
  gtk_button_set_label (self->save_button, verb);
  gtk_editable_set_text (self->name_row, settings->name);
  show_number (self->port_row, settings->port);
  show_number (self->memory_row, settings->max_memory_mb);
  if (settings->password != NULL)
    gtk_editable_set_text (self->password_row, settings->password);
  else if (settings->has_password)
    adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->password_row),
                                   _ ("Password (unchanged)"));
  gtk_switch_set_active (self->start_switch, settings->start_with_app);
  adw_combo_row_set_selected (self->persistence_row, settings->persistence);
  adw_combo_row_set_selected (self->policy_row, settings->memory_policy);
  if (settings->config_file != NULL)
    describe_config_file (self);

  g_signal_connect_swapped (self->password_row, "changed", G_CALLBACK (password_changed_cb), self);
  kg_typing_guard (GTK_WINDOW (self));
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->name_row));
  return self;
}

KgInstanceDialog *
kg_instance_dialog_present (GtkWidget *parent, KgInstance *instance)
{
  KgInstanceDialog *self =
      present (parent, kg_instance_settings_copy (kg_instance_get_settings (instance)),
               _ ("Server Settings"), _ ("_Save"));

  self->instance = g_object_ref (instance);
  return self;
}

KgInstanceDialog *
kg_instance_dialog_present_new (GtkWidget *parent, KgInstanceStore *store)
{
  KgInstanceDialog *self =
      present (parent, kg_instance_store_suggest (store), _ ("New Local Server"), _ ("C_reate"));

  self->store = g_object_ref (store);
  return self;
}
