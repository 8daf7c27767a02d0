#include "widgets/kg-keyboard.h"

#include <adwaita.h>

#define FOCUS_BEFORE "kg-focus-before"

#define KG_TYPE_TAB_STOP (kg_tab_stop_get_type ())
G_DECLARE_FINAL_TYPE (KgTabStop, kg_tab_stop, KG, TAB_STOP, AdwBin)

struct _KgTabStop
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (KgTabStop, kg_tab_stop, ADW_TYPE_BIN)

/* GTK's own record, the focus child, goes stale when a focused widget is removed. */
gboolean
kg_keyboard_is_within (GtkWidget *holder)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (holder));

  return focus != NULL && gtk_widget_is_ancestor (focus, holder);
}

static gboolean
kg_tab_stop_focus (GtkWidget *widget, GtkDirectionType direction)
{
  gboolean is_tab = direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_TAB_BACKWARD;

  if (is_tab && kg_keyboard_is_within (widget))
    return FALSE;

  /* Entered backwards, a list of current GTK would scroll to its last row. */
  return gtk_widget_child_focus (gtk_widget_get_first_child (widget),
                                 is_tab ? GTK_DIR_TAB_FORWARD : direction);
}

static void
kg_tab_stop_class_init (KgTabStopClass *klass)
{
  GTK_WIDGET_CLASS (klass)->focus = kg_tab_stop_focus;
}

static void
kg_tab_stop_init (KgTabStop *self)
{
}

GtkWidget *
kg_keyboard_wrap_list (GtkWidget *list)
{
  return g_object_new (KG_TYPE_TAB_STOP, "child", list, NULL);
}

void
kg_keyboard_set_grab_focus (gpointer widget_class, gboolean (*grab_focus) (GtkWidget *widget))
{
  GtkWidgetClass *box_class = g_type_class_ref (GTK_TYPE_BOX);

  GTK_WIDGET_CLASS (widget_class)->grab_focus = grab_focus;
  /* A box only passes the focus among its children, and GTK does not export that method. */
  GTK_WIDGET_CLASS (widget_class)->focus = box_class->focus;
  g_type_class_unref (box_class);
}

void
kg_keyboard_bind_menu (GtkWidgetClass *widget_class, GtkShortcutFunc show_menu)
{
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Menu, 0, show_menu, NULL);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_F10, GDK_SHIFT_MASK, show_menu, NULL);
}

gboolean
kg_keyboard_find_menu_place (GtkWidget *holder, GdkRectangle *place)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (holder));
  graphene_rect_t bounds;

  if (!kg_keyboard_is_within (holder) || !gtk_widget_compute_bounds (focus, holder, &bounds))
    return FALSE;
  *place = (GdkRectangle){ gtk_widget_get_width (holder) / 2,
                           CLAMP ((int) (bounds.origin.y + bounds.size.height), 0,
                                  gtk_widget_get_height (holder) - 1),
                           1, 1 };
  return TRUE;
}

static void
popover_mapped_cb (GtkWidget *popover)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (popover));

  g_object_set_data_full (G_OBJECT (popover), FOCUS_BEFORE,
                          focus != NULL ? g_object_ref (focus) : NULL, g_object_unref);
}

/* After a submenu, GTK leaves the focus on a hidden item, where no key works any more. */
static void
popover_closed_cb (GtkWidget *popover)
{
  g_autoptr (GtkWidget) before = g_object_steal_data (G_OBJECT (popover), FOCUS_BEFORE);
  GtkRoot *root = gtk_widget_get_root (popover);

  if (root != NULL && kg_keyboard_is_within (popover)
      && (before == NULL || !gtk_widget_get_mapped (before) || !gtk_widget_grab_focus (before)))
    gtk_root_set_focus (root, NULL);
}

static gboolean
opens_something (GtkWidget *row)
{
  return ADW_IS_COMBO_ROW (row)
         || (ADW_IS_ACTION_ROW (row) && gtk_widget_has_css_class (row, "header"));
}

static gboolean
realize_cb (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  GtkWidget *widget = g_value_get_object (values);

  /* Otherwise Enter on a row of choices, or on the head of a section, would submit its form. */
  if (opens_something (widget))
    gtk_widget_set_receives_default (widget, TRUE);
  if (GTK_IS_POPOVER (widget) && gtk_popover_get_autohide (GTK_POPOVER (widget)))
    {
      g_signal_handlers_disconnect_by_func (widget, popover_mapped_cb, NULL);
      g_signal_handlers_disconnect_by_func (widget, popover_closed_cb, NULL);
      g_signal_connect (widget, "map", G_CALLBACK (popover_mapped_cb), NULL);
      g_signal_connect (widget, "unmap", G_CALLBACK (popover_closed_cb), NULL);
    }
  return TRUE;
}

void
kg_keyboard_init (void)
{
  g_signal_add_emission_hook (g_signal_lookup ("realize", GTK_TYPE_WIDGET), 0, realize_cb, NULL,
                              NULL);
}
