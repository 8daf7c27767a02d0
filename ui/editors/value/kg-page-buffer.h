/* A text buffer that holds one stretch of a draft (see kg-text-page.h) and turns every change of
 * its text into a splice of the bytes. The selection is kept in bytes, so it may reach far beyond
 * the stretch; an end that lies outside waits at the buffer's edge. */

#pragma once

#include "kg-text-page.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define KG_TYPE_PAGE_BUFFER (kg_page_buffer_get_type ())
G_DECLARE_FINAL_TYPE (KgPageBuffer, kg_page_buffer, KG, PAGE_BUFFER, GtkTextBuffer)

/* Emits "loaded" with an offset whenever it has replaced all its text by what lies around there. */
KgPageBuffer *kg_page_buffer_new (KgDraft *draft, KgViewKind view);

KgDraft *kg_page_buffer_get_draft (KgPageBuffer *self);
KgViewKind kg_page_buffer_get_view (KgPageBuffer *self);
gboolean kg_page_buffer_is_whole (KgPageBuffer *self);

/* Makes sure that the text around @offset is there, and finds it. */
void kg_page_buffer_load (KgPageBuffer *self, gsize offset, GtkTextIter *iter);

/* Given the characters in sight, both colour them; the second also takes in and drops text. */
void kg_page_buffer_paint (KgPageBuffer *self, guint first, guint last);
void kg_page_buffer_follow (KgPageBuffer *self, guint first, guint last);

gsize kg_page_buffer_get_offset (KgPageBuffer *self, const GtkTextIter *iter);
gsize kg_page_buffer_get_cursor (KgPageBuffer *self);
gsize kg_page_buffer_get_anchor (KgPageBuffer *self);
void kg_page_buffer_select (KgPageBuffer *self, gsize anchor, gsize cursor);

void kg_page_buffer_replace_selection (KgPageBuffer *self, const char *text);
void kg_page_buffer_replace_selection_with_bytes (KgPageBuffer *self, GBytes *bytes);

/* As UTF-8, or NULL if nothing is selected. */
char *kg_page_buffer_dup_selection (KgPageBuffer *self);
GBytes *kg_page_buffer_dup_selected_bytes (KgPageBuffer *self);

/* Whether the selected characters are the stored bytes, with no stand-in or layout among them. */
gboolean kg_page_buffer_selection_is_verbatim (KgPageBuffer *self);

G_END_DECLS
