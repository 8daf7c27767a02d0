/* A record as one line of JSON; docs/bulk.md describes it. */

#pragma once

#include "kg-record.h"

#define KG_RECORD_JSON_HEADER "{\"keyglass\":1}"

/* Without the end of the line. */
void kg_record_append_json (const KgRecord *self, GString *text);

/* Returns NULL with no error for the header, and G_IO_ERROR_NOT_SUPPORTED for a later version's. */
KgRecord *kg_record_parse_json (const char *line, GError **error);

/* Whether the bytes can stand in a file as they are: UTF-8 with no NUL. */
gboolean kg_word_is_text (const KgWord *word);

/* Replaces @text by the bytes that it spells. Returns FALSE unless it is strict Base64. */
gboolean kg_string_decode_base64 (GString *text);
