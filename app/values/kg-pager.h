/* Where a walk over a collection stands, and how each type asks for and reads its next page. */

#pragma once

#include "kg-role.h"

/* Which elements, in which order. Everything is optional. */
typedef struct
{
  char *filter;     /* Plain text to be found in a name or a value, in any ASCII letter case. */
  gboolean reverse; /* Lists, sorted sets and streams: the last first. */
  gint64 first;     /* Lists and sorted sets: how many to skip in that order. */
  gint64 count;     /* Lists and sorted sets: how many to walk, or 0 for all. */
  char *min;        /* Scores or entry IDs, as the server takes them. */
  char *max;
  GBytes *group; /* Streams: the pending entries of this group, instead of the entries. */
} KgQuery;

typedef struct
{
  KgKind kind;
  GBytes *key;
  KgQuery query;
  GBytes *needle;

  gboolean started;
  gboolean done;
  GBytes *cursor; /* A SCAN cursor, or the last entry ID. */
  gint64 position;
  gint64 end;
  guint asked;
} KgPager;

/* One reply, with all that is needed to make rows of it on another thread. */
typedef struct
{
  KgReply *items;
  KgReply *exact; /* The answer for the field or member named just as the filter, if it exists. */
  KgKind kind;
  gboolean is_first; /* Its first row opens at once, and stays whole to save a round trip. */
  gboolean pending;
  gboolean backwards;
  gboolean is_all; /* A whole hash or set, which has no order of its own. */
  GBytes *needle;
  const KgRole *role; /* Set by the caller, so that the filter sees past its headers. */
  gint64 first_index;
  gsize n_elements;
  gsize n_bytes;
} KgPage;

void kg_query_copy (KgQuery *to, const KgQuery *from);
void kg_query_clear (KgQuery *query);

KgPager *kg_pager_new (KgKind kind, GBytes *key, const KgQuery *query);
void kg_pager_free (KgPager *self);

/* The pipeline that asks for about @count elements. */
GPtrArray *kg_pager_new_requests (KgPager *self, guint count);

/* Moves past the pipeline's @replies. */
KgPage *kg_pager_advance (KgPager *self, const KgReply *replies, GError **error);

/* The rows that pass the filter. Any thread may call it. */
GPtrArray *kg_page_make_elements (KgPage *page);
void kg_page_free (KgPage *page);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgPager, kg_pager_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgPage, kg_page_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgQuery, kg_query_clear)
