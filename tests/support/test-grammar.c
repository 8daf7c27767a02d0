#include "test-grammar.h"

#include <stdlib.h>
#include <string.h>

typedef struct
{
  TestGrammar *grammar;
  GRand *random;
  GString *text;
  GHashTable *bound; /* What each $rule came out as. */
} Expansion;

static void
pattern_free (void *data)
{
  TestPattern *pattern = data;

  g_free (pattern->text);
  g_strfreev (pattern->marks);
  g_free (pattern);
}

static TestPattern *
parse_pattern (const char *line)
{
  g_auto (GStrv) parts = g_strsplit (line, " # ", 2);
  TestPattern *pattern = g_new (TestPattern, 1);

  pattern->text = g_strdup (g_strstrip (parts[0]));
  pattern->marks = g_strsplit (parts[1] != NULL ? parts[1] : "", " ", -1);
  return pattern;
}

TestGrammar *
test_grammar_load (const char *path)
{
  TestGrammar *grammar = g_new0 (TestGrammar, 1);
  g_autoptr (GString) text = NULL;
  g_autofree char *contents = NULL;
  g_auto (GStrv) lines = NULL;
  GPtrArray *family = NULL;

  grammar->rules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (void *) g_strfreev);
  grammar->families =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (void *) g_ptr_array_unref);
  grammar->names = g_ptr_array_new ();

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  text = g_string_new (contents);
  g_string_replace (text, "\r", "", 0);
  g_string_replace (text, "\n  ", " ", 0);
  lines = g_strsplit (text->str, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      const char *definition = strstr (*line, " := ");

      if (**line == '\0' || **line == '#')
        continue;
      if (**line == '[')
        {
          char *name = g_strndup (*line + 1, strlen (*line) - 2);

          family = g_ptr_array_new_with_free_func (pattern_free);
          g_hash_table_insert (grammar->families, name, family);
          g_ptr_array_add (grammar->names, name);
        }
      else if (definition != NULL)
        g_hash_table_insert (grammar->rules, g_strndup (*line, definition - *line),
                             g_strsplit (definition + 4, " | ", -1));
      else
        g_ptr_array_add (family, parse_pattern (*line));
    }
  return grammar;
}

void
test_grammar_free (TestGrammar *grammar)
{
  g_hash_table_unref (grammar->rules);
  g_hash_table_unref (grammar->families);
  g_ptr_array_unref (grammar->names);
  g_free (grammar);
}

static void expand (Expansion *expansion, const char *text);

static void
expand_rule (Expansion *expansion, const char *name)
{
  char **alternatives = g_hash_table_lookup (expansion->grammar->rules, name);

  if (alternatives == NULL)
    g_error ("Unknown rule %s", name);
  expand (expansion,
          alternatives[g_rand_int_range (expansion->random, 0, g_strv_length (alternatives))]);
}

static void
expand_bound (Expansion *expansion, const char *name)
{
  const char *earlier = g_hash_table_lookup (expansion->bound, name);
  gsize start = expansion->text->len;

  if (earlier != NULL)
    {
      g_string_append (expansion->text, earlier);
      return;
    }
  expand_rule (expansion, name);
  g_hash_table_insert (expansion->bound, g_strdup (name), g_strdup (expansion->text->str + start));
}

static void
expand_repeated (Expansion *expansion, const char *name, char repeat)
{
  int least = repeat == '?' || repeat == '*' ? 0 : repeat == '!' ? 20 : 1;
  int most = repeat == '?' ? 1 : repeat == '!' ? 150 : 3;
  int count = g_rand_int_range (expansion->random, least, most + 1);

  if (repeat == '#')
    g_string_append_printf (expansion->text, "%d", count);
  for (int i = 0; i < count; i++)
    {
      g_string_append_c (expansion->text, ' ');
      expand_rule (expansion, name);
    }
}

/* Expands what stands between angle brackets. */
static void
expand_reference (Expansion *expansion, char *name)
{
  char *last = name + strlen (name) - 1;
  char *dots = strstr (name, "..");
  char repeat = *last;

  if (dots != NULL)
    {
      gint32 number = g_rand_int_range (expansion->random, strtol (name + (*name == 'x'), NULL, 10),
                                        strtol (dots + 2, NULL, 10) + 1);

      if (*name != 'x')
        g_string_append_printf (expansion->text, "%d", number);
      for (; *name == 'x' && number > 0; number--)
        g_string_append_c (expansion->text, 'x');
    }
  else if (g_str_equal (name, "serial"))
    g_string_append_printf (expansion->text, "%u", ++expansion->grammar->serial * 7919 % 99991 + 1);
  else if (*name == '$')
    expand_bound (expansion, name + 1);
  else if (strchr ("?*+#!", repeat) != NULL)
    {
      *last = '\0';
      expand_repeated (expansion, name, repeat);
    }
  else
    expand_rule (expansion, name);
}

static void
expand (Expansion *expansion, const char *text)
{
  for (; *text != '\0'; text++)
    if (*text == '<')
      {
        g_autofree char *name = g_strndup (text + 1, strcspn (text + 1, ">"));

        text += strlen (name) + 1;
        expand_reference (expansion, name);
      }
    else
      g_string_append_c (expansion->text, *text);
}

GStrv
test_grammar_expand (TestGrammar *grammar, GRand *random, const char *text)
{
  g_autoptr (GHashTable) bound = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GString) result = g_string_new (NULL);

  expand (&(Expansion){ grammar, random, result, bound }, text);
  while (g_string_replace (result, "  ", " ", 0) > 0)
    ;
  return g_strsplit (g_strstrip (result->str), " ; ", -1);
}

char *
test_grammar_spoil (TestGrammar *grammar, GRand *random, const char *line)
{
  g_auto (GStrv) junk = test_grammar_expand (grammar, random, "<junk>");
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  int count = g_strv_length (words);
  char *replacement;
  int index;

  if (count < 3)
    return g_strjoin (" ", line, junk[0], NULL);
  index = g_rand_int_range (random, 2, count);
  switch (g_rand_int_range (random, 0, 5))
    {
    case 0:
      replacement = g_strdup ("");
      break;
    case 1:
      replacement = g_strjoin (" ", words[index], words[index], NULL);
      break;
    case 2:
      replacement = g_strjoin (" ", words[index], junk[0], NULL);
      break;
    default:
      replacement = g_strdup (junk[0]);
    }
  g_free (words[index]);
  words[index] = replacement;
  return g_strjoinv (" ", words);
}
