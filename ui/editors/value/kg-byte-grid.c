#include "editors/value/kg-byte-grid.h"

#include "editors/value/kg-value-pane.h"
#include "widgets/kg-accessible.h"

#include <math.h>

#define MARGIN_X 12
#define MARGIN_Y 8
#define MIN_LABEL_DIGITS 4
#define GROUP_BYTES 8

struct _KgByteGrid
{
  GtkWidget parent_instance;
  GtkAdjustment *adjustments[2];
  KgDraft *draft;
  guint digits;
  guint64 base;
  KgByteCursor cursor;
  gboolean wants_cursor; /* it is to be scrolled into sight */
  guint row_bytes;
  int label_digits;
  double column_width;
  int row_height;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (KgByteGrid,
                               kg_byte_grid,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static guint moved_signal;

/* Geometry, in columns of one character */

static guint
get_digit_column (KgByteGrid *self, guint index)
{
  return self->label_digits + 2 + index * (self->digits + 1) + index / GROUP_BYTES;
}

static guint
get_character_column (KgByteGrid *self, guint index)
{
  return get_digit_column (self, self->row_bytes - 1) + self->digits + 2 + index;
}

/* Bits are numbered as SETBIT numbers them. */
static char *
dup_label (KgByteGrid *self, gsize byte, int width)
{
  if (self->digits == 2)
    return g_strdup_printf ("%0*" G_GINT64_MODIFIER "X", width, self->base + byte);
  return g_strdup_printf ("%*" G_GUINT64_FORMAT, width, 8 * (self->base + byte));
}

static GtkAdjustment *
get_vertical (KgByteGrid *self)
{
  return self->adjustments[GTK_ORIENTATION_VERTICAL];
}

static void
kg_byte_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  KgByteGrid *self = KG_BYTE_GRID (widget);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, "0000000000000000");
  double top = gtk_adjustment_get_value (get_vertical (self)) * self->row_bytes;
  g_autofree char *last_label = dup_label (self, kg_draft_get_size (self->draft), MIN_LABEL_DIGITS);
  gsize n_rows, cursor_row;
  int sample_width;

  pango_layout_get_size (layout, &sample_width, &self->row_height);
  self->column_width = sample_width / 16.0 / PANGO_SCALE;
  self->row_height = PANGO_PIXELS_CEIL (self->row_height) + 2;
  self->label_digits = strlen (last_label);
  self->row_bytes = self->digits == 2 ? 16 : 8;
  while (self->row_bytes > 1
         && get_character_column (self, self->row_bytes) * self->column_width
                > width - 2 * MARGIN_X)
    self->row_bytes /= 2;

  top /= self->row_bytes;
  n_rows = kg_draft_get_size (self->draft) / self->row_bytes + 1;
  cursor_row = self->cursor.byte / self->row_bytes;
  if (self->wants_cursor)
    top = MIN (MAX (top, (cursor_row + 1.0) * self->row_height + 2 * MARGIN_Y - height),
               (double) cursor_row * self->row_height);
  self->wants_cursor = FALSE;
  gtk_adjustment_configure (get_vertical (self), top, 0,
                            MAX ((double) n_rows * self->row_height + 2 * MARGIN_Y, height),
                            self->row_height, height, height);
}

/* Drawing */

static void
draw_box (KgByteGrid *self, GtkSnapshot *snapshot, guint column, guint n_columns, float alpha)
{
  GdkRGBA color = kg_ink_get_color (KG_INK_NAME);

  color.alpha = alpha;
  gtk_snapshot_append_color (snapshot, &color,
                             &GRAPHENE_RECT_INIT (round (column * self->column_width), -1,
                                                  round (n_columns * self->column_width),
                                                  self->row_height));
}

static void
draw_selection (KgByteGrid *self, GtkSnapshot *snapshot, gsize start)
{
  const KgByteCursor *cursor = &self->cursor;
  gsize first = MAX (MIN (cursor->byte, cursor->anchor), start);
  gsize last = MIN (MAX (cursor->byte, cursor->anchor), start + self->row_bytes - 1);
  guint column;

  if (first > last)
    return;
  column = get_digit_column (self, first - start);
  draw_box (self, snapshot, column, get_digit_column (self, last - start) + self->digits - column,
            0.2f);
  draw_box (self, snapshot, get_character_column (self, first - start), last - first + 1, 0.2f);
  if (cursor->byte < first || cursor->byte > last || !gtk_widget_is_focus (GTK_WIDGET (self)))
    return;
  column = cursor->in_characters ? get_character_column (self, cursor->byte - start)
                                 : get_digit_column (self, cursor->byte - start) + cursor->digit;
  draw_box (self, snapshot, column, 1, 0.35f);
}

