#include "monitoring/kg-overview.h"

#include "kg-cancellable.h"
#include "monitoring/kg-chart.h"
#include "monitoring/kg-facts.h"
#include "monitoring/kg-node-picker.h"
#include "monitoring/kg-table.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>
#include <math.h>

#define READING_INTERVAL_MS 1000

struct _KgOverview
{
  AdwBin parent_instance;

  GtkLabel *product;
  GtkLabel *subtitle;
  KgNodePicker *nodes;
  GtkStack *states;
  AdwStatusPage *lack;
  GtkStack *views;
  GtkWidget *switcher;
  GtkFlowBox *chart_box;
  KgFacts *facts;
  KgTable *fields;

  KgChart *charts[KG_N_METRICS];
  KgDatabase *database;
  GCancellable *cancellable;
  guint timer;
  KgReply *replies; /* the last reading: INFO for each primary, or nil */
  GPtrArray *infos; /* a KgInfo for each that answered */
  gint64 read_at;   /* 0 after a pause, which no rate should span */
};

G_DEFINE_FINAL_TYPE (KgOverview, kg_overview, ADW_TYPE_BIN)

static void start_reading (gpointer user_data);

static char *
format_count (double value)
{
  return kg_format_count (round (value));
}

static char *
format_size (double value)
{
  return g_format_size (value);
}

static char *
format_percent (double value)
{
  return g_strdup_printf ("%.0f%%", value);
}

static void
show_subtitle (KgOverview *self, const GError *error)
{
  KgSession *session = kg_database_get_session (self->database);
  g_auto (GStrv) primaries = kg_session_dup_primaries (session);
  guint count = g_strv_length (primaries);
  gboolean is_partial = self->infos != NULL && self->infos->len < count;
  g_autofree char *text = NULL;

  if (error != NULL)
    text = g_strdup (error->message);
  else if (is_partial)
    text = g_strdup_printf (_ ("Primaries that answer: %u of %u; the charts add up only those"),
                            self->infos->len, count);
  else if (kg_session_get_topology (session) == KG_TOPOLOGY_CLUSTER)
    text = g_strdup_printf (ngettext ("Cluster with %u primary",
                                      "Cluster with %u primaries; the charts add them up", count),
                            count);
  else if (kg_session_get_topology (session) == KG_TOPOLOGY_SENTINEL)
    text = g_strdup_printf (_ ("%s, found through Sentinel"),
                            kg_node_picker_get_address (self->nodes));
  else
    text = kg_profile_dup_address (kg_session_get_profile (session));
  gtk_label_set_text (self->subtitle, text);
  gtk_widget_set_css_classes (
      GTK_WIDGET (self->subtitle),
      (const char *[]){ error != NULL || is_partial ? "error" : "dim-label", NULL });
}

static void
show_fields (KgOverview *self, const KgInfo *info)
{
  g_autoptr (GPtrArray) rows = kg_table_rows_new ();
  guint n_fields;
  const KgInfoField *fields = kg_info_get_fields (info, &n_fields);

  for (guint i = 0; i < n_fields; i++)
    {
      KgTableRow *row = kg_table_rows_add (rows);

      row->cells[0] = g_strdup (fields[i].name);
      row->cells[1] = g_strdup (fields[i].value);
      row->cells[2] = g_strdup (fields[i].section);
    }
  kg_table_set_rows (self->fields, rows);
}

static void
show_node (KgOverview *self)
{
  g_autofree char *product = NULL;
  g_autoptr (KgInfo) info = NULL;
  const KgReply *reply;

  if (self->replies == NULL)
    return;
  reply = kg_reply_get_element (self->replies, kg_node_picker_get_index (self->nodes));
  info = kg_info_new (kg_reply_get_data (reply, NULL));
  product = kg_reply_get_kind (reply) == KG_REPLY_NIL ? g_strdup (_ ("No Answer"))
                                                      : kg_facts_dup_product (info);
  gtk_label_set_text (self->product, product);
  if (g_str_equal (gtk_stack_get_visible_child_name (self->views), "fields"))
    show_fields (self, info);
  else
    kg_facts_show (self->facts, info);
}

static void
take_reading (KgOverview *self, const KgReply *replies)
{
  g_autoptr (GPtrArray) before = g_steal_pointer (&self->infos);
  gint64 now = g_get_monotonic_time ();

  self->infos = g_ptr_array_new_with_free_func ((GDestroyNotify) kg_info_free);
  for (gsize i = 0; i < kg_reply_get_length (replies); i++)
    {
      const KgReply *reply = kg_reply_get_element (replies, i);

      if (kg_reply_get_kind (reply) != KG_REPLY_NIL)
        g_ptr_array_add (self->infos, kg_info_new (kg_reply_get_data (reply, NULL)));
    }
  if (self->infos->len == 0)
    g_ptr_array_add (self->infos, kg_info_new (""));
  g_clear_pointer (&self->replies, kg_reply_unref);
  self->replies = kg_reply_ref (replies);
  for (KgMetric metric = 0; metric < KG_N_METRICS; metric++)
    kg_chart_add (self->charts[metric],
                  kg_info_measure (metric, self->read_at != 0 ? before : NULL, self->infos,
                                   (double) (now - self->read_at) / G_USEC_PER_SEC),
                  !kg_info_has_metric (self->infos->pdata[0], metric) ? _ ("not reported")
                  : metric == KG_METRIC_HIT_RATE                      ? _ ("no lookups")
                                                                      : _ ("measuring"));
  self->read_at = now;
  show_node (self);
  gtk_stack_set_visible_child_name (self->states, "info");
  gtk_widget_show (self->switcher);
}

