#include "kg-profile-json.h"

#include "kg-document.h"
#include "kg-profile-private.h"

#include <glib/gi18n.h>

static void
write_table (JsonBuilder *builder, GHashTable *table)
{
  g_autoptr (GList) keys = g_list_sort (g_hash_table_get_keys (table), (GCompareFunc) strcmp);

  json_builder_begin_object (builder);
  for (GList *key = keys; key != NULL; key = key->next)
    {
      json_builder_set_member_name (builder, key->data);
      json_builder_add_string_value (builder, g_hash_table_lookup (table, key->data));
    }
  json_builder_end_object (builder);
}

static gboolean
is_unset (KgProfile *profile, const KgSetting *setting)
{
  if (setting->kind == KG_SETTING_TABLE)
    return g_hash_table_size (KG_SETTING_OF (GHashTable *, profile, setting)) == 0;
  if (setting->kind == KG_SETTING_TEXT || setting->kind == KG_SETTING_LIST)
    return KG_SETTING_OF (gpointer, profile, setting) == NULL;
  return KG_SETTING_OF (int, profile, setting) == 0;
}

static void
write_setting (JsonBuilder *builder, KgProfile *profile, const KgSetting *setting)
{
  json_builder_set_member_name (builder, setting->name);
  switch (setting->kind)
    {
    case KG_SETTING_TEXT:
      json_builder_add_string_value (builder, KG_SETTING_OF (char *, profile, setting));
      break;
    case KG_SETTING_NUMBER:
      json_builder_add_int_value (builder, KG_SETTING_OF (int, profile, setting));
      break;
    case KG_SETTING_FLAG:
      json_builder_add_boolean_value (builder, KG_SETTING_OF (gboolean, profile, setting));
      break;
    case KG_SETTING_CHOICE:
      json_builder_add_string_value (builder,
                                     setting->choices[KG_SETTING_OF (int, profile, setting)]);
      break;
    case KG_SETTING_LIST:
      json_builder_begin_array (builder);
      for (char **item = KG_SETTING_OF (char **, profile, setting); *item != NULL; item++)
        json_builder_add_string_value (builder, *item);
      json_builder_end_array (builder);
      break;
    case KG_SETTING_TABLE:
      write_table (builder, KG_SETTING_OF (GHashTable *, profile, setting));
      break;
    }
}

static void
write_secrets (JsonBuilder *builder, KgProfile *profile, gboolean with_values)
{
  json_builder_set_member_name (builder, "secrets");
  json_builder_begin_object (builder);
  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    {
      if (!kg_profile_uses_secret (profile, secret))
        continue;
      json_builder_set_member_name (builder, kg_secret_get_name (secret));
      if (with_values && profile->secrets[secret] != NULL)
        json_builder_add_string_value (builder, profile->secrets[secret]);
      else
        json_builder_add_null_value (builder);
    }
  json_builder_end_object (builder);
}

char *
kg_profiles_to_json (GPtrArray *profiles, gboolean with_secrets)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();
  g_autoptr (JsonNode) root = NULL;
  g_autofree char *text = NULL;

  json_builder_begin_object (builder);
  json_builder_set_member_name (builder, "format");
  json_builder_add_string_value (builder, KG_PROFILE_FORMAT);
  json_builder_set_member_name (builder, "version");
  json_builder_add_int_value (builder, KG_PROFILE_FORMAT_VERSION);
  json_builder_set_member_name (builder, "connections");
  json_builder_begin_array (builder);
  for (guint i = 0; i < profiles->len; i++)
    {
      KgProfile *profile = profiles->pdata[i];

      json_builder_begin_object (builder);
      for (const KgSetting *setting = kg_profile_settings; setting->name != NULL; setting++)
        if (!is_unset (profile, setting))
          write_setting (builder, profile, setting);
      if (profile->secrets_used != 0)
        write_secrets (builder, profile, with_secrets);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
  json_builder_end_object (builder);

  root = json_builder_get_root (builder);
  text = json_to_string (root, TRUE);
  return g_strconcat (text, "\n", NULL);
}

static gboolean
read_list (JsonNode *node, char ***list)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GList) elements = kg_document_list (node);

  for (GList *element = elements; element != NULL; element = element->next)
    {
      g_autofree char *text = kg_document_dup_text (element->data);

      if (text == NULL)
        return FALSE;
      g_strv_builder_add (builder, text);
    }
  *list = elements != NULL ? g_strv_builder_end (builder) : NULL;
  return JSON_NODE_HOLDS_ARRAY (node);
}

