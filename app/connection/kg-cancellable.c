#include "kg-cancellable.h"

void
kg_cancellable_end (GCancellable **slot)
{
  g_cancellable_cancel (*slot);
  g_clear_object (slot);
}

GCancellable *
kg_cancellable_renew (GCancellable **slot)
{
  kg_cancellable_end (slot);
  return *slot = g_cancellable_new ();
}

gboolean
kg_error_is_cancelled (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}
