/* A long string is sent to its reader from where it is stored. Until it has gone its bytes must
 * stay as they are: a key that changes gets a copy, and one that goes leaves them to the loan. */

#pragma once

#include "commands/command.h"
#include "keyspace/blob.h"

/* A shorter string is sent as quickly from a copy, which the kernel then finds in the cache. */
#define KGE_LEAST_LOAN (2 << 20)

/* All zeroes is none. */
typedef struct
{
  KgeSlice rest;      /* What has yet to be sent. */
  gsize at;           /* Its place in the client's output, which goes on after it. */
  const char *string; /* The start of the stored string. */
} KgeLoan;

/* Replies with a key's whole @string, of at least KGE_LEAST_LOAN bytes. */
void kge_loan_reply (KgeCall *call, KgeSlice string);

/* Ends the loan of @client, if it has one. */
void kge_loan_end (KgeClient *client);

gboolean kge_loans_hold (const KgeServer *server, const KgeBlob *blob);

/* Frees @blob, now or when its last loan ends. */
void kge_loans_free_blob (KgeServer *server, KgeBlob *blob);
