/* What is known of one key before its value is fetched: type, TTL and size.
 *
 * Signals:
 *   loaded ()    a load has learnt enough to fetch the value, or has failed
 *   changed ()   any of the getters may answer differently */

#pragma once

#include "kg-database.h"
#include "kg-type.h"

#define KG_TYPE_KEY (kg_key_get_type ())
G_DECLARE_FINAL_TYPE (KgKey, kg_key, KG, KEY, GObject)

KgKey *kg_key_new (KgDatabase *database, GBytes *name);

/* For before the first load: the kind that the key most likely has. If it has another, the server
 * refuses one read with WRONGTYPE. */
void kg_key_expect (KgKey *self, KgKind kind);

/* Replaces a load that is under way. The key is "loaded" after one round trip. Unless it has the
 * expected kind, or that of the last load, its length follows before any later reply; a collection
 * that is known to be large waits for that. */
void kg_key_load (KgKey *self);
gboolean kg_key_is_loading (KgKey *self);

KgDatabase *kg_key_get_database (KgKey *self);
KgSession *kg_key_get_session (KgKey *self);
GBytes *kg_key_get_name (KgKey *self);
void kg_key_set_name (KgKey *self, GBytes *name);

/* Why the last load failed, or NULL. The other facts are then those from before. */
const GError *kg_key_get_error (KgKey *self);

/* What TYPE said; NULL before the first load. */
const char *kg_key_get_type_name (KgKey *self);
KgKind kg_key_get_kind (KgKey *self);

/* The milliseconds left now, down to 0; -1 without a TTL. */
gint64 kg_key_get_ttl (KgKey *self);

/* Each is -1 while unknown. The length counts a string's bytes, and else elements. */
gint64 kg_key_get_memory (KgKey *self);
gint64 kg_key_get_length (KgKey *self);
