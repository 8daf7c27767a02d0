/* The text view scrolls within its buffer, which follows it through the draft. While the buffer
 * holds only a part, a second scroll bar, which counts bytes, stands in for the view's own. */

#include "editors/value/kg-text-pane.h"

#include "editors/value/kg-page-buffer.h"
#include "editors/value/kg-page-view.h"
#include "kg-timestamp.h"

#include <glib/gi18n.h>

/* After the text view has measured the lines in sight, and before they are drawn. */
#define FOLLOW_PRIORITY (G_PRIORITY_HIGH_IDLE + 15)
/* After it has measured all its lines. */
#define END_JUMP_PRIORITY (GTK_TEXT_VIEW_PRIORITY_VALIDATE + 5)
#define CENTRE 0.4

struct _KgTextPane
{
  KgValuePane parent_instance;
  GtkTextView *text;
  GtkScrolledWindow *scroller;
  GtkWidget *scrollbar;
  GtkWidget *placeholder;
  GtkAdjustment *bytes;
  KgPageBuffer *buffer;
  GtkTextMark *target; /* where a jump that is under way ends */
  double alignment;
  gsize top; /* the offset of the first character in sight */

  gboolean is_dragged; /* the scroll bar has moved, and the text is yet to */
  gboolean is_following;
  guint follow_source;
  guint jump_source;
};

G_DEFINE_FINAL_TYPE (KgTextPane, kg_text_pane, KG_TYPE_VALUE_PANE)

static gsize
get_size (KgTextPane *self)
{
  return kg_draft_get_size (kg_decoded_value_get_draft (kg_value_pane_get_value (self)));
}

/* Scrolling */

static void queue_follow (KgTextPane *self);

/* Lines have no height until GTK has measured them. Its own scrolling to a mark would glide towards
 * a place that is still moving, so a jump waits for the measuring and then goes straight there. */
static gboolean
end_jump_cb (gpointer data)
{
  KgTextPane *self = data;
  GtkAdjustment *pixels = gtk_scrolled_window_get_vadjustment (self->scroller);
  double page = gtk_adjustment_get_page_size (pixels);
  double top = gtk_adjustment_get_value (pixels);
  GdkRectangle place;
  GtkTextIter iter;

  self->jump_source = 0;
  gtk_text_buffer_get_iter_at_mark (GTK_TEXT_BUFFER (self->buffer), &iter, self->target);
  gtk_text_view_get_iter_location (self->text, &iter, &place);
  /* Otherwise the end of the line above would show in the margin. */
  if (self->alignment == 0 && place.y > 0)
    place.y += gtk_text_view_get_top_margin (self->text);
  if (self->alignment != CENTRE || place.y < top || place.y + 2 * place.height > top + page)
    gtk_adjustment_set_value (pixels, place.y - self->alignment * (page - 3 * place.height));
  queue_follow (self);
  return G_SOURCE_REMOVE;
}

static void
jump (KgTextPane *self, gsize offset, double alignment)
{
  GtkTextIter iter;

  kg_page_buffer_load (self->buffer, offset, &iter);
  gtk_text_buffer_move_mark (GTK_TEXT_BUFFER (self->buffer), self->target, &iter);
  self->alignment = alignment;
  self->top = offset;
  if (self->jump_source == 0)
    self->jump_source = g_idle_add_full (END_JUMP_PRIORITY, end_jump_cb, self, NULL);
  queue_follow (self);
}

static void
update_scrollbar (KgTextPane *self, gsize first, gsize last)
{
  gboolean is_whole = kg_page_buffer_is_whole (self->buffer);
  double page = MAX (last - first, 1);

  gtk_scrolled_window_set_policy (self->scroller, GTK_POLICY_AUTOMATIC,
                                  is_whole ? GTK_POLICY_AUTOMATIC : GTK_POLICY_EXTERNAL);
  gtk_widget_set_visible (self->scrollbar, !is_whole);
  self->is_following = TRUE;
  gtk_adjustment_configure (self->bytes, first, 0, MAX (get_size (self), page), page / 10, page,
                            page);
  self->is_following = FALSE;
}

