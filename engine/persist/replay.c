#include "persist/replay.h"

#include "protocol/request.h"
#include "server/dispatch.h"

#define WINDOW_SIZE (256 * 1024)
#define MAX_RESUMPTIONS_TRIED 64

typedef struct
{
  KgeServer *server;
  KgeClient *client;
  KgeFile *file;
  guint64 size; /* Of the file, without the zeroes that a power cut can leave at its end. */
  KgeBuffer window;
  guint64 window_offset;
  gsize used;
  KgeBuffer words; /* Room for a command's slices. */
  guint64 whole_size;
} Replay;

static const KgeRequestLimits no_limits = { G_MAXINT, G_MAXUINT32 };

static gboolean
fail (Replay *replay, KgeError code, const char *cause, GError **error)
{
  g_autofree char *text = g_utf8_make_valid (cause, -1);

  kge_file_set_error (replay->file, replay->window_offset + replay->used, code, text, error);
  return FALSE;
}

static gboolean
measure (Replay *replay, GError **error)
{
  char block[4096];
  gsize length = 0;

  for (replay->size = replay->file->size; length == 0 && replay->size > replay->window_offset;)
    {
      length = MIN (replay->size - replay->window_offset, sizeof block);
      replay->size -= length;
      if (!kge_file_read (replay->file, replay->size, block, length, error))
        return FALSE;
      while (length > 0 && block[length - 1] == '\0')
        length--;
    }
  replay->size += length;
  return TRUE;
}

static guint64
bytes_unread (const Replay *replay)
{
  return replay->size - replay->window_offset - replay->window.length;
}

/* Doubling keeps the parsing of a long command linear. */
static gboolean
read_more (Replay *replay, GError **error)
{
  KgeBuffer *window = &replay->window;
  gsize size;

  kge_buffer_consume (window, replay->used);
  replay->window_offset += replay->used;
  replay->used = 0;
  size = MIN (bytes_unread (replay), MAX (window->length, WINDOW_SIZE));
  if (kge_buffer_reserve (window, size) == NULL)
    return fail (replay, KGE_ERROR_IO, "there is not enough memory", error);
  if (!kge_file_read (replay->file, replay->window_offset + window->length,
                      window->data + window->length, size, error))
    return FALSE;
  window->length += size;
  return TRUE;
}

static KgeRequestStatus
refuse (KgeRequest *request, const char *reason)
{
  g_strlcpy (request->error, reason, sizeof request->error);
  return KGE_REQUEST_INVALID;
}

/* Stricter than a client's parser, as nothing else would notice a wrong length. An annotation, such
 * as a timestamp, is a command of no words. */
static KgeRequestStatus
parse (Replay *replay, KgeSlice input, KgeRequest *request)
{
  KgeRequestStatus status = KGE_REQUEST_NO_ROOM;

  request->argc = 0;
  if (input.length == 0)
    return KGE_REQUEST_PARTIAL;
  if (*input.data == '#')
    {
      const char *end = memchr (input.data, '\n', input.length);

      request->length = end != NULL ? end + 1 - input.data : 0;
      return end != NULL ? KGE_REQUEST_COMPLETE : KGE_REQUEST_PARTIAL;
    }
  if (*input.data != '*')
    return refuse (request, "no command starts here");

  while (status == KGE_REQUEST_NO_ROOM)
    {
      request->argv = (void *) kge_buffer_reserve (&replay->words, request->argc * sizeof input);
      request->room = replay->words.capacity / sizeof input;
      if (request->argv == NULL)
        return refuse (request, "a command has too many words");
      status = kge_request_parse (request, input, &no_limits, &(KgeProgress){ 0 });
    }
  if (status == KGE_REQUEST_COMPLETE && request->argc == 0)
    return refuse (request, "a command has no words");
  for (int i = 0; status == KGE_REQUEST_COMPLETE && i < request->argc; i++)
    if (memcmp (request->argv[i].data + request->argv[i].length, "\r\n", 2) != 0)
      return refuse (request, "a word does not end where its length says");
  return status;
}

