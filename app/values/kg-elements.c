#include "kg-elements.h"

#include "kg-bytes.h"
#include "kg-cancellable.h"
#include "kg-key-name.h"

#define PAGE_BYTES (2 * 1024 * 1024)
#define PAGE_ROWS 100
#define SEARCH_ROWS 8000 /* A few milliseconds of the server's time. */
#define BLIND_ROWS 10    /* While nothing is known of the elements' size. */
#define TAIL_ROWS 5000   /* A live tail drops older rows than these. */
#define ROWS_FREED_AT_ONCE 2000
#define SORTED_BYTES 200
#define REPORT_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)

/* A walk owns the rows that it has found. They are the model's, except while it reloads. */
typedef struct
{
  KgPager *pager;
  GPtrArray *rows;
  GHashTable *seen;
  guint64 n_searched;
  guint page_rows;
} Walk;

struct _KgElements
{
  GObject parent_instance;

  KgKey *key;
  KgKind kind;
  KgQuery query;
  Walk *shown;
  Walk *incoming;
  gboolean catching_up; /* The incoming rows go before the shown ones. */
  guint wanted;
  gboolean busy;
  gboolean is_asking;
  GQueue pages; /* That have come. The first is with the worker, which frees it. */
  gboolean paused;
  gint64 reported_at;
  GCancellable *cancellable;
  GError *error;
  const KgRole *role;
  gboolean have_deadlines;
};

typedef struct
{
  KgElements *self;
  GPtrArray *rows;
  gboolean are_ttls;
} DeadlineRequest;

static void list_model_init (GListModelInterface *iface);
static void proceed (KgElements *self);
static void ask_page (KgElements *self, Walk *walk);
static void work_on_page (KgElements *self);
static gboolean has_enough (KgElements *self, Walk *walk);

G_DEFINE_FINAL_TYPE_WITH_CODE (KgElements,
                               kg_elements,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static guint changed_signal;

static guint
rows_for_size (gsize n_bytes, gsize n_elements, guint limit)
{
  return CLAMP ((guint64) PAGE_BYTES * n_elements / MAX (n_bytes, 1), 1, limit);
}

static Walk *
walk_new (KgElements *self, const KgQuery *query)
{
  Walk *walk = g_new0 (Walk, 1);
  gint64 memory = kg_key_get_memory (self->key);
  gint64 length = kg_key_get_length (self->key);

  walk->pager = kg_pager_new (self->kind, kg_key_get_name (self->key), query);
  walk->rows = g_ptr_array_new_with_free_func (g_object_unref);
  walk->seen = g_hash_table_new ((GHashFunc) kg_element_hash, (GEqualFunc) kg_element_is_same);

  if (memory >= 0 && memory <= PAGE_BYTES)
    walk->page_rows = SEARCH_ROWS;
  else if (memory >= 0 && length > 0)
    walk->page_rows = rows_for_size (memory, length, SEARCH_ROWS);
  else
    walk->page_rows = BLIND_ROWS;
  return walk;
}

static void
drop_rows (GTask *task, gpointer source, gpointer rows, GCancellable *cancellable)
{
  g_ptr_array_unref (rows);
}

/* Scrolling may gather rows by the hundred thousand, and freeing those would stall the window. */
static void
walk_free (Walk *walk)
{
  kg_pager_free (walk->pager);
  g_hash_table_unref (walk->seen);
  if (walk->rows->len > ROWS_FREED_AT_ONCE)
    {
      g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);

      g_task_set_task_data (task, walk->rows, NULL);
      g_task_run_in_thread (task, drop_rows);
    }
  else
    g_ptr_array_unref (walk->rows);
  g_free (walk);
}

/* A scan may return an element twice. */
static void
walk_add (Walk *walk, KgElement *element)
{
  if (g_hash_table_contains (walk->seen, element))
    return;

  g_hash_table_add (walk->seen, element);
  g_ptr_array_add (walk->rows, g_object_ref (element));
}

static Walk *
current_walk (KgElements *self)
{
  return self->incoming != NULL ? self->incoming : self->shown;
}

static void
deadlines_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree DeadlineRequest *request = data;
  g_autoptr (GPtrArray) rows = request->rows;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (KG_DATABASE (source), result, NULL);
  const KgReply *answers;

  if (replies == NULL)
    return;

  answers = request->are_ttls ? kg_reply_get_element (replies, 0) : replies;
  for (guint i = 0; i < rows->len; i++)
    {
      KgElement *element = rows->pdata[i];
      gint64 time = MAX (kg_reply_get_integer (kg_reply_get_element (answers, i)), 0);

      element->deadline = time > 0 && request->are_ttls ? g_get_real_time () / 1000 + time : time;
      request->self->have_deadlines |= time > 0;
    }
  g_signal_emit (request->self, changed_signal, 0);
}

