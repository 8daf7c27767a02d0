#include "base/glob.h"
#include "commands/arguments.h"
#include "commands/families.h"
#include "server/acl.h"
#include "server/diagnostics.h"
#include "server/directives.h"

#define SET_FAILED "ERR CONFIG SET failed (possibly related to argument '%.*s') - %s"

typedef struct
{
  const KgeDirective *directive;
  char *old_text;
  gboolean was_written;
} Change;

static gboolean
is_asked_for (const KgeCall *call, const char *name)
{
  for (int i = 2; i < call->argc; i++)
    if (kge_glob_match_any_case (call->argv[i], kge_slice_of (name)))
      return TRUE;
  return FALSE;
}

/* The one name that is asked for, in lower case; or NULL if there are several, or a pattern. */
static const char *
lone_name (const KgeCall *call, char *room, gsize size)
{
  KgeSlice name = call->argv[2];

  if (call->argc != 3 || name.length >= size)
    return NULL;
  for (gsize i = 0; i < name.length; i++)
    if (g_ascii_isalnum (name.data[i]) || name.data[i] == '-')
      room[i] = g_ascii_tolower (name.data[i]);
    else
      return NULL;
  room[name.length] = '\0';
  return room;
}

static void
cmd_get (KgeCall *call)
{
  KgeServer *server = call->server;
  char port[KGE_NUMBER_SIZE] = "";
  char room[64];
  const char *lone = lone_name (call, room, sizeof room);
  gsize mark = kge_reply_mark (call), count = 0;

  kge_format_integer (port, server->port);
  for (const KgeDirective *directive = kge_directives;
       directive < kge_directives + kge_directive_count; directive++)
    {
      const char *names[] = { directive->name, directive->aliases };
      gboolean is_chosen_port =
          directive->parse == kge_setting_port && server->config->port == KGE_PORT_AUTO;

      for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
        if (names[i] != NULL
            && (lone != NULL ? lone[0] == names[i][0] && g_str_equal (lone, names[i])
                             : is_asked_for (call, names[i])))
          {
            kge_reply_text_field (call, names[i],
                                  is_chosen_port ? port
                                                 : kge_config_text (server->config, directive));
            count++;
          }
    }
  kge_reply_map_at (call, mark, count);
}

static const char *
find_objection (KgeCall *call, const Change *changes, guint index)
{
  const KgeDirective *directive = changes[index].directive;
  KgeSlice value = call->argv[3 + index * 2];

  if (directive->flags & KGE_DIRECTIVE_FIXED)
    return "can't set immutable config";
  if (directive->flags & KGE_DIRECTIVE_PROTECTED
      && !kge_client_is_allowed (call->client, call->server->config->enable_protected_configs))
    return "can't set protected config";
  for (guint i = 0; i < index; i++)
    if (changes[i].directive == directive)
      return "duplicate parameter";
  return memchr (value.data, '\0', value.length) != NULL ? "argument cannot hold a NUL byte" : NULL;
}

static gboolean
check_changes (KgeCall *call, Change *changes, guint count)
{
  for (guint i = 0; i < count; i++)
    {
      KgeSlice name = call->argv[2 + i * 2];
      const char *objection;

      if ((changes[i].directive = kge_directive_find (name)) == NULL)
        return kge_reply_error (call,
                                "ERR Unknown option or number of arguments for CONFIG SET - '%.*s'",
                                KGE_PRINT (name));
      if ((objection = find_objection (call, changes, i)) != NULL)
        return kge_reply_error (call, SET_FAILED, KGE_PRINT (name), objection);
    }
  return TRUE;
}

/* These two return how many changes went well. */
static guint
assign_changes (KgeCall *call, Change *changes, guint count, GError **error)
{
  KgeConfig *config = call->server->config;

  for (guint i = 0; i < count; i++)
    {
      g_autofree char *value = g_strndup (call->argv[3 + i * 2].data, call->argv[3 + i * 2].length);

      changes[i].old_text = g_strdup (kge_config_text (config, changes[i].directive));
      changes[i].was_written = config->written[changes[i].directive - kge_directives];
      if (!kge_config_assign (config, changes[i].directive, value, error))
        return i;
    }
  return count;
}

static guint
apply_changes (KgeServer *server, const Change *changes, guint count, GError **error)
{
  for (guint i = 0; i < count; i++)
    if (changes[i].directive->apply != NULL && !changes[i].directive->apply (server, error)
        && error != NULL)
      return i;
  return count;
}

static void
restore (KgeConfig *config, const Change *changes, guint count)
{
  for (guint i = 0; i < count; i++)
    {
      kge_config_assign (config, changes[i].directive, changes[i].old_text, NULL);
      config->written[changes[i].directive - kge_directives] = changes[i].was_written;
    }
}

static void
cmd_set (KgeCall *call)
{
  KgeServer *server = call->server;
  guint count = MIN ((gsize) call->argc / 2 - 1, kge_directive_count + 1), done;
  g_autofree Change *changes = g_new0 (Change, count);
  g_autoptr (GError) error = NULL;

  if (call->argc % 2 != 0)
    kge_reply_syntax_error (call);
  if (call->failed || !check_changes (call, changes, count))
    return;

  if ((done = assign_changes (call, changes, count, &error)) < count)
    restore (server->config, changes, done);
  else if ((done = apply_changes (server, changes, count, &error)) < count)
    {
      restore (server->config, changes, count);
      apply_changes (server, changes, done + 1, NULL);
    }
  if (error != NULL)
    kge_reply_error (call, SET_FAILED, KGE_PRINT (call->argv[2 + done * 2]), error->message);
  else
    kge_reply_ok (call);
  for (guint i = 0; i < count; i++)
    g_free (changes[i].old_text);
  kge_server_wake_at (server, server->now);
}

static void
cmd_rewrite (KgeCall *call)
{
  KgeConfig *config = call->server->config;
  g_auto (GStrv) users =
      config->aclfile[0] == '\0' ? kge_acl_list_changed_users (call->server) : NULL;
  g_autoptr (GError) error = NULL;

  if (config->file == NULL)
    kge_reply_error (call, "ERR The server is running without a config file");
  else if (!kge_config_rewrite (config, (const char *const *) users, &error))
    kge_reply_error (call, "ERR Rewriting config file: %s", error->message);
  else
    kge_reply_ok (call);
}

static void
cmd_resetstat (KgeCall *call)
{
  kge_diagnostics_reset_stats (call->server);
  kge_reply_ok (call);
}

/* clang-format off */
static const KgeCommand subcommands[] = {
  { "get", cmd_get, -3, KGE_CMD_OPERATOR,
    .syntax = "pattern [pattern ...]", .summary = "Gives the settings whose names match." },
  { "resetstat", cmd_resetstat, 2, KGE_CMD_OPERATOR,
    .syntax = "", .summary = "Sets INFO's counters back to zero." },
  { "rewrite", cmd_rewrite, 2, KGE_CMD_OPERATOR,
    .syntax = "", .summary = "Writes the settings back into the configuration file." },
  { "set", cmd_set, -4, KGE_CMD_OPERATOR | KGE_CMD_SECRET,
    .syntax = "name value [name value ...]", .summary = "Changes settings: all of them, or none." },
  { 0 }
};

const KgeCommand kge_config_commands[] = {
  { "config", NULL, -2, .subcommands = subcommands,
    .syntax = "subcommand [argument ...]", .summary = "Reads and changes the settings." },
  { 0 }
};
/* clang-format on */
