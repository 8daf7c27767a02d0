#include "browser/kg-browser-private.h"

#include "editors/kg-commit.h"
#include "editors/kg-new-key-dialog.h"
#include "kg-label.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-typing.h"

#include <glib/gi18n.h>

#define MENU_LABEL_CHARS 48
#define MAX_NAMES_COPIED 100000

static KgKeyRows *
rows_of (KgBrowser *self)
{
  return kg_key_view_get_rows (self->view);
}

static gboolean
get_selected_row (KgBrowser *self, KgKeyRow *row)
{
  return kg_key_rows_get (rows_of (self), kg_key_rows_get_only_selected (rows_of (self)), row);
}

/* NULL unless the selection is one key. */
static GBytes *
dup_selected_key (KgBrowser *self)
{
  KgKeyRow row;

  return get_selected_row (self, &row) && !row.is_folder ? kg_key_name_dup_bytes (row.name) : NULL;
}

static void
key_event_cb (GtkWidget *widget,
              KgDatabase *database,
              KgKeyEvent event,
              GBytes *key,
              GBytes *new_key)
{
  KgBrowser *self = KG_BROWSER (widget);

  kg_browser_update_key (self, database, key);
  g_signal_emit_by_name (self, "key-event", database, event, key, new_key);
  if (kg_database_get_number (database) != kg_database_get_number (self->database))
    return;

  if (event == KG_KEY_CREATED || event == KG_KEY_RENAMED)
    kg_browser_reveal (self, new_key != NULL ? new_key : key);
  if (event == KG_KEY_CREATED)
    kg_browser_choose_key (self, key, TRUE);
}

static void
key_action_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  KgBrowser *self = user_data;
  g_autoptr (GBytes) key = dup_selected_key (self);
  const char *name = g_action_get_name (G_ACTION (action));
  GtkWidget *widget = GTK_WIDGET (self);

  if (key == NULL)
    return;
  if (g_str_equal (name, "open"))
    kg_browser_choose_key (self, key, TRUE);
  else if (g_str_equal (name, "rename"))
    kg_key_action_rename (widget, self->database, key, key_event_cb);
  else if (g_str_equal (name, "ttl"))
    kg_key_action_set_ttl (widget, self->database, key, key_event_cb);
  else if (g_str_equal (name, "duplicate"))
    kg_key_action_duplicate (widget, self->database, key, key_event_cb);
  else
    kg_key_action_copy_command (widget, self->database, key);
}

static void
copy_to (KgBulk *bulk)
{
  g_signal_emit_by_name (bulk->browser, "copy-wanted", bulk);
}

static void
clone_to_local (KgBulk *bulk)
{
  g_signal_emit_by_name (bulk->browser, "clone-wanted", bulk);
}

/* Each acts on the selection, and under the same name with "-all" on every key in the list. */
static const struct
{
  const char *name;
  const char *name_for_all;
  void (*start) (KgBulk *bulk);
  gboolean writes;
} bulk_actions[] = {
  { "delete", "delete-all", kg_bulk_delete, TRUE },
  { "retime", "retime-all", kg_bulk_retime, TRUE },
  { "export", "export-all", kg_bulk_export },
  { "search", "search-all", kg_bulk_search },
  { "copy-to", "copy-to-all", copy_to },
  { "clone", "clone-all", clone_to_local },
};

typedef struct
{
  KgBulk *bulk;
  void (*start) (KgBulk *bulk);
} Pending;

static void
gathered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Pending *pending = user_data;
  g_autoptr (KgBulk) bulk = pending->bulk;

  kg_key_list_unref (bulk->keys);
  bulk->keys = kg_key_rows_gather_finish (result);
  if (bulk->browser != NULL && bulk->keys->length > 0)
    pending->start (bulk);
}

/* The bulk is made at once, so that it has the database and the filter of the selection. */
static void
act_on_selection (KgBrowser *self, void (*start) (KgBulk *bulk))
{
  g_autoptr (KgKeyList) none = kg_key_list_new ();
  Pending pending = { kg_bulk_new (self, none), start };

  kg_key_rows_gather_async (rows_of (self), gathered_cb, g_memdup2 (&pending, sizeof pending));
}

static void
act_on_all (KgBrowser *self, void (*start) (KgBulk *bulk))
{
  g_autoptr (KgBulk) bulk =
      kg_bulk_new (self, kg_key_layout_get_keys (kg_key_tree_get_layout (self->tree)));

  if (bulk->keys->length > 0)
    start (bulk);
}