/* A field's deadline is the hash's own, or its score in the sorted set of a Redisson map cache. */
static void
ask_deadlines (KgElements *self, guint first, guint n_rows)
{
  g_autoptr (GBytes) scores = kg_role_dup_deadline_key (self->role, kg_key_get_name (self->key));
  DeadlineRequest *request;
  GPtrArray *requests;

  if (self->kind != KG_KIND_HASH || n_rows == 0
      || (scores == NULL && !kg_session_can (kg_key_get_session (self->key), "HPTTL")))
    return;

  request = g_new (DeadlineRequest, 1);
  *request = (DeadlineRequest){ self, g_ptr_array_new_with_free_func (g_object_unref), !scores };
  requests = kg_pipeline_new ();
  if (scores == NULL)
    {
      g_ptr_array_add (requests, kg_request_new ("HPTTL", kg_key_get_name (self->key), NULL));
      kg_request_add_text (requests->pdata[0], "FIELDS");
      kg_request_add_integer (requests->pdata[0], n_rows);
    }

  for (guint i = first; i < first + n_rows; i++)
    {
      KgElement *element = self->shown->rows->pdata[i];

      g_ptr_array_add (request->rows, g_object_ref (element));
      if (scores == NULL)
        kg_request_add_bytes (requests->pdata[0], element->name);
      else
        g_ptr_array_add (requests, kg_request_new ("ZSCORE", scores, element->name, NULL));
    }
  kg_database_pipeline_async (kg_key_get_database (self->key), requests, self->cancellable,
                              deadlines_cb, request);
}

/* Puts the shown objects in place of their equals, so that selection and scrolling hold on to them.
 */
static void
reuse_rows (Walk *walk, Walk *old)
{
  for (guint i = 0; i < walk->rows->len; i++)
    {
      KgElement *element = walk->rows->pdata[i];
      KgElement *known = g_hash_table_lookup (old->seen, element);

      if (known == NULL || known == element || !kg_element_equal (known, element))
        continue;
      if (element->deadline != 0)
        known->deadline = element->deadline;
      g_hash_table_add (walk->seen, known);
      walk->rows->pdata[i] = g_object_ref (known);
      g_object_unref (element);
    }
}

/* Unless so much is new that the old rows do not join on. */
static void
append_older_rows (Walk *walk, Walk *old)
{
  KgElement *oldest;

  if (!walk->pager->done)
    return;

  for (guint i = 0; i < old->rows->len && walk->rows->len < TAIL_ROWS; i++)
    walk_add (walk, old->rows->pdata[i]);

  oldest = walk->rows->len > 0 ? walk->rows->pdata[walk->rows->len - 1] : NULL;
  kg_bytes_set (&walk->pager->cursor, oldest != NULL ? oldest->name : NULL);
  walk->pager->done = old->pager->done && walk->rows->len < TAIL_ROWS;
}

static void
swap_walks (KgElements *self)
{
  Walk *old = self->shown, *walk = g_steal_pointer (&self->incoming);
  guint n_old = old->rows->len, n_new, same_start = 0, same_end = 0;

  reuse_rows (walk, old);
  if (self->catching_up)
    {
      append_older_rows (walk, old);
      g_free (walk->pager->query.min);
      walk->pager->query.min = g_strdup (self->query.min);
      self->catching_up = FALSE;
    }

  n_new = walk->rows->len;
  while (same_start < MIN (n_old, n_new)
         && old->rows->pdata[same_start] == walk->rows->pdata[same_start])
    same_start++;
  while (same_end < MIN (n_old, n_new) - same_start
         && old->rows->pdata[n_old - 1 - same_end] == walk->rows->pdata[n_new - 1 - same_end])
    same_end++;

  self->shown = walk;
  if (n_old + n_new > 2 * (same_start + same_end))
    g_list_model_items_changed (G_LIST_MODEL (self), same_start, n_old - same_start - same_end,
                                n_new - same_start - same_end);
  walk_free (old);
  ask_deadlines (self, 0, n_new);
}

static gboolean
wants_page (KgElements *self, Walk *walk)
{
  return self->error == NULL && !self->paused && !has_enough (self, walk);
}

static void
report (KgElements *self)
{
  self->reported_at = g_get_monotonic_time ();
  g_signal_emit (self, changed_signal, 0);
}

