/* Flipping the server's epoch makes every entry stale. A stale entry is written, and gets the new
 * epoch, when the walker reaches it or just before it changes, whichever is first; new entries are
 * born with the new epoch. So each entry is written once, as it was at the start.
 *
 * The snapshot holds the stores that it started with, and each remembers its database's number, so
 * FLUSHALL and SWAPDB do not disturb it. The walker may pause inside a large value; entries that
 * change meanwhile wait aside, and if that value itself is to change, it is finished first.
 * That is the last resort: a command that names a large stale key waits until it has been walked.
 */

#include "persist/snapshot.h"

#include "base/cache.h"

#include "persist/rdb-write.h"
#include "persist/spool.h"
#include "persist/state.h"
#include "server/client.h"

#define PARCEL_SIZE (192 * 1024)
#define SLICE_BYTES (48 * 1024)
#define SLICE_ENTRIES 2048
#define BATCH_ENTRIES 128
#define PREFETCH_DISTANCE 12

/* A value of this size takes about half a millisecond to encode. */
#define LARGE_VALUE_BYTES (256 * 1024)
#define SIZE_SAMPLES 8

typedef struct
{
  KgeBuffer bytes;
  KgeRdbWriter writer;
  int db; /* The one that `bytes` leave selected, or -1. */
} Output;

struct KgeSnapshot
{
  KgeServer *server;
  KgeSpool *spool;
  Output main;
  Output aside;

  GPtrArray *stores;
  guint store_index;
  guint64 cursor;
  GPtrArray *batch;

  gboolean has_waiters; /* For the end of the entry that the main output is in the middle of. */
  gboolean is_abandoned;
  gboolean is_sent;
  guint64 saved;
  guint64 total;
};

static void
select_db (Output *output, int db)
{
  if (G_LIKELY (output->db == db))
    return;
  kge_rdb_put_byte (&output->bytes, KGE_RDB_SELECT);
  kge_rdb_put_length (&output->bytes, db);
  output->db = db;
}

static void
begin_entry (KgeSnapshot *snapshot, Output *output, const KgeStore *store, const KgeEntry *entry)
{
  select_db (output, store->snapshot_db);
  if (entry->has_deadline)
    {
      kge_rdb_put_byte (&output->bytes, KGE_RDB_DEADLINE);
      kge_rdb_put_fixed (&output->bytes, kge_entry_deadline (entry), 8);
    }
  kge_rdb_put_byte (&output->bytes, kge_rdb_writer_begin (&output->writer, entry));
  kge_rdb_put_string (&output->bytes, kge_entry_key (entry));
  snapshot->saved++;
}

/* Returns whether the entry that the main output is in the middle of is complete. */
static gboolean
continue_entry (KgeSnapshot *snapshot, gsize until)
{
  KgeEntry *entry = (KgeEntry *) snapshot->main.writer.entry;
  Output *aside = &snapshot->aside;

  if (!kge_rdb_writer_continue (&snapshot->main.writer, until))
    return FALSE;
  entry->epoch = snapshot->server->epoch;
  if (G_UNLIKELY (aside->db >= 0))
    {
      kge_spool_send (snapshot->spool, &snapshot->main.bytes, FALSE);
      kge_spool_send (snapshot->spool, &aside->bytes, FALSE);
      snapshot->main.db = aside->db;
      aside->db = -1;
    }
  return TRUE;
}

static void
send_if_due (KgeSnapshot *snapshot)
{
  if (snapshot->main.bytes.length >= PARCEL_SIZE || snapshot->main.bytes.failed)
    kge_spool_send (snapshot->spool, &snapshot->main.bytes, FALSE);
}

static void
save_entry (KgeServer *server, KgeStore *store, const KgeEntry *entry)
{
  KgeSnapshot *snapshot = server->persistence->snapshot;
  const KgeEntry *unfinished = snapshot->main.writer.entry;
  Output *output = unfinished != NULL ? &snapshot->aside : &snapshot->main;

  if (snapshot->is_abandoned)
    return;
  if (entry == unfinished)
    continue_entry (snapshot, G_MAXSIZE);
  else
    {
      begin_entry (snapshot, output, store, entry);
      kge_rdb_writer_continue (&output->writer, G_MAXSIZE);
    }
  send_if_due (snapshot);
}

