#include "commands/arguments.h"
#include "commands/client-tracking.h"
#include "commands/connection.h"
#include "commands/families.h"
#include "server/acl.h"
#include "server/admission.h"
#include "server/blocking.h"

#define ANY_CLASS (-1)
#define CLASS_PRIMARY KGE_CLASSES

typedef struct
{
  gint64 id;
  int class;
  const KgeSlice *address;
  const KgeSlice *local_address;
  const KgeSlice *user;
  gboolean spares_caller;
} Filter;

static gboolean
parse_class (KgeCall *call, int index, int *class)
{
  *class = kge_choice_index ("normal slave pubsub master replica", call->argv[index]);
  if (*class > CLASS_PRIMARY)
    *class = KGE_CLASS_REPLICA;
  return *class >= 0
         || kge_reply_error (call, "ERR Unknown client type '%.*s'", KGE_PRINT (call->argv[index]));
}

static gboolean
text_matches (const KgeSlice *wanted, const char *text)
{
  return wanted == NULL || (text != NULL && kge_slice_equal (*wanted, kge_slice_of (text)));
}

static gboolean
passes (const KgeClient *client, const Filter *filter)
{
  int class = client->flags & KGE_CLIENT_PRIMARY ? CLASS_PRIMARY : kge_client_class (client);

  return !(client->flags & KGE_CLIENT_CLOSED)
         && (filter->id == 0 || (guint64) filter->id == client->id)
         && (filter->class == ANY_CLASS || filter->class == class)
         && text_matches (filter->address, client->address)
         && text_matches (filter->local_address, client->local_address)
         && text_matches (filter->user, client->user != NULL ? client->user->name : NULL)
         && !(filter->spares_caller && client == client->server->current);
}

static void
append_line (GString *text, KgeClient *client)
{
  kge_client_describe (client, text);
  g_string_append_c (text, '\n');
}

static void
cmd_list (KgeCall *call)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean by_id = call->argc > 3 && kge_argument_is (call, 2, "id");
  Filter filter = { .class = ANY_CLASS };
  KgeClient *client;

  if (call->argc == 4 && kge_argument_is (call, 2, "type"))
    parse_class (call, 3, &filter.class);
  else if (call->argc > 2 && !by_id)
    kge_reply_syntax_error (call);

  for (int i = 3; by_id && i < call->argc && !call->failed; i++)
    if (kge_argument_range (call, i, G_MININT64, G_MAXINT64, "ERR Invalid client ID", &filter.id)
        && (client = kge_clients_find (call->server, filter.id)) != NULL)
      append_line (text, client);
  for (GList *node = call->server->clients.head; !by_id && node != NULL; node = node->next)
    if (passes (node->data, &filter))
      append_line (text, node->data);
  if (!call->failed)
    kge_reply_verbatim (call, KGE_SLICE (text->str, text->len));
}

static void
cmd_info (KgeCall *call)
{
  g_autoptr (GString) text = g_string_new (NULL);

  append_line (text, call->client);
  kge_reply_verbatim (call, KGE_SLICE (text->str, text->len));
}

static gboolean
parse_filter (KgeCall *call, int index, Filter *filter)
{
  const KgeSlice *value = &call->argv[index + 1];
  g_autofree char *name = NULL;

  if (index + 1 == call->argc)
    return kge_reply_syntax_error (call);
  if (kge_argument_is (call, index, "id"))
    return kge_argument_range (call, index + 1, 1, G_MAXINT64,
                               "ERR client-id should be greater than 0", &filter->id);
  if (kge_argument_is (call, index, "type"))
    return parse_class (call, index + 1, &filter->class);
  if (kge_argument_is (call, index, "addr"))
    filter->address = value;
  else if (kge_argument_is (call, index, "laddr"))
    filter->local_address = value;
  else if (kge_argument_is (call, index, "user"))
    {
      filter->user = value;
      if (g_tree_lookup (call->server->acl->users, name = g_strndup (value->data, value->length))
          == NULL)
        return kge_reply_error (call, "ERR No such user '%.*s'", KGE_PRINT (*value));
    }
  else if (!kge_argument_is (call, index, "skipme")
           || (filter->spares_caller = kge_choice_index ("no yes", *value)) < 0)
    return kge_reply_syntax_error (call);
  return TRUE;
}

