/* Timers that run only while their widget is on screen, so that a hidden tab costs nothing. */

#pragma once

#include <gtk/gtk.h>

typedef void (*KgTickFunc) (gpointer widget);

/* Calls @func with @widget every @milliseconds; 0 stops it. A widget has one timer for each @func.
 */
void kg_ticker_set (gpointer widget, KgTickFunc func, guint milliseconds);
