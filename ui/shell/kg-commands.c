#include "shell/kg-commands.h"

#include "widgets/kg-modifiers.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define PRIMARY KG_PRIMARY

#define GENERAL N_ ("General")
#define SERVERS N_ ("Servers")
#define KEYS N_ ("Keys")
#define LIST N_ ("In the List of Keys")
#define VALUE N_ ("In a Key’s Tab")
#define TOOLS N_ ("In Tools")
#define TABS N_ ("Tabs")

/* clang-format off */
const KgCommand kg_commands[] = {
  { GENERAL, N_("Command Palette"), "win.palette", PRIMARY "k" },
  { GENERAL, N_("Show or Hide the Sidebar"), "win.sidebar", "F9" },
  { GENERAL, N_("Next Pane, or Out of an Editor"), NULL, "F6" },
  { GENERAL, N_("Previous Pane"), NULL, "<Shift>F6" },
  { GENERAL, N_("Resize Panes with the Arrows"), NULL, "F8" },
  { GENERAL, N_("Resize the Columns of a Table"), NULL, "<Shift>F8" },
  { GENERAL, N_("Main Menu"), NULL, "F10" },
  { GENERAL, N_("Menu of a Row"), NULL, "<Shift>F10" },
  { GENERAL, N_("Undo, While a Notice Offers It"), NULL, "<Alt>u" },
  { GENERAL, N_("Keyboard Shortcuts"), "win.shortcuts", PRIMARY "question" },
  { GENERAL, N_("Preferences"), "win.preferences", PRIMARY "comma" },
  { GENERAL, N_("Zoom In"), "win.zoom(1)", PRIMARY "equal" },
  { GENERAL, N_("Zoom Out"), "win.zoom(-1)", PRIMARY "minus" },
  { GENERAL, N_("Normal Size"), "win.zoom(0)", PRIMARY "0" },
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
  { KEYS, N_("Add to Favourites"), "win.keys::favourite", PRIMARY "d" },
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
  { LIST, N_("Copy Names"), NULL, PRIMARY "c" },

  { VALUE, N_("Find"), NULL, PRIMARY "f" },
  { VALUE, N_("Undo"), NULL, PRIMARY "z" },
  { VALUE, N_("Rename"), NULL, "F2" },
  { VALUE, N_("Delete Selected Rows"), NULL, "Delete" },
  { VALUE, N_("Flip a Bit"), NULL, "space" },
  { VALUE, N_("Zoom the Plot of Places"), NULL, "plus minus" },
  { VALUE, N_("Search Around the Middle of the Plot"), NULL, "Return" },

  { TOOLS, N_("Filter Rows"), NULL, PRIMARY "f" },
  { TOOLS, N_("Sort Rows"), NULL, "<Shift>F10" },
  { TOOLS, N_("Complete a Command"), NULL, "Tab" },
  { TOOLS, N_("Stop a Command"), NULL, "Escape" },
  { TOOLS, N_("Clear the Console"), NULL, PRIMARY "l" },
  { TOOLS, N_("Run the Lua Script"), NULL, PRIMARY "Return" },

  { TABS, N_("Console"), "win.tool::console", PRIMARY "t" },
  { TABS, N_("Close Tab"), "win.close-tab", PRIMARY "w" },
  { TABS, N_("Next Tab"), NULL, "<Control>Tab" },
  { TABS, N_("Previous Tab"), NULL, "<Control><Shift>Tab" },
  { TABS, N_("Go to a Tab"), NULL, "<Alt>1...9" },
  { TABS, N_("Move the Tab Left"), NULL, "<Control><Shift>Page_Up" },
  { TABS, N_("Move the Tab Right"), NULL, "<Control><Shift>Page_Down" },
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

static void
add_shortcut_row (AdwPreferencesGroup *group, const KgCommand *command)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", _ (command->title), NULL);

  adw_action_row_add_suffix (row,
                             g_object_new (GTK_TYPE_SHORTCUT_LABEL, "accelerator",
                                           command->accelerator, "valign", GTK_ALIGN_CENTER, NULL));
  adw_preferences_group_add (group, GTK_WIDGET (row));
}

void
kg_commands_present_shortcuts (GtkWindow *parent)
{
  AdwPreferencesPage *page = g_object_new (ADW_TYPE_PREFERENCES_PAGE, "vexpand", TRUE, NULL);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
  GtkEventController *keys = gtk_shortcut_controller_new ();
  AdwPreferencesGroup *group = NULL;
  GtkWidget *window;

  for (const KgCommand *command = kg_commands; command->title != NULL; command++)
    {
      if (group == NULL || !g_str_equal (command->group, command[-1].group))
        {
          group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", _ (command->group), NULL);
          adw_preferences_page_add (page, group);
        }
      if (command->accelerator != NULL)
        add_shortcut_row (group, command);
    }
  gtk_box_append (box, adw_header_bar_new ());
  gtk_box_append (box, GTK_WIDGET (page));
  window = g_object_new (ADW_TYPE_WINDOW, "title", _ ("Keyboard Shortcuts"), "content", box,
                         "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE,
                         "default-width", 520, "default-height", 600, NULL);
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys), gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_Escape, 0),
                                                        gtk_named_action_new ("window.close")));
  gtk_widget_add_controller (window, keys);
  gtk_window_present (GTK_WINDOW (window));
}
