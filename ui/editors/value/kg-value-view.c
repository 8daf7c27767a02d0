#include "editors/value/kg-value-view.h"

#include "editors/value/kg-chain-bar.h"
#include "editors/value/kg-hex-pane.h"
#include "editors/value/kg-image-pane.h"
#include "editors/value/kg-text-pane.h"
#include "editors/value/kg-tree-pane.h"
#include "editors/value/kg-value-clipboard.h"
#include "editors/value/kg-value-finder.h"
#include "kg-label.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

/* Most values are decoded sooner, and a spinner would only flicker. */
#define SPINNER_DELAY_MS 150

struct _KgValueView
{
  AdwBin parent_instance;
  GtkBox *actions;
  KgChainBar *chain_bar;
  GtkToggleButton *tree_button;
  GtkToggleButton *find_button;
  GtkWidget *spinner;
  KgValueFinder *finder;
  GtkWidget *notice;
  GtkImage *notice_icon;
  GtkLabel *notice_label;
  AdwBin *pane_bin;
  KgDecodedValue *value;
  KgValuePane *pane;
  guint spinner_source;
  gboolean modified;
  gboolean busy;
};

G_DEFINE_FINAL_TYPE (KgValueView, kg_value_view, ADW_TYPE_BIN)

enum
{
  PROP_MODIFIED = 1,
  PROP_BUSY,
  PROP_EDITABLE,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

static const KgLayer *
get_last_layer (KgValueView *self)
{
  return kg_chain_get_last (kg_decoded_value_get_chain (self->value));
}

/* Following the value */

static GType
choose_pane (KgViewKind view)
{
  if (view == KG_VIEW_HEX || view == KG_VIEW_BITS)
    return KG_TYPE_HEX_PANE;
  if (view == KG_VIEW_TREE)
    return KG_TYPE_TREE_PANE;
  return view == KG_VIEW_IMAGE ? KG_TYPE_IMAGE_PANE : KG_TYPE_TEXT_PANE;
}

static void
update_pane (KgValueView *self)
{
  GType type = choose_pane (get_last_layer (self)->codec->view);
  gboolean is_new = self->pane == NULL || G_OBJECT_TYPE (self->pane) != type;
  gboolean had_focus = gtk_widget_get_focus_child (GTK_WIDGET (self->pane_bin)) != NULL;

  if (is_new)
    self->pane = KG_VALUE_PANE (kg_value_pane_new (type, self->value));
  kg_value_pane_update (self->pane);
  adw_bin_set_child (self->pane_bin, GTK_WIDGET (self->pane));
  if (is_new && had_focus)
    gtk_widget_grab_focus (GTK_WIDGET (self->pane));
}

static void
update_notice (KgValueView *self)
{
  const char *problem = kg_decoded_value_get_problem (self->value);
  const KgLayer *read_only = kg_chain_find_read_only (kg_decoded_value_get_chain (self->value));
  /* Translators: %s is a sentence that gives the reason. */
  g_autofree char *reason =
      read_only != NULL ? g_strdup_printf (_ ("Read-only. %s"), read_only->read_only) : NULL;

  gtk_widget_set_visible (self->notice, problem != NULL || reason != NULL);
  gtk_label_set_text (self->notice_label, problem != NULL ? problem : reason);
  gtk_image_set_from_icon_name (self->notice_icon, problem != NULL ? "dialog-warning-symbolic"
                                                                   : "changes-prevent-symbolic");
  (problem != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->notice,
                                                                              "problem");
}

static gboolean
spin_cb (gpointer data)
{
  KgValueView *self = data;

  self->spinner_source = 0;
  gtk_widget_show (self->spinner);
  /* It may still show the value before this one. */
  gtk_widget_set_opacity (GTK_WIDGET (self->pane_bin), 0.3);
  return G_SOURCE_REMOVE;
}

static void
update_busy (KgValueView *self)
{
  if (self->busy == kg_decoded_value_get_busy (self->value))
    return;
  self->busy = !self->busy;
  g_clear_handle_id (&self->spinner_source, g_source_remove);
  gtk_widget_hide (self->spinner);
  gtk_widget_set_opacity (GTK_WIDGET (self->pane_bin), 1);
  if (self->busy)
    self->spinner_source = g_timeout_add (SPINNER_DELAY_MS, spin_cb, self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
}

static void
update (KgValueView *self)
{
  const KgLayer *last = get_last_layer (self);

  update_pane (self);
  update_notice (self);
  gtk_widget_set_visible (GTK_WIDGET (self->tree_button),
                          last->codec->view == KG_VIEW_JSON || last->codec->edits_source);
  gtk_toggle_button_set_active (self->tree_button, last->tree != NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "value.copy",
                                 last->codec->view != KG_VIEW_IMAGE);
  update_busy (self);
  if (self->modified != kg_decoded_value_get_modified (self->value))
    {
      self->modified = !self->modified;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MODIFIED]);
    }
  g_signal_emit (self, changed_signal, 0);
}

