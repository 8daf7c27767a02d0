#include "editors/kg-conflict-dialog.h"

#include "editors/value/kg-value-view.h"
#include "kg-bytes.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

typedef struct
{
  KgAnswer answer;
  KgAnswerFunc callback;
  gpointer user_data;
} Pending;

static void
show_version (GtkBuilder *builder, const char *id, GBytes *version)
{
  GtkStack *stack = GTK_STACK (gtk_builder_get_object (builder, id));
  GtkWidget *view;

  if (version == NULL)
    return;

  view = kg_value_view_new ();
  kg_value_view_set_editable (KG_VALUE_VIEW (view), FALSE);
  kg_value_view_set_bytes (KG_VALUE_VIEW (view), version);
  gtk_stack_add_child (stack, view);
  gtk_stack_set_visible_child (stack, view);
}

static void
clicked_cb (GtkWidget *button, gpointer answer)
{
  GtkRoot *window = gtk_widget_get_root (button);
  Pending *pending = g_object_get_data (G_OBJECT (window), "pending");

  pending->answer = GPOINTER_TO_INT (answer);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
unrealize_cb (GtkWidget *window, Pending *pending)
{
  pending->callback (pending->answer, pending->user_data);
}

/* Overwriting it would destroy an item that the user never opened. */
static gboolean
is_another_item (KgConflict conflict)
{
  return conflict.is_shifted && !kg_bytes_equal (conflict.expected, conflict.found);
}

static const char *
explain (KgConflict conflict)
{
  if (is_another_item (conflict))
    return _ ("The list has shifted, and your item is no longer at this index. Nothing has been "
              "written. Copy your version if you need it, then find the item again.");
  if (conflict.is_shifted)
    return _ ("The list has changed around this index, so the item there may be another that reads "
              "the same. Nothing has been written.");
  if (conflict.expected == NULL)
    return _ ("The server already has one with this name. Nothing has been written.");
  return _ ("Someone changed it after you read it. Nothing has been written.");
}

void
kg_conflict_dialog_present (GtkWidget *parent,
                            KgConflict conflict,
                            KgAnswerFunc callback,
                            gpointer user_data)
{
  static const char *const buttons[] = { [KG_ANSWER_CANCEL] = "cancel",
                                         [KG_ANSWER_ACCEPT] = "overwrite",
                                         [KG_ANSWER_ALTERNATIVE] = "keep" };
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (KG_RESOURCE_PATH "/editors/kg-conflict-dialog.ui");
  GObject *window = gtk_builder_get_object (builder, "window");
  Pending *pending = g_new (Pending, 1);

  *pending = (Pending){ KG_ANSWER_CANCEL, callback, user_data };
  g_object_set_data_full (window, "pending", pending, g_free);
  g_signal_connect (window, "unrealize", G_CALLBACK (unrealize_cb), pending);
  for (guint i = 0; i < G_N_ELEMENTS (buttons); i++)
    g_signal_connect (gtk_builder_get_object (builder, buttons[i]), "clicked",
                      G_CALLBACK (clicked_cb), GINT_TO_POINTER (i));

  show_version (builder, "theirs", conflict.found);
  show_version (builder, "mine", conflict.wanted);
  gtk_label_set_text (GTK_LABEL (gtk_builder_get_object (builder, "explanation")),
                      explain (conflict));
  gtk_widget_set_visible (GTK_WIDGET (gtk_builder_get_object (builder, "overwrite")),
                          !is_another_item (conflict));

  gtk_window_set_transient_for (GTK_WINDOW (window), GTK_WINDOW (gtk_widget_get_root (parent)));
  gtk_window_present (GTK_WINDOW (window));
}
