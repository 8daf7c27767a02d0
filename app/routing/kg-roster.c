#include "kg-roster.h"

#include "kg-error-private.h"
#include "kg-session-private.h"

#include <glib/gi18n.h>

typedef struct
{
  KgMember member;
  gint64 offset;
  guint round; /* In which it was last asked. Only offsets from one round can be compared. */
  gboolean is_awaited;
} Entry;

struct _KgRoster
{
  GObject parent_instance;

  KgSession *session;
  KgDatabase *database;
  KgConnection *sentinel;
  GHashTable *entries; /* By address. It keeps those that have left, for answers that come late. */
  GPtrArray *members;
  GError *error;
  guint round;
  guint n_failures;
  gboolean is_listing;
  char *asked;
};

typedef struct
{
  KgRoster *roster;
  Entry *entry;
} Question;

static guint changed_signal;

G_DEFINE_FINAL_TYPE (KgRoster, kg_roster, G_TYPE_OBJECT)

static void
entry_free (gpointer data)
{
  KgMember *member = data;

  g_free (member->address);
  g_array_unref (member->slots);
  g_clear_error (&member->error);
  g_free (member);
}

static KgMember *
enrol (KgRoster *self, KgMemberRole role, const char *address, gboolean is_failing)
{
  Entry *entry = g_hash_table_lookup (self->entries, address);

  if (entry == NULL)
    {
      entry = g_new (Entry, 1);
      *entry =
          (Entry){ { role, g_strdup (address), g_array_new (FALSE, FALSE, sizeof (KgSlotRange)),
                     .n_keys = -1, .memory = -1, .lag = -1 },
                   .offset = -1 };
      g_hash_table_insert (self->entries, entry->member.address, entry);
    }
  entry->member.role = role;
  entry->member.is_failing = is_failing;
  g_array_set_size (entry->member.slots, 0);
  g_ptr_array_add (self->members, entry);
  return &entry->member;
}

static gint64
read_number (const KgReply *info, const char *field)
{
  g_autofree char *text = kg_reply_dup_info_field (info, field);

  return text != NULL ? MAX (g_ascii_strtoll (text, NULL, 10), 0) : -1;
}

static void
read_info (Entry *entry, const KgReply *info)
{
  g_autofree char *link = kg_reply_dup_info_field (info, "master_link_status");
  guint64 n_keys = 0;

  for (const char *next = kg_reply_get_data (info, NULL); (next = strstr (next, ":keys=")) != NULL;
       next++)
    n_keys += g_ascii_strtoull (next + strlen (":keys="), NULL, 10);
  entry->member.n_keys = (gint64) MIN (n_keys, G_MAXINT64);
  entry->member.memory = read_number (info, "used_memory");
  entry->member.is_link_down = g_strcmp0 (link, "down") == 0;
  entry->offset = read_number (info, link != NULL ? "slave_repl_offset" : "master_repl_offset");
}

static void
update_lags (KgRoster *self)
{
  const Entry *primary = NULL;

  for (guint i = 0; i < self->members->len; i++)
    {
      Entry *entry = self->members->pdata[i];

      if (entry->member.role == KG_ROLE_PRIMARY)
        primary = entry;
      else if (primary == NULL || primary->offset < 0 || entry->offset < 0)
        entry->member.lag = -1;
      else if (!primary->is_awaited && !entry->is_awaited && primary->round == entry->round)
        entry->member.lag = MAX (primary->offset - entry->offset, 0);
    }
}

