#include "console/kg-console.h"

#include "connections/kg-confirm.h"
#include "console/kg-console-input.h"
#include "console/kg-console-output.h"
#include "kg-script.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

/* KEYS on more keys than this is asked about. */
#define MANY_KEYS 100000
#define MAX_COMMANDS_IN_QUESTION 5
#define MAX_MESSAGES_AT_ONCE 100

struct _KgConsole
{
  AdwBin parent_instance;

  KgConsoleOutput *output;
  KgConsoleInput *input;
  GtkStack *buttons;

  KgDatabase *given;    /* the window's, shared with other panels */
  KgDatabase *database; /* the console's own */
  KgCommandHistory *history;
  gboolean in_transaction;
  GPtrArray *unasked; /* Its writes that were queued before the connection was production. */

  /* What is running; all NULL when idle. */
  char *text;
  GPtrArray *script;
  guint position;
  gboolean has_written;
  gboolean has_secret;
  gboolean was_locked; /* So nothing was asked about it. */
  gboolean was_production;
  GCancellable *cancellable;
  KgConnection *stream;
};

G_DEFINE_FINAL_TYPE (KgConsole, kg_console, ADW_TYPE_BIN)

static void run_next (KgConsole *self);
static void check_damage (KgConsole *self);

static char *
dup_prompt (KgConsole *self)
{
  return g_strdup_printf ("db%d%s>", kg_database_get_number (self->database),
                          self->in_transaction ? "(TX)" : "");
}

static void
source_changed (KgConsole *self)
{
  g_autofree char *prompt = dup_prompt (self);
  g_autoptr (KgDatabase) shared = kg_database_new (kg_database_get_session (self->database),
                                                   kg_database_get_number (self->database));

  kg_console_input_set_prompt (self->input, prompt);
  kg_console_input_set_source (self->input, shared, self->history);
}

static void
note (KgConsole *self, const char *text)
{
  kg_console_output_add (self->output, KG_OUTPUT_NOTE, text);
}

/* Ends the script. Only what the server understood is kept for later runs: the rest may be a
 * password that was typed in the wrong place. */
static void
finish (KgConsole *self, const GError *error)
{
  guint n_left = self->script->len - self->position;
  g_autofree char *rest = g_strdup_printf (
      ngettext ("%u command was not run", "%u commands were not run", n_left), n_left);

  if (error != NULL)
    kg_console_output_add_error (self->output, error);
  if (n_left > 0)
    note (self, rest);
  else if (!self->has_secret && !g_error_matches (error, KG_ERROR, KG_ERROR_UNAVAILABLE)
           && (error == NULL || error->domain != KG_ERROR || error->code >= KG_ERROR_SERVER))
    kg_command_history_keep (self->history, self->text);

  if (self->stream != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->stream, self);
      kg_connection_close (self->stream);
      g_clear_object (&self->stream);
    }
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->script, g_ptr_array_unref);
  g_clear_object (&self->cancellable);
  gtk_stack_set_visible_child_name (self->buttons, "run");
  if (self->has_written)
    g_signal_emit_by_name (self, "wrote");
}

static void
stop (KgConsole *self)
{
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (self->cancellable);
  if (self->stream != NULL && g_cancellable_set_error_if_cancelled (self->cancellable, &error))
    finish (self, error);
}

static KgRequest *
get_current (KgConsole *self)
{
  return self->script->pdata[self->position - 1];
}

static void
pushed_cb (KgConsole *self, KgReply *messages, guint64 n_dropped)
{
  gsize length = kg_reply_get_length (messages);
  gsize first = length - MIN (length, MAX_MESSAGES_AT_ONCE);
  g_autoptr (GError) error = NULL;

  if (n_dropped + first > 0)
    {
      g_autofree char *count = kg_format_count (n_dropped + first);
      g_autofree char *text = g_strdup_printf (_ ("… %s came too fast to show"), count);

      note (self, text);
    }
  for (gsize i = first; i < length; i++)
    {
      if (!kg_reply_check (kg_reply_get_element (messages, i), &error))
        {
          finish (self, error);
          return;
        }
      kg_console_output_add_reply (self->output, kg_reply_get_element (messages, i), NULL);
    }
}

