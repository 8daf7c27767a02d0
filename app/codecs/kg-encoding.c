#include "kg-encoding.h"

#include "kg-chain.h"
#include "kg-codecs-private.h"
#include "kg-label.h"
#include "kg-tree-text.h"

/* Samples are read on the main thread. */
static const KgDecodeOptions options = { .max_size = 1 << 20, .max_nodes = 20000 };

struct KgEncoding
{
  KgChain *chain; /* It ends in text, or in a tree that is one editable leaf. */
  char *name;
  GBytes *content;
  char *sample_type;
  guint n_samples;
};

static const KgNode *
get_root (KgChain *chain)
{
  KgTree *tree = kg_chain_get_last (chain)->tree;

  return tree != NULL ? kg_tree_get_root (tree) : NULL;
}

/* @value through the wrappers of @like, then through @wrapper if there is one, as text. */
static KgChain *
decode_as_text (GBytes *value, KgChain *like, const KgCodec *wrapper)
{
  const char *ids[KG_CODEC_MAX_LAYERS + 2] = { NULL };
  guint length = 0;

  for (; length + 1 < kg_chain_get_length (like); length++)
    ids[length] = kg_chain_get_layer (like, length)->id;
  if (wrapper != NULL)
    ids[length++] = wrapper->id;
  ids[length] = kg_codec_text.id;
  return kg_chain_decode (value, ids, &options);
}

/* An empty string of the format of the object in @found, inside the same wrappers. */
static KgChain *
decode_stand_in (GBytes *sample, KgChain *found)
{
  const KgCodec *format = kg_chain_get_last (found)->codec;
  gboolean is_java = format == &kg_codec_java;
  g_autoptr (KgChain) wrappers = decode_as_text (sample, found, NULL);
  g_autoptr (GBytes) empty =
      is_java ? kg_java_name_encode ("", 0) : g_bytes_new_static ("\x03\x81", 2);
  g_autoptr (GBytes) value = NULL;

  if ((!is_java && format != &kg_codec_kryo)
      || (value = kg_chain_encode (wrappers, empty, NULL)) == NULL)
    return g_steal_pointer (&wrappers);
  return decode_as_text (value, found, is_java ? &kg_codec_java_string : &kg_codec_kryo_string);
}

/* Jackson stores a String in quotes, which detection shows as JSON. */
static gboolean
is_quoted (const KgLayer *layer)
{
  const char *text = g_bytes_get_data (layer->input, NULL);

  return layer->codec == &kg_codec_json && text[0] == '"';
}

static char *
dup_name (KgChain *chain)
{
  const KgNode *root = get_root (chain);
  g_autofree char *type = root != NULL ? kg_node_dup_short_type (root) : NULL;
  g_autoptr (GString) name = g_string_new (NULL);

  for (guint i = 0; i + (root == NULL) < kg_chain_get_length (chain); i++)
    g_string_append_printf (name, "%s%s", i > 0 ? " › " : "", kg_chain_get_layer (chain, i)->name);
  if (type != NULL)
    g_string_append_printf (name, " %s", type);
  return name->len > 0 ? g_strdup (name->str) : NULL;
}

KgEncoding *
kg_encoding_new (GBytes *sample)
{
  g_autoptr (KgChain) found = kg_chain_decode (sample, NULL, &options);
  const KgLayer *last = kg_chain_get_last (found);
  const KgNode *root = get_root (found);
  KgEncoding *self = g_new0 (KgEncoding, 1);

  if (root == NULL)
    {
      self->chain = decode_as_text (sample, found, is_quoted (last) ? &kg_codec_json_string : NULL);
      self->content = g_bytes_ref (kg_chain_get_last (self->chain)->output);
    }
  else if (!kg_node_is_container (root) && kg_chain_check_node (found, root, NULL))
    {
      self->chain = kg_chain_ref (found);
      self->content = g_bytes_new (root->text, root->text_length);
    }
  else
    {
      g_autofree char *type = kg_node_dup_short_type (root);

      self->chain = decode_stand_in (sample, found);
      self->sample_type = g_strjoin (" ", last->name, type, NULL);
    }
  self->name = dup_name (self->chain);
  return self;
}

void
kg_encoding_free (KgEncoding *self)
{
  kg_chain_unref (self->chain);
  g_free (self->name);
  g_bytes_unref (self->content);
  g_free (self->sample_type);
  g_free (self);
}

