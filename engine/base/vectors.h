/* Wider vectors for loops over long runs of bytes, on the processors that have them. */

#pragma once

#include <glib.h>

/* Defines the function @name as a call of @body, a KGE_LOOP_BODY, compiled once for each kind of
 * processor. @parameters and @arguments are in brackets. Unlike `target_clones`, this works on
 * every system and under the sanitizers. */
#ifdef __x86_64__
#define KGE_DEFINE_VECTORIZED(type, name, parameters, body, arguments)                             \
  __attribute__ ((target ("avx512bw,avx512vl,avx512vbmi,avx512vpopcntdq,popcnt"))) static type     \
      name##_widest parameters                                                                     \
  {                                                                                                \
    return body arguments;                                                                         \
  }                                                                                                \
  __attribute__ ((target ("avx2,popcnt"))) static type name##_wide parameters                      \
  {                                                                                                \
    return body arguments;                                                                         \
  }                                                                                                \
  static type name parameters                                                                      \
  {                                                                                                \
    if (__builtin_cpu_supports ("avx512vpopcntdq") && __builtin_cpu_supports ("avx512vbmi"))       \
      return name##_widest arguments;                                                              \
    return __builtin_cpu_supports ("avx2") ? name##_wide arguments : body arguments;               \
  }
#else
#define KGE_DEFINE_VECTORIZED(type, name, parameters, body, arguments)                             \
  static type name parameters { return body arguments; }
#endif

#define KGE_LOOP_BODY G_ALWAYS_INLINE static inline
