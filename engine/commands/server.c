/* Commands about the server as a whole. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "script/scripting.h"
#include "server/client.h"
#include "server/host.h"
#include "server/info.h"

static void
cmd_info (KgeCall *call)
{
  g_autoptr (GString) text = kge_info_build (call->server, call->argc - 1, call->argv + 1);

  kge_reply_verbatim (call, KGE_SLICE (text->str, text->len));
}

static void
cmd_time (KgeCall *call)
{
  gint64 now = call->server->now;
  gint64 microseconds = kge_server_read_clock (call->server);

  call->server->now = now;
  microseconds = kge_scripting_hold_time (call->server, microseconds);
  kge_reply_array (call, 2);
  kge_reply_bulk_integer (call, microseconds / G_USEC_PER_SEC);
  kge_reply_bulk_integer (call, microseconds % G_USEC_PER_SEC);
}

static void
cmd_lolwut (KgeCall *call)
{
  kge_reply_verbatim (call, KGE_LITERAL ("Keyglass " KEYGLASS_VERSION
                                         ", which answers as Redis ver. " KGE_REDIS_VERSION "\n"));
}

static void
cmd_shutdown (KgeCall *call)
{
  const guint both = KGE_SHUTDOWN_SAVE | KGE_SHUTDOWN_NO_SAVE, abort = 1 << 4;
  g_autoptr (GError) error = NULL;
  guint flags = 0;

  /* The first three are KgeShutdownFlags's bits. */
  for (int i = 1; i < call->argc; i++)
    {
      int index = kge_choice_index ("save nosave force now abort", call->argv[i]);

      flags |= index >= 0 ? 1u << index : both;
    }
  if ((flags & both) == both || (flags & abort && flags != abort))
    kge_reply_syntax_error (call);
  else if (flags & abort)
    kge_reply_error (call, "ERR No shutdown in progress.");
  else if (call->server->busy_error != NULL && !(flags & KGE_SHUTDOWN_NO_SAVE))
    kge_reply_error (call, "%s", call->server->busy_error);
  else if (kge_server_shut_down (call->server, flags & (both | KGE_SHUTDOWN_FORCE), &error))
    kge_client_close (call->client);
  else
    {
      kge_log (call->server, KGE_LOG_WARNING, "Cannot shut down: %s", error->message);
      kge_reply_error (call, "ERR Errors trying to SHUTDOWN. Check logs.");
    }
}

static void
cmd_module_list (KgeCall *call)
{
  kge_reply_array (call, 0);
}

static void
cmd_module_refuse (KgeCall *call)
{
  kge_reply_error (call, "ERR this server is Keyglass, which cannot load modules");
}

/* They have rows so that the ACL rules and `rename-command` lines that name them still load. */
static void
cmd_internal (KgeCall *call)
{
  kge_reply_error (call, "ERR this server is Keyglass, which lacks Redis's tests of its own code");
}

static void
cmd_debug (KgeCall *call)
{
  double seconds;

  if (!kge_client_is_allowed (call->client, call->server->config->enable_debug_command))
    kge_reply_error (call, "ERR DEBUG command not allowed. Set enable-debug-command in the "
                           "configuration file, and restart the server.");
  else if (call->argc == 3 && kge_argument_is (call, 1, "set-active-expire"))
    {
      call->server->sweep_is_off = kge_argument_is (call, 2, "0");
      kge_server_wake_at (call->server, call->server->now);
      kge_reply_ok (call);
    }
  else if (call->argc != 3 || !kge_argument_is (call, 1, "sleep"))
    kge_reply_error (call, "ERR this server is Keyglass, whose DEBUG has only SLEEP seconds and "
                           "SET-ACTIVE-EXPIRE 0|1");
  else if (kge_argument_double (call, 2, &seconds))
    {
      for (gint64 left = CLAMP (seconds, 0, 3600) * G_USEC_PER_SEC;
           left > 0 && !kge_host_has_request (call->server); left -= KGE_HOST_LOOK_MS * 1000)
        g_usleep (MIN (left, KGE_HOST_LOOK_MS * 1000));
      kge_reply_ok (call);
    }
}

#define LOADER (KGE_CMD_ADMIN | KGE_CMD_NO_SCRIPT)

/* clang-format off */
static const KgeCommand module_subcommands[] = {
  { "list", cmd_module_list, 2, LOADER, .syntax = "", .summary = "Lists the modules: none." },
  { "load", cmd_module_refuse, -3, LOADER, .syntax = "path", .summary = "Is refused." },
  { "loadex", cmd_module_refuse, -3, LOADER, .syntax = "path", .summary = "Is refused." },
  { "unload", cmd_module_refuse, 3, LOADER, .syntax = "name", .summary = "Is refused." },
  { 0 }
};

const KgeCommand kge_server_commands[] = {
  { "info", cmd_info, -1, KGE_CMD_ANY_TIME, KGE_ACL_DANGEROUS,
    .syntax = "[section ...]", .summary = "Gives the server's state and counters." },
  { "time", cmd_time, 1, KGE_CMD_ANY_TIME | KGE_CMD_FAST,
    .syntax = "", .summary = "Gives the server's Unix time, in seconds and microseconds." },
  { "lolwut", cmd_lolwut, -1, KGE_CMD_FAST_READ,
    .syntax = "[VERSION version]", .summary = "Gives the server's name and version." },
  { "shutdown", cmd_shutdown, -1, KGE_CMD_OPERATOR | KGE_CMD_NO_MULTI | KGE_CMD_ALLOW_BUSY,
    .syntax = "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]", .summary = "Saves the data and stops." },
  { "module", NULL, -2, .subcommands = module_subcommands,
    .syntax = "subcommand [argument ...]", .summary = "This server has no modules." },
  { "debug", cmd_debug, -2, KGE_CMD_OPERATOR,
    .syntax = "<SLEEP seconds|SET-ACTIVE-EXPIRE <0|1>>",
    .summary = "Stalls the server, or its expiry of untouched keys, to try out a client." },
  { "pfdebug", cmd_internal, 3, KGE_CMD_GROW | KGE_CMD_ADMIN, KGE_ACL_HYPERLOGLOG,
    { KGE_KEY (2, KGE_USE_RW | KGE_USE_ACCESS) },
    .syntax = "subcommand key", .summary = "Is refused." },
  { "pfselftest", cmd_internal, 1, KGE_CMD_ADMIN, KGE_ACL_HYPERLOGLOG,
    .syntax = "", .summary = "Is refused." },
  { 0 }
};
/* clang-format on */
