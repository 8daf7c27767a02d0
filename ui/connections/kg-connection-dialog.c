#include "connections/kg-connection-dialog.h"

#include "connections/kg-connection-form.h"
#include "connections/kg-remedy.h"
#include "kg-cancellable.h"
#include "kg-keyring.h"
#include "kg-label.h"
#include "kg-session.h"
#include "widgets/kg-toolkit.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

#define MAX_DETAIL_LENGTH 300

typedef enum
{
  PROBE_TEST,
  PROBE_MASTERS,
} Probe;

struct _KgConnectionDialog
{
  AdwWindow parent_instance;

  KgConnectionForm *form;
  GtkBox *stages; /* Not a grid, in which current GTK mismeasures a label that wraps. */
  GtkSizeGroup *stage_names;
  GtkWidget *stage_rows[KG_STAGE_TOPOLOGY + 1];
  GtkLabel *message;
  GtkSpinner *spinner;
  GtkButton *test_button;

  GtkWidget *owner;
  KgProfileStore *store;
  GCancellable *cancellable; /* of the probe that is running; else NULL */
  Probe probe;
  KgProfile *probed;
  KgSession *session;
};

G_DEFINE_FINAL_TYPE (KgConnectionDialog, kg_connection_dialog, ADW_TYPE_WINDOW)

static void start_probe (KgConnectionDialog *self, Probe probe);

static void
show_message (KgConnectionDialog *self, const char *message, const char *style)
{
  gtk_label_set_text (self->message, message != NULL ? message : "");
  gtk_widget_set_css_classes (GTK_WIDGET (self->message), (const char *[]){ style, NULL });
}

static void
show_problem (KgConnectionDialog *self, const char *message)
{
  show_message (self, message, "error");
}

static void
remove_stage (KgConnectionDialog *self, KgStage stage)
{
  if (self->stage_rows[stage] != NULL)
    gtk_box_remove (self->stages, g_steal_pointer (&self->stage_rows[stage]));
}

static void
clear_stages (KgConnectionDialog *self)
{
  for (KgStage stage = 0; stage < G_N_ELEMENTS (self->stage_rows); stage++)
    remove_stage (self, stage);
  gtk_widget_hide (GTK_WIDGET (self->stages));
}

static void
put_stage (KgConnectionDialog *self, KgStage stage, GtkWidget *row)
{
  GtkWidget *previous = NULL;

  for (KgStage earlier = 0; earlier < stage; earlier++)
    if (self->stage_rows[earlier] != NULL)
      previous = self->stage_rows[earlier];
  remove_stage (self, stage);
  gtk_box_insert_child_after (self->stages, row, previous);
  self->stage_rows[stage] = row;
  gtk_widget_show (GTK_WIDGET (self->stages));
}

static void
append_cell (GtkWidget *row, GtkWidget *cell, const char *style)
{
  gtk_widget_set_valign (cell, GTK_ALIGN_START);
  gtk_widget_add_css_class (cell, style);
  gtk_box_append (GTK_BOX (row), cell);
}

static void
show_stage (KgConnectionDialog *self, KgStage stage, const char *detail, gboolean passed)
{
  /* Cut here, since current GTK mismeasures a label that both wraps and ellipsizes. */
  g_autofree char *shown = kg_label_new (detail, strlen (detail), MAX_DETAIL_LENGTH);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9);
  GtkWidget *icon =
      gtk_image_new_from_icon_name (passed ? "object-select-symbolic" : "dialog-error-symbolic");
  GtkWidget *name =
      g_object_new (GTK_TYPE_LABEL, "label", kg_stage_get_label (stage), "xalign", 0.0, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (icon), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  passed ? _ ("Passed") : _ ("Failed"), -1);
  gtk_size_group_add_widget (self->stage_names, name);
  append_cell (row, icon, passed ? "success" : "error");
  append_cell (row, name, "heading");
  append_cell (row,
               g_object_new (GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "hexpand", TRUE, "wrap",
                             !passed, "wrap-mode", PANGO_WRAP_WORD_CHAR, "ellipsize",
                             passed ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, "tooltip-text",
                             detail, NULL),
               passed ? "dim-label" : "error");
  put_stage (self, stage, row);
}