static gboolean
follow_cb (gpointer data)
{
  KgTextPane *self = data;
  GtkTextIter first, last;
  GdkRectangle area;
  gsize offsets[2];

  self->follow_source = 0;
  gtk_text_view_get_visible_rect (self->text, &area);
  if (area.height <= 0)
    return G_SOURCE_REMOVE;
  if (self->is_dragged)
    {
      double offset = gtk_adjustment_get_value (self->bytes);
      gboolean at_end = offset + gtk_adjustment_get_page_size (self->bytes) >= get_size (self);

      self->is_dragged = FALSE;
      jump (self, at_end ? get_size (self) : offset, at_end ? 1 : 0);
      return G_SOURCE_REMOVE;
    }
  gtk_text_view_get_iter_at_location (self->text, &first, 0, area.y);
  gtk_text_view_get_iter_at_location (self->text, &last, area.width, area.y + area.height);
  if (self->jump_source != 0)
    {
      kg_page_buffer_paint (self->buffer, gtk_text_iter_get_offset (&first),
                            gtk_text_iter_get_offset (&first));
      return G_SOURCE_REMOVE;
    }
  offsets[0] = kg_page_buffer_get_offset (self->buffer, &first);
  offsets[1] = kg_page_buffer_get_offset (self->buffer, &last);
  kg_page_buffer_follow (self->buffer, gtk_text_iter_get_offset (&first),
                         gtk_text_iter_get_offset (&last));
  self->top = offsets[0];
  update_scrollbar (self, offsets[0], offsets[1]);
  return G_SOURCE_REMOVE;
}

static void
queue_follow (KgTextPane *self)
{
  if (self->follow_source == 0 && self->buffer != NULL)
    self->follow_source = g_idle_add_full (FOLLOW_PRIORITY, follow_cb, self, NULL);
}

static void
dragged_cb (KgTextPane *self)
{
  if (self->is_following)
    return;
  self->is_dragged = TRUE;
  queue_follow (self);
}

static void
loaded_cb (KgTextPane *self, guint64 offset)
{
  jump (self, offset, CENTRE);
}

/* Keys that would otherwise act on the buffer alone */

static void
return_to_cursor (KgTextPane *self)
{
  GtkTextIter iter;

  kg_page_buffer_load (self->buffer, kg_page_buffer_get_cursor (self->buffer), &iter);
}

static void
move_cursor_cb (KgTextPane *self, GtkMovementStep step, int count, gboolean extends)
{
  gsize edge = count < 0 ? 0 : get_size (self);
  gsize anchor = kg_page_buffer_get_anchor (self->buffer);

  if (step == GTK_MOVEMENT_BUFFER_ENDS)
    {
      kg_page_buffer_select (self->buffer, extends ? anchor : edge, edge);
      jump (self, edge, count > 0);
      g_signal_stop_emission_by_name (self->text, "move-cursor");
    }
  else
    return_to_cursor (self);
}

static void
select_all_cb (KgTextPane *self, gboolean selects)
{
  if (selects && !kg_page_buffer_is_whole (self->buffer))
    kg_page_buffer_select (self->buffer, get_size (self), 0);
}

/* The pane */

static char *
dup_date (KgDraft *draft)
{
  g_autoptr (GDateTime) time =
      kg_timestamp_parse (kg_draft_get_data (draft), kg_draft_get_size (draft), FALSE);

  return time != NULL ? kg_timestamp_format (time) : g_strdup (_ ("Not a timestamp"));
}

