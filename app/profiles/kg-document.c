#include "kg-document.h"

#include <glib/gi18n.h>
#include <yaml.h>

/* Aliases can make a small YAML file stand for an enormous tree. */
#define MAX_YAML_NODES 200000

static void
set_too_deep (GError **error)
{
  g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
               _ ("The file nests more than %d levels deep"), KG_DOCUMENT_MAX_DEPTH);
}

/* json-glib recurses without a limit. It also takes comments and single-quoted strings, which
 * could hide brackets from this count, so those are refused. */
static gboolean
check_json_depth (const char *text, GError **error)
{
  gboolean in_string = FALSE;
  int depth = 0, line = 1;

  for (const char *c = text; *c != '\0'; c++)
    {
      line += *c == '\n';
      if (*c == '"')
        in_string = !in_string;
      else if (in_string)
        c += *c == '\\' && c[1] != '\0';
      else if (*c == ']' || *c == '}')
        depth--;
      else if ((*c == '[' || *c == '{') && ++depth > KG_DOCUMENT_MAX_DEPTH)
        {
          set_too_deep (error);
          return FALSE;
        }
      else if (*c == '\'' || *c == '/')
        {
          g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
                       _ ("Line %d is not valid JSON: it has a comment or single quotes"), line);
          return FALSE;
        }
    }
  return TRUE;
}

static void
note_error_line (JsonParser *parser, gpointer error, guint *line)
{
  *line = json_parser_get_current_line (parser);
}

JsonNode *
kg_document_parse_json (const char *text, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  guint line = 1;

  if (!check_json_depth (text, error))
    return NULL;
  g_signal_connect (parser, "error", G_CALLBACK (note_error_line), &line);
  if (json_parser_load_from_data (parser, text, -1, NULL) && json_parser_get_root (parser) != NULL)
    return json_node_copy (json_parser_get_root (parser));
  g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED, _ ("Line %u is not valid JSON"),
               line);
  return NULL;
}

typedef struct
{
  yaml_document_t document;
  int n_nodes;
} YamlReader;

static JsonNode *convert_yaml (YamlReader *reader, int index, int depth, GError **error);

static JsonNode *
convert_scalar (const yaml_node_t *node)
{
  static const char *const nulls[] = { "", "~", "null", "Null", "NULL", NULL };
  const char *text = (const char *) node->data.scalar.value;

  if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && g_strv_contains (nulls, text))
    return json_node_new (JSON_NODE_NULL);
  return json_node_init_string (json_node_alloc (), text);
}

static JsonNode *
convert_sequence (YamlReader *reader, const yaml_node_t *node, int depth, GError **error)
{
  g_autoptr (JsonArray) array = json_array_new ();

  for (const yaml_node_item_t *item = node->data.sequence.items.start;
       item < node->data.sequence.items.top; item++)
    {
      JsonNode *element = convert_yaml (reader, *item, depth + 1, error);

      if (element == NULL)
        return NULL;
      json_array_add_element (array, element);
    }
  return json_node_init_array (json_node_alloc (), array);
}

static void
inherit_member (JsonObject *from, const char *name, JsonNode *value, gpointer object)
{
  if (!json_object_has_member (object, name))
    json_object_set_member (object, name, json_node_copy (value));
}

/* "<<: *defaults" and "<<: [*a, *b]". */
static void
merge_into (JsonObject *object, JsonNode *source)
{
  g_autoptr (GList) sources = kg_document_list (source);

  if (JSON_NODE_HOLDS_OBJECT (source))
    json_object_foreach_member (json_node_get_object (source), inherit_member, object);
  for (GList *link = sources; link != NULL; link = link->next)
    merge_into (object, link->data);
}

static JsonNode *
convert_mapping (YamlReader *reader, const yaml_node_t *node, int depth, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();

  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++)
    {
      const yaml_node_t *key = yaml_document_get_node (&reader->document, pair->key);
      g_autoptr (JsonNode) value = convert_yaml (reader, pair->value, depth + 1, error);
      const char *name = key->type == YAML_SCALAR_NODE ? (char *) key->data.scalar.value : "";

      if (value == NULL)
        return NULL;
      if (g_str_equal (name, "<<"))
        merge_into (object, value);
      else
        json_object_set_member (object, name, g_steal_pointer (&value));
    }
  return json_node_init_object (json_node_alloc (), object);
}

