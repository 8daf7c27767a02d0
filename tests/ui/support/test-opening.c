#include "test-opening.h"

#include "editors/kg-editor.h"
#include "editors/kg-key-page.h"
#include "editors/value/kg-value-view.h"
#include "kg-bytes.h"
#include "test-delay.h"
#include "test-ui.h"

/* With a longer one, the PING that watches over a connection would be counted. */
#define LONGEST_DELAY 400

/* Each large one takes more than 2 MB, which is one page. */
const TestOpening test_openings[] = {
  { "small string", KG_KIND_STRING, "'SET', k, 'text'", 1 },
  { "large string", KG_KIND_STRING, "'APPEND', k, ('some text '):rep(1e5)", 3 },
  { "string shown in parts", KG_KIND_STRING, "'APPEND', k, ('some text '):rep(1e5)", 34 },
  { "small bitmap", KG_KIND_STRING, "'SETBIT', k, i * 100, 1", 3, "3 bits set" },
  { "large bitmap", KG_KIND_STRING, "'SETBIT', k, i * 1e7, 1", 3, "3 bits set" },
  { "HyperLogLog", KG_KIND_STRING, "'PFADD', k, i", 7, "7" },
  { "small hash", KG_KIND_HASH, "'HSET', k, i, i", 20 },
  { "large hash", KG_KIND_HASH, "'HSET', k, i, ('x'):rep(500)", 5000 },
  { "small hash of long values", KG_KIND_HASH, "'HSET', k, i, ('x'):rep(2e4)", 11 },
  { "large hash of long values", KG_KIND_HASH, "'HSET', k, i, ('x'):rep(2e4)", 200 },
  { "large map cache", KG_KIND_HASH, "'HSET', k, i, struct.pack('dLc0', 0, 500, ('x'):rep(500))",
    5000, "Redisson map cache" },
  { "small list", KG_KIND_LIST, "'RPUSH', k, i", 20 },
  { "large list", KG_KIND_LIST, "'RPUSH', k, ('x'):rep(500)", 5000 },
  { "small set", KG_KIND_SET, "'SADD', k, i", 20 },
  { "large set", KG_KIND_SET, "'SADD', k, i .. ('x'):rep(500)", 5000 },
  { "small sorted set", KG_KIND_ZSET, "'ZADD', k, i, i", 20 },
  { "large sorted set", KG_KIND_ZSET, "'ZADD', k, i, i .. ('x'):rep(500)", 5000 },
  { "large geo set", KG_KIND_ZSET, "'GEOADD', k, i / 100, 50, i .. ('x'):rep(500)", 5000 },
  { "small stream", KG_KIND_STREAM, "'XADD', k, '*', 'order', i", 20 },
  { "large stream", KG_KIND_STREAM, "'XADD', k, '*', 'order', ('x'):rep(500)", 5000 },
  { NULL },
};

/* Those of a map cache are kept in another key. */
static gboolean
has_field_ttls (const TestOpening *self, KgDatabase *database)
{
  return self->kind == KG_KIND_HASH && self->last_text == NULL
         && kg_session_can (kg_database_get_session (database), "HEXPIRE");
}

void
test_opening_fill (const TestOpening *self, KgDatabase *database)
{
  test_run (database, "EVAL \"local k = KEYS[1] for i = 1, %u do redis.call(%s) end\" 1 '%s'",
            self->count, self->call, self->name);
  if (has_field_ttls (self, database))
    test_run (
        database,
        "EVAL \"for i = 1, %u do redis.call('HEXPIRE', KEYS[1], 863900, 'FIELDS', 1, i) end\" 1 '%s'",
        self->count, self->name);
}

static gboolean
is_complete (GtkWidget *page, const char *last_text)
{
  GtkWidget *editor = test_ui_find_type (page, KG_TYPE_EDITOR);
  GtkWidget *view = test_ui_find_type (page, KG_TYPE_VALUE_VIEW);

  return editor != NULL && !kg_editor_is_busy (KG_EDITOR (editor))
         && (view == NULL || !kg_value_view_get_busy (KG_VALUE_VIEW (view)))
         && (last_text == NULL || test_ui_find (page, last_text) != NULL);
}

static guint
count_until_silent (TestDelay *proxy, guint delay)
{
  guint n_trips = test_delay_take_round_trips (proxy), n_more;

  do
    {
      gint64 end = g_get_monotonic_time () + 2 * G_TIME_SPAN_MILLISECOND * delay;

      test_ui_wait_until (g_get_monotonic_time () > end);
      n_more = test_delay_take_round_trips (proxy);
      n_trips += n_more;
    }
  while (n_more > 0);
  return n_trips;
}

static TestOpeningCost
open_once (const TestOpening *self, guint16 port, guint delay, gboolean is_foreseen)
{
  g_autoptr (TestDelay) proxy = test_delay_start (port, delay);
  g_autoptr (KgDatabase) far = test_database_open (test_delay_get_port (proxy));
  g_autoptr (GBytes) name = kg_bytes_from_text (self->name);
  const char *last_text = has_field_ttls (self, far) ? "9 d 23 h" : self->last_text;
  GtkWidget *holder = adw_bin_new (), *page;
  TestOpeningCost cost;
  gint64 start;

  test_ui_show (holder, 750, 680);
  test_ui_wait_for_layout (holder);
  test_run (far, "PING");
  test_delay_take_round_trips (proxy);

  start = g_get_monotonic_time ();
  page = kg_key_page_new (far, name, is_foreseen ? self->kind : KG_KIND_NONE);
  adw_bin_set_child (ADW_BIN (holder), page);
  test_ui_wait_until (is_complete (page, last_text));
  cost.milliseconds = (double) (g_get_monotonic_time () - start) / 1000;
  cost.n_trips = count_until_silent (proxy, delay);
  test_ui_close_all ();
  return cost;
}

/* A stall that is longer than the delay parts requests that leave together, and so adds a trip. A
 * trip that is really needed is still there with any delay. */
TestOpeningCost
test_opening_measure (const TestOpening *self, guint16 port, guint delay, gboolean is_foreseen)
{
  TestOpeningCost cost = open_once (self, port, delay, is_foreseen);

  while (cost.n_trips > TEST_MOST_ROUND_TRIPS && (delay *= 2) <= LONGEST_DELAY)
    cost.n_trips = open_once (self, port, delay, is_foreseen).n_trips;
  return cost;
}
