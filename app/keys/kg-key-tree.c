#include "kg-key-tree.h"

#include "kg-cancellable.h"

#define FEW_MATCHES 20

/* What a worker is given, and what it makes of that. */
typedef struct
{
  KgKeyList *keys;
  KgKeyList *subset;
  KgKeyFilter *filter;
  KgKeyList *matches; /* Given if the three above are those of the last time. */
  KgKeyLayoutOptions options;
  KgKeyLayout *layout;
} Build;

struct _KgKeyTree
{
  GObject parent_instance;

  KgKeyIndex *index;
  KgKeyList *subset;
  KgKeyFilter *filter;
  GString *separator;
  GHashTable *folders;
  GHashTable *filtered_folders; /* Choices made under a filter end with it. */

  Build *shown;
  GCancellable *building;
  guint start_timer;
  gboolean is_outdated;
};

G_DEFINE_FINAL_TYPE (KgKeyTree, kg_key_tree, G_TYPE_OBJECT)

static guint changed_signal;

static void update (KgKeyTree *self);

static void
string_free (gpointer string)
{
  g_string_free (string, TRUE);
}

static GHashTable *
folders_new (void)
{
  return g_hash_table_new_full ((GHashFunc) g_string_hash, (GEqualFunc) g_string_equal, string_free,
                                NULL);
}

static void
choose (GHashTable *folders, const char *prefix, gsize length, gboolean open)
{
  g_hash_table_insert (folders, g_string_new_len (prefix, length), GINT_TO_POINTER (open));
}

static void
copy_choice (gpointer key, gpointer open, gpointer folders)
{
  const GString *prefix = key;

  choose (folders, prefix->str, prefix->len, GPOINTER_TO_INT (open));
}

static GHashTable *
current_folders (KgKeyTree *self)
{
  return self->filter != NULL || self->subset != NULL ? self->filtered_folders : self->folders;
}

static Build *
build_new (KgKeyTree *self)
{
  Build *build = g_new0 (Build, 1);

  build->keys = kg_key_list_ref (kg_key_index_get_keys (self->index));
  build->subset = self->subset != NULL ? kg_key_list_ref (self->subset) : NULL;
  build->filter = self->filter != NULL ? kg_key_filter_ref (self->filter) : NULL;
  if (self->shown != NULL && self->shown->keys == build->keys
      && self->shown->subset == build->subset && self->shown->filter == build->filter)
    build->matches = kg_key_list_ref (self->shown->matches);
  build->options.separator = g_string_new (self->separator->str);
  build->options.folders = folders_new ();
  g_hash_table_foreach (current_folders (self), copy_choice, build->options.folders);
  return build;
}

static void
build_free (gpointer data)
{
  Build *build = data;

  kg_key_list_unref (build->keys);
  g_clear_pointer (&build->subset, kg_key_list_unref);
  g_clear_pointer (&build->filter, kg_key_filter_unref);
  g_clear_pointer (&build->matches, kg_key_list_unref);
  g_clear_pointer (&build->layout, kg_key_layout_unref);
  g_clear_pointer (&build->options.first_key, g_bytes_unref);
  g_hash_table_unref (build->options.folders);
  string_free (build->options.separator);
  g_free (build);
}

static void
find_exact_match (Build *build)
{
  g_autoptr (GPtrArray) exact = kg_key_filter_dup_exact_keys (build->filter);

  for (guint i = 0; i < exact->len && build->options.first_key == NULL; i++)
    if (kg_key_list_find_bytes (build->matches, exact->pdata[i], NULL))
      build->options.first_key = g_bytes_ref (exact->pdata[i]);
}

static KgKeyList *
find_matches (Build *build)
{
  g_autoptr (KgKeyList) gone =
      build->subset != NULL ? kg_key_list_difference (build->subset, build->keys) : NULL;
  g_autoptr (KgKeyList) keys =
      gone != NULL ? kg_key_list_difference (build->subset, gone) : kg_key_list_ref (build->keys);

  return build->filter != NULL
             ? kg_key_list_filter (keys, build->filter, build->options.separator->str[0])
             : kg_key_list_ref (keys);
}

static void
build_run (Build *build)
{
  if (build->matches == NULL)
    build->matches = find_matches (build);
  build->options.open_only_way = build->filter != NULL || build->subset != NULL;
  build->options.open_all = build->options.open_only_way && build->matches->length <= FEW_MATCHES;
  if (build->filter != NULL && !build->options.open_all)
    find_exact_match (build);
  build->layout = kg_key_layout_new (build->matches, &build->options);
}

static void
build_thread (GTask *task, gpointer source, gpointer build, GCancellable *cancellable)
{
  build_run (build);
  g_task_return_pointer (task, build, build_free);
}

