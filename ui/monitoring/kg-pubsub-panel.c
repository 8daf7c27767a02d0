#include "kg-label.h"
#include "kg-pushed.h"
#include "monitoring/kg-feed-panel.h"
#include "monitoring/kg-watch-panels.h"
#include "widgets/kg-toast.h"

#include "widgets/kg-accessible.h"
#include "widgets/kg-keyboard.h"

#include <glib/gi18n.h>

/* A longer message is kept only in part. */
#define MAX_MESSAGE_SIZE (4 * 1024 * 1024)

enum
{
  COLUMN_TIME,
  COLUMN_CHANNEL,
  COLUMN_MESSAGE,
  COLUMN_SIZE,
};

G_DECLARE_FINAL_TYPE (KgPubsubPanel, kg_pubsub_panel, KG, PUBSUB_PANEL, KgFeedPanel)

struct _KgPubsubPanel
{
  KgFeedPanel parent_instance;

  GtkEditable *subscriptions;
  GtkEditable *channel;
  GtkEditable *message;
  GtkLabel *outcome;
};

G_DEFINE_FINAL_TYPE (KgPubsubPanel, kg_pubsub_panel, KG_TYPE_FEED_PANEL)

static GPtrArray *
subscribe (gpointer self, GError **error)
{
  const char *text = gtk_editable_get_text (KG_PUBSUB_PANEL (self)->subscriptions);

  return kg_subscriptions_parse (text[strspn (text, " \t")] != '\0' ? text : "*", error);
}

static gboolean
read_message (gpointer self, const KgReply *message, KgTableRow *row)
{
  KgPublication publication;
  const char *data;
  gsize size;

  if (!kg_publication_read (message, &publication))
    return FALSE;
  row->cells[COLUMN_TIME] = kg_panel_format_time (g_get_real_time ());
  data = kg_reply_get_data (publication.channel, &size);
  row->cells[COLUMN_CHANNEL] = kg_label_for_key (data, size, KG_TABLE_CELL_LENGTH, NULL);
  data = kg_reply_get_data (publication.payload, &size);
  row->cells[COLUMN_MESSAGE] = kg_label_preview (data, size, KG_TABLE_CELL_LENGTH, NULL);
  row->cells[COLUMN_SIZE] = g_format_size (size);
  row->numbers[COLUMN_SIZE] = size;
  row->data = g_bytes_new (data, MIN (size, MAX_MESSAGE_SIZE));
  return TRUE;
}

static void
published_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgPubsubPanel) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  guint count = reply != NULL ? kg_reply_get_integer (reply) : 0;
  g_autofree char *text =
      g_strdup_printf (ngettext ("%u received it", "%u received it", count), count);
  /* A Cluster node counts only its own subscribers. */
  gboolean is_cluster =
      kg_session_get_topology (kg_panel_get_session (self)) == KG_TOPOLOGY_CLUSTER;

  if (gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return;
  gtk_label_set_text (self->outcome, reply == NULL ? "" : is_cluster ? _ ("Sent") : text);
  if (reply == NULL)
    kg_toast_error (GTK_WIDGET (self), error);
}

static void
publish_clicked_cb (gpointer user_data)
{
  KgPubsubPanel *self = user_data;
  const char *channel = gtk_editable_get_text (self->channel);

  if (*channel == '\0')
    {
      gtk_widget_grab_focus (GTK_WIDGET (self->channel));
      kg_toast (GTK_WIDGET (self), _ ("Name the channel to publish on"));
      return;
    }
  kg_database_send_async (
      kg_panel_get_database (self),
      kg_request_new_words ("PUBLISH", channel, gtk_editable_get_text (self->message), NULL), NULL,
      published_cb, g_object_ref (self));
}

static GtkEditable *
add_entry (KgPubsubPanel *self, GtkWidget *bar, const char *name, KgPanelFunc activated)
{
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "placeholder-text", name, "hexpand", TRUE, NULL);

  kg_accessible_set_name (entry, name);
  g_signal_connect_swapped (entry, "activate", G_CALLBACK (activated), self);
  gtk_box_append (GTK_BOX (bar), entry);
  return GTK_EDITABLE (entry);
}

static void
kg_pubsub_panel_set_up (KgPanel *panel)
{
  KgPubsubPanel *self = KG_PUBSUB_PANEL (panel);
  GtkWidget *top = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *bottom = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  KG_PANEL_CLASS (kg_pubsub_panel_parent_class)->set_up (panel);

  self->subscriptions =
      add_entry (self, top, _ ("Channels or patterns; empty for all"), kg_feed_panel_start);
  gtk_box_append (GTK_BOX (top), kg_feed_panel_get_button (self));
  kg_panel_add_bar (self, top, GTK_POS_TOP);

  self->channel = add_entry (self, bottom, _ ("Channel to publish on"), publish_clicked_cb);
  self->message = add_entry (self, bottom, _ ("Message to publish"), publish_clicked_cb);
  gtk_widget_set_hexpand (GTK_WIDGET (self->channel), FALSE);
  gtk_editable_set_max_width_chars (self->channel, 20);
  self->outcome =
      g_object_new (GTK_TYPE_LABEL, "css-classes", (const char *[]){ "dim-label", NULL }, NULL);
  gtk_box_append (GTK_BOX (bottom), GTK_WIDGET (self->outcome));
  gtk_box_append (GTK_BOX (bottom),
                  kg_panel_new_button (self, _ ("Pu_blish"), KG_BUTTON_WRITES, publish_clicked_cb));
  kg_panel_add_bar (self, bottom, GTK_POS_BOTTOM);
}

static gboolean
kg_pubsub_panel_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KG_PUBSUB_PANEL (widget)->subscriptions));
}

static void
kg_pubsub_panel_class_init (KgPubsubPanelClass *klass)
{
  static const KgColumn columns[] = {
    { N_ ("Time"), 12 },
    { N_ ("Channel"), 16 },
    { N_ ("Message") },
    { N_ ("Size"), 8, TRUE },
    { NULL },
  };
  KgPanelClass *panel_class = KG_PANEL_CLASS (klass);
  KgFeedPanelClass *feed_class = KG_FEED_PANEL_CLASS (klass);

  kg_keyboard_set_grab_focus (klass, kg_pubsub_panel_grab_focus);
  panel_class->columns = columns;
  panel_class->details = KG_DETAILS_VALUE;
  panel_class->icon_name = "network-transmit-receive-symbolic";
  panel_class->set_up = kg_pubsub_panel_set_up;
  feed_class->start_label = N_ ("_Subscribe");
  feed_class->idle_title = N_ ("Not Subscribed");
  feed_class->idle_text =
      N_ ("Name channels, or patterns such as orders.*, with spaces between them.");
  feed_class->waiting_text = N_ ("Messages appear here as they are published.");
  feed_class->subscribe = subscribe;
  feed_class->read = read_message;
}

static void
kg_pubsub_panel_init (KgPubsubPanel *self)
{
}

GtkWidget *
kg_pubsub_panel_new (KgDatabase *database)
{
  return kg_panel_new (kg_pubsub_panel_get_type (), database);
}
