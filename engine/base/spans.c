#include "base/spans.h"

#include "base/pages.h"

#define CHUNK_SIZE ((gsize) 4 << 20)
#define CHUNK_UNITS (CHUNK_SIZE / KGE_SPAN_UNIT)

/* It takes the start of its chunk. */
typedef struct
{
  /* At a gap's first and last unit, its length in units; 0 everywhere else. */
  guint16 edges[CHUNK_UNITS];
} Chunk;

#define FIRST_UNIT (sizeof (Chunk) / KGE_SPAN_UNIT)

/* Units of a chunk. It is empty unless `start` is below `end`. */
typedef struct
{
  guint start;
  guint end;
} Range;

/* Free units between blocks; never next to another gap. It takes the first of them. */
typedef struct
{
  GList in_bin;
  GList in_backed_gaps;
  Range range;
  Range backed; /* The part that may have memory behind it, apart from this structure. */
} Gap;

static Chunk *
chunk_of (const void *address)
{
  return (Chunk *) ((guintptr) address & ~(CHUNK_SIZE - 1));
}

static void *
unit_at (Chunk *chunk, guint unit)
{
  return (char *) chunk + (gsize) unit * KGE_SPAN_UNIT;
}

static guint
length_of (Range range)
{
  return range.end - MIN (range.start, range.end);
}

static Range
cover (Range a, Range b)
{
  return length_of (b) == 0 ? a : (Range){ MIN (a.start, b.start), MAX (a.end, b.end) };
}

/* Four bins for each doubling. */
static guint
bin_of (guint length)
{
  guint shift = g_bit_storage (length | 4) - 3;

  return 4 * shift + (length >> shift);
}

static void
add_gap (KgeSpans *spans, Chunk *chunk, Range range, Range backed)
{
  Gap *gap = unit_at (chunk, range.start);
  guint length = length_of (range);

  *gap = (Gap){ { gap }, { gap }, range, backed };
  chunk->edges[range.start] = chunk->edges[range.end - 1] = length;
  g_queue_push_head_link (&spans->bins[bin_of (length)], &gap->in_bin);
  spans->filled_bins |= (guint64) 1 << bin_of (length);
  if (length_of (backed) > 0)
    g_queue_push_head_link (&spans->backed_gaps, &gap->in_backed_gaps);
  spans->backed += (gsize) length_of (backed) * KGE_SPAN_UNIT;
}

static void
forget_backing (KgeSpans *spans, Gap *gap)
{
  if (length_of (gap->backed) > 0)
    g_queue_unlink (&spans->backed_gaps, &gap->in_backed_gaps);
  spans->backed -= (gsize) length_of (gap->backed) * KGE_SPAN_UNIT;
  gap->backed = (Range){ 0 };
}

/* Returns what @gap was. */
static Gap
take_gap (KgeSpans *spans, Gap *gap)
{
  const Gap taken = *gap;
  guint bin = bin_of (length_of (gap->range));

  chunk_of (gap)->edges[gap->range.start] = chunk_of (gap)->edges[gap->range.end - 1] = 0;
  g_queue_unlink (&spans->bins[bin], &gap->in_bin);
  if (spans->bins[bin].length == 0)
    spans->filled_bins &= ~((guint64) 1 << bin);
  forget_backing (spans, gap);
  return taken;
}

/* The latest gap of about @length if that is long enough, or else one of the next longer kind. */
static Gap *
find_gap (KgeSpans *spans, guint length)
{
  guint bin = bin_of (length);
  guint64 longer = spans->filled_bins >> (bin + 1);
  Gap *gap = g_queue_peek_head (&spans->bins[bin]);
  Chunk *chunk;

  if (gap != NULL && length_of (gap->range) >= length)
    return gap;
  if (longer != 0)
    return g_queue_peek_head (&spans->bins[bin + 1 + __builtin_ctzll (longer)]);
  if ((chunk = kge_pages_map (CHUNK_SIZE, FALSE)) == NULL)
    return NULL;
  add_gap (spans, chunk, (Range){ FIRST_UNIT, CHUNK_UNITS }, (Range){ 0 });
  return unit_at (chunk, FIRST_UNIT);
}

void *
kge_spans_alloc (KgeSpans *spans, gsize size)
{
  void *block = find_gap (spans, size / KGE_SPAN_UNIT);
  Gap rest;

  if (block == NULL)
    return NULL;
  rest = take_gap (spans, block);
  rest.range.start += size / KGE_SPAN_UNIT;
  rest.backed.start = MAX (rest.backed.start, rest.range.start);
  if (length_of (rest.range) > 0)
    add_gap (spans, chunk_of (block), rest.range, rest.backed);
  return block;
}

void
kge_spans_free (KgeSpans *spans, void *block, gsize size)
{
  Chunk *chunk = chunk_of (block);
  guint start = ((guintptr) block % CHUNK_SIZE) / KGE_SPAN_UNIT;
  Range range = { start, start + size / KGE_SPAN_UNIT };
  Range backed = range;

  if (chunk->edges[start - 1] > 0)
    {
      Gap before = take_gap (spans, unit_at (chunk, start - chunk->edges[start - 1]));

      range.start = before.range.start;
      backed = cover (backed, before.backed);
    }
  if (range.end < CHUNK_UNITS && chunk->edges[range.end] > 0)
    {
      Gap after = take_gap (spans, unit_at (chunk, range.end));

      backed.end = range.end + 1; /* Where its structure was. */
      range.end = after.range.end;
      backed = cover (backed, after.backed);
    }
  add_gap (spans, chunk, range, backed);
}

/* Discards each page that the backed part touches, unless it holds something else. */
static void
discard_pages (const Gap *gap)
{
  guint page = kge_pages_size () / KGE_SPAN_UNIT;
  Range pages = { MAX (gap->backed.start / page, gap->range.start / page + 1),
                  MIN ((gap->backed.end + page - 1) / page, gap->range.end / page) };

  if (length_of (pages) > 0)
    kge_pages_discard (unit_at (chunk_of (gap), pages.start * page),
                       (gsize) length_of (pages) * page * KGE_SPAN_UNIT);
}

void
kge_spans_release (KgeSpans *spans, gsize most)
{
  gsize kept = spans->backed - MIN (most, spans->backed);

  while (spans->backed > kept)
    {
      Gap *gap = g_queue_peek_tail (&spans->backed_gaps);

      if (length_of (gap->range) == CHUNK_UNITS - FIRST_UNIT)
        {
          take_gap (spans, gap);
          kge_pages_unmap (chunk_of (gap), CHUNK_SIZE);
        }
      else
        {
          discard_pages (gap);
          forget_backing (spans, gap);
        }
    }
}
