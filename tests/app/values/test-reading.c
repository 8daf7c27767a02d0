/* Paging, searching and copying. */

#include "kg-bitmap.h"
#include "kg-geo.h"
#include "kg-key-commands.h"
#include "test-values.h"

#define N_ELEMENTS 3000

static guint
count (KgElements *rows)
{
  return g_list_model_get_n_items (G_LIST_MODEL (rows));
}

static void
fill_all_kinds (void)
{
  test_run (
      test_other,
      "EVAL \"for i = 0, %d - 1 do local v = 'Value ' .. i .. '.' redis.call('HSET', 'hash', i, v) "
      "redis.call('RPUSH', 'list', v) redis.call('SADD', 'set', v) redis.call('ZADD', 'zset', i, v) "
      "redis.call('XADD', 'stream', (i + 1) .. '-0', 'f', v) end\" 0",
      N_ELEMENTS);
}

static void
test_every_element_once (void)
{
  static const char *const keys[] = { "hash", "list", "set", "zset", "stream" };

  fill_all_kinds ();
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (keys); i++)
    {
      g_autoptr (KgElements) all = test_load_rows (keys[i / 2], &(KgQuery){ .reverse = i % 2 });
      g_autoptr (KgElements) found = test_load_rows (keys[i / 2], &(KgQuery){ "VALUE 29", i % 2 });
      g_autoptr (KgElements) globbed = test_load_rows (keys[i / 2], &(KgQuery){ "*", i % 2 });

      g_assert_cmpuint (count (all), ==, N_ELEMENTS);
      g_assert_cmpuint (count (found), ==, 111);
      g_assert_cmpuint (count (globbed), ==, 0);
      g_assert_true (kg_elements_is_complete (all));
    }
}

static void
test_serialised_fields_are_found (void)
{
  g_autoptr (KgElements) rows = NULL;

  test_run (test_other,
            "HSET h \"\\xac\\xed\\x00\\x05t\\x00\\x03lin\" 1 \"\\x03li\\xee\" 2 other 3");
  rows = test_load_rows ("h", &(KgQuery){ "lin" });
  g_assert_cmpuint (count (rows), ==, 2);
}

static void
test_ranges (void)
{
  fill_all_kinds ();
  for (int reverse = 0; reverse < 2; reverse++)
    {
      g_autoptr (KgElements) scores =
          test_load_rows ("zset", &(KgQuery){ NULL, reverse, .min = "100", .max = "999.5" });
      g_autoptr (KgElements) entries =
          test_load_rows ("stream", &(KgQuery){ NULL, reverse, .min = "11", .max = "900" });
      g_autoptr (KgElements) items = test_load_rows ("list", &(KgQuery){ NULL, reverse, 10, 500 });

      g_assert_cmpuint (count (scores), ==, 900);
      g_assert_true (
          kg_bytes_is_text (kg_elements_get (scores, 0)->value, reverse ? "999" : "100"));
      g_assert_cmpuint (count (entries), ==, 890);
      g_assert_true (
          kg_bytes_is_text (kg_elements_get (entries, 0)->name, reverse ? "900-0" : "11-0"));
      g_assert_cmpuint (count (items), ==, 500);
      g_assert_cmpint (kg_elements_get (items, 0)->index, ==, reverse ? 2989 : 10);
      g_assert_true (kg_bytes_is_text (kg_elements_get (items, 0)->value,
                                       reverse ? "Value 2989." : "Value 10."));
    }
}

static void
test_pages_are_limited_in_bytes (void)
{
  g_autoptr (KgKey) key = NULL;
  g_autoptr (KgElements) rows = NULL;

  test_run (test_other,
            "EVAL \"for i = 1, 24 do redis.call('RPUSH', 'l', string.rep('x', 1e6)) end\" 0");
  key = test_load_key ("l");
  rows = kg_elements_new (key);
  kg_elements_set_query (rows, &(KgQuery){ 0 });
  test_wait_until (!kg_elements_is_busy (rows));
  g_assert_cmpuint (count (rows), <=, 3);
  kg_elements_want (rows, 2);
  test_wait_until (count (rows) >= 2);
  g_assert_cmpuint (kg_elements_get (rows, 1)->size, ==, 1000000);
  g_assert_cmpuint (g_bytes_get_size (kg_elements_get (rows, 1)->value), ==, KG_ELEMENT_VALUE_SIZE);
}

