#include "widgets/kg-dialogs.h"

#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

#define CHOOSER_GRACE_MS 60000

typedef struct
{
  KgAnswerFunc callback;
  gpointer user_data;
  GtkWidget *typing;
} PendingAnswer;

typedef struct
{
  KgFileFunc callback;
  gpointer user_data;
} PendingFile;

static GtkWindow *
window_of (GtkWidget *widget)
{
  return widget != NULL ? (GtkWindow *) gtk_widget_get_ancestor (widget, GTK_TYPE_WINDOW) : NULL;
}

static void
answer_once (PendingAnswer *pending, KgAnswer answer)
{
  KgAnswerFunc callback = pending->callback;

  pending->callback = NULL;
  if (callback != NULL)
    callback (answer, pending->user_data);
}

static gboolean
is_held_open (PendingAnswer *pending)
{
  return pending->typing != NULL && kg_typing_has_changes (pending->typing);
}

static void
response_cb (PendingAnswer *pending, const char *response, GtkWindow *dialog)
{
  KgAnswer answer = g_str_equal (response, "accept")        ? KG_ANSWER_ACCEPT
                    : g_str_equal (response, "alternative") ? KG_ANSWER_ALTERNATIVE
                                                            : KG_ANSWER_CANCEL;

  if (is_held_open (pending))
    {
      if (answer == KG_ANSWER_CANCEL)
        return;
      pending->typing = NULL;
      gtk_window_destroy (dialog);
    }
  answer_once (pending, answer);
}

/* Discarding what was typed destroys the dialog with no response. */
static void
discarded_cb (PendingAnswer *pending)
{
  if (is_held_open (pending))
    answer_once (pending, KG_ANSWER_CANCEL);
}

static void
pending_answer_free (gpointer data, GClosure *closure)
{
  answer_once (data, KG_ANSWER_CANCEL);
  g_free (data);
}

static void
add_responses (AdwMessageDialog *dialog, const KgQuestion *question)
{
  adw_message_dialog_add_response (dialog, "cancel",
                                   question->accept != NULL ? _ ("_Cancel") : _ ("_Close"));
  adw_message_dialog_set_close_response (dialog, "cancel");
  adw_message_dialog_set_default_response (dialog, "cancel");
  if (question->alternative != NULL)
    {
      adw_message_dialog_add_response (dialog, "alternative", question->alternative);
      if (question->alternative_destructive)
        adw_message_dialog_set_response_appearance (dialog, "alternative",
                                                    ADW_RESPONSE_DESTRUCTIVE);
    }
  if (question->accept != NULL)
    {
      adw_message_dialog_add_response (dialog, "accept", question->accept);
      adw_message_dialog_set_response_appearance (dialog, "accept",
                                                  question->destructive ? ADW_RESPONSE_DESTRUCTIVE
                                                                        : ADW_RESPONSE_SUGGESTED);
      if (!question->destructive)
        adw_message_dialog_set_default_response (dialog, "accept");
    }
}

/* GTK 4.8 would tell a password entry of its lost focus after freeing it. */
static void
drop_focus (GtkWindow *dialog)
{
  gtk_window_set_focus (dialog, NULL);
}

GtkWidget *
kg_ask (GtkWidget *parent, const KgQuestion *question, KgAnswerFunc callback, gpointer user_data)
{
  g_autofree char *heading = g_utf8_make_valid (question->heading, -1);
  g_autofree char *body = question->body != NULL ? g_utf8_make_valid (question->body, -1) : NULL;
  GtkWidget *dialog = adw_message_dialog_new (window_of (parent), heading, body);
  PendingAnswer *pending = g_new (PendingAnswer, 1);

  *pending = (PendingAnswer){ callback, user_data, question->typing };
  add_responses (ADW_MESSAGE_DIALOG (dialog), question);
  adw_message_dialog_set_extra_child (ADW_MESSAGE_DIALOG (dialog), question->child);
  g_signal_connect_data (dialog, "response", G_CALLBACK (response_cb), pending, pending_answer_free,
                         G_CONNECT_SWAPPED);
  g_signal_connect (dialog, "unrealize", G_CALLBACK (drop_focus), NULL);
  g_signal_connect_swapped (dialog, "unrealize", G_CALLBACK (discarded_cb), pending);
  if (question->typing != NULL)
    kg_typing_guard_part (GTK_WINDOW (dialog), question->typing);
  gtk_window_present (GTK_WINDOW (dialog));
  if (question->child != NULL
      && !(gtk_widget_get_state_flags (question->child) & GTK_STATE_FLAG_FOCUS_WITHIN))
    gtk_widget_child_focus (question->child, GTK_DIR_TAB_FORWARD);
  return dialog;
}

