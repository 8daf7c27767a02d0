#include "kg-error-private.h"
#include "kg-reply-private.h"

#include <string.h>

#define MAX_AMOUNT ((gint64) 1 << 53)

#define FIRST_BLOCK_SIZE 1024
#define LARGEST_BLOCK_SIZE (256 * 1024)

/* A slice keeps its whole arena alive, so small strings are copied instead. */
#define SLICE_SIZE (16 * 1024)

/* Giving this much back to the system takes long enough to drop a frame. */
#define SLOW_FREE_SIZE (32 * 1024 * 1024)

/* The memory of one reply. The usual small one needs nothing beyond this struct. */
struct KgArena
{
  gatomicrefcount references;
  GSList *blocks;
  GPtrArray *borrowed; /* The elements, when the root is an array of other replies. */
  gsize total_size;
  char *spare;
  gsize spare_size;
  KgReply root;
  char first_space[48];
};

static const KgReply nil_reply;

G_DEFINE_BOXED_TYPE (KgReply, kg_reply, kg_reply_ref, kg_reply_unref)

static void *
adopt_block (KgArena *arena, void *block, gsize size)
{
  if (block != NULL)
    {
      arena->blocks = g_slist_prepend (arena->blocks, block);
      arena->total_size += size;
    }
  return block;
}

static void *
allocate (KgArena *arena, gsize size)
{
  gsize block_size = CLAMP (arena->total_size, FIRST_BLOCK_SIZE, LARGEST_BLOCK_SIZE);

  size = (size + 7) & ~(gsize) 7;
  if (size > arena->spare_size)
    {
      if (size > block_size / 4)
        return adopt_block (arena, g_try_malloc0 (size), size);
      arena->spare = adopt_block (arena, g_malloc0 (block_size), block_size);
      arena->spare_size = block_size;
    }
  arena->spare += size;
  arena->spare_size -= size;
  return arena->spare - size;
}

static gpointer
free_arena (gpointer data)
{
  KgArena *arena = data;

  g_slist_free_full (arena->blocks, g_free);
  g_clear_pointer (&arena->borrowed, g_ptr_array_unref);
  g_free (arena);
  return NULL;
}

KgReply *
kg_reply_new (void)
{
  KgArena *arena = g_new0 (KgArena, 1);

  g_atomic_ref_count_init (&arena->references);
  arena->spare = arena->first_space;
  arena->spare_size = sizeof arena->first_space;
  arena->root.arena = arena;
  return &arena->root;
}

KgReply *
kg_reply_ref (const KgReply *self)
{
  if (self->arena == NULL)
    return (KgReply *) &nil_reply;
  g_atomic_ref_count_inc (&self->arena->references);
  return (KgReply *) self;
}

void
kg_reply_unref (KgReply *self)
{
  KgArena *arena = self->arena;

  if (arena == NULL || !g_atomic_ref_count_dec (&arena->references))
    return;
  if (arena->total_size >= SLOW_FREE_SIZE)
    g_thread_unref (g_thread_new ("kg-free", free_arena, arena));
  else
    free_arena (arena);
}

gboolean
kg_reply_set_data (KgReply *self, KgReply *root, KgReplyKind kind, const char *data, gsize size)
{
  char *copy = allocate (root->arena, size + 1);

  if (copy == NULL)
    return FALSE;
  *self = (KgReply){ root->arena, kind, .length = size, .data = memcpy (copy, data, size) };
  return TRUE;
}

void
kg_reply_take_data (KgReply *self, KgReply *root, char *data, gsize size)
{
  *self = (KgReply){ root->arena, KG_REPLY_STRING, .length = size,
                     .data = adopt_block (root->arena, data, size) };
}

gboolean
kg_reply_set_array (KgReply *self, KgReply *root, gsize length)
{
  KgReply *elements = NULL;
  gsize size;

  if (g_size_checked_mul (&size, length, sizeof (KgReply)))
    elements = allocate (root->arena, size);
  if (elements == NULL)
    return FALSE;
  *self = (KgReply){ root->arena, KG_REPLY_ARRAY, .length = length, .elements = elements };
  return TRUE;
}

KgReply *
kg_reply_new_integer (gint64 integer)
{
  KgReply *self = kg_reply_new ();

  self->kind = KG_REPLY_INTEGER;
  self->integer = integer;
  return self;
}

KgReply *
kg_reply_new_error (KgErrorCode code, const char *message)
{
  KgReply *self = kg_reply_new ();

  kg_reply_set_data (self, self, KG_REPLY_ERROR, message, strlen (message));
  self->code = code;
  return self;
}

GPtrArray *
kg_replies_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) kg_reply_unref);
}

