/* The longest common subsequence of two strings, 64 cells of its table at a time (Heikki Hyyrö,
 * "Bit-parallel LCS-length computation revisited", 2004). */

#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/key.h"
#include "server/server.h"

typedef struct
{
  KgeSlice a;
  KgeSlice b;
  guint64 *rows; /* For each prefix of `a`: bit j is clear if letter j of `b` adds to the length. */
  gsize words;   /* In a row. */
  gsize length;
  gboolean wants_length;
  gboolean wants_ranges;
  gboolean with_lengths;
  gint64 shortest;
} Comparison;

static gboolean
adds_to_length (const Comparison *comparison, gsize i, gsize j)
{
  return !(comparison->rows[i * comparison->words + j / 64] >> j % 64 & 1);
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

/* Goes through `b` a word at a time; @carries takes each row's carry on to the next word. */
static void
fill (Comparison *comparison, guint8 *carries)
{
  guint64 places[256] = { 0 };

  for (gsize word = 0; word < comparison->words; word++)
    {
      const guint8 *letters = (const guint8 *) comparison->b.data + word * 64;
      gsize count = MIN (comparison->b.length - word * 64, 64);
      guint64 row = G_MAXUINT64;

      for (gsize j = 0; j < count; j++)
        places[letters[j]] |= (guint64) 1 << j;
      for (gsize i = 0; i < comparison->a.length; i++)
        {
          guint64 matches = row & places[(guint8) comparison->a.data[i]];
          unsigned __int128 sum = (unsigned __int128) row + matches + carries[i];

          carries[i] = sum >> 64;
          row = (guint64) sum | (row - matches);
          comparison->rows[(i + 1) * comparison->words + word] = row;
        }
      comparison->length += __builtin_popcountll (~row);
      for (gsize j = 0; j < count; j++)
        places[letters[j]] = 0;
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
  gsize left = comparison->length;
  gsize count = 0;

  while (i > 0 && j > 0)
    {
      gsize run = 0;

      for (; i > 0 && j > 0 && comparison->a.data[i - 1] == comparison->b.data[j - 1]; i--, j--)
        run++;
      if (run == 0 && adds_to_length (comparison, i, j - 1))
        i--;
      else if (run == 0)
        j--;
      else if (text != NULL)
        memcpy (text + (left -= run), comparison->a.data + i, run);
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
  gsize length = comparison->length;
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
  g_autofree guint8 *carries = NULL;
  g_autofree guint64 *rows = NULL;
  gsize size;

  if (!parse (call, &comparison))
    return;
  comparison.words = (comparison.b.length + 63) / 64;

  /* The limit is Redis's, by the size of its table; here it bounds the time. */
  if (!g_size_checked_mul (&size, (comparison.a.length + 1) * sizeof (guint32),
                           comparison.b.length + 1)
      || size > (gsize) call->server->config->proto_max_bulk_len)
    kge_reply_error (
        call, "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
  else if ((rows = g_try_new (guint64, (comparison.a.length + 1) * comparison.words + 1)) == NULL
           || (carries = g_try_malloc0 (comparison.a.length + 1)) == NULL)
    kge_reply_no_memory (call);
  else
    {
      comparison.rows = rows;
      fill (&comparison, carries);
      reply_outcome (call, &comparison);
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
