#include "editors/kg-element-form.h"

#include "editors/kg-encoding-row.h"
#include "kg-bytes.h"
#include "kg-encoding.h"
#include "kg-geo.h"
#include "kg-label.h"
#include "kg-units.h"

#include <glib/gi18n.h>

#define SAMPLED_PAIRS 8
#define LAST_BIT G_GINT64_CONSTANT (4294967295)

typedef struct
{
  KgShape shape;
  const KgRole *role;
  double time_unit;
  guint n_pairs;
} State;

static const struct
{
  KgKind kind;
  const char *title;
  const char *description;
  const char *value_title;
  const char *rows[4];
} shapes[] = {
  [KG_SHAPE_STRING] = { KG_KIND_STRING, NULL, NULL, N_ ("Value") },
  [KG_SHAPE_HASH] = { KG_KIND_HASH,
                      N_ ("Add Field"),
                      N_ ("Added a field"),
                      N_ ("Value"),
                      { "field" } },
  [KG_SHAPE_LIST] = { KG_KIND_LIST, N_ ("Add Item"), N_ ("Added an item"), N_ ("Item") },
  [KG_SHAPE_SET] = { KG_KIND_SET, N_ ("Add Member"), N_ ("Added a member"), N_ ("Member") },
  [KG_SHAPE_ZSET] = { KG_KIND_ZSET,
                      N_ ("Add Member"),
                      N_ ("Added a member"),
                      N_ ("Member"),
                      { "score" } },
  [KG_SHAPE_STREAM] = { KG_KIND_STREAM, N_ ("Add Entry"), N_ ("Added an entry"), NULL, { "id" } },
  [KG_SHAPE_GEO] = { KG_KIND_ZSET,
                     N_ ("Add Place"),
                     N_ ("Added a place"),
                     N_ ("Member"),
                     { "position" } },
  [KG_SHAPE_BITMAP] = { KG_KIND_STRING, N_ ("Set Bit"), N_ ("Set a bit"), NULL, { "bit" } },
  [KG_SHAPE_HYPERLOGLOG] = { KG_KIND_STRING, N_ ("Count Element"), N_ ("Counted an element"),
                             N_ ("Element") },
  [KG_SHAPE_JSON] = { KG_KIND_JSON, NULL, NULL, N_ ("Document") },
};

static State *
get_state (KgForm *form)
{
  return g_object_get_data (G_OBJECT (form), "element-form");
}

/* A stream's fields and values are rows "pair0", "pair1" and so on, in turn. */
static char *
pair_id (guint index)
{
  return g_strdup_printf ("pair%u", index);
}

static void
show_rows (KgForm *form)
{
  static const char *const ids[] = { "field", "score", "position", "bit", "id" };
  State *state = get_state (form);
  gboolean stream = state->shape == KG_SHAPE_STREAM;

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    gtk_widget_set_visible (kg_form_get_row (form, ids[i]),
                            g_strv_contains (shapes[state->shape].rows, ids[i]));
  gtk_widget_set_visible (kg_form_get_row (form, "name-as"),
                          stream || state->shape == KG_SHAPE_HASH);

  for (guint i = 0; i < 2 * state->n_pairs; i++)
    {
      g_autofree char *id = pair_id (i);

      gtk_widget_set_visible (kg_form_get_row (form, id), stream);
    }
}

static void
add_pair (KgForm *form)
{
  State *state = get_state (form);
  guint number = ++state->n_pairs;
  g_autofree char *field_id = pair_id (2 * number - 2);
  g_autofree char *value_id = pair_id (2 * number - 1);
  g_autofree char *field_title = g_strdup_printf (_ ("Field %u"), number);
  g_autofree char *value_title = g_strdup_printf (_ ("Value %u"), number);

  kg_form_add_text (form, field_id, field_title, NULL);
  kg_form_add_text (form, value_id, value_title, NULL);
}

static void
more_clicked_cb (GtkWidget *button, KgForm *form)
{
  g_autofree char *id = pair_id (2 * get_state (form)->n_pairs);

  add_pair (form);
  gtk_widget_grab_focus (kg_form_get_row (form, id));
}

static void
add_rows (KgForm *form)
{
  GtkWidget *more = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Another _Field"), "use-underline",
                                  TRUE, "valign", GTK_ALIGN_CENTER, NULL);

  g_object_set_data_full (G_OBJECT (form), "element-form", g_new0 (State, 1), g_free);
  kg_form_add_text (form, "field", _ ("Field"), NULL);
  kg_form_add_text (form, "score", _ ("Score"), "0");
  kg_form_add_text (form, "position", _ ("Longitude, Latitude"), NULL);
  kg_form_add_text (form, "bit", _ ("Offset of the Bit to Set"), "0");
  adw_entry_row_add_suffix (
      ADW_ENTRY_ROW (kg_form_add_text (form, "id", _ ("ID (* for the next one)"), "*")), more);
  g_signal_connect (more, "clicked", G_CALLBACK (more_clicked_cb), form);
}

