/* The two ends of a range as a user types them. Either may be blank, and both are included. */

#pragma once

#include "kg-pager.h"
#include "kg-units.h"

/* Each sets the range of @query, whose order is already chosen, or fails with a message. */

/* A list's indexes, which do not depend on the order; negative ones count from the end. */
gboolean kg_range_read_indexes (KgQuery *query,
                                const char *from,
                                const char *to,
                                gint64 length,
                                GError **error);
/* Ranks in the query's order, from 0. */
gboolean kg_range_read_ranks (KgQuery *query, const char *from, const char *to, GError **error);
/* Numbers, or times in the unit of the score @like, which may be NULL. "(" before one leaves it
 * out. */
gboolean kg_range_read_scores (KgQuery *query,
                               const char *from,
                               const char *to,
                               GBytes *like,
                               GError **error);
/* Entry IDs or times. */
gboolean kg_range_read_ids (KgQuery *query, const char *from, const char *to, GError **error);

/* A whole number, with or without separators of thousands; also in hex after "0x". */
gboolean kg_integer_parse (const char *text, gint64 *number, GError **error);
/* One entry ID, or the first millisecond of a time; with @is_end, its last. */
char *kg_entry_id_parse (const char *text, gboolean is_end, GError **error);
