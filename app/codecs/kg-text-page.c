#include "kg-text-page.h"

#include "kg-escape.h"
#include "kg-json.h"

#include <string.h>

#define CHUNK_BYTES 4096
#define CHECKPOINT_BYTES 16384
#define MAX_LINE_CHARS 2000
#define GOOD_LINE_CHARS 1800 /* from here on, a line is broken at the next space or comma */
#define MAX_INDENT_LEVELS 40
#define MAX_NAME_BYTES 512
#define MAX_ESCAPE_BYTES 12

#define CONTROL_PICTURES 0x2400
#define DELETE_PICTURE 0x2421
#define DOTTED_CIRCLE 0x25cc
#define REPLACEMENT_CHARACTER 0xfffd

/* What the bytes before some offset mean for those after it. */
typedef struct
{
  guint depth;
  guint8 previous; /* the last byte outside strings that was not white space */
  guint8 escape;   /* how much of an escape is still to come */
  gboolean in_string;
} Context;

struct _KgTextPage
{
  KgDraft *draft;
  KgViewKind view;
  gboolean indents;
  gboolean uses_crlf;
  gsize start;
  gsize end;
  guint column; /* at the end */
  GArray *cells;
  GArray *checkpoints; /* the context at each multiple of CHECKPOINT_BYTES, as far as known */
};

typedef struct
{
  GString *text;
  GArray *cells;
  guint column;
} Output;

static inline void
advance (Context *context, KgViewKind view, guint8 c)
{
  if (context->escape > 0)
    context->escape =
        context->escape == 3 && (c != 'x' || view == KG_VIEW_JSON) ? 0 : context->escape - 1;
  else if (context->in_string || view == KG_VIEW_ESCAPED)
    {
      context->escape = c == '\\' ? 3 : 0;
      /* No string spans lines, so a quote that is being typed upsets only its own. */
      context->in_string &= c != '"' && c != '\n';
    }
  else if (c > ' ')
    {
      context->in_string = c == '"';
      context->depth += c == '{' || c == '[';
      context->depth -= (c == '}' || c == ']') && context->depth > 0;
      context->previous = c;
    }
}

static Context
find_context (KgTextPage *self, gsize offset)
{
  const guint8 *data = kg_draft_get_data (self->draft);
  gsize known = MIN (self->checkpoints->len - 1, offset / CHECKPOINT_BYTES);
  Context context = g_array_index (self->checkpoints, Context, known);
  KgViewKind view = self->view;

  for (gsize i = known * CHECKPOINT_BYTES;
       i < offset && (view == KG_VIEW_JSON || view == KG_VIEW_ESCAPED);)
    {
      for (gsize end = MIN (offset, i + CHECKPOINT_BYTES); i < end; i++)
        advance (&context, view, data[i]);
      if (i == (gsize) self->checkpoints->len * CHECKPOINT_BYTES)
        g_array_append_val (self->checkpoints, context);
    }
  return context;
}

/* Layout */

static void
emit (Output *out, gunichar c, guint width, KgCellKind kind)
{
  KgCell cell = { width, kind };

  g_string_append_unichar (out->text, c);
  g_array_append_val (out->cells, cell);
  out->column = c == '\n' ? 0 : out->column + 1;
}

static void
emit_indent (Output *out, guint depth, guint width)
{
  emit (out, '\n', width, KG_CELL_INDENT);
  for (guint i = 0; i < 2 * MIN (depth, MAX_INDENT_LEVELS); i++)
    emit (out, ' ', 0, KG_CELL_INDENT);
}

/* Lays out the gap before the next token, and returns how much white space that stands for. */
static gsize
emit_gap (Output *out, const Context *context, const guint8 *data, gsize length)
{
  gboolean after_opener = context->previous == '{' || context->previous == '[';
  gboolean closes;
  gsize width = 0;

  while (width < length && kg_json_is_space (data[width]))
    if (++width > G_MAXUINT8)
      return 0;
  if (width == length)
    return 0;

  closes = data[width] == '}' || data[width] == ']';
  if (closes ? !after_opener : after_opener || context->previous == ',')
    emit_indent (out, context->depth - (closes && context->depth > 0), width);
  else if (context->previous == ':')
    emit (out, ' ', width, KG_CELL_INDENT);
  else
    return 0;
  return width;
}

