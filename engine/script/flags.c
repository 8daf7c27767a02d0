#include "script/flags.h"

#include "base/words.h"
#include "keyglass-engine.h"

/* In the order of their bits. */
static const char *const flag_names[] = {
  "no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys",
};

KgeScriptFlags
kge_script_flag_from_name (KgeSlice name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (flag_names); i++)
    if (kge_slice_is (name, flag_names[i]))
      return 1 << i;
  return 0;
}

void
kge_reply_script_flags (KgeCall *call, KgeScriptFlags flags)
{
  kge_reply_set (call, __builtin_popcount (flags));
  for (gsize i = 0; i < G_N_ELEMENTS (flag_names); i++)
    if (flags & (1 << i))
      kge_reply_status (call, flag_names[i]);
}

guint
kge_script_command_flags (const KgeCommand *command, KgeScriptFlags flags)
{
  guint refined = command->flags & ~(KGE_CMD_STALE | KGE_CMD_MAY_REPLICATE);

  if (flags & KGE_SCRIPT_UNDECLARED)
    return command->flags;
  if (!(flags & KGE_SCRIPT_NO_WRITES))
    refined |= flags & KGE_SCRIPT_ALLOW_OOM ? KGE_CMD_WRITE : KGE_CMD_GROW;
  return flags & KGE_SCRIPT_ALLOW_STALE ? refined | KGE_CMD_STALE : refined;
}

KgeSlice *
kge_shebang_words (KgeSlice source, gsize *count)
{
  const char *end = memchr (source.data, '\n', source.length);

  return end != NULL ? kge_split_words (KGE_SLICE (source.data, end - source.data), count) : NULL;
}

KgeSlice
kge_skip_shebang (KgeSlice source)
{
  const char *end = kge_has_shebang (source) ? memchr (source.data, '\n', source.length) : NULL;

  return end != NULL ? KGE_SLICE (end, source.data + source.length - end) : source;
}

static gboolean
read_flag_list (const char *list, KgeScriptFlags *flags, GError **error)
{
  g_auto (GStrv) names = g_strsplit (list, ",", -1);

  for (char **name = names; *name != NULL; name++)
    {
      KgeScriptFlags flag = kge_script_flag_from_name (kge_slice_of (*name));

      if (flag == 0)
        return kge_script_fail (error, "Unexpected flag in script shebang: %.128s", *name);
      *flags |= flag;
    }
  return TRUE;
}

gboolean
kge_script_read_flags (KgeSlice source, KgeScriptFlags *flags, GError **error)
{
  g_autofree KgeSlice *words = NULL;
  gsize count;

  *flags = kge_has_shebang (source) ? 0 : KGE_SCRIPT_UNDECLARED;
  if (*flags != 0)
    return TRUE;
  if ((words = kge_shebang_words (source, &count)) == NULL)
    return kge_script_fail (error, "Invalid script shebang");
  if (!g_str_equal (words[0].data, "#!lua"))
    return kge_script_fail (error, "Unexpected engine in script shebang: %.*s",
                            KGE_PRINT (words[0]));
  for (gsize i = 1; i < count; i++)
    {
      if (!g_str_has_prefix (words[i].data, "flags="))
        return kge_script_fail (error, "Unknown lua shebang option: %.*s", KGE_PRINT (words[i]));
      if (!read_flag_list (words[i].data + strlen ("flags="), flags, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
kge_script_fail (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (KGE_ERROR, KGE_ERROR_SCRIPT, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
kge_script_parse_flush (KgeCall *call, const char *error)
{
  return call->argc == 2
         || (call->argc == 3
             && (kge_slice_is (call->argv[2], "sync") || kge_slice_is (call->argv[2], "async")))
         || kge_reply_error (call, "%s", error);
}
