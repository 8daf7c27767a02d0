#include "editors/kg-key-page.h"

#include "editors/kg-collection-editor.h"
#include "editors/kg-key-header.h"
#include "editors/kg-name-text.h"
#include "editors/kg-string-editor.h"
#include "editors/kg-ticker.h"
#include "editors/kg-timeline.h"
#include "kg-history.h"
#include "kg-label.h"
#include "widgets/kg-dialogs.h"
#include "widgets/kg-format.h"
#include "widgets/kg-keyboard.h"
#include "widgets/kg-modifiers.h"
#include "widgets/kg-toast.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

#define TITLE_LENGTH 120

struct _KgKeyPage
{
  AdwBin parent_instance;

  KgKeyHeader *header;
  GtkLabel *banner;
  GtkStack *sides; /* The value's stack, and the timeline while that is shown. */
  GtkStack *stack;
  GtkStack *views;
  AdwStatusPage *status;

  KgKey *key;
  KgKind kind; /* Of the editors. */
  KgEditor *editor;
  KgEditor *companion;
  KgEditor *timeline;
  char *title;
  int auto_refresh;
  gboolean modified;
  gboolean written; /* Since the editors were last reloaded. */
};

G_DEFINE_FINAL_TYPE (KgKeyPage, kg_key_page, ADW_TYPE_BIN)

enum
{
  PROP_TITLE = 1,
  PROP_MODIFIED,
  PROP_AUTO_REFRESH,
  PROP_TIMELINE,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];
static guint deleted_signal, open_key_signal;

static KgHistory *
get_history (KgKeyPage *self)
{
  return kg_history_get (kg_key_get_session (self->key));
}

static void
update_actions (KgKeyPage *self)
{
  static const char *const writing[] = { "key.rename", "key.ttl", "key.duplicate", "key.delete" };
  GtkWidget *widget = GTK_WIDGET (self);
  gboolean exists = kg_key_get_kind (self->key) != KG_KIND_NONE;
  gboolean writable = !kg_session_get_read_only (kg_key_get_session (self->key));
  int number = kg_database_get_number (kg_key_get_database (self->key));

  for (gsize i = 0; i < G_N_ELEMENTS (writing); i++)
    gtk_widget_action_set_enabled (widget, writing[i], exists && writable);
  gtk_widget_action_set_enabled (widget, "key.copy-command", exists);
  gtk_widget_action_set_enabled (widget, "key.save", self->modified && writable);
  gtk_widget_action_set_enabled (
      widget, "key.undo",
      writable
          && kg_history_find (get_history (self), number, kg_key_get_name (self->key)) != NULL);
}

static void
show_banner (KgKeyPage *self, const char *text)
{
  gtk_label_set_text (self->banner, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (self->banner), text != NULL);
}

static void
show_status (KgKeyPage *self, const char *icon, const char *title, const char *text)
{
  g_autofree char *markup = kg_format_markup (text);

  adw_status_page_set_icon_name (self->status, icon);
  adw_status_page_set_title (self->status, title);
  adw_status_page_set_description (self->status, markup);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->status));
}

static KgEditor *
add_editor (KgKeyPage *self, GType type)
{
  KgEditor *editor = kg_editor_new (type, self->key);

  gtk_stack_add_child (self->views, GTK_WIDGET (editor));
  g_object_bind_property (editor, "title", gtk_stack_get_page (self->views, GTK_WIDGET (editor)),
                          "title", G_BINDING_SYNC_CREATE);
  return editor;
}

static void
remove_editor (KgKeyPage *self, KgEditor **slot)
{
  KgEditor *editor = g_steal_pointer (slot);

  if (editor == NULL)
    return;

  g_signal_handlers_disconnect_by_data (editor, self);
  gtk_stack_remove (self->views, GTK_WIDGET (editor));
}

static void
companion_changed_cb (KgKeyPage *self)
{
  GType type = kg_editor_get_companion (self->editor);

  remove_editor (self, &self->companion);
  if (type != G_TYPE_NONE)
    self->companion = add_editor (self, type);
}

static void
show_companion_cb (KgKeyPage *self)
{
  gtk_stack_set_visible_child (self->views, GTK_WIDGET (self->companion));
}

/* A companion reads nothing until it is looked at. */
static void
reload_companion (KgKeyPage *self)
{
  if (self->companion != NULL && kg_key_get_kind (self->key) == self->kind
      && gtk_stack_get_visible_child (self->views) == GTK_WIDGET (self->companion))
    kg_editor_reload (self->companion, TRUE);
}

static void
modified_changed_cb (KgKeyPage *self)
{
  self->modified = kg_editor_get_modified (self->editor);
  update_actions (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MODIFIED]);
}

