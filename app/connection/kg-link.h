/* Requests out and replies in over one stream. Its calls block, so it belongs on a worker thread,
 * and on one at a time. */

#pragma once

#include "kg-journal.h"
#include "kg-reply.h"

typedef struct KgLink KgLink;

/* Takes @stream, which must be pollable. @profile gives the time-out and the renamed commands. */
KgLink *
kg_link_new (GIOStream *stream, const char *address, KgProfile *profile, KgJournal *journal);
void kg_link_free (KgLink *self);

const char *kg_link_get_address (KgLink *self);

/* Keeps the link's commands out of the journal, or lets them in again. */
void kg_link_set_quiet (KgLink *self, gboolean quiet);

/* Adds @request to what kg_link_move() will write. */
void kg_link_queue (KgLink *self, const KgRequest *request);

/* The same for a pipeline. The log lists the start of a long one, and counts the rest. */
void kg_link_queue_all (KgLink *self, GPtrArray *requests);

/* The same, for a request whose reply is dropped. No other reply may be due. */
void kg_link_queue_unheeded (KgLink *self, const KgRequest *request);

/* Writes and reads as much as can be done at once, adding whole replies to @replies. If nothing
 * can, it first waits: until something can, or @context, which is always the same, is woken.
 * With @expecting, a server that stays silent for the profile's time-out is an error. */
gboolean kg_link_move (KgLink *self,
                       GPtrArray *replies,
                       gboolean expecting,
                       GMainContext *context,
                       GError **error);

/* @reply, which it takes, as the answer to @request may be shown: with no secret repeated. */
KgReply *kg_link_accept_reply (KgLink *self, const KgRequest *request, KgReply *reply);

/* One round trip. These take their requests, and return error replies as they are. After a failure
 * the link is of no further use. */
KgReply *kg_link_call (KgLink *self, KgRequest *request, GCancellable *cancellable, GError **error);
KgReply *
kg_link_call_all (KgLink *self, GPtrArray *requests, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgLink, kg_link_free)
