/* The shortcuts in writing and reading values: each must agree with the plain way. */

#include "../types/model.h"
#include "persist/crc64.h"
#include "persist/lzf-output.h"
#include "persist/rdb-output.h"
#include "protocol/resp.h"
#include "test-engine.h"

#include <lzf.h>

/* Stretches of noise, and copies of what came before, around the lengths and distances at which
 * LZF's items change. The block is exactly as long, so that a read past it is caught. */
static char *
make_text (gsize length)
{
  static const gsize sizes[] = { 1, 4, 8, 32, 264, 8192, 65536 };
  char *text = g_malloc (length);
  gsize alphabet = chance (50) ? 256 : 1 + pick (4);

  for (gsize at = 0; at < length;)
    {
      gsize distance = sizes[pick (G_N_ELEMENTS (sizes))] + pick (3) - 1;
      gsize size = sizes[pick (G_N_ELEMENTS (sizes) - 1)] + pick (3) - 1;
      gboolean copies = distance > 0 && distance <= at && chance (70);

      for (gsize end = MIN (at + size, length); at < end; at++)
        text[at] = copies ? text[at - distance] : (char) pick (alphabet);
    }
  return text;
}

static void
test_compressed_text_expands (void)
{
  for (int i = 0; i < 1500; i++)
    {
      gsize length = 1 + pick (i % 100 == 0 ? 200000 : i % 2 == 0 ? 100 : 3000);
      gboolean has_room = chance (70);
      gsize most = has_room ? length + length / 32 + 4 : 1 + pick (length);
      g_autofree char *text = make_text (length);
      g_autofree char *packed = g_malloc (most);
      g_autofree char *expanded = g_malloc (length);
      gsize size = kge_lzf_compress (KGE_SLICE (text, length), packed, most);

      g_assert_cmpuint (size, <=, most);
      if (size == 0 && !has_room)
        continue;
      g_assert_cmpuint (size, >, 0);
      g_assert_cmpuint (lzf_decompress (packed, size, expanded, length), ==, length);
      g_assert_cmpmem (expanded, length, text, length);
    }
}

static void
test_compression_is_near_liblzf (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  char packed[8192];
  gsize size;

  while (text->len < sizeof packed)
    g_string_append_printf (text, "{\"@class\":\"shop.Order\",\"id\":%zu,\"status\":\"%s\"},",
                            pick (1000000000), chance (50) ? "PAID" : "SHIPPED");
  size = kge_lzf_compress (KGE_SLICE (text->str, text->len), packed, sizeof packed);
  g_assert_cmpuint (size, >, 0);
  g_assert_cmpuint (size, <, lzf_compress (text->str, text->len, packed, sizeof packed) * 3 / 2);
}

/* A collection that is made twice: in `payload`, and by commands under the key `made`. */
typedef struct
{
  TestEngine *engine;
  KgeBuffer payload;
  gboolean has_twins;
  double score;
} Pair;

static void
note_reply (Pair *pair, char *reply)
{
  assert_like (reply, ":?\r\n");
  pair->has_twins |= reply[1] == '0';
  g_free (reply);
}

static void
add_row (Pair *pair, KgeRdbType type, const char *name)
{
  KgeClient *client = pair->engine->client;
  g_autofree char *value = pick_text (1000, chance (10));

  kge_rdb_put_string (&pair->payload, kge_slice_of (name));
  if (type == KGE_RDB_SET)
    note_reply (pair, test_client_ask (client, "SADD made \"%s\"", name));
  else if (type == KGE_RDB_HASH)
    {
      kge_rdb_put_string (&pair->payload, kge_slice_of (value));
      note_reply (pair, test_client_ask (client, "HSET made \"%s\" \"%s\"", name, value));
    }
  else
    {
      pair->score += chance (3) ? -2 : chance (10) ? 0 : 0.1 * (double) pick (20);
      kge_rdb_put_fixed (&pair->payload, kge_load_64 (&pair->score), 8);
      note_reply (pair, test_client_ask (client, "ZADD made %.17g \"%s\"", pair->score, name));
    }
}

