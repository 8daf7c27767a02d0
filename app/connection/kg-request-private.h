/* What the connection and routing layers know about commands. */

#pragma once

#include "kg-request.h"

#define KG_REDACTED "(redacted)"

typedef enum
{
  KG_COMMAND_READS = 1 << 0,      /* Changes nothing on the server. */
  KG_COMMAND_KEYLESS = 1 << 1,    /* Its first argument is not a key. */
  KG_COMMAND_FAMILY = 1 << 2,     /* Its first argument is a subcommand. */
  KG_COMMAND_BLOCKS = 1 << 3,     /* May wait for any length of time. */
  KG_COMMAND_STATEFUL = 1 << 4,   /* Changes the connection that carries it. */
  KG_COMMAND_STREAMS = 1 << 5,    /* Is answered by any number of replies. */
  KG_COMMAND_UNREADABLE = 1 << 6, /* Makes the server stop speaking RESP2, a reply a request. */
  KG_COMMAND_SUMS = 1 << 7,       /* Takes only keys, and its reply is a sum over them. */
  KG_COMMAND_GATHERS = 1 << 8,    /* Takes only keys, and its reply is an array with one each. */
  KG_COMMAND_SLOW = 1 << 9,       /* Is answered when long work is done, so no time-out applies. */
} KgCommandFlags;

KgCommandFlags kg_request_classify (const KgRequest *self);

/* The index of the argument that decides the Cluster slot, or 0 if there is none. */
guint kg_request_find_key (const KgRequest *self);

/* The command in upper case, with its subcommand if it has one. */
char *kg_request_dup_name (const KgRequest *self);

/* Argument @index if it is held by reference, or else NULL. */
GBytes *kg_request_peek_bytes (const KgRequest *self, guint index);

/* The index given to kg_request_mark_secrets(), or else the length. */
guint kg_request_get_marked_secrets (const KgRequest *self);

/* A pipeline of just @request, which it takes. */
GPtrArray *kg_pipeline_new_single (KgRequest *request);