static void
info_cb (GObject *database, GAsyncResult *result, gpointer user_data)
{
  g_autofree Question *question = user_data;
  g_autoptr (KgRoster) self = question->roster;
  g_autoptr (KgReply) info = NULL;
  Entry *entry = question->entry;

  g_clear_error (&entry->member.error);
  entry->is_awaited = FALSE;
  info = kg_database_send_finish (KG_DATABASE (database), result, &entry->member.error);
  if (info != NULL)
    read_info (entry, info);
  else
    entry->member.n_keys = entry->member.memory = entry->offset = -1;
  update_lags (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
ask_members (KgRoster *self)
{
  self->round++;
  for (guint i = 0; i < self->members->len; i++)
    {
      Entry *entry = self->members->pdata[i];
      Question *question;

      if (entry->is_awaited || entry->member.role == KG_ROLE_SENTINEL)
        continue;
      entry->is_awaited = TRUE;
      entry->round = self->round;
      question = g_new (Question, 1);
      *question = (Question){ g_object_ref (self), entry };
      kg_database_send_to_async (self->database, entry->member.address,
                                 kg_request_new ("INFO", NULL), NULL, info_cb, question);
    }
}

static int
get_first_slot (const KgClusterNode *node)
{
  return node->slots->len > 0 ? g_array_index (node->slots, KgSlotRange, 0).first : KG_N_SLOTS;
}

static int
compare_nodes (gconstpointer first_place, gconstpointer second_place)
{
  const KgClusterNode *first = *(KgClusterNode *const *) first_place;
  const KgClusterNode *second = *(KgClusterNode *const *) second_place;
  int order = get_first_slot (first) - get_first_slot (second);

  return order != 0 ? order : strcmp (first->address, second->address);
}

/* A Cluster that sends clients to host names may be out of reach by number. */
static gboolean
goes_by_names (KgRoster *self, GPtrArray *nodes)
{
  KgClusterNode *asked = kg_cluster_nodes_find (nodes, self->asked);

  return asked != NULL && g_strcmp0 (asked->named_address, self->asked) == 0;
}

static KgMember *
enrol_node (KgRoster *self, KgMemberRole role, const KgClusterNode *node, gboolean by_name)
{
  return enrol (self, role,
                by_name && node->named_address != NULL ? node->named_address : node->address,
                node->is_failing);
}

static void
read_cluster (KgRoster *self, const KgReply *reply)
{
  g_autoptr (GPtrArray) nodes = kg_cluster_nodes_parse (reply, self->asked);
  gboolean by_name = goes_by_names (self, nodes);

  g_ptr_array_sort (nodes, compare_nodes);
  for (guint i = 0; i < nodes->len; i++)
    {
      KgClusterNode *primary = nodes->pdata[i];

      if (primary->primary_id != NULL)
        continue;
      g_array_append_vals (enrol_node (self, KG_ROLE_PRIMARY, primary, by_name)->slots,
                           primary->slots->data, primary->slots->len);
      for (guint j = 0; j < nodes->len && self->members->len < KG_MAX_NODES; j++)
        if (g_strcmp0 (((KgClusterNode *) nodes->pdata[j])->primary_id, primary->id) == 0)
          enrol_node (self, KG_ROLE_REPLICA, nodes->pdata[j], by_name);
    }
}

static void
enrol_watched (KgRoster *self, KgMemberRole role, const KgReply *facts)
{
  const char *flags = kg_reply_get_data (kg_reply_lookup (facts, "flags"), NULL);
  g_autofree char *address =
      kg_announced_address (kg_reply_get_data (kg_reply_lookup (facts, "ip"), NULL),
                            kg_reply_get_integer (kg_reply_lookup (facts, "port")), self->asked);

  enrol (self, role, address,
         strstr (flags, "_down") != NULL || strstr (flags, "disconnected") != NULL);
}

static void
read_sentinels (KgRoster *self, const KgReply *replies)
{
  const KgReply *replicas = kg_reply_get_element (replies, 1);
  const KgReply *others = kg_reply_get_element (replies, 2);

  enrol_watched (self, KG_ROLE_PRIMARY, kg_reply_get_element (replies, 0));
  for (gsize i = 0; i < MIN (kg_reply_get_length (replicas), KG_MAX_NODES); i++)
    enrol_watched (self, KG_ROLE_REPLICA, kg_reply_get_element (replicas, i));
  enrol (self, KG_ROLE_SENTINEL, self->asked, FALSE);
  for (gsize i = 0; i < MIN (kg_reply_get_length (others), KG_MAX_NODES); i++)
    enrol_watched (self, KG_ROLE_SENTINEL, kg_reply_get_element (others, i));
}

static void
list_cb (GObject *connection, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgRoster) self = user_data;
  g_autoptr (KgReply) replies = NULL;

  self->is_listing = FALSE;
  g_clear_error (&self->error);
  replies = kg_connection_pipeline_finish (KG_CONNECTION (connection), result, &self->error);
  if (replies != NULL && kg_reply_check (kg_reply_get_element (replies, 0), &self->error))
    {
      g_ptr_array_set_size (self->members, 0);
      if (KG_CONNECTION (connection) == self->sentinel)
        read_sentinels (self, replies);
      else
        read_cluster (self, kg_reply_get_element (replies, 0));
      ask_members (self);
    }
  else
    self->n_failures++;
  g_signal_emit (self, changed_signal, 0);
}

/* After each failure the next primary is asked. */
static KgConnection *
prepare_cluster (KgRoster *self, GPtrArray *requests)
{
  g_auto (GStrv) primaries = kg_session_dup_primaries (self->session);

  g_ptr_array_add (requests, kg_request_new ("CLUSTER NODES", NULL));
  return kg_pool_get_shared (kg_session_get_pool (self->session),
                             primaries[self->n_failures % g_strv_length (primaries)], 0);
}

static KgConnection *
prepare_sentinel (KgRoster *self, GPtrArray *requests, GError **error)
{
  static const char *const subjects[] = { "MASTER", "SLAVES", "SENTINELS" };
  const char *address = kg_session_get_sentinel (self->session);

  if (address == NULL)
    {
      kg_fail (error, KG_STAGE_NONE, KG_ERROR_LOST, _ ("The Sentinels do not answer."));
      return NULL;
    }
  if (self->sentinel == NULL || !kg_connection_is_open (self->sentinel))
    {
      g_clear_object (&self->sentinel);
      self->sentinel = kg_pool_lease (kg_session_get_pool (self->session),
                                      &(KgTarget){ address, .is_sentinel = TRUE });
    }
  for (gsize i = 0; i < G_N_ELEMENTS (subjects); i++)
    g_ptr_array_add (requests, kg_request_new_words (
                                   "SENTINEL", subjects[i],
                                   kg_session_get_profile (self->session)->sentinel_master, NULL));
  return self->sentinel;
}

void
kg_roster_refresh (KgRoster *self)
{
  g_autoptr (GPtrArray) requests = kg_pipeline_new ();
  KgConnection *connection = NULL;
  GError *error = NULL;

  if (self->is_listing)
    return;
  if (kg_session_check_open (self->session, &error))
    connection = kg_session_get_topology (self->session) == KG_TOPOLOGY_SENTINEL
                     ? prepare_sentinel (self, requests, &error)
                     : prepare_cluster (self, requests);
  if (connection == NULL)
    {
      g_clear_error (&self->error);
      self->error = error;
      g_signal_emit (self, changed_signal, 0);
      return;
    }

  self->is_listing = TRUE;
  g_free (self->asked);
  self->asked = g_strdup (kg_connection_get_address (connection));
  kg_connection_pipeline_async (connection, g_steal_pointer (&requests), NULL, list_cb,
                                g_object_ref (self));
}

GPtrArray *
kg_roster_get_members (KgRoster *self)
{
  return self->members;
}

const GError *
kg_roster_get_error (KgRoster *self)
{
  return self->error;
}

static void
kg_roster_finalize (GObject *object)
{
  KgRoster *self = KG_ROSTER (object);

  g_clear_object (&self->sentinel);
  g_object_unref (self->database);
  g_ptr_array_unref (self->members);
  g_hash_table_unref (self->entries);
  g_clear_error (&self->error);
  g_free (self->asked);
  G_OBJECT_CLASS (kg_roster_parent_class)->finalize (object);
}

static void
kg_roster_class_init (KgRosterClass *class)
{
  G_OBJECT_CLASS (class)->finalize = kg_roster_finalize;
  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (class), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
kg_roster_init (KgRoster *self)
{
  self->entries = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, entry_free);
  self->members = g_ptr_array_new ();
}

KgRoster *
kg_roster_new (KgSession *session)
{
  KgRoster *self = g_object_new (KG_TYPE_ROSTER, NULL);

  self->session = session;
  self->database = kg_database_new (session, 0);
  return self;
}
