/* A small, fast generator (SplitMix64) whose state the owner keeps, so that a seed replays. */

#pragma once

#include <glib.h>

typedef struct
{
  guint64 state;
} KgeRandom;

static inline guint64
kge_random_next (KgeRandom *random)
{
  guint64 bits = random->state += 0x9E3779B97F4A7C15u;

  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
  return bits ^ (bits >> 31);
}

static inline guint64
kge_random_below (KgeRandom *random, guint64 limit)
{
  return ((unsigned __int128) kge_random_next (random) * limit) >> 64;
}

/* Writes @digits hexadecimal digits and a NUL. */
static inline void
kge_random_hex (KgeRandom *random, char *text, gsize digits)
{
  for (gsize i = 0; i < digits; i++)
    text[i] = "0123456789abcdef"[kge_random_below (random, 16)];
  text[digits] = '\0';
}
