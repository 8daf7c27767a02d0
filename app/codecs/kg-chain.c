#include "kg-chain.h"

#include "kg-codecs-private.h"
#include "kg-escape.h"
#include "kg-formatter.h"
#include "kg-label.h"
#include "kg-tree-text.h"

/* Guesses branch, so their number is what bounds the time that detection takes. */
#define MAX_WRAPPER_GUESSES 12
#define MAX_QUICK_BYTES 8192
#define MAX_COPIED_CHARS 1000000

struct _KgChain
{
  GPtrArray *layers;
  GBytes *value; /* as it was before any edit */
  char *problem;
  GBytes *stored; /* the content of that value, or NULL if a layer was encoded with edits */
  guint n_guesses;
};

static void
clear_layer (gpointer data)
{
  KgLayer *layer = data;

  g_free (layer->id);
  g_free (layer->name);
  g_free (layer->note);
  g_free (layer->read_only);
  g_bytes_unref (layer->input);
  g_bytes_unref (layer->output);
  g_clear_pointer (&layer->tree, kg_tree_unref);
  if (layer->state != NULL)
    layer->free_state (layer->state);
}

static void
unref_layer (gpointer layer)
{
  g_atomic_rc_box_release_full (layer, clear_layer);
}

static KgChain *
new_chain (GBytes *value)
{
  KgChain *self = g_atomic_rc_box_new0 (KgChain);

  self->layers = g_ptr_array_new_with_free_func (unref_layer);
  self->value = g_bytes_ref (value);
  return self;
}

static void
clear_chain (gpointer data)
{
  KgChain *self = data;

  g_ptr_array_unref (self->layers);
  g_bytes_unref (self->value);
  g_free (self->problem);
}

KgChain *
kg_chain_ref (KgChain *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
kg_chain_unref (KgChain *self)
{
  g_atomic_rc_box_release_full (self, clear_chain);
}

/* Decoding */

static gboolean
decode_layer (KgLayer *layer, guint index, const KgDecodeOptions *options, GError **error)
{
  if (layer->codec->view == KG_VIEW_NONE && index + 1 >= KG_CODEC_MAX_LAYERS)
    {
      g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_LIMIT,
                   _ ("The value has more layers than the limit of %d."), KG_CODEC_MAX_LAYERS);
      return FALSE;
    }
  if (layer->codec->decode == NULL)
    return TRUE;
  if (g_bytes_get_size (layer->input) > options->max_size)
    return kg_codec_fail_size (error, options);
  return layer->codec->decode (layer, options, error);
}

static gboolean
push_layer (KgChain *self,
            const KgCodec *codec,
            const char *id,
            GBytes *input,
            KgSign sign,
            const KgDecodeOptions *options)
{
  KgLayer *layer = g_atomic_rc_box_new0 (KgLayer);
  g_autoptr (GError) error = NULL;

  layer->codec = codec;
  layer->id = g_strdup (id);
  layer->name =
      g_strdup (codec == &kg_codec_formatter ? id + strlen (KG_FORMATTER_PREFIX) : _ (codec->name));
  layer->input = g_bytes_ref (input);
  layer->guessed = sign == KG_SIGN_WEAK;

  if (!decode_layer (layer, self->layers->len, options, &error))
    {
      if (self->problem == NULL
          && (!layer->guessed || g_error_matches (error, KG_CODEC_ERROR, KG_CODEC_ERROR_LIMIT)))
        /* Translators: the name of a format, then a sentence that gives the reason. */
        self->problem = g_strdup_printf (_ ("Not shown as %s. %s"), layer->name, error->message);
      unref_layer (layer);
      return FALSE;
    }
  if (layer->output == NULL)
    layer->output = g_bytes_ref (input);
  g_ptr_array_add (self->layers, layer);
  return TRUE;
}

