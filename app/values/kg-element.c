#include "kg-element.h"

#include "kg-bytes.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE (KgElement, kg_element, G_TYPE_OBJECT)

static void
kg_element_finalize (GObject *object)
{
  KgElement *self = KG_ELEMENT (object);

  g_bytes_unref (self->name);
  g_bytes_unref (self->value);
  g_bytes_unref (self->previous);
  g_bytes_unref (self->next);
  g_clear_pointer (&self->pairs, g_ptr_array_unref);

  G_OBJECT_CLASS (kg_element_parent_class)->finalize (object);
}

static void
kg_element_class_init (KgElementClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_element_finalize;
}

static void
kg_element_init (KgElement *self)
{
}

GBytes *
kg_element_copy_start (const KgReply *reply, gsize limit)
{
  const char *data;
  gsize size;

  if (reply == NULL || kg_reply_get_kind (reply) != KG_REPLY_STRING)
    return NULL;
  if (limit == G_MAXSIZE)
    return kg_reply_dup_bytes (reply);

  data = kg_reply_get_data (reply, &size);
  return g_bytes_new (data, MIN (size, limit));
}

/* A server that answers in the wrong shape gets empty rows, not missing ones. */
static GBytes *
copy_or_empty (const KgReply *reply, gsize limit)
{
  GBytes *bytes = kg_element_copy_start (reply, limit);

  return bytes != NULL ? bytes : g_bytes_new (NULL, 0);
}

KgElement *
kg_element_new (const KgReply *name, const KgReply *value, gsize limit)
{
  KgElement *self = g_object_new (KG_TYPE_ELEMENT, NULL);

  if (name != NULL)
    self->name = copy_or_empty (name, G_MAXSIZE);
  if (value != NULL)
    {
      self->value = copy_or_empty (value, limit);
      kg_reply_get_data (value, &self->size);
    }
  return self;
}

KgElement *
kg_element_new_entry (const KgReply *entry, gsize limit)
{
  KgElement *self = kg_element_new (kg_reply_get_element (entry, 0), NULL, limit);
  const KgReply *pairs = kg_reply_get_element (entry, 1);

  self->pairs = kg_bytes_array_new ();
  for (gsize i = 0; i + 1 < kg_reply_get_length (pairs); i += 2)
    {
      gsize size;

      g_ptr_array_add (self->pairs, copy_or_empty (kg_reply_get_element (pairs, i), G_MAXSIZE));
      g_ptr_array_add (self->pairs, copy_or_empty (kg_reply_get_element (pairs, i + 1), limit));
      kg_reply_get_data (kg_reply_get_element (pairs, i + 1), &size);
      self->size += size;
    }
  return self;
}

gboolean
kg_element_is_cut (KgElement *self)
{
  gsize held = kg_bytes_get_size (self->value);

  for (guint i = 1; self->pairs != NULL && i < self->pairs->len; i += 2)
    held += g_bytes_get_size (self->pairs->pdata[i]);
  return held < self->size;
}

gboolean
kg_element_is_same (KgElement *self, KgElement *other)
{
  return self->name != NULL ? kg_bytes_equal (self->name, other->name)
                            : self->index == other->index;
}

gboolean
kg_element_equal (KgElement *self, KgElement *other)
{
  return kg_element_is_same (self, other) && self->index == other->index
         && self->size == other->size && kg_bytes_equal (self->value, other->value)
         && kg_bytes_equal (self->previous, other->previous)
         && kg_bytes_equal (self->next, other->next);
}

guint
kg_element_hash (KgElement *self)
{
  return self->name != NULL ? g_bytes_hash (self->name) : (guint) self->index;
}

static void
fetched_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  KgElement *self = g_task_get_source_object (task);
  GError *error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  KgElement *whole;

  if (reply == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  if (kg_reply_get_kind (reply) != KG_REPLY_STRING && kg_reply_get_length (reply) == 0)
    {
      g_task_return_new_error (task, KG_ERROR, KG_ERROR_FAILED,
                               _ ("It has been deleted on the server."));
      return;
    }

  if (self->pairs != NULL)
    whole = kg_element_new_entry (kg_reply_get_element (reply, 0), G_MAXSIZE);
  else
    whole = kg_element_new (NULL, reply, G_MAXSIZE);

  kg_bytes_set (&whole->name, self->name);
  whole->index = self->index;
  whole->deadline = self->deadline;
  whole->previous = kg_bytes_ref (self->previous);
  whole->next = kg_bytes_ref (self->next);
  g_task_return_pointer (task, whole, g_object_unref);
}

