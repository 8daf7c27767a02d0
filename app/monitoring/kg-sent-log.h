/* The latest commands that a session has sent, without their secrets. */

#pragma once

#include "kg-session.h"

G_BEGIN_DECLS

#define KG_SENT_LOG_LENGTH 2000

typedef struct
{
  gint64 time; /* microseconds since 1970 */
  char *address;
  int database;
  char *line;
} KgSentCommand;

typedef struct KgSentLog KgSentLog;

/* The log belongs to the session, and starts with the first call. */
KgSentLog *kg_sent_log_get (KgSession *session);

/* How many commands were ever logged; they are numbered from 0. */
guint64 kg_sent_log_get_count (KgSentLog *self);

/* NULL once later commands have displaced it. */
const KgSentCommand *kg_sent_log_get_command (KgSentLog *self, guint64 number);

G_END_DECLS
