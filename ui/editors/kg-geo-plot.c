#include "editors/kg-geo-plot.h"

#include "kg-label.h"
#include "kg-units.h"
#include "widgets/kg-accessible.h"

#include <math.h>

#define EARTH_RADIUS 6372797.56 /* In metres, as the server takes it. */
#define DOT 3.5
#define NEAR 10
#define LABELLED 40
#define GRID_SPACING 170
#define LEAST_SCALE 0.5
#define GREATEST_SCALE 4e5

/* In degrees of longitude on both axes, with y growing southwards. */
typedef struct
{
  double x;
  double y;
} Point;

typedef struct
{
  Point point;
  KgElement *row;
} Place;

struct _KgGeoPlot
{
  GtkDrawingArea parent_instance;

  GArray *places;
  GArray *hits;
  KgElement *marked;
  KgPosition centre;
  double metres; /* 0 without a search. */

  Point middle;
  double scale; /* Pixels in a degree. */
  gboolean fits;
  Point drag_start;
  Point pointer; /* In pixels. */
};

G_DEFINE_FINAL_TYPE (KgGeoPlot, kg_geo_plot, GTK_TYPE_DRAWING_AREA)

static guint picked_signal;

static double
radians (double angle)
{
  return angle * G_PI / 180;
}

static double
degrees (double angle)
{
  return angle * 180 / G_PI;
}

static Point
project (KgPosition position)
{
  double latitude = CLAMP (position.latitude, -KG_GEO_MAX_LATITUDE, KG_GEO_MAX_LATITUDE);

  return (Point){ position.longitude, -degrees (asinh (tan (radians (latitude)))) };
}

static KgPosition
unproject (Point point)
{
  return (KgPosition){ CLAMP (point.x, -180, 180),
                       degrees (atan (sinh (radians (CLAMP (-point.y, -179.999, 179.999))))) };
}

static Point
get_half_size (KgGeoPlot *self)
{
  return (Point){ gtk_widget_get_width (GTK_WIDGET (self)) / 2.0,
                  gtk_widget_get_height (GTK_WIDGET (self)) / 2.0 };
}

static Point
to_pixels (KgGeoPlot *self, Point point)
{
  Point half = get_half_size (self);

  return (Point){ half.x + (point.x - self->middle.x) * self->scale,
                  half.y + (point.y - self->middle.y) * self->scale };
}

static Point
from_pixels (KgGeoPlot *self, Point pixel)
{
  Point half = get_half_size (self);

  return (Point){ self->middle.x + (pixel.x - half.x) / self->scale,
                  self->middle.y + (pixel.y - half.y) / self->scale };
}

/* Where the search's circle lies at a compass bearing, in degrees. */
static Point
get_rim (KgGeoPlot *self, int bearing)
{
  double angle = MIN (self->metres / EARTH_RADIUS, G_PI), from = radians (self->centre.latitude);
  double to = asin (sin (from) * cos (angle) + cos (from) * sin (angle) * cos (radians (bearing)));
  double turn = atan2 (sin (radians (bearing)) * sin (angle) * cos (from),
                       cos (angle) - sin (from) * sin (to));

  return project ((KgPosition){ self->centre.longitude + degrees (turn), degrees (to) });
}

static void
widen (Point *low, Point *high, Point point)
{
  *low = (Point){ MIN (low->x, point.x), MIN (low->y, point.y) };
  *high = (Point){ MAX (high->x, point.x), MAX (high->y, point.y) };
}

static void
fit (KgGeoPlot *self)
{
  Point low = { 360, 360 }, high = { -360, -360 }, half = get_half_size (self);

  for (int bearing = 0; self->metres > 0 && bearing < 360; bearing += 30)
    widen (&low, &high, get_rim (self, bearing));
  for (guint i = 0; self->metres == 0 && i < self->places->len; i++)
    widen (&low, &high, g_array_index (self->places, Place, i).point);

  self->middle = (Point){ (low.x + high.x) / 2, (low.y + high.y) / 2 };
  self->scale = 1.5
                * MIN (half.x / MAX (fabs (high.x - low.x), 0.002),
                       half.y / MAX (fabs (high.y - low.y), 0.002));
  self->scale = CLAMP (self->scale, LEAST_SCALE, GREATEST_SCALE);
}

static void
set_colour (cairo_t *cr, const GdkRGBA *colour, double alpha)
{
  cairo_set_source_rgba (cr, colour->red, colour->green, colour->blue, colour->alpha * alpha);
}

