#include "editors/kg-editor.h"

#include "editors/kg-value-file.h"
#include "kg-cancellable.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

typedef struct
{
  KgKey *key;
  const char *title;
  GType companion;
  KgValueView *view;
  GtkWidget *save_buttons;
  KgValueAccess access;
  gboolean modified;
  gboolean saving;
} KgEditorPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (KgEditor, kg_editor, ADW_TYPE_BIN)

#define PRIVATE(self) ((KgEditorPrivate *) kg_editor_get_instance_private (self))

enum
{
  PROP_MODIFIED = 1,
  PROP_COMPANION,
  PROP_TITLE,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];
static guint show_companion_signal;

gboolean
kg_editor_is_writable (KgEditor *self)
{
  return !kg_session_get_read_only (kg_key_get_session (PRIVATE (self)->key))
         && !PRIVATE (self)->saving;
}

void
kg_editor_update (KgEditor *self)
{
  KgEditorPrivate *priv = PRIVATE (self);
  KgEditorClass *klass = KG_EDITOR_GET_CLASS (self);
  GtkWidget *widget = GTK_WIDGET (self);
  gboolean writable, modified;

  if (priv->key == NULL)
    return;

  writable = kg_editor_is_writable (self);
  modified = (priv->view != NULL && kg_value_view_get_modified (priv->view))
             || (klass->has_changes != NULL && klass->has_changes (self));

  gtk_widget_action_set_enabled (widget, "editor.save", modified && writable);
  gtk_widget_action_set_enabled (widget, "editor.revert", modified && !priv->saving);
  gtk_widget_action_set_enabled (widget, "editor.save-file", priv->access > KG_VALUE_ABSENT);
  gtk_widget_action_set_enabled (widget, "editor.load-file",
                                 writable && priv->access == KG_VALUE_EDITABLE);
  if (priv->view != NULL)
    {
      kg_value_view_set_editable (priv->view, writable && priv->access == KG_VALUE_EDITABLE);
      gtk_widget_set_visible (priv->save_buttons, modified);
    }
  if (klass->update != NULL)
    klass->update (self);

  if (modified != priv->modified)
    {
      priv->modified = modified;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MODIFIED]);
    }
}

static void
revert (KgEditor *self)
{
  kg_value_view_revert (PRIVATE (self)->view);
  if (KG_EDITOR_GET_CLASS (self)->revert != NULL)
    KG_EDITOR_GET_CLASS (self)->revert (self);
  kg_editor_update (self);
}

static void
revert_and_reload (KgEditor *self)
{
  revert (self);
  kg_key_load (PRIVATE (self)->key);
}

static void
end_save (GTask *task, gboolean settled)
{
  KgEditor *self = g_task_get_source_object (task);

  PRIVATE (self)->saving = FALSE;
  kg_editor_update (self);
  g_task_return_boolean (task, settled);
}

static void
committed_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  KgEditor *self = KG_EDITOR (source);
  KgCommitResult outcome = kg_commit_finish_and_report (result);

  if (outcome == KG_COMMIT_DONE)
    KG_EDITOR_GET_CLASS (self)->saved (self, g_task_get_task_data (task));
  else if (outcome == KG_COMMIT_DISCARDED)
    revert_and_reload (self);
  end_save (task, outcome == KG_COMMIT_DONE || outcome == KG_COMMIT_DISCARDED);
}

/* Takes @value, or @error if that is NULL. */
static void
store (GTask *task, GBytes *value, GError *error)
{
  KgEditor *self = g_task_get_source_object (task);
  g_autofree char *description = NULL;
  g_autoptr (KgEdit) edit = NULL;

  g_task_set_task_data (task, value, (GDestroyNotify) g_bytes_unref);
  if (value != NULL)
    edit = KG_EDITOR_GET_CLASS (self)->make_edit (self, value, &description, &error);

  if (edit != NULL)
    {
      kg_commit_async (GTK_WIDGET (self),
                       &(KgCommit){ kg_key_get_database (PRIVATE (self)->key), edit, description },
                       committed_cb, g_object_ref (task));
      return;
    }

  if (!kg_error_is_cancelled (error))
    kg_tell (GTK_WIDGET (self), _ ("Could Not Save"), error->message);
  g_error_free (error);
  end_save (task, FALSE);
}

