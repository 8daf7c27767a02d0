/* What the user typed to narrow the keys. It is immutable, so any thread may use it. */

#pragma once

#include "kg-key-name.h"

typedef struct KgKeyFilter KgKeyFilter;

/* Plain text matches anywhere in a name, in either case of the ASCII letters. A glob is Redis's,
 * and matches the whole name. Returns NULL for empty text. */
KgKeyFilter *kg_key_filter_new (const char *text, gboolean is_glob);
KgKeyFilter *kg_key_filter_ref (KgKeyFilter *self);
void kg_key_filter_unref (KgKeyFilter *self);

gboolean kg_key_filter_matches (const KgKeyFilter *self, const KgKeyName *name);

/* A pattern for SCAN that lets through at least every key that matches. */
GBytes *kg_key_filter_dup_pattern (const KgKeyFilter *self);

/* The keys, as GBytes, that the text would name exactly: as it is, and JDK-serialised. */
GPtrArray *kg_key_filter_dup_exact_keys (const KgKeyFilter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgKeyFilter, kg_key_filter_unref)
