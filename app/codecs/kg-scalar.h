/* Numbers and times, spelt one way for every format and in every locale. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The fewest digits that read back as @value, as a float if @single. Whole numbers end in ".0". */
void kg_scalar_append_real (GString *out, double value, gboolean single);

/* The float (@size 4) or double (8) that has these bits, and the inverse from text. */
double kg_scalar_real_from_bits (guint64 bits, guint size);
gboolean kg_scalar_parse_real (const char *text, guint size, guint64 *bits, GError **error);

gboolean
kg_scalar_parse_integer (const char *text, gint64 min, gint64 max, gint64 *value, GError **error);
gboolean kg_scalar_parse_boolean (const char *text, gboolean *value, GError **error);
gboolean kg_scalar_parse_uuid (const char *text, guint64 *high, guint64 *low, GError **error);

/* A big-endian integer of any length: two's complement if @is_signed, else a magnitude. */
void
kg_scalar_append_big_integer (GString *out, const guint8 *data, gsize length, gboolean is_signed);

/* Divides the integer that @number spells by 10 to the power of @scale. */
void kg_scalar_apply_scale (GString *number, gint32 scale);

void kg_scalar_append_big_endian (GString *out, guint64 value, guint size);
void kg_scalar_append_uuid (GString *out, guint64 high, guint64 low);

/* ISO 8601 */
void kg_scalar_append_date (GString *out, int year, int month, int day);
void kg_scalar_append_time (GString *out, int hour, int minute, int second, guint32 nanoseconds);
void kg_scalar_append_offset (GString *out, int seconds);
void kg_scalar_append_duration (GString *out, gint64 seconds, guint32 nanoseconds);
void kg_scalar_append_instant (GString *out, gint64 seconds, guint32 nanoseconds);
void kg_scalar_append_milliseconds (GString *out, gint64 milliseconds);

G_END_DECLS
