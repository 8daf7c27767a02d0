/* ACL rules: applying them to a user, and writing them back. */

#include "server/user.h"

#include "keyglass-engine.h"

#define DIGEST_LENGTH 64
#define SYNTAX_ERROR "Syntax error"
#define UNKNOWN_NAME "Unknown command or category name in ACL"

static void
clear_key_pattern (KgeKeyPattern *key)
{
  g_free (key->pattern);
}

static KgeSelector *
new_selector (gboolean all_channels)
{
  KgeSelector *selector = g_new0 (KgeSelector, 1);

  selector->command_rules = g_ptr_array_new_with_free_func (g_free);
  selector->keys = g_array_new (FALSE, FALSE, sizeof (KgeKeyPattern));
  g_array_set_clear_func (selector->keys, (GDestroyNotify) clear_key_pattern);
  selector->channels = g_ptr_array_new_with_free_func (g_free);
  selector->all_channels = all_channels;
  return selector;
}

static void
free_selector (KgeSelector *selector)
{
  g_ptr_array_unref (selector->command_rules);
  g_array_unref (selector->keys);
  g_ptr_array_unref (selector->channels);
  g_free (selector);
}

static void
reset (KgeUser *user)
{
  user->is_enabled = user->needs_no_password = user->skips_sanitizing = FALSE;
  g_ptr_array_set_size (user->passwords, 0);
  g_ptr_array_set_size (user->selectors, 0);
  g_ptr_array_add (user->selectors, new_selector (user->gets_all_channels));
}

KgeUser *
kge_user_new (const char *name, gboolean gets_all_channels)
{
  KgeUser *user = g_new0 (KgeUser, 1);

  user->name = g_strdup (name);
  user->gets_all_channels = gets_all_channels;
  user->passwords = g_ptr_array_new_with_free_func (g_free);
  user->selectors = g_ptr_array_new_with_free_func ((GDestroyNotify) free_selector);
  reset (user);
  return user;
}

KgeUser *
kge_user_copy (const KgeUser *user, KgeRegistry *registry)
{
  KgeUser *copy = kge_user_new (user->name, user->gets_all_channels);
  g_auto (GStrv) rules = kge_user_describe (user);

  kge_user_apply_words (copy, registry, (const char *const *) rules, NULL);
  return copy;
}

void
kge_user_free (KgeUser *user)
{
  g_ptr_array_unref (user->selectors);
  g_ptr_array_unref (user->passwords);
  g_free (user->name);
  g_free (user);
}

static gboolean
is (const char *rule, const char *word)
{
  return g_ascii_strcasecmp (rule, word) == 0;
}

static void
add_once (GPtrArray *texts, const char *text)
{
  if (!g_ptr_array_find_with_equal_func (texts, text, g_str_equal, NULL))
    g_ptr_array_add (texts, g_strdup (text));
}

static const char *
add_key_pattern (KgeSelector *selector, const char *rule)
{
  gsize letters = rule[0] == '%' ? strspn (rule + 1, "RWrw") : 0;
  const char *pattern = rule + (rule[0] == '%' ? letters + 2 : 1);
  KgeKeyPattern key = { NULL, rule[0] == '%' ? 0 : KGE_MAY_ALL };

  if (selector->all_keys)
    return "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not "
           "have any effect. Try 'resetkeys' to start with an empty list of patterns";
  if (pattern[-1] != '~' || (rule[0] == '%' && letters == 0)
      || strpbrk (pattern, " \t\r\n") != NULL)
    return SYNTAX_ERROR;
  for (gsize i = 1; i <= letters; i++)
    key.rights |= g_ascii_toupper (rule[i]) == 'R' ? KGE_MAY_READ : KGE_MAY_WRITE;
  for (guint i = 0; i < selector->keys->len; i++)
    if (g_str_equal (g_array_index (selector->keys, KgeKeyPattern, i).pattern, pattern))
      {
        g_array_index (selector->keys, KgeKeyPattern, i).rights |= key.rights;
        return NULL;
      }
  key.pattern = g_strdup (pattern);
  g_array_append_val (selector->keys, key);
  return NULL;
}

static const char *
add_channel_pattern (KgeSelector *selector, const char *pattern)
{
  if (selector->all_channels)
    return "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does "
           "not have any effect. Try 'resetchannels' to start with an empty list of channels";
  if (strpbrk (pattern, " \t\r\n") != NULL)
    return SYNTAX_ERROR;
  add_once (selector->channels, pattern);
  return NULL;
}

static void
allow_slot (KgeSelector *selector, const KgeCommandSlot *slot, gboolean allowed)
{
  guint64 *word = &selector->commands[slot->id / 64];

  *word = (*word & ~((guint64) 1 << slot->id % 64)) | (guint64) allowed << slot->id % 64;
}

static const char *
allow_category (KgeSelector *selector, KgeRegistry *registry, const char *rule)
{
  int index = kge_choice_index (KGE_ACL_CATEGORY_NAMES, kge_slice_of (rule + 2));
  guint count = 0;
  KgeCommandSlot *slots = registry != NULL ? kge_registry_slots (registry, &count) : NULL;

  if (index < 0)
    return UNKNOWN_NAME;
  for (guint i = 0; i < count; i++)
    if (kge_slot_categories (&slots[i]) & 1u << index)
      allow_slot (selector, &slots[i], rule[0] == '+');
  return NULL;
}