static void
bulk_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  KgBrowser *self = user_data;
  const char *name = g_action_get_name (G_ACTION (action));
  g_autoptr (GBytes) key = g_str_equal (name, "delete") ? dup_selected_key (self) : NULL;

  kg_key_view_cancel_choice (self->view);
  if (key != NULL)
    kg_key_action_delete (GTK_WIDGET (self), self->database, key, key_event_cb);
  for (gsize i = 0; key == NULL && i < G_N_ELEMENTS (bulk_actions); i++)
    if (g_str_equal (name, bulk_actions[i].name))
      act_on_selection (self, bulk_actions[i].start);
    else if (g_str_equal (name, bulk_actions[i].name_for_all))
      act_on_all (self, bulk_actions[i].start);
}

static void
import_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (KgKeyList) none = kg_key_list_new ();
  g_autoptr (KgBulk) bulk = kg_bulk_new (self, none);

  kg_bulk_import (bulk);
}

static void
undo_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_bulk_undo (KG_BROWSER (self)->last_change);
}

static void
end_search_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_browser_show_found (self, NULL, NULL);
}

static void
new_key_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  KgBrowser *self = user_data;
  g_autoptr (GBytes) prefix = NULL;
  KgKeyRow row;

  if (get_selected_row (self, &row))
    prefix = g_bytes_new (row.name->text, row.is_folder ? row.prefix_length : row.label_start);
  kg_new_key_dialog_present (GTK_WIDGET (self), self->database, prefix, key_event_cb);
}

static void
append_name (GString *text, const KgKeyName *name)
{
  g_autofree char *escaped = NULL;

  if (!g_utf8_validate_len (name->text, name->length, NULL))
    escaped = kg_escape (name->text, name->length);
  if (text->len > 0)
    g_string_append_c (text, '\n');
  g_string_append_len (text, escaped != NULL ? escaped : name->text,
                       escaped != NULL ? -1 : (gssize) name->length);
}

static void
copy_names (KgBulk *bulk)
{
  KgBrowser *self = bulk->browser;
  KgKeyList *keys = bulk->keys;
  g_autoptr (GString) text = g_string_new (NULL);

  if (keys->length > MAX_NAMES_COPIED)
    {
      kg_toast (GTK_WIDGET (self), _ ("At most 100,000 names can be copied"));
      return;
    }
  for (guint i = 0; i < keys->length; i++)
    append_name (text, keys->names[i]);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text->str);
  kg_toast (GTK_WIDGET (self), ngettext ("Copied %u name", "Copied %u names", keys->length),
            keys->length);
}

static void
copy_names_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  act_on_selection (self, copy_names);
}

static void
favourite_cb (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  KgBrowser *self = user_data;
  g_autoptr (GBytes) key = dup_selected_key (self);
  gboolean is_wanted = g_variant_get_boolean (state);
  g_autofree char *notice = NULL;

  if (key == NULL)
    {
      kg_toast (GTK_WIDGET (self), "%s", _ ("Select one key in the list first"));
      return;
    }
  kg_key_prefs_set_favourite (self->prefs, kg_database_get_number (self->database), key, is_wanted);
  notice = kg_sentence_about (
      is_wanted ? _ ("Added “%s” to the favourites") : _ ("Removed “%s” from the favourites"), key);
  kg_toast (GTK_WIDGET (self), "%s", notice);
  kg_browser_update_actions (self);
}

static void
open_favourite_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (GBytes) key = g_variant_get_data_as_bytes (parameter);

  gtk_editable_set_text (KG_BROWSER (self)->filter_entry, "");
  kg_browser_reveal (self, key);
  kg_browser_choose_key (self, key, TRUE);
}

static void
forget_favourites_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  KgBrowser *self = user_data;
  int database = kg_database_get_number (self->database);
  g_autoptr (GPtrArray) keys = kg_key_prefs_dup_favourites (self->prefs, database);

  for (guint i = 0; i < keys->len; i++)
    kg_key_prefs_set_favourite (self->prefs, database, keys->pdata[i], FALSE);
  kg_browser_update_actions (self);
}

static void
set_glob (KgBrowser *self, gboolean is_glob)
{
  g_action_group_change_action_state (G_ACTION_GROUP (self->actions), "glob",
                                      g_variant_new_boolean (is_glob));
}

static void
repeat_search_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  KgBrowser *self = user_data;
  const char *search = g_variant_get_string (parameter, NULL);

  gtk_editable_set_text (self->filter_entry, search + 1);
  set_glob (self, search[0] == 'g');
}

static void
forget_searches_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_key_prefs_clear_searches (KG_BROWSER (self)->prefs);
}

static void
glob_cb (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  KgBrowser *self = user_data;

  g_simple_action_set_state (action, state);
  self->is_glob = g_variant_get_boolean (state);
  g_object_set (self->filter_entry, "placeholder-text",
                self->is_glob ? _ ("Glob, as user:*") : _ ("Filter keys"), NULL);
  kg_browser_apply_filter (self);
}

