#include "kg-key-loader.h"

#include "kg-pace.h"
#include "kg-scan.h"

#define FIRST_PAGE_KEYS 500
#define FIRST_PAGE_CALLS 10

/* After this much waiting on the server, it is left alone for a share of that time; so the busier
 * it is, the longer it rests. */
#define WORK_BEFORE_REST (16 * G_TIME_SPAN_MILLISECOND)
#define REST_DIVISOR 8

typedef struct
{
  KgScan *scan;
  guint n_calls;
  guint64 n_visited;
  guint64 n_names;
} Walk;

struct _KgKeyLoader
{
  GObject parent_instance;

  KgDatabase *database;
  KgKeyIndex *index;
  KgKeyDetails *details;
  char *type;
  KgKeyLoaderState state;
  GError *error;
  gint64 total;

  Walk all;
  Walk search;
  gboolean is_first_page;
  gboolean is_asking; /* A scan takes one call at a time, even across a stop and a resume. */
  GCancellable *cancellable;
  guint rest_timer;
  guint count;
  gint64 asked_at;
  KgPace pace;
  gint64 work;
};

G_DEFINE_FINAL_TYPE (KgKeyLoader, kg_key_loader, G_TYPE_OBJECT)

static guint changed_signal;

static void ask (KgKeyLoader *self);

static Walk *
current_walk (KgKeyLoader *self)
{
  return self->search.scan != NULL ? &self->search : &self->all;
}

static void
walk_clear (Walk *walk)
{
  g_clear_object (&walk->scan);
  *walk = (Walk){ 0 };
}

static void
set_state (KgKeyLoader *self, KgKeyLoaderState state)
{
  self->state = state;
  if (state != KG_KEY_LOADER_FAILED)
    g_clear_error (&self->error);
  g_clear_handle_id (&self->rest_timer, g_source_remove);
  if (state == KG_KEY_LOADER_RUNNING)
    ask (self);
  else
    kg_key_index_flush (self->index);
  g_signal_emit (self, changed_signal, 0);
}

static void
rested_cb (gpointer user_data)
{
  KgKeyLoader *self = user_data;

  self->rest_timer = 0;
  ask (self);
}

static void
go_on (KgKeyLoader *self, Walk *walk)
{
  gint64 elapsed = g_get_monotonic_time () - self->asked_at;

  kg_pace_note (&self->pace, elapsed);
  self->work += elapsed;

  if (kg_scan_is_done (walk->scan))
    set_state (self, walk == &self->all ? KG_KEY_LOADER_DONE : KG_KEY_LOADER_SEARCHED);
  else if (self->is_first_page
           && (walk->n_names >= FIRST_PAGE_KEYS || walk->n_calls >= FIRST_PAGE_CALLS))
    set_state (self, KG_KEY_LOADER_STOPPED);
  else if (self->state != KG_KEY_LOADER_RUNNING)
    kg_key_index_flush (self->index);
  else if (self->work < WORK_BEFORE_REST)
    ask (self);
  else
    {
      self->rest_timer =
          g_timeout_add_once (MIN (self->work / REST_DIVISOR / 1000, 1000), rested_cb, self);
      self->work = 0;
      g_signal_emit (self, changed_signal, 0);
    }
}

static void
scanned_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgKeyLoader) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) names = kg_scan_next_finish (KG_SCAN (source), result, &error);
  Walk *walk = current_walk (self);

  self->is_asking = FALSE;
  if (names != NULL && (KG_SCAN (source) == self->all.scan || KG_SCAN (source) == walk->scan))
    kg_key_index_add_reply (self->index, names);

  if (KG_SCAN (source) != walk->scan || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    ask (self);
  else if (names == NULL)
    {
      g_clear_error (&self->error);
      self->error = g_steal_pointer (&error);
      set_state (self, KG_KEY_LOADER_FAILED);
    }
  else
    {
      walk->n_calls++;
      walk->n_visited += self->count;
      walk->n_names += kg_reply_get_length (names);
      go_on (self, walk);
    }
}

static void
ask (KgKeyLoader *self)
{
  if (self->is_asking || self->state != KG_KEY_LOADER_RUNNING)
    return;

  self->is_asking = TRUE;
  self->asked_at = g_get_monotonic_time ();
  self->count = kg_pace_get_count (self->is_first_page ? 0 : self->pace, KG_PACE_LEAST_SCAN,
                                   KG_PACE_MOST_SCAN);
  kg_scan_next_async (current_walk (self)->scan, self->count, self->cancellable, scanned_cb,
                      g_object_ref (self));
}

static void
cancel_call (KgKeyLoader *self)
{
  g_autoptr (GCancellable) cancellable = self->cancellable;

  self->cancellable = g_cancellable_new ();
  g_cancellable_cancel (cancellable);
}

