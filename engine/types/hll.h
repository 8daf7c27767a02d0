/* HyperLogLogs, as strings with Redis's bytes, so that they move between servers:
 *
 *   "HYLL" | 0 if dense, 1 if sparse | 3 unused | the last count, stale if its top bit is set (8)
 *
 * Then come 16,384 registers. Dense, each takes six bits, lowest first. Sparse, they are runs:
 * 00nnnnnn is n + 1 zeroes, 01nnnnnn nnnnnnnn likewise, and 1vvvvvnn is n + 1 times v + 1.
 *
 * A client can write any bytes into one, so every function here checks what it reads. */

#pragma once

#include "base/slice.h"

#define KGE_HLL_REGISTERS 16384
#define KGE_HLL_HEADER_SIZE 16

typedef struct
{
  _Alignas(64) guint8 values[KGE_HLL_REGISTERS];
} KgeHllRegisters;

/* A HyperLogLog with room to grow into any form. */
typedef struct
{
  gsize length;
  char bytes[KGE_HLL_HEADER_SIZE + 2 * KGE_HLL_REGISTERS + 8];
} KgeHllDraft;

typedef enum
{
  KGE_HLL_UNCHANGED,
  KGE_HLL_CHANGED,
  KGE_HLL_CORRUPT,
} KgeHllOutcome;

/* Whether @string has the header, and the length if it is dense. The rest need it to. */
gboolean kge_hll_is_valid (KgeSlice string);
gboolean kge_hll_is_dense (KgeSlice hll);

/* Starts from @hll, or empty if that has no bytes. Returns FALSE if it is corrupt. */
gboolean kge_hll_draft_init (KgeHllDraft *draft, KgeSlice hll);

/* The draft becomes dense when it would grow past @sparse_limit bytes. */
KgeHllOutcome kge_hll_draft_add (KgeHllDraft *draft, KgeSlice element, gsize sparse_limit);

/* Replaces the registers; a dense draft stays dense. */
void kge_hll_draft_set (KgeHllDraft *draft, const KgeHllRegisters *registers, gsize sparse_limit);

KgeHllOutcome kge_hll_dense_add (char *hll, KgeSlice element);

/* Raises @registers to those of @hll. Returns FALSE if it is corrupt. */
gboolean kge_hll_merge (KgeHllRegisters *registers, KgeSlice hll);

guint64 kge_hll_estimate (const KgeHllRegisters *registers);

/* The count in the header. Reading returns FALSE if it is stale. */
gboolean kge_hll_recall_count (KgeSlice hll, guint64 *count);
void kge_hll_remember_count (char *hll, guint64 count);
void kge_hll_forget_count (char *hll);
