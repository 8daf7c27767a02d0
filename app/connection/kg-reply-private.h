#pragma once

#include "kg-reply.h"

typedef struct KgArena KgArena;

/* All zeroes is a nil reply that belongs to no arena. */
struct KgReply
{
  KgArena *arena;
  KgReplyKind kind;
  KgErrorCode code; /* For an error that Keyglass made; KG_ERROR_FAILED for the server's. */
  gsize length;
  union
  {
    gint64 integer;
    const char *data;
    KgReply *elements;
  };
};

/* A nil reply in a new arena, to be filled in. */
KgReply *kg_reply_new (void);

/* These fill @self, which is @root or lies in it. They return FALSE when memory runs out. */
gboolean
kg_reply_set_data (KgReply *self, KgReply *root, KgReplyKind kind, const char *data, gsize size);
gboolean kg_reply_set_array (KgReply *self, KgReply *root, gsize length);

/* Takes @data, from g_malloc(), whose @size bytes are followed by a NUL. */
void kg_reply_take_data (KgReply *self, KgReply *root, char *data, gsize size);

KgReply *kg_reply_new_integer (gint64 integer);
KgReply *kg_reply_new_error (KgErrorCode code, const char *message);

/* Takes @replies, from kg_replies_new(). */
KgReply *kg_reply_new_array (GPtrArray *replies);
GPtrArray *kg_replies_new (void);

/* Whether the reply is an error that starts with @prefix. */
gboolean kg_reply_is_error (const KgReply *self, const char *prefix);

/* Whether it says that the command itself, not one of its keys, is unknown or forbidden. */
gboolean kg_reply_denies_command (const KgReply *self);

/* Takes the reply to a pipeline of one, or NULL, and gives that one as kg_reply_check() allows. */
KgReply *kg_reply_unwrap (KgReply *replies, GError **error);
