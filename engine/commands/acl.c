#include "server/acl.h"

#include "commands/arguments.h"
#include "commands/families.h"
#include "server/server.h"

#include <uv.h>

#define MOST_PASSWORD_BITS 4096
#define DEFAULT_LOG_ENTRIES 10

#define NO_FILE_ERROR                                                                              \
  "ERR This Redis instance is not configured to use an ACL file. Set aclfile, or keep the users "  \
  "in the configuration file with CONFIG REWRITE."

static char *
copy_argument (const KgeCall *call, int index)
{
  return g_strndup (call->argv[index].data, call->argv[index].length);
}

static KgeUser *
find_user (const KgeCall *call, int index)
{
  g_autofree char *name = copy_argument (call, index);

  return g_tree_lookup (call->server->acl->users, name);
}

static void
reply_outcome (KgeCall *call, const GError *error)
{
  if (error != NULL)
    kge_reply_error (call, "ERR %s", error->message);
  else
    kge_reply_ok (call);
}

static void
reply_texts (KgeCall *call, char **texts, guint count)
{
  kge_reply_array (call, count);
  for (guint i = 0; i < count; i++)
    kge_reply_text (call, texts[i]);
}

static void
cmd_setuser (KgeCall *call)
{
  g_auto (GStrv) words = g_new0 (char *, call->argc);
  g_autoptr (GError) error = NULL;

  if (!kge_arguments_can_be_kept (call))
    return;
  for (int i = 2; i < call->argc; i++)
    if (strlen (words[i - 2] = copy_argument (call, i)) != call->argv[i].length
        || (i == 2 && (words[0][0] == '\0' || strpbrk (words[0], " \t\r\n") != NULL)))
      {
        kge_reply_error (call, "ERR %s can't contain spaces or null characters",
                         i == 2 ? "Usernames" : "Rules");
        return;
      }
  kge_acl_set_user (call->server, words[0], (const char *const *) words + 1, &error);
  reply_outcome (call, error);
}

static void
cmd_deluser (KgeCall *call)
{
  gint64 count = 0;

  for (int i = 2; i < call->argc; i++)
    if (find_user (call, i) == call->server->acl->default_user)
      {
        kge_reply_error (call, "ERR The 'default' user cannot be removed");
        return;
      }
  for (int i = 2; i < call->argc; i++)
    {
      g_autofree char *name = copy_argument (call, i);

      count += kge_acl_delete_user (call->server, name);
    }
  kge_reply_integer (call, count);
}

static void
reply_selector (KgeCall *call, const KgeSelector *selector)
{
  g_autofree char *commands = kge_selector_describe_commands (selector);
  g_autofree char *keys = kge_selector_describe_keys (selector);
  g_autofree char *channels = kge_selector_describe_channels (selector);

  kge_reply_text_field (call, "commands", commands);
  kge_reply_text_field (call, "keys", keys);
  kge_reply_text_field (call, "channels", channels);
}

static void
cmd_getuser (KgeCall *call)
{
  const KgeUser *user = find_user (call, 2);

  if (user == NULL)
    {
      kge_reply_null (call);
      return;
    }
  kge_reply_map (call, 6);
  kge_reply_text (call, "flags");
  kge_reply_set (call, 2 + user->needs_no_password);
  kge_reply_text (call, user->is_enabled ? "on" : "off");
  if (user->needs_no_password)
    kge_reply_text (call, "nopass");
  kge_reply_text (call, user->skips_sanitizing ? "skip-sanitize-payload" : "sanitize-payload");
  kge_reply_text (call, "passwords");
  reply_texts (call, (char **) user->passwords->pdata, user->passwords->len);
  reply_selector (call, user->selectors->pdata[0]);
  kge_reply_text (call, "selectors");
  kge_reply_array (call, user->selectors->len - 1);
  for (guint i = 1; i < user->selectors->len; i++)
    {
      kge_reply_map (call, 3);
      reply_selector (call, user->selectors->pdata[i]);
    }
}