static const char *
allow_command (KgeSelector *selector, KgeRegistry *registry, const char *rule)
{
  const char *bar = strrchr (rule, '|');
  KgeCommandSlot *slot = kge_registry_find_full_name (registry, kge_slice_of (rule + 1));

  if (slot != NULL)
    {
      allow_slot (selector, slot, rule[0] == '+');
      for (guint i = 0; i < slot->subcommand_count; i++)
        allow_slot (selector, &slot->subcommands[i], rule[0] == '+');
      return NULL;
    }
  if (bar == NULL || rule[0] == '-'
      || (slot = kge_registry_find_full_name (registry, KGE_SLICE (rule + 1, bar - rule - 1)))
             == NULL)
    return UNKNOWN_NAME;
  if (slot->container != NULL)
    return "Allowing first-arg of a subcommand is not supported";
  if (bar[1] == '\0')
    return SYNTAX_ERROR;
  if (slot->subcommands != NULL)
    return UNKNOWN_NAME;
  selector->has_first_arguments = TRUE;
  return NULL;
}

static const char *
add_command_rule (KgeSelector *selector, KgeRegistry *registry, const char *text)
{
  g_autofree char *rule = g_ascii_strdown (text, -1);
  gsize length = strlen (rule + 1);
  const char *fault = rule[1] == '@'     ? allow_category (selector, registry, rule)
                      : registry != NULL ? allow_command (selector, registry, rule)
                                         : NULL;

  if (fault != NULL)
    return fault;

  /* The new rule overrides the older ones about the same name, and about its subcommands. */
  for (guint i = selector->command_rules->len; i-- > 0;)
    {
      const char *old = (char *) selector->command_rules->pdata[i] + 1;

      if (strncmp (old, rule + 1, length) == 0 && (old[length] == '\0' || old[length] == '|'))
        g_ptr_array_remove_index (selector->command_rules, i);
    }
  g_ptr_array_add (selector->command_rules, g_steal_pointer (&rule));
  return NULL;
}

/* These return NULL, or why the rule is refused. */
static const char *
apply_to_selector (KgeSelector *selector, KgeRegistry *registry, const char *rule)
{
  if (is (rule, "allkeys") || is (rule, "~*") || is (rule, "resetkeys"))
    {
      selector->all_keys = !is (rule, "resetkeys");
      g_array_set_size (selector->keys, 0);
    }
  else if (is (rule, "allchannels") || is (rule, "&*") || is (rule, "resetchannels"))
    {
      selector->all_channels = !is (rule, "resetchannels");
      g_ptr_array_set_size (selector->channels, 0);
    }
  else if (is (rule, "allcommands") || is (rule, "+@all") || is (rule, "nocommands")
           || is (rule, "-@all"))
    {
      selector->starts_open = is (rule, "allcommands") || is (rule, "+@all");
      memset (selector->commands, selector->starts_open ? 0xFF : 0, sizeof selector->commands);
      g_ptr_array_set_size (selector->command_rules, 0);
    }
  else if (rule[0] == '~' || rule[0] == '%')
    return add_key_pattern (selector, rule);
  else if (rule[0] == '&')
    return add_channel_pattern (selector, rule + 1);
  else if (rule[0] == '+' || rule[0] == '-')
    return add_command_rule (selector, registry, rule);
  else
    return SYNTAX_ERROR;
  return NULL;
}

static const char *
add_selector (KgeUser *user, KgeRegistry *registry, const char *rule)
{
  g_autofree char *inside = g_strndup (rule + 1, strlen (rule) - 2);
  g_auto (GStrv) words = g_strsplit (inside, " ", 0);
  KgeSelector *selector = new_selector (user->gets_all_channels);
  const char *fault = NULL;

  g_ptr_array_add (user->selectors, selector);
  for (char **word = words; *word != NULL && fault == NULL; word++)
    if (**word != '\0')
      fault = apply_to_selector (selector, registry, *word);
  return fault;
}

static const char *
change_password (KgeUser *user, const char *rule)
{
  g_autofree char *digest = strchr ("<>", rule[0]) != NULL
                                ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, rule + 1, -1)
                                : g_strdup (rule + 1);
  guint index;

  if (strlen (digest) != DIGEST_LENGTH || strspn (digest, "0123456789abcdef") != DIGEST_LENGTH)
    return "The password hash must be exactly 64 characters and contain only lowercase hexadecimal "
           "characters";
  if (rule[0] == '>' || rule[0] == '#')
    {
      add_once (user->passwords, digest);
      user->needs_no_password = FALSE;
    }
  else if (g_ptr_array_find_with_equal_func (user->passwords, digest, g_str_equal, &index))
    g_ptr_array_remove_index (user->passwords, index);
  else
    return "The password you are trying to remove from the user does not exist";
  return NULL;
}

