/* The heap's blocks of middling size, cut from 4 MiB chunks. malloc would do as well, but for the
 * page that it keeps for each freed block; here free neighbours join, and all of their pages go. */

#pragma once

#include <glib.h>

#define KGE_SPAN_UNIT 512
#define KGE_LARGEST_SPAN ((gsize) 512 << 10)
#define KGE_SPAN_BINS 64

/* All zeroes is empty. */
typedef struct
{
  GQueue bins[KGE_SPAN_BINS]; /* The gaps, by size. */
  guint64 filled_bins;
  GQueue backed_gaps; /* Those that still have memory behind them, the latest first. */
  gsize backed;       /* At most this many bytes of it. */
} KgeSpans;

/* @size is a multiple of KGE_SPAN_UNIT. Returns NULL if the system has no memory. */
void *kge_spans_alloc (KgeSpans *spans, gsize size);
void kge_spans_free (KgeSpans *spans, void *block, gsize size);

/* Gives about @most bytes back to the system. */
void kge_spans_release (KgeSpans *spans, gsize most);
