#include "server/config.h"

#include "server/directives.h"

gboolean
kge_config_assign (KgeConfig *config,
                   const KgeDirective *directive,
                   const char *value,
                   GError **error)
{
  gsize index = directive - kge_directives;
  char *text = directive->parse (config, directive, value, error);

  if (text == NULL)
    return FALSE;
  g_free (config->texts[index]);
  config->texts[index] = text;
  config->written[index] = TRUE;
  return TRUE;
}

KgeConfig *
kge_config_new (void)
{
  KgeConfig *config = g_new0 (KgeConfig, 1);

  config->texts = g_new0 (char *, kge_directive_count + 1);
  config->written = g_new0 (gboolean, kge_directive_count);
  config->foreign = g_ptr_array_new_with_free_func (g_free);
  config->users = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  config->renames = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  for (gsize i = 0; i < kge_directive_count; i++)
    {
      /* Only `dir` can fail, where the current folder has been removed. */
      if (!kge_config_assign (config, &kge_directives[i], kge_directives[i].initial, NULL))
        config->dir = config->texts[i] = g_get_current_dir ();
      config->written[i] = FALSE;
    }
  return config;
}

void
kge_config_free (KgeConfig *config)
{
  g_array_unref (config->save_rules);
  g_ptr_array_unref (config->renames);
  g_ptr_array_unref (config->users);
  g_ptr_array_unref (config->foreign);
  g_strfreev (config->texts);
  g_free (config->written);
  g_free (config->file);
  g_free (config);
}

gboolean
kge_config_set (KgeConfig *config, const char *name, const char *value, GError **error)
{
  const KgeDirective *directive = kge_directive_find (kge_slice_of (name));

  if (directive == NULL)
    g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG, "there is no such directive");
  else if (kge_config_assign (config, directive, value, error))
    return TRUE;
  g_prefix_error (error, "%s: ", name);
  return FALSE;
}

char *
kge_config_get (const KgeConfig *config, const char *name)
{
  const KgeDirective *directive = kge_directive_find (kge_slice_of (name));

  return directive != NULL ? g_strdup (kge_config_text (config, directive)) : NULL;
}

char *
kge_config_list_ignored (const KgeConfig *config)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) names = NULL;

  for (gsize i = 0; i < kge_directive_count; i++)
    if (config->written[i] && kge_directives[i].flags & KGE_DIRECTIVE_IGNORED)
      g_strv_builder_add (builder, kge_directives[i].name);
  for (guint i = 0; i < config->foreign->len; i++)
    g_strv_builder_add (builder, config->foreign->pdata[i]);
  names = g_strv_builder_end (builder);
  return names[0] != NULL ? g_strjoinv (", ", names) : NULL;
}
