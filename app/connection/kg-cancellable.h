/* For work of which only the latest counts: a slot holds its cancellable, or NULL. */

#pragma once

#include <gio/gio.h>

/* Cancels the work of *@slot, and empties it. */
void kg_cancellable_end (GCancellable **slot);

/* The same, but it fills the slot anew. The slot owns the result. */
GCancellable *kg_cancellable_renew (GCancellable **slot);

gboolean kg_error_is_cancelled (const GError *error);
