#include "widgets/kg-typing.h"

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

static gboolean
has_changes (GtkWidget *widget)
{
  if (GTK_IS_TEXT (widget))
    {
      const char *kept = g_object_get_data (G_OBJECT (widget), KEPT_TEXT);

      return !g_str_equal (gtk_editable_get_text (GTK_EDITABLE (widget)), kept != NULL ? kept : "");
    }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (has_changes (child))
      return TRUE;
  return FALSE;
}

void
kg_typing_ask (GtkWidget *parent, const char *heading, KgAnswerFunc callback, gpointer user_data)
{
  kg_ask (parent,
          &(KgQuestion){ .heading = heading,
                         .body = _ ("What you typed has not been saved."),
                         .accept = _ ("_Discard"),
                         .destructive = TRUE },
          callback, user_data);
}

static void
answered_cb (KgAnswer answer, gpointer data)
{
  g_autoptr (GtkWindow) window = data;

  if (answer == KG_ANSWER_ACCEPT)
    kg_destroy_after_answer (window);
}

static gboolean
close_request_cb (GtkWidget *window)
{
  if (!has_changes (window))
    return FALSE;
  kg_typing_ask (window, _ ("Discard the Changes?"), answered_cb, g_object_ref (window));
  return TRUE;
}

void
kg_typing_guard (GtkWindow *window)
{
  kg_typing_mark_kept (GTK_WIDGET (window));
  g_signal_connect (window, "close-request", G_CALLBACK (close_request_cb), NULL);
}
