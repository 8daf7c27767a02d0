/* What the stream commands have in common. A function that returns FALSE or NULL has replied with
 * the error. */

#pragma once

#include "commands/arguments.h"
#include "keyspace/key.h"
#include "types/stream-group.h"

#define KGE_STREAM_ID_SIZE (2 * KGE_NUMBER_SIZE)

/* For temporary text; it lives until the enclosing block ends. */
#define KGE_STREAM_ID_TEXT(id) kge_stream_id_format ((char[KGE_STREAM_ID_SIZE]){ 0 }, (id))

/* What deleting an entry does about the groups that still refer to it. */
typedef enum
{
  KGE_KEEP_REFERENCES,
  KGE_DELETE_REFERENCES,
  KGE_ONLY_ACKNOWLEDGED,
} KgeDeletePolicy;

/* A consumer at work in one command. */
typedef struct
{
  KgeKey key;
  KgeStream *stream;
  KgeStreamGroup *group;
  KgeStreamConsumer *consumer;
} KgeGroupAccess;

KgeSlice kge_stream_id_format (char *room, KgeStreamId id);

/* Reads "5-1", or "5" with @default_sequence, without replying. */
gboolean kge_stream_id_parse (KgeSlice text, guint64 default_sequence, KgeStreamId *id);

gboolean kge_reply_invalid_stream_id (KgeCall *call);
gboolean kge_argument_stream_id (KgeCall *call, int index, KgeStreamId *id);

/* Checks that the arguments from @first on are all ids, so that a command can do all or nothing. */
gboolean kge_arguments_are_stream_ids (KgeCall *call, int first);

/* An inclusive end of a range, from an id, "(id", "-" or "+". */
gboolean kge_argument_stream_start (KgeCall *call, int index, KgeStreamId *id);
gboolean kge_argument_stream_end (KgeCall *call, int index, KgeStreamId *id);

gboolean kge_parse_delete_policy (KgeSlice word, KgeDeletePolicy *policy);

void kge_reply_stream_id (KgeCall *call, KgeStreamId id);
void kge_reply_stream_entry (KgeCall *call, KgeStreamEntry entry);

/* An array of at most @count entries between @start and @end, which are both included. */
void kge_reply_stream_range (KgeCall *call,
                             const KgeStream *stream,
                             KgeStreamId start,
                             KgeStreamId end,
                             gsize count,
                             gboolean reverse);

/* Opens the stream in argument 1 and its group in argument 2. */
gboolean kge_group_open (KgeGroupAccess *access, KgeCall *call, KgeOpenFlags flags);

/* Finds the group in argument 3 of a subcommand, in a stream that exists. */
KgeStreamGroup *kge_argument_group (KgeCall *call, const KgeStream *stream);

/* Sets `consumer`, creating it if it is new, and notes that it was seen. */
void kge_group_greet (KgeGroupAccess *access, KgeCall *call, KgeSlice name);

/* These announce a change to the group, and propagate it in a form that needs no clock. */
void kge_group_claimed (KgeGroupAccess *access,
                        KgeCall *call,
                        KgeStreamId id,
                        const KgeStreamPending *pending);
void kge_group_moved (KgeGroupAccess *access, KgeCall *call);

/* Acknowledges @id as a step of another command. Returns whether it was pending. */
gboolean kge_group_forget (KgeKey *key, KgeCall *call, KgeStreamGroup *group, KgeStreamId id);

/* Whether a group has yet to read or to acknowledge @id. */
gboolean kge_stream_is_needed (const KgeStream *stream, KgeStreamId id);

/* Deletes an entry as a step of another command, which must announce the change. Returns whether
 * it was there and @policy let it go. */
gboolean
kge_stream_delete_by_policy (KgeKey *key, KgeCall *call, KgeStreamId id, KgeDeletePolicy policy);