static void
replace_editors (KgKeyPage *self, KgKind kind)
{
  remove_editor (self, &self->companion);
  remove_editor (self, &self->editor);
  self->kind = kind;
  if (kind == KG_KIND_NONE || kind == KG_KIND_OTHER)
    return;

  self->editor =
      add_editor (self, kind == KG_KIND_STRING || kind == KG_KIND_JSON ? KG_TYPE_STRING_EDITOR
                                                                       : KG_TYPE_COLLECTION_EDITOR);
  g_object_connect (self->editor, "swapped-object-signal::notify::modified", modified_changed_cb,
                    self, "swapped-object-signal::notify::companion", companion_changed_cb, self,
                    "swapped-object-signal::show-companion", show_companion_cb, self, NULL);
}

static void
show_value (KgKeyPage *self)
{
  g_autofree char *text = NULL;

  if (self->kind == KG_KIND_NONE)
    show_status (self, "edit-clear-all-symbolic", _ ("No Such Key"),
                 _ ("It has expired or been deleted, or was never there."));
  else if (self->kind == KG_KIND_OTHER)
    {
      text = g_strdup_printf (
          _ ("Keyglass has no editor for the type “%s”. You can still rename, copy "
             "or delete the key, set its TTL, and read it in the console."),
          kg_key_get_type_name (self->key));
      show_status (self, "application-x-addon-symbolic", _ ("Module Type"), text);
    }
  else
    {
      gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->views));
      reload_companion (self);
      kg_editor_reload (self->editor, self->written);
      self->written = FALSE;
    }
}

/* Whatever has become of the key, unsaved changes stay in view. */
static void
loaded_cb (KgKeyPage *self)
{
  const GError *error = kg_key_get_error (self->key);
  KgKind kind = kg_key_get_kind (self->key);

  if (error != NULL && self->editor == NULL)
    show_status (self, "dialog-warning-symbolic", _ ("Could Not Read the Key"), error->message);
  else if (error != NULL)
    show_banner (self, error->message);
  else if (kind != self->kind && self->modified)
    show_banner (self,
                 kind == KG_KIND_NONE
                     ? _ ("The key has expired or been deleted. Copy your changes to keep them.")
                     : _ ("The key now holds another type. Copy your changes to keep them."));
  else
    {
      show_banner (self, NULL);
      if (kind != self->kind)
        replace_editors (self, kind);
      show_value (self);
    }
  if (self->timeline != NULL)
    kg_editor_reload (self->timeline, TRUE);
  update_actions (self);
}

void
kg_key_page_refresh (KgKeyPage *self)
{
  kg_key_load (self->key);
}

static void
session_state_changed_cb (KgKeyPage *self)
{
  if (kg_session_get_state (kg_key_get_session (self->key)) == KG_SESSION_CONNECTED
      && kg_key_get_error (self->key) != NULL)
    kg_key_load (self->key);
}

static void
update_title (KgKeyPage *self)
{
  GBytes *name = kg_key_get_name (self->key);

  g_free (self->title);
  self->title =
      kg_label_for_key (g_bytes_get_data (name, NULL), g_bytes_get_size (name), TITLE_LENGTH, NULL);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TITLE]);
}

void
kg_key_page_set_key (KgKeyPage *self, GBytes *key)
{
  if (g_bytes_equal (key, kg_key_get_name (self->key)))
    return;

  kg_key_set_name (self->key, key);
  update_title (self);
  self->written = TRUE;
  kg_key_load (self->key);
}

/* Every edit and Undo of the session passes here, wherever it was made. */
static void
written_cb (KgKeyPage *self, int number, KgEdit *edit)
{
  GBytes *name = kg_key_get_name (self->key);
  GBytes *new_key = kg_edit_get_new_key (edit);
  gboolean is_source = g_bytes_equal (name, kg_edit_get_key (edit));

  if (number != kg_database_get_number (kg_key_get_database (self->key)))
    return;

  if (is_source && kg_edit_is_rename (edit))
    kg_key_page_set_key (self, new_key);
  else if (new_key != NULL ? g_bytes_equal (name, new_key) : is_source)
    {
      self->written = TRUE;
      kg_key_load (self->key);
    }
}

static void
duplicated_cb (GtkWidget *page,
               KgDatabase *database,
               KgKeyEvent event,
               GBytes *key,
               GBytes *new_key)
{
  if (event == KG_KEY_CREATED)
    g_signal_emit (page, open_key_signal, 0, key);
}

