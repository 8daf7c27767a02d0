#pragma once

#include "kg-document.h"
#include "kg-import.h"

G_BEGIN_DECLS

/* The text of a file, or of the YAML file in a ZIP, without a byte order mark. Bytes that are not
 * UTF-8 become U+FFFD, which is harmless in comments and refused in settings. */
char *kg_import_load_text (const char *path, GError **error);

/* Adds @profile, or a note of @problem (which may be NULL) or of why the profile is not valid. */
void kg_import_add (KgImport *self, KgProfile *profile, const GError *problem);
void kg_import_note (KgImport *self, KgProfile *profile, const char *text);

void kg_import_ardm (KgImport *self, JsonNode *root);
void kg_import_redis_insight (KgImport *self, JsonNode *root);
void kg_import_tiny_rdm (KgImport *self, JsonNode *root);

/* Reads the files beside @path that Spring would read with it. */
gboolean kg_import_spring (KgImport *self, const char *path, const char *text, GError **error);

G_END_DECLS
