/* Rows are kept as runs: one for each folder, and one for each stretch of keys between folders, so
 * a million keys side by side cost 16 bytes. Runs are filed by depth and kind. Within one such
 * level they ascend both by row and by key, so either is found by bisection. */

#include "kg-key-layout.h"

#include "kg-bulky.h"

/* Passing over fewer keys unread would cost more, in the prefetching that it breaks off. */
#define LONG_STRETCH 64

#define N_LEVELS (2 * (KG_KEY_LAYOUT_MAX_DEPTH + 1))
#define LEVEL(depth, is_folder) (2 * (depth) + ((is_folder) ? 1 : 0))

typedef struct
{
  guint row;
  guint first;
  guint count;
  guint start : 31;
  guint is_open : 1;
} Run;

struct KgKeyLayout
{
  KgKeyList *keys;
  GString *separator;
  GArray *levels[N_LEVELS];
  guint n_rows;
  gboolean has_first_key;
  guint first_key;
  guint64 chosen_lengths; /* Those of the chosen folders, which spares most others a look-up. */
};

/* The end of the folder that the first @length bytes of key @first spell. */
static guint
find_folder_end (const KgKeyList *keys, guint first, guint limit, gsize length)
{
  const KgKeyName *member = keys->names[first];
  guint inside = first;
  gsize step = 1;

  for (; step < limit - inside; step *= 2)
    {
      if (!kg_key_name_shares_folder (keys->names[inside + step], member, length))
        {
          limit = inside + step;
          break;
        }
      inside += step;
    }
  while (limit - inside > 1)
    {
      guint middle = inside + (limit - inside) / 2;

      if (kg_key_name_shares_folder (keys->names[middle], member, length))
        inside = middle;
      else
        limit = middle;
    }
  return limit;
}

/* Passes over further separators that every key of a folder has, as in "cache::key". */
static gsize
find_children_start (KgKeyLayout *self, guint first, guint end, gsize start)
{
  const KgKeyName *a = self->keys->names[first];
  const KgKeyName *z = self->keys->names[end - 1];

  while (kg_key_name_has_separator (a, start, self->separator)
         && kg_key_name_has_separator (z, start, self->separator))
    start += self->separator->len;
  return start;
}

static guint64
bit_for_length (gsize length)
{
  return (guint64) 1 << length % 64;
}

static void
note_choice (gpointer prefix, gpointer open, gpointer self)
{
  ((KgKeyLayout *) self)->chosen_lengths |= bit_for_length (((GString *) prefix)->len);
}

static gboolean
is_open (KgKeyLayout *self,
         const KgKeyLayoutOptions *options,
         const KgKeyName *name,
         gsize length,
         gboolean only_way)
{
  GString prefix = { .str = (char *) name->text, .len = length };
  gpointer choice;

  if ((self->chosen_lengths & bit_for_length (length)) != 0
      && g_hash_table_lookup_extended (options->folders, &prefix, NULL, &choice))
    return GPOINTER_TO_INT (choice);
  return options->open_all || (options->open_only_way && only_way);
}

static GArray *
ensure_level (KgKeyLayout *self, guint level)
{
  if (self->levels[level] == NULL)
    self->levels[level] = g_array_new (FALSE, FALSE, sizeof (Run));
  return self->levels[level];
}

static void
add_keys (GArray *runs, guint first_run, guint first, guint count, gsize start)
{
  Run *last = runs->len > first_run ? &g_array_index (runs, Run, runs->len - 1) : NULL;

  if (last != NULL && last->first + last->count == first)
    last->count += count;
  else
    g_array_append_vals (runs, &(Run){ .first = first, .count = count, .start = start }, 1);
}

/* Key @at makes no folder. This counts it, and those after it of which that is known unread. */
static guint
count_plain_keys (KgKeyLayout *self, guint at, guint end, gsize start)
{
  guint count = at % LONG_STRETCH == 0 ? kg_key_list_count_unmarked (self->keys, at, end,
                                                                     self->separator->str[0], start)
                                       : 0;

  return count >= LONG_STRETCH ? count : 1;
}

