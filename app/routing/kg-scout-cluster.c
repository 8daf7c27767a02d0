#include "kg-cluster-nodes.h"
#include "kg-scout-private.h"

#include <glib/gi18n.h>

#define PARALLEL_CHECKS 8

typedef struct
{
  const char *address;
  const char *id; /* NULL or empty if the Cluster gave none. */
  GError *error;
} Check;

static gboolean
accept_slots (KgScout *self, const KgReply *reply, GError **error)
{
  g_autoptr (GError) refusal = NULL;

  if (!kg_reply_check (reply, &refusal))
    return kg_fail (error, KG_STAGE_TOPOLOGY,
                    refusal->code == KG_ERROR_UNAVAILABLE ? refusal->code : KG_ERROR_FAILED,
                    _ ("This is a Cluster, and finding its nodes takes CLUSTER SLOTS: %s"),
                    refusal->message);
  return kg_reply_get_length (reply) > 0
         || kg_fail (error, KG_STAGE_TOPOLOGY, KG_ERROR_FAILED,
                     _ ("This Cluster has no slots assigned yet."));
}

/* A server that will not say who it is gets the benefit of the doubt. */
static gboolean
is_stranger (const KgReply *answer, const char *id)
{
  if (kg_reply_get_kind (answer) == KG_REPLY_STRING)
    return !kg_reply_is_text (answer, id);
  return strstr (kg_reply_get_data (answer, NULL), "cluster support disabled") != NULL;
}

static void
run_check (gpointer data, gpointer user_data)
{
  KgScout *scout = user_data;
  Check *check = data;
  gboolean checks_id = scout->is_opening && check->id != NULL && *check->id != '\0';
  g_autoptr (KgReply) reply =
      kg_scout_ask (scout, check->address, FALSE,
                    kg_request_new (checks_id ? "CLUSTER MYID" : "PING", NULL), &check->error);

  if (reply != NULL && checks_id && is_stranger (reply, check->id))
    kg_scout_fail_stranger (&check->error, check->address);
}

/* Side by side, or each address that leads nowhere would add a whole time-out. */
static void
check_primaries (KgScout *self, char **primaries, GHashTable *ids, KgSurvey *survey)
{
  guint count = g_strv_length (primaries);
  g_autofree Check *checks = g_new0 (Check, count);
  GThreadPool *pool = g_thread_pool_new (run_check, self, PARALLEL_CHECKS, FALSE, NULL);

  for (guint i = 0; i < count; i++)
    {
      checks[i].address = primaries[i];
      checks[i].id = g_hash_table_lookup (ids, primaries[i]);
      g_thread_pool_push (pool, &checks[i], NULL);
    }
  g_thread_pool_free (pool, FALSE, TRUE);

  for (guint i = 0; i < count; i++)
    {
      if (checks[i].error == NULL)
        continue;
      g_ptr_array_add (survey->silent, g_strdup (primaries[i]));
      if (survey->error == NULL
          || (kg_error_is_transient (survey->error) && !kg_error_is_transient (checks[i].error)))
        {
          g_clear_error (&survey->error);
          survey->error = g_steal_pointer (&checks[i].error);
        }
      g_clear_error (&checks[i].error);
    }
}

/* A session may open while the Cluster itself knows primaries to be down. If it holds them to be
 * well, the fault lies between here and there, and would never mend. */
static void
judge_silence (KgScout *self, KgSurvey *survey)
{
  const char *asked = self->contacts->pdata[0];
  g_autoptr (GPtrArray) hidden = g_ptr_array_new ();
  g_autoptr (GPtrArray) nodes = NULL;
  g_autoptr (KgReply) reply = NULL;
  g_autoptr (GError) cause = NULL;

  if (!kg_error_is_transient (survey->error)
      || (reply = kg_scout_ask (self, asked, FALSE, kg_request_new ("CLUSTER NODES", NULL), NULL))
             == NULL)
    {
      g_clear_pointer (&survey->map, kg_map_free);
      return;
    }

  nodes = kg_cluster_nodes_parse (reply, asked);
  for (guint i = 0; i < survey->silent->len; i++)
    {
      KgClusterNode *node = kg_cluster_nodes_find (nodes, survey->silent->pdata[i]);

      if (node == NULL || !node->is_failing)
        g_ptr_array_add (hidden, survey->silent->pdata[i]);
    }
  if (hidden->len == 0)
    return;

  cause = g_steal_pointer (&survey->error);
  kg_scout_fail_unreachable (&survey->error, hidden, cause);
  g_clear_pointer (&survey->map, kg_map_free);
}

void
kg_scout_survey_cluster (KgScout *self, KgSurvey *survey)
{
  g_autoptr (KgReply) slots = kg_scout_ask_contacts (self, kg_request_new ("CLUSTER SLOTS", NULL),
                                                     accept_slots, &survey->error);
  g_autoptr (GHashTable) nodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_auto (GStrv) primaries = NULL;
  GHashTableIter iterator;
  gpointer address;
  guint count;

  if (slots == NULL)
    return;
  survey->map = kg_map_new_from_slots (slots, self->contacts->pdata[0], nodes);
  g_hash_table_iter_init (&iterator, nodes);
  while (g_hash_table_iter_next (&iterator, &address, NULL))
    kg_scout_add_contact (self, address);

  primaries = kg_map_dup_primaries (survey->map);
  count = g_strv_length (primaries);
  if (count == 0 || g_hash_table_size (nodes) > KG_MAX_NODES)
    {
      kg_fail (&survey->error, KG_STAGE_TOPOLOGY, KG_ERROR_PROTOCOL,
               _ ("The Cluster’s list of slots cannot be read."));
      g_clear_pointer (&survey->map, kg_map_free);
      return;
    }

  check_primaries (self, primaries, nodes, survey);
  if (self->is_opening && survey->error != NULL)
    judge_silence (self, survey);
  if (survey->map != NULL)
    kg_journal_record_stage (
        kg_dialer_get_journal (self->dialer), KG_STAGE_TOPOLOGY,
        ngettext ("Cluster with %u primary", "Cluster with %u primaries", count), count);
}