static void
add_field_encodings (KgForm *form, GPtrArray *names)
{
  kg_encoding_row_add_for_name (form, "name-as", _ ("Store Field As"), names);
}

void
kg_element_form_add_rows (KgForm *form)
{
  g_autoptr (GPtrArray) no_names = kg_bytes_array_new ();

  add_rows (form);
  add_field_encodings (form, no_names);
}

void
kg_element_form_set_shape (KgForm *form, KgShape shape)
{
  get_state (form)->shape = shape;
  if (shape == KG_SHAPE_STREAM && get_state (form)->n_pairs == 0)
    add_pair (form);
  show_rows (form);
  kg_form_show_value (form,
                      shapes[shape].value_title != NULL ? _ (shapes[shape].value_title) : NULL);
}

static gboolean
fill_entry (KgForm *form, KgEdit *edit, GError **error)
{
  g_autoptr (GPtrArray) pairs = kg_bytes_array_new ();
  g_autofree char *id = g_strstrip (g_strdup (kg_form_get_text (form, "id")));

  for (guint i = 0; i < 2 * get_state (form)->n_pairs; i++)
    {
      g_autofree char *row = pair_id (i);
      g_autofree char *partner = pair_id (i ^ 1);
      GBytes *bytes;

      /* A pair that is left blank is not meant. */
      if (kg_form_get_text (form, row)[0] == '\0' && kg_form_get_text (form, partner)[0] == '\0')
        continue;
      bytes = kg_encoding_row_apply (form, i % 2 == 0 ? "name-as" : "value-as",
                                     kg_form_dup_bytes (form, row, error), error);
      if (bytes == NULL)
        return FALSE;
      g_ptr_array_add (pairs, bytes);
    }

  if (pairs->len == 0)
    return kg_refuse (error, _ ("An entry needs at least one field.")) != NULL;
  if (!g_regex_match_simple ("^(\\*|[0-9]+(-([0-9]+|\\*))?)?$", id, 0, 0))
    return kg_refuse (error, _ ("An ID looks like 1798916961432-0.")) != NULL;

  kg_edit_add_entry (edit, id[0] != '\0' ? id : "*", pairs);
  return TRUE;
}

static gboolean
fill_bit (KgForm *form, KgEdit *edit, GError **error)
{
  g_autofree char *text = g_strstrip (g_strdup (kg_form_get_text (form, "bit")));
  KgRequest *request;

  if (!g_ascii_string_to_signed (text, 10, 0, LAST_BIT, NULL, NULL))
    return kg_refuse (error, _ ("An offset is a whole number up to 4294967295.")) != NULL;

  /* It may lengthen the string, which clearing the bit would not undo. */
  request = kg_request_new ("SETBIT", kg_edit_get_key (edit), NULL);
  kg_request_add_integer (request, g_ascii_strtoll (text, NULL, 10));
  kg_request_add_integer (request, 1);
  kg_edit_add_command (edit, request);
  return TRUE;
}

static gboolean
fill_score (KgForm *form, KgEdit *edit, GBytes *member, GError **error)
{
  g_autoptr (GBytes) score = NULL;
  g_autofree char *text = NULL;
  KgPosition position;

  if (get_state (form)->shape == KG_SHAPE_GEO)
    {
      if (kg_geo_parse (kg_form_get_text (form, "position"), &position, error))
        score = kg_geo_encode (position);
    }
  else if ((text = kg_score_parse (kg_form_get_text (form, "score"), get_state (form)->time_unit,
                                   error)))
    score = kg_bytes_from_text (text);

  if (score != NULL)
    kg_edit_change_score (edit, member, NULL, score);
  return score != NULL;
}

static gboolean
fill_field (KgForm *form, KgEdit *edit, GBytes *value, GError **error)
{
  g_autoptr (GBytes) field = NULL;
  g_autoptr (GBytes) stored = kg_role_wrap (get_state (form)->role, NULL, value);

  if (kg_form_get_text (form, "field")[0] == '\0')
    return kg_refuse (error, _ ("The field needs a name.")) != NULL;
  field = kg_encoding_row_apply (form, "name-as", kg_form_dup_bytes (form, "field", error), error);
  if (field == NULL)
    return FALSE;

  kg_edit_change_field (edit, field, NULL, stored);
  return TRUE;
}

