#include "console/kg-console-output.h"

#include <glib/gi18n.h>

#define MAX_LINES 5000
#define MAX_CHARACTERS 600000

struct _KgConsoleOutput
{
  AdwBin parent_instance;

  GtkTextView *view;
  GtkTextBuffer *buffer;
  GtkTextMark *end;
  GtkTextTag *tags[KG_OUTPUT_NOTE + 1];
  gboolean following;
  double last_position;
};

G_DEFINE_FINAL_TYPE (KgConsoleOutput, kg_console_output, ADW_TYPE_BIN)

static void
drop_oldest (KgConsoleOutput *self)
{
  int extra_lines = gtk_text_buffer_get_line_count (self->buffer) - MAX_LINES;
  int extra_characters = gtk_text_buffer_get_char_count (self->buffer) - MAX_CHARACTERS;
  GtkTextIter start, end;

  if (extra_lines <= 0 && extra_characters <= 0)
    return;
  gtk_text_buffer_get_start_iter (self->buffer, &start);
  gtk_text_buffer_get_iter_at_offset (self->buffer, &end, MAX (extra_characters, 0));
  gtk_text_iter_set_line (&end, MAX (extra_lines, gtk_text_iter_get_line (&end) + 1));
  gtk_text_buffer_delete (self->buffer, &start, &end);
}

void
kg_console_output_add (KgConsoleOutput *self, KgOutputStyle style, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (self->buffer, &end);
  if (!gtk_text_iter_is_start (&end))
    gtk_text_buffer_insert (self->buffer, &end, "\n", 1);
  gtk_text_buffer_insert_with_tags (self->buffer, &end, valid, -1, self->tags[style], NULL);
  drop_oldest (self);
  if (self->following)
    kg_console_output_follow (self);
}

void
kg_console_output_add_error (KgConsoleOutput *self, const GError *error)
{
  g_autofree char *text = g_strconcat ("(error) ", error->message, NULL);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    kg_console_output_add (self, KG_OUTPUT_NOTE, _ ("Stopped"));
  else
    kg_console_output_add (self, KG_OUTPUT_ERROR, text);
}

void
kg_console_output_add_reply (KgConsoleOutput *self, const KgReply *reply, const KgRequest *request)
{
  g_autofree char *text = kg_reply_to_text (reply, request);

  kg_console_output_add (
      self, kg_reply_get_kind (reply) == KG_REPLY_ERROR ? KG_OUTPUT_ERROR : KG_OUTPUT_REPLY, text);
}

void
kg_console_output_follow (KgConsoleOutput *self)
{
  self->following = TRUE;
  gtk_text_view_scroll_to_mark (self->view, self->end, 0, TRUE, 0, 1);
}

void
kg_console_output_clear (KgConsoleOutput *self)
{
  gtk_text_buffer_set_text (self->buffer, "", 0);
}

static void
scrolled_cb (KgConsoleOutput *self, GtkAdjustment *adjustment)
{
  double position = gtk_adjustment_get_value (adjustment);
  double below =
      gtk_adjustment_get_upper (adjustment) - gtk_adjustment_get_page_size (adjustment) - position;

  if (below < 24)
    self->following = TRUE;
  else if (position < self->last_position)
    self->following = FALSE;
  self->last_position = position;
}

/* The input below takes more or less room as its hints change. */
static void
resized_cb (KgConsoleOutput *self)
{
  if (self->following)
    kg_console_output_follow (self);
}

/* Text tags cannot name the style sheet's colours. */
static void
update_colors (KgConsoleOutput *self)
{
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  g_object_set (self->tags[KG_OUTPUT_COMMAND], "foreground", dark ? "#78aeed" : "#1a5fb4", NULL);
  g_object_set (self->tags[KG_OUTPUT_ERROR], "foreground", dark ? "#ff7b63" : "#c01c28", NULL);
  g_object_set (self->tags[KG_OUTPUT_NOTE], "foreground", dark ? "#9a9996" : "#6f6e74", NULL);
}

static void
kg_console_output_class_init (KgConsoleOutputClass *klass)
{
}

static void
kg_console_output_init (KgConsoleOutput *self)
{
  GtkScrolledWindow *scroller;
  GtkTextIter end;

  self->view = g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE,
                             "monospace", TRUE, "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin", 12,
                             "right-margin", 12, "top-margin", 9, "bottom-margin", 9, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Output"), -1);
  self->buffer = gtk_text_view_get_buffer (self->view);
  gtk_text_buffer_set_enable_undo (self->buffer, FALSE);
  gtk_text_buffer_get_end_iter (self->buffer, &end);
  self->end = gtk_text_buffer_create_mark (self->buffer, NULL, &end, FALSE);
  for (gsize i = 0; i < G_N_ELEMENTS (self->tags); i++)
    self->tags[i] = gtk_text_buffer_create_tag (self->buffer, NULL, "insert-hyphens", FALSE, NULL);
  g_object_set (self->tags[KG_OUTPUT_COMMAND], "weight", PANGO_WEIGHT_BOLD, "pixels-above-lines", 6,
                NULL);
  self->following = TRUE;

  scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (scroller));
  g_signal_connect_object (gtk_scrolled_window_get_vadjustment (scroller), "value-changed",
                           G_CALLBACK (scrolled_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_scrolled_window_get_vadjustment (scroller), "notify::page-size",
                           G_CALLBACK (resized_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (update_colors), self, G_CONNECT_SWAPPED);
  update_colors (self);
}
