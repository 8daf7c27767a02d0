/* Cards that put one server's INFO into words: server, data, persistence and replication. */

#pragma once

#include "kg-info.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_FACTS (kg_facts_get_type ())
G_DECLARE_FINAL_TYPE (KgFacts, kg_facts, KG, FACTS, AdwBin)

void kg_facts_show (KgFacts *self, const KgInfo *info);

/* "Valkey 9.1.0" */
char *kg_facts_dup_product (const KgInfo *info);

G_END_DECLS
