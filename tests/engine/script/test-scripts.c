/* Scripts and functions within the server: limits, permissions, effects and libraries. */

#include "test-engine.h"

#define LIBRARY(name, body) "\"#!lua name=" name "\\n" body "\""
#define RETURNS(function, value)                                                                   \
  "redis.register_function('" function "', function() return " value " end) "

/* The words that @command leaves in @feed, read before the server hands them on. */
static char *
effects_of (TestEngine *engine, KgeFeed *feed, const char *command)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  GString *words = g_string_new (NULL);

  *feed = (KgeFeed){ .active = TRUE };
  kge_client_receive (engine->client, kge_slice_of (command));
  text = g_strdup_printf ("%.*s", (int) feed->buffer.length, feed->buffer.data);
  kge_buffer_clear (&feed->buffer);
  feed->active = FALSE;
  lines = g_strsplit (text, "\r\n", -1);
  for (char **line = lines; *line != NULL; line++)
    if (strchr ("*$", **line) == NULL)
      g_string_append_printf (words, "%s ", *line);
  return g_string_free (g_string_ascii_down (words), FALSE);
}

static void
test_cache (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "EVAL \"return 1\" 0", ":1\r\n");
  assert_reply (engine, "EVALSHA E0E1F9FABFC9D4800C877A703B823AC0578FF8DB 0", ":1\r\n");
  assert_matches (engine, "SCRIPT LOAD \"return (\"", "-ERR Error compiling script*");
  g_assert_cmpuint (test_engine_stat (engine, "number_of_cached_scripts"), ==, 1);
  assert_reply (engine, "SCRIPT FLUSH", "+OK\r\n");
  assert_matches (engine, "EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0", "-NOSCRIPT *");
}

/* What Lua keeps, it must walk in each collection. */
static void
test_old_scripts_leave_lua (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  guint64 least = G_MAXUINT64;

  assert_reply (engine, "EVAL \"return 1\" 0", ":1\r\n");
  for (int i = 0; i < 30000; i++)
    {
      g_free (test_client_ask (engine->client, "EVAL \"return 'script %d'\" 0", i));
      if (i >= 20000 && i % 100 == 0)
        {
          guint64 used = test_engine_stat (engine, "used_memory_vm_eval");

          least = MIN (least, used);
        }
    }
  g_assert_cmpuint (least, <, 2 << 20);
  assert_reply (engine, "EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0", ":1\r\n");
}

static void
test_endless_new_scripts (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("script-max-memory", "1mb", NULL);
  g_autofree char *padding = g_strnfill (2000, 'x');

  assert_reply (engine, "EVAL \"return 1\" 0", ":1\r\n");
  for (int i = 0; i < 2000; i++)
    {
      g_autofree char *reply =
          test_client_ask (engine->client, "EVAL \"return #'%s%04d'\" 0", padding, i);

      g_assert_cmpstr (reply, ==, ":2004\r\n");
    }
  assert_reply (engine, "EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0", ":1\r\n");
}

static void
test_greedy_script_fails_alone (void)
{
  static const char *const scripts[] = {
    "local s = 'x' while true do s = s .. s end",
    "local t = {} for i = 1, 1e9 do t[i] = {i} end",
    "return string.rep('x', 1e9)",
    "local t = {'x'} for i = 1, 60 do t = {t, t} end return t",
    "local t = {'x'} for i = 1, 60 do t = {t, t} end return cjson.encode(t)",
    "local t = {} for i = 1, 1e9 do t[i] = coroutine.create(function() end) end",
    "redis.call('setrange', 'big', 5e6, 'x') return redis.call('get', 'big')",
  };
  g_autoptr (TestEngine) engine = test_engine_new_with ("script-max-memory", "4mb", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autofree char *command = g_strdup_printf ("EVAL \"%s\" 0", scripts[i]);

      assert_matches (engine, command, "-ERR *not enough memory*");
      assert_reply (engine, "EVAL \"return #string.rep('x', 5e5)\" 0", ":500000\r\n");
    }
}

static void
test_deep_nesting_is_refused (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "EVAL \"local t = {} t[1] = t return t\" 0",
                "-ERR reached lua stack limit\r\n");
  assert_matches (engine, "EVAL \"local function f() return 1 + f() end return f()\" 0",
                  "-ERR *stack overflow*");
  assert_matches (engine,
                  "EVAL \"local function f() return (string.gsub('a', 'a', f)) end return f()\" 0",
                  "-ERR *stack overflow*");
  assert_matches (engine, "EVAL \"local function f() error(select(2, pcall(f)), 0) end f()\" 0",
                  "-ERR *stack overflow*");
  assert_matches (engine, "EVAL \"local function f() return 1 + coroutine.wrap(f)() end f()\" 0",
                  "-ERR *stack overflow*");
  assert_matches (engine, "EVAL \"local function f() table.sort({1, 2}, f) end f()\" 0",
                  "-ERR *stack overflow*");
  assert_reply (engine, "EVAL \"return 1\" 0", ":1\r\n");
}

static void
test_effects_are_replicated (void)
{
  static const char script[] =
      "EVAL \"redis.call('set', 'a', 1) redis.call('get', 'a') "
      "redis.set_repl(redis.REPL_AOF) redis.call('set', 'b', 2) "
      "redis.set_repl(redis.REPL_ALL) redis.call('incr', 'a') error('late')\" 0\r\n";
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autofree char *stored = effects_of (engine, &engine->server->aof_feed, script);
  g_autofree char *replicated = effects_of (engine, &engine->server->replica_feed, script);

  g_assert_cmpstr (stored, ==, "multi set a 1 set b 2 incr a exec ");
  g_assert_cmpstr (replicated, ==, "multi set a 1 incr a exec ");
}

