#include "editors/kg-ticker.h"

typedef struct
{
  GtkWidget *widget;
  KgTickFunc func;
  guint interval;
  guint source;
} Ticker;

static gboolean
tick_cb (gpointer data)
{
  Ticker *ticker = data;

  ticker->func (ticker->widget);
  return G_SOURCE_CONTINUE;
}

static void
stop (Ticker *ticker)
{
  g_clear_handle_id (&ticker->source, g_source_remove);
}

static void
restart (Ticker *ticker)
{
  stop (ticker);
  if (ticker->interval > 0 && gtk_widget_get_mapped (ticker->widget))
    ticker->source = g_timeout_add (ticker->interval, tick_cb, ticker);
}

/* What the widget shows is stale after a time off screen. */
static void
map_cb (Ticker *ticker)
{
  restart (ticker);
  if (ticker->interval > 0)
    ticker->func (ticker->widget);
}

void
kg_ticker_set (gpointer widget, KgTickFunc func, guint milliseconds)
{
  g_autofree char *name = g_strdup_printf ("kg-ticker-%" G_GSIZE_FORMAT, (gsize) func);
  Ticker *ticker = g_object_get_data (widget, name);

  if (ticker == NULL)
    {
      ticker = g_new (Ticker, 1);
      *ticker = (Ticker){ widget, func };
      g_object_set_data_full (widget, name, ticker, g_free);
      g_signal_connect_data (widget, "map", G_CALLBACK (map_cb), ticker, NULL,
                             G_CONNECT_SWAPPED | G_CONNECT_AFTER);
      g_signal_connect_swapped (widget, "unmap", G_CALLBACK (stop), ticker);
    }
  if (ticker->interval == milliseconds)
    return;

  ticker->interval = milliseconds;
  restart (ticker);
}
