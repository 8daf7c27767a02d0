/* An engine that any input may drive. It listens nowhere, finds no host, has a disk in memory and
 * virtual time, and does the same for the same input. */

#pragma once

#include "simulated-disk.h"
#include "test-engine.h"

typedef struct
{
  KgeServer *server;
  SimulatedDisk *disk;
  gint64 microseconds;
  guint64 client_ids[2];
} Cage;

/* An empty disk, and a file on it. */
SimulatedDisk *cage_disk_new (void);
void cage_disk_put (SimulatedDisk *disk, const char *name, KgeSlice bytes);

/* Takes @disk. @settings are as on the server's command line. Returns NULL if the engine refuses
 * what is on the disk. */
Cage *cage_try_new (SimulatedDisk *disk, const char *settings);
Cage *cage_new (const char *settings);
void cage_free (Cage *cage);

/* One of two clients, which connects anew if it was closed or has been left waiting. */
KgeClient *cage_client (Cage *cage, guint index);

/* Runs a command as the first client, and returns the reply. */
GString *cage_ask (Cage *cage, int count, const KgeSlice *words);

/* Moves the clock, and lets the work that falls due finish. */
void cage_advance_ms (Cage *cage, gint64 milliseconds);

/* A line for each key, expired or not, that changes with its value and its deadlines. */
char *cage_digest (Cage *cage);

/* Asserts that a snapshot of the data loads as the same data. */
void cage_check_snapshot (Cage *cage);

/* Asserts that an engine which starts after this one is killed has the same data. */
void cage_check_restart (Cage *cage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Cage, cage_free)