static void
show_lack (KgOverview *self, const GError *error)
{
  g_autofree char *reason = g_utf8_make_valid (error->message, -1);
  g_autofree char *text = g_markup_printf_escaped (
      _ ("Memory, traffic, persistence and replication come from the INFO command, which this server does not allow. Keys and the console work without it.\n\n%s"),
      reason);

  adw_status_page_set_description (self->lack, text);
  gtk_stack_set_visible_child_name (self->states, "lack");
  gtk_widget_hide (self->switcher);
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgOverview) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) replies = kg_database_canvass_finish (KG_DATABASE (source), result, &error);
  gboolean is_forbidden = g_error_matches (error, KG_ERROR, KG_ERROR_UNAVAILABLE);

  if (self->cancellable == NULL || self->timer != 0 || kg_error_is_cancelled (error))
    return;
  if (replies != NULL)
    take_reading (self, replies);
  else
    self->read_at = 0;
  show_subtitle (self, is_forbidden ? NULL : error);
  if (is_forbidden)
    {
      show_lack (self, error);
      return;
    }
  if (self->infos == NULL)
    {
      adw_status_page_set_description (self->lack, _ ("They appear once the server answers."));
      gtk_stack_set_visible_child_name (self->states, "lack");
    }
  self->timer = g_timeout_add_once (READING_INTERVAL_MS, start_reading, self);
}

static void
start_reading (gpointer user_data)
{
  KgOverview *self = user_data;

  self->timer = 0;
  kg_database_canvass_async (self->database, kg_request_new ("INFO", NULL), self->cancellable,
                             read_cb, g_object_ref (self));
}

static void
search_changed_cb (KgOverview *self, GtkEditable *entry)
{
  kg_table_set_filter (self->fields, gtk_editable_get_text (entry));
}

static void
kg_overview_map (GtkWidget *widget)
{
  KgOverview *self = KG_OVERVIEW (widget);

  GTK_WIDGET_CLASS (kg_overview_parent_class)->map (widget);

  self->cancellable = g_cancellable_new ();
  self->read_at = 0;
  start_reading (self);
}

static void
kg_overview_unmap (GtkWidget *widget)
{
  KgOverview *self = KG_OVERVIEW (widget);

  kg_cancellable_end (&self->cancellable);
  g_clear_handle_id (&self->timer, g_source_remove);

  GTK_WIDGET_CLASS (kg_overview_parent_class)->unmap (widget);
}

static void
kg_overview_dispose (GObject *object)
{
  KgOverview *self = KG_OVERVIEW (object);

  g_clear_object (&self->database);
  g_clear_pointer (&self->infos, g_ptr_array_unref);
  g_clear_pointer (&self->replies, kg_reply_unref);

  G_OBJECT_CLASS (kg_overview_parent_class)->dispose (object);
}

static void
kg_overview_class_init (KgOverviewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_overview_dispose;
  widget_class->map = kg_overview_map;
  widget_class->unmap = kg_overview_unmap;

  g_type_ensure (KG_TYPE_FACTS);
  g_type_ensure (KG_TYPE_NODE_PICKER);
  g_type_ensure (KG_TYPE_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-overview.ui");
  gtk_widget_class_bind_template_child (widget_class, KgOverview, product);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, subtitle);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, nodes);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, states);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, lack);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, views);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, switcher);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, chart_box);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, facts);
  gtk_widget_class_bind_template_child (widget_class, KgOverview, fields);
  gtk_widget_class_bind_template_callback (widget_class, show_node);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
}

static void
kg_overview_init (KgOverview *self)
{
  static const KgColumn columns[] = {
    { N_ ("Field"), 28 }, { N_ ("Value") }, { N_ ("Section"), 11 }, { NULL }
  };
  static const struct
  {
    const char *title;
    KgColor color;
    KgChartFormat format;
  } charts[KG_N_METRICS] = {
    [KG_METRIC_OPERATIONS] = { N_ ("Operations / s"), KG_COLOR_BLUE, format_count },
    [KG_METRIC_MEMORY] = { N_ ("Memory"), KG_COLOR_PURPLE, format_size },
    [KG_METRIC_HIT_RATE] = { N_ ("Hit Rate"), KG_COLOR_GREEN, format_percent },
    [KG_METRIC_CLIENTS] = { N_ ("Clients"), KG_COLOR_YELLOW, format_count },
    [KG_METRIC_NETWORK] = { N_ ("Network / s"), KG_COLOR_ORANGE, format_size },
    [KG_METRIC_EVICTIONS] = { N_ ("Evictions / s"), KG_COLOR_RED, format_count },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  kg_table_set_columns (self->fields, columns);
  for (KgMetric i = 0; i < KG_N_METRICS; i++)
    {
      self->charts[i] =
          kg_chart_new (_ (charts[i].title), kg_color_get_name (charts[i].color), charts[i].format);
      gtk_flow_box_append (self->chart_box, GTK_WIDGET (self->charts[i]));
    }
}

GtkWidget *
kg_overview_new (KgDatabase *database)
{
  KgOverview *self = g_object_new (KG_TYPE_OVERVIEW, NULL);

  self->database = g_object_ref (database);
  kg_node_picker_set_session (self->nodes, kg_database_get_session (database));
  show_subtitle (self, NULL);
  return GTK_WIDGET (self);
}
