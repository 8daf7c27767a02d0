/* One row of a collection, as it was read. Only `deadline` changes afterwards. */

#pragma once

#include "kg-edit.h"
#include "kg-key.h"

/* A row keeps this much of a value; the rest is fetched when the row is opened. */
#define KG_ELEMENT_VALUE_SIZE (16 * 1024)

#define KG_TYPE_ELEMENT (kg_element_get_type ())
G_DECLARE_FINAL_TYPE (KgElement, kg_element, KG, ELEMENT, GObject)

struct _KgElement
{
  GObject parent_instance;

  GBytes *name;  /* The field, member or entry ID, always whole; NULL in a list. */
  GBytes *value; /* The start of a field's value or an item; a score; a pending entry's consumer. */
  gsize size;    /* Of the whole value, or of all of an entry's values. */
  GPtrArray *pairs; /* An entry's fields and the starts of their values, in turn. */
  gint64 index;     /* An index, a rank, or how often a pending entry was delivered. */
  gint64 deadline;  /* When a field expires, or a pending entry was delivered; Unix ms, or 0. */
  GBytes *previous; /* How an item's neighbours begin, if they were on its page. */
  GBytes *next;
};

/* Whether the row holds less than all of its value. */
gboolean kg_element_is_cut (KgElement *self);

/* Whether both are the same field, member, entry or index; and whether they also hold the same. */
gboolean kg_element_is_same (KgElement *self, KgElement *other);
gboolean kg_element_equal (KgElement *self, KgElement *other);
guint kg_element_hash (KgElement *self);

/* A copy that is not cut, which costs a round trip only if this one is. */
void kg_element_fetch_async (KgElement *self,
                             KgKey *key,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);
KgElement *kg_element_fetch_finish (GAsyncResult *result, GError **error);

/* From a reply, keeping at most @limit bytes of each value. */
KgElement *kg_element_new (const KgReply *name, const KgReply *value, gsize limit);
KgElement *kg_element_new_entry (const KgReply *entry, gsize limit);

/* A copy, so that a row does not hold on to the rest of its page. */
GBytes *kg_element_copy_start (const KgReply *reply, gsize limit);

/* From a reply of alternating names and values, as XINFO gives; numbers become text. */
KgElement *kg_element_new_record (const KgReply *record);

/* The value of a record's @property, or NULL. */
GBytes *kg_element_lookup (KgElement *self, const char *property);

/* An element in the same place with another @name and @value, either of which may be NULL. */
KgElement *kg_element_new_like (KgElement *self, GBytes *name, GBytes *value);
/* The edit that turns an element which is not cut into @changed. */
KgEdit *kg_element_new_change (KgElement *self, GBytes *key, KgKind kind, KgElement *changed);
/* The edit that removes @rows, which holds KgElement, and their copies in @twin unless it is NULL.
 */
KgEdit *kg_element_new_removal (GPtrArray *rows, GBytes *key, KgKind kind, GBytes *twin);