KgReply *
kg_reply_new_array (GPtrArray *replies)
{
  KgReply *self = kg_reply_new ();

  self->arena->borrowed = replies;
  self->kind = KG_REPLY_ARRAY;
  self->length = replies->len;
  return self;
}

static gboolean
has_data (const KgReply *self)
{
  return self->kind == KG_REPLY_STRING || self->kind == KG_REPLY_STATUS
         || self->kind == KG_REPLY_ERROR;
}

KgReplyKind
kg_reply_get_kind (const KgReply *self)
{
  return self->kind;
}

gint64
kg_reply_get_exact_integer (const KgReply *self)
{
  gint64 number = 0;

  if (self->kind == KG_REPLY_INTEGER)
    return self->integer;
  if (has_data (self))
    g_ascii_string_to_signed (self->data, 10, G_MININT64, G_MAXINT64, &number, NULL);
  return number;
}

gint64
kg_reply_get_integer (const KgReply *self)
{
  gint64 number = kg_reply_get_exact_integer (self);

  return CLAMP (number, -MAX_AMOUNT, MAX_AMOUNT);
}

const char *
kg_reply_get_data (const KgReply *self, gsize *size)
{
  if (size != NULL)
    *size = has_data (self) ? self->length : 0;
  return has_data (self) ? self->data : "";
}

GBytes *
kg_reply_dup_bytes (const KgReply *self)
{
  if (!has_data (self))
    return NULL;
  /* Unlike g_bytes_new(), this gives an empty string a pointer that is not NULL. */
  if (self->length < SLICE_SIZE)
    return g_bytes_new_take (g_memdup2 (self->data, self->length + 1), self->length);
  return g_bytes_new_with_free_func (self->data, self->length, (GDestroyNotify) kg_reply_unref,
                                     kg_reply_ref (self));
}

gboolean
kg_reply_is_text (const KgReply *self, const char *text)
{
  return (self->kind == KG_REPLY_STRING || self->kind == KG_REPLY_STATUS)
         && self->length == strlen (text) && memcmp (self->data, text, self->length) == 0;
}

gsize
kg_reply_get_length (const KgReply *self)
{
  return self->kind == KG_REPLY_ARRAY ? self->length : 0;
}

const KgReply *
kg_reply_get_element (const KgReply *self, gsize index)
{
  if (index >= kg_reply_get_length (self))
    return &nil_reply;
  return self->arena->borrowed != NULL ? self->arena->borrowed->pdata[index]
                                       : &self->elements[index];
}

const KgReply *
kg_reply_lookup (const KgReply *self, const char *name)
{
  for (gsize i = 0; i < kg_reply_get_length (self); i += 2)
    if (kg_reply_is_text (kg_reply_get_element (self, i), name))
      return kg_reply_get_element (self, i + 1);
  return &nil_reply;
}

char *
kg_reply_dup_info_field (const KgReply *self, const char *name)
{
  gsize size = strlen (name);

  for (const char *line = kg_reply_get_data (self, NULL); *line != '\0';)
    {
      if (strncmp (line, name, size) == 0 && line[size] == ':')
        return g_strndup (line + size + 1, strcspn (line + size + 1, "\r\n"));
      line += strcspn (line, "\r\n");
      line += strspn (line, "\r\n");
    }
  return NULL;
}

gboolean
kg_reply_is_error (const KgReply *self, const char *prefix)
{
  return self->kind == KG_REPLY_ERROR && self->code == KG_ERROR_FAILED
         && g_str_has_prefix (self->data, prefix);
}

gboolean
kg_reply_denies_command (const KgReply *self)
{
  if (kg_reply_is_error (self, "NOPERM"))
    return strstr (self->data, "to run the") != NULL;
  return kg_reply_is_error (self, "ERR unknown command")
         || kg_reply_is_error (self, "ERR unknown subcommand");
}

gboolean
kg_reply_check (const KgReply *self, GError **error)
{
  KgErrorCode code = KG_ERROR_SERVER;

  if (self->kind != KG_REPLY_ERROR)
    return TRUE;

  if (self->code != KG_ERROR_FAILED)
    code = self->code;
  else if (kg_reply_is_error (self, "WRONGTYPE"))
    code = KG_ERROR_WRONG_TYPE;
  else if (kg_reply_denies_command (self) || kg_reply_is_error (self, "NOPERM")
           || kg_reply_is_error (self, "ERR Unknown subcommand"))
    code = KG_ERROR_UNAVAILABLE;
  return error != NULL && kg_fail (error, KG_STAGE_NONE, code, "%s", self->data);
}

KgReply *
kg_reply_unwrap (KgReply *replies, GError **error)
{
  g_autoptr (KgReply) owned = replies;

  if (owned == NULL || !kg_reply_check (kg_reply_get_element (owned, 0), error))
    return NULL;
  return kg_reply_ref (kg_reply_get_element (owned, 0));
}
