/* The sandbox's pattern functions, against LuaJIT's own in a plain state. */

#include "protocol/resp.h"
#include "test-engine.h"

#include <lauxlib.h>
#include <lualib.h>

/* Describes what each function makes of ARGV's text, pattern, replacement and number. Builds of
 * LuaJIT disagree about a start beyond the text's end, so lua-cases.txt has that case. */
static const char script[] =
    "local text, pattern, replacement, number = unpack(ARGV) local lines = {} "
    "local start = math.min(number, #text + 1) "
    "local function note(ok, ...) "
    "  local parts = {...} for i = 1, select('#', ...) do parts[i] = tostring(parts[i]) end "
    "  lines[#lines + 1] = table.concat(parts, '|') end "
    "note(pcall(string.find, text, pattern)) "
    "note(pcall(string.find, text, pattern, start)) "
    "note(pcall(string.find, text, pattern, start, true)) "
    "note(pcall(string.match, text, pattern, start)) "
    "note(pcall(string.gsub, text, pattern, replacement)) "
    "note(pcall(string.gsub, text, pattern, {a = 'A', b = false, [1] = 2, c = {}}, number)) "
    "note(pcall(string.gsub, text, pattern, function(...) return select(-1, ...) end)) "
    "local step = text:gmatch(pattern) for i = 1, 6 do note(pcall(step)) end "
    "return table.concat(lines, '\\n')";

static GString *
draw (const char *pieces, int most)
{
  g_auto (GStrv) choices = g_strsplit (pieces, ",", 0);
  GString *text = g_string_new (NULL);

  for (int count = g_test_rand_int_range (0, most + 1); count > 0; count--)
    g_string_append (text, choices[g_test_rand_int_range (0, g_strv_length (choices))]);
  for (gsize i = 0; i < text->len; i++)
    text->str[i] = text->str[i] == '@' ? '\0' : text->str[i];
  return text;
}

static void
append_expected (lua_State *plain, const KgeSlice *arguments, KgeBuffer *reply)
{
  KgeSlice result;

  lua_newtable (plain);
  for (int i = 0; i < 4; i++)
    {
      lua_pushlstring (plain, arguments[i].data, arguments[i].length);
      lua_rawseti (plain, -2, i + 1);
    }
  lua_setglobal (plain, "ARGV");
  lua_pushvalue (plain, 1);
  g_assert_cmpint (lua_pcall (plain, 0, 1, 0), ==, 0);
  result.data = lua_tolstring (plain, -1, &result.length);
  kge_resp_bulk (reply, result);
  lua_pop (plain, 1);
}

static void
compare_one (TestEngine *engine, lua_State *plain)
{
  g_autoptr (GString) text = draw ("a,a,b,b,c,B,1,0, ,\v,\n,(,),[,],-,^,%,.,@,\xe4,_,\x7f", 10);
  g_autoptr (GString) pattern =
      draw ("a,a,b,.,.,*,*,+,-,?,^,$,(,),(,),(),(.),(a*),(%w+),%a,%d,%s,%S,%W,%l,%u,%p,%c,%x,%g,%z,"
            "%Z,%.,%%,%,%1,%2,%0,%b(),%baa,%b,%f[%w],%f[^a],%f,[ab],[^a],[a-c],[%d_],[]],[^]],[a-],"
            "[%]-a],[,],@,\xe4,[a-\xff]",
            5);
  g_autoptr (GString) replacement = draw ("x,%0,%1,%2,%%,%a,%,@", 3);
  KgeSlice words[] = { KGE_LITERAL ("EVAL"),
                       kge_slice_of (script),
                       KGE_LITERAL ("0"),
                       KGE_SLICE (text->str, text->len),
                       KGE_SLICE (pattern->str, pattern->len),
                       KGE_SLICE (replacement->str, replacement->len),
                       KGE_INTEGER_TEXT (g_test_rand_int_range (-12, 13)) };
  g_auto (KgeBuffer) request = { 0 };
  g_auto (KgeBuffer) expected = { 0 };
  g_autoptr (GString) actual = NULL;

  kge_resp_command (&request, G_N_ELEMENTS (words), words);
  actual = test_client_exchange (engine->client, kge_buffer_slice (&request));
  append_expected (plain, words + 3, &expected);
  if (!kge_slice_equal (KGE_SLICE (actual->str, actual->len), kge_buffer_slice (&expected)))
    g_error ("'%s' on '%s' gives\n%s\nand not\n%.*s", pattern->str, text->str, actual->str,
             (int) expected.length, expected.data);
}

static void
test_same_as_luajit (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  lua_State *plain = luaL_newstate ();

  luaL_openlibs (plain);
  g_assert_cmpint (luaL_loadstring (plain, script), ==, 0);

  /* ThreadSanitizer keeps the frames that Lua errors unwind, and has room for only so many. */
  for (int i = 0; i < (g_test_thorough () ? 200000 : 2000); i++)
    compare_one (engine, plain);
  lua_close (plain);
}

static void
test_depth_is_limited (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "EVAL \"return #('a'):rep(199):match(('a?'):rep(199))\" 0", ":199\r\n");
  assert_matches (engine, "EVAL \"return ('a'):rep(1e6):match(('a?'):rep(1e6))\" 0",
                  "-ERR *pattern too complex*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/patterns/same-as-luajit", test_same_as_luajit);
  g_test_add_func ("/patterns/depth-is-limited", test_depth_is_limited);
  return g_test_run ();
}
