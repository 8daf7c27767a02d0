#include "monitoring/kg-doctor.h"

#include "kg-cancellable.h"
#include "monitoring/kg-findings.h"
#include "monitoring/kg-spread-dialog.h"
#include "widgets/kg-containers.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define SAMPLE_SECONDS 10

/* One of the two things that the user can start and stop. */
typedef struct
{
  AdwActionRow *row;
  GtkButton *button;
  GtkBox *findings;
  const char *verb, *purpose;
  GCancellable *stop;   /* while it runs */
  gboolean is_outdated; /* it runs on a database that is no longer shown */
} Check;

struct _KgDoctor
{
  AdwBin parent_instance;

  AdwPreferencesGroup *checks;
  GtkBox *jobs;
  Check keys, traffic;

  KgDatabase *database;
  gint64 n_keys; /* -1 until the server has said */
  KgCensus *census;
  AdwBin *memory; /* among the findings */
  GArray *zoom;   /* the KgPrefix of each level of the treemap */
  GCancellable *zooming;
};

G_DEFINE_FINAL_TYPE (KgDoctor, kg_doctor, ADW_TYPE_BIN)

static void G_GNUC_PRINTF (2, 3) say (Check *check, const char *format, ...)
{
  g_autofree char *text = NULL, *markup = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  markup = kg_format_markup (text);
  adw_action_row_set_subtitle (check->row, markup);
}

/* Returns FALSE if the check was running, and stops it. */
static gboolean
begin (Check *check)
{
  if (check->stop != NULL)
    {
      g_cancellable_cancel (check->stop);
      return FALSE;
    }
  check->stop = g_cancellable_new ();
  gtk_button_set_label (check->button, _ ("Stop"));
  say (check, _ ("Starting…"));
  return TRUE;
}

/* Returns whether there is a result to show. */
static gboolean
end (Check *check, const GError *error)
{
  GtkWidget *page = gtk_widget_get_parent (GTK_WIDGET (check->findings));

  g_clear_object (&check->stop);
  gtk_button_set_label (check->button, check->verb);
  if (check->is_outdated)
    {
      check->is_outdated = FALSE;
      say (check, "%s", check->purpose);
      return FALSE;
    }
  if (error != NULL)
    say (check, "%s", error->message);
  else
    kg_box_clear (check->findings);
  gtk_widget_set_visible (GTK_WIDGET (check->findings), error == NULL);
  /* The newest result goes first, where it is in sight. */
  gtk_box_reorder_child_after (GTK_BOX (page), GTK_WIDGET (check->findings),
                               gtk_widget_get_first_child (page));
  return error == NULL;
}

static void
split_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GArray) parts = kg_census_split_finish (result, NULL);
  KgDoctor *self = user_data;
  gboolean is_zoom;

  if (parts == NULL)
    return;
  is_zoom = adw_bin_get_child (self->memory) != NULL;
  adw_bin_set_child (
      self->memory,
      kg_findings_new_memory (self->census,
                              &g_array_index (self->zoom, KgPrefix, self->zoom->len - 1), parts));
  if (is_zoom)
    gtk_widget_child_focus (GTK_WIDGET (self->memory), GTK_DIR_TAB_FORWARD);
  g_clear_object (&self->zooming);
}

static void
stop_zooming (KgDoctor *self)
{
  kg_cancellable_end (&self->zooming);
}

static void
show_zoom (KgDoctor *self)
{
  self->zooming = g_cancellable_new ();
  kg_census_split_async (self->census, &g_array_index (self->zoom, KgPrefix, self->zoom->len - 1),
                         self->zooming, split_cb, self);
}

static void
zoom_activated (GtkWidget *widget, const char *action, GVariant *range)
{
  KgDoctor *self = KG_DOCTOR (widget);
  KgPrefix prefix = { 0 };

  /* What was clicked belongs to a level that is being replaced. */
  if (self->zooming != NULL)
    return;
  if (range == NULL)
    g_array_set_size (self->zoom, self->zoom->len - 1);
  else
    {
      g_variant_get (range, "(uuu)", &prefix.first, &prefix.end, &prefix.length);
      g_array_append_val (self->zoom, prefix);
    }
  show_zoom (self);
}

