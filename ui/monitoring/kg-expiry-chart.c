#include "monitoring/kg-expiry-chart.h"

#include "widgets/kg-format.h"

#include <glib/gi18n.h>
#include <math.h>

#define N_BARS 90
#define MIN_SPAN ((gint64) N_BARS * 1000)

typedef struct
{
  gint64 span;
  guint tallest;
  guint counts[N_BARS];
  gboolean is_spike[N_BARS];
} Bars;

static void
draw (GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer user_data)
{
  const Bars *bars = user_data;
  double step = (double) width / N_BARS;

  for (int i = 0; i < N_BARS; i++)
    {
      double length = fmax ((double) height * bars->counts[i] / bars->tallest, 2);

      if (bars->is_spike[i])
        cairo_set_source_rgb (cairo, 0.93, 0.2, 0.23);
      else
        cairo_set_source_rgba (cairo, 0.21, 0.52, 0.89, bars->counts[i] > 0 ? 1 : 0.2);
      cairo_rectangle (cairo, round (i * step), height - length,
                       round ((i + 1) * step) - round (i * step) - 1, length);
      cairo_fill (cairo);
    }
}

static gint64
get_time_left (KgCensus *census, guint index)
{
  return ((KgCensusKey *) census->expiring->pdata[index])->deadline - census->time;
}

/* A few keys that last for years must not squeeze all others into the first bar. */
static Bars *
count_bars (KgCensus *census)
{
  Bars *bars = g_new0 (Bars, 1);
  guint last = (census->expiring->len - 1) * 0.95;

  if (census->spikes->len > 0)
    last = MAX (last, g_array_index (census->spikes, KgSpike, census->spikes->len - 1).end - 1);
  bars->span = MAX (get_time_left (census, last) + get_time_left (census, last) / 8, MIN_SPAN);
  for (guint bar = 0, first = 0; bar < N_BARS; first += bars->counts[bar++])
    {
      gint64 time = census->time + (gint64) ceil ((double) bars->span * (bar + 1) / N_BARS);
      guint end = kg_census_count_before (census, time);

      bars->counts[bar] = end - first;
      bars->tallest = MAX (bars->tallest, bars->counts[bar]);
      for (guint spike = 0; spike < census->spikes->len; spike++)
        bars->is_spike[bar] |= MAX (first, g_array_index (census->spikes, KgSpike, spike).first)
                               < MIN (end, g_array_index (census->spikes, KgSpike, spike).end);
    }
  return bars;
}

static GtkWidget *
new_axis (const Bars *bars)
{
  g_autofree char *span = kg_format_ttl (bars->span);
  g_autofree char *tallest = kg_format_count (bars->tallest);
  g_autofree char *middle = g_strdup_printf (_ ("Keys in the tallest bar: %s"), tallest);
  g_autofree char *end = g_strdup_printf (_ ("In %s"), span);
  GtkCenterBox *axis = g_object_new (GTK_TYPE_CENTER_BOX, "css-classes",
                                     (const char *[]){ "caption", "dim-label", NULL }, NULL);

  gtk_center_box_set_start_widget (axis, gtk_label_new (_ ("Now")));
  gtk_center_box_set_center_widget (axis, gtk_label_new (middle));
  gtk_center_box_set_end_widget (axis, gtk_label_new (end));
  return GTK_WIDGET (axis);
}

GtkWidget *
kg_expiry_chart_new (KgCensus *census)
{
  GtkWidget *card =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6,
                    "css-classes", (const char *[]){ "card", "facts", NULL }, NULL);
  GtkDrawingArea *area = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", 90,
                                       "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  Bars *bars = count_bars (census);

  gtk_drawing_area_set_draw_func (area, draw, bars, g_free);
  gtk_box_append (GTK_BOX (card), GTK_WIDGET (area));
  gtk_box_append (GTK_BOX (card), new_axis (bars));
  return card;
}
