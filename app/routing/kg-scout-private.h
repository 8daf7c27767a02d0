#pragma once

#include "kg-error-private.h"
#include "kg-scout.h"

struct KgScout
{
  KgDialer *dialer;
  KgProfile *profile;
  GCancellable *cancellable; /* Of the running survey. */
  gboolean is_opening;
  KgTopology topology;

  GPtrArray *contacts; /* Addresses to ask, the last that answered first: nodes, or Sentinels. */
  char *master;        /* As the Sentinels last named it. */

  GMutex lock;
  GHashTable *links; /* Address -> KgLink that is not in use. */
};

/* One round trip with the server at @address, over the link kept for it. Error replies come back
 * as they are. Threads may ask different servers at once. */
KgReply *kg_scout_ask (KgScout *self,
                       const char *address,
                       gboolean is_sentinel,
                       KgRequest *request,
                       GError **error);

/* Asks one contact after another until @accept likes a reply, and makes that one the first. */
typedef gboolean (*KgAcceptFunc) (KgScout *self, const KgReply *reply, GError **error);
KgReply *
kg_scout_ask_contacts (KgScout *self, KgRequest *request, KgAcceptFunc accept, GError **error);

void kg_scout_add_contact (KgScout *self, const char *address);

/* Reports that the @addresses, an array of strings that others announced, cannot be reached. */
void kg_scout_fail_unreachable (GError **error, GPtrArray *addresses, const GError *cause);

/* An announced address may lead to another server from here, as 127.0.0.1:6379 often does. */
void kg_scout_fail_stranger (GError **error, const char *address);

void kg_scout_survey_cluster (KgScout *self, KgSurvey *survey);
void kg_scout_survey_sentinels (KgScout *self, KgSurvey *survey);
