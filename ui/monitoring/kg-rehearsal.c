#include "monitoring/kg-rehearsal.h"

#include "connections/kg-confirm.h"
#include "widgets/kg-format.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define READING_INTERVAL_MS 1000

/* These two are in the order of the template's lists. */
static const gint64 unit_seconds[] = { 1, 60, 3600, 86400 };
static const struct
{
  const char *word;
  const char *effect;
} faults[] = {
  { "LATENCY", N_ ("Answers are delayed") },
  { "FREEZE", N_ ("Nothing is answered") },
  { "DROP", N_ ("Connections are dropped") },
  { "READONLY", N_ ("Writes are refused") },
};

struct _KgRehearsal
{
  AdwBin parent_instance;

  GtkSpinButton *amount;
  GtkDropDown *unit;
  AdwActionRow *skip_row;
  AdwComboRow *kind;
  GtkWidget *delay_row;
  GtkSpinButton *delay;
  GtkSpinButton *duration;
  AdwActionRow *state_row;

  KgDatabase *database;
  guint timer;
  gboolean is_reading;
};

G_DEFINE_FINAL_TYPE (KgRehearsal, kg_rehearsal, ADW_TYPE_BIN)

static gint64
get_number (GtkSpinButton *button)
{
  gtk_spin_button_update (button);
  return gtk_spin_button_get_value_as_int (button);
}

static void
skipped_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgRehearsal) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  g_autofree char *count = NULL, *text = NULL;

  if (reply == NULL)
    {
      kg_toast_error (GTK_WIDGET (self), error);
      return;
    }
  count = kg_format_count (kg_reply_get_integer (reply));
  text = g_strdup_printf (_ ("Keys that expired: %s"), count);
  adw_action_row_set_subtitle (self->skip_row, text);
  g_signal_emit_by_name (self, "wrote");
}

static gint64
get_skip (KgRehearsal *self)
{
  return get_number (self->amount) * unit_seconds[gtk_drop_down_get_selected (self->unit)] * 1000;
}

static void
skip_confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  KgRehearsal *self = KG_REHEARSAL (source);
  KgRequest *request;

  if (!kg_confirm_destructive_finish (result))
    return;
  request = kg_request_new ("KEYGLASS FASTFORWARD", NULL);
  kg_request_add_integer (request, get_skip (self));
  kg_database_send_async (self->database, request, NULL, skipped_cb, g_object_ref (self));
}

static void
skip_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  KgRehearsal *self = KG_REHEARSAL (widget);
  g_autofree char *time = kg_format_ttl (get_skip (self));
  g_autofree char *heading = g_strdup_printf (_ ("Fast-Forward by %s?"), time);

  kg_confirm_destructive_async (
      widget, kg_database_get_session (self->database), heading,
      _ ("Keys and fields with less time left expire now, in every database. This cannot be undone."),
      _ ("_Fast-Forward"), skip_confirmed_cb, NULL);
}

static void
state_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgRehearsal) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  g_autofree char *text = NULL;
  const char *effect = NULL;

  self->is_reading = FALSE;
  for (gsize i = 0; reply != NULL && i < G_N_ELEMENTS (faults); i++)
    if (g_ascii_strcasecmp (kg_reply_get_data (kg_reply_get_element (reply, 0), NULL),
                            faults[i].word)
        == 0)
      effect = _ (faults[i].effect);
  if (effect != NULL)
    {
      g_autofree char *left =
          kg_format_ttl (kg_reply_get_integer (kg_reply_get_element (reply, 1)));

      text = g_strdup_printf (_ ("%s for another %s"), effect, left);
    }
  else if (error != NULL)
    text = kg_format_markup (error->message);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->state_row),
                                 text != NULL ? text : _ ("The server works normally"));
  (effect != NULL ? gtk_widget_add_css_class
                  : gtk_widget_remove_css_class) (GTK_WIDGET (self->state_row), "warning");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "rehearsal.end", effect != NULL);
}

static gboolean
read_state (gpointer user_data)
{
  KgRehearsal *self = user_data;

  if (!self->is_reading)
    kg_database_send_async (self->database, kg_request_new ("KEYGLASS FAULT", NULL), NULL,
                            state_read_cb, g_object_ref (self));
  self->is_reading = TRUE;
  return G_SOURCE_CONTINUE;
}

static void
fault_set_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgRehearsal) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);

  if (reply == NULL)
    kg_toast_error (GTK_WIDGET (self), error);
  read_state (self);
}

