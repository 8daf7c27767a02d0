/* Values as real libraries wrote them (see generators/), and small helpers around chains. */

#pragma once

#include "kg-chain.h"

#define TEST_BYTES(literal) g_bytes_new_static (literal, sizeof (literal) - 1)
#define TEST_IDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define test_assert_bytes(bytes, literal)                                                          \
  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), literal,              \
                   sizeof (literal) - 1)

/* Both are borrowed. The names, such as "jdk/order", end with NULL. */
const char *const *test_sample_names (void);
GBytes *test_sample (const char *name);

/* With the stated limits. @ids may be NULL. */
KgChain *test_decode (GBytes *value, const char *const *ids);

/* The node of the last layer's tree that has this path. */
const KgNode *test_find_node (KgChain *chain, const char *path);

GBytes *test_splice (GBytes *bytes, gsize start, gsize end, GBytes *replacement);
