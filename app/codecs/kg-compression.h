/* What the compression codecs share. */

#pragma once

#include "kg-codecs-private.h"

G_BEGIN_DECLS

typedef enum
{
  KG_EXPAND_MORE,
  KG_EXPAND_DONE,
  KG_EXPAND_DAMAGED,
} KgExpandStatus;

/* One step of a streaming decoder. Both sizes come in as what there is, and go out as what it used.
 */
typedef KgExpandStatus (*KgExpandFunc) (gpointer decoder,
                                        const guint8 *in,
                                        gsize *in_size,
                                        guint8 *out,
                                        gsize *out_size);

/* Runs @step over the input from @offset, up to the limit of size, and sets the layer's output. */
gboolean kg_compression_expand (KgLayer *layer,
                                gsize offset,
                                KgExpandFunc step,
                                gpointer decoder,
                                const KgDecodeOptions *options,
                                GError **error);

gboolean kg_compression_fail (GError **error);

typedef GBytes *(*KgCompressFunc) (const KgLayer *layer, GBytes *plain, int level);

/* Compresses @plain at the level that reproduces the layer's input, or else at the first of
 * @levels, which end with -1. Formats do not record their level, so only a trial finds it. */
GBytes *kg_compression_repeat (const KgLayer *layer,
                               GBytes *plain,
                               KgCompressFunc compress,
                               const int *levels);

G_END_DECLS