void
kg_ask_set_can_accept (GtkWidget *dialog, gboolean can_accept)
{
  adw_message_dialog_set_response_enabled (ADW_MESSAGE_DIALOG (dialog), "accept", can_accept);
}

static void
destroy_cb (gpointer data)
{
  g_autoptr (GtkWindow) window = data;

  gtk_window_destroy (window);
}

void
kg_destroy_after_answer (GtkWindow *parent)
{
  g_timeout_add_once (0, destroy_cb, g_object_ref (parent));
}

gboolean
kg_has_dialog (GtkWidget *widget)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link != NULL; link = link->next)
    if (gtk_window_get_transient_for (link->data) == window_of (widget)
        && gtk_widget_get_visible (link->data))
      return TRUE;
  return FALSE;
}

void
kg_tell (GtkWidget *parent, const char *heading, const char *body)
{
  kg_ask (parent, &(KgQuestion){ .heading = heading, .body = body }, NULL, NULL);
}

static void
file_response_cb (GtkFileChooserNative *chooser, int response, PendingFile *pending)
{
  g_autoptr (GFile) file = NULL;

  if (response == GTK_RESPONSE_ACCEPT)
    file = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser));
  pending->callback (file, pending->user_data);
  g_free (pending);
  /* GTK 4.24's own chooser crashes if it is freed while it still looks up a folder. */
  g_timeout_add_once (CHOOSER_GRACE_MS, g_object_unref, chooser);
}

static void
run_chooser (GtkFileChooserNative *chooser, KgFileFunc callback, gpointer user_data)
{
  PendingFile *pending = g_new (PendingFile, 1);

  *pending = (PendingFile){ callback, user_data };
  g_signal_connect (chooser, "response", G_CALLBACK (file_response_cb), pending);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
add_filters (GtkFileChooser *chooser, const char *suffixes)
{
  g_auto (GStrv) words = g_strsplit (suffixes, " ", -1);
  g_autofree char *joined = g_strjoinv (", *.", words);
  g_autofree char *name = g_strconcat ("*.", joined, NULL);
  g_autoptr (GtkFileFilter) some = gtk_file_filter_new ();
  g_autoptr (GtkFileFilter) all = gtk_file_filter_new ();

  gtk_file_filter_set_name (some, name);
  for (char **word = words; *word != NULL; word++)
    gtk_file_filter_add_suffix (some, *word);
  gtk_file_chooser_add_filter (chooser, some);
  gtk_file_filter_set_name (all, _ ("All Files"));
  gtk_file_filter_add_pattern (all, "*");
  gtk_file_chooser_add_filter (chooser, all);
}

void
kg_choose_file_to_open (GtkWidget *parent,
                        const char *title,
                        const char *suffixes,
                        KgFileFunc callback,
                        gpointer user_data)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (
      title, window_of (parent), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);

  if (suffixes != NULL)
    add_filters (GTK_FILE_CHOOSER (chooser), suffixes);
  run_chooser (chooser, callback, user_data);
}

void
kg_choose_file_to_save (GtkWidget *parent,
                        const char *title,
                        const char *suggested_name,
                        KgFileFunc callback,
                        gpointer user_data)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (
      title, window_of (parent), GTK_FILE_CHOOSER_ACTION_SAVE, NULL, NULL);

  gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), suggested_name);
  run_chooser (chooser, callback, user_data);
}

void
kg_show_about (GtkWidget *parent)
{
  adw_show_about_window (window_of (parent), "application-name", "Keyglass", "application-icon",
                         KEYGLASS_APP_ID, "version", KEYGLASS_VERSION, "comments",
                         _ ("A manager for Redis and Valkey, with a server built in"),
                         "license-type", GTK_LICENSE_MIT_X11, NULL);
}
