#include "server-process.h"

#include "base/words.h"
#include "protocol/resp.h"

#define PATIENCE_SECONDS 90

static GStrv peers;

GStrv
list_peers (void)
{
  const char *others = g_getenv ("KEYGLASS_PEERS");
  g_autofree char *all = g_strjoin (G_SEARCHPATH_SEPARATOR_S, "redis-server",
                                    g_strcmp0 (others, "") != 0 ? others : NULL, NULL);

  if (peers == NULL)
    peers = g_strsplit (all, G_SEARCHPATH_SEPARATOR_S, -1);
  return peers;
}

void
add_test_for_peers (const char *path, GTestDataFunc test)
{
  for (guint i = 0; list_peers ()[i] != NULL; i++)
    {
      g_autofree char *name = g_path_get_basename (peers[i]);
      g_autofree char *full_path = g_strdup_printf ("%s/%u-%s", path, i, name);

      g_test_add_data_func (full_path, peers[i], test);
    }
}

static gboolean
try_connect (Server *server)
{
  g_autoptr (GSocketAddress) address =
      g_inet_socket_address_new_from_string ("127.0.0.1", server->process->port);

  g_clear_object (&server->socket);
  g_string_truncate (server->input, 0);
  server->socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_socket_set_timeout (server->socket, PATIENCE_SECONDS);
  return g_socket_connect (server->socket, address, NULL, NULL);
}

void
server_reconnect (Server *server)
{
  g_assert_true (try_connect (server));
}

/* Servers listen before they load, so one may still give up. */
static gboolean
await_loading (Server *server)
{
  if (!try_connect (server))
    return FALSE;
  for (;;)
    {
      g_autofree char *reply = server_ask (server, "DBSIZE");

      if (!g_str_has_prefix (reply, "-LOADING"))
        return !g_str_equal (reply, "closed");
      g_usleep (2 * G_TIME_SPAN_MILLISECOND);
    }
}

static Server *
try_start (const char *program, const char *file, const char *const *arguments)
{
  const char *words[] = { program != NULL ? program : ENGINE_PATH, file, NULL };
  TestRedis *process = test_redis_try_start (words, arguments);
  Server *server;

  if (process == NULL)
    return NULL;
  server = g_new (Server, 1);
  *server = (Server){ process, program == NULL, .input = g_string_new (NULL) };
  if (await_loading (server))
    return server;
  test_redis_kill (process);
  server_free (server);
  return NULL;
}

Server *
server_try_start (const char *program, const char *folder)
{
  return try_start (program, NULL, (const char *[]){ "--dir", folder, NULL });
}

Server *
server_start_sentinel (const char *file)
{
  Server *server = try_start ("redis-sentinel", file, (const char *[]){ NULL });

  g_assert_nonnull (server);
  return server;
}

Server *
server_start (const char *program, const char *format, ...)
{
  g_autofree char *arguments = NULL;
  g_auto (GStrv) words = NULL;
  Server *server;
  va_list values;

  va_start (values, format);
  arguments = g_strdup_vprintf (format, values);
  va_end (values);
  g_assert_true (g_shell_parse_argv (arguments, NULL, &words, NULL));
  server = try_start (program, NULL, (const char *const *) words);
  g_assert_nonnull (server);
  return server;
}

void
server_restart (Server *server)
{
  test_redis_restart (server->process);
  g_assert_true (await_loading (server));
}

void
server_free (Server *server)
{
#ifdef G_OS_UNIX
  GSubprocess *process = server->process->process;

  /* A clean end lets the sanitizers look for leaks. */
  if (server->is_engine && process != NULL)
    {
      g_subprocess_send_signal (process, SIGTERM);
      g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
    }
#endif
  g_object_unref (server->socket);
  g_string_free (server->input, TRUE);
  test_redis_free (server->process);
  g_free (server);
}

void
server_send_words (Server *server, gsize count, const KgeSlice *words)
{
  g_auto (KgeBuffer) request = { 0 };
  gssize sent = 0;

  kge_resp_command (&request, count, words);
  for (gsize done = 0; sent >= 0 && done < request.length; done += sent)
    sent = g_socket_send (server->socket, request.data + done, request.length - done, NULL, NULL);
}

void
server_send (Server *server, const char *command)
{
  gsize count;
  g_autofree KgeSlice *words = kge_split_words (kge_slice_of (command), &count);

  g_assert_nonnull (words);
  server_send_words (server, count, words);
}

