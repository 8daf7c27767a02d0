/* A long string is sent to its reader from where it is stored. Until it has gone its bytes must
 * stay as they are: a key that changes gets a copy, and one that goes leaves them to the loan. */

#pragma once

#include "commands/command.h"
#include "keyspace/blob.h"

/* A shorter string is sent as quickly from a copy, which the kernel then finds in the cache. */
#define KGE_LEAST_LOAN (2 << 20)

typedef struct
{
  KgeSlice rest;      /* What has yet to be sent. */
  gsize at;           /* Its place in the client's output, which goes on after it. */
  const char *string; /* The start of the stored string. */
} KgeLoan;

/* One client's. All zeroes is none. */
typedef struct
{
  GQueue queue; /* Of KgeLoan, in order. */
  gsize unsent;
} KgeLoans;

/* Replies with a key's whole @string, of at least KGE_LEAST_LOAN bytes. */
void kge_loan_reply (KgeCall *call, KgeSlice string);

/* @count more bytes of the client's first loan have been sent. */
void kge_loan_advance (KgeClient *client, gsize count);

void kge_loans_cancel (KgeClient *client);

gboolean kge_loans_hold (const KgeServer *server, const KgeBlob *blob);

/* Frees @blob, now or when its last loan ends. */
void kge_loans_free_blob (KgeServer *server, KgeBlob *blob);
