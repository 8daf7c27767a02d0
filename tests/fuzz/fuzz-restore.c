/* The input is what DUMP or FUNCTION DUMP gives, without the checksum. Whatever is taken must stand
 * being read, changed and saved. */

#include "cage.h"
#include "fuzz.h"
#include "persist/crc64.h"

static const char uses[] =
    "COPY k copy\nMEMORY USAGE k\nOBJECT ENCODING k\nDUMP k\n"
    "PFCOUNT k\nPFADD k a\nPFMERGE merged k\nAPPEND k a\n"
    "LINSERT k BEFORE a b\nLREM k 0 a\nRPOP k\nSORT k ALPHA\n"
    "SPOP k\nSADD k a 1\nSINTER k copy\n"
    "ZRANGE k - + BYLEX\nZINCRBY k 1 a\nZPOPMAX k\nZUNION 2 k copy\n"
    "GEOSEARCH k FROMLONLAT 0 0 BYRADIUS 20000 km\n"
    "HRANDFIELD k -3\nHINCRBY k a 1\nHPEXPIRE k 9 FIELDS 1 a\nHTTL k FIELDS 1 b\n"
    "XINFO STREAM k FULL\nXREVRANGE k + -\nXPENDING k g\nXREADGROUP GROUP g c STREAMS k 0\n"
    "XREADGROUP GROUP g c STREAMS k >\nXAUTOCLAIM k g d 0 0\nXGROUP DELCONSUMER k g c\n"
    "XADD k * a b\nXTRIM k MAXLEN 1\n";

static gboolean
takes (Cage *cage, int count, const KgeSlice *words)
{
  g_autoptr (GString) reply = cage_ask (cage, count, words);

  g_assert_true (g_str_equal (reply->str, "+OK\r\n") || g_str_has_prefix (reply->str, "-ERR "));
  return reply->str[0] == '+';
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  guint64 checksum = GUINT64_TO_LE (kge_crc64 (0, KGE_SLICE (data, size)));
  g_autoptr (GString) bytes = g_string_append_len (g_string_new_len ((const char *) data, size),
                                                   (const char *) &checksum, sizeof checksum);
  KgeSlice payload = KGE_SLICE (bytes->str, bytes->len);
  KgeSlice value[] = { KGE_LITERAL ("RESTORE"), KGE_LITERAL ("k"), KGE_LITERAL ("0"), payload };
  KgeSlice functions[] = { KGE_LITERAL ("FUNCTION"), KGE_LITERAL ("RESTORE"), payload };
  g_autoptr (Cage) cage = cage_new ("");

  if (!takes (cage, G_N_ELEMENTS (value), value)
      && !takes (cage, G_N_ELEMENTS (functions), functions))
    return 0;
  g_string_free (test_client_exchange (cage_client (cage, 0), kge_slice_of (uses)), TRUE);
  cage_advance_ms (cage, 10);
  cage_check_snapshot (cage);
  return 0;
}
