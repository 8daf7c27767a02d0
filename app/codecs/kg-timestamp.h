#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The local time that a count of seconds, milliseconds, microseconds or nanoseconds since 1970
 * stands for, the unit following from its number of digits; NULL if @text is no such count. With
 * @only_likely, it must also be a time that an application would store today. */
GDateTime *kg_timestamp_parse (const void *text, gsize length, gboolean only_likely);

/* "2023-11-15 06:13:20.123 +08:00" */
char *kg_timestamp_format (GDateTime *time);

G_END_DECLS
