#include "editors/value/kg-page-buffer.h"

#include "editors/value/kg-value-pane.h"

/* Up to this size a draft is held whole, and scrolls like any text. */
#define MAX_WHOLE_BYTES (24 << 10)
#define MARGIN_CHARS 6000
#define MAX_MARGIN_CHARS 24000
#define PAINTED_MARGIN_CHARS 2000
#define IN_SIGHT G_MAXSIZE
#define NOWHERE G_MAXSIZE

enum
{
  CURSOR,
  ANCHOR,
};

struct _KgPageBuffer
{
  GtkTextBuffer parent_instance;
  KgDraft *draft;
  KgViewKind view;
  KgTextPage *page;
  GtkTextTag *tags[KG_N_INKS];
  GtkTextTag *verbatim; /* on all text: a hyphen at a wrap, or a ligature, would pass for data */
  gsize outside[2];     /* the offsets of cursor and anchor, or IN_SIGHT where their marks tell */
  gsize change_end;     /* where typing would continue the last change, or NOWHERE */
  gboolean was_deletion;
  gboolean is_dropping; /* text leaves the buffer, but not the draft */
  gboolean is_splicing;
};

G_DEFINE_FINAL_TYPE (KgPageBuffer, kg_page_buffer, GTK_TYPE_TEXT_BUFFER)

static guint loaded_signal;

static GtkTextIter
find_index (KgPageBuffer *self, guint index)
{
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_offset (GTK_TEXT_BUFFER (self), &iter, index);
  return iter;
}

static gsize
get_start (KgPageBuffer *self)
{
  return kg_text_page_get_offset (self->page, 0);
}

static gsize
get_end (KgPageBuffer *self)
{
  return kg_text_page_get_offset (self->page, kg_text_page_get_length (self->page));
}

gsize
kg_page_buffer_get_offset (KgPageBuffer *self, const GtkTextIter *iter)
{
  return kg_text_page_get_offset (self->page, gtk_text_iter_get_offset (iter));
}

gboolean
kg_page_buffer_is_whole (KgPageBuffer *self)
{
  return get_start (self) == 0 && get_end (self) == kg_draft_get_size (self->draft);
}

KgDraft *
kg_page_buffer_get_draft (KgPageBuffer *self)
{
  return self->draft;
}

KgViewKind
kg_page_buffer_get_view (KgPageBuffer *self)
{
  return self->view;
}

/* The selection */

static GtkTextMark *
get_mark (KgPageBuffer *self, int end)
{
  return (end == CURSOR ? gtk_text_buffer_get_insert
                        : gtk_text_buffer_get_selection_bound) (GTK_TEXT_BUFFER (self));
}

static GtkTextIter
find_end (KgPageBuffer *self, int end)
{
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_mark (GTK_TEXT_BUFFER (self), &iter, get_mark (self, end));
  return iter;
}

static gsize
get_end_offset (KgPageBuffer *self, int end)
{
  GtkTextIter iter = find_end (self, end);

  return self->outside[end] != IN_SIGHT ? self->outside[end]
                                        : kg_page_buffer_get_offset (self, &iter);
}

gsize
kg_page_buffer_get_cursor (KgPageBuffer *self)
{
  return get_end_offset (self, CURSOR);
}

gsize
kg_page_buffer_get_anchor (KgPageBuffer *self)
{
  return get_end_offset (self, ANCHOR);
}

/* Moves the ends for which @offsets holds an offset. Layout next to a selection stays out of it. */
static void
place_ends (KgPageBuffer *self, const gsize *offsets)
{
  GtkTextIter iters[2] = { find_end (self, CURSOR), find_end (self, ANCHOR) };
  gsize start = get_start (self);
  gsize end = get_end (self);

  for (int i = CURSOR; i <= ANCHOR; i++)
    if (offsets[i] != IN_SIGHT)
      iters[i] = find_index (
          self, kg_text_page_get_index (self->page, offsets[i], offsets[i] >= offsets[1 - i]));
  gtk_text_buffer_select_range (GTK_TEXT_BUFFER (self), &iters[CURSOR], &iters[ANCHOR]);
  for (int i = CURSOR; i <= ANCHOR; i++)
    self->outside[i] = offsets[i] < start || offsets[i] > end ? offsets[i] : IN_SIGHT;
}

void
kg_page_buffer_select (KgPageBuffer *self, gsize anchor, gsize cursor)
{
  place_ends (self, (gsize[]){ cursor, anchor });
}

static void
kg_page_buffer_mark_set (GtkTextBuffer *buffer, const GtkTextIter *iter, GtkTextMark *mark)
{
  KgPageBuffer *self = KG_PAGE_BUFFER (buffer);

  for (int i = CURSOR; i <= ANCHOR; i++)
    if (mark == get_mark (self, i))
      self->outside[i] = IN_SIGHT;
  GTK_TEXT_BUFFER_CLASS (kg_page_buffer_parent_class)->mark_set (buffer, iter, mark);
}

