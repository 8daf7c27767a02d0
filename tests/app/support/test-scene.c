#include "test-scene.h"

/* The second word of each is a key. */
static const char *const fixtures[] = {
  "SET text '{\"a\":1}' EX 600",
  "SETRANGE long 300000 x",
  "SETBIT bits 100 1",
  "PFADD visitors a b",
  "HSET hash a 1 b 2 c 3",
  "RPUSH list a b c",
  "SADD set a b c",
  "ZADD board 1 a 2 b 3 c",
  "GEOADD shops 116.397 39.908 a 116.407 39.914 b",
  "XADD orders 1-0 item tea count 2",
  "HSET lock 8743c9c0-0795-4907-87fd-6c719a6b4586:41 2",
  "HSET spring:session:sessions:1 creationTime 1 lastAccessedTime 2 maxInactiveInterval 1800",
};

TestScene *
test_scene_new (KgProfile *profile)
{
  TestScene *self = g_new (TestScene, 1);

  self->direct = test_database_open_profile (profile);
  self->profile = kg_profile_copy (profile);
  self->liar = test_liar_start (self->profile);
  test_liar_allow (self->liar, profile->port);
  g_object_unref (profile);
  return self;
}

TestScene *
test_scene_new_for_cluster (TestCluster *cluster)
{
  TestScene *self = test_scene_new (test_profile_new (cluster->nodes[0]->port));

  for (guint i = 0; i < TEST_CLUSTER_NODES; i++)
    test_liar_allow (self->liar, cluster->nodes[i]->port);
  return self;
}

TestScene *
test_scene_new_for_sentinels (TestSentinels *group)
{
  TestScene *self = test_scene_new (test_sentinels_new_profile (group));

  for (guint i = 0; i < TEST_N_SENTINELS; i++)
    test_liar_allow (self->liar, group->sentinels[i]->port);
  test_liar_allow (self->liar, group->master->port);
  test_liar_allow (self->liar, group->replica->port);
  return self;
}

void
test_scene_free (TestScene *self)
{
  test_liar_free (self->liar);
  g_object_unref (self->profile);
  g_object_unref (self->direct);
  g_free (self);
}

GPtrArray *
test_scene_stock (TestScene *self)
{
  static const char *const extras[] = {
    "XGROUP CREATE orders billing 0",
    "XREADGROUP GROUP billing ann STREAMS orders >",
    "EXPIRE lock 600",
    "EXPIRE list 600",
    "PUBLISH news hello",
  };
  GPtrArray *names = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  GPtrArray *requests = kg_pipeline_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (fixtures); i++)
    {
      const char *name = strchr (fixtures[i], ' ') + 1;

      g_ptr_array_add (names, g_bytes_new (name, strcspn (name, " ")));
      g_ptr_array_add (requests, kg_request_parse (fixtures[i], NULL));
    }
  for (gsize i = 0; i < G_N_ELEMENTS (extras); i++)
    g_ptr_array_add (requests, kg_request_parse (extras[i], NULL));
  kg_reply_unref (test_pipeline (self->direct, requests, NULL));
  return names;
}

KgDatabase *
test_scene_open (TestScene *self)
{
  test_liar_set (self->liar, NULL, 0);
  return test_database_open_profile (self->profile);
}

void
test_scene_start_lying (TestScene *self)
{
  test_liar_set (self->liar, test_reply_mangle, g_test_rand_int_range (5, 45));
}