static void
leased_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgConsole) self = user_data;
  g_autoptr (GError) error = NULL;

  self->stream = kg_database_lease_finish (KG_DATABASE (source), result, &error);
  if (self->stream == NULL || g_cancellable_set_error_if_cancelled (self->cancellable, &error)
      || !kg_connection_push (self->stream, kg_request_ref (get_current (self)), &error))
    {
      finish (self, error);
      return;
    }
  g_signal_connect_swapped (self->stream, "pushed", G_CALLBACK (pushed_cb), self);
  g_signal_connect_swapped (self->stream, "closed", G_CALLBACK (finish), self);
  note (self, _ ("Listening. Press Escape to stop."));
}

static void
end_transaction (KgConsole *self)
{
  self->in_transaction = FALSE;
  g_ptr_array_set_size (self->unasked, 0);
}

static void
follow_transaction (KgConsole *self, const GError *error)
{
  KgRequest *request = get_current (self);
  gboolean was_lost =
      error != NULL && error->domain == KG_ERROR && error->code < KG_ERROR_READ_ONLY;

  /* An EXEC that the lock keeps back leaves the transaction open. */
  if (g_error_matches (error, KG_ERROR, KG_ERROR_READ_ONLY))
    return;

  if (error == NULL && kg_request_has_word (request, 0, "MULTI"))
    self->in_transaction = TRUE;
  else if (was_lost
           || (kg_request_get_length (request) == 1
               && (kg_request_has_word (request, 0, "EXEC")
                   || kg_request_has_word (request, 0, "DISCARD")
                   || kg_request_has_word (request, 0, "RESET"))))
    end_transaction (self);
  else if (self->in_transaction && !self->was_production
           && kg_script_get_risk (request) >= KG_RISK_WRITE)
    g_ptr_array_add (self->unasked, kg_request_ref (request));
  source_changed (self);
}

/* A script stops at its first error: after a failed SELECT, the rest would hit another database. */
static void
answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgConsole) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);

  if (KG_DATABASE (source) == self->database)
    follow_transaction (self, error);
  self->has_written |= !kg_request_is_read_only (get_current (self))
                       || kg_request_has_word (get_current (self), 0, "EXEC");
  if (reply == NULL)
    {
      finish (self, error);
      return;
    }
  kg_console_output_add_reply (self->output, reply, get_current (self));
  run_next (self);
}

/* A script may outlast the lock, or the marks, under which it was entered. */
static gboolean
must_ask_again (KgConsole *self)
{
  KgSession *session = kg_database_get_session (self->database);

  return (self->was_locked && !kg_session_get_read_only (session))
         || (!self->was_production && kg_session_get_profile (session)->production);
}

static void
run_next (KgConsole *self)
{
  g_autofree char *prompt = NULL, *command = NULL, *line = NULL;
  g_autoptr (GBytes) channel = NULL;
  KgRequest *request;

  if (self->position == self->script->len || g_cancellable_is_cancelled (self->cancellable))
    {
      finish (self, NULL);
      return;
    }
  if (must_ask_again (self))
    {
      check_damage (self);
      return;
    }
  request = self->script->pdata[self->position++];
  prompt = dup_prompt (self);
  command = kg_request_describe (request);
  line = g_strjoin (" ", prompt, command, NULL);
  kg_console_output_add (self->output, KG_OUTPUT_COMMAND, line);

  if (!kg_script_starts_stream (request))
    {
      kg_database_send_async (self->database, kg_request_ref (request), self->cancellable,
                              answered_cb, g_object_ref (self));
      return;
    }
  if (kg_request_get_length (request) > 1)
    {
      gsize size;
      const char *name = kg_request_get_argument (request, 1, &size);

      channel = g_bytes_new (name, size);
    }
  kg_database_lease_async (self->database, channel, self->cancellable, leased_cb,
                           g_object_ref (self));
}

static void
go_ahead (KgConsole *self, gboolean agreed)
{
  if (!agreed)
    g_cancellable_cancel (self->cancellable);
  run_next (self);
}

static void
slow_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (KgConsole) self = user_data;

  go_ahead (self, answer == KG_ANSWER_ACCEPT);
}

