#include "kg-key-commands.h"

#include "kg-bytes.h"
#include "kg-key.h"

#include <glib/gi18n.h>

typedef struct
{
  KgKey *key;
  KgReply *contents; /* The elements, then a stream's groups. */
  KgReply *field_ttls;
} Copy;

static void
copy_free (Copy *copy)
{
  g_clear_pointer (&copy->contents, kg_reply_unref);
  g_clear_pointer (&copy->field_ttls, kg_reply_unref);
  g_clear_object (&copy->key);
  g_free (copy);
}

static KgRequest *
add_request (Copy *copy, GPtrArray *requests, const char *command)
{
  g_ptr_array_add (requests, kg_request_new (command, kg_key_get_name (copy->key), NULL));
  return requests->pdata[requests->len - 1];
}

static void
add_reply (KgRequest *request, const KgReply *reply)
{
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);

  kg_request_add_data (request, data, size);
}

static void
add_stream (Copy *copy, GPtrArray *requests)
{
  const KgReply *entries = kg_reply_get_element (copy->contents, 0);
  const KgReply *groups = kg_reply_get_element (copy->contents, 1);

  for (gsize i = 0; i < kg_reply_get_length (entries); i++)
    {
      const KgReply *pairs = kg_reply_get_element (kg_reply_get_element (entries, i), 1);
      KgRequest *request = add_request (copy, requests, "XADD");

      add_reply (request, kg_reply_get_element (kg_reply_get_element (entries, i), 0));
      for (gsize j = 0; j < kg_reply_get_length (pairs); j++)
        add_reply (request, kg_reply_get_element (pairs, j));
    }

  for (gsize i = 0; i < kg_reply_get_length (groups); i++)
    {
      KgRequest *request = add_request (copy, requests, "XGROUP CREATE");

      add_reply (request, kg_reply_lookup (kg_reply_get_element (groups, i), "name"));
      add_reply (request, kg_reply_lookup (kg_reply_get_element (groups, i), "last-delivered-id"));
      kg_request_add_text (request, "MKSTREAM");
    }

  /* No command makes an empty stream but one that trims what it adds. */
  if (requests->len == 0)
    {
      static const char *const words[] = { "MAXLEN", "0", "*", "field", "value" };

      add_request (copy, requests, "XADD");
      for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
        kg_request_add_text (requests->pdata[0], words[i]);
    }
}

static void
add_field_ttls (Copy *copy, GPtrArray *requests)
{
  for (gsize i = 0; i < kg_reply_get_length (copy->field_ttls); i++)
    {
      gint64 ttl = kg_reply_get_exact_integer (kg_reply_get_element (copy->field_ttls, i));
      KgRequest *request;

      if (ttl <= 0)
        continue;
      request = add_request (copy, requests, "HPEXPIRE");
      kg_request_add_integer (request, ttl);
      kg_request_add_text (request, "FIELDS");
      kg_request_add_integer (request, 1);
      add_reply (request, kg_reply_get_element (kg_reply_get_element (copy->contents, 0), 2 * i));
    }
}

static void
write_text (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Copy *copy = data;
  KgKind kind = kg_key_get_kind (copy->key);
  const KgReply *contents = kg_reply_get_element (copy->contents, 0);
  g_autoptr (GPtrArray) requests = kg_pipeline_new ();
  g_autoptr (GPtrArray) elements = NULL;
  GString *text = g_string_new (NULL);

  if (kind == KG_KIND_STREAM)
    add_stream (copy, requests);
  else if (kind == KG_KIND_OTHER)
    {
      kg_request_add_integer (add_request (copy, requests, "RESTORE"), 0);
      add_reply (requests->pdata[0], contents);
    }
  else
    {
      elements = kg_kind_flatten (kind, contents);
      kg_kind_add_rebuild (kind, kg_key_get_name (copy->key), elements, requests);
    }

  if (copy->field_ttls != NULL)
    add_field_ttls (copy, requests);
  if (kg_key_get_ttl (copy->key) >= 0)
    kg_request_add_integer (add_request (copy, requests, "PEXPIRE"),
                            MAX (kg_key_get_ttl (copy->key), 1));

  for (guint i = 0; i < requests->len; i++)
    {
      g_autofree char *line = kg_request_to_line (requests->pdata[i]);

      g_string_append (i > 0 ? g_string_append_c (text, '\n') : text, line);
    }
  g_task_return_pointer (task, g_string_free (text, FALSE), g_free);
}