static void
test_waiters_see_only_the_end (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *waiter = test_engine_connect (engine);

  assert_client_reply (waiter, "BLPOP l 0", "");
  assert_reply (engine,
                "EVAL \"redis.call('lpush', 'l', 'a') return redis.call('lpush', 'l', 'b')\" 0",
                ":2\r\n");
  assert_client_reply (waiter, "", "*2\r\n$1\r\nl\r\n$1\r\nb\r\n");
}

static void
test_state_does_not_leak (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine,
                "EVAL \"redis.call('select', 1) redis.setresp(3) redis.call('set', 'k', 1)\" 0",
                "$-1\r\n");
  assert_reply (engine, "EVAL \"return redis.call('get', 'k') == false\" 0", ":1\r\n");
  assert_reply (engine, "EXISTS k", ":0\r\n");
}

static void
test_permissions (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "ACL SETUSER ann on nopass +@scripting +get ~own:*", "+OK\r\n");
  assert_reply (engine, "AUTH ann x", "+OK\r\n");
  assert_reply (engine, "EVAL \"return redis.call('get', 'own:1')\" 0", "$-1\r\n");
  assert_matches (engine, "EVAL \"return redis.call('get', 'other')\" 0", "-ERR ACL failure in *");
  assert_matches (engine, "EVAL \"return redis.call('del', 'own:1')\" 0", "-ERR ACL failure in *");
}

static void
test_flags (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_matches (engine, "EVAL_RO \"redis.call('del', 'k')\" 0", "-ERR Write commands are not *");
  assert_matches (engine, "EVAL \"#!lua flags=no-writes\\r\\nredis.call('publish', 'c', 'm')\" 0",
                  "-ERR Write commands are not * on @user_script:2.\r\n");
  assert_reply (engine, "CONFIG SET maxmemory 1", "+OK\r\n");
  assert_matches (engine, "EVAL \"redis.call('set', 'k', 1)\" 0", "-OOM *");
  assert_matches (engine, "EVAL \"#!lua\\nreturn 1\" 0", "-OOM *");
  assert_reply (engine, "EVAL \"#!lua flags=allow-oom\\nreturn redis.call('incr', 'k')\" 0",
                ":1\r\n");
  assert_reply (engine, "EVAL \"redis.call('del', 'k') return redis.call('incr', 'k')\" 0",
                ":1\r\n");
}

static void
test_cluster_slots (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("cluster-enabled", "yes", NULL);

  assert_matches (engine, "EVAL \"return 1\" 2 a b", "-CROSSSLOT *");
  assert_matches (engine, "EVAL \"redis.call('mget', 'a', 'b')\" 0", "-ERR Script attempted *");
  assert_reply (engine, "EVAL \"return redis.call('exists', 'b')\" 1 a", ":0\r\n");
  assert_matches (engine, "EVAL \"#!lua\\nreturn redis.call('exists', 'b')\" 1 a",
                  "-ERR *same slot*");
  assert_matches (engine, "EVAL \"#!lua flags=no-cluster\\nreturn 1\" 0", "-ERR *'no-cluster'*");
}

static void
test_failed_load_changes_nothing (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "FUNCTION LOAD " LIBRARY ("a", RETURNS ("one", "1")), "$1\r\na\r\n");
  assert_reply (engine, "FUNCTION LOAD " LIBRARY ("b", RETURNS ("two", "2")), "$1\r\nb\r\n");
  assert_reply (engine,
                "FUNCTION LOAD REPLACE " LIBRARY ("a", RETURNS ("one", "9") RETURNS ("TWO", "9")),
                "-ERR Function TWO already exists\r\n");
  assert_matches (engine,
                  "FUNCTION LOAD REPLACE " LIBRARY ("a", RETURNS ("one", "9") "while 1 do end"),
                  "-ERR *FUNCTION LOAD timeout*");
  assert_reply (engine, "FCALL one 0", ":1\r\n");
  assert_reply (engine, "FUNCTION LOAD REPLACE " LIBRARY ("a", RETURNS ("three", "math.abs(-3)")),
                "$1\r\na\r\n");
  assert_reply (engine, "FCALL one 0", "-ERR Function not found\r\n");
  assert_reply (engine, "FCALL THREE 0", ":3\r\n");
}

static void
test_reloading_takes_no_more_memory (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("script-max-memory", "1mb", NULL);

  for (int i = 0; i < 3000; i++)
    assert_reply (engine, "FUNCTION LOAD REPLACE " LIBRARY ("a", RETURNS ("one", "1")),
                  "$1\r\na\r\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/scripts/cache", test_cache);
  g_test_add_func ("/scripts/old-ones-leave-lua", test_old_scripts_leave_lua);
  g_test_add_func ("/scripts/endless-new-scripts", test_endless_new_scripts);
  g_test_add_func ("/scripts/greedy-script-fails-alone", test_greedy_script_fails_alone);
  g_test_add_func ("/scripts/deep-nesting-is-refused", test_deep_nesting_is_refused);
  g_test_add_func ("/scripts/effects-are-replicated", test_effects_are_replicated);
  g_test_add_func ("/scripts/waiters-see-only-the-end", test_waiters_see_only_the_end);
  g_test_add_func ("/scripts/state-does-not-leak", test_state_does_not_leak);
  g_test_add_func ("/scripts/permissions", test_permissions);
  g_test_add_func ("/scripts/flags", test_flags);
  g_test_add_func ("/scripts/cluster-slots", test_cluster_slots);
  g_test_add_func ("/functions/failed-load-changes-nothing", test_failed_load_changes_nothing);
  g_test_add_func ("/functions/reloading-takes-no-more-memory",
                   test_reloading_takes_no_more_memory);
  return g_test_run ();
}