static void
use_glob_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  set_glob (self, TRUE);
}

static void
type_cb (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  KgBrowser *self = user_data;
  const char *type = g_variant_get_string (state, NULL);
  g_autofree char *label = g_ascii_strup (g_str_equal (type, "ReJSON-RL") ? "json" : type, -1);

  g_simple_action_set_state (action, state);
  kg_profile_set_text (&self->type, type);
  gtk_menu_button_set_label (self->type_button, self->type != NULL ? label : _ ("Type"));
  if (self->type != NULL)
    gtk_widget_add_css_class (GTK_WIDGET (self->type_button), "accent");
  else
    gtk_widget_remove_css_class (GTK_WIDGET (self->type_button), "accent");
  kg_browser_refresh (self);
}

static void
flat_cb (GSimpleAction *action, GVariant *state, gpointer self)
{
  g_simple_action_set_state (action, state);
  kg_key_prefs_set_flat (KG_BROWSER (self)->prefs, g_variant_get_boolean (state));
  kg_browser_apply_separator (self);
}

static void
separator_answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (GtkWidget) entry = user_data;
  KgBrowser *self = g_object_get_data (G_OBJECT (entry), "kg-browser");

  if (answer != KG_ANSWER_ACCEPT)
    return;
  kg_key_prefs_set_separator (self->prefs, gtk_editable_get_text (GTK_EDITABLE (entry)));
  g_action_group_change_action_state (G_ACTION_GROUP (self->actions), "flat",
                                      g_variant_new_boolean (FALSE));
}

static void
separator_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  KgBrowser *self = user_data;
  g_autofree char *separator = kg_key_prefs_dup_separator (self->prefs);
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "text", separator, "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Separator"), -1);
  g_object_set_data_full (G_OBJECT (entry), "kg-browser", g_object_ref (self), g_object_unref);
  kg_typing_mark_kept (entry);
  kg_ask (GTK_WIDGET (self),
          &(KgQuestion){ .heading = _ ("Folder Separator"),
                         .body = _ ("Key names are split into folders at this text."),
                         .child = entry,
                         .accept = _ ("_Apply"),
                         .typing = entry },
          separator_answered_cb, g_object_ref_sink (entry));
}

static void
collapse_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_key_tree_close_all (KG_BROWSER (self)->tree);
}

static void
refresh_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_browser_refresh (self);
}

static void
stop_cb (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kg_key_loader_stop (KG_BROWSER (self)->loader);
}

static void
resume_cb (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  KgBrowser *self = user_data;

  kg_key_loader_resume (self->loader, kg_key_tree_get_filter (self->tree));
}

/* Takes @text. An underscore in a menu's label would mark a mnemonic. */
static void
append_recalled (GMenu *menu, char *text, const char *action, GVariant *target)
{
  g_autoptr (GString) label = g_string_new (text);
  g_autoptr (GMenuItem) item = NULL;

  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
  g_free (text);
}

static void
fill_recall_menu (GtkMenuButton *button, gpointer user_data)
{
  KgBrowser *self = user_data;
  g_autoptr (GPtrArray) keys =
      kg_key_prefs_dup_favourites (self->prefs, kg_database_get_number (self->database));
  g_auto (GStrv) searches = kg_key_prefs_dup_searches (self->prefs);
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) favourites = g_menu_new ();
  g_autoptr (GMenu) recent = g_menu_new ();
  g_autoptr (GMenu) clearing = g_menu_new ();

  for (guint i = 0; i < keys->len; i++)
    append_recalled (favourites,
                     kg_label_for_key (g_bytes_get_data (keys->pdata[i], NULL),
                                       g_bytes_get_size (keys->pdata[i]), MENU_LABEL_CHARS, NULL),
                     "browser.open-favourite",
                     g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, keys->pdata[i], TRUE));
  for (char **search = searches; *search != NULL && **search != '\0'; search++)
    append_recalled (recent, kg_label_new (*search + 1, strlen (*search + 1), MENU_LABEL_CHARS),
                     "browser.repeat-search", g_variant_new_string (*search));

  if (keys->len > 0)
    g_menu_append (clearing, _ ("Clear Favourites"), "browser.forget-favourites");
  else
    g_menu_append (favourites, _ ("Right-click a key to add it"), "browser.none");
  if (searches[0] != NULL)
    g_menu_append (clearing, _ ("Clear Recent Searches"), "browser.forget-searches");
  else
    g_menu_append (recent, _ ("None yet"), "browser.none");

  g_menu_append_section (menu, _ ("Favourites"), G_MENU_MODEL (favourites));
  g_menu_append_section (menu, _ ("Recent Searches"), G_MENU_MODEL (recent));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (clearing));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

