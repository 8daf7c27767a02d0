/* An edit writes only over what it expected, and so does its inverse. */

#include "kg-history.h"

#include "test-cluster.h"
#include "test-values.h"

static KgEdit *
new_string_edit (const char *before, const char *after)
{
  KgEdit *edit = kg_edit_new (test_bytes ("k"), "string");

  kg_edit_change_string (edit, test_bytes (before), test_bytes (after));
  return edit;
}

static KgEdit *
new_row_edit (const char *key, KgKind kind, guint position, const char *value)
{
  g_autoptr (KgElements) rows = test_load_rows (key, NULL);
  KgElement *row = kg_elements_get (rows, position);
  g_autoptr (KgElement) changed = kg_element_new_like (row, row->name, test_bytes (value));

  return kg_element_new_change (row, test_bytes (key), kind, changed);
}

static void
test_conflict_tells_both_versions (void)
{
  g_autoptr (KgEdit) edit = new_string_edit ("read", "mine");

  test_run (test_other, "SET k theirs");
  test_assert_edit_fails (edit, KG_EDIT_ERROR_CONFLICT);
  g_assert_true (kg_bytes_is_text (kg_edit_get_conflict (edit).found, "theirs"));
  g_assert_true (kg_bytes_is_text (kg_edit_get_conflict (edit).wanted, "mine"));
  test_assert_reply (test_other, "GET k", "theirs");

  /* Overruling one conflict does not overrule the next. */
  kg_edit_accept_conflict (edit);
  test_run (test_other, "SET k later");
  test_assert_edit_fails (edit, KG_EDIT_ERROR_CONFLICT);
  test_assert_reply (test_other, "GET k", "later");
}

static void
count_cb (int *count)
{
  (*count)++;
}

static void
test_unedited_save_sends_nothing (void)
{
  int n_commands = 0;

  test_run (test_other, "SET k same");
  g_signal_connect_swapped (kg_database_get_session (test_database), "command-sent",
                            G_CALLBACK (count_cb), &n_commands);
  g_assert_null (test_edit (new_string_edit ("same", "same")));
  g_assert_cmpint (n_commands, ==, 0);
}

static void
test_gone_key_stays_gone (void)
{
  g_autoptr (KgEdit) addition = kg_edit_new (test_bytes ("k"), "hash");
  g_autoptr (KgEdit) ttl = kg_edit_new_ttl (test_bytes ("k"), 1000);
  g_autoptr (KgEdit) string = new_string_edit ("old", "new");

  kg_edit_change_field (addition, test_bytes ("f"), NULL, test_bytes ("v"));
  test_assert_edit_fails (addition, KG_EDIT_ERROR_STALE);
  test_assert_edit_fails (ttl, KG_EDIT_ERROR_STALE);
  test_assert_edit_fails (string, KG_EDIT_ERROR_STALE);
  test_assert_reply (test_other, "EXISTS k", "0");

  test_run (test_other, "RPUSH k old");
  test_assert_edit_fails (string, KG_EDIT_ERROR_STALE);
  test_assert_reply (test_other, "TYPE k", "list");
}

static void
test_refusal_names_the_need (void)
{
  g_autoptr (KgEdit) edit = new_string_edit ("old", "new");
  g_autoptr (GError) error = NULL;

  test_run (test_other, "SET k old");
  test_restrict_user ("-@all +@read +@connection");
  g_assert_false (test_try_edit (edit, &error));
  g_assert_nonnull (strstr (error->message, "needs WATCH and MULTI"));
}

/* After the push, index 2 holds an A again, but not the one that was read. */
static void
test_shifted_list_is_refused (void)
{
  g_autoptr (KgEdit) edit = NULL;

  test_run (test_other, "RPUSH l A B A C A");
  edit = new_row_edit ("l", KG_KIND_LIST, 2, "X");
  test_run (test_other, "LPUSH l Y Z");
  test_assert_edit_fails (edit, KG_EDIT_ERROR_CONFLICT);
  g_assert_true (kg_edit_get_conflict (edit).is_shifted);
  test_assert_reply (test_other, "LRANGE l 0 -1", "[Z, Y, A, B, A, C, A]");

  /* What the user accepts is the list as it was shown, not whatever it becomes. */
  kg_edit_accept_conflict (edit);
  test_run (test_other, "LPOP l 2");
  test_assert_edit_fails (edit, KG_EDIT_ERROR_CONFLICT);
  kg_edit_accept_conflict (edit);
  g_assert_true (test_try_edit (edit, NULL));
  test_assert_reply (test_other, "LRANGE l 0 -1", "[A, B, X, C, A]");
}

