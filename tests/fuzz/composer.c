#include "composer.h"

#include "base/number.h"
#include "protocol/resp.h"

#define MOST_WORDS 40

#define CALL_SCRIPT "return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))"
#define LIBRARY                                                                                    \
  "#!lua name=a\nredis.register_function('a', function(k) return redis.call('incr', k[1]) end)"

/* What stands for the placeholders of those names. Any other gets a word of the last row. */
static const struct
{
  const char *names;
  const char *words;
} vocabulary[] = {
  { "key key1 key2 newkey source destination", "a,b,c,d,a,b,{a}e,f" },
  { "member field element pivot value message",
    "a,b,c,1,2,-7,3.5,,70000,HYLL,9223372036854775807" },
  { "group consumer name channel username function library-name", "a,b" },
  { "numkeys numfields numids", "1,1,2,3" },
  { "id last-id lastid max-deleted-id",
    "*,1,2-1,3-*,5,0,$,>,-,+,(2,1798761600000,18446744073709551615-18446744073709551615" },
  { "start stop end min max", "0,-1,1,2,-3,100,-,+,-inf,+inf,(1,[a,(b,-9223372036854775808" },
  { "score increment longitude latitude radius", "0,1,-2,3.5,85,1e3,-0,inf,-inf,1e308,5e-324" },
  { "unix-seconds unix-time-seconds unix-milliseconds unix-time-milliseconds",
    "1,1798761601,1798761600050,1798761900000,281474976710655,9223372036854775807" },
  { "pattern prefix", "*,a*,?,[a-c],*->a,#,\\" },
  { "encoding", "u1,i8,u16,u63,i64,i5" },
  { "type", "string,list,set,zset,hash,stream,normal" },
  { "rule", "on,off,nopass,>a,~a*,%R~b,&a,+@all,-@write,+get,-config|set,(~b +set),reset" },
  { "arg argument command", "set,get,del,rpush,spop,sadd,hset,expire,xadd,a,1,2" },
  { "", "0,1,2,3,-1,-2,10,100,1000,65536,4294967296,9223372036854775807,-9223372036854775807,#1" },
};

guint
composer_choose (Composer *composer, guint options)
{
  if (composer->choices.length == 0)
    return 0;
  composer->choices.length--;
  return (guchar) *composer->choices.data++ % options;
}

static void
add_word (Composer *composer, KgeSlice word)
{
  kge_resp_bulk (&composer->words, word);
  composer->count++;
}

/* The length of what comes before the first @separator outside brackets. */
static gsize
measure_item (KgeSlice text, char separator)
{
  gsize length = 0;

  for (int depth = 0; length < text.length && (depth > 0 || text.data[length] != separator);
       length++)
    depth += (text.data[length] == '[' || text.data[length] == '<')
             - (text.data[length] == ']' || text.data[length] == '>');
  return length;
}

static KgeSlice
take_item (KgeSlice *text, char separator)
{
  KgeSlice item = KGE_SLICE (text->data, measure_item (*text, separator));
  gsize used = MIN (item.length + 1, text->length);

  *text = KGE_SLICE (text->data + used, text->length - used);
  return item;
}

static KgeSlice
choose_alternative (Composer *composer, KgeSlice text)
{
  KgeSlice items[MOST_WORDS];
  guint count = 0;

  do
    items[count++] = take_item (&text, '|');
  while (text.length > 0 && count < MOST_WORDS);
  return items[count > 1 ? composer_choose (composer, count) : 0];
}

static void
add_from_row (Composer *composer, gsize row)
{
  g_auto (GStrv) words = g_strsplit (vocabulary[row].words, ",", 0);

  add_word (composer, kge_slice_of (words[composer_choose (composer, g_strv_length (words))]));
}

static void
add_odd_word (Composer *composer)
{
  guint kind = composer_choose (composer, 4);
  gsize length = composer_choose (composer, 256);
  g_autofree char *filler = g_strnfill (length * (kind == 0 ? 1 : 40), 'a' + length % 3);

  if (kind < 2)
    add_word (composer, kge_slice_of (filler));
  else if (kind == 2)
    add_from_row (composer, length % G_N_ELEMENTS (vocabulary));
  else
    add_word (composer, KGE_SLICE (composer->choices.data, MIN (length, composer->choices.length)));
}

static void
add_placeholder (Composer *composer, KgeSlice name)
{
  gsize row = 0;

  while (row + 1 < G_N_ELEMENTS (vocabulary) && kge_choice_index (vocabulary[row].names, name) < 0)
    row++;
  if (composer_choose (composer, 16) == 15)
    add_odd_word (composer);
  else if (composer->serial > 0 && kge_choice_index ("member field element id score", name) >= 0)
    add_word (composer, KGE_INTEGER_TEXT (composer->serial++));
  else if (kge_slice_is (name, "script"))
    add_word (composer, KGE_LITERAL (CALL_SCRIPT));
  else if (kge_slice_is (name, "function-code"))
    add_word (composer, KGE_LITERAL (LIBRARY));
  else
    add_from_row (composer, row);
}

/* In "A b|C d", a bar may part the words beside it, or the two halves. Either reading is tried. */
static void
add_group (Composer *composer, KgeSlice group)
{
  gboolean has_bars = measure_item (group, '|') < group.length;
  KgeSlice rest =
      has_bars && composer_choose (composer, 2) ? choose_alternative (composer, group) : group;

  while (rest.length > 0 && composer->count < MOST_WORDS)
    {
      KgeSlice item = choose_alternative (composer, take_item (&rest, ' '));

      if (item.length == 0 || (item.data[0] == '[' && !composer_choose (composer, 2)))
        continue;
      if (item.data[0] == '[' || item.data[0] == '<')
        add_group (composer, KGE_SLICE (item.data + 1, item.length - 2));
      else if (kge_slice_is (item, "..."))
        rest = composer_choose (composer, 2) ? group : rest;
      else if (g_ascii_islower (item.data[0]))
        add_placeholder (composer, item);
      else
        add_word (composer, item);
    }
}

void
composer_write (Composer *composer, const KgeCommandSlot *slot, KgeBuffer *request)
{
  composer->count = 0;
  if (slot->container != NULL)
    add_word (composer, kge_slice_of (slot->container->command->name));
  add_word (composer, kge_slice_of (slot->command->name));
  if (slot->command->syntax != NULL)
    add_group (composer, kge_slice_of (slot->command->syntax));
  if (composer_choose (composer, 16) == 15)
    add_odd_word (composer);
  kge_resp_header (request, '*', composer->count);
  kge_buffer_append (request, kge_buffer_slice (&composer->words));
  kge_buffer_clear (&composer->words);
}