/* Closing the page would drop unsaved changes unasked. */
static void
deleted_cb (GtkWidget *page, KgDatabase *database, KgKeyEvent event, GBytes *key, GBytes *new_key)
{
  if (event == KG_KEY_DELETED && !KG_KEY_PAGE (page)->modified)
    g_signal_emit (page, deleted_signal, 0);
}

static void
copy_name (GtkWidget *widget, GBytes *name)
{
  gboolean serialised;
  g_autofree char *text = kg_name_to_text (name, &serialised);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  kg_toast (widget, "%s", _ ("Copied"));
}

static void
key_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  KgKeyPage *self = KG_KEY_PAGE (widget);
  KgDatabase *database = kg_key_get_database (self->key);
  GBytes *name = kg_key_get_name (self->key);

  if (g_str_equal (action, "key.refresh"))
    kg_key_page_refresh (self);
  else if (g_str_equal (action, "key.save"))
    gtk_widget_activate_action (GTK_WIDGET (self->editor), "editor.save", NULL);
  else if (g_str_equal (action, "key.undo"))
    kg_key_action_undo (widget, database, name);
  else if (g_str_equal (action, "key.rename"))
    kg_key_action_rename (widget, database, name, NULL);
  else if (g_str_equal (action, "key.ttl"))
    kg_key_action_set_ttl (widget, database, name, NULL);
  else if (g_str_equal (action, "key.duplicate"))
    kg_key_action_duplicate (widget, database, name, duplicated_cb);
  else if (g_str_equal (action, "key.delete"))
    kg_key_action_delete (widget, database, name, deleted_cb);
  else if (g_str_equal (action, "key.copy-command"))
    kg_key_action_copy_command (widget, database, name);
  else
    copy_name (widget, name);
}

/* A slow server or a long search is given the time that it needs. What is typed into a dialog
 * belongs to the value as it was when that opened. */
static void
refresh_if_idle (gpointer widget)
{
  KgKeyPage *self = widget;

  if (kg_has_dialog (widget))
    return;
  if (!kg_key_is_loading (self->key) && (self->editor == NULL || !kg_editor_is_busy (self->editor))
      && (self->companion == NULL || !kg_editor_is_busy (self->companion)))
    kg_key_load (self->key);
}

static void
settled_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;

  g_task_return_boolean (task, kg_editor_settle_finish (result));
}

void
kg_key_page_confirm_close_async (KgKeyPage *self, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, data);

  if (self->modified)
    kg_editor_settle_async (self->editor, settled_cb, g_steal_pointer (&task));
  else
    g_task_return_boolean (task, TRUE);
}

gboolean
kg_key_page_confirm_close_finish (KgKeyPage *self, GAsyncResult *result)
{
  return g_task_propagate_boolean (G_TASK (result), NULL);
}

static void
show_timeline (KgKeyPage *self, gboolean shown)
{
  if (self->timeline != NULL)
    {
      gtk_stack_set_visible_child (self->sides, GTK_WIDGET (self->stack));
      gtk_stack_remove (self->sides, GTK_WIDGET (g_steal_pointer (&self->timeline)));
    }
  if (!shown)
    return;

  self->timeline = kg_editor_new (KG_TYPE_TIMELINE, self->key);
  gtk_stack_add_child (self->sides, GTK_WIDGET (self->timeline));
  gtk_stack_set_visible_child (self->sides, GTK_WIDGET (self->timeline));
  kg_editor_reload (self->timeline, TRUE);
}

static void
kg_key_page_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  KgKeyPage *self = KG_KEY_PAGE (object);

  if (id == PROP_TITLE)
    g_value_set_string (value, self->title);
  else if (id == PROP_MODIFIED)
    g_value_set_boolean (value, self->modified);
  else if (id == PROP_TIMELINE)
    g_value_set_boolean (value, self->timeline != NULL);
  else
    g_value_set_int (value, self->auto_refresh);
}

static void
kg_key_page_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  KgKeyPage *self = KG_KEY_PAGE (object);

  if (id == PROP_TIMELINE)
    {
      show_timeline (self, g_value_get_boolean (value));
      return;
    }

  self->auto_refresh = g_value_get_int (value);
  kg_ticker_set (self, refresh_if_idle, self->auto_refresh * 1000);
  kg_key_header_show_auto_refresh (self->header, self->auto_refresh);
}

static gboolean
kg_key_page_grab_focus (GtkWidget *widget)
{
  GtkWidget *editor = gtk_stack_get_visible_child (KG_KEY_PAGE (widget)->views);

  return editor != NULL && gtk_widget_grab_focus (editor);
}

static void
kg_key_page_dispose (GObject *object)
{
  KgKeyPage *self = KG_KEY_PAGE (object);

  if (self->key != NULL)
    replace_editors (self, KG_KIND_NONE);
  G_OBJECT_CLASS (kg_key_page_parent_class)->dispose (object);
  g_clear_object (&self->key);
  g_clear_pointer (&self->title, g_free);
}