static void
cmd_kill (KgeCall *call)
{
  gboolean is_old_form = call->argc == 3;
  Filter filter = { 0, ANY_CLASS, is_old_form ? &call->argv[2] : NULL,
                    .spares_caller = !is_old_form };
  gint64 count = 0;

  for (int i = 2; i < call->argc && !is_old_form; i += 2)
    if (!parse_filter (call, i, &filter))
      return;
  for (GList *node = call->server->clients.head; node != NULL; node = node->next)
    if (passes (node->data, &filter))
      {
        kge_client_close (node->data);
        count++;
      }
  if (!is_old_form)
    kge_reply_integer (call, count);
  else if (count > 0)
    kge_reply_ok (call);
  else
    kge_reply_error (call, "ERR No such client");
}

static void
cmd_id (KgeCall *call)
{
  kge_reply_integer (call, call->client->id);
}

static void
cmd_getname (KgeCall *call)
{
  kge_reply_text (call, call->client->name);
}

static void
cmd_setname (KgeCall *call)
{
  if (kge_call_set_label (call, &call->client->name, call->argv[2], "Client names"))
    kge_reply_ok (call);
}

static void
cmd_setinfo (KgeCall *call)
{
  g_autofree char *what = g_strdup_printf ("%.*s", KGE_PRINT (call->argv[2]));
  int index = kge_choice_index ("lib-name lib-ver", call->argv[2]);
  KgeClient *client = call->client;

  if (index < 0)
    kge_reply_error (call, "ERR Unrecognized option '%s'", what);
  else if (kge_call_set_label (call, index == 0 ? &client->library_name : &client->library_version,
                               call->argv[3], what))
    kge_reply_ok (call);
}

static void
cmd_reply (KgeCall *call)
{
  KgeClient *client = call->client;

  if (kge_argument_is (call, 2, "on"))
    {
      client->flags &= ~(KGE_CLIENT_MUTE | KGE_CLIENT_SKIP_REPLY);
      call->output = &client->output;
      kge_reply_ok (call);
    }
  else if (kge_argument_is (call, 2, "off"))
    client->flags |= KGE_CLIENT_MUTE;
  else if (kge_argument_is (call, 2, "skip"))
    client->flags |= KGE_CLIENT_SKIP_NEXT_REPLY;
  else
    kge_reply_syntax_error (call);
}

static void
cmd_switch (KgeCall *call)
{
  guint flag =
      g_str_equal (call->command->name, "no-touch") ? KGE_CLIENT_NO_TOUCH : KGE_CLIENT_NO_EVICT;
  int is_on = kge_choice_index ("off on", call->argv[2]);

  if (is_on < 0)
    {
      kge_reply_syntax_error (call);
      return;
    }
  call->client->flags = (call->client->flags & ~flag) | (is_on ? flag : 0);
  kge_reply_ok (call);
}

