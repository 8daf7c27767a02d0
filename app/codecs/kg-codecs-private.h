/* The built-in codecs, and what they share. */

#pragma once

#include "kg-codec.h"

#include <glib/gi18n.h>
#include <string.h>

G_BEGIN_DECLS

extern const KgCodec kg_codec_base64;
extern const KgCodec kg_codec_bits;
extern const KgCodec kg_codec_brotli;
extern const KgCodec kg_codec_deflate;
extern const KgCodec kg_codec_escaped;
extern const KgCodec kg_codec_formatter;
extern const KgCodec kg_codec_gzip;
extern const KgCodec kg_codec_hex;
extern const KgCodec kg_codec_image;
extern const KgCodec kg_codec_java;
extern const KgCodec kg_codec_java_string;
extern const KgCodec kg_codec_json;
extern const KgCodec kg_codec_json_string;
extern const KgCodec kg_codec_json_tree;
extern const KgCodec kg_codec_kryo;
extern const KgCodec kg_codec_kryo_string;
extern const KgCodec kg_codec_lz4;
extern const KgCodec kg_codec_msgpack;
extern const KgCodec kg_codec_php;
extern const KgCodec kg_codec_pickle;
extern const KgCodec kg_codec_protobuf;
extern const KgCodec kg_codec_snappy;
extern const KgCodec kg_codec_text;
extern const KgCodec kg_codec_timestamp;
extern const KgCodec kg_codec_zstd;

/* @literal may hold NULs. */
#define KG_HAS_PREFIX(data, length, literal)                                                       \
  ((length) >= sizeof (literal) - 1 && memcmp ((data), (literal), sizeof (literal) - 1) == 0)

/* Each sets @error and returns FALSE. */
gboolean kg_codec_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
gboolean kg_codec_fail_size (GError **error, const KgDecodeOptions *options);

/* Makes a decoded @layer read-only, for @reason, unless encoding its output gives its input. */
void kg_layer_require_identity (KgLayer *layer, const char *reason);

/* Whether this is UTF-8 without controls other than those of white space and terminal colours. */
gboolean kg_codec_is_text (const void *data, gsize length);

guint64 kg_codec_read_big_endian (const guint8 *data, guint size);
guint64 kg_codec_read_little_endian (const guint8 *data, guint size);

G_END_DECLS