static void
test_undo_is_checked (void)
{
  KgEdit *inverse;

  test_run (test_other, "SET k old");
  inverse = test_edit (new_string_edit ("old", "new"));
  test_run (test_other, "SET k theirs");
  test_assert_edit_fails (inverse, KG_EDIT_ERROR_CONFLICT);

  inverse = test_edit (kg_edit_new_ttl (test_bytes ("k"), 100000));
  test_run (test_other, "EXPIRE k 5000");
  test_assert_edit_fails (inverse, KG_EDIT_ERROR_STALE);

  inverse = test_edit (kg_edit_new_duplicate (test_bytes ("k"), test_bytes ("copy"), FALSE));
  test_run (test_other, "APPEND copy !");
  test_assert_edit_fails (inverse, KG_EDIT_ERROR_STALE);

  inverse =
      test_edit (kg_edit_new_rename (test_database, test_bytes ("k"), test_bytes ("n"), FALSE));
  test_run (test_other, "SET k again");
  test_assert_edit_fails (inverse, KG_EDIT_ERROR_EXISTS);

  inverse = test_edit (kg_edit_new_delete (test_bytes ("k")));
  test_run (test_other, "SET k fresh");
  test_assert_edit_fails (inverse, KG_EDIT_ERROR_EXISTS);
  test_assert_reply (test_other, "MGET k n copy", "[fresh, theirs, theirs!]");
}

static void
test_key_that_never_rests (void)
{
  g_autofree char *port = g_strdup_printf ("%u", test_server->port);
  GSubprocess *writer;
  KgEdit *inverse;

  test_run (test_other, "HSET h a old hits 0");
  test_run (test_other, "EXPIRE h 1000");
  writer = test_process_start (
      (const char *[]){ "redis-cli", "-p", port, "-r", "-1", "HINCRBY", "h", "hits", "1", NULL });
  test_wait_until (test_query_integer (test_other, "HGET h hits") > 0);
  inverse = test_edit (new_row_edit ("h", KG_KIND_HASH, 0, "new"));
  test_assert_reply (test_other, "HGET h a", "new");
  test_undo (inverse);
  test_process_end (writer);
  test_assert_reply (test_other, "HGET h a", "old");
  g_assert_cmpint (test_query_integer (test_other, "TTL h"), >, 800);
}

static KgEdit *
new_twin_removal (const char *key, KgKind kind, const char *twin, const char *positions)
{
  g_autoptr (KgElements) rows = test_load_rows (key, NULL);
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();

  for (const char *digit = positions; *digit != '\0'; digit++)
    g_ptr_array_add (chosen, kg_elements_get (rows, *digit - '0'));
  return kg_element_new_removal (chosen, test_bytes (key), kind, test_bytes (twin));
}

static void
assert_twins (const char *due, const char *arrivals)
{
  test_assert_reply (test_other, "ZRANGE due 0 -1 WITHSCORES", due);
  test_assert_reply (test_other, "LRANGE arrivals 0 -1", arrivals);
}

