/* What DUMP and FUNCTION DUMP give: RDB bytes, their version (2 bytes) and a checksum (8). */

#pragma once

#include "persist/rdb-read.h"

/* Both append to @output, with the lowest version that can hold the data. */
void kge_payload_of_entry (KgeServer *server, const KgeEntry *entry, KgeBuffer *output);
void kge_payload_of_functions (KgeServer *server, KgeBuffer *output);

/* Points @input at the RDB bytes. Returns FALSE if the version is unknown or the checksum wrong. */
gboolean kge_payload_open (KgeRdbInput *input, KgeSlice payload);

/* The libraries' sources as GBytes, or NULL with a message that is fit to follow "ERR ". */
GPtrArray *kge_payload_read_functions (KgeSlice payload, GError **error);

#define KGE_PAYLOAD_ERROR "DUMP payload version or checksum are wrong"