void
kg_element_fetch_async (KgElement *self,
                        KgKey *key,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  GBytes *name = kg_key_get_name (key);
  KgRequest *request;

  if (!kg_element_is_cut (self))
    {
      g_task_return_pointer (task, g_object_ref (self), g_object_unref);
      return;
    }

  if (self->pairs != NULL)
    request = kg_request_new ("XRANGE", name, self->name, self->name, NULL);
  else if (self->name != NULL)
    request = kg_request_new ("HGET", name, self->name, NULL);
  else
    {
      request = kg_request_new ("LINDEX", name, NULL);
      kg_request_add_integer (request, self->index);
    }
  kg_database_send_async (kg_key_get_database (key), request, cancellable, fetched_cb,
                          g_steal_pointer (&task));
}

KgElement *
kg_element_fetch_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

KgElement *
kg_element_new_record (const KgReply *record)
{
  KgElement *self = kg_element_new (kg_reply_lookup (record, "name"), NULL, 0);

  self->pairs = kg_bytes_array_new ();
  for (gsize i = 0; i + 1 < kg_reply_get_length (record); i += 2)
    {
      const KgReply *value = kg_reply_get_element (record, i + 1);

      g_ptr_array_add (self->pairs, copy_or_empty (kg_reply_get_element (record, i), G_MAXSIZE));
      g_ptr_array_add (self->pairs, kg_reply_get_kind (value) == KG_REPLY_INTEGER
                                        ? kg_bytes_from_integer (kg_reply_get_exact_integer (value))
                                        : kg_reply_dup_bytes (value));
    }
  return self;
}

GBytes *
kg_element_lookup (KgElement *self, const char *property)
{
  for (guint i = 0; i < self->pairs->len; i += 2)
    if (kg_bytes_is_text (self->pairs->pdata[i], property))
      return self->pairs->pdata[i + 1];
  return NULL;
}

static void
add_change (KgEdit *edit, KgKind kind, KgElement *row, GBytes *name, GBytes *before, GBytes *after)
{
  if (kind == KG_KIND_HASH)
    kg_edit_change_field (edit, name, before, after);
  else if (kind == KG_KIND_ZSET)
    kg_edit_change_score (edit, name, before, after);
  else if (kind == KG_KIND_LIST)
    kg_edit_change_item (edit, row->index, before, after, row->previous, row->next);
  else
    kg_edit_change_member (edit, name, after != NULL);
}

KgElement *
kg_element_new_like (KgElement *self, GBytes *name, GBytes *value)
{
  KgElement *like = g_object_new (KG_TYPE_ELEMENT, NULL);

  like->name = kg_bytes_ref (name);
  like->value = kg_bytes_ref (value);
  like->size = kg_bytes_get_size (value);
  like->index = self->index;
  like->deadline = self->deadline;
  like->previous = kg_bytes_ref (self->previous);
  like->next = kg_bytes_ref (self->next);
  return like;
}

KgEdit *
kg_element_new_change (KgElement *self, GBytes *key, KgKind kind, KgElement *changed)
{
  GBytes *name = changed->name, *value = changed->value;
  KgEdit *edit = kg_edit_new (key, kg_kind_get_type (kind));

  if (self->name == NULL || g_bytes_equal (self->name, name))
    {
      if (kind != KG_KIND_SET)
        add_change (edit, kind, self, name, self->value, value);
      return edit;
    }

  add_change (edit, kind, self, name, NULL, kind == KG_KIND_SET ? name : value);
  add_change (edit, kind, self, self->name, kind == KG_KIND_SET ? self->name : self->value, NULL);
  return edit;
}

static int
compare_indexes_downwards (gconstpointer a, gconstpointer b)
{
  gint64 first = (*(KgElement *const *) a)->index, second = (*(KgElement *const *) b)->index;

  return (first < second) - (first > second);
}

KgEdit *
kg_element_new_removal (GPtrArray *rows, GBytes *key, KgKind kind, GBytes *twin)
{
  KgEdit *edit = kg_edit_new (key, kg_kind_get_type (kind));

  if (twin != NULL && rows->len > 0)
    kg_edit_remove_copies (edit, twin);
  g_ptr_array_sort (rows, compare_indexes_downwards);
  for (guint i = 0; i < rows->len; i++)
    {
      KgElement *row = rows->pdata[i];

      if (kind == KG_KIND_STREAM)
        {
          kg_edit_add_command (edit, kg_request_new ("XDEL", key, row->name, NULL));
          continue;
        }

      add_change (edit, kind, row, row->name, kind == KG_KIND_SET ? row->name : row->value, NULL);
      if (kg_element_is_cut (row))
        kg_edit_expect_start (edit, row->size);
    }
  return edit;
}
