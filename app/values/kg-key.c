#include "kg-key.h"

#include "kg-bytes.h"
#include "kg-cancellable.h"

/* Up to this much memory, a key's first page may be asked for without knowing its length. */
#define SMALL_KEY (512 * 1024)

struct _KgKey
{
  GObject parent_instance;

  KgDatabase *database;
  GBytes *name;
  GCancellable *loading;
  GError *error;
  char *type;
  gint64 deadline; /* On the monotonic clock, in milliseconds; 0 for none. */
  gint64 memory;
  gint64 length;
  KgKind expected;    /* The length of such a key is asked along with the type. */
  guint length_place; /* Among the replies; beyond them if that kind has no length. */
};

G_DEFINE_FINAL_TYPE (KgKey, kg_key, G_TYPE_OBJECT)

static guint loaded_signal, changed_signal;

/* With the memory, it gives the size of an element. A string is read by bytes instead. */
static gboolean
needs_length (KgKey *self)
{
  return self->memory > SMALL_KEY && kg_key_get_kind (self) != KG_KIND_STRING;
}

static void
announce (KgKey *self, gboolean loaded)
{
  g_autoptr (KgKey) held = g_object_ref (self);

  g_signal_emit (held, changed_signal, 0);
  if (loaded)
    g_signal_emit (held, loaded_signal, 0);
}

static void
length_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  KgKey *self = data;

  if (kg_error_is_cancelled (error))
    return;

  g_clear_object (&self->loading);
  self->length = reply != NULL ? kg_reply_get_integer (reply) : -1;
  announce (self, needs_length (self));
}

static void
read_facts (KgKey *self, const KgReply *replies)
{
  const KgReply *memory = kg_reply_get_element (replies, 2);
  gboolean has_memory = self->length_place > 2 && kg_reply_get_kind (memory) == KG_REPLY_INTEGER;
  gint64 ttl = kg_reply_get_integer (kg_reply_get_element (replies, 1));
  char *type = g_utf8_make_valid (kg_reply_get_data (kg_reply_get_element (replies, 0), NULL), -1);

  if (g_strcmp0 (type, self->type) != 0)
    self->length = -1;
  g_free (self->type);
  self->type = type;

  self->deadline = ttl > 0 ? g_get_monotonic_time () / 1000 + ttl : 0;
  self->memory = has_memory ? kg_reply_get_integer (memory) : -1;
}

static void
facts_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (KG_DATABASE (source), result, &error);
  KgRequest *request = NULL;
  KgKey *self = data;

  if (kg_error_is_cancelled (error))
    return;

  if (replies != NULL && kg_reply_check (kg_reply_get_element (replies, 0), &error))
    {
      const KgReply *length = kg_reply_get_element (replies, self->length_place);

      read_facts (self, replies);
      if (kg_key_get_kind (self) == self->expected
          && kg_reply_get_kind (length) == KG_REPLY_INTEGER)
        self->length = kg_reply_get_integer (length);
      else
        request = kg_kind_new_length_request (kg_key_get_kind (self), self->name);
      self->expected = kg_key_get_kind (self);
    }
  g_clear_error (&self->error);
  self->error = g_steal_pointer (&error);

  if (request != NULL)
    kg_database_send_async (self->database, request, self->loading, length_cb, self);
  else
    g_clear_object (&self->loading);
  announce (self, request == NULL || !needs_length (self));
}

void
kg_key_load (KgKey *self)
{
  GPtrArray *requests = kg_pipeline_new ();
  KgRequest *length = kg_kind_new_length_request (self->expected, self->name);

  kg_cancellable_renew (&self->loading);

  g_ptr_array_add (requests, kg_request_new ("TYPE", self->name, NULL));
  g_ptr_array_add (requests, kg_request_new ("PTTL", self->name, NULL));
  if (kg_session_can (kg_key_get_session (self), "MEMORY USAGE"))
    g_ptr_array_add (requests, kg_request_new ("MEMORY USAGE", self->name, NULL));
  self->length_place = requests->len;
  if (length != NULL)
    g_ptr_array_add (requests, length);
  kg_database_pipeline_async (self->database, requests, self->loading, facts_cb, self);
}

void
kg_key_expect (KgKey *self, KgKind kind)
{
  self->expected = kind;
}

gboolean
kg_key_is_loading (KgKey *self)
{
  return self->loading != NULL;
}

static void
kg_key_finalize (GObject *object)
{
  KgKey *self = KG_KEY (object);

  kg_cancellable_end (&self->loading);
  g_object_unref (self->database);
  g_bytes_unref (self->name);
  g_clear_error (&self->error);
  g_free (self->type);

  G_OBJECT_CLASS (kg_key_parent_class)->finalize (object);
}

static void
kg_key_class_init (KgKeyClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_key_finalize;

  loaded_signal =
      g_signal_new ("loaded", KG_TYPE_KEY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  changed_signal =
      g_signal_new ("changed", KG_TYPE_KEY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
kg_key_init (KgKey *self)
{
  self->memory = -1;
  self->length = -1;
}

KgKey *
kg_key_new (KgDatabase *database, GBytes *name)
{
  KgKey *self = g_object_new (KG_TYPE_KEY, NULL);

  self->database = g_object_ref (database);
  self->name = g_bytes_ref (name);
  return self;
}

KgDatabase *
kg_key_get_database (KgKey *self)
{
  return self->database;
}

KgSession *
kg_key_get_session (KgKey *self)
{
  return kg_database_get_session (self->database);
}

GBytes *
kg_key_get_name (KgKey *self)
{
  return self->name;
}

void
kg_key_set_name (KgKey *self, GBytes *name)
{
  kg_bytes_set (&self->name, name);
  announce (self, FALSE);
}

const GError *
kg_key_get_error (KgKey *self)
{
  return self->error;
}

const char *
kg_key_get_type_name (KgKey *self)
{
  return self->type;
}

KgKind
kg_key_get_kind (KgKey *self)
{
  return self->type != NULL ? kg_kind_from_type (self->type) : KG_KIND_NONE;
}

gint64
kg_key_get_ttl (KgKey *self)
{
  return self->deadline > 0 ? MAX (self->deadline - g_get_monotonic_time () / 1000, 0) : -1;
}

gint64
kg_key_get_memory (KgKey *self)
{
  return self->memory;
}

gint64
kg_key_get_length (KgKey *self)
{
  return self->length;
}
