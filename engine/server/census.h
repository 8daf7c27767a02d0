/* Sums over the listed clients, for INFO. Only those that have done something since the last
 * census are counted again, so asking costs the same however many are connected. */

#pragma once

#include "commands/command.h"

typedef struct
{
  gsize connected; /* Without the replicas. */
  gsize blocked;
  gsize replicas_memory;
  gsize others_memory;
} KgeCensusTotals;

/* A client's part; all zeroes until it is first noted. */
typedef struct
{
  GList link; /* Its data is set while it is among the changed. */
  KgeCensusTotals counted;
} KgeCensusEntry;

/* All zeroes is empty. */
typedef struct
{
  GQueue changed;
  KgeCensusTotals totals;
  gsize largest_input; /* These two since all clients were last looked at. */
  gsize largest_output;
} KgeCensus;

/* Call when @client's flags or buffers change, before any other client's command runs. */
void kge_census_note (KgeClient *client);
void kge_census_forget (KgeClient *client);

const KgeCensus *kge_census_take (KgeServer *server);
