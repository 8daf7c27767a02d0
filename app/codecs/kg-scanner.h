/* A parser's place in untrusted bytes, with the tree that it builds. The first failure sticks:
 * later reads give zeros, so a parser need only test kg_scanner_ok() in its loops. */

#pragma once

#include "kg-codecs-private.h"

G_BEGIN_DECLS

typedef struct
{
  const guint8 *data;
  gsize length;
  gsize position;
  KgTree *tree;
  GString *text; /* scratch space for the text of one leaf; see kg_scanner_set_text() */
  GError *error;
  gsize failed_at;
  guint depth;
  gsize n_nodes;
  const KgDecodeOptions *options;
} KgScanner;

void kg_scanner_init (KgScanner *self, GBytes *input, const KgDecodeOptions *options);
void kg_scanner_clear (KgScanner *self);

/* Fails if bytes are left over, then gives @layer the tree under @root, or reports the failure. */
gboolean kg_scanner_finish (KgScanner *self, KgLayer *layer, KgNode *root, GError **error);

/* The same, but after a failure @layer gets what was read, read-only and with the reason. */
void kg_scanner_finish_partly (KgScanner *self, KgLayer *layer, KgNode *root);

static inline gboolean
kg_scanner_ok (const KgScanner *self)
{
  return self->error == NULL;
}

/* The next byte without taking it, or -1. */
static inline int
kg_scanner_peek (const KgScanner *self)
{
  return self->error == NULL && self->position < self->length ? self->data[self->position] : -1;
}

/* @reason is a sentence; the place is added to it. */
void kg_scanner_fail (KgScanner *self, const char *reason);

/* Fails at the byte that was just taken. */
void kg_scanner_reject (KgScanner *self);

/* Returns NULL if there are not that many bytes. */
const guint8 *kg_scanner_take (KgScanner *self, guint64 length);

/* Takes the bytes up to @end, and that byte too. */
const guint8 *kg_scanner_take_until (KgScanner *self, char end, gsize *length);
gboolean kg_scanner_accept (KgScanner *self, const char *word);

guint64 kg_scanner_big_endian (KgScanner *self, guint size);
gint64 kg_scanner_signed (KgScanner *self, guint size);
guint64 kg_scanner_little_endian (KgScanner *self, guint size);
guint64 kg_scanner_varint (KgScanner *self);

/* Brackets one level of nesting. Call leave only if enter succeeded. */
gboolean kg_scanner_enter (KgScanner *self);
void kg_scanner_leave (KgScanner *self);

/* A node that starts here. It is never NULL, even past the limit. */
KgNode *kg_scanner_add (KgScanner *self, KgNode *parent, KgNodeKind kind);

/* Each makes @node a leaf. The first takes the scratch text and empties it. */
void kg_scanner_set_text (KgScanner *self, KgNode *node, KgNodeKind kind);
void kg_scanner_set_slice (KgScanner *self, KgNode *node, KgNodeKind kind, guint64 length);
void kg_scanner_set_integer (KgScanner *self, KgNode *node, gint64 value);
void kg_scanner_set_real (KgScanner *self, KgNode *node, guint64 bits, guint size);
void kg_node_set_boolean (KgNode *node, gboolean value);
void kg_node_set_null (KgNode *node);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgScanner, kg_scanner_clear)

G_END_DECLS
