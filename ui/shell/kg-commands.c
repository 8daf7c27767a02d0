#include "shell/kg-commands.h"

#include <glib/gi18n.h>

#ifdef __APPLE__
#define PRIMARY "<Meta>"
#else
#define PRIMARY "<Control>"
#endif

#define GENERAL N_ ("General")
#define SERVERS N_ ("Servers")
#define KEYS N_ ("Keys")
#define LIST N_ ("In the List of Keys")
#define TABS N_ ("Tabs")

/* clang-format off */
const KgCommand kg_commands[] = {
  { GENERAL, N_("Command Palette"), "win.palette", PRIMARY "k" },
  { GENERAL, N_("Show or Hide the Sidebar"), "win.sidebar", "F9" },
  { GENERAL, N_("Keyboard Shortcuts"), "win.shortcuts", PRIMARY "question" },
  { GENERAL, N_("Follow System Style"), "win.style::system" },
  { GENERAL, N_("Light Style"), "win.style::light" },
  { GENERAL, N_("Dark Style"), "win.style::dark" },
  { GENERAL, N_("About Keyglass"), "win.about" },
  { GENERAL, N_("Quit"), "win.quit", PRIMARY "q" },

  { SERVERS, N_("Add Connection"), "win.add-connection", PRIMARY "<Shift>n" },
  { SERVERS, N_("Import Connections"), "win.import-connections" },
  { SERVERS, N_("Export Connections"), "win.export-connections" },
  { SERVERS, N_("Start Local Server"), "win.start-local" },
  { SERVERS, N_("New Local Server"), "win.new-instance" },
  { SERVERS, N_("New Server from redis.conf"), "win.open-config" },
  { SERVERS, N_("Open RDB File"), "win.open-snapshot", PRIMARY "o" },
  { SERVERS, N_("Choose Database"), "win.choose-database", PRIMARY "b" },
  { SERVERS, N_("Allow or Refuse Writes"), "win.lock" },
  { SERVERS, N_("Disconnect"), "win.disconnect" },

  { KEYS, N_("Filter Keys"), "win.find", PRIMARY "f" },
  { KEYS, N_("New Key"), "win.keys::new-key", PRIMARY "n" },
  { KEYS, N_("Save Changes"), "win.save", PRIMARY "s" },
  { KEYS, N_("Reload"), "win.refresh", "F5" },
  { KEYS, N_("Switch Between Tree and Flat List"), "win.keys::flat" },
  { KEYS, N_("Collapse All Folders"), "win.keys::collapse" },
  { KEYS, N_("Search Inside Values"), "win.keys::search-all", PRIMARY "<Shift>f" },
  { KEYS, N_("Import Keys"), "win.keys::import" },
  { KEYS, N_("Export Listed Keys"), "win.keys::export-all" },
  { KEYS, N_("Copy Listed Keys to Another Server"), "win.keys::copy-to-all" },
  { KEYS, N_("Set the TTLs of Listed Keys"), "win.keys::retime-all" },

  { LIST, N_("Open in a Tab That Stays"), NULL, "Return" },
  { LIST, N_("Close or Open a Folder"), NULL, "Left Right" },
  { LIST, N_("Rename"), NULL, "F2" },
  { LIST, N_("Delete"), NULL, "Delete" },
  { LIST, N_("Copy Names"), NULL, "<Control>c" },
  { LIST, N_("Add to Favourites"), NULL, "<Control>d" },
  { LIST, N_("Menu"), NULL, "<Shift>F10" },

  { TABS, N_("Console"), "win.tool::console", PRIMARY "t" },
  { TABS, N_("Close Tab"), "win.close-tab", PRIMARY "w" },
  { TABS, N_("Next Tab"), NULL, "<Control>Tab" },
  { TABS, N_("Previous Tab"), NULL, "<Control><Shift>Tab" },
  { NULL },
};
/* clang-format on */

/* On the window and not the application, so that a focused editor may have a key for itself. */
void
kg_commands_add_shortcuts (GtkWidgetClass *window_class)
{
  for (const KgCommand *command = kg_commands; command->title != NULL; command++)
    {
      g_autoptr (GtkShortcut) shortcut = NULL;
      g_autoptr (GVariant) target = NULL;
      g_autofree char *name = NULL;

      if (command->action == NULL || command->accelerator == NULL)
        continue;
      g_action_parse_detailed_name (command->action, &name, &target, NULL);
      shortcut = gtk_shortcut_new (gtk_shortcut_trigger_parse_string (command->accelerator),
                                   gtk_named_action_new (name));
      gtk_shortcut_set_arguments (shortcut, target);
      gtk_widget_class_add_shortcut (window_class, shortcut);
    }
}

static void G_GNUC_PRINTF (2, 3) append_markup (GString *markup, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_markup_vprintf_escaped (format, arguments);
  va_end (arguments);
  g_string_append (markup, text);
}

/* GTK lets only a GtkBuilder fill this window. */
void
kg_commands_present_shortcuts (GtkWindow *parent)
{
  g_autoptr (GString) markup = g_string_new (
      "<interface><object class='GtkShortcutsWindow' id='window'><child>"
      "<object class='GtkShortcutsSection'><property name='max-height'>10</property>");
  g_autoptr (GtkBuilder) builder = NULL;
  GObject *window;

  for (const KgCommand *command = kg_commands; command->title != NULL; command++)
    {
      if (command == kg_commands || !g_str_equal (command->group, command[-1].group))
        append_markup (
            markup, "<child><object class='GtkShortcutsGroup'><property name='title'>%s</property>",
            _ (command->group));
      if (command->accelerator != NULL)
        append_markup (markup,
                       "<child><object class='GtkShortcutsShortcut'>"
                       "<property name='title'>%s</property>"
                       "<property name='accelerator'>%s</property></object></child>",
                       _ (command->title), command->accelerator);
      if (g_strcmp0 (command->group, command[1].group) != 0)
        g_string_append (markup, "</object></child>");
    }
  g_string_append (markup, "</object></child></object></interface>");

  builder = gtk_builder_new_from_string (markup->str, -1);
  window = gtk_builder_get_object (builder, "window");
  g_object_set (window, "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  gtk_window_present (GTK_WINDOW (window));
}
