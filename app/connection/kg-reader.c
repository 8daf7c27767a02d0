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

/* Of a status or an error. hiredis would keep one without an end, and search it again and again. */
#define MAX_LINE_SIZE (1024 * 1024)

/* Those who read replies recurse. Redis's own go about a dozen deep. */
#define MAX_DEPTH 256

/* The places of an array that are still to be filled. */
typedef struct
{
  KgReply *next;
  KgReply *end;
} Level;

struct KgReader
{
  redisReader *parser;
  gsize max_size;
  gsize size; /* That the unfinished reply takes or has announced. */
  KgReply *root;
  Level levels[MAX_DEPTH];
  guint depth;
  gboolean awaits_length; /* The integer being read is an array's length. */
  char *direct;           /* The long string being received, with room for its CRLF. */
  gsize direct_size;
  gsize direct_filled;
  char chunk[CHUNK_SIZE];
};

static KgReply *
find_place (const redisReadTask *task)
{
  KgReader *self = task->privdata;

  if (self->depth > 0)
    return self->levels[self->depth - 1].next++;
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

  self->size += size;
  if (self->direct == NULL)
    return kg_reply_set_data (place, self->root, kind, data, size) ? place : NULL;

  self->direct[self->direct_size] = '\0';
  kg_reply_take_data (place, self->root, g_steal_pointer (&self->direct), self->direct_size);
  return place;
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

/* There is no function to free, as the reader owns the root; for arrays, see read_item(). */
static redisReplyObjectFunctions builders = {
  .createString = create_string,
  .createInteger = create_integer,
  .createNil = create_nil,
};

KgReader *
kg_reader_new (gsize max_size)
{
  KgReader *self = g_new0 (KgReader, 1);

  self->max_size = max_size;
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

static gboolean
fail_as_too_large (KgReader *self, GError **error)
{
  g_autofree char *limit = g_format_size_full (self->max_size, G_FORMAT_SIZE_IEC_UNITS);

  return kg_fail (error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
                  _ ("The reply is larger than %s, or than this computer’s memory."), limit);
}

static gboolean
make_room (KgReader *self, guint64 count, gsize size_of_each)
{
  if (self->size > self->max_size || count > (self->max_size - self->size) / size_of_each)
    return FALSE;
  self->size += count * size_of_each;
  return TRUE;
}

/* If hiredis is waiting for the rest of a long string, takes that string over. */
static gboolean
divert_long_string (KgReader *self, GError **error)
{
  redisReader *parser = self->parser;
  const char *header = parser->buf + parser->pos;
  const char *header_end = memchr (header, '\n', parser->len - parser->pos);
  gint64 size;

  if (parser->len - parser->pos > MAX_LINE_SIZE)
    return kg_fail (error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
                    _ ("The answer is not in the Redis protocol (%s)."), "CRLF");
  if (self->direct != NULL || !awaits_string (parser) || header_end == NULL)
    return TRUE;
  size = g_ascii_strtoll (header, NULL, 10);
  if (size < DIRECT_SIZE)
    return TRUE;

  self->direct = make_room (self, size, 1) ? g_try_malloc (size + 2) : NULL;
  if (self->direct == NULL)
    return fail_as_too_large (self, error);
  self->direct_size = size;
  self->direct_filled = parser->buf + parser->len - (header_end + 1);
  memcpy (self->direct, header_end + 1, self->direct_filled);
  parser->pos = parser->len;
  return TRUE;
}

/* Turns @item, which holds its length, into an array that the next items fill. */
static gboolean
open_array (KgReader *self, KgReply *item, GError **error)
{
  gint64 length = item->integer;

  if (length == -1)
    {
      *item = (KgReply){ self->root->arena };
      return TRUE;
    }
  if (self->depth == MAX_DEPTH)
    return kg_fail (error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
                    _ ("The reply is nested too deeply to be read."));
  if (length < 0 || !make_room (self, length, sizeof (KgReply))
      || !kg_reply_set_array (item, self->root, length))
    return fail_as_too_large (self, error);
  self->levels[self->depth++] = (Level){ item->elements, item->elements + length };
  return TRUE;
}

/* Sets @item to the next value or array header, or NULL. hiredis 0.14 gives up on arrays nested
 * more than eight deep, so it is shown each header as an integer, and the nesting is kept here. */
static gboolean
read_item (KgReader *self, void **item, GError **error)
{
  redisReader *parser = self->parser;

  *item = NULL;
  if (parser->pos == parser->len)
    return TRUE;
  if (parser->ridx < 0)
    {
      char *mark = &parser->buf[parser->pos];

      /* hiredis 1 knows RESP3's types, for which there are no builders here. */
      if (*mark != '\0' && strchr (",#_%~>=(|", *mark) != NULL)
        return kg_fail (error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
                        _ ("The answer is not in the Redis protocol (%s)."), "RESP2");
      self->awaits_length = *mark == '*';
      if (self->awaits_length)
        *mark = ':';
    }

  if (redisReaderGetReply (parser, item) != REDIS_OK)
    return kg_fail (error, KG_STAGE_NONE, KG_ERROR_PROTOCOL,
                    _ ("The answer is not in the Redis protocol (%s)."), parser->errstr);
  if (*item == NULL)
    return divert_long_string (self, error);
  if (self->size > self->max_size)
    return fail_as_too_large (self, error);
  return !self->awaits_length || open_array (self, *item, error);
}

gboolean
kg_reader_next (KgReader *self, KgReply **reply, GError **error)
{
  void *item;

  *reply = NULL;
  do
    {
      if (!read_item (self, &item, error))
        return FALSE;
      if (item == NULL)
        return TRUE;
      while (self->depth > 0
             && self->levels[self->depth - 1].next == self->levels[self->depth - 1].end)
        self->depth--;
    }
  while (self->depth > 0);

  self->size = 0;
  *reply = g_steal_pointer (&self->root);
  return TRUE;
}
