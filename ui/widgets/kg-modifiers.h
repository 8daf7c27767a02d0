/* The modifier of shortcuts: Command on macOS and Ctrl elsewhere. GTK's <Primary> is Ctrl on every
 * system, so a shortcut that has one is added in C and not in a template. */

#pragma once

#include <gtk/gtk.h>

#ifdef __APPLE__
#define KG_PRIMARY "<Meta>"
#define KG_PRIMARY_NAME "Cmd"
#define KG_PRIMARY_MASK GDK_META_MASK
#else
#define KG_PRIMARY "<Control>"
#define KG_PRIMARY_NAME "Ctrl"
#define KG_PRIMARY_MASK GDK_CONTROL_MASK
#endif

/* Has @key with that modifier activate @action while the focus is within @widget. */
static inline void
kg_add_primary_shortcut (gpointer widget, GtkPropagationPhase phase, guint key, const char *action)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (keys, phase);
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_keyval_trigger_new (key, KG_PRIMARY_MASK),
                        gtk_named_action_new (action)));
  gtk_widget_add_controller (widget, keys);
}