/* A long search asks for each page before it has looked through the last. */
static void
test_long_search (void)
{
  g_autoptr (KgElements) rows = NULL;

  test_run (
      test_other,
      "EVAL \"for i = 1, 60000 do redis.call('RPUSH', 'l', i %% 5000 == 0 and 'pin' or i) end\" 0");
  rows = test_load_rows ("l", &(KgQuery){ .filter = "pin" });
  g_assert_true (kg_elements_is_complete (rows));
  g_assert_cmpuint (count (rows), ==, 12);
  for (guint i = 0; i < 12; i++)
    g_assert_cmpint (kg_elements_get (rows, i)->index, ==, 5000 * i + 4999);

  kg_elements_set_query (rows, &(KgQuery){ .filter = "nowhere" });
  while (kg_elements_get_n_searched (rows) < 20000)
    g_main_context_iteration (NULL, TRUE);
  kg_elements_set_paused (rows, TRUE);
  test_wait_until (!kg_elements_is_busy (rows));
  g_assert_false (kg_elements_is_complete (rows));

  kg_elements_set_paused (rows, FALSE);
  while (kg_elements_get_n_searched (rows) < 50000)
    g_main_context_iteration (NULL, TRUE);
  kg_elements_set_query (rows, &(KgQuery){ .filter = "59999" });
  test_wait_until (!kg_elements_is_busy (rows));
  g_assert_cmpuint (count (rows), ==, 1);
  g_assert_cmpint (kg_elements_get (rows, 0)->index, ==, 59998);
}

static void
count_cb (guint *n_answers)
{
  ++*n_answers;
}

static void
assert_first_answer_cb (const guint *n_answers)
{
  g_assert_cmpuint (*n_answers, ==, 1);
}

/* The length comes in the first answer if the kind was foreseen, and else in a second. */
static void
check_expecting (KgKind kind, gboolean has_memory)
{
  g_autoptr (KgKey) key = kg_key_new (test_database, test_bytes ("h"));
  guint n_answers = 0;

  kg_key_expect (key, kind);
  g_signal_connect_swapped (key, "changed", G_CALLBACK (count_cb), &n_answers);
  g_signal_connect_swapped (key, "loaded", G_CALLBACK (assert_first_answer_cb), &n_answers);
  kg_key_load (key);
  test_wait_until (!kg_key_is_loading (key));
  g_assert_cmpuint (n_answers, ==, kind == KG_KIND_HASH ? 1 : 2);
  g_assert_cmpint (kg_key_get_kind (key), ==, KG_KIND_HASH);
  g_assert_cmpint (kg_key_get_length (key), ==, 2);
  g_assert_cmpint (kg_key_get_memory (key) >= 0, ==, has_memory);
}

static void
test_expected_kind (void)
{
  test_run (test_other, "HSET h a 1 b 2");
  for (KgKind kind = KG_KIND_NONE; kind <= KG_KIND_OTHER; kind++)
    check_expecting (kind, TRUE);
  test_restrict_user ("-memory");
  check_expecting (KG_KIND_HASH, FALSE);
}

static void
test_reload_keeps_unchanged_rows (void)
{
  g_autoptr (KgElements) rows = NULL;
  g_autoptr (KgElement) first = NULL;

  test_run (test_other, "HSET h a 1 b 2");
  rows = test_load_rows ("h", NULL);
  first = g_object_ref (kg_elements_get (rows, 0));
  test_run (test_other, "HSET h b 3");
  kg_elements_reload (rows);
  test_wait_until (!kg_elements_is_busy (rows));
  g_assert_true (kg_elements_get (rows, 0) == first);
  g_assert_true (kg_bytes_is_text (kg_elements_get (rows, 1)->value, "3"));
}