static void
start_fault (KgRehearsal *self)
{
  guint kind = adw_combo_row_get_selected (self->kind);
  KgRequest *request = kg_request_new_words ("KEYGLASS", "FAULT", faults[kind].word, NULL);

  kg_request_add_integer (request, get_number (self->duration) * 1000);
  if (gtk_widget_get_visible (self->delay_row))
    kg_request_add_integer (request, get_number (self->delay));
  kg_database_send_async (self->database, request, NULL, fault_set_cb, g_object_ref (self));
}

static void
start_confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  if (kg_confirm_destructive_finish (result))
    start_fault (KG_REHEARSAL (source));
}

static void
start_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  KgSession *session = kg_database_get_session (KG_REHEARSAL (widget)->database);

  if (kg_session_get_profile (session)->production)
    kg_confirm_destructive_async (widget, session, _ ("Start an Outage?"),
                                  _ ("Every application that uses this server is affected."),
                                  _ ("_Start"), start_confirmed_cb, NULL);
  else
    start_fault (KG_REHEARSAL (widget));
}

static void
end_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  kg_database_send_async (KG_REHEARSAL (widget)->database,
                          kg_request_new ("KEYGLASS FAULT OFF", NULL), NULL, fault_set_cb,
                          g_object_ref (widget));
}

static void
kind_changed_cb (KgRehearsal *self)
{
  gtk_widget_set_visible (
      self->delay_row,
      g_str_equal (faults[adw_combo_row_get_selected (self->kind)].word, "LATENCY"));
}

static void
update_lock (KgRehearsal *self)
{
  gboolean read_only = kg_session_get_read_only (kg_database_get_session (self->database));

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "rehearsal.skip", !read_only);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "rehearsal.start", !read_only);
}

static void
kg_rehearsal_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (kg_rehearsal_parent_class)->map (widget);

  read_state (widget);
  KG_REHEARSAL (widget)->timer = g_timeout_add (READING_INTERVAL_MS, read_state, widget);
}

static void
kg_rehearsal_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&KG_REHEARSAL (widget)->timer, g_source_remove);

  GTK_WIDGET_CLASS (kg_rehearsal_parent_class)->unmap (widget);
}

static void
kg_rehearsal_dispose (GObject *object)
{
  g_clear_object (&KG_REHEARSAL (object)->database);

  G_OBJECT_CLASS (kg_rehearsal_parent_class)->dispose (object);
}

static void
kg_rehearsal_class_init (KgRehearsalClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_rehearsal_dispose;
  widget_class->map = kg_rehearsal_map;
  widget_class->unmap = kg_rehearsal_unmap;
  g_signal_new ("wrote", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "rehearsal.skip", NULL, skip_activated);
  gtk_widget_class_install_action (widget_class, "rehearsal.start", NULL, start_activated);
  gtk_widget_class_install_action (widget_class, "rehearsal.end", NULL, end_activated);

  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-rehearsal.ui");
  gtk_widget_class_bind_template_child (widget_class, KgRehearsal, amount);
  gtk_widget_class_bind_template_child (widget_class, KgRehearsal, unit);
  gtk_widget_class_bind_template_child (widget_class, KgRehearsal, skip_row);
  gtk_widget_class_bind_template_child (widget_class, KgRehearsal, kind);
  gtk_widget_class_bind_template_child (widget_class, KgRehearsal, delay_row);
  gtk_widget_class_bind_template_child (widget_class, KgRehearsal, delay);
  gtk_widget_class_bind_template_child (widget_class, KgRehearsal, duration);
  gtk_widget_class_bind_template_child (widget_class, KgRehearsal, state_row);
}

static void
kg_rehearsal_init (KgRehearsal *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "rehearsal.end", FALSE);
  g_signal_connect_object (self->kind, "notify::selected", G_CALLBACK (kind_changed_cb), self,
                           G_CONNECT_SWAPPED);
}

GtkWidget *
kg_rehearsal_new (KgDatabase *database)
{
  KgRehearsal *self = g_object_new (KG_TYPE_REHEARSAL, NULL);

  self->database = g_object_ref (database);
  g_signal_connect_object (kg_database_get_session (database), "notify::read-only",
                           G_CALLBACK (update_lock), self, G_CONNECT_SWAPPED);
  update_lock (self);
  return GTK_WIDGET (self);
}

gboolean
kg_rehearsal_suits (KgSession *session)
{
  return kg_session_can (session, "KEYGLASS FAULT");
}
