#include "traffic.h"

#include "test-grammar.h"

static const char *const families[] = {
  "strings", "keys",         "expiry",  "hashes",  "lists",   "sets",         "sorted-sets",
  "bitmaps", "hyperloglogs", "streams", "streams", "scripts", "field-expiry",
};

GStrv
draw_commands (gboolean with_field_deadlines)
{
  static TestGrammar *grammar;
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_rand_int ());
  guint family = g_rand_int_range (random, 0, G_N_ELEMENTS (families) - !with_field_deadlines);
  const TestPattern *pattern;
  GPtrArray *patterns;

  if (grammar == NULL)
    grammar =
        test_grammar_load (g_test_get_filename (G_TEST_DIST, "engine/compare/commands.txt", NULL));
  patterns = g_hash_table_lookup (grammar->families, families[family]);
  pattern = patterns->pdata[g_rand_int_range (random, 0, patterns->len)];
  return test_grammar_expand (grammar, random, pattern->text);
}

/* A BITFIELD whose writes all fail still grows the key, and Redis tells no AOF or replica. */
static gboolean
escapes_log_of_redis (const char *command)
{
  return g_str_has_prefix (command, "BITFIELD ") && strstr (command, " FAIL") != NULL;
}

/* Nor does it tell of the elements that a PFADD stored before it met a corrupt HyperLogLog. */
static void
drop_half_changed_key (Server *server, const char *command, const char *reply)
{
  g_auto (GStrv) words = g_strsplit (command, " ", 3);

  if (g_str_equal (words[0], "PFADD") && strstr (reply, "-INVALIDOBJ") != NULL)
    g_free (server_ask (server, "DEL %s", words[1]));
}

void
send_traffic (Server *server, guint count, gboolean with_field_deadlines)
{
  while (count-- > 0)
    {
      g_auto (GStrv) commands = draw_commands (with_field_deadlines);
      g_autofree char *reply = NULL;

      /* A pop whose key has another type than its pattern expects might wait for good. */
      assert_answers (server, "MULTI", "+OK\r\n");
      for (char **command = commands; *command != NULL; command++)
        if (server->is_engine || !escapes_log_of_redis (*command))
          g_free (server_ask (server, "%s", *command));
      reply = server_ask (server, "EXEC");
      if (!server->is_engine)
        drop_half_changed_key (server, commands[0], reply);
    }
}
