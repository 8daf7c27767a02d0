#pragma once

#include "script/vm.h"

/* Whatever the settings say, so that the C stack holds. */
#define KGE_JSON_MAX_DEPTH 2000

/* The settings of one cjson table; its functions hold them as their upvalue. */
typedef struct
{
  int sparse_convert;
  int sparse_ratio;
  int sparse_safe;
  int encode_max_depth;
  int decode_max_depth;
  int precision;
  int keep_buffer;    /* Remembered, but without effect. */
  int encode_invalid; /* Of NaN and the infinities: 0 refuses, 1 writes them, 2 writes null. */
  int decode_invalid;
} KgeJsonSettings;

static inline KgeJsonSettings *
kge_json_settings (lua_State *state)
{
  return lua_touserdata (state, lua_upvalueindex (1));
}

int kge_json_decode (lua_State *state);
