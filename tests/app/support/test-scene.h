/* Real servers, reached both directly and through a liar. */

#pragma once

#include "test-cluster.h"
#include "test-liar.h"
#include "test-mangle.h"
#include "test-sentinels.h"

typedef struct
{
  KgProfile *profile; /* Through the liar. */
  TestLiar *liar;
  KgDatabase *direct;
} TestScene;

/* Takes @profile, which leads straight to one server. */
TestScene *test_scene_new (KgProfile *profile);
TestScene *test_scene_new_for_cluster (TestCluster *cluster);
TestScene *test_scene_new_for_sentinels (TestSentinels *group);
void test_scene_free (TestScene *self);

/* Makes a key for each editor, and returns their names as GBytes. */
GPtrArray *test_scene_stock (TestScene *self);

/* Stops the lies, and opens a session through the liar. */
KgDatabase *test_scene_open (TestScene *self);

/* Mangles a random share of the replies from now on. */
void test_scene_start_lying (TestScene *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestScene, test_scene_free)
