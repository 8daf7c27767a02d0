#include "server/acl.h"

#include "protocol/reply.h"
#include "server/permission.h"
#include "server/pubsub.h"
#include "server/text-file.h"

#define DEFAULT_USER "default"
#define GROUPING_MS 60000
#define GROUPING_DEPTH 10

static const char *const open_rules[] = { "on", "nopass", "~*", "&*", "+@all", NULL };

static GTree *
new_users (void)
{
  return g_tree_new_full ((GCompareDataFunc) strcmp, NULL, g_free, (GDestroyNotify) kge_user_free);
}

static gboolean
hears_too_much (const KgeClient *client)
{
  for (int kind = 0; kind < KGE_CHANNEL_KINDS; kind++)
    {
      GHashTableIter iter;
      KgeSlice *name;

      if (client->channels[kind] == NULL)
        continue;
      g_hash_table_iter_init (&iter, client->channels[kind]);
      while (g_hash_table_iter_next (&iter, (void **) &name, NULL))
        if (!kge_user_may_hear (client->user, kind, *name))
          return TRUE;
    }
  return FALSE;
}

/* Moves the clients of @old to @user, or closes them if it is NULL. */
static void
move_clients (KgeServer *server, const KgeUser *old, KgeUser *user)
{
  for (GList *node = server->clients.head; node != NULL && old != NULL; node = node->next)
    {
      KgeClient *client = node->data;

      if (client->user != old)
        continue;
      client->user = user != NULL ? user : server->acl->nobody;
      if (user == NULL || hears_too_much (client))
        kge_client_close (client);
    }
}

static void
install_user (KgeServer *server, KgeUser *user)
{
  move_clients (server, g_tree_lookup (server->acl->users, user->name), user);
  g_tree_insert (server->acl->users, g_strdup (user->name), user);
  if (g_str_equal (user->name, DEFAULT_USER))
    server->acl->default_user = user;
}

static KgeUser *
build_user (KgeServer *server,
            const KgeUser *old,
            const char *name,
            const char *const *rules,
            GError **error)
{
  g_autoptr (KgeUser) user = old != NULL ? kge_user_copy (old, server->registry)
                                         : kge_user_new (name, server->config->acl_pubsub_default);

  user->gets_all_channels = server->config->acl_pubsub_default;
  return kge_user_apply_words (user, server->registry, rules, error) ? g_steal_pointer (&user)
                                                                     : NULL;
}

gboolean
kge_acl_set_user (KgeServer *server, const char *name, const char *const *rules, GError **error)
{
  KgeUser *user = build_user (server, g_tree_lookup (server->acl->users, name), name, rules, error);

  if (user != NULL)
    install_user (server, user);
  return user != NULL;
}

gboolean
kge_acl_delete_user (KgeServer *server, const char *name)
{
  move_clients (server, g_tree_lookup (server->acl->users, name), NULL);
  return g_tree_remove (server->acl->users, name);
}

static GStrv
list_users (KgeServer *server, const KgeUser *omitted)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();

  for (GTreeNode *node = g_tree_node_first (server->acl->users); node != NULL;
       node = g_tree_node_next (node))
    {
      const KgeUser *user = g_tree_node_value (node);
      g_auto (GStrv) rules = kge_user_describe (user);
      g_autofree char *joined = g_strjoinv (" ", rules);
      g_autofree char *line = g_strjoin (" ", "user", user->name, joined, NULL);

      if (user != omitted)
        g_strv_builder_add (lines, line);
    }
  return g_strv_builder_end (lines);
}

GStrv
kge_acl_list_users (KgeServer *server)
{
  return list_users (server, NULL);
}

GStrv
kge_acl_list_changed_users (KgeServer *server)
{
  const KgeUser *user = server->acl->default_user;
  const char *password = server->config->requirepass;
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, password, -1);
  gboolean has_only_requirepass =
      password[0] == '\0'
          ? user->needs_no_password
          : user->passwords->len == 1 && g_str_equal (user->passwords->pdata[0], digest);

  return list_users (
      server, has_only_requirepass && user->is_enabled && user->is_unrestricted ? user : NULL);
}

gboolean
kge_acl_save_file (KgeServer *server, GError **error)
{
  g_autofree char *path = g_canonicalize_filename (server->config->aclfile, server->config->dir);
  g_auto (GStrv) lines = kge_acl_list_users (server);
  g_autofree char *joined = g_strjoinv ("\n", lines);
  g_autofree char *text = g_strconcat (joined, "\n", NULL);

  return kge_replace_text (path, text, error);
}

