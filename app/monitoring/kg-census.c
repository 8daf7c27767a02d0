#include "kg-census.h"

#include "kg-key-sort.h"

/* A folder with more folders in it than this is taken to hold one kind of thing, by id. */
#define MAX_KINDS 16
#define MAX_DEPTH 6

/* A spike has this many keys, and this many times the rate of the stretches beside it. */
#define MIN_SPIKE_KEYS 100
#define MIN_SPIKE_SHARE 0.001
#define SPIKE_FACTOR 10
#define SPIKE_MARGINS 5

KgCensus *
kg_census_new (const char *separator)
{
  KgCensus *self = g_atomic_rc_box_new0 (KgCensus);

  self->keys = g_array_new (FALSE, FALSE, sizeof (KgCensusKey));
  self->expiring = g_ptr_array_new ();
  self->biggest = g_ptr_array_new ();
  self->lasting = g_array_new (FALSE, FALSE, sizeof (KgPrefix));
  self->spikes = g_array_new (FALSE, FALSE, sizeof (KgSpike));
  self->names = kg_key_list_new ();
  self->separator = g_string_new (separator);
  return self;
}

KgCensus *
kg_census_ref (KgCensus *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgCensus *self = data;

  g_array_unref (self->keys);
  g_ptr_array_unref (self->expiring);
  g_ptr_array_unref (self->biggest);
  g_array_unref (self->lasting);
  g_array_unref (self->spikes);
  kg_key_list_unref (self->names);
  g_string_free (self->separator, TRUE);
}

void
kg_census_unref (KgCensus *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
kg_census_add (KgCensus *self, const char *name, gsize length, guint64 size, gint64 deadline)
{
  KgCensusKey key = { NULL, size, deadline };

  kg_key_list_add (self->names, name, length);
  key.name = self->names->names[self->names->length - 1];
  g_array_append_val (self->keys, key);
  self->name_bytes += length;
  self->has_sizes |= size > 0;
}

gboolean
kg_census_is_full (KgCensus *self)
{
  return self->keys->len >= KG_CENSUS_MAX_KEYS || self->name_bytes >= KG_CENSUS_MAX_NAME_BYTES;
}

static KgCensusKey *
get_key (KgCensus *self, guint index)
{
  return &g_array_index (self->keys, KgCensusKey, index);
}

const char *
kg_census_get_text (KgCensus *self, const KgPrefix *prefix)
{
  return prefix->length > 0 ? get_key (self, prefix->first)->name->text : "";
}

guint64
kg_census_weigh (KgCensus *self, const KgPrefix *prefix)
{
  return self->has_sizes ? prefix->size : prefix->n_keys;
}

static void
count_in (KgPrefix *prefix, const KgCensusKey *key)
{
  prefix->n_keys++;
  prefix->size += key->size;
  prefix->n_lasting += key->deadline == 0;
  prefix->lasting_size += key->deadline == 0 ? key->size : 0;
}

static int
compare_descending (guint64 a, guint64 b)
{
  return (a < b) - (a > b);
}

static int
compare_weights (gconstpointer a, gconstpointer b, gpointer census)
{
  return compare_descending (kg_census_weigh (census, a), kg_census_weigh (census, b));
}

GArray *
kg_census_split (KgCensus *self, const KgPrefix *prefix)
{
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (KgPrefix));
  KgPrefix loose = { prefix->first, prefix->end, prefix->length, .is_loose = TRUE };

  for (guint i = prefix->first; i < prefix->end;)
    {
      const KgKeyName *name = get_key (self, i)->name;
      gsize at = kg_key_name_find_separator (name, prefix->length, self->separator);
      KgPrefix folder = { i, i, at + self->separator->len };

      if (at == 0)
        {
          count_in (&loose, get_key (self, i++));
          continue;
        }
      do
        count_in (&folder, get_key (self, i++));
      while (i < prefix->end && get_key (self, i)->name->length >= folder.length
             && memcmp (get_key (self, i)->name->text, name->text, folder.length) == 0);
      folder.end = i;
      g_array_append_val (parts, folder);
    }
  if (loose.n_keys > 0)
    g_array_append_val (parts, loose);
  g_array_sort_with_data (parts, compare_weights, self);
  return parts;
}