/* Noise parses as a tree mostly by a length that happens to swallow the rest. */
static gsize
count_opaque_bytes (KgTree *tree)
{
  gsize count = 0;

  for (const KgNode *node = kg_tree_get_root (tree); node != NULL; node = kg_node_walk (node))
    if (node->kind == KG_NODE_BYTES
        || (node->kind == KG_NODE_STRING && !kg_codec_is_text (node->text, node->text_length)))
      count += node->text_length;
  return count;
}

/* Whether what a guessed wrapper at @index gave is too orderly to have come about by chance. */
static gboolean
is_convincing (KgChain *self, guint index)
{
  const KgLayer *inner = kg_chain_get_layer (self, index + 1);
  const KgCodec *codec = inner->codec;
  gsize size = g_bytes_get_size (inner->input);

  if (codec == &kg_codec_hex || codec == &kg_codec_escaped)
    return FALSE;
  if (codec == &kg_codec_protobuf || codec == &kg_codec_msgpack)
    return size >= 24 && count_opaque_bytes (inner->tree) * 4 <= size;
  if (codec == &kg_codec_kryo)
    return size >= 24;
  if (codec->view == KG_VIEW_NONE && inner->guessed
      && kg_chain_get_last (self)->codec == &kg_codec_text)
    return size >= 20;
  if (codec == &kg_codec_kryo_string)
    return kg_codec_is_text (g_bytes_get_data (inner->output, NULL),
                             g_bytes_get_size (inner->output));
  if (codec == &kg_codec_text)
    return size >= 12;
  return size >= 8 || (codec->view == KG_VIEW_NONE && !inner->guessed);
}

static void detect (KgChain *self, GBytes *bytes, const KgDecodeOptions *options);

static gboolean
try_codec (KgChain *self, const KgCodec *codec, GBytes *bytes, const KgDecodeOptions *options)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (bytes, &length);
  KgSign sign = codec->sniff != NULL ? codec->sniff (data, length) : KG_SIGN_NONE;
  gboolean had_problem = self->problem != NULL;
  guint index = self->layers->len;

  if (sign == KG_SIGN_NONE)
    return FALSE;
  /* The two bytes of zlib's mark are too few to confirm a guess. */
  if (codec == &kg_codec_deflate && index > 0 && kg_chain_get_last (self)->guessed)
    sign = KG_SIGN_WEAK;
  if (codec->view == KG_VIEW_NONE && sign == KG_SIGN_WEAK
      && (self->n_guesses >= MAX_WRAPPER_GUESSES || length > options->max_size))
    return FALSE;
  if (!push_layer (self, codec, codec->id, bytes, sign, options))
    return FALSE;
  if (codec->view != KG_VIEW_NONE)
    return TRUE;

  self->n_guesses += sign == KG_SIGN_WEAK;
  detect (self, kg_chain_get_last (self)->output, options);
  /* A new problem means that a format's mark was found inside. */
  if (sign == KG_SIGN_STRONG || (self->problem != NULL && !had_problem)
      || is_convincing (self, index))
    return TRUE;
  g_ptr_array_set_size (self->layers, index);
  return FALSE;
}

/* Always ends the chain, since any bytes can be shown as hex. */
static void
detect (KgChain *self, GBytes *bytes, const KgDecodeOptions *options)
{
  const KgCodec *const *codec = kg_codec_list ();

  while (!try_codec (self, *codec, bytes, options))
    codec++;
}

static void
extend (KgChain *self, GBytes *bytes, const char *const *ids, const KgDecodeOptions *options)
{
  for (; ids != NULL && *ids != NULL; ids++)
    {
      const KgCodec *codec =
          g_str_has_prefix (*ids, KG_FORMATTER_PREFIX) ? &kg_codec_formatter : kg_codec_find (*ids);

      if (codec == NULL || !push_layer (self, codec, *ids, bytes, KG_SIGN_NONE, options))
        break;
      if (codec->view != KG_VIEW_NONE)
        return;
      bytes = kg_chain_get_last (self)->output;
    }
  detect (self, bytes, options);
}