static void
cmd_list (KgeCall *call)
{
  g_auto (GStrv) lines = kge_acl_list_users (call->server);

  reply_texts (call, lines, g_strv_length (lines));
}

static gboolean
reply_name (void *name, void *user, void *call)
{
  kge_reply_text (call, name);
  return FALSE;
}

static void
cmd_users (KgeCall *call)
{
  kge_reply_array (call, g_tree_nnodes (call->server->acl->users));
  g_tree_foreach (call->server->acl->users, reply_name, call);
}

static void
cmd_whoami (KgeCall *call)
{
  kge_reply_text (call, call->client->user != NULL ? call->client->user->name : NULL);
}

static void
cmd_cat (KgeCall *call)
{
  g_auto (GStrv) names = g_strsplit (KGE_ACL_CATEGORY_NAMES, " ", 0);
  g_autoptr (GPtrArray) members = g_ptr_array_new ();
  int index = kge_choice_index (KGE_ACL_CATEGORY_NAMES, call->argv[call->argc - 1]);
  guint count;
  KgeCommandSlot *slots = kge_registry_slots (call->server->registry, &count);

  for (guint i = 0; i < count && index >= 0; i++)
    if (kge_slot_categories (&slots[i]) & 1u << index)
      g_ptr_array_add (members, slots[i].full_name);
  if (call->argc > 3)
    kge_reply_subcommand_error (call);
  else if (call->argc == 2)
    reply_texts (call, names, g_strv_length (names));
  else if (index < 0)
    kge_reply_error (call, "ERR Unknown category '%.*s'", KGE_PRINT (call->argv[2]));
  else
    reply_texts (call, (char **) members->pdata, members->len);
}

static void
cmd_genpass (KgeCall *call)
{
  char text[MOST_PASSWORD_BITS / 4];
  gint64 bits = 256;

  if (call->argc > 3)
    kge_reply_subcommand_error (call);
  else if (call->argc == 3 && kge_argument_integer (call, 2, &bits)
           && (bits < 1 || bits > MOST_PASSWORD_BITS))
    kge_reply_error (call, "ERR ACL GENPASS argument must be the number of bits for the output "
                           "password, a positive number up to 4096");
  else if (!call->failed && uv_random (NULL, NULL, text, sizeof text, 0, NULL) < 0)
    kge_reply_error (call, "ERR the system has no source of randomness");
  if (call->failed)
    return;
  for (gsize i = 0; i < sizeof text; i++)
    text[i] = "0123456789abcdef"[text[i] & 15];
  kge_reply_bulk (call, KGE_SLICE (text, (bits + 3) / 4));
}

static void
reply_record (KgeCall *call, const KgeDenialRecord *record)
{
  static const char *const reasons[] = { "auth", "command", "key", "channel" };

  kge_reply_map (call, 10);
  kge_reply_integer_field (call, "count", record->count);
  kge_reply_text_field (call, "reason", reasons[record->denial]);
  kge_reply_text_field (call, "context", record->context);
  kge_reply_text_field (call, "object", record->object);
  kge_reply_text_field (call, "username", record->user);
  kge_reply_text (call, "age-seconds");
  kge_reply_double (call, (call->server->now - record->updated_at) / 1000.0);
  kge_reply_text_field (call, "client-info", record->client);
  kge_reply_integer_field (call, "entry-id", record->id);
  kge_reply_integer_field (call, "timestamp-created", record->created_at);
  kge_reply_integer_field (call, "timestamp-last-updated", record->updated_at);
}

static void
cmd_log (KgeCall *call)
{
  GQueue *log = &call->server->acl->log;
  gint64 count = DEFAULT_LOG_ENTRIES;

  if (call->argc > 3)
    kge_reply_subcommand_error (call);
  else if (call->argc == 3 && kge_argument_is (call, 2, "reset"))
    {
      kge_acl_trim_log (call->server, 0);
      kge_reply_ok (call);
    }
  else if (call->argc == 2 || kge_argument_integer (call, 2, &count))
    {
      kge_reply_array (call, count = CLAMP (count, 0, log->length));
      for (GList *node = log->head; count-- > 0; node = node->next)
        reply_record (call, node->data);
    }
}

