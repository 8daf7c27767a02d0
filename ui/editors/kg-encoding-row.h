/* The row of a form that says how something typed is to be stored, such as "Java Long". */

#pragma once

#include "editors/kg-form.h"

/* Offers the encodings that are found among @samples (of GBytes), with the likeliest chosen. It
 * adds no row, and returns FALSE, if they are all plain. */
gboolean kg_encoding_row_add (KgForm *form, const char *id, const char *title, GPtrArray *samples);

/* Takes @typed, and gives it back in the chosen encoding. With no such row, it is left as it is; so
 * is NULL. */
GBytes *kg_encoding_row_apply (KgForm *form, const char *id, GBytes *typed, GError **error);
