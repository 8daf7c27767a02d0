#include "kg-key-list.h"

#include "kg-bulky.h"
#include "kg-java-box.h"
#include "kg-key-sort.h"
#include "kg-label.h"

#include <string.h>

#define LARGEST_BLOCK (256 * 1024)
#define SHORT_JAVA_HEADER 7
#define KEYS_PER_THREAD 100000
#define MAX_THREADS 4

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

  kg_free_bulky ((GDestroyNotify) g_hash_table_unref, self->blocks,
                 g_hash_table_size (self->blocks) * (gsize) LARGEST_BLOCK);
  kg_free_bulky_block (self->names, self->length * sizeof *self->names);
  kg_free_bulky_block (self->reaches, self->reaches != NULL ? self->length : 0);
}

void
kg_key_list_unref (KgKeyList *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
kg_key_list_reserve (KgKeyList *self, guint count)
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
  kg_key_list_reserve (self, count);
  memcpy (self->names + self->length, names, count * sizeof *names);
  self->length += count;
}

static void
add_text (KgKeyList *self, const char *text, gsize length, KgNameForm form)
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
  name->serialised = form;
  if (length > 0)
    memcpy (name->text, text, length);
  kg_key_list_reserve (self, 1);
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
  add_text (self, text, length, KG_NAME_JAVA_STRING);
  return TRUE;
}

static gboolean
add_boxed (KgKeyList *self, const void *data, gsize size)
{
  gboolean is_integer;
  g_autofree char *text = kg_java_box_decode (data, size, &is_integer);

  if (text != NULL)
    add_text (self, text, strlen (text),
              is_integer ? KG_NAME_JAVA_INTEGER : KG_NAME_JAVA_LONG_OR_UUID);
  return text != NULL;
}

static gboolean
is_ascii (const char *text, gsize length)
{
  while (length > 0 && (gint8) text[length - 1] > 0)
    length--;
  return length == 0;
}

void
kg_key_list_add (KgKeyList *self, const void *data, gsize size)
{
  gsize length;
  const char *name = kg_java_name_peek (data, size, &length);

  /* The short header has one spelling, and so has ASCII. */
  if (name != NULL && size - length == SHORT_JAVA_HEADER && is_ascii (name, length))
    add_text (self, name, length, KG_NAME_JAVA_STRING);
  else if (!(name != NULL ? add_serialised : add_boxed) (self, data, size))
    add_text (self, data, size, KG_NAME_PLAIN);
}

void
kg_key_list_add_bytes (KgKeyList *self, GBytes *key)
{
  kg_key_list_add (self, g_bytes_get_data (key, NULL), g_bytes_get_size (key));
}

static gboolean
is_in_order (const KgKeyList *self)
{
  for (guint i = 1; i < self->length; i++)
    {
      kg_key_list_prefetch (self, i);
      if (kg_key_name_compare (self->names[i - 1], self->names[i]) >= 0)
        return FALSE;
    }
  return TRUE;
}

void
kg_key_list_sort (KgKeyList *self)
{
  guint kept = 0;

  if (is_in_order (self))
    return;
  kg_key_sort (self->names, self->length, sizeof *self->names);
  for (guint i = 0; i < self->length; i++)
    {
      kg_key_list_prefetch (self, i);
      if (kept == 0 || kg_key_name_compare (self->names[kept - 1], self->names[i]) != 0)
        self->names[kept++] = self->names[i];
    }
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
  kg_key_list_reserve (result, self->length + (adding ? changes->length : 0));

  for (guint i = 0; i < changes->length; i++)
    {
      guint index = copied;
      gboolean found = copied < self->length && self->names[copied] == changes->names[i];

      /* A list that was made from this one has its very pointers, which need no comparing. */
      if (!found)
        found = search_from (self, changes->names[i], copied, &index);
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

/* One thread's share of a filtering. Its matches go to the same place in @result. */
typedef struct
{
  const KgKeyList *keys;
  const KgKeyFilter *filter;
  guint first;
  guint end;
  KgKeyList *result;
  guint n_matches;
  GThread *thread;
} Share;

static gpointer
filter_share (gpointer data)
{
  Share *share = data;
  KgKeyList *result = share->result;
  guint place = share->first;

  for (guint i = share->first; i < share->end; i++)
    {
      const KgKeyName *name = share->keys->names[i];
      gsize reach;

      kg_key_list_prefetch (share->keys, i);
      if (!kg_key_filter_matches (share->filter, name))
        continue;
      reach = kg_key_name_measure_reach (name, result->mark);
      result->reaches[place] = MIN (reach, G_MAXUINT8);
      result->names[place++] = name;
    }
  share->n_matches = place - share->first;
  return NULL;
}

/* Most of the time is spent waiting for memory, which several cores can do at once. The room for
 * matches costs nothing until it is written to. */
KgKeyList *
kg_key_list_filter (KgKeyList *self, const KgKeyFilter *filter, char mark)
{
  KgKeyList *result = kg_key_list_new_sharing (self);
  guint64 n_shares =
      CLAMP (self->length / KEYS_PER_THREAD, 1, MIN (g_get_num_processors (), MAX_THREADS));
  Share shares[MAX_THREADS];

  kg_key_list_reserve (result, self->length + 1);
  result->reaches = g_malloc (self->length + 1);
  result->mark = mark;
  for (guint64 i = n_shares; i-- > 0;)
    {
      shares[i] = (Share){ self, filter, self->length * i / n_shares,
                           self->length * (i + 1) / n_shares, result };
      if (i > 0)
        shares[i].thread = g_thread_new ("kg-filter", filter_share, &shares[i]);
      else
        filter_share (&shares[i]);
    }
  result->length = shares[0].n_matches;
  for (guint i = 1; i < n_shares; i++)
    {
      g_thread_join (shares[i].thread);
      memmove (result->names + result->length, result->names + shares[i].first,
               shares[i].n_matches * sizeof *self->names);
      memmove (result->reaches + result->length, result->reaches + shares[i].first,
               shares[i].n_matches);
      result->length += shares[i].n_matches;
    }
  return result;
}

guint
kg_key_list_count_unmarked (const KgKeyList *self, guint first, guint end, char mark, gsize offset)
{
  guint at = first;

  if (self->reaches == NULL || self->mark != mark)
    return 0;
  while (at < end && self->reaches[at] <= MIN (offset, G_MAXUINT8 - 1))
    at++;
  return at - first;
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
