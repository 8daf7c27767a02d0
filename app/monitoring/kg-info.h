/* The text of INFO, and the rates that follow from two readings of it. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  const char *section;
  const char *name;
  const char *value;
} KgInfoField;

typedef struct KgInfo KgInfo;

KgInfo *kg_info_new (const char *text);
void kg_info_free (KgInfo *self);

const KgInfoField *kg_info_get_fields (const KgInfo *self, guint *n_fields);

/* NULL, or NAN, if the server does not say. */
const char *kg_info_get_text (const KgInfo *self, const char *name);
double kg_info_get_number (const KgInfo *self, const char *name);

/* One value from a list such as "keys=3,expires=1" or a line of CLIENT LIST; "" if it is absent. */
char *kg_info_dup_attribute (const char *list, char separator, const char *name);

typedef enum
{
  KG_METRIC_OPERATIONS, /* a second */
  KG_METRIC_MEMORY,     /* bytes */
  KG_METRIC_HIT_RATE,   /* percent of the lookups between the readings */
  KG_METRIC_CLIENTS,
  KG_METRIC_NETWORK,   /* bytes a second, in and out */
  KG_METRIC_EVICTIONS, /* a second */
  KG_N_METRICS,
} KgMetric;

/* Each array holds one KgInfo for each server; @before may be NULL. The result is NAN where it is
 * not known: a field is missing, a server has restarted, or there was no lookup. */
double kg_info_measure (KgMetric metric, GPtrArray *before, GPtrArray *now, double seconds);

/* Whether the server reports what @metric is made from. */
gboolean kg_info_has_metric (const KgInfo *self, KgMetric metric);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgInfo, kg_info_free)

G_END_DECLS
