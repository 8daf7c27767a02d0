#include "kg-label.h"
#include "kg-pushed.h"
#include "monitoring/kg-feed-panel.h"
#include "monitoring/kg-server-change.h"
#include "monitoring/kg-watch-panels.h"

#include <glib/gi18n.h>

#define SETTING "notify-keyspace-events"

enum
{
  COLUMN_TIME,
  COLUMN_DATABASE,
  COLUMN_EVENT,
  COLUMN_KEY,
};

G_DECLARE_FINAL_TYPE (KgKeyEventsPanel, kg_key_events_panel, KG, KEY_EVENTS_PANEL, KgFeedPanel)

struct _KgKeyEventsPanel
{
  KgFeedPanel parent_instance;

  GtkWidget *notice;
  GtkLabel *notice_text;
  GtkWidget *turn_on;
  char *flags;

  /* A server may announce each event on two channels; the kind that came first is the one shown. */
  gboolean has_kind, by_key;
};

G_DEFINE_FINAL_TYPE (KgKeyEventsPanel, kg_key_events_panel, KG_TYPE_FEED_PANEL)

static void
setting_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgKeyEventsPanel) self = user_data;
  g_autoptr (KgReply) replies = kg_database_send_finish (KG_DATABASE (source), result, NULL);
  gboolean is_off = FALSE, is_partial = FALSE;
  g_autofree char *text = NULL;

  if (gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return;
  for (gsize i = 0; replies != NULL && i < kg_reply_get_length (replies); i++)
    {
      g_free (self->flags);
      self->flags = g_utf8_make_valid (
          kg_reply_get_data (kg_reply_lookup (kg_reply_get_element (replies, i), SETTING), NULL),
          -1);
      is_off |= !kg_key_events_are_on (self->flags);
      is_partial |= strchr (self->flags, 'A') == NULL;
    }
  if (replies == NULL)
    text = g_strdup (
        _ ("Events appear only if the server’s setting notify-keyspace-events asks for them."));
  else if (is_off)
    text = g_strdup (_ ("This server announces no events."));
  else
    text = g_strdup_printf (_ ("This server announces only some events (%s)."), self->flags);
  gtk_label_set_text (self->notice_text, text);
  gtk_widget_set_visible (self->turn_on, replies != NULL);
  gtk_widget_set_visible (self->notice, replies == NULL || is_off || is_partial);
}

static GPtrArray *
subscribe (gpointer self, GError **error)
{
  KG_KEY_EVENTS_PANEL (self)->has_kind = FALSE;
  kg_database_broadcast_async (kg_panel_get_database (self),
                               kg_request_new ("CONFIG GET " SETTING, NULL), NULL, setting_read_cb,
                               g_object_ref (self));
  return kg_subscriptions_parse ("__keyspace@*__:* __keyevent@*__:*", error);
}

static gboolean
read_event (gpointer panel, const KgReply *message, KgTableRow *row)
{
  KgKeyEventsPanel *self = panel;
  KgKeyNotice event;

  if (!kg_key_notice_read (message, &event) || (self->has_kind && event.by_key != self->by_key))
    return FALSE;
  self->has_kind = TRUE;
  self->by_key = event.by_key;
  row->cells[COLUMN_TIME] = kg_panel_format_time (g_get_real_time ());
  row->cells[COLUMN_DATABASE] = g_strdup_printf ("%d", event.database);
  row->numbers[COLUMN_DATABASE] = event.database;
  row->cells[COLUMN_EVENT] = kg_label_new (event.event, event.event_size, KG_TABLE_CELL_LENGTH);
  row->cells[COLUMN_KEY] = kg_label_for_key (event.key, event.key_size, KG_TABLE_CELL_LENGTH, NULL);
  return TRUE;
}

/* The old flags stay, since applications such as Spring Session depend on theirs. */
static void
turn_on_clicked_cb (gpointer panel)
{
  KgKeyEventsPanel *self = panel;
  g_autofree char *flags = g_strconcat (self->flags, "EA", NULL);
  g_autoptr (KgRequest) request = kg_request_new_words ("CONFIG", "SET", SETTING, flags, NULL);
  g_autofree char *line = kg_request_to_line (request);
  g_autofree char *body = g_strdup_printf (
      _ ("This sets notify-keyspace-events to “%s” until the server restarts. Every subscriber gets the further events, and each write costs a little more."),
      flags);
  KgServerChange change = {
    .heading = _ ("Announce All Events?"),
    .body = body,
    .verb = _ ("_Turn On"),
    .build = kg_server_change_parse,
    .subject = line,
    .success = _ ("The server announces all events"),
    .done = kg_feed_panel_start,
  };

  kg_server_change_ask (self, kg_panel_get_database (self), &change);
}

static void
kg_key_events_panel_set_up (KgPanel *panel)
{
  KgKeyEventsPanel *self = KG_KEY_EVENTS_PANEL (panel);

  KG_PANEL_CLASS (kg_key_events_panel_parent_class)->set_up (panel);

  self->notice = g_object_new (GTK_TYPE_BOX, "spacing", 12, "visible", FALSE, NULL);
  self->notice_text =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "wrap", TRUE, NULL);
  self->turn_on = kg_panel_new_button (self, _ ("Turn _On…"), KG_BUTTON_WRITES, turn_on_clicked_cb);
  gtk_box_append (GTK_BOX (self->notice), GTK_WIDGET (self->notice_text));
  gtk_box_append (GTK_BOX (self->notice), self->turn_on);
  gtk_widget_add_css_class (self->notice, "watch-notice");
  kg_panel_add_bar (self, self->notice, GTK_POS_TOP);
  kg_panel_add_start (self, kg_feed_panel_get_button (self));
  kg_feed_panel_start (self);
}

static void
kg_key_events_panel_finalize (GObject *object)
{
  g_free (KG_KEY_EVENTS_PANEL (object)->flags);

  G_OBJECT_CLASS (kg_key_events_panel_parent_class)->finalize (object);
}

static void
kg_key_events_panel_class_init (KgKeyEventsPanelClass *klass)
{
  static const KgColumn columns[] = {
    { N_ ("Time"), 12 }, { N_ ("DB"), 2, TRUE }, { N_ ("Event"), 12 }, { N_ ("Key") }, { NULL },
  };
  KgPanelClass *panel_class = KG_PANEL_CLASS (klass);
  KgFeedPanelClass *feed_class = KG_FEED_PANEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_key_events_panel_finalize;
  panel_class->columns = columns;
  panel_class->icon_name = "preferences-system-notifications-symbolic";
  panel_class->set_up = kg_key_events_panel_set_up;
  feed_class->every_primary = TRUE;
  feed_class->start_label = N_ ("_Start");
  feed_class->idle_title = N_ ("Not Listening");
  feed_class->idle_text = N_ ("Start to see keys being written, deleted, expired and evicted.");
  feed_class->waiting_text =
      N_ ("Keys appear here as they are written, deleted, expired or evicted.");
  feed_class->subscribe = subscribe;
  feed_class->read = read_event;
}

static void
kg_key_events_panel_init (KgKeyEventsPanel *self)
{
}

GtkWidget *
kg_key_events_panel_new (KgDatabase *database)
{
  return kg_panel_new (kg_key_events_panel_get_type (), database);
}
