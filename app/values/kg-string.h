/* Reading strings of any size: whole if they are small enough, and else a part at a time. */

#pragma once

#include "kg-key.h"

/* Larger strings are shown in parts, and cannot be edited as text. */
#define KG_STRING_WHOLE_LIMIT (32 * 1024 * 1024)

typedef struct
{
  GBytes *bytes;
  gint64 offset;
  gint64 total; /* The length of the whole string. */
} KgStringPart;

void kg_string_part_free (KgStringPart *part);
gboolean kg_string_part_is_whole (const KgStringPart *part);

/* Up to @size bytes from @offset, in one round trip. A RedisJSON document is always read whole. */
void kg_string_read_async (KgKey *key,
                           gint64 offset,
                           gint64 size,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data);
KgStringPart *kg_string_read_finish (GAsyncResult *result, GError **error);

typedef void (*KgProgressFunc) (gint64 offset, gint64 total, gpointer user_data);

/* The first place at or after @offset that holds @needle in any ASCII letter case. The result is -1
 * if there is none, and with an error. */
void kg_string_find_async (KgKey *key,
                           GBytes *needle,
                           gint64 offset,
                           KgProgressFunc progress,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data);
gint64 kg_string_find_finish (GAsyncResult *result, GError **error);

gboolean kg_string_is_hyperloglog (GBytes *start);

/* How much the start of a string looks like a bitmap, which nothing marks. */
typedef enum
{
  KG_BITMAP_UNLIKELY, /* Text, or a format that the codecs know. */
  KG_BITMAP_POSSIBLE,
  KG_BITMAP_LIKELY,
} KgBitmapGuess;

KgBitmapGuess kg_string_guess_bitmap (GBytes *start);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgStringPart, kg_string_part_free)