static void
test_copies_in_a_twin (void)
{
  const char *due = "[a, 1, b, 2, c, 3, d, 4, unlisted, 5]", *arrivals = "[b, a, undue, d, c]";
  KgEdit *inverse;

  test_run (test_other, "ZADD due 1 a 2 b 3 c 4 d 5 unlisted");
  test_run (test_other, "RPUSH arrivals b a undue d c");
  for (int in_script = 0; in_script < 2; in_script++)
    {
      if (in_script)
        test_restrict_user ("-watch");
      inverse = test_edit (new_twin_removal ("due", KG_KIND_ZSET, "arrivals", "0124"));
      assert_twins ("[d, 4]", "[undue, d]");
      test_undo (inverse);
      assert_twins (due, arrivals);

      inverse = test_edit (new_twin_removal ("arrivals", KG_KIND_LIST, "due", "024"));
      assert_twins ("[a, 1, d, 4, unlisted, 5]", "[a, d]");
      test_undo (inverse);
      assert_twins (due, arrivals);
    }

  test_run (test_other, "SET other text");
  for (int is_list = 0; is_list < 2; is_list++)
    {
      g_autoptr (KgEdit) edit = is_list ? new_twin_removal ("arrivals", KG_KIND_LIST, "other", "0")
                                        : new_twin_removal ("due", KG_KIND_ZSET, "other", "0");

      g_assert_false (test_try_edit (edit, NULL));
    }
  assert_twins (due, arrivals);

  test_restrict_user ("-lpos");
  test_undo (test_edit (new_twin_removal ("due", KG_KIND_ZSET, "arrivals", "0")));
  assert_twins (due, "[b, undue, d, c, a]");
}

static void
test_emptied_twin_keeps_its_ttl (void)
{
  g_autofree char *value = g_strnfill (3 * KG_ELEMENT_VALUE_SIZE, 'x');
  KgEdit *inverse;

  test_run (test_other, "ZADD due 1 a 2 %s", value);
  test_run (test_other, "RPUSH arrivals a %s", value);
  test_run (test_other, "EXPIRE due 900");
  test_run (test_other, "EXPIRE arrivals 900");
  inverse = test_edit (new_twin_removal ("arrivals", KG_KIND_LIST, "due", "01"));
  test_assert_reply (test_other, "EXISTS due arrivals", "0");
  test_undo (inverse);
  test_assert_reply (test_other, "ZCARD due", "2");
  g_assert_cmpint (test_query_integer (test_other, "TTL due"), >, 800);
}

static void
test_removing_a_cut_row (void)
{
  g_autofree char *value = g_strnfill (3 * KG_ELEMENT_VALUE_SIZE, 'x');
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  g_autoptr (KgElements) rows = NULL;

  test_run (test_other, "HSET h f %s g %s", value, value);
  rows = test_load_rows ("h", NULL);
  g_ptr_array_add (chosen, kg_elements_get (rows, 0));
  g_ptr_array_add (chosen, kg_elements_get (rows, 1));
  g_assert_cmpint (kg_element_is_cut (chosen->pdata[0]) + kg_element_is_cut (chosen->pdata[1]), ==,
                   1);
  test_undo (test_edit (kg_element_new_removal (chosen, test_bytes ("h"), KG_KIND_HASH, NULL)));
  test_assert_reply (test_other, "HGET h f", value);
  test_assert_reply (test_other, "HGET h g", value);
}

static void
test_forbidden_write_changes_nothing (void)
{
  g_autoptr (KgEdit) edit = kg_edit_new (test_bytes ("h"), "hash");
  g_autoptr (GError) error = NULL;

  kg_edit_change_field (edit, test_bytes ("new"), NULL, test_bytes ("v"));
  kg_edit_change_field (edit, test_bytes ("old"), test_bytes ("v"), NULL);
  test_run (test_other, "HSET h old v");
  for (int scripted = 0; scripted < 2; scripted++)
    {
      test_restrict_user (scripted ? "-hset -multi" : "-hset");
      g_assert_false (test_try_edit (edit, &error));
      test_assert_reply (test_other, "HGETALL h", "[old, v]");
      g_clear_error (&error);
    }
}

static void
test_read_only (void)
{
  g_autoptr (KgEdit) edit = new_string_edit ("old", "new");
  g_autoptr (GError) error = NULL;

  test_run (test_other, "SET k old");
  kg_session_set_read_only (kg_database_get_session (test_database), TRUE);
  test_try_edit (edit, &error);
  g_assert_error (error, KG_ERROR, KG_ERROR_READ_ONLY);
  test_assert_reply (test_other, "GET k", "old");
}

