#include "kg-scanner.h"

#include "kg-scalar.h"

#define NODES_BETWEEN_CANCEL_CHECKS 4096

void
kg_scanner_init (KgScanner *self, GBytes *input, const KgDecodeOptions *options)
{
  *self =
      (KgScanner){ .tree = kg_tree_new (input), .text = g_string_new (NULL), .options = options };
  self->data = g_bytes_get_data (input, &self->length);
  if (self->data == NULL)
    self->data = (const guint8 *) "";
}

void
kg_scanner_clear (KgScanner *self)
{
  g_clear_pointer (&self->tree, kg_tree_unref);
  g_clear_error (&self->error);
  if (self->text != NULL)
    g_string_free (g_steal_pointer (&self->text), TRUE);
}

static void
fail_with (KgScanner *self, KgCodecError code, const char *reason)
{
  if (self->error != NULL)
    return;
  self->failed_at = self->position;
  /* Translators: %s is a sentence that gives the reason. */
  g_set_error (&self->error, KG_CODEC_ERROR, code, _ ("Reading stops at byte %lu of %lu. %s"),
               (gulong) self->position, (gulong) self->length, reason);
}

void
kg_scanner_fail (KgScanner *self, const char *reason)
{
  fail_with (self, KG_CODEC_ERROR_INVALID, reason);
}

void
kg_scanner_reject (KgScanner *self)
{
  if (self->error == NULL && self->position > 0)
    self->position--;
  kg_scanner_fail (self, _ ("The format does not allow what is there."));
}

static void
pass_limit (KgScanner *self, const char *format, gulong limit)
{
  g_autofree char *reason = g_strdup_printf (format, limit);

  fail_with (self, KG_CODEC_ERROR_LIMIT, reason);
}

gboolean
kg_scanner_finish (KgScanner *self, KgLayer *layer, KgNode *root, GError **error)
{
  if (self->position < self->length)
    kg_scanner_fail (self, _ ("More bytes follow the end of the value."));
  if (self->error != NULL)
    {
      g_propagate_error (error, g_error_copy (self->error));
      return FALSE;
    }
  if (root != NULL)
    {
      kg_tree_set_root (self->tree, root);
      layer->tree = kg_tree_ref (self->tree);
    }
  return TRUE;
}

void
kg_scanner_finish_partly (KgScanner *self, KgLayer *layer, KgNode *root)
{
  if (kg_scanner_finish (self, layer, root, NULL))
    return;
  kg_tree_set_root (self->tree, root);
  layer->tree = kg_tree_ref (self->tree);
  layer->read_only = g_strdup (self->error->message);
}

const guint8 *
kg_scanner_take (KgScanner *self, guint64 length)
{
  if (length > self->length - self->position)
    kg_scanner_fail (self, _ ("The value ends too early."));
  if (self->error != NULL)
    return NULL;
  self->position += length;
  return self->data + self->position - length;
}

const guint8 *
kg_scanner_take_until (KgScanner *self, char end, gsize *length)
{
  const guint8 *start = self->data + self->position;
  const guint8 *found =
      self->error == NULL ? memchr (start, end, self->length - self->position) : NULL;

  *length = found != NULL ? found - start : 0;
  return kg_scanner_take (self, found != NULL ? *length + 1 : G_MAXUINT64);
}

gboolean
kg_scanner_accept (KgScanner *self, const char *word)
{
  gsize length;

  if (kg_scanner_peek (self) != (guint8) word[0])
    return FALSE;
  length = strlen (word);
  if (length > self->length - self->position
      || memcmp (self->data + self->position, word, length) != 0)
    return FALSE;
  self->position += length;
  return TRUE;
}

guint64
kg_scanner_big_endian (KgScanner *self, guint size)
{
  const guint8 *data = kg_scanner_take (self, size);

  return data != NULL ? kg_codec_read_big_endian (data, size) : 0;
}

gint64
kg_scanner_signed (KgScanner *self, guint size)
{
  guint64 sign = G_GUINT64_CONSTANT (1) << (8 * size - 1);

  return (gint64) ((kg_scanner_big_endian (self, size) ^ sign) - sign);
}

guint64
kg_scanner_little_endian (KgScanner *self, guint size)
{
  const guint8 *data = kg_scanner_take (self, size);

  return data != NULL ? kg_codec_read_little_endian (data, size) : 0;
}

guint64
kg_scanner_varint (KgScanner *self)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 64; shift += 7)
    {
      guint64 byte = kg_scanner_big_endian (self, 1);

      value |= (byte & 0x7f) << shift;
      if (byte < 0x80)
        return value;
    }
  kg_scanner_reject (self);
  return 0;
}

gboolean
kg_scanner_enter (KgScanner *self)
{
  if (self->depth == KG_CODEC_MAX_DEPTH)
    pass_limit (self, _ ("It is nested deeper than the limit of %lu levels."), KG_CODEC_MAX_DEPTH);
  self->depth += self->error == NULL;
  return self->error == NULL;
}

void
kg_scanner_leave (KgScanner *self)
{
  self->depth--;
}

KgNode *
kg_scanner_add (KgScanner *self, KgNode *parent, KgNodeKind kind)
{
  KgNode *node = kg_tree_add (self->tree, parent, kind);

  if (++self->n_nodes > self->options->max_nodes)
    pass_limit (self, _ ("It has more parts than the limit of %lu."), self->options->max_nodes);
  if (self->n_nodes % NODES_BETWEEN_CANCEL_CHECKS == 0 && self->error == NULL)
    g_cancellable_set_error_if_cancelled (self->options->cancellable, &self->error);
  node->start = node->end = self->position;
  return node;
}

void
kg_scanner_set_text (KgScanner *self, KgNode *node, KgNodeKind kind)
{
  /* What was read after a failure is zeros, which must not pass for the value. */
  if (self->error != NULL)
    kg_node_set_slice (node, KG_NODE_SYMBOL, "?", 1);
  else
    kg_tree_set_text (self->tree, node, kind, self->text);
  g_string_truncate (self->text, 0);
}

void
kg_scanner_set_slice (KgScanner *self, KgNode *node, KgNodeKind kind, guint64 length)
{
  const guint8 *data = kg_scanner_take (self, length);

  if (data != NULL)
    kg_node_set_slice (node, kind, data, length);
  else
    kg_scanner_set_text (self, node, kind);
}

void
kg_scanner_set_integer (KgScanner *self, KgNode *node, gint64 value)
{
  char text[24];

  g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, value);
  g_string_assign (self->text, text);
  kg_scanner_set_text (self, node, KG_NODE_NUMBER);
}

void
kg_scanner_set_real (KgScanner *self, KgNode *node, guint64 bits, guint size)
{
  kg_scalar_append_real (self->text, kg_scalar_real_from_bits (bits, size), size == 4);
  kg_scanner_set_text (self, node, KG_NODE_NUMBER);
}

void
kg_node_set_boolean (KgNode *node, gboolean value)
{
  kg_node_set_slice (node, KG_NODE_BOOLEAN, value ? "true" : "false", value ? 4 : 5);
}

void
kg_node_set_null (KgNode *node)
{
  kg_node_set_slice (node, KG_NODE_NULL, "null", 4);
}