static void
encoded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  GBytes *value = kg_value_view_dup_bytes_finish (KG_VALUE_VIEW (source), result, &error);

  store (task, value, error);
}

/* Nothing can be typed until the outcome is known, so nothing typed can be lost. */
static void
begin_save (KgEditor *self)
{
  PRIVATE (self)->saving = TRUE;
  kg_editor_update (self);
}

static void
save (GTask *task)
{
  KgEditor *self = g_task_get_source_object (task);

  begin_save (self);
  kg_value_view_dup_bytes_async (PRIVATE (self)->view, NULL, encoded_cb, g_object_ref (task));
}

static void
save_action (KgEditor *self)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, NULL, NULL);

  save (task);
}

static void
settle_answered_cb (KgAnswer answer, gpointer data)
{
  g_autoptr (GTask) task = data;

  if (answer == KG_ANSWER_ACCEPT)
    {
      save (task);
      return;
    }

  if (answer == KG_ANSWER_ALTERNATIVE)
    revert (g_task_get_source_object (task));
  g_task_return_boolean (task, answer == KG_ANSWER_ALTERNATIVE);
}

void
kg_editor_settle_async (KgEditor *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);
  g_autofree char *body = kg_sentence_about (_ ("Your changes to “%s” have not been saved."),
                                             kg_key_get_name (PRIVATE (self)->key));
  KgQuestion question = { .heading = _ ("Save Changes?"),
                          .body = body,
                          .accept = _ ("_Save"),
                          .alternative = _ ("_Discard"),
                          .alternative_destructive = TRUE };

  if (!PRIVATE (self)->modified || PRIVATE (self)->saving)
    g_task_return_boolean (task, !PRIVATE (self)->saving);
  else
    kg_ask (GTK_WIDGET (self), &question, settle_answered_cb, g_steal_pointer (&task));
}

gboolean
kg_editor_settle_finish (GAsyncResult *result)
{
  return g_task_propagate_boolean (G_TASK (result), NULL);
}

static void
file_read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  GBytes *value = kg_value_file_load_finish (result, &error);

  store (task, value, error);
}

static void
settled_for_file_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  if (!kg_editor_settle_finish (result))
    return;

  begin_save (KG_EDITOR (source));
  kg_value_file_load_async (GTK_WIDGET (source), file_read_cb,
                            g_task_new (source, NULL, NULL, NULL));
}

static void
load_file_action (KgEditor *self)
{
  kg_editor_settle_async (self, settled_for_file_cb, NULL);
}

static void
save_file_action (KgEditor *self)
{
  KgEditorClass *klass = KG_EDITOR_GET_CLASS (self);

  kg_value_file_save (PRIVATE (self)->view, PRIVATE (self)->key,
                      klass->make_download != NULL ? klass->make_download (self) : NULL);
}

KgValueView *
kg_editor_make_value_view (KgEditor *self, GMenuModel *extra_items)
{
  KgEditorPrivate *priv = PRIVATE (self);
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (KG_RESOURCE_PATH "/editors/kg-editor-actions.ui");

  priv->view = KG_VALUE_VIEW (kg_value_view_new ());
  priv->save_buttons = GTK_WIDGET (gtk_builder_get_object (builder, "save_buttons"));
  gtk_widget_set_vexpand (GTK_WIDGET (priv->view), TRUE);
  if (extra_items != NULL)
    g_menu_append_section (G_MENU (gtk_builder_get_object (builder, "menu")), NULL, extra_items);

  kg_value_view_add_action (priv->view,
                            GTK_WIDGET (gtk_builder_get_object (builder, "menu_button")));
  kg_value_view_add_action (priv->view, priv->save_buttons);
  g_signal_connect_object (priv->view, "notify::modified", G_CALLBACK (kg_editor_update), self,
                           G_CONNECT_SWAPPED);
  return priv->view;
}

