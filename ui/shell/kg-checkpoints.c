#include "shell/kg-checkpoints.h"

#include "kg-instance-admin.h"
#include "widgets/kg-accessible.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

struct _KgCheckpoints
{
  AdwPreferencesGroup parent_instance;

  GtkListBox *rows;
  KgInstance *instance; /* NULL once disposed of. */
  KgSession *session;   /* Optional. */
  char *subject;        /* The checkpoint that is being asked about or worked on. */
};

G_DEFINE_FINAL_TYPE (KgCheckpoints, kg_checkpoints, ADW_TYPE_PREFERENCES_GROUP)

static guint rolled_back_signal;

/* A rollback asks nothing, because what it replaces is first kept under this name. */
static const char *
get_spare_name (void)
{
  return _ ("Before the last rollback");
}

static void
add_button (AdwActionRow *row, GtkWidget *button, const char *action, const char *name)
{
  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", name);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
  adw_action_row_add_suffix (row, button);
}

static void
add_row (KgCheckpoints *self, const KgReply *entry)
{
  g_autofree char *name =
      g_utf8_make_valid (kg_reply_get_data (kg_reply_get_element (entry, 0), NULL), -1);
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (
      kg_reply_get_integer (kg_reply_get_element (entry, 1)) / 1000);
  g_autofree char *date = time != NULL ? g_date_time_format (time, "%F %R") : NULL;
  g_autofree char *size = g_format_size (kg_reply_get_integer (kg_reply_get_element (entry, 2)));
  g_autofree char *note = g_strjoin (" · ", size, date, NULL);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
  GtkWidget *delete =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE,
                    "tooltip-text", _ ("Delete Checkpoint"), NULL);

  g_object_set (row, "title", name, "subtitle", note, NULL);
  kg_accessible_set_name (delete, _ ("Delete Checkpoint"));
  add_button (row, gtk_button_new_with_label (_ ("Roll Back")), "checkpoint.roll-back", name);
  add_button (row, delete, "checkpoint.delete", name);
  gtk_list_box_append (self->rows, GTK_WIDGET (row));
}

static void
listed_cb (GObject *instance, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgCheckpoints) self = user_data;
  g_autoptr (KgReply) list = kg_instance_send_finish (KG_INSTANCE (instance), result, NULL);

  if (self->instance == NULL || list == NULL)
    return;
  kg_list_box_clear (self->rows);
  for (gsize i = 0; i < kg_reply_get_length (list); i++)
    add_row (self, kg_reply_get_element (list, i));
  gtk_widget_set_visible (GTK_WIDGET (self->rows), kg_reply_get_length (list) > 0);
}

static void
reload (KgCheckpoints *self)
{
  kg_instance_send_async (self->instance, kg_request_new ("KEYGLASS CHECKPOINT LIST", NULL),
                          listed_cb, g_object_ref (self));
}

/* Takes @request. The group takes no other order until the answer has come. */
static void
begin (KgCheckpoints *self, KgRequest *request, GAsyncReadyCallback callback)
{
  gtk_widget_set_sensitive (GTK_WIDGET (self), FALSE);
  kg_instance_send_async (self->instance, request, callback, g_object_ref (self));
}

static gboolean
finish (KgCheckpoints *self, GObject *instance, GAsyncResult *result)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_instance_send_finish (KG_INSTANCE (instance), result, &error);

  if (self->instance == NULL)
    return FALSE;
  gtk_widget_set_sensitive (GTK_WIDGET (self), TRUE);
  if (reply == NULL)
    kg_toast_error (GTK_WIDGET (self), error);
  reload (self);
  return reply != NULL;
}

static void
done_cb (GObject *instance, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgCheckpoints) self = user_data;

  finish (self, instance, result);
}

static void
name_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (GtkEditable) entry = user_data;
  KgCheckpoints *self = g_object_get_data (G_OBJECT (entry), "kg-checkpoints");

  if (answer == KG_ANSWER_ACCEPT && self->instance != NULL)
    begin (self,
           kg_request_new_words ("KEYGLASS", "CHECKPOINT", "SAVE", gtk_editable_get_text (entry),
                                 NULL),
           done_cb);
}

static void
save_cb (GtkWidget *self, const char *action, GVariant *parameter)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *name = g_date_time_format (now, "%F %T");
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", name, "activates-default", TRUE, NULL);

  kg_accessible_set_name (entry, _ ("Checkpoint name"));
  g_object_set_data_full (G_OBJECT (entry), "kg-checkpoints", g_object_ref (self), g_object_unref);
  kg_typing_mark_kept (entry);
  kg_ask (self,
          &(KgQuestion){ .heading = _ ("Name the Checkpoint"),
                         .child = entry,
                         .accept = _ ("_Save"),
                         .typing = entry },
          name_answered_cb, g_object_ref_sink (entry));
}

static void
undo_cb (GtkWidget *overlay, gpointer self)
{
  gtk_widget_activate_action (self, "checkpoint.roll-back", "s", get_spare_name ());
}

