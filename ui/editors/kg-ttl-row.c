#include "editors/kg-ttl-row.h"

#include "kg-units.h"

#include <glib/gi18n.h>

gboolean
kg_ttl_row_read (KgForm *form, gint64 *ttl, GError **error)
{
  g_autofree char *text = g_strstrip (g_strdup (kg_form_get_text (form, "ttl")));

  /* Other tools, and TTL itself, spell "none" as -1. */
  *ttl = KG_TTL_NONE;
  return text[0] == '\0' || g_str_equal (text, "-1") || kg_duration_parse (text, ttl, error);
}

static void
update_hint (KgForm *form)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *time = NULL;
  g_autofree char *hint = NULL;
  gint64 ttl;

  if (!kg_ttl_row_read (form, &ttl, &error))
    kg_form_set_hint (form, error->message);
  else if (ttl == KG_TTL_NONE)
    kg_form_set_hint (form,
                      _ ("Never expires. Type seconds, a duration such as “1h 30m”, or a date."));
  else
    {
      time = kg_time_format (g_get_real_time () / 1000 + ttl, FALSE);
      hint = g_strdup_printf (_ ("Expires at %s."), time);
      kg_form_set_hint (form, hint);
    }
}

static void
clear_clicked_cb (KgForm *form)
{
  gtk_editable_set_text (kg_form_get_row (form, "ttl"), "");
  gtk_widget_activate_action (GTK_WIDGET (form), "form.submit", NULL);
}

void
kg_ttl_row_add (KgForm *form, gint64 ttl, gboolean subject)
{
  g_autofree char *text = ttl > 0 ? kg_duration_format ((ttl + 999) / 1000 * 1000) : NULL;
  GtkWidget *row = kg_form_add_text (
      form, "ttl", subject ? _ ("Expires In") : _ ("TTL, such as 90s or 2h (optional)"), text);
  GtkWidget *clear;

  if (!subject)
    return;

  g_signal_connect_object (row, "changed", G_CALLBACK (update_hint), form, G_CONNECT_SWAPPED);
  update_hint (form);
  if (ttl <= 0)
    return;

  clear = g_object_new (GTK_TYPE_BUTTON, "label", _ ("_Never Expire"), "use-underline", TRUE,
                        "valign", GTK_ALIGN_CENTER, NULL);
  g_signal_connect_object (clear, "clicked", G_CALLBACK (clear_clicked_cb), form,
                           G_CONNECT_SWAPPED);
  adw_entry_row_add_suffix (ADW_ENTRY_ROW (row), clear);
}
