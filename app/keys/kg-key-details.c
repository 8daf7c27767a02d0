#include "kg-key-details.h"

#define MAX_ENTRIES 2000
#define MAX_BATCH 256
#define SHORTEST_LIFE (G_TIME_SPAN_SECOND / 2)

typedef struct
{
  KgKeyDetail detail;
  gint64 asked_at; /* 0 once outdated. */
} Entry;

struct _KgKeyDetails
{
  GObject parent_instance;

  KgDatabase *database;
  GHashTable *entries;
  GPtrArray *wanted;
  GPtrArray *asked; /* One pipeline at a time, so that fast scrolling cannot flood the server. */
  guint idle;
};

G_DEFINE_FINAL_TYPE (KgKeyDetails, kg_key_details, G_TYPE_OBJECT)

static guint learned_signal;
static guint changed_signal;

static void schedule (KgKeyDetails *self);

static void
entry_free (gpointer data)
{
  g_free (((Entry *) data)->detail.type);
  g_free (data);
}

static Entry *
ensure_entry (KgKeyDetails *self, GBytes *key)
{
  Entry *entry = g_hash_table_lookup (self->entries, key);

  if (entry == NULL)
    {
      entry = g_new0 (Entry, 1);
      g_hash_table_insert (self->entries, g_bytes_ref (key), entry);
    }
  return entry;
}

static void
learn (KgKeyDetails *self, GBytes *key, const KgReply *type, const KgReply *ttl)
{
  Entry *entry = ensure_entry (self, key);
  gint64 now = g_get_monotonic_time ();
  gint64 left = kg_reply_get_kind (ttl) == KG_REPLY_INTEGER ? kg_reply_get_integer (ttl) : -1;

  entry->asked_at = now;
  entry->detail.deadline = left >= 0 ? now + MIN (left, G_MAXINT64 / 2000) * 1000 : 0;
  g_clear_pointer (&entry->detail.type, g_free);
  if (kg_reply_check (type, NULL))
    {
      entry->detail.type = g_strdup (kg_reply_get_data (type, NULL));
      g_signal_emit (self, learned_signal, 0, key, entry->detail.type);
    }
}

static void
answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgKeyDetails) self = user_data;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (KG_DATABASE (source), result, NULL);
  g_autoptr (GPtrArray) keys = g_steal_pointer (&self->asked);

  /* A lost connection is shown elsewhere, and its return outdates every entry. */
  if (replies != NULL)
    {
      if (g_hash_table_size (self->entries) > MAX_ENTRIES)
        g_hash_table_remove_all (self->entries);
      for (guint i = 0; i < keys->len; i++)
        learn (self, keys->pdata[i], kg_reply_get_element (replies, 2 * i),
               kg_reply_get_element (replies, 2 * i + 1));
      g_signal_emit (self, changed_signal, 0);
    }
  schedule (self);
}

/* The newest wishes go first: the older ones have scrolled away. */
static void
ask_cb (gpointer user_data)
{
  KgKeyDetails *self = user_data;
  GPtrArray *requests = kg_pipeline_new ();

  self->idle = 0;
  self->asked = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  while (self->wanted->len > 0 && self->asked->len < MAX_BATCH)
    {
      GBytes *key = g_ptr_array_steal_index (self->wanted, self->wanted->len - 1);

      g_ptr_array_add (self->asked, key);
      g_ptr_array_add (requests, kg_request_new ("TYPE", key, NULL));
      g_ptr_array_add (requests, kg_request_new ("PTTL", key, NULL));
    }
  kg_database_pipeline_async (self->database, requests, NULL, answered_cb, g_object_ref (self));
}

static void
schedule (KgKeyDetails *self)
{
  if (self->wanted->len > 0 && self->asked == NULL && self->idle == 0)
    self->idle = g_timeout_add_once (0, ask_cb, self);
}

void
kg_key_details_look_up (KgKeyDetails *self, GBytes *key)
{
  ensure_entry (self, key)->asked_at = g_get_monotonic_time ();
  g_ptr_array_add (self->wanted, g_bytes_ref (key));
  schedule (self);
}

const KgKeyDetail *
kg_key_details_get (KgKeyDetails *self, GBytes *key)
{
  Entry *entry = ensure_entry (self, key);
  gint64 now = g_get_monotonic_time ();
  gboolean has_ended = (entry->detail.deadline != 0 && entry->detail.deadline <= now)
                       || g_strcmp0 (entry->detail.type, "none") == 0;

  if (entry->asked_at == 0
      || (has_ended && self->asked == NULL && now - entry->asked_at > SHORTEST_LIFE))
    kg_key_details_look_up (self, key);
  return &entry->detail;
}

static void
outdate_entry (gpointer key, gpointer entry, gpointer unused)
{
  ((Entry *) entry)->asked_at = 0;
}

void
kg_key_details_outdate (KgKeyDetails *self)
{
  g_hash_table_foreach (self->entries, outdate_entry, NULL);
  g_signal_emit (self, changed_signal, 0);
}

static void
kg_key_details_finalize (GObject *object)
{
  KgKeyDetails *self = KG_KEY_DETAILS (object);

  g_clear_handle_id (&self->idle, g_source_remove);
  g_hash_table_unref (self->entries);
  g_ptr_array_unref (self->wanted);
  g_object_unref (self->database);
  G_OBJECT_CLASS (kg_key_details_parent_class)->finalize (object);
}

static void
kg_key_details_class_init (KgKeyDetailsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_key_details_finalize;
  learned_signal = g_signal_new ("learned", KG_TYPE_KEY_DETAILS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 2, G_TYPE_BYTES, G_TYPE_STRING);
  changed_signal = g_signal_new ("changed", KG_TYPE_KEY_DETAILS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
kg_key_details_init (KgKeyDetails *self)
{
  self->entries = g_hash_table_new_full (g_bytes_hash, g_bytes_equal,
                                         (GDestroyNotify) g_bytes_unref, entry_free);
  self->wanted = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
}

KgKeyDetails *
kg_key_details_new (KgDatabase *database)
{
  KgKeyDetails *self = g_object_new (KG_TYPE_KEY_DETAILS, NULL);

  self->database = g_object_ref (database);
  return self;
}
