/* An outage that is put on for a set time, so that applications can rehearse it. */

#pragma once

#include "server/admission.h"

typedef enum
{
  KGE_FAULT_OFF,
  KGE_FAULT_LATENCY,
  KGE_FAULT_FREEZE,
  KGE_FAULT_DROP,
  KGE_FAULT_READONLY,
} KgeFaultKind;

#define KGE_FAULT_NAMES "off latency freeze drop readonly"

typedef struct KgeFault
{
  KgeFaultKind kind;
  gint64 ends_at;
  gint64 delay;
  guint64 owner; /* The client that asked for it. */
} KgeFault;

/* Replaces the present fault; NULL just ends it. */
void kge_fault_set (KgeServer *server, const KgeFault *fault);
void kge_fault_stop (KgeServer *server);
gint64 kge_fault_tick (KgeServer *server);

/* These two only while `server->fault` is set. A call that is refused gets no reply. */
KgeVerdict kge_fault_judge (KgeCall *call);
gboolean kge_fault_refuses_writes (const KgeServer *server);