static void
test_edit_after_lost_connection (void)
{
  test_run (test_other, "SET k 1");
  test_edit (new_string_edit ("1", "2"));
  test_run (test_other, "CLIENT KILL TYPE normal");
  test_edit (new_string_edit ("2", "3"));
  test_assert_reply (test_other, "GET k", "3");
}

static gboolean
holds_a_client (void)
{
  g_autofree char *info = test_query_text (test_other, "INFO clients");

  return strstr (info, "blocked_clients:1") != NULL;
}

/* The pause holds the write at the server until its connection is gone. */
static void
test_unanswered_write_is_not_sent_again (void)
{
  g_autoptr (KgEdit) edit = new_string_edit ("old", "new");
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  test_run (test_other, "SET k old");
  test_run (test_other, "CLIENT PAUSE 60000 WRITE");
  kg_edit_run_async (edit, test_database, test_store_result, &result);
  test_wait_until (holds_a_client ());
  test_run (test_other, "CLIENT KILL TYPE normal");
  test_run (test_other, "CLIENT UNPAUSE");
  kg_edit_run_finish (test_await (&result), &error);
  g_assert_error (error, KG_ERROR, KG_ERROR_UNKNOWN_OUTCOME);
  test_assert_reply (test_database, "GET k", "old");
}

static void
test_history_is_bounded (void)
{
  KgHistory *history = kg_history_get (kg_database_get_session (test_database));
  g_autoptr (KgEdit) edit = new_string_edit ("old", "new");
  guint64 first, last = 0;

  test_run (test_other, "SET k old");
  g_assert_true (test_try_edit (edit, NULL));
  first = kg_history_add (history, 0, edit, "Saved");
  for (int i = 0; i < 200; i++)
    last = kg_history_add (history, 0, edit, "Saved");
  g_assert_null (kg_history_lookup (history, first));
  g_assert_cmpuint (kg_history_find (history, 0, test_bytes ("k"))->id, ==, last);
  g_assert_null (kg_history_find (history, 1, NULL));
}

/* A server before Redis 7.4 has no field TTLs, and must say so. */
static void
test_field_keeps_its_ttl (void)
{
  g_autoptr (KgEdit) expiry = kg_edit_new (test_bytes ("h"), "hash");
  g_autoptr (KgEdit) expiry_inverse = NULL;
  g_autoptr (KgElements) rows = NULL;
  g_autoptr (KgElement) renamed = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *deadline = NULL;
  KgEdit *inverse;

  test_run (test_other, "HSET h a 1");
  kg_edit_change_field_ttl (expiry, test_bytes ("a"), 1000000);
  if (!test_try_edit (expiry, &error))
    {
      g_assert_error (error, KG_ERROR, KG_ERROR_UNAVAILABLE);
      return;
    }

  deadline = test_query_text (test_other, "HPEXPIRETIME h FIELDS 1 a");
  test_edit (new_row_edit ("h", KG_KIND_HASH, 0, "2"));
  rows = test_load_rows ("h", NULL);
  test_wait_until (kg_elements_have_deadlines (rows));
  renamed = kg_element_new_like (kg_elements_get (rows, 0), test_bytes ("b"), test_bytes ("3"));
  inverse = test_edit (
      kg_element_new_change (kg_elements_get (rows, 0), test_bytes ("h"), KG_KIND_HASH, renamed));
  test_assert_reply (test_other, "HPEXPIRETIME h FIELDS 1 b", deadline);
  test_undo (inverse);
  test_assert_reply (test_other, "HPEXPIRETIME h FIELDS 1 a", deadline);
  test_undo (expiry_inverse = kg_edit_new_inverse (expiry));
  test_assert_reply (test_other, "HTTL h FIELDS 1 a", "[-1]");
}

