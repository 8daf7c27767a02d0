/* The size and deadline of a database's keys, and what they show about its use as a cache. */

#pragma once

#include "kg-database.h"
#include "kg-key-list.h"

G_BEGIN_DECLS

/* Beyond these the census ends, as a sample. */
#define KG_CENSUS_MAX_KEYS 2000000
#define KG_CENSUS_MAX_NAME_BYTES (200 * 1000 * 1000)

#define KG_CENSUS_MAX_FINDINGS 8

typedef struct
{
  const KgKeyName *name;
  guint64 size;    /* 0 where the server does not say */
  gint64 deadline; /* milliseconds since 1970 by this computer's clock; 0 for none */
} KgCensusKey;

/* The keys from @first up to @end, whose names share their first @length bytes. */
typedef struct
{
  guint first, end, length;
  gboolean is_loose; /* only those of them that are in no deeper folder */
  guint n_keys, n_lasting;
  guint64 size, lasting_size; /* "lasting" keys have no TTL */
} KgPrefix;

/* Many more expiries than just before and after: the keys from @first up to @end of `expiring`. */
typedef struct
{
  guint first, end;
} KgSpike;

typedef struct
{
  GArray *keys; /* KgCensusKey */
  gboolean is_complete;
  gboolean has_sizes;

  /* From kg_census_conclude(). */
  gint64 time;
  KgPrefix all;
  GPtrArray *expiring; /* KgCensusKey, the soonest first */
  GPtrArray *biggest;  /* KgCensusKey */
  GArray *lasting;     /* KgPrefix, with the most memory that never expires first */
  GArray *spikes;      /* KgSpike, the soonest first */

  /* Private. */
  KgKeyList *names;
  gsize name_bytes;
  GString *separator;
} KgCensus;

KgCensus *kg_census_new (const char *separator);
KgCensus *kg_census_ref (KgCensus *self);
void kg_census_unref (KgCensus *self);

void kg_census_add (KgCensus *self, const char *name, gsize length, guint64 size, gint64 deadline);
gboolean kg_census_is_full (KgCensus *self);

/* Sorts the keys, drops repeats, and makes the findings as of @time. It may take a second. */
void kg_census_conclude (KgCensus *self, gint64 time);

/* The folders just inside @prefix, and its loose keys, as KgPrefix with the heaviest first. */
GArray *kg_census_split (KgCensus *self, const KgPrefix *prefix);

/* The same on a worker, since it looks at every key of @prefix. */
void kg_census_split_async (KgCensus *self,
                            const KgPrefix *prefix,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
GArray *kg_census_split_finish (GAsyncResult *result, GError **error);

/* How many keys expire before @time. */
guint kg_census_count_before (KgCensus *self, gint64 time);

/* Memory, or the number of keys where sizes are not known. */
guint64 kg_census_weigh (KgCensus *self, const KgPrefix *prefix);

/* The first `length` bytes are the prefix. */
const char *kg_census_get_text (KgCensus *self, const KgPrefix *prefix);

KgKeyList *kg_census_dup_spike_keys (KgCensus *self, const KgSpike *spike);

typedef void (*KgCensusProgress) (gpointer user_data, guint n_keys);

/* Walks @database and concludes. Cancelling @stop ends the walk early, and still gives a census. */
void kg_census_take_async (KgDatabase *database,
                           GCancellable *stop,
                           KgCensusProgress progress,
                           GAsyncReadyCallback callback,
                           gpointer user_data);
KgCensus *kg_census_take_finish (GAsyncResult *result, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgCensus, kg_census_unref)

G_END_DECLS
