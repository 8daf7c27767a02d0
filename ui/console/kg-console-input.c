#include "console/kg-console-input.h"

#include "console/kg-console-hints.h"
#include "kg-script.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-toolkit.h"

struct _KgConsoleInput
{
  AdwBin parent_instance;

  KgConsoleHints *hints;
  GtkLabel *prompt;
  GtkTextView *view;

  GtkTextBuffer *buffer;
  KgDatabase *database;
  KgCommandHistory *history;
  gboolean is_completing;
};

G_DEFINE_FINAL_TYPE (KgConsoleInput, kg_console_input, ADW_TYPE_BIN)

void
kg_console_input_set_source (KgConsoleInput *self, KgDatabase *database, KgCommandHistory *history)
{
  g_set_object (&self->database, database);
  self->history = history;
}

void
kg_console_input_set_prompt (KgConsoleInput *self, const char *prompt)
{
  gtk_label_set_text (self->prompt, prompt);
}

void
kg_console_input_set_text (KgConsoleInput *self, const char *text)
{
  gtk_text_buffer_set_text (self->buffer, text, -1);
}

char *
kg_console_input_dup_text (KgConsoleInput *self)
{
  char *text;

  g_object_get (self->buffer, "text", &text, NULL);
  return text;
}

static GtkTextIter
get_cursor (KgConsoleInput *self)
{
  GtkTextIter cursor;

  gtk_text_buffer_get_iter_at_mark (self->buffer, &cursor,
                                    gtk_text_buffer_get_insert (self->buffer));
  return cursor;
}

static GtkTextIter
get_line_start (KgConsoleInput *self)
{
  GtkTextIter start = get_cursor (self);

  gtk_text_iter_set_line_offset (&start, 0);
  return start;
}

static void
cursor_moved_cb (KgConsoleInput *self)
{
  GtkTextIter start = get_line_start (self), cursor = get_cursor (self);
  g_autofree char *line = gtk_text_iter_get_text (&start, &cursor);

  if (!self->is_completing && self->database != NULL)
    kg_console_hints_update (self->hints, line, self->database);
}

static void
chosen_cb (KgConsoleInput *self, const char *line)
{
  GtkTextIter start = get_line_start (self), cursor = get_cursor (self);

  self->is_completing = TRUE;
  gtk_text_buffer_begin_user_action (self->buffer);
  gtk_text_buffer_delete (self->buffer, &start, &cursor);
  gtk_text_buffer_insert (self->buffer, &start, line, -1);
  gtk_text_buffer_end_user_action (self->buffer);
  self->is_completing = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

/* Within several lines, the arrows move the cursor until it reaches the first or the last. */
static gboolean
recall (KgConsoleInput *self, gboolean older)
{
  GtkTextIter cursor = get_cursor (self);
  g_autofree char *typed = NULL;
  const char *entry;

  if (gtk_text_iter_get_line (&cursor)
      != (older ? 0 : gtk_text_buffer_get_line_count (self->buffer) - 1))
    return FALSE;
  typed = kg_console_input_dup_text (self);
  entry = kg_command_history_step (self->history, older, typed);
  if (entry != NULL)
    kg_console_input_set_text (self, entry);
  return TRUE;
}

static gboolean
enter (KgConsoleInput *self)
{
  g_autofree char *text = kg_console_input_dup_text (self);

  if (kg_script_is_unfinished (text))
    return FALSE;
  g_signal_emit_by_name (self, "entered", text);
  return TRUE;
}

static gboolean
key_pressed_cb (KgConsoleInput *self,
                guint key,
                guint code,
                GdkModifierType modifiers,
                GtkEventController *controller)
{
  gboolean is_enter = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;

  /* With nothing typed, Tab moves the focus as everywhere. */
  if ((key == GDK_KEY_Tab || key == GDK_KEY_ISO_Left_Tab) && !(modifiers & GDK_CONTROL_MASK))
    {
      kg_console_hints_step (self->hints, (modifiers & GDK_SHIFT_MASK) != 0);
      return gtk_text_buffer_get_char_count (self->buffer) > 0;
    }
  if ((modifiers & (GDK_SHIFT_MASK | GDK_ALT_MASK)) != 0
      || !(is_enter || key == GDK_KEY_Up || key == GDK_KEY_Down))
    return FALSE;
  /* An input method that is composing, as for Chinese, needs these keys itself. */
  if (gtk_text_view_im_context_filter_keypress (
          self->view, gtk_event_controller_get_current_event (controller)))
    return TRUE;
  return is_enter ? enter (self) : recall (self, key == GDK_KEY_Up);
}

static gboolean
kg_console_input_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KG_CONSOLE_INPUT (widget)->view));
}

static void
kg_console_input_dispose (GObject *object)
{
  g_clear_object (&KG_CONSOLE_INPUT (object)->database);

  G_OBJECT_CLASS (kg_console_input_parent_class)->dispose (object);
}

static void
kg_console_input_class_init (KgConsoleInputClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_console_input_dispose;
  kg_keyboard_set_grab_focus (klass, kg_console_input_grab_focus);
  g_signal_new ("entered", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);
  g_type_ensure (KG_TYPE_CONSOLE_HINTS);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/kg-console-input.ui");
  gtk_widget_class_bind_template_child (widget_class, KgConsoleInput, hints);
  gtk_widget_class_bind_template_child (widget_class, KgConsoleInput, prompt);
  gtk_widget_class_bind_template_child (widget_class, KgConsoleInput, view);
  gtk_widget_class_bind_template_callback (widget_class, chosen_cb);
  gtk_widget_class_bind_template_callback (widget_class, key_pressed_cb);
}

static void
kg_console_input_init (KgConsoleInput *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->buffer = gtk_text_view_get_buffer (self->view);
  g_signal_connect_object (self->buffer, "notify::cursor-position", G_CALLBACK (cursor_moved_cb),
                           self, G_CONNECT_SWAPPED);
}
