/* What opening a key costs on a far server. */

#include "test-opening.h"
#include "test-page.h"

#define DELAY_MS 25

static guint16 server_port;

static void
check_opening (gboolean is_foreseen)
{
  g_assert_true (kg_session_can (kg_database_get_session (test_other), "HPTTL"));
  for (const TestOpening *key = test_openings; key->name != NULL; key++)
    {
      guint n_trips;

      test_opening_fill (key, test_other);
      n_trips = test_opening_measure (key, server_port, DELAY_MS, is_foreseen).n_trips;
      if (n_trips < 2 || n_trips > TEST_MOST_ROUND_TRIPS)
        g_test_fail_printf ("Opening a %s took %u round trips", key->name, n_trips);
      test_run (test_other, "FLUSHALL");
    }
}

static void
test_from_the_tree (void)
{
  check_opening (TRUE);
}

static void
test_without_the_tree (void)
{
  check_opening (FALSE);
}

/* The server at @port has TTLs of fields. */
void
test_add_round_trip_tests (guint16 port)
{
  server_port = port;
  test_page_add ("/round-trips/from-the-tree", test_from_the_tree);
  test_page_add ("/round-trips/without-the-tree", test_without_the_tree);
}
