/* Searching inside the values of many keys. The list then shows only those that match. */

#include "browser/kg-bulk.h"

#include "browser/kg-browser-private.h"
#include "kg-transfer.h"
#include "widgets/kg-dialogs.h"

#include <glib/gi18n.h>

static const char *
get_text (KgBulk *self)
{
  return gtk_editable_get_text (kg_bulk_get_control (self, "text"));
}

static void
searched_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (self->browser == NULL || self->browser->database != self->database)
    return;
  kg_browser_show_found (self->browser, self->work, get_text (self));
  kg_job_report (GTK_WIDGET (self->browser), KG_JOB (job), result,
                 ngettext ("Searched %s key", "Searched %s keys", kg_bulk_count_done (job)),
                 KG_NO_OFFER);
}

static void
answered_cb (KgAnswer answer, gpointer user_data)
{
  g_autoptr (KgBulk) self = user_data;

  if (answer != KG_ANSWER_ACCEPT || get_text (self)[0] == '\0')
    return;
  self->work = kg_key_list_new ();
  self->free_work = (GDestroyNotify) kg_key_list_unref;
  kg_bulk_run (self, kg_search_job_new (self->database, self->keys, get_text (self), self->work),
               _ ("Searching"), searched_cb);
}

void
kg_bulk_search (KgBulk *self)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ENTRY_ROW, "title", _ ("Text to Find"),
                                 "activates-default", TRUE, NULL);
  g_autofree char *heading = kg_bulk_dup_heading (
      self, ngettext ("Search Inside %s Key", "Search Inside %s Keys", self->keys->length));

  kg_bulk_add_row (self, "text", row, row);
  kg_ask (GTK_WIDGET (self->browser),
          &(KgQuestion){ .heading = heading,
                         .body = _ ("Every value is read from the server in full."),
                         .child = kg_bulk_new_preview (self),
                         .accept = _ ("_Search") },
          answered_cb, kg_bulk_ref (self));
}
