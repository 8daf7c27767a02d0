/* Runs an external formatter as a layer of a chain. */

#include "kg-codecs-private.h"
#include "kg-formatter.h"
#include "kg-label.h"

#include <glib/gstdio.h>
#include <signal.h>

#define READ_BYTES 65536
#define MAX_ARGUMENT_BYTES 12000
#define MAX_COMPLAINT_CHARS 300

typedef struct
{
  KgFormatter *formatter;
  char *key;
  char *field;
} Call;

typedef struct
{
  GCancellable *stop;
  const KgDecodeOptions *options;
  GError *error; /* the first reason to stop */
  guint n_pending;
} Run;

typedef struct
{
  Run *run;
  GString *data;
} Pipe;

static void
free_call (gpointer data)
{
  Call *call = data;

  kg_formatter_unref (call->formatter);
  g_free (call->key);
  g_free (call->field);
  g_free (call);
}

static char *
expand_argument (const Call *call,
                 const char *argument,
                 GBytes *input,
                 const char *path,
                 GError **error)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (input, &length);
  gboolean is_hex = g_str_equal (argument, "{HEX}");
  GString *hex;

  if (g_str_equal (argument, "{KEY}"))
    return g_strdup (call->key);
  if (g_str_equal (argument, "{FIELD}"))
    return g_strdup (call->field);
  if (g_str_equal (argument, "{FILE}"))
    return g_strdup (path);
  if (!is_hex && !g_str_equal (argument, "{BASE64}"))
    return g_strdup (argument);

  if (length > MAX_ARGUMENT_BYTES)
    {
      kg_codec_fail (
          error, _ ("An argument holds at most %d bytes. Read standard input or {FILE} instead."),
          MAX_ARGUMENT_BYTES);
      return NULL;
    }
  if (!is_hex)
    return g_base64_encode (data, length);
  hex = g_string_new (NULL);
  for (gsize i = 0; i < length; i++)
    g_string_append_printf (hex, "%02x", data[i]);
  return g_string_free (hex, FALSE);
}

static void read_cb (GObject *stream, GAsyncResult *result, gpointer data);

static void
read_more (Pipe *pipe, GInputStream *stream)
{
  pipe->run->n_pending++;
  g_input_stream_read_bytes_async (stream, READ_BYTES, G_PRIORITY_DEFAULT, pipe->run->stop, read_cb,
                                   pipe);
}

static void
read_cb (GObject *stream, GAsyncResult *result, gpointer data)
{
  Pipe *pipe = data;
  Run *run = pipe->run;
  g_autoptr (GBytes) bytes = g_input_stream_read_bytes_finish (
      G_INPUT_STREAM (stream), result, run->error == NULL ? &run->error : NULL);

  run->n_pending--;
  if (bytes == NULL || g_bytes_get_size (bytes) == 0 || run->error != NULL)
    return;
  g_string_append_len (pipe->data, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  if (pipe->data->len > run->options->max_size)
    kg_codec_fail_size (&run->error, run->options);
  else
    read_more (pipe, G_INPUT_STREAM (stream));
}

/* A program is free to leave its input unread. */
static void
written_cb (GObject *stream, GAsyncResult *result, gpointer data)
{
  g_output_stream_splice_finish (G_OUTPUT_STREAM (stream), result, NULL);
  ((Run *) data)->n_pending--;
}

static void
ended_cb (GObject *process, GAsyncResult *result, gpointer data)
{
  g_subprocess_wait_finish (G_SUBPROCESS (process), result, NULL);
  ((Run *) data)->n_pending--;
}

static gboolean
time_out_cb (gpointer data)
{
  Run *run = data;

  if (run->error == NULL)
    g_set_error (&run->error, KG_CODEC_ERROR, KG_CODEC_ERROR_LIMIT,
                 _ ("The program did not finish within its time limit."));
  return G_SOURCE_REMOVE;
}

static gboolean
cancelled_cb (GCancellable *cancellable, gpointer data)
{
  Run *run = data;

  if (run->error == NULL)
    g_cancellable_set_error_if_cancelled (cancellable, &run->error);
  return G_SOURCE_REMOVE;
}

/* GSubprocess's own communicate() would gather output without a bound. */
static gboolean
communicate (GSubprocess *process,
             GBytes *input,
             GString *output,
             GString *complaint,
             guint seconds,
             const KgDecodeOptions *options,
             GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) timer = g_timeout_source_new (seconds * 1000);
  g_autoptr (GSource) cancel = g_cancellable_source_new (options->cancellable);
  g_autoptr (GInputStream) source = g_memory_input_stream_new_from_bytes (input);
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  Run run = { stop, options, .n_pending = 2 };
  Pipe pipes[] = { { &run, output }, { &run, complaint } };

#ifdef SIGPIPE
  /* The program may exit before it has read its input. GIO's sockets ask for the same. */
  signal (SIGPIPE, SIG_IGN);
#endif
  g_main_context_push_thread_default (context);
  g_source_set_callback (timer, time_out_cb, &run, NULL);
  g_source_attach (timer, context);
  g_source_set_callback (cancel, G_SOURCE_FUNC (cancelled_cb), &run, NULL);
  g_source_attach (cancel, context);
  g_output_stream_splice_async (g_subprocess_get_stdin_pipe (process), source,
                                G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, G_PRIORITY_DEFAULT, stop,
                                written_cb, &run);
  g_subprocess_wait_async (process, NULL, ended_cb, &run);
  read_more (&pipes[0], g_subprocess_get_stdout_pipe (process));
  read_more (&pipes[1], g_subprocess_get_stderr_pipe (process));

  while (run.n_pending > 0)
    {
      g_main_context_iteration (context, TRUE);
      if (run.error != NULL && !g_cancellable_is_cancelled (stop))
        {
          g_cancellable_cancel (stop);
          g_subprocess_force_exit (process);
        }
    }
  g_source_destroy (timer);
  g_source_destroy (cancel);
  g_main_context_pop_thread_default (context);

  if (run.error != NULL)
    g_propagate_error (error, run.error);
  return run.error == NULL;
}

