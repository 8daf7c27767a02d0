#include "shell/kg-instance-page.h"

#include "kg-instance-admin.h"
#include "shell/kg-checkpoints.h"
#include "shell/kg-instance-dialog.h"
#include "shell/kg-instance-export.h"
#include "shell/kg-instance-list.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define HIDDEN_PASSWORD "••••••"

struct _KgInstancePage
{
  AdwBin parent_instance;

  GtkLabel *name_label;
  GtkLabel *state_label;
  GtkWidget *settings_button;
  GtkWidget *power_button;
  GtkWidget *problem_card;
  GtkLabel *problem_label;
  GtkButton *remedy_button;
  GtkWidget *connect_group;
  GtkLabel *address_label;
  GtkLabel *cli_label;
  GtkLabel *spring_label;
  KgCheckpoints *checkpoints;
  GtkWidget *data_group;
  GtkWidget *export_row;
  AdwActionRow *folder_row;
  GtkWidget *delete_row;
  GtkActionable *delete_button;
  GtkWidget *log_group;
  GtkTextView *log_view;

  KgInstance *instance;
  int free_port;
};

G_DEFINE_FINAL_TYPE (KgInstancePage, kg_instance_page, ADW_TYPE_BIN)

static guint rolled_back_signal;

static gboolean
is_file (KgInstancePage *self)
{
  return kg_instance_get_snapshot (self->instance) != NULL;
}

/* Takes @text. */
static void
take_text (GtkLabel *label, char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  gtk_label_set_text (label, valid);
  g_free (text);
}

static char *
dup_remedy_label (KgInstancePage *self)
{
  if (kg_instance_get_state (self->instance) == KG_INSTANCE_RUNNING)
    return g_strdup (_ ("Stop Without Saving"));

  switch (kg_instance_get_remedy (self->instance))
    {
    case KG_REMEDY_OTHER_PORT:
      self->free_port = kg_find_free_port (kg_instance_get_port (self->instance));
      return self->free_port != 0 ? g_strdup_printf (_ ("Use Port %d"), self->free_port) : NULL;
    case KG_REMEDY_PASSWORD:
      return g_strdup (_ ("Enter Password…"));
    case KG_REMEDY_SKIP_UNSUPPORTED:
      return g_strdup (_ ("Load the Other Keys"));
    case KG_REMEDY_NONE:
    default:
      return NULL;
    }
}

static void
update_problem (KgInstancePage *self)
{
  const GError *error = kg_instance_get_error (self->instance);
  g_autofree char *remedy = error != NULL ? dup_remedy_label (self) : NULL;

  gtk_widget_set_visible (self->problem_card, error != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->remedy_button), remedy != NULL);
  if (error != NULL)
    take_text (self->problem_label, g_strdup (error->message));
  if (remedy != NULL)
    gtk_button_set_label (self->remedy_button, remedy);
}

static void
update_power_button (KgInstancePage *self)
{
  KgInstanceState state = kg_instance_get_state (self->instance);
  gboolean starts = state == KG_INSTANCE_STOPPED && !is_file (self);

  gtk_button_set_label (GTK_BUTTON (self->power_button), is_file (self) ? _ ("_Close")
                                                         : starts       ? _ ("_Start")
                                                                        : _ ("_Stop"));
  gtk_widget_set_css_classes (self->power_button,
                              (const char *[]){ "pill", starts ? "suggested-action" : NULL, NULL });
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->power_button),
                                  starts ? "win.start-instance" : "win.stop-instance");
  gtk_widget_set_sensitive (self->power_button,
                            state == KG_INSTANCE_STOPPED || state == KG_INSTANCE_RUNNING);
}

static void
update (KgInstancePage *self)
{
  KgProfile *profile = kg_instance_get_profile (self->instance);
  gboolean is_running = kg_instance_get_state (self->instance) == KG_INSTANCE_RUNNING;
  gboolean can_change = !is_file (self) && !kg_instance_runs_elsewhere (self->instance);

  gtk_label_set_text (self->name_label, kg_instance_get_settings (self->instance)->name);
  take_text (self->state_label, is_file (self) && is_running
                                    ? g_strdup (_ ("A read-only copy; the file stays as it is"))
                                    : kg_instance_describe_state (self->instance));
  update_power_button (self);
  update_problem (self);
  gtk_widget_set_visible (self->connect_group, is_running && !is_file (self));
  gtk_widget_set_visible (GTK_WIDGET (self->checkpoints), is_running && !is_file (self));
  gtk_widget_set_visible (self->export_row, is_running);
  gtk_widget_set_visible (self->settings_button, can_change);
  gtk_widget_set_visible (self->delete_row, can_change);
  gtk_widget_set_visible (self->data_group, is_running || !is_file (self));
  if (!is_running)
    return;
  take_text (self->address_label, kg_profile_dup_address (profile));
  take_text (self->cli_label, kg_instance_dup_cli_command (self->instance, HIDDEN_PASSWORD));
  take_text (self->spring_label, kg_instance_dup_spring_config (self->instance, HIDDEN_PASSWORD));
}

