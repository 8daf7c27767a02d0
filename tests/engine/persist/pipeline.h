/* Several commands, on lines of their own, that reach the engine at once. */

#pragma once

#include "test-engine.h"

static inline char *
ask_pipeline (KgeClient *client, const char *lines)
{
  g_autofree char *request = g_strconcat (lines, "\r\n", NULL);

  return g_string_free (test_client_exchange (client, kge_slice_of (request)), FALSE);
}

static inline void
assert_pipeline (KgeClient *client, const char *lines, const char *pattern)
{
  g_autofree char *replies = ask_pipeline (client, lines);

  assert_like (replies, pattern);
}