typedef struct
{
  KgCensus *census;
  KgPrefix prefix;
} Split;

static void
split_free (gpointer split)
{
  kg_census_unref (((Split *) split)->census);
  g_free (split);
}

static void
split_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Split *split = data;

  g_task_return_pointer (task, kg_census_split (split->census, &split->prefix),
                         (GDestroyNotify) g_array_unref);
}

void
kg_census_split_async (KgCensus *self,
                       const KgPrefix *prefix,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (&(Split){ kg_census_ref (self), *prefix }, sizeof (Split)),
                        split_free);
  g_task_run_in_thread (task, split_thread);
}

GArray *
kg_census_split_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
find_lasting (KgCensus *self, const KgPrefix *prefix, int depth)
{
  g_autoptr (GArray) parts = NULL;

  if (prefix->n_lasting == 0)
    return;
  if (!prefix->is_loose && prefix->n_keys > 1 && depth < MAX_DEPTH)
    parts = kg_census_split (self, prefix);
  if (parts == NULL || (depth > 0 && parts->len > MAX_KINDS))
    g_array_append_val (self->lasting, *prefix);
  else
    for (guint i = 0; i < parts->len; i++)
      find_lasting (self, &g_array_index (parts, KgPrefix, i), depth + 1);
}

static int
compare_lasting (gconstpointer a, gconstpointer b)
{
  const KgPrefix *first = a, *second = b;

  return first->lasting_size != second->lasting_size
             ? compare_descending (first->lasting_size, second->lasting_size)
             : compare_descending (first->n_lasting, second->n_lasting);
}

static void
rank_by_size (KgCensus *self, KgCensusKey *key)
{
  guint place = self->biggest->len;

  while (place > 0 && ((KgCensusKey *) self->biggest->pdata[place - 1])->size < key->size)
    place--;
  if (place == KG_CENSUS_MAX_FINDINGS || key->size == 0)
    return;
  g_ptr_array_insert (self->biggest, place, key);
  g_ptr_array_set_size (self->biggest, MIN (self->biggest->len, KG_CENSUS_MAX_FINDINGS));
}

static gint64
get_deadline (KgCensus *self, guint index)
{
  return ((KgCensusKey *) self->expiring->pdata[index])->deadline;
}