static void
cmd_unblock (KgeCall *call)
{
  int fails = call->argc == 4 ? kge_choice_index ("timeout error", call->argv[3]) : FALSE;
  KgeClient *client;
  gint64 id;

  if (call->argc > 4)
    kge_reply_subcommand_error (call);
  else if (fails < 0)
    kge_reply_error (call, "ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  else if (kge_argument_integer (call, 2, &id))
    {
      client = kge_clients_find (call->server, id);
      kge_reply_integer (call, client != NULL && client->flags & KGE_CLIENT_BLOCKED);
      if (client != NULL && client->flags & KGE_CLIENT_BLOCKED)
        kge_client_release (client, fails ? "UNBLOCKED client unblocked via CLIENT UNBLOCK" : NULL);
    }
}

static void
cmd_pause (KgeCall *call)
{
  int all = call->argc == 4 ? kge_choice_index ("write all", call->argv[3]) : TRUE;
  gint64 deadline;

  if (call->argc > 4)
    kge_reply_subcommand_error (call);
  else if (all < 0)
    kge_reply_error (call, "ERR CLIENT PAUSE mode must be WRITE or ALL");
  else if (kge_argument_timeout (call, 2, KGE_TIME_MILLISECONDS, &deadline))
    {
      if (deadline != KGE_NEVER)
        kge_admission_pause (call->server, deadline, all);
      kge_reply_ok (call);
    }
}

static void
cmd_unpause (KgeCall *call)
{
  kge_admission_pause (call->server, 0, FALSE);
  kge_reply_ok (call);
}

#define OWN KGE_CMD_NO_SCRIPT | KGE_CMD_ANY_TIME, KGE_ACL_CONNECTION
#define OTHERS KGE_CMD_OPERATOR, KGE_ACL_CONNECTION

/* clang-format off */
static const KgeCommand subcommands[] = {
  { "caching", kge_cmd_client_caching, 3, OWN,
    .syntax = "YES|NO", .summary = "Says whether the next command's keys are tracked." },
  { "getname", cmd_getname, 2, OWN, .syntax = "", .summary = "Gives the connection's name." },
  { "getredir", kge_cmd_client_getredir, 2, OWN,
    .syntax = "", .summary = "Gives the id of the client that gets this one's invalidations." },
  { "id", cmd_id, 2, OWN, .syntax = "", .summary = "Gives the connection's id." },
  { "info", cmd_info, 2, OWN, .syntax = "", .summary = "Describes this connection." },
  { "kill", cmd_kill, -3, OTHERS,
    .syntax = "[ID id] [TYPE type] [USER name] [ADDR ip:port] [LADDR ip:port] [SKIPME YES|NO]",
    .summary = "Closes the connections that match." },
  { "list", cmd_list, -2, OTHERS,
    .syntax = "[TYPE NORMAL|MASTER|REPLICA|PUBSUB] [ID id [id ...]]",
    .summary = "Describes each connection in a line." },
  { "no-evict", cmd_switch, 3, OTHERS,
    .syntax = "ON|OFF", .summary = "Marks the connection as one to keep when memory is short." },
  { "no-touch", cmd_switch, 3, OWN,
    .syntax = "ON|OFF", .summary = "Keeps this connection's commands from counting as uses." },
  { "pause", cmd_pause, -3, OTHERS,
    .syntax = "milliseconds [WRITE|ALL]", .summary = "Holds clients' commands back for a while." },
  { "reply", cmd_reply, 3, OWN,
    .syntax = "ON|OFF|SKIP", .summary = "Turns replies on or off, or drops the next one." },
  { "setinfo", cmd_setinfo, 4, OWN,
    .syntax = "LIB-NAME|LIB-VER value", .summary = "Records which library the client uses." },
  { "setname", cmd_setname, 3, OWN, .syntax = "name", .summary = "Names the connection." },
  { "tracking", kge_cmd_client_tracking, -3, OWN,
    .syntax = "ON|OFF [REDIRECT id] [PREFIX prefix ...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
    .summary = "Asks to be told when keys that the client may have cached change." },
  { "trackinginfo", kge_cmd_client_trackinginfo, 2, OWN,
    .syntax = "", .summary = "Describes the connection's tracking." },
  { "unblock", cmd_unblock, -3, OTHERS,
    .syntax = "id [TIMEOUT|ERROR]", .summary = "Ends another client's wait." },
  { "unpause", cmd_unpause, 2, OTHERS, .syntax = "", .summary = "Ends a pause early." },
  { 0 }
};

const KgeCommand kge_client_commands[] = {
  { "client", NULL, -2, .subcommands = subcommands,
    .syntax = "subcommand [argument ...]", .summary = "Works on connections." },
  { 0 }
};
/* clang-format on */
