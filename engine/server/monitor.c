#include "server/monitor.h"

#include "base/words.h"
#include "server/admission.h"
#include "server/directives.h"
#include "server/server.h"

/* A quoted byte takes up to four, in a string that grows by doubling. */
#define ROOM_PER_BYTE 8

void
kge_monitors_add (KgeClient *client)
{
  client->flags |= KGE_CLIENT_MONITOR;
  g_ptr_array_add (client->server->monitors, client);
}

void
kge_monitors_remove (KgeClient *client)
{
  if (client->flags & KGE_CLIENT_MONITOR)
    g_ptr_array_remove (client->server->monitors, client);
  client->flags &= ~KGE_CLIENT_MONITOR;
}

static gboolean
follows (const KgeCall *call, int index, int distance, const char *word)
{
  return index > distance && kge_slice_is (call->argv[index - distance], word);
}

static gboolean
is_secret (const KgeCall *call, int index)
{
  const char *name = call->command->name;

  if (index == 0 || !(call->command->flags & KGE_CMD_SECRET))
    return FALSE;
  if (g_str_equal (name, "hello"))
    return follows (call, index, 1, "auth") || follows (call, index, 2, "auth");
  if (g_str_equal (name, "migrate"))
    return follows (call, index, 1, "auth") || follows (call, index, 1, "auth2")
           || follows (call, index, 2, "auth2");
  if (g_str_equal (name, "set"))
    {
      const KgeDirective *directive = kge_directive_find (call->argv[index - 1]);

      return index > 1 && index % 2 == 1 && directive != NULL
             && directive->flags & KGE_DIRECTIVE_SECRET;
    }
  return index > 1 || g_str_equal (name, "auth");
}

KgeSlice
kge_call_public_argument (const KgeCall *call, int index)
{
  return is_secret (call, index) ? KGE_LITERAL ("(redacted)") : call->argv[index];
}

static GString *
describe_call (KgeCall *call)
{
  KgeServer *server = call->server;
  const KgeClient *client = call->client;
  GString *line = g_string_new (NULL);
  gint64 now = server->now;
  gint64 microseconds = kge_server_read_clock (server);

  server->now = now;
  g_string_printf (line, "+%" G_GINT64_FORMAT ".%06d [%d ", microseconds / G_USEC_PER_SEC,
                   (int) (microseconds % G_USEC_PER_SEC), client->db->number);
  if (client->flags & KGE_CLIENT_SCRIPT)
    g_string_append (line, "lua]");
  else if (client->flags & KGE_CLIENT_UNIX)
    g_string_append_printf (line, "unix:%s]", server->config->unixsocket);
  else
    g_string_append_printf (line, "%s]", client->address != NULL ? client->address : "");
  for (int i = 0; i < call->argc; i++)
    kge_append_quoted (g_string_append_c (line, ' '), kge_call_public_argument (call, i));
  return g_string_append (line, "\r\n");
}

static gboolean
has_room_for_line (const KgeCall *call)
{
  gsize size = 0;

  for (int i = 0; i < call->argc; i++)
    size += (call->argv[i].length + 1) * ROOM_PER_BYTE;
  return size < KGE_SHORT_COMMAND || kge_heap_has_room (call->heap, size);
}

void
kge_monitors_show (KgeCall *call)
{
  GPtrArray *monitors = call->server->monitors;
  g_autoptr (GString) line = NULL;

  if (call->command->flags & KGE_CMD_ADMIN || call->server->loading)
    return;
  line = has_room_for_line (call) ? describe_call (call) : NULL;
  for (guint i = 0; i < monitors->len; i++)
    if (line != NULL)
      kge_buffer_append (kge_client_push_buffer (monitors->pdata[i]),
                         KGE_SLICE (line->str, line->len));
    else
      kge_client_close (monitors->pdata[i]);
}
