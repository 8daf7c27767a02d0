#include "kg-pager.h"

#include "kg-bytes.h"
#include "kg-search.h"

/* How much of its neighbours a list's item remembers. */
#define NEIGHBOUR_SIZE 256

void
kg_query_copy (KgQuery *to, const KgQuery *from)
{
  *to = *from;
  to->filter = g_strdup (from->filter);
  to->min = g_strdup (from->min);
  to->max = g_strdup (from->max);
  to->group = kg_bytes_ref (from->group);
}

void
kg_query_clear (KgQuery *query)
{
  g_free (query->filter);
  g_free (query->min);
  g_free (query->max);
  g_bytes_unref (query->group);
  *query = (KgQuery){ 0 };
}

KgPager *
kg_pager_new (KgKind kind, GBytes *key, const KgQuery *query)
{
  KgPager *self = g_new0 (KgPager, 1);

  self->kind = kind;
  self->key = g_bytes_ref (key);
  kg_query_copy (&self->query, query);
  if (query->filter != NULL && query->filter[0] != '\0')
    self->needle = kg_bytes_from_text (query->filter);
  self->position = query->first;
  self->end = query->count > 0 ? query->first + query->count : G_MAXINT64;
  return self;
}

void
kg_pager_free (KgPager *self)
{
  g_bytes_unref (self->key);
  g_bytes_unref (self->needle);
  g_bytes_unref (self->cursor);
  kg_query_clear (&self->query);
  g_free (self);
}

static KgRequest *
add_request (KgPager *self, GPtrArray *requests, const char *command)
{
  KgRequest *request = kg_request_new (command, self->key, NULL);

  g_ptr_array_add (requests, request);
  return request;
}

static void
add_cursor (KgPager *self, KgRequest *request, const char *start)
{
  if (self->cursor != NULL)
    kg_request_add_bytes (request, self->cursor);
  else
    kg_request_add_text (request, start);
}

static void
ask_scan (KgPager *self, GPtrArray *requests)
{
  gboolean hash = self->kind == KG_KIND_HASH;
  KgRequest *request = add_request (self, requests, hash ? "HSCAN" : "SSCAN");

  add_cursor (self, request, "0");
  kg_request_add_text (request, "COUNT");
  kg_request_add_integer (request, self->asked);

  /* An exact name is found at once, however long the walk takes. */
  if (!self->started && self->needle != NULL)
    kg_request_add_bytes (add_request (self, requests, hash ? "HGET" : "SISMEMBER"), self->needle);
}

static gboolean
has_scores_to_place (KgPager *self)
{
  return self->kind == KG_KIND_ZSET && !self->started
         && (self->query.min != NULL || self->query.max != NULL);
}

/* A range of scores becomes one of ranks, because LIMIT walks over all that it skips. */
static void
ask_ranks_of_scores (KgPager *self, GPtrArray *requests)
{
  const char *min = self->query.min != NULL ? self->query.min : "-inf";
  const char *max = self->query.max != NULL ? self->query.max : "+inf";
  KgRequest *inside = add_request (self, requests, "ZCOUNT");
  KgRequest *through = add_request (self, requests, "ZCOUNT");

  kg_request_add_text (inside, min);
  kg_request_add_text (inside, max);
  kg_request_add_text (through, self->query.reverse ? min : "-inf");
  kg_request_add_text (through, self->query.reverse ? "+inf" : max);
}

static void
ask_range (KgPager *self, GPtrArray *requests)
{
  gboolean list = self->kind == KG_KIND_LIST;
  gboolean from_tail = list && self->query.reverse;
  KgRequest *request = add_request (self, requests,
                                    list                  ? "LRANGE"
                                    : self->query.reverse ? "ZREVRANGE"
                                                          : "ZRANGE");
  gint64 last;

  self->asked = MIN (self->asked, self->end - self->position);
  last = self->position + self->asked - 1;
  kg_request_add_integer (request, from_tail ? -last - 1 : self->position);
  kg_request_add_integer (request, from_tail ? -self->position - 1 : last);
  if (list)
    add_request (self, requests, "LLEN");
  else
    kg_request_add_text (request, "WITHSCORES");
}

/* Redis 5 has no exclusive ranges, so each page begins with the last entry of the one before. */
static void
ask_entries (KgPager *self, GPtrArray *requests)
{
  const char *min = self->query.min != NULL ? self->query.min : "-";
  const char *max = self->query.max != NULL ? self->query.max : "+";
  gboolean pending = self->query.group != NULL;
  gboolean reverse = self->query.reverse && !pending;
  KgRequest *request = add_request (self, requests,
                                    pending   ? "XPENDING"
                                    : reverse ? "XREVRANGE"
                                              : "XRANGE");

  self->asked += self->cursor != NULL;
  if (pending)
    kg_request_add_bytes (request, self->query.group);
  add_cursor (self, request, reverse ? max : min);
  kg_request_add_text (request, reverse ? min : max);
  if (!pending)
    kg_request_add_text (request, "COUNT");
  kg_request_add_integer (request, self->asked);
}

GPtrArray *
kg_pager_new_requests (KgPager *self, guint count)
{
  GPtrArray *requests = kg_pipeline_new ();

  self->asked = count;
  if (self->kind == KG_KIND_HASH || self->kind == KG_KIND_SET)
    ask_scan (self, requests);
  else if (self->kind == KG_KIND_STREAM)
    ask_entries (self, requests);
  else if (has_scores_to_place (self))
    ask_ranks_of_scores (self, requests);
  else
    ask_range (self, requests);
  return requests;
}

static gsize
measure (const KgReply *reply)
{
  gsize size;

  kg_reply_get_data (reply, &size);
  for (gsize i = 0, length = kg_reply_get_length (reply); i < length; i++)
    size += measure (kg_reply_get_element (reply, i));
  return size;
}