static gboolean
reaches_outside (KgPageBuffer *self)
{
  return self->outside[CURSOR] != IN_SIGHT || self->outside[ANCHOR] != IN_SIGHT;
}

char *
kg_page_buffer_dup_selection (KgPageBuffer *self)
{
  gsize cursor = kg_page_buffer_get_cursor (self);
  gsize anchor = kg_page_buffer_get_anchor (self);
  g_autofree char *text = NULL;
  GtkTextIter start, end;

  if (reaches_outside (self) && cursor != anchor)
    return g_utf8_make_valid ((const char *) kg_draft_get_data (self->draft) + MIN (cursor, anchor),
                              MAX (cursor, anchor) - MIN (cursor, anchor));
  if (!gtk_text_buffer_get_selection_bounds (GTK_TEXT_BUFFER (self), &start, &end))
    return NULL;
  text = gtk_text_iter_get_slice (&start, &end);
  return kg_text_page_copy (self->page, gtk_text_iter_get_offset (&start), text);
}

GBytes *
kg_page_buffer_dup_selected_bytes (KgPageBuffer *self)
{
  gsize cursor = kg_page_buffer_get_cursor (self);
  gsize anchor = kg_page_buffer_get_anchor (self);

  return g_bytes_new (kg_draft_get_data (self->draft) + MIN (cursor, anchor),
                      MAX (cursor, anchor) - MIN (cursor, anchor));
}

gboolean
kg_page_buffer_selection_is_verbatim (KgPageBuffer *self)
{
  g_autoptr (GBytes) stored = kg_page_buffer_dup_selected_bytes (self);
  GtkTextIter cursor = find_end (self, CURSOR);
  GtkTextIter anchor = find_end (self, ANCHOR);
  char *text = gtk_text_iter_get_slice (&cursor, &anchor);
  g_autoptr (GBytes) shown = g_bytes_new_take (text, strlen (text));

  return g_bytes_equal (stored, shown);
}

/* Loading */

/* New text would take on the colour around it. Takes @text. */
static void
put_text (KgPageBuffer *self, GtkTextIter *iter, char *text)
{
  guint index = gtk_text_iter_get_offset (iter);
  GtkTextIter start;

  GTK_TEXT_BUFFER_CLASS (kg_page_buffer_parent_class)
      ->insert_text (GTK_TEXT_BUFFER (self), iter, text, strlen (text));
  start = find_index (self, index);
  gtk_text_buffer_remove_all_tags (GTK_TEXT_BUFFER (self), &start, iter);
  gtk_text_buffer_apply_tag (GTK_TEXT_BUFFER (self), self->verbatim, &start, iter);
  g_free (text);
}

static void
drop_text (KgPageBuffer *self, guint from, guint to)
{
  GtkTextIter start = find_index (self, from);
  GtkTextIter end = find_index (self, to);

  self->is_dropping = TRUE;
  gtk_text_buffer_delete (GTK_TEXT_BUFFER (self), &start, &end);
  self->is_dropping = FALSE;
}

/* Takes in text until @wanted more characters are there, and returns how many it took in. */
static guint
grow (KgPageBuffer *self, gboolean at_end, gint64 wanted)
{
  guint length = kg_text_page_get_length (self->page);
  char *text;

  while (kg_text_page_get_length (self->page) < length + wanted
         && (text = (at_end ? kg_text_page_append : kg_text_page_prepend) (self->page)) != NULL)
    {
      GtkTextIter iter = find_index (self, at_end ? G_MAXINT : 0);

      put_text (self, &iter, text);
    }
  return kg_text_page_get_length (self->page) - length;
}

void
kg_page_buffer_paint (KgPageBuffer *self, guint first, guint last)
{
  KgCell *cells = kg_text_page_get_cells (self->page);
  guint from = first - MIN (first, PAINTED_MARGIN_CHARS);
  guint to = MIN (last + PAINTED_MARGIN_CHARS, kg_text_page_get_length (self->page));

  kg_text_page_ink (self->page, from, to);
  for (guint next; from < to; from = next)
    {
      KgCell cell = cells[from];
      GtkTextIter start, end;

      for (next = from;
           next < to && cells[next].ink == cell.ink && cells[next].painted == cell.painted; next++)
        cells[next].painted = cell.ink;
      if (cell.ink == cell.painted)
        continue;
      start = find_index (self, from);
      end = find_index (self, next);
      if (cell.painted != KG_INK_PLAIN)
        gtk_text_buffer_remove_tag (GTK_TEXT_BUFFER (self), self->tags[cell.painted], &start, &end);
      if (cell.ink != KG_INK_PLAIN)
        gtk_text_buffer_apply_tag (GTK_TEXT_BUFFER (self), self->tags[cell.ink], &start, &end);
    }
}