static void
show_draft (KgTextPane *self, KgDraft *draft, KgViewKind view)
{
  gboolean keeps_place = self->buffer != NULL && kg_page_buffer_get_view (self->buffer) == view
                         && kg_decoded_value_get_keeps_place (kg_value_pane_get_value (self));
  gsize cursor = keeps_place ? kg_page_buffer_get_cursor (self->buffer) : 0;
  gsize top = keeps_place ? self->top : 0;
  GtkTextIter start;

  if (self->buffer != NULL)
    g_signal_handlers_disconnect_by_data (self->buffer, self);
  g_clear_object (&self->buffer);
  self->buffer = kg_page_buffer_new (draft, view);
  gtk_text_buffer_get_start_iter (GTK_TEXT_BUFFER (self->buffer), &start);
  self->target = gtk_text_buffer_create_mark (GTK_TEXT_BUFFER (self->buffer), NULL, &start, TRUE);
  g_signal_connect_object (self->buffer, "loaded", G_CALLBACK (loaded_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->buffer, "changed", G_CALLBACK (queue_follow), self,
                           G_CONNECT_SWAPPED);
  gtk_text_view_set_buffer (self->text, GTK_TEXT_BUFFER (self->buffer));
  self->is_dragged = FALSE;
  /* In the new bytes the offset may lie inside a character, which an iterator never does. */
  kg_page_buffer_load (self->buffer, MIN (cursor, kg_draft_get_size (draft)), &start);
  gtk_text_buffer_place_cursor (GTK_TEXT_BUFFER (self->buffer), &start);
  jump (self, MIN (top, kg_draft_get_size (draft)), 0);
}

static void
kg_text_pane_update (KgValuePane *pane)
{
  KgTextPane *self = KG_TEXT_PANE (pane);
  KgDecodedValue *value = kg_value_pane_get_value (pane);
  KgDraft *draft = kg_decoded_value_get_draft (value);
  KgViewKind view = kg_value_pane_get_view (pane);
  g_autofree char *date = view == KG_VIEW_TIMESTAMP ? dup_date (draft) : NULL;

  gtk_text_view_set_editable (self->text, kg_decoded_value_is_writable (value));
  kg_value_pane_set_status (pane, date);
  gtk_widget_set_visible (self->placeholder, kg_draft_get_size (draft) == 0);
  if (self->buffer == NULL || kg_page_buffer_get_draft (self->buffer) != draft
      || kg_page_buffer_get_view (self->buffer) != view)
    show_draft (self, draft, view);
  kg_page_view_update_actions (KG_PAGE_VIEW (self->text));
}

static void
kg_text_pane_reveal (KgValuePane *pane, const KgMatch *match)
{
  KgTextPane *self = KG_TEXT_PANE (pane);

  jump (self, match->start, CENTRE);
  kg_page_buffer_select (self->buffer, match->start, match->start + match->length);
}

static void
kg_text_pane_dispose (GObject *object)
{
  KgTextPane *self = KG_TEXT_PANE (object);

  g_clear_handle_id (&self->follow_source, g_source_remove);
  g_clear_handle_id (&self->jump_source, g_source_remove);
  g_clear_object (&self->buffer);
  G_OBJECT_CLASS (kg_text_pane_parent_class)->dispose (object);
}

static void
kg_text_pane_class_init (KgTextPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_text_pane_dispose;
  KG_VALUE_PANE_CLASS (klass)->update = kg_text_pane_update;
  KG_VALUE_PANE_CLASS (klass)->reveal = kg_text_pane_reveal;
}

static void
kg_text_pane_init (KgTextPane *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkOverlay *overlay;

  self->text = g_object_new (KG_TYPE_PAGE_VIEW, "monospace", TRUE, "wrap-mode", GTK_WRAP_WORD_CHAR,
                             "accepts-tab", FALSE, "left-margin", 12, "right-margin", 12,
                             "top-margin", 8, "bottom-margin", 8, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->text), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Value"), -1);
  self->scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->text, NULL);
  self->placeholder = g_object_new (GTK_TYPE_LABEL, "label", _ ("Empty"), "can-target", FALSE,
                                    "halign", GTK_ALIGN_START, "valign", GTK_ALIGN_START,
                                    "margin-start", 14, "margin-top", 8, NULL);
  gtk_widget_add_css_class (self->placeholder, "dim-label");
  overlay = g_object_new (GTK_TYPE_OVERLAY, "child", self->scroller, "hexpand", TRUE, NULL);
  gtk_overlay_add_overlay (overlay, self->placeholder);
  self->scrollbar = g_object_new (GTK_TYPE_SCROLLBAR, "orientation", GTK_ORIENTATION_VERTICAL,
                                  "visible", FALSE, NULL);
  self->bytes = gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (self->scrollbar));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (overlay));
  gtk_box_append (GTK_BOX (box), self->scrollbar);
  kg_value_pane_set_content (self, box, GTK_WIDGET (self->text));

  g_signal_connect_swapped (self->bytes, "value-changed", G_CALLBACK (dragged_cb), self);
  g_object_connect (gtk_scrolled_window_get_vadjustment (self->scroller), "swapped-signal::changed",
                    queue_follow, self, "swapped-signal::value-changed", queue_follow, self, NULL);
  g_object_connect (self->text, "swapped-signal::move-cursor", move_cursor_cb, self,
                    "swapped-signal::backspace", return_to_cursor, self,
                    "swapped-signal::delete-from-cursor", return_to_cursor, self,
                    "swapped-signal-after::select-all", select_all_cb, self, NULL);
}