static void
draw_degrees (cairo_t *cr, PangoLayout *layout, double angle, double x, double y)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *text =
      g_strconcat (g_ascii_formatd (number, sizeof number, "%.9g", angle + 0.0), "°", NULL);

  pango_layout_set_text (layout, text, -1);
  cairo_move_to (cr, x, y);
  pango_cairo_show_layout (cr, layout);
}

static void
draw_grid (KgGeoPlot *self, cairo_t *cr, PangoLayout *layout, const GdkRGBA *text)
{
  Point half = get_half_size (self);
  KgPosition first = unproject (from_pixels (self, (Point){ 0, 2 * half.y }));
  KgPosition last = unproject (from_pixels (self, (Point){ 2 * half.x, 0 }));
  double wanted = GRID_SPACING / self->scale, power = pow (10, floor (log10 (wanted)));
  double step = MIN (power * (wanted > 5 * power ? 5 : wanted > 2 * power ? 2 : 1), 60);

  for (gint64 i = ceil (first.longitude / step); i * step <= last.longitude; i++)
    {
      double x = floor (to_pixels (self, (Point){ i * step }).x);

      set_colour (cr, text, 0.1);
      cairo_rectangle (cr, x, 0, 1, 2 * half.y);
      cairo_fill (cr);
      set_colour (cr, text, 0.55);
      draw_degrees (cr, layout, i * step, x + 3, 2 * half.y - 16);
    }
  for (gint64 i = ceil (first.latitude / step); i * step <= last.latitude; i++)
    {
      double y = floor (to_pixels (self, project ((KgPosition){ 0, i * step })).y);

      set_colour (cr, text, 0.1);
      cairo_rectangle (cr, 0, y, 2 * half.x, 1);
      cairo_fill (cr);
      set_colour (cr, text, 0.55);
      if (y < 2 * half.y - 32)
        draw_degrees (cr, layout, i * step, 3, y + 1);
    }
}

static gboolean
is_in_view (KgGeoPlot *self, Point pixel)
{
  return gtk_widget_contains (GTK_WIDGET (self), pixel.x, pixel.y);
}

/* Dots that would cover one another are drawn once, which bounds the work by the plot's area. */
static guint
draw_dots (KgGeoPlot *self, cairo_t *cr, GArray *places)
{
  int columns = gtk_widget_get_width (GTK_WIDGET (self)) / 3 + 1;
  g_autofree guint8 *taken =
      g_malloc0_n (columns, gtk_widget_get_height (GTK_WIDGET (self)) / 3 + 1);
  gboolean is_crowd = places->len > 1000;
  guint n_in_view = 0;

  for (guint i = 0; i < places->len; i++)
    {
      Point pixel = to_pixels (self, g_array_index (places, Place, i).point);
      int cell;

      if (!is_in_view (self, pixel))
        continue;
      n_in_view++;
      cell = (int) pixel.y / 3 * columns + (int) pixel.x / 3;
      if (taken[cell])
        continue;
      taken[cell] = TRUE;
      if (is_crowd)
        cairo_rectangle (cr, floor (pixel.x) - 1, floor (pixel.y) - 1, 3, 3);
      else
        cairo_arc (cr, pixel.x, pixel.y, DOT, 0, 2 * G_PI);
      cairo_fill (cr);
    }
  return n_in_view;
}

static char *
dup_label (KgElement *row)
{
  return kg_label_preview (g_bytes_get_data (row->name, NULL), g_bytes_get_size (row->name), 24,
                           NULL);
}

/* A name that would run into another is left out; its tool tip still tells it. */
static void
draw_names (KgGeoPlot *self, cairo_t *cr, PangoLayout *layout)
{
  cairo_region_t *taken = cairo_region_create ();

  for (guint i = 0; i < self->places->len; i++)
    {
      Place *place = &g_array_index (self->places, Place, i);
      Point pixel = to_pixels (self, place->point);
      g_autofree char *label = is_in_view (self, pixel) ? dup_label (place->row) : NULL;
      cairo_rectangle_int_t box;

      if (label == NULL)
        continue;
      pango_layout_set_text (layout, label, -1);
      pango_layout_get_pixel_size (layout, &box.width, &box.height);
      box.x = pixel.x + 2 * DOT;
      box.y = pixel.y - box.height / 2.0;
      if (cairo_region_contains_rectangle (taken, &box) != CAIRO_REGION_OVERLAP_OUT)
        continue;
      cairo_region_union_rectangle (taken, &box);
      cairo_move_to (cr, box.x, box.y);
      pango_cairo_show_layout (cr, layout);
    }
  cairo_new_path (cr);
  cairo_region_destroy (taken);
}