static gsize
emit_character (Output *out, const guint8 *data, gsize length)
{
  gsize width = kg_escape_visible_length ((const char *) data, length);
  gunichar c =
      data[0] < 0x80 ? data[0] : g_utf8_get_char_validated ((const char *) data, MIN (length, 4));

  if (c == '\r' && length > 1 && data[1] == '\n')
    emit (out, '\n', width = 2, KG_CELL_TEXT);
  else if (width > 0 || c == '\n' || c == '\t')
    emit (out, c, width = MAX (width, 1), KG_CELL_TEXT);
  else if (c < 0x80)
    emit (out, c < ' ' ? CONTROL_PICTURES + c : DELETE_PICTURE, width = 1, KG_CELL_STAND_IN);
  else if (c <= 0x10ffff)
    emit (out, DOTTED_CIRCLE, width = g_utf8_skip[data[0]], KG_CELL_STAND_IN);
  else
    emit (out, REPLACEMENT_CHARACTER, width = 1, KG_CELL_STAND_IN);
  return width;
}

/* Lays out the bytes from @from to @to, inserts their cells at @index and returns their text. */
static char *
lay_out (KgTextPage *self, gsize from, gsize to, guint index, guint *column, gboolean indents)
{
  const guint8 *data = kg_draft_get_data (self->draft);
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (KgCell));
  Output out = { g_string_new (NULL), cells, *column };
  Context context = find_context (self, from);

  for (gsize i = from; i < to;)
    {
      gboolean ends_line;
      gunichar c;
      gsize width = 0;

      if (indents && !context.in_string)
        i += emit_gap (&out, &context, data + i, to - i);
      ends_line = self->view == KG_VIEW_ESCAPED && context.escape == 3 && data[i] == 'n';
      if (self->view == KG_VIEW_JSON && context.in_string && context.escape == 0)
        width = kg_json_peek_character (data + i, to - i, &c);
      if (width > 0)
        emit (&out, c, width, KG_CELL_STAND_IN);
      else
        width = emit_character (&out, data + i, to - i);
      for (gsize end = i + width; i < end; i++)
        advance (&context, self->view, data[i]);

      if (context.escape == 0
          && (ends_line
              || out.column >= (data[i - 1] == ' ' || data[i - 1] == ',' ? GOOD_LINE_CHARS
                                                                         : MAX_LINE_CHARS)))
        emit (&out, '\n', 0, KG_CELL_BREAK);
    }
  *column = out.column;
  g_array_insert_vals (self->cells, index, cells->data, cells->len);
  return g_string_free (out.text, FALSE);
}

/* The nearest offset at or before @offset that splits no character, line end or gap. */
static gsize
align (KgTextPage *self, gsize offset)
{
  const guint8 *data = kg_draft_get_data (self->draft);
  gsize size = kg_draft_get_size (self->draft);
  gunichar c;

  if (offset >= size)
    return size;
  for (gsize back = MIN (offset, MAX_ESCAPE_BYTES - 1); back > 0 && self->view == KG_VIEW_JSON;
       back--)
    if (kg_json_peek_character (data + offset - back, size - offset + back, &c) > back)
      return offset - back;
  for (int i = 0; i < 3 && offset > 0 && (data[offset] & 0xc0) == 0x80; i++)
    offset--;
  for (int i = 0;
       i < G_MAXUINT8 && self->indents && offset > 0 && kg_json_is_space (data[offset - 1]); i++)
    offset--;
  return offset - (offset > 0 && data[offset - 1] == '\r');
}

char *
kg_text_page_append (KgTextPage *self)
{
  gsize from = self->end;

  if (from == kg_draft_get_size (self->draft))
    return NULL;
  self->end = align (self, from + CHUNK_BYTES);
  return lay_out (self, from, self->end, self->cells->len, &self->column, self->indents);
}