static gboolean
read_user (KgeServer *server, GTree *users, char *line, GError **error)
{
  g_auto (GStrv) words = g_regex_split_simple ("[ \t]+", g_strstrip (line), G_REGEX_RAW, 0);
  KgeUser *user = NULL;

  if (line[0] == '\0' || line[0] == '#')
    return TRUE;
  if (g_ascii_strcasecmp (words[0], "user") != 0 || words[1] == NULL)
    g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG,
                 "a line should start with user keyword and a name");
  else if (g_tree_lookup (users, words[1]) != NULL)
    g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG, "Duplicate user '%s' found", words[1]);
  else if ((user = build_user (server, NULL, words[1], (const char *const *) words + 2, error))
           != NULL)
    g_tree_insert (users, g_strdup (user->name), user);
  return user != NULL;
}

static gboolean
move_to_namesake (void *name, void *old, void *user_data)
{
  KgeServer *server = user_data;

  move_clients (server, old, g_tree_lookup (server->acl->users, name));
  return FALSE;
}

gboolean
kge_acl_load_file (KgeServer *server, GError **error)
{
  g_autofree char *path = g_canonicalize_filename (server->config->aclfile, server->config->dir);
  g_auto (GStrv) lines = kge_read_lines (path, error);
  g_autoptr (GTree) users = new_users ();
  g_autoptr (GTree) old = NULL;
  KgeAcl *acl = server->acl;

  for (guint i = 0; lines != NULL && lines[i] != NULL; i++)
    if (!read_user (server, users, lines[i], error))
      {
        g_prefix_error (error, "%s, line %u: ", path, i + 1);
        return FALSE;
      }
  if (lines == NULL)
    return FALSE;

  /* A file that does not mention the default user must not undo `requirepass`. */
  if (g_tree_lookup (users, DEFAULT_USER) == NULL)
    g_tree_insert (users, g_strdup (DEFAULT_USER),
                   kge_user_copy (acl->default_user, server->registry));
  old = g_steal_pointer (&acl->users);
  acl->users = g_steal_pointer (&users);
  acl->default_user = g_tree_lookup (acl->users, DEFAULT_USER);
  g_tree_foreach (old, move_to_namesake, server);
  return TRUE;
}

gboolean
kge_acl_apply_requirepass (KgeServer *server, GError **error)
{
  const char *password = server->config->requirepass;
  g_autofree char *rule =
      password[0] != '\0' ? g_strconcat (">", password, NULL) : g_strdup ("nopass");

  return kge_acl_set_user (server, DEFAULT_USER, (const char *[]){ "resetpass", rule, NULL },
                           error);
}

gboolean
kge_acl_start (KgeServer *server, GError **error)
{
  const KgeConfig *config = server->config;

  server->acl = g_new0 (KgeAcl, 1);
  server->acl->users = new_users ();
  server->acl->nobody = kge_user_new ("", FALSE);
  kge_acl_set_user (server, DEFAULT_USER, open_rules, NULL);
  kge_acl_apply_requirepass (server, NULL);
  if (config->aclfile[0] != '\0' && config->users->len > 0)
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG,
                   "Define users either with user lines or in an aclfile, not both");
      return FALSE;
    }
  for (guint i = 0; i < config->users->len; i++)
    {
      const char *const *words = config->users->pdata[i];
      KgeUser *user = build_user (server, NULL, words[0], words + 1, error);

      if (user == NULL)
        {
          g_prefix_error (error, "user %s: ", words[0]);
          return FALSE;
        }
      install_user (server, user);
    }
  return config->aclfile[0] == '\0' || kge_acl_load_file (server, error);
}

void
kge_acl_stop (KgeServer *server)
{
  kge_acl_trim_log (server, 0);
  g_tree_unref (server->acl->users);
  kge_user_free (server->acl->nobody);
  g_clear_pointer (&server->acl, g_free);
}

gboolean
kge_acl_needs_no_password (KgeServer *server)
{
  return server->acl->default_user->needs_no_password && server->acl->default_user->is_enabled;
}

void
kge_acl_greet (KgeClient *client)
{
  client->user = client->server->acl->default_user;
  client->flags &= ~KGE_CLIENT_NEEDS_AUTH;
  client->flags |= kge_acl_needs_no_password (client->server) ? 0 : KGE_CLIENT_NEEDS_AUTH;
}

void
kge_acl_trim_log (KgeServer *server, gsize length)
{
  while (server->acl->log.length > length)
    {
      g_autofree KgeDenialRecord *record = g_queue_pop_tail (&server->acl->log);

      g_free (record->object);
      g_free (record->user);
      g_free (record->client);
    }
}