static void
reload (KgPageBuffer *self, gsize offset, gsize anchor, gsize cursor)
{
  gint64 margin = kg_draft_get_size (self->draft) <= MAX_WHOLE_BYTES ? G_MAXINT : MARGIN_CHARS;
  guint index;

  drop_text (self, 0, G_MAXINT);
  kg_text_page_move (self->page, margin == G_MAXINT ? 0 : offset);
  grow (self, TRUE, margin);
  grow (self, FALSE, margin);
  kg_page_buffer_select (self, anchor, cursor);
  index = kg_text_page_get_index (self->page, offset, FALSE);
  kg_page_buffer_paint (self, index, index);
  g_signal_emit (self, loaded_signal, 0, (guint64) offset);
}

void
kg_page_buffer_load (KgPageBuffer *self, gsize offset, GtkTextIter *iter)
{
  if (offset < get_start (self) || offset > get_end (self))
    reload (self, offset, kg_page_buffer_get_anchor (self), kg_page_buffer_get_cursor (self));
  *iter = find_index (self, kg_text_page_get_index (self->page, offset, FALSE));
}

static void
slide (KgPageBuffer *self, guint *first, guint *last)
{
  gint64 after = (gint64) kg_text_page_get_length (self->page) - *last;
  gsize offsets[2] = { kg_page_buffer_get_cursor (self), kg_page_buffer_get_anchor (self) };
  gsize start = get_start (self);
  gsize end = get_end (self);
  gint64 shift;

  if (after > MAX_MARGIN_CHARS)
    drop_text (self, kg_text_page_drop_after (self->page, *last + 2 * MARGIN_CHARS), G_MAXINT);
  grow (self, TRUE, MARGIN_CHARS - after);
  shift = grow (self, FALSE, MARGIN_CHARS - (gint64) *first);
  if (*first > MAX_MARGIN_CHARS)
    {
      shift = -(gint64) kg_text_page_drop_before (self->page, *first - 2 * MARGIN_CHARS);
      drop_text (self, 0, -shift);
    }
  *first += shift;
  *last += shift;
  if (start == get_start (self) && end == get_end (self))
    return;

  /* An end that was in sight and still is keeps its very place, perhaps inside an indentation. */
  start = MAX (start, get_start (self));
  end = MIN (end, get_end (self));
  for (int i = CURSOR; i <= ANCHOR; i++)
    if (offsets[i] > start && offsets[i] < end)
      offsets[i] = IN_SIGHT;
  place_ends (self, offsets);
}

void
kg_page_buffer_follow (KgPageBuffer *self, guint first, guint last)
{
  if (kg_draft_get_size (self->draft) > MAX_WHOLE_BYTES || !kg_page_buffer_is_whole (self))
    slide (self, &first, &last);
  kg_page_buffer_paint (self, first, last);
}

/* Editing */

/* One undo takes back a typed word, together with the text that it replaced. */
static gboolean
note_change (KgPageBuffer *self, gsize offset, const char *text, gsize length)
{
  gboolean joins = length > 0 && offset == self->change_end
                   && (self->was_deletion || (length == 1 && g_ascii_isalnum (text[0])));

  self->change_end = offset + length;
  self->was_deletion = length == 0;
  return joins;
}

/* For a change that reaches outside the buffer, or is too large for it. */
static void
splice_and_reload (KgPageBuffer *self, gsize from, gsize to, const char *text, gsize length)
{
  self->is_splicing = TRUE;
  kg_draft_splice (self->draft, from, to - from, text, length,
                   note_change (self, from, text, length));
  self->is_splicing = FALSE;
  kg_text_page_forget (self->page, from);
  reload (self, from + length, from + length, from + length);
}

static void
kg_page_buffer_insert_text (GtkTextBuffer *buffer, GtkTextIter *iter, const char *text, int length)
{
  KgPageBuffer *self = KG_PAGE_BUFFER (buffer);
  GtkTextIter cursor = find_end (self, CURSOR);
  gsize offset = gtk_text_iter_equal (iter, &cursor) ? kg_page_buffer_get_cursor (self)
                                                     : kg_page_buffer_get_offset (self, iter);
  char *shown;

  if (reaches_outside (self) || length > MAX_WHOLE_BYTES)
    {
      /* GTK deletes a selection first, but sees none in one that lies wholly outside. */
      gsize other = gtk_text_iter_equal (iter, &cursor)
                            && !gtk_text_buffer_get_selection_bounds (buffer, NULL, NULL)
                        ? kg_page_buffer_get_anchor (self)
                        : offset;

      splice_and_reload (self, MIN (offset, other), MAX (offset, other), text, length);
      *iter = find_end (self, CURSOR);
      return;
    }
  self->is_splicing = TRUE;
  shown = kg_text_page_insert (self->page, gtk_text_iter_get_offset (iter), text, length,
                               note_change (self, offset, text, length));
  self->is_splicing = FALSE;
  put_text (self, iter, shown);
}

