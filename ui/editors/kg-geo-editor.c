#include "editors/kg-geo-editor.h"

#include "editors/kg-columns.h"
#include "editors/kg-geo-plot.h"
#include "kg-cancellable.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define PLOTTED_PLACES 50000
#define LISTED_HITS 1000

struct _KgGeoEditor
{
  KgEditor parent_instance;

  GtkEditable *centre_entry;
  GtkEditable *radius_entry;
  KgGeoPlot *plot;
  KgElementTable *table;
  GtkLabel *status;

  KgElements *places;
  GListStore *hits;
  KgPosition centre;
  double metres; /* 0 without a search. */
  GCancellable *searching;
};

G_DEFINE_FINAL_TYPE (KgGeoEditor, kg_geo_editor, KG_TYPE_EDITOR)

static KgKey *
get_key (KgGeoEditor *self)
{
  return kg_editor_get_key (KG_EDITOR (self));
}

static void
describe_places (KgGeoEditor *self)
{
  const GError *error = kg_elements_get_error (self->places);
  g_autofree char *count = kg_format_count (g_list_model_get_n_items (G_LIST_MODEL (self->places)));
  g_autofree char *partial =
      g_strdup_printf (_ ("The first %s places are drawn. A search covers all."), count);

  gtk_label_set_text (self->status, error != NULL ? error->message
                                    : kg_elements_is_complete (self->places)
                                        ? _ ("Click the plot to search around that point.")
                                        : partial);
}

static void
places_changed_cb (KgGeoEditor *self)
{
  if (kg_elements_is_busy (self->places))
    return;

  kg_geo_plot_set_places (self->plot, G_LIST_MODEL (self->places));
  if (self->metres == 0)
    describe_places (self);
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) hits = kg_geo_search_finish (result, &error);
  g_autofree char *count = hits != NULL ? kg_format_count (hits->len) : NULL;
  g_autofree char *text = NULL;
  KgGeoEditor *self = data;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->searching);
  if (hits == NULL)
    {
      gtk_label_set_text (self->status, error->message);
      return;
    }

  text = g_strdup_printf (
      hits->len == LISTED_HITS
          ? _ ("The nearest %s places within the radius")
          : ngettext ("%s place within the radius", "%s places within the radius", hits->len),
      count);
  gtk_label_set_text (self->status, text);
  g_list_store_splice (self->hits, 0, g_list_model_get_n_items (G_LIST_MODEL (self->hits)),
                       hits->pdata, hits->len);
  kg_geo_plot_set_search (self->plot, G_LIST_MODEL (self->hits), self->centre, self->metres);
  gtk_widget_set_visible (GTK_WIDGET (self->table), TRUE);
}

static void
search (KgGeoEditor *self)
{
  kg_geo_search_async (get_key (self), self->centre, self->metres, LISTED_HITS,
                       kg_cancellable_renew (&self->searching), found_cb, self);
}

static void
search_action (KgGeoEditor *self)
{
  g_autoptr (GError) error = NULL;
  KgPosition centre;

  if (kg_geo_parse (gtk_editable_get_text (self->centre_entry), &centre, &error)
      && kg_distance_parse (gtk_editable_get_text (self->radius_entry), &self->metres, &error))
    {
      self->centre = centre;
      search (self);
    }
  else
    gtk_label_set_text (self->status, error->message);
}

static void
picked_cb (KgGeoEditor *self, double longitude, double latitude)
{
  g_autofree char *text = kg_geo_format ((KgPosition){ longitude, latitude });

  gtk_editable_set_text (self->centre_entry, text);
  search_action (self);
}

static void
show_all_action (KgGeoEditor *self)
{
  kg_cancellable_end (&self->searching);
  self->metres = 0;
  kg_geo_plot_set_search (self->plot, NULL, self->centre, 0);
  kg_geo_plot_mark (self->plot, NULL);
  kg_geo_plot_fit (self->plot);
  gtk_widget_set_visible (GTK_WIDGET (self->table), FALSE);
  describe_places (self);
}

static void
zoom_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  kg_geo_plot_zoom (KG_GEO_EDITOR (widget)->plot, g_str_equal (action, "geo.zoom-in") ? 2 : 0.5);
}

