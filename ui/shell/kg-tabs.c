#include "shell/kg-tabs.h"

#include "editors/kg-key-page.h"

#include <glib/gi18n.h>

#define TOOL "kg-tool"
#define SETTLED "kg-settled"
#define MOST_SAVED_TABS 30
#define LONGEST_SAVED_KEY 4096

/* A new workspace's first frame loads fonts and icons, and is long enough without a tool. */
#define FIRST_TOOL_FRAME 2

struct _KgTabs
{
  GtkBox parent_instance;

  AdwTabView *view;
  KgDatabase *database;
  AdwTabPage *glance; /* Weak: the tab that the next key to be looked at replaces. */

  int n_frames; /* Counted up to the one that may hold a tool. */

  GQueue unrestored; /* Of words; see dup_word(). */
  int n_restored;
  guint restoring; /* An idle source. */
};

G_DEFINE_FINAL_TYPE (KgTabs, kg_tabs, GTK_TYPE_BOX)

static guint wrote_signal;

static int
count_tabs (KgTabs *self)
{
  return adw_tab_view_get_n_pages (self->view);
}

/* NULL for a tool. */
static KgKeyPage *
key_page_of (AdwTabPage *tab)
{
  GtkWidget *child = tab != NULL ? adw_tab_page_get_child (tab) : NULL;

  return KG_IS_KEY_PAGE (child) ? KG_KEY_PAGE (child) : NULL;
}

static const KgTool *
tool_of (gpointer page)
{
  return g_object_get_data (page, TOOL);
}

static KgKeyPage *
key_page_at (KgTabs *self, int position)
{
  return key_page_of (adw_tab_view_get_nth_page (self->view, position));
}

static AdwTabPage *
tab_of (KgTabs *self, KgKeyPage *page)
{
  return adw_tab_view_get_page (self->view, GTK_WIDGET (page));
}

static gboolean
is_in_database (KgKeyPage *page, KgDatabase *database)
{
  return kg_database_get_number (kg_key_page_get_database (page))
         == kg_database_get_number (database);
}

static KgKeyPage *
find_key_page (KgTabs *self, KgDatabase *database, GBytes *key)
{
  for (int i = 0; i < count_tabs (self); i++)
    {
      KgKeyPage *page = key_page_at (self, i);

      if (page != NULL && is_in_database (page, database)
          && g_bytes_equal (kg_key_page_get_key (page), key))
        return page;
    }
  return NULL;
}

static KgKeyPage *
find_unsaved (KgTabs *self)
{
  for (int i = 0; i < count_tabs (self); i++)
    if (key_page_at (self, i) != NULL && kg_key_page_get_modified (key_page_at (self, i)))
      return key_page_at (self, i);
  return NULL;
}

static void
update_title (KgTabs *self, KgKeyPage *page)
{
  AdwTabPage *tab = tab_of (self, page);
  g_autoptr (GString) title = g_string_new (kg_key_page_get_modified (page) ? "• " : "");

  if (!is_in_database (page, self->database))
    g_string_append_printf (title, "db%d · ",
                            kg_database_get_number (kg_key_page_get_database (page)));
  g_string_append (title, kg_key_page_get_title (page));
  adw_tab_page_set_title (tab, title->str);
  if (kg_key_page_get_modified (page) && tab == self->glance)
    g_clear_weak_pointer (&self->glance);
}

static void
page_notified_cb (KgTabs *self, GParamSpec *property, KgKeyPage *page)
{
  update_title (self, page);
}

static void
close_settled (KgTabs *self, KgKeyPage *page)
{
  if (!gtk_widget_is_ancestor (GTK_WIDGET (page), GTK_WIDGET (self)))
    return;
  g_object_set_data (G_OBJECT (page), SETTLED, page);
  adw_tab_view_close_page (self->view, tab_of (self, page));
}

static void
page_opened_key_cb (KgTabs *self, GBytes *key, KgKeyPage *page)
{
  kg_tabs_open_key (self, kg_key_page_get_database (page), key, KG_KIND_NONE, TRUE);
}

