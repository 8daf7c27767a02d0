/* Programs of the user's that turn a value into readable bytes, and perhaps back. They run from an
 * argument list with a time limit, never through a shell, and only when the user chooses them. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* In a chain, a formatter's id is this and its name. */
#define KG_FORMATTER_PREFIX "formatter:"

#define KG_FORMATTER_DEFAULT_SECONDS 5
#define KG_FORMATTER_MAX_SECONDS 120

/* It does not change once it is made. */
typedef struct
{
  char *name;
  GStrv decode;
  GStrv encode; /* NULL if it only reads */
  guint seconds;
} KgFormatter;

/* @encode may be NULL or empty. Fails with a message for the user. */
KgFormatter *kg_formatter_new (const char *name,
                               const char *const *decode,
                               const char *const *encode,
                               guint seconds,
                               GError **error);
KgFormatter *kg_formatter_ref (KgFormatter *self);
void kg_formatter_unref (KgFormatter *self);

/* Splits a typed command at spaces outside quotes, and joins one again. A backslash is an ordinary
 * character, as in Windows paths, and nothing is expanded. */
GStrv kg_formatter_split_command (const char *command, GError **error);
char *kg_formatter_join_command (const char *const *arguments);

/* The stored formatters. A missing file holds none; a damaged or newer one is an error. */
char *kg_formatters_dup_default_path (void);
GPtrArray *kg_formatters_load (const char *path, GError **error);
gboolean kg_formatters_save (GPtrArray *formatters, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgFormatter, kg_formatter_unref)

G_END_DECLS