static JsonNode *
convert_yaml (YamlReader *reader, int index, int depth, GError **error)
{
  const yaml_node_t *node = yaml_document_get_node (&reader->document, index);

  if (depth > KG_DOCUMENT_MAX_DEPTH)
    set_too_deep (error);
  else if (++reader->n_nodes > MAX_YAML_NODES)
    g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
                 _ ("The file holds more than %d values"), MAX_YAML_NODES);
  else if (node->type == YAML_SEQUENCE_NODE)
    return convert_sequence (reader, node, depth, error);
  else if (node->type == YAML_MAPPING_NODE)
    return convert_mapping (reader, node, depth, error);
  else
    return convert_scalar (node);
  return NULL;
}

/* libyaml's loader takes quadratic time on deep nesting, so its events are counted first. */
static gboolean
check_yaml_depth (const char *text, GError **error)
{
  yaml_parser_t parser;
  yaml_event_t event;
  int depth = 0;

  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const guchar *) text, strlen (text));
  while (depth <= KG_DOCUMENT_MAX_DEPTH && yaml_parser_parse (&parser, &event)
         && event.type != YAML_NO_EVENT)
    {
      depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
      depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
      yaml_event_delete (&event);
    }
  yaml_parser_delete (&parser);
  if (depth > KG_DOCUMENT_MAX_DEPTH)
    set_too_deep (error);
  return depth <= KG_DOCUMENT_MAX_DEPTH;
}

static gboolean
load_documents (yaml_parser_t *parser, JsonArray *documents, GError **error)
{
  YamlReader reader = { 0 };

  while (yaml_parser_load (parser, &reader.document))
    {
      gboolean ended = yaml_document_get_root_node (&reader.document) == NULL;
      JsonNode *tree = ended ? NULL : convert_yaml (&reader, 1, 0, error);

      yaml_document_delete (&reader.document);
      if (tree == NULL)
        return ended;
      json_array_add_element (documents, tree);
    }
  g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
               _ ("Line %u is not valid YAML: %s"), (guint) parser->problem_mark.line + 1,
               parser->problem);
  return FALSE;
}

JsonNode *
kg_document_parse_yaml (const char *text, GError **error)
{
  g_autoptr (JsonArray) documents = json_array_new ();
  yaml_parser_t parser;
  gboolean loaded;

  if (!check_yaml_depth (text, error))
    return NULL;
  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const guchar *) text, strlen (text));
  loaded = load_documents (&parser, documents, error);
  yaml_parser_delete (&parser);
  return loaded ? json_node_init_array (json_node_alloc (), documents) : NULL;
}

JsonNode *
kg_document_find (JsonNode *node, const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, ".", -1);

  for (char **name = names; node != NULL && *name != NULL; name++)
    node = JSON_NODE_HOLDS_OBJECT (node)
               ? json_object_get_member (json_node_get_object (node), *name)
               : NULL;
  return node != NULL && !JSON_NODE_HOLDS_NULL (node) ? node : NULL;
}

char *
kg_document_dup_text (JsonNode *node)
{
  if (node == NULL || !JSON_NODE_HOLDS_VALUE (node))
    return NULL;
  if (json_node_get_value_type (node) == G_TYPE_STRING)
    return g_utf8_make_valid (json_node_get_string (node), -1);
  /* A script that rewrote the file may have made 6380.0 of a port. */
  if (json_node_get_value_type (node) == G_TYPE_DOUBLE)
    return g_ascii_dtostr (g_malloc (G_ASCII_DTOSTR_BUF_SIZE), G_ASCII_DTOSTR_BUF_SIZE,
                           json_node_get_double (node));
  return json_to_string (node, FALSE);
}

GList *
kg_document_list (JsonNode *node)
{
  if (node == NULL || !JSON_NODE_HOLDS_ARRAY (node))
    return NULL;
  return json_array_get_elements (json_node_get_array (node));
}
