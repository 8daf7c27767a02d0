/* A stretch of a draft as text that a text widget can hold, with a cell for each character that
 * says how many bytes it stands for. A byte that cannot be shown has a stand-in, as has a \u escape
 * in JSON; CRLF is one newline, and the indentation of one-line JSON and the breaks in long lines
 * stand for nothing. An edit of the text therefore maps to one splice of the bytes.
 *
 * Only the stretch around what is visible is laid out, so the size of the value does not matter.
 * An index counts characters in the page; an offset counts bytes in the draft. */

#pragma once

#include "kg-codec.h"
#include "kg-draft.h"

G_BEGIN_DECLS

typedef enum
{
  KG_CELL_TEXT,
  KG_CELL_STAND_IN,
  KG_CELL_INDENT, /* JSON's layout; it may stand for white space that is there */
  KG_CELL_BREAK,  /* a newline that only keeps a line short */
} KgCellKind;

typedef enum
{
  KG_INK_PLAIN,
  KG_INK_NAME,
  KG_INK_STRING,
  KG_INK_LITERAL,
  KG_INK_SPECIAL,
  KG_N_INKS,
} KgInk;

typedef struct
{
  guint8 width;
  guint8 kind;
  guint8 ink;
  guint8 painted; /* for the widget: the ink that it has applied */
} KgCell;

typedef struct _KgTextPage KgTextPage;

/* The page starts empty, at the start of @draft. */
KgTextPage *kg_text_page_new (KgDraft *draft, KgViewKind view);
void kg_text_page_free (KgTextPage *self);

/* Empties the page and puts it at or just before @offset. */
void kg_text_page_move (KgTextPage *self, gsize offset);

/* Call this and then move the page, if the draft was changed from @offset on by other means. */
void kg_text_page_forget (KgTextPage *self, gsize offset);

/* Each takes in a few thousand more bytes and returns their text, or NULL at the draft's edge. */
char *kg_text_page_append (KgTextPage *self);
char *kg_text_page_prepend (KgTextPage *self);

/* Each drops what lies before or after about @index, and returns the index at which it cut. */
guint kg_text_page_drop_before (KgTextPage *self, guint index);
guint kg_text_page_drop_after (KgTextPage *self, guint index);

guint kg_text_page_get_length (KgTextPage *self);
KgCell *kg_text_page_get_cells (KgTextPage *self);
gsize kg_text_page_get_offset (KgTextPage *self, guint index);

/* The index of the character that holds the byte at @offset, or with @after, the index that follows
 * the byte before it. They differ where layout lies between the two. */
guint kg_text_page_get_index (KgTextPage *self, gsize offset, gboolean after);

/* Returns the text that shows the new bytes. A lone newline is the Enter key: it follows the
 * value's line ends, and in one-line JSON it adds only layout. */
char *
kg_text_page_insert (KgTextPage *self, guint index, const char *data, gsize length, gboolean joins);
void kg_text_page_delete (KgTextPage *self, guint from, guint to);

/* Brings the ink of these cells up to date. */
void kg_text_page_ink (KgTextPage *self, guint from, guint to);

/* @text, which shows the cells from @index on, as other programs should get it: without the breaks
 * that only keep lines short, and with the characters that stand-ins hide, where text can hold
 * them. */
char *kg_text_page_copy (KgTextPage *self, guint index, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgTextPage, kg_text_page_free)

G_END_DECLS
