/* Finds out where the keys are and whether their servers answer, over links of its own. Opening a
 * session, its heartbeat, and recovery from a loss or a failover are all this one survey.
 * A survey blocks, and only one runs at a time. */

#pragma once

#include "kg-capabilities.h"
#include "kg-dialer.h"
#include "kg-map.h"
#include "kg-session.h"

typedef struct KgScout KgScout;

/* A Cluster that has lost some primaries gives both a map and an error. */
typedef struct
{
  KgTopology topology;
  KgMap *map;
  GError *error;
  GPtrArray *silent;            /* The addresses of the primaries that did not answer. */
  char *sentinel;               /* The one that answered, or NULL. */
  KgCapabilities *capabilities; /* From the first survey, if a session may open on it. */
} KgSurvey;

KgScout *kg_scout_new (KgDialer *dialer);
KgScout *kg_scout_ref (KgScout *self);
void kg_scout_unref (KgScout *self);

KgSurvey *kg_scout_survey (KgScout *self, GCancellable *cancellable);
void kg_survey_free (KgSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgScout, kg_scout_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgSurvey, kg_survey_free)
