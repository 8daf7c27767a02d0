#include "kg-decoded-value.h"

#include "kg-codecs-private.h"
#include "kg-formatter.h"

#define MAX_CHARACTER_BYTES 4
#define EXCERPT_SAMPLE_BYTES 4096

struct _KgDecodedValue
{
  GObject parent_instance;
  GBytes *value;
  GBytes *key;
  GBytes *field;
  GStrv chosen;
  KgChain *chain;
  KgDraft *draft;
  char *problem;
  GCancellable *decoding; /* NULL unless busy */
  guint64 offset;
  gboolean is_excerpt;
  gboolean is_stale; /* the chain and the draft are still those of the previous value */
  gboolean keeps_place;
  gboolean editable;
};

G_DEFINE_FINAL_TYPE (KgDecodedValue, kg_decoded_value, G_TYPE_OBJECT)

static guint changed_signal;

/* All that a worker needs. @bytes is the content of @chain or, without one, a stored value. */
typedef struct
{
  KgChain *chain;
  GBytes *bytes;
  GStrv ids;
  GBytes *key;
  GBytes *field;
  gboolean is_choice;
} Work;

static void
free_work (Work *work)
{
  g_clear_pointer (&work->chain, kg_chain_unref);
  g_bytes_unref (work->bytes);
  g_bytes_unref (work->key);
  g_bytes_unref (work->field);
  g_strfreev (work->ids);
  g_free (work);
}

static void
set_bytes (GBytes **place, GBytes *bytes)
{
  if (bytes != NULL)
    g_bytes_ref (bytes);
  g_bytes_unref (*place);
  *place = bytes;
}

static Work *
new_work (KgDecodedValue *self, GStrv ids)
{
  Work *work = g_new0 (Work, 1);

  work->ids = ids;
  work->chain = self->is_stale ? NULL : kg_chain_ref (self->chain);
  set_bytes (&work->bytes, self->is_stale ? self->value : kg_draft_get_bytes (self->draft));
  set_bytes (&work->key, self->key);
  set_bytes (&work->field, self->field);
  return work;
}

static void
emit_changed (KgDecodedValue *self)
{
  g_signal_emit (self, changed_signal, 0);
}

/* Decoding */

static gboolean
follows (KgChain *chain, GStrv ids)
{
  for (guint i = 0; ids != NULL && ids[i] != NULL; i++)
    if (i == kg_chain_get_length (chain)
        || !g_str_equal (ids[i], kg_chain_get_layer (chain, i)->id))
      return FALSE;
  return TRUE;
}

static KgChain *
decode (Work *work, GCancellable *cancellable, GError **error)
{
  const char *const *ids = (const char *const *) work->ids;
  KgDecodeOptions options = { KG_CODEC_MAX_SIZE, KG_CODEC_MAX_NODES, cancellable, NULL,
                              work->key,         work->field };
  g_autofree char *path = kg_formatters_dup_default_path ();
  g_autoptr (GPtrArray) formatters = NULL;
  g_autoptr (KgChain) chain = NULL;

  for (guint i = 0; ids != NULL && ids[i] != NULL && formatters == NULL; i++)
    if (g_str_has_prefix (ids[i], KG_FORMATTER_PREFIX))
      options.formatters = formatters = kg_formatters_load (path, NULL);

  if (work->chain == NULL)
    {
      chain = kg_chain_decode (work->bytes, ids, &options);
      /* That a choice made for another value does not fit this one is no news. */
      if (formatters == NULL && !follows (chain, work->ids))
        return kg_chain_decode (work->bytes, NULL, &options);
      return g_steal_pointer (&chain);
    }

  chain = kg_chain_switch (work->chain, work->bytes, ids, &options, error);
  if (chain == NULL || !work->is_choice || follows (chain, work->ids))
    return g_steal_pointer (&chain);
  kg_codec_fail (error, "%s", kg_chain_get_problem (chain));
  return NULL;
}

static void start (KgDecodedValue *self, GStrv ids, gboolean is_choice);

static void
draft_changed_cb (KgDecodedValue *self)
{
  g_clear_pointer (&self->problem, g_free);
  /* A tree points into the bytes that it was read from. */
  if (kg_chain_get_last (self->chain)->tree != NULL)
    start (self, kg_chain_dup_ids (self->chain), FALSE);
  else
    emit_changed (self);
}

static void
take_chain (KgDecodedValue *self, KgChain *chain)
{
  GBytes *content = kg_chain_get_last (chain)->output;

  g_clear_pointer (&self->chain, kg_chain_unref);
  self->chain = chain;
  self->is_stale = FALSE;
  if (self->draft != NULL && g_bytes_equal (content, kg_draft_get_bytes (self->draft)))
    {
      kg_draft_share (self->draft, content);
      return;
    }
  if (self->draft != NULL)
    g_signal_handlers_disconnect_by_data (self->draft, self);
  g_clear_object (&self->draft);
  self->draft = kg_draft_new (content);
  g_signal_connect_object (self->draft, "changed", G_CALLBACK (draft_changed_cb), self,
                           G_CONNECT_SWAPPED);
}