static AdwTabPage *
add_key_page (KgTabs *self, GtkWidget *page, int position)
{
  AdwTabPage *tab = adw_tab_view_insert (self->view, page, position);

  g_object_connect (page, "swapped-signal::notify::title", page_notified_cb, self,
                    "swapped-signal::notify::modified", page_notified_cb, self,
                    "swapped-object-signal::deleted", close_settled, self,
                    "swapped-object-signal::open-key", page_opened_key_cb, self, NULL);
  update_title (self, KG_KEY_PAGE (page));
  return tab;
}

void
kg_tabs_open_key (KgTabs *self, KgDatabase *database, GBytes *key, KgKind expected, gboolean keep)
{
  KgKeyPage *page = find_key_page (self, database, key);
  AdwTabPage *replaced = page == NULL && !keep ? self->glance : NULL;
  int position =
      replaced != NULL ? adw_tab_view_get_page_position (self->view, replaced) : count_tabs (self);
  AdwTabPage *tab = page != NULL
                        ? tab_of (self, page)
                        : add_key_page (self, kg_key_page_new (database, key, expected), position);

  adw_tab_view_set_selected_page (self->view, tab);
  if (replaced != NULL)
    adw_tab_view_close_page (self->view, replaced);
  if (page == NULL && !keep)
    g_set_weak_pointer (&self->glance, tab);
  else if (keep && tab == self->glance)
    g_clear_weak_pointer (&self->glance);
}

static AdwTabPage *
add_panel (KgTabs *self, GtkWidget *child, const char *title, const char *icon_name, gboolean pin)
{
  g_autoptr (GIcon) icon = g_themed_icon_new (icon_name);
  AdwTabPage *tab = pin ? adw_tab_view_append_pinned (self->view, child)
                        : adw_tab_view_append (self->view, child);

  adw_tab_page_set_title (tab, title);
  adw_tab_page_set_icon (tab, icon);
  return tab;
}

static void
tool_wrote_cb (KgTabs *self)
{
  g_signal_emit (self, wrote_signal, 0);
}

static void
make_tool (KgTabs *self, AdwBin *holder)
{
  const KgTool *tool = tool_of (holder);
  GtkWidget *panel;

  if (adw_bin_get_child (holder) != NULL)
    return;
  panel = tool->create (self->database);
  adw_bin_set_child (holder, panel);
  if (g_signal_lookup ("wrote", G_OBJECT_TYPE (panel)) != 0)
    g_signal_connect_object (panel, "wrote", G_CALLBACK (tool_wrote_cb), self, G_CONNECT_SWAPPED);
}

/* A tool is made when it first comes into sight, so that an unused one costs nothing. */
static void
tool_mapped_cb (KgTabs *self, AdwBin *holder)
{
  if (self->n_frames == FIRST_TOOL_FRAME)
    make_tool (self, holder);
}

static gboolean
count_frames_cb (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  KgTabs *self = KG_TABS (widget);
  GtkWidget *page = adw_tab_page_get_child (adw_tab_view_get_selected_page (self->view));

  if (++self->n_frames < FIRST_TOOL_FRAME)
    return G_SOURCE_CONTINUE;
  if (tool_of (page) != NULL)
    make_tool (self, ADW_BIN (page));
  return G_SOURCE_REMOVE;
}

static AdwTabPage *
ensure_tool (KgTabs *self, const KgTool *tool)
{
  GtkWidget *holder;

  for (int i = 0; i < count_tabs (self); i++)
    {
      AdwTabPage *tab = adw_tab_view_get_nth_page (self->view, i);

      if (tool_of (adw_tab_page_get_child (tab)) == tool)
        return tab;
    }
  holder = adw_bin_new ();
  g_object_set_data (G_OBJECT (holder), TOOL, (gpointer) tool);
  g_signal_connect_swapped (holder, "map", G_CALLBACK (tool_mapped_cb), self);
  return add_panel (self, holder, _ (tool->title), tool->icon, tool->is_pinned);
}

gboolean
kg_tabs_focus_page (KgTabs *self)
{
  GtkWidget *page = adw_tab_page_get_child (adw_tab_view_get_selected_page (self->view));

  if (tool_of (page) != NULL)
    {
      make_tool (self, ADW_BIN (page));
      page = adw_bin_get_child (ADW_BIN (page));
    }
  return page != NULL
         && (gtk_widget_grab_focus (page) || gtk_widget_child_focus (page, GTK_DIR_TAB_FORWARD));
}

