/* Lua as scripts meet it, against the replies in lua-cases.txt. */

#include "protocol/resp.h"
#include "test-engine.h"

/* In the notation of the file of cases. */
static char *
run_case (TestEngine *engine, const char *source, int protocol)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA1, source, -1);
  KgeSlice words[] = { KGE_LITERAL ("EVAL"), kge_slice_of (source), KGE_LITERAL ("0") };
  g_auto (KgeBuffer) request = { 0 };
  g_autoptr (GString) reply = NULL;
  GString *text = g_string_new (NULL);

  g_free (test_client_ask (engine->client, "HELLO %d", protocol));
  assert_reply (engine, "FLUSHALL", "+OK\r\n");
  kge_resp_command (&request, G_N_ELEMENTS (words), words);
  reply = test_client_exchange (engine->client, kge_buffer_slice (&request));
  for (gsize i = 0; i < reply->len; i++)
    if (g_ascii_isprint (reply->str[i]) && reply->str[i] != '\\')
      g_string_append_c (text, reply->str[i]);
    else
      g_string_append_printf (text, "\\%03o", (guint8) reply->str[i]);
  g_string_replace (text, "\\015\\012", "|", 0);
  g_string_replace (text, digest, "SHA", 0);
  return g_string_free (text, FALSE);
}

static void
check_case (TestEngine *engine, const char *source, int protocol, const char *expected)
{
  g_autofree char *reply = run_case (engine, source, protocol);

  if (!g_str_equal (reply, expected))
    g_test_fail_printf ("%s gave %s in RESP%d instead of %s", source, reply, protocol, expected);
}

static void
test_cases (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autoptr (GString) source = g_string_new (NULL);
  g_autofree char *contents = NULL;
  g_auto (GStrv) lines = NULL;
  guint count = 0;

  g_assert_true (
      g_file_get_contents (g_test_get_filename (G_TEST_DIST, "engine/script/lua-cases.txt", NULL),
                           &contents, NULL, NULL));
  lines = g_strsplit (contents, "\n", -1);
  for (char **line = lines; *line != NULL && !g_test_failed (); line++)
    if (g_str_has_prefix (*line, "  = "))
      {
        check_case (engine, source->str, 2, *line + 4);
        line += g_str_has_prefix (line[1], "  3 ");
        check_case (engine, source->str, 3, *line + 4);
        g_string_truncate (source, 0);
        count++;
      }
    else if (**line != '#' && **line != '\0')
      g_string_append_printf (source, "%s%s", source->len > 0 ? "\n" : "", *line);
  g_assert_true (count > 100 || g_test_failed ());
}

/* Scripts use encoded tables as members of sets and lists. */
static void
test_equal_tables_encode_alike (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "EVAL \"return cjson.encode({c = 3, a = 1, b = {z = 0, y = 0}})\" 0",
                "$31\r\n{\"a\":1,\"b\":{\"y\":0,\"z\":0},\"c\":3}\r\n");
  assert_reply (
      engine,
      "EVAL \"local a, b = {}, {} for i = 1, 50 do a['k' .. i] = i b['k' .. 51 - i] = 51 - i "
      "end return cmsgpack.pack(a) == cmsgpack.pack(b)\" 0",
      ":1\r\n");
}

static void
test_no_foreign_numbers (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (
      engine,
      "EVAL \"for _, text in ipairs{'1LL', '0xfull', '1llu', '2i', '1.i', '.5I', '1e+3i', "
      "'1LL_', '1e+_3i', '1_000'} do "
      "if loadstring('return ' .. text) then return text end end return 1\" 0",
      ":1\r\n");
}

static void
test_decoders_survive_any_bytes (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (
      engine,
      "EVAL \"math.randomseed(1) local value = {1.5, 'two', {k = {-300, true}}, 2^40} "
      "local refused = 0 "
      "for _, codec in ipairs{{cjson.encode(value), cjson.decode}, "
      "  {cmsgpack.pack(value), cmsgpack.unpack}, {struct.pack('Bc0ds', 2, 'ab', 1, 's'), "
      "  function(s) return struct.unpack('Bc0ds', s) end}} do "
      "  for i = 1, 2000 do "
      "    local text = codec[1] local at = math.random(#text) "
      "    text = text:sub(1, at - 1) .. string.char(math.random(0, 255)) "
      "      .. text:sub(at + 1, math.random(at, #text)) "
      "    if not pcall(codec[2], text) then refused = refused + 1 end end end "
      "return refused > 3000 and refused < 6000\" 0",
      ":1\r\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lua/cases", test_cases);
  g_test_add_func ("/lua/equal-tables-encode-alike", test_equal_tables_encode_alike);
  g_test_add_func ("/lua/no-foreign-numbers", test_no_foreign_numbers);
  g_test_add_func ("/lua/decoders-survive-any-bytes", test_decoders_survive_any_bytes);
  return g_test_run ();
}
