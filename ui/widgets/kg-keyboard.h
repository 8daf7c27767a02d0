/* What widgets need to be used without a pointer. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* From now on, a popover gives the focus back to where it took it from. */
void kg_keyboard_init (void);

/* Whether the focus is on a widget inside @holder. */
gboolean kg_keyboard_is_within (GtkWidget *holder);

/* Returns a parent for @list, or for its scrolled window, that Tab passes in one step. GTK would
 * stop at each of a million rows. The arrows move inside it. */
GtkWidget *kg_keyboard_wrap_list (GtkWidget *list);

/* Sets the `grab_focus` method of a container. Set by itself, it would also make Tab skip the
 * controls that come before the one that it chooses. */
void kg_keyboard_set_grab_focus (gpointer widget_class, gboolean (*grab_focus) (GtkWidget *widget));

/* Makes Menu and Shift+F10 call @show_menu. */
void kg_keyboard_bind_menu (GtkWidgetClass *widget_class, GtkShortcutFunc show_menu);

/* Where in @holder the menu of its focused row belongs. FALSE if the focus is elsewhere. */
gboolean kg_keyboard_find_menu_place (GtkWidget *holder, GdkRectangle *place);

G_END_DECLS
