/* A stream in an RDB file is a run of nodes, then its counters, then its groups. A node is the id
 * of its first entry (16 bytes, big-endian) and a listpack:
 *
 *   listpack: live entries | deleted entries | name count | shared names | 0 | entries
 *   entry:    flags | time and sequence, less the node's | values, or pair count and pairs | the
 *             number of elements before this one */

#pragma once

#define KGE_RDB_ENTRY_DELETED 1
#define KGE_RDB_ENTRY_SHARES_NAMES 2
#define KGE_RDB_ID_SIZE 16
