#pragma once

/* Starts bringing @address into the cache. GCC takes a function that only prefetches for one with
 * no effect, and drops the calls to it; the empty statement is an effect that it cannot see into.
 */
static inline void
kge_prefetch (const void *address)
{
  __builtin_prefetch (address);
  __asm__ volatile("");
}
