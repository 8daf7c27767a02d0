/* Fills an index from a database, at a pace that leaves the server time for its other clients.
 * Its calls hold references to it, so its owner ends them with g_object_run_dispose().
 *
 * Signals:
 *   changed ()   the state or the total has changed */

#pragma once

#include "kg-key-details.h"
#include "kg-key-index.h"

typedef enum
{
  KG_KEY_LOADER_RUNNING,
  KG_KEY_LOADER_STOPPED,
  KG_KEY_LOADER_SEARCHED, /* Stopped, but every key that matches the last search is loaded. */
  KG_KEY_LOADER_DONE,
  KG_KEY_LOADER_FAILED,
} KgKeyLoaderState;

#define KG_TYPE_KEY_LOADER (kg_key_loader_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyLoader, kg_key_loader, KG, KEY_LOADER, GObject)

KgKeyLoader *kg_key_loader_new (KgDatabase *database);

KgKeyIndex *kg_key_loader_get_index (KgKeyLoader *self);

/* Whatever these learn about a key, that it has come or gone, reaches the index too. */
KgKeyDetails *kg_key_loader_get_details (KgKeyLoader *self);

/* Starts over, for keys of @type alone unless it is NULL. A production profile gets one page. */
void kg_key_loader_restart (KgKeyLoader *self, const char *type);
void kg_key_loader_stop (KgKeyLoader *self);

/* Goes on to the end. With a @filter, the server sends only the keys that may match it. */
void kg_key_loader_resume (KgKeyLoader *self, KgKeyFilter *filter);

/* Drops the search, if there is one, since the user wants something else now. */
void kg_key_loader_end_search (KgKeyLoader *self);

KgKeyLoaderState kg_key_loader_get_state (KgKeyLoader *self);
const GError *kg_key_loader_get_error (KgKeyLoader *self);

/* The number of keys that the server has, or -1 if it does not say. */
gint64 kg_key_loader_get_total (KgKeyLoader *self);
void kg_key_loader_recount (KgKeyLoader *self);

/* How far the running walk has come, from 0 to 1. */
double kg_key_loader_get_progress (KgKeyLoader *self);
