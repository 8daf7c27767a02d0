/* What is typed or pasted into the console: one command to a line, in redis-cli's quoting. A quoted
 * argument may span lines. Blank lines and lines that start with # are skipped. */

#pragma once

#include "kg-request.h"
#include "kg-session.h"

G_BEGIN_DECLS

typedef enum
{
  KG_RISK_NONE,
  KG_RISK_SLOW,     /* blocks a server that has many keys */
  KG_RISK_WRITE,    /* anything that read-only mode refuses */
  KG_RISK_SWEEPING, /* wipes databases or stops the server */
} KgRisk;

/* An array of KgRequest, which may be empty. One bad line fails it all, and the error names it. */
GPtrArray *kg_script_parse (const char *text, GError **error);

/* Marks what may be a password: one of the session's own, and all that follows a word that is no
 * known command, since that may be a mistyped AUTH or a line meant for a shell. Returns whether any
 * request has a secret. */
gboolean kg_script_mark_secrets (GPtrArray *requests, KgSession *session);

/* Whether @text ends inside quotes. */
gboolean kg_script_is_unfinished (const char *text);

/* Where the last argument of @line starts; at its end, if a space stands there. */
const char *kg_script_find_last_word (const char *line);

/* EVAL of @lua. @keys and @arguments are lines of words, which may be blank. */
KgRequest *
kg_script_new_eval (const char *lua, const char *keys, const char *arguments, GError **error);

KgRisk kg_script_get_risk (const KgRequest *request);

/* Whether the server answers @request with an endless stream. */
gboolean kg_script_starts_stream (const KgRequest *request);

G_END_DECLS
