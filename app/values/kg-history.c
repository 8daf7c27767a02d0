#include "kg-history.h"

#define MAX_ENTRIES 200
#define MAX_BYTES (256 * 1024 * 1024)

struct _KgHistory
{
  GObject parent_instance;

  GPtrArray *entries; /* The oldest first. */
  guint64 last_id;
};

G_DEFINE_FINAL_TYPE (KgHistory, kg_history, G_TYPE_OBJECT)

static guint changed_signal, written_signal;

static void
entry_free (KgHistoryEntry *entry)
{
  kg_edit_unref (entry->inverse);
  g_free (entry->description);
  g_free (entry);
}

static void
kg_history_finalize (GObject *object)
{
  g_ptr_array_unref (KG_HISTORY (object)->entries);

  G_OBJECT_CLASS (kg_history_parent_class)->finalize (object);
}

static void
kg_history_class_init (KgHistoryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_history_finalize;

  changed_signal = g_signal_new ("changed", KG_TYPE_HISTORY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  written_signal = g_signal_new ("written", KG_TYPE_HISTORY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 2, G_TYPE_INT, G_TYPE_POINTER);
}

static void
kg_history_init (KgHistory *self)
{
  self->entries = g_ptr_array_new_with_free_func ((GDestroyNotify) entry_free);
}

KgHistory *
kg_history_get (KgSession *session)
{
  KgHistory *self = g_object_get_data (G_OBJECT (session), "kg-history");

  if (self == NULL)
    {
      self = g_object_new (KG_TYPE_HISTORY, NULL);
      g_object_set_data_full (G_OBJECT (session), "kg-history", self, g_object_unref);
    }
  return self;
}

static void
drop_oldest (KgHistory *self)
{
  guint first = self->entries->len;
  gsize size = 0;

  while (first > 0 && self->entries->len - first < MAX_ENTRIES)
    {
      size += kg_edit_get_size (((KgHistoryEntry *) self->entries->pdata[first - 1])->inverse);
      if (size > MAX_BYTES && first < self->entries->len)
        break;
      first--;
    }
  g_ptr_array_remove_range (self->entries, 0, first);
}

guint64
kg_history_add (KgHistory *self, int database, KgEdit *edit, const char *description)
{
  KgEdit *inverse = kg_edit_new_inverse (edit);
  KgHistoryEntry entry = { self->last_id + 1, database, inverse };

  if (inverse == NULL)
    return 0;

  entry.description = g_strdup (description);
  g_ptr_array_add (self->entries, g_memdup2 (&entry, sizeof entry));
  drop_oldest (self);
  self->last_id = entry.id;
  g_signal_emit (self, changed_signal, 0);
  return entry.id;
}

void
kg_history_remove (KgHistory *self, guint64 id)
{
  if (g_ptr_array_remove (self->entries, kg_history_lookup (self, id)))
    g_signal_emit (self, changed_signal, 0);
}

void
kg_history_announce (KgHistory *self, int database, KgEdit *edit)
{
  g_signal_emit (self, written_signal, 0, database, edit);
}

KgHistoryEntry *
kg_history_lookup (KgHistory *self, guint64 id)
{
  for (guint i = 0; i < self->entries->len; i++)
    if (((KgHistoryEntry *) self->entries->pdata[i])->id == id)
      return self->entries->pdata[i];
  return NULL;
}

KgHistoryEntry *
kg_history_find (KgHistory *self, int database, GBytes *key)
{
  for (guint i = self->entries->len; i > 0; i--)
    {
      KgHistoryEntry *entry = self->entries->pdata[i - 1];

      if (entry->database == database
          && (key == NULL || g_bytes_equal (key, kg_edit_get_key (entry->inverse))))
        return entry;
    }
  return NULL;
}