void
kg_browser_show_menu (KgBrowser *self, double x, double y)
{
  g_autoptr (GBytes) key = dup_selected_key (self);
  GtkWidget *parent = adw_bin_get_child (ADW_BIN (self));

  g_clear_pointer ((GtkWidget **) &self->context_menu, gtk_widget_unparent);
  self->context_menu = GTK_POPOVER_MENU (
      gtk_popover_menu_new_from_model (key != NULL ? self->key_menu : self->group_menu));
  gtk_widget_set_parent (GTK_WIDGET (self->context_menu), parent);
  gtk_widget_translate_coordinates (GTK_WIDGET (self->view), parent, x, y, &x, &y);
  g_object_set (self->context_menu, "has-arrow", FALSE, "halign", GTK_ALIGN_START, "pointing-to",
                &(GdkRectangle){ (int) x, (int) y, 1, 1 }, NULL);
  gtk_popover_popup (GTK_POPOVER (self->context_menu));
}

static GSimpleAction *
action_named (KgBrowser *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name));
}

void
kg_browser_update_actions (KgBrowser *self)
{
  g_autoptr (GBytes) key = dup_selected_key (self);
  gboolean has_selection = kg_key_rows_get_n_selected (rows_of (self)) > 0;
  gboolean can_write = !kg_session_get_read_only (kg_database_get_session (self->database));
  int database = kg_database_get_number (self->database);

  g_simple_action_set_enabled (action_named (self, "new-key"), can_write);
  g_simple_action_set_enabled (action_named (self, "rename"), can_write && key != NULL);
  g_simple_action_set_enabled (action_named (self, "ttl"), can_write && key != NULL);
  g_simple_action_set_enabled (action_named (self, "duplicate"), can_write && key != NULL);
  g_simple_action_set_enabled (action_named (self, "import"), can_write);
  g_simple_action_set_enabled (action_named (self, "undo"), can_write && self->last_change != NULL
                                                                && self->last_change->undo != NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (bulk_actions); i++)
    {
      gboolean is_allowed = can_write || !bulk_actions[i].writes;

      g_simple_action_set_enabled (action_named (self, bulk_actions[i].name),
                                   is_allowed && has_selection);
      g_simple_action_set_enabled (action_named (self, bulk_actions[i].name_for_all), is_allowed);
    }
  g_simple_action_set_enabled (action_named (self, "copy-names"), has_selection);
  g_simple_action_set_state (
      action_named (self, "favourite"),
      g_variant_new_boolean (key != NULL
                             && kg_key_prefs_is_favourite (self->prefs, database, key)));
}

void
kg_browser_add_actions (KgBrowser *self)
{
  const GActionEntry entries[] = {
    { "open", key_action_cb },
    { "rename", key_action_cb },
    { "ttl", key_action_cb },
    { "duplicate", key_action_cb },
    { "copy-command", key_action_cb },
    { "import", import_cb },
    { "undo", undo_cb },
    { "end-search", end_search_cb },
    { "new-key", new_key_cb },
    { "copy-names", copy_names_cb },
    { "favourite", NULL, NULL, "false", favourite_cb },
    { "open-favourite", open_favourite_cb, "ay" },
    { "forget-favourites", forget_favourites_cb },
    { "repeat-search", repeat_search_cb, "s" },
    { "forget-searches", forget_searches_cb },
    { "glob", NULL, NULL, "false", glob_cb },
    { "use-glob", use_glob_cb },
    { "type", NULL, "s", "''", type_cb },
    { "flat", NULL, NULL, kg_key_prefs_get_flat (self->prefs) ? "true" : "false", flat_cb },
    { "separator", separator_cb },
    { "collapse", collapse_cb },
    { "refresh", refresh_cb },
    { "stop", stop_cb },
    { "resume", resume_cb },
  };

  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  for (gsize i = 0; i < G_N_ELEMENTS (bulk_actions); i++)
    g_action_map_add_action_entries (G_ACTION_MAP (self->actions),
                                     (GActionEntry[]){ { bulk_actions[i].name, bulk_cb },
                                                       { bulk_actions[i].name_for_all, bulk_cb } },
                                     2, self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "browser", G_ACTION_GROUP (self->actions));
  gtk_menu_button_set_create_popup_func (self->recall_button, fill_recall_menu, self, NULL);
  g_signal_connect_object (rows_of (self), "selection-changed",
                           G_CALLBACK (kg_browser_update_actions), self, G_CONNECT_SWAPPED);
}