guint
kg_census_count_before (KgCensus *self, gint64 time)
{
  guint low = 0, high = self->expiring->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (get_deadline (self, middle) < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Keys with short TTLs that are written all the time fill the first seconds evenly. So a window
 * needs a quiet stretch before it, at least as long as itself, as well as after it. */
static gboolean
stands_out (KgCensus *self, KgSpike window, gint64 width)
{
  gint64 start = get_deadline (self, window.first);
  gint64 margin = SPIKE_MARGINS * width, before = MIN (margin, start - self->time);
  double rate = (double) (window.end - window.first) / width / SPIKE_FACTOR;

  return before >= width
         && window.first - kg_census_count_before (self, start - before) <= rate * before
         && kg_census_count_before (self, start + width + margin) - window.end <= rate * margin;
}

static KgSpike
get_fullest_window (KgCensus *self, KgSpike window, gint64 width)
{
  KgSpike best = window;

  for (guint first = window.first, end = window.end; first < window.end; first++)
    {
      while (end < self->expiring->len
             && get_deadline (self, end) < get_deadline (self, first) + width)
        end++;
      if (end - first > best.end - best.first)
        best = (KgSpike){ first, end };
    }
  return best;
}

/* Drops the thin ends of a window, whose keys are bystanders: each key scores a point, and the time
 * between two costs enough that the usual rate loses. */
static KgSpike
trim (KgCensus *self, KgSpike window, gint64 width)
{
  double cost = 2.0 * (window.end - window.first) / width / SPIKE_FACTOR, score = 0, best_score = 0;
  KgSpike best = window;
  guint first = window.first;

  for (guint i = window.first + 1; i < window.end; i++)
    {
      score += 1 - cost * (get_deadline (self, i) - get_deadline (self, i - 1));
      if (score < 0)
        {
          score = 0;
          first = i;
        }
      else if (score > best_score)
        {
          best_score = score;
          best = (KgSpike){ first, i + 1 };
        }
    }
  return best;
}

static gboolean
is_known (KgCensus *self, KgSpike window)
{
  for (guint i = 0; i < self->spikes->len; i++)
    if (g_array_index (self->spikes, KgSpike, i).first < window.end
        && window.first < g_array_index (self->spikes, KgSpike, i).end)
      return TRUE;
  return FALSE;
}

static void
find_spikes (KgCensus *self, gint64 width)
{
  guint least = MAX (MIN_SPIKE_KEYS, self->keys->len * MIN_SPIKE_SHARE);
  KgSpike window = { 0, 0 }, spike;

  for (; window.first < self->expiring->len; window.first++)
    {
      while (window.end < self->expiring->len
             && get_deadline (self, window.end) < get_deadline (self, window.first) + width)
        window.end++;

      /* A window that starts at the same time as the last is a part of it. */
      if (window.end - window.first < least
          || (window.first > 0
              && get_deadline (self, window.first - 1) == get_deadline (self, window.first))
          || !stands_out (self, window, width))
        continue;
      window = get_fullest_window (self, window, width);
      spike = trim (self, window, width);
      if (!is_known (self, spike))
        g_array_append_val (self->spikes, spike);
      window.first = window.end - 1;
    }
}

static int
compare_deadlines (gconstpointer a, gconstpointer b)
{
  return compare_descending ((*(KgCensusKey *const *) b)->deadline,
                             (*(KgCensusKey *const *) a)->deadline);
}

static int
compare_spike_sizes (gconstpointer a, gconstpointer b)
{
  const KgSpike *first = a, *second = b;

  return compare_descending (first->end - first->first, second->end - second->first);
}

static int
compare_spike_times (gconstpointer a, gconstpointer b)
{
  return compare_descending (((const KgSpike *) b)->first, ((const KgSpike *) a)->first);
}

static void
keep_first (GArray *findings, GCompareFunc compare)
{
  g_array_sort (findings, compare);
  g_array_set_size (findings, MIN (findings->len, KG_CENSUS_MAX_FINDINGS));
}

void
kg_census_conclude (KgCensus *self, gint64 time)
{
  guint count = 0;

  self->time = time;
  kg_key_sort (self->keys->data, self->keys->len, sizeof (KgCensusKey));
  for (guint i = 0; i < self->keys->len; i++)
    if (count == 0
        || kg_key_name_compare (get_key (self, count - 1)->name, get_key (self, i)->name) != 0)
      *get_key (self, count++) = *get_key (self, i);
  g_array_set_size (self->keys, count);

  self->all.end = count;
  for (guint i = 0; i < count; i++)
    {
      count_in (&self->all, get_key (self, i));
      rank_by_size (self, get_key (self, i));
      if (get_key (self, i)->deadline > time)
        g_ptr_array_add (self->expiring, get_key (self, i));
    }
  find_lasting (self, &self->all, 0);
  keep_first (self->lasting, compare_lasting);

  g_ptr_array_sort (self->expiring, compare_deadlines);
  find_spikes (self, 10 * 1000);
  find_spikes (self, 60 * 1000);
  keep_first (self->spikes, compare_spike_sizes);
  g_array_sort (self->spikes, compare_spike_times);
}

KgKeyList *
kg_census_dup_spike_keys (KgCensus *self, const KgSpike *spike)
{
  KgKeyList *keys = kg_key_list_new_sharing (self->names);

  for (guint i = spike->first; i < spike->end; i++)
    kg_key_list_add_shared (keys, &((KgCensusKey *) self->expiring->pdata[i])->name, 1);
  return keys;
}