void
kg_tabs_open_tool (KgTabs *self, const KgTool *tool)
{
  adw_tab_view_set_selected_page (self->view, ensure_tool (self, tool));
  kg_tabs_focus_page (self);
}

void
kg_tabs_set_database (KgTabs *self, KgDatabase *database)
{
  g_set_object (&self->database, database);
  for (int i = 0; i < count_tabs (self); i++)
    {
      GtkWidget *child = adw_tab_page_get_child (adw_tab_view_get_nth_page (self->view, i));
      const KgTool *tool = tool_of (child);

      if (KG_IS_KEY_PAGE (child))
        update_title (self, KG_KEY_PAGE (child));
      else if (tool != NULL && tool->set_database != NULL
               && adw_bin_get_child (ADW_BIN (child)) != NULL)
        tool->set_database (adw_bin_get_child (ADW_BIN (child)), database);
    }
}

void
kg_tabs_close_selected (KgTabs *self)
{
  adw_tab_view_close_page (self->view, adw_tab_view_get_selected_page (self->view));
}

void
kg_tabs_activate_key_action (KgTabs *self, const char *action)
{
  KgKeyPage *page = key_page_of (adw_tab_view_get_selected_page (self->view));

  if (page != NULL)
    gtk_widget_activate_action (GTK_WIDGET (page), action, NULL);
}

static void
follow (KgTabs *self, KgKeyPage *page, gboolean present)
{
  if (present || kg_key_page_get_modified (page))
    kg_key_page_refresh (page);
  else
    close_settled (self, page);
}

void
kg_tabs_follow_event (KgTabs *self,
                      KgDatabase *database,
                      KgKeyEvent event,
                      GBytes *key,
                      GBytes *new_key)
{
  KgKeyPage *page = find_key_page (self, database, key);
  KgKeyPage *replaced = new_key != NULL ? find_key_page (self, database, new_key) : NULL;

  if (replaced != NULL)
    follow (self, replaced, page == NULL);
  if (page != NULL && event == KG_KEY_RENAMED)
    kg_key_page_set_key (page, new_key);
  else if (page != NULL)
    follow (self, page, event != KG_KEY_DELETED);
}

void
kg_tabs_follow_change (KgTabs *self, KgDatabase *database, KgKeyList *keys, gboolean present)
{
  for (int i = count_tabs (self) - 1; i >= 0; i--)
    {
      KgKeyPage *page = key_page_at (self, i);

      if (page != NULL
          && (database == NULL
              || (is_in_database (page, database)
                  && kg_key_list_find_bytes (keys, kg_key_page_get_key (page), NULL))))
        follow (self, page, present);
    }
}

gboolean
kg_tabs_has_unsaved (KgTabs *self)
{
  return find_unsaved (self) != NULL;
}

/* A tool's id, or "DATABASE:BASE64" for a key. NULL if the tab is not one to bring back. */
static char *
dup_word (AdwTabPage *tab)
{
  const KgTool *tool = tool_of (adw_tab_page_get_child (tab));
  KgKeyPage *page = key_page_of (tab);
  GBytes *key = page != NULL ? kg_key_page_get_key (page) : NULL;
  g_autofree char *name = NULL;

  if (tool != NULL)
    return g_strdup (tool->id);
  if (key == NULL || g_bytes_get_size (key) > LONGEST_SAVED_KEY)
    return NULL;
  name = g_base64_encode (g_bytes_get_data (key, NULL), g_bytes_get_size (key));
  return g_strdup_printf ("%d:%s", kg_database_get_number (kg_key_page_get_database (page)), name);
}

static void
save_word (GKeyFile *file, const char *group, const char *name, AdwTabPage *tab)
{
  g_autofree char *word = tab != NULL ? dup_word (tab) : NULL;

  g_key_file_set_string (file, group, name, word != NULL ? word : "");
}

