/* The known keys of one database. Changes queue up, and a worker merges them into a new sorted
 * list.
 *
 * Signals:
 *   changed ()   there is a new list */

#pragma once

#include "kg-key-list.h"
#include "kg-reply.h"

#define KG_TYPE_KEY_INDEX (kg_key_index_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyIndex, kg_key_index, KG, KEY_INDEX, GObject)

KgKeyIndex *kg_key_index_new (void);

KgKeyList *kg_key_index_get_keys (KgKeyIndex *self);

/* Whether the list shows every change made so far. */
gboolean kg_key_index_is_settled (KgKeyIndex *self);

/* Adds an array of names. They wait for more, the longer the larger the index, or for a flush. */
void kg_key_index_add_reply (KgKeyIndex *self, const KgReply *names);
void kg_key_index_flush (KgKeyIndex *self);

void kg_key_index_set_present (KgKeyIndex *self, GBytes *key, gboolean present);

/* Takes @keys, which need not be sorted. */
void kg_key_index_take_change (KgKeyIndex *self, KgKeyList *keys, gboolean present);

/* Starts over. The old list stays until the next change, so that a refresh does not blink. */
void kg_key_index_reset (KgKeyIndex *self);
