/* What a script declares about itself, in its shebang or when it is registered. */

#pragma once

#include "protocol/reply.h"

typedef enum
{
  KGE_SCRIPT_NO_WRITES = 1 << 0,
  KGE_SCRIPT_ALLOW_OOM = 1 << 1,
  KGE_SCRIPT_ALLOW_STALE = 1 << 2,
  KGE_SCRIPT_NO_CLUSTER = 1 << 3,
  KGE_SCRIPT_ALLOW_CROSS_SLOT = 1 << 4,
  KGE_SCRIPT_UNDECLARED = 1 << 5, /* No shebang: each command is judged when it is called. */
} KgeScriptFlags;

/* What the rows of EVAL, FCALL and their kin have in common. */
#define KGE_CMD_RUNS_SCRIPT                                                                        \
  (KGE_CMD_NO_SCRIPT | KGE_CMD_STALE | KGE_CMD_SKIP_MONITOR | KGE_CMD_NO_MANDATORY_KEYS)

/* Returns 0 for an unknown name. */
KgeScriptFlags kge_script_flag_from_name (KgeSlice name);

void kge_reply_script_flags (KgeCall *call, KgeScriptFlags flags);

/* The flags of @command when it runs a script with @flags. */
guint kge_script_command_flags (const KgeCommand *command, KgeScriptFlags flags);

static inline gboolean
kge_has_shebang (KgeSlice source)
{
  return kge_slice_has_prefix (source, KGE_LITERAL ("#!"));
}

/* The words of the first line, for g_free(); NULL if it has no end or an unbalanced quote. */
KgeSlice *kge_shebang_words (KgeSlice source, gsize *count);

/* What follows a shebang, from its line break on, so that lines keep their numbers. */
KgeSlice kge_skip_shebang (KgeSlice source);

/* Reads the shebang of a script for EVAL, if it has one. */
gboolean kge_script_read_flags (KgeSlice source, KgeScriptFlags *flags, GError **error);

/* Sets an error that is fit to follow "ERR ", and returns FALSE. */
gboolean kge_script_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Reads the SYNC or ASYNC that a FLUSH may have, or replies with the error. */
gboolean kge_script_parse_flush (KgeCall *call, const char *error);
