/* Turns a server's bytes into replies, with hiredis's reader building straight into arenas. */

#pragma once

#include "kg-reply.h"

typedef struct KgReader KgReader;

/* Four times the largest string that Redis takes by default. */
#define KG_MAX_REPLY_SIZE ((gsize) 2 * 1024 * 1024 * 1024)

/* A reply that would need more than @max_size bytes of memory is an error. */
KgReader *kg_reader_new (gsize max_size);
void kg_reader_free (KgReader *self);

/* Where the next bytes are to be put, and how many fit; then kg_reader_commit() says how many came.
 * Call kg_reader_next() until it has no reply before asking for space again. */
char *kg_reader_get_space (KgReader *self, gsize *size);
void kg_reader_commit (KgReader *self, gsize size);

/* Sets @reply to the next whole reply, or NULL. After an error the reader is of no further use. */
gboolean kg_reader_next (KgReader *self, KgReply **reply, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgReader, kg_reader_free)
