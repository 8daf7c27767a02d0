#include "editors/kg-element-form.h"

#include "kg-bytes.h"
#include "kg-chain.h"
#include "kg-geo.h"
#include "kg-label.h"
#include "kg-units.h"

#include <glib/gi18n.h>

#define SAMPLED_PAIRS 8
#define SAMPLED_BYTES 16384
#define LAST_BIT G_GINT64_CONSTANT (4294967295)

typedef struct
{
  KgShape shape;
  const KgRole *role;
  int time_unit;
  guint n_pairs;
  gboolean kryo_names;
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

void
kg_element_form_add_rows (KgForm *form, gboolean java_names)
{
  g_autoptr (GBytes) field = java_names ? kg_java_name_encode ("", 0) : NULL;
  GtkWidget *more = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Another _Field"), "use-underline",
                                  TRUE, "valign", GTK_ALIGN_CENTER, NULL);

  g_object_set_data_full (G_OBJECT (form), "element-form", g_new0 (State, 1), g_free);
  kg_form_add_name (form, "field", _ ("Field"), field);
  kg_form_add_text (form, "score", _ ("Score"), "0");
  kg_form_add_text (form, "position", _ ("Longitude, Latitude"), NULL);
  kg_form_add_text (form, "bit", _ ("Offset of the Bit to Set"), "0");
  adw_entry_row_add_suffix (
      ADW_ENTRY_ROW (kg_form_add_text (form, "id", _ ("ID (* for the next one)"), "*")), more);
  g_signal_connect (more, "clicked", G_CALLBACK (more_clicked_cb), form);
  add_pair (form);
}

void
kg_element_form_set_shape (KgForm *form, KgShape shape)
{
  get_state (form)->shape = shape;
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
      GBytes *bytes = kg_form_dup_name (form, row, error);

      if (bytes == NULL)
        return FALSE;
      g_ptr_array_add (pairs, bytes);

      /* A pair that is left blank is not meant. */
      if (i % 2 == 1
          && g_bytes_get_size (bytes) + g_bytes_get_size (pairs->pdata[pairs->len - 2]) == 0)
        g_ptr_array_set_size (pairs, pairs->len - 2);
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

static GBytes *
new_empty_kryo_string (void)
{
  return g_bytes_new_static ("\x03\x81", 2);
}

static GBytes *
dup_field (KgForm *form, GError **error)
{
  g_autoptr (GBytes) typed = kg_form_dup_name (form, "field", error);
  g_autoptr (GBytes) empty = new_empty_kryo_string ();
  g_autoptr (KgChain) chain = NULL;
  gsize length;

  if (typed == NULL || !get_state (form)->kryo_names
      || kg_java_name_peek (g_bytes_get_data (typed, NULL), g_bytes_get_size (typed), &length))
    return g_steal_pointer (&typed);
  chain = kg_chain_decode (empty, (const char *[]){ "kryo-string", "text", NULL },
                           &(KgDecodeOptions) KG_DECODE_OPTIONS_INIT);
  return kg_chain_encode (chain, typed, error);
}

static gboolean
fill_field (KgForm *form, KgEdit *edit, GBytes *value, GError **error)
{
  g_autoptr (GBytes) field = dup_field (form, error);
  g_autoptr (GBytes) stored = kg_role_wrap (get_state (form)->role, NULL, value);

  if (field == NULL)
    return FALSE;
  if (kg_form_get_text (form, "field")[0] == '\0')
    return kg_refuse (error, _ ("The field needs a name.")) != NULL;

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
  if ((value = kg_form_dup_value (form, error)) == NULL)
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

  if (shape == KG_SHAPE_ZSET
      && (state->time_unit = kg_score_get_time_unit (kg_score_from_bytes (sample->value))) > 0)
    {
      g_autofree char *now = kg_time_format (g_get_real_time () / 1000, FALSE);

      gtk_editable_set_text (kg_form_get_row (form, "score"), now);
    }

  for (guint i = 0; shape == KG_SHAPE_STREAM && i < MIN (sample->pairs->len, 2 * SAMPLED_PAIRS);
       i += 2)
    {
      g_autofree char *id = pair_id (i);
      g_autofree char *field = kg_escape (g_bytes_get_data (sample->pairs->pdata[i], NULL),
                                          MIN (g_bytes_get_size (sample->pairs->pdata[i]), 1000));

      if (i > 0)
        add_pair (form);
      gtk_editable_set_text (kg_form_get_row (form, id), field);
    }
}

static gboolean
is_read_by (GBytes *bytes, const char *id)
{
  KgDecodeOptions options = { .max_size = SAMPLED_BYTES, .max_nodes = SAMPLED_BYTES };
  g_autoptr (KgChain) chain = NULL;

  if (g_bytes_get_size (bytes) > SAMPLED_BYTES)
    return FALSE;
  chain = kg_chain_decode (bytes, NULL, &options);
  return g_str_equal (kg_chain_get_layer (chain, 0)->id, id);
}

/* An application that reads Java or Kryo objects would fail on plain text, so the value starts as
 * such a string. */
static void
follow_encoding (KgForm *form, KgShape shape, KgElement *sample)
{
  g_autoptr (GBytes) empty = kg_java_name_encode ("", 0);
  g_autoptr (GBytes) magic = g_bytes_new_from_bytes (empty, 0, 4);
  g_autoptr (GBytes) empty_kryo = new_empty_kryo_string ();
  g_autoptr (GBytes) content = NULL;

  content = shape == KG_SHAPE_HASH || shape == KG_SHAPE_LIST
                ? kg_role_unwrap (get_state (form)->role, sample->value, sample->size)
                : g_bytes_ref (sample->name);
  if (kg_bytes_begin_with (content, magic))
    kg_form_set_value (form, empty);
  else if (is_read_by (content, "kryo-string") || is_read_by (content, "kryo"))
    kg_form_set_value (form, empty_kryo);

  get_state (form)->kryo_names = shape == KG_SHAPE_HASH && is_read_by (sample->name, "kryo-string");
  if (get_state (form)->kryo_names)
    kg_form_set_hint (form, _ ("The name is stored as a Kryo string, like the others."));
}

void
kg_element_form_present (GtkWidget *parent,
                         KgKey *key,
                         KgShape shape,
                         const KgRole *role,
                         KgElement *sample)
{
  const char *const ends[] = { _ ("End"), _ ("Start"), NULL };
  KgForm *form = kg_form_new (parent, kg_key_get_database (key), kg_key_get_name (key),
                              _ (shapes[shape].title), _ ("_Add"), make_addition);
  gsize length;

  if (shape == KG_SHAPE_LIST)
    kg_form_add_choice (form, "end", _ ("Add at the"), ends);
  kg_element_form_add_rows (form,
                            shape == KG_SHAPE_HASH && sample != NULL
                                && kg_java_name_peek (g_bytes_get_data (sample->name, NULL),
                                                      g_bytes_get_size (sample->name), &length));
  get_state (form)->role = role;
  if (sample != NULL)
    follow_sample (form, shape, sample);
  kg_element_form_set_shape (form, shape);
  if (sample != NULL)
    follow_encoding (form, shape, sample);
  kg_form_present (form);
}
