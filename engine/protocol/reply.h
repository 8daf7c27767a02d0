/* Replies, in the caller's protocol. RESP3's types fall back to their RESP2 forms. */

#pragma once

#include "commands/command.h"
#include "protocol/resp.h"

static inline void
kge_reply_raw (KgeCall *call, KgeSlice bytes)
{
  kge_buffer_append (call->output, bytes);
}

static inline void
kge_reply_ok (KgeCall *call)
{
  kge_reply_raw (call, KGE_LITERAL ("+OK\r\n"));
}

static inline void
kge_reply_integer (KgeCall *call, gint64 value)
{
  kge_resp_header (call->output, ':', value);
}

static inline void
kge_reply_bulk (KgeCall *call, KgeSlice bytes)
{
  kge_resp_bulk (call->output, bytes);
}

static inline void
kge_reply_array (KgeCall *call, gsize length)
{
  kge_resp_header (call->output, '*', length);
}

static inline void
kge_reply_set (KgeCall *call, gsize length)
{
  kge_resp_header (call->output, call->protocol == 3 ? '~' : '*', length);
}

static inline void
kge_reply_map (KgeCall *call, gsize pairs)
{
  kge_resp_header (call->output, call->protocol == 3 ? '%' : '*',
                   call->protocol == 3 ? pairs : pairs * 2);
}

/* Whether the reply outgrew its limit, so that the client will be closed. A loop whose length comes
 * from an argument stops on it. */
static inline gboolean
kge_reply_overflowed (const KgeCall *call)
{
  return call->output->failed;
}

void kge_reply_null (KgeCall *call);
void kge_reply_null_array (KgeCall *call);
void kge_reply_status (KgeCall *call, const char *status);
void kge_reply_text (KgeCall *call, const char *text); /* A bulk string, or null for NULL. */
void kge_reply_bulk_integer (KgeCall *call, gint64 value);
void kge_reply_double (KgeCall *call, double value);
void kge_reply_verbatim (KgeCall *call, KgeSlice text);

/* One pair of a map. */
void kge_reply_integer_field (KgeCall *call, const char *name, gint64 value);
void kge_reply_text_field (KgeCall *call, const char *name, const char *text);

/* For a length that is known only afterwards: take a mark, reply the elements, close the mark. */
static inline gsize
kge_reply_mark (const KgeCall *call)
{
  return call->output->length;
}

void kge_reply_array_at (KgeCall *call, gsize mark, gsize length);
void kge_reply_set_at (KgeCall *call, gsize mark, gsize length);
void kge_reply_map_at (KgeCall *call, gsize mark, gsize pairs);

/* The text starts with its code, such as "ERR". Line breaks in it become spaces. All of these
 * return FALSE, so that a parser can return them. */
gboolean kge_reply_error (KgeCall *call, const char *format, ...) G_GNUC_PRINTF (2, 3);
gboolean kge_reply_syntax_error (KgeCall *call);
gboolean kge_reply_arity_error (KgeCall *call);
gboolean kge_reply_subcommand_error (KgeCall *call); /* Unknown, or the wrong arguments. */
gboolean kge_reply_wrong_type (KgeCall *call);
gboolean kge_reply_no_memory (KgeCall *call);

#define KGE_NO_MEMORY_ERROR "OOM the system has no memory for this command"

/* For a handler that will take about @size bytes. Returns FALSE, having replied, if it cannot. */
gboolean kge_call_claim_room (KgeCall *call, gsize size);