/* Lays out the children of one folder, whose names start at @start: folders first, then keys. */
static void
add_children (KgKeyLayout *self,
              const KgKeyLayoutOptions *options,
              guint depth,
              guint first,
              guint end,
              gsize start)
{
  GArray *key_runs = ensure_level (self, LEVEL (depth, FALSE));
  GArray *folder_runs = ensure_level (self, LEVEL (depth, TRUE));
  guint first_run = key_runs->len;
  guint at = first;

  while (at < end && depth < KG_KEY_LAYOUT_MAX_DEPTH && self->separator->len > 0)
    {
      const KgKeyName *name = self->keys->names[at];
      gsize length = kg_key_name_find_separator (name, start, self->separator);
      Run run = { .first = at, .start = start };

      kg_key_list_prefetch (self->keys, at);
      if (length == 0)
        {
          guint count = count_plain_keys (self, at, end, start);

          add_keys (key_runs, first_run, at, count, start);
          at += count;
          continue;
        }

      length += self->separator->len;
      at = find_folder_end (self->keys, at, end, length);
      run.row = self->n_rows++;
      run.count = at - run.first;
      run.is_open = is_open (self, options, name, length, run.count == end - first);
      g_array_append_val (folder_runs, run);
      if (run.is_open)
        add_children (self, options, depth + 1, run.first, at,
                      find_children_start (self, run.first, at, length));
    }
  if (at < end)
    add_keys (key_runs, first_run, at, end - at, start);

  for (guint i = first_run; i < key_runs->len; i++)
    {
      g_array_index (key_runs, Run, i).row = self->n_rows;
      self->n_rows += g_array_index (key_runs, Run, i).count;
    }
}

KgKeyLayout *
kg_key_layout_new (KgKeyList *keys, const KgKeyLayoutOptions *options)
{
  KgKeyLayout *self = g_atomic_rc_box_new0 (KgKeyLayout);

  self->keys = kg_key_list_ref (keys);
  self->separator = g_string_new (options->separator->str);
  self->has_first_key = options->first_key != NULL
                        && kg_key_list_find_bytes (keys, options->first_key, &self->first_key);
  self->n_rows = self->has_first_key ? 1 : 0;
  if (options->folders != NULL)
    g_hash_table_foreach (options->folders, note_choice, self);
  add_children (self, options, 0, 0, keys->length, 0);
  return self;
}

KgKeyLayout *
kg_key_layout_ref (KgKeyLayout *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgKeyLayout *self = data;

  for (guint level = 0; level < N_LEVELS; level++)
    if (self->levels[level] != NULL)
      kg_free_bulky ((GDestroyNotify) g_array_unref, self->levels[level],
                     self->levels[level]->len * sizeof (Run));
  g_string_free (self->separator, TRUE);
  kg_key_list_unref (self->keys);
}

