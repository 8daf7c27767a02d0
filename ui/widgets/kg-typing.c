#include "widgets/kg-typing.h"

#include "widgets/kg-dialogs.h"

#include <glib/gi18n.h>

#define KEPT_TEXT "kg-kept-text"

void
kg_typing_mark_kept (GtkWidget *widget)
{
  if (GTK_IS_TEXT (widget))
    g_object_set_data_full (G_OBJECT (widget), KEPT_TEXT,
                            g_strdup (gtk_editable_get_text (GTK_EDITABLE (widget))), g_free);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    kg_typing_mark_kept (child);
}

gboolean
kg_typing_has_changes (GtkWidget *widget)
{
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (widget), "modified") != NULL)
    {
      gboolean modified;

      g_object_get (widget, "modified", &modified, NULL);
      return modified;
    }
  if (GTK_IS_TEXT (widget))
    {
      const char *kept = g_object_get_data (G_OBJECT (widget), KEPT_TEXT);

      return !g_str_equal (gtk_editable_get_text (GTK_EDITABLE (widget)), kept != NULL ? kept : "");
    }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (kg_typing_has_changes (child))
      return TRUE;
  return FALSE;
}

static void
answered_cb (KgAnswer answer, gpointer data)
{
  g_autoptr (GtkWindow) window = data;

  if (answer == KG_ANSWER_ACCEPT)
    kg_destroy_after_answer (window);
}

static void
ask_cb (gpointer data)
{
  g_autoptr (GtkWidget) window = data;

  if (gtk_widget_get_mapped (window) && !kg_has_dialog (window))
    kg_ask (window,
            &(KgQuestion){ .heading = _ ("Discard the Changes?"),
                           .body = _ ("What you typed has not been saved."),
                           .accept = _ ("_Discard"),
                           .destructive = TRUE },
            answered_cb, g_object_ref (window));
}

/* Every button of a message dialog closes it, and only then says which it was. So the question
 * waits, to see whether the window is still there. */
static gboolean
close_request_cb (GtkWidget *window, GtkWidget *part)
{
  if (!kg_typing_has_changes (part))
    return FALSE;
  g_timeout_add_once (0, ask_cb, g_object_ref (window));
  return TRUE;
}

/* The question, or a write under way, holds the window, which may then outlive its parent; GTK
 * would not notice. */
static void
forget_parent (GtkWindow *window)
{
  gtk_window_set_transient_for (window, NULL);
}

void
kg_typing_guard_part (GtkWindow *window, GtkWidget *part)
{
  g_signal_connect (window, "close-request", G_CALLBACK (close_request_cb), part);
  g_signal_connect_after (window, "unrealize", G_CALLBACK (forget_parent), NULL);
}

void
kg_typing_guard (GtkWindow *window)
{
  kg_typing_mark_kept (GTK_WIDGET (window));
  kg_typing_guard_part (window, GTK_WIDGET (window));
}