static void
finish (KgDecodedValue *self, Work *work, KgChain *chain, const GError *error)
{
  g_clear_object (&self->decoding);
  g_free (self->problem);
  self->problem = g_strdup (chain != NULL ? kg_chain_get_problem (chain) : error->message);
  if (chain != NULL)
    take_chain (self, chain);
  if (chain != NULL && work->is_choice)
    {
      g_strfreev (self->chosen);
      self->chosen = g_strdupv (work->ids);
    }
  emit_changed (self);
}

static void
decode_thread (GTask *task, gpointer source, gpointer work, GCancellable *cancellable)
{
  GError *error = NULL;
  KgChain *chain = decode (work, cancellable, &error);

  if (chain != NULL)
    g_task_return_pointer (task, chain, (GDestroyNotify) kg_chain_unref);
  else
    g_task_return_error (task, error);
}

static void
decoded_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  KgChain *chain = g_task_propagate_pointer (G_TASK (result), &error);

  /* Finalizing cancels, so @data is alive otherwise. */
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    finish (data, g_task_get_task_data (G_TASK (result)), chain, error);
}

static void
cancel (KgDecodedValue *self)
{
  g_cancellable_cancel (self->decoding);
  g_clear_object (&self->decoding);
}

/* Takes @ids. */
static void
start (KgDecodedValue *self, GStrv ids, gboolean is_choice)
{
  Work *work = new_work (self, ids);
  g_autoptr (GTask) task = NULL;

  work->is_choice = is_choice;
  cancel (self);
  if ((work->chain == NULL || kg_chain_get_length (work->chain) == 1)
      && kg_chain_is_quick (work->bytes, (const char *const *) ids))
    {
      g_autoptr (GError) error = NULL;
      KgChain *chain = decode (work, NULL, &error);

      finish (self, work, chain, error);
      free_work (work);
      return;
    }

  self->decoding = g_cancellable_new ();
  task = g_task_new (NULL, self->decoding, decoded_cb, self);
  g_task_set_task_data (task, work, (GDestroyNotify) free_work);
  g_task_run_in_thread (task, decode_thread);
  emit_changed (self);
}

/* No format can be read from its middle, where even a character may be cut in two. */
static const char *
find_excerpt_codec (GBytes *bytes)
{
  gsize length;
  const char *data = g_bytes_get_data (bytes, &length);
  gsize from = 0;
  gsize to = MIN (length - MIN (length, 1), EXCERPT_SAMPLE_BYTES);

  while (from < MIN (to, MAX_CHARACTER_BYTES) && (data[from] & 0xc0) == 0x80)
    from++;
  for (int i = 0; i < MAX_CHARACTER_BYTES && to > from && (data[to] & 0xc0) == 0x80; i++)
    to--;
  return length == 0 || kg_codec_is_text (data + from, to - from) ? kg_codec_text.id
                                                                  : kg_codec_hex.id;
}

static GStrv
dup_first_ids (KgDecodedValue *self)
{
  if (self->chosen != NULL || !self->is_excerpt)
    return g_strdupv (self->chosen);
  return g_strdupv ((char *[]){ (char *) find_excerpt_codec (self->value), NULL });
}

static void
load (KgDecodedValue *self, GBytes *bytes, gboolean is_excerpt, guint64 offset, gboolean is_version)
{
  gboolean is_same = is_excerpt == self->is_excerpt && offset == self->offset
                     && !kg_decoded_value_get_modified (self) && g_bytes_equal (bytes, self->value);

  set_bytes (&self->value, bytes);
  self->is_excerpt = is_excerpt;
  self->offset = offset;
  if (is_same)
    return;
  self->keeps_place = is_version && (self->keeps_place || !self->is_stale);
  self->is_stale = TRUE;
  start (self, dup_first_ids (self), FALSE);
}

void
kg_decoded_value_set_bytes (KgDecodedValue *self, GBytes *bytes)
{
  load (self, bytes, FALSE, 0, FALSE);
}

void
kg_decoded_value_refresh (KgDecodedValue *self, GBytes *bytes)
{
  load (self, bytes, FALSE, 0, !self->is_excerpt);
}

void
kg_decoded_value_set_excerpt (KgDecodedValue *self, GBytes *bytes, guint64 offset)
{
  load (self, bytes, TRUE, offset, self->is_excerpt && offset == self->offset);
}

void
kg_decoded_value_revert (KgDecodedValue *self)
{
  load (self, self->value, self->is_excerpt, self->offset, TRUE);
}

void
kg_decoded_value_choose (KgDecodedValue *self, guint index, const char *id)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  self->keeps_place = FALSE;
  if (id == NULL)
    {
      g_clear_pointer (&self->chosen, g_strfreev);
      start (self, dup_first_ids (self), FALSE);
      return;
    }
  for (guint i = 0; i < MIN (index, kg_chain_get_length (self->chain) - 1); i++)
    g_strv_builder_add (ids, kg_chain_get_layer (self->chain, i)->id);
  g_strv_builder_add (ids, id);
  start (self, g_strv_builder_end (ids), TRUE);
}

