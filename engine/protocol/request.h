/* Reads one command, in RESP or inline, as slices of the input and without allocating. */

#pragma once

#include "base/slice.h"

#define KGE_MAX_INLINE_LENGTH (64 * 1024)

typedef enum
{
  KGE_REQUEST_COMPLETE, /* `argc` is 0 for an empty one. */
  KGE_REQUEST_PARTIAL,
  KGE_REQUEST_NO_ROOM, /* It is complete, but its `argc` words do not fit. */
  KGE_REQUEST_INLINE,  /* A whole line of `length` bytes, for kge_split_words(). */
  KGE_REQUEST_INVALID,
} KgeRequestStatus;

/* How far a partial command has been checked, so that a long one is not read again and again as its
 * parts arrive. All zeroes at the start of a command. */
typedef struct
{
  gsize checked;
  gsize words_left;
  gsize needed; /* The input cannot be complete with fewer bytes than this. */
} KgeProgress;

typedef struct
{
  gsize max_words;
  gsize max_word_length;
  gboolean unauthenticated; /* The two above are then tiny, and the errors say why. */
} KgeRequestLimits;

typedef struct
{
  KgeSlice *argv; /* The caller sets these two. */
  gsize room;
  int argc;
  gsize length;
  char error[64]; /* After "Protocol error: ". */
} KgeRequest;

KgeRequestStatus kge_request_parse (KgeRequest *request,
                                    KgeSlice input,
                                    const KgeRequestLimits *limits,
                                    KgeProgress *progress);