/* A chunk of wide characters is too short to reach a break. Without one of its own, each would
 * lengthen the page's first line, which a text widget measures and scrolls by as a whole. */
char *
kg_text_page_prepend (KgTextPage *self)
{
  gsize to = self->start;
  g_autofree char *text = NULL;
  guint column = 0;

  if (to == 0)
    return NULL;
  self->start = align (self, to - MIN (to, CHUNK_BYTES));
  text = lay_out (self, self->start, to, 0, &column, self->indents);
  if (self->start == 0 || strchr (text, '\n') != NULL)
    return g_steal_pointer (&text);

  g_array_insert_vals (self->cells, column, &(KgCell){ 0, KG_CELL_BREAK }, 1);
  return g_strconcat (text, "\n", NULL);
}

void
kg_text_page_move (KgTextPage *self, gsize offset)
{
  self->start = self->end = align (self, offset);
  self->column = 0;
  g_array_set_size (self->cells, 0);
}

/* Layout belongs to the character after it, so a cut goes before it. */
static guint
find_cut (KgTextPage *self, guint index)
{
  const KgCell *cells = kg_text_page_get_cells (self);

  while (index > 0 && cells[index - 1].kind == KG_CELL_INDENT)
    index--;
  return index;
}

guint
kg_text_page_drop_before (KgTextPage *self, guint index)
{
  index = find_cut (self, index);
  self->start = kg_text_page_get_offset (self, index);
  g_array_remove_range (self->cells, 0, index);
  return index;
}

guint
kg_text_page_drop_after (KgTextPage *self, guint index)
{
  index = find_cut (self, index);
  self->end = kg_text_page_get_offset (self, index);
  self->column = 0;
  g_array_set_size (self->cells, index);
  return index;
}

/* Positions */

guint
kg_text_page_get_length (KgTextPage *self)
{
  return self->cells->len;
}

KgCell *
kg_text_page_get_cells (KgTextPage *self)
{
  return (KgCell *) self->cells->data;
}

gsize
kg_text_page_get_offset (KgTextPage *self, guint index)
{
  const KgCell *cells = kg_text_page_get_cells (self);
  gsize offset = self->start;

  for (guint i = 0; i < index; i++)
    offset += cells[i].width;
  return offset;
}

guint
kg_text_page_get_index (KgTextPage *self, gsize offset, gboolean after)
{
  const KgCell *cells = kg_text_page_get_cells (self);
  guint index = 0;

  for (gsize at = self->start;
       index < self->cells->len && (after ? at < offset : at + cells[index].width <= offset);
       index++)
    at += cells[index].width;
  return index;
}

/* Editing */

void
kg_text_page_forget (KgTextPage *self, gsize offset)
{
  g_array_set_size (self->checkpoints, MIN (self->checkpoints->len, offset / CHECKPOINT_BYTES + 1));
}

static void
splice (KgTextPage *self,
        gsize start,
        gsize n_removed,
        const char *data,
        gsize length,
        gboolean joins)
{
  kg_text_page_forget (self, start);
  self->end += length - n_removed;
  kg_draft_splice (self->draft, start, n_removed, data, length, joins);
}

char *
kg_text_page_insert (KgTextPage *self, guint index, const char *data, gsize length, gboolean joins)
{
  gsize offset = kg_text_page_get_offset (self, index);
  gboolean is_enter = length == 1 && data[0] == '\n';
  Context context = find_context (self, offset);
  guint column = 0;

  if (is_enter && self->indents && !context.in_string)
    {
      g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (KgCell));
      Output out = { g_string_new (NULL), cells };

      emit_indent (&out, context.depth, 0);
      g_array_insert_vals (self->cells, index, cells->data, cells->len);
      return g_string_free (out.text, FALSE);
    }
  if (is_enter && self->uses_crlf)
    {
      data = "\r\n";
      length = 2;
    }
  splice (self, offset, 0, data, length, joins);
  return lay_out (self, offset, offset + length, index, &column, FALSE);
}

