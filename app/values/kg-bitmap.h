/* Questions about all of a bitmap. They are asked in parts, so that none holds the server up. */

#pragma once

#include "kg-string.h"

/* How many bits are set; -1 with an error. */
void kg_bitmap_count_async (KgKey *key,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
gint64 kg_bitmap_count_finish (GAsyncResult *result, GError **error);

/* The first set bit at or after @offset; -1 if there is none, and with an error. */
void kg_bitmap_find_async (KgKey *key,
                           gint64 offset,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data);
gint64 kg_bitmap_find_finish (GAsyncResult *result, GError **error);
