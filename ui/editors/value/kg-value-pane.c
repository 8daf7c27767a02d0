#include "editors/value/kg-value-pane.h"

#include "widgets/kg-keyboard.h"

typedef struct
{
  KgDecodedValue *value;
  GtkWidget *focus;
  GtkWidget *footer;
  GtkLabel *status;
} KgValuePanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (KgValuePane, kg_value_pane, GTK_TYPE_BOX)

#define PRIVATE(self)                                                                              \
  ((KgValuePanePrivate *) kg_value_pane_get_instance_private (KG_VALUE_PANE (self)))

GdkRGBA
kg_ink_get_color (KgInk ink)
{
  static const char *const colors[KG_N_INKS][2] = {
    [KG_INK_NAME] = { "#1a5fb4", "#8ab9f1" },
    [KG_INK_STRING] = { "#1b7549", "#80dda0" },
    [KG_INK_LITERAL] = { "#813d9c", "#dc9be0" },
    [KG_INK_SPECIAL] = { "#b84100", "#ffb066" },
  };
  GdkRGBA color;

  gdk_rgba_parse (&color,
                  colors[ink][adw_style_manager_get_dark (adw_style_manager_get_default ())]);
  return color;
}

void
kg_ink_watch (GCallback callback, gpointer object)
{
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", callback, object,
                           G_CONNECT_SWAPPED);
}

KgDecodedValue *
kg_value_pane_get_value (gpointer self)
{
  return PRIVATE (self)->value;
}

KgViewKind
kg_value_pane_get_view (gpointer self)
{
  return kg_chain_get_last (kg_decoded_value_get_chain (PRIVATE (self)->value))->codec->view;
}

void
kg_value_pane_update (KgValuePane *self)
{
  KG_VALUE_PANE_GET_CLASS (self)->update (self);
}

void
kg_value_pane_reveal (KgValuePane *self, const KgMatch *match)
{
  if (KG_VALUE_PANE_GET_CLASS (self)->reveal != NULL)
    KG_VALUE_PANE_GET_CLASS (self)->reveal (self, match);
}

void
kg_value_pane_set_content (gpointer self, GtkWidget *content, GtkWidget *focus)
{
  PRIVATE (self)->focus = focus;
  gtk_widget_set_vexpand (content, TRUE);
  gtk_box_prepend (self, content);
}

void
kg_value_pane_set_status (gpointer self, const char *text)
{
  KgValuePanePrivate *priv = PRIVATE (self);

  gtk_label_set_text (priv->status, text);
  gtk_widget_set_visible (priv->footer, text != NULL);
}

void
kg_value_pane_add_button (gpointer self, const char *icon, const char *name, const char *action)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", name, "action-name", action,
                                    "has-frame", FALSE, NULL);

  if (icon != NULL)
    g_object_set (button, "icon-name", icon, "tooltip-text", name, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_box_append (GTK_BOX (PRIVATE (self)->footer), button);
}

static gboolean
kg_value_pane_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (PRIVATE (widget)->focus);
}

static void
kg_value_pane_finalize (GObject *object)
{
  g_object_unref (PRIVATE (object)->value);
  G_OBJECT_CLASS (kg_value_pane_parent_class)->finalize (object);
}

static void
kg_value_pane_class_init (KgValuePaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_value_pane_finalize;
  kg_keyboard_set_grab_focus (klass, kg_value_pane_grab_focus);
}

static void
kg_value_pane_init (KgValuePane *self)
{
  KgValuePanePrivate *priv = PRIVATE (self);

  priv->status = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "hexpand", TRUE,
                               "xalign", 0.0, NULL);
  priv->footer = g_object_new (GTK_TYPE_BOX, "visible", FALSE, NULL);
  gtk_widget_add_css_class (priv->footer, "value-footer");
  gtk_box_append (GTK_BOX (priv->footer), GTK_WIDGET (priv->status));
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_append (GTK_BOX (self), priv->footer);
}

GtkWidget *
kg_value_pane_new (GType type, KgDecodedValue *value)
{
  GtkWidget *self = g_object_new (type, NULL);

  PRIVATE (self)->value = g_object_ref (value);
  return self;
}
