/* Any bytes as a script's source, and as input to each decoder that scripts have. */

#include "cage.h"
#include "fuzz.h"

/* What decodes must encode to a form that is stable from then on. */
static const char decoders[] =
    "local text = ARGV[1] "
    "for _, codec in ipairs{{cjson.decode, cjson.encode}, {cmsgpack.unpack, cmsgpack.pack}} do "
    "  local function again(bytes) return codec[2]((codec[1](bytes))) end "
    "  local decoded, once = pcall(again, text) "
    "  if decoded then local stable, twice = pcall(again, once) "
    "    if stable and again(twice) ~= twice then return 0 end end "
    "end "
    "pcall(struct.unpack, text:match('^%S*'), text) "
    "return 1";

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (Cage) cage = cage_new ("");
  KgeSlice input = KGE_SLICE (data, size);
  KgeSlice load[] = { KGE_LITERAL ("SCRIPT"), KGE_LITERAL ("LOAD"), input };
  KgeSlice decode[] = { KGE_LITERAL ("EVAL"), kge_slice_of (decoders), KGE_LITERAL ("0"), input };
  g_autoptr (GString) loaded = cage_ask (cage, G_N_ELEMENTS (load), load);
  g_autoptr (GString) decoded = cage_ask (cage, G_N_ELEMENTS (decode), decode);

  g_assert_true (g_str_has_prefix (loaded->str, "$40\r\n")
                 || g_str_has_prefix (loaded->str, "-ERR "));
  g_assert_cmpstr (decoded->str, ==, ":1\r\n");
  return 0;
}
