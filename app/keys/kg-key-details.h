/* The types and deadlines of the few keys that are on screen, fetched in one pipeline.
 *
 * Signals:
 *   learned (GBytes *key, const char *type)   for each answer; "none" if there is no such key
 *   changed ()   after each pipeline */

#pragma once

#include "kg-database.h"

typedef struct
{
  char *type;      /* NULL until it is known, or if the server will not say. */
  gint64 deadline; /* On the monotonic clock; 0 for none. */
} KgKeyDetail;

#define KG_TYPE_KEY_DETAILS (kg_key_details_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyDetails, kg_key_details, KG, KEY_DETAILS, GObject)

KgKeyDetails *kg_key_details_new (KgDatabase *database);

/* What is known now, valid until the main loop runs. The server is asked if that is nothing, or if
 * the deadline has passed. */
const KgKeyDetail *kg_key_details_get (KgKeyDetails *self, GBytes *key);

/* Asks the server again about one key now, or about every key when it is next wanted. */
void kg_key_details_look_up (KgKeyDetails *self, GBytes *key);
void kg_key_details_outdate (KgKeyDetails *self);
