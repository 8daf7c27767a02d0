/* The list of a multi-part AOF's files, in Redis's layout. */

#pragma once

#include "persist/file.h"

typedef struct
{
  GPtrArray *names;       /* The files to load, in order: the base, if any, then the increments. */
  gboolean has_increment; /* Whether the last of them is one. */
  guint64 sequence;       /* The highest in use. */
} KgeManifest;

gboolean
kge_manifest_load (KgeManifest *manifest, const KgeDisk *disk, const char *path, GError **error);
void kge_manifest_clear (KgeManifest *manifest);

/* The text of a manifest with one base and one increment. Free these three with g_free(). */
char *kge_manifest_format (const char *stem, guint64 sequence);
char *kge_manifest_base_name (const char *stem, guint64 sequence);
char *kge_manifest_increment_name (const char *stem, guint64 sequence);

/* The number in the name of a base or an increment of @stem; 0 for any other name. */
guint64 kge_manifest_sequence_of (const char *name, const char *stem);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgeManifest, kge_manifest_clear)
