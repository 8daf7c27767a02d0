/* Random commands from the patterns in a text file.
 *
 * `name := a | b` is a rule, [name] starts a family, and any other line is a pattern: one command,
 * or several with ` ; ` between them, and perhaps marks after ` # `. An indented line continues the
 * one before.
 *
 *   <rule>   one of its alternatives       <$rule>  the same one throughout the pattern
 *   <rule?>  none or one                   <rule*>  up to three         <rule+>  one to three
 *   <rule#>  one to three, after a count   <rule!>  20 to 150
 *   <1..9>   a number                      <x1..9>  that many letters   <serial> a new number */

#pragma once

#include <glib.h>

typedef struct
{
  char *text;
  GStrv marks;
} TestPattern;

typedef struct
{
  GHashTable *rules;    /* A name, to its alternatives as a GStrv. */
  GHashTable *families; /* A name, to a GPtrArray of TestPattern. */
  GPtrArray *names;     /* Of the families, in the file's order. */
  guint serial;
} TestGrammar;

TestGrammar *test_grammar_load (const char *path);
void test_grammar_free (TestGrammar *grammar);

/* Returns one or more command lines, quoted as for redis-cli. */
GStrv test_grammar_expand (TestGrammar *grammar, GRand *random, const char *text);

/* Returns @line with a word dropped, doubled or replaced by the rule `junk`. */
char *test_grammar_spoil (TestGrammar *grammar, GRand *random, const char *line);
