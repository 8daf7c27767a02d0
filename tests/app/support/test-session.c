#include "test-session.h"

#define PATIENCE (60 * G_TIME_SPAN_SECOND)
#define POLL_MILLISECONDS 10
#define FILL_BATCH 10000

static gboolean
keep_going (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

void
test_wait_step (gint64 start, const char *what)
{
  guint poll = g_timeout_add (POLL_MILLISECONDS, keep_going, NULL);

  if (g_get_monotonic_time () - start > PATIENCE)
    g_error ("Waited in vain at %s", what);
  g_main_context_iteration (NULL, TRUE);
  g_source_remove (poll);
}

void
test_store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

GAsyncResult *
test_await (GAsyncResult **location)
{
  test_wait_until (*location != NULL);
  return *location;
}

KgProfile *
test_profile_new (guint16 port)
{
  KgProfile *profile = kg_profile_new ();

  kg_profile_set_text (&profile->host, "127.0.0.1");
  profile->port = port;
  profile->timeout = 45;
  return profile;
}

KgSession *
test_session_try_open (KgProfile *profile, GError **error)
{
  g_autoptr (KgSession) session = kg_session_new (profile);
  g_autoptr (GAsyncResult) result = NULL;

  kg_session_open_async (session, NULL, test_store_result, &result);
  return kg_session_open_finish (session, test_await (&result), error) ? g_steal_pointer (&session)
                                                                       : NULL;
}

KgSession *
test_session_open (KgProfile *profile)
{
  g_autoptr (GError) error = NULL;
  KgSession *session = test_session_try_open (profile, &error);

  g_assert_no_error (error);
  return session;
}

KgDatabase *
test_database_open_profile (KgProfile *profile)
{
  g_autoptr (KgSession) session = test_session_open (profile);

  return kg_database_new (session, profile->database);
}

KgDatabase *
test_database_open (guint16 port)
{
  g_autoptr (KgProfile) profile = test_profile_new (port);

  return test_database_open_profile (profile);
}

KgReply *
test_send (KgDatabase *database, KgRequest *request, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  kg_database_send_async (database, request, NULL, test_store_result, &result);
  return kg_database_send_finish (database, test_await (&result), error);
}

KgReply *
test_pipeline (KgDatabase *database, GPtrArray *requests, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  kg_database_pipeline_async (database, requests, NULL, test_store_result, &result);
  return kg_database_pipeline_finish (database, test_await (&result), error);
}

/* Without @error, a failure aborts. */
static KgReply *
send_line (KgDatabase *database, GError **error, const char *format, va_list arguments)
{
  g_autofree char *line = g_strdup_vprintf (format, arguments);
  GError *failure = NULL;
  KgRequest *request = kg_request_parse (line, &failure);
  KgReply *reply = request != NULL ? test_send (database, request, &failure) : NULL;

  if (reply == NULL && error == NULL)
    g_error ("%s: %s", line, failure->message);
  if (reply == NULL)
    g_propagate_error (error, failure);
  return reply;
}

KgReply *
test_try (KgDatabase *database, GError **error, const char *format, ...)
{
  g_autoptr (GError) ignored = NULL;
  va_list arguments;
  KgReply *reply;

  va_start (arguments, format);
  reply = send_line (database, error != NULL ? error : &ignored, format, arguments);
  va_end (arguments);
  return reply;
}

KgReply *
test_query (KgDatabase *database, const char *format, ...)
{
  va_list arguments;
  KgReply *reply;

  va_start (arguments, format);
  reply = send_line (database, NULL, format, arguments);
  va_end (arguments);
  return reply;
}

void
test_run (KgDatabase *database, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  kg_reply_unref (send_line (database, NULL, format, arguments));
  va_end (arguments);
}

gint64
test_query_integer (KgDatabase *database, const char *format, ...)
{
  g_autoptr (KgReply) reply = NULL;
  va_list arguments;

  va_start (arguments, format);
  reply = send_line (database, NULL, format, arguments);
  va_end (arguments);
  return kg_reply_get_exact_integer (reply);
}

static void
append_reply (GString *text, const KgReply *reply)
{
  KgReplyKind kind = kg_reply_get_kind (reply);
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);

  if (kind == KG_REPLY_NIL || kind == KG_REPLY_ERROR)
    g_string_append (text, kind == KG_REPLY_NIL ? "(nil)" : "(error) ");
  if (kind == KG_REPLY_INTEGER)
    g_string_append_printf (text, "%" G_GINT64_FORMAT, kg_reply_get_exact_integer (reply));

  for (const char *end = data + size, *invalid; data < end; data = invalid + 1)
    {
      gboolean is_valid = g_utf8_validate_len (data, end - data, &invalid);

      g_string_append_len (text, data, invalid - data);
      if (!is_valid)
        g_string_append_printf (text, "\\x%02x", (guchar) *invalid);
    }

  if (kind != KG_REPLY_ARRAY)
    return;
  g_string_append_c (text, '[');
  for (gsize i = 0; i < kg_reply_get_length (reply); i++)
    append_reply (g_string_append (text, i > 0 ? ", " : ""), kg_reply_get_element (reply, i));
  g_string_append_c (text, ']');
}

char *
test_reply_format (const KgReply *reply)
{
  GString *text = g_string_new (NULL);

  append_reply (text, reply);
  return g_string_free (text, FALSE);
}

char *
test_query_text (KgDatabase *database, const char *line)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = test_try (database, &error, "%s", line);

  return reply != NULL ? test_reply_format (reply) : g_strconcat ("(error) ", error->message, NULL);
}

void
test_fill (KgDatabase *database, const char *prefix, guint count)
{
  for (guint first = 0; first < count; first += FILL_BATCH)
    {
      GPtrArray *requests = kg_pipeline_new ();
      g_autoptr (GError) error = NULL;
      g_autoptr (KgReply) replies = NULL;

      for (guint i = first; i < MIN (count, first + FILL_BATCH); i++)
        {
          g_autofree char *name = g_strdup_printf ("%s%u", prefix, i);

          g_ptr_array_add (requests,
                           kg_request_new_words ("SET", name, name + strlen (prefix), NULL));
        }
      replies = test_pipeline (database, requests, &error);
      for (gsize i = 0; error == NULL && i < kg_reply_get_length (replies); i++)
        kg_reply_check (kg_reply_get_element (replies, i), &error);
      g_assert_no_error (error);
    }
}
