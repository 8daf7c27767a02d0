/* Greeting, authenticating and leaving. */

#include "commands/connection.h"

#include "commands/arguments.h"
#include "commands/families.h"
#include "server/acl.h"
#include "server/server.h"

#define LONGEST_LABEL 4096

gboolean
kge_call_set_label (KgeCall *call, char **label, KgeSlice value, const char *what)
{
  if (value.length > LONGEST_LABEL)
    return kge_reply_error (call, "ERR %s cannot be longer than %d bytes.", what, LONGEST_LABEL);
  for (gsize i = 0; i < value.length; i++)
    if (!g_ascii_isgraph (value.data[i]))
      return kge_reply_error (call, "ERR %s cannot contain spaces, newlines or special characters.",
                              what);
  g_free (*label);
  *label = value.length > 0 ? g_strndup (value.data, value.length) : NULL;
  return TRUE;
}

static void
cmd_ping (KgeCall *call)
{
  if (call->argc > 2)
    kge_reply_arity_error (call);
  else if (call->client->flags & KGE_CLIENT_SUBSCRIBED && call->protocol == 2)
    {
      kge_reply_array (call, 2);
      kge_reply_text (call, "pong");
      kge_reply_bulk (call, call->argc == 2 ? call->argv[1] : KGE_LITERAL (""));
    }
  else if (call->argc == 2)
    kge_reply_bulk (call, call->argv[1]);
  else
    kge_reply_raw (call, KGE_LITERAL ("+PONG\r\n"));
}

static void
cmd_echo (KgeCall *call)
{
  kge_reply_bulk (call, call->argv[1]);
}

static void
cmd_auth (KgeCall *call)
{
  if (call->argc > 3)
    kge_reply_syntax_error (call);
  else if (call->argc == 2 && call->server->acl->default_user->needs_no_password)
    kge_reply_error (call, "ERR AUTH <password> called without any password configured for the "
                           "default user. Are you sure your configuration is correct?");
  else if (kge_acl_authenticate (call, call->argc == 3 ? call->argv[1] : KGE_LITERAL ("default"),
                                 call->argv[call->argc - 1]))
    kge_reply_ok (call);
}

static gboolean
apply_hello_options (KgeCall *call)
{
  g_autofree char *name = NULL;
  gboolean is_named = FALSE;
  int auth_index = 0;

  for (int i = 2; i < call->argc; i++)
    if (kge_argument_is (call, i, "auth") && i + 2 < call->argc)
      auth_index = (i += 2) - 1;
    else if (!kge_argument_is (call, i, "setname") || i + 1 == call->argc)
      return kge_reply_error (call, "ERR Syntax error in HELLO option '%.*s'",
                              KGE_PRINT (call->argv[i]));
    else if (!(is_named = kge_call_set_label (call, &name, call->argv[++i], "Client names")))
      return FALSE;

  if (auth_index > 0
      && !kge_acl_authenticate (call, call->argv[auth_index], call->argv[auth_index + 1]))
    return FALSE;
  if (call->client->flags & KGE_CLIENT_NEEDS_AUTH)
    return kge_reply_error (call, "NOAUTH HELLO must be called with the client already "
                                  "authenticated, otherwise the HELLO <proto> AUTH <user> <pass> "
                                  "option can be used to authenticate the client and select the "
                                  "RESP protocol version at the same time");
  if (is_named)
    {
      g_free (call->client->name);
      call->client->name = g_steal_pointer (&name);
    }
  return TRUE;
}

static void
cmd_hello (KgeCall *call)
{
  gint64 protocol = call->protocol;

  if (call->argc > 1 && !kge_parse_integer (call->argv[1], &protocol))
    kge_reply_error (call, "ERR Protocol version is not an integer or out of range");
  else if (protocol != 2 && protocol != 3)
    kge_reply_error (call, "NOPROTO unsupported protocol version");
  if (call->failed || !apply_hello_options (call))
    return;

  call->protocol = call->client->protocol = protocol;
  kge_reply_map (call, 7);
  kge_reply_text_field (call, "server", "redis");
  kge_reply_text_field (call, "version", KGE_REDIS_VERSION);
  kge_reply_integer_field (call, "proto", protocol);
  kge_reply_integer_field (call, "id", call->client->id);
  kge_reply_text_field (call, "mode",
                        call->server->config->cluster_enabled ? "cluster" : "standalone");
  kge_reply_text_field (call, "role", call->server->is_replica ? "replica" : "master");
  kge_reply_text (call, "modules");
  kge_reply_array (call, 0);
}

static void
cmd_quit (KgeCall *call)
{
  kge_reply_ok (call);
  kge_client_close (call->client);
}

static void
cmd_reset (KgeCall *call)
{
  if (call->client->flags & (KGE_CLIENT_REPLICA | KGE_CLIENT_REPLAY))
    {
      kge_reply_error (call, "ERR can only reset normal client connections");
      return;
    }
  kge_client_reset (call->client);
  call->output = &call->client->output;
  kge_reply_status (call, "RESET");
}

#define ALWAYS                                                                                     \
  (KGE_CMD_NO_SCRIPT | KGE_CMD_ANY_TIME | KGE_CMD_FAST | KGE_CMD_NO_AUTH | KGE_CMD_ALLOW_BUSY)
#define AT_ONCE (KGE_CMD_NOT_QUEUED | KGE_CMD_SUBSCRIBED)

/* clang-format off */
const KgeCommand kge_connection_commands[] = {
  { "ping", cmd_ping, -1, KGE_CMD_FAST | KGE_CMD_SUBSCRIBED, KGE_ACL_CONNECTION,
    .syntax = "[message]", .summary = "Answers PONG, or the message." },
  { "echo", cmd_echo, 2, KGE_CMD_ANY_TIME | KGE_CMD_FAST, KGE_ACL_CONNECTION,
    .syntax = "message", .summary = "Answers with the message." },
  { "auth", cmd_auth, -2, ALWAYS | KGE_CMD_SECRET, KGE_ACL_CONNECTION,
    .syntax = "[username] password", .summary = "Logs the connection in." },
  { "hello", cmd_hello, -1, ALWAYS | KGE_CMD_SECRET, KGE_ACL_CONNECTION,
    .syntax = "[protocol [AUTH username password] [SETNAME name]]",
    .summary = "Chooses RESP2 or RESP3, and describes the server." },
  { "quit", cmd_quit, -1, ALWAYS | AT_ONCE, KGE_ACL_CONNECTION,
    .syntax = "", .summary = "Closes the connection." },
  { "reset", cmd_reset, 1, ALWAYS | AT_ONCE, KGE_ACL_CONNECTION,
    .syntax = "", .summary = "Makes the connection like a new one." },
  { 0 }
};
/* clang-format on */