static gsize
get_width (KgKind kind)
{
  return kind == KG_KIND_HASH || kind == KG_KIND_ZSET ? 2 : 1;
}

static void
advance_range (KgPager *self, KgPage *page, gint64 second)
{
  page->backwards = self->kind == KG_KIND_LIST && self->query.reverse;
  page->first_index =
      page->backwards ? second - self->position - (gint64) page->n_elements : self->position;
  self->position += page->n_elements;
  self->done = page->n_elements < self->asked || self->position >= self->end
               || (self->kind == KG_KIND_LIST && self->position >= second);
}

KgPage *
kg_pager_advance (KgPager *self, const KgReply *replies, GError **error)
{
  const KgReply *first = kg_reply_get_element (replies, 0);
  const KgReply *second = kg_reply_get_element (replies, 1);
  gboolean scans = self->kind == KG_KIND_HASH || self->kind == KG_KIND_SET;
  KgPage *page;

  if (!kg_reply_check (first, error) || (!scans && !kg_reply_check (second, error)))
    return NULL;

  page = g_new0 (KgPage, 1);
  page->kind = self->kind;
  page->is_first = !self->started;
  page->pending = self->query.group != NULL;
  page->needle = kg_bytes_ref (self->needle);
  page->items = kg_reply_ref (scans ? kg_reply_get_element (first, 1) : first);
  page->n_elements = kg_reply_get_length (page->items) / get_width (self->kind);
  page->n_bytes = measure (page->items);

  g_clear_pointer (&self->cursor, g_bytes_unref);
  if (scans)
    {
      self->cursor = kg_reply_dup_bytes (kg_reply_get_element (first, 0));
      self->done = self->cursor == NULL || kg_bytes_is_text (self->cursor, "0");
      page->is_all = self->done && !self->started;
      if (kg_reply_get_kind (second) == KG_REPLY_STRING || kg_reply_get_integer (second) == 1)
        page->exact = kg_reply_ref (second);
    }
  else if (self->kind == KG_KIND_STREAM)
    {
      const KgReply *last = kg_reply_get_element (page->items, page->n_elements - 1);

      self->cursor = kg_reply_dup_bytes (kg_reply_get_element (last, 0));
      self->done = self->cursor == NULL || page->n_elements < self->asked;
    }
  else if (has_scores_to_place (self))
    {
      self->end = kg_reply_get_integer (second);
      self->position = self->end - kg_reply_get_integer (first);
      self->done = self->position >= self->end;
    }
  else
    advance_range (self, page, kg_reply_get_integer (second));

  self->started = TRUE;
  return page;
}

static gboolean
matches (KgPage *page, const KgReply *reply)
{
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);
  gsize header = kg_role_measure_header (page->role, data, size, size);

  if (size > 0)
    return kg_value_contains (data + header, size - header, page->needle);

  for (gsize i = 0; i < kg_reply_get_length (reply); i++)
    if (matches (page, kg_reply_get_element (reply, i)))
      return TRUE;
  return FALSE;
}

static KgElement *
new_pending (const KgReply *row)
{
  KgElement *element =
      kg_element_new (kg_reply_get_element (row, 0), kg_reply_get_element (row, 1), G_MAXSIZE);

  element->deadline =
      g_get_real_time () / 1000 - kg_reply_get_integer (kg_reply_get_element (row, 2));
  element->index = kg_reply_get_integer (kg_reply_get_element (row, 3));
  return element;
}

static KgElement *
new_element (KgPage *page, gsize i, const KgReply *first, const KgReply *second, gsize limit)
{
  KgElement *element;

  if (page->kind == KG_KIND_STREAM)
    return page->pending ? new_pending (first) : kg_element_new_entry (first, limit);

  if (page->kind == KG_KIND_LIST)
    {
      element = kg_element_new (NULL, first, limit);
      element->previous =
          kg_element_copy_start (kg_reply_get_element (page->items, i - 1), NEIGHBOUR_SIZE);
      element->next =
          kg_element_copy_start (kg_reply_get_element (page->items, i + 1), NEIGHBOUR_SIZE);
    }
  else
    element = kg_element_new (first, second, limit);

  if (page->kind == KG_KIND_LIST || page->kind == KG_KIND_ZSET)
    element->index = page->first_index + i;
  return element;
}

GPtrArray *
kg_page_make_elements (KgPage *page)
{
  GPtrArray *elements = g_ptr_array_new_with_free_func (g_object_unref);
  gsize width = get_width (page->kind);

  if (page->exact != NULL)
    {
      KgElement *element = kg_element_new (NULL, page->kind == KG_KIND_HASH ? page->exact : NULL,
                                           KG_ELEMENT_VALUE_SIZE);

      element->name = g_bytes_ref (page->needle);
      g_ptr_array_add (elements, element);
    }

  for (gsize n = 0; n < page->n_elements; n++)
    {
      gsize i = page->backwards ? page->n_elements - 1 - n : n;
      const KgReply *first = kg_reply_get_element (page->items, i * width);
      const KgReply *second = width == 2 ? kg_reply_get_element (page->items, i * 2 + 1) : NULL;
      gsize limit = page->is_first && n == 0 ? G_MAXSSIZE : KG_ELEMENT_VALUE_SIZE;

      if (page->needle == NULL || matches (page, first)
          || (page->kind == KG_KIND_HASH && matches (page, second)))
        g_ptr_array_add (elements, new_element (page, i, first, second, limit));
    }
  return elements;
}

void
kg_page_free (KgPage *page)
{
  kg_reply_unref (page->items);
  g_clear_pointer (&page->exact, kg_reply_unref);
  g_bytes_unref (page->needle);
  g_free (page);
}
