#include "monitoring/kg-feed-panel.h"

#include "kg-feed.h"
#include "widgets/kg-format.h"

#include <glib/gi18n.h>

/* Under a flood, each tick takes the first messages, and then only those that pass the filter, so
 * that a rare one is still found. The rest are counted. */
#define TICK_MS 400
#define ROWS_PER_TICK 1000
#define READING_TIME_PER_TICK (100 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  GtkWidget *button;
  GtkToggleButton *pause;

  KgFeed *feed;
  guint timer;
  GPtrArray *pending;
  gsize pending_size;
  guint n_taken, n_matches; /* in this tick */
  GTimeSpan reading_time;   /* in this tick */
  guint64 n_skipped;
} KgFeedPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (KgFeedPanel, kg_feed_panel, KG_TYPE_PANEL)

static KgFeedPanelPrivate *
get_private (gpointer self)
{
  return kg_feed_panel_get_instance_private (KG_FEED_PANEL (self));
}

GtkWidget *
kg_feed_panel_get_button (gpointer self)
{
  return get_private (self)->button;
}

static void
show_status (KgFeedPanel *self)
{
  KgFeedPanelPrivate *priv = get_private (self);
  const GError *error = priv->feed != NULL ? kg_feed_get_error (priv->feed) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *skipped = kg_format_count (priv->n_skipped);
  g_autofree char *waiting = kg_format_count (priv->pending->len);

  if (priv->feed == NULL)
    g_string_append (text, _ ("Stopped"));
  else if (error != NULL)
    g_string_printf (text, _ ("Reconnecting, and missing what happens meanwhile. %s"),
                     error->message);
  else if (kg_feed_get_state (priv->feed) == KG_FEED_CONNECTING)
    g_string_append (text, _ ("Connecting…"));
  else if (gtk_toggle_button_get_active (priv->pause))
    g_string_printf (text, _ ("Paused, with %s waiting"), waiting);
  else
    g_string_append (text, _ ("Listening"));
  if (priv->n_skipped > 0)
    g_string_append_printf (text, _ (" · %s came too fast to show"), skipped);
  kg_panel_set_status (self, text->str, error != NULL);
}

static void
flush (KgFeedPanel *self)
{
  KgFeedPanelPrivate *priv = get_private (self);

  if (priv->pending->len > 0 && !gtk_toggle_button_get_active (priv->pause))
    {
      kg_table_add_rows (kg_panel_get_table (self), priv->pending);
      g_ptr_array_set_size (priv->pending, 0);
      priv->pending_size = 0;
      kg_panel_rows_changed (self);
    }
  show_status (self);
}

static void
tick_cb (gpointer self)
{
  KgFeedPanelPrivate *priv = get_private (self);

  priv->timer = 0;
  priv->n_taken = priv->n_matches = 0;
  priv->reading_time = 0;
  flush (self);
}

static gboolean
has_room (KgFeedPanel *self)
{
  KgFeedPanelPrivate *priv = get_private (self);

  if (priv->pending->len >= KG_TABLE_LOG_ROWS || priv->pending_size >= KG_TABLE_LOG_SIZE
      || priv->reading_time >= READING_TIME_PER_TICK)
    return FALSE;
  return priv->n_taken < ROWS_PER_TICK
         || (priv->n_matches < ROWS_PER_TICK && kg_table_is_filtered (kg_panel_get_table (self)));
}

static void
take_message (KgFeedPanel *self, const KgReply *message)
{
  KgFeedPanelPrivate *priv = get_private (self);
  g_autoptr (KgTableRow) row = g_object_new (KG_TYPE_TABLE_ROW, NULL);
  gboolean matches;

  if (!KG_FEED_PANEL_GET_CLASS (self)->read (self, message, row))
    return;
  matches = kg_table_would_show (kg_panel_get_table (self), row);
  priv->n_matches += matches;
  if (priv->n_taken++ < ROWS_PER_TICK || matches)
    {
      priv->pending_size += kg_table_row_get_size (row);
      g_ptr_array_add (priv->pending, g_steal_pointer (&row));
    }
}

static void
received_cb (KgFeedPanel *self, const char *address, KgReply *messages, guint64 n_dropped)
{
  KgFeedPanelPrivate *priv = get_private (self);
  gint64 start = g_get_monotonic_time () - priv->reading_time;
  gsize n_read = 0;

  for (; n_read < kg_reply_get_length (messages) && has_room (self); n_read++)
    {
      take_message (self, kg_reply_get_element (messages, n_read));
      priv->reading_time = g_get_monotonic_time () - start;
    }
  priv->n_skipped += n_dropped + kg_reply_get_length (messages) - n_read;
  if (priv->timer == 0)
    priv->timer = g_timeout_add_once (TICK_MS, tick_cb, self);
}

