#include "widgets/kg-format.h"

#include <glib/gi18n.h>

#define HOUR 3600
#define DAY 86400

char *
kg_format_count (guint64 count)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" G_GUINT64_FORMAT, count);
  for (gssize at = (gssize) text->len - 3; at > 0; at -= 3)
    /* Translators: this stands between groups of three digits, as in 1,000,000. */
    g_string_insert (text, at, C_ ("thousands separator", ","));
  return g_string_free (text, FALSE);
}

char *
kg_format_short_count (guint64 count)
{
  static const char units[] = "KMGTPE";
  double scaled = (double) count / 1000;
  int unit = 0;

  if (count < 1000)
    return kg_format_count (count);
  for (; scaled >= 999.5; unit++)
    scaled /= 1000;
  return g_strdup_printf ("%.*f%c", scaled < 9.95 ? 1 : 0, scaled, units[unit]);
}

char *
kg_format_ttl (gint64 milliseconds)
{
  gint64 seconds = milliseconds <= 0 ? 0 : (milliseconds - 1) / 1000 + 1;
  int hours = (int) (seconds % DAY / HOUR);
  int minutes = (int) (seconds % HOUR / 60);

  if (seconds >= DAY)
    {
      g_autofree char *days = kg_format_count (seconds / DAY);

      /* Translators: a time to live in days and hours. */
      return g_strdup_printf (_ ("%s d %d h"), days, hours);
    }
  if (hours > 0)
    return g_strdup_printf ("%d:%02d:%02d", hours, minutes, (int) (seconds % 60));
  return g_strdup_printf ("%d:%02d", minutes, (int) (seconds % 60));
}
