#include "kg-tree.h"

#include <string.h>

#define FIRST_BLOCK_NODES 32
#define LARGEST_BLOCK_NODES 8192

struct _KgTree
{
  GBytes *source;
  KgNode *root;
  GStringChunk *strings;
  GPtrArray *blocks;
  KgNode *spare;
  guint n_spare;
  guint block_nodes;
};

KgTree *
kg_tree_new (GBytes *source)
{
  KgTree *self = g_atomic_rc_box_new0 (KgTree);

  self->source = g_bytes_ref (source);
  self->strings = g_string_chunk_new (1024);
  self->blocks = g_ptr_array_new_with_free_func (g_free);
  self->block_nodes = FIRST_BLOCK_NODES;
  return self;
}

KgTree *
kg_tree_ref (KgTree *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_tree (gpointer data)
{
  KgTree *self = data;

  g_bytes_unref (self->source);
  g_string_chunk_free (self->strings);
  g_ptr_array_unref (self->blocks);
}

void
kg_tree_unref (KgTree *self)
{
  g_atomic_rc_box_release_full (self, clear_tree);
}

KgNode *
kg_tree_get_root (KgTree *self)
{
  return self->root;
}

void
kg_tree_set_root (KgTree *self, KgNode *root)
{
  self->root = root;
  root->parent = NULL;
  root->next = NULL;
}

KgNode *
kg_tree_add (KgTree *self, KgNode *parent, KgNodeKind kind)
{
  KgNode *node;

  if (self->n_spare == 0)
    {
      self->n_spare = self->block_nodes;
      self->spare = g_new0 (KgNode, self->n_spare);
      self->block_nodes = MIN (self->block_nodes * 2, LARGEST_BLOCK_NODES);
      g_ptr_array_add (self->blocks, self->spare);
    }
  node = self->spare++;
  self->n_spare--;
  node->kind = kind;
  node->text = "";
  if (parent != NULL)
    kg_node_append (parent, node);
  return node;
}

const char *
kg_tree_keep (KgTree *self, const void *data, gsize length)
{
  return length > 0 ? g_string_chunk_insert_len (self->strings, data, length) : "";
}

void
kg_node_set_slice (KgNode *node, KgNodeKind kind, const void *text, gsize length)
{
  node->kind = kind;
  node->text = text != NULL ? text : "";
  node->text_length = text != NULL ? length : 0;
  node->first = node->last = NULL;
}

void
kg_tree_set_text (KgTree *self, KgNode *node, KgNodeKind kind, const GString *text)
{
  kg_node_set_slice (node, kind, kg_tree_keep (self, text->str, text->len), text->len);
}

void
kg_tree_printf (KgTree *self, KgNode *node, KgNodeKind kind, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  kg_node_set_slice (node, kind, kg_tree_keep (self, text, strlen (text)), strlen (text));
}

void
kg_node_set_name (KgNode *node, const char *name)
{
  node->name = name;
  node->name_length = name != NULL ? strlen (name) : 0;
}

void
kg_node_append (KgNode *parent, KgNode *child)
{
  child->parent = parent;
  child->next = NULL;
  child->position = kg_node_count_children (parent);
  if (parent->first == NULL)
    parent->first = child;
  else
    parent->last->next = child;
  parent->last = child;
}

KgNode *
kg_node_take_children (KgNode *node)
{
  KgNode *first = node->first;

  if (first != NULL)
    node->first = node->last = NULL;
  return first;
}

void
kg_node_append_all (KgNode *parent, KgNode *first)
{
  for (KgNode *next; first != NULL; first = next)
    {
      next = first->next;
      kg_node_append (parent, first);
    }
}

void
kg_tree_append_pairs (KgTree *self, KgNode *map, KgNode *first)
{
  for (KgNode *key = first, *next; key != NULL; key = next)
    {
      KgNode *value = key->next;
      KgNode *entry;

      next = value != NULL ? value->next : NULL;
      if (value != NULL && key->kind < KG_NODE_REFERENCE)
        {
          value->name = key->text;
          value->name_length = key->text_length;
          kg_node_append (map, value);
          continue;
        }

      entry = kg_tree_add (self, map, KG_NODE_MAP);
      kg_node_set_name (key, "key");
      kg_node_append (entry, key);
      if (value != NULL)
        {
          kg_node_set_name (value, "value");
          kg_node_append (entry, value);
        }
    }
}

void
kg_node_refer (KgNode *node, KgNode *target)
{
  node->type = target->type;
  node->shared = target->shared = TRUE;
  if (target->kind < KG_NODE_REFERENCE)
    {
      kg_node_set_slice (node, target->kind, target->text, target->text_length);
      return;
    }
  kg_node_set_slice (node, KG_NODE_REFERENCE, NULL, 0);
  node->target = target->kind == KG_NODE_REFERENCE ? target->target : target;
}

guint
kg_node_count_children (const KgNode *node)
{
  return node->first != NULL ? node->last->position + 1 : 0;
}

KgNode *
kg_node_find_child (const KgNode *node, const char *name)
{
  gsize length = strlen (name);

  for (KgNode *child = node->first; child != NULL; child = child->next)
    if (child->name != NULL && child->name_length == length
        && memcmp (child->name, name, length) == 0)
      return child;
  return NULL;
}

const KgNode *
kg_node_walk (const KgNode *node)
{
  if (node->first != NULL)
    return node->first;
  while (node != NULL && node->next == NULL)
    node = node->parent;
  return node != NULL ? node->next : NULL;
}

gboolean
kg_node_get_integer (const KgNode *node, gint64 *value)
{
  char text[24] = "";

  if (node == NULL || node->kind != KG_NODE_NUMBER || node->text_length >= sizeof text)
    return FALSE;
  memcpy (text, node->text, node->text_length);
  return g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, value, NULL);
}
