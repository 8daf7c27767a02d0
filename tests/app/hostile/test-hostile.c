/* Reading, editing and bulk work all come to an end, with a result or an error, whatever a server
 * answers. tests/ui/hostile does the same for widgets. `-m thorough` runs for much longer. */

#include "kg-bitmap.h"
#include "kg-bytes.h"
#include "kg-census.h"
#include "kg-deletion.h"
#include "kg-edit.h"
#include "kg-geo.h"
#include "kg-key-commands.h"
#include "kg-retiming.h"
#include "kg-string.h"
#include "kg-transfer.h"
#include "test-scene.h"

#define ROUNDS (g_test_thorough () ? 100 : 4)

/* Runs an asynchronous call whose last arguments are left out, and gives its result. */
#define AWAIT(call, ...)                                                                           \
  (call (__VA_ARGS__, test_store_result, forget_outcome ()), test_await (&outcome))

typedef void (*Use) (KgDatabase *database, GBytes *name);

static TestScene *scene;
static GAsyncResult *outcome;

static GAsyncResult **
forget_outcome (void)
{
  g_clear_object (&outcome);
  return &outcome;
}

static void
read_rows (KgKey *key)
{
  g_autoptr (KgElements) rows = kg_elements_new (key);
  g_autoptr (GBytes) group = kg_bytes_from_text ("billing");
  gboolean wants_pending = kg_key_get_kind (key) == KG_KIND_STREAM && g_test_rand_bit ();

  kg_elements_set_query (rows,
                         &(KgQuery){ g_test_rand_bit () ? (char *) "a" : NULL, g_test_rand_bit (),
                                     .group = wants_pending ? group : NULL });
  kg_elements_want (rows, 5000);
  test_wait_until (!kg_elements_is_busy (rows));
  if (kg_key_get_kind (key) == KG_KIND_ZSET)
    kg_geo_is_likely (rows);
  kg_elements_reload (rows);
  test_wait_until (!kg_elements_is_busy (rows));
}

static void
ignore_offset (gint64 offset, gint64 total, gpointer user_data)
{
}

static void
read_string (KgKey *key)
{
  g_autoptr (KgStringPart) window =
      kg_string_read_finish (AWAIT (kg_string_read_async, key, 0, 4096, NULL), NULL);

  g_assert_true (window == NULL || window->bytes != NULL);
  AWAIT (kg_string_find_async, key, kg_key_get_name (key), 0, ignore_offset, NULL);
  AWAIT (kg_bitmap_count_async, key, NULL);
  AWAIT (kg_bitmap_find_async, key, 3, NULL);
}

static void
read_key (KgDatabase *database, GBytes *name)
{
  g_autoptr (KgKey) key = kg_key_new (database, name);
  g_autofree char *commands =
      kg_key_commands_finish (AWAIT (kg_key_commands_async, database, name), NULL);
  KgKind kind;

  g_assert_true (commands == NULL || g_utf8_validate (commands, -1, NULL));
  kg_key_load (key);
  test_wait_until (!kg_key_is_loading (key));
  g_assert_cmpint (kg_key_get_ttl (key), >=, -1);
  kind = kg_key_get_kind (key);
  if (kind == KG_KIND_STRING)
    read_string (key);
  else if (kind == KG_KIND_HASH || kind == KG_KIND_LIST || kind == KG_KIND_SET
           || kind == KG_KIND_ZSET || kind == KG_KIND_STREAM)
    read_rows (key);
  if (kind == KG_KIND_ZSET)
    AWAIT (kg_geo_search_async, key, (KgPosition){ 116.4, 39.9 }, 1e5, 10, NULL);
}

/* Takes @edit. */
static void
edit_and_undo (KgDatabase *database, KgEdit *edit)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KgEdit) inverse = NULL;

  if (kg_edit_run_finish (AWAIT (kg_edit_run_async, edit, database), &error)
      && (inverse = kg_edit_new_inverse (edit)) != NULL)
    AWAIT (kg_edit_run_async, inverse, database);
  g_assert_true (error == NULL || g_utf8_validate (error->message, -1, NULL));
  kg_edit_unref (edit);
}

static void
edit_key (KgDatabase *database, GBytes *name)
{
  g_autoptr (GBytes) a = kg_bytes_from_text ("a");
  g_autoptr (GBytes) one = kg_bytes_from_text ("1");
  g_autoptr (GBytes) other = kg_bytes_from_text ("7");
  g_autoptr (KgReply) reply = test_send (scene->direct, kg_request_new ("TYPE", name, NULL), NULL);
  const char *type = kg_reply_get_data (reply, NULL);
  KgEdit *edit = kg_edit_new (name, type);

  if (g_str_equal (type, "hash"))
    kg_edit_change_field (edit, a, one, g_test_rand_bit () ? other : NULL);
  else if (g_str_equal (type, "list") && g_test_rand_bit ())
    kg_edit_change_item (edit, 0, a, g_test_rand_bit () ? other : NULL, NULL, NULL);
  else if (g_str_equal (type, "list"))
    kg_edit_push_item (edit, other, FALSE);
  else if (g_str_equal (type, "set"))
    kg_edit_change_member (edit, a, FALSE);
  else if (g_str_equal (type, "zset"))
    kg_edit_change_score (edit, a, one, other);
  else if (g_str_equal (type, "stream"))
    kg_edit_add_command (edit, kg_request_new ("XDEL", name, one, NULL));
  else
    kg_edit_change_bit (edit, 9, TRUE);
  edit_and_undo (database, edit);
  edit_and_undo (database, kg_edit_new_ttl (name, 90000));
  edit_and_undo (database, kg_edit_new_duplicate (name, other, TRUE));
  edit_and_undo (database, kg_edit_new_rename (database, name, other, TRUE));
  edit_and_undo (database, kg_edit_new_delete (name));
}

