#include "kg-feed.h"

#define RETRY_INTERVAL_MS 1000

struct _KgFeed
{
  GObject parent_instance;

  KgDatabase *database;
  GPtrArray *requests;
  gboolean every_primary;
  GPtrArray *taps;
  KgFeedState state;
  GError *error;
  guint retry_timer;
};

/* One server. A lease under way holds a reference, and finds @feed NULL if it was given up. */
typedef struct
{
  KgFeed *feed;
  char *address;
  GCancellable *cancellable;
  KgConnection *connection;
  gboolean confirmed;
} Tap;

G_DEFINE_FINAL_TYPE (KgFeed, kg_feed, G_TYPE_OBJECT)

static void follow_primaries (KgFeed *self);

static void
tap_clear (Tap *tap)
{
  g_free (tap->address);
  g_object_unref (tap->cancellable);
}

static void
tap_unref (Tap *tap)
{
  g_rc_box_release_full (tap, (GDestroyNotify) tap_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tap, tap_unref)

static void
tap_close (Tap *tap)
{
  tap->feed = NULL;
  g_cancellable_cancel (tap->cancellable);
  if (tap->connection != NULL)
    {
      g_signal_handlers_disconnect_by_data (tap->connection, tap);
      kg_connection_close (tap->connection);
      g_clear_object (&tap->connection);
    }
  tap_unref (tap);
}

static void
set_state (KgFeed *self, KgFeedState state, const GError *error)
{
  GError *copy = error != NULL ? g_error_copy (error) : NULL;

  g_clear_error (&self->error);
  self->error = copy;
  self->state = state;
  if (state == KG_FEED_ENDED)
    {
      g_clear_handle_id (&self->retry_timer, g_source_remove);
      g_ptr_array_set_size (self->taps, 0);
    }
  g_signal_emit_by_name (self, "changed");
}

static void
retry_cb (gpointer user_data)
{
  KgFeed *self = user_data;

  self->retry_timer = 0;
  follow_primaries (self);
}

static void
lost_cb (Tap *tap, const GError *reason)
{
  KgFeed *self = tap->feed;
  g_autoptr (GError) error = g_error_copy (reason);

  g_ptr_array_remove (self->taps, tap);
  if (self->retry_timer == 0)
    self->retry_timer = g_timeout_add_once (RETRY_INTERVAL_MS, retry_cb, self);
  set_state (self, KG_FEED_CONNECTING, error);
}

static gboolean
is_complete (KgFeed *self)
{
  for (guint i = 0; i < self->taps->len; i++)
    if (!((Tap *) self->taps->pdata[i])->confirmed)
      return FALSE;
  return self->retry_timer == 0;
}

static void
pushed_cb (Tap *borrowed, KgReply *messages, guint64 n_dropped)
{
  g_autoptr (Tap) tap = g_rc_box_acquire (borrowed);
  g_autoptr (KgFeed) self = g_object_ref (tap->feed);
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < kg_reply_get_length (messages); i++)
    if (!kg_reply_check (kg_reply_get_element (messages, i), &error))
      {
        set_state (self, KG_FEED_ENDED, error);
        return;
      }
  tap->confirmed = TRUE;
  if (self->state == KG_FEED_CONNECTING && is_complete (self))
    set_state (self, KG_FEED_LIVE, NULL);
  if (tap->feed != NULL)
    g_signal_emit_by_name (self, "received", tap->address, messages, n_dropped);
}

static void
leased_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Tap) tap = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgConnection) connection =
      kg_database_lease_finish (KG_DATABASE (source), result, &error);

  if (tap->feed == NULL)
    return;
  if (connection == NULL)
    {
      lost_cb (tap, error);
      return;
    }
  tap->connection = g_object_ref (connection);
  g_signal_connect_swapped (connection, "pushed", G_CALLBACK (pushed_cb), tap);
  g_signal_connect_swapped (connection, "closed", G_CALLBACK (lost_cb), tap);
  for (guint i = 0; i < tap->feed->requests->len; i++)
    if (!kg_connection_push (connection, kg_request_ref (tap->feed->requests->pdata[i]), &error))
      {
        set_state (tap->feed, KG_FEED_ENDED, error);
        return;
      }
}

static gboolean
has_address (gconstpointer tap, gconstpointer address)
{
  return g_str_equal (((const Tap *) tap)->address, address);
}

static void
follow_primaries (KgFeed *self)
{
  g_auto (GStrv) addresses = kg_session_dup_primaries (kg_database_get_session (self->database));

  for (guint i = self->taps->len; i > 0; i--)
    if (!g_strv_contains ((const char *const *) addresses,
                          ((Tap *) self->taps->pdata[i - 1])->address))
      g_ptr_array_remove_index (self->taps, i - 1);

  for (char **address = addresses; *address != NULL && self->state != KG_FEED_ENDED; address++)
    if ((self->every_primary || self->taps->len == 0)
        && !g_ptr_array_find_with_equal_func (self->taps, *address, has_address, NULL))
      {
        Tap *tap = g_rc_box_new (Tap);

        *tap = (Tap){ self, g_strdup (*address), g_cancellable_new () };
        g_ptr_array_add (self->taps, tap);
        kg_database_lease_to_async (self->database, *address, tap->cancellable, leased_cb,
                                    g_rc_box_acquire (tap));
      }
}

static void
kg_feed_finalize (GObject *object)
{
  KgFeed *self = KG_FEED (object);

  g_clear_handle_id (&self->retry_timer, g_source_remove);
  g_ptr_array_unref (self->taps);
  g_ptr_array_unref (self->requests);
  g_object_unref (self->database);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (kg_feed_parent_class)->finalize (object);
}

static void
kg_feed_class_init (KgFeedClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_feed_finalize;
  g_signal_new ("received", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 3, G_TYPE_STRING, KG_TYPE_REPLY, G_TYPE_UINT64);
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
kg_feed_init (KgFeed *self)
{
  self->taps = g_ptr_array_new_with_free_func ((GDestroyNotify) tap_close);
}

KgFeed *
kg_feed_start (KgDatabase *database, GPtrArray *requests, gboolean every_primary)
{
  KgFeed *self = g_object_new (KG_TYPE_FEED, NULL);
  KgSession *session = kg_database_get_session (database);

  /* Neither channels nor MONITOR belong to a database, and SELECT may be forbidden. */
  self->database = kg_database_new (session, kg_session_get_profile (session)->database);
  self->requests = requests;
  self->every_primary = every_primary;
  g_signal_connect_object (session, "topology-changed", G_CALLBACK (follow_primaries), self,
                           G_CONNECT_SWAPPED);
  follow_primaries (self);
  return self;
}

void
kg_feed_stop (KgFeed *self)
{
  self->state = KG_FEED_ENDED;
  g_clear_handle_id (&self->retry_timer, g_source_remove);
  g_ptr_array_set_size (self->taps, 0);
  g_object_unref (self);
}

KgFeedState
kg_feed_get_state (KgFeed *self)
{
  return self->state;
}

const GError *
kg_feed_get_error (KgFeed *self)
{
  return self->error;
}