gboolean
kge_snapshot_asks_wait (KgeServer *server, const KgeStore *store, const KgeEntry *entry)
{
  KgeSnapshot *snapshot = server->persistence->snapshot;

  if (entry->epoch == server->epoch || snapshot == NULL || snapshot->is_abandoned
      || kge_entry_memory (entry, SIZE_SAMPLES) < LARGE_VALUE_BYTES)
    return FALSE;
  if (snapshot->main.writer.entry == NULL)
    begin_entry (snapshot, &snapshot->main, store, entry);
  snapshot->has_waiters = TRUE;
  return TRUE;
}

/* Each asks for admission again, and so has its own key begun before the walk takes another. */
static gboolean
release_waiters (KgeSnapshot *snapshot)
{
  if (!snapshot->has_waiters || snapshot->main.writer.entry != NULL)
    return FALSE;
  snapshot->has_waiters = FALSE;
  for (GList *node = snapshot->server->clients.head; node != NULL; node = node->next)
    kge_client_unpause (node->data);
  return TRUE;
}

static void
put_aux (KgeBuffer *bytes, const char *name, KgeSlice value)
{
  kge_rdb_put_byte (bytes, KGE_RDB_AUX);
  kge_rdb_put_string (bytes, kge_slice_of (name));
  kge_rdb_put_string (bytes, value);
}

static void
write_head (KgeServer *server, const KgeSnapshotPlan *plan, KgeBuffer *bytes)
{
  static const char *const signatures[] = {
    [KGE_RDB_PORTABLE] = "REDIS0010",
    [KGE_RDB_REDIS] = "REDIS0012",
    [KGE_RDB_VALKEY] = "VALKEY080",
  };

  kge_buffer_append (bytes, kge_slice_of (signatures[plan->format]));
  put_aux (bytes, "redis-ver", KGE_LITERAL (KGE_REDIS_VERSION));
  put_aux (bytes, "keyglass-ver", KGE_LITERAL (KEYGLASS_VERSION));
  put_aux (bytes, "ctime", KGE_INTEGER_TEXT (server->now / 1000));
  put_aux (bytes, "aof-base", KGE_INTEGER_TEXT (plan->is_aof_base));
  if (plan->origin != NULL)
    put_aux (bytes, KGE_RDB_ORIGIN, kge_slice_of (plan->origin));
  if (plan->is_for_replica)
    put_aux (bytes, "repl-stream-db", KGE_INTEGER_TEXT (plan->stream_db));
  kge_rdb_write_libraries (server, bytes);
}

static void
hold_store (KgeSnapshot *snapshot, const KgeDb *db)
{
  KgeStore *store = db->store;

  store->snapshot_db = db->number;
  g_ptr_array_add (snapshot->stores, kge_store_ref (store));
  snapshot->total += store->table.count;

  select_db (&snapshot->main, db->number);
  kge_rdb_put_byte (&snapshot->main.bytes, KGE_RDB_DB_SIZES);
  kge_rdb_put_length (&snapshot->main.bytes, store->table.count);
  kge_rdb_put_length (&snapshot->main.bytes, store->deadline_count);
}

static void
init_output (Output *output, const KgeConfig *config, KgeRdbFormat format)
{
  output->writer = (KgeRdbWriter){ &output->bytes, format, config->rdbcompression };
  output->db = -1;
}

KgeSnapshot *
kge_snapshot_begin (KgeServer *server, const KgeSnapshotPlan *plan)
{
  KgeSnapshot *snapshot = g_new0 (KgeSnapshot, 1);

  snapshot->server = server;
  snapshot->spool = kge_spool_new (server->persistence->worker, plan->file, plan->open_error,
                                   !plan->is_for_replica);
  snapshot->stores = g_ptr_array_new ();
  snapshot->batch = g_ptr_array_new ();
  init_output (&snapshot->main, server->config, plan->format);
  init_output (&snapshot->aside, server->config, plan->format);

  write_head (server, plan, &snapshot->main.bytes);
  for (int i = 0; i < server->config->databases; i++)
    if (server->dbs[i].store->table.count > 0)
      hold_store (snapshot, &server->dbs[i]);

  server->persistence->snapshot = snapshot;
  server->save_entry = save_entry;
  server->epoch ^= 1;
  return snapshot;
}

static void
collect (void *entry, void *batch)
{
  g_ptr_array_add (batch, entry);
}

static inline void
prefetch_ahead (const GPtrArray *batch, guint index)
{
  if (index + PREFETCH_DISTANCE < batch->len)
    {
      kge_prefetch (batch->pdata[index + PREFETCH_DISTANCE]);
      kge_prefetch ((char *) batch->pdata[index + PREFETCH_DISTANCE] + 55);
    }
  if (index + PREFETCH_DISTANCE / 3 < batch->len)
    {
      const KgeEntry *entry = batch->pdata[index + PREFETCH_DISTANCE / 3];

      if (!kge_entry_is_inline (entry))
        kge_prefetch (kge_entry_value (entry));
    }
}