/* Takes @job. */
static void
run_job (KgJob *job)
{
  kg_job_run_finish (job, AWAIT (kg_job_run_async, job), NULL);
  g_assert_true (g_utf8_validate (kg_job_get_notes (job, KG_OUTCOME_FAILED), -1, NULL));
  g_object_unref (job);
}

static void
ignore_progress (gpointer user_data, guint n_keys)
{
}

static void
work_in_bulk (KgDatabase *database, GBytes *name)
{
  g_autoptr (KgKeyList) keys = kg_key_list_new ();
  g_autoptr (KgKeyList) found = kg_key_list_new ();
  g_autoptr (KgDatabase) target = kg_database_new (kg_database_get_session (database), 1);
  g_autoptr (GFile) file = g_file_new_build_filename (g_get_home_dir (), "export", NULL);
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (KgRetiming) retiming = NULL;
  g_autoptr (KgDeletion) deletion = NULL;

  kg_key_list_add_bytes (keys, name);
  run_job (kg_export_job_new (database, keys, file, g_test_rand_int_range (0, KG_KEY_FILE_DUMP)));
  run_job (kg_search_job_new (database, keys, "a", found));
  run_job (kg_copy_job_new (database, keys, target, TRUE));
  AWAIT (kg_census_take_async, database, stop, ignore_progress);

  retiming = kg_retiming_new (database, keys, 90000, 1000);
  run_job (kg_retiming_new_job (retiming));
  run_job (kg_retiming_new_undo_job (retiming));
  deletion = kg_deletion_new (database, keys);
  run_job (kg_deletion_new_measure_job (deletion));
  run_job (kg_deletion_new_delete_job (deletion));
  if (kg_deletion_can_undo (deletion))
    run_job (kg_deletion_new_undo_job (deletion));
}

static void
test_with_lies (gconstpointer use)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestScene) own = scene = test_scene_new (test_profile_new (redis->port));
  g_autoptr (KgDatabase) database = test_scene_open (own);

  for (int round = 0; round < ROUNDS; round++)
    {
      g_autoptr (GPtrArray) names = test_scene_stock (scene);

      test_scene_start_lying (scene);
      for (guint i = 0; i < names->len; i++)
        ((Use) use) (database, names->pdata[i]);
      test_run (scene->direct, "FLUSHALL");
    }
  forget_outcome ();
  test_liar_set (scene->liar, NULL, 0);
  kg_session_close (kg_database_get_session (database));
}

static void
open_again_and_again (TestScene *self)
{
  for (int i = 0; i < 4 * ROUNDS; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (KgSession) session = NULL;

      test_scene_start_lying (self);
      session = test_session_try_open (self->profile, &error);
      g_assert_true (session != NULL || g_utf8_validate (error->message, -1, NULL));
    }
}

static guint16 loop_port;

static gboolean
redirect_for_ever (const KgReply *reply, GRand *random, GString *out)
{
  if (kg_reply_is_text (reply, "looping"))
    g_string_append_printf (out, "-%s 1 127.0.0.1:%u\r\n",
                            g_rand_boolean (random) ? "MOVED" : "ASK", loop_port);
  else
    test_reply_encode (reply, out);
  return TRUE;
}

static void
test_cluster (void)
{
  g_autoptr (TestCluster) cluster = test_cluster_start (NULL);
  g_autoptr (TestScene) own = test_scene_new_for_cluster (cluster);
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (GError) error = NULL;

  open_again_and_again (own);

  /* The key "b" lives on the first primary, which then sends every client to itself. */
  loop_port = cluster->nodes[0]->port;
  test_run (own->direct, "SET b looping");
  database = test_scene_open (own);
  kg_session_get_profile (kg_database_get_session (database))->timeout = 1;
  test_liar_set (own->liar, redirect_for_ever, 100);
  g_assert_null (test_try (database, &error, "GET b"));
  g_assert_error (error, KG_ERROR, KG_ERROR_SERVER);
}

static void
test_sentinels (void)
{
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_autoptr (TestScene) own = test_scene_new_for_sentinels (group);

  open_again_and_again (own);
}

int
main (int argc, char **argv)
{
  G_GNUC_UNUSED g_autoptr (TestFolder) home = test_home_new ();

  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/hostile/reading", read_key, test_with_lies);
  g_test_add_data_func ("/hostile/editing", edit_key, test_with_lies);
  g_test_add_data_func ("/hostile/bulk", work_in_bulk, test_with_lies);
  g_test_add_func ("/hostile/cluster", test_cluster);
  g_test_add_func ("/hostile/sentinels", test_sentinels);
  return g_test_run ();
}