void
kg_key_layout_unref (KgKeyLayout *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

KgKeyList *
kg_key_layout_get_keys (KgKeyLayout *self)
{
  return self->keys;
}

guint
kg_key_layout_get_n_rows (KgKeyLayout *self)
{
  return self->n_rows;
}

/* The last run of @level that starts at or before the row, or else the key, numbered @number. */
static const Run *
find_run (KgKeyLayout *self, guint level, gboolean by_row, guint number)
{
  GArray *runs = self->levels[level];
  guint low = 0;

  for (guint high = runs != NULL ? runs->len : 0; low < high;)
    {
      guint middle = low + (high - low) / 2;
      const Run *run = &g_array_index (runs, Run, middle);

      if ((by_row ? run->row : run->first) <= number)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0 ? &g_array_index (runs, Run, low - 1) : NULL;
}

static KgKeyRow
describe_key (KgKeyLayout *self, guint index, guint depth, gsize start)
{
  const KgKeyName *name = self->keys->names[index];

  /* A key named like its own folder, "cache:", would have no label left. */
  return (KgKeyRow){ .name = name,
                     .first = index,
                     .count = 1,
                     .depth = depth,
                     .label_start = start < name->length ? start : 0,
                     .label_end = name->length };
}

static KgKeyRow
describe_folder (KgKeyLayout *self, const Run *run, guint depth)
{
  const KgKeyName *name = self->keys->names[run->first];
  gsize end = kg_key_name_find_separator (name, run->start, self->separator);

  return (KgKeyRow){ .name = name,
                     .first = run->first,
                     .count = run->count,
                     .depth = depth,
                     .is_folder = TRUE,
                     .is_open = run->is_open,
                     .label_start = run->start,
                     .label_end = end,
                     .prefix_length = end + self->separator->len };
}

KgKeyRow
kg_key_layout_get_row (KgKeyLayout *self, guint position)
{
  g_assert (position < self->n_rows);

  for (guint depth = 0; depth <= KG_KEY_LAYOUT_MAX_DEPTH; depth++)
    {
      const Run *run = find_run (self, LEVEL (depth, TRUE), TRUE, position);

      if (run != NULL && run->row == position)
        return describe_folder (self, run, depth);
      run = find_run (self, LEVEL (depth, FALSE), TRUE, position);
      if (run != NULL && position - run->row < run->count)
        return describe_key (self, run->first + position - run->row, depth, run->start);
    }
  return describe_key (self, self->first_key, 0, 0);
}

static void
foreach_range_of_level (KgKeyLayout *self,
                        guint level,
                        guint first,
                        guint end,
                        KgKeyRangeFunc func,
                        gpointer user_data)
{
  const Run *runs = (const Run *) self->levels[level]->data;
  const Run *run = find_run (self, level, TRUE, first) ?: runs;
  gboolean is_folder = level % 2 == LEVEL (0, TRUE);
  guint joined_first = 0, joined_end = 0;

  for (; run < runs + self->levels[level]->len && run->row < end; run++)
    {
      guint n_rows = is_folder ? 1 : run->count;
      guint n_before = MAX (first, run->row) - run->row;

      if (n_before >= n_rows)
        continue;
      if (run->first + n_before != joined_end)
        {
          func (user_data, joined_first, joined_end - joined_first);
          joined_first = run->first + n_before;
        }
      joined_end = run->first + (is_folder ? run->count : MIN (n_rows, end - run->row));
    }
  func (user_data, joined_first, joined_end - joined_first);
}

void
kg_key_layout_foreach_range (KgKeyLayout *self,
                             guint first,
                             guint end,
                             KgKeyRangeFunc func,
                             gpointer user_data)
{
  if (self->has_first_key && first == 0 && end > 0)
    func (user_data, self->first_key, 1);
  for (guint level = 0; level < N_LEVELS && first < end; level++)
    if (self->levels[level] != NULL && self->levels[level]->len > 0)
      foreach_range_of_level (self, level, first, end, func, user_data);
}

static const Run *
find_run_of_key (KgKeyLayout *self, guint level, guint index)
{
  const Run *run = find_run (self, level, FALSE, index);

  return run != NULL && index - run->first < run->count ? run : NULL;
}

static gboolean
find_index (KgKeyLayout *self, guint index, guint *position)
{
  for (guint depth = 0; depth <= KG_KEY_LAYOUT_MAX_DEPTH; depth++)
    {
      const Run *run = find_run_of_key (self, LEVEL (depth, FALSE), index);

      if (run != NULL)
        {
          *position = run->row + index - run->first;
          return TRUE;
        }
    }
  *position = 0;
  return self->has_first_key && index == self->first_key;
}

/* The folder's first key may have gone, but then its place is still beside another of them. */
static gboolean
find_folder (KgKeyLayout *self, const KgKeyRow *row, guint *position)
{
  guint index;

  kg_key_list_find (self->keys, row->name, &index);
  for (guint i = MAX (index, 1) - 1; i <= index && i < self->keys->length; i++)
    {
      const Run *run = find_run_of_key (self, LEVEL (row->depth, TRUE), i);

      if (run != NULL && describe_folder (self, run, row->depth).prefix_length == row->prefix_length
          && kg_key_name_shares_folder (self->keys->names[i], row->name, row->prefix_length))
        {
          *position = run->row;
          return TRUE;
        }
    }
  return FALSE;
}

gboolean
kg_key_layout_find_row (KgKeyLayout *self, const KgKeyRow *row, guint *position)
{
  guint index;

  if (row->is_folder)
    return find_folder (self, row, position);
  return kg_key_list_find (self->keys, row->name, &index) && find_index (self, index, position);
}

gboolean
kg_key_layout_find_key (KgKeyLayout *self, GBytes *key, guint *position)
{
  guint index;

  return kg_key_list_find_bytes (self->keys, key, &index) && find_index (self, index, position);
}

gboolean
kg_key_layout_find_parent (KgKeyLayout *self, const KgKeyRow *row, guint *position)
{
  if (row->depth == 0)
    return FALSE;
  *position = find_run_of_key (self, LEVEL (row->depth - 1, TRUE), row->first)->row;
  return TRUE;
}
