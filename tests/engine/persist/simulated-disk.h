/* A disk in memory that knows what has been synced, and fails on request. */

#pragma once

#include "persist/disk.h"

typedef enum
{
  FAULT_NONE,
  FAULT_ERROR,        /* One operation fails. A sync then forgets that its data is unwritten. */
  FAULT_SHORT_WRITE,  /* One write takes half of its bytes, and the next fails. */
  FAULT_FULL,         /* From then on only reserved room is left. */
  FAULT_FULL_AT_ONCE, /* The same on a file system that cannot reserve. */
  FAULT_KINDS,
} Fault;

typedef struct
{
  KgeDisk disk;
  GHashTable *names;
  GHashTable *durable_names;
  GPtrArray *changes; /* To the names, since their folders were synced. */
  GPtrArray *handles;
  const char *root;

  guint operations;
  Fault fault; /* Set FAULT_NONE to make room again. */
  guint fault_at;
  void (*before_operation) (void *user_data);
  void *user_data;
} SimulatedDisk;

/* It has the empty folder @root, which must outlive it. */
SimulatedDisk *simulated_disk_new (const char *root);
void simulated_disk_free (SimulatedDisk *self);

/* What a new process would find if this one were killed now. */
SimulatedDisk *simulated_disk_after_kill (SimulatedDisk *self);

/* Likewise after a power cut: any of the unsynced names, and any start of the unsynced bytes, which
 * zeroes may follow. */
SimulatedDisk *simulated_disk_after_power_cut (SimulatedDisk *self, GRand *random);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SimulatedDisk, simulated_disk_free)
