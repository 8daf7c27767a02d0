/* CONFIG REWRITE. A directive's first line gets its present value, and its later lines go; what the
 * file lacks is added at the end. */

#include "base/words.h"
#include "server/directives.h"
#include "server/text-file.h"

static void
append_value (GString *text, const char *value)
{
  gboolean is_plain = value[0] != '\0';

  for (const char *at = value; *at != '\0'; at++)
    is_plain &= g_ascii_isgraph (*at) && strchr ("\"'\\", *at) == NULL;
  g_string_append_c (text, ' ');
  if (is_plain)
    g_string_append (text, value);
  else
    kge_append_quoted (text, kge_slice_of (value));
}

/* Older servers take only so many words on one line. */
static guint
words_per_line (const KgeDirective *directive)
{
  if (directive->parse == kge_setting_save_rules)
    return 2;
  return directive->parse == kge_setting_output_limits ? 4 : G_MAXUINT;
}

static void
append_directive (GString *text, const KgeConfig *config, const KgeDirective *directive)
{
  const char *value = kge_config_text (config, directive);
  gboolean has_words =
      directive->flags & KGE_DIRECTIVE_WORDS && directive->parse != kge_setting_text;
  g_auto (GStrv) words = g_strsplit (value, " ", has_words ? 0 : 1);

  if (value[0] == '\0' && directive->initial[0] == '\0' && has_words)
    return;
  g_string_append (text, directive->name);
  if (value[0] == '\0')
    append_value (text, "");
  for (guint i = 0; words[i] != NULL; i++)
    {
      if (i > 0 && i % words_per_line (directive) == 0)
        g_string_append_printf (text, "\n%s", directive->name);
      append_value (text, words[i]);
    }
  g_string_append_c (text, '\n');
}

/* A pattern may hold quotes, which ACL LIST leaves bare. */
static void
append_user (GString *text, const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", 0);

  g_string_append (text, words[0]);
  for (guint i = 1; words[i] != NULL; i++)
    append_value (text, words[i]);
  g_string_append_c (text, '\n');
}

gboolean
kge_config_rewrite (KgeConfig *config, const char *const *users, GError **error)
{
  g_autofree gboolean *done = g_new0 (gboolean, kge_directive_count);
  g_auto (GStrv) lines = kge_read_lines (config->file, error);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (KgeConfig) initial = kge_config_new ();

  if (lines == NULL)
    return FALSE;
  for (char **line = lines; *line != NULL && (**line != '\0' || line[1] != NULL); line++)
    {
      const char *start = *line + strspn (*line, " \t");
      KgeSlice name = KGE_SLICE (start, strcspn (start, " \t"));
      const KgeDirective *directive = kge_directive_find (name);

      if (directive == NULL && !(users != NULL && kge_slice_is (name, "user")))
        g_string_append_printf (text, "%s\n", *line);
      else if (directive != NULL && !done[directive - kge_directives])
        {
          append_directive (text, config, directive);
          done[directive - kge_directives] = TRUE;
        }
    }
  for (gsize i = 0; i < kge_directive_count; i++)
    if (!done[i] && config->written[i]
        && (!g_str_equal (config->texts[i], initial->texts[i])
            || kge_directives[i].parse == kge_setting_folder))
      append_directive (text, config, &kge_directives[i]);
  for (; users != NULL && *users != NULL; users++)
    append_user (text, *users);
  return kge_replace_text (config->file, text->str, error);
}