/* Editing */

gboolean
kg_decoded_value_edit_node (KgDecodedValue *self,
                            KgChain *chain,
                            const KgNode *node,
                            const char *text,
                            GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  if (chain != self->chain || !kg_decoded_value_is_writable (self))
    return kg_codec_fail (error,
                          _ ("The value was loaded again meanwhile, so the edit was not made."));
  bytes = kg_chain_edit_node (chain, node, text, error);
  if (bytes != NULL)
    kg_draft_splice (self->draft, node->start, node->end - node->start,
                     g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), FALSE);
  return bytes != NULL;
}

GBytes *
kg_decoded_value_encode (KgDecodedValue *self, GError **error)
{
  if (self->is_excerpt)
    {
      g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_READ_ONLY,
                   _ ("Only a part of the value is loaded."));
      return NULL;
    }
  if (!kg_decoded_value_get_modified (self))
    return g_bytes_ref (self->value);
  return kg_chain_encode (self->chain, kg_draft_get_bytes (self->draft), error);
}

static void
return_bytes (GTask *task, GBytes *bytes, GError *error)
{
  if (bytes != NULL)
    g_task_return_pointer (task, bytes, (GDestroyNotify) g_bytes_unref);
  else
    g_task_return_error (task, error);
}

static void
encode_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Work *work = data;
  GError *error = NULL;
  GBytes *bytes = kg_chain_encode (work->chain, work->bytes, &error);

  return_bytes (task, bytes, error);
}

void
kg_decoded_value_encode_async (KgDecodedValue *self,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  /* It has no source object, whose last reference the worker could otherwise drop. */
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  GError *error = NULL;
  GBytes *bytes;

  if (kg_decoded_value_get_modified (self))
    {
      g_task_set_task_data (task, new_work (self, NULL), (GDestroyNotify) free_work);
      g_task_run_in_thread (task, encode_thread);
      return;
    }
  bytes = kg_decoded_value_encode (self, &error);
  return_bytes (task, bytes, error);
}

GBytes *
kg_decoded_value_encode_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

/* State */

void
kg_decoded_value_set_origin (KgDecodedValue *self, GBytes *key, GBytes *field)
{
  set_bytes (&self->key, key);
  set_bytes (&self->field, field);
}

void
kg_decoded_value_set_editable (KgDecodedValue *self, gboolean editable)
{
  self->editable = editable;
  emit_changed (self);
}

gboolean
kg_decoded_value_get_editable (KgDecodedValue *self)
{
  return self->editable;
}

KgChain *
kg_decoded_value_get_chain (KgDecodedValue *self)
{
  return self->chain;
}

KgDraft *
kg_decoded_value_get_draft (KgDecodedValue *self)
{
  return self->draft;
}

const char *
kg_decoded_value_get_problem (KgDecodedValue *self)
{
  return self->problem;
}

gboolean
kg_decoded_value_get_busy (KgDecodedValue *self)
{
  return self->decoding != NULL;
}

gboolean
kg_decoded_value_get_modified (KgDecodedValue *self)
{
  return !self->is_stale && kg_chain_is_edited (self->chain, kg_draft_get_bytes (self->draft));
}

gboolean
kg_decoded_value_get_keeps_place (KgDecodedValue *self)
{
  return self->keeps_place;
}

gboolean
kg_decoded_value_is_writable (KgDecodedValue *self)
{
  return self->editable && !self->is_excerpt && !self->is_stale && self->decoding == NULL
         && kg_chain_find_read_only (self->chain) == NULL;
}

guint64
kg_decoded_value_get_offset (KgDecodedValue *self)
{
  return self->offset;
}

static void
kg_decoded_value_finalize (GObject *object)
{
  KgDecodedValue *self = KG_DECODED_VALUE (object);

  cancel (self);
  g_bytes_unref (self->value);
  g_bytes_unref (self->key);
  g_bytes_unref (self->field);
  g_strfreev (self->chosen);
  kg_chain_unref (self->chain);
  g_object_unref (self->draft);
  g_free (self->problem);
  G_OBJECT_CLASS (kg_decoded_value_parent_class)->finalize (object);
}

static void
kg_decoded_value_class_init (KgDecodedValueClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_decoded_value_finalize;
  changed_signal = g_signal_new ("changed", KG_TYPE_DECODED_VALUE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
kg_decoded_value_init (KgDecodedValue *self)
{
  self->value = g_bytes_new (NULL, 0);
  self->editable = self->is_stale = TRUE;
  start (self, NULL, FALSE);
}

KgDecodedValue *
kg_decoded_value_new (void)
{
  return g_object_new (KG_TYPE_DECODED_VALUE, NULL);
}