static void
stage_passed_cb (KgConnectionDialog *self, guint stage, const char *detail)
{
  show_stage (self, stage, detail, TRUE);
}

static void
stop_probe (KgConnectionDialog *self)
{
  kg_cancellable_end (&self->cancellable);
  if (self->session != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->session, self);
      kg_session_close (self->session);
      g_clear_object (&self->session);
    }
}

static void
show_probing (KgConnectionDialog *self, gboolean probing)
{
  gtk_widget_set_visible (GTK_WIDGET (self->spinner), probing);
  gtk_button_set_label (self->test_button, probing ? _ ("S_top") : _ ("_Test Connection"));
}

static void
remedy_cb (KgRemedyOutcome outcome, gpointer user_data)
{
  g_autoptr (KgConnectionDialog) self = user_data;

  if (outcome == KG_REMEDY_DECLINED)
    return;
  kg_connection_form_show_remedies (self->form, self->probed);
  start_probe (self, self->probe);
}

static void
end_probe (KgConnectionDialog *self, const GError *error, const char *success)
{
  KgStage stage = error != NULL ? kg_error_get_stage (error) : KG_STAGE_NONE;

  stop_probe (self);
  show_probing (self, FALSE);
  if (error == NULL)
    {
      show_message (self, success, "success");
      return;
    }
  if (stage != KG_STAGE_NONE)
    show_stage (self, stage, error->message, FALSE);
  show_problem (self, stage != KG_STAGE_NONE ? _ ("The connection failed") : error->message);
  if (kg_remedy_offer (GTK_WIDGET (self), self->probed, error, remedy_cb, self))
    g_object_ref (self);
}

static void
tested_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgConnectionDialog) self = user_data;
  g_autoptr (GError) error = NULL;

  kg_session_open_finish (KG_SESSION (source), result, &error);
  if (KG_SESSION (source) == self->session)
    end_probe (self, error, _ ("The connection works"));
}

static void
masters_listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgConnectionDialog) self = user_data;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) names = kg_sentinel_list_masters_finish (result, &error);
  guint count = names != NULL ? g_strv_length (names) : 0;
  g_autofree char *report = g_strdup_printf (
      ngettext ("The Sentinels watch %u master", "The Sentinels watch %u masters", count), count);

  if (self->cancellable == NULL || kg_error_is_cancelled (error))
    return;
  end_probe (self, error, report);
  if (names != NULL)
    kg_connection_form_show_masters (self->form, names);
}

static KgProfile *
read_form (KgConnectionDialog *self, gboolean need_master)
{
  g_autoptr (GError) error = NULL;
  KgProfile *profile = kg_connection_form_read (self->form, need_master, &error);

  stop_probe (self);
  show_probing (self, FALSE);
  clear_stages (self);
  show_problem (self, error != NULL ? error->message : NULL);
  return profile;
}

static void
start_probe (KgConnectionDialog *self, Probe probe)
{
  g_autoptr (KgProfile) profile = read_form (self, probe == PROBE_TEST);

  if (profile == NULL)
    return;
  g_clear_object (&self->probed);
  self->probed = kg_profile_copy (profile);
  self->probe = probe;
  self->cancellable = g_cancellable_new ();
  show_probing (self, TRUE);
  if (probe == PROBE_MASTERS)
    {
      kg_sentinel_list_masters_async (profile, self->cancellable, masters_listed_cb,
                                      g_object_ref (self));
      return;
    }
  self->session = kg_session_new (profile);
  g_signal_connect_swapped (self->session, "stage-passed", G_CALLBACK (stage_passed_cb), self);
  kg_session_open_async (self->session, self->cancellable, tested_cb, g_object_ref (self));
}