KgChain *
kg_chain_decode (GBytes *value, const char *const *ids, const KgDecodeOptions *options)
{
  KgChain *self = new_chain (value);

  extend (self, value, ids, options);
  self->stored = kg_chain_get_last (self)->output;
  return self;
}

gboolean
kg_chain_is_quick (GBytes *value, const char *const *ids)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (value, &length);
  const KgCodec *chosen = ids != NULL && ids[0] != NULL ? kg_codec_find (ids[0]) : &kg_codec_text;

  return length <= MAX_QUICK_BYTES && chosen != NULL && chosen->view != KG_VIEW_NONE
         && kg_codec_is_text (data, length) && kg_codec_base64.sniff (data, length) == KG_SIGN_NONE;
}

/* Encoding */

static gboolean
are_equal (GBytes *a, GBytes *b)
{
  return a == b || g_bytes_equal (a, b);
}

static GBytes *
encode_layer (const KgLayer *layer, GBytes *output, GError **error)
{
  if (are_equal (output, layer->output))
    return g_bytes_ref (layer->input);
  if (layer->read_only != NULL)
    {
      g_set_error_literal (error, KG_CODEC_ERROR, KG_CODEC_ERROR_READ_ONLY, layer->read_only);
      return NULL;
    }
  return layer->codec->encode != NULL ? layer->codec->encode (layer, output, error)
                                      : g_bytes_ref (output);
}

/* The input of the layer at @index, given the chain's @content. */
static GBytes *
encode_down_to (KgChain *self, guint index, GBytes *content, GError **error)
{
  GBytes *bytes = g_bytes_ref (content);

  for (guint i = self->layers->len; i > index && bytes != NULL; i--)
    {
      g_autoptr (GBytes) output = bytes;

      bytes = encode_layer (kg_chain_get_layer (self, i - 1), output, error);
    }
  return bytes;
}

GBytes *
kg_chain_encode (KgChain *self, GBytes *content, GError **error)
{
  const KgLayer *last = kg_chain_get_last (self);

  if (last->codec->check != NULL && !are_equal (content, last->output)
      && !last->codec->check (last, content, error))
    return NULL;
  return encode_down_to (self, 0, content, error);
}

KgChain *
kg_chain_switch (KgChain *self,
                 GBytes *content,
                 const char *const *ids,
                 const KgDecodeOptions *options,
                 GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  GBytes *expected = self->value;
  KgChain *other;
  guint kept = 0;

  while (ids != NULL && kept + 1 < self->layers->len
         && g_strcmp0 (ids[kept], kg_chain_get_layer (self, kept)->id) == 0)
    kept++;
  bytes = encode_down_to (self, kept, content, error);
  if (bytes == NULL)
    return NULL;

  other = new_chain (self->value);
  for (guint i = 0; i < kept; i++)
    g_ptr_array_add (other->layers, g_atomic_rc_box_acquire (self->layers->pdata[i]));
  extend (other, bytes, ids != NULL ? ids + kept : NULL, options);

  /* An edit shows as a layer whose input is not what the one before it gave. */
  for (guint i = 0; i < other->layers->len && expected != NULL; i++)
    {
      const KgLayer *layer = kg_chain_get_layer (other, i);

      if (layer->codec->encode != NULL)
        expected = are_equal (expected, layer->input) ? layer->output : NULL;
    }
  other->stored = expected;
  return other;
}

/* Editing a tree */

gboolean
kg_chain_check_node (KgChain *self, const KgNode *node, GError **error)
{
  const KgLayer *read_only = kg_chain_find_read_only (self);
  const char *reason = NULL;

  if (read_only != NULL)
    reason = read_only->read_only;
  else if (node->shared)
    reason = _ ("This value is stored once for several places, so an edit would change them all.");
  else if (!node->editable)
    reason = _ ("This part cannot be written back faithfully.");
  if (reason != NULL)
    g_set_error_literal (error, KG_CODEC_ERROR, KG_CODEC_ERROR_READ_ONLY, reason);
  return reason == NULL;
}

