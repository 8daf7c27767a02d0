/* The tool bar of a collection: filter, range, order and how scores are read.
 *
 * Signals:
 *   "query-changed" ()
 *   "scores-changed" ()   the user chose another style
 */

#pragma once

#include "kg-range.h"

#include <adwaita.h>

#define KG_TYPE_QUERY_BAR (kg_query_bar_get_type ())
G_DECLARE_FINAL_TYPE (KgQueryBar, kg_query_bar, KG, QUERY_BAR, AdwBin)

/* Call once, with a loaded key. */
void kg_query_bar_set_key (KgQueryBar *self, KgKey *key);
const KgQuery *kg_query_bar_get_query (KgQueryBar *self);
/* Whether a filter or a range leaves elements out. */
gboolean kg_query_bar_is_narrowed (KgQueryBar *self);
/* Shows all of a stream, with the newest entry first. */
void kg_query_bar_show_newest (KgQueryBar *self);

/* Sets the style of scores unless the user has chosen one. A time typed as the end of a range gets
 * the unit of @sample. */
void kg_query_bar_suggest_scores (KgQueryBar *self, KgScoreStyle style, GBytes *sample);
KgScoreStyle kg_query_bar_get_scores (KgQueryBar *self);
