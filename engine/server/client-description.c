/* A client's line in CLIENT LIST. */

#include "base/number.h"
#include "net/link.h"
#include "server/pubsub.h"
#include "server/tracking.h"
#include "server/transaction.h"
#include "server/user.h"

static void
append_flags (const KgeClient *client, GString *text)
{
  guint tracking = client->tracker != NULL ? client->tracker->flags : 0;
  const struct
  {
    gboolean is_set;
    char letter;
  } flags[] = {
    { client->flags & KGE_CLIENT_MONITOR, 'O' },
    { client->flags & KGE_CLIENT_REPLICA, 'S' },
    { client->flags & KGE_CLIENT_PRIMARY, 'M' },
    { client->flags & KGE_CLIENT_SUBSCRIBED, 'P' },
    { client->transaction != NULL, 'x' },
    { client->flags & (KGE_CLIENT_BLOCKED | KGE_CLIENT_PAUSED), 'b' },
    { client->tracker != NULL, 't' },
    { tracking & KGE_TRACK_BROKEN_REDIRECT, 'R' },
    { tracking & KGE_TRACK_BROADCAST, 'B' },
    { client->flags & KGE_CLIENT_WATCH_BROKEN, 'd' },
    { client->flags & KGE_CLIENT_CLOSE_AFTER_REPLY, 'c' },
    { client->flags & KGE_CLIENT_UNIX, 'U' },
    { client->flags & KGE_CLIENT_READONLY, 'r' },
    { client->flags & KGE_CLIENT_NO_EVICT, 'e' },
    { client->flags & KGE_CLIENT_NO_TOUCH, 'T' },
  };
  gsize start = g_string_append (text, " flags=")->len;

  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    if (flags[i].is_set)
      g_string_append_c (text, flags[i].letter);
  if (text->len == start)
    g_string_append_c (text, 'N');
}

static inline void
append_field (GString *text, const char *name, KgeSlice value)
{
  g_string_append_c (text, ' ');
  g_string_append (text, name);
  g_string_append_c (text, '=');
  g_string_append_len (text, value.data, value.length);
}

static void
append_number (GString *text, const char *name, gint64 value)
{
  append_field (text, name, KGE_INTEGER_TEXT (value));
}

static void
append_word (GString *text, const char *name, const char *value)
{
  append_field (text, name, kge_slice_of (value != NULL ? value : ""));
}

void
kge_client_describe (KgeClient *client, GString *text)
{
  gint64 now = client->server->now;
  gsize unsent = kge_client_unsent (client);

  g_string_append_printf (text, "id=%" G_GUINT64_FORMAT, client->id);
  append_word (text, "addr", client->address);
  append_word (text, "laddr", client->local_address);
  append_number (text, "fd", client->link != NULL ? (gint64) client->link->socket : -1);
  append_word (text, "name", client->name);
  append_number (text, "age", (now - client->created_at) / 1000);
  append_number (text, "idle", (now - client->active_at) / 1000);
  append_flags (client, text);
  append_number (text, "db", client->db->number);
  append_number (text, "sub", kge_client_count_channels (client, KGE_CHANNEL_PLAIN));
  append_number (text, "psub", kge_client_count_channels (client, KGE_CHANNEL_PATTERN));
  append_number (text, "ssub", kge_client_count_channels (client, KGE_CHANNEL_SHARD));
  append_number (text, "multi", kge_transaction_length (client));
  append_number (text, "qbuf", MAX (client->input.length, client->running_input));
  append_number (text, "qbuf-free", client->input.capacity - client->input.length);

  /* Arguments are never copied, and replies wait in one buffer with no list behind it. */
  append_number (text, "argv-mem", 0);
  append_number (text, "multi-mem", kge_transaction_memory (client));
  append_number (text, "rbs", client->output.capacity);
  append_number (text, "rbp", client->output.length);
  append_number (text, "obl", unsent);
  append_number (text, "oll", 0);
  append_number (text, "omem", unsent);
  append_number (text, "tot-mem", kge_client_memory (client));
  append_word (text, "events",
               client->link != NULL && client->link->events & UV_WRITABLE ? "rw" : "r");
  append_word (text, "cmd",
               client->last_command != NULL ? client->last_command->full_name : "NULL");
  append_word (text, "user", client->user != NULL ? client->user->name : "(superuser)");
  append_number (text, "redir", client->tracker != NULL ? (gint64) client->tracker->redirect : -1);
  append_number (text, "resp", client->protocol);
  append_word (text, "lib-name", client->library_name);
  append_word (text, "lib-ver", client->library_version);
}