static const char *
apply_rule (KgeUser *user, KgeRegistry *registry, const char *rule)
{
  if (rule[0] == '\0')
    return NULL;
  if (strchr ("><#!", rule[0]) != NULL)
    return change_password (user, rule);
  if (rule[0] == '(')
    return add_selector (user, registry, rule);

  if (is (rule, "on") || is (rule, "off"))
    user->is_enabled = is (rule, "on");
  else if (is (rule, "sanitize-payload") || is (rule, "skip-sanitize-payload"))
    user->skips_sanitizing = is (rule, "skip-sanitize-payload");
  else if (is (rule, "nopass") || is (rule, "resetpass"))
    {
      user->needs_no_password = is (rule, "nopass");
      g_ptr_array_set_size (user->passwords, 0);
    }
  else if (is (rule, "clearselectors"))
    g_ptr_array_set_size (user->selectors, 1);
  else if (is (rule, "reset"))
    reset (user);
  else
    return apply_to_selector (user->selectors->pdata[0], registry, rule);
  return NULL;
}

gboolean
kge_user_apply_words (KgeUser *user,
                      KgeRegistry *registry,
                      const char *const *words,
                      GError **error)
{
  const KgeSelector *own;

  while (*words != NULL)
    {
      const char *first = *words++;
      g_autoptr (GString) rule = g_string_new (first);
      const char *fault;

      /* A selector may be spread over several words. */
      while (first[0] == '(' && !g_str_has_suffix (rule->str, ")") && *words != NULL)
        g_string_append_printf (rule, " %s", *words++);
      if (first[0] == '(' && !g_str_has_suffix (rule->str, ")"))
        g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG,
                     "Unmatched parenthesis in acl selector starting at '%s'.", first);
      else if ((fault = apply_rule (user, registry, rule->str)) != NULL)
        g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG, "Error in ACL SETUSER modifier '%s': %s",
                     first[0] == '<' ? "<..." : rule->str, fault);
      else
        continue;
      return FALSE;
    }
  own = user->selectors->pdata[0];
  user->is_unrestricted =
      own->starts_open && own->command_rules->len == 0 && own->all_keys && own->all_channels;
  return TRUE;
}

static void
list_keys (const KgeSelector *selector, GPtrArray *words)
{
  static const char *const marks[] = { "", "%R~", "%W~", "~" };

  if (selector->all_keys)
    g_ptr_array_add (words, g_strdup ("~*"));
  for (guint i = 0; i < selector->keys->len; i++)
    {
      const KgeKeyPattern *key = &g_array_index (selector->keys, KgeKeyPattern, i);

      g_ptr_array_add (words, g_strconcat (marks[key->rights], key->pattern, NULL));
    }
}

static void
list_channels (const KgeSelector *selector, GPtrArray *words)
{
  if (selector->all_channels)
    g_ptr_array_add (words, g_strdup ("&*"));
  for (guint i = 0; i < selector->channels->len; i++)
    g_ptr_array_add (words, g_strconcat ("&", selector->channels->pdata[i], NULL));
}

static void
list_commands (const KgeSelector *selector, GPtrArray *words)
{
  g_ptr_array_add (words, g_strdup (selector->starts_open ? "+@all" : "-@all"));
  g_ptr_array_extend (words, selector->command_rules, (GCopyFunc) g_strdup, NULL);
}

static void
list_selector (const KgeSelector *selector, GPtrArray *words)
{
  list_keys (selector, words);
  if (!selector->all_channels)
    g_ptr_array_add (words, g_strdup ("resetchannels"));
  list_channels (selector, words);
  list_commands (selector, words);
}

static char *
join (const KgeSelector *selector, void (*list) (const KgeSelector *, GPtrArray *))
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);

  list (selector, words);
  g_ptr_array_add (words, NULL);
  return g_strjoinv (" ", (char **) words->pdata);
}

char *
kge_selector_describe_commands (const KgeSelector *selector)
{
  return join (selector, list_commands);
}

char *
kge_selector_describe_keys (const KgeSelector *selector)
{
  return join (selector, list_keys);
}

char *
kge_selector_describe_channels (const KgeSelector *selector)
{
  return join (selector, list_channels);
}

GStrv
kge_user_describe (const KgeUser *user)
{
  GPtrArray *words = g_ptr_array_new ();

  g_ptr_array_add (words, g_strdup (user->is_enabled ? "on" : "off"));
  if (user->needs_no_password)
    g_ptr_array_add (words, g_strdup ("nopass"));
  g_ptr_array_add (
      words, g_strdup (user->skips_sanitizing ? "skip-sanitize-payload" : "sanitize-payload"));
  for (guint i = 0; i < user->passwords->len; i++)
    g_ptr_array_add (words, g_strconcat ("#", user->passwords->pdata[i], NULL));
  list_selector (user->selectors->pdata[0], words);
  for (guint i = 1; i < user->selectors->len; i++)
    {
      g_autofree char *rules = join (user->selectors->pdata[i], list_selector);

      g_ptr_array_add (words, g_strconcat ("(", rules, ")", NULL));
    }
  g_ptr_array_add (words, NULL);
  return (GStrv) g_ptr_array_free (words, FALSE);
}
