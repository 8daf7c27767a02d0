#include "kg-reader.h"

#include "kg-error-private.h"
#include "kg-reply-private.h"

#include <glib/gi18n.h>
#include <hiredis/hiredis.h>
#include <string.h>

/* hiredis moves its unread bytes after every kilobyte, so it is fastest when fed little. */
#define CHUNK_SIZE (16 * 1024)

/* A string this long bypasses hiredis, which would hold it twice and regrow it each megabyte. */
#define DIRECT_SIZE (256 * 1024)

#if HIREDIS_MAJOR >= 1
typedef size_t ArrayLength;
#else
typedef int ArrayLength;
#endif

struct KgReader
{
  redisReader *parser;
  KgReply *root;
  char *direct; /* The long string being received, with room for its CRLF. */
  gsize direct_size;
  gsize direct_filled;
  char chunk[CHUNK_SIZE];
};

static KgReply *
find_place (const redisReadTask *task)
{
  KgReader *self = task->privdata;

  if (task->parent != NULL)
    return &((KgReply *) task->parent->obj)->elements[task->idx];
  self->root = kg_reply_new ();
  return self->root;
}

static void *
create_string (const redisReadTask *task, char *data, size_t size)
{
  KgReader *self = task->privdata;
  KgReply *place = find_place (task);
  KgReplyKind kind = task->type == REDIS_REPLY_ERROR    ? KG_REPLY_ERROR
                     : task->type == REDIS_REPLY_STATUS ? KG_REPLY_STATUS
                                                        : KG_REPLY_STRING;

  if (self->direct == NULL)
    return kg_reply_set_data (place, self->root, kind, data, size) ? place : NULL;

  self->direct[self->direct_size] = '\0';
  kg_reply_take_data (place, self->root, g_steal_pointer (&self->direct), self->direct_size);
  return place;
}

static void *
create_array (const redisReadTask *task, ArrayLength length)
{
  KgReader *self = task->privdata;
  KgReply *place = find_place (task);

  return kg_reply_set_array (place, self->root, length) ? place : NULL;
}

static void *
create_integer (const redisReadTask *task, long long integer)
{
  KgReader *self = task->privdata;
  KgReply *place = find_place (task);

  *place = (KgReply){ self->root->arena, KG_REPLY_INTEGER, .integer = integer };
  return place;
}

static void *
create_nil (const redisReadTask *task)
{
  return find_place (task);
}

/* There is no function to free: the reader owns the root. */
static redisReplyObjectFunctions builders = {
  .createString = create_string,
  .createArray = create_array,
  .createInteger = create_integer,
  .createNil = create_nil,
};

KgReader *
kg_reader_new (void)
{
  KgReader *self = g_new0 (KgReader, 1);

  self->parser = redisReaderCreateWithFunctions (&builders);
  self->parser->privdata = self;
  self->parser->maxbuf = 0;
  return self;
}

void
kg_reader_free (KgReader *self)
{
  redisReaderFree (self->parser);
  g_clear_pointer (&self->root, kg_reply_unref);
  g_free (self->direct);
  g_free (self);
}

char *
kg_reader_get_space (KgReader *self, gsize *size)
{
  if (self->direct != NULL)
    {
      *size = self->direct_size + 2 - self->direct_filled;
      return self->direct + self->direct_filled;
    }
  *size = CHUNK_SIZE;
  return self->chunk;
}

void
kg_reader_commit (KgReader *self, gsize size)
{
  if (self->direct == NULL)
    {
      redisReaderFeed (self->parser, self->chunk, size);
      return;
    }

  /* hiredis has seen the '$', and is told that an empty string follows. */
  self->direct_filled += size;
  if (self->direct_filled == self->direct_size + 2)
    redisReaderFeed (self->parser, "0\r\n\r\n", 5);
}

static gboolean
awaits_string (const redisReader *parser)
{
#if HIREDIS_MAJOR >= 1
  return parser->ridx >= 0 && parser->task[parser->ridx]->type == REDIS_REPLY_STRING;
#else
  return parser->ridx >= 0 && parser->rstack[parser->ridx].type == REDIS_REPLY_STRING;
#endif
}

/* If hiredis is waiting for the rest of a long string, takes that string over. */
static gboolean
divert_long_string (KgReader *self, GError **error)
{
  redisReader *parser = self->parser;
  const char *header = parser->buf + parser->pos;
  const char *header_end = memchr (header, '\n', parser->len - parser->pos);
  gint64 size;

  if (self->direct != NULL || !awaits_string (parser) || header_end == NULL)
    return TRUE;
  size = g_ascii_strtoll (header, NULL, 10);
  if (size < DIRECT_SIZE)
    return TRUE;

  self->direct = size < G_MAXSSIZE ? g_try_malloc (size + 2) : NULL;
  if (self->direct == NULL)
    return kg_fail (error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
                    _("The reply is too large for this computer’s memory."));
  self->direct_size = size;
  self->direct_filled = parser->buf + parser->len - (header_end + 1);
  memcpy (self->direct, header_end + 1, self->direct_filled);
  parser->pos = parser->len;
  return TRUE;
}

gboolean
kg_reader_next (KgReader *self, KgReply **reply, GError **error)
{
  void *whole = NULL;

  *reply = NULL;
  if (redisReaderGetReply (self->parser, &whole) != REDIS_OK)
    {
      if (strstr (self->parser->errstr, "nested") != NULL)
        return kg_fail (error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
                        _("The reply is nested too deeply to be read."));
      return kg_fail (error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
                      _("The answer is not in the Redis protocol (%s)."), self->parser->errstr);
    }
  if (whole == NULL)
    return divert_long_string (self, error);

  *reply = self->root != NULL ? g_steal_pointer (&self->root) : kg_reply_new ();
  return TRUE;
}