/* The reply has arrived by the time of the cancellation, but has not been delivered. */
static void
test_cancelled_read_gives_no_reply (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  kg_database_send_async (test_database, kg_request_new ("PING", NULL), cancellable,
                          test_store_result, &result);
  test_await (&result);
  g_cancellable_cancel (cancellable);
  g_assert_null (kg_database_send_finish (test_database, result, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
ignore_progress (gint64 offset, gint64 total, gpointer data)
{
}

static void
test_search_crosses_parts (void)
{
  g_autoptr (KgKey) key = NULL;
  g_autoptr (GAsyncResult) text = NULL;
  g_autoptr (GAsyncResult) bit = NULL;
  g_autoptr (GAsyncResult) bits = NULL;

  test_run (test_other, "SETRANGE k %d AAAA", 9 * 1024 * 1024 - 2);
  test_run (test_other, "SETBIT k 2 1");
  key = test_load_key ("k");
  kg_string_find_async (key, test_bytes ("aaaa"), 0, ignore_progress, NULL, test_store_result,
                        &text);
  kg_bitmap_find_async (key, 3, NULL, test_store_result, &bit);
  kg_bitmap_count_async (key, NULL, test_store_result, &bits);
  g_assert_cmpint (kg_string_find_finish (test_await (&text), NULL), ==, 9 * 1024 * 1024 - 2);
  g_assert_cmpint (kg_bitmap_find_finish (test_await (&bit), NULL), ==,
                   (9 * 1024 * 1024 - 2) * 8 + 1);
  g_assert_cmpint (kg_bitmap_count_finish (test_await (&bits), NULL), ==, 9);
}

static void
test_positions_agree_with_server (void)
{
  for (int i = 0; i < 50; i++)
    {
      g_autofree char *text = kg_geo_format (
          (KgPosition){ g_test_rand_double_range (-180, 180), g_test_rand_double_range (-85, 85) });
      g_autoptr (GBytes) score = NULL;
      KgPosition typed, decoded;

      g_assert_true (kg_geo_parse (text, &typed, NULL));
      score = kg_geo_encode (typed);
      test_run (test_other, "GEOADD g %s place", g_strdelimit (text, ",", ' '));
      g_assert_cmpint (test_query_integer (test_other, "ZSCORE g place"), ==,
                       kg_bytes_to_integer (score));
      g_assert_true (kg_geo_decode (kg_bytes_to_integer (score), &decoded));
      g_assert_cmpfloat_with_epsilon (decoded.latitude, typed.latitude, 1e-5);
      g_assert_cmpfloat_with_epsilon (decoded.longitude, typed.longitude, 1e-5);
    }
}

static void
test_commands_make_the_key_again (void)
{
  static const char *const cases[][2] = {
    { "SET k \"a \\\"b\\\" \\x00\\xff\\n\\\\x41\"", "GET k" },
    { "HSET k '' \"it's\" 名 值", "HMGET k '' 名" },
    { "RPUSH k b a b", "LRANGE k 0 -1" },
    { "SADD k $x", "SMEMBERS k" },
    { "ZADD k 0.1 a -inf b", "ZRANGE k 0 -1 WITHSCORES" },
    { "XADD k 5-1 f v f w", "XRANGE k - +" },
    { "XGROUP CREATE k g 0 MKSTREAM", "XPENDING k g" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GAsyncResult) result = NULL;
      g_autofree char *expected = NULL;
      g_autofree char *text = NULL;
      g_auto (GStrv) lines = NULL;

      test_run (test_other, "%s", cases[i][0]);
      test_run (test_other, "EXPIRE k 1000");
      expected = test_query_text (test_other, cases[i][1]);
      kg_key_commands_async (test_database, test_bytes ("k"), test_store_result, &result);
      text = kg_key_commands_finish (test_await (&result), NULL);
      test_run (test_other, "DEL k");
      lines = g_strsplit (text, "\n", -1);
      for (char **line = lines; *line != NULL; line++)
        test_run (test_other, "%s", *line);
      test_assert_reply (test_other, cases[i][1], expected);
      g_assert_cmpint (test_query_integer (test_other, "TTL k"), >, 800);
      test_run (test_other, "DEL k");
    }
}

static void
assert_commands_are_refused (const char *key, const char *words)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  kg_key_commands_async (test_database, test_bytes (key), test_store_result, &result);
  g_assert_null (kg_key_commands_finish (test_await (&result), &error));
  g_assert_nonnull (strstr (error->message, words));
}

/* The first refusal teaches the session not to ask for the memory. */
static void
test_commands_refuse_a_large_key (void)
{
  test_run (test_other, "SETRANGE k 17000000 x");
  assert_commands_are_refused ("k", "too large");
  test_restrict_user ("-memory");
  for (int i = 0; i < 2; i++)
    assert_commands_are_refused ("k", "too large");
}

/* Each is asked for twice, since the session learns from the first refusal. */
static void
test_commands_leave_nothing_out (void)
{
  gboolean has_field_ttls = kg_may_have_field_ttls (kg_database_get_session (test_database));

  test_run (test_other, "XGROUP CREATE s g 0 MKSTREAM");
  test_run (test_other, "HSET h f v");
  test_restrict_user (has_field_ttls ? "-xinfo -hpttl" : "-xinfo");
  for (int i = 0; i < 2; i++)
    {
      assert_commands_are_refused ("s", "groups cannot be read");
      if (has_field_ttls)
        assert_commands_are_refused ("h", "TTLs cannot be read");
    }
}

void
test_add_reading_tests (void)
{
  test_values_add ("/reading/every-element-once", test_every_element_once);
  test_values_add ("/reading/cancelled", test_cancelled_read_gives_no_reply);
  test_values_add ("/reading/serialised-fields", test_serialised_fields_are_found);
  test_values_add ("/reading/ranges", test_ranges);
  test_values_add ("/reading/limited-in-bytes", test_pages_are_limited_in_bytes);
  test_values_add ("/reading/long-search", test_long_search);
  test_values_add ("/reading/expected-kind", test_expected_kind);
  test_values_add ("/reading/reload", test_reload_keeps_unchanged_rows);
  test_values_add ("/reading/search-crosses-parts", test_search_crosses_parts);
  test_values_add ("/reading/positions", test_positions_agree_with_server);
  test_values_add ("/reading/commands", test_commands_make_the_key_again);
  test_values_add ("/reading/commands-too-large", test_commands_refuse_a_large_key);
  test_values_add ("/reading/commands-refused", test_commands_leave_nothing_out);
}
