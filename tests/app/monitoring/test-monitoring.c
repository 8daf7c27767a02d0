#include "test-monitoring.h"

#include "kg-acl-user.h"
#include "kg-completion.h"
#include "kg-info.h"
#include "kg-reply-text.h"
#include "test-node.h"

#include <math.h>

/* The real redis-cli is the reference. */
static void
test_replies_as_in_redis_cli (void)
{
  static const char *const scripts[] = {
    "return 7",
    "return false",
    "return {}",
    "return {ok = [[FINE]]}",
    "return string.char(0, 9, 10, 13, 34, 39, 92, 200)",
    "return {1, {2, {}, {3, false}}, {err = [[ERR inside]]}, 4, 5, 6, 7, 8, 9, {10, 11}}",
  };
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autoptr (KgReply) reply = test_query (database, "EVAL '%s' 0", scripts[i]);
      g_autofree char *ours = kg_reply_to_text (reply, NULL);
      g_autofree char *theirs = test_shell (redis->folder, "redis-cli -p %u --no-raw EVAL '%s' 0",
                                            redis->port, scripts[i]);

      g_assert_cmpstr (g_strchug (ours), ==, theirs);
    }
}

static void
test_huge_replies_are_cut (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgReply) reply = test_query (
      database, "EVAL 'local t = {string.rep(1, 5e6)} for i = 2, 5e4 do t[i] = i end return t' 0");
  g_autofree char *text = kg_reply_to_text (reply, NULL);

  g_assert_cmpuint (strlen (text), <, KG_REPLY_TEXT_MAX_SIZE);
  g_assert_nonnull (strstr (text, "MB more\n"));
  g_assert_true (g_str_has_suffix (text, "is not shown"));
}

static void
test_completion (void)
{
  static const struct
  {
    const char *line, *command, *first_word, *key;
  } cases[] = {
    { "", NULL, NULL, NULL },
    { "hgeta", NULL, "hgetall", NULL },
    { "  SE", NULL, "SET", NULL },
    { "config g", "CONFIG", "get", NULL },
    { "CONFIG GET ", "CONFIG GET", NULL, NULL },
    { "GET ", "GET", NULL, "" },
    { "get \"my k", "GET", NULL, "my k" },
    { "SET k v", "SET", NULL, NULL },
    { "SET k 'a b' keep", "SET", "keepttl", NULL },
    { "DEL a b c", "DEL", NULL, "c" },
    { "RENAME a b", "RENAME", NULL, "b" },
    { "MEMORY USAGE us", "MEMORY USAGE", NULL, "us" },
    { "AUTH secr", "AUTH", NULL, NULL },
    { "NOSUCH a", NULL, NULL, NULL },
    { "\"open\"x \\", NULL, NULL, NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KgCompletion) completion = kg_completion_new (cases[i].line);

      g_test_message ("%s", cases[i].line);
      g_assert_cmpstr (completion->command, ==, cases[i].command);
      g_assert_cmpstr (completion->words->len > 0 ? completion->words->pdata[0] : NULL, ==,
                       cases[i].first_word);
      g_assert_cmpint (completion->key != NULL, ==, cases[i].key != NULL);
      if (cases[i].key != NULL)
        g_assert_cmpmem (g_bytes_get_data (completion->key, NULL),
                         g_bytes_get_size (completion->key), cases[i].key, strlen (cases[i].key));
    }
}

static KgAclUser *
read_first_user (KgDatabase *database)
{
  g_autoptr (KgReply) users = test_query (database, "ACL LIST");

  return kg_acl_user_parse (kg_reply_get_data (kg_reply_get_element (users, 0), NULL));
}

static void
change_user (KgDatabase *database, const KgAclUser *user, const char *rules)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply =
      test_send (database, kg_acl_user_new_change (user, "ann", TRUE, "", rules), &error);

  g_assert_no_error (error);
  g_assert_nonnull (reply);
}

static void
test_user_edits_change_only_rules (void)
{
  g_auto (GStrv) programs = test_list_peers ();

  for (char **program = programs; *program != NULL; program++)
    {
      g_autoptr (TestRedis) redis = test_peer_start (*program, "");
      g_autoptr (KgDatabase) database = test_database_open (redis->port);
      g_autoptr (KgAclUser) before = NULL, same = NULL, after = NULL;

      test_run (database, "ACL SETUSER ann on >one >two %%R~a:* &* +@read -keys '(~b:* +set)'");
      before = read_first_user (database);
      change_user (database, before, before->rules);
      same = read_first_user (database);
      g_assert_cmpstr (same->rules, ==, before->rules);

      change_user (database, before, "~c +get");
      after = read_first_user (database);
      g_assert_true (
          g_regex_match_simple ("^~c resetchannels (alldbs )?-@all \\+get$", after->rules, 0, 0));
      g_assert_cmpuint (after->n_passwords, ==, 2);
    }
}

static GPtrArray *
new_reading (const char *first, const char *second)
{
  GPtrArray *infos = g_ptr_array_new_with_free_func ((GDestroyNotify) kg_info_free);

  g_ptr_array_add (infos, kg_info_new (first));
  g_ptr_array_add (infos, kg_info_new (second));
  return infos;
}

static void
test_rates (void)
{
  g_autoptr (GPtrArray) before = new_reading ("evicted_keys:10\r\n", "evicted_keys:100\r\n");
  g_autoptr (GPtrArray) now = new_reading ("evicted_keys:20\r\n", "evicted_keys:130\r\n");
  g_autoptr (GPtrArray) restarted = new_reading ("evicted_keys:0\r\n", "evicted_keys:130\r\n");

  g_assert_cmpfloat (kg_info_measure (KG_METRIC_EVICTIONS, before, now, 2), ==, 20);
  g_assert_true (isnan (kg_info_measure (KG_METRIC_EVICTIONS, now, restarted, 2)));
  g_assert_true (isnan (kg_info_measure (KG_METRIC_MEMORY, before, now, 2)));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/console/replies-as-in-redis-cli", test_replies_as_in_redis_cli);
  g_test_add_func ("/console/huge-replies-are-cut", test_huge_replies_are_cut);
  g_test_add_func ("/console/completion", test_completion);
  g_test_add_func ("/users/edits-change-only-rules", test_user_edits_change_only_rules);
  g_test_add_func ("/info/rates", test_rates);
  test_add_doctor_tests ();
  return g_test_run ();
}
