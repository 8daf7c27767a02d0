/* string.find, match, gmatch and gsub, over script/pattern.c. */

#include "script/pattern.h"

typedef struct
{
  const char *start;
  const char *end;
} Span;

/* In a pattern without captures, the first is the whole match. */
static void
push_capture (const KgeMatcher *matcher, int index, Span whole)
{
  const KgeCapture *capture = &matcher->captures[index];

  if (index == 0 && matcher->capture_count == 0)
    lua_pushlstring (matcher->state, whole.start, whole.end - whole.start);
  else if (index >= matcher->capture_count)
    luaL_error (matcher->state, "invalid capture index");
  else if (capture->length == KGE_CAPTURE_OPEN)
    luaL_error (matcher->state, "unfinished capture");
  else if (capture->length == KGE_CAPTURE_POSITION)
    lua_pushinteger (matcher->state, capture->start - matcher->start + 1);
  else
    lua_pushlstring (matcher->state, capture->start, capture->length);
}

/* Returns how many it pushed, which is at least @least. */
static int
push_captures (const KgeMatcher *matcher, Span whole, int least)
{
  int count = MAX (matcher->capture_count, least);

  luaL_checkstack (matcher->state, count, "too many captures");
  for (int i = 0; i < count; i++)
    push_capture (matcher, i, whole);
  return count;
}

/* The first match from @at on; its `end` is NULL if there is none. */
static Span
search (KgeMatcher *matcher, const char *at, const char *pattern, gboolean is_anchored)
{
  const char *end;

  while ((end = kge_matcher_match (matcher, at, pattern + is_anchored)) == NULL && !is_anchored
         && at < matcher->end)
    at = kge_matcher_skip (matcher, at + 1, pattern);
  return (Span){ at, end };
}

static gboolean
is_literal (KgeSlice pattern)
{
  for (gsize i = 0; i < pattern.length; i++)
    if (g_ascii_ispunct (pattern.data[i]) && strchr ("^$*+?.([%-", pattern.data[i]) != NULL)
      return FALSE;
  return TRUE;
}

static int
find_or_match (lua_State *state, gboolean finds)
{
  KgeSlice text = kge_lua_check_slice (state, 1);
  KgeSlice pattern = kge_lua_check_slice (state, 2);
  gint64 position = kge_lua_integer (luaL_optnumber (state, 3, 1));
  gint64 offset = position < 0 ? position + (gint64) text.length : position - 1;
  const char *at = text.data + CLAMP (offset, 0, (gint64) text.length);
  KgeMatcher matcher;
  Span found = { 0 };

  kge_matcher_init (&matcher, state, text);
  if (!finds || !(lua_toboolean (state, 4) || is_literal (pattern)))
    found = search (&matcher, at, pattern.data, *pattern.data == '^');
  else if ((found.start = kge_matcher_find (&matcher, at, pattern)) != NULL)
    found.end = found.start + pattern.length;

  if (found.end == NULL)
    {
      lua_pushnil (state);
      return 1;
    }
  if (!finds)
    return push_captures (&matcher, found, 1);
  lua_pushinteger (state, found.start - text.data + 1);
  lua_pushinteger (state, found.end - text.data);
  return 2 + push_captures (&matcher, found, 0);
}

int
kge_lua_string_find (lua_State *state)
{
  return find_or_match (state, TRUE);
}

int
kge_lua_string_match (lua_State *state)
{
  return find_or_match (state, FALSE);
}

/* Its upvalues are the text, the pattern and the offset at which to go on. */
static int
next_match (lua_State *state)
{
  KgeSlice text = kge_lua_slice (state, lua_upvalueindex (1));
  gsize offset = lua_tonumber (state, lua_upvalueindex (3));
  KgeMatcher matcher;
  Span found;

  if (offset > text.length)
    return 0;
  kge_matcher_init (&matcher, state, text);
  found = search (&matcher, text.data + offset, lua_tostring (state, lua_upvalueindex (2)), FALSE);
  if (found.end == NULL)
    return 0;
  lua_pushinteger (state, found.end - text.data + (found.end == found.start));
  lua_replace (state, lua_upvalueindex (3));
  return push_captures (&matcher, found, 1);
}

int
kge_lua_string_gmatch (lua_State *state)
{
  luaL_checkstring (state, 1);
  luaL_checkstring (state, 2);
  lua_settop (state, 2);
  lua_pushinteger (state, 0);
  lua_pushcclosure (state, next_match, 3);
  return 1;
}

static void
add_template (const KgeMatcher *matcher, luaL_Buffer *result, Span found)
{
  KgeSlice text = kge_lua_slice (matcher->state, 3);

  /* A percent sign at the end escapes the NUL that follows every Lua string. */
  for (gsize i = 0; i < text.length; i++)
    if (text.data[i] != '%' || !g_ascii_isdigit (text.data[++i]))
      luaL_addchar (result, text.data[i]);
    else if (text.data[i] == '0')
      luaL_addlstring (result, found.start, found.end - found.start);
    else
      {
        push_capture (matcher, text.data[i] - '1', found);
        luaL_addvalue (result);
      }
}

/* From a function or a table. */
static void
add_looked_up (const KgeMatcher *matcher, luaL_Buffer *result, Span found)
{
  lua_State *state = matcher->state;

  if (lua_istable (state, 3))
    {
      push_capture (matcher, 0, found);
      lua_gettable (state, 3);
    }
  else
    {
      lua_pushvalue (state, 3);
      lua_call (state, push_captures (matcher, found, 1), 1);
    }

  if (lua_isstring (state, -1))
    luaL_addvalue (result);
  else if (lua_toboolean (state, -1))
    luaL_error (state, "invalid replacement value (a %s)", luaL_typename (state, -1));
  else
    {
      lua_pop (state, 1);
      luaL_addlstring (result, found.start, found.end - found.start);
    }
}

int
kge_lua_string_gsub (lua_State *state)
{
  KgeSlice text = kge_lua_check_slice (state, 1);
  const char *pattern = luaL_checkstring (state, 2);
  gboolean has_template = lua_isstring (state, 3);
  gint64 most = kge_lua_integer (luaL_optnumber (state, 4, text.length + 1));
  gboolean is_anchored = *pattern == '^';
  const char *copied = text.data;
  KgeMatcher matcher;
  luaL_Buffer result;
  gint64 count = 0;

  luaL_argcheck (state, has_template || lua_isfunction (state, 3) || lua_istable (state, 3), 3,
                 "string/function/table expected");
  kge_matcher_init (&matcher, state, text);
  luaL_buffinit (state, &result);
  for (const char *at = text.data;
       count < (is_anchored ? MIN (most, 1) : most) && at <= matcher.end; count++)
    {
      Span found = search (&matcher, at, pattern, is_anchored);

      if (found.end == NULL)
        break;
      luaL_addlstring (&result, copied, found.start - copied);
      (has_template ? add_template : add_looked_up) (&matcher, &result, found);
      copied = found.end;
      at = found.end + (found.end == found.start);
    }
  luaL_addlstring (&result, copied, matcher.end - copied);
  luaL_pushresult (&result);
  lua_pushinteger (state, count);
  return 2;
}
