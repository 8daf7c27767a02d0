#include "server/permission.h"

#include "base/glob.h"
#include "server/server.h"

typedef struct
{
  const KgeSelector *selector;
  const KgeSlice *argv;
  int denied_index; /* 0 while all is well. */
} KeyCheck;

static gboolean
allows_first_argument (const KgeSelector *selector, const KgeCommandSlot *slot, KgeSlice argument)
{
  gsize length = strlen (slot->full_name);

  for (guint i = selector->command_rules->len; i-- > 0;)
    {
      const char *rule = selector->command_rules->pdata[i];

      if (g_str_has_prefix (rule, "-@") && kge_slot_is_in_category (slot, kge_slice_of (rule + 2)))
        return FALSE;
      if (rule[0] == '+' && strncmp (rule + 1, slot->full_name, length) == 0
          && rule[length + 1] == '|' && kge_slice_is (argument, rule + length + 2))
        return TRUE;
    }
  return FALSE;
}

static gboolean
allows_command (const KgeSelector *selector,
                const KgeCommandSlot *slot,
                int argc,
                const KgeSlice *argv)
{
  return selector->commands[slot->id / 64] >> slot->id % 64 & 1
         || slot->command->flags & KGE_CMD_NO_AUTH
         || (selector->has_first_arguments && argc > 1
             && allows_first_argument (selector, slot, argv[1]));
}

static void
check_key (int index, KgeKeyUse use, void *user_data)
{
  KeyCheck *check = user_data;
  GArray *keys = check->selector->keys;
  guint needed = (use & KGE_USE_ACCESS ? KGE_MAY_READ : 0)
                 | (use & (KGE_USE_UPDATE | KGE_USE_INSERT | KGE_USE_DELETE) ? KGE_MAY_WRITE : 0);

  if (use & KGE_USE_NOT_KEY || check->denied_index > 0)
    return;
  for (guint i = 0; i < keys->len; i++)
    {
      const KgeKeyPattern *key = &g_array_index (keys, KgeKeyPattern, i);

      if ((key->rights & needed) == needed
          && kge_glob_match (kge_slice_of (key->pattern), check->argv[index]))
        return;
    }
  check->denied_index = index;
}

/* A pattern is allowed only by the very same pattern. */
static gboolean
allows_channel (const KgeSelector *selector, KgeChannelKind kind, KgeSlice name)
{
  for (guint i = 0; i < selector->channels->len; i++)
    {
      KgeSlice allowed = kge_slice_of (selector->channels->pdata[i]);

      if (kind == KGE_CHANNEL_PATTERN ? kge_slice_equal (allowed, name)
                                      : kge_glob_match (allowed, name))
        return TRUE;
    }
  return selector->all_channels;
}

/* The index of the first channel that is not allowed, or 0. */
static int
find_denied_channel (const KgeSelector *selector,
                     const char *command,
                     int argc,
                     const KgeSlice *argv)
{
  gboolean subscribes =
      g_str_has_suffix (command, "subscribe") && strstr (command, "unsub") == NULL;
  int last = subscribes ? argc - 1 : g_str_has_suffix (command, "publish");

  for (int i = 1; i <= last; i++)
    if (!allows_channel (
            selector, g_str_equal (command, "psubscribe") ? KGE_CHANNEL_PATTERN : KGE_CHANNEL_PLAIN,
            argv[i]))
      return i;
  return 0;
}

static gboolean
selector_allows (const KgeSelector *selector,
                 const KgeCommandSlot *slot,
                 int argc,
                 const KgeSlice *argv,
                 KgeObjection *objection)
{
  KeyCheck check = { selector, argv };

  *objection = (KgeObjection){ KGE_DENIED_COMMAND };
  if (!allows_command (selector, slot, argc, argv))
    return FALSE;
  if (!selector->all_keys)
    kge_command_find_keys (slot->command, argc, argv, check_key, &check);
  *objection = (KgeObjection){ KGE_DENIED_KEY, check.denied_index };
  if (objection->index == 0 && slot->command->flags & KGE_CMD_PUBSUB)
    *objection = (KgeObjection){ KGE_DENIED_CHANNEL,
                                 find_denied_channel (selector, slot->full_name, argc, argv) };
  return objection->index == 0;
}

/* Of several objections, the one from the selector that came nearest to allowing is reported. */
gboolean
kge_user_may_call (const KgeUser *user,
                   const KgeCommandSlot *slot,
                   int argc,
                   const KgeSlice *argv,
                   KgeObjection *objection)
{
  *objection = (KgeObjection){ KGE_DENIED_COMMAND };
  for (guint i = 0; i < user->selectors->len; i++)
    {
      KgeObjection own;

      if (selector_allows (user->selectors->pdata[i], slot, argc, argv, &own))
        return TRUE;
      if (own.denial > objection->denial
          || (own.denial == objection->denial && own.index > objection->index))
        *objection = own;
    }
  return FALSE;
}

gboolean
kge_user_may_hear (const KgeUser *user, KgeChannelKind kind, KgeSlice name)
{
  for (guint i = 0; i < user->selectors->len; i++)
    if (allows_channel (user->selectors->pdata[i], kind, name))
      return TRUE;
  return FALSE;
}

static gboolean
reads_all_keys (const KgeSelector *selector)
{
  for (guint i = 0; i < selector->keys->len; i++)
    {
      const KgeKeyPattern *key = &g_array_index (selector->keys, KgeKeyPattern, i);

      if (key->rights & KGE_MAY_READ && g_str_equal (key->pattern, "*"))
        return TRUE;
    }
  return selector->all_keys;
}

gboolean
kge_call_reads_all_keys (const KgeCall *call)
{
  const KgeUser *user = call->client->user;
  const KgeCommandSlot *slot =
      kge_registry_find_full_name (call->server->registry, kge_slice_of (call->command->name));
  KgeObjection objection;

  for (guint i = 0; user != NULL && i < user->selectors->len; i++)
    if (reads_all_keys (user->selectors->pdata[i])
        && selector_allows (user->selectors->pdata[i], slot, call->argc, call->argv, &objection))
      return TRUE;
  return user == NULL;
}