static KgeDenialRecord *
take_like_record (GQueue *log, const KgeDenialRecord *wanted)
{
  GList *node = log->head;

  for (int i = 0; node != NULL && i < GROUPING_DEPTH; i++, node = node->next)
    {
      KgeDenialRecord *record = node->data;

      if (record->denial == wanted->denial && g_str_equal (record->context, wanted->context)
          && g_str_equal (record->object, wanted->object)
          && g_str_equal (record->user, wanted->user)
          && wanted->created_at - record->updated_at < GROUPING_MS)
        {
          g_queue_delete_link (log, node);
          return record;
        }
    }
  return NULL;
}

static void
record_denial (KgeCall *call, KgeDenial denial, KgeSlice object, KgeSlice user)
{
  KgeServer *server = call->server;
  KgeClient *client = call->client;
  g_autofree char *object_text = g_strdup_printf ("%.*s", KGE_PRINT (object));
  g_autofree char *user_text = g_strdup_printf ("%.*s", KGE_PRINT (user));
  const char *context = client->flags & KGE_CLIENT_SCRIPT ? "lua"
                        : client->flags & KGE_CLIENT_NO_WAITING || client->transaction != NULL
                            ? "multi"
                            : "toplevel";
  KgeDenialRecord wanted = { 0, 0, denial, context, object_text, user_text, NULL, server->now };
  KgeDenialRecord *record = take_like_record (&server->acl->log, &wanted);
  GString *description = g_string_new (NULL);

  if (record == NULL)
    {
      record = g_memdup2 (&wanted, sizeof wanted);
      record->id = server->acl->next_record_id++;
      object_text = user_text = NULL;
    }
  kge_client_describe (server->current != NULL ? server->current : client, description);
  g_free (record->client);
  record->client = g_string_free (description, FALSE);
  record->count++;
  record->updated_at = server->now;
  g_queue_push_head (&server->acl->log, record);
  kge_acl_trim_log (server, server->config->acllog_max_len);
  server->stats.denied[denial]++;
}

/* Only digests are compared, so the time that it takes tells nothing about a password. */
static gboolean
accepts_password (const KgeUser *user, KgeSlice password)
{
  g_autofree char *digest = NULL;

  if (user->needs_no_password)
    return TRUE;
  digest = g_compute_checksum_for_data (G_CHECKSUM_SHA256, (const guchar *) password.data,
                                        password.length);
  return g_ptr_array_find_with_equal_func (user->passwords, digest, g_str_equal, NULL);
}

gboolean
kge_acl_authenticate (KgeCall *call, KgeSlice name, KgeSlice password)
{
  g_autofree char *text = g_strndup (name.data, name.length);
  KgeUser *user =
      strlen (text) == name.length ? g_tree_lookup (call->server->acl->users, text) : NULL;

  if (user == NULL || !user->is_enabled || !accepts_password (user, password))
    {
      record_denial (call, KGE_DENIED_AUTH, KGE_LITERAL ("AUTH"), name);
      return kge_reply_error (call,
                              "WRONGPASS invalid username-password pair or user is disabled.");
    }
  call->client->user = user;
  call->client->flags &= ~KGE_CLIENT_NEEDS_AUTH;
  return TRUE;
}

static char *
explain (const KgeUser *user, KgeCommandSlot *slot, KgeObjection objection, const KgeSlice *object)
{
  const char *kind = objection.denial == KGE_DENIED_KEY ? "key" : "channel";

  if (objection.denial == KGE_DENIED_COMMAND)
    return g_strdup_printf ("User %s has no permissions to run the '%s' command", user->name,
                            slot->full_name);
  if (object == NULL)
    return g_strdup_printf ("No permissions to access a %s", kind);
  return g_strdup_printf ("User %s has no permissions to access the '%.*s' %s", user->name,
                          KGE_PRINT (*object), kind);
}

char *
kge_acl_explain (const KgeUser *user, KgeCommandSlot *slot, int argc, const KgeSlice *argv)
{
  KgeObjection objection;

  if (kge_user_may_call (user, slot, argc, argv, &objection))
    return NULL;
  return explain (user, slot, objection, &argv[objection.index]);
}

char *
kge_acl_check (KgeCall *call, KgeCommandSlot *slot, gboolean record)
{
  const KgeUser *user = call->client->user;
  KgeObjection objection;

  if (G_LIKELY (user == NULL || user->is_unrestricted)
      || kge_user_may_call (user, slot, call->argc, call->argv, &objection))
    return NULL;
  if (record)
    record_denial (call, objection.denial,
                   objection.index > 0 ? call->argv[objection.index]
                                       : kge_slice_of (slot->full_name),
                   kge_slice_of (user->name));
  return explain (user, slot, objection, NULL);
}