static void
selected_cb (KgGeoEditor *self)
{
  kg_geo_plot_mark (self->plot, kg_element_table_get_selected (self->table));
}

static char *
member_cell (KgElement *row, gpointer unused)
{
  return kg_cell_preview (row->name);
}

static char *
position_cell (KgElement *row, gpointer unused)
{
  return kg_score_describe (row->value, KG_SCORE_POSITION);
}

static char *
distance_cell (KgElement *row, gpointer unused)
{
  g_autofree char *metres = kg_format_count (row->index);

  return row->index < 10000 ? g_strdup_printf (_ ("%s m"), metres)
                            : g_strdup_printf (_ ("%.1f km"), row->index / 1000.0);
}

static void
kg_geo_editor_reload (KgEditor *editor, gboolean after_write)
{
  KgGeoEditor *self = KG_GEO_EDITOR (editor);

  if (self->metres > 0)
    search (self);
  if (self->places != NULL)
    {
      kg_elements_reload (self->places);
      return;
    }

  self->places = kg_elements_new (get_key (self));
  g_signal_connect_object (self->places, "changed", G_CALLBACK (places_changed_cb), self,
                           G_CONNECT_SWAPPED);
  kg_elements_set_query (self->places, &(KgQuery){ 0 });
  kg_elements_want (self->places, PLOTTED_PLACES);
}

static gboolean
kg_geo_editor_is_busy (KgEditor *editor)
{
  KgGeoEditor *self = KG_GEO_EDITOR (editor);

  return self->searching != NULL || (self->places != NULL && kg_elements_is_busy (self->places));
}

static void
kg_geo_editor_dispose (GObject *object)
{
  KgGeoEditor *self = KG_GEO_EDITOR (object);

  kg_cancellable_end (&self->searching);
  g_clear_object (&self->places);
  g_clear_object (&self->hits);
  G_OBJECT_CLASS (kg_geo_editor_parent_class)->dispose (object);
}

static void
kg_geo_editor_class_init (KgGeoEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_geo_editor_dispose;
  KG_EDITOR_CLASS (klass)->reload = kg_geo_editor_reload;
  KG_EDITOR_CLASS (klass)->is_busy = kg_geo_editor_is_busy;

  g_type_ensure (KG_TYPE_GEO_PLOT);
  g_type_ensure (KG_TYPE_ELEMENT_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-geo-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, KgGeoEditor, centre_entry);
  gtk_widget_class_bind_template_child (widget_class, KgGeoEditor, radius_entry);
  gtk_widget_class_bind_template_child (widget_class, KgGeoEditor, plot);
  gtk_widget_class_bind_template_child (widget_class, KgGeoEditor, table);
  gtk_widget_class_bind_template_child (widget_class, KgGeoEditor, status);
  gtk_widget_class_bind_template_callback (widget_class, search_action);
  gtk_widget_class_bind_template_callback (widget_class, picked_cb);
  gtk_widget_class_bind_template_callback (widget_class, selected_cb);
  KG_INSTALL_ACTION (widget_class, "geo.search", search_action);
  KG_INSTALL_ACTION (widget_class, "geo.show-all", show_all_action);
  gtk_widget_class_install_action (widget_class, "geo.zoom-in", NULL, zoom_action);
  gtk_widget_class_install_action (widget_class, "geo.zoom-out", NULL, zoom_action);
}

static void
kg_geo_editor_init (KgGeoEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->hits = g_list_store_new (KG_TYPE_ELEMENT);
  kg_element_table_add_column (self->table, &(KgElementColumn){ _ ("Member"), member_cell }, NULL);
  kg_element_table_add_column (
      self->table, &(KgElementColumn){ _ ("Longitude, Latitude"), position_cell, 205, TRUE }, NULL);
  kg_element_table_add_column (
      self->table, &(KgElementColumn){ _ ("Distance"), distance_cell, 100, TRUE }, NULL);
  kg_element_table_set_rows (self->table, G_LIST_MODEL (self->hits));
  kg_editor_set_title (KG_EDITOR (self), _ ("Plot"));
}