static gboolean
read_table (JsonNode *node, GHashTable *table)
{
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  if (!JSON_NODE_HOLDS_OBJECT (node))
    return FALSE;
  json_object_iter_init (&iter, json_node_get_object (node));
  while (json_object_iter_next (&iter, &key, &value))
    {
      if (!JSON_NODE_HOLDS_VALUE (value))
        return FALSE;
      g_hash_table_insert (table, g_utf8_make_valid (key, -1), kg_document_dup_text (value));
    }
  return TRUE;
}

static gboolean
read_setting (JsonNode *node, KgProfile *profile, const KgSetting *setting)
{
  g_autofree char *text = kg_document_dup_text (node);

  if (setting->kind == KG_SETTING_LIST)
    return read_list (node, &KG_SETTING_OF (char **, profile, setting));
  if (setting->kind == KG_SETTING_TABLE)
    return read_table (node, KG_SETTING_OF (GHashTable *, profile, setting));
  if (text == NULL)
    return FALSE;
  if (setting->kind == KG_SETTING_CHOICE)
    {
      int *choice = &KG_SETTING_OF (int, profile, setting);

      while (setting->choices[*choice] != NULL && !g_str_equal (setting->choices[*choice], text))
        ++*choice;
      return setting->choices[*choice] != NULL;
    }
  if (setting->kind != KG_SETTING_TEXT)
    return kg_profile_parse_setting (profile, setting->name, text, NULL);

  if (*text != '\0' || setting->offset == G_STRUCT_OFFSET (KgProfile, separator))
    {
      g_free (KG_SETTING_OF (char *, profile, setting));
      KG_SETTING_OF (char *, profile, setting) = g_steal_pointer (&text);
    }
  return TRUE;
}

static void
read_secrets (JsonNode *node, KgProfile *profile)
{
  if (node == NULL || !JSON_NODE_HOLDS_OBJECT (node))
    return;
  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    if (json_object_has_member (json_node_get_object (node), kg_secret_get_name (secret)))
      {
        g_autofree char *value =
            kg_document_dup_text (kg_document_find (node, kg_secret_get_name (secret)));

        kg_profile_set_secret (profile, secret, value);
        profile->secrets_used |= 1u << secret;
      }
}

static KgProfile *
read_profile (JsonNode *node, guint number, GError **error)
{
  g_autoptr (KgProfile) profile = kg_profile_new ();
  const char *bad_setting = kg_document_find (node, "id") == NULL ? "id" : NULL;

  for (const KgSetting *setting = kg_profile_settings; setting->name != NULL; setting++)
    {
      JsonNode *member = kg_document_find (node, setting->name);

      if (member != NULL && !read_setting (member, profile, setting))
        bad_setting = setting->name;
    }
  if (bad_setting != NULL)
    {
      g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
                   _ ("Connection %u has a bad value for “%s”"), number, bad_setting);
      return NULL;
    }
  read_secrets (kg_document_find (node, "secrets"), profile);
  return g_steal_pointer (&profile);
}

static gboolean
check_version (JsonNode *root, GError **error)
{
  JsonNode *version = kg_document_find (root, "version");
  JsonNode *connections = kg_document_find (root, "connections");
  gint64 number = version && JSON_NODE_HOLDS_VALUE (version) ? json_node_get_int (version) : 0;

  if (number > KG_PROFILE_FORMAT_VERSION)
    g_set_error_literal (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_TOO_NEW,
                         _ ("The file was written by a newer version of Keyglass"));
  else if (number < 1 || connections == NULL || !JSON_NODE_HOLDS_ARRAY (connections))
    g_set_error_literal (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
                         _ ("The file lacks its version or its list of connections"));
  else
    return TRUE;
  return FALSE;
}

gboolean
kg_profiles_from_json (const char *text, GPtrArray *profiles, GError **error)
{
  g_autoptr (JsonNode) root = kg_document_parse_json (text, error);
  g_autoptr (GList) entries = NULL;
  gboolean whole = TRUE;
  guint number = 0;

  if (root == NULL || !check_version (root, error))
    return FALSE;
  entries = kg_document_list (kg_document_find (root, "connections"));
  for (GList *entry = entries; entry != NULL; entry = entry->next)
    {
      KgProfile *profile = read_profile (entry->data, ++number, whole ? error : NULL);

      if (profile != NULL)
        g_ptr_array_add (profiles, profile);
      else
        whole = FALSE;
    }
  return whole;
}
