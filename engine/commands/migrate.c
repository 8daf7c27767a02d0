/* MIGRATE. As in Redis the server stands still meanwhile, so that no client sees a key in both
 * places, or changes one that is about to be removed. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "net/dial.h"
#include "persist/payload.h"
#include "server/server.h"

#define DEFAULT_TIMEOUT_MS 1000
#define FIRST_OPTION 6

typedef struct
{
  gboolean copy;
  gboolean replace;
  int auth_index;
  int auth_words;
  int first_key;
  int key_count;
} Options;

typedef struct
{
  uv_os_sock_t socket;
  int timeout;
  KgeBuffer input;
  char *refusal; /* The target's first error. */
  KgeServer *server;
} Target;

/* Returns the whole error, or NULL. */
static const char *
parse_options (int argc, const KgeSlice *argv, Options *options)
{
  *options = (Options){ .first_key = 3, .key_count = 1 };
  for (int i = FIRST_OPTION; i < argc; i++)
    if (kge_slice_is (argv[i], "copy"))
      options->copy = TRUE;
    else if (kge_slice_is (argv[i], "replace"))
      options->replace = TRUE;
    else if (kge_slice_is (argv[i], "auth") || kge_slice_is (argv[i], "auth2"))
      {
        options->auth_index = i + 1;
        options->auth_words = kge_slice_is (argv[i], "auth") ? 1 : 2;
        if ((i += options->auth_words) >= argc)
          return "ERR syntax error";
      }
    else if (!kge_slice_is (argv[i], "keys"))
      return "ERR syntax error";
    else if (argv[3].length > 0)
      return "ERR When using MIGRATE KEYS option, the key argument must be set to the empty string";
    else
      {
        options->first_key = i + 1;
        options->key_count = argc - i - 1;
        break;
      }
  return NULL;
}

static gboolean
find_keys (int argc, const KgeSlice *argv, KgeKeyFunc found, void *user_data)
{
  Options options;

  if (parse_options (argc, argv, &options) != NULL)
    return FALSE;
  for (int i = 0; i < options.key_count; i++)
    found (options.first_key + i, KGE_TAKES, user_data);
  return TRUE;
}

static void
write_restore (KgeBuffer *request, const KgeKey *key, const Options *options)
{
  g_auto (KgeBuffer) payload = { .heap = request->heap };
  gint64 deadline = kge_key_deadline (key);

  kge_payload_of_entry (key->server, key->entry, &payload);
  kge_resp_header (request, '*', options->replace ? 5 : 4);
  kge_resp_bulk (request, KGE_LITERAL ("RESTORE"));
  kge_resp_bulk (request, key->name);
  kge_resp_bulk (
      request, KGE_INTEGER_TEXT (deadline == KGE_NEVER ? 0 : MAX (deadline - key->server->now, 1)));
  kge_resp_bulk (request, kge_buffer_slice (&payload));
  if (options->replace)
    kge_resp_bulk (request, KGE_LITERAL ("REPLACE"));
  request->failed |= payload.failed;
}

static gboolean
send_all (Target *target, KgeSlice bytes)
{
  while (bytes.length > 0)
    {
      gssize sent = kge_socket_send (target->socket, bytes);

      if (sent >= 0)
        bytes = KGE_SLICE (bytes.data + sent, bytes.length - sent);
      else if (sent != UV_EAGAIN
               || !kge_dial_wait (target->server, target->socket, UV_WRITABLE, target->timeout))
        return FALSE;
    }
  return TRUE;
}

/* Returns FALSE if no reply came. */
static gboolean
read_reply (Target *target, gboolean *is_ok)
{
  g_autofree char *line = NULL;

  while ((line = kge_take_line (&target->input)) == NULL)
    if (target->input.length > KGE_MAX_LINE_LENGTH
        || !kge_dial_wait (target->server, target->socket, UV_READABLE, target->timeout)
        || kge_socket_receive_into (target->socket, &target->input, 4096) < 0)
      return FALSE;
  *is_ok = g_str_equal (line, "+OK");
  if (!*is_ok && target->refusal == NULL)
    target->refusal = g_strdup (line + (*line == '-'));
  return TRUE;
}

