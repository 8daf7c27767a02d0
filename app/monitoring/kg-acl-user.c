#include "kg-acl-user.h"

KgAclUser *
kg_acl_user_parse (const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  KgAclUser *self;
  GString *rules;

  if (g_strv_length (words) < 2 || !g_str_equal (words[0], "user"))
    return NULL;
  self = g_new0 (KgAclUser, 1);
  self->name = g_strdup (words[1]);
  rules = g_string_new (NULL);
  for (char **word = words + 2; *word != NULL; word++)
    {
      if (g_str_equal (*word, "on") || g_str_equal (*word, "off"))
        self->enabled = g_str_equal (*word, "on");
      else if (g_str_equal (*word, "nopass"))
        self->needs_no_password = TRUE;
      else if (**word == '#')
        self->n_passwords++;
      else if (!g_str_has_suffix (*word, "sanitize-payload") || !g_ascii_isalpha (**word))
        g_string_append_printf (rules, "%s%s", rules->len > 0 ? " " : "", *word);
    }
  self->rules = g_string_free (rules, FALSE);
  return self;
}

void
kg_acl_user_free (KgAclUser *self)
{
  g_free (self->name);
  g_free (self->rules);
  g_free (self);
}

/* `reset` would drop the passwords too. Older servers know neither channels nor selectors. */
static void
add_resets (KgRequest *request, const char *old_rules)
{
  kg_request_add_text (request, "resetkeys");
  kg_request_add_text (request, "-@all");
  if (g_regex_match_simple ("(^| )&", old_rules, 0, 0))
    kg_request_add_text (request, "resetchannels");
  if (g_regex_match_simple ("(^| )\\(", old_rules, 0, 0))
    kg_request_add_text (request, "clearselectors");
}

KgRequest *
kg_acl_user_new_change (const KgAclUser *old,
                        const char *name,
                        gboolean enabled,
                        const char *password,
                        const char *rules)
{
  KgRequest *request = kg_request_new_words ("ACL", "SETUSER", name, enabled ? "on" : "off", NULL);
  g_auto (GStrv) words = g_strsplit_set (rules, " \t\r\n", -1);

  if (old != NULL)
    add_resets (request, old->rules);
  for (char **word = words; *word != NULL; word++)
    if (**word != '\0')
      kg_request_add_text (request, *word);
  if (*password != '\0')
    {
      g_autofree char *rule = g_strconcat (">", password, NULL);

      kg_request_add_text (request, "resetpass");
      kg_request_add_text (request, rule);
    }
  return request;
}