/* The length of the first RESP2 reply, or 0 if it is not whole. */
static gsize
measure_reply (const GString *input)
{
  gsize length = 0;

  for (gint64 due = 1; due > 0; due--)
    {
      const char *line = input->str + length;
      const char *end = length < input->len ? memchr (line, '\n', input->len - length) : NULL;
      gint64 number;

      if (end == NULL)
        return 0;
      number = g_ascii_strtoll (line + 1, NULL, 10);
      length = end + 1 - input->str;
      if (*line == '$' && number >= 0)
        length += number + 2;
      else if (*line == '*' && number > 0)
        due += number;
    }
  return length <= input->len ? length : 0;
}

GString *
server_receive (Server *server)
{
  GString *reply;
  gsize length;

  while ((length = measure_reply (server->input)) == 0)
    {
      char chunk[16384];
      gssize count = g_socket_receive (server->socket, chunk, sizeof chunk, NULL, NULL);

      if (count <= 0)
        return NULL;
      g_string_append_len (server->input, chunk, count);
    }
  reply = g_string_new_len (server->input->str, length);
  g_string_erase (server->input, 0, length);
  return reply;
}

char *
server_ask (Server *server, const char *format, ...)
{
  g_autofree char *command = NULL;
  GString *reply;
  va_list values;

  va_start (values, format);
  command = g_strdup_vprintf (format, values);
  va_end (values);
  server_send (server, command);
  reply = server_receive (server);
  return reply != NULL ? g_string_free (reply, FALSE) : g_strdup ("closed");
}

void
server_await (Server *server, const char *command, const char *pattern)
{
  gint64 deadline = g_get_monotonic_time () + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;

  for (;;)
    {
      g_autofree char *reply = server_ask (server, "%s", command);

      if (g_pattern_match_simple (pattern, reply))
        return;
      if (g_get_monotonic_time () > deadline)
        g_assert_cmpstr (reply, ==, pattern);
      if (g_str_equal (reply, "closed"))
        server_reconnect (server);
      g_usleep (10 * G_TIME_SPAN_MILLISECOND);
    }
}

gint64
server_stat (Server *server, const char *name)
{
  g_autofree char *info = server_ask (server, "INFO");
  g_autofree char *label = g_strdup_printf ("\n%s:", name);
  const char *line = strstr (info, label);

  g_assert_nonnull (line);
  return g_ascii_strtoll (line + strlen (label), NULL, 10);
}

guint
server_find_detail (Server *server)
{
  g_autofree char *reply = server_ask (server, "HTTL absent FIELDS 1 absent");

  return *reply != '-' ? DETAIL_FIELD_DEADLINES : 0;
}

const char *
describe_command (Detail detail)
{
  static char *commands[DETAIL_ALL + 1];

  if (commands[detail] == NULL)
    {
      GString *command = g_string_new ("EVAL ");
      g_autofree char *script = NULL;

      g_assert_true (g_file_get_contents (
          g_test_get_filename (G_TEST_DIST, "engine/persist/describe.lua", NULL), &script, NULL,
          NULL));
      kge_append_quoted (command, kge_slice_of (script));
      g_string_append_printf (command, " 0 %d", detail);
      commands[detail] = g_string_free (command, FALSE);
    }
  return commands[detail];
}

/* Shows the first line that differs. The first of all is the reply's length. */
void
assert_same_text (const char *actual, const char *expected)
{
  g_auto (GStrv) actual_lines = g_strsplit (actual, "\n", -1);
  g_auto (GStrv) expected_lines = g_strsplit (expected, "\n", -1);

  if (*actual != '$' || *expected != '$')
    g_error ("There is no description: %.200s and %.200s", actual, expected);
  for (guint i = 1; actual_lines[i] != NULL || expected_lines[i] != NULL; i++)
    g_assert_cmpstr (actual_lines[i], ==, expected_lines[i]);
}

void
assert_same_data (Server *a, Server *b, Detail detail)
{
  g_autofree char *first = server_ask (a, "%s", describe_command (detail));
  g_autofree char *second = server_ask (b, "%s", describe_command (detail));

  assert_same_text (first, second);
}

static void
copy_contents (const char *from, const char *to)
{
  g_autoptr (GDir) folder = g_dir_open (from, 0, NULL);
  g_autofree char *bytes = NULL;
  gsize length;

  if (folder == NULL)
    {
      g_assert_true (g_file_get_contents (from, &bytes, &length, NULL));
      g_assert_true (g_file_set_contents (to, bytes, length, NULL));
      return;
    }
  g_assert_no_errno (g_mkdir_with_parents (to, 0700));
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    if (!g_str_equal (name, "keyglass.lock")) /* Windows lets nobody else open a held lock. */
      {
        g_autofree char *source = g_build_filename (from, name, NULL);
        g_autofree char *target = g_build_filename (to, name, NULL);

        copy_contents (source, target);
      }
}

TestFolder *
copy_folder (const char *path)
{
  TestFolder *copy = test_folder_new ();

  copy_contents (path, copy);
  return copy;
}
