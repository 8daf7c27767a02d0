#include "kg-draft.h"

#include <string.h>

typedef struct
{
  gsize start;
  GBytes *removed;
  GBytes *added;
  gboolean joins;
} Splice;

struct _KgDraft
{
  GObject parent_instance;
  GBytes *bytes;
  GArray *history;
  guint n_applied;
  gsize cursor;
};

G_DEFINE_FINAL_TYPE (KgDraft, kg_draft, G_TYPE_OBJECT)

static guint changed_signal;

static void
clear_splice (gpointer data)
{
  Splice *splice = data;

  g_bytes_unref (splice->removed);
  g_bytes_unref (splice->added);
}

static void
replace (KgDraft *self, gsize start, GBytes *removed, GBytes *added)
{
  /* This copies only while someone else holds the bytes. */
  GByteArray *array = g_bytes_unref_to_array (self->bytes);
  gsize n_removed = g_bytes_get_size (removed);
  gsize n_added = g_bytes_get_size (added);
  gsize tail = array->len - start - n_removed;

  g_byte_array_set_size (array, MAX (array->len, start + n_added + tail));
  if (tail > 0)
    memmove (array->data + start + n_added, array->data + start + n_removed, tail);
  if (n_added > 0)
    memcpy (array->data + start, g_bytes_get_data (added, NULL), n_added);
  self->cursor = start + n_added;
  self->bytes = g_byte_array_free_to_bytes (g_byte_array_set_size (array, start + n_added + tail));
}

void
kg_draft_splice (KgDraft *self,
                 gsize start,
                 gsize n_removed,
                 const void *data,
                 gsize length,
                 gboolean joins)
{
  Splice splice = { .start = start, .joins = joins };

  g_return_if_fail (start + n_removed <= kg_draft_get_size (self));

  if (n_removed == 0 && length == 0)
    return;
  splice.removed = g_bytes_new (kg_draft_get_data (self) + start, n_removed);
  splice.added = g_bytes_new (data, length);
  g_array_set_size (self->history, self->n_applied++);
  g_array_append_val (self->history, splice);
  replace (self, start, splice.removed, splice.added);
  g_signal_emit (self, changed_signal, 0);
}

gboolean
kg_draft_can_undo (KgDraft *self)
{
  return self->n_applied > 0;
}

gboolean
kg_draft_can_redo (KgDraft *self)
{
  return self->n_applied < self->history->len;
}

gboolean
kg_draft_undo (KgDraft *self)
{
  const Splice *splice;

  if (!kg_draft_can_undo (self))
    return FALSE;
  do
    {
      splice = &g_array_index (self->history, Splice, --self->n_applied);
      replace (self, splice->start, splice->added, splice->removed);
    }
  while (splice->joins && self->n_applied > 0);
  g_signal_emit (self, changed_signal, 0);
  return TRUE;
}

gboolean
kg_draft_redo (KgDraft *self)
{
  const Splice *splice;

  if (!kg_draft_can_redo (self))
    return FALSE;
  do
    {
      splice = &g_array_index (self->history, Splice, self->n_applied++);
      replace (self, splice->start, splice->removed, splice->added);
    }
  while (self->n_applied < self->history->len && splice[1].joins);
  g_signal_emit (self, changed_signal, 0);
  return TRUE;
}

gsize
kg_draft_get_cursor (KgDraft *self)
{
  return self->cursor;
}

GBytes *
kg_draft_get_bytes (KgDraft *self)
{
  return self->bytes;
}

const guint8 *
kg_draft_get_data (KgDraft *self)
{
  return kg_draft_get_size (self) > 0 ? g_bytes_get_data (self->bytes, NULL) : "";
}

gsize
kg_draft_get_size (KgDraft *self)
{
  return g_bytes_get_size (self->bytes);
}

void
kg_draft_share (KgDraft *self, GBytes *bytes)
{
  g_bytes_ref (bytes);
  g_bytes_unref (self->bytes);
  self->bytes = bytes;
}

static void
kg_draft_finalize (GObject *object)
{
  KgDraft *self = KG_DRAFT (object);

  g_bytes_unref (self->bytes);
  g_array_unref (self->history);
  G_OBJECT_CLASS (kg_draft_parent_class)->finalize (object);
}

static void
kg_draft_class_init (KgDraftClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_draft_finalize;
  changed_signal = g_signal_new ("changed", KG_TYPE_DRAFT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
kg_draft_init (KgDraft *self)
{
  self->history = g_array_new (FALSE, FALSE, sizeof (Splice));
  g_array_set_clear_func (self->history, clear_splice);
}

KgDraft *
kg_draft_new (GBytes *bytes)
{
  KgDraft *self = g_object_new (KG_TYPE_DRAFT, NULL);

  kg_draft_share (self, bytes);
  return self;
}