void
kg_text_page_delete (KgTextPage *self, guint from, guint to)
{
  gsize start = kg_text_page_get_offset (self, from);
  gsize end = kg_text_page_get_offset (self, to);

  g_array_remove_range (self->cells, from, to - from);
  splice (self, start, end - start, NULL, 0, FALSE);
}

char *
kg_text_page_copy (KgTextPage *self, guint index, const char *text)
{
  const char *data =
      (const char *) kg_draft_get_data (self->draft) + kg_text_page_get_offset (self, index);
  GString *out = g_string_new (NULL);

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p), index++)
    {
      const KgCell *cell = &kg_text_page_get_cells (self)[index];
      gboolean is_escape = cell->kind == KG_CELL_STAND_IN && data[0] == '\\';

      if (cell->kind == KG_CELL_INDENT || is_escape
          || !g_utf8_validate_len (data, cell->width, NULL))
        g_string_append_len (out, p, g_utf8_next_char (p) - p);
      else
        g_string_append_len (out, data, cell->width);
      data += cell->width;
    }
  return g_string_free (out, FALSE);
}

/* Ink */

/* Whether a colon follows the string in which @context stands. */
static gboolean
is_name (Context context, const guint8 *data, gsize length)
{
  gsize i = 0;

  length = MIN (length, MAX_NAME_BYTES);
  while (i < length && context.in_string)
    advance (&context, KG_VIEW_JSON, data[i++]);
  while (i < length && kg_json_is_space (data[i]))
    i++;
  return i < length && data[i] == ':';
}

void
kg_text_page_ink (KgTextPage *self, guint from, guint to)
{
  const guint8 *data = kg_draft_get_data (self->draft);
  gsize size = kg_draft_get_size (self->draft);
  gsize offset = kg_text_page_get_offset (self, from);
  Context context = find_context (self, offset);
  KgInk string_ink = is_name (context, data + offset, size - offset) ? KG_INK_NAME : KG_INK_STRING;

  for (guint i = from; i < to; i++)
    {
      KgCell *cell = &kg_text_page_get_cells (self)[i];
      Context before = context;
      guint8 c = cell->width > 0 ? data[offset] : ' ';

      for (gsize end = offset + cell->width; offset < end; offset++)
        advance (&context, self->view, data[offset]);
      if (context.in_string && !before.in_string)
        string_ink = is_name (context, data + offset, size - offset) ? KG_INK_NAME : KG_INK_STRING;

      if (cell->kind == KG_CELL_STAND_IN
          || (self->view == KG_VIEW_ESCAPED && before.escape + context.escape > 0))
        cell->ink = KG_INK_SPECIAL;
      else if (self->view != KG_VIEW_JSON)
        cell->ink = KG_INK_PLAIN;
      else if (before.in_string || context.in_string)
        cell->ink = string_ink;
      else
        cell->ink =
            g_ascii_isalnum (c) || c == '-' || c == '+' || c == '.' ? KG_INK_LITERAL : KG_INK_PLAIN;
    }
}

KgTextPage *
kg_text_page_new (KgDraft *draft, KgViewKind view)
{
  KgTextPage *self = g_new0 (KgTextPage, 1);
  const guint8 *data = kg_draft_get_data (draft);
  gsize size = kg_draft_get_size (draft);
  const guint8 *newline = memchr (data, '\n', MIN (size, CHUNK_BYTES));

  self->draft = g_object_ref (draft);
  self->view = view;
  self->uses_crlf = newline != NULL && newline > data && newline[-1] == '\r';
  /* JSON that has lines of its own is shown as it is. */
  self->indents = view == KG_VIEW_JSON && (newline == NULL || newline == data + size - 1);
  self->cells = g_array_sized_new (FALSE, FALSE, sizeof (KgCell), 64);
  self->checkpoints = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Context)), 1);
  return self;
}

void
kg_text_page_free (KgTextPage *self)
{
  g_object_unref (self->draft);
  g_array_unref (self->cells);
  g_array_unref (self->checkpoints);
  g_free (self);
}
