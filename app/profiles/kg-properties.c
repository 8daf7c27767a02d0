#include "kg-properties.h"

#include "kg-document.h"

#include <glib/gi18n.h>

#define MAX_PLACEHOLDERS 100
#define MAX_VALUE_SIZE 65536

GHashTable *
kg_properties_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

/* Spring ignores letter case, dashes and underscores in names. */
static char *
canonicalize (const char *name)
{
  GString *canonical = g_string_new (NULL);

  for (; *name != '\0'; name++)
    if (strchr ("-_ \t", *name) == NULL)
      g_string_append_c (canonical, g_ascii_tolower (*name));
  return g_string_free (canonical, FALSE);
}

static void
put (GHashTable *properties, const char *name, const char *value)
{
  char *key = canonicalize (name);
  char *index = g_str_has_suffix (key, "]") ? strrchr (key, '[') : NULL;
  const char *earlier = NULL;

  if (index != NULL)
    {
      *index = '\0';
      earlier = g_hash_table_lookup (properties, key);
    }
  if (earlier != NULL && strlen (earlier) > MAX_VALUE_SIZE)
    g_free (key);
  else
    g_hash_table_insert (properties, key,
                         earlier != NULL ? g_strjoin (",", earlier, value, NULL)
                                         : g_strdup (value));
}

static void
flatten (GHashTable *properties, const char *name, JsonNode *node)
{
  g_autoptr (GList) items = kg_document_list (node);
  g_autofree char *text = kg_document_dup_text (node);
  JsonObjectIter iter;
  const char *member;
  JsonNode *value;

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autofree char *indexed = g_strconcat (name, "[]", NULL);

      flatten (properties, indexed, item->data);
    }
  if (text != NULL || JSON_NODE_HOLDS_NULL (node))
    put (properties, name, text != NULL ? text : "");
  if (!JSON_NODE_HOLDS_OBJECT (node))
    return;
  json_object_iter_init (&iter, json_node_get_object (node));
  while (json_object_iter_next (&iter, &member, &value))
    {
      g_autofree char *longer = g_strconcat (name, *name != '\0' ? "." : "", member, NULL);

      flatten (properties, longer, value);
    }
}

static GHashTable *
add_document (GPtrArray *documents)
{
  GHashTable *properties = kg_properties_new ();

  g_ptr_array_add (documents, properties);
  return properties;
}

static gboolean
parse_yaml (const char *text, GPtrArray *documents, GError **error)
{
  /* Maven fills in @name@ at build time, and until then it is not YAML. */
  g_autoptr (GRegex) maven = g_regex_new ("(?<=: )@([\\w.-]+)@", 0, 0, NULL);
  g_autofree char *quoted = g_regex_replace (maven, text, -1, 0, "${@\\1@}", 0, NULL);
  g_autoptr (JsonNode) stream = kg_document_parse_yaml (quoted, error);
  g_autoptr (GList) roots = kg_document_list (stream);

  for (GList *root = roots; root != NULL; root = root->next)
    flatten (add_document (documents), "", root->data);
  return stream != NULL;
}

/* Reads the UTF-16 units of consecutive \uXXXX escapes; @text is at the first backslash. */
static const char *
read_unicode (const char *text, GString *out)
{
  g_autoptr (GArray) units = g_array_new (TRUE, FALSE, sizeof (gunichar2));
  g_autofree char *utf8 = NULL;

  for (; g_str_has_prefix (text, "\\u") && strspn (text + 2, "0123456789abcdefABCDEF") >= 4;
       text += 6)
    {
      char digits[5] = { text[2], text[3], text[4], text[5] };
      gunichar2 unit = g_ascii_strtoull (digits, NULL, 16);

      g_array_append_val (units, unit);
    }
  utf8 = units->len > 0 ? g_utf16_to_utf8 ((gunichar2 *) units->data, -1, NULL, NULL, NULL) : NULL;
  g_string_append (out, utf8 != NULL ? utf8 : "\xef\xbf\xbd");
  return units->len > 0 ? text : text + 2;
}

static const char *
skip_line_end (const char *text)
{
  return text + (g_str_has_prefix (text, "\r\n") ? 2 : *text != '\0');
}

/* Reads up to an unescaped character of @stops, joining continued lines. */
static const char *
read_word (const char *text, const char *stops, GString *out)
{
  static const char letters[] = "tnrf", controls[] = "\t\n\r\f";

  while (strchr (stops, *text) == NULL)
    {
      if (*text != '\\')
        g_string_append_c (out, *text++);
      else if (text[1] == 'u')
        text = read_unicode (text, out);
      else if (strchr ("\r\n", text[1]) != NULL)
        {
          text = skip_line_end (text + 1);
          text += strspn (text, " \t");
        }
      else
        {
          const char *letter = strchr (letters, text[1]);

          g_string_append_c (out, letter != NULL ? controls[letter - letters] : text[1]);
          text += 2;
        }
    }
  return text;
}

