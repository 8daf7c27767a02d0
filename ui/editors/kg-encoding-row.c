#include "editors/kg-encoding-row.h"

#include "editors/kg-name-text.h"
#include "kg-bytes.h"
#include "kg-encoding.h"
#include "kg-label.h"

#include <glib/gi18n.h>

static void
add_row (KgForm *form, const char *id, const char *title, GPtrArray *encodings)
{
  const char *sample_type = kg_encoding_get_sample_type (encodings->pdata[0]);
  g_autofree const char **names = g_new0 (const char *, encodings->len + 1);
  GtkWidget *row;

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
}

void
kg_encoding_row_add (KgForm *form, const char *id, const char *title, GPtrArray *samples)
{
  g_autoptr (GPtrArray) encodings = kg_encodings_survey (samples);

  if (encodings->len > 1)
    add_row (form, id, title, encodings);
}

void
kg_encoding_row_add_for_name (KgForm *form, const char *id, const char *title, GPtrArray *samples)
{
  g_autoptr (GPtrArray) encodings = kg_encodings_survey (samples);
  g_autoptr (GBytes) java = kg_java_name_encode ("name", 4);

  kg_encodings_offer (encodings, java);
  add_row (form, id, title, encodings);
}

GtkWidget *
kg_encoding_row_add_key_name (KgForm *form, const char *title, GBytes *name)
{
  g_autoptr (GPtrArray) samples = kg_bytes_array_new ();
  gboolean serialised = FALSE;
  g_autofree char *text = name != NULL ? kg_name_to_text (name, &serialised) : NULL;
  GtkWidget *row = kg_form_add_text (form, "name", title, text);

  kg_encoding_row_add_for_name (form, "key-as", _ ("Store Name As"), samples);
  adw_combo_row_set_selected (kg_form_get_row (form, "key-as"), serialised ? 1 : 0);
  return row;
}

GBytes *
kg_encoding_row_dup_key_name (KgForm *form, GError **error)
{
  if (kg_form_get_text (form, "name")[0] == '\0')
    return kg_refuse (error, _ ("The key needs a name."));
  return kg_encoding_row_apply (form, "key-as", kg_form_dup_bytes (form, "name", error), error);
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
