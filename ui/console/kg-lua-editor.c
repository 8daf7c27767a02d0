#include "console/kg-lua-editor.h"

#include "connections/kg-confirm.h"
#include "console/kg-console-output.h"
#include "kg-script.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-modifiers.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

#define MAX_FILE_SIZE (1024 * 1024)

struct _KgLuaEditor
{
  AdwBin parent_instance;

  GtkTextView *view;
  GtkEditable *keys;
  GtkEditable *arguments;
  GtkStack *buttons;
  KgConsoleOutput *output;

  KgDatabase *database;
  GtkTextBuffer *buffer; /* the session's */

  /* While a script runs. */
  KgRequest *request;
  KgConnection *connection;
  gint64 sent_at;
};

G_DEFINE_FINAL_TYPE (KgLuaEditor, kg_lua_editor, ADW_TYPE_BIN)

static char *
dup_script (KgLuaEditor *self)
{
  char *text;

  g_object_get (self->buffer, "text", &text, NULL);
  return text;
}

static void
select_faulty_line (KgLuaEditor *self, const char *message)
{
  const char *place = strstr (message, "user_script:");
  int line = place != NULL ? g_ascii_strtoull (place + strlen ("user_script:"), NULL, 10) : 0;
  GtkTextIter start, end;

  if (line < 1 || !gtk_text_buffer_get_iter_at_line (self->buffer, &start, line - 1))
    return;
  end = start;
  if (!gtk_text_iter_ends_line (&end))
    gtk_text_iter_forward_to_line_end (&end);
  gtk_text_buffer_select_range (self->buffer, &start, &end);
  gtk_text_view_scroll_mark_onscreen (self->view, gtk_text_buffer_get_insert (self->buffer));
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
finish (KgLuaEditor *self, const GError *error)
{
  g_clear_pointer (&self->request, kg_request_unref);
  g_clear_object (&self->connection);
  gtk_stack_set_visible_child_name (self->buttons, "run");
  if (error == NULL)
    return;
  kg_console_output_add_error (self->output, error);
  select_faulty_line (self, error->message);
}

static void
answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgLuaEditor) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_connection_send_finish (KG_CONNECTION (source), result, &error);
  g_autofree char *time =
      g_strdup_printf (_ ("Answered in %.1f ms"), (g_get_monotonic_time () - self->sent_at) / 1e3);

  if (reply != NULL)
    {
      kg_console_output_add_reply (self->output, reply, NULL);
      kg_console_output_add (self->output, KG_OUTPUT_NOTE, time);
    }
  finish (self, error);
  g_signal_emit_by_name (self, "wrote");
}

static void
leased_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgLuaEditor) self = user_data;
  g_autoptr (GError) error = NULL;

  self->connection = kg_database_lease_finish (KG_DATABASE (source), result, &error);
  if (self->connection == NULL)
    {
      finish (self, error);
      return;
    }
  self->sent_at = g_get_monotonic_time ();
  kg_connection_send_async (self->connection, kg_request_ref (self->request), NULL, answered_cb,
                            g_object_ref (self));
}

static void
send_script (KgLuaEditor *self)
{
  g_autoptr (GBytes) key = NULL;

  if (!kg_request_has_word (self->request, 2, "0"))
    {
      gsize size;
      const char *name = kg_request_get_argument (self->request, 3, &size);

      key = g_bytes_new (name, size);
    }
  kg_database_lease_async (self->database, key, NULL, leased_cb, g_object_ref (self));
}

static void
confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  if (kg_confirm_destructive_finish (result))
    send_script (KG_LUA_EDITOR (source));
  else
    finish (KG_LUA_EDITOR (source), NULL);
}

static void
run_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  KgLuaEditor *self = KG_LUA_EDITOR (widget);
  KgSession *session = kg_database_get_session (self->database);
  g_autofree char *script = dup_script (self);
  g_autoptr (GError) error = NULL;

  if (self->request != NULL)
    return;
  kg_console_output_clear (self->output);
  self->request = kg_script_new_eval (script, gtk_editable_get_text (self->keys),
                                      gtk_editable_get_text (self->arguments), &error);
  gtk_stack_set_visible_child_name (self->buttons, "stop");
  if (self->request == NULL)
    finish (self, error);
  else if (kg_session_get_profile (session)->production && !kg_session_get_read_only (session))
    kg_confirm_destructive_async (widget, session, _ ("Run This Script?"),
                                  _ ("What a script changes cannot be undone."), _ ("_Run"),
                                  confirmed_cb, NULL);
  else
    send_script (self);
}

static void
killed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgLuaEditor) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);

  if (reply == NULL && self->request != NULL)
    kg_console_output_add_error (self->output, error);
}

static void
stop_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  KgLuaEditor *self = KG_LUA_EDITOR (widget);

  if (self->connection == NULL)
    return;
  kg_console_output_add (
      self->output, KG_OUTPUT_NOTE,
      _ ("Stopping. The server listens once the script has passed its time limit."));
  kg_database_send_to_async (self->database, kg_connection_get_address (self->connection),
                             kg_request_new ("SCRIPT KILL", NULL), NULL, killed_cb,
                             g_object_ref (self));
}

static void
file_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgLuaEditor) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  GtkTextIter start, end;
  gsize size;

  if (!g_file_load_partial_contents_finish (G_FILE (source), result, &text, &size, NULL, &error))
    kg_toast_error (GTK_WIDGET (self), error);
  else if (size > MAX_FILE_SIZE || !g_utf8_validate_len (text, size, NULL))
    kg_toast (GTK_WIDGET (self), _ ("A script must be UTF-8 text of at most 1 MB"));
  else
    {
      /* As one step that Undo takes back, since it replaces what was typed. */
      gtk_text_buffer_begin_user_action (self->buffer);
      gtk_text_buffer_get_bounds (self->buffer, &start, &end);
      gtk_text_buffer_delete (self->buffer, &start, &end);
      gtk_text_buffer_insert (self->buffer, &start,
                              text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0), -1);
      gtk_text_buffer_end_user_action (self->buffer);
    }
}

