/* A server's answer in RESP2: immutable, so any thread may read it.
 *
 * A reply and all its elements share a few blocks of memory and one reference count, so an element
 * costs no allocation. A reference to any element keeps it valid.
 *
 * Servers are not trusted to answer in the expected shape, so the getters never fail: on another
 * kind, or past the end of an array, they give 0, "" or a nil reply. */

#pragma once

#include "kg-error.h"

typedef struct KgReply KgReply;

typedef enum
{
  KG_REPLY_NIL,
  KG_REPLY_STRING,
  KG_REPLY_STATUS,
  KG_REPLY_ERROR,
  KG_REPLY_INTEGER,
  KG_REPLY_ARRAY,
} KgReplyKind;

#define KG_TYPE_REPLY (kg_reply_get_type ())
GType kg_reply_get_type (void);

KgReply *kg_reply_ref (const KgReply *self);
void kg_reply_unref (KgReply *self);

KgReplyKind kg_reply_get_kind (const KgReply *self);

/* An integer, or a string that spells one. The first stays within 2⁵³ of 0, so that a count or a
 * time can be added to others, or multiplied by 1,000; the second is for what is stored or shown.
 */
gint64 kg_reply_get_integer (const KgReply *self);
gint64 kg_reply_get_exact_integer (const KgReply *self);

/* The bytes of a string, status or error, followed by a NUL. @size may be NULL. */
const char *kg_reply_get_data (const KgReply *self, gsize *size);

/* The same bytes, without a copy when they are large; NULL for any other kind. */
GBytes *kg_reply_dup_bytes (const KgReply *self);

/* Whether the reply is a string or status that is exactly @text. */
gboolean kg_reply_is_text (const KgReply *self, const char *text);

gsize kg_reply_get_length (const KgReply *self);
const KgReply *kg_reply_get_element (const KgReply *self, gsize index);

/* The value after @name in an array of alternating names and values. */
const KgReply *kg_reply_lookup (const KgReply *self, const char *name);

/* The value of the line "@name:value" in INFO's text, or NULL. */
char *kg_reply_dup_info_field (const KgReply *self, const char *name);

/* Returns FALSE if the reply is an error, with the server's own words as the message of
 * KG_ERROR_SERVER, KG_ERROR_WRONG_TYPE or KG_ERROR_UNAVAILABLE. */
gboolean kg_reply_check (const KgReply *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgReply, kg_reply_unref)
