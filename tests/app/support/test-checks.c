#include "test-checks.h"

#include <time.h>

#define N_KEYS 300

/* More than an SSH channel's window. */
#define LARGE_SIZE (3 * 1024 * 1024)

GHashTable *
test_names_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

void
test_scan_page (KgScan *scan, guint count, GHashTable *names)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) page = NULL;

  kg_scan_next_async (scan, count, NULL, test_store_result, &result);
  page = kg_scan_next_finish (scan, test_await (&result), &error);
  g_assert_no_error (error);
  for (gsize i = 0; i < kg_reply_get_length (page); i++)
    g_hash_table_add (names, g_strdup (kg_reply_get_data (kg_reply_get_element (page, i), NULL)));
}

void
test_scan_rest (KgScan *scan, GHashTable *names)
{
  while (!kg_scan_is_done (scan))
    test_scan_page (scan, 200, names);
}

KgConnection *
test_lease (KgDatabase *database, const char *key)
{
  g_autoptr (GBytes) name = key != NULL ? g_bytes_new (key, strlen (key)) : NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  KgConnection *connection;

  kg_database_lease_async (database, name, NULL, test_store_result, &result);
  connection = kg_database_lease_finish (database, test_await (&result), &error);
  g_assert_no_error (error);
  return connection;
}

char *
test_connection_query (KgConnection *connection, const char *line)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = NULL;

  kg_connection_send_async (connection, kg_request_parse (line, NULL), NULL, test_store_result,
                            &result);
  reply = kg_connection_send_finish (connection, test_await (&result), &error);
  return reply != NULL ? test_reply_format (reply) : g_strconcat ("(error) ", error->message, NULL);
}

static void
check_large_value (KgDatabase *database)
{
  guint32 *numbers = g_malloc (LARGE_SIZE);
  g_autoptr (GBytes) value = NULL;
  g_autoptr (GBytes) returned = NULL;
  g_autoptr (KgReply) stored = NULL;
  g_autoptr (KgReply) reply = NULL;

  for (guint32 i = 0; i < LARGE_SIZE / sizeof *numbers; i++)
    numbers[i] = i;
  value = g_bytes_new_take (numbers, LARGE_SIZE);
  stored = test_send (database, kg_request_new ("SET check:0", value, NULL), NULL);
  g_assert_nonnull (stored);
  reply = test_query (database, "GET check:0");
  returned = kg_reply_dup_bytes (reply);
  g_assert_true (g_bytes_equal (value, returned));
}

static void
check_transaction (KgDatabase *database)
{
  static const char *const talk[][2] = {
    { "WATCH check:7", "OK" },
    { "MULTI", "OK" },
    { "SET check:7 edited", "QUEUED" },
    { "EXEC", "[OK]" },
  };
  KgConnection *connection = test_lease (database, "check:7");

  for (gsize i = 0; i < G_N_ELEMENTS (talk); i++)
    {
      g_autofree char *reply = test_connection_query (connection, talk[i][0]);

      g_assert_cmpstr (reply, ==, talk[i][1]);
    }
  kg_database_release (database, connection);
  test_assert_reply (database, "GET check:7", "edited");
}

void
test_check_browse_and_edit (KgProfile *profile)
{
  g_autoptr (KgDatabase) database = test_database_open_profile (profile);
  g_autoptr (GBytes) pattern = g_bytes_new_static ("check:*", strlen ("check:*"));
  g_autoptr (KgScan) scan = kg_scan_new (database, pattern, "string");
  g_autoptr (GHashTable) names = test_names_new ();
  g_autoptr (GString) deletion = g_string_new ("DEL");

  test_fill (database, "check:", N_KEYS);
  test_scan_rest (scan, names);
  g_assert_cmpuint (g_hash_table_size (names), ==, N_KEYS);
  check_transaction (database);
  check_large_value (database);

  for (guint i = 0; i < N_KEYS; i++)
    g_string_append_printf (deletion, " check:%u", i);
  g_assert_cmpint (test_query_integer (database, "%s", deletion->str), ==, N_KEYS);
}

