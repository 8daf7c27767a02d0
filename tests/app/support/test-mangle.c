#include "test-mangle.h"

#define PICK(random, array) ((array)[g_rand_int_range (random, 0, G_N_ELEMENTS (array))])

#define MANY 3000

static const char *const odd_texts[] = {
  "",
  "0",
  "-1",
  "1e999",
  "nan",
  "-inf",
  "2147483648",
  "9223372036854775807",
  "-9223372036854775808",
  "18446744073709551615",
  "99999999999999999999-0",
  "\xff\xfe",
  "\xe4\xb8",
  "<b>&",
  "%s%n%s",
  "a\r\nb",
  ":",
  " ",
  "hash",
  "stream",
  "zset",
  "list",
  "set",
  "string",
  "none",
  "ReJSON-RL",
  "OK",
  "QUEUED",
  "message",
  "pmessage",
  "master",
};

static const char *const odd_replies[] = {
  "$-1\r\n",
  "*-1\r\n",
  "*0\r\n",
  "*1\r\n*0\r\n",
  "*2\r\n$-1\r\n:1\r\n",
  "*3\r\n:1\r\n:2\r\n:3\r\n",
  ":0\r\n",
  ":1\r\n",
  ":-1\r\n",
  ":-2\r\n",
  ":2147483648\r\n",
  ":4000000000000\r\n",
  ":9223372036854775807\r\n",
  ":-9223372036854775808\r\n",
  "+OK\r\n",
  "+\xff<\r\n",
  "-\r\n",
  "-ERR \xff<b>%s%n\r\n",
  "-WRONGTYPE\r\n",
  "-MOVED 1 \xff:x\r\n",
  "-ASK 16383 :0\r\n",
};

/* After these the reader fails, or waits for what never comes. */
static const char *const broken_replies[] = {
  "*2147483647\r\n",
  "*9223372036854775807\r\n",
  "*1000000\r\n:1\r\n",
  "$9223372036854775805\r\nab",
  "$300000\r\nab",
  "$1\r\nabc\r\n",
  "$-7\r\n",
  ":x\r\n",
  "%1\r\n",
  "HTTP/1.1 502\r\n\r\n",
};

typedef struct
{
  GRand *random;
  GString *out;
  gint64 countdown; /* Parts before the one to spoil. */
} Mangler;

static void write_part (Mangler *self, const KgReply *reply);

static void
write_string (GString *out, const char *data, gsize size)
{
  g_string_append_printf (out, "$%" G_GSIZE_FORMAT "\r\n", size);
  g_string_append (g_string_append_len (out, data, size), "\r\n");
}

/* Reports such as INFO's have many words, so a share of them is replaced. */
static void
spoil_words (GRand *random, const char *data, gsize size, GString *text)
{
  int one_in = g_rand_int_range (random, 1, size > 100 ? 12 : 3);

  for (gsize i = 0, end; i < size; i = MAX (end, i + 1))
    {
      for (end = i; end < size && g_ascii_isalnum (data[end]);)
        end++;
      if (g_rand_int_range (random, 0, g_ascii_isdigit (data[i]) ? one_in : 8 * one_in) == 0)
        g_string_append (text, PICK (random, odd_texts));
      else
        g_string_append_len (text, data + i, MAX (end - i, 1));
    }
}

static void
spoil_text (Mangler *self, const KgReply *reply)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);
  int choice = g_rand_int_range (self->random, 0, 8);

  if (choice == 0)
    g_string_append_len (text, data, g_rand_int_range (self->random, 0, (int) size + 1));
  else if (choice == 1)
    while (text->len < 100 * MANY)
      g_string_append_c (g_string_append_len (text, data, size), size > 0 ? data[size - 1] : '\0');
  else
    spoil_words (self->random, data, size, text);
  write_string (self->out, text->str, text->len);
}

/* Drops elements, repeats them, or shifts them by one. */
static void
spoil_array (Mangler *self, const KgReply *reply)
{
  gsize length = kg_reply_get_length (reply);
  gsize counts[] = { length - 1, length + 1, length / 2, 2 * length, MANY };
  gsize count = PICK (self->random, counts);
  gsize first = g_rand_boolean (self->random);

  g_string_append_printf (self->out, "*%" G_GSIZE_FORMAT "\r\n", count);
  for (gsize i = 0; i < count; i++)
    if (self->out->len < 1000 * MANY)
      write_part (self, kg_reply_get_element (reply, (first + i) % length));
    else
      g_string_append (self->out, "$-1\r\n");
}

static void
spoil (Mangler *self, const KgReply *reply)
{
  int choice = g_rand_int_range (self->random, 0, 20);
  const char *text = PICK (self->random, odd_texts);

  if (choice == 0)
    {
      for (int depth = g_rand_boolean (self->random) ? 1 : 240; depth > 0; depth--)
        g_string_append (self->out, "*1\r\n");
      write_part (self, reply);
    }
  else if (choice < 9 && kg_reply_get_length (reply) > 0)
    spoil_array (self, reply);
  else if (choice < 11 && kg_reply_get_kind (reply) == KG_REPLY_STRING)
    spoil_text (self, reply);
  else if (choice < 14)
    write_string (self->out, text, strlen (text));
  else
    g_string_append (self->out, PICK (self->random, odd_replies));
}

static void
write_part (Mangler *self, const KgReply *reply)
{
  KgReplyKind kind = kg_reply_get_kind (reply);
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);

  if (self->countdown-- == 0)
    spoil (self, reply);
  else if (kind == KG_REPLY_STRING)
    write_string (self->out, data, size);
  else if (kind == KG_REPLY_NIL)
    g_string_append (self->out, "$-1\r\n");
  else if (kind == KG_REPLY_INTEGER)
    g_string_append_printf (self->out, ":%" G_GINT64_FORMAT "\r\n",
                            kg_reply_get_exact_integer (reply));
  else if (kind != KG_REPLY_ARRAY)
    g_string_append_printf (self->out, "%c%s\r\n", kind == KG_REPLY_ERROR ? '-' : '+', data);
  else
    {
      g_string_append_printf (self->out, "*%" G_GSIZE_FORMAT "\r\n", kg_reply_get_length (reply));
      for (gsize i = 0; i < kg_reply_get_length (reply); i++)
        write_part (self, kg_reply_get_element (reply, i));
    }
}

static int
count_parts (const KgReply *reply)
{
  int count = 1;

  for (gsize i = 0; i < kg_reply_get_length (reply); i++)
    count += count_parts (kg_reply_get_element (reply, i));
  return count;
}

void
test_reply_encode (const KgReply *reply, GString *out)
{
  write_part (&(Mangler){ .out = out, .countdown = -1 }, reply);
}

gboolean
test_reply_mangle (const KgReply *reply, GRand *random, GString *out)
{
  /* The first few parts give a reply its shape, so they get more than their share. */
  int n_parts = g_rand_boolean (random) ? count_parts (reply) : MIN (count_parts (reply), 4);
  int choice = g_rand_int_range (random, 0, 100);

  if (choice > 1)
    write_part (&(Mangler){ random, out, g_rand_int_range (random, 0, n_parts) }, reply);
  else if (choice == 1)
    g_string_append (out, PICK (random, broken_replies));
  else
    for (int depth = 0; depth < MANY; depth++)
      g_string_append (out, "*1\r\n");
  return choice > 1;
}
