#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Replaces the file at @path in one step, readable by its owner alone. */
gboolean kg_private_file_write (const char *path, const char *text, GError **error);

/* The same for contents that @fill writes as they come. If it fails, an older @file stays as it
 * was, and no new one is left to pass for whole. It blocks. */
typedef gboolean (*KgFillFunc) (GOutputStream *output, gpointer data, GError **error);
gboolean kg_private_file_fill (GFile *file, KgFillFunc fill, gpointer data, GError **error);

/* A key file whose @group has this version. It is empty if there is no file, and NULL if there is
 * one that is damaged or of another version, which must be left alone. */
GKeyFile *kg_private_file_load_keys (const char *path, const char *group, int version);

G_END_DECLS
