#include "editors/kg-bit-grid.h"

#include "kg-bytes.h"
#include "widgets/kg-accessible.h"
#include "widgets/kg-format.h"

#define COLUMNS 32
#define BYTE_GAP 6
#define MARGIN 12
#define SMALLEST_CELL 10
#define LARGEST_CELL 22

struct _KgBitGrid
{
  GtkWidget parent_instance;

  GBytes *bits;
  gint64 first;
  gint64 cursor;
  int gutter; /* The width of the offsets on the left. */
};

G_DEFINE_FINAL_TYPE (KgBitGrid, kg_bit_grid, GTK_TYPE_WIDGET)

static guint cursor_moved_signal, toggled_signal;

static int
count_bits (KgBitGrid *self)
{
  return kg_bytes_get_size (self->bits) * 8;
}

static int
get_frame_width (KgBitGrid *self)
{
  return self->gutter + 3 * MARGIN + COLUMNS / 8 * BYTE_GAP;
}

static int
get_cell_size (KgBitGrid *self, int width)
{
  return CLAMP ((width - get_frame_width (self)) / COLUMNS, SMALLEST_CELL, LARGEST_CELL);
}

static graphene_rect_t
get_cell (KgBitGrid *self, int index)
{
  int size = get_cell_size (self, gtk_widget_get_width (GTK_WIDGET (self)));
  int column = index % COLUMNS, row = index / COLUMNS;
  int x = self->gutter + 2 * MARGIN + column * size + column / 8 * BYTE_GAP;

  return GRAPHENE_RECT_INIT (x, MARGIN + row * size, size, size);
}

static int
find_cell (KgBitGrid *self, double x, double y)
{
  for (int index = 0; index < count_bits (self); index++)
    {
      graphene_rect_t cell = get_cell (self, index);

      if (graphene_rect_contains_point (&cell, &GRAPHENE_POINT_INIT (x, y)))
        return index;
    }
  return -1;
}

gboolean
kg_bit_grid_get_bit (KgBitGrid *self, gint64 offset)
{
  gint64 index = offset - self->first;

  return index >= 0 && index < count_bits (self)
         && (((const guint8 *) g_bytes_get_data (self->bits, NULL))[index / 8]
             & (0x80 >> index % 8))
                != 0;
}

static PangoLayout *
new_offset_layout (KgBitGrid *self, gint64 offset)
{
  g_autofree char *text = kg_format_count (offset);

  return gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
}

static void
draw_offset (KgBitGrid *self, GtkSnapshot *snapshot, int index, const GdkRGBA *colour)
{
  g_autoptr (PangoLayout) layout = new_offset_layout (self, self->first + index);
  graphene_rect_t cell = get_cell (self, index);
  int width, height;

  pango_layout_get_pixel_size (layout, &width, &height);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot,
                          &GRAPHENE_POINT_INIT (MARGIN + self->gutter - width,
                                                cell.origin.y + (cell.size.height - height) / 2));
  gtk_snapshot_append_layout (snapshot, layout, colour);
  gtk_snapshot_restore (snapshot);
}

static void
kg_bit_grid_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  KgBitGrid *self = KG_BIT_GRID (widget);
  int labelled = get_cell_size (self, gtk_widget_get_width (widget)) < 14 ? 2 * COLUMNS : COLUMNS;
  GtkStyleContext *style = gtk_widget_get_style_context (widget);
  GdkRGBA text, set, clear, dim;

  gtk_style_context_get_color (style, &text);
  gtk_style_context_lookup_color (style, "accent_bg_color", &set);
  clear = dim = text;
  clear.alpha *= 0.1F;
  dim.alpha *= 0.6F;
  for (int index = 0; index < count_bits (self); index++)
    {
      graphene_rect_t cell = get_cell (self, index);

      if (self->first + index == self->cursor)
        gtk_snapshot_append_border (snapshot, &(GskRoundedRect){ cell }, (float[]){ 1, 1, 1, 1 },
                                    (GdkRGBA[]){ text, text, text, text });
      gtk_snapshot_append_color (snapshot,
                                 kg_bit_grid_get_bit (self, self->first + index) ? &set : &clear,
                                 graphene_rect_inset (&cell, 1, 1));
      if (index % labelled == 0)
        draw_offset (self, snapshot, index, &dim);
    }
}

