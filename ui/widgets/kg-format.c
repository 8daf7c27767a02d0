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

char *
kg_format_markup (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return g_markup_escape_text (valid, -1);
}
