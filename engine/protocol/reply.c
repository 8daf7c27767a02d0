#include "protocol/reply.h"

#include "replication/replication.h"
#include "server/client.h"
#include "server/server.h"

/* Scripts can invent error codes without end. */
#define MOST_ERROR_CODES 128
#define LONGEST_ERROR_CODE 32

void
kge_reply_null (KgeCall *call)
{
  kge_reply_raw (call, call->protocol == 3 ? KGE_LITERAL ("_\r\n") : KGE_LITERAL ("$-1\r\n"));
}

void
kge_reply_null_array (KgeCall *call)
{
  kge_reply_raw (call, call->protocol == 3 ? KGE_LITERAL ("_\r\n") : KGE_LITERAL ("*-1\r\n"));
}

static void
reply_line (KgeCall *call, char kind, KgeSlice text)
{
  kge_reply_raw (call, KGE_SLICE (&kind, 1));
  kge_reply_raw (call, text);
  kge_reply_raw (call, KGE_LITERAL ("\r\n"));
}

void
kge_reply_status (KgeCall *call, const char *status)
{
  reply_line (call, '+', kge_slice_of (status));
}

void
kge_reply_text (KgeCall *call, const char *text)
{
  if (text != NULL)
    kge_reply_bulk (call, kge_slice_of (text));
  else
    kge_reply_null (call);
}

void
kge_reply_bulk_integer (KgeCall *call, gint64 value)
{
  kge_reply_bulk (call, KGE_INTEGER_TEXT (value));
}

void
kge_reply_double (KgeCall *call, double value)
{
  if (call->protocol == 3)
    reply_line (call, ',', KGE_DOUBLE_TEXT (value));
  else
    kge_reply_bulk (call, KGE_DOUBLE_TEXT (value));
}

void
kge_reply_verbatim (KgeCall *call, KgeSlice text)
{
  if (call->protocol != 3)
    {
      kge_reply_bulk (call, text);
      return;
    }
  kge_resp_header (call->output, '=', text.length + 4);
  kge_reply_raw (call, KGE_LITERAL ("txt:"));
  kge_reply_raw (call, text);
  kge_reply_raw (call, KGE_LITERAL ("\r\n"));
}

void
kge_reply_integer_field (KgeCall *call, const char *name, gint64 value)
{
  kge_reply_text (call, name);
  kge_reply_integer (call, value);
}

void
kge_reply_text_field (KgeCall *call, const char *name, const char *text)
{
  kge_reply_text (call, name);
  kge_reply_text (call, text);
}

static void
insert_header (KgeCall *call, gsize mark, char kind, gsize length)
{
  char header[KGE_HEADER_SIZE];

  kge_buffer_insert (call->output, mark,
                     KGE_SLICE (header, kge_resp_put_header (header, kind, length) - header));
}

void
kge_reply_array_at (KgeCall *call, gsize mark, gsize length)
{
  insert_header (call, mark, '*', length);
}

void
kge_reply_set_at (KgeCall *call, gsize mark, gsize length)
{
  insert_header (call, mark, call->protocol == 3 ? '~' : '*', length);
}

void
kge_reply_map_at (KgeCall *call, gsize mark, gsize pairs)
{
  insert_header (call, mark, call->protocol == 3 ? '%' : '*',
                 call->protocol == 3 ? pairs : pairs * 2);
}

static void
count_error (KgeServer *server, const char *text)
{
  gsize length = strcspn (text, " ");
  g_autofree char *code = length <= LONGEST_ERROR_CODE && text[length] == ' '
                              ? g_strndup (text, length)
                              : g_strdup ("ERR");
  gsize count = GPOINTER_TO_SIZE (g_hash_table_lookup (server->error_counts, code));

  server->stats.error_replies++;
  if (count > 0 || g_hash_table_size (server->error_counts) < MOST_ERROR_CODES)
    g_hash_table_insert (server->error_counts, g_steal_pointer (&code),
                         GSIZE_TO_POINTER (count + 1));
}

gboolean
kge_reply_error (KgeCall *call, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  reply_line (call, '-', kge_slice_of (g_strdelimit (text, "\r\n", ' ')));
  count_error (call->server, text);
  if (call->client->flags & KGE_CLIENT_PRIMARY)
    kge_replication_report_error (call->server, kge_slice_of (text));
  call->failed = TRUE;
  return FALSE;
}

gboolean
kge_reply_syntax_error (KgeCall *call)
{
  return kge_reply_error (call, "ERR syntax error");
}

gboolean
kge_reply_arity_error (KgeCall *call)
{
  return kge_reply_error (
      call, "ERR wrong number of arguments for '%s' command",
      kge_registry_find_original (call->server->registry, call->argc, call->argv)->full_name);
}

gboolean
kge_reply_subcommand_error (KgeCall *call)
{
  g_autofree char *container = g_ascii_strup (call->argv[0].data, call->argv[0].length);

  return kge_reply_error (
      call, "ERR unknown subcommand or wrong number of arguments for '%.*s'. Try %s HELP.",
      KGE_PRINT (call->argv[1]), container);
}

gboolean
kge_reply_wrong_type (KgeCall *call)
{
  return kge_reply_error (call,
                          "WRONGTYPE Operation against a key holding the wrong kind of value");
}

gboolean
kge_reply_no_memory (KgeCall *call)
{
  return kge_reply_error (call, KGE_NO_MEMORY_ERROR);
}

gboolean
kge_call_claim_room (KgeCall *call, gsize size)
{
  /* What is replayed has already happened. */
  return call->client->flags & KGE_CLIENT_REPLAY || kge_heap_has_room (call->heap, size)
         || kge_reply_no_memory (call);
}
