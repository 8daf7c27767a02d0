#include "kg-tree-text.h"

#include "kg-label.h"

#include <string.h>

#define MAX_TYPE_CHARS 80
#define MAX_SUMMARY_DEPTH 32

/* The characters of a summary take up to four bytes each. */
typedef struct
{
  GString *out;
  gsize max_bytes;
} Summary;

char *
kg_node_dup_short_type (const KgNode *node)
{
  const char *name = node->type;

  if (name == NULL)
    return NULL;
  for (const char *p = name; *p != '\0'; p++)
    if (strchr (".$\\", *p) != NULL && p[1] != '\0' && !g_ascii_isdigit (p[1]))
      name = p + 1;
  return kg_label_new (name, strlen (name), MAX_TYPE_CHARS);
}

static gboolean
is_word (const char *name, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (!g_ascii_isalnum (name[i]) && name[i] != '_' && (guint8) name[i] < 0x80)
      return FALSE;
  return length > 0 && !g_ascii_isdigit (name[0]) && g_utf8_validate_len (name, length, NULL);
}

static void
append_step (GString *path, const KgNode *node)
{
  g_autofree char *name = node->name != NULL ? kg_escape (node->name, node->name_length) : NULL;
  g_autoptr (GString) quoted = g_string_new (name);

  g_string_replace (quoted, "'", "\\'", 0);
  if (name == NULL)
    g_string_append_printf (path, "[%u]", node->position);
  else if (is_word (name, strlen (name)))
    g_string_append_printf (path, ".%s", name);
  else
    g_string_append_printf (path, "['%s']", quoted->str);
}

char *
kg_node_dup_path (const KgNode *node)
{
  g_autoptr (GPtrArray) steps = g_ptr_array_new ();
  GString *path = g_string_new ("$");

  for (; node->parent != NULL; node = node->parent)
    g_ptr_array_add (steps, (gpointer) node);
  for (guint i = steps->len; i > 0; i--)
    append_step (path, steps->pdata[i - 1]);
  return g_string_free (path, FALSE);
}

static void
append_cut (Summary *summary, const char *text, gsize length)
{
  g_string_append_len (summary->out, text, MIN (length, summary->max_bytes));
}

static void append_node (Summary *summary, const KgNode *node, guint depth);

static void
append_container (Summary *summary, const KgNode *node, guint depth)
{
  GString *out = summary->out;
  g_autofree char *type = node->kind == KG_NODE_OBJECT ? kg_node_dup_short_type (node) : NULL;

  if (type != NULL)
    g_string_append_printf (out, "%s ", type);
  g_string_append_c (out, node->kind == KG_NODE_LIST ? '[' : '{');
  for (KgNode *child = node->first; child != NULL && out->len <= summary->max_bytes;
       child = child->next)
    {
      if (child != node->first)
        g_string_append (out, ", ");
      if (child->name != NULL)
        {
          append_cut (summary, child->name, child->name_length);
          g_string_append (out, ": ");
        }
      append_node (summary, child, depth + 1);
    }
  g_string_append_c (out, node->kind == KG_NODE_LIST ? ']' : '}');
}

static void
append_node (Summary *summary, const KgNode *node, guint depth)
{
  GString *out = summary->out;

  if (depth > MAX_SUMMARY_DEPTH)
    g_string_append (out, "…");
  else if (kg_node_is_container (node))
    append_container (summary, node, depth);
  else if (node->kind == KG_NODE_REFERENCE)
    {
      g_autofree char *path = kg_node_dup_path (node->target);

      g_string_append_printf (out, "→ %s", path);
    }
  else if (node->kind == KG_NODE_BYTES)
    {
      g_string_append_c (out, '<');
      for (gsize i = 0; i < node->text_length && out->len <= summary->max_bytes; i++)
        g_string_append_printf (out, i > 0 ? " %02X" : "%02X", (guint8) node->text[i]);
      g_string_append_c (out, '>');
    }
  else
    {
      const char *quote = node->kind == KG_NODE_STRING ? "\"" : "";

      g_string_append (out, quote);
      append_cut (summary, node->text, node->text_length);
      g_string_append (out, quote);
    }
}

char *
kg_node_summarize (const KgNode *node, gsize max_chars)
{
  g_autoptr (GString) out = g_string_new (NULL);
  Summary summary = { out, 4 * (MIN (max_chars, G_MAXSIZE / 8) + 1) };

  append_node (&summary, node, 0);
  return kg_label_new (out->str, out->len, max_chars);
}
