/* Describes data without the RDB code, whose work it checks. */

#include "cage.h"
#include "protocol/resp.h"
#include "types/hash.h"
#include "types/set.h"
#include "types/zset.h"

#include <xxhash.h>

typedef struct
{
  KgeClient *reader;
  GPtrArray *lines;
  guint64 sum; /* Of the present key's parts, so that their order does not count. */
} Digest;

static void
add_member (KgeSlice member, void *user_data)
{
  ((Digest *) user_data)->sum += XXH3_64bits (member.data, member.length);
}

static void
add_field (const KgeField *field, void *user_data)
{
  guint64 seed = XXH3_64bits_withSeed (field->name.data, field->name.length, field->deadline);

  ((Digest *) user_data)->sum +=
      XXH3_64bits_withSeed (field->value.data, field->value.length, seed);
}

/* As in Redis, the sign of zero lasts only while a sorted set is large. */
static void
add_scored (KgeSlice member, double score, void *user_data)
{
  Digest *digest = user_data;
  double plain = score + 0.0;

  digest->sum =
      XXH3_64bits_withSeed (member.data, member.length, digest->sum + kge_load_64 (&plain));
}

/* Adds the reply to a command, in which the word "?" stands for @key. */
static void
add_reply (Digest *digest, const char *command, KgeSlice key)
{
  g_auto (GStrv) words = g_strsplit (command, " ", 0);
  g_auto (KgeBuffer) request = { 0 };

  kge_resp_header (&request, '*', g_strv_length (words));
  for (char **word = words; *word != NULL; word++)
    kge_resp_bulk (&request, g_str_equal (*word, "?") ? key : kge_slice_of (*word));
  kge_client_receive (digest->reader, kge_buffer_slice (&request));
  g_assert_cmpint (digest->reader->output.data[0], !=, '-');
  add_member (kge_buffer_slice (&digest->reader->output), digest);
  kge_buffer_clear (&digest->reader->output);
}

static void
add_key (void *item, void *user_data)
{
  const KgeEntry *entry = item;
  Digest *digest = user_data;
  KgeSlice key = kge_entry_key (entry);
  g_autofree char *label = g_uri_escape_bytes ((const guint8 *) key.data, key.length, NULL);

  digest->sum = 0;
  if (entry->type == KGE_TYPE_STRING)
    add_member (kge_entry_string (entry), digest);
  else if (entry->type == KGE_TYPE_SET)
    kge_set_scan (kge_entry_value (entry), 0, G_MAXSIZE, add_member, digest);
  else if (entry->type == KGE_TYPE_HASH)
    kge_hash_scan (kge_entry_value (entry), 0, G_MAXSIZE, add_field, digest);
  else if (entry->type == KGE_TYPE_LIST)
    add_reply (digest, "LRANGE ? 0 -1", key);
  else if (entry->type == KGE_TYPE_ZSET)
    kge_zset_range (kge_entry_value (entry), 0, kge_zset_length (kge_entry_value (entry)), FALSE,
                    add_scored, digest);
  else
    {
      add_reply (digest, "XRANGE ? - +", key);
      add_reply (digest, "XINFO GROUPS ?", key);
    }
  g_ptr_array_add (digest->lines,
                   g_strdup_printf ("%d/%s type %d until %" G_GINT64_FORMAT " = %" G_GUINT64_FORMAT,
                                    digest->reader->db->number, label, entry->type,
                                    kge_entry_deadline (entry), digest->sum));
}

static int
compare_lines (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

char *
cage_digest (Cage *cage)
{
  KgeServer *server = cage->server;
  g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  Digest digest = { kge_client_new (server, KGE_CLIENT_INTERNAL | KGE_CLIENT_REPLAY), lines };

  for (int i = 0; i < server->config->databases; i++)
    {
      digest.reader->db = &server->dbs[i];
      kge_table_scan (&server->dbs[i].store->table, 0, G_MAXSIZE, add_key, &digest);
    }
  kge_client_free (digest.reader);
  g_ptr_array_sort (lines, compare_lines);
  return g_strjoinv ("\n", (char **) lines->pdata);
}