static void
show_running (KgFeedPanel *self)
{
  KgFeedPanelClass *klass = KG_FEED_PANEL_GET_CLASS (self);
  KgFeedPanelPrivate *priv = get_private (self);
  gboolean running = priv->feed != NULL;

  gtk_button_set_label (GTK_BUTTON (priv->button), running ? _ ("S_top") : _ (klass->start_label));
  gtk_widget_set_css_classes (
      priv->button, (const char *[]){ "text-button", running ? NULL : "suggested-action", NULL });
  gtk_toggle_button_set_active (priv->pause, FALSE);
  gtk_widget_set_sensitive (GTK_WIDGET (priv->pause), running);
  kg_panel_set_placeholder (self, running ? _ ("Nothing Yet") : _ (klass->idle_title),
                            running ? _ (klass->waiting_text) : _ (klass->idle_text), NULL);
  flush (self);
}

static void
stop (KgFeedPanel *self)
{
  g_clear_pointer (&get_private (self)->feed, kg_feed_stop);
  g_clear_handle_id (&get_private (self)->timer, g_source_remove);
}

static void
changed_cb (KgFeedPanel *self, KgFeed *feed)
{
  g_autoptr (GError) error = NULL;

  if (kg_feed_get_state (feed) != KG_FEED_ENDED)
    {
      show_status (self);
      return;
    }
  error = g_error_copy (kg_feed_get_error (feed));
  stop (self);
  show_running (self);
  kg_panel_show_refusal (self, error);
}

void
kg_feed_panel_start (gpointer self)
{
  KgFeedPanelClass *klass = KG_FEED_PANEL_GET_CLASS (self);
  KgFeedPanelPrivate *priv = get_private (self);
  g_autoptr (GError) error = NULL;
  GPtrArray *requests = klass->subscribe (self, &error);

  if (requests == NULL)
    {
      kg_panel_set_status (self, error->message, TRUE);
      return;
    }
  stop (self);
  priv->n_skipped = 0;
  priv->feed = kg_feed_start (kg_panel_get_database (self), requests, klass->every_primary);
  g_signal_connect_swapped (priv->feed, "received", G_CALLBACK (received_cb), self);
  g_signal_connect_swapped (priv->feed, "changed", G_CALLBACK (changed_cb), self);
  show_running (self);
}

static void
toggle_clicked_cb (gpointer self)
{
  if (get_private (self)->feed == NULL)
    {
      kg_feed_panel_start (self);
      return;
    }
  stop (self);
  show_running (self);
}

static void
clear_clicked_cb (gpointer self)
{
  KgFeedPanelPrivate *priv = get_private (self);

  g_ptr_array_set_size (priv->pending, 0);
  priv->pending_size = 0;
  priv->n_skipped = 0;
  kg_table_clear (kg_panel_get_table (self));
  kg_panel_rows_changed (self);
  show_status (self);
}

static void
kg_feed_panel_set_up (KgPanel *self)
{
  KgFeedPanelPrivate *priv = get_private (self);

  priv->button = kg_panel_new_button (self, "", KG_BUTTON_PLAIN, toggle_clicked_cb);
  priv->pause = GTK_TOGGLE_BUTTON (gtk_toggle_button_new_with_mnemonic (_ ("_Pause")));
  g_signal_connect_swapped (priv->pause, "toggled", G_CALLBACK (flush), self);
  kg_panel_add_end (self, GTK_WIDGET (priv->pause));
  kg_panel_add_end (self,
                    kg_panel_new_button (self, _ ("C_lear"), KG_BUTTON_PLAIN, clear_clicked_cb));
  show_running (KG_FEED_PANEL (self));
}

static void
kg_feed_panel_unroot (GtkWidget *widget)
{
  stop (KG_FEED_PANEL (widget));

  GTK_WIDGET_CLASS (kg_feed_panel_parent_class)->unroot (widget);
}

static void
kg_feed_panel_finalize (GObject *object)
{
  stop (KG_FEED_PANEL (object));
  g_ptr_array_unref (get_private (object)->pending);

  G_OBJECT_CLASS (kg_feed_panel_parent_class)->finalize (object);
}

static void
kg_feed_panel_class_init (KgFeedPanelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_feed_panel_finalize;
  GTK_WIDGET_CLASS (klass)->unroot = kg_feed_panel_unroot;
  KG_PANEL_CLASS (klass)->set_up = kg_feed_panel_set_up;
}

static void
kg_feed_panel_init (KgFeedPanel *self)
{
  get_private (self)->pending = kg_table_rows_new ();
}
