/* A short MONITOR sample of one database, and the keys in it that let reads through a cache. */

#pragma once

#include "kg-database.h"

G_BEGIN_DECLS

typedef struct
{
  GBytes *key;
  guint n_reads;
  gint64 ttl; /* milliseconds, when the sample ended */
} KgBusyKey;

typedef struct
{
  double seconds;
  guint64 n_reads;
  guint64 n_dropped; /* commands that came too fast to count */

  /* KgBusyKey, the most read first. */
  GArray *missed; /* read again and again, never written, and absent */
  GArray *hot;    /* read often, seldom written, and about to expire */
} KgTraffic;

typedef void (*KgTrafficProgress) (gpointer user_data, guint64 n_reads);

/* @progress is first called once the sample has begun. Cancelling @stop ends it early, with a
 * result. */
void kg_traffic_sample_async (KgDatabase *database,
                              GCancellable *stop,
                              guint seconds,
                              KgTrafficProgress progress,
                              GAsyncReadyCallback callback,
                              gpointer user_data);
KgTraffic *kg_traffic_sample_finish (GAsyncResult *result, GError **error);

void kg_traffic_free (KgTraffic *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgTraffic, kg_traffic_free)

G_END_DECLS
