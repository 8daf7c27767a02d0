#include "kg-key-list.h"

#include "kg-label.h"

#include <string.h>

#define LARGEST_BLOCK (256 * 1024)

KgKeyList *
kg_key_list_new (void)
{
  KgKeyList *self = g_atomic_rc_box_new0 (KgKeyList);

  self->blocks = g_hash_table_new_full (NULL, NULL, g_atomic_rc_box_release, NULL);
  return self;
}

KgKeyList *
kg_key_list_ref (KgKeyList *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgKeyList *self = data;

  g_hash_table_unref (self->blocks);
  g_free (self->names);
}

void
kg_key_list_unref (KgKeyList *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static void
reserve (KgKeyList *self, guint count)
{
  if (self->capacity - self->length >= count)
    return;
  self->capacity = MAX (self->length + count, self->capacity * 2);
  self->names = g_renew (const KgKeyName *, self->names, self->capacity);
}

static void
share_blocks (KgKeyList *self, KgKeyList *source)
{
  GHashTableIter iter;
  gpointer block;

  g_hash_table_iter_init (&iter, source->blocks);
  while (g_hash_table_iter_next (&iter, &block, NULL))
    g_hash_table_add (self->blocks, g_atomic_rc_box_acquire (block));
}

KgKeyList *
kg_key_list_new_sharing (KgKeyList *source)
{
  KgKeyList *self = kg_key_list_new ();

  share_blocks (self, source);
  return self;
}

void
kg_key_list_add_shared (KgKeyList *self, const KgKeyName *const *names, guint count)
{
  if (count == 0)
    return;
  reserve (self, count);
  memcpy (self->names + self->length, names, count * sizeof *names);
  self->length += count;
}

static void
add_text (KgKeyList *self, const char *text, gsize length, gboolean serialised)
{
  gsize size = (sizeof (KgKeyName) + length + 3) & ~(gsize) 3;
  KgKeyName *name;

  if (size > self->n_free)
    {
      self->n_free = MAX (size, MIN ((gsize) self->length * 8, LARGEST_BLOCK));
      self->free_space = g_atomic_rc_box_alloc (self->n_free);
      g_hash_table_add (self->blocks, self->free_space);
    }
  name = (KgKeyName *) self->free_space;
  self->free_space += size;
  self->n_free -= size;

  name->length = length;
  name->serialised = serialised;
  if (length > 0)
    memcpy (name->text, text, length);
  reserve (self, 1);
  self->names[self->length++] = name;
}

/* The plain name stands for the key only if it leads back to exactly these bytes. */
static gboolean
add_serialised (KgKeyList *self, const void *data, gsize size)
{
  g_autoptr (GBytes) plain = kg_java_name_decode (data, size);
  g_autoptr (GBytes) again = NULL;
  const char *text;
  gsize length;

  if (plain == NULL)
    return FALSE;
  text = g_bytes_get_data (plain, &length);
  again = kg_java_name_encode (text, length);
  if (again == NULL || g_bytes_get_size (again) != size
      || memcmp (g_bytes_get_data (again, NULL), data, size) != 0)
    return FALSE;
  add_text (self, text, length, TRUE);
  return TRUE;
}

void
kg_key_list_add (KgKeyList *self, const void *data, gsize size)
{
  gsize length;

  if (kg_java_name_peek (data, size, &length) == NULL || !add_serialised (self, data, size))
    add_text (self, data, size, FALSE);
}

void
kg_key_list_add_bytes (KgKeyList *self, GBytes *key)
{
  kg_key_list_add (self, g_bytes_get_data (key, NULL), g_bytes_get_size (key));
}

static int
compare_cb (gconstpointer a, gconstpointer b, gpointer unused)
{
  return kg_key_name_compare (*(const KgKeyName *const *) a, *(const KgKeyName *const *) b);
}

void
kg_key_list_sort (KgKeyList *self)
{
  guint kept = 0;

  g_qsort_with_data (self->names, self->length, sizeof *self->names, compare_cb, NULL);
  for (guint i = 0; i < self->length; i++)
    if (kept == 0 || kg_key_name_compare (self->names[kept - 1], self->names[i]) != 0)
      self->names[kept++] = self->names[i];
  self->length = kept;
}

static gboolean
search (const KgKeyList *self, const KgKeyName *name, guint low, guint high, guint *index)
{
  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      int order = kg_key_name_compare (self->names[middle], name);

      if (order == 0)
        {
          *index = middle;
          return TRUE;
        }
      if (order < 0)
        low = middle + 1;
      else
        high = middle;
    }
  *index = low;
  return FALSE;
}

/* Looks in widening steps, so that a few changes to a long list cost a few comparisons. */
static gboolean
search_from (const KgKeyList *self, const KgKeyName *name, guint low, guint *index)
{
  gsize step = 2;

  for (; step <= self->length - low; step *= 2)
    {
      if (kg_key_name_compare (self->names[low + step - 1], name) >= 0)
        return search (self, name, low, low + step, index);
      low += step;
    }
  return search (self, name, low, self->length, index);
}

static KgKeyList *
merge (KgKeyList *self, KgKeyList *changes, gboolean adding)
{
  KgKeyList *result = kg_key_list_new_sharing (self);
  guint copied = 0;
  guint fetched = 0;

  if (adding)
    share_blocks (result, changes);
  reserve (result, self->length + (adding ? changes->length : 0));

  for (guint i = 0; i < changes->length; i++)
    {
      guint index;
      gboolean found = search_from (self, changes->names[i], copied, &index);

      kg_key_list_prefetch (changes, i);
      for (fetched = MAX (fetched, index); fetched < index + 8; fetched++)
        kg_key_list_prefetch (self, fetched);
      if (index > copied)
        kg_key_list_add_shared (result, self->names + copied, index - copied);
      copied = index + (found && !adding);
      if (adding && !found)
        result->names[result->length++] = changes->names[i];
    }
  if (self->length > copied)
    kg_key_list_add_shared (result, self->names + copied, self->length - copied);
  return result;
}

KgKeyList *
kg_key_list_union (KgKeyList *self, KgKeyList *added)
{
  return merge (self, added, TRUE);
}

KgKeyList *
kg_key_list_difference (KgKeyList *self, KgKeyList *removed)
{
  return merge (self, removed, FALSE);
}

KgKeyList *
kg_key_list_filter (KgKeyList *self, const KgKeyFilter *filter)
{
  KgKeyList *result = kg_key_list_new_sharing (self);

  for (guint i = 0; i < self->length; i++)
    {
      kg_key_list_prefetch (self, i);
      if (kg_key_filter_matches (filter, self->names[i]))
        {
          reserve (result, 1);
          result->names[result->length++] = self->names[i];
        }
    }
  return result;
}

gboolean
kg_key_list_find (const KgKeyList *self, const KgKeyName *name, guint *index)
{
  guint unused;

  return search (self, name, 0, self->length, index != NULL ? index : &unused);
}

gboolean
kg_key_list_find_bytes (const KgKeyList *self, GBytes *key, guint *index)
{
  g_autoptr (KgKeyList) one = kg_key_list_new ();

  kg_key_list_add_bytes (one, key);
  return kg_key_list_find (self, one->names[0], index);
}