static void
counted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgConsole) self = user_data;
  gint64 n_keys = kg_database_count_keys_finish (KG_DATABASE (source), result, NULL);
  KgProfile *profile = kg_session_get_profile (kg_database_get_session (self->database));
  KgQuestion question = {
    .heading = _ ("Run KEYS on a Large Server?"),
    .body = _ (
        "The server answers nobody else until it has looked at every key. SCAN and the key filter do the same work without blocking it."),
    .accept = _ ("_Run"),
    .destructive = TRUE,
  };

  if (g_cancellable_is_cancelled (self->cancellable)
      || (n_keys >= 0 ? n_keys < MANY_KEYS : !profile->production))
    run_next (self);
  else
    kg_ask (GTK_WIDGET (self), &question, slow_answered_cb, g_object_ref (self));
}

/* The rest of the script, with the queued writes that its EXEC would run unasked. */
static GPtrArray *
dup_pending (KgConsole *self)
{
  GPtrArray *pending = g_ptr_array_new ();
  gboolean has_queue = self->was_production;

  for (guint i = self->position; i < self->script->len; i++)
    {
      if (has_queue && kg_request_has_word (self->script->pdata[i], 0, "EXEC"))
        {
          for (guint j = 0; j < self->unasked->len; j++)
            g_ptr_array_insert (pending, (int) j, self->unasked->pdata[j]);
          has_queue = FALSE;
        }
      g_ptr_array_add (pending, self->script->pdata[i]);
    }
  return pending;
}

/* The commands still to run whose risk is in this range, one to a line; NULL if there is none. */
static char *
list_commands (KgConsole *self, KgRisk least, KgRisk most)
{
  g_autoptr (GString) list = g_string_new (NULL);
  g_autoptr (GPtrArray) pending = dup_pending (self);
  guint count = 0;

  for (guint i = 0; i < pending->len; i++)
    {
      KgRisk risk = kg_script_get_risk (pending->pdata[i]);

      if (risk >= least && risk <= most && count++ < MAX_COMMANDS_IN_QUESTION)
        {
          g_autofree char *command = kg_request_describe (pending->pdata[i]);

          g_string_append_printf (list, "%s%s", count > 1 ? "\n" : "", command);
        }
    }
  if (count > MAX_COMMANDS_IN_QUESTION)
    g_string_append_printf (list, _ ("\nand %u more"), count - MAX_COMMANDS_IN_QUESTION);
  return count > 0 ? g_strdup (list->str) : NULL;
}

static void
check_slowness (KgConsole *self)
{
  g_autofree char *slow = list_commands (self, KG_RISK_SLOW, KG_RISK_SLOW);
  g_autoptr (KgDatabase) shared = kg_database_new (kg_database_get_session (self->database),
                                                   kg_database_get_number (self->database));

  if (slow != NULL)
    kg_database_count_keys_async (shared, self->cancellable, counted_cb, g_object_ref (self));
  else
    run_next (self);
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  if (kg_confirm_destructive_finish (result))
    check_slowness (KG_CONSOLE (source));
  else
    go_ahead (KG_CONSOLE (source), FALSE);
}

/* On production any write may destroy something, so each is asked about. */
static void
check_damage (KgConsole *self)
{
  KgSession *session = kg_database_get_session (self->database);
  KgProfile *profile = kg_session_get_profile (session);
  g_autofree char *title = kg_profile_dup_title (profile);
  g_autofree char *heading = g_strdup_printf (_ ("Run This on “%s”?"), title);
  g_autofree char *commands = NULL, *body = NULL;

  self->was_locked = kg_session_get_read_only (session);
  self->was_production = profile->production;
  commands = list_commands (self, profile->production ? KG_RISK_WRITE : KG_RISK_SWEEPING,
                            KG_RISK_SWEEPING);
  if (commands == NULL || self->was_locked)
    {
      check_slowness (self);
      return;
    }
  body = g_strdup_printf (_ ("%s\n\nThis cannot be undone."), commands);
  kg_confirm_destructive_async (GTK_WIDGET (self), session, heading, body, _ ("_Run"), confirmed_cb,
                                NULL);
}