static gboolean
is_small_so_far (const char *text, goffset size, gpointer user_data)
{
  return size <= MAX_FILE_SIZE;
}

static void
open_chosen_cb (GFile *file, gpointer user_data)
{
  g_autoptr (KgLuaEditor) self = user_data;

  if (file != NULL)
    g_file_load_partial_contents_async (file, NULL, is_small_so_far, file_loaded_cb,
                                        g_object_ref (self));
}

static void
file_saved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) self = user_data;
  g_autoptr (GError) error = NULL;

  if (g_file_replace_contents_finish (G_FILE (source), result, NULL, &error))
    kg_toast (self, _ ("The script is saved"));
  else
    kg_toast_error (self, error);
}

static void
save_chosen_cb (GFile *file, gpointer user_data)
{
  g_autoptr (KgLuaEditor) self = user_data;
  g_autofree char *script = dup_script (self);
  g_autoptr (GBytes) bytes = g_bytes_new (script, strlen (script));

  if (file != NULL)
    g_file_replace_contents_bytes_async (file, bytes, NULL, FALSE, G_FILE_CREATE_PRIVATE, NULL,
                                         file_saved_cb, g_object_ref (self));
}

static void
file_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  if (g_str_equal (action, "lua.open"))
    kg_choose_file_to_open (widget, _ ("Open a Script"), "lua", open_chosen_cb,
                            g_object_ref (widget));
  else
    kg_choose_file_to_save (widget, _ ("Save the Script"), "script.lua", save_chosen_cb,
                            g_object_ref (widget));
}

static void
entry_activated_cb (GtkWidget *self)
{
  run_activated (self, NULL, NULL);
}

static void
update_scheme (GtkSourceBuffer *buffer)
{
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  gtk_source_buffer_set_style_scheme (buffer, gtk_source_style_scheme_manager_get_scheme (
                                                  gtk_source_style_scheme_manager_get_default (),
                                                  dark ? "Adwaita-dark" : "Adwaita"));
}

static GtkTextBuffer *
get_buffer (KgSession *session)
{
  GtkSourceBuffer *buffer = g_object_get_data (G_OBJECT (session), "lua-script");

  if (buffer != NULL)
    return GTK_TEXT_BUFFER (buffer);
  buffer = gtk_source_buffer_new_with_language (
      gtk_source_language_manager_get_language (gtk_source_language_manager_get_default (), "lua"));
  gtk_text_buffer_set_text (GTK_TEXT_BUFFER (buffer), "return { KEYS, ARGV, redis.call('PING') }\n",
                            -1);
  g_object_set_data_full (G_OBJECT (session), "lua-script", buffer, g_object_unref);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (update_scheme), buffer, G_CONNECT_SWAPPED);
  update_scheme (buffer);
  return GTK_TEXT_BUFFER (buffer);
}

static gboolean
kg_lua_editor_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KG_LUA_EDITOR (widget)->view));
}

static void
kg_lua_editor_dispose (GObject *object)
{
  g_clear_object (&KG_LUA_EDITOR (object)->database);

  G_OBJECT_CLASS (kg_lua_editor_parent_class)->dispose (object);
}

static void
kg_lua_editor_class_init (KgLuaEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kg_lua_editor_dispose;
  kg_keyboard_set_grab_focus (klass, kg_lua_editor_grab_focus);
  g_signal_new ("wrote", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "lua.run", NULL, run_activated);
  gtk_widget_class_install_action (widget_class, "lua.stop", NULL, stop_activated);
  gtk_widget_class_install_action (widget_class, "lua.open", NULL, file_activated);
  gtk_widget_class_install_action (widget_class, "lua.save", NULL, file_activated);

  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  g_type_ensure (KG_TYPE_CONSOLE_OUTPUT);
  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-lua-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, KgLuaEditor, view);
  gtk_widget_class_bind_template_child (widget_class, KgLuaEditor, keys);
  gtk_widget_class_bind_template_child (widget_class, KgLuaEditor, arguments);
  gtk_widget_class_bind_template_child (widget_class, KgLuaEditor, buttons);
  gtk_widget_class_bind_template_child (widget_class, KgLuaEditor, output);
  gtk_widget_class_bind_template_callback (widget_class, entry_activated_cb);
}

static void
kg_lua_editor_init (KgLuaEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  kg_add_primary_shortcut (self, GTK_PHASE_CAPTURE, GDK_KEY_Return, "lua.run");
}

GtkWidget *
kg_lua_editor_new (KgDatabase *database)
{
  KgLuaEditor *self = g_object_new (KG_TYPE_LUA_EDITOR, NULL);
  /* Translators: %s is Ctrl, or Cmd on macOS. */
  g_autofree char *hint = g_strdup_printf (
      _ ("%s+Enter runs the script, and its result appears here."), KG_PRIMARY_NAME);

  kg_lua_editor_set_database (self, database);
  kg_console_output_add (self->output, KG_OUTPUT_NOTE, hint);
  return GTK_WIDGET (self);
}

void
kg_lua_editor_set_database (KgLuaEditor *self, KgDatabase *database)
{
  self->buffer = get_buffer (kg_database_get_session (database));
  gtk_text_view_set_buffer (self->view, self->buffer);
  g_set_object (&self->database, database);
}
