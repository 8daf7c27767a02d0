/* JSON and YAML files as one kind of tree, with getters that accept any node, or NULL. */

#pragma once

#include "kg-profile.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

#define KG_DOCUMENT_MAX_DEPTH 64

/* Errors give a line and never quote the text, which may hold passwords. */
JsonNode *kg_document_parse_json (const char *text, GError **error);

/* An array with one tree for each of the stream's documents. Every scalar is a string. */
JsonNode *kg_document_parse_yaml (const char *text, GError **error);

/* Follows member names with dots between them. Returns NULL for a missing or null member. */
JsonNode *kg_document_find (JsonNode *node, const char *path);

/* A string, number or flag as text, or NULL. */
char *kg_document_dup_text (JsonNode *node);

/* The elements of an array; none for any other node. Free the list with g_list_free(). */
GList *kg_document_list (JsonNode *node);

G_END_DECLS
