/* How an application stores one name, number or text: as a Java Long, a Kryo string, gzip and so
 * on. It is learnt from a stored sample, so that what a user types can be stored in the same way.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct KgEncoding KgEncoding;

/* A sample that is plain, or too large to decode at once, gives the encoding that changes nothing.
 * An object that cannot be typed gives the string of its format, which that format's readers can at
 * least parse. */
KgEncoding *kg_encoding_new (GBytes *sample);
void kg_encoding_free (KgEncoding *self);

/* "Java Long" or "LZ4 › Kryo String"; NULL if it changes nothing. */
const char *kg_encoding_get_name (KgEncoding *self);

/* What the sample holds, or NULL if that cannot be typed. */
GBytes *kg_encoding_get_content (KgEncoding *self);

/* For a sample that cannot be typed, the name of its class or format; else NULL. */
const char *kg_encoding_get_sample_type (KgEncoding *self);

/* FALSE for a number or the like. */
gboolean kg_encoding_takes_any_text (KgEncoding *self);

/* Bytes that are stored in this way already come back as they are. */
GBytes *kg_encoding_apply (KgEncoding *self, GBytes *content, GError **error);

/* The different encodings among @samples (of GBytes), as an array of KgEncoding with the likeliest
 * for a new element first. The one that changes nothing is always among them. */
GPtrArray *kg_encodings_survey (GPtrArray *samples);

/* Adds the encoding of @sample as the last, unless @encodings has it. */
void kg_encodings_offer (GPtrArray *encodings, GBytes *sample);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgEncoding, kg_encoding_free)

G_END_DECLS
