#include "kg-cluster-nodes.h"

#include "kg-map.h"

#include <string.h>

enum
{
  FIELD_ID,
  FIELD_ADDRESS, /* ip:port@bus-port[,hostname[,…]] */
  FIELD_FLAGS,
  FIELD_PRIMARY,
  FIELD_LINK = 7,
  FIELD_SLOTS,
};

static void
node_free (gpointer data)
{
  KgClusterNode *node = data;

  g_free (node->id);
  g_free (node->address);
  g_free (node->named_address);
  g_free (node->primary_id);
  g_array_unref (node->slots);
  g_ptr_array_unref (node->migrating_to);
  g_free (node);
}

/* "7", "0-5460", or a migration: "[93->-id]" going out and "[93-<-id]" coming in. */
static void
read_slots (KgClusterNode *node, const char *field)
{
  const char *arrow = strstr (field, "->-");
  char *end;
  gint64 first = g_ascii_strtoll (field, &end, 10);
  gint64 last = *end == '-' ? g_ascii_strtoll (end + 1, NULL, 10) : first;

  if (arrow != NULL)
    g_ptr_array_add (node->migrating_to, g_strndup (arrow + 3, strcspn (arrow + 3, "]")));
  else if (end != field && 0 <= first && first <= last && last < KG_N_SLOTS)
    g_array_append_vals (node->slots, &(KgSlotRange){ (int) first, (int) last }, 1);
}

static KgClusterNode *
read_node (char **fields, const char *asked)
{
  g_auto (GStrv) flags = g_strsplit (fields[FIELD_FLAGS], ",", -1);
  g_auto (GStrv) names = g_strsplit_set (fields[FIELD_ADDRESS], "@,", -1);
  const char *const *flag_list = (const char *const *) flags;
  KgClusterNode *node;

  if (names[0] == NULL || strchr (names[0], ':') == NULL
      || g_strv_contains (flag_list, "handshake"))
    return NULL;

  node = g_new0 (KgClusterNode, 1);
  node->id = g_strdup (fields[FIELD_ID]);
  node->address =
      kg_announced_address_parse (names[0], g_strv_contains (flag_list, "noaddr") ? "?" : asked);
  if (g_strv_length (names) > 2 && names[2][0] != '\0')
    node->named_address = g_strconcat (names[2], strrchr (names[0], ':'), NULL);
  if (!g_str_equal (fields[FIELD_PRIMARY], "-"))
    node->primary_id = g_strdup (fields[FIELD_PRIMARY]);
  node->is_myself = g_strv_contains (flag_list, "myself");
  node->is_failing = g_strv_contains (flag_list, "fail") || g_strv_contains (flag_list, "fail?")
                     || g_str_equal (fields[FIELD_LINK], "disconnected");
  node->slots = g_array_new (FALSE, FALSE, sizeof (KgSlotRange));
  node->migrating_to = g_ptr_array_new_with_free_func (g_free);
  for (char **field = &fields[FIELD_SLOTS]; *field != NULL && node->slots->len < KG_N_SLOTS;
       field++)
    read_slots (node, *field);
  return node;
}

GPtrArray *
kg_cluster_nodes_parse (const KgReply *reply, const char *asked)
{
  GPtrArray *nodes = g_ptr_array_new_with_free_func (node_free);
  gboolean is_text = kg_reply_get_kind (reply) == KG_REPLY_STRING;
  g_autofree char *text = g_utf8_make_valid (is_text ? kg_reply_get_data (reply, NULL) : "", -1);
  g_auto (GStrv) lines = g_strsplit_set (text, "\r\n", -1);

  for (char **line = lines; *line != NULL && nodes->len < KG_MAX_NODES; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, " ", -1);
      KgClusterNode *node =
          g_strv_length (fields) >= FIELD_SLOTS ? read_node (fields, asked) : NULL;

      if (node != NULL)
        g_ptr_array_add (nodes, node);
    }
  return nodes;
}

KgClusterNode *
kg_cluster_nodes_find (GPtrArray *nodes, const char *name)
{
  for (guint i = 0; i < nodes->len; i++)
    {
      KgClusterNode *node = nodes->pdata[i];

      if (g_str_equal (node->id, name) || g_str_equal (node->address, name)
          || g_strcmp0 (node->named_address, name) == 0)
        return node;
    }
  return NULL;
}
