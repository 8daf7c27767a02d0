/* The row of a form that says how something typed is to be stored, such as "Java Long". */

#pragma once

#include "editors/kg-form.h"

/* Offers the encodings that are found among @samples (of GBytes), with the likeliest chosen. It
 * adds no row if they are all plain. */
void kg_encoding_row_add (KgForm *form, const char *id, const char *title, GPtrArray *samples);

/* The same, but it always offers a Java string too, as Spring's RedisTemplate stores names. */
void
kg_encoding_row_add_for_name (KgForm *form, const char *id, const char *title, GPtrArray *samples);

/* The entry "name" for a key's name, which it returns, and such a row. @name may be NULL. */
GtkWidget *kg_encoding_row_add_key_name (KgForm *form, const char *title, GBytes *name);
GBytes *kg_encoding_row_dup_key_name (KgForm *form, GError **error);

/* Takes @typed, and gives it back in the chosen encoding. With no such row, it is left as it is; so
 * is NULL. */
GBytes *kg_encoding_row_apply (KgForm *form, const char *id, GBytes *typed, GError **error);
