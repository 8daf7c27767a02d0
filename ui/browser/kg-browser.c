#include "browser/kg-browser-private.h"

#include "widgets/kg-modifiers.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define MOST_KEYS_RELOADED_UNASKED 20000

G_DEFINE_FINAL_TYPE (KgBrowser, kg_browser, ADW_TYPE_BIN)

static guint key_chosen_signal;

static KgKeyDetails *
details_of (KgBrowser *self)
{
  return kg_key_loader_get_details (self->loader);
}

/* A key of exactly this name is asked for directly, so it shows before the scan has reached it. */
static void
look_up_exact_keys (KgBrowser *self)
{
  KgKeyFilter *filter = kg_key_tree_get_filter (self->tree);
  g_autoptr (GPtrArray) keys = filter != NULL ? kg_key_filter_dup_exact_keys (filter) : NULL;

  for (guint i = 0; keys != NULL && i < keys->len; i++)
    kg_key_details_look_up (details_of (self), keys->pdata[i]);
}

void
kg_browser_apply_filter (KgBrowser *self)
{
  g_autoptr (KgKeyFilter) filter =
      kg_key_filter_new (gtk_editable_get_text (self->filter_entry), self->is_glob);

  if (filter == NULL && kg_key_tree_get_filter (self->tree) == NULL)
    return;
  kg_key_tree_set_filter (self->tree, filter);
  kg_key_loader_end_search (self->loader);
  kg_key_view_scroll_to_top (self->view);
  look_up_exact_keys (self);
}

void
kg_browser_apply_separator (KgBrowser *self)
{
  g_autofree char *separator = kg_key_prefs_dup_separator (self->prefs);

  kg_key_tree_set_separator (self->tree, kg_key_prefs_get_flat (self->prefs) ? "" : separator);
}

gboolean
kg_browser_is_filtered (KgBrowser *self)
{
  return kg_key_tree_get_filter (self->tree) != NULL || self->type != NULL
         || gtk_widget_get_visible (self->found_bar);
}

void
kg_browser_show_found (KgBrowser *self, KgKeyList *keys, const char *text)
{
  g_autofree char *label = keys != NULL ? g_strdup_printf (_ ("Values with “%s”"), text) : NULL;

  gtk_label_set_text (self->found_label, label);
  gtk_widget_set_visible (self->found_bar, keys != NULL);
  kg_key_tree_set_subset (self->tree, keys);
}

void
kg_browser_show_prefix (KgBrowser *self, const char *prefix)
{
  g_autoptr (GString) glob = g_string_new (NULL);

  for (const char *at = prefix; *at != '\0'; at++)
    g_string_append_printf (glob, "%s%c", strchr ("*?[]\\", *at) != NULL ? "\\" : "", *at);
  gtk_editable_set_text (self->filter_entry, g_string_append_c (glob, '*')->str);
  g_action_group_change_action_state (G_ACTION_GROUP (self->actions), "glob",
                                      g_variant_new_boolean (TRUE));
  kg_key_loader_resume (self->loader, kg_key_tree_get_filter (self->tree));
}

static void
remember_search (KgBrowser *self)
{
  kg_key_prefs_add_search (self->prefs, gtk_editable_get_text (self->filter_entry), self->is_glob);
}

void
kg_browser_choose_key (KgBrowser *self, GBytes *key, gboolean keep)
{
  remember_search (self);
  kg_key_details_look_up (details_of (self), key);
  g_signal_emit (self, key_chosen_signal, 0, key, keep);
}

gboolean
kg_browser_has_key (KgBrowser *self, GBytes *key)
{
  return kg_key_list_find_bytes (kg_key_index_get_keys (kg_key_loader_get_index (self->loader)),
                                 key, NULL);
}

KgKind
kg_browser_recall_kind (KgBrowser *self, GBytes *key)
{
  const char *type = kg_key_details_get (details_of (self), key)->type;

  return type != NULL ? kg_kind_from_type (type) : KG_KIND_NONE;
}

static void
learned_cb (KgBrowser *self, GBytes *key, const char *type)
{
  g_autoptr (KgKeyList) one = NULL;
  g_autoptr (GBytes) name = NULL;

  if (self->wanted_key == NULL || g_str_equal (type, "none"))
    return;

  one = kg_key_list_new ();
  kg_key_list_add_bytes (one, key);
  name = g_bytes_new (one->names[0]->text, one->names[0]->length);
  if (g_bytes_equal (name, self->wanted_key))
    {
      g_clear_pointer (&self->wanted_key, g_bytes_unref);
      kg_key_view_reveal (self->view, key);
      g_signal_emit (self, key_chosen_signal, 0, key, TRUE);
    }
}

