/* Moving between the window's panes by keyboard. */

#include "shell/kg-window-private.h"

#include "widgets/kg-keyboard.h"

#define N_PANES 3

/* Such an editor keeps Tab for itself, and the tabs have GTK's way out of it, Ctrl+Tab. */
static gboolean
takes_tab (GtkWidget *widget)
{
  return GTK_IS_TEXT_VIEW (widget) && gtk_text_view_get_editable (GTK_TEXT_VIEW (widget))
         && gtk_text_view_get_accepts_tab (GTK_TEXT_VIEW (widget));
}

static gboolean
enter (GtkWidget *pane)
{
  return pane != NULL && gtk_widget_get_mapped (pane)
         && (KG_IS_TABS (pane)      ? kg_tabs_focus_page (KG_TABS (pane))
             : KG_IS_BROWSER (pane) ? kg_browser_focus_keys (KG_BROWSER (pane))
                                    : gtk_widget_child_focus (pane, GTK_DIR_TAB_FORWARD));
}

static void
move_to_pane (KgWindow *self, int step)
{
  KgWorkspace *workspace = kg_window_get_workspace (self);
  GtkWidget *panes[N_PANES] = {
    GTK_WIDGET (self->lists),
    workspace != NULL ? GTK_WIDGET (kg_workspace_get_browser (workspace)) : NULL,
    workspace != NULL ? GTK_WIDGET (kg_workspace_get_tabs (workspace)) : GTK_WIDGET (self->stack),
  };
  int at = 0;

  for (int i = 0; i < N_PANES; i++)
    if (panes[i] != NULL && kg_keyboard_is_within (panes[i]))
      at = i;
  for (int i = 1; i <= N_PANES; i++)
    if (enter (panes[(at + N_PANES + i * step) % N_PANES]))
      return;
}

static gboolean
pane_key_cb (GtkWidget *window, GVariant *argument, gpointer unused)
{
  int step = g_variant_get_int32 (argument);

  if (takes_tab (gtk_window_get_focus (GTK_WINDOW (window))))
    g_signal_emit_by_name (window, "move-focus",
                           step > 0 ? GTK_DIR_TAB_FORWARD : GTK_DIR_TAB_BACKWARD);
  else
    move_to_pane (KG_WINDOW (window), step);
  gtk_window_set_focus_visible (GTK_WINDOW (window), TRUE);
  return TRUE;
}

void
kg_window_add_focus_keys (KgWindow *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();
  GtkEventController *sidebar = gtk_event_controller_focus_new ();

  /* Before any GtkPaned, which would keep F6 to its own two halves. */
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  for (int step = -1; step <= 1; step += 2)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (keys),
        gtk_shortcut_new_with_arguments (
            gtk_keyval_trigger_new (GDK_KEY_F6, step > 0 ? 0 : GDK_SHIFT_MASK),
            gtk_callback_action_new (pane_key_cb, NULL, NULL), "i", step));
  gtk_widget_add_controller (GTK_WIDGET (self), keys);

  /* The focus highlights each row that it passes, without opening it. */
  g_signal_connect_object (sidebar, "leave", G_CALLBACK (kg_window_highlight_place), self,
                           G_CONNECT_SWAPPED);
  gtk_widget_add_controller (GTK_WIDGET (self->lists), sidebar);
}