static void
dim (PangoAttrList *attributes, guint column, guint n_columns)
{
  PangoAttribute *attribute = pango_attr_foreground_alpha_new (G_MAXUINT16 / 2);

  attribute->start_index = column;
  attribute->end_index = column + n_columns;
  pango_attr_list_insert (attributes, attribute);
}

static void
fill_row (KgByteGrid *self, PangoLayout *layout, gsize start)
{
  const guint8 *data = kg_draft_get_data (self->draft) + start;
  g_autofree char *text = g_strnfill (get_character_column (self, self->row_bytes), ' ');
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  guint bits = 8 / self->digits;
  g_autofree char *label = dup_label (self, start, self->label_digits);

  memcpy (text, label, self->label_digits);
  dim (attributes, 0, self->label_digits);

  for (guint i = 0; i < MIN (self->row_bytes, kg_draft_get_size (self->draft) - start); i++)
    {
      for (guint digit = 0; digit < self->digits; digit++)
        text[get_digit_column (self, i) + digit] =
            "0123456789ABCDEF"[(guint8) (data[i] << digit * bits) >> (8 - bits)];
      text[get_character_column (self, i)] = g_ascii_isprint (data[i]) ? data[i] : '.';
      if (data[i] == 0)
        dim (attributes, get_digit_column (self, i), self->digits);
      if (!g_ascii_isprint (data[i]))
        dim (attributes, get_character_column (self, i), 1);
    }
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("liga=0,calt=0"));
  pango_layout_set_text (layout, text, -1);
  pango_layout_set_attributes (layout, attributes);
}

static void
kg_byte_grid_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  KgByteGrid *self = KG_BYTE_GRID (widget);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);
  double top = round (gtk_adjustment_get_value (get_vertical (self))) - MARGIN_Y;
  gsize row = MAX (top, 0) / self->row_height;
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &color);
  for (; row * self->row_bytes <= kg_draft_get_size (self->draft)
         && (double) row * self->row_height < top + gtk_widget_get_height (widget);
       row++)
    {
      gtk_snapshot_save (snapshot);
      gtk_snapshot_translate (
          snapshot, &GRAPHENE_POINT_INIT (MARGIN_X, (double) row * self->row_height - top));
      draw_selection (self, snapshot, row * self->row_bytes);
      fill_row (self, layout, row * self->row_bytes);
      gtk_snapshot_append_layout (snapshot, layout, &color);
      gtk_snapshot_restore (snapshot);
    }
}

/* The cursor */

KgByteCursor
kg_byte_grid_get_cursor (KgByteGrid *self)
{
  return self->cursor;
}

void
kg_byte_grid_set_cursor (KgByteGrid *self, KgByteCursor cursor)
{
  gsize size = kg_draft_get_size (self->draft);

  self->cursor = (KgByteCursor){ MIN (cursor.byte, size), MIN (cursor.anchor, size),
                                 cursor.byte < size ? cursor.digit : 0, cursor.in_characters };
  self->wants_cursor = TRUE;
  gtk_widget_queue_resize (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, moved_signal, 0);
}

static void
move_by (KgByteGrid *self, gint64 digits, gboolean extends)
{
  KgByteCursor cursor = self->cursor;
  gint64 place = MAX ((gint64) (cursor.byte * self->digits + cursor.digit) + digits, 0);

  cursor.byte = place / self->digits;
  cursor.digit = place % self->digits;
  cursor.anchor = extends ? cursor.anchor : cursor.byte;
  kg_byte_grid_set_cursor (self, cursor);
}

void
kg_byte_grid_step (KgByteGrid *self, int count)
{
  move_by (self, self->cursor.in_characters ? count * (int) self->digits : count, FALSE);
}

static gboolean
key_pressed_cb (KgByteGrid *self, guint key, guint code, GdkModifierType modifiers)
{
  gboolean extends = (modifiers & GDK_SHIFT_MASK) != 0;
  gboolean is_primary = (modifiers & KG_PRIMARY_MASK) != 0;
  gint64 step = extends || self->cursor.in_characters ? self->digits : 1;
  gint64 row = self->row_bytes * self->digits;
  gint64 page = row * MAX (gtk_widget_get_height (GTK_WIDGET (self)) / self->row_height - 1, 1);
  gint64 in_row = (gint64) (self->cursor.byte * self->digits + self->cursor.digit) % row;
  gint64 all = kg_draft_get_size (self->draft) * self->digits;

  if (key == GDK_KEY_Home || key == GDK_KEY_End)
    move_by (self,
             key == GDK_KEY_Home ? -(is_primary ? all : in_row)
             : is_primary        ? all
                                 : row - in_row - 1,
             extends);
  else if (modifiers & (KG_PRIMARY_MASK | GDK_ALT_MASK))
    return FALSE;
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    move_by (self, key == GDK_KEY_Left ? -step : step, extends);
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    move_by (self, key == GDK_KEY_Up ? -row : row, extends);
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
    move_by (self, key == GDK_KEY_Page_Up ? -page : page, extends);
  else
    return FALSE;
  return TRUE;
}

