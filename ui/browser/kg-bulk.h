/* One action on many keys, from its question to its report. The keys that are previewed are the
 * keys that are acted on; no pattern ever reaches the server. */

#pragma once

#include "browser/kg-browser.h"
#include "kg-key-list.h"
#include "widgets/kg-job-report.h"

G_BEGIN_DECLS

typedef struct KgBulk
{
  KgBrowser *browser; /* NULL once it has gone. */
  KgDatabase *database;
  KgKeyList *keys; /* Sorted. */
  gboolean is_partial;
  gboolean is_filtered;
  void (*undo) (struct KgBulk *self); /* Set while that is on offer. */

  /* For the action's own use; both are freed with the rest. */
  GtkWidget *form;
  gpointer work;
  GDestroyNotify free_work;
} KgBulk;

KgBulk *kg_bulk_new (KgBrowser *browser, KgKeyList *keys);
KgBulk *kg_bulk_ref (KgBulk *self);
void kg_bulk_unref (gpointer self);

/* @format, from ngettext(), gets the number of keys. */
char *kg_bulk_dup_heading (KgBulk *self, const char *format);

/* A dialog's child: the keys, what is not among them, and the form, if there is one. */
GtkWidget *kg_bulk_new_preview (KgBulk *self);

/* Adds a row to the form, under a name by which kg_bulk_get_control() finds its control. */
void kg_bulk_add_row (KgBulk *self, const char *name, GtkWidget *row, GtkWidget *control);
gpointer kg_bulk_get_control (KgBulk *self, const char *name);

/* Takes @job. @callback gets a reference to @self. */
void kg_bulk_run (KgBulk *self, KgJob *job, const char *title, GAsyncReadyCallback callback);

/* Makes @undo what the browser's own Undo runs, and returns the same for a report. Whichever of the
 * two comes first runs it, once. */
KgOffer kg_bulk_offer_undo (KgBulk *self, const char *label, void (*undo) (KgBulk *self));
void kg_bulk_undo (KgBulk *self);

/* The number that a summary's plural follows. */
guint kg_bulk_count_done (GObject *job);

/* The actions, each in a file of its own. */
void kg_bulk_delete (KgBulk *self);
void kg_bulk_retime (KgBulk *self);
void kg_bulk_export (KgBulk *self);
void kg_bulk_import (KgBulk *self);
void kg_bulk_search (KgBulk *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgBulk, kg_bulk_unref)

G_END_DECLS