static void
counted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgKeyLoader) self = user_data;

  self->total = kg_database_count_keys_finish (KG_DATABASE (source), result, NULL);
  g_signal_emit (self, changed_signal, 0);
}

void
kg_key_loader_recount (KgKeyLoader *self)
{
  kg_database_count_keys_async (self->database, NULL, counted_cb, g_object_ref (self));
}

void
kg_key_loader_restart (KgKeyLoader *self, const char *type)
{
  char *copy = g_strdup (type);

  g_free (self->type);
  self->type = copy;
  cancel_call (self);
  walk_clear (&self->all);
  walk_clear (&self->search);
  self->all.scan = kg_scan_new (self->database, NULL, self->type);
  self->is_first_page =
      kg_session_get_profile (kg_database_get_session (self->database))->production;

  kg_key_index_reset (self->index);
  kg_key_details_outdate (self->details);
  kg_key_loader_recount (self);
  set_state (self, KG_KEY_LOADER_RUNNING);
}

void
kg_key_loader_stop (KgKeyLoader *self)
{
  if (self->state != KG_KEY_LOADER_RUNNING)
    return;
  cancel_call (self);
  set_state (self, KG_KEY_LOADER_STOPPED);
}

void
kg_key_loader_resume (KgKeyLoader *self, KgKeyFilter *filter)
{
  if (self->state != KG_KEY_LOADER_STOPPED && self->state != KG_KEY_LOADER_FAILED)
    return;

  if (filter != NULL && self->search.scan == NULL)
    {
      g_autoptr (GBytes) pattern = kg_key_filter_dup_pattern (filter);

      self->search.scan = kg_scan_new (self->database, pattern, self->type);
    }
  self->is_first_page = FALSE;
  set_state (self, KG_KEY_LOADER_RUNNING);
}

void
kg_key_loader_end_search (KgKeyLoader *self)
{
  if (self->search.scan == NULL)
    return;
  cancel_call (self);
  walk_clear (&self->search);
  set_state (self, kg_scan_is_done (self->all.scan) ? KG_KEY_LOADER_DONE : KG_KEY_LOADER_STOPPED);
}

static void
learned_cb (KgKeyLoader *self, GBytes *key, const char *type)
{
  kg_key_index_set_present (self->index, key,
                            self->type != NULL ? g_str_equal (type, self->type)
                                               : !g_str_equal (type, "none"));
}

KgKeyIndex *
kg_key_loader_get_index (KgKeyLoader *self)
{
  return self->index;
}

KgKeyDetails *
kg_key_loader_get_details (KgKeyLoader *self)
{
  return self->details;
}

KgKeyLoaderState
kg_key_loader_get_state (KgKeyLoader *self)
{
  return self->state;
}

const GError *
kg_key_loader_get_error (KgKeyLoader *self)
{
  return self->error;
}

gint64
kg_key_loader_get_total (KgKeyLoader *self)
{
  return self->total;
}

double
kg_key_loader_get_progress (KgKeyLoader *self)
{
  double visited = (double) current_walk (self)->n_visited;

  return self->total > 0 ? MIN (visited / (double) self->total, 1) : 0;
}

static void
kg_key_loader_dispose (GObject *object)
{
  KgKeyLoader *self = KG_KEY_LOADER (object);

  self->state = KG_KEY_LOADER_STOPPED;
  g_clear_handle_id (&self->rest_timer, g_source_remove);
  walk_clear (&self->all);
  walk_clear (&self->search);
  g_cancellable_cancel (self->cancellable);
  G_OBJECT_CLASS (kg_key_loader_parent_class)->dispose (object);
}

static void
kg_key_loader_finalize (GObject *object)
{
  KgKeyLoader *self = KG_KEY_LOADER (object);

  g_object_unref (self->cancellable);
  g_object_unref (self->details);
  g_object_unref (self->index);
  g_object_unref (self->database);
  g_clear_error (&self->error);
  g_free (self->type);
  G_OBJECT_CLASS (kg_key_loader_parent_class)->finalize (object);
}

static void
kg_key_loader_class_init (KgKeyLoaderClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_key_loader_dispose;
  G_OBJECT_CLASS (klass)->finalize = kg_key_loader_finalize;
  changed_signal = g_signal_new ("changed", KG_TYPE_KEY_LOADER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
kg_key_loader_init (KgKeyLoader *self)
{
  self->index = kg_key_index_new ();
  self->cancellable = g_cancellable_new ();
  self->state = KG_KEY_LOADER_STOPPED;
  self->total = -1;
}

KgKeyLoader *
kg_key_loader_new (KgDatabase *database)
{
  KgKeyLoader *self = g_object_new (KG_TYPE_KEY_LOADER, NULL);

  self->database = g_object_ref (database);
  self->details = kg_key_details_new (database);
  g_signal_connect_object (self->details, "learned", G_CALLBACK (learned_cb), self,
                           G_CONNECT_SWAPPED);
  return self;
}
