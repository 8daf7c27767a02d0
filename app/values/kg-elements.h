/* The rows of a hash, list, set, sorted set or stream: a GListModel of KgElement that grows, page
 * by page, as far as it is wanted. A page is limited in bytes as well as rows, and is searched on a
 * worker.
 *
 * Signals:
 *   changed ()   any of the getters may answer differently, or deadlines of rows have arrived */

#pragma once

#include "kg-pager.h"
#include "kg-role.h"

#define KG_TYPE_ELEMENTS (kg_elements_get_type ())
G_DECLARE_FINAL_TYPE (KgElements, kg_elements, KG, ELEMENTS, GObject)

/* For a loaded @key, of the kind that it has now. It is empty until a query is set. */
KgElements *kg_elements_new (KgKey *key);

/* Starts over. */
void kg_elements_set_query (KgElements *self, const KgQuery *query);

/* Goes on until there are @n_rows, or no more. */
void kg_elements_want (KgElements *self, guint n_rows);

/* Reads as many rows again, and then swaps them in. Rows that are unchanged keep their objects. */
void kg_elements_reload (KgElements *self);

/* Pauses a walk, such as a long search, until it is resumed. */
void kg_elements_set_paused (KgElements *self, gboolean paused);
gboolean kg_elements_get_paused (KgElements *self);

/* For a stream with the newest first: puts the entries that have been added since at the top. */
void kg_elements_catch_up (KgElements *self);

gboolean kg_elements_is_busy (KgElements *self);
gboolean kg_elements_is_reloading (KgElements *self);
gboolean kg_elements_is_complete (KgElements *self);
const GError *kg_elements_get_error (KgElements *self);

/* How many elements the walk has looked at, matching or not. */
guint64 kg_elements_get_n_searched (KgElements *self);

/* What the first rows show the key to be, or NULL. */
const KgRole *kg_elements_get_role (KgElements *self);

/* Whether any row has been given a deadline. */
gboolean kg_elements_have_deadlines (KgElements *self);

/* Borrowed; NULL past the end. */
KgElement *kg_elements_get (KgElements *self, guint position);

/* The position of the same field, member, entry or index as @element. */
gboolean kg_elements_find (KgElements *self, KgElement *element, guint *position);