static void
update_log (KgInstancePage *self)
{
  g_autofree char *log = kg_instance_dup_log (self->instance);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->log_view);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  gtk_widget_set_visible (self->log_group, log[0] != '\0');
  gtk_text_buffer_set_text (buffer, log, -1);
}

static gboolean
scroll_to_end (gpointer view)
{
  GtkAdjustment *adjustment =
      gtk_widget_get_mapped (view) ? gtk_scrollable_get_vadjustment (view) : NULL;

  if (adjustment != NULL)
    gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
  return G_SOURCE_REMOVE;
}

/* The view is in the middle of its layout, and would end up scrolled past its text. */
static void
log_grew_cb (GtkAdjustment *adjustment, GtkTextView *view)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (view)))
    g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, scroll_to_end, g_object_ref (view), g_object_unref);
}

static void
copy_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  KgInstance *instance = KG_INSTANCE_PAGE (widget)->instance;
  const char *what = g_variant_get_string (parameter, NULL);
  g_autofree char *text = NULL;

  if (kg_instance_get_profile (instance) == NULL)
    return;
  if (g_str_equal (what, "address"))
    text = kg_profile_dup_address (kg_instance_get_profile (instance));
  else if (g_str_equal (what, "cli"))
    text = kg_instance_dup_cli_command (instance, NULL);
  else
    text = kg_instance_dup_spring_config (instance, NULL);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  kg_toast (widget, _ ("Copied"));
}

static void
settings_saved_cb (KgInstancePage *self)
{
  if (kg_instance_get_state (self->instance) == KG_INSTANCE_RUNNING)
    kg_toast (GTK_WIDGET (self), _ ("The settings apply when the server next starts"));
}

static void
settings_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_signal_connect_object (kg_instance_dialog_present (widget, KG_INSTANCE_PAGE (widget)->instance),
                           "saved", G_CALLBACK (settings_saved_cb), widget, G_CONNECT_SWAPPED);
}

static void
use_free_port (KgInstancePage *self)
{
  g_autoptr (KgInstanceSettings) settings =
      kg_instance_settings_copy (kg_instance_get_settings (self->instance));
  g_autoptr (GError) error = NULL;

  /* A port that came from the command line is for this run only, and so is its replacement. */
  if (kg_instance_get_port (self->instance) != settings->port)
    kg_instance_override_port (self->instance, self->free_port);
  else
    settings->port = self->free_port;
  if (kg_instance_set_settings (self->instance, settings, &error))
    kg_instance_start (self->instance);
  else
    kg_toast_error (GTK_WIDGET (self), error);
}

static void
password_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (GtkEditable) entry = user_data;
  KgInstance *instance = g_object_get_data (G_OBJECT (entry), "kg-instance");

  if (answer != KG_ANSWER_ACCEPT || gtk_editable_get_text (entry)[0] == '\0')
    return;
  kg_instance_supply_password (instance, gtk_editable_get_text (entry));
  kg_instance_start (instance);
}

static void
ask_for_password (KgInstancePage *self)
{
  GtkWidget *entry =
      g_object_new (GTK_TYPE_PASSWORD_ENTRY, "show-peek-icon", TRUE, "activates-default", TRUE,
                    "placeholder-text", _ ("Password"), "tooltip-text", _ ("Password"), NULL);

  g_object_set_data_full (G_OBJECT (entry), "kg-instance", g_object_ref (self->instance),
                          g_object_unref);
  kg_ask (GTK_WIDGET (self),
          &(KgQuestion){ .heading = _ ("Server Password"),
                         .body = _ ("Applications will need this password to connect."),
                         .child = entry,
                         .accept = _ ("_Start") },
          password_answered_cb, g_object_ref_sink (entry));
}