static void
entered_cb (KgConsole *self, const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) script = NULL;
  g_autofree char *trimmed = g_strstrip (g_strdup (text));

  if (self->script != NULL)
    {
      gtk_widget_error_bell (GTK_WIDGET (self));
      return;
    }
  kg_console_output_follow (self->output);
  script = kg_script_parse (text, &error);
  if (script == NULL)
    {
      kg_console_output_add_error (self->output, error);
      return;
    }
  kg_console_input_set_text (self->input, "");
  if (g_ascii_strcasecmp (trimmed, "clear") == 0)
    kg_console_output_clear (self->output);
  else if (script->len > 0)
    {
      kg_command_history_add (self->history, trimmed);
      self->text = g_steal_pointer (&trimmed);
      self->script = g_steal_pointer (&script);
      self->position = 0;
      self->has_written = FALSE;
      self->has_secret =
          kg_script_mark_secrets (self->script, kg_database_get_session (self->database));
      self->cancellable = g_cancellable_new ();
      gtk_stack_set_visible_child_name (self->buttons, "stop");
      check_damage (self);
    }
}

static void
action_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  KgConsole *self = KG_CONSOLE (widget);
  g_autofree char *text = kg_console_input_dup_text (self->input);

  gtk_widget_grab_focus (GTK_WIDGET (self->input));
  if (g_str_equal (action, "console.run"))
    entered_cb (self, text);
  else if (g_str_equal (action, "console.stop"))
    stop (self);
  else if (g_str_equal (action, "console.clear"))
    kg_console_output_clear (self->output);
  else
    {
      kg_command_history_clear (self->history);
      note (self, _ ("The history is forgotten"));
    }
}

static gboolean
kg_console_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KG_CONSOLE (widget)->input));
}

static void
kg_console_unroot (GtkWidget *widget)
{
  stop (KG_CONSOLE (widget));

  GTK_WIDGET_CLASS (kg_console_parent_class)->unroot (widget);
}

static void
kg_console_finalize (GObject *object)
{
  KgConsole *self = KG_CONSOLE (object);

  g_ptr_array_unref (self->unasked);
  g_clear_object (&self->given);
  g_clear_object (&self->database);
  g_clear_pointer (&self->history, kg_command_history_free);

  G_OBJECT_CLASS (kg_console_parent_class)->finalize (object);
}

static void
kg_console_class_init (KgConsoleClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_console_finalize;
  kg_keyboard_set_grab_focus (klass, kg_console_grab_focus);
  widget_class->unroot = kg_console_unroot;
  g_signal_new ("wrote", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "console.run", NULL, action_activated);
  gtk_widget_class_install_action (widget_class, "console.stop", NULL, action_activated);
  gtk_widget_class_install_action (widget_class, "console.clear", NULL, action_activated);
  gtk_widget_class_install_action (widget_class, "console.forget", NULL, action_activated);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "console.stop", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_l, GDK_CONTROL_MASK, "console.clear",
                                       NULL);

  g_type_ensure (KG_TYPE_CONSOLE_INPUT);
  g_type_ensure (KG_TYPE_CONSOLE_OUTPUT);
  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-console.ui");
  gtk_widget_class_bind_template_child (widget_class, KgConsole, output);
  gtk_widget_class_bind_template_child (widget_class, KgConsole, input);
  gtk_widget_class_bind_template_child (widget_class, KgConsole, buttons);
  gtk_widget_class_bind_template_callback (widget_class, entered_cb);
}

static void
kg_console_init (KgConsole *self)
{
  self->unasked = kg_pipeline_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
kg_console_new (KgDatabase *database)
{
  KgConsole *self = g_object_new (KG_TYPE_CONSOLE, NULL);

  self->history =
      kg_command_history_new (kg_session_get_profile (kg_database_get_session (database)));
  kg_console_set_database (self, database);
  note (self, _ ("Type commands as in redis-cli."));
  return GTK_WIDGET (self);
}

void
kg_console_set_database (KgConsole *self, KgDatabase *database)
{
  if (!g_set_object (&self->given, database))
    return;
  stop (self);
  if (self->in_transaction)
    note (self, _ ("The open transaction was discarded"));
  end_transaction (self);
  g_clear_object (&self->database);
  self->database = kg_database_new_dedicated (kg_database_get_session (database),
                                              kg_database_get_number (database));
  source_changed (self);
}