const char *
kg_encoding_get_name (KgEncoding *self)
{
  return self->name;
}

GBytes *
kg_encoding_get_content (KgEncoding *self)
{
  return self->content;
}

const char *
kg_encoding_get_sample_type (KgEncoding *self)
{
  return self->sample_type;
}

gboolean
kg_encoding_takes_any_text (KgEncoding *self)
{
  const KgNode *root = get_root (self->chain);

  return root == NULL || root->kind == KG_NODE_STRING;
}

/* Only a format's own mark counts: any word could pass for Base64. */
static gboolean
is_encoded (KgEncoding *self, GBytes *content)
{
  const KgLayer *outer = kg_chain_get_layer (self->chain, 0);
  g_autoptr (KgChain) chain = kg_chain_decode (content, NULL, &options);
  const KgLayer *first = kg_chain_get_layer (chain, 0);

  if (outer->codec == &kg_codec_json_string)
    return first->codec == outer->codec || is_quoted (first);
  return !kg_codec_is_text (g_bytes_get_data (content, NULL), g_bytes_get_size (content))
         && (first->codec == outer->codec || first->codec == &kg_codec_java
             || first->codec == &kg_codec_java_string);
}

static GBytes *
dup_with_leaf (KgChain *chain, const KgNode *leaf, GBytes *content, GError **error)
{
  g_autofree char *text = kg_escape (g_bytes_get_data (content, NULL), g_bytes_get_size (content));
  g_autoptr (GBytes) piece = kg_chain_edit_node (chain, leaf, text, error);
  gsize size;
  const char *source = g_bytes_get_data (kg_chain_get_last (chain)->output, &size);
  GString *out;

  if (piece == NULL)
    return NULL;
  out = g_string_new_len (source, leaf->start);
  g_string_append_len (out, g_bytes_get_data (piece, NULL), g_bytes_get_size (piece));
  return g_string_free_to_bytes (g_string_append_len (out, source + leaf->end, size - leaf->end));
}

GBytes *
kg_encoding_apply (KgEncoding *self, GBytes *content, GError **error)
{
  const KgNode *root = get_root (self->chain);
  g_autoptr (GBytes) inner = NULL;

  if (self->name == NULL || is_encoded (self, content))
    return g_bytes_ref (content);
  inner = root != NULL ? dup_with_leaf (self->chain, root, content, error) : g_bytes_ref (content);
  return inner != NULL ? kg_chain_encode (self->chain, inner, error) : NULL;
}

static gboolean
have_one_name (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (((const KgEncoding *) a)->name, ((const KgEncoding *) b)->name) == 0;
}

static void
count_sample (GPtrArray *encodings, GBytes *sample, guint weight)
{
  g_autoptr (KgEncoding) encoding = kg_encoding_new (sample);
  guint index = encodings->len;

  if (!g_ptr_array_find_with_equal_func (encodings, encoding, have_one_name, &index))
    g_ptr_array_add (encodings, g_steal_pointer (&encoding));
  ((KgEncoding *) encodings->pdata[index])->n_samples += weight;
}

/* Where text lies among numbers, as in a session, the elements differ in type and a new one may be
 * anything. */
static int
compare_likelihood (gconstpointer a, gconstpointer b)
{
  KgEncoding *first = *(KgEncoding *const *) a, *second = *(KgEncoding *const *) b;
  gboolean first_is_open = first->n_samples > 0 && kg_encoding_takes_any_text (first);
  gboolean second_is_open = second->n_samples > 0 && kg_encoding_takes_any_text (second);

  if (first_is_open != second_is_open)
    return second_is_open - first_is_open;
  return (int) second->n_samples - (int) first->n_samples;
}

GPtrArray *
kg_encodings_survey (GPtrArray *samples)
{
  GPtrArray *encodings = g_ptr_array_new_with_free_func ((GDestroyNotify) kg_encoding_free);
  g_autoptr (GBytes) empty = g_bytes_new (NULL, 0);

  count_sample (encodings, empty, 0);
  /* Spring stores a removed attribute as no bytes, which says nothing of the encoding. */
  for (guint i = 0; i < samples->len; i++)
    count_sample (encodings, samples->pdata[i], g_bytes_get_size (samples->pdata[i]) > 0);
  g_ptr_array_sort (encodings, compare_likelihood);
  return encodings;
}

void
kg_encodings_offer (GPtrArray *encodings, GBytes *sample)
{
  count_sample (encodings, sample, 0);
}