static void
remedy_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  KgInstancePage *self = KG_INSTANCE_PAGE (widget);
  KgRemedy remedy = kg_instance_get_remedy (self->instance);

  if (kg_instance_get_state (self->instance) == KG_INSTANCE_RUNNING)
    kg_instance_stop (self->instance, TRUE);
  else if (remedy == KG_REMEDY_OTHER_PORT)
    use_free_port (self);
  else if (remedy == KG_REMEDY_PASSWORD)
    ask_for_password (self);
  else if (remedy == KG_REMEDY_SKIP_UNSUPPORTED)
    {
      kg_instance_skip_unsupported (self->instance);
      kg_instance_start (self->instance);
    }
}

static void
export_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  kg_instance_export_present (widget, KG_INSTANCE_PAGE (widget)->instance);
}

static void
open_folder_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *uri =
      g_filename_to_uri (kg_instance_get_folder (KG_INSTANCE_PAGE (widget)->instance), NULL, NULL);

  if (uri != NULL)
    gtk_show_uri (GTK_WINDOW (gtk_widget_get_root (widget)), uri, GDK_CURRENT_TIME);
}

static void
rolled_back_cb (KgInstancePage *self)
{
  g_signal_emit (self, rolled_back_signal, 0);
}

static void
kg_instance_page_dispose (GObject *object)
{
  KgInstancePage *self = KG_INSTANCE_PAGE (object);

  if (self->instance != NULL)
    g_signal_handlers_disconnect_by_data (self->instance, self);
  G_OBJECT_CLASS (kg_instance_page_parent_class)->dispose (object);
  g_clear_object (&self->instance);
}

static void
bind_template (GtkWidgetClass *widget_class)
{
  g_type_ensure (KG_TYPE_CHECKPOINTS);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/kg-instance-page.ui");
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, name_label);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, state_label);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, settings_button);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, power_button);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, problem_card);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, problem_label);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, remedy_button);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, connect_group);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, address_label);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, cli_label);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, spring_label);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, checkpoints);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, data_group);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, export_row);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, folder_row);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, delete_row);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, delete_button);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, log_group);
  gtk_widget_class_bind_template_child (widget_class, KgInstancePage, log_view);
}

static void
kg_instance_page_class_init (KgInstancePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_instance_page_dispose;
  rolled_back_signal = g_signal_new ("rolled-back", KG_TYPE_INSTANCE_PAGE, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "instance.copy", "s", copy_cb);
  gtk_widget_class_install_action (widget_class, "instance.settings", NULL, settings_cb);
  gtk_widget_class_install_action (widget_class, "instance.remedy", NULL, remedy_cb);
  gtk_widget_class_install_action (widget_class, "instance.export", NULL, export_cb);
  gtk_widget_class_install_action (widget_class, "instance.open-folder", NULL, open_folder_cb);
  bind_template (widget_class);
}

static void
kg_instance_page_init (KgInstancePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->checkpoints, "rolled-back", G_CALLBACK (rolled_back_cb), self);
  g_signal_connect_object (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->log_view)),
                           "changed", G_CALLBACK (log_grew_cb), self->log_view, 0);
  g_signal_connect_after (self, "map", G_CALLBACK (update_log), NULL);
}

GtkWidget *
kg_instance_page_new (KgInstance *instance)
{
  KgInstancePage *self = g_object_new (KG_TYPE_INSTANCE_PAGE, NULL);
  const char *id = kg_instance_get_id (instance);
  g_autofree char *folder = g_filename_display_name (kg_instance_get_folder (instance));
  g_autofree char *markup = kg_format_markup (folder);

  self->instance = g_object_ref (instance);
  adw_action_row_set_subtitle (self->folder_row, markup);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->power_button), "s", id);
  gtk_actionable_set_action_target (self->delete_button, "s", id);
  gtk_actionable_set_action_name (self->delete_button, "win.delete-instance");
  gtk_widget_set_visible (GTK_WIDGET (self->folder_row), !is_file (self));
  kg_checkpoints_set_instance (self->checkpoints, instance);
  g_signal_connect_swapped (instance, "changed", G_CALLBACK (update), self);
  g_signal_connect_swapped (instance, "logged", G_CALLBACK (update_log), self);
  update (self);
  return GTK_WIDGET (self);
}

void
kg_instance_page_set_session (KgInstancePage *self, KgSession *session)
{
  kg_checkpoints_set_session (self->checkpoints, session);
}