static void
rows_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GPtrArray) found = g_task_propagate_pointer (G_TASK (result), NULL);
  g_autoptr (KgElements) self = found != NULL ? g_object_ref (data) : NULL;
  Walk *walk;
  guint first;

  if (self == NULL)
    return;

  walk = current_walk (self);
  first = walk->rows->len;
  for (guint i = 0; i < found->len; i++)
    walk_add (walk, found->pdata[i]);
  if (first == 0 && walk->pager->needle == NULL && self->query.group == NULL)
    self->role = kg_role_recognise (self->kind, kg_key_get_name (self->key), walk->rows);

  if (walk == self->shown && walk->rows->len > first)
    {
      ask_deadlines (self, first, walk->rows->len - first);
      g_list_model_items_changed (G_LIST_MODEL (self), first, 0, walk->rows->len - first);
    }
  /* A handler may have started over. */
  if (g_cancellable_is_cancelled (g_task_get_cancellable (G_TASK (result))))
    return;

  g_queue_pop_head (&self->pages);
  if (self->pages.length > 0)
    work_on_page (self);
  else if (!self->is_asking && wants_page (self, walk))
    ask_page (self, walk);
  self->busy = self->is_asking || self->pages.length > 0;

  /* Drawing the progress after every page would slow a long search. */
  if (!self->busy)
    proceed (self);
  else if (walk->rows->len > first || g_get_monotonic_time () - self->reported_at > REPORT_INTERVAL)
    report (self);
}

/* The start of a name, which is enough to sort by, as the key browser sorts. */
typedef union
{
  KgKeyName name;
  char room[sizeof (KgKeyName) + SORTED_BYTES];
} SortKey;

static const KgKeyName *
fill_sort_key (SortKey *key, gconstpointer row)
{
  GBytes *name = (*(KgElement *const *) row)->name;

  key->name.serialised = KG_NAME_PLAIN;
  key->name.length = MIN (g_bytes_get_size (name), SORTED_BYTES);
  if (key->name.length > 0)
    memcpy (key->room + sizeof (KgKeyName), g_bytes_get_data (name, NULL), key->name.length);
  return &key->name;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  SortKey a_key, b_key;

  return kg_key_name_compare (fill_sort_key (&a_key, a), fill_sort_key (&b_key, b));
}

static void
make_rows (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  KgPage *page = data;
  GPtrArray *rows = kg_page_make_elements (page);

  if (page->is_all && page->exact == NULL)
    g_ptr_array_sort (rows, compare_names);
  g_task_return_pointer (task, rows, (GDestroyNotify) g_ptr_array_unref);
}

/* In a long search, the server reads the next page meanwhile. */
static void
work_on_page (KgElements *self)
{
  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, rows_cb, self);
  Walk *walk = current_walk (self);

  g_task_set_task_data (task, g_queue_peek_head (&self->pages), (GDestroyNotify) kg_page_free);
  if (walk->pager->needle != NULL && walk->n_searched > SEARCH_ROWS && wants_page (self, walk))
    ask_page (self, walk);
  g_task_run_in_thread (task, make_rows);
}

static void
page_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (KG_DATABASE (source), result, &error);
  KgElements *self = data;
  KgPage *page = NULL;
  Walk *walk;

  if (kg_error_is_cancelled (error))
    return;

  self->is_asking = FALSE;
  walk = current_walk (self);
  if (replies == NULL || (page = kg_pager_advance (walk->pager, replies, &error)) == NULL)
    {
      self->error = g_steal_pointer (&error);
      self->busy = self->pages.length > 0;
      g_signal_emit (self, changed_signal, 0);
      return;
    }

  page->role = self->role;
  walk->n_searched += page->n_elements;
  if (page->n_elements > 0)
    walk->page_rows =
        rows_for_size (page->n_bytes, page->n_elements, MIN (walk->page_rows * 8, SEARCH_ROWS));

  g_queue_push_tail (&self->pages, page);
  if (self->pages.length == 1)
    work_on_page (self);
}

static void
ask_page (KgElements *self, Walk *walk)
{
  guint n_rows = walk->rows->len;
  guint count = MAX (PAGE_ROWS, MAX (self->wanted - MIN (n_rows, self->wanted), n_rows / 4));
  gint64 memory = kg_key_get_memory (self->key);

  /* A search that finds little takes the largest pages. So does a small unordered key, which can
   * then be sorted. */
  if (walk->pager->needle != NULL)
    count = MAX (count, walk->n_searched / (n_rows + 1) * PAGE_ROWS);
  if ((self->kind == KG_KIND_HASH || self->kind == KG_KIND_SET) && memory >= 0
      && memory <= PAGE_BYTES / 8)
    count = SEARCH_ROWS;

  self->busy = self->is_asking = TRUE;
  kg_database_pipeline_async (kg_key_get_database (self->key),
                              kg_pager_new_requests (walk->pager, MIN (count, walk->page_rows)),
                              self->cancellable, page_cb, self);
}

static gboolean
has_enough (KgElements *self, Walk *walk)
{
  return walk->pager->done || walk->rows->len >= self->wanted;
}

static void
proceed (KgElements *self)
{
  if (self->busy || self->shown == NULL)
    return;

  if (self->incoming != NULL && has_enough (self, self->incoming))
    {
      /* Handlers of "items-changed" may want more rows. */
      self->busy = TRUE;
      swap_walks (self);
      self->busy = FALSE;
    }

  if (wants_page (self, current_walk (self)))
    ask_page (self, current_walk (self));
  report (self);
}

