/* What the comparison with Redis cannot reach: time, waiting clients and streams of many chunks. */

#include "test-engine.h"
#include "types/stream.h"

#define ENTRY(id, value) "*2\r\n$3\r\n" id "\r\n*2\r\n$1\r\nf\r\n$1\r\n" value "\r\n"
#define NEWS(entry) "*1\r\n*2\r\n$1\r\nx\r\n*1\r\n" entry

static void
test_ids_never_go_back (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  engine->microseconds = G_GINT64_CONSTANT (4000000000000000);
  test_engine_advance_ms (engine, 0);
  assert_reply (engine, "XADD x * f v", "$15\r\n4000000000000-0\r\n");
  test_engine_advance_ms (engine, -5000);
  assert_reply (engine, "XADD x * f v", "$15\r\n4000000000000-1\r\n");
  assert_reply (engine, "XTRIM x MAXLEN 0", ":2\r\n");
  assert_reply (engine, "XADD x * f v", "$15\r\n4000000000000-2\r\n");
}

static void
test_reader_waits_for_news (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *reader = test_engine_connect (engine);

  assert_reply (engine, "XADD x 1 f a", "$3\r\n1-0\r\n");
  assert_client_reply (reader, "XREAD BLOCK 100 STREAMS x $", "");
  assert_reply (engine, "XADD x 2 f b", "$3\r\n2-0\r\n");
  assert_client_reply (reader, "", NEWS (ENTRY ("2-0", "b")));

  assert_client_reply (reader, "XREAD BLOCK 100 STREAMS x 9", "");
  test_engine_advance_ms (engine, 60);
  assert_reply (engine, "XADD x 3 f c", "$3\r\n3-0\r\n");
  assert_client_reply (reader, "", "");
  test_engine_advance_ms (engine, 41);
  assert_client_reply (reader, "", "*-1\r\n");
}

static void
test_each_entry_wakes_one_consumer (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *first = test_engine_connect (engine);
  KgeClient *second = test_engine_connect (engine);

  assert_reply (engine, "XGROUP CREATE x g $ MKSTREAM", "+OK\r\n");
  assert_client_reply (first, "XREADGROUP GROUP g ann BLOCK 0 STREAMS x >", "");
  assert_client_reply (second, "XREADGROUP GROUP g bob BLOCK 0 STREAMS x >", "");
  assert_reply (engine, "XADD x 1 f a", "$3\r\n1-0\r\n");
  assert_client_reply (first, "", NEWS (ENTRY ("1-0", "a")));
  assert_client_reply (second, "", "");
  assert_reply (engine, "XGROUP DESTROY x g", ":1\r\n");
  assert_client_matches (second, "", "-NOGROUP *");
}

static void
test_claim_needs_idle_time (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "XGROUP CREATE x g $ MKSTREAM", "+OK\r\n");
  assert_reply (engine, "XADD x 1 f a", "$3\r\n1-0\r\n");
  assert_reply (engine, "XREADGROUP GROUP g ann STREAMS x >", NEWS (ENTRY ("1-0", "a")));
  test_engine_advance_ms (engine, 999);
  assert_reply (engine, "XCLAIM x g bob 1000 1", "*0\r\n");
  test_engine_advance_ms (engine, 1);
  assert_reply (engine, "XAUTOCLAIM x g bob 1000 0",
                "*3\r\n$3\r\n0-0\r\n*1\r\n" ENTRY ("1-0", "a") "*0\r\n");
  test_engine_advance_ms (engine, 7);
  assert_reply (engine, "XPENDING x g - + 9", "*1\r\n*4\r\n$3\r\n1-0\r\n$3\r\nbob\r\n:7\r\n:2\r\n");
}

static void
test_lag_ends_at_zero_after_a_trim (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "XGROUP CREATE x g 0 MKSTREAM", "+OK\r\n");
  for (int i = 0; i < 3; i++)
    assert_matches (engine, "XADD x 1-* f a", "$3*");
  assert_reply (engine, "XREADGROUP GROUP g ann COUNT 1 STREAMS x >", NEWS (ENTRY ("1-0", "a")));
  assert_reply (engine, "XTRIM x MAXLEN 1", ":2\r\n");
  assert_reply (engine, "XREADGROUP GROUP g ann STREAMS x >", NEWS (ENTRY ("1-2", "a")));
  assert_matches (engine, "XINFO GROUPS x", "*entries-read\r\n:3\r\n$3\r\nlag\r\n:0\r\n");
}

