/* Replies as redis-cli prints them, except that readable UTF-8 is not escaped. */

#pragma once

#include "kg-reply.h"
#include "kg-request.h"

G_BEGIN_DECLS

/* The text has no final newline. What exceeds these limits is left out, and the text says so. */
#define KG_REPLY_TEXT_MAX_STRING 8192
#define KG_REPLY_TEXT_MAX_LINES 2000
#define KG_REPLY_TEXT_MAX_SIZE (256 * 1024)

/* @request, which may be NULL, tells which replies are reports to print unquoted, like INFO's. */
char *kg_reply_to_text (const KgReply *reply, const KgRequest *request);

/* One argument as it must be typed: as it is if that is possible, otherwise quoted. */
char *kg_argument_to_text (const char *data, gsize size);

/* A command as it must be typed, with its secrets hidden. */
char *kg_command_to_text (const KgRequest *request);

G_END_DECLS