static void
kg_page_buffer_delete_range (GtkTextBuffer *buffer, GtkTextIter *start, GtkTextIter *end)
{
  KgPageBuffer *self = KG_PAGE_BUFFER (buffer);

  if (!self->is_dropping && reaches_outside (self))
    {
      gsize cursor = kg_page_buffer_get_cursor (self);
      gsize anchor = kg_page_buffer_get_anchor (self);

      splice_and_reload (self, MIN (cursor, anchor), MAX (cursor, anchor), NULL, 0);
      *start = *end = find_end (self, CURSOR);
      return;
    }
  if (!self->is_dropping)
    {
      note_change (self, kg_page_buffer_get_offset (self, start), NULL, 0);
      self->is_splicing = TRUE;
      kg_text_page_delete (self->page, gtk_text_iter_get_offset (start),
                           gtk_text_iter_get_offset (end));
      self->is_splicing = FALSE;
    }
  GTK_TEXT_BUFFER_CLASS (kg_page_buffer_parent_class)->delete_range (buffer, start, end);
}

void
kg_page_buffer_replace_selection (KgPageBuffer *self, const char *text)
{
  gtk_text_buffer_delete_selection (GTK_TEXT_BUFFER (self), FALSE, TRUE);
  gtk_text_buffer_insert_at_cursor (GTK_TEXT_BUFFER (self), text, -1);
}

void
kg_page_buffer_replace_selection_with_bytes (KgPageBuffer *self, GBytes *bytes)
{
  gsize cursor = kg_page_buffer_get_cursor (self);
  gsize anchor = kg_page_buffer_get_anchor (self);

  self->change_end = NOWHERE;
  splice_and_reload (self, MIN (cursor, anchor), MAX (cursor, anchor),
                     g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static void
draft_changed_cb (KgPageBuffer *self)
{
  gsize cursor = kg_draft_get_cursor (self->draft);

  if (self->is_splicing)
    return;
  self->change_end = NOWHERE;
  kg_text_page_forget (self->page, 0);
  reload (self, cursor, cursor, cursor);
}

static void
update_colors (KgPageBuffer *self)
{
  for (KgInk ink = KG_INK_NAME; ink < KG_N_INKS; ink++)
    {
      GdkRGBA color = kg_ink_get_color (ink);

      g_object_set (self->tags[ink], "foreground-rgba", &color, NULL);
    }
}

static void
kg_page_buffer_finalize (GObject *object)
{
  KgPageBuffer *self = KG_PAGE_BUFFER (object);

  kg_text_page_free (self->page);
  g_object_unref (self->draft);
  G_OBJECT_CLASS (kg_page_buffer_parent_class)->finalize (object);
}

static void
kg_page_buffer_class_init (KgPageBufferClass *klass)
{
  GtkTextBufferClass *buffer_class = GTK_TEXT_BUFFER_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_page_buffer_finalize;
  buffer_class->insert_text = kg_page_buffer_insert_text;
  buffer_class->delete_range = kg_page_buffer_delete_range;
  buffer_class->mark_set = kg_page_buffer_mark_set;
  loaded_signal = g_signal_new ("loaded", KG_TYPE_PAGE_BUFFER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_UINT64);
}

static void
kg_page_buffer_init (KgPageBuffer *self)
{
  self->change_end = NOWHERE;
}

KgPageBuffer *
kg_page_buffer_new (KgDraft *draft, KgViewKind view)
{
  KgPageBuffer *self = g_object_new (KG_TYPE_PAGE_BUFFER, "enable-undo", FALSE, NULL);

  self->draft = g_object_ref (draft);
  self->view = view;
  self->page = kg_text_page_new (draft, view);
  for (KgInk ink = KG_INK_NAME; ink < KG_N_INKS; ink++)
    self->tags[ink] = gtk_text_buffer_create_tag (GTK_TEXT_BUFFER (self), NULL, NULL);
  self->verbatim = gtk_text_buffer_create_tag (GTK_TEXT_BUFFER (self), NULL, "insert-hyphens",
                                               FALSE, "font-features", "liga=0,calt=0", NULL);
  update_colors (self);
  kg_ink_watch (G_CALLBACK (update_colors), self);
  g_signal_connect_object (draft, "changed", G_CALLBACK (draft_changed_cb), self,
                           G_CONNECT_SWAPPED);
  reload (self, 0, 0, 0);
  return self;
}