/* No key is sent until the target has agreed to the database, lest it land in another. */
static gboolean
prepare (KgeCall *call, const Options *options, Target *target)
{
  g_auto (KgeBuffer) request = { 0 };
  gboolean is_ok;

  if (options->auth_words > 0)
    {
      kge_resp_header (&request, '*', 1 + options->auth_words);
      kge_resp_bulk (&request, KGE_LITERAL ("AUTH"));
      for (int i = 0; i < options->auth_words; i++)
        kge_resp_bulk (&request, call->argv[options->auth_index + i]);
    }
  kge_resp_command (&request, 2, (KgeSlice[]){ KGE_LITERAL ("SELECT"), call->argv[4] });
  return send_all (target, kge_buffer_slice (&request))
         && (options->auth_words == 0 || read_reply (target, &is_ok))
         && read_reply (target, &is_ok);
}

static gboolean
transfer (KgeCall *call, const Options *options, Target *target, GArray *names, KgeSlice request)
{
  if (!send_all (target, request))
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    {
      gboolean is_ok;
      KgeKey key;

      if (!read_reply (target, &is_ok))
        return FALSE;
      if (!is_ok || options->copy)
        continue;
      kge_key_open_write (&key, call, g_array_index (names, KgeSlice, i), KGE_TYPE_ANY);
      if (kge_key_delete (&key))
        KGE_PROPAGATE (call, KGE_LITERAL ("DEL"), key.name);
    }
  return TRUE;
}

static void
migrate (KgeCall *call, const Options *options, Target *target, GArray *names, KgeSlice request)
{
  if (target->socket == KGE_NO_SOCKET)
    {
      kge_reply_error (call, "IOERR error or timeout connecting to the client");
      return;
    }
  if (!prepare (call, options, target)
      || (target->refusal == NULL && !transfer (call, options, target, names, request)))
    kge_reply_error (call, "IOERR error or timeout reading to target instance");
  else if (target->refusal != NULL)
    kge_reply_error (call, "ERR Target instance replied with error: %s", target->refusal);
  else
    kge_reply_ok (call);
  kge_socket_close (target->socket);
  kge_buffer_clear (&target->input);
  g_free (target->refusal);
}

static void
cmd_migrate (KgeCall *call)
{
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (KgeSlice));
  g_autofree char *host = g_strndup (call->argv[1].data, call->argv[1].length);
  g_auto (KgeBuffer) request = { .heap = call->heap };
  Options options;
  const char *error = parse_options (call->argc, call->argv, &options);
  Target target = { 0 };
  gint64 timeout;
  gint64 port;
  gint64 db;

  if (error != NULL)
    kge_reply_error (call, "%s", error);
  if (error != NULL || !kge_argument_integer (call, 5, &timeout)
      || !kge_argument_integer (call, 4, &db)
      || !kge_argument_range (call, 2, 0, G_MAXUINT16, NULL, &port))
    return;

  for (int i = 0; i < options.key_count; i++)
    {
      KgeKey key;

      kge_key_open_read (&key, call, call->argv[options.first_key + i], KGE_TYPE_ANY);
      if (key.entry == NULL)
        continue;
      write_restore (&request, &key, &options);
      g_array_append_val (names, key.name);
    }

  if (names->len == 0)
    kge_reply_status (call, "NOKEY");
  else if (request.failed)
    kge_reply_no_memory (call);
  else
    {
      target.server = call->server;
      target.timeout = timeout > 0 ? MIN (timeout, G_MAXINT) : DEFAULT_TIMEOUT_MS;
      target.socket = kge_dial (call->server, host, port, target.timeout);
      migrate (call, &options, &target, names, kge_buffer_slice (&request));
    }
}

const KgeCommand kge_migrate_commands[] = {
  { "migrate",
    cmd_migrate,
    -6,
    KGE_CMD_WRITE | KGE_CMD_SECRET,
    KGE_ACL_KEYSPACE | KGE_ACL_DANGEROUS,
    { KGE_KEY (3, KGE_TAKES) },
    find_keys,
    .syntax = "host port key|\"\" db timeout [COPY] [REPLACE] [AUTH password|AUTH2 user password] "
              "[KEYS key [key ...]]",
    .summary = "Moves keys to another server." },
  { 0 },
};