/* The name was looked up while it was typed, so there may be no need to wait for the server. */
static void
open_wanted_key_if_known (KgBrowser *self)
{
  KgKeyFilter *filter = kg_key_tree_get_filter (self->tree);
  g_autoptr (GPtrArray) keys = filter != NULL ? kg_key_filter_dup_exact_keys (filter) : NULL;

  for (guint i = 0; keys != NULL && i < keys->len; i++)
    {
      const char *type = kg_key_details_get (details_of (self), keys->pdata[i])->type;

      if (type != NULL)
        learned_cb (self, keys->pdata[i], type);
    }
}

/* Enter opens the key of that name, and has the server search what is not loaded. */
static void
filter_activated_cb (KgBrowser *self)
{
  const char *text = gtk_editable_get_text (self->filter_entry);

  if (text[0] == '\0')
    return;
  kg_browser_apply_filter (self);
  remember_search (self);
  g_clear_pointer (&self->wanted_key, g_bytes_unref);
  self->wanted_key = g_bytes_new (text, strlen (text));
  open_wanted_key_if_known (self);
  kg_key_loader_resume (self->loader, kg_key_tree_get_filter (self->tree));
}

static void
filter_edited_cb (KgBrowser *self)
{
  g_clear_pointer (&self->wanted_key, g_bytes_unref);
  kg_browser_apply_filter (self);
}

static void
filter_stopped_cb (KgBrowser *self)
{
  gtk_editable_set_text (self->filter_entry, "");
}

static gboolean
filter_down_cb (KgBrowser *self, guint keyval)
{
  if (keyval != GDK_KEY_Down)
    return FALSE;
  kg_key_view_focus_first (self->view);
  return TRUE;
}

static void
session_changed_cb (KgBrowser *self, GParamSpec *property, KgSession *session)
{
  if (g_str_equal (property->name, "state")
      && kg_session_get_state (session) == KG_SESSION_CONNECTED)
    {
      kg_key_loader_recount (self->loader);
      kg_browser_catch_up (self);
    }
  kg_browser_update_actions (self);
  kg_browser_update_status (self);
}

static void
drop_database (KgBrowser *self)
{
  if (self->loader != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->tree, self);
      g_signal_handlers_disconnect_by_data (details_of (self), self);
      g_signal_handlers_disconnect_by_data (kg_database_get_session (self->database), self);
      g_object_run_dispose (G_OBJECT (self->loader));
    }
  g_clear_object (&self->loader);
  g_clear_object (&self->tree);
  g_clear_object (&self->database);
  g_clear_pointer (&self->wanted_key, g_bytes_unref);
}

void
kg_browser_set_database (KgBrowser *self, KgDatabase *database)
{
  drop_database (self);
  self->database = g_object_ref (database);
  self->loader = kg_key_loader_new (database);
  self->tree = kg_key_tree_new (kg_key_loader_get_index (self->loader));
  kg_key_view_set_source (self->view, self->tree, details_of (self));

  g_signal_connect_swapped (self->loader, "changed", G_CALLBACK (kg_browser_update_status), self);
  g_signal_connect_swapped (self->tree, "changed", G_CALLBACK (kg_browser_update_status), self);
  g_signal_connect_swapped (details_of (self), "learned", G_CALLBACK (learned_cb), self);
  g_signal_connect_swapped (kg_database_get_session (database), "notify",
                            G_CALLBACK (session_changed_cb), self);
  gtk_widget_set_visible (self->found_bar, FALSE);
  kg_browser_apply_separator (self);
  kg_browser_refresh (self);
  kg_browser_apply_filter (self);
  kg_browser_update_actions (self);
}

void
kg_browser_refresh (KgBrowser *self)
{
  kg_key_loader_restart (self->loader, self->type);
  look_up_exact_keys (self);
}