static void
test_field_ttls_without_restore (void)
{
  static const char *const rules[] = { "-restore", "-restore -multi" };
  g_autoptr (KgEdit) blind = kg_edit_new_delete (test_bytes ("h"));
  const char *expected = "[4000000000001, -1, 4000000000002]";

  if (!kg_may_have_field_ttls (kg_database_get_session (test_database)))
    {
      test_run (test_other, "HSET h f v");
      test_restrict_user ("-restore");
      test_undo (test_edit (kg_edit_new_delete (test_bytes ("h"))));
      test_assert_reply (test_other, "HGETALL h", "[f, v]");
      return;
    }

  test_run (test_other, "EVAL \"for i = 1, 1200 do redis.call('HSET', KEYS[1], i, i) end\" 1 h");
  test_run (test_other, "HPEXPIREAT h 4000000000001 FIELDS 1 1");
  test_run (test_other, "HPEXPIREAT h 4000000000002 FIELDS 1 1200");
  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    {
      KgEdit *inverse;

      test_restrict_user (rules[i]);
      test_undo (test_edit (kg_edit_new_delete (test_bytes ("h"))));
      test_assert_reply (test_other, "HPEXPIRETIME h FIELDS 3 1 2 1200", expected);

      inverse = test_edit (kg_edit_new_duplicate (test_bytes ("h"), test_bytes ("copy"), FALSE));
      test_assert_reply (test_other, "HPEXPIRETIME copy FIELDS 3 1 2 1200", expected);
      test_undo (inverse);
    }

  test_restrict_user ("-restore -hpexpiretime");
  test_assert_edit_fails (blind, KG_EDIT_ERROR_NO_UNDO);
  test_assert_reply (test_other, "HLEN h", "1200");
}

static void
test_rename_across_slots (void)
{
  g_autoptr (TestCluster) cluster = test_cluster_start (NULL);
  g_autoptr (KgEdit) refused = NULL;
  KgEdit *inverse;

  g_object_unref (test_database);
  test_database = test_database_open (cluster->nodes[0]->port);
  test_run (test_database, "SET a one EX 1000");
  test_run (test_database, "SET b two");
  g_assert_false (kg_database_keys_share_slot (test_database, test_bytes ("a"), test_bytes ("b")));
  refused = kg_edit_new_rename (test_database, test_bytes ("a"), test_bytes ("b"), FALSE);
  test_assert_edit_fails (refused, KG_EDIT_ERROR_EXISTS);

  inverse =
      test_edit (kg_edit_new_rename (test_database, test_bytes ("a"), test_bytes ("b"), TRUE));
  test_assert_reply (test_database, "MGET a b", "[(nil), one]");
  g_assert_cmpint (test_query_integer (test_database, "TTL b"), >, 800);
  test_undo (inverse);
  test_assert_reply (test_database, "MGET a b", "[one, two]");
  g_assert_cmpint (test_query_integer (test_database, "TTL a"), >, 800);
  test_assert_reply (test_database, "TTL b", "-1");
}

void
test_add_cluster_tests (void)
{
  test_values_add ("/edit/rename-across-slots", test_rename_across_slots);
}

void
test_add_edit_tests (void)
{
  test_values_add ("/edit/refusal-names-the-need", test_refusal_names_the_need);
  test_values_add ("/edit/field-keeps-its-ttl", test_field_keeps_its_ttl);
  test_values_add ("/edit/field-ttls-without-restore", test_field_ttls_without_restore);
  test_values_add ("/edit/conflict", test_conflict_tells_both_versions);
  test_values_add ("/edit/unedited", test_unedited_save_sends_nothing);
  test_values_add ("/edit/gone-key", test_gone_key_stays_gone);
  test_values_add ("/edit/shifted-list", test_shifted_list_is_refused);
  test_values_add ("/edit/undo-is-checked", test_undo_is_checked);
  test_values_add ("/edit/key-that-never-rests", test_key_that_never_rests);
  test_values_add ("/edit/cut-row", test_removing_a_cut_row);
  test_values_add ("/edit/twin/copies", test_copies_in_a_twin);
  test_values_add ("/edit/twin/emptied", test_emptied_twin_keeps_its_ttl);
  test_values_add ("/edit/forbidden-write", test_forbidden_write_changes_nothing);
  test_values_add ("/edit/read-only", test_read_only);
  test_values_add ("/edit/lost-connection", test_edit_after_lost_connection);
  test_values_add ("/edit/unanswered", test_unanswered_write_is_not_sent_again);
  test_values_add ("/edit/history", test_history_is_bounded);
}