static void
test_clicked_cb (KgConnectionDialog *self)
{
  if (self->cancellable == NULL)
    start_probe (self, PROBE_TEST);
  else
    end_probe (self, NULL, NULL);
}

static void
find_masters_cb (KgConnectionDialog *self)
{
  start_probe (self, PROBE_MASTERS);
}

static void
save_clicked_cb (KgConnectionDialog *self)
{
  g_autoptr (KgProfile) profile = read_form (self, TRUE);
  g_autoptr (KgProfile) previous = NULL;
  g_autoptr (GError) error = NULL;

  if (profile == NULL)
    return;
  g_set_object (&previous, kg_profile_store_lookup (self->store, profile->id));
  if (!kg_profile_store_save (self->store, profile, &error))
    {
      show_problem (self, error->message);
      return;
    }
  kg_remedy_keep_secrets (self->owner, profile, previous);
  g_signal_emit_by_name (self, "saved", profile);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
secrets_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgConnectionDialog) self = user_data;
  g_autoptr (KgProfile) profile = kg_keyring_load_finish (result);

  if (gtk_widget_get_visible (GTK_WIDGET (self)))
    kg_connection_form_show_secrets (self->form, profile);
}

static void
kg_connection_dialog_unrealize (GtkWidget *widget)
{
  stop_probe (KG_CONNECTION_DIALOG (widget));
  /* GTK 4.8 would tell a password row of its lost focus after freeing it. */
  gtk_window_set_focus (GTK_WINDOW (widget), NULL);

  GTK_WIDGET_CLASS (kg_connection_dialog_parent_class)->unrealize (widget);
}

static void
kg_connection_dialog_dispose (GObject *object)
{
  KgConnectionDialog *self = KG_CONNECTION_DIALOG (object);

  stop_probe (self);
  g_clear_object (&self->owner);
  g_clear_object (&self->store);
  g_clear_object (&self->probed);

  G_OBJECT_CLASS (kg_connection_dialog_parent_class)->dispose (object);
}

static void
kg_connection_dialog_class_init (KgConnectionDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_connection_dialog_dispose;
  widget_class->unrealize = kg_connection_dialog_unrealize;
  g_signal_new ("saved", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, KG_TYPE_PROFILE);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (KG_TYPE_CONNECTION_FORM);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/kg-connection-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, KgConnectionDialog, form);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionDialog, stages);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionDialog, stage_names);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionDialog, message);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionDialog, spinner);
  gtk_widget_class_bind_template_child (widget_class, KgConnectionDialog, test_button);
  gtk_widget_class_bind_template_callback (widget_class, show_problem);
  gtk_widget_class_bind_template_callback (widget_class, find_masters_cb);
  gtk_widget_class_bind_template_callback (widget_class, test_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, save_clicked_cb);
}

static void
kg_connection_dialog_init (KgConnectionDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

KgConnectionDialog *
kg_connection_dialog_present (GtkWidget *parent, KgProfileStore *store, KgProfile *profile)
{
  KgConnectionDialog *self =
      g_object_new (KG_TYPE_CONNECTION_DIALOG, "transient-for", gtk_widget_get_root (parent), NULL);
  g_autoptr (KgProfile) shown = profile != NULL ? g_object_ref (profile) : kg_profile_new ();
  g_auto (GStrv) groups = kg_profile_store_dup_groups (store);

  self->owner = g_object_ref (parent);
  self->store = g_object_ref (store);
  kg_connection_form_show (self->form, shown, groups);
  kg_typing_guard (GTK_WINDOW (self));
  if (kg_profile_store_lookup (store, shown->id) != NULL)
    {
      gtk_window_set_title (GTK_WINDOW (self), _ ("Edit Connection"));
      kg_keyring_load_async (shown, secrets_loaded_cb, g_object_ref (self));
    }
  gtk_window_present (GTK_WINDOW (self));
  return self;
}