gboolean
kg_element_form_fill (KgForm *form, KgEdit *edit, GError **error)
{
  KgShape shape = get_state (form)->shape;
  g_autoptr (GBytes) value = NULL;

  if (shape == KG_SHAPE_STREAM)
    return fill_entry (form, edit, error);
  if (shape == KG_SHAPE_BITMAP)
    return fill_bit (form, edit, error);
  value = kg_encoding_row_apply (form, "value-as", kg_form_dup_value (form, error), error);
  if (value == NULL)
    return FALSE;
  if (shape == KG_SHAPE_HASH)
    return fill_field (form, edit, value, error);
  if (shape == KG_SHAPE_ZSET || shape == KG_SHAPE_GEO)
    return fill_score (form, edit, value, error);

  if (shape == KG_SHAPE_STRING)
    kg_edit_change_string (edit, NULL, value);
  else if (shape == KG_SHAPE_JSON)
    kg_edit_change_json (edit, NULL, value);
  else if (shape == KG_SHAPE_SET)
    kg_edit_change_member (edit, value, TRUE);
  else if (shape == KG_SHAPE_LIST)
    kg_edit_push_item (edit, value,
                       kg_form_get_row (form, "end") && kg_form_get_choice (form, "end") == 1);
  else
    {
      /* Counting stores the count in the value. Doing it now keeps Undo from seeing a change. */
      kg_edit_add_command (edit, kg_request_new ("PFADD", kg_edit_get_key (edit), value, NULL));
      kg_edit_add_command (edit, kg_request_new ("PFCOUNT", kg_edit_get_key (edit), NULL));
    }
  return TRUE;
}

static KgEdit *
make_addition (KgForm *form, char **description, GError **error)
{
  KgShape shape = get_state (form)->shape;
  g_autoptr (KgEdit) edit =
      kg_edit_new (kg_form_get_key (form), kg_kind_get_type (shapes[shape].kind));

  *description = g_strdup (_ (shapes[shape].description));
  return kg_element_form_fill (form, edit, error) ? g_steal_pointer (&edit) : NULL;
}

/* A new element most likely looks like those that are there. */
static void
follow_sample (KgForm *form, KgShape shape, KgElement *sample)
{
  State *state = get_state (form);

  if (shape == KG_SHAPE_ZSET && kg_score_is_likely_time (kg_score_from_bytes (sample->value)))
    {
      g_autofree char *now = kg_time_format (g_get_real_time () / 1000, FALSE);

      state->time_unit = kg_score_get_time_unit (kg_score_from_bytes (sample->value));
      gtk_editable_set_text (kg_form_get_row (form, "score"), now);
    }

  for (guint i = 0; shape == KG_SHAPE_STREAM && i < MIN (sample->pairs->len, 2 * SAMPLED_PAIRS);
       i += 2)
    {
      g_autofree char *id = pair_id (i);
      g_autoptr (KgEncoding) encoding = kg_encoding_new (sample->pairs->pdata[i]);
      GBytes *content = kg_encoding_get_content (encoding);
      GBytes *name = content != NULL ? content : sample->pairs->pdata[i];
      g_autofree char *field =
          kg_escape (g_bytes_get_data (name, NULL), MIN (g_bytes_get_size (name), 1000));

      add_pair (form);
      gtk_editable_set_text (kg_form_get_row (form, id), field);
    }
}

static void
collect_encoded (State *state, KgElement *row, GPtrArray *names, GPtrArray *values)
{
  gboolean has_value = state->shape == KG_SHAPE_HASH || state->shape == KG_SHAPE_LIST;

  if (state->shape == KG_SHAPE_HASH)
    g_ptr_array_add (names, g_bytes_ref (row->name));
  if (row->pairs == NULL)
    g_ptr_array_add (values, has_value ? kg_role_unwrap (state->role, row->value, row->size)
                                       : g_bytes_ref (row->name));
  for (guint i = 0; row->pairs != NULL && i < MIN (row->pairs->len, 2 * SAMPLED_PAIRS); i++)
    g_ptr_array_add (i % 2 == 0 ? names : values, g_bytes_ref (row->pairs->pdata[i]));
}

/* An application that reads Java Longs or compressed values would fail on plain text. */
static void
follow_encodings (KgForm *form, GPtrArray *samples)
{
  g_autoptr (GPtrArray) names = kg_bytes_array_new ();
  g_autoptr (GPtrArray) values = kg_bytes_array_new ();

  for (guint i = 0; samples != NULL && i < samples->len; i++)
    collect_encoded (get_state (form), samples->pdata[i], names, values);
  add_field_encodings (form, names);
  kg_encoding_row_add (form, "value-as", names->len > 0 ? _ ("Store Value As") : _ ("Store As"),
                       values);
}

void
kg_element_form_present (GtkWidget *parent,
                         KgKey *key,
                         KgShape shape,
                         const KgRole *role,
                         GPtrArray *samples)
{
  const char *const ends[] = { _ ("End"), _ ("Start"), NULL };
  KgForm *form = kg_form_new (parent, kg_key_get_database (key), kg_key_get_name (key),
                              _ (shapes[shape].title), _ ("_Add"), make_addition);

  if (shape == KG_SHAPE_LIST)
    kg_form_add_choice (form, "end", _ ("Add at the"), ends);
  add_rows (form);
  get_state (form)->role = role;
  get_state (form)->shape = shape;
  follow_encodings (form, samples);
  if (samples != NULL && samples->len > 0)
    follow_sample (form, shape, samples->pdata[0]);
  kg_element_form_set_shape (form, shape);
  kg_form_present (form);
}
