#include "kg-reader.h"
#include "kg-request-private.h"
#include "test-session.h"

static void
test_line_round_trip (void)
{
  static const char awkward[] = "a \"'\\\n\r\t\0x4\xff\xe4\xb8\xad";

  for (int round = 0; round < 2000; round++)
    {
      g_autoptr (KgRequest) request = kg_request_new ("SET", NULL);
      g_autoptr (KgRequest) parsed = NULL;
      g_autofree char *line = NULL;

      for (int i = g_test_rand_int_range (0, 6); i > 0; i--)
        {
          char data[200];
          int size = g_test_rand_int_range (0, g_test_rand_bit () ? 4 : sizeof data);

          for (int j = 0; j < size; j++)
            data[j] = awkward[g_test_rand_int_range (0, sizeof awkward - 1)];
          kg_request_add_data (request, data, size);
        }
      line = kg_request_to_line (request);
      g_assert_true (g_utf8_validate (line, -1, NULL) && strchr (line, '\n') == NULL);
      parsed = kg_request_parse (line, NULL);
      g_assert_cmpuint (kg_request_get_length (parsed), ==, kg_request_get_length (request));
      for (guint i = 0; i < kg_request_get_length (request); i++)
        {
          gsize size;
          gsize parsed_size;
          const char *data = kg_request_get_argument (request, i, &size);
          const char *parsed_data = kg_request_get_argument (parsed, i, &parsed_size);

          g_assert_cmpmem (parsed_data, parsed_size, data, size);
        }
    }
}

static void
test_bad_lines (void)
{
  static const char *const lines[] = { "", " \t", "GET \"a", "GET 'a", "GET \"a\"b", "GET \"a\\" };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (kg_request_parse (lines[i], &error));
      g_assert_error (error, KG_ERROR, KG_ERROR_INVALID);
    }
}

static void
test_secrets (void)
{
  static const char *const lines[] = {
    "auth hunter2",
    "AUTH ann hunter2",
    "HELLO 2 AUTH ann hunter2",
    "ACL SETUSER ann on >hunter2",
    "config set maxmemory 1 requirepass hunter2",
    "SENTINEL SET shop auth-pass hunter2",
    "MIGRATE host 1 key 0 1 AUTH2 ann hunter2",
    "AUHT hunter2",
    "aut hunter2",
    "AUTHhunter2",
    "auth\u3000hunter2",
    "HELO 2 ATUH ann hunter2",
    "ACL SETUSR ann >hunter2",
    "CONFIG SETT requirepas hunter2",
    "SENTINEL CONFIG SET sentinel-pass hunter2",
    "HSET settings url '{\"a\":\"redis://:hunter2@cache:6379\"}'",
    "redis://ann:hunter2@cache",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      g_autoptr (KgRequest) request = kg_request_parse (lines[i], NULL);
      g_autofree char *description = kg_request_describe (request);

      g_assert_true (kg_request_has_secret (request));
      g_assert_null (strstr (description, "hunter2"));
    }
}

static void
test_allow_list (void)
{
  static const struct
  {
    const char *line;
    gboolean is_allowed;
  } cases[] = {
    { "gEt a", TRUE },
    { "config get *", TRUE },
    { "ACL LOG", TRUE },
    { "KEYGLASS CHECKPOINT LIST", TRUE },
    { "KEYGLASS CHECKPOINT RESTORE LIST", FALSE },
    { "KEYGLASS FAULT", TRUE },
    { "KEYGLASS FAULT FREEZE 1000", FALSE },
    { "ACL LOG RESET", FALSE },
    { "CONFIG", FALSE },
    { "CONFIG|GET a", FALSE },
    { "\"GET\\x00\" a", FALSE },
    { "EVAL_RO 'return 1' 0", FALSE },
    { "JSON.SET a . 1", FALSE },
    { "UNHEARD.OF a", FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KgRequest) request = kg_request_parse (cases[i].line, NULL);

      if (kg_request_is_read_only (request) != cases[i].is_allowed)
        g_error ("Misjudged: %s", cases[i].line);
    }
}