void
kg_editor_commit (KgEditor *self, KgEdit *edit, char *description)
{
  kg_commit (GTK_WIDGET (self),
             &(KgCommit){ kg_key_get_database (PRIVATE (self)->key), edit, description });
  kg_edit_unref (edit);
  g_free (description);
}

static void
kg_editor_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id == PROP_MODIFIED)
    g_value_set_boolean (value, PRIVATE (KG_EDITOR (object))->modified);
  else if (id == PROP_TITLE)
    g_value_set_string (value, PRIVATE (KG_EDITOR (object))->title);
  else
    g_value_set_gtype (value, PRIVATE (KG_EDITOR (object))->companion);
}

static void
kg_editor_dispose (GObject *object)
{
  g_clear_object (&PRIVATE (KG_EDITOR (object))->key);

  G_OBJECT_CLASS (kg_editor_parent_class)->dispose (object);
}

static void
kg_editor_class_init (KgEditorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = kg_editor_get_property;
  object_class->dispose = kg_editor_dispose;

  properties[PROP_MODIFIED] =
      g_param_spec_boolean ("modified", NULL, NULL, FALSE, G_PARAM_READABLE);
  properties[PROP_COMPANION] =
      g_param_spec_gtype ("companion", NULL, NULL, G_TYPE_NONE, G_PARAM_READABLE);
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_READABLE);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  show_companion_signal = g_signal_new ("show-companion", KG_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);

  KG_INSTALL_ACTION (widget_class, "editor.save", save_action);
  KG_INSTALL_ACTION (widget_class, "editor.revert", revert_and_reload);
  KG_INSTALL_ACTION (widget_class, "editor.save-file", save_file_action);
  KG_INSTALL_ACTION (widget_class, "editor.load-file", load_file_action);
}

static void
kg_editor_init (KgEditor *self)
{
  PRIVATE (self)->companion = G_TYPE_NONE;
}

KgEditor *
kg_editor_new (GType type, KgKey *key)
{
  KgEditor *self = g_object_new (type, NULL);

  PRIVATE (self)->key = g_object_ref (key);
  g_signal_connect_object (kg_key_get_session (key), "notify::read-only",
                           G_CALLBACK (kg_editor_update), self, G_CONNECT_SWAPPED);
  return self;
}

KgKey *
kg_editor_get_key (KgEditor *self)
{
  return PRIVATE (self)->key;
}

void
kg_editor_set_title (KgEditor *self, const char *title)
{
  PRIVATE (self)->title = title;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TITLE]);
}

GType
kg_editor_get_companion (KgEditor *self)
{
  return PRIVATE (self)->companion;
}

void
kg_editor_set_companion (KgEditor *self, GType type, gboolean show)
{
  if (type != PRIVATE (self)->companion)
    {
      PRIVATE (self)->companion = type;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_COMPANION]);
    }
  if (show)
    g_signal_emit (self, show_companion_signal, 0);
}

gboolean
kg_editor_get_modified (KgEditor *self)
{
  return PRIVATE (self)->modified;
}

void
kg_editor_set_access (KgEditor *self, KgValueAccess access)
{
  PRIVATE (self)->access = access;
  kg_editor_update (self);
}

void
kg_editor_reload (KgEditor *self, gboolean after_write)
{
  KG_EDITOR_GET_CLASS (self)->reload (self, after_write);
  kg_editor_update (self);
}

gboolean
kg_editor_is_busy (KgEditor *self)
{
  KgEditorClass *klass = KG_EDITOR_GET_CLASS (self);

  return PRIVATE (self)->saving || (klass->is_busy != NULL && klass->is_busy (self));
}
