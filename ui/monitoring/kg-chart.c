#include "monitoring/kg-chart.h"

#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>
#include <math.h>

#define N_VALUES 60
#define LINE_WIDTH 2.0
#define HEADROOM 12.0

struct _KgChart
{
  AdwBin parent_instance;

  GtkLabel *title;
  GtkLabel *figure;
  GtkLabel *caption;
  GtkDrawingArea *plot;

  KgChartFormat format;
  double values[N_VALUES]; /* the newest last */
  int n_values;            /* the first few are stretched over the whole width */
  double peak;
};

G_DEFINE_FINAL_TYPE (KgChart, kg_chart, ADW_TYPE_BIN)

/* Draws the values from @first up to the next gap, and returns the index of that gap. */
static int
draw_run (KgChart *self, cairo_t *cairo, int first, int width, int height)
{
  double step = (double) width / MAX (self->n_values - 1, 1);
  double left = width - (N_VALUES - 1) * step;
  double scale = self->peak > 0 ? (height - HEADROOM) / self->peak : 0;
  int end = first;

  cairo_move_to (cairo, left + (first - 1) * step,
                 height - LINE_WIDTH - self->values[first] * scale);
  for (; end < N_VALUES && !isnan (self->values[end]); end++)
    cairo_line_to (cairo, left + end * step, height - LINE_WIDTH - self->values[end] * scale);
  cairo_stroke_preserve (cairo);
  cairo_line_to (cairo, left + (end - 1) * step, height);
  cairo_line_to (cairo, left + (first - 1) * step, height);
  cairo_save (cairo);
  cairo_clip (cairo);
  cairo_paint_with_alpha (cairo, 0.16);
  cairo_restore (cairo);
  return end;
}

static void
draw (GtkDrawingArea *plot, cairo_t *cairo, int width, int height, gpointer user_data)
{
  KgChart *self = user_data;
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (GTK_WIDGET (plot)), &color);
  gdk_cairo_set_source_rgba (cairo, &color);
  cairo_set_line_width (cairo, LINE_WIDTH);
  cairo_set_line_join (cairo, CAIRO_LINE_JOIN_ROUND);
  for (int i = 0; i < N_VALUES; i++)
    if (!isnan (self->values[i]))
      i = draw_run (self, cairo, i, width, height);
}

void
kg_chart_add (KgChart *self, double value, const char *reason)
{
  g_autofree char *figure = isnan (value) ? g_strdup ("–") : self->format (value);
  g_autofree char *peak = NULL, *caption = NULL;

  memmove (self->values, self->values + 1, (N_VALUES - 1) * sizeof (double));
  self->values[N_VALUES - 1] = value;
  self->n_values = MIN (self->n_values + 1, N_VALUES);
  self->peak = 0;
  for (int i = 0; i < N_VALUES; i++)
    self->peak = fmax (self->peak, self->values[i]);

  peak = self->format (self->peak);
  caption = g_strdup_printf (_ ("peak %s"), peak);
  gtk_label_set_text (self->figure, figure);
  gtk_label_set_text (self->caption, isnan (value) ? reason : caption);
  gtk_widget_queue_draw (GTK_WIDGET (self->plot));
}

static void
kg_chart_class_init (KgChartClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-chart.ui");
  gtk_widget_class_bind_template_child (widget_class, KgChart, title);
  gtk_widget_class_bind_template_child (widget_class, KgChart, figure);
  gtk_widget_class_bind_template_child (widget_class, KgChart, caption);
  gtk_widget_class_bind_template_child (widget_class, KgChart, plot);
}

static void
kg_chart_init (KgChart *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (self->plot, draw, self, NULL);
  for (int i = 0; i < N_VALUES; i++)
    self->values[i] = NAN;
}

KgChart *
kg_chart_new (const char *title, const char *color, KgChartFormat format)
{
  KgChart *self = g_object_new (KG_TYPE_CHART, NULL);
  g_autofree char *style = g_strconcat ("profile-color-", color, NULL);

  self->format = format;
  gtk_label_set_text (self->title, title);
  gtk_widget_add_css_class (GTK_WIDGET (self->plot), style);
  return self;
}
