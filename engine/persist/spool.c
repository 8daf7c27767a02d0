#include "persist/spool.h"

#include "persist/crc64.h"

#define MAX_IN_FLIGHT (2 * 1024 * 1024)
#define MAX_SPARE_SIZE (1024 * 1024)
#define MAX_SPARES 16
#define SYNC_INTERVAL (32 * 1024 * 1024)

struct KgeSpool
{
  KgeWorker *worker;
  gsize in_flight;
  guint parcels;
  gboolean has_failed;
  KgeBuffer spares[MAX_SPARES]; /* Fresh memory would cost a page fault for every 4 KiB. */
  guint spare_count;

  /* The disk thread's. */
  KgeFile *file;
  GError **open_error;
  gboolean sync;
  guint64 synced_size;
  guint64 crc;
  GError *error;
};

typedef struct
{
  KgeSpool *spool;
  KgeBuffer bytes;
  gboolean is_last;
  gboolean failed;
} Parcel;

KgeSpool *
kge_spool_new (KgeWorker *worker, KgeFile *file, GError **open_error, gboolean sync)
{
  KgeSpool *spool = g_new0 (KgeSpool, 1);

  spool->worker = worker;
  spool->file = file;
  spool->open_error = open_error;
  spool->sync = sync;
  return spool;
}

static gboolean
write_parcel (KgeSpool *spool, const Parcel *parcel, GError **error)
{
  KgeSlice bytes = kge_buffer_slice (&parcel->bytes);
  guint64 checksum;

  if (parcel->bytes.failed)
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_IO, "There is not enough memory for a snapshot");
      return FALSE;
    }
  spool->crc = kge_crc64 (spool->crc, bytes);
  if (!kge_file_append (spool->file, bytes, error))
    return FALSE;

  checksum = GUINT64_TO_LE (spool->crc);
  if (parcel->is_last)
    return kge_file_append (spool->file, KGE_SLICE (&checksum, sizeof checksum), error);
  if (!spool->sync || spool->file->size - spool->synced_size < SYNC_INTERVAL)
    return TRUE;
  spool->synced_size = spool->file->size;
  return kge_file_sync (spool->file, error);
}

static void
deliver (void *data)
{
  Parcel *parcel = data;
  KgeSpool *spool = parcel->spool;

  if (spool->error == NULL && spool->open_error != NULL)
    spool->error = g_steal_pointer (spool->open_error);
  parcel->failed = spool->error != NULL || !write_parcel (spool, parcel, &spool->error);
}

static void
delivered (void *data)
{
  g_autofree Parcel *parcel = data;
  KgeSpool *spool = parcel->spool;

  spool->in_flight -= parcel->bytes.length;
  spool->parcels--;
  spool->has_failed |= parcel->failed;
  kge_buffer_reset (&parcel->bytes, spool->spare_count < MAX_SPARES ? MAX_SPARE_SIZE : 0);
  if (parcel->bytes.capacity > 0)
    spool->spares[spool->spare_count++] = parcel->bytes;
}

void
kge_spool_send (KgeSpool *spool, KgeBuffer *buffer, gboolean is_last)
{
  Parcel parcel = { spool, *buffer, is_last };

  spool->in_flight += buffer->length;
  spool->parcels++;
  *buffer = spool->spare_count > 0 ? spool->spares[--spool->spare_count] : (KgeBuffer){ 0 };
  kge_worker_submit (spool->worker, deliver, delivered, g_memdup2 (&parcel, sizeof parcel));
}

gboolean
kge_spool_is_full (const KgeSpool *spool)
{
  return spool->in_flight >= MAX_IN_FLIGHT;
}

gboolean
kge_spool_is_idle (const KgeSpool *spool)
{
  return spool->parcels == 0;
}

gboolean
kge_spool_has_failed (const KgeSpool *spool)
{
  return spool->has_failed;
}

gboolean
kge_spool_finish (KgeSpool *spool, GError **error)
{
  gboolean succeeded = spool->error == NULL;

  if (!succeeded)
    g_propagate_error (error, spool->error);
  while (spool->spare_count > 0)
    kge_buffer_clear (&spool->spares[--spool->spare_count]);
  g_free (spool);
  return succeeded;
}
