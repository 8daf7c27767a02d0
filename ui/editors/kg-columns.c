#include "editors/kg-columns.h"

#include "kg-bytes.h"
#include "kg-encoding.h"
#include "kg-label.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

#define MEASURED_ROWS 30
#define NARROWEST_COLUMN 150
#define CELL_PADDING 24
#define SPARE_ROOM 16
#define LONG_TTL_MS ((gint64) (29 * 24 + 23) * 3600 * 1000)

GBytes *
kg_reading_dup_content (const KgReading *reading, KgElement *row)
{
  if (reading->kind == KG_KIND_SET || reading->kind == KG_KIND_ZSET)
    return kg_role_unwrap (reading->role, row->name, g_bytes_get_size (row->name));
  return kg_role_unwrap (reading->role, row->value, row->size);
}

char *
kg_cell_preview (GBytes *bytes)
{
  return kg_label_preview (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), KG_CELL_LENGTH,
                           NULL);
}

char *
kg_cell_name (KgElement *row, gpointer unused)
{
  return kg_label_from_bytes (row->name, KG_CELL_LENGTH);
}

char *
kg_cell_index (KgElement *row, gpointer unused)
{
  return kg_format_count (row->index);
}

/* A decoded name is marked, since another field may be spelt the same in plain text. */
static char *
field_cell (KgElement *row, gpointer unused)
{
  g_autofree char *chain = NULL;
  g_autofree char *label = kg_label_preview (g_bytes_get_data (row->name, NULL),
                                             g_bytes_get_size (row->name), KG_CELL_LENGTH, &chain);
  g_autoptr (KgEncoding) encoding = chain != NULL ? kg_encoding_new (row->name) : NULL;

  if (chain == NULL)
    return g_steal_pointer (&label);
  if (!kg_encoding_takes_any_text (encoding))
    return g_strdup_printf ("%s  ‹%s›", label, kg_encoding_get_name (encoding));
  return g_strdup_printf ("%s  ‹%.*s›", label, (int) strcspn (chain, " "), chain);
}

static char *
content_cell (KgElement *row, gpointer reading)
{
  g_autoptr (GBytes) content = kg_reading_dup_content (reading, row);
  g_autofree char *label = kg_cell_preview (content);
  g_autofree char *size = row->size > KG_ELEMENT_VALUE_SIZE ? g_format_size (row->size) : NULL;
  g_autofree char *time = NULL;
  gint64 number;

  if (size != NULL)
    return g_strdup_printf ("(%s) %s", size, label);
  if (!g_ascii_string_to_signed (label, 10, 0, G_MAXINT64, &number, NULL)
      || !kg_time_is_plausible (number))
    return g_steal_pointer (&label);
  time = kg_time_format (number, FALSE);
  return g_strdup_printf ("%s  ‹%s›", label, time);
}

static char *
ttl_cell (KgElement *row, gpointer unused)
{
  gint64 left = row->deadline - g_get_real_time () / 1000;

  if (row->deadline == 0)
    return NULL;
  return left > 0 ? kg_format_ttl (left) : g_strdup (_ ("Expired"));
}

static int
measure_cell (GtkWidget *table, const char *text)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (table, text);
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  return width + CELL_PADDING;
}

static int
measure_cells (GtkWidget *table, KgElements *rows, KgCellFunc func, KgReading *reading)
{
  int widest = 0;
  KgElement *row;

  for (guint i = 0; i < MEASURED_ROWS && (row = kg_elements_get (rows, i)) != NULL; i++)
    {
      g_autofree char *label = func (row, reading);
      int width = measure_cell (table, label);

      widest = MAX (widest, width);
    }
  return widest;
}

static int
measure_text (GtkWidget *table, KgElements *rows, KgCellFunc func, KgReading *reading)
{
  int widest = measure_cells (table, rows, func, reading);

  return MAX (widest + SPARE_ROOM, NARROWEST_COLUMN);
}

/* There is room for a TTL that is set later too, in the window's language. */
static int
measure_ttls (GtkWidget *table, KgElements *rows)
{
  g_autofree char *usual = kg_format_ttl (LONG_TTL_MS);
  int least = measure_cell (table, usual), widest = measure_cells (table, rows, ttl_cell, NULL);

  return MAX (least, widest);
}

/* Names get less than half of the table, unless the values leave more. */
static int
measure_fields (GtkWidget *table, KgElements *rows, KgReading *reading)
{
  int wanted = measure_text (table, rows, field_cell, reading);
  int room = 0, share;

  for (GtkWidget *widget = table; room == 0 && widget != NULL;
       widget = gtk_widget_get_parent (widget))
    room = gtk_widget_get_width (widget);
  room -= reading->has_ttls ? measure_ttls (table, rows) : 0;
  share = MAX (room * 0.45, 250);
  if (wanted <= share)
    return wanted;
  return CLAMP (room - measure_text (table, rows, content_cell, reading), share, wanted);
}