static gboolean
omit (Replay *replay, KgeSlice name, KgeSlice reason, GError **error)
{
  g_autofree char *cause =
      g_strdup_printf ("its command %.*s fails here: %.*s", KGE_PRINT (name), KGE_PRINT (reason));

  if (!replay->server->config->rdb_skip_unsupported)
    return fail (replay, KGE_ERROR_UNSUPPORTED_DATA, cause, error);
  kge_log (replay->server, KGE_LOG_WARNING, "Left out of %s: %s", replay->file->path, cause);
  return TRUE;
}

static KgeSlice
find_error (const KgeBuffer *output)
{
  const char *end = output->data + output->length;

  for (const char *line = output->data, *next; (next = memchr (line, '\n', end - line)) != NULL;
       line = next + 1)
    if (*line == '-')
      return KGE_SLICE (line + 1, MAX (next - line - 2, 0));
  return KGE_LITERAL ("ERR");
}

static gboolean
run (Replay *replay, const KgeRequest *request, GError **error)
{
  KgeServer *server = replay->server;
  KgeCommandSlot *slot =
      kge_registry_find_original (server->registry, request->argc, request->argv);
  guint64 errors = server->stats.error_replies;
  KgeCall call;

  if (slot == NULL || (slot->command->flags & KGE_CMD_ADMIN))
    return omit (replay, request->argv[0], KGE_LITERAL ("it is unknown"), error);
  replay->client->output.length = 0;
  kge_call_init (&call, replay->client, request->argc, request->argv);
  kge_dispatch (&call, slot);

  /* Redis 6 and earlier logged whole scripts, even those that failed after a write. */
  if (G_LIKELY (server->stats.error_replies == errors)
      || g_str_has_prefix (slot->command->name, "eval"))
    return TRUE;
  return omit (replay, request->argv[0], find_error (&replay->client->output), error);
}

/* A damaged length can swallow the rest of the file, and so pass for a cut-off tail. It gives
 * itself away by the whole commands that follow, up to the very end. */
static gboolean
hides_commands (Replay *replay, KgeSlice tail)
{
  const char *end = tail.data + tail.length;
  const char *line = tail.data;
  guint tries = 0;

  while (tries < MAX_RESUMPTIONS_TRIED && (line = memchr (line, '\n', end - line)) != NULL)
    {
      const char *at = ++line;
      KgeRequest request;

      if (at == end || *at != '*')
        continue;
      while (parse (replay, KGE_SLICE (at, end - at), &request) == KGE_REQUEST_COMPLETE)
        at += request.length;
      if (at == end)
        return TRUE;
      tries++;
    }
  return FALSE;
}

static gboolean
run_all (Replay *replay, GError **error)
{
  for (;;)
    {
      KgeSlice rest =
          KGE_SLICE (replay->window.data + replay->used, replay->window.length - replay->used);
      KgeRequest request;
      KgeRequestStatus status = parse (replay, rest, &request);

      if (status == KGE_REQUEST_COMPLETE)
        {
          if (request.argc > 0 && !run (replay, &request, error))
            return FALSE;
          replay->used += request.length;
          if (replay->client->transaction == NULL)
            replay->whole_size = replay->window_offset + replay->used;
        }
      else if (status != KGE_REQUEST_PARTIAL)
        return fail (replay, KGE_ERROR_DAMAGED_DATA, request.error, error);
      else if (bytes_unread (replay) == 0)
        return !hides_commands (replay, rest)
               || fail (replay, KGE_ERROR_DAMAGED_DATA,
                        "a length runs past the end of the file, over whole commands", error);
      else if (!read_more (replay, error))
        return FALSE;
    }
}

gboolean
kge_replay_file (KgeServer *server, KgeFile *file, guint64 *offset, GError **error)
{
  Replay replay = {
    .server = server,
    .client = kge_client_new (server, KGE_CLIENT_INTERNAL | KGE_CLIENT_REPLAY),
    .file = file,
    .window_offset = *offset,
    .whole_size = *offset,
  };
  gboolean succeeded =
      measure (&replay, error) && read_more (&replay, error) && run_all (&replay, error);

  *offset = replay.whole_size;
  kge_client_free (replay.client);
  kge_buffer_clear (&replay.window);
  kge_buffer_clear (&replay.words);
  return succeeded;
}