static void
show_census (KgDoctor *self)
{
  KgCensus *census = self->census;
  g_autofree char *count = kg_format_count (census->keys->len);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *time = g_date_time_format (now, "%T");

  if (census->keys->len == 0)
    {
      say (&self->keys, _ ("There were no keys at %s"), time);
      return;
    }
  say (&self->keys,
       census->is_complete ? _ ("Examined all keys (%s) at %s")
                           : _ ("Examined a sample of the keys (%s) at %s"),
       count, time);
  g_array_set_size (self->zoom, 0);
  g_array_append_val (self->zoom, census->all);
  self->memory = ADW_BIN (adw_bin_new ());
  show_zoom (self);
  gtk_box_append (self->keys.findings, GTK_WIDGET (self->memory));
  gtk_box_append (self->keys.findings, kg_findings_new_expiries (census));
  gtk_box_append (self->keys.findings, kg_findings_new_biggest (census));
  gtk_box_append (self->keys.findings, kg_findings_new_lasting (census));
}

static void
examined_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgDoctor) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgCensus) census = kg_census_take_finish (result, &error);

  if (!end (&self->keys, error))
    return;
  stop_zooming (self);
  g_clear_pointer (&self->census, kg_census_unref);
  self->census = g_steal_pointer (&census);
  show_census (self);
}

static void
progress_cb (gpointer user_data, guint n_keys)
{
  KgDoctor *self = user_data;
  g_autofree char *done = kg_format_count (n_keys);
  g_autofree char *total = kg_format_count (MAX (self->n_keys, n_keys));

  say (&self->keys, _ ("Examined %s of %s keys…"), done, total);
}

static void
counted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  KgDoctor *self = user_data;

  self->n_keys = kg_database_count_keys_finish (KG_DATABASE (source), result, NULL);
  kg_census_take_async (self->database, self->keys.stop, progress_cb, examined_cb, self);
}

static void
examine_clicked_cb (KgDoctor *self)
{
  if (begin (&self->keys))
    kg_database_count_keys_async (self->database, self->keys.stop, counted_cb, g_object_ref (self));
}

static void
spread_cb (GtkWidget *self)
{
  if (KG_DOCTOR (self)->keys.stop == NULL)
    examine_clicked_cb (KG_DOCTOR (self));
}

static void
spread_activated (GtkWidget *widget, const char *action, GVariant *index)
{
  KgDoctor *self = KG_DOCTOR (widget);

  kg_spread_dialog_present (
      widget, self->jobs, self->database, self->census,
      &g_array_index (self->census->spikes, KgSpike, g_variant_get_uint32 (index)), spread_cb);
}

static void
sampled_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgDoctor) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgTraffic) traffic = kg_traffic_sample_finish (result, &error);
  g_autofree char *reads = NULL;

  if (!end (&self->traffic, error))
    return;
  reads = kg_format_count (traffic->n_reads);
  if (traffic->n_reads == 0)
    {
      say (&self->traffic, _ ("Nothing was read. Sample again while your application is at work."));
      gtk_widget_hide (GTK_WIDGET (self->traffic.findings));
      return;
    }
  say (&self->traffic,
       traffic->n_dropped > 0 ? _ ("Reads in %.0f s: %s, and more that came too fast to count")
                              : _ ("Reads in %.0f s: %s"),
       MAX (traffic->seconds, 1), reads);
  gtk_box_append (self->traffic.findings, kg_findings_new_missed (traffic));
  gtk_box_append (self->traffic.findings, kg_findings_new_hot (traffic));
}

static void
listening_cb (gpointer self, guint64 n_reads)
{
  g_autofree char *reads = kg_format_count (n_reads);

  say (&KG_DOCTOR (self)->traffic, _ ("Listening for %d seconds. Reads so far: %s"), SAMPLE_SECONDS,
       reads);
}

