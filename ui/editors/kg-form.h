/* A dialog that turns what is typed into an edit. It stays open, with the cause, until the edit has
 * been written or the user gives up. Rows are known by an id. */

#pragma once

#include "editors/kg-commit.h"

#include <adwaita.h>

#define KG_TYPE_FORM (kg_form_get_type ())
G_DECLARE_FINAL_TYPE (KgForm, kg_form, KG, FORM, AdwWindow)

/* Makes the edit and its description, or fails with a message for the user. */
typedef KgEdit *(*KgFormFunc) (KgForm *form, char **description, GError **error);

/* Show it with kg_form_present(). @key is what it is about, and may be NULL. */
KgForm *kg_form_new (GtkWidget *parent,
                     KgDatabase *database,
                     GBytes *key,
                     const char *title,
                     const char *verb,
                     KgFormFunc func);
void kg_form_present (KgForm *self);

void kg_form_set_listener (KgForm *self, KgKeyEventFunc func);

/* When the edit meets an existing key, asks whether to replace it, and if so makes the edit again
 * with kg_form_get_replace() being TRUE. */
void kg_form_offer_replace (KgForm *self);
gboolean kg_form_get_replace (KgForm *self);

KgDatabase *kg_form_get_database (KgForm *self);
GBytes *kg_form_get_key (KgForm *self);

/* A line of help under the rows. */
void kg_form_set_hint (KgForm *self, const char *hint);

void kg_form_add_row (KgForm *self, const char *id, GtkWidget *row);
gpointer kg_form_get_row (KgForm *self, const char *id);

GtkWidget *kg_form_add_text (KgForm *self, const char *id, const char *title, const char *text);
const char *kg_form_get_text (KgForm *self, const char *id);
/* The same, read as escaped text. */
GBytes *kg_form_dup_bytes (KgForm *self, const char *id, GError **error);

/* @choices are translated, and end with NULL. */
GtkWidget *
kg_form_add_choice (KgForm *self, const char *id, const char *title, const char *const *choices);
guint kg_form_get_choice (KgForm *self, const char *id);

/* The form's one value editor, under the rows; a NULL @title hides it. */
void kg_form_show_value (KgForm *self, const char *title);
GBytes *kg_form_dup_value (KgForm *self, GError **error);
