#include "kg-request-private.h"
#include "kg-secrets.h"

#include <string.h>

/* Below this size a copy is cheaper than a reference and a write of its own. */
#define REFERENCE_SIZE (16 * 1024)

typedef struct
{
  GBytes *bytes; /* NULL when the data is in the request's own buffer. */
  gsize offset;
  gsize size;
} Argument;

/* Jobs make millions of requests, so the usual one fits the spaces at its end: one allocation. */
struct KgRequest
{
  gatomicrefcount references;
  guint length;
  guint n_marked; /* Of the last arguments, as secret. */
  gsize arguments_capacity;
  Argument *arguments;
  gsize buffer_used;
  gsize buffer_capacity;
  char *buffer;
  Argument first_arguments[4];
  char first_buffer[96];
};

static void *
grow (void *block, const void *embedded, gsize *capacity, gsize needed)
{
  gsize old_capacity = *capacity;

  if (needed <= old_capacity)
    return block;

  *capacity = needed * 2;
  if (block != embedded)
    return g_realloc (block, *capacity);
  return memcpy (g_malloc (*capacity), embedded, old_capacity);
}

static KgRequest *
new_empty (void)
{
  KgRequest *self = g_new0 (KgRequest, 1);

  g_atomic_ref_count_init (&self->references);
  self->arguments = self->first_arguments;
  self->arguments_capacity = sizeof self->first_arguments;
  self->buffer = self->first_buffer;
  self->buffer_capacity = sizeof self->first_buffer;
  return self;
}

static void
append (KgRequest *self, Argument argument)
{
  self->arguments = grow (self->arguments, self->first_arguments, &self->arguments_capacity,
                          (self->length + 1) * sizeof argument);
  self->arguments[self->length++] = argument;
}

KgRequest *
kg_request_new (const char *command, ...)
{
  KgRequest *self = new_empty ();
  va_list arguments;

  while (*command != '\0')
    {
      gsize size = strcspn (command, " ");

      kg_request_add_data (self, command, size);
      command += size + strspn (command + size, " ");
    }

  va_start (arguments, command);
  for (GBytes *bytes; (bytes = va_arg (arguments, GBytes *)) != NULL;)
    kg_request_add_bytes (self, bytes);
  va_end (arguments);
  return self;
}

KgRequest *
kg_request_new_words (const char *first_word, ...)
{
  KgRequest *self = new_empty ();
  va_list words;

  va_start (words, first_word);
  for (const char *word = first_word; word != NULL; word = va_arg (words, const char *))
    kg_request_add_text (self, word);
  va_end (words);
  return self;
}

KgRequest *
kg_request_ref (KgRequest *self)
{
  g_atomic_ref_count_inc (&self->references);
  return self;
}

void
kg_request_unref (KgRequest *self)
{
  if (!g_atomic_ref_count_dec (&self->references))
    return;

  for (guint i = 0; i < self->length; i++)
    g_clear_pointer (&self->arguments[i].bytes, g_bytes_unref);
  if (self->arguments != self->first_arguments)
    g_free (self->arguments);
  if (self->buffer != self->first_buffer)
    g_free (self->buffer);
  g_free (self);
}

void
kg_request_add_bytes (KgRequest *self, GBytes *bytes)
{
  gsize size;
  const void *data = g_bytes_get_data (bytes, &size);

  if (size < REFERENCE_SIZE)
    kg_request_add_data (self, data, size);
  else
    append (self, (Argument){ .bytes = g_bytes_ref (bytes), .size = size });
}

void
kg_request_add_data (KgRequest *self, const void *data, gsize size)
{
  if (size >= REFERENCE_SIZE)
    {
      append (self, (Argument){ .bytes = g_bytes_new (data, size), .size = size });
      return;
    }

  self->buffer =
      grow (self->buffer, self->first_buffer, &self->buffer_capacity, self->buffer_used + size);
  if (size > 0)
    memcpy (self->buffer + self->buffer_used, data, size);
  append (self, (Argument){ .offset = self->buffer_used, .size = size });
  self->buffer_used += size;
}

void
kg_request_add_text (KgRequest *self, const char *text)
{
  kg_request_add_data (self, text, strlen (text));
}

void
kg_request_add_integer (KgRequest *self, gint64 number)
{
  char text[24];

  kg_request_add_data (self, text, g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, number));
}

guint
kg_request_get_length (const KgRequest *self)
{
  return self->length;
}

const char *
kg_request_get_argument (const KgRequest *self, guint index, gsize *size)
{
  const Argument *argument;

  if (index >= self->length)
    {
      *size = 0;
      return "";
    }

  argument = &self->arguments[index];
  *size = argument->size;
  if (argument->bytes != NULL)
    return g_bytes_get_data (argument->bytes, NULL);
  return self->buffer + argument->offset;
}

GBytes *
kg_request_peek_bytes (const KgRequest *self, guint index)
{
  return self->arguments[index].bytes;
}

gboolean
kg_request_has_word (const KgRequest *self, guint index, const char *word)
{
  gsize size;
  const char *data = kg_request_get_argument (self, index, &size);

  return index < self->length && size == strlen (word)
         && g_ascii_strncasecmp (data, word, size) == 0;
}

void
kg_request_mark_secrets (KgRequest *self, guint index)
{
  self->n_marked = self->length - MIN (index, self->length);
}

guint
kg_request_get_marked_secrets (const KgRequest *self)
{
  return self->length - self->n_marked;
}

GPtrArray *
kg_pipeline_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) kg_request_unref);
}

GPtrArray *
kg_pipeline_new_single (KgRequest *request)
{
  GPtrArray *requests = kg_pipeline_new ();

  g_ptr_array_add (requests, request);
  return requests;
}
