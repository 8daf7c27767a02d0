#include "monitoring/kg-topology-slots.h"

#include "kg-cluster-nodes.h"
#include "kg-map.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

#define MAX_LISTED_RANGES 12

guint
kg_topology_slots_count (GArray *slots)
{
  guint count = 0;

  for (guint i = 0; i < slots->len; i++)
    count += g_array_index (slots, KgSlotRange, i).last
             - g_array_index (slots, KgSlotRange, i).first + 1;
  return count;
}

char *
kg_topology_slots_describe (GArray *slots)
{
  guint count = kg_topology_slots_count (slots);
  g_autofree char *number = kg_format_count (count);
  g_autoptr (GString) ranges = g_string_new (NULL);

  for (guint i = 0; i < MIN (slots->len, MAX_LISTED_RANGES); i++)
    {
      KgSlotRange range = g_array_index (slots, KgSlotRange, i);

      g_string_append_printf (ranges, i > 0 ? ", %d" : "%d", range.first);
      if (range.last > range.first)
        g_string_append_printf (ranges, "–%d", range.last);
    }
  if (slots->len > MAX_LISTED_RANGES)
    g_string_append (ranges, ", …");
  return g_strdup_printf (ngettext ("%s slot: %s", "%s slots: %s", count), number, ranges->str);
}

static void
draw_cb (GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer user_data)
{
  GArray *slots = user_data;
  double scale = (double) width / KG_N_SLOTS;
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (GTK_WIDGET (area)), &color);
  gdk_cairo_set_source_rgba (cairo, &color);
  for (guint i = 0; i < slots->len; i++)
    {
      KgSlotRange range = g_array_index (slots, KgSlotRange, i);

      cairo_rectangle (cairo, range.first * scale, 0,
                       MAX ((range.last - range.first + 1) * scale, 1), height);
    }
  cairo_fill (cairo);
}

GtkWidget *
kg_topology_slots_new_bar (GArray *slots)
{
  GtkWidget *bar = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", 180, "content-height", 8,
                                 "valign", GTK_ALIGN_CENTER, "overflow", GTK_OVERFLOW_HIDDEN,
                                 "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_widget_add_css_class (bar, "slot-bar");
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (bar), draw_cb, g_array_copy (slots),
                                  (GDestroyNotify) g_array_unref);
  return bar;
}