static void
built_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Build *build = g_task_propagate_pointer (G_TASK (result), NULL);
  KgKeyTree *self = user_data;

  if (build == NULL)
    return;

  g_clear_object (&self->building);
  build_free (self->shown);
  self->shown = build;
  if (self->is_outdated)
    update (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
start_build (gpointer user_data)
{
  KgKeyTree *self = user_data;
  g_autoptr (GTask) task = NULL;

  self->start_timer = 0;
  self->is_outdated = FALSE;
  self->building = g_cancellable_new ();
  task = g_task_new (NULL, self->building, built_cb, self);
  g_task_set_task_data (task, build_new (self), NULL);
  g_task_run_in_thread (task, build_thread);
}

/* Changes come in groups: replacing a filter's text empties it first. A build that started at the
 * first would keep the wanted one waiting. */
static void
update (KgKeyTree *self)
{
  self->is_outdated = TRUE;
  if (self->building == NULL && self->start_timer == 0)
    self->start_timer = g_timeout_add_once (0, start_build, self);
}

KgKeyLayout *
kg_key_tree_get_layout (KgKeyTree *self)
{
  return self->shown->layout;
}

guint
kg_key_tree_get_n_known (KgKeyTree *self)
{
  return self->shown->keys->length;
}

gboolean
kg_key_tree_is_settled (KgKeyTree *self)
{
  return !self->is_outdated && self->building == NULL && kg_key_index_is_settled (self->index);
}

void
kg_key_tree_set_separator (KgKeyTree *self, const char *separator)
{
  g_string_assign (self->separator, separator);
  update (self);
}

void
kg_key_tree_set_filter (KgKeyTree *self, KgKeyFilter *filter)
{
  g_clear_pointer (&self->filter, kg_key_filter_unref);
  self->filter = filter != NULL ? kg_key_filter_ref (filter) : NULL;
  g_hash_table_remove_all (self->filtered_folders);
  update (self);
}

void
kg_key_tree_set_subset (KgKeyTree *self, KgKeyList *subset)
{
  g_clear_pointer (&self->subset, kg_key_list_unref);
  self->subset = subset != NULL ? kg_key_list_ref (subset) : NULL;
  g_hash_table_remove_all (self->filtered_folders);
  update (self);
}

KgKeyFilter *
kg_key_tree_get_filter (KgKeyTree *self)
{
  return self->filter;
}

void
kg_key_tree_set_open (KgKeyTree *self, const KgKeyRow *folder, gboolean open)
{
  choose (current_folders (self), folder->name->text, folder->prefix_length, open);
  update (self);
}

void
kg_key_tree_close_all (KgKeyTree *self)
{
  g_hash_table_remove_all (current_folders (self));
  update (self);
}

void
kg_key_tree_reveal (KgKeyTree *self, GBytes *key)
{
  g_autoptr (KgKeyList) one = kg_key_list_new ();
  gsize at = 0;

  kg_key_list_add_bytes (one, key);
  for (guint depth = 0; depth < KG_KEY_LAYOUT_MAX_DEPTH; depth++)
    {
      at = kg_key_name_find_separator (one->names[0], at, self->separator);
      if (at == 0)
        break;
      at += self->separator->len;
      choose (current_folders (self), one->names[0]->text, at, TRUE);
    }
  update (self);
}

static void
kg_key_tree_finalize (GObject *object)
{
  KgKeyTree *self = KG_KEY_TREE (object);

  kg_cancellable_end (&self->building);
  g_clear_handle_id (&self->start_timer, g_source_remove);
  g_clear_pointer (&self->filter, kg_key_filter_unref);
  g_clear_pointer (&self->subset, kg_key_list_unref);
  g_object_unref (self->index);
  g_hash_table_unref (self->folders);
  g_hash_table_unref (self->filtered_folders);
  string_free (self->separator);
  build_free (self->shown);
  G_OBJECT_CLASS (kg_key_tree_parent_class)->finalize (object);
}

static void
kg_key_tree_class_init (KgKeyTreeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_key_tree_finalize;
  changed_signal = g_signal_new ("changed", KG_TYPE_KEY_TREE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
kg_key_tree_init (KgKeyTree *self)
{
  self->separator = g_string_new ("");
  self->folders = folders_new ();
  self->filtered_folders = folders_new ();
}

KgKeyTree *
kg_key_tree_new (KgKeyIndex *index)
{
  KgKeyTree *self = g_object_new (KG_TYPE_KEY_TREE, NULL);

  self->index = g_object_ref (index);
  self->shown = build_new (self);
  build_run (self->shown);
  g_signal_connect_object (index, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  return self;
}