/* Returns FALSE if the output reached @until first. The cursor then stays: the batch is found
 * afresh next time, since its entries may be gone by then. */
static gboolean
walk_batch (KgeSnapshot *snapshot, gsize until)
{
  KgeStore *store = snapshot->stores->pdata[snapshot->store_index];
  GPtrArray *batch = snapshot->batch;
  guint epoch = snapshot->server->epoch;
  guint64 next;

  g_ptr_array_set_size (batch, 0);
  next = kge_table_scan (&store->table, snapshot->cursor, BATCH_ENTRIES, collect, batch);
  for (guint i = 0; i < MIN (batch->len, PREFETCH_DISTANCE); i++)
    kge_prefetch (batch->pdata[i]);

  for (guint i = 0; i < batch->len; i++)
    {
      KgeEntry *entry = batch->pdata[i];

      prefetch_ahead (batch, i);
      if (snapshot->is_abandoned)
        entry->epoch = epoch;
      if (entry->epoch == epoch)
        continue;
      if (snapshot->main.bytes.length >= until)
        return FALSE;
      begin_entry (snapshot, &snapshot->main, store, entry);
      if (!continue_entry (snapshot, until))
        return FALSE;
    }

  snapshot->cursor = next;
  if (next == 0)
    {
      kge_store_unref (snapshot->server, store);
      snapshot->store_index++;
    }
  return TRUE;
}

static gboolean
has_walked (const KgeSnapshot *snapshot)
{
  return snapshot->store_index == snapshot->stores->len;
}

static void
walk (KgeSnapshot *snapshot)
{
  gsize until = snapshot->main.bytes.length + SLICE_BYTES;

  if ((snapshot->main.writer.entry == NULL || continue_entry (snapshot, until))
      && !release_waiters (snapshot))
    for (guint seen = 0; seen < SLICE_ENTRIES && !has_walked (snapshot); seen += BATCH_ENTRIES)
      if (!walk_batch (snapshot, until))
        break;
  send_if_due (snapshot);
}

KgeSnapshotState
kge_snapshot_continue (KgeSnapshot *snapshot)
{
  if (kge_spool_has_failed (snapshot->spool))
    kge_snapshot_abandon (snapshot);
  if (release_waiters (snapshot))
    return KGE_SNAPSHOT_WALKING;
  if (!has_walked (snapshot))
    {
      if (!snapshot->is_abandoned && kge_spool_is_full (snapshot->spool))
        return KGE_SNAPSHOT_WAITING;
      walk (snapshot);
      return KGE_SNAPSHOT_WALKING;
    }

  /* Even an abandoned snapshot sends this, so that it ends after the job that opens its file. */
  if (!snapshot->is_sent)
    {
      g_assert (snapshot->is_abandoned || snapshot->saved == snapshot->total);
      kge_rdb_put_byte (&snapshot->main.bytes, KGE_RDB_END);
      kge_spool_send (snapshot->spool, &snapshot->main.bytes, TRUE);
      snapshot->is_sent = TRUE;
    }
  return kge_spool_is_idle (snapshot->spool) ? KGE_SNAPSHOT_ENDED : KGE_SNAPSHOT_WAITING;
}

void
kge_snapshot_abandon (KgeSnapshot *snapshot)
{
  snapshot->is_abandoned = TRUE;
  snapshot->main.writer.entry = NULL;
}

static void
clear_output (Output *output)
{
  kge_rdb_writer_clear (&output->writer);
  kge_buffer_clear (&output->bytes);
}

gboolean
kge_snapshot_finish (KgeSnapshot *snapshot, GError **error)
{
  gboolean succeeded = kge_spool_finish (snapshot->spool, error);

  snapshot->server->persistence->snapshot = NULL;
  snapshot->server->save_entry = NULL;
  clear_output (&snapshot->main);
  clear_output (&snapshot->aside);
  g_ptr_array_unref (snapshot->stores);
  g_ptr_array_unref (snapshot->batch);
  g_free (snapshot);
  return succeeded;
}

void
kge_snapshot_get_progress (const KgeSnapshot *snapshot, guint64 *saved, guint64 *total)
{
  *saved = snapshot != NULL ? snapshot->saved : 0;
  *total = snapshot != NULL ? snapshot->total : 0;
}