static void
sample_clicked_cb (KgDoctor *self)
{
  if (begin (&self->traffic))
    kg_traffic_sample_async (self->database, self->traffic.stop, SAMPLE_SECONDS, listening_cb,
                             sampled_cb, g_object_ref (self));
}

static void
update_lock (KgDoctor *self)
{
  gtk_widget_action_set_enabled (
      GTK_WIDGET (self), "doctor.spread",
      !kg_session_get_read_only (kg_database_get_session (self->database)));
}

static void
kg_doctor_unroot (GtkWidget *widget)
{
  g_cancellable_cancel (KG_DOCTOR (widget)->keys.stop);
  g_cancellable_cancel (KG_DOCTOR (widget)->traffic.stop);
  stop_zooming (KG_DOCTOR (widget));

  GTK_WIDGET_CLASS (kg_doctor_parent_class)->unroot (widget);
}

static void
kg_doctor_finalize (GObject *object)
{
  KgDoctor *self = KG_DOCTOR (object);

  g_clear_object (&self->database);
  g_clear_pointer (&self->census, kg_census_unref);
  g_array_unref (self->zoom);

  G_OBJECT_CLASS (kg_doctor_parent_class)->finalize (object);
}

static void
kg_doctor_class_init (KgDoctorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_doctor_finalize;
  widget_class->unroot = kg_doctor_unroot;
  gtk_widget_class_install_action (widget_class, "doctor.zoom", "(uuu)", zoom_activated);
  gtk_widget_class_install_action (widget_class, "doctor.zoom-out", NULL, zoom_activated);
  gtk_widget_class_install_action (widget_class, "doctor.spread", "u", spread_activated);

  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-doctor.ui");
  gtk_widget_class_bind_template_child (widget_class, KgDoctor, checks);
  gtk_widget_class_bind_template_child (widget_class, KgDoctor, jobs);
  gtk_widget_class_bind_template_child (widget_class, KgDoctor, keys.row);
  gtk_widget_class_bind_template_child (widget_class, KgDoctor, keys.button);
  gtk_widget_class_bind_template_child (widget_class, KgDoctor, keys.findings);
  gtk_widget_class_bind_template_child (widget_class, KgDoctor, traffic.row);
  gtk_widget_class_bind_template_child (widget_class, KgDoctor, traffic.button);
  gtk_widget_class_bind_template_child (widget_class, KgDoctor, traffic.findings);
  gtk_widget_class_bind_template_callback (widget_class, examine_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, sample_clicked_cb);
}

static void
kg_doctor_init (KgDoctor *self)
{
  self->zoom = g_array_new (FALSE, FALSE, sizeof (KgPrefix));
  gtk_widget_init_template (GTK_WIDGET (self));
  self->keys.verb = _ ("Examine");
  self->keys.purpose = _ ("Reads the size and TTL of every key, for memory use and avalanches");
  self->traffic.verb = _ ("Sample");
  self->traffic.purpose =
      _ ("Runs MONITOR briefly, for missed and hot keys; it slows a busy server");
}

GtkWidget *
kg_doctor_new (KgDatabase *database)
{
  KgDoctor *self = g_object_new (KG_TYPE_DOCTOR, NULL);

  kg_doctor_set_database (self, database);
  g_signal_connect_object (kg_database_get_session (database), "notify::read-only",
                           G_CALLBACK (update_lock), self, G_CONNECT_SWAPPED);
  update_lock (self);
  return GTK_WIDGET (self);
}

static void
reset (Check *check)
{
  check->is_outdated = check->stop != NULL;
  g_cancellable_cancel (check->stop);
  kg_box_clear (check->findings);
  gtk_widget_hide (GTK_WIDGET (check->findings));
  say (check, "%s", check->purpose);
}

void
kg_doctor_set_database (KgDoctor *self, KgDatabase *database)
{
  g_autofree char *title =
      g_strdup_printf (_ ("Check-Up of db%d"), kg_database_get_number (database));

  if (!g_set_object (&self->database, database))
    return;
  adw_preferences_group_set_title (self->checks, title);
  stop_zooming (self);
  reset (&self->keys);
  reset (&self->traffic);
}
