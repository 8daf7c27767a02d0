/* The longest common subsequence of two strings. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/key.h"
#include "server/server.h"

typedef struct
{
  KgeSlice a;
  KgeSlice b;
  guint32 *lengths; /* For each pair of prefixes. */
  gboolean wants_length;
  gboolean wants_ranges;
  gboolean with_lengths;
  gint64 shortest;
} Comparison;

static guint32 *
cell (const Comparison *comparison, gsize i, gsize j)
{
  return &comparison->lengths[i * (comparison->b.length + 1) + j];
}

static gboolean
parse (KgeCall *call, Comparison *comparison)
{
  KgeKey first, second;

  kge_key_open_read (&first, call, call->argv[1], KGE_TYPE_ANY);
  kge_key_open_read (&second, call, call->argv[2], KGE_TYPE_ANY);
  if ((first.entry != NULL && first.entry->type != KGE_TYPE_STRING)
      || (second.entry != NULL && second.entry->type != KGE_TYPE_STRING))
    return kge_reply_error (call, "ERR The specified keys must contain string values");
  *comparison = (Comparison){ kge_key_string (&first), kge_key_string (&second) };

  for (int i = 3; i < call->argc; i++)
    if (kge_argument_is (call, i, "idx"))
      comparison->wants_ranges = TRUE;
    else if (kge_argument_is (call, i, "len"))
      comparison->wants_length = TRUE;
    else if (kge_argument_is (call, i, "withmatchlen"))
      comparison->with_lengths = TRUE;
    else if (!kge_argument_is (call, i, "minmatchlen") || i + 1 == call->argc)
      return kge_reply_syntax_error (call);
    else if (!kge_argument_integer (call, ++i, &comparison->shortest))
      return FALSE;
  return !(comparison->wants_ranges && comparison->wants_length)
         || kge_reply_error (call,
                             "ERR If you want both the length and indexes, please just use IDX.");
}

static void
fill (const Comparison *comparison)
{
  for (gsize i = 1; i <= comparison->a.length; i++)
    {
      const guint32 *above = cell (comparison, i - 1, 0);
      guint32 *row = cell (comparison, i, 0);
      char letter = comparison->a.data[i - 1];
      guint32 best = 0;

      for (gsize j = 1; j <= comparison->b.length; j++)
        {
          guint32 diagonal = above[j - 1] + (letter == comparison->b.data[j - 1]);

          row[j] = best = MAX (best, MAX (above[j], diagonal));
        }
    }
}

static void
reply_range (KgeCall *call, gsize start, gsize length)
{
  kge_reply_array (call, 2);
  kge_reply_integer (call, start);
  kge_reply_integer (call, start + length - 1);
}

/* Walks back from the ends. It fills @text, or else replies the runs and returns their number. */
static gsize
trace (KgeCall *call, const Comparison *comparison, char *text)
{
  gsize i = comparison->a.length, j = comparison->b.length;
  gsize count = 0;

  while (i > 0 && j > 0)
    {
      gsize run = 0;

      for (; i > 0 && j > 0 && comparison->a.data[i - 1] == comparison->b.data[j - 1]; i--, j--)
        run++;
      if (run == 0 && *cell (comparison, i - 1, j) > *cell (comparison, i, j - 1))
        i--;
      else if (run == 0)
        j--;
      else if (text != NULL)
        memcpy (text + *cell (comparison, i, j), comparison->a.data + i, run);
      else if ((gint64) run >= comparison->shortest)
        {
          kge_reply_array (call, 2 + comparison->with_lengths);
          reply_range (call, i, run);
          reply_range (call, j, run);
          if (comparison->with_lengths)
            kge_reply_integer (call, run);
          count++;
        }
    }
  return count;
}

static void
reply_outcome (KgeCall *call, const Comparison *comparison)
{
  gsize length = *cell (comparison, comparison->a.length, comparison->b.length);
  g_autofree char *text = NULL;
  gsize mark;

  if (comparison->wants_length)
    kge_reply_integer (call, length);
  else if (comparison->wants_ranges)
    {
      kge_reply_map (call, 2);
      kge_reply_text (call, "matches");
      mark = kge_reply_mark (call);
      kge_reply_array_at (call, mark, trace (call, comparison, NULL));
      kge_reply_integer_field (call, "len", length);
    }
  else
    {
      trace (call, comparison, text = g_malloc (length + 1));
      kge_reply_bulk (call, KGE_SLICE (text, length));
    }
}

static void
cmd_lcs (KgeCall *call)
{
  Comparison comparison = { 0 };
  gsize size;

  if (!parse (call, &comparison))
    return;
  if (!g_size_checked_mul (&size, (comparison.a.length + 1) * sizeof (guint32),
                           comparison.b.length + 1)
      || size > (gsize) call->server->config->proto_max_bulk_len)
    kge_reply_error (
        call, "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
  else if ((comparison.lengths = g_try_malloc0 (size)) == NULL)
    kge_reply_no_memory (call);
  else
    {
      fill (&comparison);
      reply_outcome (call, &comparison);
      g_free (comparison.lengths);
    }
}

/* clang-format off */
const KgeCommand kge_lcs_commands[] = {
  { "lcs", cmd_lcs, -3, KGE_CMD_READONLY, KGE_ACL_STRING, { KGE_KEYS (1, 2, 1, KGE_READS) },
    .syntax = "key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
    .summary = "Finds the longest subsequence that two strings share." },
  { 0 }
};
/* clang-format on */