/* Actions */

static void
tree_clicked_cb (KgValueView *self)
{
  kg_decoded_value_choose (self->value, G_MAXUINT,
                           get_last_layer (self)->tree != NULL ? "json" : "json-tree");
}

static void
find_toggled_cb (KgValueView *self)
{
  gboolean finds = gtk_toggle_button_get_active (self->find_button);

  gtk_widget_set_visible (GTK_WIDGET (self->finder), finds);
  gtk_widget_grab_focus (finds ? GTK_WIDGET (self->finder) : GTK_WIDGET (self->pane));
}

static void
finder_closed_cb (KgValueView *self)
{
  gtk_toggle_button_set_active (self->find_button, FALSE);
}

static void
found_cb (KgValueView *self, const KgMatch *match)
{
  kg_value_pane_reveal (self->pane, match);
}

static void
find_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gtk_toggle_button_set_active (KG_VALUE_VIEW (widget)->find_button, TRUE);
  find_toggled_cb (KG_VALUE_VIEW (widget));
}

static void
history_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  KgDecodedValue *value = KG_VALUE_VIEW (widget)->value;
  gboolean (*step) (KgDraft *) = g_str_equal (name, "value.undo") ? kg_draft_undo : kg_draft_redo;

  if (!kg_decoded_value_is_writable (value) || !step (kg_decoded_value_get_draft (value)))
    gtk_widget_error_bell (widget);
}

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  KgValueView *self = KG_VALUE_VIEW (widget);
  const KgLayer *last = get_last_layer (self);
  KgDraft *draft = kg_decoded_value_get_draft (self->value);
  g_autofree char *text = NULL;

  if (last->tree != NULL)
    text = kg_chain_copy_node (kg_decoded_value_get_chain (self->value),
                               kg_tree_get_root (last->tree));
  else if (KG_IS_HEX_PANE (self->pane))
    text = kg_format_hex (kg_draft_get_data (draft), kg_draft_get_size (draft));
  else
    text = g_utf8_make_valid ((const char *) kg_draft_get_data (draft), kg_draft_get_size (draft));
  kg_value_clipboard_set (widget, text, kg_draft_get_bytes (draft), last->codec->view);
  kg_toast (widget, _ ("Value copied"));
}

/* The interface */

void
kg_value_view_set_bytes (KgValueView *self, GBytes *bytes)
{
  kg_decoded_value_set_bytes (self->value, bytes);
}

void
kg_value_view_refresh (KgValueView *self, GBytes *bytes)
{
  kg_decoded_value_refresh (self->value, bytes);
}

void
kg_value_view_set_excerpt (KgValueView *self, GBytes *bytes, guint64 offset)
{
  kg_decoded_value_set_excerpt (self->value, bytes, offset);
}

void
kg_value_view_set_origin (KgValueView *self, GBytes *key, GBytes *field)
{
  kg_decoded_value_set_origin (self->value, key, field);
}

void
kg_value_view_revert (KgValueView *self)
{
  kg_decoded_value_revert (self->value);
}

GBytes *
kg_value_view_dup_bytes (KgValueView *self, GError **error)
{
  return kg_decoded_value_encode (self->value, error);
}

static void
encoded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  GBytes *bytes = kg_decoded_value_encode_finish (result, &error);

  if (bytes != NULL)
    g_task_return_pointer (task, bytes, (GDestroyNotify) g_bytes_unref);
  else
    g_task_return_error (task, error);
}

void
kg_value_view_dup_bytes_async (KgValueView *self,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, kg_value_view_dup_bytes_async);
  kg_decoded_value_encode_async (self->value, cancellable, encoded_cb, g_steal_pointer (&task));
}

GBytes *
kg_value_view_dup_bytes_finish (KgValueView *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

gboolean
kg_value_view_get_modified (KgValueView *self)
{
  return kg_decoded_value_get_modified (self->value);
}

gboolean
kg_value_view_get_busy (KgValueView *self)
{
  return kg_decoded_value_get_busy (self->value);
}

void
kg_value_view_set_editable (KgValueView *self, gboolean editable)
{
  if (!editable == !kg_decoded_value_get_editable (self->value))
    return;
  kg_decoded_value_set_editable (self->value, editable);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_EDITABLE]);
}

