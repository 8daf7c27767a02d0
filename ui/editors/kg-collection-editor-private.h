#pragma once

#include "editors/kg-collection-editor.h"
#include "editors/kg-element-pane.h"
#include "editors/kg-facts-card.h"
#include "editors/kg-query-bar.h"

struct _KgCollectionEditor
{
  KgEditor parent_instance;

  KgFactsCard *facts;
  KgQueryBar *query_bar;
  GtkToggleButton *tail_button;
  GtkWidget *trim_button;
  GtkPaned *paned;
  KgElementTable *table;
  GtkWidget *status_bar;
  GtkLabel *status;
  GtkButton *pause_button;
  KgElementPane *pane;
  GMenuModel *row_menu;

  KgElements *rows;
  KgReading reading;
  GtkColumnViewColumn *ttl_column;
  KgElement *row;    /* The row that the pane shows, or is fetching. */
  KgElement *saving; /* What the open element is being turned into. */
  GCancellable *fetching;
  gboolean has_columns;
  gboolean is_divided;
  gboolean is_behind;   /* The rows are older than what was last saved. */
  gboolean opens_first; /* Until the rows of a new query arrive. */
};

/* kg-collection-actions.c */
void kg_collection_actions_install (GtkWidgetClass *widget_class);
void kg_collection_actions_update (KgCollectionEditor *self);
