#include "kg-key-index.h"

#include "kg-cancellable.h"

/* A merge copies the whole array, so merges grow rarer as it grows, and their sum stays linear. */
#define SHORTEST_WAIT_MS 100
#define LONGEST_WAIT_MS 3000
#define KEYS_PER_MS_OF_WAIT 3000

/* Long enough for a small database to be reloaded whole behind its old list. */
#define RELOAD_WAIT_MS 600

typedef struct
{
  KgKeyList *keys;
  gboolean present;
} Change;

typedef struct
{
  KgKeyList *base;
  GArray *changes;
} Merge;

struct _KgKeyIndex
{
  GObject parent_instance;

  KgKeyList *keys;
  GArray *changes;
  GCancellable *merging;
  guint timer;
  gboolean is_urgent;
  gboolean is_stale;     /* The list dates from before a reset. */
  gboolean has_removals; /* Set from a removal until the index has next settled. */
};

G_DEFINE_FINAL_TYPE (KgKeyIndex, kg_key_index, G_TYPE_OBJECT)

static guint changed_signal;

static void start_merge (KgKeyIndex *self);

static void
change_clear (gpointer change)
{
  kg_key_list_unref (((Change *) change)->keys);
}

static GArray *
changes_new (void)
{
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (Change));

  g_array_set_clear_func (changes, change_clear);
  return changes;
}

static void
merge_free (gpointer data)
{
  Merge *merge = data;

  g_clear_pointer (&merge->base, kg_key_list_unref);
  g_array_unref (merge->changes);
  g_free (merge);
}

static void
merge_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Merge *merge = data;
  KgKeyList *keys = g_steal_pointer (&merge->base);

  for (guint i = 0; i < merge->changes->len; i++)
    {
      Change *change = &g_array_index (merge->changes, Change, i);
      g_autoptr (KgKeyList) before = keys;

      kg_key_list_sort (change->keys);
      keys = change->present ? kg_key_list_union (before, change->keys)
                             : kg_key_list_difference (before, change->keys);
    }
  g_task_return_pointer (task, keys, (GDestroyNotify) kg_key_list_unref);
}

static void
merged_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  KgKeyList *keys = g_task_propagate_pointer (G_TASK (result), NULL);
  KgKeyIndex *self = user_data;

  if (keys == NULL)
    return;

  g_clear_object (&self->merging);
  kg_key_list_unref (self->keys);
  self->keys = keys;
  self->is_stale = FALSE;
  if (self->changes->len == 0)
    self->has_removals = FALSE;
  else if (self->is_urgent)
    start_merge (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
start_merge (KgKeyIndex *self)
{
  g_autoptr (GTask) task = NULL;
  Merge *merge = g_new (Merge, 1);

  merge->base = self->is_stale ? kg_key_list_new () : kg_key_list_ref (self->keys);
  merge->changes = self->changes;
  self->changes = changes_new ();
  self->is_urgent = FALSE;
  self->merging = g_cancellable_new ();

  task = g_task_new (NULL, self->merging, merged_cb, self);
  g_task_set_task_data (task, merge, merge_free);
  g_task_run_in_thread (task, merge_thread);
}

void
kg_key_index_flush (KgKeyIndex *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  if (self->merging != NULL)
    self->is_urgent = self->changes->len > 0;
  else if (self->changes->len > 0 || self->is_stale)
    start_merge (self);
}

static void
waited_cb (gpointer user_data)
{
  KgKeyIndex *self = user_data;

  self->timer = 0;
  kg_key_index_flush (self);
}

/* The list at the end of the queue that takes changes of this kind. */
static KgKeyList *
open_change (KgKeyIndex *self, gboolean present)
{
  GArray *changes = self->changes;

  if (changes->len == 0 || g_array_index (changes, Change, changes->len - 1).present != present)
    g_array_append_vals (changes, &(Change){ kg_key_list_new (), present }, 1);
  self->has_removals |= !present;
  return g_array_index (changes, Change, changes->len - 1).keys;
}

void
kg_key_index_add_reply (KgKeyIndex *self, const KgReply *names)
{
  gsize count = kg_reply_get_length (names);
  guint wait =
      self->is_stale ? RELOAD_WAIT_MS : SHORTEST_WAIT_MS + self->keys->length / KEYS_PER_MS_OF_WAIT;
  KgKeyList *list;

  if (count == 0)
    return;

  list = open_change (self, TRUE);
  for (gsize i = 0; i < count; i++)
    {
      gsize size;
      const char *data = kg_reply_get_data (kg_reply_get_element (names, i), &size);

      kg_key_list_add (list, data, size);
    }

  if (self->keys->length == 0 && self->merging == NULL)
    kg_key_index_flush (self);
  else if (self->timer == 0)
    self->timer = g_timeout_add_once (MIN (wait, LONGEST_WAIT_MS), waited_cb, self);
}

void
kg_key_index_set_present (KgKeyIndex *self, GBytes *key, gboolean present)
{
  gboolean may_change =
      present ? self->has_removals || self->is_stale : !kg_key_index_is_settled (self);

  if (!may_change && kg_key_list_find_bytes (self->keys, key, NULL) == present)
    return;

  kg_key_list_add_bytes (open_change (self, present), key);

  /* One key alone must not replace the old list. */
  if (!self->is_stale || self->merging != NULL)
    kg_key_index_flush (self);
}

void
kg_key_index_take_change (KgKeyIndex *self, KgKeyList *keys, gboolean present)
{
  g_array_append_vals (self->changes, &(Change){ keys, present }, 1);
  self->has_removals |= !present;
  kg_key_index_flush (self);
}

static void
abandon_work (KgKeyIndex *self)
{
  kg_cancellable_end (&self->merging);
  g_clear_handle_id (&self->timer, g_source_remove);
  g_array_set_size (self->changes, 0);
}

void
kg_key_index_reset (KgKeyIndex *self)
{
  abandon_work (self);
  self->is_stale = TRUE;
  self->is_urgent = FALSE;
}

KgKeyList *
kg_key_index_get_keys (KgKeyIndex *self)
{
  return self->keys;
}

gboolean
kg_key_index_is_settled (KgKeyIndex *self)
{
  return self->merging == NULL && self->changes->len == 0 && !self->is_stale;
}

static void
kg_key_index_finalize (GObject *object)
{
  KgKeyIndex *self = KG_KEY_INDEX (object);

  abandon_work (self);
  g_array_unref (self->changes);
  kg_key_list_unref (self->keys);
  G_OBJECT_CLASS (kg_key_index_parent_class)->finalize (object);
}

static void
kg_key_index_class_init (KgKeyIndexClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_key_index_finalize;
  changed_signal = g_signal_new ("changed", KG_TYPE_KEY_INDEX, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
kg_key_index_init (KgKeyIndex *self)
{
  self->keys = kg_key_list_new ();
  self->changes = changes_new ();
}

KgKeyIndex *
kg_key_index_new (void)
{
  return g_object_new (KG_TYPE_KEY_INDEX, NULL);
}
