#include "monitoring/kg-treemap.h"

#include "kg-profile.h"
#include "widgets/kg-accessible.h"

#include <math.h>

#define HEIGHT 240
#define MIN_LABELLED_WIDTH 52
#define MIN_LABELLED_HEIGHT 44

typedef struct
{
  GtkWidget *button;
  double weight;
} Tile;

struct _KgTreemap
{
  GtkWidget parent_instance;

  GArray *tiles;
  double total;
};

G_DEFINE_FINAL_TYPE (KgTreemap, kg_treemap, GTK_TYPE_WIDGET)

static Tile *
get_tile (KgTreemap *self, guint index)
{
  return &g_array_index (self->tiles, Tile, index);
}

static void
place (Tile *tile, double x, double y, double width, double height)
{
  GtkAllocation area = { round (x), round (y), round (x + width) - round (x),
                         round (y + height) - round (y) };
  int least;

  gtk_widget_measure (tile->button, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
  gtk_widget_set_child_visible (tile->button, MIN (area.width, area.height) > least);
  gtk_widget_set_child_visible (gtk_button_get_child (GTK_BUTTON (tile->button)),
                                area.width >= MIN_LABELLED_WIDTH
                                    && area.height >= MIN_LABELLED_HEIGHT);
  if (gtk_widget_get_child_visible (tile->button))
    gtk_widget_size_allocate (tile->button, &area, -1);
}

/* How far from square the worst tile of a strip is. */
static double
get_worst_ratio (double largest, double smallest, double sum, double side)
{
  double squared_thickness = sum * sum / (side * side);

  return fmax (largest / squared_thickness, squared_thickness / smallest);
}

/* The squarified layout of Bruls, Huizing and van Wijk: a strip along the shorter side takes tiles
 * for as long as that makes them squarer. */
static void
kg_treemap_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  KgTreemap *self = KG_TREEMAP (widget);
  double scale = (double) width * height / self->total, x = 0, y = 0;

  for (guint first = 0, end; first < self->tiles->len; first = end)
    {
      gboolean is_column = width - x >= height - y;
      double side = fmax (is_column ? height - y : width - x, 1);
      double largest = get_tile (self, first)->weight * scale, sum = 0, worst = INFINITY, at = 0;

      for (end = first; end < self->tiles->len; end++)
        {
          double area = get_tile (self, end)->weight * scale;
          double ratio = get_worst_ratio (fmax (largest, area), area, sum + area, side);

          if (ratio > worst)
            break;
          worst = ratio;
          sum += area;
        }
      for (guint i = first; i < end && sum > 0; i++)
        {
          double length = side * get_tile (self, i)->weight * scale / sum;

          if (is_column)
            place (get_tile (self, i), x, y + at, sum / side, length);
          else
            place (get_tile (self, i), x + at, y, length, sum / side);
          at += length;
        }
      *(is_column ? &x : &y) += sum / side;
    }
}

GtkWidget *
kg_treemap_add (KgTreemap *self, const char *title, const char *figure, double weight)
{
  static const KgColor colors[] = { KG_COLOR_BLUE, KG_COLOR_GREEN, KG_COLOR_PURPLE, KG_COLOR_ORANGE,
                                    KG_COLOR_YELLOW };
  g_autofree char *text = g_strjoin ("\n", title, figure, NULL);
  g_autofree char *style = g_strconcat (
      "profile-color-", kg_color_get_name (colors[self->tiles->len % G_N_ELEMENTS (colors)]), NULL);
  GtkWidget *label = g_object_new (GTK_TYPE_INSCRIPTION, "text", text, "min-chars", 0, "min-lines",
                                   0, "xalign", 0.5, "yalign", 0.5, "text-overflow",
                                   GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  Tile tile = { g_object_new (GTK_TYPE_BUTTON, "child", label, "tooltip-text", text, NULL),
                weight };

  kg_accessible_set_name (tile.button, text);
  gtk_widget_add_css_class (tile.button, style);
  gtk_widget_set_parent (tile.button, GTK_WIDGET (self));
  g_array_append_val (self->tiles, tile);
  self->total += weight;
  return tile.button;
}

static void
kg_treemap_dispose (GObject *object)
{
  KgTreemap *self = KG_TREEMAP (object);

  for (guint i = 0; self->tiles != NULL && i < self->tiles->len; i++)
    gtk_widget_unparent (get_tile (self, i)->button);
  g_clear_pointer (&self->tiles, g_array_unref);

  G_OBJECT_CLASS (kg_treemap_parent_class)->dispose (object);
}

static void
kg_treemap_class_init (KgTreemapClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_treemap_dispose;
  GTK_WIDGET_CLASS (klass)->size_allocate = kg_treemap_size_allocate;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "treemap");
}

static void
kg_treemap_init (KgTreemap *self)
{
  self->tiles = g_array_new (FALSE, FALSE, sizeof (Tile));
  gtk_widget_set_size_request (GTK_WIDGET (self), -1, HEIGHT);
}
