/* Commands and replies as tests write them. */

#pragma once

#include "base/words.h"
#include "protocol/resp.h"

/* Appends @line, with words and quotes as in redis-cli, as RESP. An empty one adds nothing. */
static inline void
append_request (KgeBuffer *output, const char *line)
{
  gsize count;
  g_autofree KgeSlice *words = kge_split_words (kge_slice_of (line), &count);

  g_assert_nonnull (words);
  if (count > 0)
    kge_resp_command (output, count, words);
}

/* @pattern is for g_pattern_match_simple(). */
#define assert_like(text, pattern)                                                                 \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (!g_pattern_match_simple (pattern, text))                                                   \
      g_assert_cmpstr (text, ==, pattern);                                                         \
  }                                                                                                \
  G_STMT_END
