/* How many databases and keys there are. */

#include "kg-database.h"
#include "kg-session-private.h"

/* A server may be configured with millions; past this many, only those with keys are listed. */
#define MAX_EMPTY_DATABASES 256
#define MAX_LISTED_DATABASES 4096

static void
sizes_cb (GObject *database, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  g_autoptr (KgReply) sizes = kg_database_send_finish (KG_DATABASE (database), result, &error);
  gssize sum = 0;

  if (sizes == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  for (gsize i = 0; i < kg_reply_get_length (sizes); i++)
    sum += CLAMP (kg_reply_get_integer (kg_reply_get_element (sizes, i)), 0, G_MAXSSIZE - sum);
  g_task_return_int (task, sum);
}

void
kg_database_count_keys_async (KgDatabase *self,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  kg_database_broadcast_async (self, kg_request_new ("DBSIZE", NULL), cancellable, sizes_cb,
                               g_task_new (self, cancellable, callback, user_data));
}

gint64
kg_database_count_keys_finish (KgDatabase *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_int (G_TASK (result), error);
}

static void
add_keys (GArray *databases, int number, gint64 n_keys)
{
  guint i = 0;
  gint64 *sum;

  while (i < databases->len && g_array_index (databases, KgDatabaseInfo, i).number < number)
    i++;
  if (i == databases->len || g_array_index (databases, KgDatabaseInfo, i).number != number)
    g_array_insert_vals (databases, i, &(KgDatabaseInfo){ number }, 1);
  sum = &g_array_index (databases, KgDatabaseInfo, i).n_keys;
  *sum += CLAMP (n_keys, 0, G_MAXINT64 - *sum);
}

/* Reads the lines like "db3:keys=12,expires=0". */
static void
read_keyspace (GArray *databases, const KgReply *info, int n_databases)
{
  for (const char *line = kg_reply_get_data (info, NULL);
       databases->len < MAX_LISTED_DATABASES && (line = strstr (line, "\ndb")) != NULL; line++)
    {
      char *end;
      gint64 number = g_ascii_strtoll (line + 3, &end, 10);

      if (g_str_has_prefix (end, ":keys=") && number >= 0 && number < n_databases)
        add_keys (databases, (int) number, g_ascii_strtoll (end + 6, NULL, 10));
    }
}

static void
keyspace_cb (GObject *database, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) infos = kg_database_canvass_finish (KG_DATABASE (database), result, &error);
  KgSession *session = g_task_get_source_object (task);
  gboolean lacks_counts = g_error_matches (error, KG_ERROR, KG_ERROR_UNAVAILABLE)
                          || g_error_matches (error, KG_ERROR, KG_ERROR_SERVER);
  GArray *databases;
  int count;

  if (lacks_counts)
    g_clear_error (&error);
  if (error != NULL || !kg_session_check_open (session, &error))
    {
      g_task_return_error (task, g_steal_pointer (&error));
      return;
    }

  databases = g_array_new (FALSE, FALSE, sizeof (KgDatabaseInfo));
  count = kg_capabilities_count_databases (kg_session_get_capabilities (session));
  for (int number = 0; number < MIN (count, MAX_EMPTY_DATABASES); number++)
    add_keys (databases, number, 0);
  add_keys (databases, kg_session_get_profile (session)->database, 0);
  for (gsize i = 0; !lacks_counts && i < kg_reply_get_length (infos); i++)
    {
      read_keyspace (databases, kg_reply_get_element (infos, i), count);
      lacks_counts = kg_reply_get_kind (kg_reply_get_element (infos, i)) == KG_REPLY_NIL;
    }
  for (guint i = 0; lacks_counts && i < databases->len; i++)
    g_array_index (databases, KgDatabaseInfo, i).n_keys = -1;
  g_task_return_pointer (task, databases, (GDestroyNotify) g_array_unref);
}

void
kg_session_list_databases_async (KgSession *self,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  g_autoptr (KgDatabase) database = kg_database_new (self, kg_session_get_profile (self)->database);

  kg_database_canvass_async (database, kg_request_new ("INFO keyspace", NULL), cancellable,
                             keyspace_cb, g_task_new (self, cancellable, callback, user_data));
}

GArray *
kg_session_list_databases_finish (KgSession *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