static guint
add_signal (const char *name, guint n_keys)
{
  return g_signal_new (name, KG_TYPE_KEY_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       n_keys, G_TYPE_BYTES);
}

static void
kg_key_page_class_init (KgKeyPageClass *klass)
{
  static const char *const actions[] = { "key.refresh", "key.save",         "key.undo",
                                         "key.rename",  "key.ttl",          "key.duplicate",
                                         "key.delete",  "key.copy-command", "key.copy-name" };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = kg_key_page_get_property;
  object_class->set_property = kg_key_page_set_property;
  object_class->dispose = kg_key_page_dispose;
  kg_keyboard_set_grab_focus (klass, kg_key_page_grab_focus);
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_READABLE);
  properties[PROP_MODIFIED] =
      g_param_spec_boolean ("modified", NULL, NULL, FALSE, G_PARAM_READABLE);
  properties[PROP_AUTO_REFRESH] =
      g_param_spec_int ("auto-refresh", NULL, NULL, 0, 3600, 0, G_PARAM_READWRITE);
  properties[PROP_TIMELINE] =
      g_param_spec_boolean ("timeline", NULL, NULL, FALSE, G_PARAM_READWRITE);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  deleted_signal = add_signal ("deleted", 0);
  open_key_signal = add_signal ("open-key", 1);

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (widget_class, actions[i], NULL, key_action);
  gtk_widget_class_install_property_action (widget_class, "key.auto-refresh", "auto-refresh");
  gtk_widget_class_install_property_action (widget_class, "key.timeline", "timeline");
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, KG_PRIMARY_MASK, "key.save", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F2, 0, "key.rename", NULL);

  g_type_ensure (KG_TYPE_KEY_HEADER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-key-page.ui");
  gtk_widget_class_bind_template_child (widget_class, KgKeyPage, header);
  gtk_widget_class_bind_template_child (widget_class, KgKeyPage, banner);
  gtk_widget_class_bind_template_child (widget_class, KgKeyPage, sides);
  gtk_widget_class_bind_template_child (widget_class, KgKeyPage, stack);
  gtk_widget_class_bind_template_child (widget_class, KgKeyPage, views);
  gtk_widget_class_bind_template_child (widget_class, KgKeyPage, status);
  gtk_widget_class_bind_template_callback (widget_class, reload_companion);
}

static void
kg_key_page_init (KgKeyPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
read_first (KgKeyPage *self)
{
  g_signal_handlers_disconnect_by_func (self, read_first, NULL);
  kg_key_load (self->key);
}

GtkWidget *
kg_key_page_new_unread (KgDatabase *database, GBytes *key)
{
  KgKeyPage *self = g_object_new (KG_TYPE_KEY_PAGE, NULL);

  self->key = kg_key_new (database, key);
  /* Only a hash cannot spare a round trip for its length: its fields' TTLs follow its rows. */
  if (kg_session_can (kg_database_get_session (database), "HLEN"))
    kg_key_expect (self->key, KG_KIND_HASH);
  g_signal_connect (self, "map", G_CALLBACK (read_first), NULL);
  kg_key_header_set_key (self->header, self->key, self->views);
  g_signal_connect_object (self->key, "loaded", G_CALLBACK (loaded_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (get_history (self), "written", G_CALLBACK (written_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (get_history (self), "changed", G_CALLBACK (update_actions), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (kg_database_get_session (database), "notify::read-only",
                           G_CALLBACK (update_actions), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (kg_database_get_session (database), "notify::state",
                           G_CALLBACK (session_state_changed_cb), self, G_CONNECT_SWAPPED);
  update_title (self);
  update_actions (self);
  return GTK_WIDGET (self);
}

GtkWidget *
kg_key_page_new (KgDatabase *database, GBytes *key, KgKind expected)
{
  GtkWidget *page = kg_key_page_new_unread (database, key);

  if (expected != KG_KIND_NONE)
    kg_key_expect (KG_KEY_PAGE (page)->key, expected);
  read_first (KG_KEY_PAGE (page));
  return page;
}

KgDatabase *
kg_key_page_get_database (KgKeyPage *self)
{
  return kg_key_get_database (self->key);
}

GBytes *
kg_key_page_get_key (KgKeyPage *self)
{
  return kg_key_get_name (self->key);
}

const char *
kg_key_page_get_title (KgKeyPage *self)
{
  return self->title;
}

gboolean
kg_key_page_get_modified (KgKeyPage *self)
{
  return self->modified;
}
