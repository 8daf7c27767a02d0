#pragma once

#include "browser/kg-bulk.h"
#include "browser/kg-key-view.h"
#include "kg-key-loader.h"

struct _KgBrowser
{
  AdwBin parent_instance;

  KgDatabase *database;
  KgKeyPrefs *prefs;
  KgKeyLoader *loader;
  KgKeyTree *tree;
  GSimpleActionGroup *actions;
  char *type;
  gboolean is_glob;
  GBytes *wanted_key; /* To be opened once the server confirms it. */
  gint64 progress_shown_at;
  KgBulk *last_change;

  GtkEditable *filter_entry;
  GtkMenuButton *type_button;
  GtkMenuButton *recall_button;
  KgKeyView *view;
  GtkPopoverMenu *context_menu;
  GMenuModel *key_menu;
  GMenuModel *group_menu;
  GtkStack *stack;
  AdwStatusPage *status_page;
  GtkButton *status_button;
  GtkWidget *found_bar;
  GtkLabel *found_label;
  GtkWidget *notice;
  GtkLabel *notice_label;
  GtkButton *notice_button;
  GtkBox *jobs;
  GtkProgressBar *progress;
  GtkLabel *count_label;
  GtkWidget *refresh_button;
  GtkWidget *stop_button;
};

void kg_browser_apply_filter (KgBrowser *self);
void kg_browser_apply_separator (KgBrowser *self);
void kg_browser_choose_key (KgBrowser *self, GBytes *key, gboolean keep);
gboolean kg_browser_is_filtered (KgBrowser *self);

/* Narrows the list to the sorted @keys, whose values hold @text; NULL for both ends that. */
void kg_browser_show_found (KgBrowser *self, KgKeyList *keys, const char *text);

/* kg-browser-status.c */
void kg_browser_update_status (KgBrowser *self);

/* kg-browser-actions.c */
void kg_browser_add_actions (KgBrowser *self);
void kg_browser_update_actions (KgBrowser *self);
void kg_browser_show_menu (KgBrowser *self, double x, double y);
