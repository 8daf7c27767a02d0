/* The thread behind a KgConnection: it dials, then writes batches and matches their replies. The
 * functions are for the connection's thread; the mailbox rings when there is news to collect. */

#pragma once

#include "kg-dialer.h"

typedef struct KgPump KgPump;

typedef enum
{
  KG_BATCH_QUEUED,
  KG_BATCH_SENT,
  KG_BATCH_WITHDRAWN,
} KgBatchState;

/* Requests that go out together. The pump has it from kg_pump_submit() until it is collected. */
typedef struct
{
  GPtrArray *requests;
  gboolean is_untimed;
  gboolean pushes;    /* From here on, replies answer no request. */
  int state;          /* A KgBatchState; atomic. */
  GPtrArray *replies; /* Fewer than the requests if the connection ended first. */
} KgBatch;

typedef struct
{
  GQueue batches;    /* Answered, withdrawn or failed, in the order of submission. */
  GPtrArray *pushed; /* May be NULL. */
  guint64 n_dropped;
  gboolean is_dialed;
  GError *end; /* Set once: the pump has stopped, and has given back every batch. */
} KgPumpNews;

KgPump *kg_pump_start (KgDialer *dialer, const KgTarget *target, GSource *mailbox);

/* Asks the thread to end; it still reports. */
void kg_pump_stop (KgPump *self);
void kg_pump_unref (KgPump *self);

/* Submitting is allowed until the end has been collected. */
void kg_pump_submit (KgPump *self, KgBatch *batch);
void kg_pump_collect (KgPump *self, KgPumpNews *news);

KgBatch *kg_batch_new (GPtrArray *requests);
void kg_batch_free (KgBatch *batch);