void
kg_browser_catch_up (KgBrowser *self)
{
  KgSession *session = kg_database_get_session (self->database);

  if (kg_key_loader_get_state (self->loader) == KG_KEY_LOADER_DONE
      && MAX (kg_key_loader_get_total (self->loader), kg_key_tree_get_n_known (self->tree))
             <= MOST_KEYS_RELOADED_UNASKED
      && !kg_session_get_profile (session)->production)
    kg_browser_refresh (self);
  else
    kg_key_details_outdate (details_of (self));
}

gboolean
kg_browser_has_jobs (KgBrowser *self)
{
  return gtk_widget_get_first_child (GTK_WIDGET (self->jobs)) != NULL;
}

void
kg_browser_focus_filter (KgBrowser *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->filter_entry));
  gtk_editable_select_region (self->filter_entry, 0, -1);
}

gboolean
kg_browser_focus_keys (KgBrowser *self)
{
  GtkWidget *view = GTK_WIDGET (self->view);

  return (gtk_widget_get_mapped (view) && gtk_widget_child_focus (view, GTK_DIR_TAB_FORWARD))
         || gtk_widget_grab_focus (GTK_WIDGET (self->filter_entry));
}

void
kg_browser_update_key (KgBrowser *self, KgDatabase *database, GBytes *key)
{
  if (kg_database_get_number (database) != kg_database_get_number (self->database))
    return;
  kg_key_details_look_up (details_of (self), key);
  kg_key_loader_recount (self->loader);
}

void
kg_browser_reveal (KgBrowser *self, GBytes *key)
{
  kg_key_details_look_up (details_of (self), key);
  kg_key_view_reveal (self->view, key);
}

static void
kg_browser_dispose (GObject *object)
{
  KgBrowser *self = KG_BROWSER (object);

  drop_database (self);
  g_clear_pointer (&self->last_change, kg_bulk_unref);
  g_clear_object (&self->prefs);
  g_clear_object (&self->actions);
  g_clear_pointer (&self->type, g_free);
  g_clear_pointer ((GtkWidget **) &self->context_menu, gtk_widget_unparent);
  G_OBJECT_CLASS (kg_browser_parent_class)->dispose (object);
}

static void
bind_template (GtkWidgetClass *widget_class)
{
  g_type_ensure (KG_TYPE_KEY_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, KG_RESOURCE_PATH "/kg-browser.ui");
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, filter_entry);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, type_button);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, recall_button);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, view);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, key_menu);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, group_menu);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, stack);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, status_page);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, status_button);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, notice);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, found_bar);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, found_label);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, notice_label);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, notice_button);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, jobs);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, progress);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, count_label);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, refresh_button);
  gtk_widget_class_bind_template_child (widget_class, KgBrowser, stop_button);
  gtk_widget_class_bind_template_callback (widget_class, filter_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, filter_edited_cb);
  gtk_widget_class_bind_template_callback (widget_class, filter_stopped_cb);
  gtk_widget_class_bind_template_callback (widget_class, filter_down_cb);
  gtk_widget_class_bind_template_callback (widget_class, kg_browser_choose_key);
  gtk_widget_class_bind_template_callback (widget_class, kg_browser_show_menu);
}

static void
kg_browser_class_init (KgBrowserClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_browser_dispose;
  key_chosen_signal = g_signal_new ("key-chosen", KG_TYPE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 2, G_TYPE_BYTES, G_TYPE_BOOLEAN);
  g_signal_new ("key-event", KG_TYPE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                4, KG_TYPE_DATABASE, G_TYPE_UINT, G_TYPE_BYTES, G_TYPE_BYTES);
  g_signal_new ("keys-changed", KG_TYPE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 3, KG_TYPE_DATABASE, G_TYPE_POINTER, G_TYPE_BOOLEAN);
  g_signal_new ("copy-wanted", KG_TYPE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_POINTER);
  g_signal_new ("clone-wanted", KG_TYPE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_POINTER);
  bind_template (GTK_WIDGET_CLASS (klass));
}

static void
kg_browser_init (KgBrowser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  kg_add_primary_shortcut (self->view, GTK_PHASE_BUBBLE, GDK_KEY_c, "browser.copy-names");
}

GtkWidget *
kg_browser_new (KgDatabase *database, KgKeyPrefs *prefs)
{
  KgBrowser *self = g_object_new (KG_TYPE_BROWSER, NULL);

  self->prefs = g_object_ref (prefs);
  kg_browser_add_actions (self);
  kg_browser_set_database (self, database);
  return GTK_WIDGET (self);
}
