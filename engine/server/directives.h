/* The table of settings. A value is parsed into a canonical text, which CONFIG GET gives back, and
 * into the field of KgeConfig that the row names. */

#pragma once

#include "server/config.h"

typedef struct KgeServer KgeServer;
typedef struct KgeDirective KgeDirective;

typedef enum
{
  KGE_DIRECTIVE_FIXED = 1 << 0,     /* Only before the start. */
  KGE_DIRECTIVE_PROTECTED = 1 << 1, /* Clients need `enable-protected-configs`. */
  KGE_DIRECTIVE_SECRET = 1 << 2,
  KGE_DIRECTIVE_WORDS = 1 << 3,   /* Its value is several words of a line. */
  KGE_DIRECTIVE_IGNORED = 1 << 4, /* Known, and without effect here. */
} KgeDirectiveFlags;

/* Checks @value and stores it in the row's field. Returns the canonical text, for g_free(), or NULL
 * with a reason that can follow the directive's name. */
typedef char *(*KgeParseFunc) (KgeConfig *config,
                               const KgeDirective *directive,
                               const char *value,
                               GError **error);

struct KgeDirective
{
  const char *name;
  const char *initial;
  KgeParseFunc parse;
  gsize field; /* An offset in KgeConfig, or 0 for none. */
  gint64 least;
  gint64 most;
  const char *choices; /* Between spaces; the field gets the index. */
  const char *aliases; /* At most one: an older name, or Valkey's. */
  guint flags;

  /* Optional: makes a running server follow a new value. After a failure it is called again, with
   * the old value restored. */
  gboolean (*apply) (KgeServer *server, GError **error);
};

extern const KgeDirective kge_directives[];
extern const gsize kge_directive_count;

/* By its name or an alias, in any letter case. */
const KgeDirective *kge_directive_find (KgeSlice name);

/* Whether @name is one of the tuning directives of newer servers, which have no row. */
gboolean kge_directive_is_foreign (KgeSlice name);

gboolean kge_config_assign (KgeConfig *config,
                            const KgeDirective *directive,
                            const char *value,
                            GError **error);

static inline const char *
kge_config_text (const KgeConfig *config, const KgeDirective *directive)
{
  return config->texts[directive - kge_directives];
}

/* The names of the settings that were made and have no effect, or NULL. Free with g_free(). */
char *kge_config_list_ignored (const KgeConfig *config);

#define KGE_DECLARE_PARSER(name)                                                                   \
  char *name (KgeConfig *config, const KgeDirective *directive, const char *value, GError **error)

KGE_DECLARE_PARSER (kge_setting_switch);
KGE_DECLARE_PARSER (kge_setting_choice);
KGE_DECLARE_PARSER (kge_setting_integer);
KGE_DECLARE_PARSER (kge_setting_size);
KGE_DECLARE_PARSER (kge_setting_share); /* A size, or a percentage. */
KGE_DECLARE_PARSER (kge_setting_text);
KGE_DECLARE_PARSER (kge_setting_file_name);
KGE_DECLARE_PARSER (kge_setting_folder);
KGE_DECLARE_PARSER (kge_setting_port);
KGE_DECLARE_PARSER (kge_setting_mode);
KGE_DECLARE_PARSER (kge_setting_addresses);
KGE_DECLARE_PARSER (kge_setting_primary);
KGE_DECLARE_PARSER (kge_setting_save_rules);
KGE_DECLARE_PARSER (kge_setting_output_limits);
KGE_DECLARE_PARSER (kge_setting_events);
KGE_DECLARE_PARSER (kge_setting_percentiles);
KGE_DECLARE_PARSER (kge_setting_without_tls);