static void
draw_circle (KgGeoPlot *self, cairo_t *cr, const GdkRGBA *colour)
{
  for (int bearing = 0; bearing <= 360; bearing += 3)
    {
      Point pixel = to_pixels (self, get_rim (self, bearing));

      /* Cairo's coordinates overflow beyond a few million. */
      cairo_line_to (cr, CLAMP (pixel.x, -1e6, 1e6), CLAMP (pixel.y, -1e6, 1e6));
    }
  set_colour (cr, colour, 0.1);
  cairo_fill_preserve (cr);
  set_colour (cr, colour, 0.8);
  cairo_stroke (cr);
}

/* What Enter picks. */
static void
draw_sight (KgGeoPlot *self, cairo_t *cr)
{
  Point middle = get_half_size (self);

  cairo_move_to (cr, middle.x - NEAR, middle.y);
  cairo_rel_line_to (cr, 2 * NEAR, 0);
  cairo_move_to (cr, middle.x, middle.y - NEAR);
  cairo_rel_line_to (cr, 0, 2 * NEAR);
  cairo_stroke (cr);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  KgGeoPlot *self = KG_GEO_PLOT (area);
  GtkStyleContext *style = gtk_widget_get_style_context (GTK_WIDGET (self));
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  GdkRGBA text, accent;
  KgPosition marked;
  guint n_in_view;

  gtk_style_context_get_color (style, &text);
  gtk_style_context_lookup_color (style, "accent_color", &accent);
  if (self->fits)
    fit (self);
  cairo_set_line_width (cr, 1.5);
  draw_grid (self, cr, layout, &text);
  cairo_new_path (cr);
  if (self->metres > 0)
    draw_circle (self, cr, &accent);
  set_colour (cr, self->metres > 0 ? &text : &accent, self->metres > 0 ? 0.4 : 1);
  n_in_view = draw_dots (self, cr, self->places);
  set_colour (cr, &accent, 1);
  draw_dots (self, cr, self->hits);
  set_colour (cr, &text, 1);
  if (n_in_view <= LABELLED)
    draw_names (self, cr, layout);
  cairo_new_path (cr);
  if (gtk_widget_is_focus (GTK_WIDGET (self)))
    draw_sight (self, cr);
  if (self->marked != NULL && kg_geo_decode (kg_score_from_bytes (self->marked->value), &marked))
    {
      Point pixel = to_pixels (self, project (marked));

      cairo_arc (cr, pixel.x, pixel.y, DOT + 2, 0, 2 * G_PI);
      cairo_stroke (cr);
    }
}