static void
test_follows_newer_primaries (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *primary = test_engine_connect (engine);

  primary->flags |= KGE_CLIENT_REPLAY;
  assert_client_reply (primary, "XGROUP CREATE x g $ MKSTREAM", "+OK\r\n");
  assert_client_reply (primary, "XCFGSET x IDMP-MAXSIZE 5", "+OK\r\n");
  assert_client_reply (primary, "XADD x IDMP producer message 1 f a", "$3\r\n1-0\r\n");
  assert_client_reply (primary, "XCLAIM x g ann 0 1 RETRYCOUNT 4 FORCE JUSTID",
                       "*1\r\n$3\r\n1-0\r\n");
  assert_client_reply (primary, "XNACK x g SILENT IDS 2 1 9", ":1\r\n");
  assert_matches (engine, "XPENDING x g IDLE 1000000 - + 9",
                  "?1\r\n?4\r\n$3\r\n1-0\r\n$0\r\n\r\n:*\r\n:3\r\n");
  assert_matches (engine, "XNACK x g FAIL IDS 1 1", "-ERR unknown command *");
}

/* An entry's fields follow from its id, so that the model need hold only ids. */
static gsize
make_fields (guint64 time, KgeSlice strings[6])
{
  static const char letters[400] = "abcdefghijklmnopqrstuvwxyz";
  gsize pairs = time % 7 == 0 ? 3 : 2;

  for (gsize i = 0; i < pairs; i++)
    {
      strings[i * 2] = KGE_SLICE (letters + i, time % 11 == 0 ? 0 : 4);
      strings[i * 2 + 1] = KGE_SLICE (letters + time % 20, time % 13 == 0 ? 300 : time % 9);
    }
  return pairs;
}

static void
assert_entry (KgeStreamEntry entry, guint64 time)
{
  KgeSlice strings[6], field, value;

  g_assert_cmpuint (entry.id.time, ==, time);
  g_assert_cmpuint (entry.pairs, ==, make_fields (time, strings));
  for (gsize i = 0; i < entry.pairs; i++)
    {
      kge_stream_entry_read (&entry, &field, &value);
      g_assert_true (kge_slice_equal (field, strings[i * 2]));
      g_assert_true (kge_slice_equal (value, strings[i * 2 + 1]));
    }
}

static void
assert_walks_from (const KgeStream *stream, const GArray *model, guint start)
{
  const guint64 *times = (const guint64 *) model->data;
  KgeStreamCursor forward = kge_stream_seek (stream, (KgeStreamId){ times[start], 0 });
  KgeStreamCursor backward = forward;
  KgeStreamEntry entry;
  guint i;

  for (i = start; kge_stream_next (&forward, &entry); i++)
    assert_entry (entry, times[i]);
  g_assert_cmpuint (i, ==, model->len);
  for (i = start; kge_stream_previous (&backward, &entry); i--)
    assert_entry (entry, times[i - 1]);
  g_assert_cmpuint (i, ==, 0);
}

static void
test_against_a_model (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GArray) model = g_array_new (FALSE, FALSE, sizeof (guint64));
  KgeHeap *heap = kge_heap_new (1);
  KgeStream *stream = kge_stream_new (heap);
  KgeSlice strings[6];
  guint64 time = 0;

  for (int step = 1; step <= 30000; step++)
    {
      guint place = g_rand_int_range (random, 0, MAX (model->len, 1));
      int choice = g_rand_int_range (random, 0, 100);

      if (choice < 70 || model->len < 20)
        {
          time += g_rand_int_range (random, 1, choice == 0 ? 1000000 : 5);
          kge_stream_append (stream, heap, (KgeStreamLimits){ 5, 400 }, (KgeStreamId){ time, 0 },
                             strings, make_fields (time, strings));
          g_array_append_val (model, time);
        }
      else if (choice < 98)
        {
          KgeStreamId id = { g_array_index (model, guint64, place), 0 };

          g_assert_true (kge_stream_delete (stream, heap, id));
          g_assert_false (kge_stream_delete (stream, heap, id));
          g_array_remove_index (model, place);
        }
      else
        {
          KgeStreamTrim trim = { .keep = model->len - 9, .whole_chunks = choice == 98 };
          gsize removed = kge_stream_trim (stream, heap, &trim);

          g_assert_true (trim.whole_chunks ? removed > 4 && removed <= 9 : removed == 9);
          g_array_remove_range (model, 0, removed);
        }
      if (step % 1000 == 0)
        assert_walks_from (stream, model, place % model->len);
    }
  while (!kge_stream_info.destroy (heap, stream, 100))
    continue;
  g_assert_cmpuint (kge_heap_used (heap), ==, 0);
  kge_heap_destroy (heap);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/streams/ids-never-go-back", test_ids_never_go_back);
  g_test_add_func ("/streams/reader-waits-for-news", test_reader_waits_for_news);
  g_test_add_func ("/streams/each-entry-wakes-one-consumer", test_each_entry_wakes_one_consumer);
  g_test_add_func ("/streams/claim-needs-idle-time", test_claim_needs_idle_time);
  g_test_add_func ("/streams/lag-ends-at-zero-after-a-trim", test_lag_ends_at_zero_after_a_trim);
  g_test_add_func ("/streams/follows-newer-primaries", test_follows_newer_primaries);
  g_test_add_func ("/streams/against-a-model", test_against_a_model);
  return g_test_run ();
}