static void
parse_lines (const char *text, GPtrArray *documents)
{
  GHashTable *properties = add_document (documents);

  while (*(text += strspn (text, " \t\f\r\n")) != '\0')
    {
      g_autoptr (GString) name = g_string_new (NULL);
      g_autoptr (GString) value = g_string_new (NULL);

      if (*text == '#' || *text == '!')
        {
          if (g_str_has_prefix (text + 1, "---")
              && strchr ("\r\n", text[4 + strspn (text + 4, " \t")]) != NULL)
            properties = add_document (documents);
          text += strcspn (text, "\r\n");
          continue;
        }
      text = read_word (text, "=: \t\r\n", name);
      text += strspn (text, " \t");
      text += *text == '=' || *text == ':';
      text = read_word (text + strspn (text, " \t"), "\r\n", value);
      put (properties, name->str, value->str);
    }
}

gboolean
kg_properties_detect (const char *path, const char *text)
{
  if (g_regex_match_simple ("\\.ya?ml$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return FALSE;
  return g_regex_match_simple ("\\.properties$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0)
         || g_regex_match_simple ("^spring\\.[\\w.-]+ *=", text, G_REGEX_MULTILINE, 0);
}

/* Spring would take a look-alike of a space or a colon as part of a name, and so miss the setting.
 * Only the names that lead to a connection are looked at: other lines may hold any text. */
static gboolean
check_punctuation (const char *text, GError **error)
{
  g_autoptr (GRegex) pattern = g_regex_new (
      "^[\\h\\p{Cf}]*+(?:[\\w.-]{1,99}\\.)?(?:spring|data|redis|url|host|port|username|password|database"
      "|ssl|enabled|sentinel|master|cluster|nodes|profiles|on-profile)[\\h\\p{Cf}]*+[:=：＝][\\h\\p{Cf}]*+",
      G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  guint line = 1;
  int start;

  for (g_regex_match (pattern, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *found = g_match_info_fetch (match, 0);

      if (g_str_is_ascii (found))
        continue;
      g_match_info_fetch_pos (match, 0, &start, NULL);
      for (int i = 0; i < start; i++)
        line += text[i] == '\n';
      g_set_error (
          error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
          _ ("Line %u has a non-breaking or full-width character in place of a space or colon"),
          line);
      return FALSE;
    }
  return TRUE;
}

GPtrArray *
kg_properties_parse (const char *path, const char *text, GError **error)
{
  g_autoptr (GPtrArray) documents =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);

  if (!check_punctuation (text, error))
    return NULL;
  if (kg_properties_detect (path, text))
    parse_lines (text, documents);
  else if (!parse_yaml (text, documents, error))
    return NULL;
  return g_steal_pointer (&documents);
}

/* The brace that closes the placeholder whose contents start at @text, or NULL. */
static const char *
find_closing_brace (const char *text)
{
  for (int depth = 1; *text != '\0'; text++)
    if ((depth += (*text == '{') - (*text == '}')) == 0)
      return text;
  return NULL;
}

char *
kg_properties_resolve (GHashTable *properties, const char *name, GError **error)
{
  const char *raw = g_hash_table_lookup (properties, name);
  g_autoptr (GString) value = g_string_new (raw);

  for (int i = 0; i < MAX_PLACEHOLDERS && value->len <= MAX_VALUE_SIZE; i++)
    {
      const char *start = strstr (value->str, "${");
      const char *end = start != NULL ? find_closing_brace (start + 2) : NULL;
      g_autofree char *inside = end != NULL ? g_strndup (start + 2, end - start - 2) : NULL;
      g_autofree char *key = NULL;
      const char *replacement;
      char *fallback;
      gsize position;

      if (inside == NULL)
        return raw != NULL ? g_strdup (value->str) : NULL;
      if ((fallback = strchr (inside, ':')) != NULL)
        *fallback++ = '\0';
      key = canonicalize (inside);
      replacement = g_hash_table_lookup (properties, key);
      if (replacement == NULL && fallback == NULL)
        {
          g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
                       _ ("%s needs ${%s}, which the files do not define"), name, inside);
          return NULL;
        }
      position = start - value->str;
      g_string_erase (value, position, end + 1 - start);
      g_string_insert (value, position, replacement != NULL ? replacement : fallback);
    }
  g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
               _ ("%s is too long, or refers to itself"), name);
  return NULL;
}