char *
kg_chain_dup_node_text (KgChain *self, const KgNode *node)
{
  const KgLayer *last = kg_chain_get_last (self);
  const char *source = g_bytes_get_data (last->output, NULL);

  if (last->codec->edits_source)
    return g_strndup (source + node->start, node->end - node->start);
  return kg_escape (node->text, node->text_length);
}

char *
kg_chain_copy_node (KgChain *self, const KgNode *node)
{
  const KgLayer *last = kg_chain_get_last (self);
  const char *source = g_bytes_get_data (last->output, NULL);

  if (node->kind == KG_NODE_BYTES)
    return kg_format_hex (node->text, node->text_length);
  if (node->kind < KG_NODE_REFERENCE)
    return g_utf8_make_valid (node->text, node->text_length);
  if (last->codec->edits_source)
    return g_utf8_make_valid (source + node->start, node->end - node->start);
  return kg_node_summarize (node, MAX_COPIED_CHARS);
}

GBytes *
kg_chain_edit_node (KgChain *self, const KgNode *node, const char *text, GError **error)
{
  const KgLayer *last = kg_chain_get_last (self);
  g_autofree char *old_text = kg_chain_dup_node_text (self, node);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GString) value = g_string_new (NULL);
  g_autoptr (GBytes) bytes = NULL;

  if (!kg_chain_check_node (self, node, error))
    return NULL;

  /* The same value may have several spellings, and the stored one must stay. */
  if (g_str_equal (text, old_text))
    return g_bytes_new_from_bytes (last->output, node->start, node->end - node->start);

  if (last->codec->edits_source || (node->kind != KG_NODE_STRING && node->kind != KG_NODE_BYTES))
    {
      g_autofree char *bare = g_strstrip (g_strdup (text));

      g_string_assign (value, bare);
    }
  else if (!kg_unescape_append (value, text, strlen (text), error))
    return NULL;

  if (!last->codec->edit (out, g_bytes_get_data (last->output, NULL), node, value, error))
    return NULL;
  bytes = g_string_free_to_bytes (g_steal_pointer (&out));
  /* Source text that stands for a node is a value by itself, and must keep to the same rules. */
  if (last->codec->edits_source && !last->codec->check (last, bytes, error))
    return NULL;
  return g_steal_pointer (&bytes);
}

/* Looking at it */

guint
kg_chain_get_length (KgChain *self)
{
  return self->layers->len;
}

const KgLayer *
kg_chain_get_layer (KgChain *self, guint index)
{
  return self->layers->pdata[index];
}

const KgLayer *
kg_chain_get_last (KgChain *self)
{
  return kg_chain_get_layer (self, self->layers->len - 1);
}

GStrv
kg_chain_dup_ids (KgChain *self)
{
  GStrv ids = g_new0 (char *, self->layers->len + 1);

  for (guint i = 0; i < self->layers->len; i++)
    ids[i] = g_strdup (kg_chain_get_layer (self, i)->id);
  return ids;
}

char *
kg_chain_dup_name (KgChain *self)
{
  GString *name = g_string_new (kg_chain_get_layer (self, 0)->name);

  for (guint i = 1; i < self->layers->len; i++)
    g_string_append_printf (name, " › %s", kg_chain_get_layer (self, i)->name);
  return g_string_free (name, FALSE);
}

const char *
kg_chain_get_problem (KgChain *self)
{
  return self->problem;
}

const KgLayer *
kg_chain_find_read_only (KgChain *self)
{
  for (guint i = 0; i < self->layers->len; i++)
    if (kg_chain_get_layer (self, i)->read_only != NULL)
      return kg_chain_get_layer (self, i);
  return NULL;
}

gboolean
kg_chain_is_edited (KgChain *self, GBytes *content)
{
  return self->stored == NULL || !are_equal (content, self->stored);
}