void
kg_tabs_save (KgTabs *self, GKeyFile *file, const char *group)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  /* @file still has the tabs that are on their way back. */
  if (self->restoring != 0)
    return;
  for (int i = 0; i < count_tabs (self); i++)
    {
      AdwTabPage *tab = adw_tab_view_get_nth_page (self->view, i);
      gboolean fits = i >= count_tabs (self) - MOST_SAVED_TABS || adw_tab_page_get_selected (tab);
      char *word = fits ? dup_word (tab) : NULL;

      if (word != NULL)
        g_ptr_array_add (words, word);
    }
  g_key_file_set_string_list (file, group, "tabs", (const char *const *) words->pdata, words->len);
  save_word (file, group, "selected", adw_tab_view_get_selected_page (self->view));
  save_word (file, group, "glance", self->glance);
}

static AdwTabPage *
restore_key (KgTabs *self, const char *word)
{
  KgSession *session = kg_database_get_session (self->database);
  g_auto (GStrv) parts = g_strsplit (word, ":", 2);
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (GBytes) key = NULL;
  KgKeyPage *page;
  guint64 number;
  guchar *name;
  gsize size;

  if (g_strv_length (parts) != 2
      || !g_ascii_string_to_unsigned (parts[0], 10, 0, G_MAXINT, &number, NULL)
      || (number > 0 && kg_session_get_topology (session) == KG_TOPOLOGY_CLUSTER))
    return NULL;
  name = g_base64_decode (parts[1], &size);
  key = g_bytes_new_take (name, size);
  database = kg_database_new (session, (int) number);
  page = find_key_page (self, database, key);
  return page != NULL
             ? tab_of (self, page)
             : add_key_page (self, kg_key_page_new_unread (database, key), count_tabs (self));
}

/* The tab of @word, which may be open already. NULL if there can be none. */
static AdwTabPage *
restore_tab (KgTabs *self, const char *word)
{
  const KgTool *tool = kg_tool_find (word);

  if (tool == NULL)
    return restore_key (self, word);
  return kg_tool_suits (tool, kg_database_get_session (self->database)) ? ensure_tool (self, tool)
                                                                        : NULL;
}

/* One at a time, since thirty pages at once would hold up the start. */
static gboolean
restore_next_cb (gpointer user_data)
{
  KgTabs *self = user_data;
  g_autofree char *word = g_queue_pop_head (&self->unrestored);
  AdwTabPage *tab = restore_tab (self, word);

  if (tab != NULL && !adw_tab_page_get_pinned (tab))
    {
      int position = adw_tab_view_get_n_pinned_pages (self->view) + self->n_restored++;

      adw_tab_view_reorder_page (self->view, tab, MIN (position, count_tabs (self) - 1));
    }
  if (g_queue_is_empty (&self->unrestored))
    self->restoring = 0;
  return self->restoring != 0;
}

void
kg_tabs_restore (KgTabs *self, GKeyFile *file, const char *group)
{
  g_auto (GStrv) words = g_key_file_get_string_list (file, group, "tabs", NULL, NULL);
  g_autofree char *selected = g_key_file_get_string (file, group, "selected", NULL);
  g_autofree char *glance = g_key_file_get_string (file, group, "glance", NULL);
  AdwTabPage *tab = selected != NULL ? restore_tab (self, selected) : NULL;
  const KgTool *tool = tab != NULL ? tool_of (adw_tab_page_get_child (tab)) : NULL;

  if (tab != NULL && (tool == NULL || !tool->listens_at_once))
    adw_tab_view_set_selected_page (self->view, tab);
  if (glance != NULL)
    g_set_weak_pointer (&self->glance, restore_key (self, glance));
  for (int i = 0; words != NULL && words[i] != NULL && i <= MOST_SAVED_TABS; i++)
    g_queue_push_tail (&self->unrestored, g_strdup (words[i]));
  if (!g_queue_is_empty (&self->unrestored))
    self->restoring = g_idle_add_full (G_PRIORITY_LOW, restore_next_cb, self, NULL);
}

static void settle_next (GTask *task);

static void
settled_cb (GObject *page, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  if (!kg_key_page_confirm_close_finish (KG_KEY_PAGE (page), result))
    {
      g_task_return_boolean (task, FALSE);
      return;
    }
  close_settled (g_task_get_source_object (task), KG_KEY_PAGE (page));
  settle_next (task);
}

static void
settle_next (GTask *task)
{
  KgTabs *self = g_task_get_source_object (task);
  KgKeyPage *page = find_unsaved (self);

  if (page == NULL)
    {
      g_task_return_boolean (task, TRUE);
      return;
    }
  adw_tab_view_set_selected_page (self->view, tab_of (self, page));
  kg_key_page_confirm_close_async (page, settled_cb, g_object_ref (task));
}