/* Feeds @input in pieces of random sizes up to @most, and returns a line for each reply. */
static char *
read_in_pieces (const char *input, int most, GError **error)
{
  KgReader *reader = kg_reader_new (4 * 1024 * 1024);
  GString *lines = g_string_new (NULL);

  for (gsize left = strlen (input); left > 0 && *error == NULL;)
    {
      gsize piece = g_test_rand_int_range (1, most + 1);
      gsize size;
      char *space = kg_reader_get_space (reader, &size);

      size = MIN (size, MIN (piece, left));
      memcpy (space, input, size);
      input += size;
      left -= size;
      kg_reader_commit (reader, size);
      for (KgReply *reply; kg_reader_next (reader, &reply, error) && reply != NULL;
           kg_reply_unref (reply))
        {
          g_autofree char *line = test_reply_format (reply);

          g_string_append_printf (lines, "%s\n", line);
        }
    }
  kg_reader_free (reader);
  return g_string_free (lines, FALSE);
}

static void
test_reader (void)
{
  g_autofree char *large = g_strnfill (300000, 'x');
  g_autofree char *input = g_strdup_printf (
      "+OK\r\n*4\r\n:-7\r\n$300000\r\n%s\r\n*0\r\n*2\r\n$-1\r\n$0\r\n\r\n-ERR no\r\n$300000\r\n%s\r\n*-1\r\n",
      large, large);
  g_autofree char *expected =
      g_strdup_printf ("OK\n[-7, %s, [], [(nil), ]]\n(error) ERR no\n%s\n(nil)\n", large, large);

  for (int most = 1; most < 1000000; most *= 7)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *lines = read_in_pieces (input, most, &error);

      g_assert_no_error (error);
      g_assert_true (g_str_equal (lines, expected));
    }
}

static void
test_nesting (void)
{
  g_autoptr (GString) input = g_string_new (":7\r\n");
  g_autoptr (GString) expected = g_string_new ("7\n");
  g_autoptr (GError) error = NULL;
  g_autofree char *lines = NULL;

  for (int depth = 0; depth < 256; depth++)
    {
      g_string_append (g_string_prepend (input, "*3\r\n$1\r\n*\r\n"), "*-1\r\n");
      g_string_prepend (expected, "[*, ");
      g_string_insert (expected, (gssize) expected->len - 1, ", (nil)]");
    }
  lines = read_in_pieces (input->str, 40, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (lines, ==, expected->str);

  g_free (read_in_pieces (g_string_prepend (input, "*1\r\n")->str, 40, &error));
  g_assert_error (error, KG_ERROR, KG_ERROR_PROTOCOL);
}

static void
test_unreadable (void)
{
  static const char *const inputs[] = { "HTTP/1.1 400 Bad Request\r\n", "*2\r\n+a\r\n?\r\n",
                                        "$9223372036854775807\r\nab", "*-5\r\n", "%1\r\n" };

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      g_autoptr (GError) error = NULL;

      g_free (read_in_pieces (inputs[i], 5, &error));
      g_assert_error (error, KG_ERROR, KG_ERROR_PROTOCOL);
    }
}

static void
test_limits (void)
{
  g_autofree char *piece = g_strnfill (100000, 'x');
  g_autoptr (GString) strings = g_string_new ("*50\r\n");
  g_autoptr (GString) line = g_string_new ("+");
  const char *inputs[] = { "$5000000\r\n", "*1000000\r\n", "*100000\r\n*100000\r\n", NULL, NULL };

  for (int i = 0; i < 50; i++)
    {
      g_string_append_printf (strings, "$100000\r\n%s\r\n", piece);
      g_string_append (line, piece);
    }
  inputs[3] = strings->str;
  inputs[4] = line->str;
  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      g_autoptr (GError) error = NULL;

      g_free (read_in_pieces (inputs[i], 100000, &error));
      g_assert_error (error, KG_ERROR, KG_ERROR_PROTOCOL);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/request/line-round-trip", test_line_round_trip);
  g_test_add_func ("/request/bad-lines", test_bad_lines);
  g_test_add_func ("/request/secrets", test_secrets);
  g_test_add_func ("/request/allow-list", test_allow_list);
  g_test_add_func ("/reader/pieces", test_reader);
  g_test_add_func ("/reader/nesting", test_nesting);
  g_test_add_func ("/reader/limits", test_limits);
  g_test_add_func ("/reader/unreadable", test_unreadable);
  return g_test_run ();
}
