/* Draws the visible rows of a draft as digits and as characters, with a cursor that keys and the
 * pointer move. It changes no byte. Emits "moved". */

#pragma once

#include "kg-draft.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define KG_TYPE_BYTE_GRID (kg_byte_grid_get_type ())
G_DECLARE_FINAL_TYPE (KgByteGrid, kg_byte_grid, KG, BYTE_GRID, GtkWidget)

/* The bytes from @anchor to @byte are selected, both included. The place after the last byte counts
 * too, so that typing can add to the value. */
typedef struct
{
  gsize byte;
  gsize anchor;
  guint digit;
  gboolean in_characters;
} KgByteCursor;

/* @digits is 2 for hex and 8 for bits. @base is the offset that the first byte is labelled with.
 * Another draft is shown from its start, unless it @keeps_place. */
void kg_byte_grid_show (KgByteGrid *self,
                        KgDraft *draft,
                        guint digits,
                        guint64 base,
                        gboolean keeps_place);

KgByteCursor kg_byte_grid_get_cursor (KgByteGrid *self);
void kg_byte_grid_set_cursor (KgByteGrid *self, KgByteCursor cursor);

/* Moves the cursor by digits, or by bytes where it is among the characters. */
void kg_byte_grid_step (KgByteGrid *self, int count);

G_END_DECLS
