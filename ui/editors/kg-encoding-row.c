#include "editors/kg-encoding-row.h"

#include "kg-encoding.h"

#include <glib/gi18n.h>

gboolean
kg_encoding_row_add (KgForm *form, const char *id, const char *title, GPtrArray *samples)
{
  g_autoptr (GPtrArray) encodings = kg_encodings_survey (samples);
  const char *sample_type = kg_encoding_get_sample_type (encodings->pdata[0]);
  g_autofree const char **names = g_new0 (const char *, encodings->len + 1);
  GtkWidget *row;

  if (encodings->len == 1)
    return FALSE;

  for (guint i = 0; i < encodings->len; i++)
    {
      const char *name = kg_encoding_get_name (encodings->pdata[i]);

      names[i] = name != NULL ? name : _ ("Plain");
    }
  row = kg_form_add_choice (form, id, title, names);
  g_object_set_data_full (G_OBJECT (row), "encodings", g_ptr_array_ref (encodings),
                          (GDestroyNotify) g_ptr_array_unref);
  if (sample_type != NULL)
    {
      g_autofree char *warning =
          /* Translators: %s is a format and a class, such as “Java Product”. */
          g_markup_printf_escaped (_ ("Others are of the type %s, which cannot be typed"),
                                   sample_type);

      adw_action_row_set_subtitle (ADW_ACTION_ROW (row), warning);
    }
  return TRUE;
}

GBytes *
kg_encoding_row_apply (KgForm *form, const char *id, GBytes *typed, GError **error)
{
  GObject *row = kg_form_get_row (form, id);
  g_autoptr (GBytes) content = typed;
  GPtrArray *encodings;
  KgEncoding *chosen;
  GBytes *stored;

  if (row == NULL || content == NULL)
    return g_steal_pointer (&content);
  encodings = g_object_get_data (row, "encodings");
  chosen = encodings->pdata[kg_form_get_choice (form, id)];
  if ((stored = kg_encoding_apply (chosen, content, error)) == NULL)
    g_prefix_error (error, "%s: ", kg_encoding_get_name (chosen));
  return stored;
}
