/* Connections from other programs' files: exports of Keyglass, Another Redis Desktop Manager, Tiny
 * RDM and RedisInsight, and Spring Boot's configuration. The contents tell which it is. */

#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

#define KG_IMPORT_MAX_SIZE (10 * 1024 * 1024)
#define KG_IMPORT_MAX_PROFILES 1000

typedef struct
{
  const char *source;  /* "Tiny RDM" and the like */
  GPtrArray *profiles; /* valid, and with new ids, so that saving them replaces nothing */
  GPtrArray *notes;    /* a sentence for each entry that was left out or needs attention */
} KgImport;

/* Blocks. Fails if no connection can be had. No message holds a secret. */
KgImport *kg_import_read (const char *path, GError **error);
void kg_import_free (KgImport *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgImport, kg_import_free)

G_END_DECLS
