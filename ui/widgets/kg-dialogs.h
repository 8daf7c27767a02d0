/* Message dialogs, the file chooser and the about window: all that later GTK versions replace.
 * @parent is any widget in a window. Text is plain, never markup. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

typedef enum
{
  KG_ANSWER_CANCEL,
  KG_ANSWER_ACCEPT,
  KG_ANSWER_ALTERNATIVE,
} KgAnswer;

/* Labels may hold a mnemonic. */
typedef struct
{
  const char *heading;
  const char *body;        /* Optional. */
  GtkWidget *child;        /* Optional; shown under the body, and alive during the callback. */
  const char *accept;      /* With NULL the only button is Close. */
  gboolean destructive;    /* Accepting is red, and Enter does not choose it. */
  const char *alternative; /* Optional third button, such as Discard beside Save. */
  gboolean alternative_destructive;
  GtkWidget *typing; /* Optional: @child or a part of it, for kg_typing_guard_part(). */
} KgQuestion;

/* Called exactly once; with KG_ANSWER_CANCEL if the dialog is closed or its window destroyed. */
typedef void (*KgAnswerFunc) (KgAnswer answer, gpointer user_data);

/* Returns the dialog, which owns itself. @callback may be NULL. */
GtkWidget *
kg_ask (GtkWidget *parent, const KgQuestion *question, KgAnswerFunc callback, gpointer user_data);
void kg_ask_set_can_accept (GtkWidget *dialog, gboolean can_accept);

/* For a KgAnswerFunc: the dialog that is answering still points at its parent, which must outlive
 * it. */
void kg_destroy_after_answer (GtkWindow *parent);

/* Whether a dialog is open above the window of @widget. */
gboolean kg_has_dialog (GtkWidget *widget);

/* A message with a Close button. */
void kg_tell (GtkWidget *parent, const char *heading, const char *body);

/* Called exactly once; @file is borrowed, and NULL if the user chose none. */
typedef void (*KgFileFunc) (GFile *file, gpointer user_data);

/* @suffixes, such as "yml yaml", selects the files shown first; it may be NULL. */
void kg_choose_file_to_open (GtkWidget *parent,
                             const char *title,
                             const char *suffixes,
                             KgFileFunc callback,
                             gpointer user_data);
void kg_choose_file_to_save (GtkWidget *parent,
                             const char *title,
                             const char *suggested_name,
                             KgFileFunc callback,
                             gpointer user_data);

void kg_show_about (GtkWidget *parent);

G_END_DECLS
