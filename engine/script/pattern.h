/* Lua 5.1's patterns. LuaJIT has them too, but nothing can stop its matcher, and a pattern that
 * backtracks can run for years. This one lets the server look in as it works. */

#pragma once

#include "script/vm.h"

#define KGE_MOST_CAPTURES 32

typedef struct
{
  const char *start;
  gssize length; /* Or one of the next. */
} KgeCapture;

#define KGE_CAPTURE_OPEN (-1)
#define KGE_CAPTURE_POSITION (-2)

typedef struct
{
  lua_State *state;
  const char *start; /* Of the text. */
  const char *end;
  gssize steps_left; /* Until the next look. */
  int depth;
  int capture_count;
  const char *set;    /* The set that was last tried, in the pattern. */
  guint64 tried[4];   /* A bit for each byte that has been looked for in it. */
  guint64 members[4]; /* And for each of those that was there. */
  KgeCapture captures[KGE_MOST_CAPTURES];
} KgeMatcher;

void kge_matcher_init (KgeMatcher *self, lua_State *state, KgeSlice text);

/* Returns the end of the match that starts at @at, or NULL. As in Lua 5.1, a NUL ends @pattern.
 * This and the next two may raise a Lua error. */
const char *kge_matcher_match (KgeMatcher *self, const char *at, const char *pattern);

/* Passes the bytes from @at on that no match of @pattern can start with. */
const char *kge_matcher_skip (KgeMatcher *self, const char *at, const char *pattern);

/* Returns where @needle first stands from @at on, or NULL. */
const char *kge_matcher_find (KgeMatcher *self, const char *at, KgeSlice needle);

/* In script/lua-string.c: the functions of `string` that take patterns. */
int kge_lua_string_find (lua_State *state);
int kge_lua_string_match (lua_State *state);
int kge_lua_string_gmatch (lua_State *state);
int kge_lua_string_gsub (lua_State *state);