static void
abandon_work (KgElements *self)
{
  kg_cancellable_renew (&self->cancellable);
  g_clear_pointer (&self->incoming, walk_free);
  g_clear_error (&self->error);
  g_queue_pop_head (&self->pages);
  g_queue_clear_full (&self->pages, (GDestroyNotify) kg_page_free);
  self->busy = self->is_asking = FALSE;
  self->paused = FALSE;
  self->catching_up = FALSE;
}

void
kg_elements_set_query (KgElements *self, const KgQuery *query)
{
  Walk *old = self->shown;

  abandon_work (self);
  kg_query_clear (&self->query);
  kg_query_copy (&self->query, query);
  self->shown = walk_new (self, query);
  self->wanted = 1;

  if (old != NULL)
    {
      g_list_model_items_changed (G_LIST_MODEL (self), 0, old->rows->len, 0);
      walk_free (old);
    }
  proceed (self);
}

void
kg_elements_want (KgElements *self, guint n_rows)
{
  if (n_rows <= self->wanted)
    return;

  self->wanted = n_rows;
  proceed (self);
}

void
kg_elements_reload (KgElements *self)
{
  abandon_work (self);
  self->incoming = walk_new (self, &self->query);
  proceed (self);
}

void
kg_elements_catch_up (KgElements *self)
{
  KgElement *newest = kg_elements_get (self, 0);
  g_autofree char *id = NULL;
  KgQuery query = self->query;

  if (self->busy)
    return;
  if (newest == NULL || self->error != NULL)
    {
      kg_elements_reload (self);
      return;
    }

  query.min = id =
      g_strndup (g_bytes_get_data (newest->name, NULL), g_bytes_get_size (newest->name));
  abandon_work (self);
  self->incoming = walk_new (self, &query);
  self->catching_up = TRUE;
  proceed (self);
}

void
kg_elements_set_paused (KgElements *self, gboolean paused)
{
  self->paused = paused;
  proceed (self);
}

gboolean
kg_elements_get_paused (KgElements *self)
{
  return self->paused;
}

gboolean
kg_elements_is_busy (KgElements *self)
{
  return self->busy;
}

gboolean
kg_elements_is_reloading (KgElements *self)
{
  return self->incoming != NULL;
}

gboolean
kg_elements_is_complete (KgElements *self)
{
  return self->shown != NULL && self->shown->pager->done && (!self->busy || self->incoming != NULL);
}

const GError *
kg_elements_get_error (KgElements *self)
{
  return self->error;
}

guint64
kg_elements_get_n_searched (KgElements *self)
{
  return self->shown != NULL ? current_walk (self)->n_searched : 0;
}

const KgRole *
kg_elements_get_role (KgElements *self)
{
  return self->role;
}

gboolean
kg_elements_have_deadlines (KgElements *self)
{
  return self->have_deadlines;
}

KgElement *
kg_elements_get (KgElements *self, guint position)
{
  return self->shown != NULL && position < self->shown->rows->len
             ? self->shown->rows->pdata[position]
             : NULL;
}

gboolean
kg_elements_find (KgElements *self, KgElement *element, guint *position)
{
  KgElement *row = self->shown != NULL ? g_hash_table_lookup (self->shown->seen, element) : NULL;

  return row != NULL && g_ptr_array_find (self->shown->rows, row, position);
}

static GType
get_item_type (GListModel *model)
{
  return KG_TYPE_ELEMENT;
}

static guint
get_n_items (GListModel *model)
{
  KgElements *self = KG_ELEMENTS (model);

  return self->shown != NULL ? self->shown->rows->len : 0;
}

static gpointer
get_item (GListModel *model, guint position)
{
  KgElement *element = kg_elements_get (KG_ELEMENTS (model), position);

  return element != NULL ? g_object_ref (element) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static void
kg_elements_finalize (GObject *object)
{
  KgElements *self = KG_ELEMENTS (object);

  abandon_work (self);
  g_object_unref (self->cancellable);
  g_clear_pointer (&self->shown, walk_free);
  kg_query_clear (&self->query);
  g_object_unref (self->key);

  G_OBJECT_CLASS (kg_elements_parent_class)->finalize (object);
}

static void
kg_elements_class_init (KgElementsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_elements_finalize;

  changed_signal = g_signal_new ("changed", KG_TYPE_ELEMENTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
kg_elements_init (KgElements *self)
{
}

KgElements *
kg_elements_new (KgKey *key)
{
  KgElements *self = g_object_new (KG_TYPE_ELEMENTS, NULL);

  self->key = g_object_ref (key);
  self->kind = kg_key_get_kind (key);
  return self;
}
