/* The input is what a server sends. Each reply in it, and the input as one string, goes to every
 * reader of replies that needs no connection. */

#include "fuzz.h"
#include "kg-acl-user.h"
#include "kg-cluster-nodes.h"
#include "kg-info.h"
#include "kg-map.h"
#include "kg-pushed.h"
#include "kg-reader.h"
#include "kg-reply-private.h"
#include "kg-reply-text.h"

#define ASKED "[::1]:7000"
#define MAX_REPLY_SIZE (1024 * 1024)
#define MAX_REPLIES 4

/* Takes @text, which is about to be shown. */
static void
check_shown (char *text)
{
  g_assert_true (text == NULL || g_utf8_validate (text, -1, NULL));
  g_free (text);
}

static void
read_as_topology (const KgReply *reply)
{
  g_autoptr (GPtrArray) nodes = kg_cluster_nodes_parse (reply, ASKED);
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  KgRedirect redirect;

  for (guint i = 0; i < nodes->len; i++)
    check_shown (g_strdup (((KgClusterNode *) nodes->pdata[i])->address));
  if (kg_reply_get_length (reply) > 0)
    {
      g_autoptr (KgMap) map = kg_map_new_from_slots (reply, ASKED, ids);
      g_auto (GStrv) primaries = kg_map_dup_primaries (map);

      check_shown (g_strjoinv (" ", primaries));
    }
  if (kg_redirect_parse (reply, ASKED, &redirect))
    {
      g_autofree char *host = NULL;
      int port;

      g_assert_true (redirect.slot >= 0 && redirect.slot < KG_N_SLOTS);
      kg_address_parse (redirect.address, KG_DEFAULT_PORT, &host, &port, NULL);
      check_shown (redirect.address);
    }
}

static void
read_as_report (const KgReply *reply)
{
  const char *text = kg_reply_get_data (reply, NULL);
  g_autoptr (KgInfo) info = kg_info_new (text);
  g_autoptr (KgAclUser) user = kg_acl_user_parse (text);
  g_autoptr (GPtrArray) infos = g_ptr_array_new ();

  g_ptr_array_add (infos, info);
  for (KgMetric metric = 0; metric < KG_N_METRICS; metric++)
    kg_info_measure (metric, infos, infos, 1);
  check_shown (kg_info_dup_attribute (text, ' ', "addr"));
  g_free (kg_reply_dup_info_field (reply, "run_id"));
  if (user != NULL)
    kg_request_unref (kg_acl_user_new_change (user, user->name, TRUE, "", user->rules));
}

static void
read_as_pushed (const KgReply *reply)
{
  KgKeyNotice notice;
  KgMonitorLine line;

  if (kg_key_notice_read (reply, &notice))
    {
      check_shown (kg_argument_to_text (notice.key, notice.key_size));
      check_shown (kg_argument_to_text (notice.event, notice.event_size));
    }
  if (kg_monitor_line_read (reply, &line))
    {
      g_autoptr (KgRequest) request = kg_request_parse (line.command, NULL);

      check_shown (kg_argument_to_text (line.client, line.client_size));
      check_shown (request != NULL ? kg_command_to_text (request) : NULL);
    }
}

static void
read_reply (const KgReply *reply)
{
  g_autoptr (KgRequest) info = kg_request_new ("INFO", NULL);
  g_autoptr (GError) error = NULL;

  if (!kg_reply_check (reply, &error))
    check_shown (g_strdup (error->message));
  check_shown (kg_reply_to_text (reply, NULL));
  check_shown (kg_reply_to_text (reply, info));
  read_as_topology (reply);
  read_as_report (reply);
  read_as_pushed (reply);
}

/* The size of the input decides that of the pieces in which it arrives. */
static void
read_stream (const uint8_t *data, size_t size)
{
  g_autoptr (KgReader) reader = kg_reader_new (MAX_REPLY_SIZE);
  g_autoptr (GError) error = NULL;
  gsize piece = 1 + size % 97;
  guint count = 0;

  for (gsize done = 0, room; done < size && error == NULL; done += room)
    {
      char *space = kg_reader_get_space (reader, &room);

      room = MIN (room, MIN (piece, size - done));
      memcpy (space, data + done, room);
      kg_reader_commit (reader, room);
      for (KgReply *reply; kg_reader_next (reader, &reply, &error) && reply != NULL;
           kg_reply_unref (reply))
        if (count++ < MAX_REPLIES)
          read_reply (reply);
    }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (KgReply) whole = kg_reply_new ();

  kg_reply_set_data (whole, whole, KG_REPLY_STRING, (const char *) data, size);
  read_reply (whole);
  read_stream (data, size);
  return 0;
}
