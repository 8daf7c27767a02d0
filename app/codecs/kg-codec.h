/* One way of reading bytes. Codecs stack: a wrapper (Base64, gzip) turns bytes into other bytes,
 * and the last codec of a chain (JSON, Java, hex) says how those are shown. See kg-chain.h. */

#pragma once

#include "kg-codec-error.h"
#include "kg-tree.h"

#include <gio/gio.h>

G_BEGIN_DECLS

/* Limits, which docs/codecs.md states */
#define KG_CODEC_MAX_SIZE ((gsize) 64 << 20)
#define KG_CODEC_MAX_DEPTH 256
#define KG_CODEC_MAX_NODES 3000000
#define KG_CODEC_MAX_LAYERS 8

typedef enum
{
  KG_VIEW_NONE, /* a wrapper */
  KG_VIEW_TEXT,
  KG_VIEW_ESCAPED,
  KG_VIEW_JSON,
  KG_VIEW_TIMESTAMP,
  KG_VIEW_HEX,
  KG_VIEW_BITS,
  KG_VIEW_TREE,
  KG_VIEW_IMAGE,
} KgViewKind;

/* What a codec makes of bytes at a glance. */
typedef enum
{
  KG_SIGN_NONE,
  KG_SIGN_WEAK,   /* they could be this format, as could much else: a failure is not reported */
  KG_SIGN_STRONG, /* they bear its mark */
} KgSign;

typedef struct
{
  gsize max_size; /* of what one layer expands to */
  gsize max_nodes;
  GCancellable *cancellable;
  GPtrArray *formatters; /* of KgFormatter */
  GBytes *key;
  GBytes *field;
} KgDecodeOptions;

typedef struct _KgCodec KgCodec;

/* One codec applied to some bytes. It does not change once it is decoded. */
typedef struct
{
  const KgCodec *codec;
  char *id;
  char *name;
  GBytes *input;
  GBytes *output; /* what the next layer or the view gets */
  KgTree *tree;
  char *note;      /* for the user: a description, or where and why reading stopped */
  char *read_only; /* why edits cannot be written back, or NULL */
  guint variant;   /* the codec's own record of how the input was written */
  gpointer state;
  GDestroyNotify free_state;
  gboolean guessed; /* it comes from a weak sign, so the codec should reject all that is unusual */
} KgLayer;

struct _KgCodec
{
  const char *id;
  const char *name; /* untranslated */
  KgViewKind view;

  /* NULL if only the user can choose it. */
  KgSign (*sniff) (const guint8 *data, gsize length);

  /* Fills in @layer from its input. If it leaves no output, that is the input itself. */
  gboolean (*decode) (KgLayer *layer, const KgDecodeOptions *options, GError **error);

  /* The input that would have given @output. NULL if the two are the same. */
  GBytes *(*encode) (const KgLayer *layer, GBytes *output, GError **error);

  /* Refuses an edited output that is no longer in the format. */
  gboolean (*check) (const KgLayer *layer, GBytes *output, GError **error);

  /* Appends what replaces the bytes of an editable @node when its value becomes @text. */
  gboolean (*edit) (GString *out,
                    const guint8 *source,
                    const KgNode *node,
                    const GString *text,
                    GError **error);

  /* Nodes are edited as they are spelt in the source, not as their bare values. */
  gboolean edits_source;
};

/* All built-in codecs, in the order in which detection tries them, then NULL. */
const KgCodec *const *kg_codec_list (void);
const KgCodec *kg_codec_find (const char *id);

G_END_DECLS
