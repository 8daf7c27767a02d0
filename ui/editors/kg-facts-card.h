/* Says above an editor what the key is for, such as a Redisson lock, with its main facts. */

#pragma once

#include "kg-role.h"

#include <adwaita.h>

#define KG_TYPE_FACTS_CARD (kg_facts_card_get_type ())
G_DECLARE_FINAL_TYPE (KgFactsCard, kg_facts_card, KG, FACTS_CARD, AdwBin)

/* Takes @facts, an array of KgFact. A NULL @title hides the card. */
void kg_facts_card_set (KgFactsCard *self, const char *title, GArray *facts);
void kg_facts_card_set_role (KgFactsCard *self, const KgRole *role, KgKey *key, GListModel *rows);