static void
read_places (KgGeoPlot *self, GArray *places, GListModel *rows)
{
  g_array_set_size (places, 0);
  for (guint i = 0; rows != NULL && i < g_list_model_get_n_items (rows); i++)
    {
      g_autoptr (KgElement) row = g_list_model_get_item (rows, i);
      KgPosition position;

      if (kg_geo_decode (kg_score_from_bytes (row->value), &position))
        g_array_append_val (places, ((Place){ project (position), g_object_ref (row) }));
    }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
kg_geo_plot_set_places (KgGeoPlot *self, GListModel *places)
{
  read_places (self, self->places, places);
}

void
kg_geo_plot_set_search (KgGeoPlot *self, GListModel *hits, KgPosition centre, double metres)
{
  self->fits |= metres != self->metres || centre.longitude != self->centre.longitude
                || centre.latitude != self->centre.latitude;
  self->centre = centre;
  self->metres = hits != NULL ? metres : 0;
  read_places (self, self->hits, hits);
}

void
kg_geo_plot_mark (KgGeoPlot *self, KgElement *place)
{
  g_set_object (&self->marked, place);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
move (KgGeoPlot *self, Point middle)
{
  self->middle = (Point){ CLAMP (middle.x, -180, 180), CLAMP (middle.y, -180, 180) };
  self->fits = FALSE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* What lies under @pixel stays there. */
static void
zoom_at (KgGeoPlot *self, double factor, Point pixel)
{
  Point before = from_pixels (self, pixel), after;

  self->scale = CLAMP (self->scale * factor, LEAST_SCALE, GREATEST_SCALE);
  after = from_pixels (self, pixel);
  move (self, (Point){ self->middle.x + before.x - after.x, self->middle.y + before.y - after.y });
}

void
kg_geo_plot_zoom (KgGeoPlot *self, double factor)
{
  zoom_at (self, factor, get_half_size (self));
}

void
kg_geo_plot_fit (KgGeoPlot *self)
{
  self->fits = TRUE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static Place *
find_near (KgGeoPlot *self, Point pixel)
{
  GArray *arrays[] = { self->hits, self->places };
  Point point = from_pixels (self, pixel);
  double least = NEAR / self->scale;
  Place *nearest = NULL;

  for (gsize a = 0; a < G_N_ELEMENTS (arrays); a++)
    for (guint i = 0; i < arrays[a]->len; i++)
      {
        Place *place = &g_array_index (arrays[a], Place, i);
        double distance = fabs (place->point.x - point.x) + fabs (place->point.y - point.y);

        if (distance < least)
          {
            least = distance;
            nearest = place;
          }
      }
  return nearest;
}

static gboolean
kg_geo_plot_query_tooltip (GtkWidget *widget,
                           int x,
                           int y,
                           gboolean by_keyboard,
                           GtkTooltip *tooltip)
{
  Place *place = find_near (KG_GEO_PLOT (widget), (Point){ x, y });
  g_autofree char *label = place != NULL ? dup_label (place->row) : NULL;

  gtk_tooltip_set_text (tooltip, label);
  return label != NULL;
}

static void
drag_begin_cb (KgGeoPlot *self, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->drag_start = self->middle;
}

static void
drag_update_cb (KgGeoPlot *self, double x, double y)
{
  move (self,
        (Point){ self->drag_start.x - x / self->scale, self->drag_start.y - y / self->scale });
}

static void
pick (KgGeoPlot *self, Point pixel)
{
  Place *place = find_near (self, pixel);
  KgPosition position = unproject (place != NULL ? place->point : from_pixels (self, pixel));

  g_signal_emit (self, picked_signal, 0, position.longitude, position.latitude);
}

static void
drag_end_cb (KgGeoPlot *self, double x, double y, GtkGestureDrag *drag)
{
  Point pixel;

  if (hypot (x, y) <= DOT && gtk_gesture_drag_get_start_point (drag, &pixel.x, &pixel.y))
    pick (self, pixel);
}

static void
motion_cb (KgGeoPlot *self, double x, double y)
{
  self->pointer = (Point){ x, y };
}

static gboolean
scroll_cb (KgGeoPlot *self, double x, double y)
{
  zoom_at (self, pow (1.3, -CLAMP (y, -3, 3)), self->pointer);
  return TRUE;
}

static gboolean
key_pressed_cb (KgGeoPlot *self, guint key, guint code, GdkModifierType modifiers)
{
  double step = ((modifiers & GDK_SHIFT_MASK) != 0 ? DOT : 40) / self->scale;
  int right = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);

  if (right != 0 || down != 0)
    move (self, (Point){ self->middle.x + right * step, self->middle.y + down * step });
  else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_minus)
    kg_geo_plot_zoom (self, key == GDK_KEY_minus ? 0.5 : 2);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    pick (self, get_half_size (self));
  else
    return FALSE;
  return TRUE;
}

static void
kg_geo_plot_finalize (GObject *object)
{
  KgGeoPlot *self = KG_GEO_PLOT (object);

  g_array_unref (self->places);
  g_array_unref (self->hits);
  g_clear_object (&self->marked);
  G_OBJECT_CLASS (kg_geo_plot_parent_class)->finalize (object);
}

static void
kg_geo_plot_class_init (KgGeoPlotClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_geo_plot_finalize;
  GTK_WIDGET_CLASS (klass)->query_tooltip = kg_geo_plot_query_tooltip;
  picked_signal = g_signal_new ("picked", KG_TYPE_GEO_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void
place_clear (Place *place)
{
  g_object_unref (place->row);
}

static GArray *
new_places (void)
{
  GArray *places = g_array_new (FALSE, FALSE, sizeof (Place));

  g_array_set_clear_func (places, (GDestroyNotify) place_clear);
  return places;
}

static gpointer
add_controller (KgGeoPlot *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

static void
kg_geo_plot_init (KgGeoPlot *self)
{
  GtkGesture *drag =
      add_controller (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (drag_begin_cb));

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (drag_update_cb), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (drag_end_cb), self);
  add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (motion_cb));
  add_controller (self, gtk_event_controller_key_new (), "key-pressed",
                  G_CALLBACK (key_pressed_cb));
  add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                  "scroll", G_CALLBACK (scroll_cb));

  self->places = new_places ();
  self->hits = new_places ();
  self->scale = 1;
  self->fits = TRUE;
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, NULL);
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (gtk_widget_queue_draw), NULL);
  kg_accessible_set_keys (self, "ArrowLeft ArrowRight ArrowUp ArrowDown Plus - Enter");
  gtk_widget_add_css_class (GTK_WIDGET (self), "caption");
}