void
kg_value_view_add_action (KgValueView *self, GtkWidget *widget)
{
  gtk_box_append (self->actions, widget);
}

static gboolean
kg_value_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KG_VALUE_VIEW (widget)->pane));
}

static void
kg_value_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  KgValueView *self = KG_VALUE_VIEW (object);

  if (id == PROP_EDITABLE)
    g_value_set_boolean (value, kg_decoded_value_get_editable (self->value));
  else
    g_value_set_boolean (value, id == PROP_BUSY ? kg_value_view_get_busy (self)
                                                : kg_value_view_get_modified (self));
}

static void
kg_value_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  kg_value_view_set_editable (KG_VALUE_VIEW (object), g_value_get_boolean (value));
}

static void
kg_value_view_dispose (GObject *object)
{
  KgValueView *self = KG_VALUE_VIEW (object);

  g_signal_handlers_disconnect_by_data (self->value, self);
  g_clear_handle_id (&self->spinner_source, g_source_remove);
  G_OBJECT_CLASS (kg_value_view_parent_class)->dispose (object);
}

static void
kg_value_view_finalize (GObject *object)
{
  g_object_unref (KG_VALUE_VIEW (object)->value);
  G_OBJECT_CLASS (kg_value_view_parent_class)->finalize (object);
}

static void
bind_template (GtkWidgetClass *klass)
{
  g_type_ensure (KG_TYPE_CHAIN_BAR);
  g_type_ensure (KG_TYPE_VALUE_FINDER);
  gtk_widget_class_set_template_from_resource (klass, KG_RESOURCE_PATH "/value/kg-value-view.ui");
  gtk_widget_class_bind_template_child (klass, KgValueView, actions);
  gtk_widget_class_bind_template_child (klass, KgValueView, chain_bar);
  gtk_widget_class_bind_template_child (klass, KgValueView, tree_button);
  gtk_widget_class_bind_template_child (klass, KgValueView, find_button);
  gtk_widget_class_bind_template_child (klass, KgValueView, spinner);
  gtk_widget_class_bind_template_child (klass, KgValueView, finder);
  gtk_widget_class_bind_template_child (klass, KgValueView, notice);
  gtk_widget_class_bind_template_child (klass, KgValueView, notice_icon);
  gtk_widget_class_bind_template_child (klass, KgValueView, notice_label);
  gtk_widget_class_bind_template_child (klass, KgValueView, pane_bin);
  gtk_widget_class_bind_template_callback (klass, tree_clicked_cb);
  gtk_widget_class_bind_template_callback (klass, find_toggled_cb);
  gtk_widget_class_bind_template_callback (klass, finder_closed_cb);
  gtk_widget_class_bind_template_callback (klass, found_cb);
}

static void
kg_value_view_class_init (KgValueViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = kg_value_view_get_property;
  object_class->set_property = kg_value_view_set_property;
  object_class->dispose = kg_value_view_dispose;
  object_class->finalize = kg_value_view_finalize;
  kg_keyboard_set_grab_focus (klass, kg_value_view_grab_focus);

  properties[PROP_MODIFIED] =
      g_param_spec_boolean ("modified", NULL, NULL, FALSE, G_PARAM_READABLE);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE);
  properties[PROP_EDITABLE] = g_param_spec_boolean ("editable", NULL, NULL, TRUE,
                                                    G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  changed_signal = g_signal_new ("changed", KG_TYPE_VALUE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);

  bind_template (widget_class);
  gtk_widget_class_install_action (widget_class, "value.find", NULL, find_action);
  gtk_widget_class_install_action (widget_class, "value.copy", NULL, copy_action);
  gtk_widget_class_install_action (widget_class, "value.undo", NULL, history_action);
  gtk_widget_class_install_action (widget_class, "value.redo", NULL, history_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, KG_PRIMARY_MASK, "value.find",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_z, KG_PRIMARY_MASK, "value.undo",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_z, KG_PRIMARY_MASK | GDK_SHIFT_MASK,
                                       "value.redo", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_y, KG_PRIMARY_MASK, "value.redo",
                                       NULL);
}

static void
kg_value_view_init (KgValueView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->value = kg_decoded_value_new ();
  kg_chain_bar_set_value (self->chain_bar, self->value);
  kg_value_finder_set_value (self->finder, self->value);
  g_signal_connect_swapped (self->value, "changed", G_CALLBACK (update), self);
  update (self);
}

GtkWidget *
kg_value_view_new (void)
{
  return g_object_new (KG_TYPE_VALUE_VIEW, NULL);
}
