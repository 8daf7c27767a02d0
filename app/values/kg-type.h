/* The types that have an editor, and the commands that read and rebuild their keys. */

#pragma once

#include "kg-reply.h"
#include "kg-request.h"
#include "kg-session.h"

typedef enum
{
  KG_KIND_NONE,
  KG_KIND_STRING,
  KG_KIND_HASH,
  KG_KIND_LIST,
  KG_KIND_SET,
  KG_KIND_ZSET,
  KG_KIND_STREAM,
  KG_KIND_JSON,
  KG_KIND_OTHER,
} KgKind;

#define KG_JSON_TYPE "ReJSON-RL"

/* For servers that do not tell a key's memory. */
#define KG_GUESSED_ELEMENT_SIZE 100

/* @type is what TYPE says. */
KgKind kg_kind_from_type (const char *type);
const char *kg_kind_get_type (KgKind kind);

/* STRLEN, HLEN and their like; NULL if the kind has none. */
KgRequest *kg_kind_new_length_request (KgKind kind, GBytes *key);

/* Reads all of a key at once; NULL if the kind has no such command. */
KgRequest *kg_kind_new_contents_request (KgKind kind, GBytes *key);

/* The reply to that request as one flat array of GBytes, in the same order for equal keys. Not for
 * streams. */
GPtrArray *kg_kind_flatten (KgKind kind, const KgReply *contents);

/* Adds the commands that make a key from such an array. */
void kg_kind_add_rebuild (KgKind kind, GBytes *key, GPtrArray *elements, GPtrArray *requests);

/* Whether the server may hold TTLs of hash fields, even if this user may not read them. Where it
 * lists no commands, only the refusal tells: an unknown command means that there are none. */
gboolean kg_may_have_field_ttls (KgSession *session);
gboolean kg_error_is_unknown_command (const GError *error);