static GBytes *
run_program (const Call *call,
             GStrv command,
             GBytes *input,
             const char *path,
             const KgDecodeOptions *options,
             GError **error)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GString) complaint = g_string_new (NULL);
  g_autoptr (GSubprocess) process = NULL;
  g_autofree char *label = NULL;

  for (guint i = 0; command[i] != NULL; i++)
    {
      g_ptr_array_add (arguments, expand_argument (call, command[i], input, path, error));
      if (arguments->pdata[i] == NULL)
        return NULL;
    }
  process = g_subprocess_newv ((const char *const *) arguments->pdata,
                               G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE
                                   | G_SUBPROCESS_FLAGS_STDERR_PIPE,
                               error);
  if (process == NULL
      || !communicate (process, input, output, complaint, call->formatter->seconds, options, error))
    return NULL;
  if (g_subprocess_get_successful (process))
    return g_string_free_to_bytes (g_steal_pointer (&output));

  g_strchomp (complaint->str);
  label = kg_label_new (complaint->str, strlen (complaint->str), MAX_COMPLAINT_CHARS);
  kg_codec_fail (error, _ ("The program failed. %s"), label);
  return NULL;
}

static GBytes *
run_command (const Call *call,
             GStrv command,
             GBytes *input,
             const KgDecodeOptions *options,
             GError **error)
{
  g_autofree char *folder = NULL;
  g_autofree char *path = NULL;
  GBytes *output = NULL;

  if (!g_strv_contains ((const char *const *) command, "{FILE}"))
    return run_program (call, command, input, NULL, options, error);

  /* Only the user may enter this folder. */
  folder = g_dir_make_tmp ("keyglass-XXXXXX", error);
  if (folder == NULL)
    return NULL;
  path = g_build_filename (folder, "value", NULL);
  if (g_file_set_contents_full (path, g_bytes_get_data (input, NULL), g_bytes_get_size (input),
                                G_FILE_SET_CONTENTS_NONE, 0600, error))
    output = run_program (call, command, input, path, options, error);
  g_remove (path);
  g_rmdir (folder);
  return output;
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  static const KgDecodeOptions options = { .max_size = KG_CODEC_MAX_SIZE };
  const Call *call = layer->state;

  return run_command (call, call->formatter->encode, output, &options, error);
}

/* Escaping keeps a name from being cut at a NUL, or taken for an option. */
static char *
spell_name (GBytes *name)
{
  g_autofree char *text = name != NULL
                              ? kg_escape (g_bytes_get_data (name, NULL), g_bytes_get_size (name))
                              : g_strdup ("");

  return text[0] == '-' ? g_strconcat ("\\x2D", text + 1, NULL) : g_steal_pointer (&text);
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  KgFormatter *formatter = NULL;
  Call *call;

  for (guint i = 0; options->formatters != NULL && i < options->formatters->len; i++)
    if (g_str_equal (((KgFormatter *) options->formatters->pdata[i])->name, layer->name))
      formatter = options->formatters->pdata[i];
  if (formatter == NULL)
    return kg_codec_fail (error, _ ("There is no formatter of this name."));

  layer->state = call = g_new (Call, 1);
  layer->free_state = free_call;
  *call = (Call){ kg_formatter_ref (formatter), spell_name (options->key),
                  spell_name (options->field) };
  layer->output = run_command (call, formatter->decode, layer->input, options, error);
  if (layer->output == NULL)
    return FALSE;

  if (formatter->encode == NULL)
    layer->read_only = g_strdup (_ ("The formatter has no command that encodes."));
  else
    kg_layer_require_identity (
        layer, _ ("The formatter’s encoding command does not give back the stored bytes."));
  return TRUE;
}

const KgCodec kg_codec_formatter = { .id = "formatter", .decode = decode, .encode = encode };