/* A busy machine can only lower the processor time that a spinning thread gets. */
void
test_check_sleeps (KgProfile *profile)
{
  g_autoptr (KgDatabase) database = test_database_open_profile (profile);
  g_autoptr (KgConnection) waiting = test_lease (database, NULL);
  g_autoptr (GAsyncResult) result = NULL;
  clock_t start;

  test_run (database, "PING");
  kg_connection_send_async (waiting, kg_request_new ("BLPOP check:list 0", NULL), NULL,
                            test_store_result, &result);
  start = clock ();
  g_usleep (300 * G_TIME_SPAN_MILLISECOND);
  g_assert_cmpint (clock () - start, <, CLOCKS_PER_SEC / 20);
  kg_connection_close (waiting);
  test_await (&result);
}

GError *
test_check_failure (KgProfile *profile, KgStage stage, KgErrorCode code, const char *words)
{
  GError *error = NULL;
  g_autoptr (KgSession) session = test_session_try_open (profile, &error);

  g_assert_null (session);
  g_assert_error (error, KG_ERROR, (int) code);
  if (strstr (error->message, words) == NULL)
    g_error ("“%s” is not in “%s”", words, error->message);
  g_assert_cmpint (kg_error_get_stage (error), ==, stage);
  for (int i = 0; i < KG_N_SECRETS; i++)
    g_assert_true (profile->secrets[i] == NULL
                   || strstr (error->message, profile->secrets[i]) == NULL);
  return error;
}

static void
stage_passed_cb (KgSession *session, guint stage, const char *detail, GString *passed)
{
  g_string_append_printf (passed, "%s%s", passed->len > 0 ? ", " : "", kg_stage_get_label (stage));
}

void
test_check_stages (KgProfile *profile, const char *labels)
{
  g_autoptr (KgSession) session = kg_session_new (profile);
  g_autoptr (GString) passed = g_string_new (NULL);
  g_autoptr (GAsyncResult) result = NULL;

  g_signal_connect (session, "stage-passed", G_CALLBACK (stage_passed_cb), passed);
  kg_session_open_async (session, NULL, test_store_result, &result);
  kg_session_open_finish (session, test_await (&result), NULL);
  kg_session_close (session);
  g_assert_cmpstr (passed->str, ==, labels);
}

static gboolean
must_be_refused (const char *name, const KgReply *flags)
{
  static const char *const looks[] = {
    "acl getuser",
    "acl list",
    "acl log",
    "acl users",
    "client list",
    "config get",
    "latency doctor",
    "latency history",
    "latency latest",
    "module list",
    "monitor",
    "slowlog get",
    "slowlog len",
    "lastsave",
    "role",
    "pfcount",
    NULL,
  };
  g_autofree char *text = test_reply_format (flags);

  return strstr (text, "write") != NULL || g_str_has_prefix (name, "eval")
         || g_str_has_prefix (name, "fcall")
         || ((strstr (text, "admin") != NULL || strstr (text, "may_replicate") != NULL)
             && !g_strv_contains (looks, name));
}

static void
list_refusable (const KgReply *commands, GPtrArray *names)
{
  for (gsize i = 0; i < kg_reply_get_length (commands); i++)
    {
      const KgReply *command = kg_reply_get_element (commands, i);
      g_autofree char *name =
          g_strdup (kg_reply_get_data (kg_reply_get_element (command, 0), NULL));

      if (must_be_refused (g_strdelimit (name, "|", ' '), kg_reply_get_element (command, 2)))
        g_ptr_array_add (names, g_steal_pointer (&name));
      list_refusable (kg_reply_get_element (command, 9), names);
    }
}

static void
assert_refused (const char *line, char *answer)
{
  if (strstr (answer, "This connection is read-only") == NULL)
    g_error ("%s was let through: %s", line, answer);
  g_free (answer);
}

void
test_check_read_only (KgProfile *profile)
{
  g_autoptr (KgProfile) locked = kg_profile_copy (profile);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (KgDatabase) console = NULL;
  g_autoptr (KgConnection) leased = NULL;
  g_autoptr (KgReply) commands = NULL;

  locked->read_only = TRUE;
  database = test_database_open_profile (locked);
  console = kg_database_new_dedicated (kg_database_get_session (database), 0);
  leased = test_lease (database, NULL);
  commands = test_query (database, "COMMAND");
  list_refusable (commands, names);
  g_assert_cmpuint (names->len, >, 90);

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *line = g_strconcat (names->pdata[i], " key 1", NULL);

      assert_refused (line, test_query_text (database, line));
      assert_refused (line, test_query_text (console, line));
      assert_refused (line, test_connection_query (leased, line));
    }
  test_assert_reply (database, "GET check:absent", "(nil)");
}
