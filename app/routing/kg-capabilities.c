#include "kg-capabilities.h"

#include "kg-reply-private.h"
#include "kg-request-private.h"

#define USUAL_DATABASES 16
#define MAX_PROBED_DATABASES 65536

struct KgCapabilities
{
  GHashTable *known; /* Empty if the server does not list its commands. */
  GHashTable *denied;
  int n_databases;
};

enum
{
  PROBE_COMMANDS,
  PROBE_DATABASES,
  PROBE_SELECT,
  PROBE_SCAN_TYPE,
};

static const char *const probes[] = {
  [PROBE_COMMANDS] = "COMMAND LIST",
  [PROBE_DATABASES] = "CONFIG GET databases",
  [PROBE_SELECT] = "SELECT 1",
  [PROBE_SCAN_TYPE] = "SCAN 0 COUNT 1 TYPE string",
  "INFO cluster",
  "DBSIZE",
  "CLIENT LIST TYPE master",
  "SLOWLOG GET 1",
  "MEMORY USAGE keyglass:probe",
};

/* Reads that only some servers have, each with the command that is missing if it is. */
static const struct
{
  const char *probe;
  const char *companion;
} extras[] = {
  { "HPTTL keyglass:probe FIELDS 1 probe", "HPTTL" },
  { "HPEXPIRETIME keyglass:probe FIELDS 1 probe", "HPEXPIRE" },
  { "JSON.TYPE keyglass:probe", "JSON.SET" },
  { "KEYGLASS FAULT", "KEYGLASS" },
};

void
kg_capabilities_learn (KgCapabilities *self, const KgRequest *request, const KgReply *reply)
{
  char *name;

  if (!kg_reply_denies_command (reply))
    return;
  name = kg_request_dup_name (request);
  if (kg_reply_is_error (reply, "ERR unknown command"))
    g_strdelimit (name, " ", '\0');
  g_hash_table_add (self->denied, name);
}

/* COMMAND LIST gives names, and COMMAND arrays that begin with one. */
static void
learn_names (KgCapabilities *self, const KgReply *list, KgProfile *profile)
{
  GHashTableIter renamed;
  gpointer usual_name;

  for (gsize i = 0; i < kg_reply_get_length (list); i++)
    {
      const KgReply *entry = kg_reply_get_element (list, i);
      const KgReply *name =
          kg_reply_get_length (entry) > 0 ? kg_reply_get_element (entry, 0) : entry;

      g_hash_table_add (self->known, g_ascii_strup (kg_reply_get_data (name, NULL), -1));
    }

  g_hash_table_iter_init (&renamed, profile->renamed_commands);
  while (kg_reply_get_length (list) > 0 && g_hash_table_iter_next (&renamed, &usual_name, NULL))
    g_hash_table_add (self->known, g_strdup (usual_name));
}

/* For servers that do not list their commands, which would otherwise seem to have them all. */
static gboolean
probe_extras (KgCapabilities *self, KgLink *link, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) requests = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (extras); i++)
    g_ptr_array_add (requests, kg_request_new (extras[i].probe, NULL));
  if ((replies = kg_link_call_all (link, g_ptr_array_ref (requests), cancellable, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < requests->len; i++)
    {
      kg_capabilities_learn (self, requests->pdata[i], kg_reply_get_element (replies, i));
      if (kg_reply_is_error (kg_reply_get_element (replies, i), "ERR unknown command"))
        g_hash_table_add (self->denied, g_strdup (extras[i].companion));
    }
  return TRUE;
}

/* For servers that hide their configuration. Database 1 is known to exist. Returns 0 on failure. */
static int
search_databases (KgLink *link, GCancellable *cancellable, GError **error)
{
  int present = 1;
  int absent = MAX_PROBED_DATABASES;

  for (int guess = USUAL_DATABASES - 1; present + 1 < absent;)
    {
      KgRequest *request = kg_request_new ("SELECT", NULL);
      g_autoptr (KgReply) reply = NULL;

      kg_request_add_integer (request, guess);
      if ((reply = kg_link_call (link, request, cancellable, error)) == NULL)
        return 0;
      *(kg_reply_check (reply, NULL) ? &present : &absent) = guess;
      guess = present == USUAL_DATABASES - 1 ? USUAL_DATABASES
                                             : MIN (2 * present, (present + absent) / 2);
    }
  return absent;
}

KgCapabilities *
kg_capabilities_probe (KgLink *link,
                       KgProfile *profile,
                       gboolean is_cluster,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (KgCapabilities) self = g_new0 (KgCapabilities, 1);
  g_autoptr (GPtrArray) requests = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;
  g_autoptr (KgReply) commands = NULL;
  gint64 configured;

  self->known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->denied = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (probes); i++)
    g_ptr_array_add (requests, kg_request_new (probes[i], NULL));
  if ((replies = kg_link_call_all (link, g_ptr_array_ref (requests), cancellable, error)) == NULL)
    return NULL;
  for (guint i = 0; i < requests->len; i++)
    kg_capabilities_learn (self, requests->pdata[i], kg_reply_get_element (replies, i));
  if (!kg_reply_check (kg_reply_get_element (replies, PROBE_SCAN_TYPE), NULL))
    g_hash_table_add (self->denied, g_strdup ("SCAN TYPE"));

  commands = kg_reply_ref (kg_reply_get_element (replies, PROBE_COMMANDS));
  if (!kg_reply_check (commands, NULL))
    {
      kg_reply_unref (commands);
      if ((commands = kg_link_call (link, kg_request_new ("COMMAND", NULL), cancellable, error))
          == NULL)
        return NULL;
      if (kg_reply_denies_command (commands))
        g_hash_table_add (self->denied, g_strdup ("COMMAND"));
    }
  learn_names (self, commands, profile);
  if (g_hash_table_size (self->known) == 0 && !probe_extras (self, link, cancellable, error))
    return NULL;

  configured = kg_reply_get_integer (
      kg_reply_lookup (kg_reply_get_element (replies, PROBE_DATABASES), "databases"));
  if (!kg_reply_check (kg_reply_get_element (replies, PROBE_SELECT), NULL))
    self->n_databases = 1;
  else if (configured > 0 && !is_cluster)
    self->n_databases = (int) MIN (configured, G_MAXINT);
  else if ((self->n_databases = search_databases (link, cancellable, error)) == 0)
    return NULL;
  return g_steal_pointer (&self);
}

void
kg_capabilities_free (KgCapabilities *self)
{
  g_hash_table_unref (self->known);
  g_hash_table_unref (self->denied);
  g_free (self);
}

gboolean
kg_capabilities_allow (KgCapabilities *self, const char *command)
{
  g_autofree char *name = g_ascii_strup (command, -1);

  if (g_hash_table_contains (self->denied, name))
    return FALSE;
  g_strdelimit (name, " ", '\0');
  return !g_hash_table_contains (self->denied, name)
         && (g_hash_table_size (self->known) == 0 || g_hash_table_contains (self->known, name));
}

gboolean
kg_capabilities_list (KgCapabilities *self, const char *command)
{
  g_autofree char *name = g_ascii_strup (command, -1);

  return g_hash_table_contains (self->known, name);
}

int
kg_capabilities_count_databases (KgCapabilities *self)
{
  return self->n_databases;
}
