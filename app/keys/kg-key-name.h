/* A key's name as the index packs it: a four-byte header and the text that people read, which for
 * a JDK-serialised key is its plain name. */

#pragma once

#include <glib.h>

typedef enum
{
  KG_NAME_PLAIN,
  KG_NAME_JAVA_STRING,
  KG_NAME_JAVA_LONG_OR_UUID,
  KG_NAME_JAVA_INTEGER,
} KgNameForm;

typedef struct
{
  guint32 length : 30;
  guint32 serialised : 2; /* a KgNameForm */
  char text[];
} KgKeyName;

/* The key's own bytes. */
GBytes *kg_key_name_dup_bytes (const KgKeyName *self);

/* Natural order: runs of digits compare as numbers, and each letter stands beside its capital. Only
 * equal keys compare equal. No tie is put off until later in the text, so the names under any
 * folder are neighbours, whatever the separator. */
int kg_key_name_compare (const KgKeyName *a, const KgKeyName *b);

/* How many bytes @a and @b share at their start, up to @limit. */
gsize kg_key_name_count_shared (const KgKeyName *a, const KgKeyName *b, gsize limit);

/* A number that sums up the text from @start on, or from the start of the number that lies there.
 * Of two names that share @start bytes, the one with the lower number comes first. */
guint64 kg_key_name_abridge (const KgKeyName *self, gsize start);

/* Whether @self lies in the folder that the first @length bytes of @member spell. */
gboolean kg_key_name_shares_folder (const KgKeyName *self, const KgKeyName *member, gsize length);

/* Where the separator that ends the folder name starting at @start lies, or 0 if the rest is the
 * name of a key. No folder name is empty, and none ends inside {braces}. */
gsize kg_key_name_find_separator (const KgKeyName *self, gsize start, const GString *separator);

/* How many bytes there are up to and including the last @byte; 0 if there is none. */
gsize kg_key_name_measure_reach (const KgKeyName *self, char byte);

/* Whether @separator stands at @offset. */
gboolean kg_key_name_has_separator (const KgKeyName *self, gsize offset, const GString *separator);