static void
cmd_dryrun (KgeCall *call)
{
  KgeCommandSlot *slot = kge_registry_find (call->server->registry, call->argc - 3, call->argv + 3);
  const KgeUser *user = find_user (call, 2);
  g_autofree char *denial = NULL;

  if (user == NULL)
    kge_reply_error (call, "ERR User '%.*s' not found", KGE_PRINT (call->argv[2]));
  else if (slot == NULL)
    kge_reply_error (call, "ERR Command '%.*s' not found", KGE_PRINT (call->argv[3]));
  else if (!kge_command_takes (slot->command, call->argc - 3))
    kge_reply_error (call, "ERR wrong number of arguments for '%s' command", slot->full_name);
  else if ((denial = kge_acl_explain (user, slot, call->argc - 3, call->argv + 3)) != NULL)
    kge_reply_text (call, denial);
  else
    kge_reply_ok (call);
}

static void
cmd_file (KgeCall *call)
{
  g_autoptr (GError) error = NULL;

  if (call->server->config->aclfile[0] == '\0')
    {
      kge_reply_error (call, NO_FILE_ERROR);
      return;
    }
  if (g_str_equal (call->command->name, "load"))
    kge_acl_load_file (call->server, &error);
  else
    kge_acl_save_file (call->server, &error);
  reply_outcome (call, error);
}

#define ANYONE (KGE_CMD_NO_SCRIPT | KGE_CMD_ANY_TIME)

/* clang-format off */
static const KgeCommand subcommands[] = {
  { "cat", cmd_cat, -2, ANYONE,
    .syntax = "[category]", .summary = "Lists the categories, or the commands in one." },
  { "deluser", cmd_deluser, -3, KGE_CMD_OPERATOR | KGE_CMD_SECRET,
    .syntax = "username [username ...]", .summary = "Removes users and closes their connections." },
  { "dryrun", cmd_dryrun, -4, KGE_CMD_OPERATOR, .syntax = "username command [argument ...]",
    .summary = "Tells whether a user may run a command, without running it." },
  { "genpass", cmd_genpass, -2, ANYONE, .syntax = "[bits]", .summary = "Makes a random password." },
  { "getuser", cmd_getuser, 3, KGE_CMD_OPERATOR | KGE_CMD_SECRET,
    .syntax = "username", .summary = "Describes a user." },
  { "list", cmd_list, 2, KGE_CMD_OPERATOR, .syntax = "", .summary = "Gives every user's rules." },
  { "load", cmd_file, 2, KGE_CMD_OPERATOR,
    .syntax = "", .summary = "Replaces the users by those in the ACL file." },
  { "log", cmd_log, -2, KGE_CMD_OPERATOR,
    .syntax = "[count|RESET]", .summary = "Lists recent refusals." },
  { "save", cmd_file, 2, KGE_CMD_OPERATOR,
    .syntax = "", .summary = "Writes the users into the ACL file." },
  { "setuser", cmd_setuser, -3, KGE_CMD_OPERATOR | KGE_CMD_SECRET,
    .syntax = "username [rule ...]", .summary = "Creates or changes a user." },
  { "users", cmd_users, 2, KGE_CMD_OPERATOR, .syntax = "", .summary = "Lists the users' names." },
  { "whoami", cmd_whoami, 2, ANYONE, .syntax = "", .summary = "Names the connection's user." },
  { 0 }
};

const KgeCommand kge_acl_commands[] = {
  { "acl", NULL, -2, .subcommands = subcommands,
    .syntax = "subcommand [argument ...]", .summary = "Works on users and their permissions." },
  { 0 }
};
/* clang-format on */