static void
point_at (KgByteGrid *self, double x, double y, gboolean extends)
{
  guint column = MAX (x - MARGIN_X, 0) / self->column_width;
  gsize row =
      MAX (y - MARGIN_Y + gtk_adjustment_get_value (get_vertical (self)), 0) / self->row_height;
  KgByteCursor cursor = { .in_characters = column >= get_character_column (self, 0) };
  guint index = self->row_bytes - 1;

  while (index > 0
         && (cursor.in_characters ? get_character_column : get_digit_column) (self, index) > column)
    index--;
  if (!cursor.in_characters && column > get_digit_column (self, index))
    cursor.digit = MIN (column - get_digit_column (self, index), self->digits - 1);
  cursor.byte = row * self->row_bytes + index;
  cursor.anchor = extends ? self->cursor.anchor : cursor.byte;
  kg_byte_grid_set_cursor (self, cursor);
}

static void
drag_begin_cb (KgByteGrid *self, double x, double y, GtkEventController *drag)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  point_at (self, x, y,
            (gtk_event_controller_get_current_event_state (drag) & GDK_SHIFT_MASK) != 0);
}

static void
drag_update_cb (KgByteGrid *self, double dx, double dy, GtkGestureDrag *drag)
{
  double x, y;

  if (gtk_gesture_drag_get_start_point (drag, &x, &y))
    point_at (self, x + dx, y + dy, TRUE);
}

void
kg_byte_grid_show (KgByteGrid *self,
                   KgDraft *draft,
                   guint digits,
                   guint64 base,
                   gboolean keeps_place)
{
  gboolean is_new = g_set_object (&self->draft, draft);
  gboolean has_other_digits = digits != self->digits;

  self->base = base;
  self->digits = digits;
  if (is_new && keeps_place && !has_other_digits)
    {
      kg_byte_grid_set_cursor (self, self->cursor);
      self->wants_cursor = FALSE;
    }
  else if (is_new || has_other_digits)
    kg_byte_grid_set_cursor (
        self, (KgByteCursor){ is_new ? 0 : self->cursor.byte, is_new ? 0 : self->cursor.anchor });
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

/* The object */

static void
kg_byte_grid_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object (value, KG_BYTE_GRID (object)->adjustments[id == PROP_VADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
kg_byte_grid_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  KgByteGrid *self = KG_BYTE_GRID (object);

  if (id != PROP_HADJUSTMENT && id != PROP_VADJUSTMENT)
    return;
  if (g_set_object (&self->adjustments[id == PROP_VADJUSTMENT], g_value_get_object (value))
      && g_value_get_object (value) != NULL)
    g_signal_connect_object (g_value_get_object (value), "value-changed",
                             G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}

static void
kg_byte_grid_finalize (GObject *object)
{
  KgByteGrid *self = KG_BYTE_GRID (object);

  g_clear_object (&self->adjustments[0]);
  g_clear_object (&self->adjustments[1]);
  g_clear_object (&self->draft);
  G_OBJECT_CLASS (kg_byte_grid_parent_class)->finalize (object);
}

static void
kg_byte_grid_class_init (KgByteGridClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = kg_byte_grid_get_property;
  object_class->set_property = kg_byte_grid_set_property;
  object_class->finalize = kg_byte_grid_finalize;
  widget_class->size_allocate = kg_byte_grid_size_allocate;
  widget_class->snapshot = kg_byte_grid_snapshot;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GRID);
  moved_signal = g_signal_new ("moved", KG_TYPE_BYTE_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
}

static void
kg_byte_grid_init (KgByteGrid *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();

  self->row_bytes = self->row_height = 1;
  gtk_widget_set_focusable (widget, TRUE);
  kg_accessible_set_keys (widget, "ArrowLeft ArrowRight Shift+ArrowLeft Shift+ArrowRight");
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_add_css_class (widget, "monospace");
  gtk_widget_add_css_class (widget, "byte-grid");
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (gtk_widget_queue_draw), NULL);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed_cb), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (drag_begin_cb), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (drag_update_cb), self);
  gtk_widget_add_controller (widget, keys);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
}