static void
rolled_back_cb (GObject *instance, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgCheckpoints) self = user_data;
  g_autofree char *text = g_strdup_printf (_ ("Rolled back to “%s”"), self->subject);

  if (!finish (self, instance, result))
    return;
  g_signal_emit (self, rolled_back_signal, 0);
  if (g_str_equal (self->subject, get_spare_name ()))
    kg_toast (GTK_WIDGET (self), "%s", text);
  else
    kg_toast_with_action (GTK_WIDGET (self), text, _ ("_Undo"), undo_cb, g_object_ref (self),
                          g_object_unref);
}

/* Requests go by the instance's own connection, which the lock does not guard. */
static gboolean
check_unlocked (KgCheckpoints *self)
{
  if (self->session == NULL || !kg_session_get_read_only (self->session))
    return TRUE;
  kg_toast (GTK_WIDGET (self), "%s", _ ("This connection is read-only. Allow writes first."));
  return FALSE;
}

static void
roll_back (KgCheckpoints *self)
{
  begin (self, kg_request_new_words ("KEYGLASS", "CHECKPOINT", "RESTORE", self->subject, NULL),
         rolled_back_cb);
}

static void
spare_saved_cb (GObject *instance, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgCheckpoints) self = user_data;

  if (finish (self, instance, result) && check_unlocked (self))
    roll_back (self);
}

static void
roll_back_cb (GtkWidget *widget, const char *action, GVariant *name)
{
  KgCheckpoints *self = KG_CHECKPOINTS (widget);

  if (!gtk_widget_get_sensitive (widget) || !check_unlocked (self))
    return;
  kg_profile_set_text (&self->subject, g_variant_get_string (name, NULL));
  if (g_str_equal (self->subject, get_spare_name ()))
    roll_back (self);
  else
    begin (
        self,
        kg_request_new_words ("KEYGLASS", "CHECKPOINT", "SAVE", get_spare_name (), "REPLACE", NULL),
        spare_saved_cb);
}

static void
delete_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (KgCheckpoints) self = user_data;

  if (answer == KG_ANSWER_ACCEPT && self->instance != NULL)
    begin (self, kg_request_new_words ("KEYGLASS", "CHECKPOINT", "DELETE", self->subject, NULL),
           done_cb);
}

static void
delete_cb (GtkWidget *widget, const char *action, GVariant *name)
{
  KgCheckpoints *self = KG_CHECKPOINTS (widget);
  g_autofree char *heading =
      g_strdup_printf (_ ("Delete “%s”?"), g_variant_get_string (name, NULL));

  if (!check_unlocked (self))
    return;
  kg_profile_set_text (&self->subject, g_variant_get_string (name, NULL));
  kg_ask (
      widget,
      &(KgQuestion){ .heading = heading,
                     .body = _ ("The checkpoint is deleted for good. The keys stay as they are."),
                     .accept = _ ("_Delete"),
                     .destructive = TRUE },
      delete_answered_cb, g_object_ref (self));
}

void
kg_checkpoints_set_instance (KgCheckpoints *self, KgInstance *instance)
{
  self->instance = g_object_ref (instance);
}

void
kg_checkpoints_set_session (KgCheckpoints *self, KgSession *session)
{
  g_set_object (&self->session, session);
}

static void
kg_checkpoints_dispose (GObject *object)
{
  g_clear_object (&KG_CHECKPOINTS (object)->instance);
  g_clear_object (&KG_CHECKPOINTS (object)->session);
  G_OBJECT_CLASS (kg_checkpoints_parent_class)->dispose (object);
}

static void
kg_checkpoints_finalize (GObject *object)
{
  g_free (KG_CHECKPOINTS (object)->subject);
  G_OBJECT_CLASS (kg_checkpoints_parent_class)->finalize (object);
}

static void
kg_checkpoints_class_init (KgCheckpointsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_checkpoints_dispose;
  G_OBJECT_CLASS (klass)->finalize = kg_checkpoints_finalize;
  rolled_back_signal = g_signal_new ("rolled-back", KG_TYPE_CHECKPOINTS, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "checkpoint.save", NULL, save_cb);
  gtk_widget_class_install_action (widget_class, "checkpoint.roll-back", "s", roll_back_cb);
  gtk_widget_class_install_action (widget_class, "checkpoint.delete", "s", delete_cb);
}

static void
kg_checkpoints_init (KgCheckpoints *self)
{
  self->rows = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "visible",
                             FALSE, "css-classes", (const char *[]){ "boxed-list", NULL }, NULL);
  g_object_set (self, "title", _ ("Checkpoints"), "description",
                _ ("Save all keys now, and return to them later."), "header-suffix",
                g_object_new (GTK_TYPE_BUTTON, "label", _ ("Save Checkpoint…"), "valign",
                              GTK_ALIGN_CENTER, "action-name", "checkpoint.save", NULL),
                NULL);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (self->rows));
  g_signal_connect (self, "map", G_CALLBACK (reload), NULL);
}
