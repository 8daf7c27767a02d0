/* Both kinds of filter compile to one form: a row of steps, each of which takes one byte from a set
 * or is a star. */

#include "kg-key-filter.h"

#include "kg-java-box.h"
#include "kg-label.h"

#include <string.h>

typedef guint8 Bytes __attribute__ ((vector_size (16)));

typedef struct
{
  gboolean is_star;
  guint8 loose;  /* The bits in which the bytes that it takes differ. */
  guint8 shared; /* Any of those bytes, with the loose bits set. */
  guint reach;   /* How many more steps there are before the next star or the end. */
  guint8 takes[256];
} Step;

struct KgKeyFilter
{
  char *text;
  GArray *steps;
};

static Step *
add_step (KgKeyFilter *self, gboolean is_star)
{
  g_array_append_vals (self->steps, &(Step){ .is_star = is_star }, 1);
  return &g_array_index (self->steps, Step, self->steps->len - 1);
}

static void
compile_text (KgKeyFilter *self)
{
  add_step (self, TRUE);
  for (const char *at = self->text; *at != '\0'; at++)
    {
      Step *step = add_step (self, FALSE);

      step->takes[(guchar) g_ascii_tolower (*at)] = TRUE;
      step->takes[(guchar) g_ascii_toupper (*at)] = TRUE;
    }
  add_step (self, TRUE);
}

/* @at follows the opening bracket. Returns what follows the closing one. */
static const guchar *
compile_class (Step *step, const guchar *at)
{
  gboolean negated = *at == '^';

  for (at += negated; *at != '\0' && *at != ']'; at++)
    if (at[0] == '\\' && at[1] != '\0')
      step->takes[*++at] = TRUE;
    else if (at[1] == '-' && at[2] != '\0')
      {
        memset (step->takes + MIN (at[0], at[2]), TRUE, ABS (at[0] - at[2]) + 1);
        at += 2;
      }
    else
      step->takes[*at] = TRUE;

  for (guint byte = 0; negated && byte < 256; byte++)
    step->takes[byte] = !step->takes[byte];
  return at + (*at == ']');
}

static void
compile_glob (KgKeyFilter *self)
{
  for (const guchar *at = (const guchar *) self->text; *at != '\0';)
    {
      guchar byte = *at++;
      Step *step = add_step (self, byte == '*');

      if (byte == '?')
        memset (step->takes, TRUE, sizeof step->takes);
      else if (byte == '[')
        at = compile_class (step, at);
      else
        step->takes[byte == '\\' && *at != '\0' ? *at++ : byte] = TRUE;
    }
}

static void
sum_up_steps (KgKeyFilter *self)
{
  guint reach = 0;

  for (guint i = self->steps->len; i-- > 0;)
    {
      Step *step = &g_array_index (self->steps, Step, i);
      guint8 always = 0xff;

      for (guint byte = 0; byte < 256; byte++)
        if (step->takes[byte])
          {
            step->shared |= byte;
            always &= byte;
          }
      step->loose = step->shared & ~always;
      step->reach = reach;
      reach = step->is_star ? 0 : reach + 1;
    }
}

KgKeyFilter *
kg_key_filter_new (const char *text, gboolean is_glob)
{
  KgKeyFilter *self;

  if (text[0] == '\0')
    return NULL;

  self = g_atomic_rc_box_new (KgKeyFilter);
  self->text = g_strdup (text);
  self->steps = g_array_new (FALSE, FALSE, sizeof (Step));
  if (is_glob)
    compile_glob (self);
  else
    compile_text (self);
  sum_up_steps (self);
  return self;
}

KgKeyFilter *
kg_key_filter_ref (KgKeyFilter *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgKeyFilter *self = data;

  g_free (self->text);
  g_array_unref (self->steps);
}

void
kg_key_filter_unref (KgKeyFilter *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static inline Bytes
find_likely (const Step *step, const guchar *at)
{
  Bytes bytes;

  memcpy (&bytes, at, sizeof bytes);
  return (Bytes) ((bytes | step->loose) == step->shared);
}

/* The first place from @at on where the run of steps that starts with @first may match, judging by
 * its two ends, or else NULL. Long names are passed over many bytes at a time. */
static inline const guchar *
find_start (const Step *first, const guchar *at, const guchar *end)
{
  const Step *last = first + first->reach;

  for (; end - at >= (gssize) (sizeof (Bytes) + first->reach); at += sizeof (Bytes))
    {
      Bytes likely = find_likely (first, at) & find_likely (last, at + first->reach);
      guint64 halves[2];

      memcpy (halves, &likely, sizeof halves);
      if ((halves[0] | halves[1]) != 0)
        break;
    }
  for (; end - at > (gssize) first->reach; at++)
    if (first->takes[at[0]] && last->takes[at[first->reach]])
      return at;
  return NULL;
}

/* Only the latest star is ever tried again, which bounds the cost by name times pattern. */
gboolean
kg_key_filter_matches (const KgKeyFilter *self, const KgKeyName *name)
{
  const Step *step = (const Step *) self->steps->data;
  const Step *last = step + self->steps->len;
  const Step *after_star = NULL;
  const guchar *at = (const guchar *) name->text;
  const guchar *end = at + name->length;
  const guchar *retry = NULL;

  for (;;)
    {
      while (step < last && at < end && !step->is_star && step->takes[*at])
        step++, at++;

      if (step < last && step->is_star)
        {
          if (++step == last)
            return TRUE;
          after_star = step;
          retry = at;
          continue;
        }
      if (at == end || after_star == NULL)
        return at == end && step == last;

      if ((retry = find_start (after_star, retry + 1, end)) == NULL)
        return FALSE;
      step = after_star;
      at = retry;
    }
}

static void
append_step (GString *pattern, const Step *step)
{
  guint count = 0;

  for (guint byte = 0; byte < 256; byte++)
    count += step->takes[byte];

  if (step->is_star || count > 2)
    {
      g_string_append_c (pattern, step->is_star ? '*' : '?');
      return;
    }
  g_string_append_c (pattern, '[');
  for (guint byte = 0; byte < 256; byte++)
    if (step->takes[byte])
      g_string_append_c (g_string_append_c (pattern, '\\'), byte);
  g_string_append_c (pattern, ']');
}

GBytes *
kg_key_filter_dup_pattern (const KgKeyFilter *self)
{
  /* The first star passes over the header of a serialised key. */
  GString *pattern = g_string_new ("*");

  for (guint i = 0; i < self->steps->len; i++)
    {
      const Step *step = &g_array_index (self->steps, Step, i);

      /* Java spells what lies beyond U+FFFF in other bytes, so the pattern ends before it. */
      if (!step->is_star && memchr (step->takes + 0xF0, TRUE, 16) != NULL)
        return g_string_free_to_bytes (g_string_append_c (pattern, '*'));
      if (i > 0 || !step->is_star)
        append_step (pattern, step);
    }
  return g_string_free_to_bytes (pattern);
}

GPtrArray *
kg_key_filter_dup_exact_keys (const KgKeyFilter *self)
{
  GPtrArray *keys = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  GBytes *serialised[] = { kg_java_name_encode (self->text, strlen (self->text)),
                           kg_java_box_encode (self->text, FALSE),
                           kg_java_box_encode (self->text, TRUE) };

  g_ptr_array_add (keys, g_bytes_new (self->text, strlen (self->text)));
  for (guint i = 0; i < G_N_ELEMENTS (serialised); i++)
    if (serialised[i] != NULL)
      g_ptr_array_add (keys, serialised[i]);
  return keys;
}