void
kg_tabs_settle_async (KgTabs *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  settle_next (task);
}

gboolean
kg_tabs_settle_finish (GAsyncResult *result)
{
  return g_task_propagate_boolean (G_TASK (result), NULL);
}

static void
close_confirmed_cb (GObject *page, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgTabs) self = user_data;

  if (kg_key_page_confirm_close_finish (KG_KEY_PAGE (page), result))
    close_settled (self, KG_KEY_PAGE (page));
}

static gboolean
close_page_cb (KgTabs *self, AdwTabPage *tab)
{
  KgKeyPage *page = key_page_of (tab);

  if (page == NULL || !kg_key_page_get_modified (page)
      || g_object_get_data (G_OBJECT (page), SETTLED) != NULL)
    return GDK_EVENT_PROPAGATE;

  adw_tab_view_close_page_finish (self->view, tab, FALSE);
  adw_tab_view_set_selected_page (self->view, tab);
  kg_key_page_confirm_close_async (page, close_confirmed_cb, g_object_ref (self));
  return GDK_EVENT_STOP;
}

static void
page_detached_cb (KgTabs *self, AdwTabPage *tab)
{
  g_signal_handlers_disconnect_by_func (adw_tab_page_get_child (tab), page_notified_cb, self);
  if (tab == self->glance)
    g_clear_weak_pointer (&self->glance);
}

static void
kg_tabs_dispose (GObject *object)
{
  KgTabs *self = KG_TABS (object);

  g_clear_handle_id (&self->restoring, g_source_remove);
  g_queue_clear_full (&self->unrestored, g_free);
  G_OBJECT_CLASS (kg_tabs_parent_class)->dispose (object);
}

static void
kg_tabs_finalize (GObject *object)
{
  KgTabs *self = KG_TABS (object);

  g_clear_weak_pointer (&self->glance);
  g_object_unref (self->database);
  G_OBJECT_CLASS (kg_tabs_parent_class)->finalize (object);
}

static void
kg_tabs_class_init (KgTabsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_tabs_dispose;
  G_OBJECT_CLASS (klass)->finalize = kg_tabs_finalize;
  wrote_signal =
      g_signal_new ("wrote", KG_TYPE_TABS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

/* A tab that is dropped outside the window comes back. */
static AdwTabView *
create_window_cb (AdwTabView *view)
{
  return view;
}

static void
kg_tabs_init (KgTabs *self)
{
  self->view = g_object_new (ADW_TYPE_TAB_VIEW, "vexpand", TRUE, NULL);

  /* Editors need these for the start and end of their text. */
  adw_tab_view_remove_shortcuts (self->view, ADW_TAB_VIEW_SHORTCUT_CONTROL_HOME
                                                 | ADW_TAB_VIEW_SHORTCUT_CONTROL_END
                                                 | ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_HOME
                                                 | ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_END);
  g_signal_connect_swapped (self->view, "close-page", G_CALLBACK (close_page_cb), self);
  g_signal_connect_swapped (self->view, "page-detached", G_CALLBACK (page_detached_cb), self);
  g_signal_connect (self->view, "create-window", G_CALLBACK (create_window_cb), NULL);
  gtk_box_append (GTK_BOX (self), g_object_new (ADW_TYPE_TAB_BAR, "view", self->view, "autohide",
                                                FALSE, "expand-tabs", FALSE, NULL));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->view));
}

GtkWidget *
kg_tabs_new (KgDatabase *database, GtkWidget *home)
{
  KgTabs *self = g_object_new (KG_TYPE_TABS, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->database = g_object_ref (database);
  if (home != NULL)
    add_panel (self, home, _ ("Server"), "network-server-symbolic", TRUE);
  for (const KgTool *tool = kg_tools; tool->id != NULL; tool++)
    if (tool->is_pinned && kg_tool_suits (tool, kg_database_get_session (database)))
      ensure_tool (self, tool);
  gtk_widget_add_tick_callback (GTK_WIDGET (self), count_frames_cb, NULL, NULL);
  return GTK_WIDGET (self);
}
