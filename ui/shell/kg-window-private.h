#pragma once

#include "browser/kg-bulk.h"
#include "connections/kg-connection-list.h"
#include "shell/kg-database-picker.h"
#include "shell/kg-instance-list.h"
#include "shell/kg-place.h"
#include "shell/kg-window.h"

struct _KgWindow
{
  AdwApplicationWindow parent_instance;

  KgProfileStore *profiles;
  KgInstanceStore *instances;
  GHashTable *places; /* By the id of their profile or instance; the stack owns them. */
  KgPlace *place;     /* NULL while the welcome page is shown. */
  gint64 left_at;     /* For another program; 0 if for a dialog. */
  GKeyFile *state;    /* NULL unless it is remembered. */

  GtkWidget *sidebar;
  GtkBox *lists;
  GtkWidget *empty_label;
  KgInstanceList *instance_list;
  KgConnectionList *connection_list;
  GtkStack *stack;
  GtkWidget *welcome;

  GtkWidget *header;
  AdwWindowTitle *title;
  GtkWidget *production_tag;
  KgDatabasePicker *picker;
  GtkButton *lock_button;
  GtkMenuButton *tools_button;
};

/* NULL unless what is shown is connected. */
KgWorkspace *kg_window_get_workspace (KgWindow *self);

/* NULL if there is none. */
KgInstance *kg_window_find_instance (KgWindow *self, const char *id);

/* @server is a KgProfile or a KgInstance. */
KgPlace *kg_window_ensure_place (KgWindow *self, gpointer server);

/* @place may be NULL, for the welcome page. */
void kg_window_show_place (KgWindow *self, KgPlace *place);
void kg_window_remove_place (KgPlace *place);

/* Marks the sidebar's row of what is shown. */
void kg_window_highlight_place (KgWindow *self);

/* kg-window-focus.c */
void kg_window_add_focus_keys (KgWindow *self);

/* kg-window-header.c */
void kg_window_update_header (KgWindow *self);

/* kg-window-actions.c */
void kg_window_add_actions (KgWindow *self);
void kg_window_update_actions (KgWindow *self);

/* kg-window-instances.c */
void kg_window_add_instance_actions (KgWindow *self);

/* kg-window-copy.c: the second asks nothing, and copies to the default instance. */
void kg_window_copy_keys (KgWindow *self, KgBulk *bulk);
void kg_window_clone_keys (KgWindow *self, KgBulk *bulk);

/* kg-window-state.c */
void kg_window_recall_place (KgWindow *self, KgPlace *place, const char *id);

/* kg-window-quit.c: destroys the window once nothing can be lost by that. */
void kg_window_quit (KgWindow *self);