static void
add_rows (Pair *pair, KgeRdbType type, gsize count)
{
  gboolean long_ones = chance (20);
  gboolean are_integers = chance (20);
  gsize variety = 1 + count * count * 2;

  kge_rdb_put_length (&pair->payload, count);
  for (gsize i = 0; i < count; i++)
    {
      g_autofree char *name =
          are_integers ? g_strdup_printf ("%zu", pick (variety)) : pick_text (variety, long_ones);

      add_row (pair, type, name);
    }
}

static void
add_integers (Pair *pair, gsize count)
{
  gsize width = (gsize) 2 << pick (3);
  gint64 step = G_GINT64_CONSTANT (1) << (8 * width - 12);
  gint64 number = -step * (gint64) pick (100);

  kge_rdb_put_length (&pair->payload, 8 + count * width);
  kge_rdb_put_fixed (&pair->payload, width, 4);
  kge_rdb_put_fixed (&pair->payload, count, 4);
  for (gsize i = 0; i < count; i++)
    {
      number += step * (chance (98) ? 2 : -(gint64) pick (2));
      kge_rdb_put_fixed (&pair->payload, number, width);
      note_reply (pair,
                  test_client_ask (pair->engine->client, "SADD made %" G_GINT64_FORMAT, number));
    }
}

static GString *
restore (Pair *pair)
{
  g_auto (KgeBuffer) request = { 0 };

  kge_rdb_put_fixed (&pair->payload, KGE_RDB_PLAIN_VERSION, 2);
  kge_rdb_put_fixed (&pair->payload, kge_crc64 (0, kge_buffer_slice (&pair->payload)), 8);
  kge_resp_command (&request, 4,
                    (KgeSlice[]){ KGE_LITERAL ("RESTORE"), KGE_LITERAL ("restored"),
                                  KGE_LITERAL ("0"), kge_buffer_slice (&pair->payload) });
  kge_buffer_clear (&pair->payload);
  return test_client_exchange (pair->engine->client, kge_buffer_slice (&request));
}

/* @format is a command with %s for the key. */
static void
assert_alike (TestEngine *engine, const char *format)
{
  g_autofree char *made = test_client_ask (engine->client, format, "made");
  g_autofree char *restored = test_client_ask (engine->client, format, "restored");

  g_assert_cmpstr (restored, ==, made);
}

#define SORTED_FIELDS                                                                              \
  "EVAL \"local all = redis.call('HKEYS', KEYS[1]) table.sort(all) "                               \
  "return { all, redis.call('HMGET', KEYS[1], unpack(all)) }\" 1 %s"

/* The rows are of any order and length, some come twice, and their number is around the limit. */
static void
test_restored_is_as_if_made (void)
{
  static const KgeRdbType types[] = { KGE_RDB_SET, KGE_RDB_SET_INTSET, KGE_RDB_HASH, KGE_RDB_ZSET };
  g_autoptr (TestEngine) engine = test_engine_new_with (
      "hash-max-listpack-entries", "20", "set-max-listpack-entries", "20",
      "zset-max-listpack-entries", "20", "set-max-intset-entries", "24", NULL);

  for (int i = 0; i < 2000; i++)
    {
      KgeRdbType type = types[i % G_N_ELEMENTS (types)];
      Pair pair = { engine, .score = -(double) pick (3) };
      g_autoptr (GString) reply = NULL;

      assert_reply (engine, "FLUSHALL", "+OK\r\n");
      kge_rdb_put_byte (&pair.payload, type);
      if (type == KGE_RDB_SET_INTSET)
        add_integers (&pair, 1 + pick (27));
      else
        add_rows (&pair, type, 1 + pick (27));
      reply = restore (&pair);
      g_assert_cmpstr (reply->str, ==, pair.has_twins ? "-ERR Bad data format\r\n" : "+OK\r\n");
      if (pair.has_twins)
        continue;
      assert_alike (engine, "OBJECT ENCODING %s");
      assert_alike (engine, type == KGE_RDB_HASH ? SORTED_FIELDS : "ZUNION 1 %s WITHSCORES");
      if (type == KGE_RDB_ZSET)
        assert_alike (engine, "ZRANGE %s 0 -1");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/encodings/compressed-text-expands", test_compressed_text_expands);
  g_test_add_func ("/encodings/compression-is-near-liblzf", test_compression_is_near_liblzf);
  g_test_add_func ("/encodings/restored-is-as-if-made", test_restored_is_as_if_made);
  return g_test_run ();
}
