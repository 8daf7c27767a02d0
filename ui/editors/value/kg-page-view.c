#include "editors/value/kg-page-view.h"

#include "editors/value/kg-page-buffer.h"
#include "editors/value/kg-value-clipboard.h"

struct _KgPageView
{
  GtkTextView parent_instance;
};

G_DEFINE_FINAL_TYPE (KgPageView, kg_page_view, GTK_TYPE_TEXT_VIEW)

static KgPageBuffer *
get_buffer (gpointer self)
{
  return KG_PAGE_BUFFER (gtk_text_view_get_buffer (self));
}

/* The clipboard */

static void
kg_page_view_copy_clipboard (GtkTextView *self)
{
  g_autofree char *text = kg_page_buffer_dup_selection (get_buffer (self));
  g_autoptr (GBytes) bytes = kg_page_buffer_dup_selected_bytes (get_buffer (self));

  if (text != NULL)
    kg_value_clipboard_set (GTK_WIDGET (self), text, bytes,
                            kg_page_buffer_get_view (get_buffer (self)));
}

static void
kg_page_view_cut_clipboard (GtkTextView *self)
{
  KgPageBuffer *buffer = get_buffer (self);
  GtkTextIter iter;

  kg_page_view_copy_clipboard (self);
  kg_page_buffer_load (buffer, kg_page_buffer_get_cursor (buffer), &iter);
  gtk_text_buffer_delete_selection (GTK_TEXT_BUFFER (buffer), TRUE,
                                    gtk_text_view_get_editable (self));
}

static void
pasted_cb (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkTextView) self = data;
  g_autofree char *text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);

  if (text == NULL || gtk_widget_get_root (data) == NULL || !gtk_text_view_get_editable (self))
    return;
  kg_page_buffer_replace_selection (get_buffer (self), text);
  gtk_text_view_scroll_mark_onscreen (self,
                                      gtk_text_buffer_get_insert (gtk_text_view_get_buffer (self)));
}

/* GTK would first put the text into a buffer of its own, however large it is. */
static void
kg_page_view_paste_clipboard (GtkTextView *self)
{
  g_autoptr (GBytes) bytes =
      kg_value_clipboard_dup_bytes (GTK_WIDGET (self), kg_page_buffer_get_view (get_buffer (self)));

  if (bytes == NULL)
    gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (self)), NULL, pasted_cb,
                                   g_object_ref (self));
  else if (gtk_text_view_get_editable (self))
    kg_page_buffer_replace_selection_with_bytes (get_buffer (self), bytes);
}

/* A middle click pastes a selection of this program's as GTK holds it, which is not as stored. */
static void
middle_pressed_cb (GtkWidget *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  GdkContentProvider *content = gdk_clipboard_get_content (gtk_widget_get_primary_clipboard (self));
  g_auto (GValue) source = G_VALUE_INIT;

  g_value_init (&source, GTK_TYPE_TEXT_BUFFER);
  if (content != NULL && gdk_content_provider_get_value (content, &source, NULL)
      && KG_IS_PAGE_BUFFER (g_value_get_object (&source))
      && !kg_page_buffer_selection_is_verbatim (g_value_get_object (&source)))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
      gtk_widget_error_bell (self);
    }
}

/* A dragged selection has the same fault, and a slip of the mouse is enough to move it. */
static void
refuse_drops (GtkWidget *self)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (self);

  for (guint i = g_list_model_get_n_items (controllers); i > 0; i--)
    {
      g_autoptr (GtkEventController) controller = g_list_model_get_item (controllers, i - 1);

      if (GTK_IS_DROP_TARGET (controller))
        gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_NONE);
    }
}

/* History */

static void
history_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  KgDraft *draft = kg_page_buffer_get_draft (get_buffer (widget));

  (g_str_equal (name, "text.undo") ? kg_draft_undo : kg_draft_redo) (draft);
  /* A menu item that has just gone grey would take the focus with it. */
  gtk_widget_grab_focus (widget);
}

void
kg_page_view_update_actions (KgPageView *self)
{
  KgDraft *draft = kg_page_buffer_get_draft (get_buffer (self));
  gboolean editable = gtk_text_view_get_editable (GTK_TEXT_VIEW (self));

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "text.undo",
                                 editable && kg_draft_can_undo (draft));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "text.redo",
                                 editable && kg_draft_can_redo (draft));
}

/* GTK disables both actions as it opens the context menu, which then takes the focus. */
static void
focus_moved_cb (KgPageView *self)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    kg_page_view_update_actions (self);
}

static void
kg_page_view_class_init (KgPageViewClass *klass)
{
  GtkTextViewClass *view_class = GTK_TEXT_VIEW_CLASS (klass);

  view_class->copy_clipboard = kg_page_view_copy_clipboard;
  view_class->cut_clipboard = kg_page_view_cut_clipboard;
  view_class->paste_clipboard = kg_page_view_paste_clipboard;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "text.undo", NULL, history_action);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "text.redo", NULL, history_action);
}

static void
kg_page_view_init (KgPageView *self)
{
  GtkEventController *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_MIDDLE,
                                            "propagation-phase", GTK_PHASE_CAPTURE, NULL);

  g_signal_connect_swapped (click, "pressed", G_CALLBACK (middle_pressed_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), click);
  refuse_drops (GTK_WIDGET (self));
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (focus_moved_cb), NULL);

  /* A text view measures new text while it is allocated, and then asks for a resize. An ancestor
   * that GTK is only passing through keeps that request, and is not drawn. A stack that changes its
   * page asks for no resize, so ask beforehand: then every ancestor is allocated, and clears it. */
  g_signal_connect (self, "map", G_CALLBACK (gtk_widget_queue_resize), NULL);
  g_signal_connect (self, "notify::buffer", G_CALLBACK (gtk_widget_queue_resize), NULL);
}
