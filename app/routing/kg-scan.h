/* A walk over the names of a database's keys, on every primary.
 *
 * A SCAN cursor means something only to the server process that gave it. After a restart or a
 * failover, or when a server has gained slots, the walk starts over on that server. So every key
 * that exists throughout is returned at least once, and callers must expect repeats. */

#pragma once

#include "kg-database.h"

#define KG_TYPE_SCAN (kg_scan_get_type ())
G_DECLARE_FINAL_TYPE (KgScan, kg_scan, KG, SCAN, GObject)

/* @pattern is a glob and @type a name as TYPE gives it; either may be NULL. The type filter also
 * works on servers whose SCAN lacks it. */
KgScan *kg_scan_new (KgDatabase *database, GBytes *pattern, const char *type);

/* One SCAN with COUNT @count; the result is an array of names, which may be empty. Make one call at
 * a time. It waits for a lost server to return, for up to a minute. After an error or a
 * cancellation, the next call goes on from the same place. */
void kg_scan_next_async (KgScan *self,
                         guint count,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data);
KgReply *kg_scan_next_finish (KgScan *self, GAsyncResult *result, GError **error);

gboolean kg_scan_is_done (KgScan *self);