static char *
score_cell (KgElement *row, gpointer data)
{
  const KgReading *reading = data;

  return kg_score_describe (row->value, reading->scores);
}

static char *
entry_time_cell (KgElement *row, gpointer unused)
{
  g_autofree char *id = kg_label_from_bytes (row->name, 50);
  gint64 time = g_ascii_strtoll (id, NULL, 10);

  return kg_time_is_plausible (time) ? kg_time_format (time, FALSE) : NULL;
}

static char *
pairs_cell (KgElement *row, gpointer unused)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < row->pairs->len && text->len < KG_CELL_LENGTH; i++)
    {
      g_autofree char *label = kg_cell_preview (row->pairs->pdata[i]);

      g_string_append (g_string_append (text, i == 0 ? "" : i % 2 == 1 ? ": " : ",  "), label);
    }
  return g_string_free (text, FALSE);
}

static const char *
choose (const char *role_heading, const char *heading)
{
  return role_heading != NULL ? _ (role_heading) : heading;
}

static void
install_scores (KgElementTable *table, KgReading *reading, const char *name, const char *value)
{
  const struct
  {
    const char *title;
    int width;
  } scores[] = {
    [KG_SCORE_NUMBER] = { _ ("Score"), 150 },
    [KG_SCORE_TIME] = { _ ("Time"), 205 },
    [KG_SCORE_POSITION] = { _ ("Longitude, Latitude"), 205 },
  };

  if (reading->scores != KG_SCORE_POSITION)
    kg_element_table_add_column (
        table, &(KgElementColumn){ _ ("Rank"), kg_cell_index, 76, TRUE, TRUE }, NULL);
  kg_element_table_add_column (
      table, &(KgElementColumn){ choose (name, _ ("Member")), content_cell }, reading);
  kg_element_table_add_column (table,
                               &(KgElementColumn){ choose (value, scores[reading->scores].title),
                                                   score_cell, scores[reading->scores].width,
                                                   TRUE },
                               reading);
}

GtkColumnViewColumn *
kg_columns_install (KgElementTable *table, KgElements *rows, KgReading *reading)
{
  const char *name = reading->role != NULL ? reading->role->name_heading : NULL;
  const char *value = reading->role != NULL ? reading->role->value_heading : NULL;

  kg_element_table_remove_columns (table);
  switch (reading->kind)
    {
    case KG_KIND_HASH:
      kg_element_table_add_column (
          table,
          &(KgElementColumn){ choose (name, _ ("Field")), field_cell,
                              measure_fields (GTK_WIDGET (table), rows, reading) },
          NULL);
      kg_element_table_add_column (
          table, &(KgElementColumn){ choose (value, _ ("Value")), content_cell }, reading);
      if (!reading->has_ttls)
        return NULL;
      return kg_element_table_add_column (
          table,
          &(KgElementColumn){ _ ("TTL"), ttl_cell, measure_ttls (GTK_WIDGET (table), rows), TRUE,
                              TRUE },
          NULL);
    case KG_KIND_LIST:
      kg_element_table_add_column (
          table, &(KgElementColumn){ _ ("Index"), kg_cell_index, 76, TRUE, TRUE }, NULL);
      kg_element_table_add_column (
          table, &(KgElementColumn){ choose (value, _ ("Item")), content_cell }, reading);
      return NULL;
    case KG_KIND_SET:
      kg_element_table_add_column (
          table, &(KgElementColumn){ choose (name, _ ("Member")), content_cell }, reading);
      return NULL;
    case KG_KIND_ZSET:
      install_scores (table, reading, name, value);
      return NULL;
    default:
      kg_element_table_add_column (table, &(KgElementColumn){ _ ("ID"), kg_cell_name, 160 }, NULL);
      kg_element_table_add_column (
          table, &(KgElementColumn){ _ ("Time"), entry_time_cell, 170, .dim = TRUE }, NULL);
      kg_element_table_add_column (table, &(KgElementColumn){ _ ("Fields"), pairs_cell }, NULL);
      return NULL;
    }
}

char *
kg_kind_format_length (KgKind kind, guint64 length)
{
  g_autofree char *count = kg_format_count (length);

  switch (kind)
    {
    case KG_KIND_HASH:
      return g_strdup_printf (ngettext ("%s field", "%s fields", length), count);
    case KG_KIND_LIST:
      return g_strdup_printf (ngettext ("%s item", "%s items", length), count);
    case KG_KIND_SET:
    case KG_KIND_ZSET:
      return g_strdup_printf (ngettext ("%s member", "%s members", length), count);
    case KG_KIND_STREAM:
      return g_strdup_printf (ngettext ("%s entry", "%s entries", length), count);
    default:
      return g_format_size (length);
    }
}
