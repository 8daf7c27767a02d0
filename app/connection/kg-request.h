/* One command with its arguments, all bytes. Every function that sends a request takes it over;
 * pass kg_request_ref() to keep it. A request must not change once it has been sent. */

#pragma once

#include <glib.h>

typedef struct KgRequest KgRequest;

/* @command is one or more words with spaces between, such as "MEMORY USAGE". The rest are GBytes,
 * which stay the caller's, and end with NULL. */
KgRequest *kg_request_new (const char *command, ...) G_GNUC_NULL_TERMINATED;

/* Each C string is one argument, whatever it holds. */
KgRequest *kg_request_new_words (const char *first_word, ...) G_GNUC_NULL_TERMINATED;

/* Splits a line with redis-cli's quoting. A blank line or an open quote is KG_ERROR_INVALID. */
KgRequest *kg_request_parse (const char *line, GError **error);

KgRequest *kg_request_ref (KgRequest *self);
void kg_request_unref (KgRequest *self);

/* Large GBytes are referenced, not copied. */
void kg_request_add_bytes (KgRequest *self, GBytes *bytes);
void kg_request_add_data (KgRequest *self, const void *data, gsize size);
void kg_request_add_text (KgRequest *self, const char *text);
void kg_request_add_integer (KgRequest *self, gint64 number);

/* Argument 0 is the command's name. The data is not NUL-terminated. */
guint kg_request_get_length (const KgRequest *self);
const char *kg_request_get_argument (const KgRequest *self, guint index, gsize *size);

/* Whether argument @index exists and is @word, in any letter case. */
gboolean kg_request_has_word (const KgRequest *self, guint index, const char *word);

/* Whether read-only mode lets the request through. */
gboolean kg_request_is_read_only (const KgRequest *self);

/* Whether an argument is a password, as in AUTH, ACL SETUSER or CONFIG SET requirepass. */
gboolean kg_request_has_secret (const KgRequest *self);

/* One line in redis-cli's quoting, for logs: secrets are replaced and long requests are cut. */
char *kg_request_describe (const KgRequest *self);

/* The whole request, secrets included, as a line that kg_request_parse() and redis-cli read back.
 */
char *kg_request_to_line (const KgRequest *self);

/* An empty pipeline: an array that owns the requests added to it with g_ptr_array_add(). */
GPtrArray *kg_pipeline_new (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgRequest, kg_request_unref)