static void
field_ttls_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Copy *copy = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;

  copy->field_ttls = kg_database_send_finish (KG_DATABASE (source), result, &error);
  if (error == NULL || kg_error_is_unknown_command (error))
    {
      g_task_run_in_thread (task, write_text);
      return;
    }
  g_prefix_error (&error, "%s ", _ ("Nothing was copied: the fields’ TTLs cannot be read."));
  g_task_return_error (task, g_steal_pointer (&error));
}

static void
contents_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Copy *copy = g_task_get_task_data (task);
  GError *error = NULL;
  const KgReply *pairs;
  KgRequest *request;

  copy->contents = kg_database_pipeline_finish (KG_DATABASE (source), result, &error);
  if (copy->contents == NULL || !kg_reply_check (kg_reply_get_element (copy->contents, 0), &error))
    {
      g_task_return_error (task, error);
      return;
    }

  if (kg_key_get_kind (copy->key) == KG_KIND_STREAM
      && !kg_reply_check (kg_reply_get_element (copy->contents, 1), &error))
    {
      g_prefix_error (&error, "%s ", _ ("Nothing was copied: the stream’s groups cannot be read."));
      g_task_return_error (task, error);
      return;
    }

  pairs = kg_reply_get_element (copy->contents, 0);
  if (kg_key_get_kind (copy->key) != KG_KIND_HASH || kg_reply_get_length (pairs) == 0
      || !kg_may_have_field_ttls (kg_key_get_session (copy->key)))
    {
      g_task_run_in_thread (task, write_text);
      return;
    }

  request = kg_request_new ("HPTTL", kg_key_get_name (copy->key), NULL);
  kg_request_add_text (request, "FIELDS");
  kg_request_add_integer (request, kg_reply_get_length (pairs) / 2);
  for (gsize i = 0; i < kg_reply_get_length (pairs); i += 2)
    add_reply (request, kg_reply_get_element (pairs, i));
  kg_database_send_async (KG_DATABASE (source), request, NULL, field_ttls_cb,
                          g_steal_pointer (&task));
}

static void
ask_contents (KgKey *key, gpointer data)
{
  g_autoptr (GTask) task = data;
  Copy *copy = g_task_get_task_data (task);
  KgKind kind = kg_key_get_kind (key);
  gint64 size = kg_key_get_memory (key);
  GPtrArray *requests;

  if (size < 0)
    size = kg_key_get_length (key) * (kind == KG_KIND_STRING ? 1 : KG_GUESSED_ELEMENT_SIZE);

  if (kg_key_get_error (key) != NULL)
    g_task_return_error (task, g_error_copy (kg_key_get_error (key)));
  else if (kind == KG_KIND_NONE)
    g_task_return_new_error (task, KG_ERROR, KG_ERROR_FAILED,
                             _ ("The key has expired or been deleted."));
  else if (size > KG_KEY_COMMANDS_LIMIT)
    g_task_return_new_error (task, KG_ERROR, KG_ERROR_INVALID,
                             _ ("Keys above 16 MB are too large to copy as commands."));
  else
    {
      requests = kg_pipeline_new ();
      if (kind == KG_KIND_OTHER)
        add_request (copy, requests, "DUMP");
      else
        g_ptr_array_add (requests, kg_kind_new_contents_request (kind, kg_key_get_name (key)));
      if (kind == KG_KIND_STREAM)
        add_request (copy, requests, "XINFO GROUPS");
      kg_database_pipeline_async (kg_key_get_database (key), requests, NULL, contents_cb,
                                  g_steal_pointer (&task));
    }
}

/* Without the key's memory, only its length tells whether it is too large. */
static void
key_changed_cb (KgKey *key, gpointer task)
{
  if (kg_key_is_loading (key) && kg_key_get_memory (key) < 0)
    return;

  g_signal_handlers_disconnect_by_func (key, key_changed_cb, task);
  ask_contents (key, task);
}

void
kg_key_commands_async (KgDatabase *database,
                       GBytes *key,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  GTask *task = g_task_new (NULL, NULL, callback, user_data);
  Copy *copy = g_new0 (Copy, 1);

  copy->key = kg_key_new (database, key);
  g_task_set_task_data (task, copy, (GDestroyNotify) copy_free);
  g_signal_connect (copy->key, "changed", G_CALLBACK (key_changed_cb), task);
  kg_key_load (copy->key);
}

char *
kg_key_commands_finish (GAsyncResult *result, GError **error)
{
  Copy *copy = g_task_get_task_data (G_TASK (result));

  /* The task may end on the worker, and a key belongs to this thread. */
  g_clear_object (&copy->key);
  return g_task_propagate_pointer (G_TASK (result), error);
}
