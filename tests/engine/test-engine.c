#include "test-engine.h"

#include "server/info.h"

#include <uv.h>

/* 2027-01-01, 00:00 UTC. */
#define START_MICROSECONDS (G_GINT64_CONSTANT (1798761600) * G_USEC_PER_SEC)

static gint64
read_clock (void *engine)
{
  return ((TestEngine *) engine)->microseconds;
}

TestEngine *
test_engine_new_with (const char *first_name, ...)
{
  TestEngine *engine = g_new0 (TestEngine, 1);
  KgeEnvironment environment = { read_clock, engine, (guint32) g_test_rand_int () | 1 };
  KgeConfig *config = kge_config_new ();
  g_autoptr (GError) error = NULL;
  va_list arguments;

  engine->folder = test_folder_new ();
  engine->microseconds = START_MICROSECONDS;
  g_assert_true (kge_config_set (config, "dir", engine->folder, NULL));
  g_assert_true (kge_config_set (config, "appendonly", "no", NULL));
  g_assert_true (kge_config_set (config, "save", "", NULL));
  va_start (arguments, first_name);
  for (const char *name = first_name; name != NULL; name = va_arg (arguments, const char *))
    {
      kge_config_set (config, name, va_arg (arguments, const char *), &error);
      g_assert_no_error (error);
    }
  va_end (arguments);

  engine->server = kge_server_new (config, NULL, &environment, FALSE, &error);
  g_assert_no_error (error);
  engine->client = test_engine_connect (engine);
  return engine;
}

void
test_engine_free (TestEngine *engine)
{
  kge_server_destroy (engine->server);
  test_folder_free (engine->folder);
  g_free (engine);
}

void
test_engine_advance_ms (TestEngine *engine, gint64 milliseconds)
{
  KgeServer *server = engine->server;

  engine->microseconds += milliseconds * 1000;
  do
    {
      uv_run (server->loop, UV_RUN_NOWAIT);
      kge_server_settle (server);
    }
  while (server->wake_at <= server->now && !server->stopping);
}

guint64
test_engine_stat (TestEngine *engine, const char *name)
{
  g_autoptr (GString) info = kge_info_build (engine->server, 1, &KGE_LITERAL ("everything"));
  g_autofree char *label = g_strconcat ("\n", name, ":", NULL);
  const char *line = strstr (info->str, label);

  g_assert_nonnull (line);
  return g_ascii_strtoull (line + strlen (label), NULL, 10);
}

KgeClient *
test_engine_connect (TestEngine *engine)
{
  KgeClient *client = kge_client_new (engine->server, 0);

  client->address = g_strdup_printf ("127.0.0.1:%d", 50000 + (int) client->id);
  client->local_address = g_strdup ("127.0.0.1:6379");
  return client;
}

GString *
test_client_exchange (KgeClient *client, KgeSlice bytes)
{
  KgeServer *server = client->server;
  guint64 id = client->id;
  GString *received;

  kge_server_read_clock (server);
  if (bytes.length > 0)
    kge_client_receive (client, bytes);
  kge_server_settle (server);
  if (kge_clients_find (server, id) == NULL)
    return g_string_new (NULL);
  received = g_string_new_len (client->output.data, client->output.length);
  if (received->len > 0)
    kge_client_output_sent (client);
  return received;
}

char *
test_client_ask (KgeClient *client, const char *format, ...)
{
  g_auto (KgeBuffer) request = { 0 };
  g_autofree char *line = NULL;
  va_list arguments;

  va_start (arguments, format);
  line = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  append_request (&request, line);
  return g_string_free (test_client_exchange (client, kge_buffer_slice (&request)), FALSE);
}
