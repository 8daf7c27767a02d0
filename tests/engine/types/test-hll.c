#include "base/number.h"
#include "model.h"
#include "types/hll.h"

static KgeSlice
bytes_of (const KgeHllDraft *draft)
{
  return KGE_SLICE (draft->bytes, draft->length);
}

static KgeHllRegisters
registers_of (const KgeHllDraft *draft)
{
  KgeHllRegisters registers = { 0 };

  g_assert_true (kge_hll_is_valid (bytes_of (draft)));
  g_assert_true (kge_hll_merge (&registers, bytes_of (draft)));
  return registers;
}

static void
test_forms_agree (void)
{
  KgeHllDraft sparse, dense, rewritten;

  kge_hll_draft_init (&sparse, KGE_LITERAL (""));
  kge_hll_draft_init (&dense, KGE_LITERAL (""));
  for (int i = 0; i < 6000; i++)
    {
      KgeSlice element = KGE_INTEGER_TEXT (pick (50000));

      g_assert_cmpint (kge_hll_draft_add (&sparse, element, G_MAXSIZE), ==,
                       kge_hll_draft_add (&dense, element, 0));
      if (i % 500 == 0)
        {
          KgeHllRegisters expected = registers_of (&dense);
          KgeHllRegisters actual = registers_of (&sparse);

          g_assert_cmpmem (&actual, sizeof actual, &expected, sizeof expected);
          kge_hll_draft_init (&rewritten, KGE_LITERAL (""));
          kge_hll_draft_set (&rewritten, &expected, 3000);
          actual = registers_of (&rewritten);
          g_assert_cmpmem (&actual, sizeof actual, &expected, sizeof expected);
        }
    }
  g_assert_false (kge_hll_is_dense (bytes_of (&sparse)));
  g_assert_true (kge_hll_is_dense (bytes_of (&rewritten)));
}

/* Any cut of the registers into runs is valid, though no server writes two runs of zeroes in a row.
 */
static void
write_any_runs (KgeHllDraft *draft)
{
  kge_hll_draft_init (draft, KGE_LITERAL (""));
  draft->length = KGE_HLL_HEADER_SIZE;
  for (guint left = KGE_HLL_REGISTERS, length; left > 0; left -= length)
    {
      guint kind = pick (3);

      length = 1 + pick (MIN (left, kind == 0 ? 4 : kind == 1 ? 64 : 600));
      if (kind == 2)
        draft->bytes[draft->length++] = 0x40 | (length - 1) >> 8;
      draft->bytes[draft->length++] = (kind == 0 ? 0x80 | pick (32) << 2 : 0) | (length - 1);
    }
}

static void
test_any_runs_are_searched (void)
{
  for (int round = 0; round < 300; round++)
    {
      KgeSlice element = KGE_INTEGER_TEXT (pick (50000));
      KgeHllRegisters expected, actual;
      KgeHllDraft sparse, dense;

      write_any_runs (&sparse);
      expected = registers_of (&sparse);
      kge_hll_draft_init (&dense, KGE_LITERAL (""));
      kge_hll_draft_set (&dense, &expected, 0);
      g_assert_cmpint (kge_hll_draft_add (&sparse, element, G_MAXSIZE), ==,
                       kge_hll_draft_add (&dense, element, 0));
      expected = registers_of (&dense);
      actual = registers_of (&sparse);
      g_assert_cmpmem (&actual, sizeof actual, &expected, sizeof expected);
    }
}

/* The standard error is 0.81%. */
static void
test_estimate_is_close (void)
{
  KgeHllDraft draft;

  kge_hll_draft_init (&draft, KGE_LITERAL (""));
  for (int count = 1; count <= 1 << 19; count++)
    {
      kge_hll_draft_add (&draft, KGE_INTEGER_TEXT (count), 3000);
      if ((count & (count - 1)) == 0)
        {
          KgeHllRegisters registers = registers_of (&draft);

          g_assert_cmpfloat_with_epsilon ((double) kge_hll_estimate (&registers) / count, 1, 0.025);
        }
    }
}

static void
test_damage_stays_in_bounds (void)
{
  KgeHllDraft sound, draft;
  int refused = 0;

  kge_hll_draft_init (&sound, KGE_LITERAL (""));
  for (int round = 0; round < 500; round++)
    {
      gsize length = chance (20) ? KGE_HLL_HEADER_SIZE + pick (2) : sound.length;
      g_autofree char *bytes = g_memdup2 (sound.bytes, length);
      KgeHllRegisters registers = { 0 };
      gboolean was_sound;

      if (length > KGE_HLL_HEADER_SIZE)
        bytes[KGE_HLL_HEADER_SIZE + pick (length - KGE_HLL_HEADER_SIZE)] = pick (256);
      was_sound = kge_hll_merge (&registers, KGE_SLICE (bytes, length));
      refused += !was_sound;
      kge_hll_draft_init (&draft, KGE_SLICE (bytes, length));
      kge_hll_draft_add (&draft, KGE_INTEGER_TEXT (pick (1000)), pick (3000));
      g_assert_cmpint (kge_hll_merge (&registers, bytes_of (&draft)), ==, was_sound);
      kge_hll_draft_add (&sound, KGE_INTEGER_TEXT (round), 3000);
    }
  g_assert_cmpint (refused, >, 250);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/hll/forms-agree", test_forms_agree);
  g_test_add_func ("/hll/any-runs-are-searched", test_any_runs_are_searched);
  g_test_add_func ("/hll/estimate-is-close", test_estimate_is_close);
  g_test_add_func ("/hll/damage-stays-in-bounds", test_damage_stays_in_bounds);
  return g_test_run ();
}