static void
kg_bit_grid_measure (GtkWidget *widget,
                     GtkOrientation orientation,
                     int for_size,
                     int *minimum,
                     int *natural,
                     int *minimum_baseline,
                     int *natural_baseline)
{
  KgBitGrid *self = KG_BIT_GRID (widget);
  int n_rows = (count_bits (self) + COLUMNS - 1) / COLUMNS;

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = *natural = get_frame_width (self) + COLUMNS * SMALLEST_CELL;
  else
    *minimum = *natural = 2 * MARGIN + n_rows * get_cell_size (self, for_size);
}

static GtkSizeRequestMode
kg_bit_grid_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

void
kg_bit_grid_set_cursor (KgBitGrid *self, gint64 offset)
{
  GtkWidget *scrolled = gtk_widget_get_ancestor (GTK_WIDGET (self), GTK_TYPE_SCROLLED_WINDOW);
  graphene_rect_t cell;

  self->cursor =
      count_bits (self) > 0 ? CLAMP (offset, self->first, self->first + count_bits (self) - 1) : -1;
  cell = get_cell (self, MAX (self->cursor - self->first, 0));
  if (scrolled != NULL)
    gtk_adjustment_clamp_page (gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scrolled)),
                               cell.origin.y - MARGIN, cell.origin.y + cell.size.height + MARGIN);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, cursor_moved_signal, 0);
}

gint64
kg_bit_grid_get_cursor (KgBitGrid *self)
{
  return self->cursor;
}

void
kg_bit_grid_set_bits (KgBitGrid *self, GBytes *bits, gint64 first)
{
  g_autoptr (PangoLayout) widest = new_offset_layout (self, first + 8 * g_bytes_get_size (bits));

  kg_bytes_set (&self->bits, bits);
  self->first = first;
  pango_layout_get_pixel_size (widest, &self->gutter, NULL);
  gtk_widget_queue_resize (GTK_WIDGET (self));
  if (self->cursor < first || self->cursor >= first + count_bits (self))
    kg_bit_grid_set_cursor (self, first);
  else
    g_signal_emit (self, cursor_moved_signal, 0);
}

/* One click only points, so that looking around changes nothing. */
static void
pressed_cb (KgBitGrid *self, int n_presses, double x, double y)
{
  int index = find_cell (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (index < 0)
    return;

  kg_bit_grid_set_cursor (self, self->first + index);
  if (n_presses == 2)
    g_signal_emit (self, toggled_signal, 0);
}

static gboolean
key_pressed_cb (KgBitGrid *self, guint key)
{
  int step = key == GDK_KEY_Left    ? -1
             : key == GDK_KEY_Right ? 1
             : key == GDK_KEY_Up    ? -COLUMNS
             : key == GDK_KEY_Down  ? COLUMNS
                                    : 0;

  if (step != 0)
    kg_bit_grid_set_cursor (self, self->cursor + step);
  else if (key == GDK_KEY_space)
    g_signal_emit (self, toggled_signal, 0);
  return step != 0 || key == GDK_KEY_space;
}

static void
kg_bit_grid_finalize (GObject *object)
{
  g_bytes_unref (KG_BIT_GRID (object)->bits);
  G_OBJECT_CLASS (kg_bit_grid_parent_class)->finalize (object);
}

static void
kg_bit_grid_class_init (KgBitGridClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_bit_grid_finalize;
  widget_class->snapshot = kg_bit_grid_snapshot;
  widget_class->measure = kg_bit_grid_measure;
  widget_class->get_request_mode = kg_bit_grid_get_request_mode;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GRID);
  cursor_moved_signal = g_signal_new ("cursor-moved", KG_TYPE_BIT_GRID, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 0);
  toggled_signal = g_signal_new ("toggled", KG_TYPE_BIT_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
kg_bit_grid_init (KgBitGrid *self)
{
  GtkGesture *click = gtk_gesture_click_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->cursor = -1;
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (pressed_cb), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  kg_accessible_set_keys (self, "ArrowLeft ArrowRight ArrowUp ArrowDown Space");
  gtk_widget_add_css_class (GTK_WIDGET (self), "caption");
}
